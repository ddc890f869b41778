# Installs the licences of what is compiled or linked in, from the packages that the build took it from.
set(notices share/doc/weft/notices)
install(FILES cmake/libbacktrace.txt DESTINATION ${notices})

if(WEFT_CONDA)
  foreach(package clangdev clhpp libboost-headers libpng llvmdev nlohmann_json opencl-headers spirv-headers spirv-tools
      xxhash zlib zstd-static binutils_impl)
    file(GLOB record ${WEFT_CONDA}/conda-meta/${package}-[0-9]*.json ${WEFT_CONDA}/conda-meta/${package}_linux-*.json)
    file(READ ${record} record)
    string(JSON unpacked GET "${record}" extracted_package_dir)
    # Conda keeps them only in its cache, which may be cleaned later.
    set(kept ${PROJECT_BINARY_DIR}/notices/${package})
    if(EXISTS ${unpacked}/info/licenses)
      file(COPY ${unpacked}/info/licenses/ DESTINATION ${kept})
    endif()
    if(NOT EXISTS ${kept})
      install(CODE "message(FATAL_ERROR [[Conda's cache lacks the licence of ${package}. Delete ${WEFT_CONDA}, make it \
again, and then configure again.]])")
    elseif(package STREQUAL binutils_impl) # GCC's packages have only their exception to the GPL
      install(FILES ${kept}/COPYING3 DESTINATION ${notices} RENAME GPL-3)
    else()
      install(DIRECTORY ${kept} DESTINATION ${notices})
    endif()
  endforeach()
  install(DIRECTORY ${WEFT_CONDA}/share/licenses/libstdc++/ DESTINATION ${notices}/libgcc)
else()
  set(texts libgcc-*-dev libboost1.*-dev llvm-22-dev libpng-dev libxxhash-dev libzstd-dev nlohmann-json3-dev
    opencl-c-headers opencl-clhpp-headers spirv-headers spirv-tools zlib1g-dev)
  list(TRANSFORM texts REPLACE "(.+)" "/usr/share/doc/\\1/copyright")
  # Debian's notices only point to these two.
  file(GLOB texts ${texts} /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3)
  foreach(text IN LISTS texts)
    string(REGEX REPLACE "^/usr/share/[^/]+/|(-dev)?/copyright$" "" name ${text})
    file(REAL_PATH ${text} text)
    install(FILES ${text} DESTINATION ${notices} RENAME ${name})
  endforeach()
endif()

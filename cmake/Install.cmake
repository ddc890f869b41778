# The layout is the build folder's, and fixed: the command finds the library and the gdb script relative to itself.
include(CMakePackageConfigHelpers)

install(TARGETS weft_command weft RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS weft-compiler RUNTIME DESTINATION lib) # the library looks for it beside itself
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share PATTERN __pycache__ EXCLUDE) # scripts and the manual page
install(FILES src/cli/completion.bash DESTINATION share/bash-completion/completions RENAME weft)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY docs/ DESTINATION share/doc/weft)
install(SCRIPT cmake/InstallIcd.cmake)

# The notices of what is compiled or linked in, and the licences that Debian's notices only point to.
set(notices libgcc-*-dev libboost1.*-dev llvm-22-dev libpng-dev libxxhash-dev libzstd-dev nlohmann-json3-dev
  opencl-c-headers spirv-headers spirv-tools zlib1g-dev)
list(TRANSFORM notices REPLACE "(.+)" "/usr/share/doc/\\1/copyright")
file(GLOB notices ${notices} /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3)
foreach(notice IN LISTS notices)
  string(REGEX REPLACE "^/usr/share/[^/]+/|(-dev)?/copyright$" "" name ${notice})
  file(REAL_PATH ${notice} notice)
  install(FILES ${notice} DESTINATION share/doc/weft/notices RENAME ${name})
endforeach()

add_library(textures INTERFACE)
add_library(Weft::textures ALIAS textures)
target_include_directories(textures INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(textures INTERFACE cxx_std_20)
target_link_libraries(textures INTERFACE OpenCL::OpenCL)
install(TARGETS textures EXPORT WeftTargets)
install(EXPORT WeftTargets NAMESPACE Weft:: DESTINATION share/cmake/Weft)
configure_package_config_file(cmake/WeftConfig.cmake.in WeftConfig.cmake INSTALL_DESTINATION share/cmake/Weft)
write_basic_package_version_file(WeftConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/WeftConfig.cmake ${PROJECT_BINARY_DIR}/WeftConfigVersion.cmake
  DESTINATION share/cmake/Weft)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_FILE_NAME weft-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_CONTACT "Weft maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Runs, checks, debugs and profiles OpenCL kernels without a GPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/PackageIcd.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb (>= 13), opencl-headers")
include(CPack)

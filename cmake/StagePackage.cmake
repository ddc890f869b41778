# Runs before CPack packs its staging folder, whose path the installed .icd file holds.
set(root "${CPACK_TEMPORARY_DIRECTORY}")
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  # The other packages can land anywhere, so the dynamic linker has to find the library.
  file(WRITE "${root}/etc/OpenCL/vendors/weft.icd" "libweft.so\n")
  return()
endif()

file(REMOVE_RECURSE "${root}/usr/etc")
file(WRITE "${root}/etc/OpenCL/vendors/weft.icd" "/usr/lib/libweft.so\n")
file(WRITE "${root}/usr/lib/python3/dist-packages/weft.pth" "/usr/share/weft/python\n")

# What Debian's policy asks of every package.
set(share "${root}/usr/share")
configure_file(${CMAKE_CURRENT_LIST_DIR}/debian/copyright "${share}/doc/weft/copyright" COPYONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/debian/lintian-overrides "${share}/lintian/overrides/weft" COPYONLY)
file(RENAME "${share}/doc/weft/CHANGELOG.md" "${share}/doc/weft/changelog")
execute_process(COMMAND gzip -9n "${share}/doc/weft/changelog" "${share}/man/man1/weft.1" COMMAND_ERROR_IS_FATAL ANY)

# Runs before CPack packs its staging folder, whose path the installed .icd file holds.
set(root "${CPACK_TEMPORARY_DIRECTORY}")
if(CPACK_GENERATOR STREQUAL "DEB")
  file(REMOVE_RECURSE "${root}/usr/etc")
  file(WRITE "${root}/etc/OpenCL/vendors/weft.icd" "/usr/lib/libweft.so\n")
  file(WRITE "${root}/usr/lib/python3/dist-packages/weft.pth" "/usr/share/weft/python\n")
else()
  # A tarball can land anywhere, so the dynamic linker has to find the library.
  file(WRITE "${root}/etc/OpenCL/vendors/weft.icd" "libweft.so\n")
endif()

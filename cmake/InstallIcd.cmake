# Runs at install time, since the file holds the library's absolute path and --prefix may change that.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/." ABSOLUTE)
set(icd "${prefix}/etc/OpenCL/vendors/weft.icd")
if(prefix STREQUAL "/usr")
  set(icd /etc/OpenCL/vendors/weft.icd)
endif()
message(STATUS "Installing: $ENV{DESTDIR}${icd}")
file(WRITE "$ENV{DESTDIR}${icd}" "${prefix}/lib/libweft.so\n")
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${icd}")

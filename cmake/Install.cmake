# The layout is the build folder's, and fixed: the command finds the library and the gdb script relative to itself.
include(CMakePackageConfigHelpers)

install(TARGETS weft_command weft RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS weft-compiler RUNTIME DESTINATION lib) # the library looks for it beside itself
if(WEFT_CONDA)
  # conda-forge has no static SPIRV-Tools, so the compiler's process takes its shared libraries along.
  set_target_properties(weft-compiler PROPERTIES INSTALL_RPATH $ORIGIN/weft)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bundled)
  foreach(library libSPIRV-Tools.so libstdc++.so.6 libgcc_s.so.1)
    execute_process(COMMAND ${CMAKE_STRIP} -o ${PROJECT_BINARY_DIR}/bundled/${library} ${WEFT_CONDA}/lib/${library}
      COMMAND_ERROR_IS_FATAL ANY)
    install(FILES ${PROJECT_BINARY_DIR}/bundled/${library} DESTINATION lib/weft)
  endforeach()
endif()
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share PATTERN __pycache__ EXCLUDE) # scripts and the manual page
install(FILES src/cli/completion.bash DESTINATION share/bash-completion/completions RENAME weft)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY docs/ DESTINATION share/doc/weft)
install(FILES CHANGELOG.md DESTINATION share/doc/weft)
install(SCRIPT cmake/InstallIcd.cmake)

include(cmake/Notices.cmake)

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

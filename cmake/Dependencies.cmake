find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenCL REQUIRED)

# Khronos' headers, with every entry point of the dispatch table declared.
add_library(weft_opencl_headers INTERFACE)
target_include_directories(weft_opencl_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(weft_opencl_headers INTERFACE
  CL_TARGET_OPENCL_VERSION=300
  CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CL_USE_DEPRECATED_OPENCL_2_0_APIS CL_USE_DEPRECATED_OPENCL_2_1_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS)

# LLVM's CMake package would bring in shared z3, xml2 and libedit, so the archives are named directly.
find_program(WEFT_LLVM_CONFIG llvm-config-22 REQUIRED)
function(weft_llvm_config result)
  execute_process(COMMAND ${WEFT_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${result} ${output} PARENT_SCOPE)
endfunction()
weft_llvm_config(WEFT_LLVM_BIN --bindir)
weft_llvm_config(WEFT_LLVM_LIB --libdir)
weft_llvm_config(llvm_include --includedir)
weft_llvm_config(llvm_archives --link-static --libfiles
  x86codegen x86asmparser debuginfodwarf orcjit passes irreader linker lto option coverage windowsdriver
  frontenddriver frontendhlsl frontendopenmp)
find_library(WEFT_ZLIB libz.a REQUIRED)
find_library(WEFT_ZSTD libzstd.a REQUIRED)

find_path(WEFT_SPIRV_HEADERS spirv/unified1/spirv.hpp11 REQUIRED)
find_library(WEFT_SPIRV_TOOLS libSPIRV-Tools.a REQUIRED)
target_include_directories(weft_opencl_headers SYSTEM INTERFACE ${WEFT_SPIRV_HEADERS})

# It comes with GCC, beside that compiler's own headers, which Clang must not see first.
find_library(WEFT_BACKTRACE libbacktrace.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
cmake_path(GET WEFT_BACKTRACE PARENT_PATH backtrace_folder)
find_file(WEFT_BACKTRACE_HEADER backtrace.h HINTS ${backtrace_folder}/include REQUIRED)
configure_file(${WEFT_BACKTRACE_HEADER} ${PROJECT_BINARY_DIR}/backtrace/backtrace.h COPYONLY)
add_library(weft_backtrace INTERFACE)
target_include_directories(weft_backtrace SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/backtrace)
target_link_libraries(weft_backtrace INTERFACE ${WEFT_BACKTRACE})

add_library(weft_llvm INTERFACE)
target_include_directories(weft_llvm SYSTEM INTERFACE ${llvm_include})
target_link_libraries(weft_llvm INTERFACE ${llvm_archives} ${WEFT_ZLIB} ${WEFT_ZSTD} Threads::Threads)

# All that the library and the command take from LLVM: strings, errors, and the names and features of CPUs.
weft_llvm_config(llvm_support_archives --link-static --libfiles support targetparser)
add_library(weft_llvm_support INTERFACE)
target_include_directories(weft_llvm_support SYSTEM INTERFACE ${llvm_include})
target_link_libraries(weft_llvm_support INTERFACE ${llvm_support_archives})

set(clang_archives CodeGen Frontend Driver Options Parse Serialization Sema APINotes Analysis AnalysisLifetimeSafety
  Edit ASTMatchers AST Support Lex Basic)
list(TRANSFORM clang_archives REPLACE "(.+)" "${WEFT_LLVM_LIB}/libclang\\1.a")
add_library(weft_clang INTERFACE)
target_link_libraries(weft_clang INTERFACE ${clang_archives} weft_llvm)

find_package(Threads REQUIRED)
# Before version 2.34, the C library comes in these parts.
link_libraries(Threads::Threads ${CMAKE_DL_LIBS} rt)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED)

# Khronos' headers, with every entry point of the dispatch table declared.
add_library(weft_opencl_headers INTERFACE)
target_include_directories(weft_opencl_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(weft_opencl_headers INTERFACE
  CL_TARGET_OPENCL_VERSION=300
  CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CL_USE_DEPRECATED_OPENCL_2_0_APIS CL_USE_DEPRECATED_OPENCL_2_1_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS)

# LLVM's CMake package would bring in shared z3, xml2 and libedit, so the archives are named directly.
weft_llvm_config(llvm_libraries --libdir)
weft_llvm_config(llvm_include --includedir)
set(WEFT_LLVM_LIB ${CMAKE_SYSROOT}${llvm_libraries})
set(llvm_include ${CMAKE_SYSROOT}${llvm_include})
if(NOT EXISTS ${WEFT_LLVM_LIB}/libclangCodeGen.a)
  message(FATAL_ERROR "${WEFT_LLVM_LIB} lacks Clang's static libraries. Debian has them in libclang-22-dev, and "
    "conda-forge in clangdev; `scripts/setup product` installs either.")
endif()
function(weft_llvm_archives result)
  weft_llvm_config(names --link-static --libnames ${ARGN})
  separate_arguments(names UNIX_COMMAND "${names}")
  list(TRANSFORM names PREPEND ${WEFT_LLVM_LIB}/ OUTPUT_VARIABLE ${result})
  return(PROPAGATE ${result})
endfunction()
weft_llvm_archives(llvm_archives ${WEFT_BACK_END}codegen ${WEFT_BACK_END}asmparser debuginfodwarf orcjit passes irreader
  linker lto option coverage windowsdriver frontenddriver frontendhlsl frontendopenmp)
find_library(WEFT_ZLIB libz.a REQUIRED)
find_library(WEFT_ZSTD libzstd.a REQUIRED)

find_path(WEFT_SPIRV_HEADERS spirv/unified1/spirv.hpp11 REQUIRED)
find_library(WEFT_SPIRV_TOOLS NAMES libSPIRV-Tools.a libSPIRV-Tools.so REQUIRED)
target_include_directories(weft_opencl_headers SYSTEM INTERFACE ${WEFT_SPIRV_HEADERS})

# It comes with GCC, by itself or as a part of libstdc++.
find_library(WEFT_BACKTRACE NAMES libbacktrace.a libstdc++exp.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
set(backtrace_prefix "")
if(WEFT_BACKTRACE MATCHES "exp\\.a$")
  set(backtrace_prefix __glibcxx_)
endif()
add_library(weft_backtrace INTERFACE)
target_compile_definitions(weft_backtrace INTERFACE WEFT_BACKTRACE_PREFIX="${backtrace_prefix}")
target_link_libraries(weft_backtrace INTERFACE ${WEFT_BACKTRACE})

add_library(weft_llvm INTERFACE)
target_include_directories(weft_llvm SYSTEM INTERFACE ${llvm_include})
target_link_libraries(weft_llvm INTERFACE ${llvm_archives} ${WEFT_ZLIB} ${WEFT_ZSTD})

# All that the library and the command take from LLVM: strings, errors, and the names and features of CPUs.
weft_llvm_archives(llvm_support_archives support targetparser)
add_library(weft_llvm_support INTERFACE)
target_include_directories(weft_llvm_support SYSTEM INTERFACE ${llvm_include})
target_link_libraries(weft_llvm_support INTERFACE ${llvm_support_archives})

set(clang_archives CodeGen Frontend Driver Options Parse Serialization Sema APINotes Analysis AnalysisLifetimeSafety
  Edit ASTMatchers AST Support Lex Basic)
list(TRANSFORM clang_archives REPLACE "(.+)" "${WEFT_LLVM_LIB}/libclang\\1.a")
add_library(weft_clang INTERFACE)
target_link_libraries(weft_clang INTERFACE ${clang_archives} weft_llvm)

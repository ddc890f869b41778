# IR to IR. A library of its own, so that the IR tests run passes without Clang.
file(GLOB pass_sources CONFIGURE_DEPENDS *.cpp analysis/*.cpp instrument/*.cpp passes/*.cpp vectorizer/*.cpp
  target/*.cpp target/${WEFT_BACK_END}/*.cpp)
list(FILTER pass_sources EXCLUDE REGEX unused_llvm)
add_library(weft_passes STATIC ${pass_sources})
target_link_libraries(weft_passes PUBLIC weft_shared weft_builtins weft_llvm)

# SPIR-V to IR. A library of its own, so that the fuzz target has it.
file(GLOB spirv_sources CONFIGURE_DEPENDS spirv/*.cpp)
add_library(weft_spirv STATIC ${spirv_sources})
target_link_libraries(weft_spirv PUBLIC weft_passes PRIVATE ${WEFT_SPIRV_TOOLS})

# Clang's header of OpenCL C types and constants goes into the compiler, which reads no file of its own.
execute_process(COMMAND ${WEFT_LLVM_BIN}/clang -print-file-name=include/opencl-c-base.h OUTPUT_VARIABLE base_header
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${base_header} frontend/base_header.h)
file(READ ${base_header} clangs_text)
file(READ frontend/base_header.h own_text)
file(CONFIGURE OUTPUT opencl_c_base.inc CONTENT "R\"header(@clangs_text@@own_text@)header\"\n" @ONLY)

file(GLOB compiler_sources CONFIGURE_DEPENDS frontend/*.cpp process/*.cpp target/unused_llvm.cpp
  target/${WEFT_BACK_END}/unused_llvm.cpp)
add_executable(weft-compiler ${compiler_sources})
target_include_directories(weft-compiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(weft-compiler PRIVATE weft_spirv weft_passes weft_clang)
set(unused_clang ${CMAKE_CURRENT_SOURCE_DIR}/frontend/unused_clang.ld)
target_link_options(weft-compiler PRIVATE LINKER:--build-id ${unused_clang})
set_target_properties(weft-compiler PROPERTIES LINK_DEPENDS ${unused_clang}
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
if(NOT WEFT_SANITIZE)
  # At a fixed address, it starts without relocating the tables of Clang and LLVM.
  target_link_options(weft-compiler PRIVATE -no-pie "$<$<CONFIG:Release>:LINKER:--strip-debug,--icf=all>")
  # A shared SPIRV-Tools brings libstdc++, of which a process may have only one.
  if(WEFT_SPIRV_TOOLS MATCHES "\\.a$")
    target_link_options(weft-compiler PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endif()

weft_precompile(weft_llvm_headers LIBRARY weft_llvm FOR weft_passes weft_spirv weft-compiler HEADERS
  <llvm/ADT/PostOrderIterator.h> <llvm/ADT/SetVector.h> <llvm/Analysis/AliasAnalysis.h> <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/ValueTracking.h> <llvm/Analysis/VectorUtils.h> <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h>
  <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>
  <llvm/IR/PatternMatch.h> <llvm/Transforms/Utils/BasicBlockUtils.h> <llvm/Transforms/Utils/Local.h>)

# Finds LLVM 22, and builds with its Clang unless CMAKE_CXX_COMPILER names another. This runs before `project`.
function(weft_is_llvm_22 result candidate)
  execute_process(COMMAND ${candidate} --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES "^22\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(WEFT_LLVM_CONFIG NAMES llvm-config-22 llvm-config NAMES_PER_DIR VALIDATOR weft_is_llvm_22)
if(NOT WEFT_LLVM_CONFIG)
  message(FATAL_ERROR "No llvm-config of LLVM 22 is on the path. Name one with -DWEFT_LLVM_CONFIG=FILE, or let "
    "`scripts/setup product` install a toolchain.")
endif()

function(weft_llvm_config result)
  execute_process(COMMAND ${WEFT_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${output}" PARENT_SCOPE)
endfunction()
weft_llvm_config(WEFT_LLVM_PREFIX --prefix)
weft_llvm_config(WEFT_LLVM_BIN --bindir)

# Not $CXX, which CI runners and clusters often set to a compiler that cannot build Weft.
if(NOT DEFINED CMAKE_CXX_COMPILER)
  set(CMAKE_C_COMPILER ${WEFT_LLVM_BIN}/clang)
  set(CMAKE_CXX_COMPILER ${WEFT_LLVM_BIN}/clang++)
endif()

# A conda environment has its own C library, which the system's libraries and headers do not go with.
if(EXISTS ${WEFT_LLVM_PREFIX}/conda-meta)
  set(WEFT_CONDA ${WEFT_LLVM_PREFIX})
  list(PREPEND CMAKE_PREFIX_PATH ${WEFT_CONDA})
  set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
  set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
  # Clang's own configuration there would write the environment's path into each installed program.
  file(GLOB sysroot ${WEFT_CONDA}/*-conda-linux-gnu/sysroot)
  foreach(language C CXX)
    set(CMAKE_${language}_FLAGS_INIT "--no-default-config \"--sysroot=${sysroot}\" -isystem \"${WEFT_CONDA}/include\"")
  endforeach()
  set(CMAKE_BUILD_RPATH ${WEFT_CONDA}/lib)
endif()

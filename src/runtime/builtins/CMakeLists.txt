# FAMILY.cl -> Clang -> FAMILY.bc -> weft-pack -> FAMILY.archive; the archives are merged and embedded.

# It runs only here, so it takes LLVM's shared library, which links in an instant.
find_library(WEFT_SHARED_LLVM NAMES LLVM LLVM-22 HINTS ${WEFT_LLVM_LIB} REQUIRED)
file(GLOB pack_sources CONFIGURE_DEPENDS pack/*.cpp)
add_executable(weft-pack ${pack_sources} ${PROJECT_SOURCE_DIR}/src/compiler/passes/opaque_handles.cpp)
target_include_directories(weft-pack PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(weft-pack SYSTEM PRIVATE $<TARGET_PROPERTY:weft_llvm,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(weft-pack PRIVATE -O0)
target_link_libraries(weft-pack PRIVATE ${WEFT_SHARED_LLVM})
set_target_properties(weft-pack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(extensions -all +cl_khr_fp64 +cl_khr_byte_addressable_store +cl_khr_3d_image_writes +cl_khr_depth_images
  +cl_khr_global_int32_base_atomics +cl_khr_global_int32_extended_atomics +cl_khr_local_int32_base_atomics
  +cl_khr_local_int32_extended_atomics +cl_khr_int64_base_atomics +cl_khr_int64_extended_atomics
  +cl_khr_fp16 +cl_khr_mipmap_image +cl_khr_mipmap_image_writes +cl_khr_subgroups +__opencl_c_subgroups +__opencl_c_fp64
  +__opencl_c_int64 +__opencl_c_images +__opencl_c_3d_image_writes +__opencl_c_read_write_images
  +__opencl_c_atomic_order_acq_rel +__opencl_c_atomic_order_seq_cst +__opencl_c_atomic_scope_device
  +__opencl_c_atomic_scope_all_devices)
list(JOIN extensions , extensions)

# The whole opencl-c.h, because defining one overload would hide the others that Clang declares on demand.
set(flags --target=spir64 -cl-std=CL3.0 -cl-no-stdinc -Xclang -finclude-default-header -Xclang -cl-ext=${extensions}
  -O2 -Xclang -disable-llvm-passes -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt
  -fno-builtin -fno-strict-aliasing -fno-convergent-functions -Wall -I${PROJECT_SOURCE_DIR}/src)

file(GLOB families CONFIGURE_DEPENDS *.cl)
set(archives)
foreach(source IN LISTS families)
  cmake_path(GET source STEM family)
  add_custom_command(OUTPUT ${family}.bc
    COMMAND ${WEFT_LLVM_BIN}/clang ${flags} -MD -MF ${family}.d -c -emit-llvm ${source} -o ${family}.bc
    DEPENDS ${source} DEPFILE ${family}.d VERBATIM)
  add_custom_command(OUTPUT ${family}.archive
    COMMAND weft-pack split ${family}.archive ${family}.bc
    DEPENDS weft-pack ${family}.bc VERBATIM)
  list(APPEND archives ${family}.archive)
endforeach()

set(archive ${CMAKE_CURRENT_BINARY_DIR}/all.archive)
add_custom_command(OUTPUT ${archive}
  COMMAND weft-pack merge ${archive} ${archives}
  DEPENDS weft-pack ${archives} VERBATIM)

add_custom_command(OUTPUT large_arguments.o
  COMMAND ${WEFT_LLVM_BIN}/clang --target=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu
    -cl-std=CL1.2 -Xclang -cl-ext=+cl_khr_fp64,+cl_khr_fp16 -O2 -ffp-contract=off -fPIC -fvisibility=hidden -Wall
    -MD -MF large_arguments.d -c ${CMAKE_CURRENT_SOURCE_DIR}/precompiled/large_arguments.cl -o large_arguments.o
  DEPENDS precompiled/large_arguments.cl DEPFILE large_arguments.d VERBATIM)

# The runtime has these as machine code, and the compiler has the rest as bitcode.
add_library(weft_precompiled STATIC large_arguments.o)
set_target_properties(weft_precompiled PROPERTIES LINKER_LANGUAGE CXX)

add_library(weft_builtins STATIC embedded.cpp)
target_include_directories(weft_builtins PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(weft_builtins PRIVATE WEFT_BUILTIN_ARCHIVE="${archive}")
# A compiler cache cannot see through .incbin.
set_target_properties(weft_builtins PROPERTIES CXX_COMPILER_LAUNCHER "")
set_source_files_properties(embedded.cpp PROPERTIES OBJECT_DEPENDS ${archive})

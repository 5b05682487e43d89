# The C printer before real compilers. docs/amd.md says what each program shows.
add_library(dialects STATIC dialects.c cuda.c)
target_link_libraries(dialects PUBLIC gpu_guest)

add_executable(wingbeat_compile_hip compile_hip.c)
target_link_libraries(wingbeat_compile_hip PRIVATE dialects)
add_test(NAME dialect_hip COMMAND wingbeat_compile_hip
  "r2c f32 4092x5760 8" "c2c f32 1594323 42" "c2c f64 1292 25970" "c2c f32 1009 32768"
  "c2c f64 4096 8192" "r2c bf16 1000 65536" "c2r f16 96x100 999" "dct2 f32 127 9999"
  "c2c f64 3721 9017"
  "r2c f32 400 3001 out_type=rf32 load=x,o0,mul:0:1 operand=rf32 store=x,abs:0,s0,div:1:2 scalars=3")

add_executable(wingbeat_time_cuda time_cuda.c)
target_link_libraries(wingbeat_time_cuda PRIVATE dialects)

# wingbeat_sweep_NAME is the sweep, with verify_in_NAME in place of verify.
function(sweep_in name)
  add_executable(wingbeat_sweep_${name} ../sweep/main.c ../sweep/run.c ../sweep/sets.c ${ARGN})
  target_link_libraries(wingbeat_sweep_${name} PRIVATE dialects)
  target_compile_definitions(wingbeat_sweep_${name} PRIVATE verify=verify_in_${name})
endfunction()

sweep_in(cuda)
add_test(NAME dialect_cuda
  COMMAND wingbeat_sweep_cuda --device cuda --jobs 8 --points 2^17 random 60 fused 20)
add_test(NAME dialect_cuda_standin
  COMMAND wingbeat_sweep_cuda --device cuda --points 2^12 random 8 fused 4)
set_property(TEST dialect_cuda_standin PROPERTY ENVIRONMENT LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)

wingbeat_test(dialect_operations SOURCES ../gpu/test_printer.c LIBRARIES dialects gpu_variant)
target_compile_definitions(test_dialect_operations PRIVATE AS_CUDA)
wingbeat_also_on_standin(dialect_operations h100)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  sweep_in(opencl opencl.c)
  target_link_libraries(wingbeat_sweep_opencl PRIVATE OpenCL::OpenCL)
  add_test(NAME dialect_opencl COMMAND wingbeat_sweep_opencl --device cpu --points 2^7 random 3)
else()
  message(STATUS "Without OpenCL's headers, the C printer's kernels are not run on PoCL")
endif()

get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: " LABELS foreign)

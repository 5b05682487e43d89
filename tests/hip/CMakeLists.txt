# The HIP back end. Its tests run on the stand-in; on an AMD GPU, use `wingbeat report` and the sweep.
set(standin WINGBEAT_DEVICE=hip WINGBEAT_CACHE=off LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin_hip>)

# on_hip(NAME GPUS COMMAND...)
function(on_hip name gpus)
  add_test(NAME hip_${name} COMMAND ${ARGN})
  set_property(TEST hip_${name} PROPERTY ENVIRONMENT ${standin} STANDIN_HIP_GPUS=${gpus})
endfunction()

foreach(name runtime faults)
  add_executable(test_hip_${name} test_${name}.c)
  target_link_libraries(test_hip_${name} PRIVATE ${CMOCKA} m ${CMAKE_DL_LIBS})
endforeach()
target_link_libraries(test_hip_runtime PRIVATE wingbeat standin_hip)
# This one opens the stand-in by name: under ASan, linking it would wrap its allocations too.
target_link_libraries(test_hip_faults PRIVATE heap wingbeat_internals)
target_include_directories(test_hip_faults PRIVATE ..)
add_dependencies(test_hip_faults standin_hip)
on_hip(runtime gfx942,gfx1100,gfx1250 test_hip_runtime)
on_hip(faults gfx906 test_hip_faults)

on_hip(sweep_64 gfx906 wingbeat_sweep --jobs 2 --points 2^12 random 14 fused 6)
on_hip(sweep_32 gfx1030 wingbeat_sweep --jobs 2 --points 2^12 --seed 2 random 7 fused 3)

# Where HIP's headers are installed, the build fails if our declarations differ from them.
find_path(WINGBEAT_HIP_INCLUDE hip/hip_deprecated.h # which ROCm 5 lacks
  HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
if(WINGBEAT_HIP_INCLUDE)
  add_library(check_hip_declarations OBJECT check_declarations.c)
  target_include_directories(check_hip_declarations PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(check_hip_declarations SYSTEM PRIVATE ${WINGBEAT_HIP_INCLUDE})
else()
  message(STATUS "Without the headers of ROCm 6 or 7, our declarations of HIP are not checked")
endif()

# The command, beside a library that acts as hipFFT. In the stand-in's folder, that would hide ours.
find_library(FFTW_DOUBLE fftw3 REQUIRED)
add_library(rival_hipfft SHARED ../cli/rival_cufft.c)
target_compile_definitions(rival_hipfft PRIVATE AS_HIPFFT)
target_include_directories(rival_hipfft PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(rival_hipfft PRIVATE ${FFTW_DOUBLE})
set_target_properties(rival_hipfft PROPERTIES OUTPUT_NAME hipfft SUFFIX .so.0
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/rival)
string(APPEND standin ":$<TARGET_FILE_DIR:rival_hipfft>")

function(command_on_hip name pattern)
  on_hip(${name} gfx90a,gfx1100 wingbeat_command ${ARGN})
  set_tests_properties(hip_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}"
    FAIL_REGULAR_EXPRESSION "FAILED|Sanitizer|stand-in:")
endfunction()

command_on_hip(info "hip:1 +Stand-in gfx1100: gfx1100, 96 compute units.*ROCm 7.1.*default  hip:0" info)
command_on_hip(bench "hipFFT/us.*conv f32 16 3 +[0-9]" bench conv f32 16 3 --device hip:1 --rounds 1)
command_on_hip(plan "__builtin_amdgcn" plan --machine gfx942 --kernels c2c f32 64 8)

wingbeat_test(hip_crossings SOURCES test_crossings.c LIBRARIES gpu_variant wingbeat_support wingbeat_internals)
target_compile_definitions(test_hip_crossings PRIVATE APPS_TSV="${PROJECT_SOURCE_DIR}/bench/apps.tsv")

# The HIP back end. Its tests run on the stand-in; on an AMD GPU, use `wingbeat report` and the sweep.
set(standin WINGBEAT_DEVICE=hip WINGBEAT_CACHE=off LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin_hip>)

# on_hip(NAME GPUS COMMAND...)
function(on_hip name gpus)
  add_test(NAME hip_${name} COMMAND ${ARGN})
  set_property(TEST hip_${name} PROPERTY ENVIRONMENT ${standin} STANDIN_HIP_GPUS=${gpus})
endfunction()

foreach(name runtime faults)
  add_executable(test_hip_${name} test_${name}.c)
  target_link_libraries(test_hip_${name} PRIVATE ${CMOCKA} m standin_hip)
endforeach()
target_link_libraries(test_hip_runtime PRIVATE wingbeat)
target_link_libraries(test_hip_faults PRIVATE heap wingbeat_internals)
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

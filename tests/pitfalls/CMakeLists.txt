# A locale with a decimal comma, so that none need be installed.
set(locales ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT de_DE/LC_NUMERIC COMMAND localedef -i de_DE -f ISO-8859-1 ./de_DE)
wingbeat_test(pitfalls SOURCES test_pitfalls.c de_DE/LC_NUMERIC
  LIBRARIES wingbeat_support wingbeat ENVIRONMENT LOCPATH=${locales})
wingbeat_also_on_standin(pitfalls h100)
wingbeat_test(pitfalls_gpu SOURCES test_gpu.c
  LIBRARIES gpu_variant wingbeat_support wingbeat_internals standin
  ENVIRONMENT WINGBEAT_DEVICE=cuda STANDIN_GPUS=h100)

wingbeat_test(far SOURCES test_far.c LIBRARIES wingbeat_support wingbeat LABELS unsanitized)
wingbeat_test(exit SOURCES exit.c LIBRARIES cufft12)
target_compile_definitions(test_exit PRIVATE WINGBEAT_NO_CUDA_HEADERS)
wingbeat_also_on_standin(exit h100)

# Large arrays are tried by hand, as docs/accuracy.md says. Here the program runs on small ones.
find_package(OpenMP COMPONENTS C QUIET)
add_executable(wingbeat_large large.c)
target_compile_options(wingbeat_large PRIVATE -Wno-unknown-pragmas)
target_link_libraries(wingbeat_large
  PRIVATE wingbeat_support wingbeat $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
add_test(NAME large COMMAND wingbeat_large "c2c f32 1x1x33554432 1" "c2c f32 1020 1000")
set_tests_properties(large PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1)

# What drivers do at the edges. The test uses only the public API, so any release can be put under it.
wingbeat_test(drivers SOURCES test_drivers.c LIBRARIES wingbeat ${CMAKE_DL_LIBS})
target_include_directories(test_drivers PRIVATE ${PROJECT_SOURCE_DIR}/src)
wingbeat_also_on_standin(drivers tiny)
set(standin LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)
add_test(NAME drivers_old COMMAND test_drivers)
set_property(TEST drivers_old PROPERTY ENVIRONMENT ${standin} STANDIN_VERSION=11080)
add_test(NAME drivers_pageable COMMAND test_drivers *pageable*)
set_property(TEST drivers_pageable PROPERTY ENVIRONMENT ${standin} STANDIN_GPUS=pageable)

add_executable(test_late_driver test_late_driver.c)
target_include_directories(test_late_driver PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_late_driver PRIVATE WINGBEAT_NO_CUDA_HEADERS)
target_link_libraries(test_late_driver PRIVATE cufft12 wingbeat ${CMOCKA} ${CMAKE_DL_LIBS})
add_dependencies(test_late_driver standin)
foreach(name named_stream default_stream convolution cufft)
  add_test(NAME late_driver_${name} COMMAND test_late_driver ${name})
  set_property(TEST late_driver_${name} PROPERTY ENVIRONMENT ${standin} WINGBEAT_DEVICE=cpu)
endforeach()

wingbeat_test(overlap SOURCES test_overlap.c LIBRARIES wingbeat)

# The same edges as a program for cuFFT meets them, on a real GPU.
if(WINGBEAT_NVCC AND NOT CMAKE_C_FLAGS MATCHES sanitize AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT runtime.o DEPENDS test_runtime.cu
    COMMAND ${WINGBEAT_NVCC} -c -arch=sm_90 -Xcompiler=-fPIC -o runtime.o
      ${CMAKE_CURRENT_SOURCE_DIR}/test_runtime.cu)
  get_filename_component(tools ${WINGBEAT_NVCC} DIRECTORY)
  find_library(WINGBEAT_CUDART cudart_static HINTS ${tools}/../lib64 ${tools}/../lib)
  wingbeat_test(cuda_runtime SOURCES ${CMAKE_CURRENT_BINARY_DIR}/runtime.o
    LIBRARIES cufft12 ${WINGBEAT_CUDART} stdc++ rt ${CMAKE_DL_LIBS})
  set_property(TARGET test_cuda_runtime PROPERTY LINKER_LANGUAGE C)
endif()

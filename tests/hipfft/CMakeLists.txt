wingbeat_test(hipfft SOURCES test_hipfft.c LIBRARIES wingbeat_support wingbeat hipfft
  ENVIRONMENT WINGBEAT_DEVICE=cpu)

# On the stand-in for HIP, which compiles each kernel for the host.
set(hip $<TARGET_FILE_DIR:standin_hip>)
set(machine WINGBEAT_CACHE=off STANDIN_HIP_GPUS=gfx906)
add_dependencies(test_hipfft standin_hip standin)
add_test(NAME hipfft_standin COMMAND test_hipfft)
set_property(TEST hipfft_standin PROPERTY ENVIRONMENT ${machine} LD_LIBRARY_PATH=${hip})

# With an NVIDIA GPU beside it, which would be the default of the native API.
add_executable(test_hipfft_streams test_streams.c)
target_link_libraries(test_hipfft_streams PRIVATE hipfft standin_hip ${CMOCKA} m)
add_test(NAME hipfft_streams COMMAND test_hipfft_streams)
set_property(TEST hipfft_streams PROPERTY ENVIRONMENT
  ${machine} LD_LIBRARY_PATH=${hip}:$<TARGET_FILE_DIR:standin>)

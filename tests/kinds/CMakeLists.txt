wingbeat_test(convolution SOURCES test_convolution.c LIBRARIES wingbeat_support wingbeat
  ENVIRONMENT WINGBEAT_DEVICE=cpu)
wingbeat_also_on_standin(convolution h100)

wingbeat_test(exact SOURCES test_exact.c LIBRARIES wingbeat_support wingbeat)

wingbeat_test(kinds_traffic SOURCES test_traffic.c LIBRARIES wingbeat_support wingbeat standin
  ENVIRONMENT WINGBEAT_DEVICE=cuda STANDIN_GPUS=h100)

# Every real-to-real kind and both filters, at each short length, and in random layouts.
set(sweep wingbeat_sweep --kinds r2r,filter,rfilter)
add_test(NAME kinds COMMAND ${sweep} --device cpu --points 600 lengths 1 64)
add_test(NAME kinds_standin COMMAND ${sweep} --device cuda --points 200 lengths 1 16 random 300)
set_property(TEST kinds_standin
  PROPERTY ENVIRONMENT STANDIN_GPUS=h100 LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)

wingbeat_test(range SOURCES test_range.c LIBRARIES wingbeat_support wingbeat)

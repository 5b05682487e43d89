wingbeat_test(convolution SOURCES test_convolution.c LIBRARIES wingbeat_support wingbeat
  ENVIRONMENT WINGBEAT_DEVICE=cpu)
add_dependencies(test_convolution standin)

# Every real-to-real kind and both filters, at each short length.
set(sweep wingbeat_sweep --kinds r2r,filter,rfilter)
add_test(NAME kinds COMMAND ${sweep} --device cpu --points 600 lengths 1 64)

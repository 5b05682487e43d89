# Both hold where the library is compiled with a long double of 64 bits, as on Windows for Arm.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/ir/*.c)
add_library(short_long_double OBJECT ${sources} ${PROJECT_SOURCE_DIR}/src/base/roots.c)
target_link_libraries(short_long_double PUBLIC wb_stateless)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(short_long_double PRIVATE -mlong-double-64)
endif()
wingbeat_test(butterfly SOURCES test_butterfly.c LIBRARIES short_long_double)
wingbeat_test(roots SOURCES test_roots.c LIBRARIES short_long_double)

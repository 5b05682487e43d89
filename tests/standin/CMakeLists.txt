# The stand-in for the CUDA driver: build/tests/standin/libcuda.so.1. Link a test with `standin`,
# or put the folder on LD_LIBRARY_PATH.

file(GLOB sources CONFIGURE_DEPENDS *.c ptx/*.c)
list(FILTER sources EXCLUDE REGEX "/test_[^/]*$")
add_library(standin SHARED ${sources})
target_include_directories(standin PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(standin PRIVATE wb_stateless)
# A program that only opens the driver by name must still have this one loaded.
target_link_options(standin INTERFACE LINKER:--no-as-needed PRIVATE LINKER:-Bsymbolic)
target_compile_options(standin PRIVATE -O3 -ffp-contract=off -fno-math-errno -fno-strict-aliasing
  -Wno-unknown-pragmas)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  target_compile_options(standin PRIVATE -mavx2 -mfma)
endif()
set_target_properties(standin PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Its nvJitLink is an empty library that depends on the driver, where dlsym finds the functions.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int nothing;\n")
add_library(standin_linker SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
target_link_libraries(standin_linker PUBLIC standin)
set_target_properties(standin_linker PROPERTIES
  OUTPUT_NAME nvJitLink SOVERSION 13 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/linker)

wingbeat_test(standin SOURCES test_standin.c LIBRARIES standin)

# The programs that tests/windows/run starts under Wine.

if(NOT WIN32)
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
include_directories(.. ${PROJECT_SOURCE_DIR}/include/wingbeat)
set(posix "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/posix.h")

add_executable(loader loader.c)
target_link_options(loader PRIVATE -municode)
add_executable(rounding rounding.c)
add_library(plugin SHARED plugin.c)
set_target_properties(plugin PROPERTIES PREFIX "")
target_link_libraries(plugin PRIVATE ${PROJECT_BINARY_DIR}/lib/cufft.lib fftw3)
list(GET releases -1 newest)
add_dependencies(plugin cufft${newest})
target_link_libraries(rounding PRIVATE fftw3)

# The reference is the FFTW in long double that pyFFTW's wheel carries.
set(FFTW_LONG_DOUBLE -L${PROJECT_SOURCE_DIR}/build-wine/site${bits}/pyfftw -l:libfftw3l-3.dll)
add_subdirectory(../support support)
target_compile_options(wingbeat_support PUBLIC ${posix} -Wno-format)
add_executable(sweep sweep.c ../sweep/main.c ../sweep/sets.c)
target_link_libraries(sweep PRIVATE wingbeat_support wingbeat)

if(bits EQUAL 64)
  file(GLOB sources CONFIGURE_DEPENDS ../standin/*.c ../standin/ptx/*.c)
  list(FILTER sources EXCLUDE REGEX "/(test_[^/]*|linker\\.c)$")
  add_library(standin SHARED ${sources})
  target_link_libraries(standin PRIVATE wb_stateless pthread)
  target_compile_options(standin PRIVATE ${posix} -O1 -mavx2 -mfma -fno-math-errno
    -fno-strict-aliasing -Wno-unknown-pragmas -Wno-format)
  windows_dll(standin nvcuda FOLDER ../tests/standin EXPORTS cu*)
endif()

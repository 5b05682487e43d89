cmake_minimum_required(VERSION 3.18)
project(consumer C)

if(WINGBEAT_SOURCE)
  include(FetchContent)
  FetchContent_Declare(wingbeat SOURCE_DIR ${WINGBEAT_SOURCE})
  FetchContent_MakeAvailable(wingbeat)
else()
  find_package(wingbeat 0.1 REQUIRED)
endif()

add_executable(native native.c)
target_link_libraries(native PRIVATE wingbeat::wingbeat)
add_executable(drop_in drop_in.c)
target_link_libraries(drop_in PRIVATE wingbeat::cufft)
add_executable(demo fftw.c) # a name that Wingbeat's own build uses
target_link_libraries(demo PRIVATE wingbeat::fftw3)

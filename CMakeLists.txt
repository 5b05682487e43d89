cmake_minimum_required(VERSION 3.18)
project(wingbeat VERSION 0.1.0 LANGUAGES C)

option(WINGBEAT_TESTS "Build the tests, which need cmocka and FFTW" OFF)
option(WINGBEAT_WERROR "Treat warnings as errors" OFF)
set(WINGBEAT_SANITIZE "" CACHE STRING "address (with UBSan), thread, or fuzzer (needs Clang)")

include(cmake/Settings.cmake)

add_subdirectory(src)
add_subdirectory(cli)

if(WINGBEAT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

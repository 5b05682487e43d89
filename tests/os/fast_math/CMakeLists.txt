# A project with Wingbeat's settings, small enough to build once more with other flags.
cmake_minimum_required(VERSION 3.18)
project(fast_math LANGUAGES C)
include(../../../cmake/Settings.cmake)
add_library(arithmetic SHARED arithmetic.c)
add_executable(fast_math main.c)
target_link_libraries(fast_math PRIVATE arithmetic)

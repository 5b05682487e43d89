cmake_minimum_required(VERSION 3.18)
project(wingbeat VERSION 0.1.0 LANGUAGES NONE)

include(CheckLanguage)
check_language(C)
if(NOT CMAKE_C_COMPILER)
  unset(CMAKE_C_COMPILER CACHE) # so that the next try looks again
  message(FATAL_ERROR "Wingbeat is built from source, and found no working C compiler. Install GCC "
    "or Clang (on Debian: apt-get install build-essential), or install a ready wheel.")
endif()
enable_language(C)

option(WINGBEAT_TESTS "Build the tests, which need cmocka and FFTW" OFF)
option(WINGBEAT_WERROR "Treat warnings as errors" OFF)
option(WINGBEAT_PYTHON "Build the Python package, in build/python" OFF)
set(WINGBEAT_WINDOWS_PYTHON "" CACHE PATH "A Python for Windows, to build the extension against")
set(WINGBEAT_SANITIZE "" CACHE STRING "address (with UBSan), thread, or fuzzer (needs Clang)")

include(cmake/Settings.cmake)

# MPI is for libcufftMp and libfftw3_mpi. Debian's openmpi-bin has an mpicc but no headers, which
# FindMPI takes for a fatal error.
execute_process(COMMAND mpicc -E -include mpi.h -x c /dev/null
  RESULT_VARIABLE mpicc_status OUTPUT_QUIET ERROR_QUIET)
if(NOT WIN32 AND (MPI_C_COMPILER OR MPI_HOME OR NOT mpicc_status EQUAL 1))
  find_package(MPI COMPONENTS C)
endif()
if(NOT MPI_C_FOUND AND NOT WIN32 AND NOT CMAKE_DISABLE_FIND_PACKAGE_MPI)
  message(WARNING "No MPI was found, so the libraries for MPI programs are left out. All else is "
    "built. To have them, install an MPI (on Debian: apt-get install libopenmpi-dev) and build again.")
endif()

add_subdirectory(src)
if(WIN32)
  include(cmake/Windows.cmake)
  return()
endif()
add_subdirectory(cli)
include(cmake/Install.cmake)

# A project that fetches Wingbeat may have a target of its own called `demo`.
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT SKBUILD)
  add_subdirectory(examples)
  add_subdirectory(bench/callbacks)
endif()

if(WINGBEAT_PYTHON OR SKBUILD)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
elseif(WINGBEAT_TESTS)
  find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
endif()
if(TARGET Python::Module)
  add_subdirectory(python)
endif()

if(WINGBEAT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench/calibrate)
  add_subdirectory(bench/distributed)
  add_subdirectory(bench/fftw)
endif()

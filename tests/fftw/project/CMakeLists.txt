# A project that knows only FFTW.
cmake_minimum_required(VERSION 3.18)
project(solver C)

find_package(FFTW3 3.3 REQUIRED)
find_package(FFTW3f REQUIRED)
add_executable(by_target solver.c)
target_link_libraries(by_target PRIVATE FFTW3::fftw3_threads FFTW3::fftw3f)

add_executable(by_variable solver.c)
target_include_directories(by_variable PRIVATE ${FFTW3_INCLUDE_DIRS})
target_link_libraries(by_variable PRIVATE ${FFTW3_LIBRARIES} ${FFTW3f_LIBRARIES})

# As the FindFFTW modules of most projects do it.
find_path(HEADERS fftw3.h REQUIRED)
foreach(name fftw3_omp fftw3 fftw3f)
  find_library(LIBRARY_${name} ${name} REQUIRED)
  list(APPEND libraries ${LIBRARY_${name}})
endforeach()
add_executable(by_search solver.c)
target_include_directories(by_search PRIVATE ${HEADERS})
target_link_libraries(by_search PRIVATE ${libraries})

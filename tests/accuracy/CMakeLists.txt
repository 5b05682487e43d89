add_executable(wingbeat_boundaries boundaries.c)
target_link_libraries(wingbeat_boundaries PRIVATE wingbeat_support wingbeat)
add_test(NAME boundaries COMMAND sh -c [[cases=$("$0" 20000) && echo "$cases" | "$1" file /dev/stdin]]
  $<TARGET_FILE:wingbeat_boundaries> $<TARGET_FILE:wingbeat_sweep>)
set_property(TEST boundaries PROPERTY ENVIRONMENT WINGBEAT_DEVICE=cpu) # a GPU has gpu_boundaries

find_library(FFTW_DOUBLE_ARCHIVE libfftw3.a REQUIRED)
find_library(FFTW_FLOAT_ARCHIVE libfftw3f.a REQUIRED)
add_executable(wingbeat_errors errors.c)
target_link_libraries(wingbeat_errors
  PRIVATE wingbeat_support wingbeat ${FFTW_DOUBLE_ARCHIVE} ${FFTW_FLOAT_ARCHIVE} m ${CMAKE_DL_LIBS})

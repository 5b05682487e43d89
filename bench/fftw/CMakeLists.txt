# Wingbeat's libfftw3 beside FFTW's: the memory that plans take, and the time of short calls.
find_library(SYSTEM_fftw3 fftw3 REQUIRED)
foreach(name memory short_calls)
  add_executable(bench_fftw_${name} ${name}.c)
  add_dependencies(bench_fftw_${name} wingbeat_fftw3)
  target_link_libraries(bench_fftw_${name} PRIVATE m ${CMAKE_DL_LIBS})
  target_compile_definitions(bench_fftw_${name}
    PRIVATE FFTW_PATH="${SYSTEM_fftw3}" WINGBEAT_PATH="$<TARGET_FILE:wingbeat_fftw3>")
  set_target_properties(bench_fftw_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endforeach()

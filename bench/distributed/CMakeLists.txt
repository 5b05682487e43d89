# The spread transforms beside cuFFT's and FFTW's: `cmake --build build --target bench_spread`, then
# bench/distributed/run. FFTW is linked statically, so that the programs run on machines that lack it.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_executable(beside_cufft EXCLUDE_FROM_ALL beside_cufft.c)
target_include_directories(beside_cufft PRIVATE ${PROJECT_SOURCE_DIR}/include/wingbeat)
target_compile_definitions(beside_cufft PRIVATE WINGBEAT_NO_CUDA_HEADERS)
target_link_libraries(beside_cufft PRIVATE wingbeat m ${CMAKE_DL_LIBS})

# include/wingbeat is searched last, since its fftw3.h would hide FFTW's.
function(beside_fftw precision library)
  add_executable(beside_fftw_${precision} EXCLUDE_FROM_ALL beside_fftw.c)
  target_link_libraries(beside_fftw_${precision}
    PRIVATE :lib${library}_mpi.a :lib${library}.a cufftMp12 m)
  target_compile_options(beside_fftw_${precision}
    PRIVATE -idirafter${PROJECT_SOURCE_DIR}/include/wingbeat)
endfunction()
beside_fftw(f32 fftw3f)
beside_fftw(f64 fftw3)
target_compile_definitions(beside_fftw_f64 PRIVATE DOUBLE)

add_custom_target(bench_spread)
add_dependencies(bench_spread beside_cufft beside_fftw_f32 beside_fftw_f64 cufft12
  test_spread_devices test_spread_xt test_spread_mp)

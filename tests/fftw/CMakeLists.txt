function(agreement name bits)
  find_library(SYSTEM_${name} ${name} REQUIRED)
  wingbeat_test(${name}_agreement SOURCES test_agreement.c LIBRARIES ${CMAKE_DL_LIBS})
  add_dependencies(test_${name}_agreement wingbeat_${name})
  target_compile_definitions(test_${name}_agreement PRIVATE
    BITS=${bits} FFTW_PATH="${SYSTEM_${name}}" WINGBEAT_PATH="$<TARGET_FILE:wingbeat_${name}>")
endfunction()
agreement(fftw3 64)
agreement(fftw3f 32)

wingbeat_test(fftw_calls SOURCES test_calls.c LIBRARIES wingbeat_fftw3_threads wingbeat_fftw3f
  LABELS threads)

wingbeat_test(fftw_wisdom SOURCES test_wisdom.c LIBRARIES wingbeat_fftw3 wingbeat_fftw3f
  ${CMAKE_DL_LIBS} LABELS unsanitized)
target_compile_definitions(test_fftw_wisdom PRIVATE FFTW_PATH="${SYSTEM_fftw3}")

wingbeat_test(fftw_failures SOURCES test_failures.c LIBRARIES wingbeat_fftw3 LABELS unsanitized)
wingbeat_test(cufftw_failures SOURCES test_failures.c LIBRARIES cufftw12 LABELS unsanitized)

wingbeat_test(fftw_threads SOURCES test_threads.c LIBRARIES wingbeat_fftw3_threads
  LABELS unsanitized)
find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  wingbeat_test(fftw_openmp SOURCES test_threads.c LIBRARIES wingbeat_fftw3_omp OpenMP::OpenMP_C
    ENVIRONMENT OMP_NUM_THREADS=2 LABELS unsanitized)
endif()

wingbeat_test(cufftw SOURCES test_cufftw.c LIBRARIES cufftw12 wingbeat)
add_dependencies(test_cufftw standin)
add_test(NAME cufftw_standin COMMAND test_cufftw)
set_property(TEST cufftw_standin PROPERTY ENVIRONMENT LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)

add_executable(fftw_their_constants constants.c)
add_executable(fftw_our_constants constants.c)
target_include_directories(fftw_our_constants PRIVATE ${PROJECT_SOURCE_DIR}/include/wingbeat)
add_test(NAME fftw_constants COMMAND bash -c [[diff <("$0") <("$1")]]
  $<TARGET_FILE:fftw_their_constants> $<TARGET_FILE:fftw_our_constants>)

foreach(program octave pyfftw)
  add_test(NAME fftw_${program}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs $<TARGET_FILE:wingbeat_command> ${program})
  set_tests_properties(fftw_${program} PROPERTIES LABELS foreign SKIP_RETURN_CODE 77)
endforeach()

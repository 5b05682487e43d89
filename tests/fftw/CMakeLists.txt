function(agreement name bits)
  find_library(SYSTEM_${name} ${name} REQUIRED)
  wingbeat_test(${name}_agreement SOURCES test_agreement.c LIBRARIES ${CMAKE_DL_LIBS})
  add_dependencies(test_${name}_agreement wingbeat_${name})
  target_compile_definitions(test_${name}_agreement PRIVATE
    BITS=${bits} FFTW_PATH="${SYSTEM_${name}}" WINGBEAT_PATH="$<TARGET_FILE:wingbeat_${name}>")
endfunction()
agreement(fftw3 64)
agreement(fftw3f 32)

# FFTW is linked statically, or our MPI library would take its libfftw3 by the soname.
function(mpi_agreement name bits)
  find_library(STATIC_${name} lib${name}.a REQUIRED)
  find_library(STATIC_${name}_mpi lib${name}_mpi.a REQUIRED)
  add_executable(test_${name}_mpi test_mpi.c)
  target_include_directories(test_${name}_mpi PRIVATE ..)
  target_link_libraries(test_${name}_mpi
    PRIVATE ${STATIC_${name}_mpi} ${STATIC_${name}} MPI::MPI_C m ${CMAKE_DL_LIBS})
  add_dependencies(test_${name}_mpi wingbeat_${name}_mpi)
  target_compile_definitions(test_${name}_mpi
    PRIVATE BITS=${bits} WINGBEAT_PATH="$<TARGET_FILE:wingbeat_${name}_mpi>")
  foreach(processes ${ARGN})
    add_test(NAME ${name}_mpi_${processes}
      COMMAND ${PROJECT_SOURCE_DIR}/tools/mpirun-here ${processes} $<TARGET_FILE:test_${name}_mpi>)
    set_tests_properties(${name}_mpi_${processes} PROPERTIES LABELS unsanitized TIMEOUT 120)
  endforeach()
endfunction()
mpi_agreement(fftw3 64 1 2 3 4 5 6)
mpi_agreement(fftw3f 32 3)

wingbeat_test(fftw_calls SOURCES test_calls.c LIBRARIES wingbeat_fftw3_threads wingbeat_fftw3f
  LABELS threads)

wingbeat_test(fftw_wisdom SOURCES test_wisdom.c LIBRARIES wingbeat_fftw3 wingbeat_fftw3f
  ${CMAKE_DL_LIBS} LABELS unsanitized)
target_compile_definitions(test_fftw_wisdom PRIVATE FFTW_PATH="${SYSTEM_fftw3}")

wingbeat_test(fftw_memory SOURCES test_memory.c LIBRARIES wingbeat_fftw3 LABELS unsanitized)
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

foreach(program octave pyfftw mpb)
  add_test(NAME fftw_${program}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs $<TARGET_FILE:wingbeat_command> ${program})
  set_tests_properties(fftw_${program} PROPERTIES LABELS foreign SKIP_RETURN_CODE 77)
endforeach()

foreach(client c fortran eigen)
  add_test(NAME fftw_prefix_${client}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prefix ${PROJECT_BINARY_DIR}/lib/wingbeat/fftw ${client})
  set_tests_properties(fftw_prefix_${client} PROPERTIES LABELS foreign SKIP_RETURN_CODE 77)
endforeach()

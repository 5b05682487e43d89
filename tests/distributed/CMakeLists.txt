add_library(spread_grid OBJECT grid.c)
target_include_directories(spread_grid PUBLIC ..)
target_link_libraries(spread_grid PUBLIC wingbeat ${FFTW_LONG_DOUBLE} m)

wingbeat_test(spread_boxes SOURCES test_boxes.c LIBRARIES wingbeat_internals)
wingbeat_test(spread_devices SOURCES test_devices.c LIBRARIES spread_grid)
wingbeat_test(spread_xt SOURCES test_xt.c LIBRARIES spread_grid cufft12)
wingbeat_test(spread_streams SOURCES test_streams.c LIBRARIES spread_grid standin
  ENVIRONMENT STANDIN_GPUS=h100,h100,h100,h100)

# Runs a command on the stand-in, with these GPUs.
function(spread_on_standin name gpus)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E env STANDIN_GPUS=${gpus} WINGBEAT_DEVICE=cuda
    LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin> ${ARGN})
endfunction()

set(gpus h100)
foreach(count 1 2 3 4)
  spread_on_standin(spread_devices_standin_${count} ${gpus} $<TARGET_FILE:test_spread_devices>)
  spread_on_standin(spread_xt_standin_${count} ${gpus} $<TARGET_FILE:test_spread_xt>)
  string(APPEND gpus ,h100)
endforeach()

if(NOT MPI_C_FOUND)
  message(FATAL_ERROR "The tests need MPI: on Debian, libopenmpi-dev and openmpi-bin")
endif()
add_executable(test_spread_mp test_mp.c)
target_link_libraries(test_spread_mp PRIVATE spread_grid cufftMp12)
set(mpirun ${PROJECT_SOURCE_DIR}/tools/mpirun-here)
set(program $<TARGET_FILE:test_spread_mp>)
foreach(processes 1 2 3 4 6)
  add_test(NAME spread_mp_${processes} COMMAND ${mpirun} ${processes} ${program})
endforeach()
add_test(NAME spread_mp_run COMMAND ${mpirun} 2 $<TARGET_FILE:wingbeat_command> run ${program} 2)
add_test(NAME spread_mp_poisson COMMAND ${mpirun} 3 $<TARGET_FILE:poisson_mpi>)
# Two processes on a GPU, and one on the CPU.
spread_on_standin(spread_mp_standin h100
  ${mpirun} 2 ${program} 4 : -n 1 env WINGBEAT_DEVICE=cpu ${program} 4)

# Open MPI itself leaks.
get_property(mpi_tests DIRECTORY PROPERTY TESTS)
list(FILTER mpi_tests INCLUDE REGEX _mp_)
set_tests_properties(${mpi_tests} PROPERTIES LABELS unsanitized TIMEOUT 120)

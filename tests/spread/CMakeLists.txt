add_library(spread_grid OBJECT grid.c)
target_include_directories(spread_grid PUBLIC ..)
target_link_libraries(spread_grid PUBLIC wingbeat ${FFTW_LONG_DOUBLE} m)

wingbeat_test(spread_boxes SOURCES test_boxes.c LIBRARIES wingbeat_internals)
wingbeat_test(spread_devices SOURCES test_devices.c LIBRARIES spread_grid)
wingbeat_test(spread_xt SOURCES test_xt.c LIBRARIES spread_grid cufft12)

if(NOT MPI_C_FOUND)
  message(FATAL_ERROR "The tests need MPI: on Debian, libopenmpi-dev and openmpi-bin")
endif()
add_executable(test_spread_mp test_mp.c)
target_link_libraries(test_spread_mp PRIVATE spread_grid cufftMp12)
foreach(processes 1 2 3 4 6)
  add_test(NAME spread_mp_${processes} COMMAND ${PROJECT_SOURCE_DIR}/tools/mpirun-here ${processes}
    $<TARGET_FILE:test_spread_mp>)
  set_tests_properties(spread_mp_${processes} PROPERTIES LABELS unsanitized TIMEOUT 120)
endforeach()

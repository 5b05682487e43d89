wingbeat_test(os SOURCES test_os.c LIBRARIES wingbeat_internals LABELS threads)

wingbeat_test(cores SOURCES test_cores.c LIBRARIES wingbeat_internals)
foreach(name fopen sched_getaffinity sched_getcpu pthread_setaffinity_np)
  target_link_options(test_cores PRIVATE LINKER:--wrap=${name})
endforeach()

find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  wingbeat_test(openmp SOURCES test_openmp.c LIBRARIES wingbeat OpenMP::OpenMP_C
    ENVIRONMENT OMP_PROC_BIND=true OMP_PLACES=threads)
endif()

add_test(NAME fast_math COMMAND ${CMAKE_CTEST_COMMAND}
  --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/fast_math ${CMAKE_CURRENT_BINARY_DIR}/fast_math
  --build-generator ${CMAKE_GENERATOR}
  --build-options -DCMAKE_BUILD_TYPE=None -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
    "-DCMAKE_C_FLAGS=-Ofast -ffast-math -funsafe-math-optimizations"
    -DCMAKE_SHARED_LINKER_FLAGS=-ffast-math -DCMAKE_SHARED_LINKER_FLAGS_NONE=-Ofast
    -DCMAKE_EXE_LINKER_FLAGS=-ffast-math
  --test-command ${CMAKE_CURRENT_BINARY_DIR}/fast_math/bin/fast_math)
set_tests_properties(fast_math PROPERTIES LABELS foreign)

add_executable(poisson poisson.c)
target_link_libraries(poisson PRIVATE cufft12 wingbeat m)
set_target_properties(poisson PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

add_custom_target(demo COMMAND poisson USES_TERMINAL)

if(MPI_C_FOUND)
  add_executable(poisson_mpi poisson_mpi.c)
  target_link_libraries(poisson_mpi PRIVATE cufftMp12 m)
  set_target_properties(poisson_mpi PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endif()

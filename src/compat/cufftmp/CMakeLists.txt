# libcufftMp.so.11 and .12: all of libcufft, and the calls that need MPI. Built where MPI is.

if(NOT MPI_C_FOUND)
  return()
endif()

add_library(wb_cufftmp OBJECT communicator.c plan.c reshape.c ../mpi/network.c)
target_link_libraries(wb_cufftmp PRIVATE wb_cufft MPI::MPI_C)

# NVIDIA's symbols have a version in 12.6 and none in 12.1. One that has it serves both.
add_cufft_libraries(cufftMp RELEASES 11 12
  LINK PRIVATE wb_cufftmp wb_cufft wingbeat PUBLIC MPI::MPI_C)

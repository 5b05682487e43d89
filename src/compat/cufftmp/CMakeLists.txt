# libcufftMp.so.11 and .12: all of libcufft, and the calls that need MPI. Built where MPI is.

if(NOT MPI_C_FOUND)
  return()
endif()

add_library(wb_cufftmp OBJECT communicator.c plan.c reshape.c)
target_link_libraries(wb_cufftmp PRIVATE wb_cufft MPI::MPI_C)

set(folder ${PROJECT_BINARY_DIR}/lib/wingbeat)
foreach(release 11 12)
  # NVIDIA's symbols have a version in 12.6 and none in 12.1. One that has it serves both.
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports${release}.map)
  set(soname libcufftMp.so.${release})
  configure_file(../cufft/exports.map.in ${exports} @ONLY)
  add_library(cufftMp${release} SHARED ../cufft/release.c)
  target_compile_definitions(cufftMp${release} PRIVATE RELEASE=${release})
  target_link_libraries(cufftMp${release} PRIVATE wb_cufftmp wb_cufft wingbeat PUBLIC MPI::MPI_C)
  target_link_options(cufftMp${release} PRIVATE LINKER:--version-script=${exports})
  target_include_directories(cufftMp${release}
    INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/wingbeat>)
  set_target_properties(cufftMp${release} PROPERTIES OUTPUT_NAME cufftMp SUFFIX .so.${release}
    LIBRARY_OUTPUT_DIRECTORY ${folder} LINK_DEPENDS ${exports})
endforeach()
add_custom_command(TARGET cufftMp12 POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcufftMp.so.12 ${folder}/libcufftMp.so)

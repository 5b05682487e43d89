# libfftw3 and libfftw3f with their companions, and libcufftw.so.10, .11 and .12.

set(folder ${PROJECT_BINARY_DIR}/lib/wingbeat)
include_directories(${PROJECT_SOURCE_DIR}/include/wingbeat)
find_package(OpenMP COMPONENTS C)

# Makes libNAME.so.VERSION. Calls within it stay there, whichever other FFTW the program has loaded.
function(fftw_library target name version)
  add_library(${target} SHARED ${ARGN})
  target_link_libraries(${target} PRIVATE wingbeat wb_stateless)
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions)
  target_include_directories(${target}
    INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/wingbeat>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${version}
    LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()

function(unversioned_link target name)
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:${target}> ${folder}/lib${name}.so)
endfunction()

add_library(wb_fftw OBJECT failure.c method.c native.c plan.c problem.c scratch.c wisdom_text.c)
target_link_libraries(wb_fftw PRIVATE wb_stateless)

function(fftw_precision name bits)
  add_library(wb_fftw${bits} OBJECT calls.c planners.c wisdom.c)
  target_compile_definitions(wb_fftw${bits} PUBLIC WB_FFTW_BITS=${bits})
  target_link_libraries(wb_fftw${bits} PRIVATE wb_stateless)
  fftw_library(wingbeat_${name} ${name} 3 fftw3.c fortran.c)
  target_link_libraries(wingbeat_${name} PRIVATE wb_fftw wb_fftw${bits})
  unversioned_link(wingbeat_${name} ${name})
  foreach(companion ${name}_threads ${name}_omp)
    fftw_library(wingbeat_${companion} ${companion} 3 companion.c)
    target_compile_definitions(wingbeat_${companion} PRIVATE WB_FFTW_BITS=${bits})
    target_link_libraries(wingbeat_${companion} PUBLIC wingbeat_${name})
    unversioned_link(wingbeat_${companion} ${companion})
  endforeach()
  if(OpenMP_C_FOUND) # libfftw3 keeps the address of its loop, so it must stay loaded
    target_link_libraries(wingbeat_${name}_omp PRIVATE OpenMP::OpenMP_C)
    target_link_options(wingbeat_${name}_omp PRIVATE LINKER:-z,nodelete)
  endif()
  if(MPI_C_FOUND)
    add_library(wb_fftw${bits}_mpi_f03 OBJECT mpi/planners.c mpi/sizes.c)
    target_compile_definitions(wb_fftw${bits}_mpi_f03 PRIVATE WB_FFTW_BITS=${bits} WB_FFTW_F03)
    target_link_libraries(wb_fftw${bits}_mpi_f03 PRIVATE wb_stateless MPI::MPI_C)
    fftw_library(wingbeat_${name}_mpi ${name}_mpi 3
      mpi/planners.c mpi/sizes.c mpi/library.c mpi/plan.c mpi/slabs.c ../mpi/network.c failure.c scratch.c)
    target_compile_definitions(wingbeat_${name}_mpi PRIVATE WB_FFTW_BITS=${bits})
    target_link_libraries(wingbeat_${name}_mpi
      PRIVATE wb_fftw${bits}_mpi_f03 PUBLIC wingbeat_${name} MPI::MPI_C)
    unversioned_link(wingbeat_${name}_mpi ${name}_mpi)
  endif()
endfunction()
fftw_precision(fftw3 64)
fftw_precision(fftw3f 32)

foreach(release 10 11 12)
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/cufftw${release}.map)
  configure_file(cufftw.map.in ${exports} @ONLY)
  fftw_library(cufftw${release} cufftw ${release} cufftw.c
    $<TARGET_OBJECTS:wb_fftw> $<TARGET_OBJECTS:wb_fftw32> $<TARGET_OBJECTS:wb_fftw64>)
  target_link_options(cufftw${release} PRIVATE LINKER:--version-script=${exports})
  set_target_properties(cufftw${release} PROPERTIES LINK_DEPENDS ${exports})
endforeach()
unversioned_link(cufftw12 cufftw)

if(NOT SKBUILD) # a wheel holds no links
  add_subdirectory(prefix)
endif()

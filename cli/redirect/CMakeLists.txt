# What `wingbeat run` gives the dynamic linker.

# The auditor tells one MPI from another by the major version of its library.
set(mpi_major 0)
if(MPI_C_FOUND)
  find_library(WINGBEAT_IMPLICIT_MPI NAMES mpi mpich
    PATHS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH) # if the compiler is mpicc
  foreach(library ${MPI_C_LIBRARIES} ${WINGBEAT_IMPLICIT_MPI})
    get_filename_component(library ${library} REALPATH)
    if(NOT mpi_major AND library MATCHES "/libmpi[^/]*\\.so\\.([0-9]+)")
      set(mpi_major ${CMAKE_MATCH_1})
    endif()
  endforeach()
endif()

# It is loaded before a sanitizer's runtime could be, so it is never instrumented.
add_library(redirect MODULE object.c redirect.c)
target_compile_definitions(redirect PRIVATE MPI_MAJOR=${mpi_major})
target_compile_options(redirect PRIVATE -fno-sanitize=all)
target_link_options(redirect PRIVATE -fno-sanitize=all)
target_link_libraries(redirect PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(redirect PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wingbeat)

# The auditor may hide its symbols (see object_hide), so it binds to its own when it is linked.
add_cufft_libraries(cufft_preload RELEASES 12 LINK PRIVATE wb_cufft wingbeat)
target_link_options(cufft_preload12 PRIVATE LINKER:-Bsymbolic,--hash-style=gnu,-z,separate-code)

add_dependencies(wingbeat_command redirect cufft_preload12 cufft10 cufft11 cufft12 hipfft)

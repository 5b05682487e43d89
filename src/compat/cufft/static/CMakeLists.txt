# libcufft_static.a, for programs with legacy callbacks. It holds the whole of Wingbeat, so it takes
# the place of NVIDIA's on a link line as it stands.
find_program(WINGBEAT_NVCC nvcc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
if(NOT WINGBEAT_NVCC)
  return()
endif()

# The object holds PTX, which the device linker compiles for the program's own architecture.
add_custom_command(OUTPUT sweep.o DEPENDS sweep.cu sweep.h
  COMMAND ${WINGBEAT_NVCC} -c -rdc=true -Wno-deprecated-gpu-targets -Xcompiler=-fPIC
    -I${PROJECT_SOURCE_DIR}/include -o sweep.o ${CMAKE_CURRENT_SOURCE_DIR}/sweep.cu)

add_library(cufft_static STATIC ../release.c staged.c sweep.o)
target_compile_definitions(cufft_static PRIVATE RELEASE=12 STATIC_LIBRARY)
target_link_libraries(cufft_static PRIVATE wb_cufft ${objects})
set_target_properties(cufft_static PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wingbeat)

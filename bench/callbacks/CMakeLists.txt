# `callbacks` builds the two programs that run.sh needs. They need nvcc, and a GPU to run.
if(NOT WINGBEAT_NVCC)
  return()
endif()
get_filename_component(tools ${WINGBEAT_NVCC} REALPATH)
get_filename_component(tools ${tools} DIRECTORY)
set(WINGBEAT_NVCC_ARCH sm_90 CACHE STRING "The GPU that the callback benchmark is built for")
string(REPLACE sm_ "" number ${WINGBEAT_NVCC_ARCH})
set(to_lto -dc -fatbin -gencode arch=compute_${number},code=lto_${number})
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(compile ${WINGBEAT_NVCC} -std=c++17 -O1 -arch=${WINGBEAT_NVCC_ARCH} -I. ${here}/main.cu)

add_custom_command(OUTPUT image.h DEPENDS functions.cu functions.cuh
  COMMAND ${WINGBEAT_NVCC} ${to_lto} -DONLY_LOADS -o loads ${here}/functions.cu
  COMMAND ${WINGBEAT_NVCC} ${to_lto} -DONLY_STORES -o stores ${here}/functions.cu
  COMMAND ${tools}/bin2c --name loads --const --type longlong loads > image.h
  COMMAND ${tools}/bin2c --name stores --const --type longlong stores >> image.h)

# Linked with our library but with no path to it: it finds NVIDIA's, unless under `wingbeat run`.
add_custom_command(OUTPUT lto DEPENDS main.cu image.h
  COMMAND ${compile} -o lto -Xlinker $<TARGET_FILE:cufft12>,-rpath-link,$<TARGET_FILE_DIR:wingbeat>)

add_custom_command(OUTPUT legacy DEPENDS main.cu functions.cu functions.cuh cufft_static
  COMMAND ${compile} -o legacy -rdc=true -DLEGACY $<TARGET_FILE:cufft_static>)

add_custom_target(callbacks DEPENDS lto legacy)
add_dependencies(callbacks wingbeat_command)

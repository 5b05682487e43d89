# libhipfft.so.0: hipFFT's calls around a private copy of the cuFFT front end.

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(hipfft SHARED hipfft.c hipfft_xt.c release.c)
target_compile_definitions(hipfft PUBLIC __HIP_PLATFORM_AMD__ PRIVATE WINGBEAT_NO_HIP_HEADERS)
target_link_libraries(hipfft PRIVATE wb_cufft wingbeat)
target_link_options(hipfft PRIVATE LINKER:--version-script=${exports})
target_include_directories(hipfft
  INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/wingbeat>)
set_target_properties(hipfft PROPERTIES SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wingbeat LINK_DEPENDS ${exports})

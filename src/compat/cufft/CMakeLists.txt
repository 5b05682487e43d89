# libcufft.so.10, .11 and .12. They differ only in release.c and in their symbols' version.

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/release\\.c$")
add_library(wb_cufft OBJECT ${sources})
target_include_directories(wb_cufft
  PUBLIC . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/wingbeat)
target_compile_definitions(wb_cufft PUBLIC WINGBEAT_NO_CUDA_HEADERS)
target_link_libraries(wb_cufft PUBLIC Threads::Threads)

set(folder ${PROJECT_BINARY_DIR}/lib/wingbeat)
foreach(release 10 11 12)
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports${release}.map)
  set(soname libcufft.so.${release})
  configure_file(exports.map.in ${exports} @ONLY)
  add_library(cufft${release} SHARED release.c)
  target_compile_definitions(cufft${release} PRIVATE RELEASE=${release})
  target_link_libraries(cufft${release} PRIVATE wb_cufft wingbeat)
  target_link_options(cufft${release} PRIVATE LINKER:--version-script=${exports})
  target_include_directories(cufft${release}
    INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/wingbeat>)
  set_target_properties(cufft${release} PROPERTIES OUTPUT_NAME cufft SUFFIX .so.${release}
    LIBRARY_OUTPUT_DIRECTORY ${folder} LINK_DEPENDS ${exports})
endforeach()
add_custom_command(TARGET cufft12 POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcufft.so.12 ${folder}/libcufft.so)

add_subdirectory(static)

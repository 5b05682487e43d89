# libcufft.so.10, .11 and .12. They differ only in release.c and in their symbols' version.

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/release\\.c$")
add_library(wb_cufft OBJECT ${sources})
target_include_directories(wb_cufft
  PUBLIC . ${PROJECT_SOURCE_DIR}/include/wingbeat)
target_compile_definitions(wb_cufft PUBLIC WINGBEAT_NO_CUDA_HEADERS)
target_link_libraries(wb_cufft PUBLIC wb_stateless)

# Builds libNAME.so.R, as the target NAMER, for each of RELEASES. libNAME.so points at the last.
function(add_cufft_libraries name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "RELEASES;LINK")
  foreach(release ${arg_RELEASES})
    set(target ${name}${release})
    set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports${release}.map)
    set(soname lib${name}.so.${release})
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map.in ${exports} @ONLY)
    add_library(${target} SHARED ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/release.c)
    target_compile_definitions(${target} PRIVATE RELEASE=${release})
    target_link_libraries(${target} ${arg_LINK})
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    target_include_directories(${target}
      INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/wingbeat>)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${release}
      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wingbeat LINK_DEPENDS ${exports})
  endforeach()
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink ${soname} $<TARGET_FILE_DIR:${target}>/lib${name}.so)
endfunction()

add_cufft_libraries(cufft RELEASES 10 11 12 LINK PRIVATE wb_cufft wingbeat)

add_subdirectory(static)

# The auditors behind `wingbeat run`, one for each family of libraries. They are loaded before a
# sanitizer's runtime could be, so they are never instrumented.
function(add_auditor family newest)
  add_library(redirect-${family} MODULE redirect.c)
  target_compile_definitions(redirect-${family} PRIVATE PREFIX="lib${family}" NEWEST=".${newest}")
  target_compile_options(redirect-${family} PRIVATE -fno-sanitize=all)
  target_link_options(redirect-${family} PRIVATE -fno-sanitize=all)
  target_link_libraries(redirect-${family} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(redirect-${family} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wingbeat)
  add_dependencies(wingbeat_command redirect-${family})
endfunction()
add_auditor(cufft 12)
add_auditor(fftw3 3)
add_dependencies(wingbeat_command cufft10 cufft11 cufft12)

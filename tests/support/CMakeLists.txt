# The accuracy harness. Whoever links it also links `wingbeat` or `wingbeat_internals`.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wingbeat_support OBJECT ${sources})
target_include_directories(wingbeat_support PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(wingbeat_support PUBLIC wingbeat_case_words wb_stateless ${FFTW_LONG_DOUBLE} m)

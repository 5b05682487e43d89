# The accuracy harness. Whoever links it also links `wingbeat` or `wingbeat_internals`.
# FFTW is linked statically, so that the programs run on machines that lack it.
find_library(FFTW_LONG_DOUBLE libfftw3l.a REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wingbeat_support OBJECT ${sources})
target_include_directories(wingbeat_support PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(wingbeat_support PUBLIC ${FFTW_LONG_DOUBLE} m)

# The one parser of cases, which the tests and the calibration share.
add_library(wingbeat_case_words STATIC case_words.c ${PROJECT_SOURCE_DIR}/src/problem/r2r.c)
target_include_directories(wingbeat_case_words
  PUBLIC . ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR}/src)

# The wingbeat command. All but main() is a library, so that tests can reach its parts.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(main|case_words)\\.c$")
add_library(wingbeat_cli STATIC ${sources})
target_link_libraries(wingbeat_cli
  PUBLIC wingbeat_case_words wingbeat wb_stateless)

add_executable(wingbeat_command main.c)
target_link_libraries(wingbeat_command PRIVATE wingbeat_cli)
set_target_properties(wingbeat_command PROPERTIES OUTPUT_NAME wingbeat)

add_subdirectory(redirect)
configure_file(startup/sitecustomize.py ${PROJECT_BINARY_DIR}/lib/wingbeat/python/sitecustomize.py
  COPYONLY)

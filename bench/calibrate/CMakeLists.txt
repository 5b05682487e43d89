# Fits the GPU's cost model to measurements. docs/architecture.md says how to use it.
set(cases case.c case_draw.c case_list.c row.c)
list(TRANSFORM cases PREPEND ${PROJECT_SOURCE_DIR}/cli/)
add_executable(wingbeat_calibrate main.c measure.c fit.c samples.c ${cases})
target_link_libraries(wingbeat_calibrate PRIVATE wingbeat_internals wingbeat_case_words)
set_target_properties(wingbeat_calibrate
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

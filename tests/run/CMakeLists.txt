add_test(NAME run_routes
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/routes.sh ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER})
set_tests_properties(run_routes PROPERTIES LABELS foreign)

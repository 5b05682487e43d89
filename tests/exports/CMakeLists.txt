add_test(NAME exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${PROJECT_BINARY_DIR}/lib)
set_tests_properties(exports PROPERTIES LABELS unsanitized)

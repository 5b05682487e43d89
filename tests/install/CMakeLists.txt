add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run prefix ${PROJECT_BINARY_DIR})
set_tests_properties(install PROPERTIES LABELS foreign)

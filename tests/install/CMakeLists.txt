add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run prefix ${PROJECT_BINARY_DIR})
add_test(NAME install_lacking COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run lacking)
set_tests_properties(install install_lacking PROPERTIES LABELS foreign)

# Tests that run under pytest: the Python package's, and the snippets of the manual.
function(pytest name folder)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${folder})
  set_tests_properties(${name} PROPERTIES
    LABELS foreign SKIP_RETURN_CODE 77 ENVIRONMENT "PYTHON=${Python_EXECUTABLE}")
endfunction()

pytest(python ${PROJECT_SOURCE_DIR}/python/tests)
pytest(manual ${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py)

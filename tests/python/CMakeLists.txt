# Tests that run under pytest: the Python package's, and the snippets of the manual.
function(pytest name)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    LABELS foreign SKIP_RETURN_CODE 77 ENVIRONMENT "PYTHON=${Python_EXECUTABLE}")
endfunction()

set(folder ${PROJECT_SOURCE_DIR}/python/tests)
pytest(python ${folder} --ignore=${folder}/pytorch)
# Compiling is slow, so .ci/pytorch draws more graphs than this.
pytest(pytorch ${folder}/pytorch)
set_property(TEST pytorch APPEND PROPERTY ENVIRONMENT WINGBEAT_GRAPHS=5)
pytest(manual ${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py)

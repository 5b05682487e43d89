foreach(name routes left_alone)
  add_test(NAME run_${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER})
  set_tests_properties(run_${name} PROPERTIES LABELS foreign)
endforeach()

foreach(client c hipfft headers rust csharp java pascal)
  add_test(NAME client_${client}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/client.sh ${client} ${PROJECT_BINARY_DIR})
  set_tests_properties(client_${client} PROPERTIES LABELS foreign SKIP_RETURN_CODE 77)
endforeach()
add_test(NAME example_poisson COMMAND poisson)

# A locale with a decimal comma, so that none need be installed.
set(locales ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT de_DE/LC_NUMERIC COMMAND localedef -i de_DE -f ISO-8859-1 ./de_DE)
wingbeat_test(pitfalls SOURCES test_pitfalls.c de_DE/LC_NUMERIC
  LIBRARIES wingbeat_support wingbeat ENVIRONMENT LOCPATH=${locales})
wingbeat_also_on_standin(pitfalls h100)
wingbeat_test(pitfalls_gpu SOURCES test_gpu.c
  LIBRARIES gpu_variant wingbeat_support wingbeat_internals standin
  ENVIRONMENT WINGBEAT_DEVICE=cuda STANDIN_GPUS=h100)

wingbeat_test(far SOURCES test_far.c LIBRARIES wingbeat_support wingbeat LABELS unsanitized)
wingbeat_test(exit SOURCES exit.c LIBRARIES cufft12)
target_compile_definitions(test_exit PRIVATE WINGBEAT_NO_CUDA_HEADERS)
wingbeat_also_on_standin(exit h100)

# Large arrays are tried by hand, as docs/accuracy.md says. Here the program runs on small ones.
find_package(OpenMP COMPONENTS C QUIET)
add_executable(wingbeat_large large.c)
target_compile_options(wingbeat_large PRIVATE -Wno-unknown-pragmas)
target_link_libraries(wingbeat_large
  PRIVATE wingbeat_support wingbeat $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
add_test(NAME large COMMAND wingbeat_large "c2c f32 1x1x33554432 1" "c2c f32 1020 1000")
set_tests_properties(large PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1)

add_library(cufft_harness OBJECT harness.c)
target_include_directories(cufft_harness PUBLIC .. ${PROJECT_SOURCE_DIR}/src
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/wingbeat)
set(answers ANSWERS=${CMAKE_CURRENT_SOURCE_DIR}/answers.tsv)
set(libraries cufft_harness wingbeat_support wingbeat ${CMAKE_DL_LIBS})

# Registers the program cufft_NAME for the stand-in, and for a real GPU if there is one.
function(on_each_gpu name)
  add_dependencies(test_cufft_${name} standin)
  add_test(NAME cufft_${name}_standin COMMAND test_cufft_${name})
  set_property(TEST cufft_${name}_standin PROPERTY ENVIRONMENT
    ${answers} WINGBEAT_DEVICE=cuda STANDIN_GPUS=tiny LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)
  add_test(NAME cufft_${name}_gpu COMMAND test_cufft_${name})
  set_tests_properties(cufft_${name}_gpu PROPERTIES
    ENVIRONMENT "${answers};WINGBEAT_DEVICE=cuda" SKIP_RETURN_CODE 77)
endfunction()

# And for the CPU.
function(on_each_device name)
  wingbeat_test(cufft_${name} ${ARGN} ENVIRONMENT ${answers} WINGBEAT_DEVICE=cpu)
  on_each_gpu(${name})
endfunction()

on_each_device(answers LIBRARIES ${libraries} cufft12
  SOURCES test_answers.c questions_planning.c questions_state.c questions_capture.c)
on_each_device(plans SOURCES test_plans.c LIBRARIES ${libraries} cufft12)

set(front_end ${PROJECT_SOURCE_DIR}/src/compat/cufft)
on_each_device(legacy LIBRARIES ${libraries} wb_cufft
  SOURCES test_legacy.c ${front_end}/release.c ${front_end}/static/staged.c)
target_compile_definitions(test_cufft_legacy PRIVATE RELEASE=12 STATIC_LIBRARY STAGING_BYTES=1024)
add_test(NAME cufft_legacy_pageable COMMAND test_cufft_legacy)
set_property(TEST cufft_legacy_pageable PROPERTY ENVIRONMENT
  WINGBEAT_DEVICE=cuda STANDIN_GPUS=pageable LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)

# With no work area hidden, small transforms take the paths of those that report one.
on_each_device(plans_reported SOURCES test_plans.c ${front_end}/release.c
  LIBRARIES ${libraries} wb_cufft)
foreach(name streams streams_reported)
  add_executable(test_cufft_${name} test_streams.c jobs.c)
  target_link_libraries(test_cufft_${name} PRIVATE ${libraries} ${CMOCKA} Threads::Threads)
  on_each_gpu(${name})
  set_property(TEST cufft_${name}_standin PROPERTY LABELS threads)
endforeach()
target_link_libraries(test_cufft_streams PRIVATE cufft12)
target_link_libraries(test_cufft_streams_reported PRIVATE wb_cufft)
target_sources(test_cufft_streams_reported PRIVATE ${front_end}/release.c)
foreach(name plans streams)
  target_compile_definitions(test_cufft_${name}_reported PRIVATE RELEASE=12 MOST_HIDDEN_BYTES=0)
endforeach()

wingbeat_test(cufft_memory SOURCES test_memory.c jobs.c LIBRARIES ${libraries} cufft12
  ENVIRONMENT WINGBEAT_DEVICE=cpu)
on_each_gpu(memory)
set_property(TEST cufft_memory_standin APPEND PROPERTY ENVIRONMENT STANDIN_GPUS=pageable)
add_test(NAME cufft_memory_cpu_standin COMMAND test_cufft_memory)
set_property(TEST cufft_memory_cpu_standin PROPERTY ENVIRONMENT
  WINGBEAT_DEVICE=cpu LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)

wingbeat_test(cufft_sizes SOURCES test_sizes.c LIBRARIES ${libraries} cufft12 standin)
target_compile_definitions(test_cufft_sizes
  PRIVATE CUFFT_WORK="${PROJECT_SOURCE_DIR}/tests/gpu/cufft-work.tsv")

wingbeat_test(cufft_handles SOURCES test_handles.c LIBRARIES ${libraries} cufft12 LABELS threads)
wingbeat_test(cufft_lto SOURCES test_lto.c LIBRARIES ${libraries} cufft12 standin_linker
  ENVIRONMENT STANDIN_GPUS=small)
add_test(NAME cufft_lto_no_linker COMMAND test_cufft_lto)
set_tests_properties(cufft_lto_no_linker PROPERTIES
  ENVIRONMENT STANDIN_VERSION=12080 SKIP_RETURN_CODE 77)
add_dependencies(test_cufft_handles cufft10 cufft11)
add_dependencies(test_cufft_lto cufft11)

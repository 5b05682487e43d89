# Each folder with a CMakeLists.txt holds the tests of one part. Test programs land in build/tests.

find_library(CMOCKA cmocka REQUIRED)
# The reference is linked statically, so that the programs run on machines that lack it.
find_library(FFTW_LONG_DOUBLE libfftw3l.a REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR}/lib)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/environment.cmake)
set(WINGBEAT_FUZZ_SECONDS 30 CACHE STRING "How long each fuzzer runs")

# wingbeat_test(NAME SOURCES file... [LIBRARIES target...] [ENVIRONMENT name=value...] [LABELS ...])
# Builds the cmocka program test_NAME and registers it as NAME. Link `wingbeat` for the public API
# or `wingbeat_internals` to look beneath it. Exit status 77 means skipped.
#
# Labels: `threads` also runs under TSan; `foreign` and `unsanitized` run under no sanitizer.
function(wingbeat_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;ENVIRONMENT;LABELS")
  add_executable(test_${name} ${arg_SOURCES})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} ${CMOCKA} m Threads::Threads)
  add_test(NAME ${name} COMMAND test_${name})
  if(arg_LIBRARIES MATCHES standin) # a real driver on the library path would win over it
    list(PREPEND arg_ENVIRONMENT LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)
  endif()
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${arg_ENVIRONMENT}" LABELS "${arg_LABELS}" SKIP_RETURN_CODE 77)
endfunction()

# wingbeat_also_on_standin(NAME GPUS)
# Registers the test NAME again as NAME_standin, with those GPUs of the stand-in driver.
function(wingbeat_also_on_standin name gpus)
  get_property(environment TEST ${name} PROPERTY ENVIRONMENT)
  get_property(labels TEST ${name} PROPERTY LABELS)
  list(APPEND environment
    WINGBEAT_DEVICE=cuda STANDIN_GPUS=${gpus} LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)
  add_dependencies(test_${name} standin)
  add_test(NAME ${name}_standin COMMAND test_${name})
  set_tests_properties(${name}_standin PROPERTIES ENVIRONMENT "${environment}" LABELS "${labels}")
endfunction()

# wingbeat_fuzzer(NAME SOURCES file... [LIBRARIES target...] [ARGUMENTS ...] [ENVIRONMENT ...])
# The libFuzzer program fuzz_NAME, which only `make fuzz` runs. Other builds just compile it.
add_custom_target(fuzzers)
function(wingbeat_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;ARGUMENTS;ENVIRONMENT")
  if(WINGBEAT_SANITIZE STREQUAL fuzzer)
    add_executable(fuzz_${name} ${arg_SOURCES})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
    add_test(NAME fuzz_${name} COMMAND fuzz_${name}
      -seed=1 -timeout=60 -max_total_time=${WINGBEAT_FUZZ_SECONDS} ${arg_ARGUMENTS})
    set_tests_properties(fuzz_${name} PROPERTIES ENVIRONMENT "${arg_ENVIRONMENT}" LABELS fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${arg_SOURCES})
  endif()
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES} m)
endfunction()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

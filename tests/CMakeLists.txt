# Each folder with a CMakeLists.txt holds the tests of one part. Test programs land in build/tests.

find_library(CMOCKA cmocka REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# wingbeat_test(NAME SOURCES file... [LIBRARIES target...] [ENVIRONMENT name=value...])
# Builds the cmocka program test_NAME and registers it as NAME. Link `wingbeat` for the public API
# or `wingbeat_internals` to look beneath it. Exit status 77 means skipped.
function(wingbeat_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;ENVIRONMENT")
  add_executable(test_${name} ${arg_SOURCES})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} ${CMOCKA} m Threads::Threads)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${arg_ENVIRONMENT}" SKIP_RETURN_CODE 77)
endfunction()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

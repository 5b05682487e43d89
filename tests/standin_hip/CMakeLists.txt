# The stand-in for HIP: build/tests/standin_hip/libamdhip64.so.6. Link a test with `standin_hip`, or
# put the folder on LD_LIBRARY_PATH. Its memory, streams and graphs are the CUDA stand-in's.
set(shared context device graph memory queue stream)
list(TRANSFORM shared REPLACE ".+" "../standin/\\0.c")
add_library(standin_hip SHARED compiler.c grid.c module.c runtime.c ${shared})
target_include_directories(standin_hip PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(standin_hip PRIVATE C_COMPILER="${CMAKE_C_COMPILER}")
target_compile_options(standin_hip PRIVATE -Wno-unknown-pragmas)
target_link_libraries(standin_hip PRIVATE wb_stateless)
target_link_options(standin_hip INTERFACE LINKER:--no-as-needed
  PRIVATE LINKER:-Bsymbolic LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(standin_hip PROPERTIES
  OUTPUT_NAME amdhip64 SOVERSION 6 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

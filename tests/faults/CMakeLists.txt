add_library(heap OBJECT heap.c)
target_include_directories(heap PRIVATE ..)
foreach(name malloc calloc aligned_alloc realloc strdup posix_memalign free pthread_create)
  target_link_options(heap INTERFACE LINKER:--wrap=${name})
endforeach()

set(libraries heap wingbeat_support wingbeat_internals)
wingbeat_test(memory SOURCES test_memory.c LIBRARIES ${libraries})
wingbeat_test(allocations LIBRARIES wb_cufft ${libraries}
  SOURCES test_allocations.c ${PROJECT_SOURCE_DIR}/src/compat/cufft/release.c)
target_compile_definitions(test_allocations PRIVATE RELEASE=12)

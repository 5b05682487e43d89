add_library(heap OBJECT heap.c)
target_include_directories(heap PRIVATE ..)
foreach(name malloc calloc aligned_alloc realloc strdup posix_memalign free pthread_create)
  target_link_options(heap INTERFACE LINKER:--wrap=${name})
endforeach()

# The GPU's side is in gpu_faults and pitfalls_gpu, where no plan has to be compiled.
set(libraries heap wingbeat_support wingbeat_internals)
wingbeat_test(memory SOURCES test_memory.c LIBRARIES ${libraries}
  ENVIRONMENT WINGBEAT_DEVICE=cpu)
wingbeat_test(allocations LIBRARIES wb_cufft ${libraries} ENVIRONMENT WINGBEAT_DEVICE=cpu
  SOURCES test_allocations.c ${PROJECT_SOURCE_DIR}/src/compat/cufft/release.c)
target_compile_definitions(test_allocations PRIVATE RELEASE=12)

add_library(gpu_variant OBJECT invariants.c variant.c)
target_link_libraries(gpu_variant PUBLIC wingbeat_support wingbeat_internals)
add_library(gpu_guest STATIC guest.c)
target_link_libraries(gpu_guest PUBLIC wingbeat_support wingbeat_internals)
set(libraries gpu_variant wingbeat_support wingbeat_internals)
set(tiny WINGBEAT_DEVICE=cuda STANDIN_GPUS=tiny LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)

# Registers gpu_NAME for a real GPU, if there is one, and gpu_NAME_standin.
function(on_any_gpu name)
  wingbeat_test(gpu_${name} SOURCES test_${name}.c LIBRARIES ${ARGN} ${libraries}
    ENVIRONMENT WINGBEAT_DEVICE=cuda)
  add_dependencies(test_gpu_${name} standin)
  add_test(NAME gpu_${name}_standin COMMAND test_gpu_${name})
  set_property(TEST gpu_${name}_standin PROPERTY ENVIRONMENT ${tiny})
endfunction()

on_any_gpu(routes heap)
on_any_gpu(streams)
on_any_gpu(printer)
on_any_gpu(interpreter)
on_any_gpu(churn heap)
target_link_options(test_gpu_churn PRIVATE LINKER:--wrap=wb_seconds)
set_property(TEST gpu_churn_standin PROPERTY LABELS threads)

# Registers gpu_NAME for these GPUs of the stand-in.
function(on_standin name gpus)
  wingbeat_test(gpu_${name} SOURCES test_${name}.c LIBRARIES ${ARGN} ${libraries} standin
    ENVIRONMENT WINGBEAT_DEVICE=cuda STANDIN_GPUS=${gpus})
endfunction()

on_standin(traffic h100)
on_standin(sharing h100)
on_standin(machines v100,t4,a100,rtx4090,h100,b200,rtx5090,nowait,warp64)
on_standin(ptxas h100,v100,t4,a100,rtx4090,b200)
set_property(TEST gpu_ptxas PROPERTY LABELS unsanitized)
find_program(WINGBEAT_PTXAS ptxas HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
if(WINGBEAT_PTXAS)
  set_property(TEST gpu_ptxas APPEND PROPERTY ENVIRONMENT PTXAS=${WINGBEAT_PTXAS})
endif()
on_standin(callbacks small standin_linker gpu_guest)
wingbeat_test(gpu_link SOURCES test_link.c LIBRARIES gpu_guest LABELS unsanitized)
target_link_options(test_gpu_link PRIVATE LINKER:--wrap=wb_open_nvrtc)
on_standin(work h100)
target_compile_definitions(test_gpu_work
  PRIVATE CUFFT_WORK="${CMAKE_CURRENT_SOURCE_DIR}/cufft-work.tsv")
foreach(gpu nowait warp64 rtx5090)
  add_test(NAME gpu_work_${gpu} COMMAND test_gpu_work nor_does*)
  set_property(TEST gpu_work_${gpu} PROPERTY ENVIRONMENT
    STANDIN_GPUS=${gpu} LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)
endforeach()

# It opens the stand-in by name: under ASan, linking it would wrap its allocations too.
wingbeat_test(gpu_faults SOURCES test_faults.c ${PROJECT_SOURCE_DIR}/src/compat/cufft/release.c
  LIBRARIES heap wb_cufft ${libraries} ENVIRONMENT WINGBEAT_DEVICE=cuda STANDIN_GPUS=small
  LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>:$<TARGET_FILE_DIR:standin_linker>)
target_compile_definitions(test_gpu_faults PRIVATE RELEASE=12)
add_dependencies(test_gpu_faults standin_linker)

# Both sides of each change of route.
add_test(NAME gpu_boundaries
  COMMAND sh -c [[cases=$("$0" 9000) && echo "$cases" | "$1" file /dev/stdin]]
  $<TARGET_FILE:wingbeat_boundaries> $<TARGET_FILE:wingbeat_sweep>)
set_property(TEST gpu_boundaries PROPERTY ENVIRONMENT ${tiny})

# Where NVIDIA's header is installed, the build fails if our declarations differ from it.
find_path(WINGBEAT_CUDA_INCLUDE cuda.h HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(WINGBEAT_CUDA_INCLUDE)
  add_library(check_declarations OBJECT check_declarations.c)
  target_include_directories(check_declarations PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(check_declarations SYSTEM PRIVATE ${WINGBEAT_CUDA_INCLUDE})
endif()

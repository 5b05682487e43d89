add_library(gpu_variant OBJECT variant.c)
target_link_libraries(gpu_variant PUBLIC wingbeat_support wingbeat_internals)
set(libraries gpu_variant wingbeat_support wingbeat_internals)
set(tiny WINGBEAT_DEVICE=cuda STANDIN_GPUS=tiny LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>)

# Registers gpu_NAME for a real GPU, if there is one, and gpu_NAME_standin.
function(on_any_gpu name)
  wingbeat_test(gpu_${name} SOURCES test_${name}.c LIBRARIES ${libraries}
    ENVIRONMENT WINGBEAT_DEVICE=cuda)
  add_dependencies(test_gpu_${name} standin)
  add_test(NAME gpu_${name}_standin COMMAND test_gpu_${name})
  set_property(TEST gpu_${name}_standin PROPERTY ENVIRONMENT ${tiny})
endfunction()

on_any_gpu(streams)

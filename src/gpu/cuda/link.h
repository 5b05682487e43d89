/* Joins a kernel to the user's callbacks with nvJitLink, which is opened when first needed. */
#ifndef WB_GPU_CUDA_LINK_H
#define WB_GPU_CUDA_LINK_H

#include "gpu/run/maker.h"

/* Prints and compiles a kernel that has a callback. *image is for cuModuleLoadDataEx, and then for
 * free(). */
wingbeat_status wb_link_callbacks(const wb_machine *machine, int driver_version,
                                  const wb_source *source, void **image);

#endif

/* Joins a kernel to the user's callbacks with nvJitLink, which is opened when first needed. */
#ifndef WB_GPU_CUDA_LINK_H
#define WB_GPU_CUDA_LINK_H

#include "base/status.h"

/* *image is for cuModuleLoadDataEx, and then for free(). Either callback may be null. */
wingbeat_status wb_link_callbacks(int architecture, int driver_version, const char *ptx,
                                  const wingbeat_callback *load, const wingbeat_callback *store,
                                  void **image);

#endif

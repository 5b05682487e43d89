/* Compiled kernels, kept on disk from one process to the next. NVIDIA's driver does this itself.
 *
 * Nothing here fails: a folder that is missing, damaged or read-only only keeps nothing. */
#ifndef WB_GPU_HIP_DISK_H
#define WB_GPU_HIP_DISK_H

#include "base/digest.h"

/* What was written for this key, for the caller to free; or null. */
void *wb_disk_read(wb_digest key);
void wb_disk_write(wb_digest key, const void *data, size_t bytes);

#endif

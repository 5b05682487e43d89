/* hipRTC, opened when first needed. */
#ifndef WB_GPU_HIP_COMPILER_H
#define WB_GPU_HIP_COMPILER_H

#include "base/status.h"

/* Compiles `text` for a machine's architecture, or finds it on disk. The runtime must have been
 * started. *code is for hipModuleLoadData, and then for free. */
wingbeat_status wb_hip_compile(int architecture, const char *text, void **code);

#endif

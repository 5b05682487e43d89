/* Puts the body of a callback in the place of each call of it, in PTX. */
#ifndef WB_GPU_PRINT_INLINE_H
#define WB_GPU_PRINT_INLINE_H

#include "gpu/print/ptx.h"

/* Prints CUDA C++ with a kernel for each callback that `kernel` calls, which does nothing but call
 * it. Returns false if a callback cannot be inlined. */
bool wb_print_wrappers(wb_text *source, const char *kernel, const wingbeat_callback *load,
                       const wingbeat_callback *store);

/* `wrappers` is the PTX that link-time optimisation made of that source and the callbacks. Prints a
 * module that has `kernel` with their bodies in it, or returns false. */
bool wb_print_inlined(wb_text *module, const char *kernel, const char *wrappers);

#endif

/* Puts the body of a callback in the place of each call of it, in PTX. */
#ifndef WB_GPU_INLINE_H
#define WB_GPU_INLINE_H

#include "base/text.h"

/* A kernel holds each call in a block of its own, whose first line says what the call does:
 *
 *     { // callback load f32 2 GUARD DATA OFFSET INFO SHARED X Y
 *
 * That is "load" or "store", the type of a real number, how many of them make an element, and the
 * operands. GUARD is a predicate, and Y the imaginary part; "-" stands for none. Where the guard is
 * false, the block leaves X and Y alone. */
#define WB_CALLBACK_MARK "{ // callback "

/* Prints CUDA C++ with a kernel for each callback that `kernel` calls, which does nothing but call
 * it. Returns false if a callback cannot be inlined. */
bool wb_print_wrappers(wb_text *source, const char *kernel, const wingbeat_callback *load,
                       const wingbeat_callback *store);

/* `wrappers` is the PTX that link-time optimisation made of that source and the callbacks. Prints a
 * module that has `kernel` with their bodies in it, or returns false. */
bool wb_print_inlined(wb_text *module, const char *kernel, const char *wrappers);

#endif

/* The printer of PTX. */
#ifndef WB_GPU_PRINT_PTX_H
#define WB_GPU_PRINT_PTX_H

#include "base/text.h"
#include "ir/signature.h"

/* A kernel holds each call of a callback in a block of its own, whose first line describes it:
 *
 *     { // callback load f32 2 GUARD DATA OFFSET INFO SHARED X Y
 *
 * That is "load" or "store", the type of a real number, how many of them make an element, and the
 * operands. GUARD is a predicate, and Y the imaginary part; "-" stands for none. Where the guard is
 * false, the block leaves X and Y alone. */
#define WB_CALLBACK_MARK "{ // callback "

/* Prints a swept IR for a GPU of this architecture, as in 90 for sm_90. `callbacks` are the symbols
 * of the load and the store callback, where the IR calls them; each is an identifier. */
void wb_print_ptx(const wb_ir *ir, const wb_signature *signature, int architecture,
                  const char *const callbacks[2], wb_text *text);

#endif

/* The printer of PTX. */
#ifndef WB_GPU_PRINT_PTX_H
#define WB_GPU_PRINT_PTX_H

#include "gpu/print/ptx_function.h"
#include "ir/signature.h"

enum { WB_LOAD_CALLBACK, WB_STORE_CALLBACK, WB_CALLBACKS };

typedef struct wb_ptx_callbacks {
    /* PTX that defines the functions, and that the kernel is added to. If it is null, the kernel
     * declares them, for a linker to find. */
    const char *module;
    wb_ptx_function functions[WB_CALLBACKS];
} wb_ptx_callbacks;

/* Sets each function that the IR calls to one of that symbol, as C++ would declare it. The others
 * get no symbol. */
void wb_find_callbacks(const wb_ir *ir, const char *const symbols[WB_CALLBACKS],
                       wb_ptx_callbacks *callbacks);

/* Prints a swept IR for a GPU of this architecture, as in 90 for sm_90. A function that has a body
 * is inlined, and any other is called. */
void wb_print_ptx_with(const wb_ir *ir, const wb_signature *signature, int architecture,
                       const wb_ptx_callbacks *callbacks, wb_text *text);

/* The same, with calls of the functions that wb_find_callbacks gives. */
void wb_print_ptx(const wb_ir *ir, const wb_signature *signature, int architecture,
                  const char *const symbols[WB_CALLBACKS], wb_text *text);

#endif

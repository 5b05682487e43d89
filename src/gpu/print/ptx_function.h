/* A callback as a function of PTX: how it is called, and its body as a block to put in its place.
 */
#ifndef WB_GPU_PRINT_PTX_FUNCTION_H
#define WB_GPU_PRINT_PTX_FUNCTION_H

#include "base/text.h"

/* A parameter or a result. */
typedef struct wb_ptx_variable {
    int bytes;     /* 0 if there is none */
    int alignment; /* of an array of bytes; 0 for a scalar */
} wb_ptx_variable;

/* A load takes the data, an offset, the info and shared memory, and returns an element. A store
 * takes the element after the offset. Compilers agree on no more than that. */
typedef struct wb_ptx_function {
    const char *symbol; /* an identifier */
    bool stores;
    int real_bytes, parts; /* of an element */

    wb_ptx_variable result, element;
    bool split; /* a store takes each part in an `element` of its own */

    /* Empty, or a block that reads the registers %data, %offset, %info and %shared, of 64 bits, and
     * reads or writes the parts %x and %y. It may spoil %far, and may jump to $done at its end. */
    wb_text body;
} wb_ptx_function;

typedef enum wb_convention { WB_AS_CPP, WB_AS_NUMBA } wb_convention;

/* Sets how the function is called, as that compiler would have it. */
void wb_assume_convention(wb_ptx_function *function, wb_convention convention);

typedef enum wb_reading {
    WB_FUNCTION_READ,
    WB_FUNCTION_UNKNOWN, /* not defined, or with parameters of some other form */
    WB_FUNCTION_MISTYPED /* a load that returns something of another size than an element */
} wb_reading;

/* Sets how it is called from its definition in `module`. If the body then cannot be copied,
 * *obstacle says why. Otherwise that is null, and the body is the caller's to free. */
wb_reading wb_read_function(const char *module, wb_ptx_function *function, const char **obstacle);

#endif

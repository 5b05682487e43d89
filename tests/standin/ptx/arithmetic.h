/* The instructions that only compute. */
#ifndef STANDIN_ARITHMETIC_H
#define STANDIN_ARITHMETIC_H

#include "program.h"

typedef struct formula {
    const char *name;
    arithmetic *compute;
    uint8_t bytes[4]; /* of a lane of the result and of each argument; 0 past the last */
} formula;

/* `name` is as in "fma.f32" or "cvt.f16.f32", without ".rn". Null if there is none. */
const formula *find_formula(const char *name);

#endif

/* The interpreter of bytecode, in PTX. */
#ifndef WB_GPU_INTERPRETER_PTX_H
#define WB_GPU_INTERPRETER_PTX_H

#include "base/text.h"

#include <stdint.h>

/* A bit for each opcode that it has on a GPU of this architecture, as in 90 for sm_90. */
uint64_t wb_ptx_opcodes(int architecture);

void wb_print_ptx_interpreter(int architecture, wb_text *text);

#endif

/* What the two halves of the PTX printer share: ptx.c prints a kernel, and ptx_calls.c its
 * callbacks. */
#ifndef WB_GPU_PRINT_PTX_PRINTER_H
#define WB_GPU_PRINT_PTX_PRINTER_H

#include "gpu/print/ptx.h"

/* A node has a register. The next one holds its negation, if that is used. */
typedef struct wb_ptx_register {
    int32_t number, second; /* the latter for a load of a pair */
    bool negated;
} wb_ptx_register;

typedef struct wb_ptx_printer {
    const wb_ir *ir;
    const wb_signature *signature;
    int architecture;
    const wb_ptx_callbacks *callbacks;
    wb_text *text;
    wb_ptx_register *registers;
    int32_t counts[WB_BF16 + 1]; /* of registers, by type */
} wb_ptx_printer;

typedef struct wb_ptx_word {
    char text[56];
} wb_ptx_word;

wb_ptx_word wb_ptx_operand(const wb_ptx_printer *p, wb_value value);

/* The registers that a load fills. If it has a guard, this prints their clearing. */
void wb_ptx_results(const wb_ptx_printer *p, int32_t i, wb_ptx_word parts[2]);

/* Prints node i, or for a callback only what must follow it. */
void wb_ptx_print_node(const wb_ptx_printer *p, int32_t i);

void wb_ptx_declare_callbacks(const wb_ptx_printer *p);

/* Prints the callback at node `first`, and perhaps more nodes. Returns the last that it printed. */
int32_t wb_ptx_print_callbacks(const wb_ptx_printer *p, int32_t first);

static inline bool wb_is_callback(const wb_node *node) {
    return node->op == WB_OP_CALL_LOAD || node->op == WB_OP_CALL_STORE;
}

static inline int wb_bytes_of(wb_type type) {
    return type >= WB_F16 ? 2 : type == WB_I64 || type == WB_F64 ? 8 : 4;
}

#endif

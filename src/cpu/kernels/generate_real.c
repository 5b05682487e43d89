/* Prints the real butterflies of src/ir as C, for vectors that hold one real number of each line.
 *
 * Silence must give +0. So a sum is never printed with a minus before its first term: its negative
 * is computed instead, and the sign goes to those who use it. */
#include "cpu/kernels/generate_real.h"

#include "base/arith.h"
#include "cpu/kernels.h"
#include "ir/butterfly.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>

/* The butterflies of 11 and 13 points are hardly less than products with their matrices. */
static const int lengths[] = {2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 15, WB_CPU_MAX_REAL};

typedef struct printer {
    const wb_ir *ir;
    bool *negated; /* for each node, whether its variable holds its negative */
    int operations;
} printer;

static bool is_negative(const printer *p, wb_value v) { return (v < 0) != p->negated[abs(v)]; }

static void print_output(printer *p, int64_t number, wb_value v) {
    printf("    y[%d] = ", (int)number);
    if (wb_node_of(p->ir, v)->op == WB_OP_CONSTANT)
        printf("splat(0);\n");
    else
        printf("%sv%d;\n", is_negative(p, v) ? "splat(0) - " : "", abs(v));
}

static void print_node(printer *p, int i) {
    const wb_node *node = &p->ir->nodes[i];
    const wb_value a = node->arguments[0], b = node->arguments[1], c = node->arguments[2];
    if (node->op == WB_OP_OUTPUT)
        print_output(p, node->integer, a);
    if (node->op == WB_OP_OUTPUT || node->op == WB_OP_CONSTANT)
        return;
    printf("    const vec v%d = ", i);
    if (node->op == WB_OP_INPUT) {
        printf("x[%d];\n", (int)node->integer);
        return;
    }
    const bool differ = is_negative(p, a) != is_negative(p, b);
    const double factor = wb_node_of(p->ir, b)->real;
    if (node->op == WB_OP_ADD) {
        const bool swaps = differ && is_negative(p, a);
        p->negated[i] = !differ && is_negative(p, a);
        printf("v%d %c v%d;\n", abs(swaps ? b : a), differ ? '-' : '+', abs(swaps ? a : b));
    } else if (node->op == WB_OP_MUL) {
        p->negated[i] = differ;
        printf("splat((real)%a) * v%d;\n", factor, abs(a));
    } else {
        p->negated[i] = is_negative(p, c);
        printf("%s(splat((real)%a), v%d, v%d);\n", differ == p->negated[i] ? "mul_add" : "mul_sub",
               factor, abs(a), abs(c));
    }
    p->operations++;
}

static void derive(wb_ir *ir, int n, bool inverse) {
    wb_complex x[WB_MAX_RADIX] = {0};
    if (inverse) {
        for (int64_t k = 0; 2 * k <= n; k++) {
            x[k].re = wb_input(ir, WB_F64, 2 * k);
            x[k].im = -wb_input(ir, WB_F64, 2 * k + 1);
        }
        wb_dft_to_real(ir, x, n);
        for (int j = 0; j < n; j++)
            wb_output(ir, j, x[j].re);
    } else {
        for (int j = 0; j < n; j++)
            x[j].re = wb_input(ir, WB_F64, j);
        wb_dft_of_real(ir, x, n);
        for (int64_t k = 0; 2 * k <= n; k++) {
            wb_output(ir, 2 * k, x[k].re);
            wb_output(ir, 2 * k + 1, x[k].im);
        }
    }
    wb_ir_sweep(ir);
}

/* Gives its operations, or -1. */
static int print_butterfly(int n, bool inverse) {
    wb_ir ir = {0};
    derive(&ir, n, inverse);
    printer p = {&ir, ir.failed ? NULL : wb_allocate(ir.count, sizeof(bool)), 0};
    printf("INLINE void %s_real_%d(const vec *x, vec *y) {\n", inverse ? "to" : "from", n);
    for (int i = 1; p.negated && i < ir.count; i++)
        if (ir.nodes[i].live)
            print_node(&p, i);
    printf("}\n\n");
    const int operations = p.negated ? p.operations : -1;
    free(p.negated);
    wb_ir_free(&ir);
    return operations;
}

bool wb_print_real_butterflies(void) {
    int costs[WB_COUNT(lengths)][2];
    for (int i = 0; i < WB_COUNT(lengths); i++)
        for (int inverse = 0; inverse < 2; inverse++)
            if ((costs[i][inverse] = print_butterfly(lengths[i], inverse)) < 0)
                return false;
    printf("#define EACH_REAL_LENGTH(X)");
    for (int i = 0; i < WB_COUNT(lengths); i++)
        printf(" X(%d, %d, %d)", lengths[i], costs[i][false], costs[i][true]);
    printf("\n");
    return true;
}

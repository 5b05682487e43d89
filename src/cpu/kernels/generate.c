/* Prints the butterflies of src/ir as C for vectors of interleaved complex numbers.
 *
 * The butterflies are written in real arithmetic, but a transform is linear over the complex
 * numbers, so each real value is the real part of some complex one: an input's real part stands for
 * x, and its imaginary part for -i x. We replay the real code on those complex values, and keep
 * powers of i outside. The two real operations that make up a complex one then come out the same,
 * and are printed once. */
#include "base/arith.h"
#include "cpu/kernels.h"
#include "cpu/kernels/generate_real.h"
#include "ir/butterfly.h"
#include "os/os.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_OPERATIONS 2048

/* Together they reach every product of 2, 3, 5, 7, 11 and 13 in few stages. */
static const int radices[] = {2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13,
                              14, 15, 16, 18, 20, 21, 24, 25, 28, 30, 32};

/* i^turns times the result of an operation. */
typedef struct value {
    int index, turns;
} value;

/* a + factor i^turns b, where turns is 0 or 1 and a may be absent; or else an input. */
typedef struct operation {
    int a, b, turns;
    double factor;
    int earliest; /* the first input that it depends on */
    bool swapped; /* its parts have been exchanged in the printed code */
    bool printed;
} operation;

typedef struct program {
    int radix, count; /* operations 0 to radix - 1 are the inputs */
    operation operations[MAX_OPERATIONS];
    value results[WB_CPU_MAX_RADIX];
    int cost;
} program;

enum { ABSENT = -1 };

static int find(program *p, int a, int b, int turns, double factor) {
    const operation wanted = {
        .a = a,
        .b = b,
        .turns = turns & 1,
        .factor = turns & 2 ? -factor : factor,
        .earliest = p->operations[a == ABSENT ? b : a].earliest,
    };
    for (int i = p->radix; i < p->count; i++) {
        const operation *known = &p->operations[i];
        if (known->a == a && known->b == b && known->turns == wanted.turns &&
            known->factor == wanted.factor)
            return i;
    }
    p->operations[p->count] = wanted;
    return p->count++;
}

static value multiply_add(program *p, value a, value b, double factor) {
    return (value){find(p, a.index, b.index, b.turns - a.turns, factor), a.turns};
}

/* The term with the earlier input sets the sum's power of i. Input 0 enters every result as it is,
 * so the results need no turning. */
static value add(program *p, value a, value b) {
    const int order = p->operations[a.index].earliest - p->operations[b.index].earliest;
    const int tie = a.index != b.index ? a.index - b.index : ((b.turns - a.turns) & 3) - 2;
    return (order ? order : tie) > 0 ? multiply_add(p, b, a, 1) : multiply_add(p, a, b, 1);
}

static value value_of(const value *lifted, wb_value v) {
    return (value){lifted[abs(v)].index, (lifted[abs(v)].turns + (v < 0 ? 2 : 0)) & 3};
}

static value lift_node(program *p, const wb_ir *ir, const value *lifted, const wb_node *node) {
    const value a = value_of(lifted, node->arguments[0]);
    const double factor = wb_node_of(ir, node->arguments[1])->real;
    switch (node->op) {
    case WB_OP_INPUT: return (value){(int)node->integer / 2, node->integer % 2 ? 3 : 0};
    case WB_OP_ADD: return add(p, a, value_of(lifted, node->arguments[1]));
    case WB_OP_MUL: return (value){find(p, ABSENT, a.index, 0, factor), a.turns};
    case WB_OP_FMA: return multiply_add(p, value_of(lifted, node->arguments[2]), a, factor);
    case WB_OP_OUTPUT: return p->results[node->integer] = a;
    default: return a;
    }
}

static bool lift(program *p, int radix) {
    *p = (program){.radix = radix, .count = radix};
    wb_ir ir = {0};
    wb_complex x[WB_MAX_RADIX];
    for (int64_t j = 0; j < radix; j++) {
        p->operations[j].earliest = (int)j;
        x[j].re = wb_input(&ir, WB_F64, 2 * j);
        x[j].im = wb_input(&ir, WB_F64, 2 * j + 1);
    }
    wb_dft(&ir, x, radix);
    for (int k = 0; k < radix; k++)
        wb_output(&ir, k, x[k].re);
    wb_ir_sweep(&ir);

    value *lifted = ir.failed ? NULL : wb_allocate(ir.count, sizeof *lifted);
    const bool done = lifted != NULL;
    for (int i = 1; done && i < ir.count; i++)
        if (ir.nodes[i].live)
            lifted[i] = lift_node(p, &ir, lifted, &ir.nodes[i]);
    for (int k = 0; k < radix; k++)
        if (p->results[k].turns)
            p->results[k].index = find(p, ABSENT, p->results[k].index, p->results[k].turns, 1);
    free(lifted);
    wb_ir_free(&ir);
    return done;
}

/* ---- Printing -------------------------------------------------------------------------------- */

/* An input is read where it is first needed, which keeps few values alive. */
static void print_input(program *p, int index) {
    if (index == ABSENT || index >= p->radix || p->operations[index].printed)
        return;
    p->operations[index].printed = true;
    printf("    const vec v%d = get(p, %d);\n", index, index);
}

/* i b is b with its parts exchanged, times the vector `i`, which also carries the direction. */
static void print_operation(program *p, int index) {
    const operation *o = &p->operations[index];
    print_input(p, o->a);
    print_input(p, o->b);
    if (o->turns && !p->operations[o->b].swapped) {
        p->operations[o->b].swapped = true;
        printf("    const vec s%d = swap(v%d);\n", o->b, o->b);
        p->cost++;
    }
    char factor[64];
    (void)snprintf(factor, sizeof factor, "%s(real)%a)", o->turns ? "(i * " : "splat(",
                   fabs(o->factor));
    const char b = o->turns ? 's' : 'v';
    const bool minus = o->factor < 0;
    printf("    const vec v%d = ", index);
    if (o->a == ABSENT)
        printf("%s%s * %c%d;\n", minus ? "-" : "", factor, b, o->b);
    else if (!o->turns && fabs(o->factor) == 1)
        printf("v%d %c v%d;\n", o->a, minus ? '-' : '+', o->b);
    else
        printf("%s(%s, %c%d, v%d);\n", minus ? "mul_sub" : "mul_add", factor, b, o->b, o->a);
    p->cost++;
}

static void print_butterfly(program *p) {
    printf("INLINE void dft_%d(ports p, vec i) {\n    (void)i;\n", p->radix);
    for (int index = p->radix; index < p->count; index++) {
        print_operation(p, index);
        for (int k = 0; k < p->radix; k++)
            if (p->results[k].index == index)
                printf("    put(p, %d, v%d);\n", k, index);
    }
    printf("}\n\n");
}

int main(int argc, char **argv) {
    static program p;
    int costs[WB_COUNT(radices)];
    if (argc != 2 || !freopen(argv[1], "w", stdout))
        return EXIT_FAILURE;
    printf("/* Printed by generate.c. */\n\n");
    for (int r = 0; r < WB_COUNT(radices); r++) {
        if (!lift(&p, radices[r]))
            return EXIT_FAILURE;
        print_butterfly(&p);
        costs[r] = p.cost;
    }
    printf("#define EACH_RADIX(X)");
    for (int r = 0; r < WB_COUNT(radices); r++)
        printf(" X(%d, %d)", radices[r], costs[r]);
    printf("\n\n");
    return !wb_print_real_butterflies() || fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Every butterfly, evaluated in long double, against the definition of the transform. */
#include "ir/butterfly.h"

#include "base/number.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

typedef struct number {
    long double re, im;
} number;

typedef void butterfly(wb_ir *ir, wb_complex *x, int n);

static long double sample(int slot) { return sinl(1 + 0.37L * slot * slot); }

static long double value_of(const long double *values, wb_value v) {
    return v < 0 ? -values[-v] : values[v];
}

/* Runs the code on sample() and returns how many operations it took. */
static int run(butterfly *build, int n, int outputs, long double *results) {
    wb_ir ir = {0};
    wb_complex x[WB_MAX_RADIX];
    for (int64_t j = 0; j < n; j++)
        x[j] = (wb_complex){wb_input(&ir, WB_F64, 2 * j), wb_input(&ir, WB_F64, 2 * j + 1)};
    build(&ir, x, n);
    for (int64_t k = 0; k < outputs; k++) {
        wb_output(&ir, 2 * k, x[k].re);
        if (build != wb_dft_to_real && build != wb_dht)
            wb_output(&ir, 2 * k + 1, x[k].im);
    }
    wb_ir_sweep(&ir);
    assert_false(ir.failed);

    long double *values = test_calloc((size_t)ir.count, sizeof *values);
    int operations = 0;
    for (int i = 1; i < ir.count; i++) {
        const wb_node *node = &ir.nodes[i];
        const long double a = value_of(values, node->arguments[0]);
        const long double b = value_of(values, node->arguments[1]);
        switch (node->op) {
        case WB_OP_CONSTANT: values[i] = (long double)node->real + node->real_rest; continue;
        case WB_OP_INPUT: values[i] = sample((int)node->integer); continue;
        case WB_OP_OUTPUT: results[node->integer] = a; continue;
        case WB_OP_ADD: values[i] = a + b; break;
        case WB_OP_MUL: values[i] = a * b; break;
        case WB_OP_FMA: values[i] = a * b + value_of(values, node->arguments[2]); break;
        default: fail_msg("operation %d in a butterfly", node->op);
        }
        operations += node->live;
    }
    test_free(values);
    wb_ir_free(&ir);
    return operations;
}

/* Point j of the whole sequence that the butterfly's inputs stand for. */
static number point(butterfly *build, int n, int j) {
    if (build == wb_dft_of_real || (build == wb_dft_to_real && 2 * j % n == 0))
        return (number){sample(2 * j), 0};
    if (build == wb_dft_to_real && 2 * j > n)
        return (number){sample(2 * (n - j)), -sample(2 * (n - j) + 1)};
    return (number){sample(2 * j), sample(2 * j + 1)};
}

static void check_every_length(butterfly *build) {
    for (int n = 1; n <= WB_MAX_RADIX; n++) {
        long double results[2 * WB_MAX_RADIX] = {0};
        number x[WB_MAX_RADIX], w[WB_MAX_RADIX];
        const int outputs = build == wb_dft_of_real ? n / 2 + 1 : n;
        run(build, n, outputs, results);
        for (int j = 0; j < n; j++) {
            const long double angle = -2 * acosl(-1) * j / n;
            x[j] = point(build, n, j);
            w[j] = (number){cosl(angle), sinl(angle)};
        }
        for (ptrdiff_t k = 0; k < outputs; k++) {
            long double re = -results[2 * k], im = -results[2 * k + 1];
            for (int j = 0; j < n; j++) {
                re += x[j].re * w[j * k % n].re - x[j].im * w[j * k % n].im;
                im += x[j].re * w[j * k % n].im + x[j].im * w[j * k % n].re;
            }
            if (!(hypotl(re, im) < 1e-16L))
                fail_msg("length %d, bin %td is off by %Lg", n, k, hypotl(re, im));
        }
    }
}

static void complex_butterflies_are_right(void **state) {
    (void)state;
    check_every_length(wb_dft);
}

static void real_butterflies_are_right(void **state) {
    (void)state;
    check_every_length(wb_dft_of_real);
    check_every_length(wb_dft_to_real);
}

static void hartley_butterflies_are_right_and_take_half(void **state) {
    (void)state;
    for (int p = 3; p <= WB_MAX_RADIX; p++) {
        if (wb_largest_factor(p) < p)
            continue;
        long double results[2 * WB_MAX_RADIX] = {0};
        assert_in_range(run(wb_dht, p, p, results), 1, wb_dft_cost(p) / 2);
        for (ptrdiff_t k = 0; k < p; k++) {
            long double error = -results[2 * k];
            for (int j = 0; j < p; j++) {
                const long double angle = 2 * acosl(-1) * (j * k % p) / p;
                error += sample(2 * j) * (cosl(angle) + sinl(angle));
            }
            if (!(fabsl(error) < 1e-16L))
                fail_msg("length %d, bin %td is off by %Lg", p, k, error);
        }
    }
}

static void the_estimate_is_near_the_count(void **state) {
    (void)state;
    long double results[2 * WB_MAX_RADIX];
    for (int n = 2; n <= WB_MAX_RADIX; n++)
        assert_in_range(100 * run(wb_dft, n, n, results) / wb_dft_cost(n), 80, 115);
}

static void the_code_is_tight(void **state) {
    (void)state;
    long double results[2 * WB_MAX_RADIX];
    assert_int_equal(run(wb_dft, 8, 8, results), 52);
    assert_int_equal(run(wb_dft, 16, 16, results), 144);
    assert_in_range(run(wb_dft, 32, 32, results), 1, 376);
    assert_in_range(run(wb_dft_of_real, 32, 17, results), 1, 376 / 2);
    assert_in_range(run(wb_dft_to_real, 32, 32, results), 1, 376 / 2);
    assert_in_range(run(wb_dft_of_real, 127, 64, results), 1, wb_dft_cost(127) / 2);
    assert_in_range(run(wb_dft_to_real, 127, 127, results), 1, wb_dft_cost(127) / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(complex_butterflies_are_right),
        cmocka_unit_test(real_butterflies_are_right),
        cmocka_unit_test(hartley_butterflies_are_right_and_take_half),
        cmocka_unit_test(the_estimate_is_near_the_count),
        cmocka_unit_test(the_code_is_tight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Single operations of the IR, printed and run, against the host's arithmetic bit for bit. */
#include "gpu/print/ptx.h"
#include "standin/standin.h"
#include "support/testing.h"

#include <math.h>
#include <string.h>

static const double samples[] = {0.0, -0.0, 1, -3, 0.1, 7e-41, 1 + 0x3p-24, 1e300, -INFINITY, NAN};
enum { THREADS = COUNT(samples) * COUNT(samples) };

/* Each thread has two operands, and replaces the first by its result. */
static double data[THREADS][2];

static wb_value own_address(wb_ir *ir) {
    const wb_value thread = wb_emit(ir, (wb_node){.op = WB_OP_THREAD, .type = WB_I32});
    const wb_value size = wb_integer(ir, WB_I64, sizeof *data);
    return wb_add(ir, wb_input(ir, WB_I64, 0), wb_mul(ir, wb_convert(ir, WB_I64, thread), size));
}

static wb_text printed(wb_ir *ir) {
    const wb_signature signature = {1, THREADS, 1, 1, 0, 0};
    wb_text text = {0};
    wb_ir_sweep(ir);
    wb_print_ptx(ir, &signature, 70, (const char *[2]){0}, &text);
    wb_ir_free(ir);
    return text;
}

/* Runs the kernel on `data`, and frees it. Returns the driver's status. */
static int run(wb_text *text) {
    void *module, *function, *array, *parameter = &array;
    assert_int_equal(cuModuleLoadData(&module, text->data), 0);
    assert_int_equal(cuModuleGetFunction(&function, module, WB_KERNEL_NAME), 0);
    assert_int_equal(cuMemAlloc_v2(&array, sizeof data), 0);
    assert_int_equal(cuMemcpy(array, data, sizeof data), 0);
    assert_int_equal(cuLaunchKernel(function, 1, 1, 1, THREADS, 1, 1, 0, NULL, &parameter, NULL),
                     0);
    const int status = cuMemcpy(data, array, sizeof data);
    cuMemFree_v2(array);
    cuModuleUnload(module);
    wb_text_free(text);
    return status;
}

typedef enum formula { QUOTIENT, ROOT, SIZE, LESSER, BELOW_ONE, UNSIGNED_ZERO, FORMULAS } formula;

static wb_value build(wb_ir *ir, formula f, wb_value x, wb_value y) {
    const wb_type type = wb_type_of(ir, x);
    const wb_value one = wb_real(ir, type, 1), zero = wb_real(ir, type, 0);
    switch (f) {
    case QUOTIENT: return wb_divide(ir, -x, y);
    case ROOT: return wb_square_root(ir, -x);
    case SIZE: return -wb_absolute(ir, -x);
    case LESSER: return wb_select(ir, wb_less(ir, -x, y), x, y);
    case BELOW_ONE: return wb_select(ir, wb_less(ir, x, -one), one, y);
    default: return wb_emit(ir, (wb_node){WB_OP_FMA, type, .arguments = {x, one, zero}});
    }
}

/* Rounding a double's quotient or root to a float gives the float's. */
static double expected(formula f, double x, double y) {
    switch (f) {
    case QUOTIENT: return -x / y;
    case ROOT: return sqrt(-x);
    case SIZE: return -fabs(x);
    case LESSER: return -x < y ? x : y;
    case BELOW_ONE: return x < -1 ? 1 : y;
    default: return x == 0 ? 0 : x;
    }
}

static double as(wb_type type, double x) { return type == WB_F32 ? (float)x : x; }

static void check(formula f, wb_type type) {
    wb_ir ir = {0};
    const wb_value address = own_address(&ir);
    const wb_value x = wb_emit(&ir, (wb_node){WB_OP_LOAD, WB_F64, .arguments = {address}});
    const wb_value y = wb_emit(
        &ir, (wb_node){WB_OP_LOAD, WB_F64, WB_SPACE_OPERAND, .arguments = {address}, .integer = 8});
    const wb_value z = build(&ir, f, wb_convert(&ir, type, x), wb_convert(&ir, type, y));
    wb_emit(&ir,
            (wb_node){WB_OP_STORE, WB_F64, .arguments = {address, 0, wb_convert(&ir, WB_F64, z)}});
    for (size_t i = 0; i < THREADS; i++) {
        data[i][0] = samples[i / COUNT(samples)];
        data[i][1] = samples[i % COUNT(samples)];
    }
    wb_text text = printed(&ir);
    assert_int_equal(run(&text), 0);
    for (size_t i = 0; i < THREADS; i++) {
        const double a = as(type, samples[i / COUNT(samples)]), b = as(type, data[i][1]);
        const double want = as(type, expected(f, a, b)), got = data[i][0];
        if (isnan(want) ? !isnan(got) : got != want || !signbit(got) != !signbit(want))
            fail_msg("formula %d in type %d of %a and %a is %a, not %a", f, type, a, b, got, want);
    }
}

TEST(reals_are_rounded_correctly) {
    for (formula f = 0; f < FORMULAS; f++) {
        check(f, WB_F32);
        check(f, WB_F64);
    }
}

/* Waits for counters that stand at 1, with few enough polls for the stand-in to sit through. */
static const char *fault_of_waiting_for(int count) {
    wb_ir ir = {0};
    const wb_value address = own_address(&ir), target = wb_integer(&ir, WB_I32, count);
    wb_emit(&ir, (wb_node){WB_OP_AWAIT, .arguments = {address, 0, target}});
    wb_text text = printed(&ir);
    char *polls = strstr(text.data, "268435456");
    assert_non_null(polls);
    memset(polls, ' ', strlen("268435"));
    for (size_t i = 0; i < THREADS; i++)
        memcpy(data[i], &(uint32_t){1}, sizeof(uint32_t));
    run(&text);
    return standin_take_fault();
}

TEST(an_endless_wait_traps) {
    if (!on_standin())
        skip();
    assert_string_equal(fault_of_waiting_for(1), "");
    assert_non_null(strstr(fault_of_waiting_for(2), "trapped"));
}

int main(void) {
    void *context;
    if (cuInit(0) || cuCtxCreate_v2(&context, 0, 0))
        return 77;
    const struct CMUnitTest tests[] = {cmocka_unit_test(reals_are_rounded_correctly),
                                       cmocka_unit_test(an_endless_wait_traps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

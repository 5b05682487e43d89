/* Single operations of the IR, printed and run, against the host's arithmetic bit for bit.
 * With AS_CUDA, they are printed as C. */
#include "api/device.h"
#include "dialects/dialects.h"
#include "gpu/cuda/backend.h"
#include "gpu/variant.h"

#include <math.h>
#include <string.h>

#define DEVICE WINGBEAT_DEVICE_CUDA

static wb_gpu *gpu;

static const double samples[] = {0.0, -0.0, 1, -3, 0.1, 7e-41, 1 + 0x3p-24, 1e300, -INFINITY, NAN};
enum { THREADS = COUNT(samples) * COUNT(samples) };

/* Each thread has two operands, and replaces the first by its result. */
static double data[THREADS][2];

static wb_value own_address(wb_ir *ir) {
    const wb_value thread = wb_emit(ir, (wb_node){.op = WB_OP_THREAD, .type = WB_I32});
    const wb_value size = wb_integer(ir, WB_I64, sizeof *data);
    return wb_add(ir, wb_input(ir, WB_I64, 0), wb_mul(ir, wb_convert(ir, WB_I64, thread), size));
}

#ifdef AS_CUDA
static wb_gpu *gpu_to_load_on(void) {
    static guest g;
    open_amd_like(&g, (wb_kernel_calls){0});
    return &g.gpu;
}
#define LOAD(source, module) load_as_cuda(gpu_to_load_on(), source, module)
#else
#define LOAD(source, module) wb_cuda_kernels.load(gpu, source, module)
#endif

static wb_source source_of(wb_ir *ir) {
    wb_ir_sweep(ir);
    return (wb_source){
        .ir = *ir,
        .signature = {
            .argument_count = 1, .threads = THREADS, .cluster = 1, .blocks_per_processor = 1}};
}

/* Runs the kernel on `data`, and unloads it. */
static wingbeat_status run(wb_module module) {
    void *array;
    assert_ok(wingbeat_malloc(DEVICE, sizeof data, &array));
    assert_ok(wingbeat_copy(DEVICE, array, data, sizeof data, NULL));
    assert_ok(wb_cuda_kernels.launch(gpu, module, (wb_grid){.blocks = 1, .threads = THREADS},
                                     &(uint64_t){(uintptr_t)array}, 1, NULL));
    const wingbeat_status status = wingbeat_synchronize(DEVICE, NULL);
    wingbeat_copy(DEVICE, data, array, sizeof data, NULL);
    wingbeat_synchronize(DEVICE, NULL);
    wingbeat_free(DEVICE, array);
    wb_cuda_kernels.unload(gpu, module);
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
    const wb_source source = source_of(&ir);
    wb_module module;
    assert_ok(LOAD(&source, &module));
    wb_ir_free(&ir);
    assert_ok(run(module));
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
    const wb_source source = source_of(&ir);
    wb_text text = {0};
    wb_module module;
    wb_cuda_kernels.print(&gpu->machine, &source, &text);
    wb_ir_free(&ir);
    char *polls = strstr(text.data, "268435456");
    assert_non_null(polls);
    memset(polls, ' ', strlen("268435"));
    for (size_t i = 0; i < THREADS; i++)
        memcpy(data[i], &(uint32_t){1}, sizeof(uint32_t));
    assert_ok(wb_cuda_load_image(gpu, 0, text.data, &module));
    wb_text_free(&text);
    run(module);
    return DRIVER(standin_take_fault)();
}

TEST(an_endless_wait_traps) {
    if (on_real_gpu())
        skip();
    assert_string_equal(fault_of_waiting_for(1), "");
    assert_non_null(strstr(fault_of_waiting_for(2), "trapped"));
}

int main(void) {
    if (wb_find_device(DEVICE, (wb_device **)&gpu) != WINGBEAT_OK)
        return 77;
    const struct CMUnitTest tests[] = {cmocka_unit_test(reals_are_rounded_correctly),
                                       cmocka_unit_test(an_endless_wait_traps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

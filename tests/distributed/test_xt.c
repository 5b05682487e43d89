/* The multi-GPU calls of cufftXt.h: on every GPU that there is, or else in the host's memory. */
#include "grid.h"

#include <cufftXt.h>
#include <cufft_result.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { NATURAL = 2, SHUFFLED = 3, INPUT_SHUFFLED = 4, MOST_GPUS = 5 };

#define OK(call) succeed(call, #call)

static void succeed(cufftResult result, const char *call) {
    if (result != CUFFT_SUCCESS)
        fail_msg("%s gave %d: %s", call, result, wingbeat_cufft_last_error());
}

static int gpu_of(int share) { return share % (wingbeat_gpu_count() ? wingbeat_gpu_count() : 4); }

static cufftHandle handle_on(int count) {
    int gpus[MOST_GPUS];
    for (int s = 0; s < count; s++)
        gpus[s] = gpu_of(s);
    cufftHandle plan;
    OK(cufftCreate(&plan));
    OK(cufftXtSetGPUs(plan, count, gpus));
    return plan;
}

static cufftHandle plan_of(const grid *g, int count, int direction) {
    static const cufftType types[2][3] = {{CUFFT_C2C, CUFFT_R2C, CUFFT_C2R},
                                          {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D}};
    const cufftHandle plan = handle_on(count);
    size_t sizes[MOST_GPUS] = {0};
    OK(cufftMakePlanMany64(plan, g->axes - g->batch_rank, (long long *)g->shape + g->batch_rank,
                           NULL, 1, 0, NULL, 1, 0,
                           types[g->wide][g->real ? 1 + (direction == CUFFT_INVERSE) : 0],
                           g->batch_rank ? g->shape[0] : 1, sizes));
    assert_true(sizes[count - 1] > 0);
    return plan;
}

static void *host_array(const grid *g) {
    const part whole = grid_whole(g, SPECTRUM);
    return malloc(part_bytes(g, SPECTRUM, &whole));
}

static cudaLibXtDesc *upload(cufftHandle plan, const grid *g, content what, int format) {
    cudaLibXtDesc *data;
    OK(cufftXtMalloc(plan, &data, (cufftXtSubFormat)format));
    const part whole = grid_whole(g, what);
    void *host = host_array(g);
    part_store(g, what, &whole, host);
    OK(cufftXtMemcpy(plan, data, host, CUFFT_COPY_HOST_TO_DEVICE));
    free(host);
    return data;
}

static void assert_download(cufftHandle plan, const grid *g, content what, cudaLibXtDesc *data) {
    const part whole = grid_whole(g, what);
    void *host = host_array(g);
    OK(cufftXtMemcpy(plan, host, data, CUFFT_COPY_DEVICE_TO_HOST));
    assert_true(part_holds(g, what, &whole, host));
    free(host);
}

static void assert_slabs(const grid *g, content what, const cudaLibXtDesc *data, int format) {
    assert_int_equal(data->subFormat, format);
    for (int s = 0; s < data->descriptor->nGPUs; s++) {
        const part slab = grid_slab(g, what, format == SHUFFLED, s, data->descriptor->nGPUs);
        assert_true(part_holds(g, what, &slab, data->descriptor->data[s]));
    }
}

/* Each point is checked where the documented formula puts it. */
static void assert_strings(cufftHandle plan, const grid *g, const cudaLibXtDesc *data) {
    cufftXt1dFactors f;
    OK(cufftXtQueryPlan(plan, &f, CUFFT_QUERY_1D_FACTORS));
    assert_true(f.size == g->shape[0] && f.factor1 * f.factor2 == f.size);
    assert_true(f.stringLength * f.stringCount == f.size);
    assert_true(f.substringLength * f.factor2 == f.stringLength);
    const int count = data->descriptor->nGPUs;
    const long long run = f.substringLength;
    for (int s = 0; s < count; s++)
        for (long long i = 0; i < f.size / count; i += run) {
            const long long bin = run * (i / f.stringLength + s * f.stringCount / count) +
                                  f.factor1 * (i / run % f.factor2);
            const char *at = (char *)data->descriptor->data[s] + i * grid_element(g, SPECTRUM);
            assert_true(part_holds(g, SPECTRUM, &(part){{bin}, {bin + run}, {1}}, at));
        }
}

/* The first six are what cuFFT 12.0 did on an H100. It refused the next three. */
static void recorded_answers_hold(void **state) {
    (void)state;
    static const struct {
        grid array;
        int gpus, before, after;
        size_t elements[MOST_GPUS];
    } rows[] = {
        {{1, .shape = {256}}, 2, NATURAL, SHUFFLED, {128, 128}},
        {{1, .shape = {65536}}, 4, NATURAL, SHUFFLED, {16384, 16384, 16384, 16384}},
        {{1, .shape = {65536}}, 2, INPUT_SHUFFLED, SHUFFLED, {32768, 32768}},
        {{2, 1, .shape = {5, 64}}, 2, NATURAL, NATURAL, {192, 128}},
        {{2, .shape = {33, 35}}, 2, NATURAL, SHUFFLED, {595, 561}},
        {{3, .shape = {32, 34, 36}}, 3, NATURAL, SHUFFLED, {13824, 13464, 12672}},
        {{1, .shape = {1000}}, 2, NATURAL, SHUFFLED, {500, 500}},
        {{2, .shape = {8, 8}}, 2, NATURAL, SHUFFLED, {32, 32}},
        {{2, .shape = {64, 64}}, 1, NATURAL, SHUFFLED, {4096}},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        grid g = rows[i].array;
        grid_fill(&g);
        const cufftHandle plan = plan_of(&g, rows[i].gpus, CUFFT_FORWARD);
        cudaLibXtDesc *data = upload(plan, &g, SIGNAL, rows[i].before);
        for (int s = 0; s < rows[i].gpus; s++)
            assert_int_equal(data->descriptor->size[s], rows[i].elements[s] * sizeof(cufftComplex));
        OK(cufftXtExecDescriptorC2C(plan, data, data, CUFFT_FORWARD));
        assert_int_equal(data->subFormat, rows[i].after);
        assert_download(plan, &g, SPECTRUM, data);
        if (g.axes == 1)
            assert_strings(plan, &g, data);
        else
            assert_slabs(&g, SPECTRUM, data, rows[i].after);
        OK(cufftXtFree(data));
        OK(cufftDestroy(plan));
        grid_free(&g);
    }
}

static void round_trip(grid g, int count, int start) {
    grid_fill(&g);
    const cufftHandle forward = plan_of(&g, count, CUFFT_FORWARD);
    const cufftHandle inverse = g.real ? plan_of(&g, count, CUFFT_INVERSE) : forward;
    cudaLibXtDesc *data = upload(forward, &g, SIGNAL, start);
    assert_slabs(&g, SIGNAL, data, start);
    OK(cufftXtExecDescriptor(forward, data, data, CUFFT_FORWARD));
    assert_download(forward, &g, SPECTRUM, data);
    if (g.axes > 1)
        assert_slabs(&g, SPECTRUM, data, g.batch_rank ? start : NATURAL + SHUFFLED - start);
    if (g.axes == 1 && !g.real) {
        cudaLibXtDesc *shuffled = data;
        assert_int_equal(cufftXtExecDescriptor(inverse, data, data, 1), CUFFT_INVALID_TYPE);
        OK(cufftXtMalloc(forward, &data, CUFFT_XT_FORMAT_INPLACE));
        OK(cufftXtMemcpy(forward, data, shuffled, CUFFT_COPY_DEVICE_TO_DEVICE));
        assert_slabs(&g, SPECTRUM, data, NATURAL);
        OK(cufftXtFree(shuffled));
    }
    OK(cufftXtExecDescriptor(inverse, data, data, CUFFT_INVERSE));
    assert_download(inverse, &g, SCALED_SIGNAL, data);
    OK(cufftXtFree(data));
    OK(cufftDestroy(forward));
    if (g.real)
        OK(cufftDestroy(inverse));
    grid_free(&g);
}

static void every_kind_goes_there_and_back(void **state) {
    (void)state;
    static const grid arrays[] = {
        {1, .shape = {144}},      {1, .shape = {13}},         {2, .shape = {7, 10}},
        {3, .shape = {6, 5, 9}},  {3, .shape = {2, 3, 4}},    {4, .shape = {3, 4, 2, 5}},
        {2, 1, .shape = {7, 12}}, {3, 1, .shape = {2, 4, 5}},
    };
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        for (int count = 1; count <= MOST_GPUS; count++)
            for (int real = 0; real < 2; real++) {
                grid g = arrays[i];
                g.real = real;
                g.wide = i % 2;
                const bool either = !g.batch_rank && g.axes > 1 + real;
                round_trip(g, count, either && count % 2 ? SHUFFLED : NATURAL);
            }
}

static void out_of_place_keeps_the_input_and_scales(void **state) {
    (void)state;
    grid g = {3, .shape = {4, 6, 8}};
    grid_fill(&g);
    const cufftHandle plan = plan_of(&g, 3, CUFFT_INVERSE);
    cudaLibXtDesc *in = upload(plan, &g, SIGNAL, NATURAL), *out = upload(plan, &g, SIGNAL, NATURAL);
    OK(cufftXtExecDescriptorC2C(plan, in, out, CUFFT_FORWARD));
    assert_slabs(&g, SIGNAL, in, NATURAL);
    assert_slabs(&g, SPECTRUM, out, SHUFFLED);
    OK(wingbeat_cufft_set_scale(plan, 0.25));
    OK(cufftXtExecDescriptorC2C(plan, out, in, CUFFT_INVERSE));
    OK(cufftXtMemcpy(plan, out, in, CUFFT_COPY_DEVICE_TO_DEVICE));
    for (int i = 0; i < 4 * 6 * 8; i++)
        g.signal[i][0] /= 4, g.signal[i][1] /= 4;
    assert_slabs(&g, SCALED_SIGNAL, out, NATURAL);
    OK(cufftXtFree(in));
    OK(cufftXtFree(out));
    OK(cufftDestroy(plan));
    grid_free(&g);
}

static void a_real_batch_out_of_place_has_no_padding(void **state) {
    (void)state;
    grid g = {2, 1, {5, 6}, .real = true};
    grid_fill(&g);
    const cufftHandle plan = plan_of(&g, 2, CUFFT_FORWARD);
    cudaLibXtDesc *in, *out;
    OK(cufftXtMalloc(plan, &in, CUFFT_XT_FORMAT_INPUT));
    OK(cufftXtMalloc(plan, &out, CUFFT_XT_FORMAT_OUTPUT));
    float host[5][6];
    part_store(&g, SIGNAL, &(part){{0}, {5, 6}, {6, 1}}, host);
    OK(cufftXtMemcpy(plan, in, host, CUFFT_COPY_HOST_TO_DEVICE));
    OK(cufftXtExecDescriptorR2C(plan, in, out));
    assert_int_equal(in->descriptor->size[0], 3 * sizeof host[0]);
    assert_download(plan, &g, SPECTRUM, out);
    OK(cufftXtFree(in));
    OK(cufftXtFree(out));
    OK(cufftDestroy(plan));
    grid_free(&g);
}

/* As CuPy does it: its own work areas, a zeroed descriptor, and format 4 on a batch. */
static void a_descriptor_built_by_hand_works(void **state) {
    (void)state;
    grid g = {2, 1, .shape = {5, 16}};
    grid_fill(&g);
    const cufftHandle plan = handle_on(2);
    size_t sizes[2], estimates[2];
    OK(cufftSetAutoAllocation(plan, 0));
    OK(cufftGetSize1d(plan, 16, CUFFT_C2C, 5, estimates));
    OK(cufftMakePlan1d(plan, 16, CUFFT_C2C, 5, sizes));
    assert_memory_equal(sizes, estimates, sizeof sizes);
    cudaXtDesc shares = {.nGPUs = 2, .GPUs = {gpu_of(0), gpu_of(1)}, .size = {384, 256}};
    cudaLibXtDesc data = {.descriptor = &shares, .subFormat = INPUT_SHUFFLED};
    wingbeat_device_info info = {.size = sizeof info};
    wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT, &info);
    wingbeat_device devices[2];
    void *areas[2];
    for (int s = 0; s < 2; s++) {
        devices[s] = info.device + (info.device == WINGBEAT_DEVICE_CPU ? 0 : gpu_of(s));
        wingbeat_malloc(devices[s], sizes[s], &areas[s]);
        wingbeat_malloc(devices[s], shares.size[s], &shares.data[s]);
        const part slab = grid_slab(&g, SIGNAL, 0, s, 2);
        part_store(&g, SIGNAL, &slab, shares.data[s]);
    }
    OK(cufftXtSetWorkArea(plan, areas));
    OK(cufftXtExecDescriptorC2C(plan, &data, &data, CUFFT_FORWARD));
    assert_slabs(&g, SPECTRUM, &data, INPUT_SHUFFLED);
    shares.size[1]--;
    assert_int_equal(cufftXtExecDescriptorC2C(plan, &data, &data, -1), CUFFT_INVALID_VALUE);
    for (int s = 0; s < 2; s++) {
        wingbeat_free(devices[s], areas[s]);
        wingbeat_free(devices[s], shares.data[s]);
    }
    OK(cufftDestroy(plan));
    grid_free(&g);
}

static void mistakes_get_their_codes(void **state) {
    (void)state;
    const cufftHandle plan = handle_on(2);
    size_t sizes[2];
    cudaLibXtDesc *data;
    assert_int_equal(cufftXtSetGPUs(plan, 0, (int[]){0}), CUFFT_INVALID_VALUE);
    assert_int_equal(cufftXtSetGPUs(plan, 2, NULL), CUFFT_INVALID_VALUE);
    assert_int_equal(cufftXtSetGPUs(plan, 2, (int[]){0, 99}), CUFFT_INVALID_DEVICE);
    assert_int_equal(cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_INPLACE), CUFFT_INVALID_PLAN);
    assert_int_equal(cufftMakePlan2d(plan, 0, 8, CUFFT_C2C, sizes), CUFFT_INVALID_SIZE);
    assert_int_equal(cufftMakePlan3d(plan, 1 << 30, 1 << 30, 1 << 30, CUFFT_C2C, sizes),
                     CUFFT_INVALID_SIZE);
    assert_int_equal(cufftXtMakePlanMany(plan, 1, (long long[]){64}, NULL, 1, 0, CUDA_C_16F, NULL,
                                         1, 0, CUDA_C_16F, 4, sizes, CUDA_C_16F),
                     CUFFT_SETUP_FAILED);
    OK(cufftSetAutoAllocation(plan, 0));
    OK(cufftMakePlan2d(plan, 8, 8, CUFFT_C2C, sizes));
    assert_int_equal(cufftXtSetGPUs(plan, 2, (int[]){0, 0}), CUFFT_INVALID_PLAN);
    assert_int_equal(cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_DISTRIBUTED_INPUT),
                     CUFFT_INVALID_VALUE);
    OK(cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_INPLACE));
    void *first = data->descriptor->data[0];
    assert_int_equal(cufftExecC2C(plan, first, first, CUFFT_FORWARD), CUFFT_INTERNAL_ERROR);
    assert_int_equal(cufftXtExecDescriptorC2C(plan, data, data, 0), CUFFT_INVALID_VALUE);
    assert_int_equal(cufftXtExecDescriptorC2C(plan, data, NULL, 1), CUFFT_INVALID_VALUE);
    assert_int_equal(cufftXtExecDescriptorC2C(plan, data, data, 1), CUFFT_NO_WORKSPACE);
    assert_int_equal(cufftXtMemcpy(plan, NULL, data, CUFFT_COPY_DEVICE_TO_HOST),
                     CUFFT_INVALID_VALUE);
    assert_int_equal(data->subFormat, NATURAL);
    OK(cufftXtFree(data));
    OK(cufftXtFree(NULL));
    OK(cufftDestroy(plan));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recorded_answers_hold),
        cmocka_unit_test(every_kind_goes_there_and_back),
        cmocka_unit_test(out_of_place_keeps_the_input_and_scales),
        cmocka_unit_test(a_real_batch_out_of_place_has_no_padding),
        cmocka_unit_test(a_descriptor_built_by_hand_works),
        cmocka_unit_test(mistakes_get_their_codes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

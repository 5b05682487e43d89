/* The native API within one process: on every GPU that there is, or else on the CPU. */
#include "grid.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <wingbeat_spread.h>

#include <cmocka.h>

#define MOST_SHARES 6

static bool on_gpus(void) {
    wingbeat_device_info info = {.size = sizeof info};
    wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT, &info);
    return info.device != WINGBEAT_DEVICE_CPU;
}

static wingbeat_share share_of(int index, const part *in, const part *out) {
    const wingbeat_device device =
        on_gpus() ? WINGBEAT_DEVICE_GPU(index % wingbeat_gpu_count()) : WINGBEAT_DEVICE_CPU;
    return (wingbeat_share){sizeof(wingbeat_share),
                            device,
                            in->lower,
                            in->upper,
                            in->strides,
                            out->lower,
                            out->upper,
                            out->strides};
}

static void *allocate(const wingbeat_share *share, size_t bytes) {
    void *memory;
    assert_int_equal(wingbeat_malloc((wingbeat_device)share->device, bytes, &memory), WINGBEAT_OK);
    return memory;
}

static void run(const grid *g, rng *r, content from, content to) {
    const int count = (int)rng_range(r, 1, MOST_SHARES);
    const bool reshape = from == to, in_place = !reshape && !g->batch_rank && rng_one_in(r, 2);
    part in[MOST_SHARES], out[MOST_SHARES];
    grid_tile(g, from, r, count, in);
    grid_tile(g, to, r, count, out);
    wingbeat_share shares[MOST_SHARES];
    for (int s = 0; s < count; s++)
        shares[s] = share_of(s, &in[s], &out[s]);
    const wingbeat_spread_problem problem = {
        .size = sizeof problem,
        .kind = reshape || !g->real ? WINGBEAT_C2C
                : from == SIGNAL    ? WINGBEAT_R2C
                                    : WINGBEAT_C2R,
        .precision = g->wide ? WINGBEAT_F64 : WINGBEAT_F32,
        .batch_rank = reshape ? g->axes : g->batch_rank,
        .rank = reshape ? 0 : g->axes - g->batch_rank,
        .share_count = count,
        .shape = reshape ? NULL : g->shape,
        .shares = shares,
        .element_bytes = grid_element(g, from),
    };
    wingbeat_spread *plan;
    if (wingbeat_spread_create(&problem, &plan) != WINGBEAT_OK)
        fail_msg("%s", wingbeat_last_error());
    void *inputs[MOST_SHARES], *outputs[MOST_SHARES], *works[MOST_SHARES];
    for (int s = 0; s < count; s++) {
        const size_t read = part_bytes(g, from, &in[s]), written = part_bytes(g, to, &out[s]);
        outputs[s] = allocate(&shares[s], read > written && !reshape ? read : written);
        inputs[s] = in_place ? outputs[s] : allocate(&shares[s], read);
        works[s] = allocate(&shares[s], wingbeat_spread_work_size(plan, s));
        part_store(g, from, &in[s], inputs[s]);
    }
    const wingbeat_spread_call call = {sizeof call, inputs, outputs, works,
                                       .direction = from == SIGNAL ? 0 : WINGBEAT_INVERSE};
    if (wingbeat_spread_execute(plan, &call) != WINGBEAT_OK)
        fail_msg("%s", wingbeat_last_error());
    for (int s = 0; s < count; s++) {
        assert_true(part_holds(g, to, &out[s], outputs[s]));
        assert_true(in_place || part_holds(g, from, &in[s], inputs[s]));
        wingbeat_free((wingbeat_device)shares[s].device, in_place ? NULL : inputs[s]);
        wingbeat_free((wingbeat_device)shares[s].device, outputs[s]);
        wingbeat_free((wingbeat_device)shares[s].device, works[s]);
    }
    wingbeat_spread_destroy(plan);
}

/* A GPU compiles kernels for each plan, so it gets fewer. */
static void any_tiling_gives_the_transform(void **state) {
    (void)state;
    const int trials = on_gpus() ? 12 : 600;
    for (int trial = 0; trial < trials; trial++) {
        rng r = {(uint64_t)(trial + trials * wingbeat_gpu_count())};
        grid g = {.axes = (int)rng_range(&r, 1, GRID_AXES), .real = trial % 2};
        g.wide = rng_one_in(&r, 2);
        g.batch_rank = g.axes > 1 && rng_one_in(&r, 4);
        for (int a = 0; a < g.axes; a++)
            g.shape[a] = rng_range(&r, 1, 24 / g.axes);
        grid_fill(&g);
        run(&g, &r, SIGNAL, SPECTRUM);
        run(&g, &r, SPECTRUM, SCALED_SIGNAL);
        run(&g, &r, SIGNAL, SIGNAL);
        grid_free(&g);
    }
}

static const part top = {{0, 0}, {2, 6}, {6, 1}}, bottom = {{2, 0}, {4, 6}, {6, 1}};

static wingbeat_status plan_halves(const part *second, wingbeat_spread **plan) {
    const wingbeat_share shares[] = {share_of(0, &top, &top), share_of(1, second, &bottom)};
    const wingbeat_spread_problem problem = {sizeof problem, .rank = 2, .share_count = 2,
                                             .shape = (int64_t[]){4, 6}, .shares = shares};
    return wingbeat_spread_create(&problem, plan);
}

static void bad_boxes_are_refused_with_the_cause(void **state) {
    (void)state;
    static const struct {
        part box;
        const char *message;
    } cases[] = {
        {{{1, 0}, {3, 6}, {6, 1}}, "the input boxes 0 and 1 overlap"},
        {{{3, 0}, {4, 6}, {6, 1}}, "the input boxes hold 18 points, but the array has 24"},
        {{{2, 0}, {5, 6}, {6, 1}}, "the input box runs from 2 to 5 on axis 0, which has 4 points"},
        {{{2, 6}, {4, 0}, {6, 1}}, "the input box runs from 6 to 0 on axis 1, which has 6 points"},
        {{{2, 0}, {4, 6}, {5, 1}},
         "the input strides must be positive, nest, and span at most 2^48 elements"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        wingbeat_spread *plan;
        assert_int_equal(plan_halves(&cases[i].box, &plan), WINGBEAT_ERROR_ARGUMENT);
        assert_string_equal(wingbeat_last_error(), cases[i].message);
        assert_null(plan);
    }
}

static void bad_calls_are_refused(void **state) {
    (void)state;
    wingbeat_spread *plan;
    assert_int_equal(plan_halves(&bottom, &plan), WINGBEAT_OK);
    const wingbeat_share share = share_of(0, &top, &top);
    void *data[] = {allocate(&share, 96), NULL};
    wingbeat_spread_call call = {sizeof call, data, data, .works = NULL};
    assert_int_equal(wingbeat_spread_execute(plan, &call), WINGBEAT_ERROR_WORK_AREA);
    call.works = data;
    assert_int_equal(wingbeat_spread_execute(plan, &call), WINGBEAT_ERROR_ARGUMENT);
    assert_int_equal(wingbeat_spread_execute(plan, NULL), WINGBEAT_ERROR_ARGUMENT);
    assert_int_equal(wingbeat_spread_execute(NULL, &call), WINGBEAT_ERROR_ARGUMENT);
    wingbeat_free((wingbeat_device)share.device, data[0]);
    wingbeat_spread_destroy(plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_tiling_gives_the_transform),
        cmocka_unit_test(bad_boxes_are_refused_with_the_cause),
        cmocka_unit_test(bad_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

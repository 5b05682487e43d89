/* Speed comes from crossing memory seldom, and in whole sectors. This holds the routes that the
 * planner prefers on an H100 to that, whatever their radices and widths. */
#include "gpu/variant.h"
#include "support/view.h"

#define SECTOR_BYTES 32
#define SHARE 16 /* of the GPU, and so of the data that it takes to fill it */

/* What passes of one launch hand on stays in L2, so a launch is one trip through DRAM. */
static const struct row {
    const char *shape, *options;
    int launches, passes; /* at most */
    double waste;         /* sectors touched over sectors of data, at most */
} rows[] = {
    {"c2c f32 8", "", 1, 1, 1.1},
    {"c2c f32 1024", "", 1, 1, 1.1},
    {"c2c f64 4096", "inplace", 1, 1, 1.1},
    {"c2c f32 1000", "", 1, 1, 1.3},
    {"c2c f32 256", "columns", 1, 1, 1.1},
    {"c2c f16 2048", "", 1, 1, 1.1},
    {"c2c f32 32x32", "", 1, 1, 1.1},
    {"c2c f32 16x16x16", "", 1, 1, 1.1},
    {"c2c f32 32768", "", 1, 1, 1.1},
    {"c2c f32 256x256", "", 1, 2, 1.1},
    {"c2c f32 65536", "inplace", 1, 2, 1.1},
    {"c2c f32 1009", "", 1, 1, 1.5},
    {"r2c f32 4096", "", 1, 1, 1.5},
    {"c2r f32 3375", "", 1, 1, 1.5},
    {"c2r f32 256x256", "", 1, 2, 1.5},
    {"dct2 f32 1024", "", 1, 1, 2.5},
    {"filter f32 4096", "", 1, 1, 1.1},
    {"filter f32 4096", "in_count=2048 out_count=2048", 1, 1, 1.1},
    {"filter f32 256x256", "", 1, 3, 1.1},
};

/* A batch of `bytes` of input, or just over. */
static trial trial_of(const struct row *r, int64_t bytes) {
    const trial one = gpu_trial("%s 1 %s", r->shape, r->options);
    const view v = view_of(&one, INPUT, false);
    return gpu_trial("%s %jd %s", r->shape, (intmax_t)((bytes - 1) / (v.high - v.low) + 1),
                     r->options);
}

TEST(large_batches_cross_memory_once) {
    for (const struct row *r = rows; r < rows + COUNT(rows); r++) {
        const trial t = trial_of(r, 512 << 20);
        const wingbeat_problem problem = trial_problem(&t);
        wingbeat_plan *plan = variant_plan(&problem, 0);
        const wb_route *route = &inside_of(plan)->placements[t.placement == IN_PLACE].route;
        expect_of(&t, plan, launch_count(route) <= r->launches && route->pass_count <= r->passes,
                  "more than %d launches or %d passes", r->launches, r->passes);
        wingbeat_plan_destroy(plan);
    }
}

static void *zeros(size_t bytes) {
    void *pointer;
    assert_ok(wingbeat_malloc(WINGBEAT_DEVICE_CUDA, bytes + 1, &pointer));
    assert_int_equal(cuMemsetD8_v2(pointer, 0, bytes + bytes % 2), 0);
    return pointer;
}

static double sectors_of(const trial *t, int side) {
    const view v = view_of(t, side, t->placement == IN_PLACE);
    return (double)(v.high - v.low) / SECTOR_BYTES;
}

static void check_sectors(const struct row *r, const trial *t, const wingbeat_plan *plan) {
    const bool in_place = t->placement == IN_PLACE;
    const double in = sectors_of(t, INPUT), out = sectors_of(t, OUTPUT);
    void *input = zeros((size_t)(in * SECTOR_BYTES));
    void *output = in_place ? input : zeros((size_t)(out * SECTOR_BYTES));
    void *work = zeros(plan->work_size + 2), *spectrum = zeros((size_t)trial_points(t, 1) * 16);
    standin_take_counts();
    assert_ok(wingbeat_execute(
        plan, &(wingbeat_call){sizeof(wingbeat_call), input, output, work, .spectrum = spectrum}));
    assert_ok(wingbeat_synchronize(WINGBEAT_DEVICE_CUDA, NULL));
    const standin_counts counts = standin_take_counts();
    const standin_traffic a = standin_take_traffic(input), b = standin_take_traffic(output),
                          c = standin_take_traffic(work);

    const wb_route *route = &inside_of(plan)->placements[in_place].route;
    const bool prefetches = traits_of(route) & PREFETCH;
    const double handed_on = (route->pass_count - 1) * (in > out ? in : out);
    const double read = (double)(a.read + b.read + c.read) / (in + handed_on);
    const double written = (double)(a.written + b.written + c.written) / (out + handed_on);
    expect_of(t, plan, counts.launches <= r->launches, "%jd launches", (intmax_t)counts.launches);
    expect_of(t, plan, (double)a.read >= in && (in_place || a.written == 0),
              "the input is written, or not all read");
    expect_of(t, plan, read <= r->waste && written <= r->waste,
              "%.2f sectors read and %.2f written for each that is needed", read, written);
    const double prefetched = (double)counts.prefetched_bytes / SECTOR_BYTES / in;
    expect_of(t, plan, prefetches ? prefetched > 0.8 && prefetched <= 1 : prefetched == 0,
              "%.2f of the input is prefetched", prefetched);
    void *arrays[] = {input, in_place ? NULL : output, work, spectrum};
    for (size_t i = 0; i < COUNT(arrays); i++)
        assert_ok(wingbeat_free(WINGBEAT_DEVICE_CUDA, arrays[i]));
}

TEST(each_pass_touches_each_sector_about_once) {
    wb_machine *machine = machine_of(WINGBEAT_DEVICE_CUDA);
    const wb_machine whole = *machine;
    for (const struct row *r = rows; r < rows + COUNT(rows); r++) {
        *machine = whole;
        keep_a_share(machine, r->passes > 1 ? SHARE : 4 * SHARE);
        const trial t = trial_of(r, 2 * machine->l2_bytes);
        const wingbeat_problem problem = trial_problem(&t);
        wingbeat_plan *plan = variant_plan(&problem, seed_with(&problem, ONE_LAUNCH));
        check_sectors(r, &t, plan);
        wingbeat_plan_destroy(plan);
    }
    *machine = whole;
}

int main(void) {
    if (!on_standin())
        return 77;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_batches_cross_memory_once),
        cmocka_unit_test(each_pass_touches_each_sector_about_once),
    };
    void *context;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context))
        return 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}

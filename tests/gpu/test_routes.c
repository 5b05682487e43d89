/* Each route is reached, and is right. A real GPU is described to the planner as a tiny one, so
 * that it too takes every route with little data. */
#include "faults/heap.h"
#include "gpu/variant.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct row {
    const char *text;
    unsigned traits;
} row;

/* The stand-in's counts cover whole launches, so its queue is emptied before and after. */
static wingbeat_status execute_watched(const void *subject, const wingbeat_call *call) {
    const wingbeat_plan *plan = subject;
    const bool counted = !on_real_gpu();
    if (counted)
        DRIVER(standin_take_counts)();
    const long allocations = heap.calls;
    const wingbeat_status status = wingbeat_execute(plan, call);
    assert_int_equal(heap.calls, allocations);
    if (!counted)
        return status;
    const standin_counts counts = DRIVER(standin_take_counts)();
    const wb_route *route = &inside_of(plan)->placements[call->input == call->output].route;
    assert_int_equal(counts.blocking_calls, 0);
    if (!(traits_of(route) & (HOME_CHUNKS | TEMP_CHUNKS | RELAUNCH)))
        assert_int_equal(counts.launches, launch_count(route));
    return status;
}

/* The same route with random programs, types, shifts and frames, which may rule it out at first. */
static void check_fused(const trial *plain, unsigned traits) {
    static rng random = {1};
    for (uint64_t attempt = 0; attempt < 2000; attempt++) {
        trial t = *plain;
        fuse_at_random(&random, &t);
        if (traits & CUT_AXIS) { /* which has no window */
            const int axis = t.batch_rank + (int)(attempt % (unsigned)t.rank);
            t.first[INPUT][axis] = t.first[OUTPUT][axis] = 0;
        }
        /* Few types let data rest in the arrays. */
        const unsigned wanted = traits & ~(unsigned)(IN_ARRAY | SKEW);
        if ((trial_traits(&t, attempt) & wanted) == wanted) {
            expect_variant_right(&t, attempt);
            return;
        }
    }
    expect_of(plain, NULL, false, "no fused problem has the traits %#x", traits);
}

static void check_rows(const row *rows, size_t count) {
    for (const row *r = rows; r < rows + count; r++) {
        const trial t = gpu_trial("%s", r->text);
        const wingbeat_problem problem = trial_problem(&t);
        wingbeat_plan *plan = variant_plan(&problem, seed_with(&problem, r->traits));
        const verdict v = verify_with(&t, execute_watched, plan, plan->work_size);
        expect_of(&t, plan, v.passed, "%s", v.message);
        wingbeat_plan_destroy(plan);
        if (trial_points(&t, 0) <= 60000)
            check_fused(&t, r->traits);
    }
}

#define ROUTES(name, ...)                                                                          \
    TEST(name) {                                                                                   \
        static const row rows[] = {__VA_ARGS__};                                                   \
        check_rows(rows, COUNT(rows));                                                             \
    }

/* clang-format off */
ROUTES(one_pass,
       {"c2c f32 512 5 both", ONE_PASS},
       {"c2c f64 360 7 both", ONE_PASS},
       {"c2c f32 8 301 both", ONE_PASS | STAGED},
       {"c2c f32 60 37 columns", ONE_PASS},
       {"c2c f64 30 37 transposed", ONE_PASS},
       {"c2c f32 34 50 both", ONE_PASS | PRIME},
       {"c2c f64 31 50 both", ONE_PASS | PRIME})

ROUTES(several_axes,
       {"c2c f32 16x16 21 both", ONE_PASS | AXES},
       {"c2c f64 8x6x5 9 both", ONE_PASS | AXES},
       {"c2c f32 3x4x5x6 5 both", ONE_PASS | AXES},
       {"r2c f32 12x30 9 both", ONE_PASS | AXES | FOLD},
       {"c2r f64 10x15 9 both", ONE_PASS | AXES | FOLD},
       {"c2c f32 40x50 1 both", APART | SEGMENTS},
       {"c2c f32 20x16x12 1 both", APART | AXES},
       {"c2r f32 40x64 1 both", APART | HOME},
       {"c2r f32 40x64 1 flags=4", APART | SEGMENTS})

/* The stand-in sees that each stays within the source, to the last byte of the last tile. */
ROUTES(prefetches,
       {"c2c f32 243 61 both", ONE_PASS | PREFETCH},
       {"c2c f32 60 211 both", ONE_PASS | PREFETCH},
       {"c2c f32 256 53 in=300,1 out=256,1", ONE_PASS | PREFETCH},
       {"c2c f32 256 3x19 in=6000,300,1", ONE_PASS | PREFETCH},
       {"c2c f32 512 99 in_count=131", ONE_PASS | PREFETCH},
       {"r2c f16 999 41", ONE_PASS | PREFETCH | FOLD},
       {"c2r f64 250 57 both", ONE_PASS | PREFETCH | FOLD},
       {"r2c f32 12x30 99 both", ONE_PASS | PREFETCH | AXES},
       {"c2r f32 211 99 both", ONE_PASS | PREFETCH | CHIRP},
       {"dct1 f32 257 99", ONE_PASS | PREFETCH},
       {"dst3 f32 300 99", ONE_PASS | PREFETCH},
       {"c2c f32 256x128 1", APART | PREFETCH | CUT_AXIS})

ROUTES(cut_lengths,
       {"c2c f32 4096 1 both", APART | CUT},
       {"c2c f64 2310 1 both", APART | CUT},
       {"c2c f32 2048 9 columns", APART | CUT},
       {"c2c f32 65536 1 both", APART | CUT_TWICE},
       {"c2c f32 1147 2 both", APART | CUT | PRIME},
       {"c2c f32 3x1500 1 both", SEGMENTS | CUT})

ROUTES(cut_axes,
       {"c2c f32 16x32x32 1", APART | CUT_AXIS},
       {"c2c f64 256x64 1", APART | CUT_AXIS},
       {"c2c f32 3x4096 1", APART | CUT_AXIS},
       {"r2c f32 18x36x45 1", APART | CUT_AXIS | FOLD},
       {"c2r f64 12x32x40 1 flags=4", APART | CUT_AXIS | FOLD},
       {"c2r f32 240x100 1", APART | CUT_AXIS | FOLD},
       {"c2c f16 256x64 1", APART | CUT_AXIS},
       {"c2c f32 16x32x32 1 in_count=10,32,32 out_first=0,0,7", APART | CUT_AXIS},
       {"c2c f64 10x40x24 1 inplace", APART | CUT_AXIS | SKEW},
       {"r2c f32 14x36x50 1 inplace", APART | CUT_AXIS | SKEW | FOLD},
       {"c2r f32 180x90 1 inplace", APART | CUT_AXIS | SKEW | FOLD},
       {"filter f32 16x32x32 1 both", APART | CUT_AXIS | TURN},
       {"rfilter f64 128x100 1 both", APART | CUT_AXIS | TURN | FOLD},
       {"c2c f32 128x24 9", FUSED | CUT_AXIS | IN_ARRAY},
       {"c2c f32 120x24 9 inplace", FUSED | CUT_AXIS | SKEW},
       {"c2r f32 128x40 12", FUSED | CUT_AXIS | RING},
       {"filter f32 128x16 14 both", PHASES | CUT_AXIS | TURN})

ROUTES(fused_launches,
       {"c2c f32 48x64 7 both", ONE_LAUNCH | FUSED | IN_ARRAY},
       {"c2c f32 2048 15", ONE_LAUNCH | FUSED | CUT | IN_ARRAY},
       {"c2c f32 2048 15 inplace", ONE_LAUNCH | FUSED | CUT | RING},
       {"c2c f64 1000 23 inplace", ONE_LAUNCH | FUSED | CUT | RING},
       {"c2c f32 18x40x50 1 both", FUSED | SEGMENTS},
       {"r2c f32 50x64 14 both", ONE_LAUNCH | FUSED | FOLD},
       {"c2r f64 40x60 13 both", ONE_LAUNCH | FUSED | FOLD | RING},
       {"c2r f32 45x63 3x5 in=8000,1440,32,1 out=15000,2835,63,1", ONE_LAUNCH | FUSED | RING},
       {"c2c f32 240 139 inplace in=1,139 out=1,139", FUSED | RAGGED | RING},
       {"c2c f32 180 203 columns", FUSED | RAGGED | IN_ARRAY})

ROUTES(chirps,
       {"c2c f32 127 5 both", ONE_PASS | CHIRP},
       {"c2c f32 101 19 columns", ONE_PASS | CHIRP},
       {"r2c f32 211 5 both", ONE_PASS | CHIRP},
       {"c2r f64 166 5 both", ONE_PASS | CHIRP},
       {"c2c f32 1009 2 both", APART | CUT | CHIRP},
       {"r2c f64 2003 1 both", APART | CUT | CHIRP},
       {"c2r f32 2018 1 both", APART | CUT | CHIRP},
       {"c2c f32 1009 13 both", ONE_LAUNCH | PHASES | RING | CHIRP},
       {"r2c f64 1009 20 both", ONE_LAUNCH | PHASES | RING | CHIRP},
       {"c2c f32 40009 1", CUT_TWICE | CHIRP},
       {"c2c f32 83x12 2 both", SEGMENTS | CHIRP})

ROUTES(rader,
       {"c2c f32 127 40 both", ONE_PASS | RADER | STAGED},
       {"c2c f64 257 9 both", ONE_PASS | RADER},
       {"c2c f32 101 45 columns", ONE_PASS | RADER},
       {"r2c f32 211 40 both", ONE_PASS | RADER},
       {"c2r f64 97 40 both", ONE_PASS | RADER | STAGED},
       {"dct2 f32 109 70 both", ONE_PASS | RADER},
       {"dst3 f32 109 70 both", ONE_PASS | RADER},
       {"filter f32 101 40 both", RADER | LATE_PRODUCT},
       {"c2r f32 97x89 12 both", FUSED | RING | RADER})

ROUTES(paired_butterflies,
       {"c2c f32 508 11 both", ONE_PASS | PAIRED},
       {"c2c f64 47 51 both", ONE_PASS | PAIRED | STAGED},
       {"c2c f64 122 37 columns", ONE_PASS | PAIRED},
       {"r2c f32 628 15 both", ONE_PASS | FOLD | PRIME},
       {"c2r f64 219 21 both", ONE_PASS | FOLD | PRIME},
       {"c2r f32 83x6 19 both", PAIRED | AXES},
       {"filter f32 6x83 9 both", ONE_PASS | PAIRED | TURN},
       {"c2c f64 2491 1 both", APART | CUT | PAIRED},
       {"c2c f64 1952 9 inplace", FUSED | RING | PAIRED})

ROUTES(real_folds,
       {"r2c f32 1024 5 both", ONE_PASS | FOLD},
       {"c2r f32 1024 5 both", ONE_PASS | FOLD},
       {"r2c f64 315 5 both", ONE_PASS | FOLD},
       {"c2r f64 315 5 both", ONE_PASS | FOLD},
       {"r2c f32 45 33 columns", ONE_PASS | FOLD},
       {"r2c f32 4096 1 both", APART | CUT | FOLD},
       {"c2r f64 3375 1 both", APART | CUT | FOLD},
       {"r2c f32 4000 14 both", FUSED | CUT | FOLD | RING},
       {"c2r f32 3375 14 both", FUSED | CUT | FOLD | RING},
       {"r2c f64 91125 1", CUT_TWICE | FOLD},
       {"c2r f64 98304 1", CUT_TWICE | FOLD})

ROUTES(filters,
       {"filter f32 256 9 both", ONE_PASS | TURN},
       {"rfilter f64 300 5 both spectra=151", ONE_PASS | TURN | FOLD},
       {"filter f32 256 9 in_count=100 out_first=30 out_count=150", ONE_PASS | TURN},
       {"rfilter f32 12x20 7 both", ONE_PASS | TURN | AXES},
       {"filter f64 2048 1 both", APART | CUT | TURN},
       {"filter f32 2048 15 both", ONE_LAUNCH | PHASES | CUT | TURN},
       {"rfilter f32 48x64 15 both", ONE_LAUNCH | PHASES | TURN},
       {"filter f32 101 5 both", CHIRP | LATE_PRODUCT},
       {"rfilter f32 1009 2 both", CUT | CHIRP | LATE_PRODUCT})

ROUTES(sixteen_bits,
       {"c2c f16 256 9 both", ONE_PASS},
       {"r2c bf16 90 9 both", ONE_PASS | FOLD},
       {"c2r f16 127 9 both", ONE_PASS | CHIRP},
       {"c2c bf16 3000 1 both", APART | CUT},
       {"c2c f16 40x50 1 both", APART | HOME},
       {"c2c f16 48x64 12 both", ONE_LAUNCH | FUSED | RING})
/* clang-format on */

TEST(clusters) {
    static const row rows[] = {{"c2c f32 1536 5 both", ONE_PASS | CLUSTER},
                               {"c2c f64 800 3 both", ONE_PASS | CLUSTER},
                               {"c2c f32 48x64 3 both", ONE_PASS | CLUSTER | AXES},
                               {"c2c f16 64x64 3 both", ONE_PASS | CLUSTER | AXES},
                               {"c2c f32 256 37 columns", ONE_PASS | CLUSTER},
                               {"c2r f32 256x64 3", CLUSTER},
                               {"c2r f32 48x64 3 both", ONE_PASS | CLUSTER | FOLD},
                               {"c2r f64 32x45 3 both", ONE_PASS | CLUSTER | FOLD},
                               {"c2r f32 12x16x20 3", ONE_PASS | CLUSTER | FOLD},
                               {"c2c f32 32x48x48 1", CLUSTER | CUT_AXIS},
                               {"c2r f32 30x60x72 1 inplace", CLUSTER | SKEW},
                               {"c2c f32 10007 1", CLUSTER | CHIRP},
                               {"filter f32 256x64 3", CLUSTER | TURN}};
    wb_machine *machine = machine_of(WINGBEAT_DEVICE_CUDA);
    const int kept = machine->largest_cluster;
    if (kept < 2)
        skip();
    machine->largest_cluster = 8;
    check_rows(rows, COUNT(rows));
    machine->largest_cluster = kept;
}

TEST(cosine_maps) {
    static const char *const kinds[] = {"dct1", "dct2", "dct3", "dct4", "dst1", "dst2",
                                        "dst3", "dst4", "dht",  "r2hc", "hc2r"};
    /* The types I are transforms of 2 n - 2 and 2 n + 2 points. */
    for (size_t i = 0; i < COUNT(kinds); i++) {
        const int more = i == 0 ? 1 : i == 4 ? -1 : 0;
        char texts[5][64];
        snprintf(texts[0], sizeof *texts, "%s f32 %d 5 both", kinds[i], 120 + more);
        snprintf(texts[1], sizeof *texts, "%s f64 %d 3 both", kinds[i], 83 + more);
        snprintf(texts[2], sizeof *texts, "%s f64 %d 1 both", kinds[i], 1575 + more);
        snprintf(texts[3], sizeof *texts, "%s f32 %d 1 both", kinds[i], 1009 + more);
        snprintf(texts[4], sizeof *texts, "%s f32 %d 10 inplace", kinds[i], 3000 + more);
        const row rows[] = {{texts[0], ONE_PASS},
                            {texts[1], ONE_PASS | CHIRP},
                            {texts[2], APART | CUT},
                            {texts[3], CUT | CHIRP},
                            {texts[4], FUSED | CUT}};
        check_rows(rows, COUNT(rows));
    }
    check_rows(&(row){"dct2,dst3 f32 60x64 9 both", ONE_LAUNCH | FUSED}, 1);
}

/* Takes the smallest batch, within an eighth, that some route does in chunks. */
static void check_chunks(const char *shape, const char *layout, unsigned traits) {
    for (int64_t batch = 3; batch < 1 << 20; batch += 2 * (batch / 16 + 1)) {
        const trial t = gpu_trial("%s %jd %s", shape, (intmax_t)batch, layout);
        for (uint64_t seed = 0; seed < 8; seed++)
            if ((trial_traits(&t, seed) & traits) == traits) {
                expect_variant_right(&t, seed);
                return;
            }
    }
    fail_msg("no batch of %s has the traits %#x", shape, traits);
}

TEST(batches_that_outgrow_the_work_area) {
    check_chunks("c2r f64 11x31x62", "", HOME_CHUNKS | RAGGED | FUSED);
    check_chunks("c2c f16 40x64", "columns", HOME_CHUNKS | RAGGED);
    check_chunks("rfilter f64 7x29x40", "spectra=4263", HOME_CHUNKS | TURN);
    check_chunks("r2c f64 8209", "", TEMP_CHUNKS | RAGGED | CHIRP);
    check_chunks("c2c f64 8192", "inplace", TEMP_CHUNKS | RAGGED);
}

/* The search is made at the anchor of each batch's range, and its route then refitted. */
TEST(routes_refitted_to_other_batches) {
    static const struct {
        const char *shape, *options;
        unsigned traits;
        int batches[4];
    } rows[] = {
        {"c2c f32 12", "both", ONE_PASS, {2, 19, 255, 1001}},
        {"r2c f32 36x64", "both", APART | SEGMENTS, {2, 3, 4, 5}},
        {"c2r f32 40x64", "", HOME, {2, 3, 4}},
        {"c2c f32 1536", "", ONE_PASS | CLUSTER, {2, 3, 5, 11}},
        {"c2c f32 1147", "inplace", APART | CUT, {2, 3, 4, 5}},
        {"c2c f32 40x48", "", APART | CUT_AXIS, {2, 3}},
        {"c2c f32 2048", "inplace", FUSED | CUT, {4, 5, 9, 17}},
        {"c2c f64 1000", "inplace", FUSED | RING, {15, 23}},
        {"c2r f32 14x20", "", FUSED | RAGGED, {47, 53}},
        {"c2r f32 14x20", "", FUSED | RING | RAGGED, {211}},
        {"c2c f16 1100", "", FUSED | CUT, {21, 22, 23, 101}},
        {"c2c f32 1009", "", PHASES | CHIRP, {7, 8, 9, 13}},
        {"rfilter f32 4000", "in_count=1100 out_count=3900", FUSED | TURN, {9, 10, 11, 13}},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        for (size_t j = 0; j < COUNT(rows->batches) && rows[i].batches[j]; j++) {
            const trial t =
                gpu_trial("%s %d %s", rows[i].shape, rows[i].batches[j], rows[i].options);
            const wingbeat_problem problem = trial_problem(&t);
            expect_variant_right(&t, seed_from(WB_ANCHORED, &problem, rows[i].traits));
        }
}

/* With a still smaller GPU, since this takes thousands of groups. */
TEST(more_groups_than_a_launch_has_counters_for) {
    wb_machine *machine = machine_of(WINGBEAT_DEVICE_CUDA);
    const wb_machine kept = *machine;
    machine->shared_per_block = 256;
    machine->l2_bytes = 4096;
    machine->bandwidth /= 100;
    check_chunks("c2c f16 6x7", "", RELAUNCH | RING);
    *machine = kept;
}

TEST(a_timed_route_is_right_and_fits_the_reported_work_area) {
    static const char *const cases[] = {
        "c2c f32 2048 3 both", "c2r f64 12x20 3 both", "c2c f32 60 5 both flags=24",
        ("r2c f32 64 9 out_type=rf32 load=x,o0,mul:0:1 operand=rf32 "
         "store=x,abs2:0 frames=reflect,0,0,130,-32,16")};
    for (size_t i = 0; i < COUNT(cases); i++) {
        trial t = gpu_trial("%s", cases[i]);
        t.flags |= WINGBEAT_PATIENT;
        const wingbeat_problem problem = trial_problem(&t);
        size_t reported;
        wingbeat_plan *plan;
        assert_ok(wingbeat_problem_work_size(&problem, &reported));
        if (!on_real_gpu())
            DRIVER(standin_take_counts)();
        assert_ok(wingbeat_plan_create(&problem, &plan));
        assert_true(on_real_gpu() || DRIVER(standin_take_counts)().launches > 0);
        assert_true(wingbeat_plan_work_size(plan) <= reported);
        expect_right(&t, plan);
        wingbeat_plan_destroy(plan);
    }
}

/* Checks so many random problems whose random routes have these traits. TRIALS in the environment
 * makes this a long sweep. */
static void sweep(long count, unsigned traits) {
    const char *asked = getenv("TRIALS");
    count = asked ? strtol(asked, NULL, 10) : count;
    for (uint64_t seed = 1, last = 0; count > 0; seed++) {
        assert_true(seed < last + 10000);
        const trial t = random_gpu_trial(seed, 1 << 15);
        const uint64_t route = seed % 5 < 2 ? WB_ANCHORED + seed : seed;
        if (traits && (trial_traits(&t, route) & traits) != traits)
            continue;
        expect_variant_right(&t, route);
        last = seed;
        count--;
    }
}

TEST(random_problems_by_random_routes) { sweep(120, 0); }

TEST(random_problems_with_a_cut_axis) { sweep(12, CUT_AXIS); }

TEST(random_problems_with_paired_butterflies) { sweep(6, PAIRED); }

/* An argument picks tests by a pattern, as in 'random*'. */
int main(int argc, char **argv) {
    if (wingbeat_gpu_count() == 0)
        return 77;
    if (on_real_gpu())
        pretend_tiny(machine_of(WINGBEAT_DEVICE_CUDA));
    /* This rules out fused launches and sets the anchors, which no seed could make up for. */
    machine_of(WINGBEAT_DEVICE_CUDA)->model.l2_fits = 0.4;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_pass),
        cmocka_unit_test(several_axes),
        cmocka_unit_test(prefetches),
        cmocka_unit_test(cut_lengths),
        cmocka_unit_test(cut_axes),
        cmocka_unit_test(fused_launches),
        cmocka_unit_test(clusters),
        cmocka_unit_test(chirps),
        cmocka_unit_test(rader),
        cmocka_unit_test(paired_butterflies),
        cmocka_unit_test(real_folds),
        cmocka_unit_test(filters),
        cmocka_unit_test(sixteen_bits),
        cmocka_unit_test(cosine_maps),
        cmocka_unit_test(batches_that_outgrow_the_work_area),
        cmocka_unit_test(routes_refitted_to_other_batches),
        cmocka_unit_test(more_groups_than_a_launch_has_counters_for),
        cmocka_unit_test(a_timed_route_is_right_and_fits_the_reported_work_area),
        cmocka_unit_test(random_problems_by_random_routes),
        cmocka_unit_test(random_problems_with_a_cut_axis),
        cmocka_unit_test(random_problems_with_paired_butterflies),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

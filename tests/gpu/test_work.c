/* The bounds on a GPU's work area. Nothing is compiled or run, so the sizes can be real ones. */
#include "gpu/variant.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ALLOWANCE (INT64_C(64) << 20)

static int64_t work_bytes(const trial *t) {
    const wingbeat_problem problem = trial_problem(t);
    size_t bytes;
    assert_ok(wingbeat_problem_work_size(&problem, &bytes));
    return (int64_t)bytes;
}

/* One transform, in the complex numbers that it is computed in. An embedding pads one axis at a
 * time. */
static int64_t padded_bytes(const trial *t) {
    const wingbeat_problem problem = trial_problem(t);
    wb_route route = route_of(&problem, 0);
    double growth = 1;
    for (const wb_pass *p = route.passes; p < route.passes + route.pass_count; p++)
        if (p->embedding.n && (double)p->embedding.padded > growth * (double)p->embedding.n)
            growth = (double)p->embedding.padded / (double)p->embedding.n;
    wb_route_free(&route);
    assert_true(growth < 4);
    return (int64_t)(growth * (double)trial_points(t, t->batch_rank)) *
           (t->precision == WINGBEAT_F64 ? 16 : 8);
}

static void expect_at_most(const trial *t, int64_t most) {
    char text[TRIAL_TEXT_BYTES];
    trial_print(t, text);
    if (work_bytes(t) > most)
        fail_msg("%s takes %jd bytes, of at most %jd", text, (intmax_t)work_bytes(t),
                 (intmax_t)most);
}

static void expect_bounded(const trial *t) {
    const int64_t twice = 2 * padded_bytes(t);
    expect_at_most(t, twice > ALLOWANCE ? twice : ALLOWANCE);
}

TEST(no_batch_needs_more_than_64_mib_or_two_transforms) {
    static const char *const shapes[] = {
        "c2c f32 65536",       "c2c f64 1048576",     "c2c f32 16777216",  "c2c f32 1000003",
        "r2c f64 100003",      "c2r f32 4194304",     "c2r f32 1080x1920", "c2r f64 256x256x256",
        "c2c f16 128x128x128", "c2c f32 1009x1013",   "r2c f16 4096x4096", "dct2 f32 1048576",
        "filter f32 262144",   "rfilter f32 512x512", "c2c f16 40009x100"};
    static const char *const layouts[] = {"both", "columns", "transposed"};
    for (size_t i = 0; i < COUNT(shapes); i++)
        for (size_t j = 0; j < COUNT(layouts); j++)
            for (int batch = 1; batch < 10000; batch = 9 * batch + 1) {
                const trial t = gpu_trial("%s %d %s", shapes[i], batch, layouts[j]);
                expect_bounded(&t);
            }
}

TEST(nor_does_any_layout) {
    for (uint64_t seed = 1; seed <= 300; seed++) {
        rng r = {seed};
        const wingbeat_kind kind = (wingbeat_kind)rng_range(&r, WINGBEAT_C2C, WINGBEAT_C2R);
        const wingbeat_precision precision = (wingbeat_precision)rng_range(&r, 0, WINGBEAT_BF16);
        trial t = random_trial(&r, kind, precision, INT64_C(1) << 32, false);
        t.device = WINGBEAT_DEVICE_CUDA;
        expect_bounded(&t);
    }
}

TEST(the_benchmark_needs_at_most_64_mib_more_than_cufft) {
    FILE *file = fopen(CUFFT_WORK, "r");
    assert_non_null(file);
    char line[256];
    int cases = 0;
    while (fgets(line, sizeof line, file)) {
        char *text;
        const int64_t cufft_bytes = strtoll(line, &text, 10);
        if (text == line)
            continue;
        trial t = gpu_trial("%.*s", (int)strcspn(text + 1, "\n"), text + 1);
        t.flags |= t.kind == WINGBEAT_C2R ? WINGBEAT_MAY_DESTROY_INPUT : 0; /* as cuFFT does */
        expect_at_most(&t, cufft_bytes + ALLOWANCE);
        expect_bounded(&t);
        cases++;
    }
    fclose(file);
    assert_true(cases > 100);
}

int main(int argc, char **argv) {
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_batch_needs_more_than_64_mib_or_two_transforms),
        cmocka_unit_test(nor_does_any_layout),
        cmocka_unit_test(the_benchmark_needs_at_most_64_mib_more_than_cufft),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

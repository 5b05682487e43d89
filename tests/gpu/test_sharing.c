/* A new batch, or a new length of padded input, hardly ever needs new kernels, and sharing them
 * costs little. Kernels are generated but not compiled, so the sizes can be real ones. */
#include "gpu/variant.h"

#include <math.h>

static void digest_kernel(const wb_kernel_spec *spec, wb_digest *digest) {
    static wb_kernel_code code;
    assert_ok(wb_generate(spec, &code));
    wb_compilation one = {.source = {.ir = code.ir, .signature = code.signature}};
    wb_kernel_identify(&one);
    wb_digest_bytes(digest, &one.digest, sizeof one.digest);
    wb_ir_free(&code.ir);
}

/* Of all the kernels of the placement that the trial has. */
static void digest_kernels(const trial *t, wb_digest *digest) {
    const wingbeat_problem problem = trial_problem(t);
    const wb_problem lowered = lowered_problem(&problem);
    wb_route route = route_of(&problem, 0);
    for (const wb_segment *s = route.segments; s < route.segments + route.segment_count; s++)
        for (int i = 0; i < (s->fused ? 1 : s->count); i++)
            digest_kernel(
                &(wb_kernel_spec){&lowered, machine_of(t->device), &route, s, s->first + i},
                digest);
    wb_route_free(&route);
}

/* Counts how often the kernels differ from those before, which is no less than how many there are.
 */
typedef struct tally {
    wb_digest last;
    int sets;
} tally;

static void add(tally *to, const trial *t) {
    wb_digest digest = {0};
    trial own = *t;
    for (own.placement = OUT_OF_PLACE; own.placement <= IN_PLACE; own.placement++)
        if (t->placement == own.placement || t->placement == BOTH_PLACEMENTS) {
            own.flags = own.placement ? WINGBEAT_ONLY_IN_PLACE : WINGBEAT_ONLY_OUT_OF_PLACE;
            digest_kernels(&own, &digest);
        }
    to->sets += !wb_same_digest(digest, to->last);
    to->last = digest;
}

static const struct row {
    const char *shape, *options;
} rows[] = {
    {"r2c f32 256x256", "both"},    {"c2c f32 64", "both"},         {"r2c f32 400", ""},
    {"c2c f64 4093", ""},           {"c2c f32 100003", ""},         {"c2r f32 48000", "inplace"},
    {"c2c f32 4194304", "inplace"}, {"c2r f32 135x240", ""},        {"c2c f16 512x512", ""},
    {"c2r f64 96x96x96", ""},       {"c2c f32 1024", "in=1031,1"},  {"c2c f32 65536", "both"},
    {"r2c f64 421x421", ""},        {"c2c f32 200x320", "inplace"}, {"dct2 f32 32768", ""},
    {"rfilter f32 65536", ""}};

/* Each small batch, and then odd and even ones a tenth apart. */
static int64_t next_batch(int64_t batch) {
    return batch < 256 && batch + batch / 10 >= 256 ? 256 : batch + 1 + batch / 10;
}

TEST(batches_up_to_256_take_four_sets_of_kernels) {
    for (const struct row *r = rows; r < rows + COUNT(rows); r++) {
        tally all = {0};
        for (int64_t batch = 1; batch <= 256; batch = next_batch(batch)) {
            const trial t = gpu_trial("%s %jd %s", r->shape, (intmax_t)batch, r->options);
            add(&all, &t);
        }
        if (all.sets > 4)
            fail_msg("%s %s takes %d sets", r->shape, r->options, all.sets);
    }
}

TEST(larger_batches_take_a_set_for_each_octave) {
    tally all = {0};
    for (int64_t batch = 257; batch < 1 << 14; batch += batch / 8) {
        const trial t = gpu_trial("c2c f32 4096 %jd", (intmax_t)batch);
        add(&all, &t);
    }
    assert_in_range(all.sets, 1, 7);
}

TEST(an_octave_of_padded_lengths_takes_one_set) {
    static const struct {
        const char *shape;
        int batch, least;
    } signals[] = {{"r2c f32 4096", 1, 2048},      {"c2c f64 4096", 300, 2048},
                   {"c2c f32 1009", 1000, 256},    {"r2c f32 262144", 30, 131072},
                   {"c2c f32 262144", 12, 131072}, {"rfilter f32 131072", 8, 65536}};
    for (size_t i = 0; i < COUNT(signals); i++) {
        tally all = {0};
        for (int n = signals[i].least + 1; n < 2 * signals[i].least; n += signals[i].least / 9) {
            const trial t = gpu_trial("%s %d in_count=%d", signals[i].shape, signals[i].batch, n);
            add(&all, &t);
        }
        if (all.sets > 1)
            fail_msg("%s takes %d sets", signals[i].shape, all.sets);
    }
}

static double seconds_of(const trial *t, uint64_t seed) {
    const wingbeat_problem problem = trial_problem(t);
    wb_route route = route_of(&problem, seed);
    wb_route_free(&route);
    return route.seconds;
}

/* By the cost model. The shapes are no random sample, so this only guards against a collapse. */
TEST(a_shared_route_costs_little_more_than_the_best) {
    double sum = 0;
    int count = 0;
    for (const struct row *r = rows; r < rows + COUNT(rows); r++)
        for (int64_t batch = 3; batch < 1000; batch = 3 * batch - 2, count++) {
            const trial t = gpu_trial("%s %jd %s", r->shape, (intmax_t)batch, r->options);
            sum += log(seconds_of(&t, 0) / seconds_of(&t, WB_UNDISTURBED));
        }
    assert_true(sum / count < 0.03);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_up_to_256_take_four_sets_of_kernels),
        cmocka_unit_test(larger_batches_take_a_set_for_each_octave),
        cmocka_unit_test(an_octave_of_padded_lengths_takes_one_set),
        cmocka_unit_test(a_shared_route_costs_little_more_than_the_best),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

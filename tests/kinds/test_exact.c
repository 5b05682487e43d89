/* Results that people rely on to the bit: silence has phase 0, and a constant has one coefficient.
 *
 * A real part of -0 is a phase of pi, which a phase vocoder then carries into the sound. */
#include "support/reals.h"
#include "support/rig.h"
#include "support/testing.h"

#include <math.h>
#include <stdio.h>

static const char *const kinds[] = {"c2c",  "r2c",  "c2r",  "filter", "rfilter", "dct1",
                                    "dct2", "dct3", "dct4", "dst1",   "dst2",    "dst3",
                                    "dst4", "dht",  "r2hc", "hc2r"};

static void run_on_constant(rig *r, const char *text, double value, wingbeat_direction direction) {
    assert_ok(rig_open(r, text, NULL));
    r->direction = direction;
    const view *in = &r->views[INPUT];
    for (cursor c = view_start(in); !c.done; view_next(in, &c))
        real_store(in->precision, in->arena->expected + c.byte, 0, value);
    assert_ok(rig_run(r));
}

static void expect_silence(const char *text, wingbeat_direction direction) {
    rig r;
    run_on_constant(&r, text, 0, direction);
    const view *out = &r.views[OUTPUT];
    for (cursor c = view_start(out); !c.done; view_next(out, &c)) {
        const double x = real_load(out->precision, out->arena->found + c.byte, 0);
        if (x != 0 || (c.part == 0 && signbit(x)))
            fail_msg("%s: part %d of point %ld is %g", text, c.part, (long)c.point, x);
    }
    rig_close(&r);
}

static void expect_silence_of(const char *kind, const char *rest) {
    char text[TRIAL_TEXT_BYTES];
    (void)snprintf(text, sizeof text, "%s %s", kind, rest);
    expect_silence(text, WINGBEAT_NATURAL);
    if (kind == kinds[0])
        expect_silence(text, WINGBEAT_INVERSE);
}

/* Short, long, odd and prime lines, one by one and side by side. */
TEST(silence_has_phase_0_in_every_kind) {
    static const char *const shapes[] = {
        "f32 8 3",    "f64 24 1",           "f32 15 9 columns",  "f32 38 9 columns",
        "f32 400 2",  "f64 131 2",          "f32 131 5 columns", "f32 945 1",
        "f16 1024 1", "f64 20x36 1 inplace"};
    for (size_t k = 0; k < COUNT(kinds); k++)
        for (size_t i = 0; i < COUNT(shapes); i++)
            expect_silence_of(kinds[k], shapes[i]);
}

TEST(silence_has_phase_0_in_long_lines) {
    static const char *const shapes[] = {"f32 40960 1", "f64 10007 1", "f32 19683 1"};
    for (size_t k = 0; k < 3; k++)
        for (size_t i = 0; i < COUNT(shapes); i++)
            expect_silence_of(kinds[k], shapes[i]);
}

TEST(silence_has_phase_0_in_the_shortest_real_lines) {
    static const int lengths[] = {5, 6, 9, 12, 15, 16};
    for (size_t i = 0; i < 2 * COUNT(lengths); i++) {
        char shape[32];
        (void)snprintf(shape, sizeof shape, "f64 %d 9", lengths[i / 2]);
        expect_silence_of(kinds[1 + i % 2], shape);
    }
}

/* Of lengths that are powers of two, whose sums are exact. */
static void expect_one_coefficient(const char *kind, const char *shape, double value) {
    char text[TRIAL_TEXT_BYTES];
    (void)snprintf(text, sizeof text, "%s %s", kind, shape);
    rig r;
    run_on_constant(&r, text, value, WINGBEAT_NATURAL);
    const view *out = &r.views[OUTPUT];
    const int64_t points = trial_points(&r.trial, r.trial.batch_rank);
    const int doublings = r.trial.r2r[r.trial.batch_rank] == WINGBEAT_DCT2 ? r.trial.rank : 0;
    for (cursor c = view_start(out); !c.done; view_next(out, &c)) {
        const bool sum = c.point % points == 0 && c.part < trial_parts(&r.trial, INPUT);
        const double x = real_load(out->precision, out->arena->found + c.byte, 0);
        if (x != (sum ? ldexp(value * (double)points, doublings) : 0))
            fail_msg("%s of %g: part %d of point %ld is %g", text, value, c.part, (long)c.point, x);
    }
    rig_close(&r);
}

TEST(a_constant_has_one_coefficient) {
    static const char *const names[] = {"c2c", "r2c", "dct2", "r2hc"};
    static const char *const shapes[] = {
        "f32 2 1",    "f64 4 9",    "f32 8 1",         "f64 8 1",    "f32 16 9",
        "f32 32 1",   "f64 256 1",  "f32 8x8 1",       "f64 8x8 20", "f32 16x16 3",
        "f32 4x2 11", "f32 4096 1", "f64 16 9 columns"};
    for (size_t k = 0; k < COUNT(names); k++)
        for (size_t i = 0; i < COUNT(shapes); i++)
            expect_one_coefficient(names[k], shapes[i], i % 2 ? 1 : 0.7F);
    expect_one_coefficient("r2c", "f32 8 1", 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(silence_has_phase_0_in_every_kind),
        cmocka_unit_test(silence_has_phase_0_in_long_lines),
        cmocka_unit_test(silence_has_phase_0_in_the_shortest_real_lines),
        cmocka_unit_test(a_constant_has_one_coefficient),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

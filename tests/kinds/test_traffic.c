/* On the stand-in's H100: cosines, padding and the product with a spectrum cost no pass of their
 * own, and zeros and cropped points never cross memory. */
#include "standin/standin.h"
#include "support/testing.h"
#include "support/verify.h"
#include "support/view.h"

/* Executes a packed fp32 case once, and checks that one kernel reads each sector of the input and
 * writes each of the output, at most so many times on average. */
static void assert_one_crossing(const char *text, double most) {
    trial t;
    assert_true(trial_parse(text, &t));
    t.device = WINGBEAT_DEVICE_CUDA;
    const wingbeat_problem problem = trial_problem(&t);
    wingbeat_plan *plan;
    assert_ok(wingbeat_plan_create(&problem, &plan));

    enum { SPECTRUM = SIDES, WORK, ARRAYS };
    size_t bytes[ARRAYS] = {[SPECTRUM] = 8 * (size_t)trial_points(&t, t.batch_rank),
                            [WORK] = wingbeat_plan_work_size(plan) + 1};
    for (int side = INPUT; side < SIDES; side++) {
        const view v = view_of(&t, side, false);
        bytes[side] = (size_t)(v.high - v.low);
    }
    arena arrays[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        assert_ok(arena_open(&arrays[i], t.device, bytes[i]));
        arena_poison(&arrays[i], 0);
        assert_ok(arena_upload(&arrays[i]));
    }
    const wingbeat_call call = {
        .size = sizeof call,
        .input = arrays[INPUT].memory,
        .output = arrays[OUTPUT].memory,
        .spectrum = arrays[SPECTRUM].memory,
        .work = arrays[WORK].memory,
        .scale = 0.5,
    };
    standin_take_counts();
    assert_ok(wingbeat_execute(plan, &call));
    const int64_t launches = standin_take_counts().launches;
    const standin_traffic in = standin_take_traffic(call.input),
                          out = standin_take_traffic(call.output);
    const double reads = 32.0 * (double)in.read / (double)bytes[INPUT];
    const double writes = 32.0 * (double)out.written / (double)bytes[OUTPUT];
    if (launches != 1 || out.read != 0 || reads < 1 || reads > most || writes < 1 || writes > most)
        fail_msg("%s: %d launches, %.2f reads, %.2f writes, %d sectors read back", text,
                 (int)launches, reads, writes, (int)out.read);
    for (int i = 0; i < ARRAYS; i++)
        arena_close(&arrays[i]);
    wingbeat_plan_destroy(plan);
}

/* They visit even and odd points apart, so they ask for a sector twice. */
TEST(cosine_and_sine_transforms_are_one_pass) {
    assert_one_crossing("dct2 f32 1024 8", 2.5);
    assert_one_crossing("dct3 f32 1000 8", 2.5);
    assert_one_crossing("dst4 f32 256 32", 2.5);
}

TEST(a_convolution_is_one_pass) {
    assert_one_crossing("filter f32 256 32", 1.5);
    assert_one_crossing("filter f32 8192 48", 1.5);
    assert_one_crossing("rfilter f32 1024 8", 1.5);
}

TEST(padding_and_cropping_move_only_what_is_there) {
    assert_one_crossing("c2c f32 2048 4 in_count=512 out_first=128 out_count=256", 1.5);
    assert_one_crossing("rfilter f32 1024 8 in_count=512 out_first=64 out_count=512", 1.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cosine_and_sine_transforms_are_one_pass),
        cmocka_unit_test(a_convolution_is_one_pass),
        cmocka_unit_test(padding_and_cropping_move_only_what_is_there),
    };
    return on_standin() ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
}

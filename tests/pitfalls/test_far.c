/* Strides past 32 bits, on the CPU. The arrays span terabytes, of which a few pages are touched. */
#include "support/testing.h"
#include "support/verify.h"
#include "support/view.h"

#include <string.h>
#include <sys/mman.h>

#define FAR ((INT64_C(1) << 32) + 3)

typedef struct far_plan {
    trial near, far; /* the harness's arrays, and the plan's */
    wingbeat_plan *plan;
} far_plan;

static void move(const trial *from, const char *source, const trial *to, char *target, int side) {
    view a = view_of(from, side, false), b = view_of(to, side, false);
    a.origin = b.origin = 0;
    for (cursor c = view_start(&a), d = view_start(&b); !c.done;
         view_next(&a, &c), view_next(&b, &d))
        memcpy(target + d.byte, source + c.byte, (size_t)a.real_bytes);
}

static wingbeat_status run_far(const void *subject, const wingbeat_call *call) {
    const far_plan *f = subject;
    char *arrays[SIDES], *origins[SIDES];
    size_t bytes[SIDES];
    for (int side = INPUT; side < SIDES; side++) {
        const view v = view_of(&f->far, side, false);
        bytes[side] = (size_t)(v.high - v.low);
        arrays[side] = mmap(NULL, bytes[side], PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (arrays[side] == MAP_FAILED)
            skip(); /* overcommitting is turned off */
        madvise(arrays[side], bytes[side], MADV_NOHUGEPAGE);
        origins[side] = arrays[side] - v.low;
    }
    wingbeat_call moved = *call;
    moved.input = origins[INPUT];
    moved.output = origins[OUTPUT];
    move(&f->near, call->input, &f->far, origins[INPUT], INPUT);
    const wingbeat_status status = wingbeat_execute(f->plan, &moved);
    move(&f->far, origins[OUTPUT], &f->near, call->output, OUTPUT);
    for (int side = INPUT; side < SIDES; side++)
        munmap(arrays[side], bytes[side]);
    return status;
}

static void stretch(const trial *near, int axis) {
    far_plan f = {*near, *near, NULL};
    for (int side = INPUT; side < SIDES; side++) {
        trial_strides(near, side, false, f.far.stride[side]);
        f.far.strided[side] = true;
        f.far.stride[side][axis] = side == INPUT ? FAR : -FAR;
    }
    const wingbeat_problem problem = trial_problem(&f.far);
    assert_ok(wingbeat_plan_create(&problem, &f.plan));
    const verdict v = verify_with(near, run_far, &f, wingbeat_plan_work_size(f.plan));
    wingbeat_plan_destroy(f.plan);
    if (!v.passed)
        fail_msg("axis %d: %s", axis, v.message);
}

TEST(each_axis_may_have_a_stride_past_32_bits) {
    static const char *const cases[] = {"c2c f32 64 19",  "c2c f64 47 3", "r2c f32 6x32 17",
                                        "c2r f32 5x15 2", "c2c f16 8 17", "dct2 f32 20 17"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        trial t;
        assert_true(trial_parse(cases[i], &t));
        t.device = WINGBEAT_DEVICE_CPU;
        for (int axis = 0; axis < trial_axes(&t); axis++)
            stretch(&t, axis);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_axis_may_have_a_stride_past_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

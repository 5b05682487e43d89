/* When plans are interpreted, and when they are compiled. The library is given a clock by which
 * compiling takes as long as the test says. */
#include "faults/heap.h"
#include "gpu/variant.h"
#include "support/rig.h"

#include <stdio.h>
#include <stdlib.h>

#define assert_cuda(call) assert_int_equal(call, WB_CU_SUCCESS)

static atomic_int now, compile_seconds;

double __wrap_wb_seconds(void); // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
double __wrap_wb_seconds(void) { return atomic_fetch_add(&now, compile_seconds); }

/* ---- Plans ----------------------------------------------------------------------------------- */

typedef struct job {
    char text[64];
    rig rig;
} job;

/* A length that no plan has had, so that it needs a kernel, and a short one. */
static int new_length(void) {
    static int length = 3;
    while (largest_factor(++length) > 13)
        continue;
    return length;
}

static job *open_case(const char *kind, int length) {
    job *j = malloc(sizeof *j);
    snprintf(j->text, sizeof j->text, "%s %d 3 threads=1", kind, length);
    assert_ok(rig_open(&j->rig, j->text, NULL));
    return j;
}

static job *open_new(void) { return open_case("c2c f32", new_length()); }

static bool interprets(const job *j) { return inside_of(j->rig.plan)->use.interprets; }

static job *run(job *j, int times) {
    while (times-- > 0)
        assert_ok(rig_run(&j->rig));
    return j;
}

/* Returns whether it was interpreted to the end. */
static bool finish(job *j) {
    const bool interpreted = interprets(j);
    rig_close(&j->rig);
    free(j);
    return interpreted;
}

static bool churns(void) { return wb_churn_includes((wb_size){0}); }

static void churn(void) {
    for (uint64_t size = 1; size <= 3; size++)
        wb_churn_note((wb_size){.digest = size});
}

static job *open_interpreted(void) {
    churn();
    job *j = open_new();
    assert_true(interprets(j));
    return j;
}

static int start_afresh(void **state) {
    (void)state;
    wb_churn_forget();
    compile_seconds = 1;
    return unsetenv("WINGBEAT_KERNELS");
}

/* ---- What shows churn ------------------------------------------------------------------------ */

TEST(three_plans_that_ran_twice_at_most) {
    job *kept = run(open_new(), 1);
    assert_false(finish(run(open_new(), 2)));
    assert_false(finish(open_new()));
    assert_true(finish(run(open_new(), 2)));
    assert_true(churns());
    assert_false(finish(run(kept, 2)));
    assert_false(churns());
}

/* The second also readies the interpreter, if it has a thread to spare. */
TEST(or_two_rough_ones_for_a_third) {
    assert_false(finish(run(open_case("r2c f32", 2 * 17), 2)));
    const trial t = gpu_trial("c2r f32 34 3 threads=2");
    const wingbeat_problem problem = trial_problem(&t);
    wingbeat_plan *plan;
    assert_ok(wingbeat_plan_create(&problem, &plan));
    assert_false(inside_of(plan)->use.interprets);
    assert_true(inside_of(plan)->interpreter || inside_of(plan)->threads == 1);
    wingbeat_plan_destroy(plan);
    assert_true(finish(run(open_case("r2c f32", 2 * 19), 2)));
    assert_false(finish(open_new()));
}

TEST(but_not_plans_that_have_yet_to_run) {
    job *jobs[4];
    for (size_t i = 0; i < COUNT(jobs); i++)
        jobs[i] = open_new();
    for (size_t i = 0; i < COUNT(jobs); i++)
        assert_false(finish(run(jobs[i], 3)) || churns());
}

TEST(nor_kernels_that_the_driver_had_on_disk) {
    compile_seconds = 0;
    for (int i = 0; i < 4; i++)
        assert_false(finish(run(open_new(), 1)));
}

TEST(nor_the_first_step_of_a_model) {
    static const char *const kinds[] = {"r2c f32", "c2r f32", "c2c f32"};
    const int lengths[] = {new_length(), new_length()};
    for (size_t i = 0; i < COUNT(kinds) * COUNT(lengths); i++)
        assert_false(finish(run(open_case(kinds[i % COUNT(kinds)], lengths[i / COUNT(kinds)]), 1)));
}

/* ---- What is compiled all the same ----------------------------------------------------------- */

TEST(a_plan_whose_runs_would_take_longer_than_that) {
    const trial t = gpu_trial("c2c f32 %d 100000000", new_length());
    const wingbeat_problem problem = trial_problem(&t);
    wingbeat_plan *plan;
    churn();
    assert_ok(wingbeat_plan_create(&problem, &plan));
    assert_false(inside_of(plan)->use.interprets);
    wingbeat_plan_destroy(plan);
}

TEST(kernels_that_many_plans_share) {
    const int length = new_length();
    bool interpreted = true;
    int plans = 0;
    for (churn(); interpreted && plans < 1000; plans++) {
        const trial t = gpu_trial("c2c f32 %d 3", length);
        const wingbeat_problem problem = trial_problem(&t);
        wingbeat_plan *plan = variant_plan_as(WB_KERNELS_AUTO, &problem, 0);
        interpreted = inside_of(plan)->use.interprets;
        wingbeat_plan_destroy(plan);
    }
    assert_in_range(plans, 2, 999);
}

TEST(all_or_nothing_if_the_environment_says_so) {
    job *j = open_interpreted(), *other = malloc(sizeof *other);
    setenv("WINGBEAT_KERNELS", "Compiled", 1);
    assert_ok(rig_open(&other->rig, j->text, NULL));
    assert_true(rig_agrees(&run(j, 1)->rig, &run(other, 1)->rig));
    assert_false(finish(other));
    assert_true(finish(j));
    wb_churn_forget();
    setenv("WINGBEAT_KERNELS", "interpreted", 1);
    assert_true(finish(run(open_new(), 4)));
}

TEST(a_patient_plan) {
    const trial t = gpu_trial("c2c f32 %d 3 flags=%d", new_length(), WINGBEAT_PATIENT);
    const wingbeat_problem problem = trial_problem(&t);
    wingbeat_plan *plan;
    churn();
    assert_ok(wingbeat_plan_create(&problem, &plan));
    assert_false(inside_of(plan)->use.interprets || churns());
    wingbeat_plan_destroy(plan);
}

/* ---- Compiling late -------------------------------------------------------------------------- */

static void expect_the_bits_of(const job *j) {
    rig again;
    assert_ok(rig_open(&again, j->text, j->rig.plan));
    assert_ok(rig_run(&again));
    assert_true(rig_agrees(&again, &j->rig));
    rig_close(&again);
}

TEST(at_the_third_run) {
    job *j = run(open_interpreted(), 2);
    assert_true(interprets(j) && churns());
    expect_the_bits_of(j);
    assert_false(finish(j) || churns());
}

TEST(also_if_each_run_makes_the_plan_anew) {
    const int length = new_length();
    churn();
    for (int i = 0; i < 3; i++)
        assert_int_equal(finish(run(open_case("c2c f32", length), 1)), i < 2);
}

TEST(in_a_capture) {
    job *j = open_interpreted();
    const rig *r = &j->rig;
    wingbeat_call call = {.size = sizeof call,
                          .input = view_pointer(&r->views[INPUT], 0),
                          .output = view_pointer(&r->views[OUTPUT], 0)};
    void *graph, *executable;
    assert_ok(arena_upload(&r->arenas[INPUT]));
    assert_cuda(DRIVER(cuStreamCreate)(&call.stream, WB_CU_STREAM_NON_BLOCKING));
    assert_cuda(DRIVER(cuStreamBeginCapture_v2)(call.stream, CAPTURE_GLOBAL));
    assert_ok(wingbeat_execute(r->plan, &call));
    assert_cuda(DRIVER(cuStreamEndCapture)(call.stream, &graph));
    assert_false(interprets(j) || churns());
    assert_cuda(DRIVER(cuGraphInstantiateWithFlags)(&executable, graph, 0));
    assert_cuda(DRIVER(cuGraphLaunch)(executable, call.stream));
    assert_ok(wingbeat_synchronize(WINGBEAT_DEVICE_CUDA, call.stream));
    assert_ok(arena_download(&r->arenas[OUTPUT]));
    expect_the_bits_of(j);
    assert_cuda(DRIVER(cuGraphExecDestroy)(executable));
    assert_cuda(DRIVER(cuGraphDestroy)(graph));
    assert_cuda(DRIVER(cuStreamDestroy_v2)(call.stream));
    finish(j);
}

static void run_twice(void *argument) {
    job *j = argument;
    for (int i = 0; i < 2; i++)
        if (rig_run(&j->rig) != WINGBEAT_OK)
            abort();
}

TEST(on_whichever_thread) {
    enum { THREADS = 4 };
    static job lanes[THREADS];
    wb_host_thread threads[THREADS];
    job *j = run(open_interpreted(), 1);
    for (int i = 0; i < THREADS; i++)
        assert_ok(rig_open(&lanes[i].rig, j->text, j->rig.plan));
    for (int i = 0; i < THREADS; i++)
        assert_true(wb_thread_start(&threads[i], run_twice, &lanes[i]));
    for (int i = 0; i < THREADS; i++) {
        wb_thread_join(&threads[i]);
        assert_true(rig_agrees(&lanes[i].rig, &j->rig));
        rig_close(&lanes[i].rig);
    }
    assert_false(finish(j));
}

/* Each allocation of the late compilation fails in turn, until there is none left to fail. */
TEST(or_never_if_that_fails) {
    long failing = 0;
    for (bool happened = true; happened;) {
        job *j = run(open_interpreted(), 2);
        heap.calls = 0;
        heap.failing = ++failing;
        run(j, 1);
        happened = heap.calls >= failing;
        heap.failing = 0;
        expect_the_bits_of(j);
        assert_int_equal(finish(j), happened);
    }
    assert_true(failing > 3);
}

int main(void) {
    void *context;
    if (wingbeat_gpu_count() == 0)
        return 77;
    assert_cuda(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0));
    assert_cuda(DRIVER(cuCtxSetCurrent)(context));
#define AFRESH(test) cmocka_unit_test_setup(test, start_afresh)
    const struct CMUnitTest tests[] = {
        AFRESH(three_plans_that_ran_twice_at_most),
        AFRESH(or_two_rough_ones_for_a_third),
        AFRESH(but_not_plans_that_have_yet_to_run),
        AFRESH(nor_kernels_that_the_driver_had_on_disk),
        AFRESH(nor_the_first_step_of_a_model),
        AFRESH(a_plan_whose_runs_would_take_longer_than_that),
        AFRESH(kernels_that_many_plans_share),
        AFRESH(all_or_nothing_if_the_environment_says_so),
        AFRESH(a_patient_plan),
        AFRESH(at_the_third_run),
        AFRESH(also_if_each_run_makes_the_plan_anew),
        AFRESH(in_a_capture),
        AFRESH(on_whichever_thread),
        AFRESH(or_never_if_that_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

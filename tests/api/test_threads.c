/* Threads and forks, on the default device. */
#include "support/rig.h"
#include "support/testing.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 8

static const char *const cases[] = {"c2c f32 360 5", "r2c f64 131 3 inplace", "c2r f32 12x20 2",
                                    "c2c f32 64 512 threads=3"};

typedef struct task {
    pthread_t thread;
    const rig *models; /* one for each case, already run */
    int number;
    bool shares_plans, good;
} task;

static bool repeats(const rig *model, const char *text, bool shares_plan) {
    rig r;
    const bool good = rig_open(&r, text, shares_plan ? model->plan : NULL) == WINGBEAT_OK &&
                      rig_run(&r) == WINGBEAT_OK && rig_agrees(&r, model);
    rig_close(&r);
    return good;
}

static void *repeat_all(void *argument) {
    task *t = argument;
    t->good = true;
    for (size_t step = 0; step < COUNT(cases); step++) {
        const size_t i = (step + (size_t)t->number / 2) % COUNT(cases);
        t->good &= repeats(&t->models[i], cases[i], t->shares_plans);
    }
    return NULL;
}

static void run_together(void *(*function)(void *), task model) {
    task tasks[THREADS];
    for (int i = 0; i < THREADS; i++) {
        tasks[i] = model;
        tasks[i].number = i;
        assert_int_equal(pthread_create(&tasks[i].thread, NULL, function, &tasks[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(tasks[i].thread, NULL);
    for (int i = 0; i < THREADS; i++)
        assert_true(tasks[i].good);
}

static void *plan_own_length(void *argument) {
    task *t = argument;
    rig r;
    t->good = rig_open(&r, cases[t->number % 2], NULL) == WINGBEAT_OK && rig_run(&r) == WINGBEAT_OK;
    rig_close(&r);
    return NULL;
}

/* It comes first, so that whatever the library does once is raced for. */
TEST(the_first_calls_may_come_from_several_threads) { run_together(plan_own_length, (task){0}); }

TEST(threads_that_plan_or_share_plans_get_the_same_bits) {
    rig models[COUNT(cases)];
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(rig_open(&models[i], cases[i], NULL));
        assert_ok(rig_run(&models[i]));
    }
    run_together(repeat_all, (task){.models = models, .shares_plans = false});
    run_together(repeat_all, (task){.models = models, .shares_plans = true});
    for (size_t i = 0; i < COUNT(cases); i++)
        rig_close(&models[i]);
}

static void *fail_otherwise(void *argument) {
    const bool clean = !strstr(wingbeat_last_error(), "problem");
    wingbeat_execute(NULL, NULL);
    ((task *)argument)->good = clean && strstr(wingbeat_last_error(), "call");
    return NULL;
}

TEST(each_thread_has_its_own_last_error) {
    wingbeat_plan *plan;
    wingbeat_plan_create(NULL, &plan);
    run_together(fail_otherwise, (task){0});
    assert_non_null(strstr(wingbeat_last_error(), "problem"));
}

TEST(children_of_a_threaded_parent_finish) {
#ifdef __SANITIZE_THREAD__
    skip(); /* TSan allows no new thread after such a fork */
#endif
    const char *text = "c2c f32 1024 256 threads=4";
    rig model;
    assert_ok(rig_open(&model, text, NULL));
    const bool on_cpu = wingbeat_plan_device(model.plan) == WINGBEAT_DEVICE_CPU;
    for (int child = 0; on_cpu && child < 4; child++) {
        assert_ok(rig_run(&model));
        const pid_t pid = fork();
        if (pid == 0) {
            alarm(120);
            _exit(!(repeats(&model, text, true) && repeats(&model, text, false)));
        }
        int status;
        assert_int_equal(waitpid(pid, &status, 0), pid);
        assert_int_equal(status, 0);
    }
    rig_close(&model);
    if (!on_cpu)
        skip(); /* CUDA does not survive a fork */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_calls_may_come_from_several_threads),
        cmocka_unit_test(threads_that_plan_or_share_plans_get_the_same_bits),
        cmocka_unit_test(each_thread_has_its_own_last_error),
        cmocka_unit_test(children_of_a_threaded_parent_finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

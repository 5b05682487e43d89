/* Beside a real OpenMP, which has bound the first thread to one core before main begins. */
#include "os/impulses.h"
#include "support/testing.h"

#include <dirent.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

enum { POINTS = 1 << 19 };

/* How many threads may run on at least so many cores. */
static int threads_with(int least) {
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    int count = 0;
    for (const struct dirent *task; (task = readdir(tasks));) {
        cpu_set_t cores;
        const pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
        if (id && sched_getaffinity(id, sizeof cores, &cores) == 0)
            count += CPU_COUNT(&cores) >= least;
    }
    closedir(tasks);
    return count;
}

TEST(our_threads_get_every_core_of_the_process) {
    if (omp_get_num_places() < 2)
        skip();
    assert_int_equal(threads_with(2), 0);
    assert_true(transform_impulses(POINTS, 2));
    assert_int_equal(threads_with(omp_get_num_places()), 1);
}

TEST(the_pool_ends_and_starts_again) {
    for (int round = 0; round < 2; round++) {
        assert_true(transform_impulses(POINTS, 3));
        assert_int_equal(threads_with(1), 3);
        wingbeat_threads_end();
        /* The kernel lists a thread for a moment after it has been joined. */
        for (int wait = 0; wait < 5000 && threads_with(1) > 1; wait++)
            usleep(1000);
        assert_int_equal(threads_with(1), 1);
    }
}

static void loop_on_two(void (*work)(void *job, int i), void *job, int count, void *most) {
    *(int *)most = count > *(int *)most ? count : *(int *)most;
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < count; i++)
        work(job, i);
}

TEST(lent_threads_take_the_place_of_ours) {
    int most = 0;
    wingbeat_threads_lend(loop_on_two, &most);
    assert_true(transform_impulses(POINTS, 5));
    wingbeat_threads_lend(NULL, NULL);
    assert_int_equal(most, 5);
    assert_int_equal(threads_with(1), 2);
}

int main(void) {
    unsetenv("WINGBEAT_THREADS");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_threads_get_every_core_of_the_process),
        cmocka_unit_test(the_pool_ends_and_starts_again),
        cmocka_unit_test(lent_threads_take_the_place_of_ours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The count and the places of the CPU's threads, on a made-up machine. It has two dies of four
 * cores each, and the process may use all but core 7. */
#include "os/impulses.h"
#include "support/testing.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WRAP(type, name, parameters)                                                               \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

enum { ALL = 0x7f, FIRST_DIE = 0x33, SECOND_DIE = 0x4c, MID_SIZED = 1 << 18, LARGE = 1 << 19 };

static const char *const *files; /* paths and their contents in turn, and then null */
static int current_core, thread_count;
static struct {
    pthread_t id;
    int cores;
} threads[64];

WRAP(FILE *, fopen, (const char *path, const char *mode)) {
    (void)mode;
    for (const char *const *file = files; file && *file; file += 2)
        if (strcmp(path, file[0]) == 0)
            return fmemopen((char *)file[1], strlen(file[1]), "r");
    return NULL;
}

WRAP(int, sched_getaffinity, (pid_t thread, size_t size, cpu_set_t *cores)) {
    (void)thread;
    *(char *)memset(cores, 0, size) = ALL;
    return 0;
}

WRAP(int, sched_getcpu, (void)) { return current_core; }

WRAP(int, pthread_setaffinity_np, (pthread_t id, size_t size, const cpu_set_t *cores)) {
    (void)size;
    int i = 0;
    while (i < thread_count && !pthread_equal(threads[i].id, id))
        i++;
    thread_count += i == thread_count;
    threads[i].id = id;
    threads[i].cores = *(const unsigned char *)cores;
    return 0;
}

static int threads_on(int cores) {
    int count = 0;
    for (int i = 0; i < thread_count; i++)
        count += threads[i].cores == cores;
    return count;
}

static int default_count(void) {
    wingbeat_device_info info = {.size = sizeof info};
    return wingbeat_device_query(WINGBEAT_DEVICE_CPU, &info) == WINGBEAT_OK ? info.processors : 0;
}

/* The library reads the kernel's files once, so each question goes to a new process. */
static int answer(int (*question)(void), const char *const *its_files) {
    const pid_t child = fork();
    if (child == 0) {
        files = its_files;
        _exit(question());
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

#define COUNT_WITH(...) answer(default_count, (const char *const[]){__VA_ARGS__, NULL})
#define GROUPS "/proc/self/cgroup"

TEST(the_default_count_keeps_to_the_quota) {
    assert_int_equal(answer(default_count, NULL), 7);
    assert_int_equal(COUNT_WITH(GROUPS, "0::/\n", "/sys/fs/cgroup/cpu.max", "max 100000\n"), 7);
    assert_int_equal(COUNT_WITH(GROUPS, "0::/\n", "/sys/fs/cgroup/cpu.max", "250000 100000\n"), 3);
    assert_int_equal(COUNT_WITH(GROUPS, "0::/a/b\n", "/sys/fs/cgroup/a/b/cpu.max",
                                "400000 100000\n", "/sys/fs/cgroup/a/cpu.max", "100000 50000\n"),
                     2);
    assert_int_equal(COUNT_WITH(GROUPS, "0::/a\n", "/sys/fs/cgroup/a/cpu.max", "1000 100000\n"), 1);
    assert_int_equal(COUNT_WITH(GROUPS, "5:cpuset:/x\n4:cpu,cpuacct:/docker/x\n0::/\n",
                                "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n",
                                "/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"),
                     4);
    assert_int_equal(COUNT_WITH(GROUPS, "1:cpu:/\n", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n",
                                "/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"),
                     7);
}

TEST(the_default_count_keeps_to_openmps) {
    static const struct {
        const char *value;
        int count;
    } cases[] = {{"3", 3}, {" 2,4", 2}, {"64", 7}, {"", 7}, {"0", 7}, {"all", 7}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        setenv("OMP_NUM_THREADS", cases[i].value, true);
        assert_int_equal(answer(default_count, NULL), cases[i].count);
    }
    setenv("OMP_NUM_THREADS", "1", true);
    setenv("WINGBEAT_THREADS", "5", true);
    assert_int_equal(answer(default_count, NULL), 5);
}

static int threads_when_six_are_asked(void) {
    return transform_impulses(MID_SIZED, 6) ? 1 + thread_count : 0;
}

TEST(the_variable_caps_a_count_that_is_asked_for) {
    setenv("WINGBEAT_THREADS", "2", true);
    assert_int_equal(answer(threads_when_six_are_asked, NULL), 2);
    setenv("WINGBEAT_THREADS", "12", true);
    assert_int_equal(answer(threads_when_six_are_asked, NULL), 6);
    setenv("WINGBEAT_THREADS", "few", true);
    assert_int_equal(answer(threads_when_six_are_asked, NULL), 6);
}

/* Gives the first step that went wrong, or 0. */
static int follow_the_caller(void) {
    if (!transform_impulses(MID_SIZED, 0) || thread_count != 3 || threads_on(FIRST_DIE) != 3)
        return 1;
    if (!transform_impulses(LARGE, 0) || thread_count != 6 || threads_on(ALL) != 3)
        return 2;
    current_core = 2;
    if (!transform_impulses(MID_SIZED, 0) || threads_on(SECOND_DIE) != 2 || threads_on(ALL) != 4)
        return 3;
    return transform_impulses(LARGE, 3) && threads_on(ALL) == 6 ? 0 : 4;
}

#define CACHE(core, index)                                                                         \
    "/sys/devices/system/cpu/cpu" #core "/cache/index" #index "/shared_cpu_list"

TEST(a_mid_sized_plan_keeps_to_the_callers_die) {
    static const char *const dies[] = {CACHE(0, 0), "0,4\n",     CACHE(0, 1),
                                       "0-1,4-5\n", CACHE(2, 0), "2,6\n",
                                       CACHE(2, 1), "2-3,6-7\n", NULL};
    assert_int_equal(answer(follow_the_caller, dies), 0);
    static const char *const hidden[] = {CACHE(0, 0), "0\n", NULL};
    assert_int_equal(answer(threads_when_six_are_asked, hidden), 6);
}

static int clear_variables(void **state) {
    (void)state;
    return unsetenv("OMP_NUM_THREADS") || unsetenv("WINGBEAT_THREADS");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_default_count_keeps_to_the_quota, clear_variables),
        cmocka_unit_test_setup(the_default_count_keeps_to_openmps, clear_variables),
        cmocka_unit_test_setup(the_variable_caps_a_count_that_is_asked_for, clear_variables),
        cmocka_unit_test_setup(a_mid_sized_plan_keeps_to_the_callers_die, clear_variables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A program that checks nothing gets its result, or dies with the reason. For libfftw3 and
 * libcufftw, which have these calls in common. */
#include "support/testing.h"

#include <fftw3.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_aborts(void (*program)(void), const char *reason) {
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        program();
        _exit(0);
    }
    close(ends[1]);
    waitpid(child, &status, 0);
    char said[1024] = "";
    assert_true(read(ends[0], said, sizeof said - 1) > 0);
    close(ends[0]);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    if (!strstr(said, "wingbeat: fftw: ") || !strstr(said, reason))
        fail_msg("expected '%s' in: %s", reason, said);
}

/* From here on, the process gets only 8 MiB more. */
static void run_short_of_memory(void) {
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(pages, sizeof pages, file))
        _exit(1);
    fclose(file);
    const rlim_t bytes = strtoull(pages, NULL, 10) * (rlim_t)getpagesize() + (8 << 20);
    setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
}

static void execute_a_refused_plan(void) {
    fftw_complex x[1];
    fftw_execute(fftw_plan_dft_1d(0, x, x, FFTW_FORWARD, FFTW_ESTIMATE));
}

static void execute_on_null_arrays(void) {
    fftw_execute(fftw_plan_dft_1d(8, NULL, NULL, FFTW_FORWARD, FFTW_ESTIMATE));
}

/* The transform of a prime length needs several times the room of its array. */
static void plan_without_memory(void) {
    enum { PRIME = 4194301 };
    fftw_complex *x = fftw_malloc(PRIME * sizeof *x);
    fftw_destroy_plan(fftw_plan_dft_1d(8, x, x, FFTW_FORWARD, FFTW_ESTIMATE));
    run_short_of_memory();
    fftw_plan_dft_1d(PRIME, x, x, FFTW_FORWARD, FFTW_ESTIMATE);
}

/* Out of place this needs no room. In place, its rows go through a copy on their way apart. */
static void change_placement_without_memory(void) {
    enum { N = 64, BATCH = 1 << 16 };
    fftw_complex *x = fftw_malloc(sizeof *x * 2 * N * BATCH), y[1];
    fftw_plan plan = fftw_plan_many_dft(1, (int[]){N}, BATCH, x, NULL, 1, N, y, NULL, 2, 2 * N,
                                        FFTW_FORWARD, FFTW_ESTIMATE);
    run_short_of_memory();
    if (plan)
        fftw_execute_dft(plan, x, x);
}

TEST(a_null_plan_is_not_executed_in_silence) { assert_aborts(execute_a_refused_plan, "null plan"); }

TEST(nor_are_null_arrays) { assert_aborts(execute_on_null_arrays, "null"); }

TEST(a_lack_of_memory_ends_the_program) {
    assert_aborts(plan_without_memory, "");
    assert_aborts(change_placement_without_memory, "memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_null_plan_is_not_executed_in_silence),
        cmocka_unit_test(nor_are_null_arrays),
        cmocka_unit_test(a_lack_of_memory_ends_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

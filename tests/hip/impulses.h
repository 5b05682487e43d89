/* For tests that run each case in a process of its own, since the library keeps devices, kernels
 * and plans: a plan whose rows are impulses, and so transform to constants. */
#ifndef TESTS_HIP_IMPULSES_H
#define TESTS_HIP_IMPULSES_H

#include "standin_hip/standin_hip.h"
#include "support/testing.h"
#include "wingbeat.h"

#include <dlfcn.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 3, MOST_POINTS = 64 * ROWS };

/* A function of the stand-in, for a test that does not link it. */
#define STANDIN(name) ((__typeof__(&(name)))dlsym(dlopen("libamdhip64.so.6", RTLD_NOW), #name))

static inline void require(bool condition, const char *text, int line) {
    if (condition)
        return;
    fprintf(stderr, "line %d: %s is false. The last error: %s\n", line, text,
            wingbeat_last_error());
    _exit(1);
}

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) REQUIRE((call) == 0)

/* Returns the child's wait status. */
static inline int in_a_child(void (*function)(void)) {
    int status;
    const pid_t pid = fork();
    if (pid == 0) {
        signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on with the next test */
        function();
        REQUIRE(*STANDIN(standin_take_fault)() == '\0');
        _exit(0);
    }
    return waitpid(pid, &status, 0) == pid ? status : -1;
}

typedef float rows[MOST_POINTS][2];

static inline wingbeat_problem rows_of(wingbeat_device device, const int64_t *length) {
    static const int64_t batch = ROWS;
    return (wingbeat_problem){.size = sizeof(wingbeat_problem),
                              .device = device,
                              .flags = WINGBEAT_ONLY_IN_PLACE,
                              .rank = 1,
                              .shape = length,
                              .batch_rank = 1,
                              .batch_shape = &batch};
}

static inline void put_impulses(rows data, int64_t length) {
    memset(data, 0, sizeof(rows));
    for (int row = 0; row < ROWS; row++)
        data[row * length][0] = 3;
}

static inline bool is_flat(rows data, int64_t length) {
    bool flat = true;
    for (int i = 0; i < ROWS * length; i++)
        flat &= hypotf(data[i][0] - 3, data[i][1]) < 1e-4;
    return flat;
}

#endif

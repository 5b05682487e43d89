/* What the tests of bad arguments share. */
#ifndef TESTS_API_REFUSAL_H
#define TESTS_API_REFUSAL_H

#include "support/testing.h"
#include "wingbeat.h"

#include <string.h>

#define LIST(...) ((const int64_t[]){__VA_ARGS__})
#define ON_CPU .size = sizeof(wingbeat_problem), .device = WINGBEAT_DEVICE_CPU
#define EIGHT ON_CPU, .rank = 1, .shape = LIST(8)

typedef struct bad_problem {
    wingbeat_status status;
    const char *name;
    wingbeat_problem problem;
} bad_problem;

static inline void expect_refusal(wingbeat_status status, wingbeat_status expected,
                                  const char *name) {
    if (status != expected || !strstr(wingbeat_last_error(), name))
        fail_msg("wanted %s about %s, got %s: %s", wingbeat_status_name(expected), name,
                 wingbeat_status_name(status), wingbeat_last_error());
}

static inline void expect_refusals(const bad_problem *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        wingbeat_plan *plan = (wingbeat_plan *)&plan;
        size_t bytes;
        expect_refusal(wingbeat_plan_create(&rows[i].problem, &plan), rows[i].status, rows[i].name);
        assert_null(plan);
        expect_refusal(wingbeat_problem_work_size(&rows[i].problem, &bytes), rows[i].status,
                       rows[i].name);
    }
}

#endif

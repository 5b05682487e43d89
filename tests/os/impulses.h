/* A job for the CPU's threads, whose result is known. */
#ifndef TESTS_OS_IMPULSES_H
#define TESTS_OS_IMPULSES_H

#include <stdbool.h>
#include <stdlib.h>
#include <wingbeat.h>

/* Plans and runs transforms of so many points in all, and tells whether they were right. */
static inline bool transform_impulses(int64_t points, int threads) {
    const int64_t n = 64, lines = points / n;
    const wingbeat_problem problem = {.size = sizeof problem,
                                      .device = WINGBEAT_DEVICE_CPU,
                                      .precision = WINGBEAT_F32,
                                      .rank = 1,
                                      .shape = &n,
                                      .batch_rank = 1,
                                      .batch_shape = &lines,
                                      .threads = threads};
    wingbeat_plan *plan;
    if (wingbeat_plan_create(&problem, &plan) != WINGBEAT_OK)
        return false;
    float *data = calloc((size_t)points, 2 * sizeof *data);
    void *work = NULL;
    bool right = data && wingbeat_malloc(WINGBEAT_DEVICE_CPU, wingbeat_plan_work_size(plan),
                                         &work) == WINGBEAT_OK;
    for (int64_t line = 0; right && line < lines; line++)
        data[2 * n * line] = 1;
    const wingbeat_call call = {.size = sizeof call, .input = data, .output = data, .work = work};
    right = right && wingbeat_execute(plan, &call) == WINGBEAT_OK;
    for (int64_t i = 0; right && i < points; i++)
        right = data[2 * i] == 1 && data[2 * i + 1] == 0;
    wingbeat_free(WINGBEAT_DEVICE_CPU, work);
    free(data);
    wingbeat_plan_destroy(plan);
    return right;
}

#endif

/* Times the routes that disturbed searches find. */
#include "api/backends.h"
#include "api/device.h"
#include "calibrate.h"
#include "commands.h"
#include "gpu/run/plan.h"
#include "numbers.h"

#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define BUFFER_BYTES ((size_t)3 << 30)
#define PATTERN_BYTES ((size_t)1 << 24)
#define SECONDS_A_ROUND 1.5e-3
#define ROUNDS 2

enum { INPUT, OUTPUT, WORK, SPOILED, BUFFERS };

/* Whatever the precision, these bits are numbers near 1 or -1. */
static char *new_buffer(void) {
    uint16_t *pattern = must(malloc(PATTERN_BYTES));
    for (size_t i = 0; i < PATTERN_BYTES / 2; i++)
        pattern[i] = (uint16_t)(0x3fe0 | (scramble(i) & 0x801f));
    char *buffer;
    need(wingbeat_malloc(WINGBEAT_DEVICE_CUDA, BUFFER_BYTES, (void **)&buffer));
    for (size_t at = 0; at < BUFFER_BYTES; at += PATTERN_BYTES)
        need(wingbeat_copy(WINGBEAT_DEVICE_CUDA, buffer + at, at ? buffer : (char *)pattern,
                           PATTERN_BYTES, NULL));
    need(wingbeat_synchronize(WINGBEAT_DEVICE_CUDA, NULL));
    free(pattern);
    return buffer;
}

static double time_of(const wb_gpu_plan *plan, const wb_call *call, double estimate) {
    const int calls = 1 + (int)(SECONDS_A_ROUND / estimate);
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = wb_seconds();
        for (int i = 0; i < calls; i++)
            need(wb_gpu_execute(plan, call));
        need(wingbeat_synchronize(WINGBEAT_DEVICE_CUDA, NULL));
        best = fmin(best, (wb_seconds() - start) / calls);
    }
    return best;
}

/* Without buffers, it only compiles. A case that overwrites its input reads from another buffer, so
 * that the input's stays finite. */
static void do_case(const wb_machine *machine, const fft_case *c, int routes,
                    char *const *buffers) {
    wb_device *device;
    need(wb_find_device(WINGBEAT_DEVICE_CUDA, &device));
    ((wb_gpu *)device)->machine = *machine;
    wb_lowered lowered;
    const wb_problem *problem = lower_case(c, &lowered);
    for (uint64_t i = 0; i < (uint64_t)routes; i++) {
        const uint64_t seed = i ? (uint64_t)case_points(c) % 997 * 100 + i : 0;
        wb_gpu_plan *plan;
        const uint64_t seeds[2] = {planner_seed(seed), planner_seed(seed)};
        need(wb_gpu_plan_build(&lowered.request, (wb_gpu *)device, seeds, &plan));
        if (buffers) {
            const wb_route *route = &plan->placements[problem->in_place].route;
            const int input = problem->in_place           ? OUTPUT
                              : problem->input_is_scratch ? SPOILED
                                                          : INPUT;
            const wb_call call = {buffers[input],
                                  buffers[OUTPUT],
                                  buffers[WORK],
                                  .scale = 1 / sqrt((double)case_points(c)),
                                  .inverse = c->kind == WINGBEAT_C2R,
                                  .operands = (const void *[]){buffers[INPUT]}};
            write_sample(c, &(sample){0, seed, time_of(plan, &call, route->seconds), *problem,
                                      *route, *machine});
        }
        wb_gpu_plan_free(plan);
    }
}

/* A process for each core first fills the driver's cache of kernels. */
void measure(const char *name, const case_list *cases, int routes) {
    wb_machine machine;
    const wb_backend *backend;
    need(wb_named_machine(name, &machine, &backend));
    const int cores = wb_usable_cores();
    for (int core = 0; core < cores; core++)
        if (fork() == 0) {
            for (int i = core; i < cases->count; i += cores)
                do_case(&machine, &cases->cases[i], routes, NULL);
            _exit(EXIT_SUCCESS);
        }
    while (wait(NULL) > 0) {
    }
    char *buffers[BUFFERS];
    for (int i = 0; i < BUFFERS; i++)
        buffers[i] = new_buffer();
    write_heading(name, &machine);
    for (int i = 0; i < cases->count; i++) {
        const fft_case *c = &cases->cases[i];
        if (case_input(c).bytes <= BUFFER_BYTES && case_output(c).bytes <= BUFFER_BYTES)
            do_case(&machine, c, routes, buffers);
        fflush(stdout);
    }
}

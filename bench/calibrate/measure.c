/* Times the routes that disturbed searches find. */
#include "api/plan.h"
#include "base/arith.h"
#include "calibrate.h"
#include "commands.h"
#include "gpu/run/plan.h"
#include "numbers.h"

#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define BUFFER_BYTES ((size_t)3 << 30)
#define PATTERN_BYTES ((size_t)1 << 24)
#define SECONDS_A_ROUND 1.5e-3
#define ROUNDS 2

enum { INPUT, OUTPUT, WORK, SPECTRUM, BUFFERS };

static void need(wingbeat_status status) {
    if (status == WINGBEAT_OK)
        return;
    fprintf(stderr, "%s\n", wingbeat_last_error());
    exit(EXIT_FAILURE);
}

static double seconds_now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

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
        const double start = seconds_now();
        for (int i = 0; i < calls; i++)
            need(wb_gpu_execute(plan, call));
        need(wingbeat_synchronize(WINGBEAT_DEVICE_CUDA, NULL));
        best = fmin(best, (seconds_now() - start) / calls);
    }
    return best;
}

/* Without a file, it only compiles. A case that overwrites its input reads from the output's
 * buffer, so that the input's stays finite. */
static void do_case(const fft_case *c, int number, int routes, char *const *buffers, FILE *file) {
    const bool in_place = c->layout == LAYOUT_IN_PLACE, destroys = c->kind == WINGBEAT_C2R;
    const wingbeat_problem settings = {
        .device = WINGBEAT_DEVICE_CUDA,
        .flags = (in_place ? WINGBEAT_ONLY_IN_PLACE : WINGBEAT_ONLY_OUT_OF_PLACE) |
                 (destroys ? WINGBEAT_MAY_DESTROY_INPUT : 0)};
    wingbeat_plan *model;
    need(case_plan(c, settings, &model));
    const wb_gpu_plan *best = (const wb_gpu_plan *)model->own;
    const wb_problem *problem = &best->placements[in_place].problem;
    const wb_request request = {in_place ? NULL : problem, in_place ? problem : NULL, .threads = 1};
    for (int i = 0; i < routes; i++) {
        const uint64_t seed = i ? (uint64_t)number * 1000 + (uint64_t)i : 0;
        wb_gpu_plan *plan;
        need(wb_gpu_plan_build(&request, best->gpu, seed, &plan));
        if (file) {
            const wb_route *route = &plan->placements[in_place].route;
            char *in = in_place ? buffers[OUTPUT] : destroys ? buffers[SPECTRUM] : buffers[INPUT];
            const wb_call call = {in,
                                  buffers[OUTPUT],
                                  buffers[WORK],
                                  .scale = 1 / sqrt((double)case_points(c)),
                                  .inverse = destroys,
                                  .operands = (const void *[]){buffers[INPUT]}};
            const sample s = {
                number, seed, time_of(plan, &call, route->seconds), *problem, plan->gpu->machine,
                *route};
            fwrite(&s, sizeof s, 1, file);
            fwrite(route->passes, sizeof(wb_pass), (size_t)route->pass_count, file);
        }
        wb_gpu_plan_free(plan);
    }
    wingbeat_plan_destroy(model);
}

/* A process for each core first fills the driver's cache of kernels. */
void measure(const case_list *cases, int routes, FILE *file) {
    const int cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
    for (int core = 0; core < cores; core++)
        if (fork() == 0) {
            for (int i = core; i < cases->count; i += cores)
                do_case(&cases->cases[i], i, routes, NULL, NULL);
            _exit(EXIT_SUCCESS);
        }
    while (wait(NULL) > 0) {
    }
    char *buffers[BUFFERS];
    for (int i = 0; i < BUFFERS; i++)
        buffers[i] = new_buffer();
    for (int i = 0; i < cases->count; i++) {
        const fft_case *c = &cases->cases[i];
        if (case_input(c).bytes <= BUFFER_BYTES && case_output(c).bytes <= BUFFER_BYTES)
            do_case(c, i, routes, buffers, file);
        fflush(file);
    }
}

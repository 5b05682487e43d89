/* usage: wingbeat_time_cuda CASE...
 * Times each case's route for an AMD-like machine on an NVIDIA GPU, with the kernels of each
 * printer in turn. Both run one plan, so nothing else differs. */
#include "dialects/dialects.h"

#include "base/arith.h"
#include "gpu/cuda/backend.h"
#include "support/view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DEVICE WINGBEAT_DEVICE_CUDA
#define ROUNDS 5
#define SECONDS_A_ROUND 4e-3

enum { AS_PTX, AS_C, PRINTERS };

static guest amd_like;
static int printer;

static wingbeat_status load(wb_gpu *gpu, const wb_source *source, wb_module *module) {
    wb_module *both = module->handle = calloc(PRINTERS, sizeof *both);
    WB_TRY(wb_cuda_kernels.load(host_of(gpu), source, &both[AS_PTX]));
    return load_as_cuda(gpu, source, &both[AS_C]);
}

static void unload(wb_gpu *gpu, wb_module module) {
    const wb_module *both = module.handle;
    for (int i = 0; i < PRINTERS && both[i].handle; i++)
        wb_cuda_kernels.unload(host_of(gpu), both[i]);
    free(module.handle);
}

static wingbeat_status launch(wb_gpu *gpu, wb_module module, wb_grid grid, uint64_t *arguments,
                              int count, wingbeat_stream stream) {
    const wb_module *both = module.handle;
    return wb_cuda_kernels.launch(host_of(gpu), both[printer], grid, arguments, count, stream);
}

typedef struct subject {
    trial trial;
    wingbeat_plan *plan;
    wb_host_thread planner;
} subject;

static void make_plan(void *argument) {
    subject *s = argument;
    const wingbeat_problem problem = trial_problem(&s->trial);
    need(guest_plan(&amd_like, &problem, 0, &s->plan));
}

static double seconds_for(const wingbeat_plan *plan, const wingbeat_call *call, int calls) {
    const double start = wb_seconds();
    for (int i = 0; i < calls; i++)
        need(wingbeat_execute(plan, call));
    need(wingbeat_synchronize(DEVICE, NULL));
    return (wb_seconds() - start) / calls;
}

/* Whatever the precision, these bits are numbers near 1 or -1. */
static void fill(char *array, int64_t bytes) {
    uint16_t pattern[1021];
    for (int i = 0; i < WB_COUNT(pattern); i++)
        pattern[i] = (uint16_t)(0x3fe0 | ((unsigned)(i * i) * 40503U >> 3 & 0x801f));
    int64_t done = wb_min(bytes, sizeof pattern);
    need(wingbeat_copy(DEVICE, array, pattern, (size_t)done, NULL));
    for (; done < bytes; done *= 2)
        need(wingbeat_copy(DEVICE, array + done, array, (size_t)wb_min(done, bytes - done), NULL));
    need(wingbeat_synchronize(DEVICE, NULL));
}

static void measure(const subject *s, double best[PRINTERS]) {
    const bool in_place = s->trial.placement == IN_PLACE;
    const int64_t bytes =
        view_of(&s->trial, INPUT, in_place).high + view_of(&s->trial, OUTPUT, in_place).high;
    void *input, *output, *work;
    need(wingbeat_malloc(DEVICE, (size_t)bytes, &input));
    need(wingbeat_malloc(DEVICE, (size_t)bytes, &output));
    need(wingbeat_malloc(DEVICE, wingbeat_plan_work_size(s->plan) + 1, &work));
    fill(input, bytes);
    const wingbeat_call call = {.size = sizeof call,
                                .input = input,
                                .output = in_place ? input : output,
                                .work = work,
                                .spectrum = trial_has_spectrum(&s->trial) ? input : NULL};
    int calls = 1;
    best[AS_PTX] = best[AS_C] = INFINITY;
    for (int round = 0; round <= ROUNDS; round++) {
        for (printer = 0; printer < PRINTERS; printer++)
            best[printer] = fmin(best[printer], seconds_for(s->plan, &call, calls));
        calls = 1 + (int)(SECONDS_A_ROUND / best[AS_PTX]);
    }
    wingbeat_free(DEVICE, input);
    wingbeat_free(DEVICE, output);
    wingbeat_free(DEVICE, work);
}

int main(int argc, char **argv) {
    const int count = argc - 1;
    subject *subjects = calloc((size_t)argc, sizeof *subjects);
    open_amd_like(&amd_like, (wb_kernel_calls){.load = load, .unload = unload, .launch = launch});
    for (int i = 0; i < count; i++) {
        subjects[i].trial = benchmark_trial(argv[1 + i], DEVICE);
        if (!wb_thread_start(&subjects[i].planner, make_plan, &subjects[i]))
            return EXIT_FAILURE;
    }
    for (int i = 0; i < count; i++)
        wb_thread_join(&subjects[i].planner);

    double logarithms = 0, worst = 0, best[PRINTERS];
    printf("case\tptx_us\tc_us\tratio\n");
    for (int i = 0; i < count; i++) {
        measure(&subjects[i], best);
        wingbeat_plan_destroy(subjects[i].plan);
        const double ratio = best[AS_C] / best[AS_PTX];
        printf("%s\t%.1f\t%.1f\t%.3f\n", argv[1 + i], 1e6 * best[AS_PTX], 1e6 * best[AS_C], ratio);
        fflush(stdout);
        logarithms += log(ratio);
        worst = fmax(worst, ratio);
    }
    printf("C takes %.3f of PTX's time in the geometric mean, and %.3f at worst.\n",
           exp(logarithms / count), worst);
    free(subjects);
    return EXIT_SUCCESS;
}

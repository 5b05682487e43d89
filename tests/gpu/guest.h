/* A GPU of a test's making: any machine, with the test's own way to load and launch kernels, and
 * the memory of a real device, its host. Plans for it are made and run by the library's code. */
#ifndef TESTS_GPU_GUEST_H
#define TESTS_GPU_GUEST_H

#include "gpu/run/maker.h"

/* The library's cache of kernels keeps its address, so it must be static. */
typedef struct guest {
    wb_gpu gpu;
    wb_maker maker;
    wb_kernel_calls kernels;
    wb_device *host;
} guest;

/* Where `kernels` has no function, the host's is called, or on the CPU nothing. */
wingbeat_status guest_open(guest *g, wingbeat_device host, const wb_machine *machine,
                           wb_kernel_calls kernels);

static inline wb_gpu *host_of(wb_gpu *guest_gpu) { return (wb_gpu *)((guest *)guest_gpu)->host; }

/* A plan for the public calls to execute and destroy. The seed is that of wb_route_plan. */
wingbeat_status guest_plan(guest *g, const wingbeat_problem *problem, uint64_t seed,
                           wingbeat_plan **plan);

#endif

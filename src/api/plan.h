/* A public plan: one back end's plan, and what is needed to check each call on it. */
#ifndef WB_API_PLAN_H
#define WB_API_PLAN_H

#include "cpu/cpu.h"
#include "gpu/run/gpu.h"

#include <stdatomic.h>

struct wingbeat_plan {
    atomic_int sharers; /* workspaces, each of which destroys it once more */
    wb_cpu_plan *cpu;   /* exactly one of these two */
    wb_gpu_plan *gpu;
    wingbeat_device device;
    wingbeat_kind kind;
    unsigned flags;
    bool runs_in_place, runs_out_of_place;
    int input_alignment, output_alignment; /* 0 where only a callback sees the pointer */
    int operand_count, operand_alignments[WINGBEAT_MAX_OPERANDS];
    bool has_spectrum, has_scalars; /* the spectrum is the last operand */
    double gain;
    size_t work_size; /* with room to align the caller's pointer */
};

#endif

/* A sweep takes the lines of a side, or of a filter's turn, through a pointwise program. */
#ifndef WB_CPU_SWEEP_H
#define WB_CPU_SWEEP_H

#include "cpu/bytecode.h"
#include "cpu/side.h"
#include "cpu/threads.h"

struct wb_sweep {
    int site;        /* the number of its program */
    bool conjugable; /* the call may conjugate the second factor of its product */
    wb_bytecode bytecode;
    wb_format operands[WINGBEAT_MAX_OPERANDS];
    wb_frames frames;
    int64_t strides[WB_ARRAYS], line_strides[WB_ARRAYS];

    /* Set by wb_sweep_plan. */
    bool across;           /* a patch has a row for each point, and not for each line */
    int64_t lines, points; /* of a whole patch */
    wb_side staging;       /* how a patch moves to or from the buffer, unless it lies there */
    int64_t room_bytes, raw_bytes;
    wb_sharing sharing;
};

/* Gives the side a sweep if it needs one, along an axis with these strides. */
void wb_sweep_attach(wb_cpu_builder *builder, const wb_problem *problem, int site,
                     const int64_t strides[WB_ARRAYS], wb_side *side);

/* The arrays that a side touches, as a bit mask. */
unsigned wb_side_arrays(const wb_side *side);

/* Chooses how patches are cut from `lines`, and returns the cost as wb_access_cost does. */
double wb_sweep_orient(const wb_kernels *kernels, wb_side *side, bool single, const wb_loop *lines);

/* For transfers of up to so many lines. */
void wb_sweep_plan(const wb_kernels *kernels, wb_side *side, bool single, int64_t lines,
                   int threads);

void wb_sweep_run(const wb_side *side, const wb_transfer *transfer);

#endif

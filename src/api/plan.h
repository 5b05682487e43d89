/* A public plan: one back end's plan, and what is needed to check each call on it. */
#ifndef WB_API_PLAN_H
#define WB_API_PLAN_H

#include "api/lower.h"
#include "backend/backend.h"
#include "problem/footprint.h"

struct wingbeat_plan {
    atomic_int sharers; /* workspaces, each of which destroys it once more */
    wb_plan *own;
    wingbeat_status (*execute)(const wb_plan *own, const wb_call *call); /* its back end's */
    /* Out of place and in place, or null. Indexed by direction + 1, so null too if that is wrong.
     */
    wb_quick_call *quick_calls[2][3];
    bool inverse[3];
    uintptr_t misalignment; /* the bits that neither array may have */
    wb_device *device;
    wingbeat_device device_name;
    bool replaces_gpu; /* it is the CPU's only because the environment says so */
    wingbeat_kind kind;
    unsigned flags;
    bool runs_in_place, runs_out_of_place;
    bool has_extras;                       /* split sides, operands or scalars */
    bool has_spectrum, has_scalars;        /* the spectrum is the last operand */
    bool destroys_input;                   /* out of place */
    int input_alignment, output_alignment; /* 0 where only a callback sees the pointer */
    int operand_count, operand_alignments[WINGBEAT_MAX_OPERANDS];
    double gain;
    size_t work_size; /* with room to align the caller's pointer */

    /* Out of place, the two sides are apart unless output - input - nearest is below near_span. */
    uint64_t nearest, near_span;
    wb_footprint footprints[][2]; /* by array, and then out of place and in place */
};

/* Makes a public plan of a back end's, which it destroys if it fails. */
wingbeat_status wb_plan_adopt(const wb_lowered *lowered, wb_device *device, wb_plan *own,
                              wingbeat_plan **plan);

#endif

/* A pass transforms every line along one axis: it loads a line or a tile of them, runs a recipe,
 * and stores the result. */
#ifndef WB_CPU_PASS_H
#define WB_CPU_PASS_H

#include "cpu/line.h"
#include "cpu/side.h"
#include "problem/problem.h"

#define WB_MAX_LOOPS (WINGBEAT_MAX_RANK + WINGBEAT_MAX_BATCH_RANK)

/* Strides count each array's elements. */
typedef struct wb_cpu_loop {
    int64_t n;
    int64_t strides[WB_ARRAYS];
    bool is_slab; /* only a piece of it is run at a time: the frame says how long */
} wb_cpu_loop;

/* Where an execution has got to. */
typedef struct wb_frame {
    const wb_call *call;
    char *middle;
    int64_t offsets[WB_ARRAYS];
    int64_t slab;
} wb_frame;

enum { WB_LOAD, WB_STORE, WB_LOAD_SPECTRUM, WB_SIDES };

typedef struct wb_cpu_pass {
    /* Given to wb_pass_plan. A side with a length of 0 is absent. */
    wb_transform transform;
    wb_side sides[WB_SIDES];
    int loop_count;
    wb_cpu_loop loops[WB_MAX_LOOPS];
    int64_t shortest_slab;
    int64_t footprint; /* bytes that pass through the caches between two uses of one */
    bool in_place, scales;
    bool claims_source; /* which is scratch, and comes from other threads */

    /* Planning takes the loop that tiles are cut from out of `loops`. */
    wb_cpu_loop lines;
    wb_pieces tiles;
    int64_t outer;
    bool single;
    double costs[2]; /* for a line, at best: side by side, and single */
    int lane_bytes;  /* what one line adds to the width of a tile */
    wb_line line;
    int64_t spectrum_bytes;
    wb_sharing sharing;
} wb_cpu_pass;

void wb_pass_plan(wb_cpu_builder *builder, wb_cpu_pass *pass, int threads);
void wb_pass_describe(const wb_cpu_pass *pass, wb_text *text);
void wb_pass_run(const wb_cpu_pass *pass, const wb_frame *frame, char *scratch);

/* Whether the pass is nothing but its line's steps, from the input to the output. */
bool wb_pass_is_bare(const wb_cpu_pass *pass);

static inline void wb_pass_lay_out(const wb_cpu_pass *pass, wb_line_call *call, char *scratch) {
    const wb_line *line = &pass->line;
    call->scratch = scratch;
    call->places[WB_AT_FIRST] = scratch + line->scratch;
    call->places[WB_AT_SECOND] = call->places[WB_AT_FIRST] + line->buffer_bytes;
    call->places[WB_AT_SPECTRUM] = call->places[WB_AT_FIRST] + line->buffers * line->buffer_bytes;
}

/* Adds to `offsets` those of step `index` of some nested loops, the last being the innermost. */
void wb_locate_step(const wb_cpu_loop *loops, int count, int64_t index, int64_t offsets[WB_ARRAYS]);

#endif

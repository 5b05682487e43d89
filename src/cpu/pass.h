/* A pass transforms every line along one axis: it loads a line or a tile of them, runs a recipe,
 * and stores the result. */
#ifndef WB_CPU_PASS_H
#define WB_CPU_PASS_H

#include "cpu/line.h"
#include "cpu/side.h"
#include "problem/problem.h"

#include <string.h>

/* A loop with this mark is run a slab at a time: the position says how long that is. */
#define WB_SLAB_MARK 1

enum {
    WB_LOAD = WB_LOAD_PROGRAM,
    WB_STORE = WB_STORE_PROGRAM,
    WB_TURN = WB_TURN_PROGRAM,
    WB_SIDES
};

typedef struct wb_cpu_pass {
    /* Given to wb_pass_plan. A side with a length of 0 is absent. */
    wb_transform transform;
    wb_side sides[WB_SIDES];
    int loop_count;
    wb_loop *loops; /* with strides that count each array's elements */
    int64_t shortest_slab;
    int64_t footprint; /* bytes that pass through the caches between two uses of one */
    bool in_place, scales;
    bool claims_source; /* which is scratch, and comes from other threads */

    /* Planning takes the loop that tiles are cut from out of `loops`. */
    wb_loop lines;
    wb_pieces tiles;
    int64_t all_lines, outer;
    int arrays; /* it touches none from this one on */
    bool single;
    double costs[2]; /* for a line, at best: side by side, and single */
    int lane_bytes;  /* what one line adds to the width of a tile */
    wb_line line;
    wb_sharing sharing;
} wb_cpu_pass;

void wb_pass_plan(wb_cpu_builder *builder, wb_cpu_pass *pass, int threads);
void wb_pass_describe(const wb_cpu_pass *pass, wb_text *text);
void wb_pass_run(const wb_cpu_pass *pass, const wb_position *position, char *scratch);

/* Whether the pass is nothing but its line's actions on one tile, from array to array. */
bool wb_pass_is_bare(const wb_cpu_pass *pass);

static inline void wb_pass_lay_out(const wb_cpu_pass *pass, wb_line_call *call, char *scratch) {
    const wb_line *line = &pass->line;
    call->scratch = scratch;
    call->places[WB_AT_FIRST] = scratch + line->scratch;
    call->places[WB_AT_SECOND] = call->places[WB_AT_FIRST] + line->buffer_bytes;
}

static inline void wb_pass_begin_tile(const wb_cpu_pass *pass, wb_line_call *call, int64_t lines) {
    const wb_line *line = &pass->line;
    call->group = pass->single ? lines : 1;
    call->width = lines * pass->lane_bytes;
    /* Idle lanes are computed too. What an earlier tile left there could overflow, or be slow. */
    if (call->width < line->pitch && line->buffers)
        memset(call->places[WB_AT_FIRST], 0, (size_t)(line->buffers * line->buffer_bytes));
}

/* Adds to the offsets of so many arrays those of iteration `index` of some nested loops, the last
 * being the innermost. */
void wb_locate_iteration(const wb_loop *loops, int count, int64_t index, int arrays,
                         wb_position *position);

#endif

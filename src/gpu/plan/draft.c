#include "gpu/plan/draft.h"

#include "base/arith.h"
#include "base/ladder.h"
#include "base/loops.h"

#include <string.h>

#define REFLECTION_INSTRUCTIONS 5
#define LEAST_RUN 32 /* neighbouring points in a group of a fused launch */

unsigned wb_axes_of(const wb_step *steps, int count) {
    unsigned axes = 0;
    for (int i = 0; i < count; i++)
        axes |= 1U << steps[i].axis;
    return axes;
}

bool wb_is_aliased(const wb_drafting *d) {
    return d->problem->in_place && d->job->source.buffer == WB_BUFFER_INPUT &&
           d->job->target.buffer == WB_BUFFER_OUTPUT;
}

bool wb_is_safe(const wb_drafting *d, unsigned axes) {
    return !wb_is_aliased(d) || axes == (1U << d->problem->rank) - 1 ||
           wb_lines_up(d->problem, axes);
}

void wb_place_inner(wb_drafting *d, wb_state state, bool in_target) {
    const wb_job *job = d->job;
    wb_segment *segment = &d->draft->segment;
    const bool unbounded = in_target && d->method->chunk_bytes >= job->most_scratch_bytes;
    if (!unbounded)
        wb_cut_into_chunks(d->problem, &job->source, &job->target, d->axes, d->method->chunk_bytes,
                           segment->fused ? LEAST_RUN : 1, &state, &segment->nest);
    d->inner = job->target;
    d->inner.of_caller = false;
    if (!in_target)
        segment->scratch_bytes = wb_lay_out_scratch(d->problem, &job->source, &job->target, &state,
                                                    WB_BUFFER_SCRATCH, &d->inner);
}

/* ---- One pass -------------------------------------------------------------------------------- */

/* About how many instructions a program takes for each element. */
static int arithmetic_of(const wb_program *program) {
    enum { DIVISION = 10, SCALING = 12 };
    int count = 0;
    for (const wb_instruction *i = program->instructions;
         i < program->instructions + program->count; i++) {
        const int parts = program->instructions[i->a].real ? 1 : 2;
        const int others = program->instructions[i->b].real ? 1 : 2;
        switch (i->operation) {
        case WINGBEAT_OP_ADD:
        case WINGBEAT_OP_SUBTRACT:
        case WINGBEAT_OP_SQUARED_MAGNITUDE: count += parts; break;
        case WINGBEAT_OP_MASK: count += 1 + parts; break;
        case WINGBEAT_OP_MULTIPLY: count += parts * others; break;
        case WINGBEAT_OP_DIVIDE:
            count += others == 1 ? parts * DIVISION : 2 * SCALING + DIVISION;
            break;
        case WINGBEAT_OP_MAGNITUDE: count += parts == 1 ? 1 : SCALING + DIVISION; break;
        default: break;
        }
    }
    return count;
}

/* Along the first so many variables. */
static double operand_bytes(const wb_problem *problem, const wb_pass *pass, int array,
                            int variables) {
    double bytes = pass->bytes[array];
    for (int i = 0; i < variables; i++)
        bytes *=
            wb_variable_stride(problem, pass, array, i) ? (double)wb_variable(problem, i)->n : 1;
    return bytes;
}

/* Gives a port its program's operands, and returns the largest of them, or 0. */
static int add_program(const wb_drafting *d, wb_pass *pass, int port) {
    const wb_problem *problem = d->problem;
    const wb_program *program = &problem->programs[port];
    pass->ports[port].arrays = wb_program_reads(program, WINGBEAT_OP_OPERAND) << WB_FIRST_OPERAND;
    pass->ports[port].arithmetic = arithmetic_of(program);
    int largest = 0;
    double most = 0;
    for (int array = WB_FIRST_OPERAND; pass->ports[port].arrays >> array; array++) {
        if (!(pass->ports[port].arrays >> array & 1))
            continue;
        const wb_element *element = &problem->operands[array - WB_FIRST_OPERAND];
        pass->bytes[array] = wb_real_bytes(element->precision) * (element->real ? 1 : 2);
        if (port == WB_TURN)
            pass->turn_bytes += operand_bytes(problem, pass, array, problem->rank) /
                                (wb_has_real_axis(problem->kind) ? 2 : 1);
        const double bytes = operand_bytes(problem, pass, array, wb_variable_count(problem));
        if (bytes > d->machine->model.l2_fits * (double)d->machine->l2_bytes)
            pass->large |= 1U << array;
        largest = bytes > most ? array : largest;
        most = wb_larger(most, bytes);
    }
    return largest;
}

wb_pass *wb_start_pass(wb_drafting *d, wb_flow flow, bool first, bool last) {
    const wb_job *job = d->job;
    wb_pass *pass = &d->draft->passes[d->draft->segment.count++];
    memset(pass, 0, offsetof(wb_pass, dims));
    pass->flow = flow;
    pass->fp64 = d->problem->precision == WINGBEAT_F64;
    pass->done = 1;
    const bool stays = job->cached || d->method->chunk_bytes < job->most_scratch_bytes;
    pass->ports[WB_SOURCE] = (wb_port){first ? job->source : d->inner, .cached = stays};
    pass->ports[WB_TARGET] = (wb_port){last ? job->target : d->inner, .cached = stays};
    if (first)
        pass->ports[WB_SOURCE].cached = job->cached;
    if (last)
        pass->ports[WB_TARGET].cached = job->cached;
    for (int port = WB_SOURCE; port <= WB_TARGET; port++)
        if (pass->ports[port].array.of_caller)
            add_program(d, pass, port);
    if (pass->ports[WB_SOURCE].array.of_caller && d->problem->frames.length) {
        pass->ports[WB_SOURCE].arrays |= 1U << WB_SAMPLES;
        pass->ports[WB_SOURCE].arithmetic += REFLECTION_INSTRUCTIONS;
    }
    return pass;
}

void wb_add_turn(const wb_drafting *d, wb_pass *pass) {
    const int largest = add_program(d, pass, WB_TURN);
    for (int i = 0; largest && i < wb_variable_count(d->problem); i++)
        pass->ports[WB_TURN].array.strides[i] = wb_variable_stride(d->problem, pass, largest, i);
}

/* A stride that is an argument lets one kernel serve many plans, and both placements of a real
 * transform. A fused kernel is tied to the shape anyway, and is short of issue slots. */
wb_dim *wb_add_dim(const wb_drafting *d, wb_pass *pass, int variable, int64_t n, int64_t weight) {
    wb_dim *dim = &pass->dims[pass->dim_count++];
    *dim = (wb_dim){.n = n, .variable = -1, .of_axis = variable < d->problem->rank};
    for (int array = WB_SAMPLES; array < WB_PASS_ARRAYS; array++)
        if (wb_has_array(pass, array))
            dim->strides[array] = wb_variable_stride(d->problem, pass, array, variable);
    for (int port = 0; port < WB_PORTS; port++) {
        const wb_array *array = &pass->ports[port].array;
        const int64_t stride = array->strides[variable];
        const bool tied = d->method->fused && dim->of_axis && !array->real;
        dim->links[port] = (wb_link){stride, weight, .fixed = wb_abs(stride) <= 1 || tied};
    }
    return dim;
}

void wb_add_looped_dims(const wb_drafting *d, wb_pass *pass, unsigned axes, const wb_state *state) {
    const wb_nest *nest = &d->draft->segment.nest;
    wb_loop loops[WB_MAX_VARIABLES];
    int count = 0;
    for (int i = 0; i < wb_variable_count(d->problem); i++) {
        if (axes >> i & 1)
            continue;
        wb_loop *loop = &loops[count++];
        *loop = (wb_loop){state->extents[i], .mark = d->job->chunked >> i & 1, .name = i};
        for (int l = 0; l < nest->count; l++)
            if (nest->loops[l].variable == i) {
                loop->n = nest->loops[l].chunk;
                loop->mark = true;
            }
        for (int array = 0; array < WB_PASS_ARRAYS; array++)
            if (wb_has_array(pass, array))
                loop->strides[array] = wb_variable_stride(d->problem, pass, array, i);
    }
    count = wb_merge_loops(loops, count, WB_TARGET);
    for (const wb_loop *loop = loops; loop < loops + count; loop++)
        wb_add_dim(d, pass, loop->name, loop->n, 0)->variable = loop->mark ? loop->name : -1;
}

/* Padded inputs come in all lengths, so a kernel serves every count between two powers of two. It
 * still leaves out the points beyond those, and tests none below. The counts that programs choose
 * on purpose are compiled in. */
void wb_set_window(wb_link *link, int64_t first, int64_t count, int64_t length) {
    if (first == 0 && count == length)
        return;
    link->first = first;
    link->count = count;
    link->period = first + count > length ? length : 0;
    const int64_t power = wb_rung_length(0, count);
    const bool chosen = first != 0 || count == power || 2 * count == length;
    link->least = chosen ? count : power / 2;
    link->most = chosen ? count : wb_min(power, length);
}

void wb_map_end(const wb_drafting *d, wb_pass *pass, int dim, int port, const wb_step *step) {
    const wb_axis *axis = &d->problem->axes[step->axis];
    wb_link *link = &pass->dims[dim].links[port];
    if (port == WB_SOURCE && step->first)
        wb_set_window(link, axis->in_first, axis->in_count,
                      wb_input_length(d->problem, step->axis));
    if (port == WB_TARGET && step->last)
        wb_set_window(link, axis->out_first, axis->out_count,
                      wb_output_length(d->problem, step->axis));
    if (dim > 0)
        return;
    wb_map *map = &pass->ports[port].map;
    *map = (wb_map){step->n, wb_is_half_side(step, port), .r2r = axis->r2r, .points = axis->n};
    if (pass->embedding.algorithm) {
        const wb_algorithm *algorithm = pass->embedding.algorithm;
        map->embedded = true;
        map->permuted = algorithm->permutes;
        map->bound = algorithm->bound ? algorithm->bound(&pass->embedding, step, port) : 0;
        map->conjugate = step->flow == WB_BACKWARD;
    }
}

/* ---- Passes that each take whole axes -------------------------------------------------------- */

/* Steps share a tile if they go one way, or there and back again. */
static bool can_share_tile(const wb_problem *problem, const wb_step *steps, int count) {
    const bool round = count % 2 == 1 && steps[count / 2].flow == WB_ROUND;
    bool can = (round ? count / 2 + 1 : count) <= WB_MAX_TILE_RANK && !problem->axes[0].r2r;
    for (int i = 0; i < count && !round; i++)
        can = can && steps[i].flow == steps[0].flow && !steps[i].turns;
    return can || count == 1;
}

bool wb_add_whole_pass(wb_drafting *d, int from, int count, const wb_embedding *embedding) {
    const wb_step *steps = d->job->steps + from, *middle = &steps[count / 2];
    if (!can_share_tile(d->problem, steps, count))
        return false;
    const bool round = middle->flow == WB_ROUND, embedded = embedding->algorithm;
    wb_pass *pass = wb_start_pass(d, embedded ? WB_ROUND : middle->flow, from == 0,
                                  from + count == d->job->count);
    pass->embedding = *embedding;
    if (middle->turns)
        wb_add_turn(d, pass);
    pass->late_turn = middle->turns && !round;
    pass->rank = round ? count / 2 + 1 : count;
    for (int dim = 0; dim < pass->rank; dim++) {
        const wb_step *there = &steps[dim], *back = &steps[count - 1 - dim];
        const wb_step *in = pass->flow == WB_BACKWARD ? back : there, *out = round ? back : in;
        wb_add_dim(d, pass, in->axis, wb_length_of(in, embedding), 1);
        wb_map_end(d, pass, dim, WB_SOURCE, in);
        wb_map_end(d, pass, dim, WB_TARGET, out);
        if (dim == 0) {
            pass->real = in->real && !embedded;
            pass->ports[WB_TURN].map = (wb_map){in->n, .half = in->real};
        }
    }
    wb_add_looped_dims(d, pass, wb_axes_of(steps, count), &d->job->states[from]);
    return true;
}

bool wb_draft_passes(const wb_search *search, const wb_job *job, const wb_method *method,
                     wb_draft *draft) {
    wb_drafting d = {search->problem,
                     search->machine,
                     job,
                     method,
                     draft,
                     wb_axes_of(job->steps, job->count),
                     {0}};
    draft->method = *method;
    draft->segment = (wb_segment){.fused = method->fused};
    return wb_is_safe(&d, d.axes) && method->draft(&d);
}

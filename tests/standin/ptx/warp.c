/* Runs one warp. When its lanes diverge, those at the earliest instruction go first, so they meet
 * again wherever their paths join. */
#include "machine.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const char *find_line(const char *source, int line, int *length) {
    while (--line > 0 && strchr(source, '\n'))
        source = strchr(source, '\n') + 1;
    source += strspn(source, " \t");
    *length = (int)strcspn(source, "\n");
    return source;
}

void fault(const warp *w, const instruction *in, unsigned lane, const char *format, ...) {
    grid *g = w->block->grid;
    char why[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    int length;
    const char *text = find_line(g->kernel->source, in->line, &length);
    snprintf(g->fault, g->fault_bytes,
             "%s\n  line %d: %.*s\n  in thread %u of %u, block %u of %u, after %u barriers", why,
             in->line, length, text, w->first_thread + lane, g->launch->threads, w->block->index,
             g->launch->blocks, w->block->phase);
    longjmp(g->faulted, 1);
}

void require_set(const warp *w, const instruction *in, operand o, mask active, const char *role) {
    const mask unset = active & ~w->validity[o.reg].set;
    if (!unset)
        return;
    int length;
    const int origin = origin_of(w, in, o);
    const char *text = find_line(w->block->grid->kernel->source, origin, &length);
    fault(w, in, (unsigned)__builtin_ctz(unset),
          "the %s is unset: it comes from what nothing had written when line %d read it: %.*s",
          role, origin, length, text);
}

uint32_t uniform_value(const warp *w, const instruction *in, operand o, mask active,
                       const char *role) {
    require_set(w, in, o, active, role);
    const uint32_t *values = value_of(w, o)->u32, first = values[__builtin_ctz(active)];
    mask others = 0;
    for (int i = 0; i < WARP; i++)
        others |= (mask)(values[i] != first) << i;
    if (o.wide || others & active)
        fault(w, in, (unsigned)__builtin_ctz(active), "the %s is not one 32-bit value", role);
    return first;
}

static mask true_lanes(const lanes *predicate) {
    mask result = 0;
    for (int i = 0; i < WARP; i++)
        result |= (predicate->u32[i] & 1) << i;
    return result;
}

/* The slow path, for when some argument is unset. */
static void note_partly_set(warp *w, const instruction *in, mask active) {
    const operand *o = in->operands;
    const mask a = w->validity[o[1].reg].set, b = w->validity[o[2].reg].set;
    const mask c = w->validity[o[3].reg].set;
    mask set = a & b & c;
    if (in->op == OP_SELECT) {
        const mask first = true_lanes(value_of(w, o[3]));
        set = c & ((a & first) | (b & ~first));
    } else if (in->op == OP_BOTH)
        set |= (a & ~true_lanes(value_of(w, o[1]))) | (b & ~true_lanes(value_of(w, o[2])));
    const operand culprit = o[active & ~set & ~a ? 1 : active & ~set & ~b ? 2 : 3];
    note_written(w, o[0], active, set, origin_of(w, in, culprit));
}

static inline void compute(warp *w, lanes *constants, const instruction *in, mask active) {
    const operand *o = in->operands;
    validity *v = w->validity;
    if (active & ~(v[o[1].reg].set & v[o[2].reg].set & v[o[3].reg].set))
        note_partly_set(w, in, active);
    else
        v[o[0].reg].set |= active;
    lanes *d = w->values + o[0].slot, partial;
    in->compute(active == ~0u ? d : &partial, (o[1].reg ? w->values : constants) + o[1].slot,
                (o[2].reg ? w->values : constants) + o[2].slot,
                (o[3].reg ? w->values : constants) + o[3].slot);
    if (active == ~0u)
        return;
    if (o[0].wide)
        FOR_LANES(lane, active)
            d->u64[lane] = partial.u64[lane];
    else
        FOR_LANES(lane, active)
            d->u32[lane] = partial.u32[lane];
}

static void read_clock(warp *w, const instruction *in, mask active) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    FOR_LANES(lane, active)
        value_of(w, in->operands[0])->s64[lane] = now.tv_sec * 1000000000 + now.tv_nsec;
    note_written(w, in->operands[0], active, active, 0);
    w->block->grid->idle_turns = 0;
    w->polled = true;
}

static void park(warp *w, mask among, int pc) {
    FOR_LANES(lane, among)
        w->pc[lane] = pc;
}

static void arrive(warp *w, const instruction *in, mask active, int pc) {
    block *b = w->block;
    if (b->barrier >= 0 && b->barrier != pc)
        fault(w, in, (unsigned)__builtin_ctz(active),
              "other threads wait at a different barrier, at line %d",
              b->grid->kernel->code[b->barrier].line);
    b->barrier = pc;
    w->runnable &= ~active;
    w->waiting |= active;
    park(w, active, pc + 1);
}

static void vote(warp *w, const instruction *in, mask active) {
    if (active != w->runnable || w->waiting)
        fault(w, in, (unsigned)__builtin_ctz(active), "only a part of the warp votes");
    require_set(w, in, in->operands[1], active, "vote");
    const bool any = active & true_lanes(value_of(w, in->operands[1]));
    for (int lane = 0; lane < WARP; lane++)
        value_of(w, in->operands[0])->u32[lane] = any;
    note_written(w, in->operands[0], active, active, 0);
}

static int chosen_branch(const warp *w, const instruction *in, mask active) {
    const uint32_t index = uniform_value(w, in, in->operands[0], active, "index");
    if (index >= (uint32_t)in->target)
        fault(w, in, (unsigned)__builtin_ctz(active), "there is no target %u", index);
    return (int)index;
}

/* Runs `group` from `pc` until it reaches `stop` or parts ways. Returns false if it seems to spin:
 * it looped back after it had polled, or very often. */
static bool run_group(warp *w, mask group, int pc, int stop) {
    enum { LOOPS_IN_A_TURN = 256 };
    const kernel *k = w->block->grid->kernel;
    int executed = 0, loops = 0;
    bool together = true, onward = true;
    for (; together && pc < stop; pc++, executed++) {
        const instruction *in = &k->code[pc];
        mask active = group;
        if (in->guard.reg) {
            require_set(w, in, in->guard, group, "guard");
            active &= true_lanes(value_of(w, in->guard)) ^ (in->negated ? ~0u : 0);
            if (!active)
                continue;
        }
        if (in->op <= OP_BOTH) {
            compute(w, k->constants, in, active);
            continue;
        }
        switch (in->op) {
        case OP_FENCE: pass_fence(w, active); continue;
        case OP_CALL: call_back(w, in, active); continue;
        case OP_CLOCK: read_clock(w, in, active); continue;
        case OP_VOTE: vote(w, in, active); continue;
        case OP_SWITCH: pc += chosen_branch(w, in, active); continue;
        case OP_AWAIT_GRID: w->may_touch = true; continue;
        case OP_BARRIER:
        case OP_CLUSTER_ARRIVE:
        case OP_CLUSTER_WAIT: arrive(w, in, active, pc); break;
        case OP_TRAP: fault(w, in, (unsigned)__builtin_ctz(active), "the kernel trapped");
        case OP_EXIT: w->runnable &= ~active; break;
        case OP_BRANCH:
            if (in->uniform && active != group)
                fault(w, in, (unsigned)__builtin_ctz(active), "a uniform branch parts the warp");
            onward = in->target > pc ||
                     (active == w->runnable && !w->polled && ++loops < LOOPS_IN_A_TURN);
            if (onward && active == w->runnable) {
                pc = in->target - 1;
                continue;
            }
            park(w, active, in->target);
            break;
        default: access_memory(w, in, active); continue;
        }
        group &= ~active;
        together = false;
    }
    park(w, group, pc);
    w->block->grid->counts->instructions += executed;
    return onward;
}

void run_warp(warp *w) {
    w->polled = false;
    while (w->runnable) {
        int first = INT_MAX, second = INT_MAX;
        mask group = 0;
        FOR_LANES(lane, w->runnable)
            first = w->pc[lane] < first ? w->pc[lane] : first;
        FOR_LANES(lane, w->runnable)
            if (w->pc[lane] == first)
                group |= 1u << lane;
            else if (w->pc[lane] < second)
                second = w->pc[lane];
        if (!run_group(w, group, first, second))
            return;
    }
}

/* One PTX instruction to the interpreter's form. What it does not know it refuses; whether the
 * PTX is valid in every other way is for ptxas to say. */
#include "arithmetic.h"
#include "parser.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whether a name such as "ld.global.v2.f32" has `part` between its dots. */
static bool has(const char *name, const char *part) {
    const size_t length = strlen(part);
    for (const char *at = name; (at = strstr(at, part)); at++)
        if ((at == name || at[-1] == '.') && (at[length] == '.' || !at[length]))
            return true;
    return false;
}

static void emit(parser *p, const instruction *in) {
    kernel *k = p->kernel;
    k->code = grow(k->code, k->length, sizeof *k->code);
    k->code[k->length++] = *in;
}

/* ---- Operands -------------------------------------------------------------------------------- */

static operand constant(parser *p, int64_t value, bool wide) {
    kernel *k = p->kernel;
    const uint64_t bits = wide ? (uint64_t)value : (uint32_t)value * UINT64_C(0x100000001);
    int slot = 0;
    while (slot < k->constant_count && k->constants[slot].u64[0] != bits)
        slot++;
    if (slot == k->constant_count) {
        k->constants = grow(k->constants, k->constant_count++, sizeof *k->constants);
        for (int i = 0; i < WARP; i++)
            k->constants[slot].u64[i] = bits;
    }
    return (operand){.slot = (uint32_t)slot, .wide = wide};
}

static int address_of(const parser *p, const symbol *s) {
    if (s->kind == DYNAMIC_SHARED)
        return SHARED_BASE + (p->kernel->fixed_shared_bytes + 15) / 16 * 16;
    return s->kind == SHARED ? SHARED_BASE + s->value : s->value;
}

/* A register, or a number or variable as a constant of that width. */
static operand take_operand(parser *p, bool wide) {
    static const char *const special[] = {
        [THREAD_INDEX] = "%tid.x",        [LANE_INDEX] = "%laneid",
        [THREAD_COUNT] = "%ntid.x",       [BLOCK_INDEX] = "%ctaid.x",
        [BLOCK_COUNT] = "%nctaid.x",      [CLUSTER_INDEX] = "%clusterid.x",
        [BLOCK_RANK] = "%cluster_ctarank"};
    int index;
    const symbol *s = find_symbol(p, &index);
    if (s) {
        advance(p);
        return s->kind == REGISTERS
                   ? (operand){.reg = (uint32_t)(s->value + index), .wide = s->wide}
                   : constant(p, address_of(p, s), wide);
    }
    for (uint32_t reg = THREAD_INDEX; reg < FIRST_DECLARED; reg++)
        if (take(p, special[reg]))
            return (operand){.reg = reg};
    return constant(p, take_number(p), wide);
}

static operand take_exact(parser *p, int bytes) {
    const operand o = take_operand(p, bytes == 8);
    if (o.wide != (bytes == 8))
        refuse(p, "a register has the wrong width");
    return o;
}

static void take_address(parser *p, instruction *in) {
    expect(p, "[");
    int index;
    const symbol *s = find_symbol(p, &index);
    if (s && s->kind == SLOT)
        in->space = SPACE_CALL;
    in->address = take_operand(p, true);
    take(p, "+");
    in->offset = p->token[0] == ']' ? 0 : take_number(p);
    expect(p, "]");
}

static void take_values(parser *p, instruction *in) {
    const bool braces = take(p, "{");
    do
        in->operands[in->count++] = take_operand(p, in->bytes == 8);
    while (braces && in->count < 4 && take(p, ","));
    if (braces)
        expect(p, "}");
    for (int i = 0; i < in->count; i++)
        if (in->bytes == 8 && !in->operands[i].wide)
            refuse(p, "a register has the wrong width");
}

/* ---- Instructions ---------------------------------------------------------------------------- */

static const formula *need_formula(parser *p, const char *prefix, const char *rest) {
    char name[NAME_BYTES + 8];
    snprintf(name, sizeof name, "%s%s", prefix, rest);
    char *rounding = strstr(name, ".rn.");
    if (rounding)
        memmove(rounding, rounding + 3, strlen(rounding + 3) + 1);
    const formula *f = find_formula(name);
    if (!f)
        refuse(p, "the stand-in does not know '%s'", name);
    return f;
}

static void decode_unpack(parser *p, instruction *in, const char *type) {
    const formula *low = need_formula(p, "low", type);
    in->compute = low->compute;
    in->count = 2;
    in->operands[0] = take_exact(p, 4);
    expect(p, ",");
    const operand high = take_exact(p, 4);
    expect(p, "}");
    expect(p, ",");
    in->operands[1] = take_exact(p, low->bytes[1]);
    emit(p, in);
    in->compute = need_formula(p, "high", type)->compute;
    in->operands[0] = high;
}

static void decode_arithmetic(parser *p, instruction *in, const char *name) {
    const formula *f = need_formula(p, "", name);
    in->op = has(name, "selp") ? OP_SELECT : !strcmp(name, "and.pred") ? OP_BOTH : OP_COMPUTE;
    in->operands[in->count++] = take_exact(p, f->bytes[0]);
    expect(p, ",");
    if (take(p, "%globaltimer")) {
        in->op = OP_CLOCK;
        return;
    }
    const bool pack = take(p, "{");
    if (pack)
        f = need_formula(p, "pack", name + strlen("mov"));
    for (; in->count < 4 && f->bytes[in->count]; in->count++) {
        if (in->count > 1)
            expect(p, ",");
        in->operands[in->count] = take_exact(p, f->bytes[in->count]);
    }
    if (pack)
        expect(p, "}");
    in->compute = f->compute;
}

static void map_to_rank(lanes *d, const lanes *address, const lanes *rank, const lanes *unused) {
    (void)unused;
    for (int i = 0; i < WARP; i++)
        d->u32[i] = address->u32[i] % (1u << RANK_SHIFT) | (rank->u32[i] + 1) << RANK_SHIFT;
}

static void decode_cluster(parser *p, instruction *in, const char *name) {
    require_clusters(p);
    if (!strcmp(name, "mapa.shared::cluster.u32")) {
        decode_arithmetic(p, in, "add.u32"); /* which has the same operands */
        in->compute = map_to_rank;
    } else if (has(name, "barrier.cluster.arrive")) {
        in->op = OP_CLUSTER_ARRIVE;
        in->flags = has(name, "relaxed") ? 0 : RELEASE;
    } else if (has(name, "barrier.cluster.wait"))
        in->op = OP_CLUSTER_WAIT;
    else
        refuse(p, "the stand-in does not know '%s'", name);
}

static void decode_qualifiers(parser *p, instruction *in, const char *name) {
    in->space = has(name, "shared") ? SPACE_SHARED : has(name, "param") ? SPACE_PARAMETER : 0;
    if (has(name, "shared::cluster")) {
        require_clusters(p);
        in->space = SPACE_CLUSTER;
    }
    if (has(name, "local"))
        in->space = SPACE_LOCAL;
    in->bytes = (uint8_t)(strtol(strrchr(name, '.') + 2, NULL, 10) / 8);
    if (in->bytes < (in->space == SPACE_LOCAL ? 4 : 2) || in->bytes > 8 || has(name, "const"))
        refuse(p, "the stand-in does not know '%s'", name);
    if (has(name, "acquire") || has(name, "acq_rel"))
        in->flags |= STRONG | ACQUIRE;
    if (has(name, "release") || has(name, "acq_rel"))
        in->flags |= STRONG | RELEASE;
    if (has(name, "relaxed") || has(name, "volatile"))
        in->flags |= STRONG;
    if (has(name, "cta")) /* a block's scope orders nothing between blocks */
        in->flags &= ~(ACQUIRE | RELEASE);
    if (has(name, "nc"))
        in->flags |= READ_ONLY;
    p->kernel->narrow_shared |= strstr(name, ".shared") && in->bytes == 2;
}

static void decode_transfer(parser *p, instruction *in, const char *name) {
    decode_qualifiers(p, in, name);
    in->op = has(name, "ld") ? OP_LOAD : OP_STORE;
    (in->op == OP_LOAD ? take_values : take_address)(p, in);
    expect(p, ",");
    (in->op == OP_LOAD ? take_address : take_values)(p, in);
    if (in->count != (has(name, "v4") ? 4 : has(name, "v2") ? 2 : 1))
        refuse(p, "'%s' has %d values", name, in->count);
    if (has(name, "L2::cache_hint") && take(p, ","))
        take_operand(p, true);
}

static void decode_atomic(parser *p, instruction *in, const char *name) {
    decode_qualifiers(p, in, name);
    in->op = OP_ATOMIC;
    in->flags |= STRONG | (has(name, "exch") ? EXCHANGE : has(name, "inc") ? INCREMENT : 0);
    if ((!has(name, "add") && !(in->flags & (EXCHANGE | INCREMENT))) || strstr(name, ".f") ||
        in->space != SPACE_GLOBAL)
        refuse(p, "the stand-in does not know '%s'", name);
    if (has(name, "atom")) {
        in->operands[0] = take_exact(p, in->bytes);
        expect(p, ",");
    }
    take_address(p, in);
    expect(p, ",");
    in->operands[1] = take_exact(p, in->bytes);
    in->count = 2;
}

static operand take_slot(parser *p) {
    int index;
    const symbol *s = find_symbol(p, &index);
    if (!s || s->kind != SLOT)
        refuse(p, "'%s' is not a .param variable", p->token);
    advance(p);
    take(p, ",");
    return (operand){.slot = (uint32_t)s->value};
}

static void decode_call(parser *p, instruction *in) {
    enum { VALUE = 2, ARGUMENTS = 5 };
    const bool loads = take(p, "(");
    if (loads) {
        in->operands[VALUE] = take_slot(p);
        expect(p, ")");
        expect(p, ",");
    }
    in->op = OP_CALL;
    in->callee = find_callback(p->token);
    if (!in->callee)
        refuse(p, "undefined reference to '%s'", p->token);
    advance(p);
    expect(p, ",");
    expect(p, "(");
    for (int i = 0; i < ARGUMENTS; i++)
        if (i != VALUE || !loads)
            in->operands[i] = take_slot(p);
    expect(p, ")");
}

/* Its list must be the latest, and becomes a branch for each label. */
static void decode_switch(parser *p, instruction *in) {
    in->op = OP_SWITCH;
    in->operands[0] = take_exact(p, 4);
    in->target = p->target_count;
    expect(p, ",");
    take_label(p);
    emit(p, in);
    for (int i = 0; i < p->target_count; i++)
        emit(p, &(instruction){OP_BRANCH, .line = in->line, .target = p->targets[i]});
}

/* Returns false for a hint, which changes no result, and for what it has emitted itself. */
static bool decode_control(parser *p, instruction *in, const char *name) {
    if (!strcmp(name, "brx.idx.uni") && !in->guard.reg) {
        decode_switch(p, in);
        return false;
    }
    if (!strcmp(name, "vote.sync.any.pred")) {
        decode_arithmetic(p, in, "mov.pred");
        in->op = OP_VOTE;
        expect(p, ",");
        expect(p, "0xffffffff");
    } else if (has(name, "bra")) {
        in->uniform = has(name, "uni");
        in->op = OP_BRANCH;
        const symbol *label = take_label(p);
        in->target = (int)(label - p->symbols);
    } else if (has(name, "sync") && !has(name, "warp") && !has(name, "shfl")) {
        in->op = OP_BARRIER;
        expect(p, "0");
    } else if (has(name, "fence") || has(name, "membar")) {
        in->op = OP_FENCE;
        return !has(name, "cta");
    } else if (has(name, "ret") || has(name, "exit"))
        in->op = OP_EXIT;
    else if (has(name, "trap"))
        in->op = OP_TRAP;
    else if (!strcmp(name, "griddepcontrol.wait"))
        in->op = OP_AWAIT_GRID;
    else if (has(name, "discard")) {
        in->op = OP_DISCARD;
        take_address(p, in);
        expect(p, ",");
        expect(p, "128");
    } else if (!strcmp(name, "cp.async.bulk.prefetch.L2.global")) {
        in->op = OP_PREFETCH;
        take_address(p, in);
        expect(p, ",");
        in->operands[0] = take_exact(p, 4);
    } else if (has(name, "prefetch") || has(name, "nanosleep") || has(name, "griddepcontrol")) {
        while (p->token[0] && p->token[0] != ';')
            advance(p);
        return false;
    } else if (has(name, "createpolicy")) {
        in->operands[0] = take_exact(p, 8);
        in->compute = find_formula("mov.b64")->compute;
        in->count = 2;
        while (p->token[0] && p->token[0] != ';')
            advance(p);
    } else
        decode_arithmetic(p, in, name);
    return true;
}

void decode_instruction(parser *p) {
    instruction in = {.line = p->line};
    if (take(p, "@")) {
        in.negated = take(p, "!");
        in.guard = take_exact(p, 4);
    }
    char name[NAME_BYTES];
    memcpy(name, p->token, sizeof name);
    advance(p);
    bool acts = true;
    if (!strncmp(name, "ld.", 3) || !strncmp(name, "st.", 3))
        decode_transfer(p, &in, name);
    else if (!strncmp(name, "atom.", 5) || !strncmp(name, "red.", 4))
        decode_atomic(p, &in, name);
    else if (has(name, "mapa") || has(name, "barrier.cluster"))
        decode_cluster(p, &in, name);
    else if (has(name, "call"))
        decode_call(p, &in);
    else if (has(name, "mov") && take(p, "{"))
        decode_unpack(p, &in, name + strlen("mov"));
    else
        acts = decode_control(p, &in, name);
    expect(p, ";");
    if (acts)
        emit(p, &in);
}

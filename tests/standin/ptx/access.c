/* Loads, stores, atomics and calls: their bounds, and what they would cost on a GPU. */
#include "machine.h"

#include <inttypes.h>
#include <string.h>

enum { SECTOR = 32, BANKS = 32, LINE = 128, PREFETCH_GRANULE = 16 };

static size_t width_of(const instruction *in) {
    if (in->op == OP_PREFETCH)
        return PREFETCH_GRANULE;
    return in->op == OP_DISCARD ? LINE : in->op == OP_ATOMIC ? in->bytes : in->bytes * in->count;
}

static void find_addresses(warp *w, const instruction *in, mask active, uint64_t *addresses) {
    require_set(w, in, in->address, active, "address");
    const lanes *base = value_of(w, in->address);
    if (in->address.wide)
        for (int i = 0; i < WARP; i++)
            addresses[i] = base->u64[i] + (uint64_t)in->offset;
    else
        for (int i = 0; i < WARP; i++)
            addresses[i] = base->u32[i] + (uint32_t)in->offset;
    const size_t width = width_of(in);
    FOR_LANES(lane, active)
        if (addresses[lane] & (width - 1))
            fault(w, in, lane, "address %#" PRIx64 " is not aligned to %zu bytes", addresses[lane],
                  width);
}

static inline uint64_t read_bytes(const unsigned char *at, int bytes) {
    return bytes == 4 ? *(uint32_t *)at : bytes == 8 ? *(uint64_t *)at : *(uint16_t *)at;
}

static inline void write_bytes(unsigned char *at, int bytes, uint64_t value) {
    if (bytes == 4)
        *(uint32_t *)at = (uint32_t)value;
    else if (bytes == 8)
        *(uint64_t *)at = value;
    else
        *(uint16_t *)at = (uint16_t)value;
}

/* Moves the instruction's values between registers and each lane's place in the host's memory. */
static void transfer(warp *w, const instruction *in, mask active, unsigned char *const *places) {
    const int bytes = in->bytes;
    for (int i = 0, at = 0; i < in->count; i++, at += bytes) {
        lanes *v = value_of(w, in->operands[i]);
        const bool wide = in->operands[i].wide;
        if (in->op == OP_STORE)
            FOR_LANES(lane, active)
                write_bytes(places[lane] + at, bytes, wide ? v->u64[lane] : v->u32[lane]);
        else if (wide)
            FOR_LANES(lane, active)
                v->u64[lane] = read_bytes(places[lane] + at, bytes);
        else
            FOR_LANES(lane, active)
                v->u32[lane] = (uint32_t)read_bytes(places[lane] + at, bytes);
    }
}

/* ---- Parameters ------------------------------------------------------------------------------ */

static void access_parameters(warp *w, const instruction *in, mask active, const uint64_t *at) {
    const grid *g = w->block->grid;
    const bool slot = in->space == SPACE_CALL;
    const size_t size = slot ? sizeof *w->slots : (size_t)g->kernel->parameter_bytes;
    unsigned char *places[WARP];
    FOR_LANES(lane, active) {
        if (at[lane] >= size || at[lane] + width_of(in) > size)
            fault(w, in, lane, "byte %" PRIu64 " is outside %zu of parameters", at[lane], size);
        places[lane] = (slot ? w->slots[lane] : g->launch->parameters) + at[lane];
    }
    transfer(w, in, active, places);
    for (int i = 0; i < in->count; i++)
        if (in->op == OP_LOAD)
            note_written(w, in->operands[i], active, active, 0);
        else
            require_set(w, in, in->operands[i], active, "argument");
}

/* ---- Local memory ---------------------------------------------------------------------------- */

/* Part 1 of a register is its upper half. */
static void move_word(const instruction *in, mask active, local_word *word, lanes *v, bool wide,
                      int part) {
    if (in->op == OP_STORE)
        for (int i = 0; i < WARP; i++) {
            const uint32_t value = wide ? (uint32_t)(v->u64[i] >> 32 * part) : v->u32[i];
            word->u32[i] = active >> i & 1 ? value : word->u32[i];
        }
    else if (wide)
        for (int i = 0; i < WARP; i++) {
            const uint64_t value = part ? v->u64[i] | (uint64_t)word->u32[i] << 32 : word->u32[i];
            v->u64[i] = active >> i & 1 ? value : v->u64[i];
        }
    else
        for (int i = 0; i < WARP; i++)
            v->u32[i] = active >> i & 1 ? word->u32[i] : v->u32[i];
}

/* One value, at the same address in every lane. */
static void access_local(warp *w, const instruction *in, mask active) {
    const uint32_t at = uniform_value(w, in, in->address, active, "address") + (uint32_t)in->offset;
    const int bytes = w->block->grid->kernel->local_bytes;
    if (in->count != 1 || at % in->bytes || (int64_t)at + in->bytes > bytes)
        fault(w, in, (unsigned)__builtin_ctz(active),
              "byte %u of %d of local memory is outside it, misaligned or a vector's", at, bytes);
    const operand o = in->operands[0];
    validity found = {~0u, 0};
    for (int part = 0; part < in->bytes / 4; part++) {
        local_word *word = &w->local[at / 4 + (unsigned)part];
        validity *v = &word->validity;
        move_word(in, active, word, value_of(w, o), o.wide, part);
        if (in->op == OP_STORE)
            *v = (validity){(v->set & ~active) | (w->validity[o.reg].set & active),
                            origin_of(w, in, o)};
        found = (validity){found.set & v->set, v->origin ? v->origin : in->line};
    }
    if (in->op == OP_LOAD)
        note_written(w, o, active, found.set, found.origin);
}

/* ---- Shared memory --------------------------------------------------------------------------- */

/* One pass serves 128 bytes: 32 lanes of 4 bytes, or fewer wider ones. Lanes of a pass that want
 * different words of one bank each cost another. */
static int count_conflicts(const uint64_t *addresses, mask active, size_t width) {
    const unsigned size = width < 4 ? 4 : (unsigned)width, group = LINE / size;
    const int shift = __builtin_ctz(size);
    int conflicts = 0;
    for (unsigned first = 0; first < WARP; first += group) {
        mask in_bank[BANKS] = {0};
        int worst = 1;
        FOR_LANES(lane, active & ~0u >> (WARP - group) << first) {
            const uint64_t word = addresses[lane] >> shift;
            mask *rivals = &in_bank[word & (group - 1)];
            int rank = 1;
            FOR_LANES(rival, *rivals)
                rank = rank && addresses[rival] >> shift != word ? rank + 1 : 0;
            *rivals |= (mask)(rank > 0) << lane;
            worst = rank > worst ? rank : worst;
        }
        conflicts += worst - 1;
    }
    return conflicts;
}

/* A vector with some unset part is checked an element at a time, so that the rest stays good. */
static void check_elements(warp *w, const instruction *in, mask active, block *const *owners,
                           const uint64_t *addresses) {
    for (int i = 0; i < in->count; i++) {
        const operand o = in->operands[i];
        const mask stored = in->op == OP_STORE ? w->validity[o.reg].set : ~0u;
        mask set = active;
        int origin = 0;
        FOR_LANES(lane, active) {
            const int found = check_shared(w, in, lane, owners[lane],
                                           addresses[lane] - SHARED_BASE + (size_t)i * in->bytes,
                                           in->bytes, stored >> lane & 1 ? 0 : origin_of(w, in, o));
            set &= ~((mask)(found != 0) << lane);
            origin = found ? found : origin;
        }
        if (in->op == OP_LOAD)
            note_written(w, o, active, set, origin);
    }
}

static void access_shared(warp *w, const instruction *in, mask active, uint64_t *addresses) {
    const grid *g = w->block->grid;
    const size_t width = width_of(in);
    unsigned char *places[WARP];
    block *owners[WARP];
    FOR_LANES(lane, active) {
        owners[lane] = w->block;
        if (in->space == SPACE_CLUSTER && addresses[lane] >> RANK_SHIFT) {
            owners[lane] = visit_block(w, in, lane, (unsigned)(addresses[lane] >> RANK_SHIFT) - 1);
            addresses[lane] %= 1u << RANK_SHIFT;
        }
        const uint64_t at = addresses[lane] - SHARED_BASE;
        if (at >= g->shared_bytes || at + width > g->shared_bytes)
            fault(w, in, lane, "byte %" PRId64 " is outside %u of shared memory", (int64_t)at,
                  g->shared_bytes);
        places[lane] = owners[lane]->shared + at;
    }
    check_elements(w, in, active, owners, addresses);
    transfer(w, in, active, places);
    g->counts->shared_accesses++;
    g->counts->bank_conflicts += count_conflicts(addresses, active, width);
}

/* ---- Global memory --------------------------------------------------------------------------- */

static allocation *locate(warp *w, const instruction *in, unsigned lane, uint64_t address,
                          allocation *likely) {
    allocation *a = likely;
    if (!a || address - a->address >= a->bytes) {
        a = find_allocation(address);
        if (!a)
            fault(w, in, lane, "address %#" PRIx64 " is outside every global array", address);
        if (!can_reach(w->block->grid->launch->context, a))
            fault(w, in, lane, "address %#" PRIx64 " belongs to another context", address);
        if (in->bytes == 2)
            refine(a);
    }
    if (address - a->address + width_of(in) > a->bytes)
        fault(w, in, lane, "%zu bytes at %" PRIu64 " are outside a global array of %zu",
              width_of(in), address - a->address, a->bytes);
    return a;
}

static void apply_atomic(warp *w, const instruction *in, unsigned lane, unsigned char *place) {
    const lanes *argument = value_of(w, in->operands[1]);
    const uint64_t x = in->bytes == 8 ? argument->u64[lane] : argument->u32[lane];
    const uint64_t old = read_bytes(place, in->bytes);
    write_bytes(place, in->bytes,
                in->flags & EXCHANGE    ? x
                : in->flags & INCREMENT ? (old >= x ? 0 : old + 1)
                                        : old + x);
    if (!in->operands[0].reg)
        return;
    if (in->bytes == 8)
        value_of(w, in->operands[0])->u64[lane] = old;
    else
        value_of(w, in->operands[0])->u32[lane] = (uint32_t)old;
    note_written(w, in->operands[0], 1u << lane, ~0u, 0);
}

typedef struct sector_set {
    uint64_t sectors[WARP];
    int count;
} sector_set;

static void count_sector(grid *g, const instruction *in, allocation *a, uint64_t address,
                         sector_set *met) {
    for (int i = met->count; i-- > 0;)
        if (met->sectors[i] == address / SECTOR)
            return;
    met->sectors[met->count++] = address / SECTOR;
    ++*(in->op == OP_LOAD ? &a->traffic.read : &a->traffic.written);
    ++*(in->op == OP_LOAD ? &g->counts->sectors.read : &g->counts->sectors.written);
}

static void access_global(warp *w, const instruction *in, mask active, const uint64_t *addresses) {
    grid *g = w->block->grid;
    if (in->op != OP_LOAD) {
        for (int i = 0; i < in->count; i++)
            if (in->op == OP_STORE || i == 1)
                require_set(w, in, in->operands[i], active, "value");
        g->idle_turns = 0;
    }
    unsigned char *places[WARP];
    allocation *a = NULL;
    sector_set met = {.count = 0};
    mask set = 0;
    FOR_LANES(lane, active) {
        a = locate(w, in, lane, addresses[lane], a);
        const size_t at = addresses[lane] - a->address;
        places[lane] = a->data + at;
        set |= (mask)check_global(w, in, lane, a, at, width_of(in)) << lane;
        if (in->op == OP_ATOMIC && !(set >> lane & 1) && !(in->flags & EXCHANGE))
            fault(w, in, lane, "an atomic operation meets unset memory");
        if (in->op == OP_ATOMIC)
            apply_atomic(w, in, lane, places[lane]);
        if (in->flags & STRONG)
            synchronize(w, in, lane, addresses[lane]);
        else if (in->op != OP_DISCARD)
            count_sector(g, in, a, addresses[lane], &met);
    }
    if (in->op == OP_LOAD || in->op == OP_STORE)
        transfer(w, in, active, places);
    for (int i = 0; in->op == OP_LOAD && i < in->count; i++) {
        mask element_set = set;
        FOR_LANES(lane, active & ~set) {
            a = locate(w, in, lane, addresses[lane], a);
            const size_t at = addresses[lane] - a->address + (size_t)i * in->bytes;
            element_set |= (mask)check_global(w, in, lane, a, at, in->bytes) << lane;
        }
        note_written(w, in->operands[i], active, element_set, in->line);
    }
}

/* It changes nothing, but must keep to one array. */
static void prefetch(warp *w, const instruction *in, mask active, const uint64_t *addresses) {
    require_set(w, in, in->operands[0], active, "size");
    FOR_LANES(lane, active) {
        const uint32_t bytes = value_of(w, in->operands[0])->u32[lane];
        const allocation *a = locate(w, in, lane, addresses[lane], NULL);
        if (bytes % PREFETCH_GRANULE || addresses[lane] - a->address + bytes > a->bytes)
            fault(w, in, lane, "a prefetch of %u bytes is ragged, or leaves its array", bytes);
        w->block->grid->counts->prefetched_bytes += bytes;
    }
}

static bool is_broadcast(mask active, const uint64_t *addresses) {
    mask same = 0;
    for (int i = 0; i < WARP; i++)
        same |= (mask)(addresses[i] == addresses[0]) << i;
    return active & 1 && !(active & ~same);
}

/* Of read-only data, lane 0 reads for all. An interpreter fetches each instruction so. */
static void broadcast(warp *w, const instruction *in, mask active, const uint64_t *addresses) {
    access_global(w, in, 1, addresses);
    for (const operand *o = in->operands; o < in->operands + in->count; o++) {
        lanes *v = value_of(w, *o);
        const uint64_t first = o->wide ? v->u64[0] : v->u32[0];
        if (o->wide)
            for (int i = 0; i < WARP; i++)
                v->u64[i] = active >> i & 1 ? first : v->u64[i];
        else
            for (int i = 0; i < WARP; i++)
                v->u32[i] = active >> i & 1 ? (uint32_t)first : v->u32[i];
        note_written(w, *o, active, w->validity[o->reg].set & 1 ? active : 0, in->line);
    }
}

void access_memory(warp *w, const instruction *in, mask active) {
    if (in->space == SPACE_LOCAL) {
        access_local(w, in, active);
        return;
    }
    uint64_t addresses[WARP];
    find_addresses(w, in, active, addresses);
    w->polled |= in->flags & STRONG;
    if (in->op == OP_PREFETCH)
        prefetch(w, in, active, addresses);
    else if (in->space == SPACE_GLOBAL && in->flags & READ_ONLY && is_broadcast(active, addresses))
        broadcast(w, in, active, addresses);
    else if (in->space == SPACE_GLOBAL)
        access_global(w, in, active, addresses);
    else if (in->space == SPACE_SHARED || in->space == SPACE_CLUSTER)
        access_shared(w, in, active, addresses);
    else
        access_parameters(w, in, active, addresses);
}

/* ---- Callbacks ------------------------------------------------------------------------------- */

/* What a callback does is not watched, so all of an array that it is given counts as set. */
static void *expose(const warp *w, uint64_t address) {
    const uint64_t in_shared = address - SHARED_WINDOW - SHARED_BASE;
    if (in_shared <= w->block->grid->shared_bytes)
        return w->block->shared + in_shared;
    return standin_expose((void *)address);
}

void call_back(warp *w, const instruction *in, mask active) {
    enum { DATA, OFFSET, VALUE, INFO, SHARED, ARGUMENTS };
    FOR_LANES(lane, active) {
        if (!w->may_touch)
            fault(w, in, lane, "an early launch calls back before griddepcontrol.wait");
        uint64_t x[ARGUMENTS];
        for (int i = 0; i < ARGUMENTS; i++)
            x[i] = read_bytes(w->slots[lane] + in->operands[i].slot, sizeof *x);
        in->callee(expose(w, x[DATA]), x[OFFSET], w->slots[lane] + in->operands[VALUE].slot,
                   expose(w, x[INFO]), expose(w, x[SHARED]));
    }
}

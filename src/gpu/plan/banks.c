/* A tile's layout in shared memory.
 *
 * The lanes that go to shared memory together must fall in different banks, and
 * each stage gives its lanes another set of digits. No one rule of padding suits every list of
 * radices, so we replay a few warps of each stage and pad where that helps. */
#include "base/arith.h"
#include "gpu/plan/search.h"

#define MOST_LANES (WB_MAX_BANK_BYTES / 8)
#define SAMPLES 4
#define MOST_PATTERNS 12

/* The digits of some lanes of one stage, with its threads in the order of one port. */
typedef struct pattern {
    uint8_t digits[SAMPLES * MOST_LANES][WB_MAX_DIGITS];
    int lanes[SAMPLES];
} pattern;

typedef struct layout {
    const wb_pass *pass;
    int banks, most_entries;
    int sizes[WB_MAX_DIGITS];
    int stage_count; /* the first so many are replayed, and stand for the rest */
    pattern patterns[MOST_PATTERNS][2];
} layout;

static bool is_inner(const wb_tile *tile, int stage) {
    return stage > 0 && stage < tile->stage_count - 1 && tile->stages[stage].flow != WB_ROUND;
}

static void replay(const layout *l, int stage, int port, pattern *p) {
    const wb_tile *tile = &l->pass->tile;
    /* The lanes of a pair meet at one entry. */
    const int count = wb_butterfly_count(l->pass, tile, stage) >>
                      wb_is_paired(l->pass, tile, tile->stages[stage].digit);
    const int groups = (int)wb_ceil_div(count, l->banks);
    for (int s = 0; s < SAMPLES; s++) {
        const int first = (s * (groups / SAMPLES | 1)) % groups * l->banks;
        p->lanes[s] = (int)wb_min(l->banks, count - first);
        for (int lane = 0; lane < p->lanes[s]; lane++)
            for (int i = 0, id = first + lane; i < tile->digit_count; i++) {
                const int digit = tile->orders[port][i];
                const int range = wb_digit_range(l->pass, tile, stage, digit);
                p->digits[s * MOST_LANES + lane][digit] = (uint8_t)(id % range);
                id /= range;
            }
    }
}

static int wavefronts(const layout *l, const pattern *p, const uint8_t *strides) {
    int total = 0;
    for (int s = 0; s < SAMPLES; s++) {
        int hits[MOST_LANES] = {0}, most = 0;
        for (int lane = 0; lane < p->lanes[s]; lane++) {
            int entry = 0;
            for (int i = 0; i < l->pass->tile.digit_count; i++)
                entry += p->digits[s * MOST_LANES + lane][i] * strides[i];
            const int met = ++hits[entry & (l->banks - 1)];
            most = met > most ? met : most;
        }
        total += most;
    }
    return total;
}

/* Nests the digits in the order of `port`, with `pads` after each, and rates the result: by its
 * conflicts first and by its size second. Inner stages take the better order of threads. */
static int64_t arrange(const layout *l, int port, const int *pads, wb_tile *tile) {
    uint8_t strides[WB_MAX_DIGITS];
    int entries = 1;
    for (int i = 0; i < tile->digit_count; i++) {
        const int digit = tile->orders[port][i];
        tile->digits[digit].stride = entries + pads[i];
        strides[digit] = (uint8_t)(entries + pads[i]);
        entries = (entries + pads[i]) * l->sizes[digit];
    }
    tile->shared_bytes = entries * wb_complex_bytes(l->pass);
    if (entries > l->most_entries)
        return INT64_MAX;
    int64_t conflicts = 0;
    for (int s = 0; s < l->stage_count; s++) {
        int cost = wavefronts(l, &l->patterns[s][0], strides);
        if (is_inner(tile, s)) {
            const int other = cost > SAMPLES ? wavefronts(l, &l->patterns[s][1], strides) : cost;
            tile->stages[s].port = (int8_t)(other >= cost               ? WB_SOURCE
                                            : l->pass->flow == WB_ROUND ? WB_TURN
                                                                        : WB_TARGET);
            cost = 2 * (int)wb_min(cost, other) - SAMPLES;
        }
        conflicts += cost - SAMPLES;
    }
    return conflicts << 32 | entries;
}

/* Changes one pad at a time for as long as that helps. */
static int64_t descend(const layout *l, int port, wb_tile *tile) {
    int pads[WB_MAX_DIGITS] = {0};
    int64_t best = arrange(l, port, pads, tile);
    for (bool improved = true; improved && best >> 32 != 0;) {
        improved = false;
        for (int i = tile->digit_count - 1; i > 0; i--) {
            int kept = pads[i];
            for (pads[i] = 0; pads[i] < l->banks; pads[i]++) {
                const int64_t rating = arrange(l, port, pads, tile);
                if (rating < best) {
                    best = rating;
                    kept = pads[i];
                    improved = true;
                }
            }
            pads[i] = kept;
        }
    }
    return arrange(l, port, pads, tile);
}

void wb_lay_out_tile(const wb_machine *machine, wb_pass *pass, int most_bytes) {
    wb_tile *tile = &pass->tile;
    if (tile->stage_count == 1)
        return;
    const int other_port = pass->flow == WB_ROUND ? WB_TURN : WB_TARGET;
    layout l = {.pass = pass,
                .banks = machine->bank_bytes / wb_complex_bytes(pass),
                .most_entries = most_bytes / wb_complex_bytes(pass),
                .stage_count = (int)wb_min(tile->stage_count, MOST_PATTERNS)};
    for (int i = 0; i < tile->digit_count; i++) {
        l.sizes[i] = wb_held_extent(tile, i);
        for (int s = 0; s < tile->stage_count; s++)
            l.sizes[i] = (int)wb_max(l.sizes[i], wb_digit_range(pass, tile, s, i));
    }
    for (int s = 0; s < l.stage_count; s++) {
        replay(&l, s, tile->stages[s].port, &l.patterns[s][0]);
        if (is_inner(tile, s))
            replay(&l, s, other_port, &l.patterns[s][1]);
    }
    wb_tile first = *tile, second = *tile;
    const int64_t rating = descend(&l, WB_SOURCE, &first);
    *tile = rating >> 32 != 0 && descend(&l, other_port, &second) < rating ? second : first;
}

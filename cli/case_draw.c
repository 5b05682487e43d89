/* Fresh cases from the benchmark's families, to show the speed on sizes that nobody tuned for. */
#include "case_list.h"

#include "numbers.h"

#include <math.h>

typedef enum lengths { POW2, SMOOTH, ROUGH, PRIME, ANY } lengths;

typedef struct family {
    const char *name;
    lengths lengths;
    int rank;
    double least, most; /* the range of one axis, sampled evenly in its logarithm */
    double real;        /* the share of real transforms */
    double bytes;       /* the batch fills this much input; 0 means one transform */
    case_layout layout;
    double doubles; /* the share of double precision */
    double octaves; /* the batch may fall this far short of `bytes` */
} family;

#define MIB 1048576.0

static const family gpu_families[] = {
    {"pow2", POW2, 1, 8, 16384, 0, 512 * MIB, LAYOUT_PACKED, 0.3, 0},
    {"smooth", SMOOTH, 1, 48, 16000, 0, 512 * MIB, LAYOUT_PACKED, 0.3, 0},
    {"long", SMOOTH, 1, 2e4, 16e6, 0, 512 * MIB, LAYOUT_PACKED, 0.3, 0},
    {"rough", ROUGH, 1, 128, 14000, 0, 512 * MIB, LAYOUT_PACKED, 0.3, 0},
    {"prime", PRIME, 1, 17, 1e6, 0, 512 * MIB, LAYOUT_PACKED, 0.3, 0},
    {"real", SMOOTH, 1, 64, 1e6, 1, 512 * MIB, LAYOUT_PACKED, 0.3, 0},
    {"2d", SMOOTH, 2, 32, 4096, 0.4, 512 * MIB, LAYOUT_PACKED, 0.3, 0},
    {"3d", SMOOTH, 3, 16, 320, 0.3, 512 * MIB, LAYOUT_PACKED, 0.3, 0},
    {"columns", SMOOTH, 1, 64, 16384, 0.2, 512 * MIB, LAYOUT_COLUMNS, 0.3, 0},
};

static const family cpu_families[] = {
    {"pow2", POW2, 1, 64, 8192, 0, 0, LAYOUT_PACKED, 0.3, 0},
    {"long", SMOOTH, 1, 5e4, 1e6, 0, 0, LAYOUT_PACKED, 0.3, 0},
    {"smooth", SMOOTH, 1, 100, 5e4, 0, 0, LAYOUT_PACKED, 0.3, 0},
    {"prime", PRIME, 1, 100, 2e4, 0, 0, LAYOUT_PACKED, 0.3, 0},
    {"real", SMOOTH, 1, 256, 1e6, 1, 0, LAYOUT_PACKED, 0.3, 0},
    {"batch", SMOOTH, 1, 16, 1024, 0, MIB / 4, LAYOUT_PACKED, 0.3, 0},
    {"2d", SMOOTH, 2, 64, 1500, 0.3, 0, LAYOUT_PACKED, 0.3, 0},
    {"3d", SMOOTH, 3, 32, 128, 0.3, 0, LAYOUT_PACKED, 0.3, 0},
    {"columns", SMOOTH, 1, 64, 1024, 0, MIB, LAYOUT_COLUMNS, 0.3, 0},
};

/* The fields of bench/apps.tsv, with the ranks, sizes and types that their cases have there. */
static const family app_families[] = {
    {"md", SMOOTH, 3, 48, 280, 1, 0, LAYOUT_PACKED, 0, 0},
    {"dft", SMOOTH, 3, 45, 240, 0, 400 * MIB, LAYOUT_IN_PLACE, 1, 3},
    {"cryoem", SMOOTH, 2, 128, 6000, 1, 768 * MIB, LAYOUT_PACKED, 0, 3},
    {"ptycho", POW2, 2, 64, 1024, 0, 512 * MIB, LAYOUT_IN_PLACE, 0, 3},
    {"mri", SMOOTH, 2, 192, 768, 0, 64 * MIB, LAYOUT_PACKED, 0, 4},
    {"radar", POW2, 1, 256, 4096, 0, 256 * MIB, LAYOUT_COLUMNS, 0, 3},
    {"5g", POW2, 1, 512, 4096, 0, 32 * MIB, LAYOUT_PACKED, 0, 5},
    {"radio", POW2, 2, 2048, 8192, 0, 0, LAYOUT_IN_PLACE, 0, 0},
    {"pulsar", POW2, 1, 0x1p22, 0x1p27, 1, 0, LAYOUT_PACKED, 0, 0},
    {"gw", POW2, 1, 0x1p18, 0x1p22, 0, 512 * MIB, LAYOUT_PACKED, 0, 3},
    {"audio", SMOOTH, 1, 256, 4096, 1, 256 * MIB, LAYOUT_PACKED, 0, 6},
    {"fno", ANY, 2, 64, 450, 1, 128 * MIB, LAYOUT_PACKED, 0, 3},
    {"vision", SMOOTH, 2, 56, 300, 1, 96 * MIB, LAYOUT_PACKED, 0, 3},
    {"longconv", SMOOTH, 1, 8192, 1e6, 1, 512 * MIB, LAYOUT_PACKED, 0, 2},
    {"turbulence", SMOOTH, 3, 128, 400, 1, 1024 * MIB, LAYOUT_PACKED, 1, 4},
    {"cosmology", SMOOTH, 3, 128, 640, 1, 0, LAYOUT_PACKED, 0.2, 0},
};

static double uniform(uint64_t *state) { return (double)(scramble((*state)++) >> 11) * 0x1p-53; }

static int64_t largest_factor(int64_t n) {
    for (int64_t p = 2; p * p <= n; p++)
        while (n % p == 0 && n > p)
            n /= p;
    return n;
}

static bool is_of(lengths sort, int64_t n) {
    if (sort == SMOOTH) {
        for (int p = 2; p <= 7; p++)
            while (n % p == 0)
                n /= p;
        return n == 1;
    }
    const int64_t p = largest_factor(n);
    return sort == PRIME ? p == n : p > 7 && p <= 127 && p < n;
}

static int64_t draw_length(const family *f, double centre, uint64_t *state) {
    /* The axes of one case lie within a factor of two of each other, as those of real grids do. */
    const double target = fmax(f->least, centre * exp2(-uniform(state) * (f->rank > 1)));
    if (f->lengths == POW2)
        return INT64_C(1) << lround(log2(target));
    int64_t n = llround(target);
    while (f->lengths != ANY && !is_of(f->lengths, n))
        n++;
    return n;
}

static fft_case draw_case(const family *f, uint64_t *state) {
    fft_case c = {.rank = f->rank, .layout = f->layout, .batch = 1};
    snprintf(c.family, sizeof c.family, "%s", f->name);
    if (uniform(state) < f->real)
        c.kind = uniform(state) < 0.6 ? WINGBEAT_R2C : WINGBEAT_C2R;
    c.precision = uniform(state) < f->doubles ? WINGBEAT_F64 : WINGBEAT_F32;
    const double centre = f->least * pow(f->most / f->least, uniform(state));
    for (int a = 0; a < c.rank; a++)
        c.shape[a] = draw_length(f, centre, state);
    const double bytes = f->octaves > 0 ? f->bytes * exp2(-f->octaves * uniform(state)) : f->bytes;
    c.batch = (int64_t)fmax(1, bytes / (double)case_input(&c).bytes);
    return c;
}

void case_list_draw(case_list *list, int count, uint64_t seed, bool gpu, const char *families) {
    const family *table = gpu ? gpu_families : cpu_families;
    const family *chosen[COUNT(gpu_families) + COUNT(cpu_families) + COUNT(app_families)];
    int choices = 0;
    for (int i = 0; i < (gpu ? COUNT(gpu_families) : COUNT(cpu_families)); i++)
        if (family_is_among(table[i].name, families))
            chosen[choices++] = &table[i];
    for (const family *f = app_families; families && f < app_families + COUNT(app_families); f++)
        if (family_is_among(f->name, families) || family_is_among("apps", families))
            chosen[choices++] = f;
    uint64_t state = scramble(seed);
    for (int i = 0; choices > 0 && i < count; i++) {
        const fft_case c = draw_case(chosen[i % choices], &state);
        case_list_add(list, &c);
    }
}

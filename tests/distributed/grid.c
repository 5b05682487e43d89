#include "grid.h"

#include <fftw3.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int64_t points_from(const grid *g, int first_axis) {
    int64_t points = 1;
    for (int a = first_axis; a < g->axes; a++)
        points *= g->shape[a];
    return points;
}

void grid_fill(grid *g) {
    const int64_t all = points_from(g, 0);
    g->signal = calloc((size_t)all, sizeof *g->signal);
    g->spectrum = calloc((size_t)all, sizeof *g->spectrum);
    rng r = {(uint64_t)all};
    for (int64_t i = 0; i < all; i++) {
        g->signal[i][0] = (float)rng_signed(&r);
        g->signal[i][1] = g->real ? 0 : (float)rng_signed(&r);
    }
    int n[GRID_AXES];
    for (int a = 0; a < g->axes; a++)
        n[a] = (int)g->shape[a];
    const int each = (int)points_from(g, g->batch_rank);
    fftwl_plan plan = fftwl_plan_many_dft(g->axes - g->batch_rank, n + g->batch_rank,
                                          (int)(all / each), g->signal, NULL, 1, each, g->spectrum,
                                          NULL, 1, each, FFTW_FORWARD, FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

void grid_free(grid *g) {
    free(g->signal);
    free(g->spectrum);
}

static int numbers_of(const grid *g, content what) { return g->real && what != SPECTRUM ? 1 : 2; }

size_t grid_element(const grid *g, content what) {
    return (size_t)numbers_of(g, what) * (g->wide ? sizeof(double) : sizeof(float));
}

void part_pack(const grid *g, part *p, int64_t padding) {
    int64_t stride = 1;
    for (int a = g->axes - 1; a >= 0; a--, padding = 0) {
        p->strides[a] = stride;
        stride *= p->upper[a] - p->lower[a] + padding;
    }
}

static int64_t real_padding(const grid *g, content what) {
    return numbers_of(g, what) == 1 ? 2 - g->shape[g->axes - 1] % 2 : 0;
}

part grid_slab(const grid *g, content what, int axis, int index, int count) {
    part p = {0};
    memcpy(p.upper, g->shape, sizeof p.upper);
    if (g->real && what == SPECTRUM)
        p.upper[g->axes - 1] = p.upper[g->axes - 1] / 2 + 1;
    const int64_t length = p.upper[axis];
    p.upper[axis] = 0;
    for (int i = 0; i <= index; i++) {
        p.lower[axis] = p.upper[axis];
        p.upper[axis] += length / count + (i < length % count);
    }
    part_pack(g, &p, real_padding(g, what));
    return p;
}

part grid_whole(const grid *g, content what) { return grid_slab(g, what, 0, 0, 1); }

static void pack_by_columns(const grid *g, part *p) {
    p->strides[0] = 1;
    for (int a = 1; a < g->axes; a++)
        p->strides[a] = p->strides[a - 1] * (p->upper[a - 1] - p->lower[a - 1]);
}

/* Cutting only some axes gives slabs and pencils as well as bricks. */
void grid_tile(const grid *g, content what, rng *r, int count, part *parts) {
    const int64_t cut_axes = rng_range(r, 1, (1 << g->axes) - 1);
    parts[0] = grid_whole(g, what);
    for (int i = 1; i < count; i++) {
        int64_t axis;
        do
            axis = rng_range(r, 0, g->axes - 1);
        while (!(cut_axes >> axis & 1));
        part *old = &parts[rng_range(r, 0, i - 1)];
        parts[i] = *old;
        const int64_t at = rng_range(r, old->lower[axis], old->upper[axis]);
        if (rng_one_in(r, 2))
            old->upper[axis] = parts[i].lower[axis] = at;
        else
            old->lower[axis] = parts[i].upper[axis] = at;
    }
    const bool padded = rng_one_in(r, 2), spaced = rng_one_in(r, 6), mixed = rng_one_in(r, 4);
    for (part *p = parts; p < parts + count; p++) {
        part_pack(g, p, padded ? real_padding(g, what) : rng_range(r, 0, 3));
        if (mixed && rng_one_in(r, 2))
            pack_by_columns(g, p);
        for (int a = 0; a < g->axes && spaced; a++)
            p->strides[a] *= 2;
    }
}

static int64_t part_points(const grid *g, const part *p) {
    int64_t points = 1;
    for (int a = 0; a < g->axes; a++)
        points *= p->upper[a] - p->lower[a];
    return points;
}

size_t part_bytes(const grid *g, content what, const part *p) {
    int64_t room = 0;
    for (int a = 0; a < g->axes && part_points(g, p) > 0; a++)
        if (room < (p->upper[a] - p->lower[a]) * p->strides[a])
            room = (p->upper[a] - p->lower[a]) * p->strides[a];
    return (size_t)room * grid_element(g, what);
}

/* The i-th real number of a part: its value, and its index in memory. */
static long double number_at(const grid *g, content what, const part *p, int64_t i,
                             int64_t *index) {
    const int numbers = numbers_of(g, what), component = (int)(i % numbers);
    int64_t point = 0, offset = 0;
    i /= numbers;
    for (int a = g->axes - 1; a >= 0; a--) {
        const int64_t length = p->upper[a] - p->lower[a];
        point += (p->lower[a] + i % length) * points_from(g, a + 1);
        offset += i % length * p->strides[a];
        i /= length;
    }
    *index = offset * numbers + component;
    const int64_t scale = what == SCALED_SIGNAL ? points_from(g, g->batch_rank) : 1;
    return (what == SPECTRUM ? g->spectrum : g->signal)[point][component] * (long double)scale;
}

static void copy(void *to, const void *from, size_t bytes) {
    const bool host = wingbeat_locate(to) == WINGBEAT_LOCATION_HOST &&
                      wingbeat_locate(from) == WINGBEAT_LOCATION_HOST;
    const wingbeat_device device = host ? WINGBEAT_DEVICE_CPU : WINGBEAT_DEVICE_CUDA;
    if (wingbeat_copy(device, to, from, bytes, NULL) || wingbeat_synchronize(device, NULL)) {
        fprintf(stderr, "%s\n", wingbeat_last_error());
        abort();
    }
}

/* The gaps get NaNs, which spread if they are ever read. */
void part_store(const grid *g, content what, const part *p, void *memory) {
    const size_t bytes = part_bytes(g, what, p);
    void *host = memset(malloc(bytes + 1), 0xff, bytes);
    for (int64_t i = 0, index; i < part_points(g, p) * numbers_of(g, what); i++) {
        const long double value = number_at(g, what, p, i, &index);
        if (g->wide)
            ((double *)host)[index] = (double)value;
        else
            ((float *)host)[index] = (float)value;
    }
    copy(memory, host, bytes);
    free(host);
}

/* Twenty roundings of a typical value: the largest of many errors is several times their mean. */
static double tolerance(const grid *g, content what) {
    const double size = (double)points_from(g, g->batch_rank);
    const double typical = what == SIGNAL ? 0 : what == SPECTRUM ? sqrt(size) : size;
    return 20 * (g->wide ? DBL_EPSILON : FLT_EPSILON) * typical;
}

bool part_holds(const grid *g, content what, const part *p, const void *memory) {
    const size_t bytes = part_bytes(g, what, p);
    void *host = malloc(bytes + 1);
    copy(host, memory, bytes);
    bool holds = true;
    for (int64_t i = 0, index; holds && i < part_points(g, p) * numbers_of(g, what); i++) {
        const long double expected = number_at(g, what, p, i, &index);
        const double found = g->wide ? ((double *)host)[index] : ((float *)host)[index];
        holds = fabsl(found - expected) <= tolerance(g, what);
        if (!holds)
            fprintf(stderr, "number %lld is %g, not %Lg\n", (long long)index, found, expected);
    }
    free(host);
    return holds;
}

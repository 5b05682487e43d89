/* A whole array and its transform in long double, against which any box of either is checked. */
#ifndef TESTS_SPREAD_GRID_H
#define TESTS_SPREAD_GRID_H

#include "support/rng.h"

#include <wingbeat.h>

#define GRID_AXES 4

typedef struct grid {
    int axes, batch_rank;
    int64_t shape[GRID_AXES];
    bool real, wide;
    long double (*signal)[2], (*spectrum)[2];
} grid;

/* What memory holds: the inverse transform of the spectrum is the signal times the size. */
typedef enum content { SIGNAL, SPECTRUM, SCALED_SIGNAL } content;

/* A box, and how it lies in memory. */
typedef struct part {
    int64_t lower[GRID_AXES], upper[GRID_AXES], strides[GRID_AXES];
} part;

/* Fills in the signal and the spectrum. The same grid gets the same ones in every process. */
void grid_fill(grid *g);
void grid_free(grid *g);

size_t grid_element(const grid *g, content what);

/* The whole array, or one of `count` slabs of it. Real rows are padded if they are whole. */
part grid_whole(const grid *g, content what);
part grid_slab(const grid *g, content what, int axis, int index, int count);

/* Row-major strides, with so many unused elements after each row. */
void part_pack(const grid *g, part *p, int64_t padding);

/* Random boxes that tile the array, some of them empty, with random strides. */
void grid_tile(const grid *g, content what, rng *r, int count, part *parts);

size_t part_bytes(const grid *g, content what, const part *p);

/* `memory` may be on any device. */
void part_store(const grid *g, content what, const part *p, void *memory);

/* Whether it holds that content within rounding. If not, says where it differs. */
bool part_holds(const grid *g, content what, const part *p, const void *memory);

#endif

/* Between the caller's layouts and our buffers. Nothing outside the caller's data is touched. */
#ifndef WB_CPU_KERNELS_MOVES_H
#define WB_CPU_KERNELS_MOVES_H

#include "cpu/kernels/vector.h"

INLINE void copy(wb_move m, bool storing) {
    for (int64_t k = 0; k < m.count / 2; k++, m.buffer += m.pitch, m.data += m.stride)
        for (int64_t j = 0; j < 2 * m.lines; j += REALS) {
            char *ours = m.buffer + j * REAL_BYTES, *theirs = m.data + j * REAL_BYTES;
            if (storing)
                store_up_to(theirs, load(ours), 2 * m.lines - j);
            else
                store(ours, load_up_to(theirs, 2 * m.lines - j));
        }
}

/* Up to a vector's worth of lines, and of reals from each. */
INLINE void transpose_square(wb_move m, int64_t lines, int64_t reals, bool storing) {
    vec v[LANES];
    UNROLLED for (int64_t l = 0; l < LANES; l++) {
        if (storing)
            v[l] = 2 * l < reals ? load(m.buffer + l * m.pitch) : splat(0);
        else
            v[l] = l < lines ? load_up_to(m.data + l * m.stride, reals) : splat(0);
    }
    transpose(v);
    UNROLLED for (int64_t l = 0; l < LANES; l++) {
        if (storing && l < lines)
            store_up_to(m.data + l * m.stride, v[l], reals);
        if (!storing && 2 * l < reals)
            store(m.buffer + l * m.pitch, v[l]);
    }
}

INLINE void transpose_lines(wb_move m, int64_t lines, bool storing) {
    for (; m.count >= REALS; m.count -= REALS, m.buffer += LANES * m.pitch, m.data += VECTOR_BYTES)
        transpose_square(m, lines, REALS, storing);
    if (m.count > 0)
        transpose_square(m, lines, m.count, storing);
}

INLINE void transpose_all(wb_move m, bool storing) {
    for (; m.lines >= LANES; m.lines -= LANES, m.buffer += VECTOR_BYTES, m.data += LANES * m.stride)
        transpose_lines(m, LANES, storing);
    if (m.lines > 0)
        transpose_lines(m, m.lines, storing);
}

/* Without `second`, the imaginary parts are zeros, or are dropped. */
INLINE void zip_vector(char *ours, char *first, char *second, int64_t lines, bool storing) {
    if (storing) {
        const vec low = load(ours), high = lines > LANES ? load(ours + VECTOR_BYTES) : low;
        store_up_to(first, SHUFFLE(low, high, EVEN), lines);
        if (second)
            store_up_to(second, SHUFFLE(low, high, ODD), lines);
        return;
    }
    const vec re = load_up_to(first, lines), im = second ? load_up_to(second, lines) : splat(0);
    store(ours, SHUFFLE(re, im, ZIPPED_LOW));
    if (lines > LANES)
        store(ours + VECTOR_BYTES, SHUFFLE(re, im, ZIPPED_HIGH));
}

#define ZIP_AHEAD 8 /* pairs of rows, which are too far apart for the processor to foresee */

INLINE void zip(wb_move m, bool storing) {
    for (int64_t k = 0; 2 * k < m.count; k++)
        for (int64_t l = 0; l < m.lines; l += REALS) {
            const int64_t at = k * m.stride + l * REAL_BYTES;
            __builtin_prefetch(m.data + at + ZIP_AHEAD * m.stride + VECTOR_BYTES - 1);
            __builtin_prefetch(m.second + at + ZIP_AHEAD * m.stride + VECTOR_BYTES - 1);
            zip_vector(m.buffer + k * m.pitch + l * POINT_BYTES, m.data + at,
                       2 * k + 1 < m.count ? m.second + at : NULL, m.lines - l, storing);
        }
}

static void load_copied(const wb_move *move) { copy(*move, false); }
static void store_copied(const wb_move *move) { copy(*move, true); }
static void load_transposed(const wb_move *move) { transpose_all(*move, false); }
static void store_transposed(const wb_move *move) { transpose_all(*move, true); }
static void load_zipped(const wb_move *move) { zip(*move, false); }
static void store_zipped(const wb_move *move) { zip(*move, true); }

#endif

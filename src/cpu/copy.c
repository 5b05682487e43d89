/* Rows that are contiguous, broadcast or transposed move in vectors of 16 bytes, which every
 * processor has. Wider ones gain little, since a copy waits for the caches. */
#include "cpu/copy.h"

#include "base/arith.h"

#include <stdbool.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

typedef uint32_t quad __attribute__((vector_size(16)));
typedef uint32_t loose_quad __attribute__((vector_size(16), aligned(1), may_alias));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (quad){__VA_ARGS__})
#endif

INLINE void copy_strided(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                         int64_t count, size_t bytes) {
#pragma GCC unroll 4
    for (; count > 0; count--, to += to_stride, from += from_stride)
        memcpy(to, from, bytes);
}

/* Rows of at least one vector. */
INLINE void broadcast(wb_cpu_grid to, wb_cpu_grid from, int64_t rows, int64_t count, size_t bytes) {
    const int64_t last = count * (int64_t)bytes - (int64_t)sizeof(quad);
    for (; rows > 0; rows--, to.data += to.row_stride, from.data += from.row_stride) {
        quad x;
        uint32_t words[4];
        memcpy(words, from.data, bytes);
        UNROLLED for (size_t j = 0; j < 4; j++) x[j] = words[j % (bytes / 4)];
        for (int64_t at = 0; at < last; at += sizeof x)
            *(loose_quad *)(to.data + at) = x;
        *(loose_quad *)(to.data + last) = x;
    }
}

/* A square with one vector in each row. */
INLINE void transpose_square(wb_cpu_grid to, wb_cpu_grid from, int side) {
    quad v[4];
    UNROLLED for (int i = 0; i < side; i++) v[i] = *(loose_quad *)(from.data + i * from.stride);
    if (side == 4) {
        const quad a = SHUFFLE(v[0], v[1], 0, 4, 1, 5), b = SHUFFLE(v[0], v[1], 2, 6, 3, 7);
        v[1] = SHUFFLE(v[2], v[3], 0, 4, 1, 5);
        v[3] = SHUFFLE(v[2], v[3], 2, 6, 3, 7);
        v[0] = a;
        v[2] = b;
    }
    UNROLLED for (int i = 0; i < side; i += 2) {
        *(loose_quad *)(to.data + i * to.row_stride) = SHUFFLE(v[i], v[i + 1], 0, 1, 4, 5);
        *(loose_quad *)(to.data + (i + 1) * to.row_stride) = SHUFFLE(v[i], v[i + 1], 2, 3, 6, 7);
    }
}

/* The last square of a row or a column overlaps the one before it. */
INLINE void transpose(wb_cpu_grid to, wb_cpu_grid from, int64_t rows, int64_t count, int side) {
    for (int64_t next = 0; next < rows; next += side) {
        const int64_t i = wb_min(next, rows - side);
#pragma GCC unroll 2
        for (int64_t j = 0; j < count - side; j += side)
            transpose_square(wb_grid_at(to, i, j), wb_grid_at(from, i, j), side);
        transpose_square(wb_grid_at(to, i, count - side), wb_grid_at(from, i, count - side), side);
    }
}

INLINE void copy_grid(wb_cpu_grid to, wb_cpu_grid from, int64_t rows, int64_t count,
                      int64_t bytes) {
    const int side = (int)(sizeof(quad) / (size_t)bytes);
    const bool in_vectors =
        to.stride == bytes && (bytes == 4 || bytes == 8 || bytes == 16) && count >= side;
    if (to.stride == bytes && from.stride == bytes && count >= (int64_t)2 * side)
        for (; rows > 0; rows--, to.data += to.row_stride, from.data += from.row_stride)
            memcpy(to.data, from.data, (size_t)(count * bytes));
    else if (in_vectors && from.stride == 0)
        broadcast(to, from, rows, count, (size_t)bytes);
    else if (in_vectors && side > 1 && from.row_stride == bytes && rows >= side)
        transpose(to, from, rows, count, side);
    else
        for (; rows > 0; rows--, to.data += to.row_stride, from.data += from.row_stride)
            copy_strided(to.data, to.stride, from.data, from.stride, count, (size_t)bytes);
}

void wb_copy_grid(wb_cpu_grid to, wb_cpu_grid from, int64_t rows, int64_t count, int64_t bytes) {
    /* The inner loop goes the way that the target does, unless that is too short to be a loop. */
    if (count < 4 ? rows > count : rows >= 4 && wb_abs(to.row_stride) < wb_abs(to.stride)) {
        const int64_t columns = count;
        to = wb_transposed(to);
        from = wb_transposed(from);
        count = rows;
        rows = columns;
    }
    switch (bytes) {
    case 2: copy_grid(to, from, rows, count, 2); break;
    case 4: copy_grid(to, from, rows, count, 4); break;
    case 8: copy_grid(to, from, rows, count, 8); break;
    case 16: copy_grid(to, from, rows, count, 16); break;
    default:
        for (; rows > 0; rows--, to.data += to.row_stride, from.data += from.row_stride)
            copy_strided(to.data, to.stride, from.data, from.stride, count, (size_t)bytes);
    }
}

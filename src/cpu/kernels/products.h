/* The shortest transforms, as products with their matrices. See matrix.c. */
#ifndef WB_CPU_KERNELS_PRODUCTS_H
#define WB_CPU_KERNELS_PRODUCTS_H

#include "cpu/kernels/vector.h"

/* Row i of c becomes the sum over j of number j of row i of a, times row j of b. */
typedef struct product {
    const char *a, *b;
    char *c;
    int64_t a_stride, b_stride, c_stride;
    int64_t depth, skipped; /* so many numbers of a are passed over, after the first */
    int64_t rows, reals;    /* of c */
    bool along;             /* the matrix is b, with whole vectors, and else a */
    const uint8_t *order;   /* of the terms, if they come in pairs */
} product;

INLINE vec number_at(const char *row, int64_t j) { return splat(((const real *)row)[j]); }

INLINE void add_terms(product p, vec *sums, int rows, int vectors) {
    const char *a = p.a, *next = a + (1 + p.skipped) * REAL_BYTES;
    for (int64_t j = p.depth; j > 0; j--, p.b += p.b_stride, a = next, next += REAL_BYTES) {
        UNROLLED for (int64_t v = 0; v < vectors; v++) {
            const vec b = p.along ? load(p.b + v * VECTOR_BYTES) : load_up_to(p.b, p.reals);
            UNROLLED for (int i = 0; i < rows; i++) sums[i * vectors + v] =
                mul_add(number_at(a + i * p.a_stride, 0), b, sums[i * vectors + v]);
        }
    }
}

/* Both products are rounded, so that equal and opposite ones cancel. */
INLINE vec two_products(vec a, vec x, vec b, vec y) {
    const vec first = a * x, second = b * y;
    return first + second;
}

/* The matrix begins with a row that says which results take sums, and which differences. */
INLINE void add_pairs_along(product p, vec *sums, int rows, int vectors) {
    const char *b = p.b + p.b_stride;
    for (const uint8_t *j = p.order; j < p.order + p.depth; j += 4, b += 2 * p.b_stride) {
        UNROLLED for (int i = 0; i < rows; i++) {
            const char *a = p.a + i * p.a_stride;
            UNROLLED for (int64_t v = 0; v < vectors; v++) {
                const vec signs = load(p.b + v * VECTOR_BYTES);
                sums[i * vectors + v] +=
                    two_products(load(b + v * VECTOR_BYTES),
                                 mul_add(signs, number_at(a, j[1]), number_at(a, j[0])),
                                 load(b + p.b_stride + v * VECTOR_BYTES),
                                 mul_add(signs, number_at(a, j[3]), number_at(a, j[2])));
            }
        }
    }
}

/* Even results take sums, and odd ones differences. */
INLINE void add_pairs_across(product p, vec *sums, int rows) {
    for (const uint8_t *j = p.order; j < p.order + p.depth; j += 4, p.a += POINT_BYTES) {
        vec x[4];
        UNROLLED for (int i = 0; i < 4; i++) x[i] = load_up_to(p.b + j[i] * p.b_stride, p.reals);
        const vec first[2] = {x[0] + x[1], x[0] - x[1]}, second[2] = {x[2] + x[3], x[2] - x[3]};
        UNROLLED for (int i = 0; i < rows; i++) sums[i] +=
            two_products(number_at(p.a + i * p.a_stride, 0), first[i % 2],
                         number_at(p.a + i * p.a_stride, 1), second[i % 2]);
    }
}

/* All of c is summed before any is stored, so c may be a or b. */
INLINE void multiply_panel(product p, int rows, int vectors, bool paired) {
    vec sums[WB_CPU_MATRIX_ROWS];
    UNROLLED for (int s = 0; s < rows * vectors; s++) sums[s] = splat(0);
    if (!paired)
        add_terms(p, sums, rows, vectors);
    else if (p.along)
        add_pairs_along(p, sums, rows, vectors);
    else
        add_pairs_across(p, sums, rows);
    UNROLLED for (int i = 0; i < rows; i++) {
        char *c = p.c + i * p.c_stride;
        if (i >= p.rows)
            break;
        UNROLLED for (int64_t v = 0; v < vectors - 1; v++)
            store(c + v * VECTOR_BYTES, sums[i * vectors + v]);
        store_up_to(c + (int64_t)(vectors - 1) * VECTOR_BYTES, sums[(i + 1) * vectors - 1],
                    p.reals - (int64_t)(vectors - 1) * REALS);
    }
}

/* Enough lines go together to keep the multipliers busy. */
INLINE void multiply_lines(const wb_cpu_stage *s, const char *in, char *out, int64_t lines,
                           int vectors, bool paired) {
    const int together = 8 / vectors;
    product p = {
        .a = in,
        .b = s->roots,
        .c = out,
        .a_stride = s->in_dist,
        .b_stride = (int64_t)vectors * VECTOR_BYTES,
        .c_stride = s->out_dist,
        .depth = s->radix,
        .skipped = s->skipped,
        .rows = together,
        .reals = s->count,
        .along = true,
        .order = s->order,
    };
    if (lines == 1) { /* apart from the loops, whose setting up would take longer than this */
        multiply_panel(p, 1, vectors, paired);
        return;
    }
    for (; lines >= together; lines -= together) {
        multiply_panel(p, together, vectors, paired);
        p.a += together * p.a_stride;
        p.c += together * p.c_stride;
    }
    for (; lines > 0; lines--, p.a += p.a_stride, p.c += p.c_stride)
        multiply_panel(p, 1, vectors, paired);
}

#define MATRIX_KERNEL(name, multiply, size, paired)                                                \
    static void name##_##size(const wb_cpu_stage *s, const char *in, char *out, int64_t width,     \
                              bool inverse) {                                                      \
        (void)inverse;                                                                             \
        multiply(s, in, out, width, size, paired);                                                 \
    }

#define MATRIX_ALONG(vectors)                                                                      \
    MATRIX_KERNEL(along, multiply_lines, vectors, false)                                           \
    MATRIX_KERNEL(paired_along, multiply_lines, vectors, true)

MATRIX_ALONG(1)
MATRIX_ALONG(2)
MATRIX_ALONG(3)
MATRIX_ALONG(4)

INLINE void multiply_columns(const wb_cpu_stage *s, const char *in, char *out, int64_t width,
                             int rows, bool paired) {
    for (int64_t at = 0; at < width; at += VECTOR_BYTES) {
        const product p = {
            .a = s->roots,
            .b = in + at,
            .c = out + at,
            .a_stride = (int64_t)WB_CPU_MATRIX_ROWS * REAL_BYTES,
            .b_stride = s->in_stride,
            .c_stride = opaque_stride(s->out_stride),
            .depth = s->radix,
            .order = s->order,
            .rows = s->count,
            .reals = (width - at) / REAL_BYTES,
        };
        multiply_panel(p, rows, 1, paired);
    }
}

MATRIX_KERNEL(columns, multiply_columns, 4, false)
MATRIX_KERNEL(columns, multiply_columns, 8, false)
MATRIX_KERNEL(columns, multiply_columns, 12, false)
MATRIX_KERNEL(columns, multiply_columns, 16, false)
MATRIX_KERNEL(paired_columns, multiply_columns, 4, true)
MATRIX_KERNEL(paired_columns, multiply_columns, 8, true)
MATRIX_KERNEL(paired_columns, multiply_columns, 16, true)

#endif

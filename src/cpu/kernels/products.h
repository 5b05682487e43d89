/* The shortest transforms, as products with their matrices. See matrix.c. */
#ifndef WB_CPU_KERNELS_PRODUCTS_H
#define WB_CPU_KERNELS_PRODUCTS_H

#include "cpu/kernels/vector.h"

/* Row i of c becomes the sum over j of number j of row i of a, times row j of b. */
typedef struct product {
    const char *a, *b;
    char *c;
    int64_t a_stride, b_stride, c_stride;
    int64_t depth;
    const int64_t *terms; /* where each lies in the data: within a row of a, or as a row of b */
    int64_t rows, reals;  /* of c */
    bool along;           /* the matrix is b, with whole vectors, and else a */
} product;

INLINE vec number_at(const char *row, int64_t at) { return splat(*(const real *)(row + at)); }

INLINE void add_term(product p, int64_t j, vec *sums, int rows, int vectors) {
    const char *a = p.a + (p.along ? p.terms[j] : j * REAL_BYTES);
    const char *b = p.b + (p.along ? j * p.b_stride : p.terms[j]);
    UNROLLED for (int64_t v = 0; v < vectors; v++) {
        const vec x = p.along ? load(b + v * VECTOR_BYTES) : load_up_to(b, p.reals);
        UNROLLED for (int i = 0; i < rows; i++) sums[i * vectors + v] =
            mul_add(number_at(a, i * p.a_stride), x, sums[i * vectors + v]);
    }
}

/* One line takes two terms at a time, since the end of a longer loop is not always foreseen. */
INLINE void add_terms(product p, vec *sums, int rows, int vectors) {
    int64_t j = 0;
    for (; rows == 1 && j + 1 < p.depth; j += 2) {
        add_term(p, j, sums, rows, vectors);
        add_term(p, j + 1, sums, rows, vectors);
    }
    for (; j < p.depth; j++)
        add_term(p, j, sums, rows, vectors);
}

/* Both products are rounded, so that equal and opposite ones cancel. */
INLINE vec two_products(vec a, vec x, vec b, vec y) {
    const vec first = a * x, second = b * y;
    return first + second;
}

/* The matrix begins with a row that says which results take sums, and which differences. */
INLINE void add_pairs_along(product p, vec *sums, int rows, int vectors) {
    const char *b = p.b + p.b_stride;
    for (const int64_t *j = p.terms; j < p.terms + p.depth; j += 4, b += 2 * p.b_stride) {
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
    for (const int64_t *j = p.terms; j < p.terms + p.depth; j += 4, p.a += POINT_BYTES) {
        vec x[4];
        UNROLLED for (int i = 0; i < 4; i++) x[i] = load_up_to(p.b + j[i], p.reals);
        const vec first[2] = {x[0] + x[1], x[0] - x[1]}, second[2] = {x[2] + x[3], x[2] - x[3]};
        UNROLLED for (int i = 0; i < rows; i++) sums[i] +=
            two_products(number_at(p.a + i * p.a_stride, 0), first[i % 2],
                         number_at(p.a + i * p.a_stride, REAL_BYTES), second[i % 2]);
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

/* For results that are not contiguous. */
INLINE void multiply_and_scatter(const wb_cpu_stage *s, product p, int64_t lines, int vectors,
                                 bool paired) {
    vec results[WB_CPU_MATRIX_VECTORS];
    const char *end = (char *)results + p.reals * REAL_BYTES;
    const int64_t stride = s->out_stride, bytes = s->pitch;
    char *line = p.c;
    p.c = (char *)results;
    p.reals = (int64_t)vectors * REALS;
    for (; lines > 0; lines--, p.a += p.a_stride, line += p.c_stride) {
        multiply_panel(p, 1, vectors, paired);
        char *to = line;
        for (const char *x = p.c; bytes == POINT_BYTES && x < end; x += POINT_BYTES, to += stride)
            memcpy(to, x, POINT_BYTES);
        for (const char *x = p.c; bytes == REAL_BYTES && x < end; x += REAL_BYTES, to += stride)
            memcpy(to, x, REAL_BYTES);
    }
}

INLINE product product_along(const wb_cpu_stage *s, const char *in, char *out, int rows,
                             int vectors) {
    return (product){
        .a = in,
        .b = s->roots,
        .c = out,
        .a_stride = s->in_dist,
        .b_stride = (int64_t)vectors * VECTOR_BYTES,
        .c_stride = s->out_dist,
        .depth = s->radix,
        .terms = s->terms,
        .rows = rows,
        .reals = s->count,
        .along = true,
    };
}

/* Enough lines go together to keep the multipliers busy. */
INLINE void multiply_lines(const wb_cpu_stage *s, const char *in, char *out, int64_t lines,
                           int vectors, bool paired) {
    const int together = 8 / vectors;
    product p = product_along(s, in, out, together, vectors);
    if (s->out_stride != s->pitch) {
        multiply_and_scatter(s, p, lines, vectors, paired);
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
    __attribute__((noinline)) static void name##_##size(const wb_cpu_stage *s, const char *in,     \
                                                        char *out, int64_t width, bool inverse) {  \
        (void)inverse;                                                                             \
        multiply(s, in, out, width, size, paired);                                                 \
    }

/* One line is apart from the loops, whose setting up would take longer than it does. */
#define LINES_KERNEL(name, vectors, paired)                                                        \
    MATRIX_KERNEL(many_##name, multiply_lines, vectors, paired)                                    \
    static void name##_##vectors(const wb_cpu_stage *s, const char *in, char *out, int64_t lines,  \
                                 bool inverse) {                                                   \
        if (lines == 1 && s->out_stride == s->pitch)                                               \
            multiply_panel(product_along(s, in, out, 1, vectors), 1, vectors, paired);             \
        else                                                                                       \
            many_##name##_##vectors(s, in, out, lines, inverse);                                   \
    }

#define MATRIX_ALONG(vectors)                                                                      \
    LINES_KERNEL(along, vectors, false) LINES_KERNEL(paired_along, vectors, true)

MATRIX_ALONG(1)
MATRIX_ALONG(2)
MATRIX_ALONG(3)
MATRIX_ALONG(4)
MATRIX_ALONG(5)
MATRIX_ALONG(6)

INLINE void multiply_columns(const wb_cpu_stage *s, const char *in, char *out, int64_t width,
                             int rows, bool paired) {
    for (int64_t at = 0; at < width; at += VECTOR_BYTES) {
        const product p = {
            .a = s->roots,
            .b = in + at,
            .c = out + at,
            .a_stride = (int64_t)WB_CPU_MATRIX_ROWS * REAL_BYTES,
            .c_stride = opaque_stride(s->out_stride),
            .depth = s->radix,
            .terms = s->terms,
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

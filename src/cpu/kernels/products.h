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
    bool b_is_padded;
} product;

/* All of c is summed before any is stored, so c may be a or b. */
INLINE void multiply_panel(product p, int rows, int vectors) {
    vec sums[WB_CPU_MATRIX_ROWS];
    UNROLLED for (int s = 0; s < rows * vectors; s++) sums[s] = splat(0);
    const char *a = p.a, *next = a + (1 + p.skipped) * REAL_BYTES;
    for (int64_t j = p.depth; j > 0; j--, p.b += p.b_stride, a = next, next += REAL_BYTES) {
        UNROLLED for (int64_t v = 0; v < vectors; v++) {
            const vec b = p.b_is_padded ? load(p.b + v * VECTOR_BYTES) : load_up_to(p.b, p.reals);
            UNROLLED for (int i = 0; i < rows; i++) {
                const vec x = splat(*(const real *)(a + i * p.a_stride));
                sums[i * vectors + v] = mul_add(x, b, sums[i * vectors + v]);
            }
        }
    }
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
                           int vectors) {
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
        .b_is_padded = true,
    };
    if (lines == 1) { /* apart from the loops, whose setting up would take longer than this */
        multiply_panel(p, 1, vectors);
        return;
    }
    for (; lines >= together; lines -= together) {
        multiply_panel(p, together, vectors);
        p.a += together * p.a_stride;
        p.c += together * p.c_stride;
    }
    for (; lines > 0; lines--, p.a += p.a_stride, p.c += p.c_stride)
        multiply_panel(p, 1, vectors);
}

#define MATRIX_ALONG(vectors)                                                                      \
    static void matrix_along_##vectors(const wb_cpu_stage *s, const char *in, char *out,           \
                                       int64_t lines, bool inverse) {                              \
        (void)inverse;                                                                             \
        multiply_lines(s, in, out, lines, vectors);                                                \
    }

MATRIX_ALONG(1)
MATRIX_ALONG(2)
MATRIX_ALONG(3)
MATRIX_ALONG(4)

INLINE void multiply_columns(const wb_cpu_stage *s, const char *in, char *out, int64_t width,
                             int rows) {
    for (int64_t at = 0; at < width; at += VECTOR_BYTES) {
        const product p = {
            .a = s->roots,
            .b = in + at,
            .c = out + at,
            .a_stride = (int64_t)WB_CPU_MATRIX_ROWS * REAL_BYTES,
            .b_stride = s->in_stride,
            .c_stride = opaque_stride(s->out_stride),
            .depth = s->radix,
            .rows = s->count,
            .reals = (width - at) / REAL_BYTES,
        };
        multiply_panel(p, rows, 1);
    }
}

#define MATRIX_ACROSS(rows)                                                                        \
    static void matrix_across_##rows(const wb_cpu_stage *s, const char *in, char *out,             \
                                     int64_t width, bool inverse) {                                \
        (void)inverse;                                                                             \
        multiply_columns(s, in, out, width, rows);                                                 \
    }

MATRIX_ACROSS(4)
MATRIX_ACROSS(8)
MATRIX_ACROSS(12)
MATRIX_ACROSS(16)

#endif

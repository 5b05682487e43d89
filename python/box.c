#include "box.h"

#include <string.h>

/* A size that is a constant makes each copy one move. */
static void copy_row(dim row, const char *from, char *to, int size) {
    if (row.strides[INPUT] == size && row.strides[OUTPUT] == size) {
        memcpy(to, from, (size_t)(row.n * size));
        return;
    }
    for (; row.n > 0; row.n--, from += row.strides[INPUT], to += row.strides[OUTPUT])
        switch (size) {
        case 2: memcpy(to, from, 2); break;
        case 4: memcpy(to, from, 4); break;
        case 8: memcpy(to, from, 8); break;
        default: memcpy(to, from, 16);
        }
}

void box_copy(const dim *dims, int count, const char *input, char *output, int size) {
    if (count == 1) {
        copy_row(*dims, input, output, size);
        return;
    }
    for (int64_t i = 0; i < dims->n; i++)
        box_copy(dims + 1, count - 1, input + i * dims->strides[INPUT],
                 output + i * dims->strides[OUTPUT], size);
}

void box_scale(const dim *dims, int count, char *output, int size, double factor) {
    if (count == 0 && size == sizeof(double))
        *(double *)output *= factor;
    else if (count == 0)
        *(float *)output *= (float)factor;
    else
        for (int64_t i = 0; i < dims->n; i++)
            box_scale(dims + 1, count - 1, output + i * dims->strides[OUTPUT], size, factor);
}

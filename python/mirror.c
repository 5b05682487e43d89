#include "mirror.h"

#include <string.h>

typedef float float_point __attribute__((vector_size(2 * sizeof(float))));
typedef double double_point __attribute__((vector_size(2 * sizeof(double))));

static void conjugate_floats(char *to, ssize_t to_step, const char *from, ssize_t from_step,
                             ssize_t count) {
    for (float_point z; count > 0; count--, to += to_step, from += from_step) {
        memcpy(&z, from, sizeof z);
        z *= (float_point){1, -1};
        memcpy(to, &z, sizeof z);
    }
}

static void conjugate_doubles(char *to, ssize_t to_step, const char *from, ssize_t from_step,
                              ssize_t count) {
    for (double_point z; count > 0; count--, to += to_step, from += from_step) {
        memcpy(&z, from, sizeof z);
        z *= (double_point){1, -1};
        memcpy(to, &z, sizeof z);
    }
}

static void mirror_axis(const spectrum *s, int axis, char *to, const char *from);

/* `count` neighbours along `axis`, each with all that lies within it. */
static void mirror_run(const spectrum *s, int axis, char *to, const char *from, ssize_t from_step,
                       ssize_t count) {
    if (axis == s->ndim - 1)
        (s->is_double ? conjugate_doubles : conjugate_floats)(to, s->strides[axis], from, from_step,
                                                              count);
    else
        for (ssize_t i = 0; i < count; i++)
            mirror_axis(s, axis + 1, to + i * s->strides[axis], from + i * from_step);
}

static void mirror_axis(const spectrum *s, int axis, char *to, const char *from) {
    const ssize_t n = s->shape[axis], step = s->strides[axis];
    if (!(s->transformed >> axis & 1)) {
        mirror_run(s, axis, to, from, step, n);
        return;
    }
    if (axis != s->halved)
        mirror_run(s, axis, to, from, step, 1);
    const ssize_t first = axis == s->halved ? n / 2 + 1 : 1;
    mirror_run(s, axis, to + first * step, from + (n - first) * step, -step, n - first);
}

void mirror(const spectrum *s) { mirror_axis(s, 0, s->data, s->data); }

#include "mirror.h"

#include <complex.h>

static void conjugate(bool is_double, char *to, ssize_t to_step, const char *from,
                      ssize_t from_step, ssize_t count) {
    for (ssize_t i = 0; i < count; i++, to += to_step, from += from_step)
        if (is_double)
            *(double complex *)to = conj(*(const double complex *)from);
        else
            *(float complex *)to = conjf(*(const float complex *)from);
}

static void mirror_axis(const spectrum *s, int axis, char *to, const char *from);

/* `count` neighbours along `axis`, each with all that lies within it. */
static void mirror_run(const spectrum *s, int axis, char *to, const char *from, ssize_t from_step,
                       ssize_t count) {
    if (axis == s->ndim - 1)
        conjugate(s->is_double, to, s->strides[axis], from, from_step, count);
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

#include "rig.h"

#include "os/os.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double now(void) { return 1e6 * wb_seconds(); }

void require(wingbeat_status status) {
    if (status != WINGBEAT_OK)
        errx(EXIT_FAILURE, "%s", wingbeat_last_error());
}

const rig *rig_for(const wingbeat_device_info *device) {
    if (device->device == WINGBEAT_DEVICE_CPU)
        return &cpu_rig;
    return strncmp(device->architecture, "gfx", 3) == 0 ? &hip_rig : &cuda_rig;
}

static void enter(wingbeat_device device) { (void)device; }

static void fill(const array *a) {
    for (int64_t i = 0; i < a->count; i++)
        array_set(a, i, array_counts(a, i) ? noise(i, digits_of(a->precision)) : 0);
}

static void poison(void *data, size_t bytes) { memset(data, 0xff, bytes); }

static void gather(const array *a, int count, const int64_t *places, double *found) {
    for (int i = 0; i < count; i++)
        found[i] = array_get(a, places[i]);
}

static double distance(const array *a, const void *other) {
    array b = *a;
    b.data = (void *)other;
    double apart = 0, size = 0;
    for (int64_t i = 0; i < a->count; i++)
        if (array_counts(a, i)) {
            const double x = array_get(a, i), y = array_get(&b, i);
            apart += (x - y) * (x - y);
            size += x * x;
        }
    return apart == 0 ? 0 : sqrt(apart / size);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define MULTIPLY(real)                                                                             \
    for (real *x = a->data, *end = x + a->count; x < end;)                                         \
        for (const real *h = by, *stop = h + 2 * period; h < stop; h += 2, x += 2) {               \
            const real re = x[0] * h[0] - x[1] * h[1];                                             \
            x[1] = x[0] * h[1] + x[1] * h[0];                                                      \
            x[0] = re;                                                                             \
        }
// NOLINTEND(bugprone-macro-parentheses)

static void multiply(const array *a, const void *by, int64_t period) {
    if (a->precision == WINGBEAT_F32)
        MULTIPLY(float)
    else
        MULTIPLY(double)
}

static double marks[MAX_MARKS];

static void start(int mark) { marks[mark] = now(); }
static void stop(int mark) { marks[mark] = now() - marks[mark]; }
static double elapsed(int mark) { return marks[mark]; }

const rig cpu_rig = {false, enter, fill, poison, gather, distance, multiply, start, stop, elapsed};

/* Where the elements of one side of a trial lie: in an arena, and among the reference's points. */
#ifndef TESTS_SUPPORT_VIEW_H
#define TESTS_SUPPORT_VIEW_H

#include "support/arena.h"
#include "support/reference.h"

typedef struct view {
    const trial *trial;
    wingbeat_precision precision;
    int site;
    bool framed; /* its elements are those of the frames that lie in the signal or its mirrors */
    int parts, real_bytes;
    int element_bytes;   /* of what the strides count: one real number on a split side */
    int64_t part_step;   /* bytes from a real part to its imaginary part */
    int64_t first_point; /* the point that is element 0 */
    int64_t count[TRIAL_MAX_AXES];
    int64_t wrap[TRIAL_MAX_AXES];       /* the element that is point 0 again, if it has as many */
    int64_t step[TRIAL_MAX_AXES];       /* in bytes */
    int64_t point_step[TRIAL_MAX_AXES]; /* in points */
    int64_t low, high;                  /* the bytes that it covers, counted from element 0 */
    int64_t origin;                     /* the byte of the arena that holds element 0 */
    arena *arena;
} view;

/* A walk over the real numbers of a view:
 *
 *     for (cursor c = view_start(v); !c.done; view_next(v, &c)) */
typedef struct cursor {
    int64_t index[TRIAL_MAX_AXES];
    int64_t byte, point;
    int64_t shift; /* the part of `byte` that frames add */
    int part;
    bool done;
} cursor;

/* A view is of use once it has been housed. */
view view_of(const trial *t, int side, bool in_place);
view view_of_spectra(const trial *t);
view view_of_operand(const trial *t, int operand);

/* Opens one arena for `count` views that share their element 0, `offset` elements off alignment. */
wingbeat_status view_house(view *views, int count, int64_t offset, arena *a);

/* The device's address of a part of element 0. */
static inline char *view_pointer(const view *v, int part) {
    return (char *)v->arena->memory + v->origin + part * v->part_step;
}

cursor view_start(const view *v);
void view_next(const view *v, cursor *c);

/* Fills the view's elements in the arena's `expected` with numbers from -1 to 1. */
void view_randomize(const view *v, rng *r);

/* The same with sizes from 1/2 to 3/2, which are safe to divide by. */
void view_randomize_divisors(const view *v, rng *r);

/* From the reference's points to the arena's `expected`, and back. */
void view_scatter(const view *v, point *points);
void view_gather(const view *v, point *points);

/* Accepts whatever was found in the view's elements. */
void view_excuse(const view *v);

#endif

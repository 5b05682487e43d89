/* A plan with its arrays, for tests that choose the input and judge the output themselves. */
#ifndef TESTS_SUPPORT_RIG_H
#define TESTS_SUPPORT_RIG_H

#include "support/view.h"

/* It points into itself, so it cannot be copied. */
typedef struct rig {
    trial trial;
    const wingbeat_plan *plan;
    wingbeat_plan *owned;
    view views[SIDES];
    arena arenas[SIDES], work;
    view spectra; /* a filter's, of random numbers */
    arena spectrum;
    wingbeat_direction direction;
    void *input, *output; /* element 0 on the host */
} rig;

/* Takes a case, out of place or in place, and plans it unless a plan for it is given. The input
 * starts as random numbers, the same for the same case. */
wingbeat_status rig_open(rig *r, const char *text, const wingbeat_plan *plan);
void rig_close(rig *r);

/* Sends the input, executes, and fetches the output. */
wingbeat_status rig_run(const rig *r);

/* Whether two rigs of one case found the same output, bit for bit. */
bool rig_agrees(const rig *a, const rig *b);

#endif

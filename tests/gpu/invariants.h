/* What must hold of every route, stated apart from the planner that has to make it so. */
#ifndef TESTS_GPU_INVARIANTS_H
#define TESTS_GPU_INVARIANTS_H

#include "gpu/plan/route.h"

/* The first invariant that the route breaks, or null. */
const char *broken_invariant(const wb_problem *problem, const wb_machine *machine,
                             const wb_route *route);

#endif

/* What a trial with programs or types must give: the same steps, done apart in long double.
 *
 * A program may cancel or amplify, so no one relative bound fits all. Instead each value carries a
 * bound on its error through every step: Wilkinson's running error analysis. */
#ifndef TESTS_SUPPORT_FUSED_H
#define TESTS_SUPPORT_FUSED_H

#include "support/reference.h"

/* As reference_transform, with the call's scale. Each operand's elements lie at the points that
 * they meet, and a filter's spectrum comes last. */
void fused_reference(const trial *t, bool reverse, point *const *operands, point *points,
                     double *tolerances);

/* The share of its tolerance by which a stored number is off, beyond its own rounding. */
double fused_share(wingbeat_precision stored, double found, long double exact, double tolerance);

#endif

/* What a trial must give: from FFTW in long double, and for a filter from the direct sum. */
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include "support/trial.h"

/* One point of a packed array with the trial's full lengths. Each side of a trial is a box in
 * that array, which may wrap, and a real side is its real parts. */
typedef long double point[2];

/* Replaces the input, with zeros wherever the input has no element, by the output. `reverse`
 * means the inverse of a transform, and correlation for a filter. */
void reference_transform(const trial *t, bool reverse, point *points);

/* Fills the points of each transform with the spectrum of the filter that it is tried with. */
void reference_spectra(const trial *t, point *points);

/* The relative L2 error that Wingbeat promises not to exceed. */
double reference_bound(const trial *t);

#endif

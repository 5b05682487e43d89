/* answers.tsv lists odd calls, what cuFFT 12.0 answered on an H100, and what we answer: "same", or
 * a pattern for fnmatch. A question knows how to make the calls of some rows. */
#ifndef TESTS_CUFFT_ANSWERS_H
#define TESTS_CUFFT_ANSWERS_H

#include "harness.h"

/* If the row's first column is its own, it makes the calls, says the answer and returns true. */
typedef bool question(const char *call);

/* Each list ends with null. */
extern question *const planning_questions[], *const state_questions[], *const capture_questions[];

/* Appends to the answer, and returns true. */
bool say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says the result, then what `t` shows if the row wants that. Destroys the handle. */
bool say_planned(cufftResult result, cufftHandle handle, trial t);

/* The stand-in driver is slow, and its tiny GPU takes the same routes for fewer points. */
static inline int affordable(int n) { return driver_symbol("standin_live") && n > 8192 ? 8192 : n; }

static inline const char *truth(bool value) { return value ? "True" : "False"; }

#endif

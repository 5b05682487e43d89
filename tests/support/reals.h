/* Real numbers as each precision stores them. */
#ifndef TESTS_SUPPORT_REALS_H
#define TESTS_SUPPORT_REALS_H

#include "wingbeat.h"

int real_bytes(wingbeat_precision precision);
double real_epsilon(wingbeat_precision precision);

/* Number i of an array. Storing rounds to nearest. */
double real_load(wingbeat_precision precision, const void *array, int64_t i);
void real_store(wingbeat_precision precision, void *array, int64_t i, double value);

#endif

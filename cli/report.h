/* The benchmark's results, as a table or as TSV. */
#ifndef WINGBEAT_CLI_REPORT_H
#define WINGBEAT_CLI_REPORT_H

#include "supervisor.h"

/* One row, after the header if it is the first. */
void report_case(const results *r, int index);

/* Geometric means, the cases lost and the cases that failed. Returns how many failed. */
int report_summary(const results *r);

/* The first two cells of a row of TSV. */
void report_tsv_case(const fft_case *c);

#endif

/* Lists of cases: from a file, from the command line, or drawn at random. */
#ifndef WINGBEAT_CLI_CASE_LIST_H
#define WINGBEAT_CLI_CASE_LIST_H

#include "case.h"
#include "row.h"

#include <stdio.h>

#define MAX_CASES 100000

typedef struct case_list {
    fft_case *cases;
    int count;
} case_list;

void case_list_add(case_list *list, const fft_case *c);

/* Each appends to the list. On failure `why` gives the cause, and for a file the line. */
bool case_list_read(FILE *file, case_list *list, case_text *why);
bool case_list_parse(const char *text, case_list *list, case_text *why);

/* Whether `family` is one of `families`, as in "real,2d". Null stands for all of them. */
bool family_is_among(const char *family, const char *families);

/* Appends `count` cases, from each family of bench/gpu.tsv or bench/cpu.tsv in turn. Those of
 * bench/apps.tsv take part only if `families` names them, or all of them as "apps". */
void case_list_draw(case_list *list, int count, uint64_t seed, bool gpu, const char *families);

#endif

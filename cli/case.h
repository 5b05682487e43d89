/* A case is a transform written as `kind precision shape batch [layout]`. */
#ifndef WINGBEAT_CLI_CASE_H
#define WINGBEAT_CLI_CASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wingbeat.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

typedef enum case_layout {
    LAYOUT_PACKED,
    LAYOUT_COLUMNS,    /* stride = batch and distance = 1, on both sides */
    LAYOUT_TRANSPOSED, /* the same, on the input only */
    LAYOUT_IN_PLACE
} case_layout;

typedef struct fft_case {
    char family[32];
    wingbeat_kind kind;
    wingbeat_r2r r2r;
    wingbeat_precision precision;
    case_layout layout;
    int rank;
    int64_t shape[WINGBEAT_MAX_RANK], batch;
} fft_case;

/* Room for the longest case, and for any message about one. */
typedef struct case_text {
    char text[256];
} case_text;

/* Writes the message and returns false. */
bool case_refuse(case_text *why, const char *format, ...) WINGBEAT_PRINTF(2, 3);

/* Words are in lower case. On failure `why` names the word at fault. */
bool case_parse(int count, const char *const *words, fft_case *c, case_text *why);
case_text case_name(const fft_case *c);

/* Reads up to `most` lengths joined by x into `lengths`, and multiplies `points` by each. */
bool case_read_lengths(const char *word, int most, int64_t *lengths, int *count, int64_t *points,
                       case_text *why);

/* What one word stands for, or -1; for a word that is no real-to-real kind, 0. */
int case_kind_named(const char *word);
int case_precision_named(const char *word);
int case_layout_named(const char *word);
wingbeat_r2r case_r2r_named(const char *word);

const char *case_kind_name(wingbeat_kind kind, wingbeat_r2r r2r);
const char *case_precision_name(wingbeat_precision precision);

/* The points of one transform, and the bytes of one real number. */
int64_t case_points(const fft_case *c);
int case_number_bytes(const fft_case *c);
bool case_is_filter(const fft_case *c);

/* The same shape, batch and layout, for a kind other than R2R. */
fft_case case_as(const fft_case *c, wingbeat_kind kind);

/* The input or the output as it lies in memory. Strides count elements. */
typedef struct case_side {
    int parts;                          /* numbers in an element: 1 or 2 */
    int64_t shape[WINGBEAT_MAX_RANK];   /* the elements that hold data */
    int64_t embed[WINGBEAT_MAX_RANK];   /* the same with the padding of in-place real rows */
    int64_t strides[WINGBEAT_MAX_RANK]; /* from one element to the next along each axis */
    int64_t distance;                   /* from one transform to the next */
    int64_t numbers;
    size_t bytes;
} case_side;

case_side case_input(const fft_case *c);
case_side case_output(const fft_case *c);

/* A filter's spectrum, which the whole batch shares. */
case_side case_spectrum(const fft_case *c);

typedef struct case_problem {
    wingbeat_problem problem;
    case_side input, output;
    wingbeat_r2r r2r[WINGBEAT_MAX_RANK];
} case_problem;

/* With the device, flags and threads in `settings`. The problem points into `c` and `room`. */
const wingbeat_problem *case_to_problem(const fft_case *c, wingbeat_problem settings,
                                        case_problem *room);
wingbeat_status case_plan(const fft_case *c, wingbeat_problem settings, wingbeat_plan **plan);

#endif

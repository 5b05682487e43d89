/* FFTW's wisdom as text. It is a list of a header and entries, which are lists too:
 *
 *     (fftw-3.3.10 fftw_wisdom #x458a31c8 #x92381c4c #x4f974889 #xcd46f97e
 *       (SOLVER 0 #x31bff #x31bff #x0 #x18632cdd #x116e2500 #x5371f9bb #x1d9863fa)
 *     )
 *
 * The header's four words are a hash of the solvers in that FFTW, which reads no text with another
 * header. An entry names a solver, and gives the planner's flags and a hash of the problem. */
#ifndef WB_COMPAT_FFTW_WISDOM_TEXT_H
#define WB_COMPAT_FFTW_WISDOM_TEXT_H

#include "base/text.h"

#define WB_FFTW_MAX_WISDOM_BYTES (64 << 20)

/* Both parts are laid out as above, in whole lines. */
typedef struct wb_fftw_wisdom {
    wb_text header, entries;
} wb_fftw_wisdom;

/* Reads one list and no further, since another precision's may follow. False, with nothing to free,
 * unless it is whole and has this title. */
bool wb_fftw_wisdom_read(int (*read_char)(void *data), void *data, const char *title,
                         wb_fftw_wisdom *wisdom);

/* Appends the entries that `wisdom` lacks. */
void wb_fftw_wisdom_merge(wb_fftw_wisdom *wisdom, const wb_fftw_wisdom *more);

void wb_fftw_wisdom_free(wb_fftw_wisdom *wisdom);

#endif

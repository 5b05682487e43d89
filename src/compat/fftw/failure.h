/* FFTW's calls have no status. Its planners give null for a malformed problem and never fail
 * otherwise, so programs do not look, and a call that did nothing would pass for a result. */
#ifndef WB_COMPAT_FFTW_FAILURE_H
#define WB_COMPAT_FFTW_FAILURE_H

#include <stdbool.h>

/* For what FFTW refuses too. Logs the reason, and returns false. */
bool wb_fftw_refuse(const char *reason);

/* For all else. Prints the reason and aborts, as FFTW does when it runs out of memory. */
_Noreturn void wb_fftw_abort(const char *reason);

/* Returns `memory` unless that is null. */
static inline void *wb_fftw_needed(void *memory) {
    if (!memory)
        wb_fftw_abort("out of memory");
    return memory;
}

#endif

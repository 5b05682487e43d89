/* The libraries that take part in a benchmark, behind one interface. */
#ifndef WINGBEAT_CLI_CONTENDER_H
#define WINGBEAT_CLI_CONTENDER_H

#include "settings.h"

/* In place, the input is the output. */
typedef struct buffers {
    void *input, *output, *work, *spectrum;
} buffers;

typedef struct contender contender;

/* One transform, as a contender is asked to plan it. */
typedef struct request {
    const contender *who;
    const settings *s;
    fft_case c;
    bool inverse; /* C2C only */
    size_t work_bytes;
    case_text *why; /* the reason, after a failure */
} request;

struct contender {
    const char *name, *title; /* as in "cufft_us", and as in a sentence */
    bool yardstick; /* it runs another transform of that shape, whose output is not the case's */
    /* False if the library is not installed. Called once, before planning. */
    bool (*open)(const contender *self, const settings *s);
    bool (*offers)(const fft_case *c);
    /* Sets the request's work_bytes. Null on failure. */
    void *(*plan)(request *r);
    bool (*run)(void *plan, const buffers *b, case_text *why);
    void (*destroy)(void *plan);
};

/* A contender's plans for one case. */
typedef struct entry {
    const contender *who;
    const rig *rig;
    void *plan, *inverse;
    array middle;        /* a composed filter's spectra: in the work area if middle_bytes > 0 */
    size_t middle_bytes; /* part of work_bytes */
    int64_t period;
    size_t work_bytes;
    case_text why;
} entry;

extern const contender our_library, our_drop_in, our_real_transform, cufft_library, hipfft_library,
    fftw_library, mkl_library;

const contender *main_peer(const settings *s);

/* Wingbeat, then its peers on that device. A slot is null where there is no such peer. */
#define CONTENDERS 3
void contenders_open(const settings *s, const contender *contenders[CONTENDERS]);

/* Use these instead of the members. For a peer, they compose a filter from a forward transform, a
 * product and an inverse transform. */
bool contender_offers(const contender *who, const fft_case *c);
bool entry_plan(entry *e, const contender *who, const settings *s, const fft_case *c);
bool entry_run(entry *e, const buffers *b);
void entry_destroy(entry *e);

#endif

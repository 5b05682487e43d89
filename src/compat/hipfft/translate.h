/* hipFFT's calls are cuFFT's, with the same values for every constant. This folder holds only what
 * differs: a handle is a pointer, and some arguments that cuFFT checks are optional or ignored. */
#ifndef WB_HIPFFT_TRANSLATE_H
#define WB_HIPFFT_TRANSLATE_H

#include "multi.h"

#include <hipfftXt.h>
#include <limits.h>

/* The pointer holds the number of a cuFFT handle and points at nothing, so a stale one is safe. */
static inline cufftHandle wb_hipfft_number(hipfftHandle plan) {
    return (uintptr_t)plan <= INT_MAX ? (cufftHandle)(uintptr_t)plan : 0;
}

/* Calls the cuFFT function of this name on the handle. */
#define ON_HANDLE(name, plan, ...) ((hipfftResult)cufft##name(wb_hipfft_number(plan), __VA_ARGS__))

/* For cuFFT's workSize, which has an entry for each GPU. hipFFT's has one, and may be null. */
typedef size_t wb_hipfft_sizes[WB_CUFFT_SHARES];

/* Gives the caller the size from a call on `plan` that has returned `result`, and returns that. */
hipfftResult wb_hipfft_report(hipfftHandle plan, hipfftResult result, const size_t *sizes,
                              size_t *work_size);

/* A handle that lives for one question, since hipFFT's GetSize calls ignore the one they get. */
hipfftResult wb_hipfft_answer(hipfftHandle own, hipfftResult result, const size_t *sizes,
                              size_t *work_size);

#endif

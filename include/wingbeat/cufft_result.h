/* Words for cuFFT's result codes, and a macro that checks a call. cuFFT has neither, so they have a
 * header of their own: a program that leaves it out also links with NVIDIA's library.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef WINGBEAT_CUFFT_RESULT_H
#define WINGBEAT_CUFFT_RESULT_H

#include "cufft.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#define WINGBEAT_API
#else
#define WINGBEAT_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* "CUFFT_INVALID_SIZE", and a sentence that explains it. Never null. */
WINGBEAT_API const char *wingbeat_cufft_result_name(cufftResult result);
WINGBEAT_API const char *wingbeat_cufft_result_description(cufftResult result);

/* Why this thread's latest failed call failed, naming the argument at fault. Never null. */
WINGBEAT_API const char *wingbeat_cufft_last_error(void);

/* Makes a call. If it fails, says where and why on stderr, and ends the program. */
#define WINGBEAT_CUFFT_CHECK(call)                                                                 \
    do {                                                                                           \
        const cufftResult wingbeat_result_ = (call);                                               \
        if (wingbeat_result_ != CUFFT_SUCCESS) {                                                   \
            fprintf(stderr, "%s:%d: %s: %s: %s\n", __FILE__, __LINE__, #call,                      \
                    wingbeat_cufft_result_name(wingbeat_result_), wingbeat_cufft_last_error());    \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif

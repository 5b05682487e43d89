/* How a call ends: a result for the program, a message for the person, and a line in the trace. */
#ifndef WB_CUFFT_RESULT_H
#define WB_CUFFT_RESULT_H

#include <cufft_result.h>
#include <wingbeat.h>

/* Keeps the message for wingbeat_cufft_last_error, logs it if asked to, and returns `result`. */
cufftResult wb_cufft_fail(cufftResult result, const char *format, ...) WINGBEAT_PRINTF(2, 3);

/* Fails with CUFFT_INVALID_VALUE, naming the argument. */
cufftResult wb_cufft_null(const char *name);

/* The result for the status of a native call, whose message it takes over. */
cufftResult wb_cufft_result(wingbeat_status status);

/* Logs "function(arguments) = RESULT" if calls are traced, and returns `result`. */
cufftResult wb_cufft_trace(const char *function, cufftResult result, const char *format, ...)
    WINGBEAT_PRINTF(3, 4);
#define TRACED(result, ...) wb_cufft_trace(__func__, result, __VA_ARGS__)

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const cufftResult tried = (call);                                                          \
        if (tried != CUFFT_SUCCESS)                                                                \
            return tried;                                                                          \
    } while (0)

#endif

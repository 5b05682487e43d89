/* Result codes, their words, and the trace. */
#include "result.h"

#include "release.h"

#include <stdarg.h>
#include <string.h>

#define ERROR_BYTES 1024

const char *wingbeat_cufft_last_error(void) {
    static _Thread_local char text[ERROR_BYTES];
    return text;
}

/* A process may hold several of our libraries, and its calls of that function all reach the first.
 * So each must write where the dynamic linker leads, which no compiler may take for granted. */
static char *last_error(void) {
    const char *(*const volatile find)(void) = wingbeat_cufft_last_error;
    return (char *)find();
}

static const char *stem_of(cufftResult result) {
    return wingbeat_cufft_result_name(result) + strlen("CU");
}

cufftResult wb_cufft_fail(cufftResult result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error(), ERROR_BYTES, format, arguments);
    va_end(arguments);
    wingbeat_log(WINGBEAT_LOG_ERROR, "%s%s: %s", wb_cufft_release.capital_prefix, stem_of(result),
                 last_error());
    return result;
}

cufftResult wb_cufft_null(const char *name) {
    return wb_cufft_fail(CUFFT_INVALID_VALUE, "%s is null", name);
}

cufftResult wb_cufft_result(wingbeat_status status) {
    if (status == WINGBEAT_OK)
        return CUFFT_SUCCESS;
    snprintf(last_error(), ERROR_BYTES, "%s", wingbeat_last_error());
    switch (status) {
    case WINGBEAT_ERROR_ARGUMENT:
    case WINGBEAT_ERROR_ALIGNMENT: return CUFFT_INVALID_VALUE; /* cuFFT never says UNALIGNED_DATA */
    case WINGBEAT_ERROR_SIZE: return CUFFT_INVALID_SIZE;
    case WINGBEAT_ERROR_MEMORY: return CUFFT_ALLOC_FAILED;
    case WINGBEAT_ERROR_DEVICE: return CUFFT_INVALID_DEVICE;
    case WINGBEAT_ERROR_WORK_AREA: return CUFFT_NO_WORKSPACE;
    case WINGBEAT_ERROR_LOCATION: return CUFFT_EXEC_FAILED;
    case WINGBEAT_ERROR_PLACEMENT:
    case WINGBEAT_ERROR_UNSUPPORTED: return CUFFT_NOT_SUPPORTED;
    case WINGBEAT_ERROR_DEPENDENCY: return wb_cufft_release.missing_dependency;
    default: return CUFFT_INTERNAL_ERROR;
    }
}

cufftResult wb_cufft_trace(const char *function, cufftResult result, const char *format, ...) {
    if (!wingbeat_log_enabled(WINGBEAT_LOG_TRACE))
        return result;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const bool prefixed = strncmp(function, "cu", strlen("cu")) == 0;
    wingbeat_log(WINGBEAT_LOG_TRACE, "%s%s(%s) = %s%s", prefixed ? wb_cufft_release.prefix : "",
                 function + (prefixed ? strlen("cu") : 0), text, wb_cufft_release.capital_prefix,
                 stem_of(result));
    return result;
}

#define WORDS(result, description) [result] = {#result, description}

static const struct {
    const char *name, *description;
} words[MAX_CUFFT_ERROR] = {
    WORDS(CUFFT_SUCCESS, "The call succeeded."),
    WORDS(CUFFT_INVALID_PLAN, "The handle does not exist, or is not in a state for this call."),
    WORDS(CUFFT_ALLOC_FAILED, "There is not enough memory."),
    WORDS(CUFFT_INVALID_TYPE, "A type is unknown, or does not go with the others."),
    WORDS(CUFFT_INVALID_VALUE, "A pointer is null or misaligned, or a value is out of range."),
    WORDS(CUFFT_INTERNAL_ERROR, "The driver, the linking of a callback or the library failed."),
    WORDS(CUFFT_EXEC_FAILED, "The transform could not be run on this memory or stream."),
    WORDS(CUFFT_SETUP_FAILED, "The library could not start."),
    WORDS(CUFFT_INVALID_SIZE, "A length or the batch is below 1, or the problem is too large."),
    WORDS(CUFFT_UNALIGNED_DATA, "The data is misaligned."),
    WORDS(CUFFT_INCOMPLETE_PARAMETER_LIST, "An argument is missing."),
    WORDS(CUFFT_INVALID_DEVICE, "There is no such GPU, or no driver for it."),
    WORDS(CUFFT_PARSE_ERROR, "Stored plans could not be read."),
    WORDS(CUFFT_NO_WORKSPACE, "The plan needs a work area and has none."),
    WORDS(CUFFT_NOT_IMPLEMENTED, "This library does not offer the call."),
    WORDS(CUFFT_LICENSE_ERROR, "A licence is missing."),
    WORDS(CUFFT_NOT_SUPPORTED, "The call is well formed, but not offered for this plan."),
    WORDS(CUFFT_MISSING_DEPENDENCY, "A library that the call needs is not installed."),
    WORDS(CUFFT_NVRTC_FAILURE, "NVRTC failed."),
    WORDS(CUFFT_NVJITLINK_FAILURE, "nvJitLink failed."),
    WORDS(CUFFT_NVSHMEM_FAILURE, "NVSHMEM failed."),
};

const char *wingbeat_cufft_result_name(cufftResult result) {
    return (unsigned)result < MAX_CUFFT_ERROR ? words[result].name : "an unknown cufftResult";
}

const char *wingbeat_cufft_result_description(cufftResult result) {
    return (unsigned)result < MAX_CUFFT_ERROR ? words[result].description
                                              : "No release of cuFFT has this result.";
}

/* The version, and the calls that not every release of cuFFT has in the same form. This file is
 * compiled once for each library, with RELEASE as the number in its soname.
 *
 * Programs choose what to call by the version, so each library reports a late one of its series. */
#include "release.h"

#include "callback.h"

#ifdef STATIC_LIBRARY
#include "static/staged.h"
#endif

const struct wb_cufft_release wb_cufft_release = {
#if RELEASE == 10
    .major = 10,
    .minor = 9,
    .missing_dependency = CUFFT_INTERNAL_ERROR,
#elif RELEASE == 11
    .major = 11,
    .minor = 4,
    .patch = 1,
    .missing_dependency = CUFFT_INTERNAL_ERROR,
#else
    .major = 12,
    .has_null_plan = true,
    .missing_dependency = CUFFT_MISSING_DEPENDENCY,
#endif
#ifdef STATIC_LIBRARY
    .stage = wb_cufft_stage,
#endif
};

/* cuFFT lets `version` be null. */
cufftResult cufftGetVersion(int *version) {
    const int number =
        1000 * wb_cufft_release.major + 100 * wb_cufft_release.minor + wb_cufft_release.patch;
    if (version)
        *version = number;
    return TRACED(CUFFT_SUCCESS, "version %d", number);
}

static cufftResult get_property(libraryPropertyType type, int *value) {
    if (!value)
        return wb_cufft_null("value");
    switch (type) {
    case MAJOR_VERSION: *value = wb_cufft_release.major; return CUFFT_SUCCESS;
    case MINOR_VERSION: *value = wb_cufft_release.minor; return CUFFT_SUCCESS;
    case PATCH_LEVEL: *value = wb_cufft_release.patch; return CUFFT_SUCCESS;
    }
    return wb_cufft_fail(CUFFT_INVALID_TYPE, "type is %d, but must be from 0 to 2", (int)type);
}

cufftResult cufftGetProperty(libraryPropertyType type, int *value) {
    const cufftResult result = get_property(type, value);
    return TRACED(result, "type %d, value %d", (int)type, result == CUFFT_SUCCESS ? *value : 0);
}

#if RELEASE == 12
cufftResult cufftXtSetJITCallback(cufftHandle plan, const char *name, const void *image,
                                  size_t imageSize, cufftXtCallbackType type, void **info) {
    return wb_cufft_set_lto_callback(__func__, WB_CUFFT_UNSIGNED_LONG_LONG, plan, name, image,
                                     imageSize, type, info);
}
#elif RELEASE == 11
/* Here the plain name belongs to a preview, whose callbacks have fixed names and take a size_t. */
CUFFTAPI cufftResult named_form(cufftHandle plan, const char *name, const void *image,
                                size_t imageSize, cufftXtCallbackType type,
                                void **info) __asm__("__cufftXtSetJITCallback_12_7");
CUFFTAPI cufftResult preview_form(cufftHandle plan, const void *image, size_t imageSize,
                                  cufftXtCallbackType type,
                                  void **info) __asm__("cufftXtSetJITCallback");

cufftResult named_form(cufftHandle plan, const char *name, const void *image, size_t imageSize,
                       cufftXtCallbackType type, void **info) {
    return wb_cufft_set_lto_callback("__cufftXtSetJITCallback_12_7", WB_CUFFT_UNSIGNED_LONG_LONG,
                                     plan, name, image, imageSize, type, info);
}

cufftResult preview_form(cufftHandle plan, const void *image, size_t imageSize,
                         cufftXtCallbackType type, void **info) {
    return wb_cufft_set_lto_callback("cufftXtSetJITCallback", WB_CUFFT_SIZE_T, plan, NULL, image,
                                     imageSize, type, info);
}
#endif

/* NVIDIA exports these for its own libraries and declares them nowhere. Bindings that look up
 * every export still expect to find them. */
#define UNDOCUMENTED(name)                                                                         \
    CUFFTAPI cufftResult name(void);                                                               \
    cufftResult name(void) {                                                                       \
        return TRACED(wb_cufft_fail(CUFFT_NOT_IMPLEMENTED, #name " is private to NVIDIA"), "..."); \
    }

UNDOCUMENTED(cufftDebug)
UNDOCUMENTED(cufftXtMakePlanGuru64)
#if RELEASE == 10
UNDOCUMENTED(cufftEnterCS)
UNDOCUMENTED(cufftLeaveCS)
UNDOCUMENTED(cufftMakePlanGuru64)
UNDOCUMENTED(cufftXtSetDistribution)
#endif

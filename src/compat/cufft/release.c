/* The version, and the calls that not every release of cuFFT has in the same form. This file is
 * compiled once for each library, with RELEASE as the number in its soname.
 *
 * Programs choose what to call by the version, so each library reports a late one of its series. */
#include "release.h"

#include "callback.h"

#ifdef STATIC_LIBRARY
#include "static/staged.h"
#endif

#ifndef MOST_HIDDEN_BYTES
#define MOST_HIDDEN_BYTES WB_CUFFT_MOST_HIDDEN_BYTES
#endif

const struct wb_cufft_release wb_cufft_release = {
    .prefix = "cu",
    .capital_prefix = "CU",
    .most_hidden_bytes = MOST_HIDDEN_BYTES,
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
    .minor = 5,
    .has_null_plan = true,
    .has_arithmetic_properties = true,
    .missing_dependency = CUFFT_MISSING_DEPENDENCY,
#endif
#ifdef STATIC_LIBRARY
    .stage = wb_cufft_stage,
#endif
};

/* cuFFT lets `version` be null. */
cufftResult CUFFTAPI cufftGetVersion(int *version) {
    const int number =
        1000 * wb_cufft_release.major + 100 * wb_cufft_release.minor + wb_cufft_release.patch;
    if (version)
        *version = number;
    return TRACED(CUFFT_SUCCESS, "version %d", number);
}

#if RELEASE == 12
cufftResult CUFFTAPI cufftXtSetJITCallback(cufftHandle plan, const char *name, const void *image,
                                           size_t imageSize, cufftXtCallbackType type,
                                           void **info) {
    return wb_cufft_set_lto_callback(__func__, WB_CUFFT_UNSIGNED_LONG_LONG, plan, name, image,
                                     imageSize, type, info);
}
#elif RELEASE == 11
/* Here the plain name belongs to a preview, whose callbacks have fixed names and take a size_t. */
cufftResult CUFFTAPI named_form(cufftHandle plan, const char *name, const void *image,
                                size_t imageSize, cufftXtCallbackType type,
                                void **info) __asm__("__cufftXtSetJITCallback_12_7");
cufftResult CUFFTAPI preview_form(cufftHandle plan, const void *image, size_t imageSize,
                                  cufftXtCallbackType type,
                                  void **info) __asm__("cufftXtSetJITCallback");

cufftResult CUFFTAPI named_form(cufftHandle plan, const char *name, const void *image,
                                size_t imageSize, cufftXtCallbackType type, void **info) {
    return wb_cufft_set_lto_callback("__cufftXtSetJITCallback_12_7", WB_CUFFT_UNSIGNED_LONG_LONG,
                                     plan, name, image, imageSize, type, info);
}

cufftResult CUFFTAPI preview_form(cufftHandle plan, const void *image, size_t imageSize,
                                  cufftXtCallbackType type, void **info) {
    return wb_cufft_set_lto_callback("cufftXtSetJITCallback", WB_CUFFT_SIZE_T, plan, NULL, image,
                                     imageSize, type, info);
}
#endif

/* A program that names one of these, or a binding that looks up every export, must still load. */
#define REFUSED(name, why)                                                                         \
    cufftResult CUFFTAPI name(void);                                                               \
    cufftResult CUFFTAPI name(void) {                                                              \
        return TRACED(wb_cufft_fail(CUFFT_NOT_IMPLEMENTED, #name " " why), "...");                 \
    }
#define UNDOCUMENTED(name) REFUSED(name, "is private to NVIDIA")
#define DEVICE_API(name) REFUSED(name, "is of cufft_device.h, which hands out NVIDIA's device code")

UNDOCUMENTED(cufftDebug)
UNDOCUMENTED(cufftXtMakePlanGuru64)
#if RELEASE == 10
UNDOCUMENTED(cufftEnterCS)
UNDOCUMENTED(cufftLeaveCS)
UNDOCUMENTED(cufftMakePlanGuru64)
UNDOCUMENTED(cufftXtSetDistribution)
#elif RELEASE == 12
DEVICE_API(cufftDescriptionCreate)
DEVICE_API(cufftDescriptionDestroy)
DEVICE_API(cufftDescriptionGetTraitInt64)
DEVICE_API(cufftDescriptionSetTraitInt64)
DEVICE_API(cufftDeviceCreate)
DEVICE_API(cufftDeviceDestroy)
DEVICE_API(cufftDeviceGetDatabaseStr)
DEVICE_API(cufftDeviceGetDatabaseStrSize)
DEVICE_API(cufftDeviceGetDeviceFunctionTraitInt64)
DEVICE_API(cufftDeviceGetDeviceFunctions)
DEVICE_API(cufftDeviceGetLTOIRSizes)
DEVICE_API(cufftDeviceGetLTOIRs)
DEVICE_API(cufftDeviceGetNumDeviceFunctions)
DEVICE_API(cufftDeviceGetNumLTOIRs)
DEVICE_API(cufftDeviceGetSemanticVersion)
DEVICE_API(cufftDeviceGetVersion)
DEVICE_API(cufftDeviceIsSupported)
#endif

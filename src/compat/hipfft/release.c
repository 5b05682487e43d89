/* The device, and the version. hipFFT reports rocFFT's, and this is that of ROCm 6.3. */
#include "release.h"

#include "translate.h"

static bool environment_allows_a_gpu(void) {
    char setting[2];
    wingbeat_device_info chosen = {.size = sizeof chosen};
    return !wb_getenv("WINGBEAT_DEVICE", setting, sizeof setting) || !*setting ||
           (wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT, &chosen) == WINGBEAT_OK &&
            chosen.device != WINGBEAT_DEVICE_CPU);
}

/* AMD's GPU even beside NVIDIA's, and even if the program has not loaded HIP's runtime yet: it may
 * count on hipFFT to do that. */
static wingbeat_device choose_device(void) {
    wingbeat_device bound;
    const bool amd = environment_allows_a_gpu() && wingbeat_gpu_count() > 0 &&
                     wingbeat_device_bind(WINGBEAT_DEVICE_HIP, &bound) == WINGBEAT_OK;
    return amd ? WINGBEAT_DEVICE_HIP : WINGBEAT_DEVICE_DEFAULT;
}

const struct wb_cufft_release wb_cufft_release = {
    .prefix = "hip",
    .capital_prefix = "HIP",
    .major = 1,
    .patch = 31,
    .most_hidden_bytes = WB_CUFFT_MOST_HIDDEN_BYTES,
    .missing_dependency = CUFFT_SETUP_FAILED,
    .device = choose_device,
};

hipfftResult hipfftGetVersion(int *version) {
    if (!version)
        return (hipfftResult)wb_cufft_null("version");
    *version =
        10000 * wb_cufft_release.major + 100 * wb_cufft_release.minor + wb_cufft_release.patch;
    return HIPFFT_SUCCESS;
}

hipfftResult hipfftGetProperty(hipfftLibraryPropertyType type, int *value) {
    return (hipfftResult)cufftGetProperty((libraryPropertyType)type, value);
}

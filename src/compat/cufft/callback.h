/* The call for LTO callbacks, which each release of cuFFT has in its own form. */
#ifndef WB_CUFFT_CALLBACK_H
#define WB_CUFFT_CALLBACK_H

#include "transform.h"

/* The type of a callback's `offset`, by its letter in a mangled name. */
typedef enum wb_cufft_offset_type {
    WB_CUFFT_SIZE_T = 'm',
    WB_CUFFT_UNSIGNED_LONG_LONG = 'y'
} wb_cufft_offset_type;

/* Every release's call for an LTO callback, traced under the name `function`. */
cufftResult wb_cufft_set_lto_callback(const char *function, wb_cufft_offset_type offset_type,
                                      cufftHandle id, const char *name, const void *image,
                                      size_t image_bytes, cufftXtCallbackType type, void **info);

#endif

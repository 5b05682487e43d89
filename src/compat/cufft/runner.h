/* Native plans for a handle's transform and settings. */
#ifndef WB_CUFFT_RUNNER_H
#define WB_CUFFT_RUNNER_H

#include "handle.h"

/* The work size of the plan that the handle would make for `transform`. */
cufftResult wb_cufft_measure(const wb_cufft_handle *handle, const wb_cufft_transform *transform,
                             size_t *bytes);

/* Plans handle->transform, with no work area yet. On failure `runner` holds nothing. */
cufftResult wb_cufft_runner_create(const wb_cufft_handle *handle, wingbeat_device device,
                                   wb_cufft_runner *runner);

/* Gives the runner a work area of its own, if it has none and needs more than `offered` bytes. */
cufftResult wb_cufft_runner_reserve(wb_cufft_runner *runner, size_t offered);

void wb_cufft_runner_free(wb_cufft_runner *runner);

/* Plans a planned handle again, after a setting has changed. A failure keeps the old plans. */
cufftResult wb_cufft_replan(wb_cufft_handle *handle);

/* Whether, in place, the output of one real row would land on the input of the next. */
bool wb_cufft_rows_collide(const wb_cufft_handle *handle);

/* The bytes of the whole input, if it is packed. */
size_t wb_cufft_input_bytes(const wb_cufft_transform *transform);

#endif

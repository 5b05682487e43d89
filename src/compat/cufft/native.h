/* The native plans for a handle's transform and settings. */
#ifndef WB_CUFFT_NATIVE_H
#define WB_CUFFT_NATIVE_H

#include "handle.h"

/* The work size that the handle would report for `transform`. */
cufftResult wb_cufft_measure(const wb_cufft_handle *handle, const wb_cufft_transform *transform,
                             size_t *bytes);

/* Makes handle->main and sets handle->work_size. */
cufftResult wb_cufft_plan_main(wb_cufft_handle *handle);

/* Makes handle->host, unless it is there. */
cufftResult wb_cufft_plan_host(wb_cufft_handle *handle);

/* Plans a planned handle again, after a setting has changed. A failure keeps the old plans. */
cufftResult wb_cufft_replan(wb_cufft_handle *handle);

/* Whether, in place, the output of one real row would land on the input of the next. Then a runner
 * has a buffer for the whole input. */
bool wb_cufft_rows_collide(const wb_cufft_handle *handle);

#endif

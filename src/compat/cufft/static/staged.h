/* Legacy callbacks on a GPU. */
#ifndef WB_CUFFT_STAGED_H
#define WB_CUFFT_STAGED_H

#include "handle.h"

/* Makes handle->staged if the handle has a legacy callback, and destroys it if not. */
cufftResult wb_cufft_stage(wb_cufft_handle *handle);

#endif

/* What stands behind a cufftHandle: native plans, which never change, and the settings that cuFFT
 * lets a program change around them. */
#ifndef WB_CUFFT_HANDLE_H
#define WB_CUFFT_HANDLE_H

#include "os/os.h"
#include "runner.h"

typedef struct wb_cufft_handle wb_cufft_handle;

/* Takes the place of the handle's native plan. Its owner makes it the first member of a larger
 * struct. `sizes` is the caller's workSize, with one entry for each GPU. */
typedef struct wb_cufft_engine {
    /* Plans handle->transform if its arguments were `checked` with success. It hears of a failure
     * too, since other processes may have to. A failure leaves the handle as it was. */
    cufftResult (*plan)(wb_cufft_handle *handle, cufftResult checked, size_t *sizes);
    /* What planning would report. cufftGetSize passes &handle->transform. */
    cufftResult (*measure)(const wb_cufft_handle *handle, const wb_cufft_transform *transform,
                           cufftResult checked, size_t *sizes);
    /* A plain Exec call. It brings the handle's stream, scale and work area. */
    cufftResult (*execute)(wb_cufft_handle *handle, const wingbeat_call *call);
    void (*destroy)(struct wb_cufft_engine *engine);
} wb_cufft_engine;

/* The callback of one side: none if it has neither function nor image. It owns image and symbol. */
typedef struct wb_cufft_callback {
    wingbeat_callback native;
    cufftXtCallbackType type;
    unsigned shared_bytes;
} wb_cufft_callback;

struct wb_cufft_handle {
    bool planned;
    wb_cufft_transform transform;
    wb_cufft_runner main;
    wb_cufft_runner host;    /* made when a GPU plan first meets pageable memory */
    wb_cufft_engine *spread; /* several GPUs or processes; set before planning */
    wb_cufft_engine *staged; /* legacy callbacks on a GPU; has only execute and destroy */
    wb_mutex running;        /* threads take turns to queue executions */

    wingbeat_stream stream;
    double scale; /* 0 means 1 */
    bool auto_allocate;
    void *work;       /* from cufftSetWorkArea */
    size_t work_size; /* as reported; if a later plan needs more, that is hidden */
    bool unpadded;    /* the compatibility mode lacks FFTW_PADDING */
    long long patient_jit, host_threads, unserved; /* the properties */
    wb_cufft_callback load, store;
};

static inline bool wb_cufft_is_set(const wb_cufft_callback *callback) {
    return callback->native.function || callback->native.image;
}

cufftResult wb_cufft_create(cufftHandle *id);
cufftResult wb_cufft_destroy(cufftHandle id);

/* Null if there is none. */
wb_cufft_handle *wb_cufft_peek(cufftHandle id);

/* Each fails with CUFFT_INVALID_PLAN unless the handle exists and is in that state. */
cufftResult wb_cufft_find(cufftHandle id, wb_cufft_handle **handle);
cufftResult wb_cufft_find_planned(cufftHandle id, wb_cufft_handle **handle);
cufftResult wb_cufft_find_unplanned(cufftHandle id, wb_cufft_handle **handle);

/* The native direction for one that an Exec call on this planned handle was given. */
cufftResult wb_cufft_read_direction(const wb_cufft_handle *handle, int given,
                                    wingbeat_direction *direction);

#endif

/* A handle whose array is spread over several GPUs (cufftXt.h) or processes (cufftMp.h). */
#ifndef WB_CUFFT_MULTI_H
#define WB_CUFFT_MULTI_H

#include "handle.h"

#include <wingbeat_spread.h>

#define WB_CUFFT_SHARES MAX_CUDA_DESCRIPTOR_GPUS

/* One share of one side of a transform, in one format. */
typedef struct wb_cufft_layout {
    int64_t lower[WINGBEAT_MAX_RANK], upper[WINGBEAT_MAX_RANK], strides[WINGBEAT_MAX_RANK];
} wb_cufft_layout;

typedef enum wb_cufft_style {
    WB_CUFFT_BATCH,  /* whole transforms are shared out */
    WB_CUFFT_SLABS,  /* the first axis is cut, or when shuffled the second */
    WB_CUFFT_FOLDED, /* one axis, seen as a matrix whose rows or columns are shared out */
    WB_CUFFT_LINE,   /* one axis that does not fold evenly: in natural order in every format */
    WB_CUFFT_CUSTOM  /* the boxes of cufftXtSetDistribution */
} wb_cufft_style;

/* How the array of a transform is cut. The batch, if there is one, is its first axis. */
typedef struct wb_cufft_cut {
    wb_cufft_transform transform;
    wb_cufft_style style;
    int members; /* the shares of all processes */
    int axes;
    int64_t shape[WINGBEAT_MAX_RANK];
    const wb_cufft_layout *custom; /* for DISTRIBUTED_INPUT, then DISTRIBUTED_OUTPUT */
} wb_cufft_cut;

/* What planning makes. */
typedef struct wb_cufft_plans {
    wb_cufft_cut cut;
    wingbeat_spread *from[CUFFT_FORMAT_UNDEFINED]; /* by the input's format; null if none starts */
    size_t work_sizes[WB_CUFFT_SHARES];
    void *areas[WB_CUFFT_SHARES];           /* the automatic ones */
    wingbeat_device homes[WB_CUFFT_SHARES]; /* their devices, bound */
} wb_cufft_plans;

typedef struct wb_cufft_multi {
    wb_cufft_engine engine;
    int count;                 /* this process's shares */
    int gpus[WB_CUFFT_SHARES]; /* as the program numbers them, even if the CPU stands in */
    wingbeat_device devices[WB_CUFFT_SHARES];
    void *given_areas[WB_CUFFT_SHARES];
    wb_cufft_plans plans;

    /* Set by libcufftMp only. */
    wingbeat_network *network;
    void (*close_network)(wingbeat_network *network);
    int64_t threads;
    int custom_rank; /* 0 if there are no custom boxes */
    wb_cufft_layout custom[2];
    bool has_default_formats;
    int forward_format, inverse_format;
} wb_cufft_multi;

/* ---- multi.c ---- */

/* Fails unless the handle is planned and spread. */
cufftResult wb_cufft_multi_find(cufftHandle id, wb_cufft_handle **handle, wb_cufft_multi **multi);

/* Gives every process a failure if any has one. With no network, returns `result`. */
cufftResult wb_cufft_agree(const wingbeat_network *network, cufftResult result);

/* Fails on every process unless all have the same value, which `what` names. */
cufftResult wb_cufft_agree_on(const wingbeat_network *network, int64_t value, const char *what);

/* ---- multi_layout.c ---- */

cufftResult wb_cufft_make_cut(const wb_cufft_multi *multi, const wb_cufft_transform *transform,
                              wb_cufft_cut *cut);

/* The format that this cut takes `given` to mean, or CUFFT_FORMAT_UNDEFINED. */
int wb_cufft_plain_format(const wb_cufft_cut *cut, int given);

/* The format that a transform leaves, or CUFFT_FORMAT_UNDEFINED if it cannot start from this. */
int wb_cufft_format_after(const wb_cufft_cut *cut, int format);

wb_cufft_layout wb_cufft_layout_of(const wb_cufft_cut *cut, int format, bool output, int member);
size_t wb_cufft_layout_bytes(const wb_cufft_cut *cut, int format, bool output, int member);

wingbeat_share wb_cufft_share(wingbeat_device device, const wb_cufft_layout *input,
                              const wb_cufft_layout *output);

/* ---- multi_plan.c ---- */

/* The handle's, or a new one with one share on the default device. */
cufftResult wb_cufft_multi_open(wb_cufft_handle *handle, wb_cufft_multi **multi);

static inline int wb_cufft_member(const wb_cufft_multi *multi, int share) {
    return multi->network ? multi->network->process : share;
}

/* ---- multi_memory.c ---- */

/* Checks that a descriptor has this plan's shares, and finds its plain format. */
cufftResult wb_cufft_read_descriptor(const wb_cufft_multi *multi, const cudaLibXtDesc *descriptor,
                                     int *format);

/* Checks that its buffers can hold one side in one format. */
cufftResult wb_cufft_check_room(const wb_cufft_multi *multi, const cudaLibXtDesc *descriptor,
                                int format, bool output);

/* ---- multi_execute.c ---- */

cufftResult wb_cufft_multi_execute(wb_cufft_handle *handle, const wingbeat_call *call);

#endif

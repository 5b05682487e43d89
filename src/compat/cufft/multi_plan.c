/* Planning a spread handle. A descriptor's format is known only at execution, so there is a native
 * plan for each format that a transform can start from. They share one work area. */
#include "multi.h"

#include "release.h"

#include <string.h>

/* With no GPU, the host stands in for a machine with this many, or with as many as are listed. */
#define PRETENDED_GPUS 8

static void free_areas(const wb_cufft_multi *multi, wb_cufft_plans *plans) {
    for (int s = 0; s < multi->count; s++) {
        wingbeat_free(plans->homes[s], plans->areas[s]);
        plans->areas[s] = NULL;
    }
}

static void free_plans(const wb_cufft_multi *multi, wb_cufft_plans *plans) {
    for (int format = 0; format < CUFFT_FORMAT_UNDEFINED; format++)
        wingbeat_spread_destroy(plans->from[format]);
    free_areas(multi, plans);
    *plans = (wb_cufft_plans){0};
}

static cufftResult plan_format(const wb_cufft_handle *handle, int format, wb_cufft_plans *plans) {
    const wb_cufft_multi *multi = (const wb_cufft_multi *)handle->spread;
    const wb_cufft_cut *cut = &plans->cut;
    const int after = wb_cufft_format_after(cut, format);
    if (after == CUFFT_FORMAT_UNDEFINED)
        return CUFFT_SUCCESS;
    wb_cufft_layout inputs[WB_CUFFT_SHARES], outputs[WB_CUFFT_SHARES];
    wingbeat_share shares[WB_CUFFT_SHARES];
    for (int s = 0; s < multi->count; s++) {
        inputs[s] = wb_cufft_layout_of(cut, format, false, wb_cufft_member(multi, s));
        outputs[s] = wb_cufft_layout_of(cut, after, true, wb_cufft_member(multi, s));
        shares[s] = wb_cufft_share(multi->devices[s], &inputs[s], &outputs[s]);
    }
    const int batch_rank = cut->style == WB_CUFFT_BATCH;
    const wingbeat_spread_problem problem = {
        .size = sizeof problem,
        .kind = cut->transform.kind,
        .precision = cut->transform.precision,
        .flags = cut->style == WB_CUFFT_FOLDED ? WINGBEAT_SPREAD_FOLDED : 0,
        .batch_rank = batch_rank,
        .rank = cut->axes - batch_rank,
        .share_count = multi->count,
        .shape = cut->shape,
        .shares = shares,
        .network = multi->network,
        .threads = handle->host_threads ? handle->host_threads : multi->threads,
    };
    TRY(wb_cufft_result(wingbeat_spread_create(&problem, &plans->from[format])));
    for (int s = 0; s < multi->count; s++)
        if (plans->work_sizes[s] < wingbeat_spread_work_size(plans->from[format], s))
            plans->work_sizes[s] = wingbeat_spread_work_size(plans->from[format], s);
    return CUFFT_SUCCESS;
}

/* Processes that differ in which plans they make would wait for each other. */
static cufftResult agree_on_formats(const wb_cufft_multi *multi, const wb_cufft_cut *cut) {
    int64_t formats = 0;
    for (int format = 0; format < CUFFT_FORMAT_UNDEFINED; format++)
        formats = formats << 3 | wb_cufft_format_after(cut, format);
    return wb_cufft_agree_on(multi->network, formats, "the kind of plan");
}

static cufftResult make_plans(const wb_cufft_handle *handle, const wb_cufft_transform *transform,
                              cufftResult checked, wb_cufft_plans *plans) {
    const wb_cufft_multi *multi = (const wb_cufft_multi *)handle->spread;
    TRY(wb_cufft_agree(multi->network, checked == CUFFT_SUCCESS
                                           ? wb_cufft_make_cut(multi, transform, &plans->cut)
                                           : checked));
    TRY(agree_on_formats(multi, &plans->cut));
    for (int format = 0; format < CUFFT_FORMAT_UNDEFINED; format++)
        TRY(plan_format(handle, format, plans));
    return CUFFT_SUCCESS;
}

static cufftResult allocate_areas(const wb_cufft_multi *multi, wb_cufft_plans *plans) {
    for (int s = 0; s < multi->count; s++) {
        TRY(wb_cufft_result(wingbeat_device_bind(multi->devices[s], &plans->homes[s])));
        TRY(wb_cufft_result(
            wingbeat_malloc(plans->homes[s], plans->work_sizes[s], &plans->areas[s])));
    }
    return CUFFT_SUCCESS;
}

/* Programs expect every GPU to need some work area. */
static void report_sizes(const wb_cufft_multi *multi, const wb_cufft_plans *plans, size_t *sizes) {
    for (int s = 0; s < multi->count; s++)
        sizes[s] = plans->work_sizes[s] ? plans->work_sizes[s] : 1;
}

static cufftResult plan_handle(wb_cufft_handle *handle, cufftResult checked, size_t *sizes) {
    wb_cufft_multi *multi = (wb_cufft_multi *)handle->spread;
    if (wb_cufft_is_set(&handle->load) || wb_cufft_is_set(&handle->store))
        checked = wb_cufft_fail(CUFFT_NOT_SUPPORTED, "callbacks run on one device only");
    cufftResult result = make_plans(handle, &handle->transform, checked, &multi->plans);
    if (result == CUFFT_SUCCESS)
        result = wb_cufft_agree(multi->network, handle->auto_allocate
                                                    ? allocate_areas(multi, &multi->plans)
                                                    : CUFFT_SUCCESS);
    if (result == CUFFT_SUCCESS)
        report_sizes(multi, &multi->plans, sizes);
    else
        free_plans(multi, &multi->plans);
    return result;
}

static cufftResult measure(const wb_cufft_handle *handle, const wb_cufft_transform *transform,
                           cufftResult checked, size_t *sizes) {
    const wb_cufft_multi *multi = (const wb_cufft_multi *)handle->spread;
    if (transform == &handle->transform) {
        report_sizes(multi, &multi->plans, sizes);
        return CUFFT_SUCCESS;
    }
    wb_cufft_plans plans = {0};
    const cufftResult result = make_plans(handle, transform, checked, &plans);
    if (result == CUFFT_SUCCESS)
        report_sizes(multi, &plans, sizes);
    free_plans(multi, &plans);
    return result;
}

static void destroy(wb_cufft_engine *engine) {
    wb_cufft_multi *multi = (wb_cufft_multi *)engine;
    free_plans(multi, &multi->plans);
    if (multi->network)
        multi->close_network(multi->network);
    free(multi);
}

cufftResult wb_cufft_multi_open(wb_cufft_handle *handle, wb_cufft_multi **multi) {
    *multi = (wb_cufft_multi *)handle->spread;
    if (*multi)
        return CUFFT_SUCCESS;
    wingbeat_device_info info = {.size = sizeof info};
    TRY(wb_cufft_result(wingbeat_device_query(wb_cufft_device(), &info)));
    *multi = wb_allocate(1, sizeof **multi);
    if (!*multi)
        return wb_cufft_fail(CUFFT_ALLOC_FAILED, "the host has no room for a handle");
    **multi = (wb_cufft_multi){
        .engine = {plan_handle, measure, wb_cufft_multi_execute, destroy},
        .count = 1,
        .gpus = {info.device == WINGBEAT_DEVICE_CPU ? 0 : info.device - WINGBEAT_DEVICE_GPU(0)},
        .devices = {info.device},
    };
    handle->spread = &(*multi)->engine;
    return CUFFT_SUCCESS;
}

static cufftResult set_gpus(cufftHandle id, int count, const int *gpus) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find_unplanned(id, &handle));
    if (count < 1 || count > WB_CUFFT_SHARES)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "nGPUs is %d, but must be from 1 to %d", count,
                             WB_CUFFT_SHARES);
    if (!gpus)
        return wb_cufft_null("whichGPUs");
    wingbeat_device_info info = {.size = sizeof info};
    TRY(wb_cufft_result(wingbeat_device_query(wb_cufft_device(), &info)));
    const bool host = info.device == WINGBEAT_DEVICE_CPU;
    const int known = !host                    ? wingbeat_gpu_count()
                      : count > PRETENDED_GPUS ? count
                                               : PRETENDED_GPUS;
    for (int s = 0; s < count; s++)
        if (gpus[s] < 0 || gpus[s] >= known)
            return wb_cufft_fail(CUFFT_INVALID_DEVICE, "whichGPUs[%d] is %d, but there are %d GPUs",
                                 s, gpus[s], known);
    wb_cufft_multi *multi;
    TRY(wb_cufft_multi_open(handle, &multi));
    if (multi->network || multi->custom_rank)
        return wb_cufft_fail(CUFFT_INVALID_PLAN, "a cuFFTMp plan has one GPU in each process");
    multi->count = count;
    for (int s = 0; s < count; s++) {
        multi->gpus[s] = gpus[s];
        multi->devices[s] = host ? WINGBEAT_DEVICE_CPU : wb_cufft_gpu(gpus[s]);
    }
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftXtSetGPUs(cufftHandle plan, int nGPUs, int *whichGPUs) {
    return TRACED(set_gpus(plan, nGPUs, whichGPUs), "plan %d, nGPUs %d", plan, nGPUs);
}

static cufftResult set_areas(cufftHandle id, void **areas) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find(id, &handle));
    if (!areas)
        return wb_cufft_null("workArea");
    wb_cufft_multi *multi = (wb_cufft_multi *)handle->spread;
    if (!multi)
        return cufftSetWorkArea(id, areas[0]);
    free_areas(multi, &multi->plans);
    memcpy(multi->given_areas, areas, (size_t)multi->count * sizeof *areas);
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftXtSetWorkArea(cufftHandle plan, void **workArea) {
    return TRACED(set_areas(plan, workArea), "plan %d", plan);
}

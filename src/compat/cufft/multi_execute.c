/* The Exec calls of a spread handle. As in cuFFT, the plan's type decides what runs. */
#include "multi.h"

/* A call that has passed its checks. */
typedef struct request {
    int format;
    wingbeat_direction direction;
    void *const *inputs, *const *outputs;
} request;

static cufftResult check_start(const wb_cufft_multi *multi, int format) {
    if (format == CUFFT_FORMAT_UNDEFINED || !multi->plans.from[format])
        return wb_cufft_fail(CUFFT_INVALID_TYPE, "this transform cannot start from format %d",
                             format);
    return CUFFT_SUCCESS;
}

static cufftResult run_locked(const wb_cufft_handle *handle, cufftResult checked,
                              const request *r) {
    const wb_cufft_multi *multi = (const wb_cufft_multi *)handle->spread;
    TRY(wb_cufft_agree(multi->network, checked));
    TRY(wb_cufft_agree_on(multi->network, 4 * r->format + r->direction, "format or direction"));
    void *works[WB_CUFFT_SHARES];
    for (int s = 0; s < multi->count; s++)
        works[s] = multi->given_areas[s] ? multi->given_areas[s] : multi->plans.areas[s];
    if (multi->count == 1 && handle->work)
        works[0] = handle->work;
    const wingbeat_spread_call call = {sizeof call,    r->inputs,     r->outputs,  works,
                                       handle->stream, handle->scale, r->direction};
    return wb_cufft_result(wingbeat_spread_execute(multi->plans.from[r->format], &call));
}

static cufftResult run(wb_cufft_handle *handle, cufftResult checked, const request *r) {
    wb_lock(&handle->running);
    const cufftResult result = run_locked(handle, checked, r);
    wb_unlock(&handle->running);
    return result;
}

/* cufftXtSetSubformatDefault says what lies behind plain pointers. */
cufftResult wb_cufft_multi_execute(wb_cufft_handle *handle, const wingbeat_call *call) {
    const wb_cufft_multi *multi = (const wb_cufft_multi *)handle->spread;
    if (!multi->has_default_formats)
        return wb_cufft_agree(
            multi->network,
            wb_cufft_fail(CUFFT_INTERNAL_ERROR, "a spread plan takes descriptors, not pointers"));
    void *input = (void *)call->input;
    request r = {.inputs = &input, .outputs = &call->output};
    const cufftResult read = wb_cufft_read_direction(handle, call->direction, &r.direction);
    const bool inverse = r.direction == WINGBEAT_INVERSE || handle->transform.kind == WINGBEAT_C2R;
    r.format = wb_cufft_plain_format(&multi->plans.cut,
                                     inverse ? multi->inverse_format : multi->forward_format);
    return run(handle, read == CUFFT_SUCCESS ? check_start(multi, r.format) : read, &r);
}

/* Real rows lack padding only out of place, in a descriptor that is not for in-place use. */
static int batch_format(const wb_cufft_multi *multi, int input, int output, bool in_place) {
    const int real = multi->plans.cut.transform.kind == WINGBEAT_R2C ? input : output;
    const bool unpadded = !in_place && real != CUFFT_XT_FORMAT_INPLACE;
    return unpadded && multi->plans.from[CUFFT_XT_FORMAT_INPUT] ? CUFFT_XT_FORMAT_INPUT
                                                                : CUFFT_XT_FORMAT_INPLACE;
}

static cufftResult read_request(const wb_cufft_handle *handle, const cudaLibXtDesc *input,
                                const cudaLibXtDesc *output, int direction, request *r) {
    const wb_cufft_multi *multi = (const wb_cufft_multi *)handle->spread;
    const wb_cufft_cut *cut = &multi->plans.cut;
    int output_format;
    TRY(wb_cufft_read_descriptor(multi, input, &r->format));
    TRY(wb_cufft_read_descriptor(multi, output, &output_format));
    TRY(wb_cufft_read_direction(handle, direction, &r->direction));
    r->inputs = input->descriptor->data;
    r->outputs = output->descriptor->data;
    if (cut->style == WB_CUFFT_BATCH)
        r->format = batch_format(multi, r->format, output_format, r->inputs[0] == r->outputs[0]);
    TRY(check_start(multi, r->format));
    TRY(wb_cufft_check_room(multi, input, r->format, false));
    if (cut->style != WB_CUFFT_BATCH) /* the output is scratch too */
        TRY(wb_cufft_check_room(multi, output, r->format, false));
    return wb_cufft_check_room(multi, output, wb_cufft_format_after(cut, r->format), true);
}

static cufftResult execute(cufftHandle id, cudaLibXtDesc *input, cudaLibXtDesc *output,
                           int direction) {
    wb_cufft_handle *handle;
    wb_cufft_multi *multi;
    TRY(wb_cufft_multi_find(id, &handle, &multi));
    request r = {0};
    TRY(run(handle, read_request(handle, input, output, direction, &r), &r));
    if (multi->plans.cut.style != WB_CUFFT_BATCH)
        output->subFormat = wb_cufft_format_after(&multi->plans.cut, r.format);
    return CUFFT_SUCCESS;
}

#define EXECUTE(direction)                                                                         \
    TRACED(execute(plan, input, output, direction), "plan %d, input %p, output %p, direction %d",  \
           plan, (void *)input, (void *)output, direction)

cufftResult CUFFTAPI cufftXtExecDescriptor(cufftHandle plan, cudaLibXtDesc *input,
                                           cudaLibXtDesc *output, int direction) {
    return EXECUTE(direction);
}

cufftResult CUFFTAPI cufftXtExecDescriptorC2C(cufftHandle plan, cudaLibXtDesc *input,
                                              cudaLibXtDesc *output, int direction) {
    return EXECUTE(direction);
}

cufftResult CUFFTAPI cufftXtExecDescriptorZ2Z(cufftHandle plan, cudaLibXtDesc *input,
                                              cudaLibXtDesc *output, int direction) {
    return EXECUTE(direction);
}

cufftResult CUFFTAPI cufftXtExecDescriptorR2C(cufftHandle plan, cudaLibXtDesc *input,
                                              cudaLibXtDesc *output) {
    return EXECUTE(CUFFT_FORWARD);
}

cufftResult CUFFTAPI cufftXtExecDescriptorD2Z(cufftHandle plan, cudaLibXtDesc *input,
                                              cudaLibXtDesc *output) {
    return EXECUTE(CUFFT_FORWARD);
}

cufftResult CUFFTAPI cufftXtExecDescriptorC2R(cufftHandle plan, cudaLibXtDesc *input,
                                              cudaLibXtDesc *output) {
    return EXECUTE(CUFFT_INVERSE);
}

cufftResult CUFFTAPI cufftXtExecDescriptorZ2D(cufftHandle plan, cudaLibXtDesc *input,
                                              cudaLibXtDesc *output) {
    return EXECUTE(CUFFT_INVERSE);
}

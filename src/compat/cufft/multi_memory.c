/* Descriptors. Programs build their own, so nothing is kept about them, or in their opaque fields.
 */
#include "multi.h"

#include "release.h"

cufftResult wb_cufft_read_descriptor(const wb_cufft_multi *multi, const cudaLibXtDesc *descriptor,
                                     int *format) {
    if (!descriptor || !descriptor->descriptor)
        return wb_cufft_null("a descriptor");
    if (descriptor->descriptor->nGPUs != multi->count)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "a descriptor has %d GPUs, but the plan has %d",
                             descriptor->descriptor->nGPUs, multi->count);
    for (int s = 0; s < multi->count && !multi->network; s++)
        if (descriptor->descriptor->GPUs[s] != multi->gpus[s])
            return wb_cufft_fail(CUFFT_INVALID_DEVICE,
                                 "share %d is on GPU %d in a descriptor, but on %d in the plan", s,
                                 descriptor->descriptor->GPUs[s], multi->gpus[s]);
    *format = wb_cufft_plain_format(&multi->plans.cut, descriptor->subFormat);
    if (*format == CUFFT_FORMAT_UNDEFINED)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "the plan has no format %d",
                             descriptor->subFormat);
    return CUFFT_SUCCESS;
}

/* Programs for cuFFTMp point a descriptor at other memory and leave its size, so that is no guide.
 */
cufftResult wb_cufft_check_room(const wb_cufft_multi *multi, const cudaLibXtDesc *descriptor,
                                int format, bool output) {
    for (int s = 0; s < multi->count && !multi->network; s++) {
        const size_t bytes = wb_cufft_layout_bytes(&multi->plans.cut, format, output, s);
        if (descriptor->descriptor->size[s] < bytes)
            return wb_cufft_fail(CUFFT_INVALID_VALUE, "share %d has %zu bytes, but needs %zu", s,
                                 descriptor->descriptor->size[s], bytes);
    }
    return CUFFT_SUCCESS;
}

/* ---- Allocation ------------------------------------------------------------------------------ */

typedef struct allocated {
    cudaLibXtDesc outer;
    cudaXtDesc inner;
} allocated;

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

/* Room for whatever a transform may leave in it. */
static size_t share_bytes(const wb_cufft_cut *cut, int format, int member) {
    if (format < CUFFT_XT_FORMAT_INPLACE)
        return wb_cufft_layout_bytes(cut, format, format == CUFFT_XT_FORMAT_OUTPUT, member);
    size_t bytes = 0;
    for (int from = CUFFT_XT_FORMAT_INPLACE; from < CUFFT_FORMAT_UNDEFINED; from++) {
        const int to = wb_cufft_format_after(cut, from);
        if (to != CUFFT_FORMAT_UNDEFINED)
            bytes = larger(bytes, larger(wb_cufft_layout_bytes(cut, from, false, member),
                                         wb_cufft_layout_bytes(cut, to, true, member)));
    }
    return bytes;
}

static cufftResult allocate(const wb_cufft_multi *multi, int given, cudaLibXtDesc **descriptor) {
    allocated *made = wb_allocate(1, sizeof *made);
    if (!made)
        return wb_cufft_fail(CUFFT_ALLOC_FAILED, "the host has no room for a descriptor");
    made->outer = (cudaLibXtDesc){CUDA_XT_DESCRIPTOR_VERSION, &made->inner, .subFormat = given};
    *descriptor = &made->outer;
    cudaXtDesc *shares = &made->inner;
    shares->version = CUDA_XT_DESCRIPTOR_VERSION;
    shares->nGPUs = multi->count;
    for (int s = 0; s < multi->count; s++)
        shares->GPUs[s] = multi->gpus[s];
    int format = 0;
    TRY(wb_cufft_read_descriptor(multi, *descriptor, &format));
    for (int s = 0; s < multi->count; s++) {
        shares->size[s] = share_bytes(&multi->plans.cut, format, wb_cufft_member(multi, s));
        TRY(wb_cufft_result(wingbeat_malloc(multi->devices[s], shares->size[s], &shares->data[s])));
    }
    return CUFFT_SUCCESS;
}

static cufftResult release(cudaLibXtDesc *descriptor) {
    if (!descriptor)
        return CUFFT_SUCCESS;
    const cudaXtDesc *shares = descriptor->descriptor;
    for (int s = 0; s < shares->nGPUs; s++) {
        const bool host = wingbeat_locate(shares->data[s]) == WINGBEAT_LOCATION_HOST;
        wingbeat_free(host ? WINGBEAT_DEVICE_CPU : wb_cufft_gpu(shares->GPUs[s]), shares->data[s]);
    }
    free(descriptor);
    return CUFFT_SUCCESS;
}

static cufftResult xt_malloc(cufftHandle id, cudaLibXtDesc **descriptor, int format) {
    wb_cufft_handle *handle;
    wb_cufft_multi *multi;
    TRY(wb_cufft_multi_find(id, &handle, &multi));
    cudaLibXtDesc *made = NULL;
    const cufftResult result = wb_cufft_agree(
        multi->network, descriptor ? allocate(multi, format, &made) : wb_cufft_null("descriptor"));
    if (result != CUFFT_SUCCESS)
        release(made);
    if (descriptor)
        *descriptor = result == CUFFT_SUCCESS ? made : NULL;
    return result;
}

cufftResult CUFFTAPI cufftXtMalloc(cufftHandle plan, cudaLibXtDesc **descriptor,
                                   cufftXtSubFormat format) {
    return TRACED(xt_malloc(plan, descriptor, (int)format), "plan %d, format %d", plan,
                  (int)format);
}

cufftResult CUFFTAPI cufftXtFree(cudaLibXtDesc *descriptor) {
    return TRACED(release(descriptor), "%s", descriptor ? "descriptor" : "null");
}

/* ---- Copies ---------------------------------------------------------------------------------- */

/* One end of a copy: a descriptor in a format, or the whole array in the host's memory. */
typedef struct end {
    cudaLibXtDesc *descriptor;
    int format;
    void *host;
} end;

/* Whether data in this format are laid out as the transform's output. Padded real rows are copied
 * as the complex rows that fit over them, so it does not matter which of the two they hold. */
static bool holds_output(const wb_cufft_cut *cut, int format, bool arriving) {
    const wingbeat_kind kind = cut->transform.kind;
    if (format < CUFFT_XT_FORMAT_INPLACE)
        return format == CUFFT_XT_FORMAT_OUTPUT;
    if (cut->style != WB_CUFFT_BATCH && cut->style != WB_CUFFT_SLABS)
        return wb_cufft_format_after(cut, format) == CUFFT_FORMAT_UNDEFINED;
    return kind == WINGBEAT_C2C ? !arriving : kind == WINGBEAT_R2C;
}

/* The host is one more share, after those of the GPUs. */
static void *locate(const wb_cufft_multi *multi, const end *at, bool output, int share,
                    wb_cufft_layout *layout) {
    wb_cufft_cut cut = multi->plans.cut;
    *layout = (wb_cufft_layout){0};
    if ((share < multi->count) != (at->descriptor != NULL))
        return NULL;
    if (!at->descriptor)
        cut.members = 1;
    *layout = wb_cufft_layout_of(&cut, at->format, output, at->descriptor ? share : 0);
    return at->descriptor ? at->descriptor->descriptor->data[share] : at->host;
}

static cufftResult reshape(const wb_cufft_handle *handle, const end *to, const end *from,
                           bool output) {
    const wb_cufft_multi *multi = (const wb_cufft_multi *)handle->spread;
    wb_cufft_layout layouts[WB_CUFFT_SHARES + 1][2];
    wingbeat_share shares[WB_CUFFT_SHARES + 1];
    void *inputs[WB_CUFFT_SHARES + 1], *outputs[WB_CUFFT_SHARES + 1];
    for (int s = 0; s <= multi->count; s++) {
        inputs[s] = locate(multi, from, output, s, &layouts[s][0]);
        outputs[s] = locate(multi, to, output, s, &layouts[s][1]);
        shares[s] = wb_cufft_share(s < multi->count ? multi->devices[s] : WINGBEAT_DEVICE_CPU,
                                   &layouts[s][0], &layouts[s][1]);
    }
    const wingbeat_spread_problem problem = {
        .size = sizeof problem,
        .batch_rank = multi->plans.cut.axes,
        .share_count = multi->count + 1,
        .shares = shares,
        .element_bytes = wb_cufft_element_bytes(&handle->transform, output),
    };
    const wingbeat_spread_call call = {sizeof call, inputs, outputs, .stream = handle->stream};
    wingbeat_spread *plan;
    TRY(wb_cufft_result(wingbeat_spread_create(&problem, &plan)));
    const cufftResult result = wb_cufft_result(wingbeat_spread_execute(plan, &call));
    wingbeat_spread_destroy(plan);
    return result;
}

static void *own_part(const end *at) {
    return at->descriptor ? at->descriptor->descriptor->data[0] : at->host;
}

/* Between processes, each copies its own part as it is. */
static cufftResult copy_own(const wb_cufft_handle *handle, const end *to, const end *from,
                            bool output) {
    const wb_cufft_multi *multi = (const wb_cufft_multi *)handle->spread;
    const size_t bytes =
        wb_cufft_layout_bytes(&multi->plans.cut, from->format, output, multi->network->process);
    TRY(wb_cufft_result(
        wingbeat_copy(multi->devices[0], own_part(to), own_part(from), bytes, handle->stream)));
    return wb_cufft_result(wingbeat_synchronize(multi->devices[0], handle->stream));
}

/* A copy between descriptors puts shuffled data in natural order. */
static bool restores_order(const wb_cufft_multi *multi) {
    const wb_cufft_cut *cut = &multi->plans.cut;
    const bool real_line = cut->style == WB_CUFFT_LINE && cut->transform.kind != WINGBEAT_C2C;
    return !multi->network && !real_line && cut->style != WB_CUFFT_BATCH &&
           cut->style != WB_CUFFT_CUSTOM;
}

static cufftResult xt_memcpy(cufftHandle id, void *target, void *source, cufftXtCopyType type) {
    wb_cufft_handle *handle;
    wb_cufft_multi *multi;
    TRY(wb_cufft_multi_find(id, &handle, &multi));
    if ((unsigned)type > CUFFT_COPY_DEVICE_TO_DEVICE)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "type is %d, but must be 0, 1 or 2", (int)type);
    const bool leaves = type != CUFFT_COPY_HOST_TO_DEVICE,
               arrives = type != CUFFT_COPY_DEVICE_TO_HOST;
    int format = 0, replaced;
    TRY(wb_cufft_read_descriptor(multi, leaves ? source : target, &format));
    end from = {leaves ? source : NULL, format, source},
        to = {arrives ? target : NULL, format, target};
    const bool output = holds_output(&multi->plans.cut, format, !leaves);
    if (leaves && arrives) {
        TRY(wb_cufft_read_descriptor(multi, target, &replaced));
        to.format = restores_order(multi) ? CUFFT_XT_FORMAT_INPLACE : format;
    }
    if (leaves)
        TRY(wb_cufft_check_room(multi, source, format, output));
    if (arrives)
        TRY(wb_cufft_check_room(multi, target, to.format, output));
    TRY(multi->network ? copy_own(handle, &to, &from, output)
                       : reshape(handle, &to, &from, output));
    if (leaves && arrives && multi->plans.cut.style != WB_CUFFT_BATCH)
        to.descriptor->subFormat = to.format;
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftXtMemcpy(cufftHandle plan, void *to, void *from, cufftXtCopyType type) {
    return TRACED(xt_memcpy(plan, to, from, type), "plan %d, to %p, from %p, type %d", plan, to,
                  from, (int)type);
}

/* The calls that set callbacks.
 *
 * An LTO callback is kept until planning, which links it into our kernels. A legacy callback is a
 * function pointer that comes after planning: a CPU plan is made again to call it, and a GPU plan
 * hands it to static/staged.c, which only libcufft_static.a has. */
#include "callback.h"

#include "base/text.h"
#include "native.h"
#include "release.h"

#include <string.h>

static cufftResult find_side(wb_cufft_handle *handle, cufftXtCallbackType type,
                             wb_cufft_callback **callback) {
    *callback = type & WB_CUFFT_STORE ? &handle->store : &handle->load;
    if ((unsigned)type >= CUFFT_CB_UNDEFINED)
        return wb_cufft_fail(CUFFT_INVALID_TYPE, "type is %d, which is no cufftXtCallbackType",
                             (int)type);
    if (handle->spread)
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED, "a plan on several devices takes no callbacks");
    return CUFFT_SUCCESS;
}

/* ---- LTO callbacks --------------------------------------------------------------------------- */

static bool is_identifier(const char *name) {
    static const char digits_and_letters[] =
        "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    return name[strspn(name, digits_and_letters)] == '\0' && name[0] > '9';
}

/* The Itanium C++ name of T name(void *, offset, void *, void *), or of the store's signature. */
static char *mangle(const char *name, cufftXtCallbackType type, wb_cufft_offset_type offset_type) {
    static const struct {
        const char *word, *mangled;
    } elements[] = {
        [0] = {"Complex", "6float2"},
        [WB_CUFFT_DOUBLE] = {"DoubleComplex", "7double2"},
        [WB_CUFFT_REAL] = {"Real", "f"},
        [WB_CUFFT_REAL | WB_CUFFT_DOUBLE] = {"DoubleReal", "d"},
    };
    const unsigned element = type & (WB_CUFFT_REAL | WB_CUFFT_DOUBLE);
    char usual[48];
    snprintf(usual, sizeof usual, "cufftJITCallback%s%s", type & WB_CUFFT_STORE ? "Store" : "Load",
             elements[element].word);
    if (!name || !*name)
        name = usual;
    wb_text symbol = {0};
    wb_print(&symbol, "_Z%zu%sPv%c%sS_S_", strlen(name), name, offset_type,
             type & WB_CUFFT_STORE ? elements[element].mangled : "");
    if (symbol.failed)
        wb_text_free(&symbol);
    return symbol.data;
}

static cufftResult set_lto(wb_cufft_offset_type offset_type, cufftHandle id, const char *name,
                           const void *image, size_t image_bytes, cufftXtCallbackType type,
                           void **info) {
    wb_cufft_handle *handle;
    wb_cufft_callback *callback;
    TRY(wb_cufft_find_unplanned(id, &handle));
    TRY(find_side(handle, type, &callback));
    if (!image || image_bytes == 0)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "image is null or empty");
    if (name && *name && !is_identifier(name))
        return wb_cufft_fail(CUFFT_INVALID_VALUE,
                             "name is '%s', but must be the plain name of a global function", name);
    char *symbol = mangle(name, type, offset_type);
    void *copy = wb_allocate(1, image_bytes);
    if (!symbol || !copy) {
        free(symbol);
        free(copy);
        return wb_cufft_fail(CUFFT_ALLOC_FAILED, "the host has no room for a copy of the image");
    }
    free((void *)callback->native.image);
    free((void *)callback->native.symbol);
    callback->type = type;
    callback->native = (wingbeat_callback){
        .size = sizeof callback->native,
        .image = memcpy(copy, image, image_bytes),
        .image_bytes = image_bytes,
        .symbol = symbol,
        .info = info ? *info : NULL,
    };
    return CUFFT_SUCCESS;
}

cufftResult wb_cufft_set_lto_callback(const char *function, wb_cufft_offset_type offset_type,
                                      cufftHandle id, const char *name, const void *image,
                                      size_t image_bytes, cufftXtCallbackType type, void **info) {
    return wb_cufft_trace(function, set_lto(offset_type, id, name, image, image_bytes, type, info),
                          "plan %d, name %s, image %p, imageSize %zu, type %d, info %p", id,
                          name ? name : "null", image, image_bytes, (int)type, (void *)info);
}

/* ---- Legacy callbacks ------------------------------------------------------------------------ */

static bool on_cpu(const wb_cufft_handle *handle) {
    return handle->main.device == WINGBEAT_DEVICE_CPU;
}

/* NVIDIA's shared library answers NOT_IMPLEMENTED whatever the handle. Ours excepts CPU plans. */
static cufftResult find_for_legacy(cufftHandle id, wb_cufft_handle **handle) {
    const cufftResult found = wb_cufft_find_planned(id, handle);
    if (wb_cufft_release.stage || (found == CUFFT_SUCCESS && on_cpu(*handle)))
        return found;
    wb_cufft_fail(
        CUFFT_NOT_IMPLEMENTED,
        "a callback by pointer needs a handle that is planned on the CPU; on NVIDIA's GPUs, "
        "use cufftXtSetJITCallback or libcufft_static.a");
    return CUFFT_NOT_IMPLEMENTED;
}

/* A null function clears the callback. */
static cufftResult change_legacy(wb_cufft_handle *handle, cufftXtCallbackType type,
                                 const void *function, void *info) {
    wb_cufft_callback *callback;
    TRY(find_side(handle, type, &callback));
    if (handle->load.native.image || handle->store.native.image)
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED,
                             "the plan has an LTO callback, which is for good");
    if (!function && (!callback->native.function || callback->type != type))
        return CUFFT_SUCCESS;
    TRY(wb_cufft_check_callback_type(&handle->transform, type));
    const wb_cufft_callback before = *callback;
    callback->type = type;
    callback->native = (wingbeat_callback){
        .size = sizeof callback->native, .function = (void (*)(void))function, .info = info};
    const cufftResult result =
        on_cpu(handle) ? wb_cufft_replan(handle) : wb_cufft_release.stage(handle);
    if (result != CUFFT_SUCCESS)
        *callback = before;
    return result;
}

static cufftResult set_legacy(cufftHandle id, void **function, cufftXtCallbackType type,
                              void **info) {
    wb_cufft_handle *handle;
    TRY(find_for_legacy(id, &handle));
    if (!function || !*function)
        return wb_cufft_null("function");
    return change_legacy(handle, type, *function, info ? *info : NULL);
}

cufftResult CUFFTAPI cufftXtSetCallback(cufftHandle plan, void **function, cufftXtCallbackType type,
                                        void **info) {
    return TRACED(set_legacy(plan, function, type, info), "plan %d, function %p, type %d, info %p",
                  plan, (void *)function, (int)type, (void *)info);
}

static cufftResult clear_legacy(cufftHandle id, cufftXtCallbackType type) {
    wb_cufft_handle *handle;
    TRY(find_for_legacy(id, &handle));
    return change_legacy(handle, type, NULL, NULL);
}

cufftResult CUFFTAPI cufftXtClearCallback(cufftHandle plan, cufftXtCallbackType type) {
    return TRACED(clear_legacy(plan, type), "plan %d, type %d", plan, (int)type);
}

/* ---- Both kinds ------------------------------------------------------------------------------ */

static cufftResult set_shared_size(cufftHandle id, cufftXtCallbackType type, size_t bytes) {
    wb_cufft_handle *handle;
    wb_cufft_callback *callback;
    TRY(wb_cufft_find(id, &handle));
    TRY(find_side(handle, type, &callback));
    if (bytes > WINGBEAT_MAX_CALLBACK_SHARED_BYTES)
        return wb_cufft_fail(CUFFT_ALLOC_FAILED, "sharedSize is %zu, but the most is %d", bytes,
                             WINGBEAT_MAX_CALLBACK_SHARED_BYTES);
    callback->shared_bytes = (unsigned)bytes;
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftXtSetCallbackSharedSize(cufftHandle plan, cufftXtCallbackType type,
                                                  size_t sharedSize) {
    return TRACED(set_shared_size(plan, type, sharedSize), "plan %d, type %d, sharedSize %zu", plan,
                  (int)type, sharedSize);
}

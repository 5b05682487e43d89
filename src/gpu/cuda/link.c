/* Callbacks are inlined where that can be done (see inline.c), and otherwise linked as calls. Only
 * the second way reports errors: whatever is wrong with an image fails there too. */
#include "gpu/cuda/link.h"

#include "gpu/cuda/toolkit.h"
#include "gpu/print/inline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FATBIN_MAGIC 0xBA55ED50u

enum { INPUT_PTX = 2, INPUT_LTOIR = 3, INPUT_FATBIN = 4 };

typedef struct input {
    int type;
    const void *data;
    size_t bytes;
    const char *name;
} input;

/* The first input is ours, and the rest are the callbacks' images. */
typedef struct job {
    wb_nvjitlink linker;
    int architecture;
    input inputs[3];
    int input_count;
    char error[512];
    bool out_of_memory;
} job;

static wingbeat_status add_callback(job *j, const wingbeat_callback *callback) {
    struct {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t body_bytes;
    } header;
    if (callback->image_bytes < sizeof header)
        return wb_fail(WINGBEAT_ERROR_LINK, "the image of callback %s has only %zu bytes",
                       callback->symbol, callback->image_bytes);
    memcpy(&header, callback->image, sizeof header);
    const bool fatbin = header.magic == FATBIN_MAGIC;
    /* The linker trusts a fatbin's header over the size that it is given. */
    if (fatbin && (header.header_bytes > callback->image_bytes ||
                   header.body_bytes > callback->image_bytes - header.header_bytes))
        return wb_fail(WINGBEAT_ERROR_LINK, "the fatbin of callback %s is cut short at %zu bytes",
                       callback->symbol, callback->image_bytes);
    j->inputs[j->input_count++] = (input){fatbin ? INPUT_FATBIN : INPUT_LTOIR, callback->image,
                                          callback->image_bytes, callback->symbol};
    return WINGBEAT_OK;
}

static bool same_image(const wingbeat_callback *a, const wingbeat_callback *b) {
    return a && a->image_bytes == b->image_bytes && !memcmp(a->image, b->image, b->image_bytes);
}

/* Both libraries hand over a result in two calls. It comes back with a zero byte after it. */
static char *fetch(void *owner, int (*measure)(void *, size_t *), int (*copy)(void *, char *),
                   size_t *bytes) {
    char *result = measure(owner, bytes) == 0 ? calloc(*bytes + 1, 1) : NULL;
    if (result && *bytes && copy(owner, result) != 0) {
        free(result);
        return NULL;
    }
    return result;
}

/* Notes `what` with the linker's own words, unless `result` is success. */
static bool succeeded(job *j, void *handle, int result, const char *what) {
    if (result == 0)
        return true;
    size_t bytes;
    char *log =
        handle ? fetch(handle, j->linker.GetErrorLogSize, j->linker.GetErrorLog, &bytes) : NULL;
    snprintf(j->error, sizeof j->error, "%s (nvJitLink error %d) %s", what, result, log ? log : "");
    free(log);
    return false;
}

typedef enum product { CUBIN, PTX } product;

/* Links `ours` with the first `images` images. Null means that j->error says why not. */
static char *run_linker(job *j, input ours, int images, product wanted) {
    const wb_nvjitlink *l = &j->linker;
    char target[32];
    snprintf(target, sizeof target, "-arch=sm_%d", j->architecture);
    const char *const options[] = {target, "-lto", "-ptx"};
    const uint32_t option_count = wanted == PTX ? 3 : images > 0 ? 2 : 1;
    j->inputs[0] = ours;
    snprintf(j->error, sizeof j->error, "the host has no room for a linked kernel");

    void *handle = NULL;
    int result = l->Create(&handle, option_count, options);
    bool ok = succeeded(j, handle, result, "the GPU is not supported");
    for (const input *in = j->inputs; ok && in <= j->inputs + images; in++)
        ok = succeeded(j, handle, l->AddData(handle, in->type, in->data, in->bytes, in->name),
                       in == j->inputs
                           ? "the kernel was refused"
                           : "a callback's image is not LTO-IR that this nvJitLink reads");
    ok = ok && succeeded(j, handle, l->Complete(handle),
                         "the callbacks did not link: check that each image was compiled to LTO-IR "
                         "(-dlto) and defines its symbol");
    size_t bytes;
    char *linked = !ok ? NULL
                   : wanted == PTX
                       ? fetch(handle, l->GetLinkedPtxSize, l->GetLinkedPtx, &bytes)
                       : fetch(handle, l->GetLinkedCubinSize, l->GetLinkedCubin, &bytes);
    j->out_of_memory = ok && !linked;
    if (handle)
        l->Destroy(&handle);
    return linked;
}

static input ptx_input(const char *ptx) {
    return (input){INPUT_PTX, ptx, strlen(ptx) + 1, "wingbeat"};
}

/* The PTX of `source`, with the callbacks inlined into it. */
static char *compile_wrappers(job *j, const char *source) {
    wb_nvrtc compiler;
    void *program;
    snprintf(j->error, sizeof j->error, "libnvrtc.so.%d is missing, or failed", j->linker.major);
    if (!wb_open_nvrtc(&compiler, j->linker.major) ||
        compiler.CreateProgram(&program, source, "wrappers.cu", 0, NULL, NULL) != 0)
        return NULL;
    char target[32];
    snprintf(target, sizeof target, "-arch=compute_%d", j->architecture);
    const char *const options[] = {target, "-dlto", "-rdc=true"};
    size_t bytes;
    char *image = compiler.CompileProgram(program, 3, options) == 0
                      ? fetch(program, compiler.GetLTOIRSize, compiler.GetLTOIR, &bytes)
                      : NULL;
    compiler.DestroyProgram(&program);
    char *ptx = image ? run_linker(j, (input){INPUT_LTOIR, image, bytes, "wrappers"},
                                   j->input_count - 1, PTX)
                      : NULL;
    free(image);
    return ptx;
}

static char *link_inlined(job *j, const char *ptx, const wingbeat_callback *load,
                          const wingbeat_callback *store) {
    wb_text source = {0}, module = {0};
    char *wrappers = NULL, *cubin = NULL;
    snprintf(j->error, sizeof j->error, "a callback has an unusual type or name");
    if (wb_print_wrappers(&source, ptx, load, store))
        wrappers = compile_wrappers(j, source.data);
    if (wrappers)
        snprintf(j->error, sizeof j->error, "a callback is long, or declares shared memory");
    if (wrappers && wb_print_inlined(&module, ptx, wrappers))
        cubin = run_linker(j, ptx_input(module.data), 0, CUBIN);
    free(wrappers);
    wb_text_free(&source);
    wb_text_free(&module);
    return cubin;
}

wingbeat_status wb_link_callbacks(int architecture, int driver_version, const char *ptx,
                                  const wingbeat_callback *load, const wingbeat_callback *store,
                                  void **image) {
    *image = NULL;
    job j = {.architecture = architecture, .input_count = 1};
    if (!wb_open_nvjitlink(&j.linker, driver_version / 1000))
        return wb_fail(WINGBEAT_ERROR_DEPENDENCY,
                       "callbacks on a GPU need libnvJitLink.so.%d from the CUDA toolkit, which "
                       "was not found: add its folder to LD_LIBRARY_PATH",
                       driver_version / 1000);
    if (load)
        WB_TRY(add_callback(&j, load));
    if (store && !same_image(load, store))
        WB_TRY(add_callback(&j, store));
    snprintf(j.error, sizeof j.error, "this nvJitLink gives no PTX");
    *image = j.linker.GetLinkedPtx ? link_inlined(&j, ptx, load, store) : NULL;
    if (*image)
        return WINGBEAT_OK;
    wingbeat_log(WINGBEAT_LOG_PLAN, "callbacks are called, not inlined: %s", j.error);
    *image = run_linker(&j, ptx_input(ptx), j.input_count - 1, CUBIN);
    if (*image)
        return WINGBEAT_OK;
    return wb_fail(j.out_of_memory ? WINGBEAT_ERROR_MEMORY : WINGBEAT_ERROR_LINK, "%s", j.error);
}

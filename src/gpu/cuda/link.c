/* The callbacks' LTO-IR is compiled to PTX, and the kernel is printed into that module with their
 * bodies in place of the calls. Where that cannot be done, the kernel is linked with the images.
 * That last way reports the errors: whatever is wrong with an image fails there too. */
#include "gpu/cuda/link.h"

#include "base/arith.h"
#include "gpu/cuda/toolkit.h"
#include "gpu/plan/occupancy.h"
#include "gpu/print/ptx.h"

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

typedef struct job {
    wb_nvjitlink linker;
    const wb_machine *machine;
    const wb_source *source;
    wb_ptx_callbacks callbacks;
    input inputs[1 + WB_CALLBACKS]; /* the first is ours, and the rest are the images */
    int image_count;
    char error[512];       /* why the latest step failed */
    wingbeat_status final; /* set by a failure that leaves no other way to try */
} job;

static void *fail(job *j, const char *why) {
    snprintf(j->error, sizeof j->error, "%s", why);
    return NULL;
}

static void *give_up(job *j, wingbeat_status status, const char *why) {
    j->final = status;
    return fail(j, why);
}

static void *no_room(job *j) {
    return give_up(j, WINGBEAT_ERROR_MEMORY, "the host has no room for a linked kernel");
}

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
    j->inputs[++j->image_count] = (input){fatbin ? INPUT_FATBIN : INPUT_LTOIR, callback->image,
                                          callback->image_bytes, callback->symbol};
    return WINGBEAT_OK;
}

static bool same_image(const wingbeat_callback *a, const wingbeat_callback *b) {
    return a && a->image_bytes == b->image_bytes && !memcmp(a->image, b->image, b->image_bytes);
}

/* Both libraries hand over a result in two calls. It comes back with a zero byte after it. */
static char *fetch(void *owner, int (*measure)(void *, size_t *), int (*copy)(void *, char *),
                   size_t *bytes) {
    char *result = measure(owner, bytes) == 0 ? wb_allocate((int64_t)*bytes + 1, 1) : NULL;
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

/* Links `ours` with the first `images` images. */
static char *run_linker(job *j, input ours, int images, product wanted) {
    const wb_nvjitlink *l = &j->linker;
    char target[32], registers[32];
    snprintf(target, sizeof target, "-arch=sm_%d", j->machine->architecture);
    /* A function that is called must be held to the kernel's registers, or the two do not link. */
    const wb_signature *s = &j->source->signature;
    snprintf(registers, sizeof registers, "-maxrregcount=%d",
             wb_register_budget(j->machine, s->threads, s->blocks_per_processor));
    const char *const options[] = {target, wanted == PTX ? "-ptx" : registers, "-lto"};
    j->inputs[0] = ours;

    void *handle = NULL;
    int result = l->Create(&handle, images > 0 ? 3 : 2, options);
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
    if (handle)
        l->Destroy(&handle);
    return ok && !linked ? no_room(j) : linked;
}

/* The kernel, as j->callbacks now has it. */
static char *link_kernel(job *j) {
    wb_text ptx = {0};
    wb_print_ptx_with(&j->source->ir, &j->source->signature, j->machine->architecture,
                      &j->callbacks, &ptx);
    const input ours = {INPUT_PTX, ptx.data, ptx.length + 1, "wingbeat"};
    char *cubin = ptx.failed ? no_room(j)
                             : run_linker(j, ours, j->callbacks.module ? 0 : j->image_count, CUBIN);
    wb_text_free(&ptx);
    return cubin;
}

/* ---- In one module --------------------------------------------------------------------------- */

/* The linker drops a function that no LTO-IR refers to. Its address says nothing of its type. */
static void print_anchor(const job *j, wb_text *source) {
    for (int side = 0; side < WB_CALLBACKS; side++) {
        const char *symbol = j->callbacks.functions[side].symbol;
        if (symbol)
            wb_print(source,
                     "extern \"C\" __device__ void %s();\n"
                     "__device__ void (*wingbeat_callback_%d)() = %s;\n",
                     symbol, side, symbol);
    }
}

static char *compile_anchor(job *j, size_t *bytes) {
    wb_nvrtc compiler;
    if (!wb_open_nvrtc(&compiler, j->linker.major))
        return fail(j, "no libnvrtc of nvJitLink's major version was found");
    char target[32], *image = NULL;
    snprintf(target, sizeof target, "-arch=compute_%d", j->machine->architecture);
    const char *const options[] = {target, "-dlto", "-rdc=true"};
    wb_text source = {0};
    print_anchor(j, &source);
    void *program;
    if (!source.failed &&
        compiler.CreateProgram(&program, source.data, "anchor.cu", 0, NULL, NULL) == 0) {
        if (compiler.CompileProgram(program, WB_COUNT(options), options) == 0)
            image = fetch(program, compiler.GetLTOIRSize, compiler.GetLTOIR, bytes);
        compiler.DestroyProgram(&program);
    }
    wb_text_free(&source);
    return image ? image : fail(j, "NVRTC failed");
}

static char *compile_callbacks(job *j) {
    if (!j->linker.GetLinkedPtx)
        return fail(j, "this nvJitLink gives no PTX");
    size_t bytes;
    char *anchor = compile_anchor(j, &bytes);
    if (!anchor)
        return NULL;
    char *module =
        run_linker(j, (input){INPUT_LTOIR, anchor, bytes, "anchor"}, j->image_count, PTX);
    free(anchor);
    return module;
}

/* Frees the bodies, and gives those that were there `obstacle`. Tells whether there were any. */
static bool drop_bodies(job *j, const char *obstacles[WB_CALLBACKS], const char *obstacle) {
    bool any = false;
    for (int side = 0; side < WB_CALLBACKS; side++) {
        wb_text *body = &j->callbacks.functions[side].body;
        any |= body->data != NULL;
        obstacles[side] = body->data ? obstacle : obstacles[side];
        wb_text_free(body);
    }
    return any;
}

/* For each callback that is called, `obstacles` says why. */
static char *link_in_module(job *j, const char *obstacles[WB_CALLBACKS]) {
    char *module = compile_callbacks(j), *cubin = NULL;
    wb_reading reading = module ? WB_FUNCTION_READ : WB_FUNCTION_UNKNOWN;
    for (int side = 0; reading == WB_FUNCTION_READ && side < WB_CALLBACKS; side++)
        if (j->callbacks.functions[side].symbol)
            reading = wb_read_function(module, &j->callbacks.functions[side], &obstacles[side]);
    j->callbacks.module = module;
    if (reading == WB_FUNCTION_READ)
        cubin = link_kernel(j);
    else if (reading == WB_FUNCTION_MISTYPED) /* which the linker would let pass */
        give_up(j, WINGBEAT_ERROR_LINK,
                "the load callback does not return the type of the input's elements");
    else if (module)
        fail(j, "a callback has unusual parameters");
    if (drop_bodies(j, obstacles, cubin ? NULL : "the assembler refused a copy") && !cubin &&
        reading == WB_FUNCTION_READ)
        cubin = link_kernel(j);
    j->callbacks.module = NULL;
    free(module);
    return cubin;
}

/* ---- With the images ------------------------------------------------------------------------- */

/* Nothing here tells how an image expects to be called, but the linker refuses a guess that would
 * put the arguments elsewhere. The error is that of the first guess. */
static char *link_with_images(job *j) {
    wb_ptx_function *functions = j->callbacks.functions;
    char error[sizeof j->error] = "", *cubin = NULL;
    for (int load = 0; load <= (functions[WB_LOAD_CALLBACK].symbol != NULL); load++)
        for (int store = 0; store <= (functions[WB_STORE_CALLBACK].symbol != NULL); store++) {
            wb_assume_convention(&functions[WB_LOAD_CALLBACK], load ? WB_AS_NUMBA : WB_AS_CPP);
            wb_assume_convention(&functions[WB_STORE_CALLBACK], store ? WB_AS_NUMBA : WB_AS_CPP);
            if ((cubin = link_kernel(j)) || j->final)
                return cubin;
            if (!error[0])
                memcpy(error, j->error, sizeof error);
        }
    return fail(j, error);
}

static void log_outcome(const job *j, const char *const obstacles[WB_CALLBACKS]) {
    for (int side = 0; side < WB_CALLBACKS; side++) {
        const char *symbol = j->callbacks.functions[side].symbol;
        if (symbol && obstacles[side])
            wingbeat_log(WINGBEAT_LOG_PLAN, "callback %s is called, not inlined: %s", symbol,
                         obstacles[side]);
        else if (symbol)
            wingbeat_log(WINGBEAT_LOG_PLAN, "callback %s is inlined", symbol);
    }
}

wingbeat_status wb_link_callbacks(const wb_machine *machine, int driver_version,
                                  const wb_source *source, void **image) {
    const wingbeat_callback *load = source->load, *store = source->store;
    *image = NULL;
    job j = {.machine = machine, .source = source};
    if (!wb_open_nvjitlink(&j.linker, driver_version / 1000))
        return wb_fail(WINGBEAT_ERROR_DEPENDENCY,
                       "callbacks on a GPU need libnvJitLink.so.%d from the CUDA toolkit, which "
                       "was not found: add its folder to LD_LIBRARY_PATH",
                       driver_version / 1000);
    if (load)
        WB_TRY(add_callback(&j, load));
    if (store && !same_image(load, store))
        WB_TRY(add_callback(&j, store));
    const char *const symbols[] = {load ? load->symbol : NULL, store ? store->symbol : NULL};
    wb_find_callbacks(&source->ir, symbols, &j.callbacks);

    const char *obstacles[WB_CALLBACKS] = {NULL};
    char obstacle[sizeof j.error];
    *image = link_in_module(&j, obstacles);
    if (!*image && !j.final) {
        obstacles[0] = obstacles[1] = memcpy(obstacle, j.error, sizeof obstacle);
        *image = link_with_images(&j);
    }
    if (!*image)
        return wb_fail(j.final ? j.final : WINGBEAT_ERROR_LINK, "%s", j.error);
    log_outcome(&j, obstacles);
    return WINGBEAT_OK;
}

/* A kernel is known by its IR and not by its text, so finding one prints nothing. */
#include "gpu/run/kernels.h"

#include "base/arith.h"
#include "gpu/run/parallel.h"

#include <stdlib.h>
#include <string.h>

#define MOST_IDLE_KERNELS 128

static uint64_t two_values(const wb_value *values) {
    return (uint64_t)(uint32_t)values[1] << 32 | (uint32_t)values[0];
}

/* Most of a node is zeros. Those words are left out, and the first says which they are. */
static void digest_node(wb_digest *digest, int32_t number, const wb_node *node) {
    const wb_value *arguments = node->arguments;
    uint64_t words[] = {two_values(arguments),     two_values(arguments + 2),
                        two_values(arguments + 4), (uint32_t)arguments[6],
                        (uint64_t)node->integer,   0};
    memcpy(&words[5], &node->real, sizeof *words);
    uint64_t first =
        (uint64_t)number << 32 | node->op << 16 | node->type << 8 | node->space << 1 | node->pair;
    for (int i = 0; i < WB_COUNT(words); i++)
        first |= (uint64_t)(words[i] != 0) << (24 + i);
    wb_digest_word(digest, first);
    for (int i = 0; i < WB_COUNT(words); i++)
        if (words[i])
            wb_digest_word(digest, words[i]);
}

static void digest_callback(wb_digest *digest, const wingbeat_callback *callback) {
    wb_digest_word(digest, callback != NULL);
    if (callback) {
        wb_digest_bytes(digest, callback->symbol, strlen(callback->symbol));
        wb_digest_bytes(digest, callback->image, callback->image_bytes);
    }
}

void wb_kernel_identify(wb_compilation *one) {
    const wb_source *source = &one->source;
    wb_digest digest = {0};
    one->live_nodes = 0;
    wb_digest_bytes(&digest, &source->signature, sizeof source->signature);
    digest_callback(&digest, source->load);
    digest_callback(&digest, source->store);
    for (int32_t i = 1; i < source->ir.count; i++)
        if (source->ir.nodes[i].live) {
            digest_node(&digest, i, &source->ir.nodes[i]);
            one->live_nodes++;
        }
    one->digest = digest;
}

/* ---- The cache ------------------------------------------------------------------------------- */

static bool matches(const wb_cached *entry, const void *key) {
    const wb_kernel *kernel = (const wb_kernel *)entry, *wanted = key;
    return kernel->gpu == wanted->gpu && wb_same_digest(kernel->digest, wanted->digest);
}

static void destroy(wb_cached *entry) {
    wb_kernel *kernel = (wb_kernel *)entry;
    if (kernel->module.handle)
        wb_kernels_of(kernel->gpu->device.backend)->unload(kernel->gpu, kernel->module);
    free(kernel->module.code);
    free(kernel);
}

static wb_cache cache = {matches, destroy, .most_idle = MOST_IDLE_KERNELS};

bool wb_kernel_find(wb_gpu *gpu, const wb_compilation *one) {
    *one->kernel =
        (wb_kernel *)wb_cache_find(&cache, &(wb_kernel){.gpu = gpu, .digest = one->digest});
    return *one->kernel != NULL;
}

static bool is_interpreter(const wb_compilation *one) { return !one->source.ir.nodes; }

static wingbeat_status compile(wb_gpu *gpu, const wb_compilation *one) {
    const wb_kernel_calls *calls = wb_kernels_of(gpu->device.backend);
    wb_kernel *fresh = wb_allocate(1, sizeof *fresh);
    if (!fresh)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a kernel");
    *fresh = (wb_kernel){.gpu = gpu, .digest = one->digest};
    const wingbeat_status status = is_interpreter(one)
                                       ? calls->load_interpreter(gpu, &fresh->module)
                                       : calls->load(gpu, &one->source, &fresh->module);
    if (status == WINGBEAT_OK)
        *one->kernel = (wb_kernel *)wb_cache_add(&cache, fresh, &fresh->cached);
    else
        destroy(&fresh->cached);
    return status;
}

wingbeat_status wb_interpreter_acquire(wb_gpu *gpu, wb_kernel **interpreter) {
    const wb_compilation one = {.kernel = interpreter};
    return wb_kernel_find(gpu, &one) ? WINGBEAT_OK : compile(gpu, &one);
}

void wb_kernel_release(wb_kernel *kernel) {
    if (kernel)
        wb_cache_release(&cache, &kernel->cached);
}

/* ---- Compiling side by side ------------------------------------------------------------------ */

typedef struct compiler_job {
    wb_gpu *gpu;
    const wb_compilation *list;
} compiler_job;

/* The two placements of a plan often ask for the same kernel. */
static bool needs_compiling(const wb_compilation *list, int i) {
    for (int j = 0; j < i; j++)
        if (wb_same_digest(list[j].digest, list[i].digest))
            return false;
    return !*list[i].kernel;
}

static wingbeat_status compile_one(void *argument, int i) {
    const compiler_job *job = argument;
    const wb_compilation *one = &job->list[i];
    const wingbeat_status status =
        needs_compiling(job->list, i) ? compile(job->gpu, one) : WINGBEAT_OK;
    return is_interpreter(one) ? WINGBEAT_OK : status;
}

wingbeat_status wb_kernels_compile(wb_gpu *gpu, const wb_compilation *list, int count,
                                   int threads) {
    int missing = 0;
    for (int i = 0; i < count; i++)
        missing += needs_compiling(list, i);
    WB_TRY(wb_in_parallel(compile_one, &(compiler_job){gpu, list}, count,
                          (int)wb_min(missing, threads)));

    /* The first of its like holds each of these in the cache. */
    for (int i = 0; i < count; i++)
        if (!*list[i].kernel)
            wb_kernel_find(gpu, &list[i]);
    return WINGBEAT_OK;
}

/* A kernel is known by its IR and not by its text, so finding one prints nothing. */
#include "gpu/run/kernels.h"

#include "base/arith.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_IDLE_KERNELS 128
#define MOST_THREADS 6

static void digest_node(wb_digest *digest, int32_t number, const wb_node *node) {
    const double real = (double)node->real;
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    wb_digest_word(digest, (uint64_t)number << 32 | node->op << 16 | node->type << 8 |
                               node->space << 1 | node->pair);
    wb_digest_word(digest, bits);
    wb_digest_word(digest, (uint64_t)node->integer);
    wb_digest_bytes(digest, node->arguments, sizeof node->arguments);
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

/* The interpreter has no IR, and its digest is all zeros. */
static wingbeat_status compile(wb_gpu *gpu, const wb_compilation *one) {
    const wb_kernel_calls *calls = wb_kernels_of(gpu->device.backend);
    wb_kernel *fresh = wb_allocate(1, sizeof *fresh);
    if (!fresh)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a kernel");
    *fresh = (wb_kernel){.gpu = gpu, .digest = one->digest};
    const wingbeat_status status = one->source.ir.nodes
                                       ? calls->load(gpu, &one->source, &fresh->module)
                                       : calls->load_interpreter(gpu, &fresh->module);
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

typedef struct compiler_pool {
    wb_gpu *gpu;
    const wb_compilation *list;
    int count;
    atomic_int next;
    _Atomic wingbeat_status status;
    char message[1024]; /* of the first failure, since each thread has its own last error */
} compiler_pool;

/* The two placements of a plan often ask for the same kernel. */
static bool needs_compiling(const wb_compilation *list, int i) {
    for (int j = 0; j < i; j++)
        if (wb_same_digest(list[j].digest, list[i].digest))
            return false;
    return !*list[i].kernel;
}

static void work(void *argument) {
    compiler_pool *pool = argument;
    for (int i; pool->status == WINGBEAT_OK && (i = pool->next++) < pool->count;) {
        wingbeat_status none = WINGBEAT_OK;
        const wingbeat_status status =
            needs_compiling(pool->list, i) ? compile(pool->gpu, &pool->list[i]) : WINGBEAT_OK;
        if (status != WINGBEAT_OK && atomic_compare_exchange_strong(&pool->status, &none, status))
            snprintf(pool->message, sizeof pool->message, "%s", wingbeat_last_error());
    }
}

wingbeat_status wb_kernels_compile(wb_gpu *gpu, const wb_compilation *list, int count,
                                   int threads) {
    int missing = 0, started = 0;
    for (int i = 0; i < count; i++)
        missing += needs_compiling(list, i);

    /* A thread that cannot start is not missed. */
    compiler_pool pool = {gpu, list, count, .status = WINGBEAT_OK};
    wb_host_thread others[MOST_THREADS];
    while (started + 1 < wb_min(wb_min(missing, threads), MOST_THREADS) &&
           wb_thread_start(&others[started], work, &pool))
        started++;
    work(&pool);
    while (started > 0)
        wb_thread_join(&others[--started]);
    if (pool.status != WINGBEAT_OK)
        return wb_fail(pool.status, "%s", pool.message);

    /* The first of its like holds each of these in the cache. */
    for (int i = 0; i < count; i++)
        if (!*list[i].kernel)
            wb_kernel_find(gpu, &list[i]);
    return WINGBEAT_OK;
}

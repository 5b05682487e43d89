#include "faults/heap.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

struct heap heap;

static bool fails(size_t bytes) {
    return ++heap.calls == heap.failing || (heap.cap && bytes + heap.bytes > (size_t)heap.cap);
}

static void *counted(void *block, long sign) {
    heap.blocks += block ? sign : 0;
    const long change = sign * (long)malloc_usable_size(block);
    const long bytes = atomic_fetch_add(&heap.bytes, change) + change;
    if (bytes > heap.peak_bytes)
        heap.peak_bytes = bytes;
    return block;
}

WRAP(void *, malloc, (size_t bytes)) {
    return fails(bytes) ? NULL : counted(__real_malloc(bytes), 1);
}

WRAP(void *, calloc, (size_t count, size_t bytes)) {
    return fails(count * bytes) ? NULL : counted(__real_calloc(count, bytes), 1);
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t bytes)) {
    return fails(bytes) ? NULL : counted(__real_aligned_alloc(alignment, bytes), 1);
}

WRAP(void *, realloc, (void *old, size_t bytes)) {
    return fails(bytes) ? NULL : counted(__real_realloc(counted(old, -1), bytes), 1);
}

WRAP(char *, strdup, (const char *text)) {
    return fails(strlen(text)) ? NULL : counted(__real_strdup(text), 1);
}

WRAP(int, posix_memalign, (void **block, size_t alignment, size_t bytes)) {
    const int error = fails(bytes) ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    if (!error)
        counted(*block, 1);
    return error;
}

WRAP(void, free, (void *block)) { __real_free(counted(block, -1)); }

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*function)(void *),
      void *argument)) {
    return fails(0) ? EAGAIN : __real_pthread_create(thread, attributes, function, argument);
}

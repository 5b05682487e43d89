/* The one place where a count and a size become bytes. */
#include "os/os.h"

#include <stdlib.h>

#ifdef _WIN32
#include <malloc.h>
#endif

/* 0 if refused. Nothing takes one byte, since a C library may answer 0 bytes with null. */
static size_t bytes_for(int64_t count, size_t size) {
    ptrdiff_t bytes;
    if (count < 0 || __builtin_mul_overflow(count, size, &bytes))
        return 0;
    return bytes > 0 ? (size_t)bytes : 1;
}

void *wb_allocate(int64_t count, size_t size) {
    const size_t bytes = bytes_for(count, size);
    return bytes ? calloc(bytes, 1) : NULL;
}

void *wb_reallocate(void *old, int64_t count, size_t size) {
    const size_t bytes = bytes_for(count, size);
    return bytes ? realloc(old, bytes) : NULL;
}

void *wb_allocate_aligned(int64_t count, size_t size, size_t alignment) {
    const size_t bytes = bytes_for(count, size);
#ifdef _WIN32
    return bytes ? _aligned_malloc(bytes, alignment) : NULL;
#else
    void *memory;
    return bytes && posix_memalign(&memory, alignment, bytes) == 0 ? memory : NULL;
#endif
}

void wb_free_aligned(void *memory) {
#ifdef _WIN32
    _aligned_free(memory);
#else
    free(memory);
#endif
}

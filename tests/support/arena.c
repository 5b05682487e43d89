#include "support/arena.h"

#include <stdlib.h>
#include <string.h>

wingbeat_status arena_open(arena *a, wingbeat_device device, size_t bytes) {
    bytes += bytes % 2 + 2 * (size_t)ARENA_GUARD;
    *a = (arena){device, bytes, NULL, malloc(bytes), malloc(bytes)};
    return a->expected && a->found ? wingbeat_malloc(device, bytes, &a->memory)
                                   : WINGBEAT_ERROR_MEMORY;
}

void arena_close(arena *a) {
    wingbeat_free(a->device, a->memory);
    free(a->expected);
    free(a->found);
    *a = (arena){0};
}

void arena_poison(arena *a, int mark) {
    uint16_t *words = (uint16_t *)a->expected;
    for (size_t i = 0; i < a->bytes / 2; i++)
        words[i] = (uint16_t)(0x7ff8 + mark);
}

static wingbeat_status copy(const arena *a, void *to, const void *from) {
    const wingbeat_status status = wingbeat_copy(a->device, to, from, a->bytes, NULL);
    return status == WINGBEAT_OK ? wingbeat_synchronize(a->device, NULL) : status;
}

wingbeat_status arena_upload(const arena *a) { return copy(a, a->memory, a->expected); }
wingbeat_status arena_download(const arena *a) { return copy(a, a->found, a->memory); }

void arena_excuse(const arena *a, int64_t first, size_t bytes) {
    memcpy(a->expected + first, a->found + first, bytes);
}

int64_t arena_damage(const arena *a) {
    if (memcmp(a->expected, a->found, a->bytes) == 0)
        return -1;
    int64_t i = 0;
    while (a->expected[i] == a->found[i])
        i++;
    return i;
}

/* Memory on a device that knows what it should hold, so that any stray write is found. */
#ifndef TESTS_SUPPORT_ARENA_H
#define TESTS_SUPPORT_ARENA_H

#include "wingbeat.h"

/* Before and after the bytes in use. A multiple of every alignment that matters. */
#define ARENA_GUARD 512

typedef struct arena {
    wingbeat_device device;
    size_t bytes;           /* guards included */
    void *memory;           /* on the device */
    char *expected, *found; /* on the host */
} arena;

/* Room for `bytes` between two guards. An arena that failed to open may still be closed. */
wingbeat_status arena_open(arena *a, wingbeat_device device, size_t bytes);
void arena_close(arena *a);

/* Fills `expected` with a pattern that is NaN in every precision, and differs for marks 0 to 7. */
void arena_poison(arena *a, int mark);

/* Sends `expected` to the device, and fetches `found` from it. Both wait. */
wingbeat_status arena_upload(const arena *a);
wingbeat_status arena_download(const arena *a);

/* Accepts whatever was found in these bytes. */
void arena_excuse(const arena *a, int64_t first, size_t bytes);

/* The first byte at which `found` differs from `expected`, or -1. */
int64_t arena_damage(const arena *a);

#endif

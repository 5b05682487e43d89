/* What the driver and the interpreter know of each other. */
#ifndef STANDIN_LAUNCH_H
#define STANDIN_LAUNCH_H

#include "../standin.h"
#include "program.h"

/* Who touched memory, and when. Blocks are numbered through the life of the process. */
typedef struct stamp {
    uint32_t block;                   /* or NOBODY or HOST */
    uint32_t phase : 21, thread : 11; /* how many barriers the block had passed; or SEVERAL */
} stamp;

enum { NOBODY, HOST, FIRST_BLOCK };
enum { SEVERAL = 2047 };

typedef struct cell {
    stamp write, read;
} cell;

typedef struct allocation {
    struct allocation *next;
    uint64_t address;
    size_t bytes;
    unsigned char *data;
    cell *cells; /* one for each 1 << shift bytes */
    int shift;
    bool mapped, managed; /* the host reaches mapped memory, unwatched, so it is never unset */
    bool exposed;         /* standin_expose has marked it all as set */
    bool pageable;        /* the data is the test's own */
    bool hidden;          /* the driver does not know the address */
    struct context *context;
    standin_traffic traffic;
} allocation;

allocation *find_allocation(uint64_t address);
/* Gives the allocation a cell for every 2 bytes, if it has not. */
void refine(allocation *a);
bool can_reach(const struct context *context, const allocation *a);

typedef struct launch {
    const kernel *kernel;
    const struct context *context;
    unsigned blocks, threads, shared_bytes, cluster_size;
    bool early;
    unsigned char *parameters;
} launch;

/* Notes that the host has waited, so that no later launch overlaps an earlier one. */
void settle_launches(void);

/* Runs the whole grid and adds to *counts. A fault ends it, and leaves its message in `fault`. */
bool run_launch(const launch *l, standin_counts *counts, char *fault, size_t fault_bytes);

#endif

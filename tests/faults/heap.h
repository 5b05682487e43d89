/* Counts the allocations of all that is linked into the program, and fails one on request. The
 * linker's --wrap leaves the C library's and the driver's own alone, and works under ASan. */
#ifndef TESTS_FAULTS_HEAP_H
#define TESTS_FAULTS_HEAP_H

#include <stdatomic.h>

extern struct heap {
    atomic_long calls;   /* to allocate memory or start a thread */
    atomic_long failing; /* the value of `calls` at which one fails; 0 for none */
    atomic_long cap;     /* on `bytes`; 0 for none */
    atomic_long blocks, bytes, peak_bytes;
} heap;

#endif

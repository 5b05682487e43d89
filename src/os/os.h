/* All that Wingbeat asks of the operating system, beyond the C library. posix*.c and windows.c
 * implement it. Nothing here sets a status or logs, so every library of ours can hold a copy.
 * Names, paths and messages are UTF-8. */
#ifndef WB_OS_OS_H
#define WB_OS_OS_H

#include "wingbeat.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For what the systems only name differently, such as libraries. */
#ifdef _WIN32
#define WB_WINDOWS true
#else
#define WB_WINDOWS false
#endif

#define WB_PRINTF WINGBEAT_PRINTF

/* Memory. Each call gives null if there is no room, if `count` is negative, or if `count` times
 * `size` is more than a pointer can span. A count of 0 gives a pointer like any other. */

/* Cleared. These two are released by free. */
void *wb_allocate(int64_t count, size_t size);
/* On failure, `old` stays as it was. */
void *wb_reallocate(void *old, int64_t count, size_t size);

/* Not cleared. `alignment` is a power of two, from a pointer's size. Never pass it to free. */
void *wb_allocate_aligned(int64_t count, size_t size, size_t alignment);
void wb_free_aligned(void *memory);

uint64_t wb_physical_memory(void);

/* Whether this thread could read the byte without a fault. True where the system cannot tell. */
bool wb_is_readable(const void *address);

/* Locks. Each of the three types is ready when it is all zeros, and needs no destruction. */

typedef struct wb_mutex {
    uint64_t opaque[6];
} wb_mutex;

void wb_lock(wb_mutex *mutex);
void wb_unlock(wb_mutex *mutex);

typedef struct wb_condition {
    uint64_t opaque[6];
} wb_condition;

/* It may return for no reason, so wait in a loop. */
void wb_condition_wait(wb_condition *condition, wb_mutex *held);
void wb_condition_wake_all(wb_condition *condition);

typedef struct wb_once {
    void *opaque;
} wb_once;

void wb_call_once(wb_once *once, void (*function)(void));

/* Threads */

/* It must stay in place from its start until it is joined. */
typedef struct wb_host_thread {
    void (*function)(void *argument);
    void *argument;
    uintptr_t handle;
} wb_host_thread;

/* False if the system has no thread to give. The thread takes none of the signals that are sent to
 * the process: those belong to the program. It may use all the process's cores, even if its
 * maker is bound to one. */
bool wb_thread_start(wb_host_thread *thread, void (*function)(void *argument), void *argument);
/* If the thread has not begun, the caller may run its function instead. */
void wb_thread_join(wb_host_thread *thread);

/* Windows kills the other threads at exit, whatever they hold, and only then runs the destructors
 * of libraries. */
#ifdef _WIN32
bool wb_threads_were_killed(void);
#else
static inline bool wb_threads_were_killed(void) { return false; }
#endif

/* Lets another thread have this core. */
void wb_yield(void);

/* Handlers for fork, any of which may be null. A system without fork calls none. */
void wb_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* Cores */

#define WB_MAX_CORES 2048

typedef struct wb_cores {
    uint64_t bits[WB_MAX_CORES / 64];
} wb_cores;

static inline bool wb_has_core(const wb_cores *cores, int core) {
    return core >= 0 && core < WB_MAX_CORES && cores->bits[core / 64] >> core % 64 & 1;
}

static inline void wb_add_core(wb_cores *cores, int core) {
    if (core >= 0 && core < WB_MAX_CORES)
        cores->bits[core / 64] |= UINT64_C(1) << core % 64;
}

static inline int wb_count_cores(const wb_cores *cores) {
    int count = 0;
    for (int i = 0; i < WB_MAX_CORES / 64; i++)
        count += __builtin_popcountll(cores->bits[i]);
    return count;
}

/* Those that the process may run on. */
void wb_process_cores(wb_cores *cores);

/* How many of them its quota of time can keep busy, and how many the machine has: at least 1. */
int wb_usable_cores(void);
int wb_machine_cores(void);

/* The calling thread's, at this moment; or -1. */
int wb_current_core(void);

/* Those that share the last level of cache with `core`, itself included. Empty if not known. */
void wb_cache_sharers(int core, wb_cores *cores);

/* A wish, which the system may refuse. */
void wb_thread_bind(wb_host_thread *thread, const wb_cores *cores);

/* Shared libraries. One that has been opened stays loaded, so nothing closes it. */

typedef struct wb_library wb_library;

/* `name` is a path, or a file's name for the system to search. Null on failure, and then
 * wb_library_error says why, until this thread's next call on a library. */
wb_library *wb_library_open(const char *name);
const char *wb_library_error(void);

/* Null unless the process has loaded it already. */
wb_library *wb_library_if_loaded(const char *name);

/* Starts as zeros. It makes a search that found nothing quick to repeat, until more is loaded. */
typedef struct wb_library_watch {
    uint64_t opaque;
} wb_library_watch;

/* A loaded library whose file's name begins with `name`, in any folder; or null. */
wb_library *wb_library_like(const char *name, wb_library_watch *watch);

/* The library or program that holds the code or the static data at `address`, or null. */
wb_library *wb_library_at(const void *address);

/* Null if there is none. */
void *wb_library_symbol(wb_library *library, const char *name);

/* Sets a pointer to a function, and tells whether the library has that function. */
#define WB_BIND(pointer, library, name)                                                            \
    ((*(void **)&(pointer) = wb_library_symbol(library, name)) != NULL)

#define WB_PATH_BYTES 4096

/* The folder that holds it, with no separator at the end. False if that is not known. */
bool wb_library_folder(wb_library *library, char folder[WB_PATH_BYTES]);

/* The process */

/* Copies as much of a variable's value as fits. False, with an empty value, if it is not set. */
bool wb_getenv(const char *name, char *value, size_t capacity);

/* Makes the folder and those above it, for this user alone, as far as it can. */
void wb_make_folders(const char *path);

/* Since some fixed moment, by a clock that is never set. */
double wb_seconds(void);

/* Writes `prefix`, `text` and a newline to standard error, with no other thread's text between. */
void wb_write_error_line(const char *prefix, const char *text);

#endif

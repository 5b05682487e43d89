/* What the files of the HIP stand-in know of each other. */
#ifndef STANDIN_HIP_INSIDE_H
#define STANDIN_HIP_INSIDE_H

#include "standin/driver.h"
#include "standin_hip.h"

int runtime_version(void);

/* Starts the runtime, and makes the thread's GPU current. */
int begin_call(void);
/* Keeps `result` for hipGetLastError, and returns it. */
int end_call(int result);

extern _Thread_local int begun;
#define API(call) end_call((begun = begin_call()) == SUCCESS ? (call) : begun)

/* What hipRTC gives: this, and then a shared library for the host. */
typedef struct code_header {
    char magic[8], target[16];
    size_t bytes;
} code_header;

#define CODE_MAGIC "standin"

/* What a thread of a kernel is given. host_prelude in compiler.c declares it too. */
typedef struct thread_frame {
    unsigned thread, block;
    void *(*place)(struct thread_frame *frame, uint64_t address, unsigned bytes, int shared);
    int (*must_stop)(struct thread_frame *frame);
    void (*declare_tile)(struct thread_frame *frame, unsigned bytes);
} thread_frame;

typedef void thread_function(thread_frame *frame, const void *arguments);

/* Runs every thread of a launch. A fault ends it, and leaves its message in `fault`. */
bool run_grid(const launch *l, thread_function *function, char *fault, size_t fault_bytes);

/* Makes a file of its own in the folder for temporary ones, and returns its descriptor. */
int make_temporary(char path[256]);

#endif

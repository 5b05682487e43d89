/* The HIP runtime, opened when first needed. */
#ifndef WB_GPU_HIP_RUNTIME_H
#define WB_GPU_HIP_RUNTIME_H

#include "base/status.h"
#include "gpu/hip/hip.h"

#include <stdatomic.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration */
#define WB_HIP_MEMBER(name, parameters) int(*name) parameters;

typedef struct wb_hip_runtime {
    WB_HIP_FUNCTIONS(WB_HIP_MEMBER)
    const char *(*hipGetErrorString)(int result);
    wb_library *library;
    atomic_bool open;
} wb_hip_runtime;

/* Filled in once, before `open` is set. Only the old functions are sure to be there until
 * wb_hip_choose has succeeded. */
extern wb_hip_runtime wb_hip;

/* Whether it is open and something has started it. Any call to it would. */
bool wb_hip_is_running(void);

/* Of a running runtime: 10,000,000 major + 100,000 minor + patch. */
int wb_hip_version(void);
static inline int wb_hip_major(void) { return wb_hip_version() / 10000000; }

/* HIP keeps each thread's latest error for the program to find. Ours are not the program's, so this
 * takes `result` back, unless an error of the program's was `pending` before the call. */
int wb_hip_hush(int pending, int result);

/* Turns the result of the runtime's function `name` into a status and a message. */
wingbeat_status wb_hip_status(int result, const char *name);

/* Calls a function, and gives a status. */
#define WB_HIP(name, ...) wb_hip_status(wb_hip.name(__VA_ARGS__), #name)

/* Calls a function whose failure is an answer or does not matter, and gives its result. */
#define WB_HIP_ASK(result, name, ...)                                                              \
    ((result) = wb_hip.hipPeekAtLastError(),                                                       \
     (result) = wb_hip_hush(result, wb_hip.name(__VA_ARGS__)))

/* As in wb_backend. */
int wb_hip_count(void);
bool wb_hip_is_loaded(void);

/* Starts the runtime, and checks an ordinal or replaces WB_CURRENT_DEVICE. */
wingbeat_status wb_hip_choose(int *ordinal);

#endif

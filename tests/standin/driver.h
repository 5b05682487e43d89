/* The stand-in's state. One lock guards all of it. */
#ifndef STANDIN_DRIVER_H
#define STANDIN_DRIVER_H

#include "gpu/cuda/sheets.h"
#include "ptx/launch.h"

/* clang-format off */
#define RESULTS(X)                                                                                 \
    X(INVALID_VALUE, 1)                                                                            \
    X(OUT_OF_MEMORY, 2)                                                                            \
    X(NOT_INITIALIZED, 3)                                                                          \
    X(DEINITIALIZED, 4)                                                                            \
    X(NO_DEVICE, 100)                                                                              \
    X(INVALID_DEVICE, 101)                                                                         \
    X(INVALID_CONTEXT, 201)                                                                        \
    X(INVALID_PTX, 218)                                                                            \
    X(INVALID_HANDLE, 400)                                                                         \
    X(ILLEGAL_STATE, 401)                                                                          \
    X(NOT_FOUND, 500)                                                                              \
    X(LAUNCH_OUT_OF_RESOURCES, 701)                                                                \
    X(PEER_ACCESS_ALREADY_ENABLED, 704)                                                            \
    X(CONTEXT_IS_DESTROYED, 709)                                                                   \
    X(LAUNCH_FAILED, 719)                                                                          \
    X(STREAM_CAPTURE_UNSUPPORTED, 900)                                                             \
    X(STREAM_CAPTURE_INVALIDATED, 901)                                                             \
    X(STREAM_CAPTURE_ISOLATION, 905)                                                               \
    X(STREAM_CAPTURE_IMPLICIT, 906)                                                                \
    X(INVALID_CLUSTER_SIZE, 912)                                                                   \
    X(LOSSY_QUERY, 913)                                                                            \
    X(UNKNOWN, 999)
/* clang-format on */

#define ENUMERATE(name, value) name = (value),
enum { SUCCESS, RESULTS(ENUMERATE) };

enum { MAX_DEVICES = 16 };

enum { NO_WAIT = 1, WARP_64 = 2, PAGEABLE = 4 };

typedef struct model {
    const char *key;
    int memory_gib;
    wb_cuda_sheet sheet;
    unsigned oddities;
} model;

extern const model models[]; /* the last has no key */
extern const char models_variable[], default_model[];

typedef struct stream {
    struct stream *next;
    struct context *context;
    bool blocking;               /* it is ordered with its context's default stream */
    struct graph *capture;       /* null unless it is being captured */
    int branch;                  /* of that capture */
    struct stream **handle;      /* null once it is destroyed */
    unsigned long long id;       /* 0 until it is asked for */
    uint64_t thread;             /* whose default stream it is, or 0 */
    size_t tasks;                /* how many are queued */
    bool needed;                 /* scratch for the search of what a wait depends on */
    uint64_t turn;               /* that of its latest task */
    const struct context *green; /* the green context that it was made in, or null */
} stream;

/* Never freed, so a stale handle is always safe to ask about. */
typedef struct context {
    struct context *next;
    unsigned long long id; /* 0 while it is not alive */
    int device, references;
    unsigned peers; /* a bit for each device whose memory it may reach */
    stream default_stream;
    struct context *primary; /* of a green context, which only has a stream of its own */
    void *green_stream;
} context;

typedef struct device {
    const model *model;
    size_t used_bytes;
    context primary;
} device;

extern device devices[MAX_DEVICES];
extern int device_count;
extern standin_counts counts;
extern standin_resources live;

/* ---- Calls ----------------------------------------------------------------------------------- */

enum { NEEDS_INIT = 1, NEEDS_CONTEXT = 2 | NEEDS_INIT, NEVER_FAILED = 4 };

int lock_driver(void);
void unlock_driver(const int *unused);
int admit_call(int needs);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const int tried = (call);                                                                  \
        if (tried != SUCCESS)                                                                      \
            return tried;                                                                          \
    } while (0)

/* Holds the lock, which is recursive, until the function returns. */
#define LOCK() __attribute__((cleanup(unlock_driver), unused)) const int locked = lock_driver()

#define BEGIN(needs)                                                                               \
    LOCK();                                                                                        \
    TRY(admit_call(needs))

/* Prints a misuse or a fault, keeps it for standin_take_fault, and returns `result`. */
int complain(int result, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* In a green context, the first gives its primary context. The second is null in any other. */
context *current_context(void);
const context *current_green(void);

/* ---- Work on streams ------------------------------------------------------------------------- */

typedef enum task_kind { TASK_COPY, TASK_FILL, TASK_LAUNCH, TASK_RECORD, TASK_WAIT } task_kind;

typedef struct task {
    task_kind kind;
    bool needed;
    stream *stream;
    uint64_t to, from; /* for a fill, `from` is the pattern; for an event, its record's number */
    size_t bytes;
    void *owned; /* `bytes` of staged data or of parameters, freed with the task */
    launch launch;
    struct event *event;
    uint64_t turn;      /* tasks run in the order of their turns */
    int branch;         /* in a graph */
    struct graph *ends; /* the graph whose launch is over after this task */
} task;

int find_stream(void *handle, stream **s);

/* Queues a task, or adds it to the stream's capture. Either way it takes over `owned`. */
int submit(void *handle, task t);

/* Runs what the stream has queued and all that this depends on. Null runs everything. */
void drain(stream *s);
/* Drains, and reports any fault since the last report. */
int finish(stream *s);

/* Fails, and ruins the captures concerned, if one forbids this thread to allocate or wait. */
int check_unsafe_call(void);

void run_memory_task(const task *t);
bool run_launch_task(const task *t);

void destroy_streams(const context *c);
void destroy_allocations(const context *c);
void destroy_modules(const context *c);

#endif

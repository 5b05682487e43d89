/* PTX, decoded once so that running it is a loop over whole warps. */
#ifndef STANDIN_PROGRAM_H
#define STANDIN_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WARP = 32, MAX_OPERANDS = 6, MAX_PARAMETERS = 16, NAME_BYTES = 256 };

/* As on a GPU, shared memory does not begin at address 0. */
enum { SHARED_BASE = 1024 };
/* The most blocks in a cluster. mapa puts a block's rank, plus 1, in the top byte of an address. */
enum { MAX_CLUSTER = 8, RANK_SHIFT = 24 };
/* What cvta adds to an address in shared memory. */
#define SHARED_WINDOW (UINT64_C(1) << 44)

/* A real driver gives a kernel more local memory than this only by reserving it for good. */
enum { MAX_LOCAL_BYTES = 1024 };

/* The arguments of calls live in this many slots, of 16 bytes for each thread. */
enum { CALL_SLOTS = 8, CALL_SLOT_BYTES = 16 };

/* One register of a warp. Predicates and 16-bit values use the 32-bit form. */
typedef union lanes {
    uint32_t u32[WARP];
    int32_t s32[WARP];
    float f32[WARP];
    uint64_t u64[WARP];
    int64_t s64[WARP];
    double f64[WARP];
} lanes;

/* The registers that every kernel has. A constant's `slot` is its place among the constants. */
enum {
    CONSTANT,
    THREAD_INDEX,
    LANE_INDEX,
    THREAD_COUNT,
    BLOCK_INDEX,
    BLOCK_COUNT,
    CLUSTER_INDEX,
    BLOCK_RANK,
    FIRST_DECLARED
};

typedef struct operand {
    uint32_t reg;
    uint32_t slot : 31, wide : 1;
} operand;

typedef void arithmetic(lanes *d, const lanes *a, const lanes *b, const lanes *c);

typedef enum opcode {
    OP_COMPUTE,
    OP_SELECT, /* as OP_COMPUTE, but the side that is not chosen may be unset */
    OP_BOTH,   /* and.pred, where a false side settles the matter */
    OP_LOAD,
    OP_STORE,
    OP_ATOMIC, /* operand 0 is the result, a constant if unwanted; operand 1 is the argument */
    OP_DISCARD,
    OP_PREFETCH, /* of as many bytes as operand 0 says */
    OP_FENCE,
    OP_BARRIER,
    OP_CLUSTER_ARRIVE,
    OP_CLUSTER_WAIT,
    OP_BRANCH,
    OP_SWITCH, /* brx.idx: operand 0 picks one of the `target` branches that follow */
    OP_VOTE,   /* whether any lane has operand 1 */
    OP_CALL,
    OP_CLOCK,
    OP_AWAIT_GRID,
    OP_TRAP,
    OP_EXIT
} opcode;

typedef enum space {
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_CLUSTER,
    SPACE_LOCAL,
    SPACE_PARAMETER,
    SPACE_CALL
} space;

enum { STRONG = 1, ACQUIRE = 2, RELEASE = 4, READ_ONLY = 8, EXCHANGE = 16, INCREMENT = 32 };

/* The stand-in's form of a callback. A load fills in *value, and a store reads it. */
typedef void host_function(void *data, size_t offset, void *value, void *info, void *shared);

typedef struct instruction {
    uint8_t op, space, flags;
    uint8_t count; /* of operands, the results first */
    uint8_t bytes; /* of each element in memory */
    bool negated;
    bool uniform; /* a branch that promises not to part a warp */
    int line;
    operand guard, address, operands[MAX_OPERANDS];
    union {
        arithmetic *compute;
        host_function *callee; /* its operands name call slots: data, offset, value, info, shared */
        int64_t offset;
        int target;
    };
} instruction;

typedef struct kernel {
    struct kernel *next;
    char name[NAME_BYTES];
    const char *source;
    instruction *code;
    lanes *constants;
    int length, constant_count, register_count, slot_count;
    int parameter_count, parameter_offset[MAX_PARAMETERS], parameter_size[MAX_PARAMETERS];
    int parameter_bytes, fixed_shared_bytes, local_bytes;
    int max_threads, max_registers; /* 0 where it does not say */
    unsigned cluster_size;          /* in blocks */
    bool narrow_shared;             /* it has 16-bit accesses to shared memory */
    int allowed_shared_bytes;
} kernel;

typedef struct program {
    char *source;
    int architecture;
    kernel *kernels;
} program;

/* On failure, returns false with the reason in `log`. Either way, `p` needs program_free. */
bool program_parse(program *p, const char *source, char *log, size_t log_bytes);
void program_free(program *p);

/* The host function that the test has defined for `symbol`, or null. */
host_function *find_callback(const char *symbol);

#endif

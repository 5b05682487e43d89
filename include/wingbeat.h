/* Wingbeat: fast Fourier transforms on GPUs and on the CPU.
 *
 * Describe a problem, make a plan, execute it:
 *
 *     const int64_t shape[] = {1080, 1920};
 *     wingbeat_problem problem = {.size = sizeof problem, .rank = 2, .shape = shape};
 *     wingbeat_plan *plan;
 *     if (wingbeat_plan_create(&problem, &plan) != WINGBEAT_OK)
 *         puts(wingbeat_last_error());
 *
 *     wingbeat_call call = {.size = sizeof call, .input = x, .output = y, .work = work};
 *     wingbeat_execute(plan, &call);
 *
 * Every struct that may grow starts with its own size, and zero is the default of every other
 * field. Later releases only append fields, so a program keeps working without being rebuilt.
 *
 * Every function may be called from any thread. None aborts, exits or prints unasked.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef WINGBEAT_H
#define WINGBEAT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef _WIN32
#define WINGBEAT_API
#else
#define WINGBEAT_API __attribute__((visibility("default")))
#endif

#if defined __MINGW32__ && !defined __clang__
#define WINGBEAT_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined __GNUC__
#define WINGBEAT_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define WINGBEAT_PRINTF(string, first)
#endif

#define WINGBEAT_VERSION_MAJOR 0
#define WINGBEAT_VERSION_MINOR 1
#define WINGBEAT_VERSION_PATCH 0

/* The version of the library that is loaded, as in "0.1.0". */
WINGBEAT_API const char *wingbeat_version(void);

/* ---- Status ---------------------------------------------------------------------------------- */

typedef enum wingbeat_status {
    WINGBEAT_OK = 0,
    WINGBEAT_ERROR_ARGUMENT = 1,     /* a null pointer, an unknown value, a malformed layout */
    WINGBEAT_ERROR_SIZE = 2,         /* a length below 1, or a problem past the limits */
    WINGBEAT_ERROR_MEMORY = 3,       /* out of host or device memory */
    WINGBEAT_ERROR_DEVICE = 4,       /* no such device, or no driver for it */
    WINGBEAT_ERROR_DRIVER = 5,       /* the driver failed */
    WINGBEAT_ERROR_ALIGNMENT = 6,    /* a pointer is not aligned to its element */
    WINGBEAT_ERROR_WORK_AREA = 7,    /* the plan needs a work area and got none */
    WINGBEAT_ERROR_PLACEMENT = 8,    /* the plan cannot run in place, or only in place */
    WINGBEAT_ERROR_LOCATION = 9,     /* the plan's device cannot reach a pointer */
    WINGBEAT_ERROR_UNSUPPORTED = 10, /* well formed, but not offered on this device */
    WINGBEAT_ERROR_DEPENDENCY = 11,  /* a library that this call needs is not installed */
    WINGBEAT_ERROR_LINK = 12,        /* a callback could not be linked */
    WINGBEAT_ERROR_INTERNAL = 13     /* a fault in Wingbeat: please report it */
} wingbeat_status;

/* "WINGBEAT_ERROR_SIZE", and a sentence that explains it. Never null. */
WINGBEAT_API const char *wingbeat_status_name(wingbeat_status status);
WINGBEAT_API const char *wingbeat_status_description(wingbeat_status status);

/* Why this thread's latest failed call failed, naming the argument at fault. Never null. */
WINGBEAT_API const char *wingbeat_last_error(void);

/* ---- The log --------------------------------------------------------------------------------- */

/* WINGBEAT_LOG=error, plan or trace sends that level, and those before it, to standard error. */
typedef enum wingbeat_log_level {
    WINGBEAT_LOG_ERROR = 1, /* why each failed call failed */
    WINGBEAT_LOG_PLAN = 2,  /* each plan, as wingbeat_plan_describe gives it */
    WINGBEAT_LOG_TRACE = 3  /* each call, with its arguments and result */
} wingbeat_log_level;

/* For libraries built on Wingbeat: writes one entry, whole, if its level is enabled. */
WINGBEAT_API int wingbeat_log_enabled(wingbeat_log_level level);
WINGBEAT_API void wingbeat_log(wingbeat_log_level level, const char *format, ...)
    WINGBEAT_PRINTF(2, 3);

/* ---- Devices and their memory ---------------------------------------------------------------- */

typedef int wingbeat_device;

/* As the environment's WINGBEAT_DEVICE says. Without it: CUDA if that has a GPU, else HIP if the
 * program has loaded its runtime and that has one, else the CPU. */
#define WINGBEAT_DEVICE_DEFAULT 0
#define WINGBEAT_DEVICE_CPU 1
/* The calling thread's CUDA context, or GPU 0's primary context if it has none. */
#define WINGBEAT_DEVICE_CUDA 2
/* The calling thread's AMD GPU, and the one that HIP knows by this number, below 128. */
#define WINGBEAT_DEVICE_HIP 3
#define WINGBEAT_DEVICE_HIP_GPU(ordinal) (128 + (ordinal))
/* Any GPU: NVIDIA's are counted first, as CUDA does, and then AMD's. On one of NVIDIA's it means
 * the calling thread's context if that is on the GPU, else its primary context. */
#define WINGBEAT_DEVICE_GPU(ordinal) (256 + (ordinal))

typedef struct wingbeat_device_info {
    size_t size;
    wingbeat_device device; /* WINGBEAT_DEVICE_CPU or WINGBEAT_DEVICE_GPU(i) */
    int processors;         /* threads that a plan may use, or multiprocessors */
    int driver_version;     /* of CUDA or ROCm: 1000 major + 10 minor; 0 on the CPU */
    uint64_t memory_bytes;
    char name[128];
    char architecture[32];    /* the kernels in use: "avx2", "sm_90", "gfx942" */
    int64_t reaches_pageable; /* not 0 if its plans take memory from malloc */
} wingbeat_device_info;

/* How many GPUs the drivers show; 0 without a driver. */
WINGBEAT_API int wingbeat_gpu_count(void);

/* Fills in `info`, whose `size` the caller has set. */
WINGBEAT_API wingbeat_status wingbeat_device_query(wingbeat_device device,
                                                   wingbeat_device_info *info);

/* Gives a value that stands, on any thread, for the context that `device` means here and now. Once
 * that context is destroyed or reset, wingbeat_free does nothing with it: the memory went too. */
WINGBEAT_API wingbeat_status wingbeat_device_bind(wingbeat_device device, wingbeat_device *bound);

/* A cudaStream_t or hipStream_t. Null is the default stream. The CPU waits for a stream before it
 * touches memory that a GPU can reach too; for a null one, only under WINGBEAT_DEVICE=cpu. */
typedef void *wingbeat_stream;

/* Memory on a device, aligned to 64 bytes or more. Zero bytes give a null pointer. */
WINGBEAT_API wingbeat_status wingbeat_malloc(wingbeat_device device, size_t bytes, void **pointer);
WINGBEAT_API wingbeat_status wingbeat_free(wingbeat_device device, void *pointer);

/* Copies within a device, or between it and the host, in the order of the stream. */
WINGBEAT_API wingbeat_status wingbeat_copy(wingbeat_device device, void *to, const void *from,
                                           size_t bytes, wingbeat_stream stream);

/* Waits for a stream. A stream that is being captured is refused, and its capture survives. */
WINGBEAT_API wingbeat_status wingbeat_synchronize(wingbeat_device device, wingbeat_stream stream);

typedef enum wingbeat_location {
    WINGBEAT_LOCATION_HOST = 0,   /* pageable: few GPUs reach it */
    WINGBEAT_LOCATION_DEVICE = 1, /* only a GPU reaches it, or will once it is mapped */
    WINGBEAT_LOCATION_SHARED = 2  /* pinned or managed: both reach it */
} wingbeat_location;

WINGBEAT_API wingbeat_location wingbeat_locate(const void *pointer);

/* ---- The CPU's threads ----------------------------------------------------------------------- */

/* Ends the threads that CPU plans have started. Any plan that needs them starts them again. */
WINGBEAT_API void wingbeat_threads_end(void);

/* Calls work(job, i) for each i from 0 to count - 1, in any order and on any threads, and returns
 * when all have. */
typedef void wingbeat_parallel_loop(void (*work)(void *job, int i), void *job, int count,
                                    void *data);

/* For a program with threads of its own, such as OpenMP's. Until the calling thread passes null,
 * what it plans and executes on the CPU goes through `loop`, and starts no threads of ours. */
WINGBEAT_API void wingbeat_threads_lend(wingbeat_parallel_loop *loop, void *data);

/* ---- Problems -------------------------------------------------------------------------------- */

#define WINGBEAT_MAX_RANK 8
#define WINGBEAT_MAX_BATCH_RANK 8
/* The product of all lengths, those of the batch included. */
#define WINGBEAT_MAX_POINTS (INT64_C(1) << 40)
/* Elements from the lowest to the highest of one side. */
#define WINGBEAT_MAX_SPAN (INT64_C(1) << 48)
/* A plan that is offered more threads uses this many. */
#define WINGBEAT_MAX_THREADS 1024
#define WINGBEAT_MAX_CALLBACK_SHARED_BYTES 16384
/* Of one pointwise program, and of all those of one problem. A filter's spectrum is an operand. */
#define WINGBEAT_MAX_INSTRUCTIONS 32
#define WINGBEAT_MAX_OPERANDS 8
#define WINGBEAT_MAX_SCALARS 16

/* The complex side of a real transform holds n/2 + 1 points on the last axis. C2R inverts the
 * other axes first, then ignores the imaginary parts of bins 0 and n/2, as NumPy does. */
typedef enum wingbeat_kind {
    WINGBEAT_C2C = 0,
    WINGBEAT_R2C = 1,
    WINGBEAT_C2R = 2,
    WINGBEAT_R2R = 3,        /* real to real, with a wingbeat_r2r for each axis */
    WINGBEAT_FILTER = 4,     /* forward C2C, product with the call's spectrum, inverse C2C */
    WINGBEAT_FILTER_REAL = 5 /* R2C, product with the call's spectrum, C2R */
} wingbeat_kind;

/* Defined and scaled as in FFTW, whose names are on the right. A transform and its inverse together
 * multiply by 2 (n - 1) for DCT1, 2 (n + 1) for DST1, n for the last three, and 2 n otherwise. */
typedef enum wingbeat_r2r {
    WINGBEAT_DCT1 = 1,    /* REDFT00; needs n > 1 */
    WINGBEAT_DCT2 = 2,    /* REDFT10 */
    WINGBEAT_DCT3 = 3,    /* REDFT01 */
    WINGBEAT_DCT4 = 4,    /* REDFT11 */
    WINGBEAT_DST1 = 5,    /* RODFT00 */
    WINGBEAT_DST2 = 6,    /* RODFT10 */
    WINGBEAT_DST3 = 7,    /* RODFT01 */
    WINGBEAT_DST4 = 8,    /* RODFT11 */
    WINGBEAT_HARTLEY = 9, /* DHT */
    WINGBEAT_R2HC = 10,   /* R2HC: bin k's real part goes to k, its imaginary part to n - k */
    WINGBEAT_HC2R = 11    /* HC2R */
} wingbeat_r2r;

/* How numbers are stored. The 16-bit types are computed in fp32. */
typedef enum wingbeat_precision {
    WINGBEAT_F32 = 0,
    WINGBEAT_F64 = 1,
    WINGBEAT_F16 = 2,
    WINGBEAT_BF16 = 3
} wingbeat_precision;

/* A plan serves both placements unless one of the first two flags saves it the trouble. With the
 * first, the CPU also lets a transform of one point swap two batch axes: a transposition. */
#define WINGBEAT_ONLY_IN_PLACE 0x1u
#define WINGBEAT_ONLY_OUT_OF_PLACE 0x2u
/* An out-of-place C2R may use its input as scratch, which can save work area. */
#define WINGBEAT_MAY_DESTROY_INPUT 0x4u
/* That side is complex, and held as an array of real parts and one of imaginary parts, both with
 * strides that count reals. Not with callbacks. In place, both sides are split or neither is. */
#define WINGBEAT_SPLIT_INPUT 0x8u
#define WINGBEAT_SPLIT_OUTPUT 0x10u
/* On an NVIDIA GPU, planning times the best few routes on arrays of its own, and so two plans for
 * one problem may differ in their last bits. WINGBEAT_PLANNING=patient sets this for every plan. */
#define WINGBEAT_PATIENT 0x20u

/* A function that stands in for each load of the input or each store of the output, and is called
 * once per element, in no fixed order. With T the element's type, in the plan's precision:
 *
 *     T    load (void *input,  size_t offset,          void *info, void *shared);
 *     void store(void *output, size_t offset, T value, void *info, void *shared);
 *
 * `offset` counts elements from the pointer given to wingbeat_execute. A complex T is a struct of
 * two reals. A CPU plan takes `function`; a GPU plan takes `image` and `symbol`. R2R takes none. */
typedef struct wingbeat_callback {
    size_t size;
    void (*function)(void);
    const void *image; /* LTO-IR, bare or in a fatbin; read only while planning */
    size_t image_bytes;
    const char *symbol; /* the function's name in the image, as the linker sees it */
    void *info;
} wingbeat_callback;

/* What an array holds, whatever the precision in which it is computed. */
typedef enum wingbeat_type {
    WINGBEAT_TYPE_DEFAULT =
        0, /* the problem's precision; complex, but for a transform's real side */
    WINGBEAT_REAL_F32 = 1,
    WINGBEAT_REAL_F64 = 2,
    WINGBEAT_REAL_F16 = 3,
    WINGBEAT_REAL_BF16 = 4,
    WINGBEAT_COMPLEX_F32 = 5,
    WINGBEAT_COMPLEX_F64 = 6,
    WINGBEAT_COMPLEX_F16 = 7,
    WINGBEAT_COMPLEX_BF16 = 8
} wingbeat_type;

/* Each gives a value that is real or complex. Below the first three, a and b stand for the values
 * of the earlier instructions with those numbers, and the result is real if they are. */
typedef enum wingbeat_operation {
    WINGBEAT_OP_ELEMENT = 0, /* the element that the program is applied to */
    WINGBEAT_OP_OPERAND = 1, /* the element with the same indices in operand number a */
    WINGBEAT_OP_SCALAR = 2,  /* the call's scalar number a, which is real */
    WINGBEAT_OP_ADD = 3,
    WINGBEAT_OP_SUBTRACT = 4,
    WINGBEAT_OP_MULTIPLY = 5,
    WINGBEAT_OP_DIVIDE = 6,
    WINGBEAT_OP_COMPLEX = 7, /* a + i b, of two reals */
    WINGBEAT_OP_MASK = 8,    /* a where the real b is above 0; elsewhere 0, even if a is NaN */
    WINGBEAT_OP_NEGATE = 9,
    WINGBEAT_OP_CONJUGATE = 10,
    WINGBEAT_OP_REAL_PART = 11, /* these four are always real */
    WINGBEAT_OP_IMAGINARY_PART = 12,
    WINGBEAT_OP_MAGNITUDE = 13,
    WINGBEAT_OP_SQUARED_MAGNITUDE = 14
} wingbeat_operation;

typedef struct wingbeat_instruction {
    wingbeat_operation operation;
    int a, b;
} wingbeat_instruction;

/* A pointwise program replaces each element by the value of its last instruction, within the pass
 * that has the element anyway. A real value serves as a complex one, but not the reverse. */
typedef struct wingbeat_program {
    int64_t count;
    const wingbeat_instruction *instructions;
} wingbeat_program;

/* An array that one of the programs reads. It has the indices of the input's array for the load
 * program, those of the output's for the store program, and those of the spectrum at the turn. A
 * stride of 0 broadcasts. Null strides mean packed; null batch strides share one array. */
typedef struct wingbeat_operand {
    wingbeat_type type;
    const int64_t *strides, *batch_strides;
} wingbeat_operand;

/* What lies beyond the ends of a signal. */
typedef enum wingbeat_edge {
    WINGBEAT_EDGE_ZEROS = 0,
    WINGBEAT_EDGE_REFLECT = 1 /* sample -k is sample k, and likewise about the last: once only */
} wingbeat_edge;

/* Cuts the input into frames that may reach past its ends, as a centred STFT does. Along `axis` the
 * array is a signal of `length` samples, and element j of frame f is sample start + f hop + j. The
 * input's stride along `batch_axis`, which counts the frames, is not read. With a hop of 0 there is
 * no such axis. Only out of place. */
typedef struct wingbeat_frames {
    size_t size;
    wingbeat_edge edge;
    int axis, batch_axis;
    int64_t length, start, hop;
} wingbeat_frames;

/* Element (i, j, ...) of transform (a, b, ...) lies at the sum of each index times its stride.
 * Strides count elements of that side, real or complex, and may be negative. The input may overlap
 * itself; the output must not. Gaps in the output are never touched.
 *
 * Null strides mean packed, row-major data, with the batch axes outermost. In place, packed real
 * rows are padded to 2 (n/2 + 1) numbers. The arrays are read only while planning. */
typedef struct wingbeat_problem {
    size_t size;
    wingbeat_kind kind;
    wingbeat_precision precision;
    wingbeat_device device;
    unsigned flags;

    int rank;             /* transformed axes: 1 to WINGBEAT_MAX_RANK */
    int batch_rank;       /* axes that are only looped over: 0 to WINGBEAT_MAX_BATCH_RANK */
    const int64_t *shape; /* for real transforms, the lengths of the real side */
    const int64_t *input_strides;
    const int64_t *output_strides;
    const int64_t *batch_shape;
    const int64_t *batch_input_strides;
    const int64_t *batch_output_strides;

    /* At most WINGBEAT_THREADS; 0 means as many as we may use. For a GPU they only make the plan.
     */
    int64_t threads;
    const wingbeat_callback *load;
    const wingbeat_callback *store;

    /* Zero padding, cropping and circular shifts. Along axis i, a side's array holds only count[i]
     * points, and its element j is point first[i] + j, modulo the side's length. The other inputs
     * are zeros that are never loaded; the other outputs are never stored. A null `first` means 0,
     * and a null `count` means up to the end. */
    const int64_t *input_first, *input_count;
    const int64_t *output_first, *output_count;

    const wingbeat_r2r *r2r; /* R2R only: one for each axis */
    /* Filters only: complex elements from one spectrum to the next. Null or 0 shares one. */
    const int64_t *batch_spectrum_strides;

    /* None of the rest goes with callbacks. */
    wingbeat_type input_type, output_type;
    /* The load program sees the elements of the input, and not the zeros that pad it. The store
     * program sees the results, after the call's scale. The turn program is a filter's, and takes
     * the place of the product with the call's spectrum. */
    wingbeat_program load_program, turn_program, store_program;
    int64_t operand_count;
    const wingbeat_operand *operands;
    const wingbeat_frames *frames;
} wingbeat_problem;

/* ---- Plans ----------------------------------------------------------------------------------- */

/* A plan never changes once made: any number of threads and streams may execute it at once, each
 * with a work area of its own. */
typedef struct wingbeat_plan wingbeat_plan;

/* On failure *plan is null. */
WINGBEAT_API wingbeat_status wingbeat_plan_create(const wingbeat_problem *problem,
                                                  wingbeat_plan **plan);

/* Work that the plan has queued still finishes. Null is allowed. */
WINGBEAT_API void wingbeat_plan_destroy(wingbeat_plan *plan);

/* WINGBEAT_DEVICE_CPU or WINGBEAT_DEVICE_GPU(i). */
WINGBEAT_API wingbeat_device wingbeat_plan_device(const wingbeat_plan *plan);

/* The bytes of work area that each execution needs, on the plan's device. Often 0. */
WINGBEAT_API size_t wingbeat_plan_work_size(const wingbeat_plan *plan);

/* The work size that a plan for `problem` would have, without compiling or allocating for it. */
WINGBEAT_API wingbeat_status wingbeat_problem_work_size(const wingbeat_problem *problem,
                                                        size_t *bytes);

/* The plan's passes and the reasons for them, for people to read. Behaves as snprintf does. */
WINGBEAT_API size_t wingbeat_plan_describe(const wingbeat_plan *plan, char *text, size_t capacity);

/* What a plan would be on a GPU that is named, as in "h100", with no driver: the text of
 * wingbeat_plan_describe, and with this flag that of each kernel. The problem's device is not read.
 * `text` and *length, which may be null, are as from snprintf. An unknown name is refused with the
 * list of the known ones. */
#define WINGBEAT_EXPLAIN_KERNELS 0x1u
WINGBEAT_API wingbeat_status wingbeat_problem_explain(const wingbeat_problem *problem,
                                                      const char *machine, unsigned flags,
                                                      char *text, size_t capacity, size_t *length);

/* ---- Execution ------------------------------------------------------------------------------- */

/* The sign of the exponent. Neither direction divides by the size. */
typedef enum wingbeat_direction {
    WINGBEAT_NATURAL = 0, /* inverse for C2R, forward otherwise */
    WINGBEAT_FORWARD = -1,
    WINGBEAT_INVERSE = 1
} wingbeat_direction;

/* A filter multiplies by the conjugate of the spectrum, and so correlates. */
#define WINGBEAT_CONJUGATE_SPECTRUM 0x1u

/* The transform is in place when input == output, and may then overwrite all of its input.
 * Otherwise the two must not overlap. A GPU needs each aligned to its element; the CPU, to one real
 * number. A pointer that only a callback sees may be anything, even null. */
typedef struct wingbeat_call {
    size_t size;
    const void *input;
    void *output;
    void *work; /* wingbeat_plan_work_size bytes at any alignment; its contents do not matter */
    wingbeat_stream stream;
    double scale;                   /* multiplies the result; 0 means 1 */
    wingbeat_direction direction;   /* only C2C has a choice */
    unsigned callback_shared_bytes; /* what callbacks find behind `shared` */
    const void *input_imaginary;    /* on a split side, `input` or `output` holds the real parts */
    void *output_imaginary;
    /* Filters with no turn program: what a packed, forward C2C or R2C plan of the same shape gives
     * for the filter, in F64 if that is the precision and else in F32. */
    const void *spectrum;
    uint64_t flags;
    /* Element 0 of each operand. Neither they nor the spectrum may overlap what is written. */
    const void *const *operands;
    const double *scalars; /* here 0 means 0. Both lists are read before the call returns */
} wingbeat_call;

/* On a GPU this only queues work: it never allocates, compiles or waits, so it can be captured in
 * a CUDA graph. The exception is a process that keeps making plans of new sizes and hardly runs
 * them. Its next plans start out interpreted, and compile in their third execution or when they are
 * captured, unless WINGBEAT_KERNELS is `compiled`. On the CPU it returns with the result. */
WINGBEAT_API wingbeat_status wingbeat_execute(const wingbeat_plan *plan, const wingbeat_call *call);

/* ---- Work areas that the library keeps ------------------------------------------------------- */

/* For callers that cannot bring an area for each execution. Between acquiring and releasing, one
 * thread may queue work on the stream that uses the area. It may acquire no other meanwhile.
 *
 * Each stream and each captured graph gets an area apart, from a bounded pool that all workspaces
 * share. Acquiring may allocate when it meets a new stream or graph. */
typedef struct wingbeat_workspace wingbeat_workspace;

/* The workspace has a single area of its own, and never allocates another. Streams take turns with
 * it, but a graph that uses it must not run beside another use. */
#define WINGBEAT_ONE_AREA 0x1u

/* The workspace and `plan`, which may be null, last as long as any graph that was captured with
 * the workspace acquired, even if they are destroyed sooner. `bytes` may be 0. */
WINGBEAT_API wingbeat_status wingbeat_workspace_create(wingbeat_device device, size_t bytes,
                                                       unsigned flags, wingbeat_plan *plan,
                                                       wingbeat_workspace **workspace);
WINGBEAT_API void wingbeat_workspace_destroy(wingbeat_workspace *workspace);

/* `given` is null, or memory of the caller's that the work uses too. If the use before had the
 * same, this one takes its turn after it, as with one area. A failure acquires nothing. */
WINGBEAT_API wingbeat_status wingbeat_workspace_acquire(wingbeat_workspace *workspace,
                                                        wingbeat_stream stream, const void *given,
                                                        void **area);
WINGBEAT_API wingbeat_status wingbeat_workspace_release(wingbeat_workspace *workspace);

/* ---- Convolution and correlation ------------------------------------------------------------- */

/* Which outputs are kept along each axis, for a signal of n points and a filter of k. The first
 * three are those of scipy.signal; the last two need k <= n. */
typedef enum wingbeat_mode {
    WINGBEAT_FULL = 0,    /* n + k - 1: wherever the two overlap */
    WINGBEAT_SAME = 1,    /* n, from point (k - 1) / 2 of the full result */
    WINGBEAT_VALID = 2,   /* n - k + 1: wherever the filter lies within the signal */
    WINGBEAT_CIRCULAR = 3 /* n, with indices taken modulo n */
} wingbeat_mode;

/* The signal, the filter and the result are real, not complex. */
#define WINGBEAT_REAL 0x100u
/* A convolution is y[j] = sum of x[j - m] h[m]. A correlation is the sum of x[j + m] conj(h[m]),
 * with j from 1 - k in the full result and from 0 in the circular one. */
#define WINGBEAT_CORRELATE 0x200u

/* Strides are as in wingbeat_problem. A batch axis may share one input or one filter, by a stride
 * of 0; null batch_filter_strides share one filter among the whole batch. */
typedef struct wingbeat_convolution_problem {
    size_t size;
    wingbeat_mode mode;
    wingbeat_precision precision;
    wingbeat_device device;
    unsigned flags; /* WINGBEAT_REAL, WINGBEAT_CORRELATE */

    int rank;
    int batch_rank; /* below WINGBEAT_MAX_BATCH_RANK */
    const int64_t *shape, *filter_shape;
    const int64_t *input_strides, *filter_strides, *output_strides;
    const int64_t *batch_shape;
    const int64_t *batch_input_strides, *batch_filter_strides, *batch_output_strides;

    int64_t threads;
} wingbeat_convolution_problem;

/* Like a plan, it never changes once made, and each call brings its work area and its stream. */
typedef struct wingbeat_convolution wingbeat_convolution;

WINGBEAT_API wingbeat_status wingbeat_convolution_create(
    const wingbeat_convolution_problem *problem, wingbeat_convolution **convolution);
WINGBEAT_API void wingbeat_convolution_destroy(wingbeat_convolution *convolution);
WINGBEAT_API wingbeat_device wingbeat_convolution_device(const wingbeat_convolution *convolution);
WINGBEAT_API size_t wingbeat_convolution_work_size(const wingbeat_convolution *convolution);
WINGBEAT_API size_t wingbeat_convolution_describe(const wingbeat_convolution *convolution,
                                                  char *text, size_t capacity);

/* The bytes of the prepared filters. */
WINGBEAT_API size_t wingbeat_convolution_spectrum_size(const wingbeat_convolution *convolution);

/* Prepares the filters at call->input into the spectrum at call->output, which then serves any
 * number of calls. Its contents have meaning only to this convolution. */
WINGBEAT_API wingbeat_status wingbeat_convolution_prepare(const wingbeat_convolution *convolution,
                                                          const wingbeat_call *call);

/* Convolves call->input with the filters prepared in call->spectrum, and gives the plain sums times
 * call->scale. Only a circular convolution can run in place. */
WINGBEAT_API wingbeat_status wingbeat_convolve(const wingbeat_convolution *convolution,
                                               const wingbeat_call *call);

#ifdef __cplusplus
}
#endif

#endif

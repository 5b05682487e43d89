/* Reads cuFFT's types and embeddings. */
#include "transform.h"

static cufftResult read_type(cufftType type, wb_cufft_transform *transform) {
    switch (type) {
    case CUFFT_C2C:
    case CUFFT_Z2Z: transform->kind = WINGBEAT_C2C; break;
    case CUFFT_R2C:
    case CUFFT_D2Z: transform->kind = WINGBEAT_R2C; break;
    case CUFFT_C2R:
    case CUFFT_Z2D: transform->kind = WINGBEAT_C2R; break;
    default: return wb_cufft_fail(CUFFT_INVALID_TYPE, "type is %#x, which is no cufftType", type);
    }
    transform->precision = type >= CUFFT_Z2Z ? WINGBEAT_F64 : WINGBEAT_F32;
    return CUFFT_SUCCESS;
}

typedef struct number {
    wingbeat_precision precision;
    bool real;
} number;

static cufftResult read_number(cudaDataType type, const char *name, number *found) {
    static const struct {
        cudaDataType real, complex;
    } types[] = {
        [WINGBEAT_F32] = {CUDA_R_32F, CUDA_C_32F},
        [WINGBEAT_F64] = {CUDA_R_64F, CUDA_C_64F},
        [WINGBEAT_F16] = {CUDA_R_16F, CUDA_C_16F},
        [WINGBEAT_BF16] = {CUDA_R_16BF, CUDA_C_16BF},
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (type == types[i].real || type == types[i].complex) {
            *found = (number){(wingbeat_precision)i, type == types[i].real};
            return CUFFT_SUCCESS;
        }
    return wb_cufft_fail(CUFFT_INVALID_TYPE, "%s is %d, but must be a 16F, 16BF, 32F or 64F type",
                         name, (int)type);
}

/* The execution type may be real or complex, since clients pass either. */
static cufftResult read_data_types(const wb_cufft_arguments *given, wb_cufft_transform *transform) {
    number in = {0}, out = {0}, execution = {0};
    TRY(read_number(given->input_type, "inputtype", &in));
    TRY(read_number(given->output_type, "outputtype", &out));
    TRY(read_number(given->execution_type, "executiontype", &execution));
    if (in.real && out.real)
        return wb_cufft_fail(CUFFT_INVALID_TYPE, "inputtype and outputtype are both real");
    if (in.precision != out.precision)
        return wb_cufft_fail(CUFFT_INVALID_TYPE, "inputtype and outputtype differ in precision");
    const wingbeat_precision computed = in.precision == WINGBEAT_F64 ? WINGBEAT_F64 : WINGBEAT_F32;
    if (execution.precision != in.precision && execution.precision != computed)
        return wb_cufft_fail(CUFFT_INVALID_TYPE,
                             "executiontype differs in precision from the data");
    transform->kind = in.real ? WINGBEAT_R2C : out.real ? WINGBEAT_C2R : WINGBEAT_C2C;
    transform->precision = in.precision;
    return CUFFT_SUCCESS;
}

static long long entry(const wb_cufft_arguments *given, const void *array, int i) {
    return given->wide ? ((const long long *)array)[i] : ((const int *)array)[i];
}

static cufftResult read_shape(const wb_cufft_arguments *given, wb_cufft_transform *transform) {
    if (given->rank < 1 || given->rank > WINGBEAT_MAX_RANK)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "rank is %d, but must be from 1 to %d",
                             given->rank, WINGBEAT_MAX_RANK);
    if (!given->n)
        return wb_cufft_null("n");
    for (int i = 0; i < given->rank; i++) {
        const long long length = entry(given, given->n, i);
        if (length < 1)
            return wb_cufft_fail(CUFFT_INVALID_SIZE, "n[%d] is %lld, but must be at least 1", i,
                                 length);
        transform->shape[i] = length;
    }
    if (given->batch < 1)
        return wb_cufft_fail(CUFFT_INVALID_SIZE, "batch is %lld, but must be at least 1",
                             given->batch);
    transform->rank = given->rank;
    transform->batch = given->batch;
    return CUFFT_SUCCESS;
}

/* The formula is taken literally. Programs pass anything for embed[0], embeds below n, and any
 * distance when there is one transform, so none of those is checked. */
static cufftResult read_side(const wb_cufft_arguments *given, bool output, wb_cufft_side *side) {
    const wb_cufft_given_side *embedding = output ? &given->out : &given->in;
    const char initial = output ? 'o' : 'i';
    if (!embedding->embed)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "%cnembed is null, but the other embed is not",
                             initial);
    if (embedding->stride < 1)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "%cstride is %lld, but must be at least 1",
                             initial, embedding->stride);
    if (embedding->distance < 1 && given->batch > 1)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "%cdist is %lld, but must be at least 1", initial,
                             embedding->distance);
    side->distance = given->batch > 1 ? embedding->distance : 0;
    side->strides[given->rank - 1] = embedding->stride;
    for (int i = given->rank - 1; i > 0; i--) {
        const long long embed = entry(given, embedding->embed, i);
        if (embed < 1)
            return wb_cufft_fail(CUFFT_INVALID_VALUE,
                                 "%cnembed[%d] is %lld, but must be at least 1", initial, i, embed);
        if (__builtin_mul_overflow(side->strides[i], embed, &side->strides[i - 1]))
            return wb_cufft_fail(CUFFT_INVALID_SIZE,
                                 "%cnembed[%d] is %lld, which overflows 64 bits", initial, i,
                                 embed);
    }
    return CUFFT_SUCCESS;
}

cufftResult wb_cufft_read_transform(const wb_cufft_arguments *arguments,
                                    wb_cufft_transform *transform) {
    *transform = (wb_cufft_transform){.packed = !arguments->in.embed && !arguments->out.embed};
    TRY(arguments->xt ? read_data_types(arguments, transform)
                      : read_type(arguments->type, transform));
    TRY(read_shape(arguments, transform));
    if (transform->packed)
        return CUFFT_SUCCESS;
    TRY(read_side(arguments, false, &transform->in));
    return read_side(arguments, true, &transform->out);
}

typedef struct list {
    char text[WINGBEAT_MAX_RANK * sizeof ", -9223372036854775808"];
} list;

static list print_list(const wb_cufft_arguments *given, const void *array) {
    list printed = {"null"};
    if (array && (given->rank < 1 || given->rank > WINGBEAT_MAX_RANK))
        return (list){"unread"};
    size_t length = 0;
    for (int i = 0; array && i < given->rank; i++)
        length += (size_t)snprintf(printed.text + length, sizeof printed.text - length, "%s%lld%s",
                                   i ? ", " : "{", entry(given, array, i),
                                   i == given->rank - 1 ? "}" : "");
    return printed;
}

void wb_cufft_print_arguments(const wb_cufft_arguments *arguments, char *text, size_t capacity) {
    const wb_cufft_given_side *in = &arguments->in, *out = &arguments->out;
    char types[96];
    if (arguments->xt)
        snprintf(types, sizeof types, "inputtype %d, outputtype %d, executiontype %d",
                 (int)arguments->input_type, (int)arguments->output_type,
                 (int)arguments->execution_type);
    else
        snprintf(types, sizeof types, "type %#x", arguments->type);
    snprintf(text, capacity,
             "rank %d, n %s, inembed %s, istride %lld, idist %lld, onembed %s, ostride %lld, "
             "odist %lld, %s, batch %lld",
             arguments->rank, print_list(arguments, arguments->n).text,
             print_list(arguments, in->embed).text, in->stride, in->distance,
             print_list(arguments, out->embed).text, out->stride, out->distance, types,
             arguments->batch);
}

wingbeat_problem wb_cufft_problem(const wb_cufft_transform *transform) {
    wingbeat_problem problem = {
        .size = sizeof problem,
        .kind = transform->kind,
        .precision = transform->precision,
        /* On paper any C2R may lose its input. With one axis cuFFT keeps it, and programs notice.
         */
        .flags = transform->rank > 1 ? WINGBEAT_MAY_DESTROY_INPUT : 0,
        .rank = transform->rank,
        .shape = transform->shape,
        .batch_rank = 1,
        .batch_shape = &transform->batch,
    };
    if (!transform->packed) {
        problem.input_strides = transform->in.strides;
        problem.output_strides = transform->out.strides;
        problem.batch_input_strides = &transform->in.distance;
        problem.batch_output_strides = &transform->out.distance;
    }
    return problem;
}

bool wb_cufft_is_real(const wb_cufft_transform *transform, bool output) {
    return transform->kind == (output ? WINGBEAT_C2R : WINGBEAT_R2C);
}

size_t wb_cufft_element_bytes(const wb_cufft_transform *transform, bool output) {
    const size_t real = transform->precision == WINGBEAT_F64   ? 8
                        : transform->precision == WINGBEAT_F32 ? 4
                                                               : 2;
    return wb_cufft_is_real(transform, output) ? real : 2 * real;
}

int64_t wb_cufft_length(const wb_cufft_transform *transform, bool output, int axis) {
    const bool halved = axis == transform->rank - 1 && wb_cufft_is_real(transform, !output);
    return halved ? transform->shape[axis] / 2 + 1 : transform->shape[axis];
}

int64_t wb_cufft_points(const wb_cufft_transform *transform, bool output) {
    int64_t points = 1;
    for (int i = 0; i < transform->rank; i++)
        points *= wb_cufft_length(transform, output, i);
    return points;
}

size_t wb_cufft_packed_bytes(const wb_cufft_transform *transform, bool output) {
    return (size_t)wb_cufft_points(transform, output) * wb_cufft_element_bytes(transform, output);
}

cufftResult wb_cufft_check_callback_type(const wb_cufft_transform *transform,
                                         cufftXtCallbackType type) {
    if (transform->precision != (type & WB_CUFFT_DOUBLE ? WINGBEAT_F64 : WINGBEAT_F32) ||
        wb_cufft_is_real(transform, type & WB_CUFFT_STORE) != ((type & WB_CUFFT_REAL) != 0))
        return wb_cufft_fail(CUFFT_INVALID_TYPE,
                             "the callback's type is %d, but the plan's %s has other elements",
                             (int)type, type & WB_CUFFT_STORE ? "output" : "input");
    return CUFFT_SUCCESS;
}

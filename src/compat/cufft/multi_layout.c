/* cuFFT's formats as boxes and strides. docs/distributed.md has a picture. */
#include "multi.h"

enum {
    NATURAL = CUFFT_XT_FORMAT_INPLACE,
    SHUFFLED = CUFFT_XT_FORMAT_INPLACE_SHUFFLED,
    INPUT_SHUFFLED = CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED,
    CUSTOM_INPUT = CUFFT_XT_FORMAT_DISTRIBUTED_INPUT,
    CUSTOM_OUTPUT = CUFFT_XT_FORMAT_DISTRIBUTED_OUTPUT,
    NONE = CUFFT_FORMAT_UNDEFINED
};

/* The squarest matrix whose rows and columns can both be shared out evenly. */
static void fold(wb_cufft_cut *cut) {
    const int64_t members = cut->members, rest = cut->shape[0] / (members * members);
    int64_t best = 1;
    for (int64_t d = 2; d * d <= rest; d++)
        if (rest % d == 0)
            best = d;
    cut->axes = 2;
    cut->shape[0] = members * (rest / best);
    cut->shape[1] = members * best;
}

static wb_cufft_style style_of(const wb_cufft_transform *transform, int64_t members) {
    if (transform->batch > 1)
        return WB_CUFFT_BATCH;
    if (transform->rank > 1)
        return WB_CUFFT_SLABS;
    const bool even = members > 1 && transform->shape[0] % (members * members) == 0;
    return even && transform->kind == WINGBEAT_C2C ? WB_CUFFT_FOLDED : WB_CUFFT_LINE;
}

cufftResult wb_cufft_make_cut(const wb_cufft_multi *multi, const wb_cufft_transform *transform,
                              wb_cufft_cut *cut) {
    const int members = multi->network ? multi->network->processes : multi->count;
    *cut =
        (wb_cufft_cut){*transform, style_of(transform, members), members, .custom = multi->custom};
    if (transform->precision > WINGBEAT_F64)
        return wb_cufft_fail(CUFFT_SETUP_FAILED, "the 16-bit types run on one device only");
    if (transform->batch > 1 && transform->rank == WINGBEAT_MAX_RANK)
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED, "a spread batch has a rank of at most %d",
                             WINGBEAT_MAX_RANK - 1);
    if (transform->batch > 1)
        cut->shape[cut->axes++] = transform->batch;
    double points = (double)transform->batch;
    for (int a = 0; a < transform->rank; a++) {
        cut->shape[cut->axes++] = transform->shape[a];
        points *= (double)transform->shape[a];
    }
    if (points > (double)WINGBEAT_MAX_POINTS)
        return wb_cufft_fail(CUFFT_INVALID_SIZE, "there are %g points, but the most is 2^40",
                             points);
    if (multi->custom_rank && (multi->custom_rank != transform->rank || transform->batch > 1))
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "the boxes are for one transform of rank %d",
                             multi->custom_rank);
    if (multi->custom_rank)
        cut->style = WB_CUFFT_CUSTOM;
    if (cut->style == WB_CUFFT_FOLDED)
        fold(cut);
    return CUFFT_SUCCESS;
}

/* CuPy labels even batches 1D_INPUT_SHUFFLED, so a format that does not apply means natural order.
 */
int wb_cufft_plain_format(const wb_cufft_cut *cut, int given) {
    const bool custom = given == CUSTOM_INPUT || given == CUSTOM_OUTPUT;
    if (given < 0 || given >= NONE || custom != (cut->style == WB_CUFFT_CUSTOM))
        return NONE;
    if (cut->style == WB_CUFFT_BATCH)
        return given < NATURAL ? given : NATURAL;
    if (given < NATURAL || (given == INPUT_SHUFFLED && cut->style != WB_CUFFT_FOLDED))
        return NATURAL;
    return given;
}

/* Rows of real numbers must be whole, so with fewer than three axes they are never shuffled. */
int wb_cufft_format_after(const wb_cufft_cut *cut, int format) {
    const wingbeat_kind kind = cut->transform.kind;
    if (wb_cufft_plain_format(cut, format) != format)
        return NONE;
    switch (cut->style) {
    case WB_CUFFT_BATCH:
        if (format == CUFFT_XT_FORMAT_INPUT && kind != WINGBEAT_C2C && cut->transform.packed)
            return CUFFT_XT_FORMAT_OUTPUT; /* the one case whose rows have no padding */
        return format == NATURAL ? NATURAL : NONE;
    case WB_CUFFT_CUSTOM:
        if (format == CUSTOM_INPUT)
            return kind == WINGBEAT_C2R ? NONE : CUSTOM_OUTPUT;
        return kind == WINGBEAT_R2C ? NONE : CUSTOM_INPUT;
    default:
        if (format != SHUFFLED)
            return kind == WINGBEAT_C2R && cut->transform.rank < 3 ? NONE : SHUFFLED;
        return kind == WINGBEAT_C2R || cut->transform.rank > (kind == WINGBEAT_R2C ? 2 : 1)
                   ? NATURAL
                   : NONE;
    }
}

static int cut_axis(const wb_cufft_cut *cut, int format, bool output) {
    if (cut->style == WB_CUFFT_FOLDED)
        return format == (output ? NATURAL : INPUT_SHUFFLED);
    return cut->style == WB_CUFFT_SLABS && format == SHUFFLED;
}

static void set_strides(const wb_cufft_cut *cut, int format, bool output, wb_cufft_layout *layout) {
    const wb_cufft_transform *transform = &cut->transform;
    const int last = cut->axes - 1;
    if (cut->style == WB_CUFFT_BATCH && !transform->packed) {
        const wb_cufft_side *side = output ? &transform->out : &transform->in;
        for (int a = 0; a <= last; a++)
            layout->strides[a] = a == 0 ? side->distance : side->strides[a - 1];
        return;
    }
    const bool by_columns = cut->style == WB_CUFFT_FOLDED && output;
    const bool padded = wb_cufft_is_real(transform, output) && format >= NATURAL;
    int64_t stride = 1;
    for (int i = 0; i <= last; i++) {
        const int a = by_columns ? i : last - i;
        const int64_t length = layout->upper[a] - layout->lower[a];
        layout->strides[a] = stride;
        stride *= padded && a == last ? 2 * (length / 2 + 1) : length;
    }
}

wb_cufft_layout wb_cufft_layout_of(const wb_cufft_cut *cut, int format, bool output, int member) {
    if (cut->style == WB_CUFFT_CUSTOM)
        return cut->custom[format == CUSTOM_OUTPUT];
    wb_cufft_layout layout = {0};
    for (int a = 0; a < cut->axes; a++)
        layout.upper[a] = cut->shape[a];
    if (wb_cufft_is_real(&cut->transform, !output))
        layout.upper[cut->axes - 1] = layout.upper[cut->axes - 1] / 2 + 1;
    const int axis = cut_axis(cut, format, output);
    const int64_t each = layout.upper[axis] / cut->members;
    const int64_t longer = layout.upper[axis] % cut->members;
    layout.lower[axis] = member * each + (member < longer ? member : longer);
    layout.upper[axis] = layout.lower[axis] + each + (member < longer);
    set_strides(cut, format, output, &layout);
    return layout;
}

size_t wb_cufft_layout_bytes(const wb_cufft_cut *cut, int format, bool output, int member) {
    const wb_cufft_layout layout = wb_cufft_layout_of(cut, format, output, member);
    int64_t room = 0;
    for (int a = 0; a < cut->axes; a++) {
        const int64_t length = layout.upper[a] - layout.lower[a];
        if (length == 0)
            return 0;
        if (room < length * layout.strides[a])
            room = length * layout.strides[a];
    }
    return (size_t)room * wb_cufft_element_bytes(&cut->transform, output);
}

wingbeat_share wb_cufft_share(wingbeat_device device, const wb_cufft_layout *input,
                              const wb_cufft_layout *output) {
    return (wingbeat_share){sizeof(wingbeat_share), device,        input->lower,  input->upper,
                            input->strides,         output->lower, output->upper, output->strides};
}

/* ---- cufftXtQueryPlan ------------------------------------------------------------------------ */

static int shift_of(long long length) { return 63 - __builtin_clzll((unsigned long long)length); }

/* Each GPU holds one string: the columns that it owns, of the spectrum as factor2 rows. */
static cufftResult query(cufftHandle id, cufftXt1dFactors *answer, cufftXtQueryType type) {
    wb_cufft_handle *handle;
    wb_cufft_multi *multi;
    TRY(wb_cufft_multi_find(id, &handle, &multi));
    const wb_cufft_cut *cut = &multi->plans.cut;
    if (!answer)
        return wb_cufft_null("queryStruct");
    if (type != CUFFT_QUERY_1D_FACTORS)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "queryType is %d, but must be 0", (int)type);
    if (cut->style != WB_CUFFT_FOLDED && cut->style != WB_CUFFT_LINE)
        return wb_cufft_fail(CUFFT_INVALID_PLAN, "plan %d is not of a single 1-D transform", id);
    const long long size = cut->transform.shape[0], first = cut->shape[0], second = size / first;
    const long long substring = (first + cut->members - 1) / cut->members;
    const long long string = substring * second;
    *answer = (cufftXt1dFactors){size,
                                 cut->members,
                                 string,
                                 substring,
                                 first,
                                 second,
                                 string - 1,
                                 substring - 1,
                                 first - 1,
                                 second - 1,
                                 shift_of(string),
                                 shift_of(substring),
                                 shift_of(first),
                                 shift_of(second)};
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftXtQueryPlan(cufftHandle plan, void *answer, cufftXtQueryType type) {
    return TRACED(query(plan, answer, type), "plan %d, queryType %d", plan, (int)type);
}

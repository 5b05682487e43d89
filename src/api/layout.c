/* Checks the shape and the strides of a caller's array, and fills in those that were left out. */
#include "api/layout.h"

#include "api/argument.h"
#include "base/arith.h"

#include <inttypes.h>

wingbeat_status wb_check_lengths(const int64_t *lengths, int count, const char *name,
                                 int64_t *points) {
    if (count > 0)
        WB_TRY(wb_check_not_null(lengths, name));
    for (int i = 0; i < count; i++) {
        if (lengths[i] < 1)
            return wb_fail(WINGBEAT_ERROR_SIZE, "%s[%d] is %" PRId64 ", but must be at least 1",
                           name, i, lengths[i]);
        if (lengths[i] > WINGBEAT_MAX_POINTS / *points)
            return wb_fail(WINGBEAT_ERROR_SIZE,
                           "%s[%d] is %" PRId64 ", which takes the problem past %" PRId64 " points",
                           name, i, lengths[i], WINGBEAT_MAX_POINTS);
        *points *= lengths[i];
    }
    return WINGBEAT_OK;
}

/* A layout so far, as it is built from the innermost axis outward. */
typedef struct extent {
    int64_t span;   /* elements from the lowest to the highest */
    int64_t packed; /* the stride of a further axis that has none given */
} extent;

static wingbeat_status add_axis(const wb_given_array *array, bool batch, int i, extent *inner,
                                int64_t *result) {
    const int64_t length = batch ? array->batch_shape[i] : array->shape[i];
    const int64_t *given = batch ? array->batch_strides : array->strides;
    const char *prefix = batch ? "batch_" : "";
    const int64_t stride = *result = given && length > 1 ? given[i] : inner->packed;
    if (length == 1)
        return WINGBEAT_OK;
    const int64_t most = (WINGBEAT_MAX_SPAN - inner->span) / (length - 1);
    if (stride > most || stride < -most)
        return wb_fail(WINGBEAT_ERROR_SIZE,
                       "%s%s_strides[%d] is %" PRId64
                       ", which spreads the data over more than %" PRId64 " elements",
                       prefix, array->name, i, stride, WINGBEAT_MAX_SPAN);
    if (stride == 0 && array->written)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                       "%s%s_strides[%d] is 0, so outputs would share one address", prefix,
                       array->name, i);
    inner->span += wb_abs(stride) * (length - 1);
    inner->packed = wb_max(wb_max(inner->packed, inner->span), wb_abs(stride) * length);
    return WINGBEAT_OK;
}

wingbeat_status wb_lay_out(const wb_given_array *array, wb_layout *layout) {
    extent inner = {.span = 1, .packed = 1};
    for (int i = array->rank - 1; i >= 0; i--) {
        WB_TRY(add_axis(array, false, i, &inner, &layout->strides[i]));
        if (!array->strides)
            inner.packed = wb_max(inner.packed, array->padded_row);
    }
    for (int i = array->batch_rank - 1; i >= 0; i--)
        WB_TRY(add_axis(array, true, i, &inner, &layout->batch_strides[i]));
    return WINGBEAT_OK;
}

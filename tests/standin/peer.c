/* The calls that only spread transforms make. */
#include "driver.h"

int cuStreamGetCtx(void *handle, void **owner) {
    BEGIN(NEEDS_CONTEXT | NEVER_FAILED);
    stream *s;
    TRY(find_stream(handle, &s));
    *owner = s->context;
    return SUCCESS;
}

int cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags) {
    (void)flags;
    return cuMemAllocHost_v2(pointer, bytes);
}

static bool holds(const wb_cu_copy_side *side, const wb_cu_copy *copy) {
    return side->memory_type == WB_CU_MEMORYTYPE_UNIFIED && side->pitch >= copy->width &&
           side->pitch <= INT32_MAX && side->height >= copy->height;
}

static char *row_of(const wb_cu_copy_side *side, size_t plane, size_t row) {
    return (char *)side->device + (plane * side->height + row) * side->pitch;
}

int cuMemcpy3DAsync_v2(const wb_cu_copy *copy, void *on) {
    BEGIN(NEEDS_CONTEXT);
    if (!holds(&copy->from, copy) || !holds(&copy->to, copy))
        return complain(INVALID_VALUE, "a 3-D copy does not fit its pitches and heights");
    for (size_t plane = 0; plane < copy->depth; plane++)
        for (size_t row = 0; row < copy->height; row++)
            TRY(cuMemcpyAsync(row_of(&copy->to, plane, row), row_of(&copy->from, plane, row),
                              copy->width, on));
    return SUCCESS;
}

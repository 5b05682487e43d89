#include "base/loops.h"

#include "base/arith.h"

static bool lies_outside(const wb_loop *a, const wb_loop *b, int leading) {
    int64_t rise = wb_abs(a->strides[leading]) - wb_abs(b->strides[leading]);
    for (int i = 0; rise == 0 && i < WB_LOOP_ARRAYS; i++)
        rise = wb_abs(a->strides[i]) - wb_abs(b->strides[i]);
    return rise != 0 ? rise > 0 : a->n > b->n;
}

static bool continues(const wb_loop *outer, const wb_loop *inner) {
    for (int i = 0; i < WB_LOOP_ARRAYS; i++)
        if (outer->strides[i] != inner->n * inner->strides[i])
            return false;
    return !outer->mark && !inner->mark;
}

int wb_merge_loops(wb_loop *loops, int count, int leading) {
    int sorted = 0, kept = 0;
    for (int i = 0; i < count; i++) {
        const wb_loop loop = loops[i];
        if (loop.n == 1)
            continue;
        int at = sorted++;
        for (; at > 0 && lies_outside(&loop, &loops[at - 1], leading); at--)
            loops[at] = loops[at - 1];
        loops[at] = loop;
    }
    for (int i = 0; i < sorted; i++) {
        wb_loop loop = loops[i];
        if (kept > 0 && continues(&loops[kept - 1], &loop))
            loop.n *= loops[--kept].n;
        loops[kept++] = loop;
    }
    return kept;
}

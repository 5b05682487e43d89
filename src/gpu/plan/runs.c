/* Where a tile lies in its source, for a block that asks L2 to fetch it ahead of another.
 *
 * A block loads, computes and stores in turn, and only other blocks keep DRAM busy meanwhile. Where
 * few fit, or few of their threads load, that is not enough. One instruction can fetch a whole run,
 * and holds no registers. It did not pay for columns, clusters or fused launches on Hopper. */
#include "base/arith.h"
#include "gpu/plan/pass.h"

#define SHORTEST_RUN 512
#define WIDEST_GAP 32 /* within a run: the padding of a real row in place */

/* The elements of the source that a tile has along a dim. */
static int64_t extent_along(const wb_pass *pass, const wb_tile *tile, int dim) {
    const wb_dim *d = &pass->dims[dim];
    const wb_map *map = &pass->ports[WB_SOURCE].map;
    if (dim >= pass->rank)
        return wb_min(wb_tile_width(pass, tile, dim), d->n);
    if (d->links[WB_SOURCE].count)
        return d->links[WB_SOURCE].count;
    if (dim > 0 || !map->n)
        return d->n;
    return map->r2r ? map->points : map->half ? map->n / 2 + 1 : map->n;
}

/* Whether the strides alone say which elements a tile has. */
static bool is_plain(const wb_pass *pass) {
    const wb_array *array = &pass->ports[WB_SOURCE].array;
    bool plain = !array->callback && !array->split && !wb_has_array(pass, WB_SAMPLES);
    for (int i = 0; plain && i < pass->dim_count; i++) {
        const wb_link *link = &pass->dims[i].links[WB_SOURCE];
        plain = link->weight == (i < pass->rank) && link->stride >= 0 && !link->skew &&
                pass->dims[i].variable < 0;
    }
    return plain;
}

wb_runs wb_runs_of(const wb_pass *pass, const wb_tile *tile) {
    const wb_runs none = {0};
    if (tile->cluster > 1 || !is_plain(pass))
        return none;
    const int element = wb_element_bytes(&pass->ports[WB_SOURCE].array);
    int8_t order[WB_MAX_DIMS];
    uint64_t keys[WB_MAX_DIMS];
    for (int i = 0; i < pass->dim_count; i++)
        wb_insert_sorted(order, keys, i, i, (uint64_t)pass->dims[i].links[WB_SOURCE].stride);
    wb_runs r = {.count = 1, .bytes = element};
    for (int i = 0; i < pass->dim_count; i++) {
        const int64_t extent = extent_along(pass, tile, order[i]);
        const int64_t step = pass->dims[order[i]].links[WB_SOURCE].stride * element;
        if (extent == 1)
            continue;
        if (r.count == 1 && step <= r.bytes + WIDEST_GAP) {
            r.bytes += (extent - 1) * step;
        } else if (r.count == 1 || step == r.count * r.step) {
            r.step = r.count == 1 ? step : r.step;
            r.count *= extent;
        } else {
            return none;
        }
    }
    return r.bytes >= SHORTEST_RUN && r.count <= tile->threads ? r : none;
}

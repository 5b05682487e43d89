/* What the generator asks of an algorithm that embeds a transform in a cyclic convolution. Such a
 * pass always transforms forward. The generator conjugates around it, and keeps within the length.
 */
#ifndef WB_GPU_KERNEL_EMBEDDING_H
#define WB_GPU_KERNEL_EMBEDDING_H

#include "gpu/kernel/builder.h"
#include "gpu/plan/algorithm.h"

/* Only `turn` is needed. */
typedef struct wb_embedding_maps {
    /* Point j of the transform's input on its way in, or of its output on its way out. */
    wb_complex (*weigh)(wb_builder *b, wb_index j, wb_complex z);
    /* For one that permutes: the point of the transform that index t of the convolution holds at a
     * port; and the index that holds the j-th lowest of those points, which goes to *point. */
    wb_index (*point_of)(wb_builder *b, int port, wb_index t);
    wb_index (*index_of)(wb_builder *b, int port, wb_index j, wb_index *point);
    /* A bin of the convolution, at the turn. */
    wb_complex (*turn)(wb_builder *b, const wb_place *bin, wb_complex z);
} wb_embedding_maps;

static inline const wb_embedding_maps *wb_maps_of(const wb_builder *b) {
    return b->pass->embedding.algorithm->maps;
}

#endif

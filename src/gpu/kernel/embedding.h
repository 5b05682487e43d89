/* What the generator asks of an algorithm that embeds a transform in a cyclic convolution. Such a
 * pass always transforms forward. The generator conjugates around it, and keeps within the length.
 */
#ifndef WB_GPU_KERNEL_EMBEDDING_H
#define WB_GPU_KERNEL_EMBEDDING_H

#include "gpu/kernel/builder.h"

typedef struct wb_embedding_maps {
    /* Point j of the transform's input on its way in, or of its output on its way out. */
    wb_complex (*weigh)(wb_builder *b, wb_index j, wb_complex z);
    /* Bin k of the convolution, at the turn. */
    wb_complex (*turn)(wb_builder *b, wb_index k, wb_complex z);
} wb_embedding_maps;

#endif

/* The nodes that the encoder knows. Any other is refused, down to an argument too many, so that the
 * IR may grow and the interpreter never gives a wrong result. */
#ifndef WB_GPU_INTERPRETER_SHAPES_H
#define WB_GPU_INTERPRETER_SHAPES_H

#include "ir/ir.h"

bool wb_can_encode(const wb_node *node);

#endif

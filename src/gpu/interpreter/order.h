/* Another order for a kernel's nodes, in which fewer values live at once.
 *
 * The generator asks for all of a butterfly's inputs first, and leaves it to a compiler to hold
 * some back. Here a point is loaded, scaled and twiddled only when it is to meet another. The
 * butterfly itself keeps its order, which works almost in place. */
#ifndef WB_GPU_INTERPRETER_ORDER_H
#define WB_GPU_INTERPRETER_ORDER_H

#include "ir/ir.h"

/* Copies the live nodes of a swept IR, for the caller to free. Nothing can be added to the copy.
 * False without memory. */
bool wb_order_by_need(const wb_ir *ir, wb_ir *copy);

#endif

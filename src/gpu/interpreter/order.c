#include "gpu/interpreter/order.h"

#include "os/os.h"

#include <stdlib.h>

#define SEVERAL (-1)

typedef struct ordering {
    const wb_ir *ir;
    wb_ir *copy;
    struct {
        int32_t last_use, number; /* the latter in the copy, once it is there */
        int32_t origin;           /* the one point of data that it comes from, 0, or SEVERAL */
    } * nodes;
} ordering;

static wb_value place(const ordering *o, wb_value value) {
    int32_t *number = &o->nodes[abs(value)].number;
    if (value && !*number) {
        wb_node node = *wb_node_of(o->ir, value);
        for (int a = 0; a < WB_MAX_NODE_ARGUMENTS; a++)
            node.arguments[a] = place(o, node.arguments[a]);
        if (node.op == WB_OP_END)
            node.integer = o->nodes[node.integer].number;
        o->copy->nodes[ *number = o->copy->count++] = node;
    }
    return value < 0 ? -*number : *number;
}

static int32_t origin_of(const ordering *o, int32_t i) {
    const wb_node *node = &o->ir->nodes[i];
    if (node->op == WB_OP_LOAD)
        return node->space == WB_SPACE_TABLE ? 0 : i;
    int32_t origin = 0;
    for (int a = 0; node->type >= WB_F32 && a < WB_MAX_NODE_ARGUMENTS; a++) {
        const int32_t other = o->nodes[abs(node->arguments[a])].origin;
        origin = !other || other == origin ? origin : !origin ? other : SEVERAL;
    }
    return origin;
}

bool wb_order_by_need(const wb_ir *ir, wb_ir *copy) {
    *copy = (wb_ir){.nodes = wb_allocate(ir->count, sizeof(wb_node)), .count = 1};
    const ordering o = {ir, copy, wb_allocate(ir->count, sizeof *o.nodes)};
    const bool enough_memory = copy->nodes && o.nodes;
    for (int32_t i = 1; enough_memory && i < ir->count; i++)
        for (int a = 0; ir->nodes[i].live && a < WB_MAX_NODE_ARGUMENTS; a++)
            o.nodes[abs(ir->nodes[i].arguments[a])].last_use = i;
    /* Nothing crosses an effect, so each load sees what it saw. */
    for (int32_t i = 1, first = 1; enough_memory && i < ir->count; i++) {
        if (ir->nodes[i].op < WB_OP_OUTPUT) {
            if (ir->nodes[i].live && (o.nodes[i].origin = origin_of(&o, i)) == SEVERAL)
                place(&o, i);
            continue;
        }
        for (; first <= i; first++)
            if (first == i || o.nodes[first].last_use >= i)
                place(&o, first);
    }
    free(o.nodes);
    return enough_memory;
}

/* The store of nodes: value numbering, regions and dead code. */
#include "ir/ir.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

#define BUCKETS 16384

static bool is_pure(wb_op op) { return op < WB_OP_LOAD || op == WB_OP_SECOND; }
static bool has_effect(wb_op op) { return op >= WB_OP_OUTPUT; }

static int32_t *bucket_of(const wb_ir *ir, const wb_node *node) {
    uint64_t hash;
    memcpy(&hash, &node->real, sizeof hash);
    hash += (uint64_t)node->integer * 64 + node->op;
    for (int i = 0; i < 3; i++)
        hash = (hash ^ (uint32_t)node->arguments[i]) * 0x9e3779b97f4a7c15U;
    return &ir->buckets[(hash >> 40) % BUCKETS];
}

/* Constants that round to one double are one number, reached in two ways. */
static bool same(const wb_node *a, const wb_node *b) {
    return a->op == b->op && a->type == b->type && a->integer == b->integer && a->real == b->real &&
           memcmp(a->arguments, b->arguments, sizeof a->arguments) == 0;
}

static bool make_room(wb_ir *ir) {
    if (!ir->buckets && !(ir->buckets = wb_allocate(BUCKETS, sizeof *ir->buckets)))
        return false;
    if (ir->count < ir->capacity)
        return true;
    const int32_t capacity = ir->capacity ? 2 * ir->capacity : 4096;
    wb_node *nodes = wb_reallocate(ir->nodes, capacity, sizeof *nodes);
    if (!nodes)
        return false;
    if (!ir->count)
        nodes[ir->count++] = (wb_node){0};
    ir->nodes = nodes;
    ir->capacity = capacity;
    return true;
}

wb_value wb_emit(wb_ir *ir, wb_node node) {
    ir->failed = ir->failed || !make_room(ir);
    if (ir->failed)
        return 0;
    if (is_pure(node.op)) {
        int32_t *bucket = bucket_of(ir, &node);
        for (int32_t i = *bucket; i; i = ir->nodes[i].next)
            if (same(&ir->nodes[i], &node))
                return i;
        node.next = *bucket;
        *bucket = ir->count;
    }
    ir->nodes[ir->count] = node;
    return ir->count++;
}

const wb_node *wb_node_of(const wb_ir *ir, wb_value value) {
    static const wb_node nothing = {.op = WB_OP_END};
    return value ? &ir->nodes[abs(value)] : &nothing;
}

wb_type wb_type_of(const wb_ir *ir, wb_value value) { return wb_node_of(ir, value)->type; }

wb_value wb_if(wb_ir *ir, wb_value condition) {
    return wb_emit(ir, (wb_node){.op = WB_OP_IF, .arguments = {condition}});
}

/* A chain starts with its newest node, so the region's nodes come off the front. */
void wb_end(wb_ir *ir, wb_value opened) {
    if (!wb_emit(ir, (wb_node){.op = WB_OP_END, .integer = opened}))
        return;
    for (int32_t i = ir->count - 1; i > opened; i--)
        if (is_pure(ir->nodes[i].op))
            *bucket_of(ir, &ir->nodes[i]) = ir->nodes[i].next;
}

void wb_ir_sweep(wb_ir *ir) {
    for (int32_t i = ir->count - 1; i > 0; i--) {
        wb_node *node = &ir->nodes[i];
        node->live = node->live || has_effect(node->op);
        for (int a = 0; node->live && a < WB_MAX_NODE_ARGUMENTS; a++)
            ir->nodes[abs(node->arguments[a])].live = true;
    }
}

void wb_ir_free(wb_ir *ir) {
    free(ir->nodes);
    free(ir->buckets);
    *ir = (wb_ir){0};
}

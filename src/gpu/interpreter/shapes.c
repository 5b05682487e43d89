#include "gpu/interpreter/shapes.h"

#include "base/arith.h"

/* The compiler warns here when a node gets another field, which wb_can_encode must then check. */
_Static_assert(sizeof((wb_node){0, 0, 0, false, false, {0}, 0, 0, 0, 0}), "");

enum { A = 1, B = 2, C = 4, D = 8, E = 16, INTEGER = 128, PAIR = 256, SPACE = 512, KNOWN = 1024 };

/* The arguments and other fields that each op may have. */
static const uint16_t shapes[] = {
    [WB_OP_CONSTANT] = KNOWN | INTEGER,
    [WB_OP_INPUT] = KNOWN | INTEGER,
    [WB_OP_THREAD] = KNOWN,
    [WB_OP_BLOCK] = KNOWN,
    [WB_OP_ADD] = KNOWN | A | B,
    [WB_OP_SUB] = KNOWN | A | B,
    [WB_OP_MUL] = KNOWN | A | B,
    [WB_OP_FMA] = KNOWN | A | B | C,
    [WB_OP_DIVIDE] = KNOWN | A | B,
    [WB_OP_SQUARE_ROOT] = KNOWN | A,
    [WB_OP_ABSOLUTE] = KNOWN | A,
    [WB_OP_MUL_HIGH] = KNOWN | A | B,
    [WB_OP_SHIFT] = KNOWN | A | B,
    [WB_OP_AND] = KNOWN | A | B,
    [WB_OP_OR] = KNOWN | A | B,
    [WB_OP_MIN] = KNOWN | A | B,
    [WB_OP_LESS] = KNOWN | A | B,
    [WB_OP_EQUAL] = KNOWN | A | B,
    [WB_OP_NOT] = KNOWN | A,
    [WB_OP_SELECT] = KNOWN | A | B | C,
    [WB_OP_CONVERT] = KNOWN | A,
    [WB_OP_LOAD] = KNOWN | A | B | E | INTEGER | PAIR | SPACE,
    [WB_OP_SECOND] = KNOWN | A,
    [WB_OP_STORE] = KNOWN | A | B | C | D | E | INTEGER | PAIR | SPACE,
    [WB_OP_BARRIER] = KNOWN,
    [WB_OP_ARRIVE] = KNOWN | INTEGER,
    [WB_OP_DEPART] = KNOWN,
    [WB_OP_INCREMENT] = KNOWN | A | B,
    [WB_OP_SIGNAL] = KNOWN | A | B,
    [WB_OP_AWAIT] = KNOWN | A | B | C,
    [WB_OP_IF] = KNOWN | A,
    [WB_OP_END] = KNOWN | INTEGER,
    [WB_OP_PREFETCH] = KNOWN | A | B | C,
    [WB_OP_LET_NEXT_START] = KNOWN | B,
    [WB_OP_AWAIT_PREVIOUS] = KNOWN,
};

bool wb_can_encode(const wb_node *node) {
    unsigned shape =
        KNOWN | (node->integer ? INTEGER : 0) | (node->pair ? PAIR : 0) | (node->space ? SPACE : 0);
    for (int a = 0; a < WB_MAX_NODE_ARGUMENTS; a++)
        shape |= node->arguments[a] ? A << a : 0;
    return (int)node->op < WB_COUNT(shapes) && !(shape & ~shapes[node->op]) &&
           node->type <= WB_BF16;
}

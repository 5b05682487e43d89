/* A kernel in SSA form names thousands of registers, of which a hundred live at once. Sharing slots
 * among them keeps a warp's values in the host's cache. */
#include "parser.h"

#include <stdlib.h>

typedef struct life {
    int first, last; /* instructions, counted from 1 */
    uint32_t slot;   /* 0 until it is born */
} life;

enum { USES = MAX_OPERANDS + 2 };

static operand *use(instruction *in, int i) {
    return i == MAX_OPERANDS ? &in->guard : i > MAX_OPERANDS ? &in->address : &in->operands[i];
}

/* A register that is used in a loop lives through all of it, and is freed by no use inside. */
static void measure_lives(kernel *k, life *lives) {
    for (int at = 1; at <= k->length; at++) {
        instruction *in = &k->code[at - 1];
        for (int i = 0; i < USES; i++) {
            life *l = &lives[use(in, i)->reg];
            l->first = l->first ? l->first : at;
            l->last = at;
        }
        if (in->op == OP_BRANCH && in->target < at)
            for (life *l = lives; l < lives + k->register_count; l++)
                if (l->last > in->target) {
                    l->first = l->first <= in->target ? l->first : in->target + 1;
                    l->last = at;
                }
    }
}

void assign_slots(kernel *k) {
    life *lives = calloc((size_t)k->register_count, sizeof *lives);
    measure_lives(k, lives);
    /* Lanes that have diverged are at different instructions, so a slot keeps one width for good.
     */
    struct {
        int busy_until;
        bool wide;
    } *slots = calloc((size_t)k->register_count, sizeof *slots);
    k->slot_count = FIRST_DECLARED;
    for (instruction *in = k->code; in < k->code + k->length; in++)
        for (int i = 0; i < USES; i++) {
            operand *o = use(in, i);
            life *l = &lives[o->reg];
            if (o->reg >= FIRST_DECLARED && !l->slot) {
                int s = FIRST_DECLARED;
                while (s < k->slot_count &&
                       (slots[s].busy_until >= l->first || slots[s].wide != o->wide))
                    s++;
                k->slot_count += s == k->slot_count;
                slots[s].busy_until = l->last;
                slots[s].wide = o->wide;
                l->slot = (uint32_t)s;
            }
            if (o->reg != CONSTANT)
                o->slot = o->reg < FIRST_DECLARED ? o->reg : l->slot;
        }
    free(slots);
    free(lives);
}

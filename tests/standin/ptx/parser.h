/* What the two halves of the parser share: parse.c reads a module's declarations, and decode.c its
 * instructions. A failure jumps straight out. */
#ifndef STANDIN_PARSER_H
#define STANDIN_PARSER_H

#include "program.h"

#include <setjmp.h>

typedef enum symbol_kind {
    REGISTERS,
    SHARED,
    DYNAMIC_SHARED,
    LOCAL,
    PARAMETER,
    SLOT,
    LABEL
} symbol_kind;

typedef struct symbol {
    const char *name;
    int length;
    symbol_kind kind;
    int value; /* the first register, an address, or an instruction; -1 for a label not yet met */
    int count; /* of registers in a range, or 0 for a single one */
    bool wide;
    bool hidden; /* its block has ended */
} symbol;

enum { MAX_TARGETS = 256 };

typedef struct parser {
    const char *start, *next; /* of the current token, and past it */
    char token[NAME_BYTES];
    int line, last_line; /* of the current token, and of the one before it */
    program *program;
    kernel *kernel;
    symbol *symbols;
    int version; /* of PTX, times 10 */
    int symbol_count, slots_declared, fixed_shared_bytes;
    int targets[MAX_TARGETS], target_count; /* the labels of the latest .branchtargets */
    char *log;
    size_t log_bytes;
    jmp_buf failed;
} parser;

_Noreturn void refuse(parser *p, const char *format, ...) __attribute__((format(printf, 2, 3)));
void advance(parser *p);
bool take(parser *p, const char *token);
void expect(parser *p, const char *token);
int64_t take_number(parser *p);

/* Refuses a module whose target or PTX version has no clusters. */
void require_clusters(parser *p);

/* The latest symbol that the current token names, or null. *index is its place in a range. */
symbol *find_symbol(parser *p, int *index);
/* Consumes the name of a label, which need not have been met yet. */
symbol *take_label(parser *p);

/* Makes room for element `count` of an array that has only ever been grown by this. */
void *grow(void *array, int count, size_t bytes);

void decode_instruction(parser *p);

/* Gives each register a slot, shared with others whose lives do not overlap its own. */
void assign_slots(kernel *k);

#endif

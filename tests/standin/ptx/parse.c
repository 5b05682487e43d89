#include "parser.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void refuse(parser *p, const char *format, ...) {
    char why[2 * NAME_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    snprintf(p->log, p->log_bytes, "PTX line %d: %s", p->last_line, why);
    longjmp(p->failed, 1);
}

void *grow(void *array, int count, size_t bytes) {
    return count & (count - 1) ? array : realloc(array, (size_t)(count ? 2 * count : 1) * bytes);
}

/* ---- Tokens ---------------------------------------------------------------------------------- */

static bool in_word(char c) { return isalnum((unsigned char)c) || (c && strchr("%$._", c)); }

void advance(parser *p) {
    const char *at = p->next;
    p->last_line = p->line;
    while (isspace((unsigned char)*at) || (at[0] == '/' && at[1] == '/')) {
        p->line += *at == '\n';
        at += *at == '/' ? strcspn(at, "\n") : 1;
    }
    p->start = at;
    while (in_word(*at) || (at[0] == ':' && at[1] == ':'))
        at += *at == ':' ? 2 : 1;
    p->next = at + (at == p->start && *at);
    const size_t length = (size_t)(p->next - p->start);
    if (length >= NAME_BYTES)
        refuse(p, "a word is too long");
    memcpy(p->token, p->start, length);
    p->token[length] = '\0';
}

bool take(parser *p, const char *token) {
    if (strcmp(p->token, token) != 0)
        return false;
    advance(p);
    return true;
}

void expect(parser *p, const char *token) {
    if (!take(p, token))
        refuse(p, "expected '%s' but found '%s'", token, p->token);
}

/* A float gives its bits. */
int64_t take_number(parser *p) {
    const bool negative = take(p, "-");
    const bool real = p->token[0] == '0' && p->token[1] && strchr("fFdD", p->token[1]);
    char *end;
    const uint64_t value = strtoull(p->token + (real ? 2 : 0), &end, real ? 16 : 0);
    if (end == p->token || (*end && *end != 'U'))
        refuse(p, "'%s' is neither a number nor a declared name", p->token);
    advance(p);
    return (int64_t)(negative ? -value : value);
}

static void skip_past(parser *p, const char *token) {
    while (p->token[0] && !take(p, token))
        advance(p);
}

/* ---- Names ----------------------------------------------------------------------------------- */

symbol *find_symbol(parser *p, int *index) {
    for (int i = p->symbol_count; i-- > 0;) {
        symbol *s = &p->symbols[i];
        if (s->hidden || strncmp(p->token, s->name, (size_t)s->length) != 0)
            continue;
        char *end = p->token + s->length;
        const bool numbered = isdigit((unsigned char)*end);
        *index = numbered ? (int)strtol(end, &end, 10) : 0;
        if (!*end && (s->count ? numbered && *index < s->count : !numbered))
            return s;
    }
    return NULL;
}

static symbol *declare(parser *p, symbol_kind kind, int value) {
    p->symbols = grow(p->symbols, p->symbol_count, sizeof *p->symbols);
    symbol *s = &p->symbols[p->symbol_count++];
    *s = (symbol){
        .name = p->start, .length = (int)(p->next - p->start), .kind = kind, .value = value};
    advance(p);
    return s;
}

symbol *take_label(parser *p) {
    int index;
    symbol *label = find_symbol(p, &index);
    if (!label)
        return declare(p, LABEL, -1);
    advance(p);
    return label;
}

/* ---- Declarations ---------------------------------------------------------------------------- */

static int take_type_bytes(parser *p) {
    const int bytes = p->token[0] == '.' ? (int)strtol(p->token + 2, NULL, 10) / 8 : 0;
    advance(p);
    return bytes ? bytes : 1;
}

static void parse_registers(parser *p) {
    const bool wide = take_type_bytes(p) == 8;
    do {
        symbol *s = declare(p, REGISTERS, p->kernel->register_count);
        s->wide = wide;
        if (take(p, "<")) {
            s->count = (int)take_number(p);
            expect(p, ">");
        }
        p->kernel->register_count += s->count ? s->count : 1;
    } while (take(p, ","));
    expect(p, ";");
}

/* Places `[.align A] .TYPE name[[N]]` at *end or after it, and moves *end past it. */
static symbol *parse_variable(parser *p, symbol_kind kind, int *end) {
    int alignment = take(p, ".align") ? (int)take_number(p) : 0;
    int bytes = take_type_bytes(p);
    alignment = alignment ? alignment : bytes;
    symbol *s = declare(p, kind, (*end + alignment - 1) / alignment * alignment);
    if (take(p, "[")) {
        bytes *= p->token[0] == ']' ? 0 : (int)take_number(p);
        expect(p, "]");
    }
    *end = s->value + bytes;
    return s;
}

static void parse_array(parser *p, symbol_kind kind, int *end) {
    parse_variable(p, kind, end);
    expect(p, ";");
}

static void parse_call_slot(parser *p) {
    int bytes = 0;
    parse_variable(p, SLOT, &bytes)->value = p->slots_declared++ % CALL_SLOTS * CALL_SLOT_BYTES;
    if (bytes > CALL_SLOT_BYTES)
        refuse(p, "an argument has more than %d bytes", CALL_SLOT_BYTES);
    expect(p, ";");
}

void require_clusters(parser *p) {
    if (p->program->architecture < 90 || p->version < 78)
        refuse(p, "clusters need sm_90 and PTX 7.8");
}

static void parse_cluster_size(parser *p, kernel *k) {
    require_clusters(p);
    const int64_t size = take_number(p);
    if (size < 1 || size > MAX_CLUSTER)
        refuse(p, "a cluster has 1 to %d blocks", MAX_CLUSTER);
    k->cluster_size = (unsigned)size;
    while (take(p, ","))
        expect(p, "1");
}

static void parse_signature(parser *p, kernel *k) {
    snprintf(k->name, sizeof k->name, "%s", p->token);
    advance(p);
    expect(p, "(");
    for (; k->parameter_count < MAX_PARAMETERS && take(p, ".param"); take(p, ",")) {
        const int offset = parse_variable(p, PARAMETER, &k->parameter_bytes)->value;
        k->parameter_offset[k->parameter_count] = offset;
        k->parameter_size[k->parameter_count++] = k->parameter_bytes - offset;
    }
    expect(p, ")");
    while (!take(p, "{")) {
        if (take(p, ".maxntid") || take(p, ".reqntid"))
            for (k->max_threads = (int)take_number(p); take(p, ",");)
                k->max_threads *= (int)take_number(p);
        else if (take(p, ".maxnreg"))
            k->max_registers = (int)take_number(p);
        else if (take(p, ".minnctapersm"))
            take_number(p);
        else if (take(p, ".reqnctapercluster"))
            parse_cluster_size(p, k);
        else
            expect(p, "{");
    }
}

static void parse_targets(parser *p) {
    p->target_count = 0;
    do {
        const symbol *label = take_label(p);
        p->targets[p->target_count++] = (int)(label - p->symbols);
    } while (p->target_count < MAX_TARGETS && take(p, ","));
    expect(p, ";");
}

/* After its opening brace. A label that it names but does not place is one of an outer block. */
static void parse_block(parser *p, kernel *k) {
    const int outer_symbols = p->symbol_count;
    while (!take(p, "}")) {
        if (take(p, "{"))
            parse_block(p, k);
        else if (take(p, ".reg"))
            parse_registers(p);
        else if (take(p, ".shared"))
            parse_array(p, SHARED, &k->fixed_shared_bytes);
        else if (take(p, ".local"))
            parse_array(p, LOCAL, &k->local_bytes);
        else if (take(p, ".branchtargets"))
            parse_targets(p);
        else if (take(p, ".param"))
            parse_call_slot(p);
        else if (take(p, ".pragma"))
            skip_past(p, ";");
        else if (*p->next == ':') {
            take_label(p)->value = k->length;
            expect(p, ":");
        } else
            decode_instruction(p);
    }
    for (int i = outer_symbols; i < p->symbol_count; i++)
        p->symbols[i].hidden = p->symbols[i].kind != LABEL || p->symbols[i].value >= 0;
}

/* Only a copy of its body can run. */
static void skip_function(parser *p) {
    skip_past(p, "{");
    for (int depth = 1; depth > 0 && p->token[0]; advance(p))
        depth += (p->token[0] == '{') - (p->token[0] == '}');
}

static void parse_kernel(parser *p) {
    kernel *k = p->kernel = malloc(sizeof *k);
    *k = (kernel){.next = p->program->kernels,
                  .source = p->program->source,
                  .constants = calloc(1, sizeof(lanes)),
                  .constant_count = 1, /* zero, so that a blank operand means 0 */
                  .cluster_size = 1,
                  .register_count = FIRST_DECLARED,
                  .fixed_shared_bytes = p->fixed_shared_bytes};
    p->program->kernels = k;
    const int outer_symbols = p->symbol_count;
    parse_signature(p, k);
    parse_block(p, k);
    if (k->local_bytes > MAX_LOCAL_BYTES)
        refuse(p, "a thread has more than %d bytes of local memory", MAX_LOCAL_BYTES);
    k->code = grow(k->code, k->length, sizeof *k->code);
    k->code[k->length++] = (instruction){.op = OP_EXIT, .line = p->last_line};
    for (instruction *in = k->code; in < k->code + k->length; in++)
        if (in->op == OP_BRANCH && (in->target = p->symbols[in->target].value) < 0)
            refuse(p, "the branch at line %d has no label", in->line);
    p->symbol_count = outer_symbols;
    assign_slots(k);
}

static void parse_module(parser *p) {
    for (advance(p); p->token[0];) {
        int dynamic_bytes = 0;
        if (take(p, ".address_size"))
            advance(p);
        else if (take(p, ".version")) {
            char *dot;
            p->version = 10 * (int)strtol(p->token, &dot, 10);
            p->version += *dot ? dot[1] - '0' : 0;
            advance(p);
        } else if (take(p, ".target")) {
            p->program->architecture = (int)strtol(p->token + strlen("sm_"), NULL, 10);
            if (p->version < 90 && p->program->architecture == 88)
                refuse(p, "sm_88 needs PTX 9.0");
            advance(p);
        } else if (take(p, ".extern")) {
            if (take(p, ".shared"))
                parse_array(p, DYNAMIC_SHARED, &dynamic_bytes);
            else
                skip_past(p, ";");
        } else if (take(p, ".shared"))
            parse_array(p, SHARED, &p->fixed_shared_bytes);
        else if (take(p, ".func"))
            skip_function(p);
        else {
            take(p, ".visible");
            expect(p, ".entry");
            parse_kernel(p);
        }
    }
}

static bool try_parse(parser *p) {
    if (setjmp(p->failed))
        return false;
    parse_module(p);
    return true;
}

bool program_parse(program *result, const char *source, char *log, size_t log_bytes) {
    *result = (program){.source = strdup(source)};
    parser p = {
        .next = result->source, .line = 1, .program = result, .log = log, .log_bytes = log_bytes};
    const bool parsed = try_parse(&p);
    free(p.symbols);
    return parsed;
}

void program_free(program *p) {
    while (p->kernels) {
        kernel *k = p->kernels;
        p->kernels = k->next;
        free(k->code);
        free(k->constants);
        free(k);
    }
    free(p->source);
}

/* nvJitLink optimises only among LTO-IR, and our kernels are PTX, so it leaves a callback as a
 * call. Nor does ptxas inline it. Each load then waits for the one before it, and all that is live
 * must sit in the registers that a call preserves.
 *
 * So the callback's own PTX is turned into a block: what reads a parameter or writes the result
 * becomes a move, and a return becomes a jump. PTX gives every block its own scope for registers
 * and labels, so the rest is copied as it is. Having the linker inline the callback into a wrapper
 * of ours would need less, but it does that only if the two agree on the type, and no C++ has the
 * type of Numba's functions. */
#include "gpu/print/ptx_function.h"

#include "base/arith.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A kernel has up to 64 calls, each of which gets a copy. */
#define MOST_STATEMENTS 500

#define MOST_PARAMETERS 6

void wb_assume_convention(wb_ptx_function *f, wb_convention convention) {
    const bool numba = convention == WB_AS_NUMBA;
    const int bytes = f->parts * f->real_bytes;
    const bool is_struct = f->parts > 1 || f->real_bytes < 4;
    const wb_ptx_variable whole = {bytes, !is_struct ? 0 : numba ? f->real_bytes : bytes};
    f->split = numba && f->stores && f->parts > 1;
    f->element = f->split ? (wb_ptx_variable){f->real_bytes, 0} : whole;
    f->result = !f->stores ? whole : (wb_ptx_variable){numba ? 8 : 0, 0};
}

/* ---- Tokens ---------------------------------------------------------------------------------- */

/* A word, a string or one other character. It is empty at the end of the text. */
typedef struct token {
    const char *begin, *end;
} token;

static int length_of(token t) { return (int)(t.end - t.begin); }

static bool same(token a, token b) {
    return length_of(a) == length_of(b) && !memcmp(a.begin, b.begin, (size_t)length_of(a));
}

static bool is(token t, const char *word) { return same(t, (token){word, word + strlen(word)}); }
static bool starts(token t, const char *word) { return !strncmp(t.begin, word, strlen(word)); }

static const char *past(const char *at, const char *mark) {
    const char *found = strstr(at, mark);
    return found ? found + strlen(mark) : at + strlen(at);
}

static token token_at(const char *at) {
    while (isspace((unsigned char)*at) || (at[0] == '/' && (at[1] == '/' || at[1] == '*')))
        at = *at != '/' ? at + 1 : past(at + 2, at[1] == '/' ? "\n" : "*/");
    const char *end = *at == '"' ? past(at + 1, "\"") : at;
    while (*at != '"' && *end && (isalnum((unsigned char)*end) || strchr("%$._", *end)))
        end += end[1] == ':' && end[2] == ':' ? 3 : 1;
    return (token){at, end + (end == at && *at)};
}

/* Gives the token at hand, and moves on. */
static token next(token *t) {
    const token before = *t;
    *t = token_at(t->end);
    return before;
}

static bool take(token *t, const char *word) {
    const bool found = is(*t, word);
    if (found)
        next(t);
    return found;
}

static int number_at(const char *digits) { return (int)wb_min(strtol(digits, NULL, 10), 1 << 12); }

/* Of the type that ends a word, as in ld.param.v2.f32. */
static const char *type_in(token t) {
    const char *type = t.end;
    while (type > t.begin && type[-1] != '.')
        type--;
    return type;
}

static int bytes_in(token t) {
    const char *type = type_in(t);
    return type < t.end ? number_at(type + 1) / 8 : 0;
}

/* ---- The heading ----------------------------------------------------------------------------- */

typedef struct parameter {
    token name;
    wb_ptx_variable variable;
} parameter;

typedef struct definition {
    wb_ptx_function *function;
    parameter result, parameters[MOST_PARAMETERS];
    int count;
    token body; /* its opening brace */
} definition;

/* .param [.align A] .TYPE name [[N]] */
static bool read_parameter(token *t, parameter *p) {
    if (!take(t, ".param"))
        return false;
    const int alignment = take(t, ".align") ? number_at(next(t).begin) : 0;
    p->variable = (wb_ptx_variable){bytes_in(next(t)), 0};
    p->name = next(t);
    if (!take(t, "["))
        return true;
    p->variable =
        (wb_ptx_variable){p->variable.bytes * number_at(next(t).begin), (int)wb_max(alignment, 1)};
    return take(t, "]");
}

/* Reads what follows a .func. False if that only declares the function, or is another. */
static bool read_heading(token t, definition *d) {
    *d = (definition){.function = d->function, .result.name = {t.begin, t.begin}};
    if (take(&t, "(") && !(read_parameter(&t, &d->result) && take(&t, ")")))
        return false;
    if (!take(&t, d->function->symbol) || !take(&t, "("))
        return false;
    while (d->count < MOST_PARAMETERS && read_parameter(&t, &d->parameters[d->count])) {
        d->count++;
        take(&t, ",");
    }
    const bool closed = take(&t, ")");
    d->body = t;
    return closed && is(t, "{");
}

static bool find_definition(const char *module, definition *d) {
    for (token t = token_at(module); length_of(t);)
        if (is(next(&t), ".func") && read_heading(t, d))
            return true;
    return false;
}

/* The register that holds a parameter, or null for the element. */
static const char *register_of(const definition *d, int i) {
    static const char *const names[] = {"%data", "%offset", "%info", "%shared"};
    return i < 2 ? names[i] : i >= d->count - 2 ? names[i - d->count + 4] : NULL;
}

static bool read_convention(const definition *d, wb_ptx_function *f) {
    const int elements = d->count - 4, bytes = f->parts * f->real_bytes;
    if (f->stores ? elements != 1 && elements != f->parts : elements != 0)
        return false;
    for (int i = 0; i < d->count; i++)
        if (d->parameters[i].variable.bytes !=
            (register_of(d, i) ? 8 : bytes / wb_max(elements, 1)))
            return false;
    if (!f->stores && d->result.variable.bytes != bytes)
        return false;
    f->result = d->result.variable;
    f->element = d->parameters[2].variable;
    f->split = elements > 1;
    return true;
}

/* ---- The body -------------------------------------------------------------------------------- */

/* The number of the parameter with this name, `count` for the result, or -1. */
static int find_parameter(const definition *d, token name) {
    for (int i = 0; i < d->count; i++)
        if (same(d->parameters[i].name, name))
            return i;
    return same(d->result.name, name) ? d->count : -1;
}

/* An ld.param or an st.param. */
typedef struct transfer {
    bool loads;
    char kind; /* the letter of its type */
    int bytes, parameter, offset, count;
    token values[4];
} transfer;

static void read_values(token *t, transfer *x) {
    const bool braces = take(t, "{");
    do {
        token value = next(t);
        if (is(value, "-"))
            value.end = next(t).end;
        x->values[x->count++] = value;
    } while (braces && x->count < WB_COUNT(x->values) && take(t, ","));
    take(t, "}");
}

static void read_address(const definition *d, token *t, transfer *x) {
    take(t, "[");
    x->parameter = find_parameter(d, next(t));
    x->offset = take(t, "+") ? number_at(next(t).begin) : 0;
    take(t, "]");
}

/* Leaves *t at the semicolon. False for any other statement, such as one that is part of a call. */
static bool read_transfer(const definition *d, token *t, transfer *x) {
    const token name = next(t);
    *x = (transfer){.loads = starts(name, "ld.param"), *type_in(name), bytes_in(name)};
    if (!x->loads && !starts(name, "st.param"))
        return false;
    if (!x->loads)
        read_address(d, t, x);
    take(t, ",");
    read_values(t, x);
    take(t, ",");
    if (x->loads)
        read_address(d, t, x);
    return x->parameter >= 0 && is(*t, ";");
}

/* The registers for so many bytes of the element, or null if they are not whole parts. */
static const char *parts_at(const wb_ptx_function *f, int offset, int bytes) {
    if (bytes == f->real_bytes && (offset == 0 || (offset == bytes && f->parts > 1)))
        return offset ? "%y" : "%x";
    return bytes == 2 * f->real_bytes && offset == 0 && f->parts > 1 ? "{%x, %y}" : NULL;
}

static bool print_move(const definition *d, const transfer *x, int k) {
    wb_ptx_function *f = d->function;
    const int offset = x->offset + k * x->bytes, bits = 8 * x->bytes;
    const int length = length_of(x->values[k]);
    const char *value = x->values[k].begin;
    if (x->loads == (x->parameter == d->count))
        return false;
    if (!x->loads && f->stores)
        return true;
    const char *whole = x->loads ? register_of(d, x->parameter) : NULL;
    const char *parts =
        parts_at(f, offset + (x->loads ? (x->parameter - 2) * f->real_bytes : 0), x->bytes);
    if (whole && bits == 64)
        wb_print(&f->body, "mov.b64 %.*s, %s; ", length, value, whole);
    else if (whole) /* like ld, cvt extends its result to a wider register */
        wb_print(&f->body, "shr.u64 %%far, %s, %d; cvt.%c%d.u64 %.*s, %%far; ", whole, 8 * offset,
                 x->kind == 's' ? 's' : 'u', bits, length, value);
    else if (parts && x->loads)
        wb_print(&f->body, "mov.b%d %.*s, %s; ", bits, length, value, parts);
    else if (parts)
        wb_print(&f->body, "mov.b%d %s, %.*s; ", bits, parts, length, value);
    return whole || parts;
}

static void copy(wb_text *text, const char *begin, const char *end) {
    wb_print(text, "%.*s", (int)(end - begin), begin);
}

/* Returns what keeps the body from being copied, or null. */
static const char *print_body(const definition *d) {
    static const char odd_use[] = "it uses a parameter or its result as memory";
    wb_text *body = &d->function->body;
    const char *copied = d->body.begin;
    int depth = 0, statements = 0;
    bool guarded = false;
    for (token t = d->body; length_of(t); next(&t)) {
        token end = t;
        transfer x;
        if (read_transfer(d, &end, &x)) {
            copy(body, copied, t.begin);
            for (int k = 0; k < x.count; k++)
                if (guarded || !print_move(d, &x, k))
                    return odd_use;
            t = end;
            copied = t.end;
        } else if (is(t, "ret") || is(t, "ret.uni")) {
            copy(body, copied, t.begin);
            wb_print(body, "bra $done");
            copied = t.end;
        } else if (find_parameter(d, t) >= 0) {
            return odd_use;
        } else if (is(t, ".shared")) { /* each copy would have a variable of its own */
            return "it declares shared memory";
        }
        guarded = is(t, "@") || (guarded && !is(t, ";"));
        depth += is(t, "{") - is(t, "}");
        if ((statements += is(t, ";")) > MOST_STATEMENTS)
            return "it is long";
        if (depth == 0) {
            copy(body, copied, t.end);
            return body->failed ? "the host has no room for a copy" : NULL;
        }
    }
    return "it has no end";
}

wb_reading wb_read_function(const char *module, wb_ptx_function *function, const char **obstacle) {
    definition d = {.function = function};
    if (!find_definition(module, &d))
        return WB_FUNCTION_UNKNOWN;
    const int bytes = function->parts * function->real_bytes; /* a short is returned as an int */
    if (!function->stores && wb_round_up(d.result.variable.bytes, 4) != wb_round_up(bytes, 4))
        return WB_FUNCTION_MISTYPED;
    if (!read_convention(&d, function))
        return WB_FUNCTION_UNKNOWN;
    *obstacle = print_body(&d);
    if (*obstacle)
        wb_text_free(&function->body);
    return WB_FUNCTION_READ;
}

/* nvJitLink optimises only among LTO-IR, and our kernels are PTX, so it leaves a callback as a
 * call. Nor does ptxas inline it. Each load then waits for the one before it, and all that is live
 * must sit in the registers that a call preserves.
 *
 * So the callback is first inlined into a wrapper, which takes its operands from registers with
 * fixed names. PTX gives every block its own scope for registers and labels, so the wrapper's body
 * can stand anywhere that those registers are declared. */
#include "gpu/print/inline.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* A kernel has up to 64 calls, so this bounds what it gains at a megabyte of PTX. */
#define MAX_BODY_BYTES 16384

/* A branch keeps later loads from being issued early, so only this many sites are worth one. */
#define SHORTEST_RUN 16

enum { LOAD, STORE, SIDES };
enum { GUARD, DATA, OFFSET, INFO, SHARED, X, Y, OPERANDS };

static const char *const side_names[SIDES] = {"load", "store"};
static const char *const operand_names[OPERANDS] = {
    [DATA] = "data",     [OFFSET] = "offset", [INFO] = "info",
    [SHARED] = "shared", [X] = "x",           [Y] = "y"};

typedef struct span {
    const char *begin, *end;
} span;

typedef struct site {
    span block;
    int side;
    char type[8];
    bool pair;
    char operands[OPERANDS][32];
} site;

static void print_span(wb_text *text, const char *begin, const char *end) {
    wb_print(text, "%.*s", (int)(end - begin), begin);
}

/* Just past the brace that matches the one at `open`, or null. */
static const char *end_of_block(const char *open) {
    int depth = 0;
    for (const char *at = open; at; at = strpbrk(at + 1, "{}")) {
        depth += *at == '{' ? 1 : -1;
        if (depth == 0)
            return at + 1;
    }
    return NULL;
}

static bool next_site(const char *from, site *s) {
    const char *mark = strstr(from, WB_CALLBACK_MARK);
    if (!mark)
        return false;
    s->block = (span){mark, end_of_block(mark)};
    char line[256], side[8], parts;
    snprintf(line, sizeof line, "%.*s", (int)strcspn(mark, "\n"), mark);
    char(*o)[32] = s->operands;
    if (sscanf(line, WB_CALLBACK_MARK "%7s %7s %c %31s %31s %31s %31s %31s %31s %31s", side,
               s->type, &parts, o[GUARD], o[DATA], o[OFFSET], o[INFO], o[SHARED], o[X], o[Y]) != 10)
        return false;
    s->side = strcmp(side, side_names[LOAD]) == 0 ? LOAD : STORE;
    s->pair = parts == '2';
    return s->block.end != NULL;
}

/* ---- The wrappers ---------------------------------------------------------------------------- */

static bool is_identifier(const char *name) {
    while (isalnum((unsigned char)*name) || *name == '_')
        name++;
    return *name == '\0';
}

static void print_wrapper(wb_text *source, const site *s, const char *symbol) {
    const bool doubles = strcmp(s->type, "f64") == 0;
    const char *real = doubles ? "double" : "float", *two = s->pair ? "2" : "";
    if (s->side == LOAD)
        wb_print(source, "extern \"C\" __device__ %s%s %s(void *, offset_t, void *, void *);\n",
                 real, two, symbol);
    else
        wb_print(source,
                 "extern \"C\" __device__ void %s(void *, offset_t, %s%s, void *, void *);\n",
                 symbol, real, two);
    wb_print(source,
             "extern \"C\" __global__ void wingbeat_%s() {\n"
             "void *data, *info, *shared; offset_t offset; %s%s value;\n",
             side_names[s->side], real, two);
    for (int i = DATA; i <= SHARED; i++)
        wb_print(source, "asm volatile(\"mov.b64 %%0, wingbeat_%s;\" : \"=l\"(%s));\n",
                 operand_names[i], operand_names[i]);
    if (s->side == LOAD)
        wb_print(source, "value = %s(data, offset, info, shared);\n", symbol);
    for (int i = X; i <= X + s->pair; i++)
        wb_print(source,
                 s->side == LOAD
                     ? "asm volatile(\"mov.%s wingbeat_%s, %%0;\" :: \"%c\"(value%s%s));\n"
                     : "asm volatile(\"mov.%s %%0, wingbeat_%s;\" : \"=%c\"(value%s%s));\n",
                 s->type, operand_names[i], real[0], s->pair ? "." : "",
                 s->pair ? operand_names[i] : "");
    if (s->side == STORE)
        wb_print(source, "%s(data, offset, value, info, shared);\n", symbol);
    wb_print(source, "}\n");
}

bool wb_print_wrappers(wb_text *source, const char *kernel, const wingbeat_callback *load,
                       const wingbeat_callback *store) {
    const wingbeat_callback *unwrapped[SIDES] = {load, store};
    wb_print(source, "typedef unsigned long long offset_t;\n");
    site s;
    for (const char *at = kernel; next_site(at, &s); at = s.block.end) {
        const wingbeat_callback *callback = unwrapped[s.side];
        if (!callback)
            continue;
        if (!is_identifier(callback->symbol) ||
            (strcmp(s.type, "f32") != 0 && strcmp(s.type, "f64") != 0))
            return false;
        print_wrapper(source, &s, callback->symbol);
        unwrapped[s.side] = NULL;
    }
    return !source->failed;
}

/* ---- Their bodies, in the kernel ------------------------------------------------------------- */

/* A wrapper's whole definition, or nothing. */
static span find_wrapper(const char *wrappers, int side) {
    char heading[48];
    snprintf(heading, sizeof heading, ".visible .entry wingbeat_%s(", side_names[side]);
    const char *begin = strstr(wrappers, heading);
    const char *end = begin ? end_of_block(strchr(begin, '{')) : NULL;
    return end ? (span){begin, end} : (span){0};
}

static const char *find_in(span text, const char *word) {
    return memmem(text.begin, (size_t)(text.end - text.begin), word, strlen(word));
}

/* A shared variable that is declared in the body would become one for each copy. */
static bool may_be_copied(span wrapper) {
    return wrapper.begin && wrapper.end - wrapper.begin <= MAX_BODY_BYTES &&
           !find_in(wrapper, "\t.shared ");
}

static void print_body(wb_text *module, span wrapper) {
    static const char leave[] = "\tret;";
    span rest = {strchr(wrapper.begin, '{'), wrapper.end};
    for (const char *at; (at = find_in(rest, leave)); rest.begin = at + strlen(leave)) {
        print_span(module, rest.begin, at);
        wb_print(module, "\tbra $wingbeat_done;");
    }
    print_span(module, rest.begin, rest.end);
}

static bool is_guarded(const site *s) { return strcmp(s->operands[GUARD], "-") != 0; }

static void print_site(wb_text *module, const site *s, span wrapper, bool guarded) {
    wb_print(module,
             "{\n.reg .b64 wingbeat_data, wingbeat_offset, wingbeat_info, wingbeat_shared;\n"
             ".reg .%s wingbeat_x, wingbeat_y;\n",
             s->type);
    for (int i = DATA; i <= SHARED; i++)
        wb_print(module, "mov.b64 wingbeat_%s, %s;\n", operand_names[i], s->operands[i]);
    for (int i = X; i <= X + s->pair && s->side == STORE; i++)
        wb_print(module, "mov.%s wingbeat_%s, %s;\n", s->type, operand_names[i], s->operands[i]);
    if (guarded)
        wb_print(module, "@!%s bra $wingbeat_skipped;\n", s->operands[GUARD]);
    print_body(module, wrapper);
    wb_print(module, "\n$wingbeat_done:\n");
    for (int i = X; i <= X + s->pair && s->side == LOAD; i++)
        wb_print(module, "mov.%s %s, wingbeat_%s;\n", s->type, s->operands[i], operand_names[i]);
    wb_print(module, "$wingbeat_skipped:\n}");
}

/* ---- Runs of sites under one guard ----------------------------------------------------------- */

/* Whether kernel code may stand in both arms of a branch: it has no label, jump or barrier. */
static bool is_straight(span code) {
    return !find_in(code, ":\n") && !find_in(code, "bra ") && !find_in(code, ".sync") &&
           !find_in(code, "barrier.");
}

/* From `first` to the last of the like sites that straight code joins to it, if they are enough. */
static span find_run(const site *first) {
    span run = first->block;
    int count = 1;
    for (site s; is_guarded(first) && next_site(run.end, &s); run.end = s.block.end, count++)
        if (s.side != first->side || strcmp(s.operands[GUARD], first->operands[GUARD]) != 0 ||
            !is_straight((span){run.end, s.block.begin}))
            break;
    return count >= SHORTEST_RUN ? run : (span){0};
}

/* Given a guard at each site, ptxas predicates every instruction. Idle warps then issue them all,
 * and what the sites have in common, such as a load from `info`, is done again at each. So the run
 * stands twice behind one branch: with its sites, and without them. */
static void print_run(wb_text *module, span run, const char *guard, span wrapper) {
    site s;
    wb_print(module, "{\n@!%s bra $wingbeat_idle;\n", guard);
    for (const char *at = run.begin; at < run.end && next_site(at, &s); at = s.block.end) {
        print_span(module, at, s.block.begin);
        print_site(module, &s, wrapper, false);
    }
    wb_print(module, "\nbra $wingbeat_joined;\n$wingbeat_idle:\n");
    for (const char *at = run.begin; at < run.end && next_site(at, &s); at = s.block.end)
        print_span(module, at, s.block.begin);
    wb_print(module, "$wingbeat_joined:\n}");
}

/* ---- The module ------------------------------------------------------------------------------ */

/* What the callbacks refer to, under the header of their compiler, which is never older than ours.
 * The wrappers themselves are left out, as their registers are declared nowhere. */
static void print_surroundings(wb_text *module, const char *wrappers, const span found[SIDES]) {
    const bool store_first = found[STORE].begin && found[LOAD].begin > found[STORE].begin;
    for (int i = 0; i < SIDES; i++) {
        const span wrapper = found[i ^ store_first];
        if (wrapper.begin) {
            print_span(module, wrappers, wrapper.begin);
            wrappers = wrapper.end;
        }
    }
    wb_print(module, "%s\n", wrappers);
}

bool wb_print_inlined(wb_text *module, const char *kernel, const char *wrappers) {
    static const char end_of_header[] = ".address_size 64";
    const span found[SIDES] = {find_wrapper(wrappers, LOAD), find_wrapper(wrappers, STORE)};
    print_surroundings(module, wrappers, found);
    const char *at = strstr(kernel, end_of_header) + strlen(end_of_header);
    for (site s; next_site(at, &s);) {
        if (!may_be_copied(found[s.side]))
            return false;
        print_span(module, at, s.block.begin);
        const span run = find_run(&s);
        if (run.begin)
            print_run(module, run, s.operands[GUARD], found[s.side]);
        else
            print_site(module, &s, found[s.side], is_guarded(&s));
        at = run.begin ? run.end : s.block.end;
    }
    wb_print(module, "%s", at);
    return !module->failed;
}

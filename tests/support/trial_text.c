/* Trials to and from text. A trial is a case of the command, whose parser reads it, and more. */
#include "support/trial.h"

#include "base/text.h"
#include "case.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"

static const char *const side_names[] = {"in", "out", NULL};
static const char *const first_names[] = {"in_first", "out_first", NULL};
static const char *const count_names[] = {"in_count", "out_count", NULL};
static const char *const typed_names[] = {"in_type", "out_type", NULL};
static const char *const type_names[] = {"",     "rf32", "rf64", "rf16",  "rbf16",
                                         "cf32", "cf64", "cf16", "cbf16", NULL};
static const char *const site_names[] = {"load", "store", "turn", NULL};
static const char *const operation_names[] = {"x",   "o",       "s",    "add", "sub",  "mul",
                                              "div", "complex", "mask", "neg", "conj", "re",
                                              "im",  "abs",     "abs2", NULL};
static const char *const edge_names[] = {"zeros", "reflect", NULL};

int name_index(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (strcasecmp(names[i], name) == 0)
            return i;
    return -1;
}

/* Reads up to `most` numbers that x or commas separate, and returns their count, or -1. */
static int parse_list(const char *text, int64_t *values, int most) {
    for (int count = 0; count < most;) {
        char *end;
        values[count++] = strtoll(text, &end, 10);
        if (end == text || !strchr("xX,", *end))
            return -1;
        if (!*end)
            return count;
        text = end + 1;
    }
    return -1;
}

/* Packs a side with the batch axes innermost. */
static void interleave(trial *t, int side) {
    const int axes = trial_axes(t);
    int64_t packed = 1;
    for (int step = 1; step <= axes; step++) {
        const int i = (t->batch_rank + axes - step) % axes;
        t->stride[side][i] = packed;
        packed *= trial_count(t, side, i);
    }
    t->strided[side] = true;
}

static bool parse_layout(const char *word, trial *t) {
    const int layout = case_layout_named(word);
    const bool both = strcmp(word, "both") == 0;
    if (layout == LAYOUT_COLUMNS)
        interleave(t, OUTPUT);
    if (layout == LAYOUT_COLUMNS || layout == LAYOUT_TRANSPOSED)
        interleave(t, INPUT);
    if (layout == LAYOUT_IN_PLACE || both)
        t->placement = both ? BOTH_PLACEMENTS : IN_PLACE;
    return layout >= 0 || both;
}

static bool parse_type(const char *name, wingbeat_type *type) {
    const int index = name_index(type_names, name);
    *type = (wingbeat_type)index;
    return index >= 0;
}

/* As in o1 or mul:0:2. */
static bool parse_instruction(char *word, wingbeat_instruction *instruction) {
    char leaf[2] = {word[0]};
    int index = name_index(operation_names, leaf);
    char *end = word + 1;
    if (index >= 0 && strspn(end, "0123456789") == strlen(end)) {
        *instruction = (wingbeat_instruction){index, .a = (int)strtol(end, NULL, 10)};
        return true;
    }
    index = name_index(operation_names, strsep(&word, ":"));
    if (index < WINGBEAT_OP_ADD || !word)
        return false;
    *instruction = (wingbeat_instruction){index, .a = (int)strtol(word, &end, 10)};
    if (*end == ':')
        instruction->b = (int)strtol(end + 1, &end, 10);
    return !*end;
}

static bool parse_program(char *text, trial_program *program) {
    for (program->count = 0; text && program->count < WINGBEAT_MAX_INSTRUCTIONS;)
        if (!parse_instruction(strsep(&text, ","), &program->instructions[program->count++]))
            return false;
    return !text;
}

static bool parse_operand(char *text, trial *t) {
    if (t->operand_count == WINGBEAT_MAX_OPERANDS)
        return false;
    trial_operand *operand = &t->operands[t->operand_count++];
    const char *type = strsep(&text, "/"), *strides = strsep(&text, "/");
    operand->strided = strides && *strides;
    operand->batch_strided = text && *text;
    return parse_type(type, &operand->type) &&
           (!operand->strided ||
            parse_list(strides, operand->stride + t->batch_rank, t->rank) == t->rank) &&
           (!operand->batch_strided ||
            parse_list(text, operand->stride, t->batch_rank) == t->batch_rank);
}

static bool parse_scalars(char *text, trial *t) {
    for (int i = 0; text && i < WINGBEAT_MAX_SCALARS; i++) {
        char *end;
        t->scalars[i] = strtod(strsep(&text, ","), &end);
        if (*end)
            return false;
    }
    return !text;
}

static bool parse_frames(char *text, wingbeat_frames *frames) {
    const int edge = name_index(edge_names, strsep(&text, ","));
    int64_t v[5];
    if (edge < 0 || !text || parse_list(text, v, 5) != 5)
        return false;
    *frames = (wingbeat_frames){sizeof *frames, edge, (int)v[0], (int)v[1], v[2], v[3], v[4]};
    return true;
}

static bool parse_option(const char *name, char *value, trial *t) {
    const int site = name_index(site_names, name);
    if (site >= 0)
        return parse_program(value, &t->programs[site]);
    if (strcmp(name, "operand") == 0)
        return parse_operand(value, t);
    if (strcmp(name, "scalars") == 0)
        return parse_scalars(value, t);
    if (strcmp(name, "frames") == 0)
        return parse_frames(value, &t->frames);
    for (int side = INPUT; side < SIDES; side++) {
        if (strcmp(name, typed_names[side]) == 0)
            return parse_type(value, &t->type[side]);
        if (strcmp(name, first_names[side]) == 0)
            return parse_list(value, t->first[side] + t->batch_rank, t->rank) == t->rank;
        if (strcmp(name, count_names[side]) == 0)
            return parse_list(value, t->count[side] + t->batch_rank, t->rank) == t->rank;
        if (strcmp(name, side_names[side]) == 0) {
            t->strided[side] = true;
            return parse_list(value, t->stride[side], TRIAL_MAX_AXES) == trial_axes(t);
        }
    }
    if (strcmp(name, "spectra") == 0)
        return parse_list(value, t->spectrum_stride, t->batch_rank) == t->batch_rank;
    if (strcmp(name, "offset") == 0)
        return parse_list(value, t->offset, SIDES) == SIDES;
    if (strcmp(name, "flags") == 0)
        return parse_list(value, &t->flags, 1) == 1;
    if (strcmp(name, "threads") == 0)
        return parse_list(value, &t->threads, 1) == 1;
    char *end;
    t->scale = strtod(value, &end);
    return strcmp(name, "scale") == 0 && !*end;
}

/* Unlike a case, a trial may have any number of batch axes, and a kind of R2R for each axis, of
 * which the last may be left to serve the rest. */
static bool parse_head(char *const words[4], trial *t) {
    char *kinds = words[0];
    fft_case c;
    case_text why;
    if (!case_parse(3, (const char *[]){strsep(&kinds, ","), words[1], words[2]}, &c, &why))
        return false;
    *t = (trial){.kind = c.kind, .precision = c.precision, .rank = c.rank};
    int64_t points = 1;
    if (strcmp(words[3], "-") != 0 && !case_read_lengths(words[3], WINGBEAT_MAX_BATCH_RANK,
                                                         t->length, &t->batch_rank, &points, &why))
        return false;
    for (int a = 0; a < c.rank; a++) {
        if (a > 0 && kinds && c.r2r && !(c.r2r = case_r2r_named(strsep(&kinds, ","))))
            return false;
        t->length[t->batch_rank + a] = c.shape[a];
        t->r2r[t->batch_rank + a] = c.r2r;
    }
    return !kinds;
}

bool trial_parse(const char *text, trial *t) {
    char copy[TRIAL_TEXT_BYTES] = "", *words[4], *rest;
    for (size_t i = 0; text[i] && i + 1 < sizeof copy; i++)
        copy[i] = (char)tolower((unsigned char)text[i]);
    for (int i = 0; i < 4; i++) {
        words[i] = strtok_r(i ? NULL : copy, BLANKS, &rest);
        if (!words[i])
            return false;
    }
    bool good = parse_head(words, t);
    for (char *word; good && (word = strtok_r(NULL, BLANKS, &rest));) {
        char *equals = strchr(word, '=');
        if (equals)
            *equals = 0;
        good = equals ? parse_option(word, equals + 1, t) : parse_layout(word, t);
    }
    return good;
}

static void print_list(wb_text *out, const char *name, const int64_t *values, int count) {
    if (!values)
        return;
    wb_print(out, *name ? " %s=" : " %s", name);
    for (int i = 0; i < count; i++)
        wb_print(out, "%s%" PRId64, i == 0 ? "" : *name ? "," : "x", values[i]);
    if (count == 0)
        wb_print(out, "%c", '-');
}

/* The fuzzer prints trials that the library refuses. */
static const char *name_of(const char *const *names, unsigned index) {
    for (; *names && index > 0; index--)
        names++;
    return *names ? *names : "?";
}

static void print_program(wb_text *out, const char *name, const trial_program *program) {
    for (int i = 0; i < program->count; i++) {
        const wingbeat_instruction *own = &program->instructions[i];
        const int arity = operation_arity(own->operation);
        wb_print(out, i ? "," : " %s=", name);
        wb_print(out, "%s", name_of(operation_names, own->operation));
        if (own->operation != WINGBEAT_OP_ELEMENT)
            wb_print(out, arity ? ":%d" : "%d", own->a);
        if (arity == 2)
            wb_print(out, ":%d", own->b);
    }
}

static void print_strides(wb_text *out, const int64_t *strides, int count) {
    wb_print(out, "%c", '/');
    for (int i = 0; i < count; i++)
        wb_print(out, "%s%" PRId64, i ? "," : "", strides[i]);
}

static void print_fusion(wb_text *out, const trial *t) {
    for (int side = INPUT; side < SIDES; side++)
        if (t->type[side])
            wb_print(out, " %s=%s", typed_names[side], name_of(type_names, t->type[side]));
    for (int site = 0; site < SITES; site++)
        print_program(out, site_names[site], &t->programs[site]);
    for (const trial_operand *own = t->operands; own < t->operands + t->operand_count; own++) {
        wb_print(out, " operand=%s", name_of(type_names, own->type));
        print_strides(out, own->stride + t->batch_rank, own->strided ? t->rank : 0);
        print_strides(out, own->stride, own->batch_strided ? t->batch_rank : 0);
    }
    int scalars = WINGBEAT_MAX_SCALARS;
    while (scalars > 0 && t->scalars[scalars - 1] == 0)
        scalars--;
    for (int i = 0; i < scalars; i++)
        wb_print(out, "%s%.17g", i ? "," : " scalars=", t->scalars[i]);
    const wingbeat_frames *f = &t->frames;
    if (f->size)
        wb_print(out, " frames=%s,%d,%d,%" PRId64 ",%" PRId64 ",%" PRId64,
                 name_of(edge_names, f->edge), f->axis, f->batch_axis, f->length, f->start, f->hop);
}

void trial_print(const trial *t, char text[TRIAL_TEXT_BYTES]) {
    wb_text whole = {0}, *out = &whole;
    const wingbeat_problem problem = trial_problem(t);
    for (int i = 0; i < (problem.r2r ? t->rank : 1); i++)
        wb_print(out, "%s%s", i ? "," : "", case_kind_name(t->kind, t->r2r[t->batch_rank + i]));
    wb_print(out, " %s", case_precision_name(t->precision));
    print_list(out, "", t->length + t->batch_rank, t->rank);
    print_list(out, "", t->length, t->batch_rank);
    if (t->placement != OUT_OF_PLACE)
        wb_print(out, "%s", t->placement == IN_PLACE ? " inplace" : " both");
    for (int side = INPUT; side < SIDES; side++)
        if (t->strided[side])
            print_list(out, side_names[side], t->stride[side], trial_axes(t));
    print_list(out, first_names[INPUT], problem.input_first, t->rank);
    print_list(out, count_names[INPUT], problem.input_count, t->rank);
    print_list(out, first_names[OUTPUT], problem.output_first, t->rank);
    print_list(out, count_names[OUTPUT], problem.output_count, t->rank);
    print_list(out, "spectra", problem.batch_spectrum_strides, t->batch_rank);
    print_fusion(out, t);
    if (t->offset[INPUT] || t->offset[OUTPUT])
        print_list(out, "offset", t->offset, SIDES);
    if (t->scale != 0)
        wb_print(out, " scale=%.17g", t->scale);
    if (t->flags)
        print_list(out, "flags", &t->flags, 1);
    if (t->threads)
        print_list(out, "threads", &t->threads, 1);
    snprintf(text, TRIAL_TEXT_BYTES, "%s", whole.failed ? "" : whole.data);
    wb_text_free(&whole);
}

bool trial_format(trial *t, wingbeat_device device, const char *format, va_list arguments) {
    char text[TRIAL_TEXT_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    const bool parsed = trial_parse(text, t);
    if (!parsed)
        fprintf(stderr, "not a case: %s\n", text);
    t->device = device;
    return parsed;
}

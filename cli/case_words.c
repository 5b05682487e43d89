/* A case to and from its words, for the command, the calibration and the tests' trials. */
#include "case.h"

#include "problem/r2r.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In each table, the first word for a value is the one that we print. */
typedef struct term {
    const char *word;
    int value;
} term;

/* The real-to-real kinds have their names in problem/r2r.h. */
static const term kinds[] = {{"c2c", WINGBEAT_C2C},
                             {"r2c", WINGBEAT_R2C},
                             {"c2r", WINGBEAT_C2R},
                             {"conv", WINGBEAT_FILTER},
                             {"rconv", WINGBEAT_FILTER_REAL},
                             {"filter", WINGBEAT_FILTER},
                             {"rfilter", WINGBEAT_FILTER_REAL},
                             {NULL, 0}};

static const term precisions[] = {
    {"f32", WINGBEAT_F32},     {"f64", WINGBEAT_F64},       {"f16", WINGBEAT_F16},
    {"bf16", WINGBEAT_BF16},   {"fp32", WINGBEAT_F32},      {"fp64", WINGBEAT_F64},
    {"fp16", WINGBEAT_F16},    {"float32", WINGBEAT_F32},   {"float64", WINGBEAT_F64},
    {"float16", WINGBEAT_F16}, {"bfloat16", WINGBEAT_BF16}, {"float", WINGBEAT_F32},
    {"double", WINGBEAT_F64},  {"half", WINGBEAT_F16},      {NULL, 0}};

static const term layouts[] = {{"packed", LAYOUT_PACKED},         {"columns", LAYOUT_COLUMNS},
                               {"transposed", LAYOUT_TRANSPOSED}, {"inplace", LAYOUT_IN_PLACE},
                               {"in-place", LAYOUT_IN_PLACE},     {NULL, 0}};

static int value_of(const term *table, const char *word) {
    for (; table->word; table++)
        if (!strcmp(table->word, word))
            return table->value;
    return -1;
}

static const char *word_for(const term *table, int value) {
    while (table->value != value)
        table++;
    return table->word;
}

wingbeat_r2r case_r2r_named(const char *word) {
    int r2r = WB_LAST_R2R;
    while (r2r > 0 && strcmp(wb_r2r_kinds[r2r].name, word) != 0)
        r2r--;
    return (wingbeat_r2r)r2r;
}

int case_kind_named(const char *word) {
    return case_r2r_named(word) ? WINGBEAT_R2R : value_of(kinds, word);
}

int case_precision_named(const char *word) { return value_of(precisions, word); }
int case_layout_named(const char *word) { return value_of(layouts, word); }

const char *case_kind_name(wingbeat_kind kind, wingbeat_r2r r2r) {
    return kind == WINGBEAT_R2R ? wb_r2r_kinds[r2r].name : word_for(kinds, (int)kind);
}

const char *case_precision_name(wingbeat_precision precision) {
    return word_for(precisions, (int)precision);
}

bool case_refuse(case_text *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
    return false;
}

static bool refuse(case_text *why, const char *word, const char *reason) {
    return case_refuse(why, "'%.60s' %s", word, reason);
}

/* Reads 1024, 2^10, or 1024.0 as a spreadsheet saves it. Returns 0 if there is no such number, and
 * something above WINGBEAT_MAX_POINTS if it is too large. The 024 of "1 024" is no number. */
static int64_t read_length(const char **text) {
    if (**text < '1' || **text > '9')
        return 0;
    char *end;
    const int64_t base = strtoll(*text, &end, 10);
    int64_t length = base;
    if (end[0] == '^' && isdigit((unsigned char)end[1])) {
        int64_t exponent = strtoll(end + 1, &end, 10);
        for (length = 1; base > 1 && exponent > 0; exponent--)
            if (__builtin_mul_overflow(length, base, &length))
                return *text = end, INT64_MAX;
    } else if (!strcmp(end, ".0") || !strcmp(end, ".00")) {
        end += strlen(end);
    }
    *text = end;
    return length;
}

bool case_read_lengths(const char *word, int most, int64_t *lengths, int *count, int64_t *points,
                       case_text *why) {
    const char *text = word;
    *count = 0;
    do {
        const int64_t length = read_length(&text);
        if (length < 1 || (*text && (*text != 'x' || most == 1)))
            return refuse(why, word,
                          most == 1 ? "is not a batch: write a whole number from 1, in digits alone"
                                    : "is not a shape: write lengths from 1, as in 4096 or 64x48");
        if (*count == most)
            return refuse(why, word, "has more than 8 axes");
        if (length > WINGBEAT_MAX_POINTS / *points)
            return refuse(why, word, "takes the case past the limit of 2^40 points");
        *points *= length;
        lengths[(*count)++] = length;
    } while (*text++);
    return true;
}

static bool read_batch_and_layout(int count, const char *const *words, int64_t points, fft_case *c,
                                  case_text *why) {
    int at = 0, axes;
    c->batch = 1;
    if (at < count && !isalpha((unsigned char)words[at][0]) &&
        !case_read_lengths(words[at++], 1, &c->batch, &axes, &points, why))
        return false;
    if (at == count)
        return true;
    const int layout = value_of(layouts, words[at]);
    if (layout < 0)
        return refuse(why, words[at], "is not a layout: write columns, transposed or inplace");
    c->layout = (case_layout)layout;
    return at + 1 == count || refuse(why, words[at + 1], "comes after the end of the case");
}

bool case_parse(int count, const char *const *words, fft_case *c, case_text *why) {
    *c = (fft_case){0};
    const int kind = count > 0 ? case_kind_named(words[0]) : -1;
    if (kind < 0)
        return refuse(why, count > 0 ? words[0] : "",
                      "is not a kind: write c2c, r2c, c2r, dct1 to dct4, dst1 to dst4, dht, r2hc, "
                      "hc2r, conv or rconv");
    const int precision = count > 1 ? value_of(precisions, words[1]) : -1;
    if (count > 1 && precision < 0)
        return refuse(why, words[1], "is not a precision: write f32, f64, f16 or bf16");
    if (count < 3)
        return refuse(why, words[count - 1],
                      "ends the case too soon: write kind precision shape batch [layout]");
    c->kind = (wingbeat_kind)kind;
    c->r2r = case_r2r_named(words[0]);
    c->precision = (wingbeat_precision)precision;
    int64_t points = 1;
    return case_read_lengths(words[2], WINGBEAT_MAX_RANK, c->shape, &c->rank, &points, why) &&
           read_batch_and_layout(count - 3, words + 3, points, c, why);
}

case_text case_name(const fft_case *c) {
    case_text name;
    char *at = name.text, *const end = at + sizeof name.text;
    at += snprintf(at, (size_t)(end - at), "%s %s", case_kind_name(c->kind, c->r2r),
                   case_precision_name(c->precision));
    for (int a = 0; a < c->rank; a++)
        at += snprintf(at, (size_t)(end - at), "%c%" PRId64, a ? 'x' : ' ', c->shape[a]);
    at += snprintf(at, (size_t)(end - at), " %" PRId64, c->batch);
    if (c->layout != LAYOUT_PACKED)
        snprintf(at, (size_t)(end - at), " %s", word_for(layouts, (int)c->layout));
    return name;
}

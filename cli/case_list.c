/* Reads cases as people type them and as spreadsheets save them.
 *
 * Under a header that names a column for each field, the header decides. Otherwise the case starts
 * at the first kind that a precision follows, and either fills the rest of that cell or takes one
 * cell for each field. The other cells are passed over, so a table of results can be read back as a
 * list of cases. */
#include "case_list.h"

#include "commands.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { KIND, PRECISION, SHAPE, BATCH, LAYOUT, FAMILY, CASE, NAMES };
static const char *const names[NAMES] = {"kind",   "precision", "shape", "batch",
                                         "layout", "family",    "case"};

/* What the latest header has said. */
typedef struct header {
    const char *separators; /* null unless it has several cells */
    int columns[NAMES];     /* -1 for a name that it lacks */
    int last_cell;
} header;

void case_list_add(case_list *list, const fft_case *c) {
    if ((list->count & (list->count - 1)) == 0)
        list->cases = must(realloc(list->cases, (2 * (size_t)list->count + 1) * sizeof *c));
    list->cases[list->count++] = *c;
}

bool family_is_among(const char *family, const char *families) {
    const size_t length = strlen(family);
    for (const char *at = families; at && *(at += strspn(at, ", ")); at += strcspn(at, ", "))
        if (strcspn(at, ", ") == length && !strncasecmp(at, family, length))
            return true;
    return !families;
}

static bool is_number(const char *word) { return isdigit((unsigned char)word[0]); }

/* Where the case starts. Failing that, where a mistyped one seems to; or -1. */
static int find_case(const row *r) {
    int guess = -1;
    for (int i = 0; i + 1 < r->count; i++) {
        const bool kind = case_kind_named(r->words[i]) >= 0,
                   precision = case_precision_named(r->words[i + 1]) >= 0;
        if (kind && precision)
            return i;
        const bool number_follows =
            is_number(r->words[i + 1]) || (i + 2 < r->count && is_number(r->words[i + 2]));
        if (guess < 0 && (kind || precision) && number_follows)
            guess = i;
    }
    return guess;
}

static header read_header(const row *r) {
    header h = {.last_cell = r->count ? r->cells[r->count - 1] : 0};
    h.separators = h.last_cell ? r->separators : NULL;
    for (int name = 0; name < NAMES; name++) {
        h.columns[name] = -1;
        for (int i = r->count - 1; i >= 0; i--)
            if (!strcmp(r->words[i], names[name]) && (i == 0 || r->cells[i - 1] != r->cells[i]))
                h.columns[name] = r->cells[i];
    }
    return h;
}

static bool names_the_fields(const header *h) {
    for (int field = KIND; field <= BATCH; field++)
        if (h->columns[field] < 0)
            return false;
    return true;
}

static bool parse_columns(const row *r, const header *h, fft_case *c, case_text *why) {
    const char *words[LAYOUT + 1];
    int count = 0;
    for (int field = KIND; field <= LAYOUT; field++) {
        const int i = row_word_in(r, h->columns[field]);
        if (i < 0 && field <= SHAPE)
            return case_refuse(why, "the %s is missing", names[field]);
        if (i >= 0 && i + 1 < r->count && r->cells[i + 1] == r->cells[i])
            return case_refuse(why, "the %s is '%.40s %.40s', but must be one word", names[field],
                               r->words[i], r->words[i + 1]);
        if (i >= 0)
            words[count++] = r->words[i];
    }
    for (int i = 0; i < r->count; i++) {
        const bool unnamed_layout = h->columns[LAYOUT] < 0 && r->cells[i] != h->columns[FAMILY] &&
                                    case_layout_named(r->words[i]) >= 0;
        if (unnamed_layout && count < COUNT(words))
            words[count++] = r->words[i];
        else if (r->cells[i] > h->last_cell)
            return case_refuse(why, "'%.60s' lies past the header's last column", r->words[i]);
    }
    return case_parse(count, words, c, why);
}

static bool parse_from(const row *r, int first, int family_cell, fft_case *c, case_text *why) {
    const bool one_cell = r->cells[first] == r->cells[first + 1];
    int end = first;
    while (end < r->count && r->cells[end] <= r->cells[first] + (one_cell ? 0 : LAYOUT) &&
           (r->cells[end] != family_cell || r->cells[end] == r->cells[first]))
        end++;
    return case_parse(end - first, r->words + first, c, why);
}

/* `first` is the word that starts the case, or -1 if the header places the fields. */
static bool take_case(const row *r, const header *h, int first, case_list *list, case_text *why) {
    const int family_cell = h->columns[FAMILY];
    fft_case c;
    if (list->count == MAX_CASES)
        return case_refuse(why, "there are more than 100000 cases");
    if (first < 0 ? !parse_columns(r, h, &c, why) : !parse_from(r, first, family_cell, &c, why))
        return false;
    const bool in_column = first < 0 || (family_cell >= 0 && family_cell != r->cells[first]);
    const int family = in_column ? row_word_in(r, family_cell) : first - 1;
    snprintf(c.family, sizeof c.family, "%s", family >= 0 ? r->words[family] : "-");
    case_list_add(list, &c);
    return true;
}

bool case_list_parse(const char *text, case_list *list, case_text *why) {
    if (strlen(text) > MAX_LINE_BYTES)
        return case_refuse(why, "the case is longer than 4096 bytes");
    row r;
    row_split(text, NULL, &r);
    fft_case c;
    if (!case_parse(r.count, r.words, &c, why))
        return false;
    c.family[0] = '-';
    case_list_add(list, &c);
    return true;
}

/* Reads up to LF, CR or CRLF. */
static bool read_line(FILE *file, char line[MAX_LINE_BYTES + 1], case_text *why) {
    int length = 0, c;
    while ((c = getc(file)) != EOF && c != '\n' && c != '\r') {
        if (c == '\0')
            return case_refuse(why, "the file is binary or UTF-16: save it as UTF-8 text");
        if (length == MAX_LINE_BYTES)
            return case_refuse(why, "the line is longer than 4096 bytes");
        line[length++] = (char)c;
    }
    line[length] = '\0';
    if (c == '\r' && (c = getc(file)) != '\n')
        ungetc(c, file);
    return !ferror(file) || case_refuse(why, "the file cannot be read");
}

static bool take_line(const char *line, header *h, case_list *list, case_text *why) {
    row r;
    row_split(line, h->separators, &r);
    if (r.count == 0)
        return true;
    const int first = find_case(&r);
    const header own = read_header(&r);
    if (first < 0 &&
        (own.columns[KIND] >= 0 || own.columns[FAMILY] >= 0 || own.columns[CASE] >= 0)) {
        *h = own;
        return true;
    }
    if (names_the_fields(h) && own.last_cell > 0)
        return take_case(&r, h, -1, list, why);
    if (first >= 0)
        return take_case(&r, h, first, list, why);
    const bool is_title = list->count == 0 && !h->separators;
    return is_title || case_refuse(why, "there is no case here; start a comment with #");
}

bool case_list_read(FILE *file, case_list *list, case_text *why) {
    char line[MAX_LINE_BYTES + 1] = "";
    header h = read_header(&(row){0});
    case_text cause;
    for (long number = 1; !feof(file); number++)
        if (!read_line(file, line, &cause) || !take_line(line, &h, list, &cause))
            return case_refuse(why, "line %ld: %s", number, cause.text);
    return list->count > 0 ||
           case_refuse(why, "no line holds a case, such as 'r2c f32 1080x1920 32'");
}

/* Reads cases as people type them and as spreadsheets save them.
 *
 * A row is cut into cells, and its cells into words. The case starts at the first kind that a
 * precision follows, and either fills the rest of that cell or takes one cell for each field. The
 * other cells are passed over, so a table of results can be read back as a list of cases. */
#include "case_list.h"

#include "commands.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define MAX_WORDS (MAX_LINE_BYTES / 2 + 1)

typedef struct row {
    char text[MAX_LINE_BYTES + 1];
    const char *words[MAX_WORDS];
    int cells[MAX_WORDS], count;
} row;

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

static bool is_digit(char c) { return isdigit((unsigned char)c); }
static bool starts(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

/* Lower case, with plain signs for typographic ones, and without a comment. */
static void simplify(const char *line, char *text) {
    static const struct {
        const char *from;
        char to;
    } signs[] = {{"\ufeff", ' '}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u200b", ' '},
                 {"\u00d7", 'x'}, {"*", 'x'},      {"\u201c", '"'}, {"\u201d", '"'}};
    while (*line && *line != '#') {
        int s = 0;
        while (s < COUNT(signs) && !starts(line, signs[s].from))
            s++;
        *text++ = (char)(s < COUNT(signs) ? signs[s].to : tolower((unsigned char)*line));
        line += s < COUNT(signs) ? strlen(signs[s].from) : 1;
    }
    *text = '\0';
}

/* Closes up "1080 x 1920". */
static void join_shapes(char *text) {
    char *to = text;
    for (const char *from = text; *from;) {
        const char *next = from + strspn(from, " ");
        if (next > from && next[0] == 'x' && to > text && is_digit(to[-1])) {
            *to++ = 'x';
            from = next + 1 + strspn(next + 1, " ");
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

/* In "c2c f32 1,024 8" the comma may group digits. Left in its word, it gets the word refused. */
static bool may_group_digits(const char *at, int words_in_cell) {
    return words_in_cell > 1 && is_digit(at[-1]) && at[0] == ',' &&
           strspn(at + 1, "0123456789") == 3 && at[4] != '.';
}

static void split(const char *line, row *r) {
    simplify(line, r->text);
    join_shapes(r->text);
    const char *separator = strpbrk(r->text, "\t;|");
    const char *separators = separator ? "\t;|" : ",";
    int cell = 0, words_in_cell = 0;
    bool quoted = false, in_word = false;
    r->count = 0;
    for (char *at = r->text; *at; at++) {
        const bool ends_cell =
            !quoted && strchr(separators, *at) && !may_group_digits(at, words_in_cell);
        quoted ^= *at == '"';
        if (ends_cell)
            cell++, words_in_cell = 0;
        if (ends_cell || isspace((unsigned char)*at) || *at == '"' || *at == '\'') {
            *at = '\0';
            in_word = false;
        } else if (!in_word) {
            r->words[r->count] = at;
            r->cells[r->count++] = cell;
            words_in_cell++;
            in_word = true;
        }
    }
}

/* Where the case starts. Failing that, where a mistyped one seems to; or -1. */
static int find_case(const row *r) {
    int guess = -1;
    for (int i = 0; i + 1 < r->count; i++) {
        const bool kind = case_is_kind(r->words[i]), precision = case_is_precision(r->words[i + 1]);
        if (kind && precision)
            return i;
        const bool number_follows =
            is_digit(r->words[i + 1][0]) || (i + 2 < r->count && is_digit(r->words[i + 2][0]));
        if (guess < 0 && (kind || precision) && number_follows)
            guess = i;
    }
    return guess;
}

static int find_word(const row *r, const char *word) {
    for (int i = 0; i < r->count; i++)
        if (!strcmp(r->words[i], word))
            return i;
    return -1;
}

/* `family_cell` is the column that a header named so, or -1 for the word before the case. */
static bool parse_row(const row *r, int first, int family_cell, case_list *list, case_text *why) {
    const bool one_cell = first + 1 < r->count && r->cells[first] == r->cells[first + 1];
    int end = first;
    while (end < r->count && r->cells[end] <= r->cells[first] + (one_cell ? 0 : 4) &&
           (r->cells[end] != family_cell || r->cells[end] == r->cells[first]))
        end++;
    fft_case c;
    if (!case_parse(end - first, r->words + first, &c, why))
        return false;
    int family = first - 1;
    for (int i = r->count - 1; i >= 0; i--)
        if (r->cells[i] == family_cell && family_cell != r->cells[first])
            family = i;
    snprintf(c.family, sizeof c.family, "%s", family >= 0 ? r->words[family] : "-");
    case_list_add(list, &c);
    return true;
}

bool case_list_parse(const char *text, case_list *list, case_text *why) {
    if (strlen(text) > MAX_LINE_BYTES)
        return case_refuse(why, "the case is longer than 4096 bytes");
    row r;
    split(text, &r);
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

static bool take_line(const char *line, int *family_cell, case_list *list, case_text *why) {
    row r;
    split(line, &r);
    const int first = find_case(&r), family = find_word(&r, "family");
    if (first >= 0 && list->count == MAX_CASES)
        return case_refuse(why, "there are more than 100000 cases");
    if (first >= 0)
        return parse_row(&r, first, *family_cell, list, why);
    if (family >= 0)
        *family_cell = r.cells[family];
    const bool is_header = family >= 0 || find_word(&r, "case") >= 0 || find_word(&r, "kind") >= 0;
    return r.count == 0 || is_header || list->count == 0 ||
           case_refuse(why, "there is no case here; start a comment with #");
}

bool case_list_read(FILE *file, case_list *list, case_text *why) {
    char line[MAX_LINE_BYTES + 1] = "";
    int family_cell = -1;
    case_text cause;
    for (long number = 1; !feof(file); number++)
        if (!read_line(file, line, &cause) || !take_line(line, &family_cell, list, &cause))
            return case_refuse(why, "line %ld: %s", number, cause.text);
    return list->count > 0 ||
           case_refuse(why, "no line holds a case, such as 'r2c f32 1080x1920 32'");
}

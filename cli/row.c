#include "row.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static bool is_digit(char c) { return isdigit((unsigned char)c); }
static size_t digits_at(const char *text) { return strspn(text, "0123456789"); }

/* A spreadsheet's #N/A in place of a number must not end the case. */
static bool starts_comment(const char *line, const char *at) {
    return *at == '#' && (line + strspn(line, "\ufeff \t;|,\"") == at ||
                          !strchr("\t;|,\"", at[-1]) || isspace((unsigned char)at[1]));
}

/* Lower case, with plain signs for typographic ones, and without a comment. An unbreakable space
 * that groups digits stays in its word, and gets the word refused. */
static void simplify(const char *line, char *text) {
    static const struct sign {
        const char *from;
        char to;
    } signs[] = {{"\ufeff", ' '}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u200b", ' '}, {"**", '^'},
                 {"\u00d7", 'x'}, {"*", 'x'},      {"\u201c", '"'}, {"\u201d", '"'}, {"", 0}};
    for (const char *at = line; *at && !starts_comment(line, at);) {
        const struct sign *s = signs;
        while (strncmp(at, s->from, strlen(s->from)) != 0)
            s++;
        const char *next = at + strlen(s->from);
        const bool groups = s->to == ' ' && at > line && is_digit(at[-1]) && digits_at(next) == 3;
        const bool replaced = s->to && !groups;
        *text++ = (char)(replaced ? s->to : tolower((unsigned char)*at));
        at = replaced ? next : at + 1;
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

/* In "c2c f32 1,024 8" the comma may group digits, and where no header shows that commas part
 * cells, "c2c f32 64,48" may mean a shape. Left in its word, the comma gets the word refused. */
static bool may_join_numbers(const char *at, bool under_header) {
    const size_t digits = digits_at(at + 1);
    return at[0] == ',' && is_digit(at[-1]) && at[1 + digits] != '.' &&
           (under_header ? digits == 3 : digits > 0);
}

void row_split(const char *line, const char *separators, row *r) {
    simplify(line, r->text);
    join_shapes(r->text);
    r->separators = separators ? separators : strpbrk(r->text, "\t;|") ? "\t;|" : ",";
    r->count = 0;
    int cell = 0, words_in_cell = 0;
    bool quoted = false, in_word = false;
    for (char *at = r->text; *at; at++) {
        const bool aligns = !separators && *at == '\t' && words_in_cell == 0;
        const bool ends_cell = !quoted && !aligns && strchr(r->separators, *at) &&
                               !(words_in_cell > 1 && may_join_numbers(at, separators != NULL));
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

int row_word_in(const row *r, int cell) {
    for (int i = 0; i < r->count; i++)
        if (r->cells[i] == cell)
            return i;
    return -1;
}

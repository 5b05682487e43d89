#include "wisdom_text.h"

#include "failure.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* ---- Reading --------------------------------------------------------------------------------- */

typedef struct reader {
    int (*read_char)(void *data);
    void *data;
    int count;
    int next;      /* EOF also past the limit */
    char word[65]; /* the longest name that FFTW reads */
} reader;

static void advance(reader *r) {
    r->next = r->count++ < WB_FFTW_MAX_WISDOM_BYTES ? r->read_char(r->data) : EOF;
}

static bool is_among(int c, const char *characters) {
    return c != EOF && c != 0 && strchr(characters, c);
}

static void skip(reader *r, const char *characters) {
    while (is_among(r->next, characters))
        advance(r);
}

static int peek(reader *r) {
    skip(r, " \t\r\n");
    return r->next;
}

static bool accept(reader *r, int c) {
    if (peek(r) != c)
        return false;
    advance(r);
    return true;
}

/* Reads a word that is `prefix` and 1 to `most` of these characters, and appends it to `text`. */
static bool copy_word(reader *r, const char *prefix, const char *characters, size_t most,
                      const char *before, wb_text *text) {
    size_t length = 0;
    for (peek(r); r->next > ' ' && !is_among(r->next, "()") && length + 1 < sizeof r->word;
         advance(r))
        r->word[length++] = (char)r->next;
    r->word[length] = 0;
    const size_t start = strlen(prefix);
    wb_print(text, "%s%s", before, r->word);
    return length > start && length - start <= most && strncmp(r->word, prefix, start) == 0 &&
           strspn(r->word + start, characters) == length - start;
}

static bool copy_hexadecimals(reader *r, int count, wb_text *text) {
    for (int i = 0; i < count; i++)
        if (!copy_word(r, "#x", DIGITS "abcdefABCDEF", 8, " ", text))
            return false;
    return true;
}

/* FFTW 3.2 wrote no hash there. */
static bool copy_header(reader *r, const char *title, wb_text *text) {
    const bool whole =
        accept(r, '(') && copy_word(r, "fftw-", LETTERS DIGITS ".-+_", 59, "(", text) &&
        copy_word(r, "", LETTERS "_", 64, " ", text) && strcmp(r->word, title) == 0 &&
        (peek(r) != '#' || copy_hexadecimals(r, 4, text));
    wb_print(text, "\n");
    return whole;
}

static bool copy_entries(reader *r, wb_text *text) {
    while (accept(r, '(')) {
        if (!copy_word(r, "", LETTERS DIGITS "_", 64, "  (", text) ||
            !copy_word(r, "", DIGITS, 9, " ", text) || !copy_hexadecimals(r, 7, text) ||
            !accept(r, ')'))
            return false;
        wb_print(text, ")\n");
    }
    return peek(r) == ')';
}

bool wb_fftw_wisdom_read(int (*read_char)(void *data), void *data, const char *title,
                         wb_fftw_wisdom *wisdom) {
    *wisdom = (wb_fftw_wisdom){0};
    reader r = {.read_char = read_char, .data = data};
    advance(&r);
    skip(&r, "\xef\xbb\xbf"); /* an editor's byte order mark */
    const bool whole =
        copy_header(&r, title, &wisdom->header) && copy_entries(&r, &wisdom->entries);
    if (wisdom->header.failed || wisdom->entries.failed)
        wb_fftw_abort("out of memory for wisdom");
    if (!whole)
        wb_fftw_wisdom_free(wisdom);
    return whole;
}

/* ---- Merging --------------------------------------------------------------------------------- */

static const char *next_line(const char *line) { return strchr(line, '\n') + 1; }

static int compare_lines(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    return strncmp(a, b, (size_t)(next_line(a) - a));
}

void wb_fftw_wisdom_merge(wb_fftw_wisdom *wisdom, const wb_fftw_wisdom *more) {
    size_t count = 0;
    for (const char *line = wisdom->entries.data; line && *line; line = next_line(line))
        count++;
    const char **known = wb_fftw_needed(wb_allocate((int64_t)count, sizeof *known));
    for (size_t i = 0; i < count; i++)
        known[i] = i == 0 ? wisdom->entries.data : next_line(known[i - 1]);
    qsort(known, count, sizeof *known, compare_lines);

    wb_text fresh = {0};
    for (const char *line = more->entries.data; line && *line; line = next_line(line))
        if (!bsearch(&line, known, count, sizeof *known, compare_lines))
            wb_print(&fresh, "%.*s", (int)(next_line(line) - line), line);
    if (fresh.data)
        wb_print(&wisdom->entries, "%s", fresh.data);
    if (fresh.failed || wisdom->entries.failed)
        wb_fftw_abort("out of memory for wisdom");
    wb_text_free(&fresh);
    free(known);
}

void wb_fftw_wisdom_free(wb_fftw_wisdom *wisdom) {
    wb_text_free(&wisdom->header);
    wb_text_free(&wisdom->entries);
}

/* FFTW's wisdom calls.
 *
 * Wingbeat plans without measuring, so it has no use for wisdom. But programs import a file at
 * their start and overwrite it at their end, and that file may have taken hours to make. So the
 * text of the latest import is kept, and each export gives it back. */
#include "precision.h"
#include "problem.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WISDOM_BYTES (64L << 20)
#define NO_WISDOM "(fftw-3.3.10 " PREFIX "_wisdom\n)\n"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *kept;

static void keep(char *text) {
    pthread_mutex_lock(&lock);
    free(kept);
    kept = text;
    pthread_mutex_unlock(&lock);
}

void FFTW(forget_wisdom)(void) { keep(NULL); }

void FFTW(cleanup)(void) { keep(NULL); }

/* ---- Export ---------------------------------------------------------------------------------- */

char *FFTW(export_wisdom_to_string)(void) {
    pthread_mutex_lock(&lock);
    char *text = strdup(kept ? kept : NO_WISDOM);
    pthread_mutex_unlock(&lock);
    return text;
}

void FFTW(export_wisdom)(fftw_write_char_func write_char, void *data) {
    char *text = FFTW(export_wisdom_to_string)();
    for (const char *c = text; write_char && c && *c; c++)
        write_char(*c, data);
    free(text);
}

static void write_to_file(char c, void *file) { fputc(c, file); }

void FFTW(export_wisdom_to_file)(FILE *file) {
    if (file)
        FFTW(export_wisdom)(write_to_file, file);
}

int FFTW(export_wisdom_to_filename)(const char *path) {
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file)
        return 0;
    FFTW(export_wisdom_to_file)(file);
    const bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

/* ---- Import ---------------------------------------------------------------------------------- */

static bool in_byte_order_mark(int c) { return c == 0xef || c == 0xbb || c == 0xbf; }

/* Copies one list in parentheses and reads no further, since another precision's may follow. */
static bool copy_list(fftw_read_char_func read_char, void *data, FILE *copy) {
    long depth = 0;
    for (long count = 0; count < MAX_WISDOM_BYTES; count++) {
        const int c = read_char(data);
        if (depth == 0 && (isspace((unsigned char)c) || in_byte_order_mark(c)))
            continue;
        if (c == EOF || c == 0 || (depth == 0 && c != '('))
            return false;
        fputc(c, copy);
        depth += (c == '(') - (c == ')');
        if (depth == 0)
            return fputc('\n', copy) != EOF && !ferror(copy);
    }
    return false;
}

static bool has_our_title(const char *text) {
    char title[16];
    return sscanf(text, "( fftw-%*s %15[a-z_]", title) == 1 && strcmp(title, PREFIX "_wisdom") == 0;
}

int FFTW(import_wisdom)(fftw_read_char_func read_char, void *data) {
    char *text = NULL;
    size_t length;
    FILE *copy = read_char ? open_memstream(&text, &length) : NULL;
    if (!copy)
        return 0;
    const bool whole = copy_list(read_char, data, copy);
    if (fclose(copy) != 0 || !whole || !has_our_title(text)) {
        free(text);
        return wb_fftw_refuse("wisdom must be one list of at most 64 MiB, titled " PREFIX
                              "_wisdom");
    }
    keep(text);
    return 1;
}

static int read_from_string(void *cursor) {
    const unsigned char **next = cursor;
    return **next ? *(*next)++ : EOF;
}

int FFTW(import_wisdom_from_string)(const char *text) {
    return text && FFTW(import_wisdom)(read_from_string, (void *)&text);
}

static int read_from_file(void *file) { return fgetc(file); }

int FFTW(import_wisdom_from_file)(FILE *file) {
    return file && FFTW(import_wisdom)(read_from_file, file);
}

int FFTW(import_wisdom_from_filename)(const char *path) {
    FILE *file = path ? fopen(path, "r") : NULL;
    const int imported = FFTW(import_wisdom_from_file)(file);
    if (file)
        fclose(file);
    return imported;
}

int FFTW(import_system_wisdom)(void) { return FFTW(import_wisdom_from_filename)(SYSTEM_WISDOM); }

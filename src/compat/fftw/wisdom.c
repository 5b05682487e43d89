/* FFTW's wisdom calls.
 *
 * Wingbeat plans without measuring, so it has no use for wisdom. But programs import files at their
 * start and overwrite one at their end, and those may have taken hours to make. So all that is
 * imported is kept, apart for each header, since we cannot tell which FFTW we stand in for. */
#include "failure.h"
#include "os/os.h"
#include "precision.h"
#include "wisdom_text.h"

#include <stdlib.h>
#include <string.h>

#define TITLE PREFIX "_wisdom"
/* Only FFTW can work out the hash that it wants in a header. */
#define OUR_HEADER "(fftw-3.3.10 " TITLE "\n"

typedef struct shelf {
    wb_fftw_wisdom wisdom;
    struct shelf *next;
} shelf;

static shelf *shelves; /* that of the latest import first */
static wb_mutex mutex;

static void lock(void) { wb_lock(&mutex); }

static void unlock(void) { wb_unlock(&mutex); }

__attribute__((constructor)) static void load(void) { wb_on_fork(lock, unlock, unlock); }

/* The link that leads to this header's shelf, or the null one at the end. */
static shelf **find(const char *header) {
    shelf **link = &shelves;
    while (*link && strcmp((*link)->wisdom.header.data, header) != 0)
        link = &(*link)->next;
    return link;
}

void FFTW(forget_wisdom)(void) {
    lock();
    for (shelf *first; (first = shelves); free(first)) {
        shelves = first->next;
        wb_fftw_wisdom_free(&first->wisdom);
    }
    unlock();
}

void FFTW(cleanup)(void) { FFTW(forget_wisdom)(); }

/* ---- Import ---------------------------------------------------------------------------------- */

static void keep(wb_fftw_wisdom *wisdom) {
    lock();
    shelf **link = find(wisdom->header.data), *own = *link;
    if (own) {
        *link = own->next;
        wb_fftw_wisdom_merge(&own->wisdom, wisdom);
        wb_fftw_wisdom_free(wisdom);
    } else {
        own = wb_fftw_needed(wb_allocate(1, sizeof *own));
        own->wisdom = *wisdom;
    }
    own->next = shelves;
    shelves = own;
    unlock();
}

int FFTW(import_wisdom)(fftw_read_char_func read_char, void *data) {
    wb_fftw_wisdom wisdom;
    if (!read_char || !wb_fftw_wisdom_read(read_char, data, TITLE, &wisdom))
        return wb_fftw_refuse("the text is damaged, longer than 64 MiB, or not " TITLE);
    if (strcmp(wisdom.header.data, OUR_HEADER) == 0)
        wb_fftw_wisdom_free(&wisdom);
    else
        keep(&wisdom);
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

/* ---- Export ---------------------------------------------------------------------------------- */

static char *text_of(const char *header, const char *entries) {
    wb_text text = {0};
    wb_print(&text, "%s%s)\n", header, entries ? entries : "");
    return wb_fftw_needed(text.failed ? NULL : text.data);
}

/* What is kept under this header if anything is, else under that of the latest import, else null.
 */
static char *kept_text(const char *header) {
    lock();
    const shelf *chosen = *find(header) ? *find(header) : shelves;
    char *text = chosen ? text_of(chosen->wisdom.header.data, chosen->wisdom.entries.data) : NULL;
    unlock();
    return text;
}

char *FFTW(export_wisdom_to_string)(void) {
    char *text = kept_text("");
    return text ? text : text_of(OUR_HEADER, NULL);
}

void FFTW(export_wisdom)(fftw_write_char_func write_char, void *data) {
    char *text = FFTW(export_wisdom_to_string)();
    for (const char *c = text; write_char && *c; c++)
        write_char(*c, data);
    free(text);
}

void FFTW(export_wisdom_to_file)(FILE *file) {
    char *text = FFTW(export_wisdom_to_string)();
    if (file)
        fputs(text, file);
    free(text);
}

/* What is to take the place of a file's contents: wisdom for the FFTW that wrote them, if we have
 * that. Null if we have none at all, since then even a damaged file is worth more. */
static char *replacement(const char *path) {
    wb_fftw_wisdom old = {0};
    FILE *file = fopen(path, "r");
    const bool whole = file && wb_fftw_wisdom_read(read_from_file, file, TITLE, &old);
    if (file)
        fclose(file);
    char *text = kept_text(whole ? old.header.data : "");
    wb_fftw_wisdom_free(&old);
    return text;
}

int FFTW(export_wisdom_to_filename)(const char *path) {
    FILE *file = path ? fopen(path, "a") : NULL;
    if (!file)
        return 0;
    const bool has_contents = fseek(file, 0, SEEK_END) == 0 && ftell(file) > 0;
    char *text = has_contents ? replacement(path) : FFTW(export_wisdom_to_string)();
    if (has_contents && text)
        file = freopen(path, "w", file);
    const bool written = file && (!text || fputs(text, file) >= 0);
    free(text);
    return file && fclose(file) == 0 && written;
}

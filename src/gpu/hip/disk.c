/* A key may use either of two files, out of a fixed number, and takes one over if both are in use.
 * So the folder is bounded with no index, no lock and no eviction for processes to agree on. A file
 * appears by a rename, and holds its key and a digest of its data against any other mishap. */
#include "gpu/hip/disk.h"

#include "base/word.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILES 2048
#define MOST_BYTES (256 << 10) /* in one */

typedef struct header {
    wb_digest key, contents;
    uint64_t bytes;
} header;

typedef struct path {
    char text[WB_PATH_BYTES];
} path;

/* False if there is to be no cache. */
static bool find_folder(path *folder) {
    static const char *const places[][2] = {
        {"WINGBEAT_CACHE", ""}, {"XDG_CACHE_HOME", "/wingbeat"}, {"HOME", "/.cache/wingbeat"}};
    if (wb_choice_of(wb_environment_word("WINGBEAT_CACHE").text, "off|0|none|no|false") >= 0)
        return false;
    char base[WB_PATH_BYTES - 64];
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (wb_getenv(places[i][0], base, sizeof base) && *base) {
            snprintf(folder->text, sizeof folder->text, "%s%s", base, places[i][1]);
            return true;
        }
    return false;
}

static path file_of(const path *folder, wb_digest key, int choice, const char *ending) {
    path file = *folder;
    const size_t used = strlen(file.text);
    snprintf(file.text + used, sizeof file.text - used, "/hip-%03x%s",
             (unsigned)(key.words[choice] % FILES), ending);
    return file;
}

static wb_digest digest_of(const void *data, size_t bytes) {
    wb_digest digest = {0};
    wb_digest_bytes(&digest, data, bytes);
    return digest;
}

static void *read_checked(FILE *file, wb_digest key) {
    header head;
    if (fread(&head, sizeof head, 1, file) != 1 || !wb_same_digest(head.key, key) ||
        head.bytes > MOST_BYTES)
        return NULL;
    const size_t bytes = (size_t)head.bytes;
    void *data = wb_allocate(1, bytes);
    if (data && fread(data, bytes, 1, file) == 1 &&
        wb_same_digest(head.contents, digest_of(data, bytes)))
        return data;
    free(data);
    return NULL;
}

void *wb_disk_read(wb_digest key) {
    path folder;
    void *data = NULL;
    for (int choice = 0; choice < 2 && !data && find_folder(&folder); choice++) {
        FILE *file = fopen(file_of(&folder, key, choice, "").text, "rb");
        if (file) {
            data = read_checked(file, key);
            fclose(file);
        }
    }
    return data;
}

static bool holds_another(const path *name, wb_digest key) {
    header head;
    FILE *file = fopen(name->text, "rb");
    const bool holds = file && fread(&head, sizeof head, 1, file) == 1;
    if (file)
        fclose(file);
    return holds && !wb_same_digest(head.key, key);
}

void wb_disk_write(wb_digest key, const void *data, size_t bytes) {
    path folder;
    if (bytes > MOST_BYTES || !find_folder(&folder))
        return;
    wb_make_folders(folder.text);
    const path first = file_of(&folder, key, 0, "");
    const int choice = holds_another(&first, key);
    const path draft = file_of(&folder, key, choice, ".new");
    FILE *file = fopen(draft.text, "wb");
    if (!file)
        return;
    const header head = {key, digest_of(data, bytes), bytes};
    const bool written =
        fwrite(&head, sizeof head, 1, file) == 1 && fwrite(data, bytes, 1, file) == 1;
    if (fclose(file) != 0 || !written ||
        rename(draft.text, file_of(&folder, key, choice, "").text) != 0)
        remove(draft.text);
}

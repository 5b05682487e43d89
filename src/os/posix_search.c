/* The part of os.h that looks through loaded libraries and through folders, on Linux. */
#include "os/os.h"

#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct search {
    const char *name;
    unsigned long long loads; /* by the last search that found nothing, and then by now */
    bool begun;
    char path[WB_PATH_BYTES];
} search;

static int visit(struct dl_phdr_info *library, size_t size, void *argument) {
    (void)size;
    search *s = argument;
    if (!s->begun && s->loads == library->dlpi_adds)
        return 1;
    s->begun = true;
    s->loads = library->dlpi_adds;
    const char *slash = strrchr(library->dlpi_name, '/');
    if (strncmp(slash ? slash + 1 : library->dlpi_name, s->name, strlen(s->name)) != 0)
        return 0;
    snprintf(s->path, sizeof s->path, "%s", library->dlpi_name);
    return 1;
}

/* The loader's list has a lock that a fork would leave held in the child. */
static wb_mutex listing;
static void lock_listing(void) { wb_lock(&listing); }
static void unlock_listing(void) { wb_unlock(&listing); }
static void guard_forks(void) { wb_on_fork(lock_listing, unlock_listing, unlock_listing); }

wb_library *wb_library_like(const char *name, wb_library_watch *watch) {
    static wb_once once;
    wb_call_once(&once, guard_forks);
    search s;
    s.name = name;
    s.begun = false;
    s.path[0] = '\0';
    lock_listing();
    s.loads = watch->opaque;
    dl_iterate_phdr(visit, &s);
    if (!*s.path)
        watch->opaque = s.loads;
    unlock_listing();
    return *s.path ? wb_library_if_loaded(s.path) : NULL;
}

void wb_make_folders(const char *path) {
    char part[WB_PATH_BYTES];
    for (size_t end = 1; end < sizeof part && path[end - 1]; end++)
        if (path[end] == '/' || !path[end]) {
            snprintf(part, end + 1, "%s", path);
            mkdir(part, S_IRWXU);
        }
}

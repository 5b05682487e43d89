/* The shared libraries of os.h on Linux. */
#include "os/posix.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The loader's list ----------------------------------------------------------------------- */

/* A fork during dl_iterate_phdr would leave the loader's lock held in the child. */
static pthread_mutex_t walking = PTHREAD_MUTEX_INITIALIZER;
static void begin_walk(void) { pthread_mutex_lock(&walking); }
static void end_walk(void) { pthread_mutex_unlock(&walking); }

/* A fork runs the handlers that were set first last. So it takes this lock after any that a caller
 * of ours may hold, which is the order in which the caller takes them. */
__attribute__((constructor(101))) static void watch_forks(void) {
    pthread_atfork(begin_walk, end_walk, end_walk);
}

static bool walk(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument) {
    begin_walk();
    const bool stopped = dl_iterate_phdr(visit, argument) != 0;
    end_walk();
    return stopped;
}

static int read_load_count(struct dl_phdr_info *object, size_t size, void *count) {
    (void)size;
    *(uint64_t *)count = object->dlpi_adds;
    return 1;
}

/* Never 0, since the program itself counts. */
static uint64_t load_count(void) {
    uint64_t count = 0;
    walk(read_load_count, &count);
    return count;
}

typedef struct search {
    wb_path_test *test;
    void *argument;
    char *path;
} search;

static int test_object(struct dl_phdr_info *object, size_t size, void *argument) {
    (void)size;
    const search *s = argument;
    if (!s->test(object->dlpi_name, s->argument))
        return 0;
    snprintf(s->path, WB_PATH_BYTES, "%s", object->dlpi_name);
    return 1;
}

bool wb_find_loaded(wb_path_test *test, void *argument, char path[WB_PATH_BYTES]) {
    *path = '\0';
    return walk(test_object, &(search){test, argument, path});
}

/* ---- Libraries ------------------------------------------------------------------------------- */

wb_library *wb_library_open(const char *name) { return dlopen(name, RTLD_NOW | RTLD_NODELETE); }

const char *wb_library_error(void) {
    const char *reason = dlerror();
    return reason ? reason : "no reason is known";
}

/* To find that a name is not loaded, the loader searches the disk, which takes ten times as long as
 * planning a short transform. So a miss stands until the process has loaded something. */
wb_library *wb_library_if_loaded(const char *name) {
    enum { MISSES = 4 };
    static _Thread_local struct {
        uint64_t load_count;
        char name[24];
    } misses[MISSES];
    static _Thread_local unsigned next;
    const uint64_t count = load_count();
    for (int i = 0; name && i < MISSES; i++)
        if (misses[i].load_count == count && strcmp(misses[i].name, name) == 0)
            return NULL;
    wb_library *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (!library && name && strlen(name) < sizeof misses->name) {
        misses[next % MISSES].load_count = count;
        memcpy(misses[next++ % MISSES].name, name, strlen(name) + 1);
    }
    return library;
}

static bool begins_with(const char *path, void *name) {
    const char *slash = strrchr(path, '/');
    return strncmp(slash ? slash + 1 : path, name, strlen(name)) == 0;
}

wb_library *wb_library_like(const char *name, wb_library_watch *watch) {
    const uint64_t count = load_count();
    if (__atomic_load_n(&watch->opaque, __ATOMIC_RELAXED) == count)
        return NULL;
    char path[WB_PATH_BYTES];
    if (wb_find_loaded(begins_with, (void *)name, path))
        return wb_library_if_loaded(path);
    __atomic_store_n(&watch->opaque, count, __ATOMIC_RELAXED);
    return NULL;
}

wb_library *wb_library_at(const void *address) {
    Dl_info symbol;
    struct link_map *object;
    if (!dladdr1(address, &symbol, (void **)&object, RTLD_DL_LINKMAP))
        return NULL;
    return wb_library_if_loaded(*object->l_name ? object->l_name : NULL);
}

void *wb_library_symbol(wb_library *library, const char *name) { return dlsym(library, name); }

/* RTLD_DI_ORIGIN would crash on the program itself, whose origin the loader may not have found. */
bool wb_library_folder(wb_library *library, char folder[WB_PATH_BYTES]) {
    struct link_map *object;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &object) != 0)
        return false;
    if (*object->l_name)
        return dlinfo(library, RTLD_DI_ORIGIN, folder) == 0;
    if (!realpath("/proc/self/exe", folder))
        return false;
    *strrchr(folder, '/') = '\0';
    return true;
}

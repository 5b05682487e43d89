/* os.h on Linux. */
#include "os/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Linux reads the new mask of signals before it finds that no such operation on them exists. */
bool wb_is_readable(const void *address) {
#ifdef __linux__
    const int before = errno;
    const uintptr_t word = (uintptr_t)address & ~(uintptr_t)7;
    const bool faults = syscall(SYS_rt_sigprocmask, -1, word, NULL, 8) != 0 && errno == EFAULT;
    errno = before;
    return word && !faults;
#else
    return address != NULL;
#endif
}

uint64_t wb_physical_memory(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* On Linux, the static initializer of each of these is all zeros. */
_Static_assert(sizeof(pthread_mutex_t) <= sizeof(wb_mutex), "a mutex must fit");
_Static_assert(sizeof(pthread_cond_t) <= sizeof(wb_condition), "a condition must fit");
_Static_assert(sizeof(pthread_once_t) <= sizeof(wb_once), "a once must fit");

void wb_lock(wb_mutex *mutex) { pthread_mutex_lock((pthread_mutex_t *)mutex); }
void wb_unlock(wb_mutex *mutex) { pthread_mutex_unlock((pthread_mutex_t *)mutex); }

void wb_condition_wait(wb_condition *condition, wb_mutex *held) {
    pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)held);
}

void wb_condition_wake_all(wb_condition *condition) {
    pthread_cond_broadcast((pthread_cond_t *)condition);
}

void wb_call_once(wb_once *once, void (*function)(void)) {
    pthread_once((pthread_once_t *)once, function);
}

static void *run_thread(void *argument) {
    const wb_host_thread *thread = argument;
    thread->function(thread->argument);
    return NULL;
}

/* A thread inherits its mask. Its own faults stay unblocked, or they would bypass the handlers. */
bool wb_thread_start(wb_host_thread *thread, void (*function)(void *argument), void *argument) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    *thread = (wb_host_thread){function, argument, 0};
    pthread_t id;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const bool started = pthread_create(&id, NULL, run_thread, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started)
        return false;
    thread->handle = (uintptr_t)id;
    wb_cores cores;
    wb_process_cores(&cores);
    wb_thread_bind(thread, &cores);
    return true;
}

void wb_thread_join(wb_host_thread *thread) { pthread_join((pthread_t)thread->handle, NULL); }

void wb_yield(void) { sched_yield(); }

void wb_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    pthread_atfork(before, in_parent, in_child);
}

wb_library *wb_library_open(const char *name) { return dlopen(name, RTLD_NOW | RTLD_NODELETE); }

const char *wb_library_error(void) {
    const char *reason = dlerror();
    return reason ? reason : "no reason is known";
}

static int read_load_count(struct dl_phdr_info *object, size_t size, void *count) {
    (void)size;
    *(uint64_t *)count = object->dlpi_adds;
    return 1;
}

/* A fork during dl_iterate_phdr would leave the loader's lock held in the child. */
static wb_mutex counting;
static void begin_counting(void) { wb_lock(&counting); }
static void end_counting(void) { wb_unlock(&counting); }
static void watch_forks(void) { wb_on_fork(begin_counting, end_counting, end_counting); }

static uint64_t load_count(void) {
    static wb_once once;
    wb_call_once(&once, watch_forks);
    uint64_t count = 0;
    begin_counting();
    dl_iterate_phdr(read_load_count, &count);
    end_counting();
    return count;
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

bool wb_getenv(const char *name, char *value, size_t capacity) {
    const char *found = getenv(name);
    const size_t length = found ? strnlen(found, capacity - 1) : 0;
    if (found)
        memcpy(value, found, length);
    value[length] = '\0';
    return found != NULL;
}

double wb_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* One call holds the stream's lock throughout, and makes one write of a line that is not huge. */
void wb_write_error_line(const char *prefix, const char *text) {
    fprintf(stderr, "%s%s\n", prefix, text);
}

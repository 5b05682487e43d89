/* os.h on Linux, but for its cores and its libraries. */
#include "os/os.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

bool wb_getenv(const char *name, char *value, size_t capacity) {
    const char *found = getenv(name);
    const size_t length = found ? strnlen(found, capacity - 1) : 0;
    if (found)
        memcpy(value, found, length);
    value[length] = '\0';
    return found != NULL;
}

void wb_make_folders(const char *path) {
    char part[WB_PATH_BYTES];
    for (size_t end = 1; end < sizeof part && path[end - 1]; end++)
        if (path[end] == '/' || !path[end]) {
            snprintf(part, end + 1, "%s", path);
            mkdir(part, S_IRWXU);
        }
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

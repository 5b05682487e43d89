#include "worker.h"

#include "commands.h"
#include "os/os.h"

#include <windows.h>

void *shared_memory(size_t bytes) { return must(calloc(bytes, 1)); }

int in_worker(void (*job)(void *argument), void *argument) {
    job(argument);
    return 0;
}

void explain_status(int status, int timeout, case_text *why) {
    (void)timeout;
    case_refuse(why, "stopped with status %d", status);
}

/* exit would wait for locks that the stuck thread may hold. */
static void CALLBACK give_up(void *seconds, BOOLEAN fired) {
    (void)fired;
    warnx("a case is not done after %d s (see --timeout)", (int)(intptr_t)seconds);
    fflush(stderr);
    TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
}

void limit_time(int seconds) {
    static wb_mutex lock;
    static HANDLE timer;
    wb_lock(&lock);
    if (timer)
        DeleteTimerQueueTimer(NULL, timer, INVALID_HANDLE_VALUE);
    if (seconds == 0 || !CreateTimerQueueTimer(&timer, NULL, give_up, (void *)(intptr_t)seconds,
                                               1000 * (DWORD)seconds, 0, WT_EXECUTEONLYONCE))
        timer = NULL;
    wb_unlock(&lock);
}

#include "worker.h"

#include "commands.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void *shared_memory(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return must(memory == MAP_FAILED ? NULL : memory);
}

int in_worker(void (*job)(void *argument), void *argument) {
    fflush(NULL);
    const pid_t worker = fork();
    if (worker == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        job(argument);
        exit(fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    int status;
    if (worker < 0 || waitpid(worker, &status, 0) < 0)
        err(EXIT_FAILURE, "cannot run a worker process");
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE)
        exit(EXIT_FAILURE);
    return status;
}

void explain_status(int status, int timeout, case_text *why) {
    if (!WIFSIGNALED(status))
        case_refuse(why, "stopped by the error on standard error");
    else if (WTERMSIG(status) == SIGALRM)
        case_refuse(why, "not done after %d s (see --timeout)", timeout);
    else
        case_refuse(why, "crashed: %s", strsignal(WTERMSIG(status)));
}

void limit_time(int seconds) { alarm((unsigned)seconds); }

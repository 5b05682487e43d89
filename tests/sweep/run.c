/* Works through a sweep with several processes.
 *
 * Processes rather than threads: a crash, a hang or a ruined CUDA context then costs one trial, and
 * names it. The parent never calls the library, since a CUDA context does not survive a fork. */
#include "support/verify.h"
#include "sweep/sweep.h"

#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define IDLE (-1)

typedef struct worker {
    pid_t pid;
    _Atomic int64_t current;
    int64_t closest; /* the trial that came closest to its bound, and how close */
    double share;
} worker;

/* In memory that all the processes share. */
typedef struct board {
    _Atomic int64_t next, passed, failed;
    atomic_bool stopping;
    worker workers[];
} board;

static board *shared;

static void stop(int number) {
    (void)number;
    shared->stopping = true;
}

static const char *device_option(wingbeat_device device) {
    static const char *const spellings[] = {"", " --device cpu", " --device cuda", " --device hip"};
    return spellings[device];
}

static void report(const options *o, const trial *t, const verdict *v) {
    char text[TRIAL_TEXT_BYTES];
    trial_print(t, text);
    const size_t length = strlen(v->plan);
    const char *ending = length && v->plan[length - 1] != '\n' ? "\n" : "";
    if (!v->passed)
        printf("FAILED %s%s %s\n  %s\n%s%s", o->program, device_option(t->device), text, v->message,
               v->plan, ending);
    else if (o->table || o->plans)
        printf("%s\t%.3g\t%.3g\n%s%s", text, v->error, v->bound, o->plans ? v->plan : "",
               o->plans ? ending : "");
    fflush(stdout);
    ++*(v->passed ? &shared->passed : &shared->failed);
    if (shared->failed >= o->max_failures)
        shared->stopping = true;
}

static void work(const sweep *s, const options *o, worker *self) {
    for (int64_t i; !shared->stopping && (i = shared->next++) < s->count;) {
        self->current = i;
        alarm((unsigned)o->timeout);
        const verdict v = verify(&s->trials[i]);
        report(o, &s->trials[i], &v);
        self->current = IDLE;
        if (v.passed && v.error / v.bound > self->share) {
            self->share = v.error / v.bound;
            self->closest = i;
        }
        if (v.status == WINGBEAT_ERROR_DRIVER)
            return;
    }
}

static bool start(const sweep *s, const options *o, worker *w) {
    w->current = IDLE;
    w->pid = 0;
    if (shared->stopping || shared->next >= s->count)
        return false;
    fflush(stdout);
    const pid_t pid = fork();
    if (pid < 0)
        err(2, "fork");
    if (pid == 0) {
        work(s, o, w);
        exit(0);
    }
    w->pid = pid;
    return true;
}

/* Blames a worker's death on its trial. Sanitizers also complain between trials, on the way out. */
static void mourn(const sweep *s, const options *o, const worker *w, int status) {
    verdict v = {0};
    if (WIFEXITED(status))
        snprintf(v.message, sizeof v.message, "exit status %d", WEXITSTATUS(status));
    else
        snprintf(v.message, sizeof v.message, "%s",
                 WTERMSIG(status) == SIGALRM ? "timed out" : strsignal(WTERMSIG(status)));
    if (w->current != IDLE) {
        report(o, &s->trials[w->current], &v);
    } else if (status != 0) {
        printf("FAILED after a trial: %s\n", v.message);
        shared->failed++;
    }
}

static int64_t first_unfinished(const sweep *s, const options *o) {
    int64_t first = shared->next < s->count ? shared->next : s->count;
    for (const worker *w = shared->workers; w < shared->workers + o->jobs; w++) {
        const int64_t current = w->current;
        if (current != IDLE && current < first)
            first = current;
    }
    return first;
}

static void supervise(const sweep *s, const options *o) {
    const bool terminal = isatty(STDERR_FILENO);
    const time_t began = time(NULL);
    time_t shown = began;
    int running = 0;
    for (int i = 0; i < o->jobs; i++)
        running += start(s, o, &shared->workers[i]);
    while (running > 0) {
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        int status;
        for (worker *w = shared->workers; w < shared->workers + o->jobs; w++)
            if (w->pid && waitpid(w->pid, &status, WNOHANG) > 0) {
                mourn(s, o, w, status);
                running -= !start(s, o, w);
            }
        const time_t now = time(NULL);
        if (o->seconds && now - began >= o->seconds)
            shared->stopping = true;
        if (now - shown >= (terminal ? 1 : 30)) {
            fprintf(stderr, "at trial %" PRId64 " of %" PRId64 ", %" PRId64 " failed, %ld s%c",
                    first_unfinished(s, o), s->count, shared->failed, (long)(now - began),
                    terminal ? '\r' : '\n');
            shown = now;
        }
    }
}

static void summarize(const sweep *s, const options *o) {
    FILE *out = o->table ? stderr : stdout;
    const worker *closest = shared->workers;
    for (const worker *w = closest; w < shared->workers + o->jobs; w++)
        closest = w->share > closest->share ? w : closest;
    if (closest->share > 0) {
        char text[TRIAL_TEXT_BYTES];
        trial_print(&s->trials[closest->closest], text);
        fprintf(out, "The largest error that passed was %.2f of its bound: %s\n", closest->share,
                text);
    }
    if (shared->next < s->count)
        fprintf(out,
                "Stopped before the end of %" PRId64 " trials. Resume with --from %" PRId64 "\n",
                s->count, shared->next);
    fprintf(out, "%" PRId64 " passed, %" PRId64 " failed\n", shared->passed, shared->failed);
}

int sweep_run(const sweep *s, const options *o) {
    shared = mmap(NULL, sizeof *shared + (size_t)o->jobs * sizeof(worker), PROT_READ | PROT_WRITE,
                  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        err(2, "mmap");
    shared->next = o->from;
    /* The first Ctrl-C lets the running trials finish, and the second ends them. */
    sigaction(SIGINT, &(struct sigaction){.sa_handler = stop, .sa_flags = SA_RESETHAND}, NULL);
    /* Whole reports, so that those of two workers do not mix. */
    static char buffer[1 << 14];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    supervise(s, o);
    summarize(s, o);
    return shared->failed ? 1 : shared->next < s->count ? 3 : 0;
}

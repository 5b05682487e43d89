/* On a GPU, planning and the references take far longer than the timing. So a worker prepares a
 * group of cases on all cores, then times them with no other thread alive: one that loaded a module
 * or allocated meanwhile would stall the stream. */
#include "supervisor.h"

#include "commands.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_GROUP 96
#define MAX_HELPERS 32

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

void show_progress(const char *activity, int done, int total) {
    if (!isatty(STDERR_FILENO))
        return;
    if (activity)
        fprintf(stderr, "\r\033[K[%d/%d] %s", done, total, activity);
    else
        fputs("\r\033[K", stderr);
}

typedef struct run {
    results *all;
    void (*report)(const results *r, int index);
    int group;    /* how many cases to prepare at once */
    bool started; /* the worker reached its device */
    bool alone;   /* it is busy with the next case and no other */
} run;

typedef struct group {
    const results *results;
    trial trials[MAX_GROUP];
    int count;
    atomic_int next;
} group;

static void *prepare(void *argument) {
    group *g = argument;
    const settings *s = g->results->s;
    s->rig->enter(s->device.device);
    for (int i; (i = g->next++) < g->count;) {
        alarm((unsigned)s->timeout);
        show_progress("planning", g->results->done + i + 1, s->list.count);
        trial_prepare(&g->trials[i], g->results->contenders);
    }
    return NULL;
}

static void prepare_group(group *g) {
    cpu_set_t cores;
    const int count = sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
    pthread_t helpers[MAX_HELPERS];
    int started = 0;
    while (started < MAX_HELPERS && started + 1 < count && started + 1 < g->count &&
           pthread_create(&helpers[started], NULL, prepare, g) == 0)
        started++;
    prepare(g);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

static void finish_case(run *r) {
    show_progress(NULL, 0, 0);
    r->report(r->all, r->all->done++);
    fflush(stdout);
}

static void work(void *argument) {
    run *r = argument;
    results *all = r->all;
    const settings *s = all->s;
    s->rig->enter(s->device.device);
    contenders_open(s, all->contenders);
    r->started = true;
    while (all->done < s->list.count) {
        group *g = must(calloc(1, sizeof *g));
        g->results = all;
        for (int i = all->done; i < s->list.count && g->count < r->group; i++)
            g->trials[g->count++] =
                (trial){.s = s, .c = &s->list.cases[i], .outcome = &all->outcomes[i]};
        r->alone = g->count == 1;
        const double start = now();
        prepare_group(g);
        all->preparing_us += now() - start;
        r->alone = true;
        for (int i = 0; i < g->count; i++) {
            alarm((unsigned)s->timeout);
            show_progress(case_name(g->trials[i].c).text, all->done + 1, s->list.count);
            trial_run(&g->trials[i]);
            alarm(0);
            finish_case(r);
        }
        free(g);
        if (s->rig->gpu)
            r->group = 4 * r->group < MAX_GROUP ? 4 * r->group : MAX_GROUP;
    }
}

static void blame(score *ours, int status, int timeout) {
    ours->right = false;
    if (!WIFSIGNALED(status))
        case_refuse(&ours->why, "stopped by the error on standard error");
    else if (WTERMSIG(status) == SIGALRM)
        case_refuse(&ours->why, "not done after %d s (see --timeout)", timeout);
    else
        case_refuse(&ours->why, "crashed: %s", strsignal(WTERMSIG(status)));
}

const results *run_cases(const settings *s, void (*report)(const results *r, int index)) {
    results *all = shared_memory(sizeof *all + (size_t)s->list.count * sizeof(outcome));
    run *r = shared_memory(sizeof *r);
    all->s = s;
    /* FFTW plans by timing, so on the CPU nothing is prepared side by side. */
    *r = (run){.all = all, .report = report, .group = s->rig->gpu ? MAX_GROUP : 1};
    while (all->done < s->list.count) {
        r->started = false;
        const int status = in_worker(work, r);
        if (!r->started || (status != 0 && all->done == s->list.count))
            errx(EXIT_FAILURE, "the worker on %s failed", s->device.name);
        if (status != 0 && r->alone) {
            blame(&all->outcomes[all->done].scores[0], status, s->timeout);
            finish_case(r);
        }
        /* Small groups find which case it was, and waste little if more failures follow. */
        r->group = 1;
    }
    return all;
}

/* On a GPU, planning and the references take far longer than the timing. So a worker prepares a
 * group of cases on all cores, then times them with no other thread alive: one that loaded a module
 * or allocated meanwhile would stall the stream. */
#include "supervisor.h"

#include "commands.h"
#include "os/os.h"

#include <stdatomic.h>
#include <unistd.h>

#define MAX_GROUP 96
#define MAX_HELPERS 32

void show_progress(const char *activity, int done, int total) {
    if (!isatty(STDERR_FILENO))
        return;
    /* Blanks clear the line, since Windows' console takes no escape codes unasked. */
    if (activity)
        fprintf(stderr, "\r[%5d/%d] %-60.60s\r", done, total, activity);
    else
        fprintf(stderr, "\r%79s\r", "");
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

static void prepare(void *argument) {
    group *g = argument;
    const settings *s = g->results->s;
    s->rig->enter(s->device.device);
    for (int i; (i = g->next++) < g->count;) {
        limit_time(s->timeout);
        show_progress("planning", g->results->done + i + 1, s->list.count);
        trial_prepare(&g->trials[i], g->results->contenders);
    }
}

static void prepare_group(group *g) {
    const int count = wb_usable_cores();
    wb_host_thread helpers[MAX_HELPERS];
    int started = 0;
    while (started < MAX_HELPERS && started + 1 < count && started + 1 < g->count &&
           wb_thread_start(&helpers[started], prepare, g))
        started++;
    prepare(g);
    while (started > 0)
        wb_thread_join(&helpers[--started]);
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
            limit_time(s->timeout);
            show_progress(case_name(g->trials[i].c).text, all->done + 1, s->list.count);
            trial_run(&g->trials[i]);
            limit_time(0);
            finish_case(r);
        }
        free(g);
        if (s->rig->gpu)
            r->group = 4 * r->group < MAX_GROUP ? 4 * r->group : MAX_GROUP;
    }
}

const results *run_cases(const settings *s, void (*report)(const results *r, int index)) {
    results *all = shared_memory(sizeof *all + (size_t)s->list.count * sizeof(outcome));
    run *r = shared_memory(sizeof *r);
    all->s = s;
    if (!getenv("WINGBEAT_KERNELS")) /* a check runs each plan once, and would test no kernel */
        putenv("WINGBEAT_KERNELS=compiled");
    /* FFTW plans by timing, so on the CPU nothing is prepared side by side. */
    *r = (run){.all = all, .report = report, .group = s->rig->gpu ? MAX_GROUP : 1};
    while (all->done < s->list.count) {
        r->started = false;
        const int status = in_worker(work, r);
        if (!r->started || (status != 0 && all->done == s->list.count))
            errx(EXIT_FAILURE, "the worker on %s failed", s->device.name);
        if (status != 0 && r->alone) {
            score *ours = &all->outcomes[all->done].scores[0];
            ours->right = false;
            explain_status(status, s->timeout, &ours->why);
            finish_case(r);
        }
        /* Small groups find which case it was, and waste little if more failures follow. */
        r->group = 1;
    }
    return all;
}

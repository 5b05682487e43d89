/* `wingbeat bench --planning`. A plan is timed with its first execution, so that nothing that it
 * puts off is missed.
 *
 * Each stage has a process of its own and makes one plan at a time. The driver keeps what it
 * compiles on disk, so a cold stage gives it an empty folder for that. The one-off stage is cold
 * too, and runs each plan once under the default settings, which soon has it interpret. The others
 * compile every plan, as happens in a program that reuses them. */
#include "planning.h"

#include "commands.h"
#include "report.h"
#include "trial.h"

#include <ftw.h>
#include <math.h>

#define CLIPS 200

typedef enum moment { ONE_OFF, COLD, CACHED, REPEATED, MOMENTS } moment;
static const char *const names[] = {"one_off", "cold", "cached", "repeated"};

typedef struct figures {
    const contender *contenders[CONTENDERS];
    double clips_s[CACHED][CONTENDERS];
    double ms[][MOMENTS][CONTENDERS]; /* for each case; NaN without a plan */
} figures;

typedef struct stage {
    const settings *s;
    figures *figures;
    moment moment;
} stage;

/* Only our own plans depend on how they are used, and only on NVIDIA's GPUs. */
static moment first_moment(const settings *s, int contender_number) {
    return contender_number == 0 && s->rig == &cuda_rig ? ONE_OFF : COLD;
}

static double time_plan(const stage *at, int i, const fft_case *c) {
    const contender *who = at->figures->contenders[i];
    return contender_offers(who, c) && at->moment >= first_moment(at->s, i)
               ? time_first_call(who, at->s, c)
               : NAN;
}

static void plan_cases(void *argument) {
    const stage *at = argument;
    const settings *s = at->s;
    s->rig->enter(s->device.device);
    contenders_open(s, at->figures->contenders);
    for (int k = 0; k < s->list.count; k++) {
        show_progress(at->moment <= COLD ? "planning, cold" : "planning again", k + 1,
                      s->list.count);
        for (int i = 0; i < CONTENDERS; i++)
            for (moment m = at->moment; m <= (at->moment <= COLD ? at->moment : REPEATED); m++)
                at->figures->ms[k][m][i] = time_plan(at, i, &s->list.cases[k]);
    }
}

/* Sound clips of every length, as a training job meets them. */
static void plan_clips(void *argument) {
    const stage *at = argument;
    at->s->rig->enter(at->s->device.device);
    contenders_open(at->s, at->figures->contenders);
    for (int k = 0; k < CLIPS; k++) {
        const uint64_t draw = scramble(scramble((uint64_t)at->s->seed) + (uint64_t)k);
        const fft_case clip = {.kind = WINGBEAT_R2C,
                               .rank = 1,
                               .shape = {16000 + (int64_t)(draw % 144001)},
                               .batch = 1};
        show_progress("planning random real lengths", k + 1, CLIPS);
        /* FFTW_MEASURE would take minutes. */
        for (int i = 0; i < CONTENDERS; i++)
            at->figures->clips_s[at->moment][i] +=
                at->figures->contenders[i] == &fftw_library ? NAN : time_plan(at, i, &clip) / 1e3;
    }
}

static void print_cases(const settings *s, const figures *f) {
    printf(s->tsv ? "%s\t%s" : "%-8s %-36s", "family", "case");
    for (int i = 0; i < CONTENDERS; i++)
        for (moment m = first_moment(s, i); f->contenders[i] && m < MOMENTS; m++) {
            char name[32];
            snprintf(name, sizeof name, "%s_%s_ms", f->contenders[i]->name, names[m]);
            printf(s->tsv ? "\t%s" : " %20s", name);
        }
    for (int k = 0; k < s->list.count; k++) {
        const fft_case *c = &s->list.cases[k];
        putchar('\n');
        if (s->tsv)
            report_tsv_case(c);
        else
            printf("%-8s %-36s", c->family, case_name(c).text);
        for (int i = 0; i < CONTENDERS; i++)
            for (moment m = first_moment(s, i); f->contenders[i] && m < MOMENTS; m++)
                printf(s->tsv ? "\t%.3f" : " %20.3f", f->ms[k][m][i]);
    }
    putchar('\n');
    fflush(stdout);
}

/* Returns how many cases the contender planned. */
static int print_summary(const settings *s, const figures *f, int i) {
    FILE *to = s->tsv ? stderr : stdout;
    double *ms = must(calloc((size_t)s->list.count, sizeof *ms));
    int count = 0;
    fprintf(to, "\n%s, median and worst:", f->contenders[i]->title);
    for (moment m = first_moment(s, i); m < MOMENTS; m++) {
        count = 0;
        for (int k = 0; k < s->list.count; k++)
            if (!isnan(f->ms[k][m][i]))
                ms[count++] = f->ms[k][m][i];
        const double middle = count ? median(ms, count) : NAN;
        fprintf(to, " %s %.3f and %.3f ms%s", names[m], middle, count ? ms[count - 1] : NAN,
                m == REPEATED ? "\n" : ";");
    }
    for (moment m = first_moment(s, i); m <= COLD && !isnan(f->clips_s[m][i]); m++)
        fprintf(to, "%d random real lengths from 16000 to 160000, %s: %.2f s in all\n", CLIPS,
                names[m], f->clips_s[m][i]);
    free(ms);
    return count;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

/* Runs `job` at each moment from its own to `last`, on a cache that starts empty. */
static void run_stages(void (*job)(void *), stage at, moment last) {
    char cache[] = P_tmpdir "/wingbeat-XXXXXX";
    if (at.moment < first_moment(at.s, 0))
        return;
    setenv("WINGBEAT_KERNELS", at.moment == ONE_OFF ? "auto" : "compiled", 1);
    if (!mkdtemp(cache) || setenv("CUDA_CACHE_PATH", cache, 1))
        err(EXIT_FAILURE, "cannot make a folder for the driver's cache");
    int status = 0;
    for (; status == 0 && at.moment <= last; at.moment++)
        status = in_worker(job, &at);
    nftw(cache, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    show_progress(NULL, 0, 0);
    if (status != 0)
        errx(EXIT_FAILURE, "planning failed; without --planning, the case at fault is named");
}

int bench_planning(const settings *s) {
    figures *f = shared_memory(sizeof *f + (size_t)s->list.count * sizeof *f->ms);
    run_stages(plan_cases, (stage){s, f, ONE_OFF}, ONE_OFF);
    run_stages(plan_cases, (stage){s, f, COLD}, CACHED);
    print_cases(s, f);
    run_stages(plan_clips, (stage){s, f, ONE_OFF}, ONE_OFF);
    run_stages(plan_clips, (stage){s, f, COLD}, COLD);
    const int planned = print_summary(s, f, 0);
    for (int i = 1; i < CONTENDERS; i++)
        if (f->contenders[i])
            print_summary(s, f, i);
    return planned == s->list.count ? EXIT_SUCCESS : EXIT_FAILURE;
}

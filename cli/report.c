#include "report.h"

#include <math.h>
#include <string.h>

/* A case is lost when a peer is faster by more than the noise between runs. */
#define LOSS 1.05

static void print_tsv_header(const results *r) {
    static const char *const columns[] = {"us", "host_us", "plan_ms", "work_bytes", "error"};
    printf("family\tcase%s", r->s->rig->gpu ? "\tfloor_us" : "");
    for (int i = 0; i < CONTENDERS; i++)
        for (int j = 0; r->contenders[i] && j < COUNT(columns); j++)
            printf("\t%s_%s", r->contenders[i]->name, columns[j]);
    puts("\tnote");
}

static void print_notes(const results *r, const outcome *o) {
    for (int i = 0; i < CONTENDERS; i++)
        if (r->contenders[i] && o->scores[i].why.text[0])
            printf("%s%s: %s. ", i ? "" : "FAILED ", r->contenders[i]->title,
                   o->scores[i].why.text);
    putchar('\n');
}

static bool holds(const outcome *o, int i) { return o->scores[0].right && o->scores[i].right; }

static bool has_error(const results *r, const outcome *o, int i) {
    return holds(o, i) && !r->contenders[i]->yardstick;
}

/* A family is the user's text, which a spreadsheet must not take for a formula. */
void report_tsv_case(const fft_case *c) {
    const bool formula = strchr("=+-@", c->family[0]) && c->family[1];
    printf("%s%s\t%s", formula ? "'" : "", c->family, case_name(c).text);
}

static void print_tsv_row(const results *r, const fft_case *c, const outcome *o) {
    report_tsv_case(c);
    if (r->s->rig->gpu)
        printf("\t%.2f", holds(o, 0) ? o->floor_us : NAN);
    for (int i = 0; i < CONTENDERS; i++) {
        const score *s = &o->scores[i];
        if (holds(o, i))
            printf("\t%.6g\t%.3g\t%.3g\t%zu\t%.2e", s->us, s->host_us, s->plan_ms, s->work_bytes,
                   has_error(r, o, i) ? s->error : NAN);
        else if (r->contenders[i])
            fputs("\tnan\tnan\tnan\tnan\tnan", stdout);
    }
    putchar('\t');
    print_notes(r, o);
}

static int case_width(const results *r) {
    static size_t width;
    for (int i = width ? r->s->list.count : 0; i < r->s->list.count; i++) {
        const size_t length = strlen(case_name(&r->s->list.cases[i]).text);
        width = length > width ? length : width;
    }
    return (int)width;
}

static void print_table_header(const results *r) {
    const settings *s = r->s;
    printf("%s (%s), Wingbeat %s", s->device.name, s->device.architecture, wingbeat_version());
    if (!s->rig->gpu)
        printf(", %d thread%s", s->threads, s->threads > 1 ? "s" : "");
    printf("\n\n%-8s %-*s %10s%s %8s %8s %8s", "family", case_width(r), "case", "time/us",
           s->rig->gpu ? " /floor host/us" : "", "work/MiB", "plan/ms", "error");
    for (int i = 1; i < CONTENDERS; i++)
        if (r->contenders[i])
            printf(" | %7s/us %7s %8s", r->contenders[i]->title, "speedup", "error");
    putchar('\n');
}

static void print_time(double us) { printf(" %10.*f", us < 1 ? 4 : us < 100 ? 2 : 1, us); }

static void print_table_row(const results *r, const fft_case *c, const outcome *o) {
    const score *ours = &o->scores[0];
    printf("%-8s %-*s", c->family, case_width(r), case_name(c).text);
    if (ours->right) {
        print_time(ours->us);
        if (r->s->rig->gpu)
            printf(" %6.2f %7.1f", ours->us / o->floor_us, ours->host_us);
        printf(" %8.1f %8.1f %8.1e", (double)ours->work_bytes / 0x1p20, ours->plan_ms, ours->error);
    }
    for (int i = 1; i < CONTENDERS && ours->right; i++) {
        if (!r->contenders[i])
            continue;
        fputs(" |", stdout);
        if (holds(o, i)) {
            print_time(o->scores[i].us);
            printf(" %7.2f", o->scores[i].us / ours->us);
        } else {
            printf(" %10s %7s", "-", "-");
        }
        if (has_error(r, o, i))
            printf(" %8.1e", o->scores[i].error);
        else
            printf(" %8s", "-");
    }
    putchar(' ');
    print_notes(r, o);
}

void report_case(const results *r, int index) {
    if (index == 0)
        (r->s->tsv ? print_tsv_header : print_table_header)(r);
    (r->s->tsv ? print_tsv_row : print_table_row)(r, &r->s->list.cases[index], &r->outcomes[index]);
}

typedef struct mean {
    double logs;
    int count;
} mean;

static void include(mean *m, double value) {
    if (value > 0)
        m->logs += log(value), m->count++;
}

static double geometric(mean m) { return m.count ? exp(m.logs / m.count) : NAN; }

/* A null family stands for all of them. A peer's means cover the cases that it ran. */
static void print_family(FILE *to, const results *r, const char *family) {
    mean floor[CONTENDERS] = {0}, speedup[CONTENDERS] = {0};
    for (int k = 0; k < r->s->list.count; k++) {
        const outcome *o = &r->outcomes[k];
        for (int i = 0; i < CONTENDERS; i++)
            if (holds(o, i) && (!family || !strcmp(family, r->s->list.cases[k].family))) {
                include(&floor[i], r->s->rig->gpu ? o->scores[i].us / o->floor_us : 0);
                include(&speedup[i], o->scores[i].us / o->scores[0].us);
            }
    }
    fprintf(to, "%-8s %5d", family ? family : "all", speedup[0].count);
    for (int i = 0; i < CONTENDERS; i++) {
        if (r->contenders[i] && r->s->rig->gpu)
            fprintf(to, " %14.2f", geometric(floor[i]));
        if (r->contenders[i] && i > 0)
            fprintf(to, " %16.2f", geometric(speedup[i]));
    }
    fputc('\n', to);
}

static void print_means(FILE *to, const results *r) {
    fprintf(to, "\nGeometric means\n%-8s %5s", "family", "cases");
    for (int i = 0; i < CONTENDERS; i++) {
        if (r->contenders[i] && r->s->rig->gpu)
            fprintf(to, " %8s/floor", r->contenders[i]->title);
        if (r->contenders[i] && i > 0)
            fprintf(to, " %7s/Wingbeat", r->contenders[i]->title);
    }
    fputc('\n', to);
    const fft_case *cases = r->s->list.cases;
    for (int k = 0; k < r->s->list.count; k++) {
        int first = 0;
        while (strcmp(cases[first].family, cases[k].family) != 0)
            first++;
        if (first == k && strcmp(cases[k].family, "-") != 0)
            print_family(to, r, cases[k].family);
    }
    print_family(to, r, NULL);
}

/* Errors and the host's time, over the cases that both Wingbeat and the peer ran. */
static void print_beside(FILE *to, const results *r, int peer) {
    static const char *const names[] = {"f32 error", "f64 error", "f16 error", "bf16 error",
                                        "host us a call"};
    mean means[COUNT(names)][2] = {0};
    for (int k = 0; k < r->s->list.count; k++)
        for (int side = 0; side < 2 && has_error(r, &r->outcomes[k], peer); side++) {
            const score *s = &r->outcomes[k].scores[side ? peer : 0];
            include(&means[r->s->list.cases[k].precision][side], s->error);
            include(&means[COUNT(names) - 1][side], r->s->rig->gpu ? s->host_us : 0);
        }
    for (int i = 0; i < COUNT(names); i++)
        if (means[i][0].count)
            fprintf(to, "%s: Wingbeat %.3g, %s %.3g\n", names[i], geometric(means[i][0]),
                    r->contenders[peer]->title, geometric(means[i][1]));
}

static void print_losses(FILE *to, const results *r, int peer) {
    int lost = 0;
    for (int k = 0; k < r->s->list.count; k++) {
        const outcome *o = &r->outcomes[k];
        if (!holds(o, peer) || o->scores[0].us <= LOSS * o->scores[peer].us)
            continue;
        if (lost++ == 0)
            fprintf(to, "\nMore than 5%% slower than %s\n", r->contenders[peer]->title);
        fprintf(to, "  %-*s %.2f times its time\n", case_width(r),
                case_name(&r->s->list.cases[k]).text, o->scores[0].us / o->scores[peer].us);
    }
}

int report_summary(const results *r) {
    FILE *to = r->s->tsv ? stderr : stdout;
    const bool several = r->s->list.count > 1;
    if (several && (r->s->rig->gpu || r->contenders[1] || r->contenders[2]))
        print_means(to, r);
    for (int i = 1; several && i < CONTENDERS; i++)
        if (r->contenders[i])
            print_beside(to, r, i);
    for (int i = 1; several && i < CONTENDERS; i++)
        if (r->contenders[i])
            print_losses(to, r, i);
    int failed = 0;
    for (int k = 0; k < r->s->list.count; k++)
        if (!r->outcomes[k].scores[0].right)
            fprintf(to, "%s  %s: %s\n", failed++ ? "" : "\nFailed\n",
                    case_name(&r->s->list.cases[k]).text, r->outcomes[k].scores[0].why.text);
    return failed;
}

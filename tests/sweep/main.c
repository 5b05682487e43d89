/* The sweep's command line. */
#include "sweep/sweep.h"

#include "case.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: wingbeat_sweep [OPTION...] SET...\n"
    "Checks transforms against FFTW in long double. A count may be written as 2^24.\n"
    "\n"
    "Sets:\n"
    "  lengths LOW HIGH        every length, in each kind, precision and placement\n"
    "  smooth LOW HIGH         the same, for lengths with no prime factor above 13\n"
    "  samples COUNT LOW HIGH  random lengths, each in one kind and precision\n"
    "  random COUNT            random kind, precision, rank, layout, placement and offset\n"
    "  fused COUNT             the same with programs, types, frames and windows that wrap\n"
    "  file PATH               a case on each line\n"
    "  CASE                    as in: r2c f32 1080x1920 32 inplace\n"
    "\n"
    "Options:\n"
    "  --device NAME           cpu, cuda or hip; the default follows WINGBEAT_DEVICE\n"
    "  --kinds LIST            of c2c,r2c,c2r,r2r,filter,rfilter (random, fused: all; else 3)\n"
    "  --precisions LIST       as in f32,bf16\n"
    "  --batch N               this batch for each length, not a small random one\n"
    "  --points N              batches that hold N points; for random, at most N (2^18)\n"
    "  --plain                 no windows or split arrays in random problems\n"
    "  --seed N                of the lengths, batches and problems (1)\n"
    "  --jobs N                processes (1)\n"
    "  --seconds N             start no trial after this long\n"
    "  --from N                resume at this trial\n"
    "  --timeout N             seconds after which one trial fails (600)\n"
    "  --max-failures N        stop after this many (20)\n"
    "  --table                 print each case, its error and its bound\n"
    "  --plans                 print each plan too\n"
    "\n"
    "Exit status: 0 all passed, 1 some failed, 2 bad usage, 3 stopped early with no failure.\n";

static int device_named(const char *name) {
    static const char *const devices[] = {"auto", "cpu", "cuda", "hip", NULL};
    return name_index(devices, name);
}

static int kind_named(const char *name) {
    if (case_r2r_named(name)) /* they are swept together */
        return -1;
    return strcmp(name, "r2r") == 0 ? WINGBEAT_R2R : case_kind_named(name);
}

static unsigned parse_mask(char *list, int (*named)(const char *)) {
    unsigned mask = 0;
    for (const char *name; (name = strsep(&list, ","));) {
        const int index = named(name);
        if (index < 0)
            errx(2, "unknown name '%s'; see --help", name);
        mask |= 1U << index;
    }
    return mask;
}

static void parse_options(int argc, char **argv, options *o) {
    /* An option that takes a count gives its place in `counts`. */
    int64_t *const counts[] = {&o->batch, &o->points,  &o->seed,    &o->jobs,
                               &o->from,  &o->seconds, &o->timeout, &o->max_failures};
    static const struct option known[] = {
        {"batch", 1, NULL, 0},        {"points", 1, NULL, 1},
        {"seed", 1, NULL, 2},         {"jobs", 1, NULL, 3},
        {"from", 1, NULL, 4},         {"seconds", 1, NULL, 5},
        {"timeout", 1, NULL, 6},      {"max-failures", 1, NULL, 7},
        {"device", 1, NULL, 'd'},     {"kinds", 1, NULL, 'k'},
        {"precisions", 1, NULL, 'p'}, {"table", 0, NULL, 't'},
        {"plans", 0, NULL, 'l'},      {"plain", 0, NULL, 'P'},
        {"help", 0, NULL, 'h'},       {0},
    };
    for (int key; (key = getopt_long(argc, argv, "h", known, NULL)) != -1;)
        switch (key) {
        case 'd': o->device = __builtin_ctz(parse_mask(optarg, device_named)); break;
        case 'k': o->kinds = parse_mask(optarg, kind_named); break;
        case 'p': o->precisions = parse_mask(optarg, case_precision_named); break;
        case 'P': o->plain = true; break;
        case 't': o->table = true; break;
        case 'l': o->plans = true; break;
        case 'h': fputs(usage, stdout); exit(0);
        case '?': exit(2);
        default:
            if (!parse_count(optarg, counts[key]))
                errx(2, "--%s needs a count, not '%s'", known[key].name, optarg);
        }
    if (o->jobs < 1 || o->jobs > 1024)
        errx(2, "--jobs must be from 1 to 1024");
}

int main(int argc, char **argv) {
    options o = {.program = argv[0], .seed = 1, .jobs = 1, .timeout = 600, .max_failures = 20};
    parse_options(argc, argv, &o);
    if (!getenv("WINGBEAT_KERNELS")) /* a sweep churns, and would mostly test the interpreter */
        putenv("WINGBEAT_KERNELS=compiled");
    static sweep s;
    for (int i = optind, taken; i < argc; i += taken) {
        taken = sweep_add_set(&s, &o, argv + i);
        if (taken == 0)
            return 2;
    }
    if (s.count == 0) {
        fputs(usage, stderr);
        return 2;
    }
    return sweep_run(&s, &o);
}

/* usage: wingbeat_boundaries POINTS | wingbeat_sweep file /dev/stdin
 *
 * Prints the cases on both sides of each change of route on the default device, up to POINTS.
 *
 * A list of thresholds would go stale whenever a cost model changed, so the planner is asked. A
 * route is a plan's description without its numbers. Along ladders of growing problems, wherever
 * the route differs between a rung and one twice as high, bisection finds two neighbours that
 * differ, and goes on from there to each route that the ladder has not yet shown. */
#include "case.h"
#include "support/trial.h"

#include <ctype.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum lengths { ANY, SMOOTH, PRIME, POWER } lengths;

/* Each # in a pattern stands for the rung. */
static const struct {
    const char *pattern;
    lengths lengths;
} ladders[] = {
    {"# 1 both", POWER},           {"# 1 both", SMOOTH},   {"# 1 both", PRIME},
    {"# 17 both", SMOOTH},         {"# 17 both", PRIME},   {"# 16 columns", SMOOTH},
    {"# 1 both threads=4", POWER}, {"#x# 1 both", SMOOTH}, {"#x# 3 both", PRIME},
    {"#x#x# 1 both", SMOOTH},      {"60 # both", ANY},     {"131 # both", ANY},
    {"4096 # both", ANY},          {"64x64 # both", ANY},  {"16 # transposed", ANY},
    {"256 # threads=4", ANY},
};

typedef struct ladder {
    const char *kind, *precision, *pattern;
    lengths lengths;
    uint64_t seen[256];
    int seen_count;
} ladder;

static bool is_rung(const ladder *l, int64_t n) {
    switch (l->lengths) {
    case SMOOTH: return largest_factor(n) <= 7;
    case PRIME: return largest_factor(n) == n;
    case POWER: return (n & (n - 1)) == 0;
    default: return true;
    }
}

static int64_t nearest_rung(const ladder *l, int64_t n, int direction) {
    while (!is_rung(l, n))
        n += direction;
    return n;
}

static trial trial_at(const ladder *l, int64_t n) {
    char text[TRIAL_TEXT_BYTES], *end = text;
    end += sprintf(end, "%s %s ", l->kind, l->precision);
    for (const char *c = l->pattern; *c; c++)
        end += *c == '#' ? sprintf(end, "%" PRId64, n) : sprintf(end, "%c", *c);
    trial t;
    if (!trial_parse(text, &t))
        errx(2, "not a case: %s", text);
    return t;
}

/* A hash of the route. A case that cannot be planned has a route of its own, so it is printed. */
static uint64_t route_at(const ladder *l, int64_t n) {
    const trial t = trial_at(l, n);
    const wingbeat_problem problem = trial_problem(&t);
    wingbeat_plan *plan;
    char text[8192] = "";
    if (wingbeat_plan_create(&problem, &plan) == WINGBEAT_OK)
        wingbeat_plan_describe(plan, text, sizeof text);
    wingbeat_plan_destroy(plan);
    uint64_t hash = 0;
    for (const char *c = text; *c; c++)
        if (!isdigit(*c))
            hash = hash * 131 + (uint64_t)*c;
    return hash;
}

static bool is_new(ladder *l, uint64_t route) {
    for (int i = 0; i < l->seen_count; i++)
        if (l->seen[i] == route)
            return false;
    if (l->seen_count == sizeof l->seen / sizeof *l->seen)
        errx(1, "%s has too many routes", l->pattern);
    l->seen[l->seen_count++] = route;
    return true;
}

static void print(const ladder *l, int64_t n) {
    const trial t = trial_at(l, n);
    char text[TRIAL_TEXT_BYTES];
    trial_print(&t, text);
    puts(text);
}

/* The routes at `low` and `high` differ. */
static void bisect(ladder *l, int64_t low, uint64_t low_route, int64_t high, uint64_t high_route) {
    int64_t middle = nearest_rung(l, (low + high + 1) / 2, 1);
    if (middle == high)
        middle = nearest_rung(l, high - 1, -1);
    if (middle == low) {
        print(l, low);
        print(l, high);
        return;
    }
    const uint64_t route = route_at(l, middle);
    const bool fresh = is_new(l, route);
    if (route != low_route)
        bisect(l, low, low_route, middle, route);
    if (route == low_route || fresh)
        bisect(l, middle, route, high, high_route);
}

static void climb(ladder *l, int64_t points) {
    uint64_t low_route = route_at(l, 1);
    is_new(l, low_route);
    for (int64_t low = 1, high;; low = high) {
        high = nearest_rung(l, 2 * low, 1);
        const trial t = trial_at(l, high);
        if (trial_points(&t, 0) > points)
            return;
        const uint64_t route = route_at(l, high);
        is_new(l, route);
        if (route != low_route)
            bisect(l, low, low_route, high, route);
        low_route = route;
    }
}

int main(int argc, char **argv) {
    const int64_t points = argc == 2 ? strtoll(argv[1], NULL, 10) : 0;
    if (points < 1 || points > WINGBEAT_MAX_POINTS)
        errx(2, "usage: wingbeat_boundaries POINTS");
    for (int kind = WINGBEAT_C2C; kind <= WINGBEAT_C2R; kind++)
        for (int precision = WINGBEAT_F32; precision <= WINGBEAT_F64; precision++)
            for (size_t i = 0; i < sizeof ladders / sizeof *ladders; i++)
                climb(&(ladder){.kind = case_kind_name(kind, 0),
                                .precision = case_precision_name(precision),
                                .pattern = ladders[i].pattern,
                                .lengths = ladders[i].lengths},
                      points);
    return 0;
}

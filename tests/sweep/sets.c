/* The sets of trials that a command line can name. */
#include "sweep/sweep.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KINDS (WINGBEAT_FILTER_REAL + 1)
#define PRECISIONS (WINGBEAT_BF16 + 1)
#define FOURIER_KINDS (1U << WINGBEAT_C2C | 1U << WINGBEAT_R2C | 1U << WINGBEAT_C2R)
#define WIDE_PRECISIONS (1U << WINGBEAT_F32 | 1U << WINGBEAT_F64)

/* Batches are drawn to hold at most this many points, unless one transform has more. */
#define BATCH_POINTS 16384

bool parse_count(const char *text, int64_t *count) {
    if (!text)
        return false;
    const bool power = strncmp(text, "2^", 2) == 0;
    char *end;
    *count = strtoll(power ? text + 2 : text, &end, 10);
    if (end == text || *end || *count < 0 || (power && *count > 62))
        return false;
    *count = power ? INT64_C(1) << *count : *count;
    return true;
}

static void add(sweep *s, const options *o, trial t) {
    if (s->count == s->capacity) {
        s->capacity = 2 * s->capacity + 64;
        s->trials = realloc(s->trials, (size_t)s->capacity * sizeof t);
        if (!s->trials)
            err(2, "listing the trials");
    }
    t.device = o->device;
    s->trials[s->count++] = t;
}

/* Batches vary, since one row, part of a vector and several vectors take different code. */
static int64_t choose_batch(rng *r, const options *o, int64_t n) {
    if (o->batch)
        return o->batch;
    if (o->points)
        return (o->points + n - 1) / n;
    return rng_one_in(r, 3) ? 1 : rng_range(r, 1, n > 400 ? BATCH_POINTS / n + 1 : 40);
}

static void add_length(sweep *s, const options *o, int64_t n) {
    const unsigned kinds = o->kinds ? o->kinds : FOURIER_KINDS;
    const unsigned precisions = o->precisions ? o->precisions : WIDE_PRECISIONS;
    rng r = {(uint64_t)(o->seed << 32 ^ n)};
    trial t = {.placement = BOTH_PLACEMENTS, .batch_rank = 1, .rank = 1, .length = {1, n}};
    for (t.kind = 0; t.kind < KINDS; t.kind++)
        for (t.precision = 0; t.precision < PRECISIONS; t.precision++) {
            if (!(kinds >> t.kind & precisions >> t.precision & 1))
                continue;
            const bool r2r = t.kind == WINGBEAT_R2R;
            for (t.r2r[1] = r2r ? WINGBEAT_DCT1 + (n == 1) : 0;
                 t.r2r[1] <= (r2r ? WINGBEAT_HC2R : 0); t.r2r[1]++) {
                t.length[0] = choose_batch(&r, o, n);
                add(s, o, t);
            }
        }
}

static unsigned draw(rng *r, unsigned mask, int count) {
    for (;;) {
        const unsigned i = (unsigned)rng_range(r, 0, count - 1);
        if (!mask || mask >> i & 1)
            return i;
    }
}

/* Each trial has a generator of its own, so a short sweep is the start of a long one. */
static rng generator(const options *o, int64_t i) {
    rng r = {(uint64_t)(o->seed << 32 ^ i)};
    return (rng){rng_next(&r)};
}

static void add_random(sweep *s, const options *o, int64_t count, bool fused) {
    for (int64_t i = 0; i < count; i++) {
        rng r = generator(o, i);
        const unsigned kind = draw(&r, o->kinds, KINDS);
        const unsigned usual = rng_one_in(&r, 3) ? 0 : WIDE_PRECISIONS;
        const unsigned precision = draw(&r, o->precisions ? o->precisions : usual, PRECISIONS);
        const bool elaborate = rng_one_in(&r, 4) && !o->plain;
        const int64_t points = o->points ? o->points : 1 << 18;
        add(s, o,
            fused ? random_fused_trial(&r, kind, precision, points)
                  : random_trial(&r, kind, precision, points, elaborate));
    }
}

static void add_samples(sweep *s, const options *o, int64_t count, int64_t low, int64_t high) {
    for (int64_t i = 0; i < count; i++) {
        rng r = generator(o, i);
        int64_t n = high;
        for (int tries = 0; tries < 1000 && (n = random_length(&r, high)) < low; tries++)
            n = high;
        options one = *o;
        one.kinds = 1U << draw(&r, o->kinds ? o->kinds : FOURIER_KINDS, KINDS);
        one.precisions =
            1U << draw(&r, o->precisions ? o->precisions : WIDE_PRECISIONS, PRECISIONS);
        add_length(s, &one, n);
    }
}

static bool add_case(sweep *s, const options *o, const char *text) {
    trial t;
    if (!trial_parse(text, &t)) {
        warnx("not a set or a case: %s", text);
        return false;
    }
    add(s, o, t);
    return true;
}

static bool add_file(sweep *s, const options *o, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) {
        warn("%s", path);
        return false;
    }
    bool good = true;
    for (char line[TRIAL_TEXT_BYTES]; good && fgets(line, sizeof line, file);) {
        line[strcspn(line, "#\r\n")] = 0;
        good = !line[strspn(line, " \t")] || add_case(s, o, line);
    }
    fclose(file);
    return good;
}

/* A case that was typed without quotes takes all the words that are left. */
static int add_words(sweep *s, const options *o, char **words) {
    char text[TRIAL_TEXT_BYTES] = "";
    int count = 0;
    for (; words[count]; count++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s ", words[count]);
    return add_case(s, o, text) ? count : 0;
}

int sweep_add_set(sweep *s, const options *o, char **words) {
    int64_t numbers[3] = {0};
    int given = 0;
    while (given < 3 && parse_count(words[1 + given], &numbers[given]))
        given++;
    const bool smooth = strcmp(words[0], "smooth") == 0, fused = strcmp(words[0], "fused") == 0;
    if ((smooth || strcmp(words[0], "lengths") == 0) && given == 2 && numbers[0] > 0) {
        for (int64_t n = numbers[0]; n <= numbers[1]; n++)
            if (!smooth || largest_factor(n) <= 13)
                add_length(s, o, n);
    } else if (strcmp(words[0], "samples") == 0 && given == 3 && numbers[2] > 0) {
        add_samples(s, o, numbers[0], numbers[1], numbers[2]);
    } else if ((fused || strcmp(words[0], "random") == 0) && given == 1) {
        add_random(s, o, numbers[0], fused);
    } else if (strcmp(words[0], "file") == 0 && words[1]) {
        return add_file(s, o, words[1]) ? 2 : 0;
    } else {
        return strchr(words[0], ' ') ? add_case(s, o, words[0]) : add_words(s, o, words);
    }
    return 1 + given;
}

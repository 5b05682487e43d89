#include "calibrate.h"
#include "commands.h"
#include "numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "Usage: wingbeat_calibrate draw COUNT SEED >CASES\n"
                            "       wingbeat_calibrate measure MACHINE ROUTES <CASES >SAMPLES\n"
                            "       wingbeat_calibrate fit|list <SAMPLES\n";

/* A cosine transform or a convolution of the same shape. */
static void change_kind(fft_case *c, uint64_t choice) {
    if (choice % 2) {
        *c = case_as(c, c->kind == WINGBEAT_C2C ? WINGBEAT_FILTER : WINGBEAT_FILTER_REAL);
        return;
    }
    c->kind = WINGBEAT_R2R;
    c->r2r = choice % 4 ? WINGBEAT_DCT2 : WINGBEAT_DCT3;
}

/* Programs favour powers of two, which have routes of their own, and 16-bit types need them. */
static void round_to_powers(fft_case *c, uint64_t choice) {
    const double points = (double)case_points(c) * (double)c->batch;
    for (int i = 0; i < c->rank; i++)
        c->shape[i] = INT64_C(1) << lround(log2((double)c->shape[i]));
    c->batch = (int64_t)fmax(1, points / (double)case_points(c));
    if (choice % 6 == 0 && c->kind <= WINGBEAT_C2R && c->layout == LAYOUT_PACKED)
        c->precision = WINGBEAT_F16;
}

/* Cases of every family, and of applications. One in three of the former has a smaller batch, and
 * one in seven another kind. One in five of all has powers of two. */
static void draw(int count, uint64_t seed) {
    static case_list cases;
    case_list_draw(&cases, count * 2 / 3, seed, true, NULL);
    for (int i = 0; i < cases.count; i += 3)
        cases.cases[i].batch = 1 + (cases.cases[i].batch >> (2 + scramble(seed + (uint64_t)i) % 7));
    for (int i = 1; i < cases.count; i += 7)
        change_kind(&cases.cases[i], scramble(seed ^ (uint64_t)i));
    case_list_draw(&cases, count - cases.count, seed, true, "apps");
    for (int i = 2; i < cases.count; i += 5)
        round_to_powers(&cases.cases[i], scramble(seed - (uint64_t)i));
    for (int i = 0; i < cases.count; i++)
        puts(case_name(&cases.cases[i]).text);
}

static void list(const samples *all) {
    for (const sample *s = all->list; s < all->list + all->count; s++) {
        wb_route route = s->route;
        route.seconds = wb_route_seconds(&s->machine, &route);
        wb_text text = {0};
        wb_route_print(&s->problem, &route, &text);
        printf("%.1f us with seed %llu for %s", s->seconds * 1e6, (unsigned long long)s->seed,
               (char *)must(text.data));
        wb_text_free(&text);
    }
}

int main(int argc, char **argv) {
    const char *verb = argc > 1 ? argv[1] : "";
    const int last = argc == 4 ? (int)strtol(argv[3], NULL, 10) : 0;
    if (last > 0 && strcmp(verb, "draw") == 0) {
        draw((int)strtol(argv[2], NULL, 10), (uint64_t)last);
    } else if (last > 0 && strcmp(verb, "measure") == 0) {
        static case_list cases;
        case_text why;
        if (!case_list_read(stdin, &cases, &why))
            return fprintf(stderr, "%s\n", why.text), EXIT_FAILURE;
        measure(argv[2], &cases, last);
    } else if (argc == 2 && (strcmp(verb, "fit") == 0 || strcmp(verb, "list") == 0)) {
        static samples all;
        all = read_samples(stdin);
        (verb[0] == 'f' ? fit : list)(&all);
    } else {
        return fputs(usage, stderr), EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

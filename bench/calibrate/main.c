#include "calibrate.h"
#include "commands.h"

#include <stdlib.h>
#include <string.h>

static int read_samples(FILE *file, sample **samples) {
    int count = 0;
    for (sample s; fread(&s, sizeof s, 1, file) == 1; count++) {
        const size_t passes = (size_t)s.route.pass_count;
        s.route.passes = must(calloc(passes, sizeof(wb_pass)));
        if (fread(s.route.passes, sizeof(wb_pass), passes, file) != passes) {
            wb_route_free(&s.route);
            break;
        }
        *samples = must(realloc(*samples, (size_t)(count + 1) * sizeof s));
        (*samples)[count] = s;
    }
    return count;
}

static void list(const sample *samples, int count) {
    for (const sample *s = samples; s < samples + count; s++) {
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
    const int routes = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (routes > 0 && strcmp(argv[1], "measure") == 0) {
        static case_list cases;
        case_text why;
        if (!case_list_read(stdin, &cases, &why))
            return fprintf(stderr, "%s\n", why.text), EXIT_FAILURE;
        measure(&cases, routes, stdout);
        return EXIT_SUCCESS;
    }
    if (argc == 2 && (strcmp(argv[1], "fit") == 0 || strcmp(argv[1], "list") == 0)) {
        static sample *samples;
        const int count = read_samples(stdin, &samples);
        (argv[1][0] == 'f' ? fit : list)(samples, count);
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "Usage: wingbeat_calibrate measure ROUTES <CASES >SAMPLES\n"
                    "       wingbeat_calibrate fit|list <SAMPLES\n");
    return EXIT_FAILURE;
}

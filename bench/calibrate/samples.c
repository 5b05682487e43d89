/* The file of samples. */
#include "api/backends.h"
#include "calibrate.h"
#include "commands.h"
#include "gpu/algorithms/list.h"
#include "numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void need(wingbeat_status status) {
    if (status == WINGBEAT_OK)
        return;
    fprintf(stderr, "%s\n", wingbeat_last_error());
    exit(EXIT_FAILURE);
}

const wb_problem *lower_case(const fft_case *c, wb_lowered *lowered) {
    const bool in_place = c->layout == LAYOUT_IN_PLACE;
    const wingbeat_problem settings = {
        .flags = (in_place ? WINGBEAT_ONLY_IN_PLACE : WINGBEAT_ONLY_OUT_OF_PLACE) |
                 (c->kind == WINGBEAT_C2R ? WINGBEAT_MAY_DESTROY_INPUT : 0),
        .threads = 1};
    case_problem room;
    need(wb_lower(case_to_problem(c, settings, &room), lowered));
    return in_place ? lowered->request.in_place : lowered->request.out_of_place;
}

/* Of the route's description, but for its first line, which has the price. */
static unsigned checksum_of(const sample *s) {
    wb_text text = {0};
    wb_route_print(&s->problem, &s->route, &text);
    uint64_t sum = 0;
    for (const char *c = strchr(must(text.data), '\n'); *c; c++)
        sum = scramble(sum + (unsigned char)*c);
    wb_text_free(&text);
    return (unsigned)(sum & 0xffff);
}

void write_heading(const char *name, const wb_machine *machine) {
    double constants[CONSTANTS];
    memcpy(constants, &machine->model, sizeof constants);
    printf("machine\t%s\nmodel", name);
    for (int i = 0; i < CONSTANTS; i++)
        printf("\t%g", constants[i]);
    printf("\n");
}

void write_sample(const fft_case *c, const sample *s) {
    printf("%s\t%" PRIu64 "\t%.1f\t%04x\n", case_name(c).text, s->seed, s->seconds * 1e6,
           checksum_of(s));
}

static void refuse(const char *why) {
    fprintf(stderr, "The samples cannot be read: %s\n", why);
    exit(EXIT_FAILURE);
}

static char *field(char *line) {
    char *text = strtok(line, "\t\r\n");
    if (!text)
        refuse("a line lacks a field");
    return text;
}

/* The fields that follow the word "model". */
static void read_model(wb_model *model) {
    double constants[CONSTANTS];
    for (int i = 0; i < CONSTANTS; i++)
        constants[i] = strtod(field(NULL), NULL);
    memcpy(model, constants, sizeof constants);
}

static uint64_t group_of(const char *name, const wb_machine *machine) {
    uint64_t group = (uint64_t)machine->bandwidth;
    for (const char *c = name; *c; c++)
        group = scramble(group + (unsigned char)*c);
    return group;
}

static int by_group(const void *one, const void *other) {
    const sample *a = one, *b = other;
    return a->group != b->group ? (a->group > b->group) - (a->group < b->group)
                                : (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

samples read_samples(FILE *file) {
    samples all = {0};
    wb_machine named = {0}, drawn = {0};
    int stale = 0;
    for (char line[2048]; fgets(line, sizeof line, file);) {
        const char *first = field(line);
        if (strcmp(first, "machine") == 0) {
            const wb_backend *backend;
            need(wb_named_machine(field(NULL), &named, &backend));
            drawn = named;
            continue;
        }
        if (!drawn.processors)
            refuse("the first line must name the machine");
        if (strcmp(first, "model") == 0) {
            read_model(&drawn.model);
            continue;
        }
        case_list one = {0};
        case_text why;
        wb_lowered lowered;
        if (!case_list_parse(first, &one, &why))
            refuse(why.text);
        sample s = {.problem = *lower_case(one.cases, &lowered), .machine = named};
        free(one.cases);
        s.seed = strtoull(field(NULL), NULL, 10);
        s.group = group_of(first, &named);
        s.seconds = 1e-6 * strtod(field(NULL), NULL);
        need(wb_route_plan(&s.problem, &drawn, wb_algorithms, planner_seed(s.seed), &s.route));
        if (checksum_of(&s) != strtoul(field(NULL), NULL, 16)) {
            wb_route_free(&s.route);
            stale++;
            continue;
        }
        all.list = must(wb_reallocate(all.list, all.count + 1, sizeof s));
        all.list[all.count++] = s;
    }
    if (!all.list)
        refuse("none has a route that the planner still finds");
    qsort(all.list, (size_t)all.count, sizeof *all.list, by_group);
    fprintf(stderr, "%d samples, and %d whose routes have changed\n", all.count, stale);
    return all;
}

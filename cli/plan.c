#include "commands.h"
#include "settings.h"

#include <string.h>

static const char usage[] = "Usage: wingbeat plan [OPTION...] CASE|FILE\n"
                            "Shows the passes of each transform, and why they were chosen.\n";

/* Each of these two returns the text, or null after a failed call. */
static char *describe(const wingbeat_problem *problem) {
    wingbeat_plan *plan;
    if (wingbeat_plan_create(problem, &plan) != WINGBEAT_OK)
        return NULL;
    const size_t length = wingbeat_plan_describe(plan, NULL, 0);
    char *text = must(malloc(length + 1));
    wingbeat_plan_describe(plan, text, length + 1);
    wingbeat_plan_destroy(plan);
    return text;
}

static char *explain(const wingbeat_problem *problem, const char *machine, unsigned flags) {
    size_t length;
    if (wingbeat_problem_explain(problem, machine, flags, NULL, 0, &length) != WINGBEAT_OK)
        return NULL;
    char *text = must(malloc(length + 1));
    if (wingbeat_problem_explain(problem, machine, flags, text, length + 1, &length) == WINGBEAT_OK)
        return text;
    free(text);
    return NULL;
}

/* Only the library knows the names, so it is asked about a problem that every machine can run. */
static void check_machine(const char *machine) {
    const wingbeat_problem problem = {.size = sizeof problem, .rank = 1, .shape = (int64_t[]){2}};
    char *text = explain(&problem, machine, 0);
    if (!text)
        errx(EXIT_USAGE, "%s", wingbeat_last_error());
    free(text);
}

static bool show_plan(const settings *s, const fft_case *c) {
    case_problem room;
    const wingbeat_problem *problem = case_to_problem(c, settings_for(s, c), &room);
    const unsigned flags = s->kernels ? WINGBEAT_EXPLAIN_KERNELS : 0;
    char *text = s->machine ? explain(problem, s->machine, flags) : describe(problem);
    if (!text) {
        warnx("%s: %s", case_name(c).text, wingbeat_last_error());
        return false;
    }
    printf("%s%s", text, *text && text[strlen(text) - 1] == '\n' ? "" : "\n");
    free(text);
    return true;
}

int plan_command(int argc, char **argv) {
    static settings s;
    settings_read(argc, argv, usage, "Cdmkjfrs", &s);
    if (s.machine)
        check_machine(s.machine);
    int status = EXIT_SUCCESS;
    for (int i = 0; i < s.list.count; i++) {
        if (s.list.count > 1)
            printf("%s# %s\n", i ? "\n" : "", case_name(&s.list.cases[i]).text);
        if (!show_plan(&s, &s.list.cases[i]))
            status = EXIT_FAILURE;
    }
    return status;
}

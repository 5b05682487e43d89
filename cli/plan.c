#include "commands.h"
#include "settings.h"

static const char usage[] = "Usage: wingbeat plan [OPTION...] CASE|FILE\n"
                            "Shows the passes of each transform, and why they were chosen.\n";

static bool show_plan(const settings *s, const fft_case *c) {
    wingbeat_plan *plan;
    if (settings_plan(s, c, &plan) != WINGBEAT_OK) {
        warnx("%s: %s", case_name(c).text, wingbeat_last_error());
        return false;
    }
    const size_t length = wingbeat_plan_describe(plan, NULL, 0);
    char *text = must(malloc(length + 1));
    wingbeat_plan_describe(plan, text, length + 1);
    printf("%s%s", text, length && text[length - 1] == '\n' ? "" : "\n");
    free(text);
    wingbeat_plan_destroy(plan);
    return true;
}

int plan_command(int argc, char **argv) {
    static settings s;
    settings_read(argc, argv, usage, "Cdjfrs", &s);
    int status = EXIT_SUCCESS;
    for (int i = 0; i < s.list.count; i++) {
        if (s.list.count > 1)
            printf("%s# %s\n", i ? "\n" : "", case_name(&s.list.cases[i]).text);
        if (!show_plan(&s, &s.list.cases[i]))
            status = EXIT_FAILURE;
    }
    return status;
}

#include "commands.h"
#include "supervisor.h"

static const char usage[] =
    "Usage: wingbeat check [OPTION...]\n"
    "Tests this installation: a transform of each sort must agree with direct sums.\n";

static const char *const cases[] = {
    "c2c f32 1024 16",       "c2c f64 1000 7",     "c2c f32 1001 5",
    "c2c f64 1009 3",        "c2c f32 65536 2",    "c2c f64 10007 1",
    "c2c f32 96 50 columns", "c2c f64 48x40 3",    "c2c f32 24x20x16 2 inplace",
    "r2c f32 400 9",         "r2c f64 999 4",      "r2c f32 60x64 2 inplace",
    "c2r f32 512 6",         "c2r f64 12x10x15 2", "c2c f16 256 8",
    "r2c bf16 120 8",        "dct2 f32 64x48 2",   "dst1 f64 100 3",
    "conv f32 512 4",        "rconv f64 30x32 2",
};

static void report(const results *r, int index) {
    const score *ours = &r->outcomes[index].scores[0];
    printf("%-6s %-28s ", ours->right ? "ok" : "FAILED", case_name(&r->s->list.cases[index]).text);
    if (ours->right)
        printf("error %.1e\n", ours->error);
    else
        puts(ours->why.text);
}

int check_command(int argc, char **argv) {
    static settings s = {.no_peer = true};
    settings_read(argc, argv, usage, "djT", &s);
    case_text why;
    for (int i = 0; i < COUNT(cases); i++)
        if (!case_list_parse(cases[i], &s.list, &why))
            errx(EXIT_FAILURE, "%s", why.text);
    const results *r = run_cases(&s, report);
    int right = 0;
    for (int i = 0; i < COUNT(cases); i++)
        right += r->outcomes[i].scores[0].right;
    printf("\n%d of %d transforms are right on %s (%s).\n", right, COUNT(cases), s.device.name,
           s.device.architecture);
    return right == COUNT(cases) ? EXIT_SUCCESS : EXIT_FAILURE;
}

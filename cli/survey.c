/* `wingbeat report`: the other subcommands in a row, each in a process of its own, so that what one
 * finds wrong does not stop the next. */
#include "commands.h"
#include "settings.h"
#include "worker.h"

#include <getopt.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: wingbeat report [OPTION...] > report.txt\n"
    "Shows the devices, tests one of them, and times and verifies fresh cases on it: all that we\n"
    "need to hear of a GPU. It takes the first GPU, and 24 cases of each sort. Nothing is sent.\n";

typedef struct part {
    int (*command)(int argc, char **argv);
    char *line;
} part;

static void run_part(void *argument) {
    const part *p = argument;
    char *words[16] = {0};
    int count = 0;
    for (char *word = strtok(p->line, " "); word; word = strtok(NULL, " "))
        words[count++] = word;
    optind = 0;
    const int status = p->command(count, words);
    exit(fflush(stdout) ? EXIT_FAILURE : status);
}

static bool passes(int (*command)(int argc, char **argv), char *line) {
    printf("\n$ wingbeat %s\n", line);
    const int status = in_worker(run_part, &(part){command, line});
    if (status != 0)
        puts("FAILED");
    return status == 0;
}

int report_command(int argc, char **argv) {
    static settings s = {.device.device = WINGBEAT_DEVICE_GPU(0), .random = 24};
    char device[32] = "cpu", line[512];
    settings_read(argc, argv, usage, "dfrsT", &s);
    if (s.families && strchr(s.families, ' '))
        errx(EXIT_USAGE, "--family takes names with commas between, and no blanks");
    dup2(STDOUT_FILENO, STDERR_FILENO); /* a failure's message belongs in the report */
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    if (s.rig->gpu)
        snprintf(device, sizeof device, "gpu:%d", s.device.device - WINGBEAT_DEVICE_GPU(0));
    printf("A report on %s (%s)\n", s.device.name, s.device.architecture);
    bool good = passes(info_command, (char[]){"info"});
    snprintf(line, sizeof line, "check --device %s", device);
    good &= passes(check_command, line);
    const char *const sorts[] = {s.families, "apps"};
    for (int i = 0; i < (s.families ? 1 : COUNT(sorts)); i++) {
        snprintf(line, sizeof line, "bench --device %s --random %d --seed %d --timeout %d%s%.256s",
                 device, s.random, s.seed, s.timeout, sorts[i] ? " --family " : "",
                 sorts[i] ? sorts[i] : "");
        good &= passes(bench_command, line);
    }
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

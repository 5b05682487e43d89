/* The wingbeat command: finds the subcommand and hands over to it. */
#include "commands.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wingbeat.h>

static const struct command {
    const char *name, *arguments, *purpose;
    int (*run)(int argc, char **argv);
} commands[] = {
#ifndef _WIN32
    {"run", "COMMAND...", "run a program with Wingbeat in place of cuFFT", run_command},
#endif
    {"info", "", "show the version and the devices", info_command},
    {"check", "", "test the accuracy of this installation", check_command},
    {"plan", "CASE|FILE", "show the passes of a transform, and why", plan_command},
    {"bench", "CASE|FILE", "time transforms beside cuFFT, hipFFT or FFTW", bench_command},
#ifndef _WIN32
    {"report", "", "test and time a GPU, for a report to the maintainers", report_command},
#endif
};
static const size_t command_count = sizeof commands / sizeof *commands;

static void print_help(FILE *to) {
    fputs("Usage: wingbeat SUBCOMMAND [ARGUMENT...]\n"
          "Fast Fourier transforms on GPUs and on the CPU.\n\n",
          to);
    for (size_t i = 0; i < command_count; i++)
        fprintf(to, "  %-6s %-11s %s\n", commands[i].name, commands[i].arguments,
                commands[i].purpose);
    fputs("\n"
          "  -h, --help        show this; after a subcommand, show its options\n"
          "  -V, --version     show the version\n\n"
          "Examples:\n"
#ifndef _WIN32
          "  wingbeat run python train.py\n"
#endif
          "  wingbeat bench r2c f32 1080x1920 32\n\n"
          "Environment:\n"
          "  WINGBEAT_DEVICE   auto, cpu, gpu, cuda or hip\n"
          "  WINGBEAT_THREADS  how many threads a CPU plan may use\n"
          "  WINGBEAT_LOG      error, plan or trace\n",
          to);
}

static int dispatch(int argc, char **argv) {
    const char *name = argv[0];
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        if (argc > 1 && argv[1][0] != '-' && strcmp(argv[1], "help") != 0)
            return dispatch(2, (char *[]){argv[1], "--help", NULL});
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(name, "--version") || !strcmp(name, "-V")) {
        printf("wingbeat %s\n", wingbeat_version());
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < command_count; i++)
        if (!strcmp(name, commands[i].name)) {
            static char title[32]; /* getopt starts its messages with it */
            snprintf(title, sizeof title, "wingbeat %s", commands[i].name);
            argv[0] = title;
            return commands[i].run(argc, argv);
        }
    warnx("'%s' is not a subcommand; see 'wingbeat --help'", name);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) || ferror(stdout))
        errx(EXIT_FAILURE, "cannot write the output");
    return status;
}

/* The subcommands. Each takes "wingbeat NAME" as argv[0], and returns the exit status. */
#ifndef WINGBEAT_CLI_COMMANDS_H
#define WINGBEAT_CLI_COMMANDS_H

#include <err.h>
#include <stdlib.h>

/* Beside EXIT_SUCCESS and EXIT_FAILURE: the command line or a file of cases is malformed. */
#define EXIT_USAGE 2

int info_command(int argc, char **argv);
int plan_command(int argc, char **argv);
int check_command(int argc, char **argv);
int bench_command(int argc, char **argv);
int report_command(int argc, char **argv);
int run_command(int argc, char **argv);

/* The result of an allocation, without which the command cannot go on. */
static inline void *must(void *memory) {
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

#endif

/* The subcommands of `wingbeat`. Each takes its own name as argv[0] and returns the exit status. */
#ifndef WINGBEAT_CLI_COMMANDS_H
#define WINGBEAT_CLI_COMMANDS_H

/* Beside EXIT_SUCCESS and EXIT_FAILURE: the command line or a file of cases is malformed. */
#define EXIT_USAGE 2

int info_command(int argc, char **argv);
int plan_command(int argc, char **argv);
int check_command(int argc, char **argv);
int bench_command(int argc, char **argv);
int run_command(int argc, char **argv);

#endif

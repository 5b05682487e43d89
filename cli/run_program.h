#ifndef WINGBEAT_CLI_RUN_PROGRAM_H
#define WINGBEAT_CLI_RUN_PROGRAM_H

#include <stdbool.h>

/* Says in one line why the dynamic linker cannot put Wingbeat into this command, if it cannot. */
void warn_if_out_of_reach(const char *command, bool fftw);

#endif

/* A process that does a job for the command, so that a crash or a hang does not end the command.
 * Windows has no fork, so there the command does the job itself, and such a failure ends it. */
#ifndef WINGBEAT_CLI_WORKER_H
#define WINGBEAT_CLI_WORKER_H

#include "case.h"

/* Zeroed memory that workers share with their parent, for as long as it lives. */
void *shared_memory(size_t bytes);

/* Calls `job` in a worker. Gives 0 if it returned, and otherwise a status for explain_status. */
int in_worker(void (*job)(void *argument), void *argument);
void explain_status(int status, int timeout, case_text *why);

/* Ends this worker after so many seconds from now, unless it is called again. 0 means never. */
void limit_time(int seconds);

#endif

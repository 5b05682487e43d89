/* How long planning takes: with cold caches, from the driver's cache, and when repeated. */
#ifndef WINGBEAT_CLI_PLANNING_H
#define WINGBEAT_CLI_PLANNING_H

#include "settings.h"

/* Prints the figures and returns the exit status. */
int bench_planning(const settings *s);

#endif

/* BSD's <err.h>, which Windows lacks. */
#ifndef WINGBEAT_CLI_WINDOWS_ERR_H
#define WINGBEAT_CLI_WINDOWS_ERR_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WARN_UNENDED(...) (fflush(stdout), fprintf(stderr, "wingbeat: " __VA_ARGS__))
#define warnx(...) (WARN_UNENDED(__VA_ARGS__), fputc('\n', stderr))
#define errx(status, ...) exit((warnx(__VA_ARGS__), status))
#define warn(...)                                                                                  \
    do {                                                                                           \
        const char *warn_reason = strerror(errno);                                                 \
        WARN_UNENDED(__VA_ARGS__);                                                                 \
        fprintf(stderr, ": %s\n", warn_reason);                                                    \
    } while (0)
#define err(status, ...)                                                                           \
    do {                                                                                           \
        warn(__VA_ARGS__);                                                                         \
        exit(status);                                                                              \
    } while (0)

#endif

/* The log, which is silent unless WINGBEAT_LOG asks for it. */
#include "base/log.h"

#include "base/environment.h"

#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

atomic_int wb_log_threshold = INT_MAX;

static _Thread_local bool reading_threshold;

static void read_threshold(void) {
    /* Whoever mistypes the level wants a log, and its first entry says what is wrong. */
    int level = 0;
    reading_threshold = true;
    if (wb_environment_choice("WINGBEAT_LOG", "off|error|plan|trace", &level) != WINGBEAT_OK)
        level = WINGBEAT_LOG_ERROR;
    reading_threshold = false;
    wb_log_threshold = level;
}

int wingbeat_log_enabled(wingbeat_log_level level) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!reading_threshold)
        pthread_once(&once, read_threshold);
    return level >= WINGBEAT_LOG_ERROR && (int)level <= wb_log_threshold;
}

void wingbeat_log(wingbeat_log_level level, const char *format, ...) {
    if (!format || !wb_logs(level))
        return;
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fputs("wingbeat: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}

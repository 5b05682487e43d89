/* The log, which is silent unless WINGBEAT_LOG asks for it. */
#include "base/log.h"

#include "base/text.h"
#include "base/word.h"

#include <limits.h>
#include <stdio.h>

#define PREFIX "wingbeat: "
#define LEVELS "off|error|plan|trace"

atomic_int wb_log_threshold = INT_MAX;

static void read_threshold(void) {
    const wb_word value = wb_environment_word("WINGBEAT_LOG");
    int level = *value.text ? wb_choice_of(value.text, LEVELS) : 0;
    /* Whoever mistypes the level wants a log, and its first entry says what is wrong. */
    if (level < 0) {
        char entry[2 * sizeof value];
        snprintf(entry, sizeof entry, "WINGBEAT_LOG is \"%s\", but must be one of " LEVELS,
                 value.text);
        wb_write_error_line(PREFIX, entry);
        level = WINGBEAT_LOG_ERROR;
    }
    wb_log_threshold = level;
}

int wingbeat_log_enabled(wingbeat_log_level level) {
    static wb_once once;
    wb_call_once(&once, read_threshold);
    return level >= WINGBEAT_LOG_ERROR && (int)level <= wb_log_threshold;
}

void wingbeat_log(wingbeat_log_level level, const char *format, ...) {
    if (!format || !wb_logs(level))
        return;
    /* Short entries need no heap, since one may say that there is none. */
    char start[1024];
    wb_text whole = {0};
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(start, sizeof start, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof start) {
        va_start(arguments, format);
        wb_print_list(&whole, format, arguments);
        va_end(arguments);
    }
    if (length >= 0)
        wb_write_error_line(PREFIX, whole.length ? whole.data : start);
    wb_text_free(&whole);
}

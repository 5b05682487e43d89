/* A string that grows. It remembers running out of memory, so its writer checks once. */
#ifndef WB_BASE_TEXT_H
#define WB_BASE_TEXT_H

#include "base/status.h"

#include <stdarg.h>

/* Starts as {0}. `data` is null until something is written, and ends in a zero byte after that. */
typedef struct wb_text {
    char *data;
    size_t length, capacity;
    bool failed;
} wb_text;

void wb_print(wb_text *text, const char *format, ...) WB_PRINTF(2, 3);
void wb_print_list(wb_text *text, const char *format, va_list arguments) WB_PRINTF(2, 0);
void wb_text_free(wb_text *text);

/* Writes it in decimal, with a zero byte after it, and returns where that is. */
#define WB_INTEGER_BYTES 21
char *wb_put_integer(char *at, int64_t number);

#endif

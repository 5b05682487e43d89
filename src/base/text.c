/* A string that grows. */
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(wb_text *text, size_t more) {
    if (text->length + more < text->capacity)
        return true;
    const int64_t capacity = 2 * ((int64_t)text->length + (int64_t)more) + 256;
    char *data = wb_reallocate(text->data, capacity, 1);
    if (!data)
        return false;
    text->data = data;
    text->capacity = (size_t)capacity;
    return true;
}

static bool is_plain(const char *format) {
    for (const char *at = format; *at; at++)
        if (*at == '%' && *++at != 's' && *at != 'd' && *at != '%')
            return false;
    return true;
}

char *wb_put_integer(char *at, int64_t number) {
    char digits[WB_INTEGER_BYTES];
    int count = 0;
    for (uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number; rest || !count;
         rest /= 10)
        digits[count++] = (char)('0' + rest % 10);
    if (number < 0)
        *at++ = '-';
    while (count > 0)
        *at++ = digits[--count];
    *at = '\0';
    return at;
}

/* A kernel's text is tens of thousands of short pieces, for each of which vsnprintf takes longer
 * to start than this takes to finish. */
static bool print_plain(wb_text *text, const char *format, va_list arguments) {
    const size_t length = strlen(format);
    if (!reserve(text, length))
        return false;
    for (; *format; format++) {
        if (*format != '%' || *++format == '%') {
            text->data[text->length++] = *format;
            continue;
        }
        const char *string = *format == 's' ? va_arg(arguments, const char *) : NULL;
        if (*format == 's' && !string)
            string = "(null)";
        const size_t size = string ? strlen(string) : WB_INTEGER_BYTES;
        text->data[text->length] = '\0';
        if (!reserve(text, size + length))
            return false;
        char *at = text->data + text->length;
        if (string)
            memcpy(at, string, size + 1);
        text->length += string ? size : (size_t)(wb_put_integer(at, va_arg(arguments, int)) - at);
    }
    text->data[text->length] = '\0';
    return true;
}

void wb_print_list(wb_text *text, const char *format, va_list arguments) {
    if (is_plain(format)) {
        text->failed = text->failed || !print_plain(text, format, arguments);
        return;
    }
    /* The first try usually fits. If not, it has measured the room for the second. */
    for (size_t needed = 0; !text->failed && reserve(text, needed);) {
        const size_t room = text->capacity - text->length;
        va_list copy;
        va_copy(copy, arguments);
        const int written = vsnprintf(text->data + text->length, room, format, copy);
        va_end(copy);
        if (written < 0)
            break;
        needed = (size_t)written;
        if (needed < room) {
            text->length += needed;
            return;
        }
    }
    text->failed = true;
}

void wb_print(wb_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    wb_print_list(text, format, arguments);
    va_end(arguments);
}

void wb_text_free(wb_text *text) {
    free(text->data);
    *text = (wb_text){0};
}

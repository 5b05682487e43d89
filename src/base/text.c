/* A string that grows. */
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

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

void wb_print_list(wb_text *text, const char *format, va_list arguments) {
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

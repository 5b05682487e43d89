/* A string that grows. */
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool reserve(wb_text *text, size_t more) {
    if (text->length + more < text->capacity)
        return true;
    const size_t capacity = 2 * (text->length + more) + 256;
    char *data = realloc(text->data, capacity);
    if (!data)
        return false;
    text->data = data;
    text->capacity = capacity;
    return true;
}

void wb_print(wb_text *text, const char *format, ...) {
    /* The first try usually fits. If not, it has measured the room for the second. */
    for (size_t needed = 0; !text->failed && reserve(text, needed);) {
        const size_t room = text->capacity - text->length;
        va_list arguments;
        va_start(arguments, format);
        const int written = vsnprintf(text->data + text->length, room, format, arguments);
        va_end(arguments);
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

void wb_text_free(wb_text *text) {
    free(text->data);
    *text = (wb_text){0};
}

#include "base/word.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

wb_word wb_environment_word(const char *name) {
    static const char padding[] = " \t\r\n\"'";
    wb_word word;
    if (!wb_getenv(name, word.text, sizeof word.text))
        return word;
    const char *start = word.text + strspn(word.text, padding);
    size_t length = strlen(start);
    while (length > 0 && strchr(padding, start[length - 1]))
        length--;
    memmove(word.text, start, length);
    word.text[length] = '\0';
    return word;
}

/* tolower would follow the locale, and in Turkish I is not the capital of i. */
static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

int wb_choice_of(const char *text, const char *choices) {
    for (int place = 0; *choices; place++) {
        const size_t length = strcspn(choices, "|");
        size_t same = 0;
        while (same < length && lower(text[same]) == lower(choices[same]))
            same++;
        if (same == length && !text[same])
            return place;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

int64_t wb_count_of(const char *text) {
    char *end;
    const long long number = strtoll(text, &end, 10);
    return end == text || *end || number < 0 ? -1 : number;
}

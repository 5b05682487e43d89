/* The value of a variable of the environment, read as people type it: in any letter case, and with
 * any blanks, quotes or carriage return around it. */
#ifndef WB_BASE_WORD_H
#define WB_BASE_WORD_H

#include <stdint.h>

typedef struct wb_word {
    char text[128];
} wb_word;

/* Empty if the variable is not set. */
wb_word wb_environment_word(const char *name);

/* The place of `text` among `choices`, which is as in "a|b|c", or -1. */
int wb_choice_of(const char *text, const char *choices);

/* The whole number from 0 that `text` is, or -1. */
int64_t wb_count_of(const char *text);

#endif

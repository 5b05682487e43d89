/* A line of text, as people type it or spreadsheets save it, cut into cells and those into words.
 */
#ifndef WINGBEAT_CLI_ROW_H
#define WINGBEAT_CLI_ROW_H

#define MAX_LINE_BYTES 4096
#define MAX_WORDS (MAX_LINE_BYTES / 2 + 1)

typedef struct row {
    char text[MAX_LINE_BYTES + 1];
    const char *separators;
    const char *words[MAX_WORDS]; /* in lower case */
    int cells[MAX_WORDS];         /* the cell of each word */
    int count;
} row;

/* `separators` are those of the table's header. Without one they are null, and the line decides. */
void row_split(const char *line, const char *separators, row *r);

/* The first word in a cell, or -1. */
int row_word_in(const row *r, int cell);

#endif

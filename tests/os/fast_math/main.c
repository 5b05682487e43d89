#include <stdio.h>

const char *broken_rule(void);

int main(void) {
    puts(broken_rule());
    return *broken_rule() != '\0';
}

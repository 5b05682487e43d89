/* Formats that bypass the C library give what it would. */
#include "base/text.h"
#include "support/testing.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define EXPECT_AS_PRINTF(text, ...)                                                                \
    do {                                                                                           \
        char expected[4096];                                                                       \
        const size_t before = (text)->length;                                                      \
        const int written = snprintf(expected, sizeof expected, __VA_ARGS__);                      \
        wb_print(text, __VA_ARGS__);                                                               \
        assert_string_equal((text)->data + before, expected);                                      \
        assert_int_equal((text)->length, before + (size_t)written);                                \
    } while (0)

/* Each length of string meets the end of the buffer at another place. */
TEST(plain_formats) {
    char string[700] = "";
    for (int length = 0; length < (int)sizeof string - 1; string[length++] = 'x') {
        wb_text text = {0};
        EXPECT_AS_PRINTF(&text, "%s", string);
        EXPECT_AS_PRINTF(&text, "%d%%d %%%d,%s%d and so on%%", INT_MIN, 0, string, INT_MAX);
        EXPECT_AS_PRINTF(&text, "%d %5d %.2s %%s", -length, length, string);
        wb_text_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(plain_formats)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

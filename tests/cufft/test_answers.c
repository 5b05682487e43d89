/* Makes one test of each row of the file in $ANSWERS, but for those on several GPUs. */
#include "answers.h"

#include <fnmatch.h>
#include <string.h>

typedef struct row {
    char call[160], theirs[256], ours[256];
} row;

static char answer[256];
static const char *expected;

bool say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(answer + strlen(answer), sizeof answer - strlen(answer), format, arguments);
    va_end(arguments);
    return true;
}

bool say_planned(cufftResult result, cufftHandle handle, trial t) {
    say("%d", result);
    if (result == CUFFT_SUCCESS && !handle_passes(handle, t, 0))
        say(", but wrong");
    else if (result == CUFFT_SUCCESS && strstr(expected, "and right"))
        say(", and right");
    cufftDestroy(handle);
    return true;
}

static bool ask(question *const *questions, const char *call) {
    while (*questions && !(*questions)(call))
        questions++;
    return *questions != NULL;
}

static void test_row(void **state) {
    const row *r = *state;
    expected = strcmp(r->ours, "same") == 0 ? r->theirs : r->ours;
    if (strcmp(expected, "0 on a CPU plan, else 14") == 0)
        expected = on_gpu() ? "14" : "0";
    answer[0] = '\0';
    if (!ask(planning_questions, r->call) && !ask(state_questions, r->call) &&
        !ask(capture_questions, r->call))
        fail_msg("no question makes this call");
    if (fnmatch(expected, answer, FNM_EXTMATCH) != 0)
        assert_string_equal(answer, expected);
}

int main(void) {
    enum { MOST = 200 };
    static row rows[MOST];
    static struct CMUnitTest tests[MOST];
    if (!device_is_there())
        return 77;
    const char *path = getenv("ANSWERS");
    FILE *file = fopen(path ? path : "tests/cufft/answers.tsv", "r");
    if (!file || fscanf(file, "call answer wingbeat") != 0)
        return EXIT_FAILURE;
    size_t count = 0;
    for (row *r = rows; count < MOST && fscanf(file, " %159[^\t] %255[^\t] %255[^\n]", r->call,
                                               r->theirs, r->ours) == 3;
         r = rows + count)
        if (strncmp(r->call, "XtSetGPUs x", 11) != 0)
            tests[count++] =
                (struct CMUnitTest){.name = r->call, .test_func = test_row, .initial_state = r};
    const bool read_all = feof(file) && count > 0;
    fclose(file);
    return !read_all || _cmocka_run_group_tests("answers", tests, count, NULL, NULL);
}

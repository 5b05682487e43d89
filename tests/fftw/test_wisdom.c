/* Wisdom that passes through Wingbeat is not lost, and the real FFTW still reads it. */
#include "support/testing.h"

#include <dlfcn.h>
#include <fftw3.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *fftw;
#define THEIRS(name) ((__typeof__(fftw_##name) *)dlsym(fftw, "fftw_" #name))

#define ENTRY "  (a_solver 0 #x11048 #x11048 #x0 #x00000001 #x00000002 #x00000003 #x00000004)\n"
#define OTHER_BUILD "(fftw-3.3.8 fftw_wisdom #x1 #x2 #x3 #x4\n" ENTRY ")\n"
#define FLOAT_WISDOM "(fftw-3.3.8 fftwf_wisdom #x1 #x2 #x3 #x4\n)\n"

static char path[] = P_tmpdir "/wisdomXXXXXX";
static char *a, *b; /* for 24 points, and for 35 */

static bool fftw_plans(int n, unsigned flags) {
    static _Alignas(64) fftw_complex x[64];
    fftw_plan plan = THEIRS(plan_dft_1d)(n, x, x, FFTW_FORWARD, FFTW_MEASURE | flags);
    THEIRS(destroy_plan)(plan);
    return plan;
}

static char *learn(int n) {
    THEIRS(forget_wisdom)();
    return fftw_plans(n, 0) ? THEIRS(export_wisdom_to_string)() : NULL;
}

static void assert_file_teaches(bool first, bool second) {
    THEIRS(forget_wisdom)();
    assert_true(THEIRS(import_wisdom_from_filename)(path));
    assert_int_equal(fftw_plans(24, FFTW_WISDOM_ONLY), first);
    assert_int_equal(fftw_plans(35, FFTW_WISDOM_ONLY), second);
}

static void assert_wisdom(const char *expected) {
    char *text = fftw_export_wisdom_to_string();
    assert_string_equal(text, expected);
    free(text);
}

static void write_file(const char *text) {
    FILE *file = fopen(path, "w");
    fputs(text, file);
    fclose(file);
}

TEST(imports_are_merged) {
    fftw_forget_wisdom();
    assert_true(fftw_import_wisdom_from_string(a) && fftw_import_wisdom_from_string(a));
    assert_wisdom(a);
    assert_true(fftw_import_wisdom_from_string(b));
    assert_true(fftw_export_wisdom_to_filename(path));
    assert_file_teaches(true, true);
}

TEST(a_file_stays_with_the_fftw_that_wrote_it) {
    fftw_forget_wisdom();
    write_file(a);
    assert_true(fftw_import_wisdom_from_filename(path));
    assert_true(fftw_import_wisdom_from_string(OTHER_BUILD));
    assert_wisdom(OTHER_BUILD);
    assert_true(fftw_export_wisdom_to_filename(path));
    assert_file_teaches(true, false);
}

TEST(with_nothing_imported_a_file_is_left_as_it_is) {
    fftw_forget_wisdom();
    unlink(path);
    assert_false(fftw_import_wisdom_from_filename(path));
    assert_true(fftw_export_wisdom_to_filename(path));
    assert_true(fftw_import_wisdom_from_filename(path));
    write_file(b);
    assert_true(fftw_export_wisdom_to_filename(path));
    assert_file_teaches(false, true);
    assert_false(fftw_export_wisdom_to_filename(P_tmpdir));
}

TEST(a_damaged_text_changes_nothing) {
    fftw_forget_wisdom();
    assert_true(fftw_import_wisdom_from_string(a));
    const char *const bad[] = {"", "wisdom", "()", FLOAT_WISDOM, NULL};
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_false(fftw_import_wisdom_from_string(bad[i]));
    for (size_t i = 0; b[i + 1]; i++) {
        char *text = strdup(b);
        text[i] = '?';
        assert_false(fftw_import_wisdom_from_string(text));
        text[i] = 0;
        assert_false(fftw_import_wisdom_from_string(text));
        free(text);
    }
    assert_wisdom(a);
}

TEST(a_file_may_come_from_an_editor_and_hold_both_precisions) {
    fftw_forget_wisdom();
    write_file("\xef\xbb\xbf\r\n(fftw-3.3.8\tfftw_wisdom #x1 #x2 #x3 #x4\r\n\r\n" ENTRY
               ")" FLOAT_WISDOM);
    FILE *file = fopen(path, "r");
    assert_true(fftw_import_wisdom_from_file(file) && fftwf_import_wisdom_from_file(file));
    fclose(file);
    assert_wisdom(OTHER_BUILD);
}

static void *export_often(void *started) {
    for (int i = 0; i < 200; i++) {
        free(fftw_export_wisdom_to_string());
        *(atomic_bool *)started = true;
    }
    return NULL;
}

TEST(a_fork_during_an_export_leaves_a_child_that_works) {
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    fputs("(fftw-3.3.8 fftw_wisdom #x1 #x2 #x3 #x4\n", file);
    for (int i = 0; i < 5000; i++)
        fprintf(file, "(a_solver %d #x0 #x0 #x0 #x1 #x2 #x3 #x4)\n", i);
    fputs(")", file);
    fclose(file);
    assert_true(fftw_import_wisdom_from_string(text));
    free(text);

    for (int round = 0; round < 10; round++) {
        atomic_bool started = false;
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, export_often, &started), 0);
        while (!started)
            sched_yield();
        if (fork() == 0) {
            alarm(20);
            _exit(!fftw_export_wisdom_to_string());
        }
        int status;
        wait(&status);
        pthread_join(thread, NULL);
        assert_int_equal(status, 0);
    }
}

int main(void) {
    fftw = dlopen(FFTW_PATH, RTLD_NOW | RTLD_DEEPBIND);
    if (!fftw || !(a = learn(24)) || !(b = learn(35)) || close(mkstemp(path)) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(imports_are_merged),
        cmocka_unit_test(a_file_stays_with_the_fftw_that_wrote_it),
        cmocka_unit_test(with_nothing_imported_a_file_is_left_as_it_is),
        cmocka_unit_test(a_damaged_text_changes_nothing),
        cmocka_unit_test(a_file_may_come_from_an_editor_and_hold_both_precisions),
        cmocka_unit_test(a_fork_during_an_export_leaves_a_child_that_works),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failed;
}

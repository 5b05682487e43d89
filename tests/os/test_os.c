/* The allocator, the search for libraries, and the pool's end while it is in use. */
#include "os/impulses.h"
#include "os/os.h"
#include "support/testing.h"

#include <stdatomic.h>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

TEST(a_size_that_overflows_is_refused) {
    const int64_t wraps_to_16 = (INT64_C(1) << 60) + 1;
    assert_null(wb_allocate(wraps_to_16, 16));
    assert_null(wb_allocate(-1, 1));
    assert_null(wb_allocate_aligned(wraps_to_16, 16, 64));
    char *kept = wb_allocate(3, 1);
    assert_null(wb_reallocate(kept, wraps_to_16, 16));
    assert_memory_equal(kept, "\0\0", 3);
    free(kept);
}

TEST(nothing_can_be_allocated) {
    void *plain = wb_allocate(0, 8), *aligned = wb_allocate_aligned(0, 8, 256);
    assert_true(plain && aligned && (uintptr_t)aligned % 256 == 0);
    free(plain);
    wb_free_aligned(aligned);
}

static void transform_often(void *right) {
    for (int i = 0; i < 8; i++)
        *(bool *)right &= transform_impulses(1 << 16, 3);
}

TEST(the_pool_may_end_while_another_thread_transforms) {
    bool right = true;
    wb_host_thread other;
    assert_true(wb_thread_start(&other, transform_often, &right));
    for (int i = 0; i < 8; i++) {
        assert_true(transform_impulses(1 << 16, 2));
        wingbeat_threads_end();
    }
    wb_thread_join(&other);
    assert_true(right);
}

#ifndef _WIN32
TEST(a_library_is_found_once_it_is_loaded) {
    assert_null(wb_library_if_loaded("libBrokenLocale.so.1"));
    assert_null(wb_library_if_loaded("libBrokenLocale.so.1"));
    wb_library_watch watch = {0};
    assert_null(wb_library_like("libBrokenLoc", &watch));
    assert_null(wb_library_like("libBrokenLoc", &watch));
    assert_non_null(wb_library_open("libBrokenLocale.so.1"));
    assert_non_null(wb_library_if_loaded("libBrokenLocale.so.1"));
    assert_non_null(wb_library_like("libBrokenLoc", &watch));
    assert_non_null(wb_library_like("libBrokenLoc", &watch));
}

static void look_for_openmp(void *done) {
    for (wb_cores cores; !atomic_load((atomic_bool *)done);)
        wb_process_cores(&cores);
}

/* The alarm ends a child that has inherited the loader's lock. */
TEST(a_child_of_fork_can_search_the_libraries) {
    setenv("OMP_PLACES", "threads", 1);
    atomic_bool done = false;
    wb_host_thread other;
    assert_true(wb_thread_start(&other, look_for_openmp, &done));
    int status = 0;
    for (int i = 0; i < 100 && status == 0; i++) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(10);
            _exit(wb_library_like("libnone", &(wb_library_watch){0}) != NULL);
        }
        if (child < 0 || waitpid(child, &status, 0) != child)
            status = -1;
    }
    done = true;
    wb_thread_join(&other);
    unsetenv("OMP_PLACES");
    assert_int_equal(status, 0);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_size_that_overflows_is_refused),
        cmocka_unit_test(nothing_can_be_allocated),
#ifndef _WIN32
        cmocka_unit_test(a_library_is_found_once_it_is_loaded),
        cmocka_unit_test(a_child_of_fork_can_search_the_libraries),
#endif
        cmocka_unit_test(the_pool_may_end_while_another_thread_transforms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

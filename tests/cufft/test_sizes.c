/* Where cuFFT needs no work area, a program need bring none. Nothing is compiled or run, so the
 * sizes can be real ones. */
#include "harness.h"

#include <string.h>

static size_t reported_size(const char *text) {
    const trial t = trial_of("%s", text);
    const cudaDataType *type = xt_types[t.precision];
    long long n[WINGBEAT_MAX_RANK], *embed = strstr(text, "columns") ? n : NULL;
    for (int i = 0; i < t.rank; i++)
        n[i] = t.length[1 + i];
    const cufftHandle handle = new_handle();
    size_t size;
    assert_success(cufftXtGetSizeMany(handle, t.rank, n, embed, t.length[0], 1,
                                      type[t.kind == WINGBEAT_R2C], embed, t.length[0], 1,
                                      type[t.kind == WINGBEAT_C2R], t.length[0], &size, type[0]));
    assert_success(cufftDestroy(handle));
    return size;
}

TEST(the_size_is_0_wherever_it_is_in_cufft) {
    FILE *file = fopen(CUFFT_WORK, "r");
    assert_non_null(file);
    int cases = 0;
    for (char line[256]; fgets(line, sizeof line, file);) {
        if (strncmp(line, "0\t", 2) != 0)
            continue;
        line[strcspn(line, "\n")] = '\0';
        if (reported_size(line + 2) > 0)
            fail_msg("%s reports %zu bytes", line + 2, reported_size(line + 2));
        cases++;
    }
    fclose(file);
    assert_true(cases > 100);
}

TEST(a_large_area_is_reported) { assert_true(reported_size("c2c f64 16777259 1") > 64 << 20); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_size_is_0_wherever_it_is_in_cufft),
        cmocka_unit_test(a_large_area_is_reported),
    };
    return device_is_there() ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
}

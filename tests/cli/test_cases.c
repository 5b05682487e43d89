/* Cases as people type and save them, and fresh cases. */
#include "case_list.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* The cases of a file as "family:case;...", or why it is refused. */
static const char *read_bytes(const char *bytes, size_t length) {
    static char result[1024];
    FILE *file = fmemopen((void *)bytes, length, "r"), *out = fmemopen(result, sizeof result, "w");
    case_list list = {0};
    case_text why;
    if (case_list_read(file, &list, &why))
        for (int i = 0; i < list.count; i++)
            fprintf(out, "%s:%s;", list.cases[i].family, case_name(&list.cases[i]).text);
    else
        fputs(why.text, out);
    fclose(out);
    fclose(file);
    free(list.cases);
    return result;
}

static const char *read_text(const char *text) { return read_bytes(text, strlen(text)); }

static void every_form_of_a_file_reads_alike(void **state) {
    (void)state;
    static const char *const forms[] = {
        "family\tcase\n2d\tr2c f32 1080x1920 32\nsingle\tc2c f64 1024 1 inplace\n",
        "\ufefffamily,case\r\n2d,r2c f32 1080x1920 32\r\nsingle,c2c f64 1024 1 inplace\r\n",
        "Family;Case\r2D;R2C F32 1080X1920 32\rSingle;C2C FP64 1024 1 In-Place",
        "My cases, 2 of them\n\nfamily,case,\n,,\n2d,\"r2c f32 1080x1920 32\",\n,,\n"
        "\"single\",\"c2c f64 2^10 inplace\"  # the small one\n",
        "case\tfamily\nr2c f32 1080 x 1920 32\t2d\nc2c\u00a0float64 1024 1 inplace \tsingle\n",
        "kind,precision,shape,batch,layout,family\nr2c,f32,1080\u00d71920,32.0,,2d\n"
        "c2c,f64,1024,1,inplace,single\n",
        "2d  r2c f32 1080*1920 32\nsingle c2c f64 1024 inplace\n",
        "family\tcase\tus\n2d\tr2c f32 1080x1920 32\t1,5\nfamily\tcase\tus\n"
        "single\tc2c f64 1024 1 inplace\t2\n",
        "family,case,us\n2d,r2c f32 1080x1920 32,356.2\nsingle,c2c f64 1024 1 inplace,4\n",
        "Batch size,Shape,Family,Precision,Kind,Note,Placement\n32,1080x1920,2d,float,r2c,a;b,\n"
        ",2**10,single,double,c2c,\"c\td\",inplace\n",
        "# aligned\n2d\t\tr2c\t\tf32\t\t1080x1920\t\t32\t# big\nsingle\tc2c\tf64\t1024\t1\tinplace",
    };
    for (int i = 0; i < COUNT(forms); i++)
        assert_string_equal(read_text(forms[i]),
                            "2d:r2c f32 1080x1920 32;single:c2c f64 1024 1 inplace;");
    assert_string_equal(read_text("conv\tconv f32 64\n"), "conv:conv f32 64 1;");
}

static void a_refusal_names_the_cause(void **state) {
    (void)state;
    static const char *const refusals[][2] = {
        {"c2c f32 1,024 8", "line 1: '1,024' is not a shape"},
        {"c2c f32 64 1,024", "'1,024' is not a batch"},
        {"c2c f32 64 1.024", "'1.024' is not a batch"},
        {"c2c f32 64 1 024", "'024' is not a layout"},
        {"c2c f32 1 024", "'024' is not a batch"},
        {"c2c f32 65\u202f536", "is not a shape"},
        {"r2c f32 1080,1920 32", "'1080,1920' is not a shape"},
        {"c2c,f32,64,#N/A", "'#n/a' is not a batch"},
        {"kind,precision,shape,batch\nc2c,f32,,16", "line 2: the shape is missing"},
        {"kind;precision;shape;batch\nc2c;f32;65 536;", "the shape is '65 536'"},
        {"kind,precision,shape,batch\nc2c,f32,64,1,200", "'200' lies past"},
        {"family,case\npow2,fft 1024\npow2,c2c f32 8", "line 2: there is no case here"},
        {"c2c f32 8 1\n\nc2z f32 8 1", "line 3: 'c2z' is not a kind"},
        {"c2c f33 8 1", "'f33' is not a precision"},
        {"c2c f32", "ends the case too soon"},
        {"c2c f32 0 1", "'0' is not a shape"},
        {"c2c f32 8x 1", "is not a shape"},
        {"c2c f32 8 -1", "'-1' is not a batch"},
        {"c2c f32 8 1 inplace columns", "'columns' comes after the end"},
        {"c2c f32 2x2x2x2x2x2x2x2x2", "more than 8 axes"},
        {"c2c f32 2^20x2^20 2", "past the limit"},
        {"c2c f32 2^99999999999999999999", "past the limit"},
        {"c2c f32 8\nand so on", "line 2: there is no case here"},
        {"family\tcase\n", "no line holds a case"},
    };
    for (int i = 0; i < COUNT(refusals); i++)
        if (!strstr(read_text(refusals[i][0]), refusals[i][1]))
            fail_msg("'%s' gave '%s'", refusals[i][0], read_text(refusals[i][0]));
    assert_non_null(strstr(read_bytes("\xff\xfe"
                                      "c\0002\000",
                                      6),
                           "UTF-16"));
    static char endless[2 * MAX_LINE_BYTES];
    memset(endless, '7', sizeof endless);
    assert_non_null(strstr(read_bytes(endless, sizeof endless), "longer than 4096"));
}

static void fresh_cases_follow_the_seed_and_their_family(void **state) {
    (void)state;
    case_list a = {0}, b = {0}, other = {0};
    case_list_draw(&a, 90, 7, true, NULL);
    case_list_draw(&b, 90, 7, true, NULL);
    case_list_draw(&other, 90, 8, true, "Prime, 3d");
    for (int i = 0; i < 90; i++) {
        assert_string_equal(case_name(&a.cases[i]).text, case_name(&b.cases[i]).text);
        assert_in_range(case_input(&a.cases[i]).bytes, 256 << 20, 600 << 20);
        const fft_case *c = &other.cases[i];
        assert_string_equal(c->family, i % 2 ? "3d" : "prime");
        assert_int_equal(c->rank, i % 2 ? 3 : 1);
        for (int64_t p = 2; c->rank == 1 && p * p <= c->shape[0]; p++)
            assert_true(c->shape[0] % p);
    }
    assert_string_not_equal(case_name(&a.cases[4]).text, case_name(&other.cases[0]).text);
    free(a.cases), free(b.cases), free(other.cases);
}

static void fresh_cases_resemble_those_of_applications(void **state) {
    (void)state;
    case_list listed = {0}, drawn = {0};
    case_text why;
    FILE *file = fopen(APPS_TSV, "r");
    assert_true(file && case_list_read(file, &listed, &why));
    fclose(file);
    assert_int_equal(listed.count, 41);
    case_list_draw(&drawn, 320, 1, true, "apps");
    int real = 0, grids = 0;
    for (const fft_case *c = drawn.cases; c < drawn.cases + drawn.count; c++) {
        real += c->kind != WINGBEAT_C2C;
        grids += c->rank > 1;
        assert_in_range(case_input(c).bytes, 256 << 10, UINT64_C(2) << 30);
    }
    assert_in_range(real, 140, 200);
    assert_in_range(grids, 180, 240);
    for (int i = 0; i < listed.count; i++) {
        case_list_draw(&drawn, 1, 1, true, listed.cases[i].family);
        assert_string_equal(drawn.cases[320 + i].family, listed.cases[i].family);
    }
    free(listed.cases), free(drawn.cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_a_file_reads_alike),
        cmocka_unit_test(a_refusal_names_the_cause),
        cmocka_unit_test(fresh_cases_follow_the_seed_and_their_family),
        cmocka_unit_test(fresh_cases_resemble_those_of_applications),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Links callbacks with the real nvJitLink and NVRTC, which need no GPU. A callback that is inlined
 * leaves no symbol in the result. bench/callbacks runs such kernels on a real GPU. */
#include "gpu/cuda/link.h"
#include "gpu/cuda/toolkit.h"
#include "gpu/print/inline.h"
#include "support/testing.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { ARCHITECTURE = 90, DRIVER_VERSION = 13000 };

#define LOAD "_Z5weighPvyS_S_"
#define STORE "_Z4keepPvydS_S_"
#define LOAD_SOURCE(body)                                                                          \
    "__device__ float2 weigh(void *in, unsigned long long k, void *info, void *shared) {" body "}"
#define STORE_SOURCE                                                                               \
    "__constant__ double limit = 3;"                                                               \
    "__device__ void keep(void *out, unsigned long long k, double x, void *, void *) {"            \
    "    if (x < limit) ((double *)out)[k] = x; }"

#define FOUR(text) text text text text
#define LOAD_SITE(mark, guard)                                                                     \
    WB_CALLBACK_MARK "load f32 2 " mark " %d0 %d1 %d0 0 %f0 %f1\n"                                 \
                     ".param .b64 a; .param .b64 b; .param .align 8 .b8 z[8];\n"                   \
                     "st.param.b64 [a], %d0; st.param.b64 [b], %d1;\n" guard " call (z), " LOAD    \
                     ", (a, b, a, a);\n"                                                           \
                     "ld.param.v2.f32 {%f0, %f1}, [z]; }\n"

/* clang-format off */
static const char kernel[] =
    ".version 7.8\n.target sm_90\n.address_size 64\n"
    ".extern .func (.param .align 8 .b8 z[8]) " LOAD
    "(.param .b64 a, .param .b64 b, .param .b64 c, .param .b64 d);\n"
    ".extern .func " STORE
    "(.param .b64 a, .param .b64 b, .param .f64 x, .param .b64 c, .param .b64 d);\n"
    ".visible .entry kernel(.param .b64 data, .param .b64 offset) {\n"
    ".reg .b64 %d<2>; .reg .f32 %f<2>; .reg .f64 %x; .reg .pred %p;\n"
    "ld.param.b64 %d0, [data]; ld.param.b64 %d1, [offset]; setp.lt.u64 %p, %d1, 9;\n"
    LOAD_SITE("-", "")
    LOAD_SITE("%p", "@%p")
    "bar.sync 0;\n"
    FOUR(FOUR(LOAD_SITE("%p", "@%p") "add.u64 %d1, %d1, 1;\n"))
    "add.f32 %f0, %f0, %f1; cvt.f64.f32 %x, %f0;\n"
    WB_CALLBACK_MARK "store f64 1 - %d0 %d1 %d0 %d0 %x -\n"
    ".param .b64 a; .param .b64 b; .param .f64 x;\n"
    "st.param.b64 [a], %d0; st.param.b64 [b], %d1; st.param.f64 [x], %x;\n"
    "call " STORE ", (a, b, x, a, a); }\n"
    "ret; }\n";
/* clang-format on */

static wb_nvrtc compiler;

/* Bare LTO-IR for an older GPU, as CuPy may pass it. */
static wingbeat_callback compiled(const char *source, const char *symbol) {
    const char *const options[] = {"-arch=compute_80", "-dlto", "-rdc=true"};
    wingbeat_callback callback = {.size = sizeof callback, .symbol = symbol};
    void *program;
    assert_int_equal(compiler.CreateProgram(&program, source, "test.cu", 0, NULL, NULL), 0);
    assert_int_equal(compiler.CompileProgram(program, COUNT(options), options), 0);
    assert_int_equal(compiler.GetLTOIRSize(program, &callback.image_bytes), 0);
    char *image = malloc(callback.image_bytes);
    assert_int_equal(compiler.GetLTOIR(program, image), 0);
    compiler.DestroyProgram(&program);
    callback.image = image;
    return callback;
}

typedef enum outcome { INLINED, CALLED, REFUSED } outcome;

/* Sections come before the table that lists them. */
static outcome link_images(const wingbeat_callback *load, const wingbeat_callback *store) {
    void *cubin;
    if (wb_link_callbacks(ARCHITECTURE, DRIVER_VERSION, kernel, load, store, &cubin) ==
        WINGBEAT_ERROR_LINK)
        return REFUSED;
    const size_t bytes = ((const Elf64_Ehdr *)cubin)->e_shoff;
    assert_non_null(memmem(cubin, bytes, ".text.kernel", strlen(".text.kernel")));
    const bool called = memmem(cubin, bytes, ".text._Z", strlen(".text._Z"));
    free(cubin);
    return called ? CALLED : INLINED;
}

static outcome link_source(const char *load_source) {
    const wingbeat_callback load = compiled(load_source, LOAD),
                            store = compiled(STORE_SOURCE, STORE);
    const outcome found = link_images(&load, &store);
    free((void *)load.image);
    free((void *)store.image);
    return found;
}

TEST(callbacks_are_inlined) {
    assert_int_equal(link_source(LOAD_SOURCE("return ((float2 *)in)[k];")), INLINED);
    /* Branches, a loop, and an array on the stack. */
    assert_int_equal(link_source(LOAD_SOURCE("if (k == 7) return {0, 0};"
                                             "return {sinf(k), *(float *)info};")),
                     INLINED);
}

static int occurrences(const char *text, const char *word) {
    int count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

/* The barrier must stay outside, and threads that skip the run still need what lies within it. */
TEST(a_run_of_guarded_sites_has_one_branch) {
    wb_text module = {0};
    assert_true(wb_print_inlined(&module, kernel,
                                 ".visible .entry wingbeat_load() { loading; }"
                                 ".visible .entry wingbeat_store() { storing; }"));
    assert_int_equal(occurrences(module.data, "loading"), 18);
    assert_int_equal(occurrences(module.data, "@!%p bra"), 2);
    assert_int_equal(occurrences(module.data, "bar.sync"), 1);
    const char *skipping = strstr(module.data, "$wingbeat_idle:");
    assert_int_equal(occurrences(skipping, "loading"), 0);
    assert_int_equal(occurrences(skipping, "add.u64"), 16);
    wb_text_free(&module);
}

TEST(what_cannot_be_copied_is_called) {
    assert_int_equal(link_source(LOAD_SOURCE("__shared__ volatile float seen[32]; seen[k] = 1;"
                                             "return {seen[k ^ 1], 0};")),
                     CALLED);
}

TEST(faults_in_an_image_are_explained) {
    assert_int_equal(link_source("__device__ int other() { return 1; }"), REFUSED);
    assert_non_null(strstr(wingbeat_last_error(), LOAD));

    static const char text[] = "This is a sentence, and no LTO-IR.";
    const wingbeat_callback bad = {.image = text, .image_bytes = sizeof text, .symbol = LOAD};
    assert_int_equal(link_images(&bad, &bad), REFUSED);
    assert_non_null(strstr(wingbeat_last_error(), "image"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(callbacks_are_inlined),
                                       cmocka_unit_test(a_run_of_guarded_sites_has_one_branch),
                                       cmocka_unit_test(what_cannot_be_copied_is_called),
                                       cmocka_unit_test(faults_in_an_image_are_explained)};
    wb_nvjitlink linker;
    if (!wb_open_nvjitlink(&linker, DRIVER_VERSION / 1000) ||
        !wb_open_nvrtc(&compiler, linker.major))
        return 77;
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Links callbacks into real kernels with the real nvJitLink and NVRTC, which need no GPU. The log
 * says what became of them. tests/frameworks and bench/callbacks run such kernels on a GPU. */
#include "api/backends.h"
#include "gpu/cuda/link.h"
#include "gpu/cuda/toolkit.h"
#include "gpu/guest.h"
#include "support/testing.h"
#include "support/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DRIVER_VERSION = 13000 };

#define PARAMETERS "void *data, unsigned long long k, "
#define LOAD(type, body)                                                                           \
    "extern \"C\" __device__ " type " load(" PARAMETERS "void *info, void *shared) {" body "}"
#define STORE(result, element, body)                                                               \
    "extern \"C\" __device__ " result " store(" PARAMETERS element ", void *info, void *) {" body  \
    "}"

#define PLAIN_LOAD(type) LOAD(type, "return ((" type " *)data)[k];")
#define PLAIN_STORE(type) STORE("void", type " z", "((" type " *)data)[k] = z;")

/* Numba, which compiles nvmath-python's callbacks, aligns a complex number like its parts, passes
 * these one by one, and always returns something. */
#define NUMBA_LOAD(real, first)                                                                    \
    "struct pair { " real " x, y; };" LOAD("pair", first "return ((pair *)data)[k];")
#define NUMBA_STORE(real, first)                                                                   \
    STORE("void *", real " x, " real " y",                                                         \
          first "((" real " *)data)[2 * k] = x; ((" real " *)data)[2 * k + 1] = y; return 0;")

/* Too long to copy, and with more values alive than a small kernel has registers. */
#define GREEDY                                                                                     \
    "volatile double *v = (double *)info; double w[40];"                                           \
    "_Pragma(\"unroll\") for (int i = 0; i < 40; i++) w[i] = v[i];"                                \
    "_Pragma(\"unroll\") for (int i = 0; i < 600; i++) v[i] = w[i % 40];"

static wb_nvjitlink linker;
static wb_nvrtc compiler;
static char entries[4096];

/* Bare LTO-IR for an older GPU, as CuPy may pass it. */
static wingbeat_callback compiled(const char *source, const char *symbol) {
    const char *const options[] = {"-arch=compute_80", "-dlto", "-rdc=true", "-lineinfo"};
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

static wingbeat_status link_kernel(wb_gpu *gpu, const wb_source *source, wb_module *module) {
    (void)module;
    void *cubin = NULL;
    const wingbeat_status status =
        source->load || source->store
            ? wb_link_callbacks(&gpu->machine, DRIVER_VERSION, source, &cubin)
            : WINGBEAT_OK;
    free(cubin);
    return status;
}

static guest gpu;

static void use_machine(const char *name) {
    wb_machine machine;
    const wb_backend *backend;
    assert_ok(wb_named_machine(name, &machine, &backend));
    assert_ok(
        guest_open(&gpu, WINGBEAT_DEVICE_CPU, &machine, (wb_kernel_calls){.load = link_kernel}));
}

/* Leaves the log in `entries`. */
static wingbeat_status plan_with(const char *text, const wingbeat_callback *load,
                                 const wingbeat_callback *store) {
    trial t;
    assert_true(trial_parse(text, &t));
    wingbeat_problem problem = trial_problem(&t);
    problem.flags |= WINGBEAT_ONLY_OUT_OF_PLACE;
    problem.load = load;
    problem.store = store;

    FILE *log = tmpfile();
    const int before = dup(STDERR_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    wingbeat_plan *plan;
    const wingbeat_status status = guest_plan(&gpu, &problem, 0, &plan);
    dup2(before, STDERR_FILENO);
    close(before);
    rewind(log);
    entries[fread(entries, 1, sizeof entries - 1, log)] = '\0';
    fclose(log);
    if (status == WINGBEAT_OK)
        wingbeat_plan_destroy(plan);
    return status;
}

static wingbeat_status plan_from(const char *text, const char *load, const char *store) {
    const wingbeat_callback both[] = {compiled(load, "load"), compiled(store, "store")};
    const wingbeat_status status = plan_with(text, &both[0], &both[1]);
    free((void *)both[0].image);
    free((void *)both[1].image);
    return status;
}

static void expect(const char *text, const char *load, const char *store, const char *load_is,
                   const char *store_is) {
    char wanted[2][128];
    snprintf(wanted[0], sizeof *wanted, "callback load is %s", load_is);
    snprintf(wanted[1], sizeof *wanted, "callback store is %s", store_is);
    if (plan_from(text, load, store) != WINGBEAT_OK || !strstr(entries, wanted[0]) ||
        !strstr(entries, wanted[1]))
        fail_msg("%s with\n%s\n%s\nlogs\n%s", text, load, store, entries);
}

static void expect_inlined(const char *text, const char *load, const char *store) {
    expect(text, load, store, "inlined", "inlined");
}

TEST(callbacks_are_inlined) {
    use_machine("h100");
    expect_inlined("r2c f64 16 3", PLAIN_LOAD("double"), PLAIN_STORE("double2"));
    /* Branches, a loop, an array on the stack, a call, and a byte of the offset. */
    expect_inlined(
        "c2r f32 6 3",
        LOAD("float2", "if (k == 7) return {0, 0}; return {sinf(k), (float)sin(k + 0.)};"),
        STORE("void", "float x", "if (x < 3) ((float *)data)[(k >> 8) & 255] = x;"));
    expect_inlined("r2c f16 8 3", "struct half { short bits; };" PLAIN_LOAD("half"),
                   PLAIN_STORE("short2"));
}

/* As in CuPy's examples, which serve both kinds of callback. */
TEST(an_image_may_hold_more_than_its_callback) {
    use_machine("h100");
    expect_inlined("c2c f32 8 3", PLAIN_LOAD("float2") "__device__ auto d_loadCallbackPtr = load;",
                   "__device__ float tile[4]; __constant__ int arguments = 3;" STORE(
                       "void", "float2 z", "tile[arguments] += z.x; *(float *)data = tile[k];"));
}

/* Blackwell has another compiler, whose PTX has other habits. */
TEST(numbas_callbacks_are_inlined) {
    use_machine("h100");
    expect_inlined("c2c f32 8 3", NUMBA_LOAD("float", ""), NUMBA_STORE("float", ""));
    use_machine(linker.major >= 13 ? "b200" : "a100");
    expect_inlined("c2c f64 4 3", NUMBA_LOAD("double", ""), NUMBA_STORE("double", ""));
    expect_inlined("c2c f32 4 3", PLAIN_LOAD("float2"), PLAIN_STORE("float2"));
}

TEST(what_cannot_be_copied_is_called) {
    use_machine("h100");
    expect("c2c f64 1 4637", NUMBA_LOAD("double", GREEDY), NUMBA_STORE("double", GREEDY),
           "called, not inlined: it is long", "called, not inlined: it is long");
    expect("c2c f32 2 3",
           LOAD("float2", "__shared__ volatile float s[32]; s[k] = 1; return {s[k ^ 1], 0};"),
           PLAIN_STORE("float2"), "called, not inlined: it declares shared memory", "inlined");
}

static bool hides_nvrtc;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives these names */
bool __real_wb_open_nvrtc(wb_nvrtc *found, int major);
bool __wrap_wb_open_nvrtc(wb_nvrtc *found, int major);
bool __wrap_wb_open_nvrtc(wb_nvrtc *found, int major) {
    return !hides_nvrtc && __real_wb_open_nvrtc(found, major);
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST(without_nvrtc_all_are_called) {
    const char *called = "called, not inlined: no libnvrtc";
    use_machine("h100");
    hides_nvrtc = true;
    expect("c2c f32 1 2039", PLAIN_LOAD("float2"), NUMBA_STORE("float", GREEDY), called, called);
    expect("c2c f64 2 3", NUMBA_LOAD("double", ""), PLAIN_STORE("double2"), called, called);
    hides_nvrtc = false;
}

TEST(faults_in_an_image_are_explained) {
    use_machine("h100");
    assert_int_equal(
        plan_from("c2c f32 2 1", "__device__ int other() { return 1; }", PLAIN_STORE("float2")),
        WINGBEAT_ERROR_LINK);
    assert_non_null(strstr(wingbeat_last_error(), "defines its symbol"));
    assert_int_equal(plan_from("c2c f32 2 1", PLAIN_LOAD("double2"), PLAIN_STORE("float2")),
                     WINGBEAT_ERROR_LINK);
    assert_non_null(strstr(wingbeat_last_error(), "does not return"));

    static const char text[] = "This is a sentence, and no LTO-IR.";
    const wingbeat_callback bad = {sizeof bad, NULL, text, sizeof text, "load", NULL};
    assert_int_equal(plan_with("c2c f32 2 1", &bad, NULL), WINGBEAT_ERROR_LINK);
    assert_non_null(strstr(wingbeat_last_error(), "image"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(callbacks_are_inlined),
                                       cmocka_unit_test(an_image_may_hold_more_than_its_callback),
                                       cmocka_unit_test(numbas_callbacks_are_inlined),
                                       cmocka_unit_test(what_cannot_be_copied_is_called),
                                       cmocka_unit_test(without_nvrtc_all_are_called),
                                       cmocka_unit_test(faults_in_an_image_are_explained)};
    setenv("WINGBEAT_LOG", "plan", 1);
    if (!wb_open_nvjitlink(&linker, DRIVER_VERSION / 1000) ||
        !wb_open_nvrtc(&compiler, linker.major))
        return 77;
    return cmocka_run_group_tests(tests, NULL, NULL);
}

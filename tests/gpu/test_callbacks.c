/* On each route, a callback is called exactly once for each element, with its own pointers. */
#include "gpu/cuda/backend.h"
#include "gpu/guest.h"
#include "gpu/print/ptx.h"
#include "gpu/variant.h"
#include "support/view.h"

#include <stdlib.h>
#include <string.h>

enum { SHARED_BYTES = WINGBEAT_MAX_CALLBACK_SHARED_BYTES };

/* A callback's info. */
typedef struct tally {
    size_t element_bytes, count;
    unsigned char *calls; /* by offset */
    int64_t strays;       /* calls with an offset outside the array, or without shared memory */
} tally;

static bool note(tally *t, size_t offset, char *shared) {
    const bool good = offset < t->count && shared;
    t->strays += !good;
    if (good) {
        t->calls[offset]++;
        shared[0] = shared[SHARED_BYTES - 1] = 0x7f; /* which spoils the tile, if they overlap */
    }
    return good;
}

static void load(void *data, size_t offset, void *value, void *info, void *shared) {
    const size_t bytes = ((tally *)info)->element_bytes;
    if (note(info, offset, shared))
        memcpy(value, (char *)data + offset * bytes, bytes);
}

static void store(void *data, size_t offset, void *value, void *info, void *shared) {
    const size_t bytes = ((tally *)info)->element_bytes;
    if (note(info, offset, shared))
        memcpy((char *)data + offset * bytes, value, bytes);
}

static wingbeat_status execute_with_shared(const void *plan, const wingbeat_call *call) {
    wingbeat_call with_shared = *call;
    with_shared.callback_shared_bytes = SHARED_BYTES;
    return wingbeat_execute(plan, &with_shared);
}

/* The harness runs a plan twice. */
static bool was_called_once_a_run(const view *v, tally *t) {
    bool good = t->strays == 0;
    for (cursor c = view_start(v); !c.done; view_next(v, &c))
        if (c.part == 0)
            t->calls[(c.byte - v->origin) / v->element_bytes] -= 2;
    for (size_t i = 0; i < t->count; i++)
        good &= t->calls[i] == 0;
    return good;
}

/* ---- Inlining: functions in PTX, which call those above and are copied into the kernels -------
 */

static wb_convention convention;
static int runs; /* of callbacks under one branch, in all kernels so far */

static void print_function(wb_text *text, const wb_ptx_function *f) {
    const int bits = 8 * f->real_bytes, bytes = f->parts * f->real_bytes;
    const bool split = f->stores && f->parts > 1 && convention == WB_AS_NUMBA;
    if (!f->stores)
        wb_print(text, ".func (.param .align 2 .b8 result[%d]) f0(.param .b64 a, .param .b64 b, ",
                 bytes);
    else if (split)
        wb_print(text,
                 ".func (.param .b64 result) f1(.param .b64 a, .param .b64 b, .param .b%d z, "
                 ".param .b%d y, ",
                 bits, bits);
    else
        wb_print(text, ".func f1(.param .b64 a, .param .b64 b, .param .align 2 .b8 z[%d], ", bytes);
    wb_print(text,
             ".param .b64 c, .param .b64 d) {\n"
             "// Its registers hide the kernel's. Nothing in a comment counts: ret; }\n"
             ".reg .b64 %%a<4>; .reg .b%d %%f<2>; .param .align 16 .b8 value[16];\n",
             bits);
    for (int i = 0; i < 4; i++)
        wb_print(text, "ld.param.u64 %%a%d, [%c]; .param .b64 to%c; st.param.b64 [to%c], %%a%d;\n",
                 i, 'a' + i, 'a' + i, 'a' + i, i);
    for (int k = 0; f->stores && k < f->parts; k++)
        wb_print(text, "ld.param.b%d %%f%d, [%c+%d]; st.param.b%d [value+%d], %%f%d;\n", bits, k,
                 split && k ? 'y' : 'z', split ? 0 : k * bits / 8, bits, k * bits / 8, k);
    if (f->stores)
        wb_print(text, "call store, (toa, tob, value, toc, tod);\n%s",
                 split ? "st.param.b64 [result], 0;\n" : "");
    else if (f->parts > 1)
        wb_print(
            text,
            "call (value), load, (toa, tob, toc, tod); ld.param.v2.b%d {%%f0, %%f1}, [value];\n"
            "st.param.v2.b%d [result+0], {%%f0, %%f1};\n",
            bits, bits);
    else
        wb_print(text,
                 "call (value), load, (toa, tob, toc, tod); ld.param.b%d %%f0, [value];\n"
                 "st.param.b%d [result], %%f0;\n",
                 bits, bits);
    wb_print(text, "ret; trap;\n}\n");
}

static wingbeat_status load_inlined(wb_gpu *gpu, const wb_source *source, wb_module *module) {
    wb_ptx_callbacks callbacks;
    wb_ptx_function *functions = callbacks.functions;
    wb_text definitions = {0}, ptx = {0};
    wb_find_callbacks(&source->ir, (const char *[]){"f0", "f1"}, &callbacks);
    wb_print(&definitions, ".version 8.0\n.target sm_90\n.address_size 64\n");
    for (wb_ptx_function *f = functions; f < functions + WB_CALLBACKS; f++) {
        const char *obstacle = NULL;
        if (f->symbol)
            print_function(&definitions, f);
        if (f->symbol &&
            (wb_read_function(definitions.data, f, &obstacle) != WB_FUNCTION_READ || obstacle))
            return wb_fail(WINGBEAT_ERROR_LINK, "%s cannot be inlined", f->symbol);
    }
    callbacks.module = definitions.data;
    wb_print_ptx_with(&source->ir, &source->signature, gpu->machine.architecture, &callbacks, &ptx);
    runs += strstr(ptx.data, "$idle") != NULL;
    const wingbeat_status status =
        wb_cuda_load_image(host_of(gpu), source->signature.carveout, ptx.data, module);
    wb_text_free(&functions[0].body);
    wb_text_free(&functions[1].body);
    wb_text_free(&definitions);
    wb_text_free(&ptx);
    return status;
}

static wingbeat_plan *inlined_plan(const wingbeat_problem *problem, uint64_t seed) {
    static guest gpu;
    wingbeat_plan *plan;
    assert_ok(guest_open(&gpu, problem->device, machine_of(problem->device),
                         (wb_kernel_calls){.load = load_inlined}));
    if (guest_plan(&gpu, problem, seed, &plan) != WINGBEAT_OK)
        fail_msg("%s", wingbeat_last_error());
    return plan;
}

/* ---- Routes ---------------------------------------------------------------------------------- */

typedef wingbeat_plan *planner(const wingbeat_problem *problem, uint64_t seed);

static void check(const char *text, unsigned traits, unsigned sides, planner *make_plan) {
    const trial t = gpu_trial("%s", text);
    view views[SIDES];
    tally tallies[SIDES];
    wingbeat_callback callbacks[SIDES];
    for (int side = INPUT; side < SIDES; side++) {
        views[side] = view_of(&t, side, t.placement == IN_PLACE);
        const view *v = &views[side];
        const size_t count = (size_t)(v->high / v->element_bytes);
        tallies[side] = (tally){(size_t)v->element_bytes, count, calloc(count, 1), 0};
        callbacks[side] = (wingbeat_callback){.size = sizeof *callbacks,
                                              .image = STANDIN_IMAGE,
                                              .image_bytes = sizeof STANDIN_IMAGE,
                                              .symbol = side == INPUT ? "load" : "store",
                                              .info = &tallies[side]};
    }
    wingbeat_problem problem = trial_problem(&t);
    problem.load = sides >> INPUT & 1 ? &callbacks[INPUT] : NULL;
    problem.store = sides >> OUTPUT & 1 ? &callbacks[OUTPUT] : NULL;
    wingbeat_plan *plan = make_plan(&problem, seed_with(&problem, traits));
    const verdict v = verify_with(&t, execute_with_shared, plan, plan->work_size);
    expect_of(&t, plan, v.passed, "%s", v.message);
    for (int side = INPUT; side < SIDES; side++) {
        expect_of(&t, plan,
                  !(sides >> side & 1) || was_called_once_a_run(&views[side], &tallies[side]),
                  "%s is not called once for each element", callbacks[side].symbol);
        free(tallies[side].calls);
    }
    wingbeat_plan_destroy(plan);
}

static const struct {
    const char *text;
    unsigned traits;
} rows[] = {
    {"c2c f32 120 7", ONE_PASS},
    {"c2c f64 8x12 5 inplace", ONE_PASS | AXES},
    {"c2c f16 60 13 columns", ONE_PASS},
    {"r2c f32 256 5", ONE_PASS | FOLD},
    {"c2r f32 256 5", ONE_PASS | FOLD},
    {"c2r f64 105 5 inplace", ONE_PASS | FOLD},
    {"c2c f32 127 3", ONE_PASS | CHIRP},
    {"r2c f32 127 3", ONE_PASS | CHIRP},
    {"c2r f64 166 3", ONE_PASS | CHIRP},
    {"c2c f32 4096 1", APART | CUT},
    {"r2c f32 9000 1", APART | CUT | FOLD},
    {"c2r f32 9000 1", APART | CUT | FOLD},
    {"r2c f32 256x200 1", APART | CUT_AXIS | FOLD},
    {"c2c f32 166 200", ONE_PASS | PAIRED},
    {"c2c f32 2003 1", CUT | CHIRP},
    {"c2c f32 50x70 1", SEGMENTS},
    {"c2c f32 4096 12", FUSED | CUT},
    {"c2r f32 80x90 12", FUSED | FOLD},
    {"filter f32 200 3 in_count=90 out_first=5 out_count=70", TURN},
};

TEST(each_element_meets_its_callback_once) {
    for (size_t i = 0; i < COUNT(rows); i++)
        for (unsigned sides = 1; sides < 1U << SIDES; sides++)
            check(rows[i].text, rows[i].traits, sides, variant_plan);
}

TEST(so_it_does_where_that_is_inlined) {
    for (size_t i = 0; i < COUNT(rows); i++) {
        convention = i % 2 ? WB_AS_CPP : WB_AS_NUMBA;
        check(rows[i].text, rows[i].traits, 1U << INPUT | 1U << OUTPUT, inlined_plan);
    }
    assert_true(runs > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_element_meets_its_callback_once),
                                       cmocka_unit_test(so_it_does_where_that_is_inlined)};
    if (!on_standin())
        return 77;
    standin_define("load", load);
    standin_define("store", store);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* An interpreted plan is right, and gives the bits of the compiled one. */
#include "gpu/variant.h"

#include <stdlib.h>

enum { MOST_CALLS = 8 };

/* verify_with makes the same calls each time. The first round takes down what the compiled plan
 * leaves, and in the second the interpreted one must leave the same. */
typedef struct comparison {
    const wingbeat_plan *compiled, *interpreted;
    wb_digest outputs[MOST_CALLS];
    int calls, differences;
} comparison;

static void digest_array(wb_digest *digest, const wb_footprint *footprint, const char *array) {
    const size_t bytes = (size_t)(footprint->high - footprint->low);
    void *host = malloc(bytes);
    assert_ok(wingbeat_copy(WINGBEAT_DEVICE_CUDA, host, array + footprint->low, bytes, NULL));
    assert_ok(wingbeat_synchronize(WINGBEAT_DEVICE_CUDA, NULL));
    wb_digest_bytes(digest, host, bytes);
    free(host);
}

/* The stand-in is slow to interpret an interpreter, so it does that once in each placement. */
static wingbeat_status execute_and_compare(const void *subject, const wingbeat_call *call) {
    comparison *c = (comparison *)subject;
    const wingbeat_plan *plan = c->compiled;
    const int number = c->calls++;
    assert_true(number < MOST_CALLS);
    if (c->interpreted && (on_real_gpu() || number < plan->runs_in_place + plan->runs_out_of_place))
        plan = c->interpreted;
    WB_TRY(wingbeat_execute(plan, call));
    WB_TRY(wingbeat_synchronize(WINGBEAT_DEVICE_CUDA, NULL));
    const wb_footprint *footprint =
        &plan->footprints[WB_OUTPUT_FOOTPRINT][call->input == call->output];
    wb_digest output = {0};
    digest_array(&output, footprint, call->output);
    if (call->output_imaginary)
        digest_array(&output, footprint, call->output_imaginary);
    c->differences += c->interpreted && !wb_same_digest(output, c->outputs[number]);
    c->outputs[number] = output;
    return WINGBEAT_OK;
}

static bool interprets_all(const wingbeat_plan *plan) {
    bool all = inside_of(plan)->use.interprets;
    for (const wb_placement *p = inside_of(plan)->placements; p < inside_of(plan)->placements + 2;
         p++)
        for (int i = 0; p->launches && i < p->route.pass_count; i++)
            all = all && !p->launches[i].kernel;
    return all;
}

/* Returns whether every launch was interpreted. */
static bool compare(const trial *t, uint64_t seed) {
    const wingbeat_problem problem = trial_problem(t);
    wingbeat_plan *compiled = variant_plan(&problem, seed);
    wingbeat_plan *interpreted = variant_plan_as(WB_KERNELS_INTERPRETED, &problem, seed);
    comparison c = {.compiled = compiled};
    for (int round = 0; round < 2; round++) {
        const verdict v = verify_with(t, execute_and_compare, &c, compiled->work_size);
        expect_of(t, compiled, v.passed, "seed %ju, %s: %s", (uintmax_t)seed,
                  round ? "interpreted" : "compiled", v.message);
        c.interpreted = interpreted;
        c.calls = 0;
    }
    expect_of(t, compiled, !c.differences, "seed %ju: the interpreter gives other bits",
              (uintmax_t)seed);
    const bool all = interprets_all(interpreted);
    wingbeat_plan_destroy(compiled);
    wingbeat_plan_destroy(interpreted);
    return all;
}

static void compare_route(const char *text, unsigned traits) {
    const trial t = gpu_trial("%s", text);
    const wingbeat_problem problem = trial_problem(&t);
    expect_of(&t, NULL, compare(&t, seed_with(&problem, traits)), "a kernel was compiled");
}

/* Full blocks, full clusters and many blocks that wait for each other. */
TEST(the_routes_of_a_whole_gpu) {
    static const char *const cases[] = {"r2c f32 158x237 48", "c2r f32 250x250 48",
                                        "c2c f32 16384 140",  "c2c f32 512x512 40 inplace",
                                        "r2c f32 131071 1",   "c2c f64 4096 300"};
    if (!on_real_gpu())
        skip();
    for (size_t i = 0; i < COUNT(cases); i++)
        compare_route(cases[i], 0);
}

TEST(routes) {
    if (on_real_gpu())
        pretend_tiny(machine_of(WINGBEAT_DEVICE_CUDA));
    compare_route("c2c f32 60 5 both", ONE_PASS);
    compare_route("c2c f32 79 40", ONE_PASS | PRIME);
    compare_route("c2c f64 43 9", ONE_PASS | PRIME);
    compare_route("r2c f32 211 40", ONE_PASS | RADER);
    compare_route("c2r f32 2018 1", APART | CUT | CHIRP);
    compare_route("r2c f32 50x64 14", ONE_LAUNCH | FUSED | FOLD);
    compare_route("c2c f32 2048 15 inplace", ONE_LAUNCH | FUSED | CUT | RING);
    compare_route("c2c f32 3x4096 1", APART | CUT_AXIS);
    compare_route("c2c f64 47 51", ONE_PASS | PAIRED);
    compare_route("c2c f32 508 5", ONE_PASS | PAIRED); /* more inputs than registers */
    compare_route("c2c f16 256 3", ONE_PASS);
    compare_route("c2r f16 30 3", ONE_PASS);
    if (machine_of(WINGBEAT_DEVICE_CUDA)->largest_cluster > 1) {
        compare_route("c2c f32 1536 3", ONE_PASS | CLUSTER);
        compare_route("c2r f64 32x45 3", ONE_PASS | CLUSTER | FOLD);
    }
}

/* TRIALS in the environment makes this a long sweep. */
TEST(random_problems_by_random_routes) {
    const char *asked = getenv("TRIALS");
    const long count = asked ? strtol(asked, NULL, 10) : on_real_gpu() ? 30 : 100;
    long interpreted = 0;
    for (uint64_t seed = 1; seed <= (uint64_t)count; seed++) {
        const trial t = random_gpu_trial(seed, 1 << 12);
        interpreted += compare(&t, seed % 2 ? WB_ANCHORED + seed : seed);
    }
    assert_true(interpreted >= count * 3 / 4);
}

/* ---- What it must refuse --------------------------------------------------------------------- */

static const char *refusal_of(wb_node node, int values) {
    wb_ir ir = {0};
    const wb_value address = wb_input(&ir, WB_I64, 0), first = ir.count;
    for (int i = 0; i < values; i++)
        wb_emit(&ir, (wb_node){WB_OP_LOAD, WB_F32, .arguments = {address}});
    for (int i = 0; i < values; i++) {
        node.arguments[0] = address;
        node.arguments[2] = first + i;
        wb_emit(&ir, node);
    }
    wb_ir_sweep(&ir);
    wb_bytecode bytecode = {0};
    const char *refusal = wb_encode(&ir, &(wb_signature){.cluster = 1}, UINT64_MAX, &bytecode);
    assert_int_equal(bytecode.count == 0, refusal != NULL);
    free(bytecode.list);
    wb_ir_free(&ir);
    return refusal;
}

TEST(what_the_encoder_does_not_know_it_refuses) {
    const wb_node store = {.op = WB_OP_STORE, .type = WB_F32};
    assert_null(refusal_of(store, WB_BYTECODE_REGISTERS - 2));
    assert_non_null(refusal_of(store, WB_BYTECODE_REGISTERS - 1));
    assert_non_null(refusal_of((wb_node){.op = WB_OP_CALL_STORE, .type = WB_F32}, 1));
    assert_non_null(refusal_of((wb_node){.op = (wb_op)63, .type = WB_F32}, 1));
    assert_non_null(refusal_of((wb_node){WB_OP_STORE, WB_F32, .space = (wb_space)15}, 1));
    assert_non_null(refusal_of((wb_node){WB_OP_STORE, WB_F32, .arguments = {[3] = 1}}, 1));
    assert_non_null(refusal_of((wb_node){WB_OP_STORE, WB_F32, .arguments = {[5] = 1}}, 1));
    assert_non_null(refusal_of((wb_node){WB_OP_AWAIT, .integer = 4}, 1));
}

/* An argument picks tests by a pattern, as in 'random*'. */
int main(int argc, char **argv) {
    if (wingbeat_gpu_count() == 0)
        return 77;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_routes_of_a_whole_gpu),
        cmocka_unit_test(routes),
        cmocka_unit_test(random_problems_by_random_routes),
        cmocka_unit_test(what_the_encoder_does_not_know_it_refuses),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

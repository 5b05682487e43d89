/* What depends on the real driver and on real concurrency. It runs on the stand-in too.
 *
 * Blocks of a fused launch wait for one another, so they must make progress however few of them the
 * GPU admits beside other work. A hang ends the test by its alarm. */
#include "gpu/cuda/driver.h"
#include "gpu/print/ptx.h"
#include "gpu/variant.h"
#include "support/rig.h"

#include <unistd.h>

#define assert_cuda(call) assert_int_equal(call, WB_CU_SUCCESS)

enum { PATIENCE_SECONDS = 120, CROWD_THREADS = 256 };

static bool real;

static void *new_stream(void) {
    void *stream;
    assert_cuda(wb_cuda.cuStreamCreate(&stream, WB_CU_STREAM_NON_BLOCKING));
    return stream;
}

/* ---- Lanes: a stream on which one plan runs again and again ---------------------------------- */

typedef struct lane {
    rig rig;
    void *stream, *input; /* a copy that no execution touches */
    wingbeat_call call;
} lane;

/* Leaves the result of a run that had the GPU to itself as the one to expect. */
static void open_lane(lane *l, const trial *t, const wingbeat_plan *plan) {
    char text[TRIAL_TEXT_BYTES];
    trial_print(t, text);
    assert_ok(rig_open(&l->rig, text, plan));
    const view *in = &l->rig.views[INPUT], *out = &l->rig.views[OUTPUT];
    assert_ok(wingbeat_malloc(t->device, in->arena->bytes, &l->input));
    assert_ok(wingbeat_copy(t->device, l->input, in->arena->expected, in->arena->bytes, NULL));
    assert_ok(rig_run(&l->rig));
    arena_excuse(out->arena, 0, out->arena->bytes);
    l->stream = new_stream();
    l->call = (wingbeat_call){sizeof l->call, view_pointer(in, 0), view_pointer(out, 0),
                              l->rig.work.memory, .stream = l->stream};
}

static void close_lane(lane *l) {
    assert_cuda(wb_cuda.cuStreamDestroy(l->stream));
    assert_ok(wingbeat_free(WINGBEAT_DEVICE_CUDA, l->input));
    rig_close(&l->rig);
}

static void spoil(const lane *l, const arena *a) {
    assert_cuda(wb_cuda.cuMemsetD32Async((char *)a->memory + ARENA_GUARD, UINT32_MAX,
                                         (a->bytes - 2 * (size_t)ARENA_GUARD) / 4, l->stream));
}

/* A block that read too early would otherwise find the right numbers, from the run before. */
static void queue_run(const lane *l) {
    const arena *in = l->rig.views[INPUT].arena;
    spoil(l, &l->rig.work);
    spoil(l, l->rig.views[OUTPUT].arena);
    assert_cuda(wb_cuda.cuMemcpyAsync(in->memory, l->input, in->bytes, l->stream));
    assert_ok(wingbeat_execute(l->rig.plan, &l->call));
}

static void check_lane(const lane *l) {
    const arena *out = l->rig.views[OUTPUT].arena;
    assert_cuda(wb_cuda.cuStreamSynchronize(l->stream));
    assert_ok(arena_download(out));
    expect_of(&l->rig.trial, l->rig.plan, arena_damage(out) < 0,
              "the result differs from that of a run on its own");
}

/* ---- The crowd: kernels that hold a multiprocessor's resources for uneven times -------------- */

static const char crowd_ptx[] =
    ".version 7.8\n.target sm_70\n.address_size 64\n"
    ".visible .entry " WB_KERNEL_NAME "(.param .align 8 .b8 arguments[8]) {\n"
    ".reg .pred %p; .reg .b32 %left, %block;\n"
    "ld.param.u32 %left, [arguments]; mov.u32 %block, %ctaid.x;\n"
    "and.b32 %block, %block, 7; mul.lo.u32 %left, %left, %block; bra test;\n"
    "turn: bar.sync 0; sub.u32 %left, %left, 1;\n"
    "test: setp.ne.u32 %p, %left, 0; @%p bra turn;\n"
    "ret; }\n";

static void queue_crowd(void *crowd, void *stream, rng *r) {
    const wb_machine *machine = machine_of(WINGBEAT_DEVICE_CUDA);
    uint64_t turns = (uint64_t)rng_range(r, 1, real ? 4000 : 4);
    const wb_grid grid = {.blocks = (unsigned)rng_range(r, 1, 3L * machine->processors),
                          .threads = CROWD_THREADS << rng_range(r, 0, 2),
                          .shared_bytes = (unsigned)rng_range(r, 0, machine->shared_per_block)};
    assert_cuda(DRIVER(cuLaunchKernel)(crowd, grid.blocks, 1, 1, grid.threads, 1, 1,
                                       grid.shared_bytes, stream, (void *[]){&turns}, NULL));
}

/* ---- Tests ----------------------------------------------------------------------------------- */

/* Each with a shape for the stand-in's tiny GPU and one for a real one. */
static const struct job {
    const char *type, *shapes[2], *layout;
    unsigned traits;
} jobs[] = {
    {"c2c f32", {"48x64 7", "512x512 19"}, "", FUSED | IN_ARRAY},
    {"c2c f32", {"2048 15", "65536 111"}, "inplace", FUSED | RING},
    {"c2r f64", {"40x60 13", "360x480 43"}, "", FUSED | RING},
    {"c2c f32", {"1009 13", "30011 150"}, "", FUSED | PHASES},
    {"c2c f32", {"2x36x40 1", "64x96x80 1"}, "", APART},
};

static wingbeat_plan *plan_job(const struct job *job, trial *t) {
    *t = gpu_trial("%s %s %s", job->type, job->shapes[real], job->layout);
    const wingbeat_problem problem = trial_problem(t);
    return variant_plan(&problem, seed_with(&problem, job->traits));
}

TEST(plans_share_the_gpu_with_each_other_and_with_other_kernels) {
    static lane lanes[2 * COUNT(jobs)];
    wingbeat_plan *plans[COUNT(jobs)];
    for (size_t i = 0; i < COUNT(jobs); i++) {
        trial t;
        plans[i] = plan_job(&jobs[i], &t);
        expect_right(&t, plans[i]);
        open_lane(&lanes[i], &t, plans[i]);
        open_lane(&lanes[i + COUNT(jobs)], &t, plans[i]);
    }
    void *module, *crowd;
    assert_cuda(DRIVER(cuModuleLoadData)(&module, crowd_ptx));
    assert_cuda(wb_cuda.cuModuleGetFunction(&crowd, module, WB_KERNEL_NAME));
    assert_cuda(wb_cuda.cuFuncSetAttribute(crowd,
                                           WB_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                           machine_of(WINGBEAT_DEVICE_CUDA)->shared_per_block));
    void *crowd_streams[] = {new_stream(), new_stream()};

    rng r = {1};
    for (int round = 0; round < (real ? 16 : 1); round++) {
        for (size_t i = 0; i < (real ? 4 : 1) * COUNT(lanes); i++) {
            queue_crowd(crowd, crowd_streams[i % 2], &r);
            queue_run(&lanes[i % COUNT(lanes)]);
        }
        for (size_t i = 0; i < COUNT(lanes); i++)
            check_lane(&lanes[i]);
    }

    for (size_t i = 0; i < COUNT(crowd_streams); i++) {
        assert_cuda(wb_cuda.cuStreamSynchronize(crowd_streams[i]));
        assert_cuda(wb_cuda.cuStreamDestroy(crowd_streams[i]));
    }
    assert_cuda(wb_cuda.cuModuleUnload(module));
    for (size_t i = 0; i < COUNT(lanes); i++)
        close_lane(&lanes[i]);
    for (size_t i = 0; i < COUNT(plans); i++)
        wingbeat_plan_destroy(plans[i]);
}

/* Frameworks also make and drop plans while they capture. */
TEST(a_graph_repeats_an_execution_and_survives_planning) {
    for (size_t i = 0; i < COUNT(jobs); i++) {
        trial t;
        lane l;
        wingbeat_plan *plan = plan_job(&jobs[i], &t);
        open_lane(&l, &t, plan);
        void *graph, *executable;
        assert_cuda(DRIVER(cuStreamBeginCapture_v2)(l.stream, CAPTURE_GLOBAL));
        queue_run(&l);
        const trial other = gpu_trial("r2c f64 %zu 3", 700 + i);
        const wingbeat_problem problem = trial_problem(&other);
        wingbeat_plan_destroy(variant_plan(&problem, 0));
        assert_cuda(DRIVER(cuStreamEndCapture)(l.stream, &graph));
        assert_cuda(DRIVER(cuGraphInstantiateWithFlags)(&executable, graph, 0));
        for (int run = 0; run < 2; run++) {
            spoil(&l, l.rig.views[OUTPUT].arena);
            assert_cuda(DRIVER(cuGraphLaunch)(executable, l.stream));
            check_lane(&l);
        }
        assert_cuda(DRIVER(cuGraphExecDestroy)(executable));
        assert_cuda(DRIVER(cuGraphDestroy)(graph));
        close_lane(&l);
        wingbeat_plan_destroy(plan);
    }
}

TEST(queued_work_outlives_its_plan) {
    trial t;
    lane l;
    wingbeat_plan *plan = plan_job(&jobs[0], &t);
    open_lane(&l, &t, plan);
    for (int run = 0; run < (real ? 50 : 1); run++)
        queue_run(&l);
    wingbeat_plan_destroy(plan);
    l.rig.plan = NULL;
    check_lane(&l);
    close_lane(&l);
}

static wingbeat_status execute_anywhere(const wingbeat_plan *plan) {
    void *data;
    assert_ok(wingbeat_malloc(WINGBEAT_DEVICE_CUDA, 1 << 16, &data));
    const wingbeat_status status = wingbeat_execute(
        plan, &(wingbeat_call){sizeof(wingbeat_call), .input = data, .output = data, .work = data});
    assert_ok(wingbeat_free(WINGBEAT_DEVICE_CUDA, data));
    return status;
}

/* A reset keeps the context's handle, so only its id tells that the cached plans are gone. */
TEST(a_reset_ends_old_plans_and_lets_the_same_problem_be_planned_again) {
    const trial t = gpu_trial("c2c f32 600 2 both");
    const wingbeat_problem problem = trial_problem(&t);
    wingbeat_plan *old;
    void *context;
    assert_ok(wingbeat_plan_create(&problem, &old));
    assert_cuda(DRIVER(cuDevicePrimaryCtxReset_v2)(0));
    assert_cuda(wb_cuda.cuDevicePrimaryCtxRetain(&context, 0));
    assert_int_equal(execute_anywhere(old), WINGBEAT_ERROR_DRIVER);
    assert_true(trial_passes(&t));
    wingbeat_plan_destroy(old);
}

TEST(a_context_of_the_callers_is_used_and_left_current) {
    const trial t = gpu_trial("c2c f32 600 2 both");
    const wingbeat_problem problem = trial_problem(&t);
    wingbeat_plan *plan;
    void *own, *current;
    assert_cuda(DRIVER(cuCtxCreate_v2)(&own, 0, 0));
    assert_ok(wingbeat_plan_create(&problem, &plan));
    expect_right(&t, plan);
    assert_cuda(wb_cuda.cuCtxGetCurrent(&current));
    assert_ptr_equal(current, own);
    assert_cuda(DRIVER(cuCtxDestroy_v2)(own));
    assert_int_equal(execute_anywhere(plan), WINGBEAT_ERROR_DRIVER);
    wingbeat_plan_destroy(plan);
    assert_true(trial_passes(&t));
}

int main(void) {
    void *context;
    if (wingbeat_gpu_count() == 0)
        return 77;
    real = on_real_gpu();
    if (wb_cuda.cuDevicePrimaryCtxRetain(&context, 0) || wb_cuda.cuCtxPushCurrent(context))
        return 1;
    alarm(PATIENCE_SECONDS);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_share_the_gpu_with_each_other_and_with_other_kernels),
        cmocka_unit_test(a_graph_repeats_an_execution_and_survives_planning),
        cmocka_unit_test(queued_work_outlives_its_plan),
        cmocka_unit_test(a_reset_ends_old_plans_and_lets_the_same_problem_be_planned_again),
        cmocka_unit_test(a_context_of_the_callers_is_used_and_left_current),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The stand-in must catch each kind of fault, and pass the same kernel once it is mended. */
#include "standin.h"
#include "support/testing.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { BLOCKS = 8, THREADS = 64, WORDS = BLOCKS * THREADS, SHARED_BYTES = 8192 };

/* %r0 is the thread, %r1 the block, %r2 the thread's word of shared memory, and %r3 its number in
 * the grid. %d0 is an unset array, %d1 zeroed counters, and %d2 the thread's word of the array. */
static const char frame[] =
    ".version 7.8\n.target sm_90\n.address_size 64\n"
    ".extern .shared .align 16 .b8 tile[];\n"
    ".visible .entry k(.param .align 8 .b8 args[16]) .maxntid 64 .reqnctapercluster %d, 1, 1 {\n"
    ".reg .pred %%p<4>; .reg .b16 %%h<4>; .reg .b32 %%r<12>; .reg .b64 %%d<6>; .reg .f32 %%f<4>;\n"
    "mov.u32 %%r0, %%clusterid.x; mov.u32 %%r1, %%cluster_ctarank;\n"
    "mad.lo.u32 %%r1, %%r0, %d, %%r1; mov.u32 %%r0, %%tid.x; mov.u32 %%r2, tile;\n"
    "mad.lo.u32 %%r2, %%r0, 4, %%r2; mad.lo.u32 %%r3, %%r1, 64, %%r0; setp.eq.u32 %%p0, %%r0, 0;\n"
    "ld.param.u64 %%d0, [args]; ld.param.u64 %%d1, [args+8]; mad.wide.u32 %%d2, %%r3, 4, %%d0;\n"
    "%s\nret;\n}\n";

static uint32_t result[WORDS];
static int cluster_size = 1;

/* Returns the fault, or "". */
static const char *run_kernel(const char *body, bool early) {
    char ptx[4096];
    snprintf(ptx, sizeof ptx, frame, cluster_size, cluster_size, body);
    void *module, *function, *arrays[2], *parameter = arrays;
    assert_int_equal(cuModuleLoadData(&module, ptx), 0);
    assert_int_equal(cuModuleGetFunction(&function, module, "k"), 0);
    assert_int_equal(cuMemAlloc_v2(&arrays[0], sizeof result), 0);
    assert_int_equal(cuMemAlloc_v2(&arrays[1], 256), 0);
    assert_int_equal(cuMemsetD8_v2(arrays[1], 0, 256), 0);
    wb_cu_launch_attribute attribute = {
        .id = WB_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, .value.flag = early};
    const wb_cu_launch launch = {{BLOCKS, 1, 1}, {THREADS, 1, 1}, SHARED_BYTES,
                                 NULL,           &attribute,      1};
    assert_int_equal(cuLaunchKernelEx(&launch, function, &parameter, NULL), 0);
    const int status = cuMemcpy(result, arrays[0], sizeof result);
    cuMemFree_v2(arrays[0]);
    cuMemFree_v2(arrays[1]);
    cuModuleUnload(module);
    const char *fault = standin_take_fault();
    assert_int_equal(status != 0, *fault != '\0');
    return fault;
}

static void passes(const char *body) { assert_string_equal(run_kernel(body, false), ""); }

static void faults(const char *body, const char *words) {
    const char *fault = run_kernel(body, false);
    if (!strstr(fault, words))
        fail_msg("expected '%s' but got '%s'", words, fault);
}

#define KEEP "st.global.u32 [%d2], %r4;"

TEST(computes) {
    static const struct {
        const char *body;
        uint32_t expected;
    } cases[] = {
        {"mul.hi.u32 %r4, 0xffffffff, 6;", 5},
        {"mul.hi.s32 %r4, -1, 6;", 0xffffffff},
        {"div.s32 %r4, -7, 2;", (uint32_t)-3},
        {"shr.s32 %r4, -8, 40;", 0xffffffff},
        {"shl.b32 %r4, 1, 32;", 0},
        {"mul.hi.u64 %d3, -1, 10; cvt.u32.u64 %r4, %d3;", 9},
        {"mul.wide.s32 %d3, -2, 3; mov.b64 {%r5, %r4}, %d3;", 0xffffffff},
        /* (1 + 2^-12)^2 - 1 keeps its last term only when fused. */
        {"fma.rn.f32 %r4, 0f3F800800, 0f3F800800, 0fBF800000;", 0x3A000400},
        /* 65520 is the first to overflow a half, and 1 + 2^-11 ties to even. */
        {"cvt.rn.f16.f32 %h0, 0f477FF000; cvt.rn.f16.f32 %h1, 0f3F801000; mov.b32 %r4, {%h0, %h1};",
         0x3C007C00},
        {"mov.b16 %h0, 0x8001; cvt.f32.f16 %r4, %h0;", 0xB3800000},
        {"cvt.rn.bf16.f32 %h0, 0f3F81C000; cvt.f32.bf16 %r4, %h0;", 0x3F820000},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char body[256];
        snprintf(body, sizeof body, "%s %s", cases[i].body, KEEP);
        passes(body);
        assert_int_equal(result[WORDS - 1], cases[i].expected);
    }
}

TEST(lanes_diverge_and_meet_again) {
    passes("mov.u32 %r4, 0; mov.u32 %r5, %r0; @%p0 bra DONE;\n"
           "AGAIN: add.u32 %r4, %r4, %r5; sub.u32 %r5, %r5, 1; setp.ne.u32 %p1, %r5, 0;\n"
           "@%p1 bra AGAIN;\n DONE: bar.sync 0;" KEEP);
    for (uint32_t i = 0; i < WORDS; i++)
        assert_int_equal(result[i], i % THREADS * (i % THREADS + 1) / 2);
    faults("@%p0 bra OTHER; bar.sync 0; ret;\n OTHER: bar.sync 0;", "different barrier");
}

TEST(checks_addresses) {
    faults("st.global.u32 [%d2+4], 1;", "outside every global array");
    faults("st.global.u32 [%d2+-4], 1;", "outside every global array");
    faults("st.global.v2.u32 [%d2], {1, 2};", "not aligned");
    faults("st.shared.u32 [%r2+8000], 1;", "outside 8192 of shared");
    faults("ld.param.u32 %r4, [args+16];", "outside 16 of parameters");
}

TEST(follows_unset_values) {
    faults("@%p0 mov.u32 %r5, 1; add.u32 %r4, %r5, 1;" KEEP, "value is unset");
    faults("ld.shared.u32 %r4, [%r2];" KEEP, "value is unset");
    faults("ld.global.u32 %r4, [%d2];" KEEP, "value is unset");
    faults("st.shared.u32 [%r2], %r5; ld.shared.u32 %r4, [%r2];" KEEP, "value is unset");
    faults("@%p1 ret;", "guard is unset");
    passes("@%p0 mov.u32 %r5, 1; add.u32 %r6, %r5, 1; selp.u32 %r4, %r6, 7, %p0;" KEEP);
    passes("@%p0 st.global.u32 [%d2], 1;");
    assert_int_equal(result[1], 0xffffffff);
}

#define PUT "st.shared.u32 [%r2], %r0;"
#define GET_ACROSS "xor.b32 %r5, %r2, 4; ld.shared.u32 %r4, [%r5];"

TEST(finds_races_in_a_block) {
    passes(PUT "bar.sync 0;" GET_ACROSS "bar.sync 0;" PUT KEEP);
    assert_int_equal(result[2], 3);
    faults(PUT GET_ACROSS, "wrote it");
    faults(PUT "bar.sync 0;" GET_ACROSS PUT, "read it");
    faults("st.global.u32 [%d0], 1;", "race");
}

/* Each block waits for the one before it, and adds 1 to what that one wrote. */
static const char *relay(const char *ticket, const char *wait, const char *load,
                         const char *signal) {
    char body[2048];
    snprintf(body, sizeof body,
             "@%%p0 %s; @%%p0 st.shared.u32 [tile], %%r6; bar.sync 0; ld.shared.u32 %%r7, [tile];\n"
             "mad.lo.u32 %%r8, %%r7, 64, %%r0; mad.wide.u32 %%d2, %%r8, 4, %%d0;\n"
             "@!%%p0 bra READY;\n"
             "WAIT: %s.gpu.global.u32 %%r9, [%%d1+4]; setp.lt.u32 %%p1, %%r9, %%r7;\n"
             "@%%p1 bra WAIT;\n"
             "READY: bar.sync 0; mov.u32 %%r4, 0; setp.ne.u32 %%p2, %%r7, 0;\n"
             "@%%p2 %s.u32 %%r4, [%%d2+-256]; add.u32 %%r4, %%r4, 1; st.global.u32 [%%d2], %%r4;\n"
             "%s.gpu.global.add.u32 [%%d1+4], 1;",
             ticket, wait, load, signal);
    return run_kernel(body, false);
}

TEST(finds_races_between_blocks) {
    const char *ticket = "atom.global.add.u32 %r6, [%d1], 1", *load = "ld.global.cg";
    const char *wait = "ld.acquire", *signal = "bar.sync 0; @%p0 red.release";
    assert_string_equal(relay(ticket, wait, load, signal), "");
    assert_int_equal(result[WORDS - 1], BLOCKS);
    assert_string_equal(relay(ticket, wait, load, "bar.sync 0; fence.acq_rel.gpu; @%p0 red"), "");
    assert_non_null(strstr(relay(ticket, "ld.relaxed", load, signal), "race"));
    assert_non_null(strstr(relay(ticket, wait, load, "bar.sync 0; @%p0 red.relaxed"), "race"));
    assert_non_null(strstr(relay(ticket, wait, load, "@%p0 red.release"), "module"));
    assert_non_null(strstr(relay(ticket, wait, "ld.global.nc", signal), "ld.global.nc reads"));
    assert_non_null(strstr(relay("mov.u32 %r6, %r1", wait, load, signal), "deadlock"));
}

#define ARRIVE "barrier.cluster.arrive;"
#define RELAXED "barrier.cluster.arrive.relaxed;"
#define WAIT "barrier.cluster.wait;"
#define MAP "mapa.shared::cluster.u32 %r6, %r2, 1;"
#define PUT_OWN "st.shared.u32 [%r2], %r3;"
#define GET_FAR MAP "ld.shared::cluster.u32 %r4, [%r6];"
#define PUT_FAR                                                                                    \
    MAP "and.b32 %r7, %r1, 3; mad.lo.u32 %r6, %r7, 256, %r6; st.shared::cluster.u32 [%r6], %r3;"

TEST(clusters_share_memory) {
    cluster_size = 4;
    passes(PUT_OWN ARRIVE WAIT GET_FAR ARRIVE KEEP WAIT PUT);
    for (uint32_t i = 0; i < WORDS; i++)
        assert_int_equal(result[i], (i / THREADS / 4 * 4 + 1) * THREADS + i % THREADS);
    passes(RELAXED WAIT PUT_FAR ARRIVE WAIT MAP
           "ld.shared::cluster.u32 %r4, [%r6+768];" ARRIVE WAIT KEEP);
    assert_int_equal(result[5], 3 * THREADS + 5);
    passes("st.global.u32 [%d2], 1;" ARRIVE WAIT
           "xor.b64 %d3, %d2, 256; ld.global.u32 %r4, [%d3];");

    faults(PUT_OWN RELAXED WAIT GET_FAR ARRIVE WAIT, "wrote it");
    faults(PUT_OWN ARRIVE WAIT GET_FAR RELAXED WAIT PUT ARRIVE WAIT, "read it");
    faults(PUT ARRIVE GET_ACROSS WAIT, "wrote it");
    faults(ARRIVE PUT_OWN WAIT GET_FAR ARRIVE WAIT, "race");
    faults(ARRIVE WAIT GET_FAR ARRIVE WAIT KEEP, "value is unset");
    faults(ARRIVE PUT_FAR WAIT ARRIVE WAIT, "may not have started");
    faults(PUT_OWN ARRIVE WAIT GET_FAR, "may have exited");
    faults(ARRIVE WAIT PUT_FAR RELAXED WAIT, "may have exited");
    faults(ARRIVE WAIT MAP "st.shared::cluster.u32 [%r6+8192], 1;", "outside 8192 of shared");
    faults(ARRIVE WAIT MAP "st.shared.u32 [%r6], 1;", "outside 8192 of shared");
    faults(ARRIVE ARRIVE, "arrives twice");
    faults(WAIT, "deadlock");
    cluster_size = 1;
    faults(ARRIVE WAIT GET_FAR, "outside a cluster of 1");
}

TEST(clusters_need_sm_90) {
    void *module;
    assert_int_not_equal(
        cuModuleLoadData(&module, ".version 7.8 .target sm_89 .entry k() .reqnctapercluster 2 {}"),
        0);
    assert_non_null(strstr(standin_take_fault(), "clusters need"));
}

TEST(early_launches_must_wait) {
    assert_string_equal(run_kernel("griddepcontrol.wait; st.global.u32 [%d2], 1;", true), "");
    assert_non_null(strstr(run_kernel("st.global.u32 [%d2], 1;", true), "early launch"));
}

TEST(counts_sectors_and_conflicts) {
    const int64_t warps = WORDS / 32;
    standin_take_counts();
    passes("st.global.u32 [%d2], 1; ld.global.u32 %r4, [%d1];" PUT);
    standin_counts counts = standin_take_counts();
    assert_int_equal(counts.sectors.written, sizeof result / 32);
    assert_int_equal(counts.sectors.read, warps);
    assert_int_equal(counts.bank_conflicts, 0);
    passes("mad.lo.u32 %r5, %r0, 124, %r2; st.shared.u32 [%r5], 1;");
    assert_int_equal(standin_take_counts().bank_conflicts, 31 * warps);
    passes("mad.lo.u32 %r5, %r0, 4, %r2; st.shared.v2.u32 [%r5], {1, 2};");
    assert_int_equal(standin_take_counts().bank_conflicts, 0);
}

TEST(work_waits_until_it_is_needed) {
    void *a, *b, *event, *memory;
    cuStreamCreate(&a, WB_CU_STREAM_NON_BLOCKING);
    cuStreamCreate(&b, WB_CU_STREAM_NON_BLOCKING);
    cuEventCreate(&event, 0);
    cuMemAllocHost_v2(&memory, 4);
    uint32_t *word = memory;
    *word = 0;
    cuMemsetD32Async(word, 7, 1, a);
    cuEventRecord(event, a);
    cuMemsetD32Async(word, 8, 1, a);
    cuStreamSynchronize(b);
    assert_int_equal(*word, 0);
    cuStreamWaitEvent(b, event, 0);
    cuStreamSynchronize(b);
    assert_int_equal(*word, 7);
    cuEventDestroy_v2(event);
}

/* Each stream sets one word and then copies it. Taking turns, both copy what the second set. */
static void queue_on_both(void *streams[2], uint32_t *words) {
    for (unsigned i = 0; i < 2; i++) {
        assert_int_equal(cuMemsetD32Async(words, 10 + i, 1, streams[i]), 0);
        assert_int_equal(cuMemcpyAsync(words + 1 + i, words, sizeof *words, streams[i]), 0);
    }
}

TEST(streams_and_branches_of_graphs_take_turns) {
    void *streams[2], *event, *graph;
    uint32_t *words;
    assert_int_equal(cuMemAllocHost_v2((void **)&words, 3 * sizeof *words), 0);
    cuStreamCreate(&streams[0], 0);
    cuStreamCreate(&streams[1], 0);
    cuEventCreate(&event, 0);
    queue_on_both(streams, words);
    assert_int_equal(cuCtxSynchronize(), 0);
    assert_true(words[1] == 11 && words[2] == 11);

    words[1] = words[2] = 0;
    cuStreamBeginCapture_v2(streams[0], CAPTURE_GLOBAL);
    cuEventRecord(event, streams[0]);
    cuStreamWaitEvent(streams[1], event, 0);
    queue_on_both(streams, words);
    cuEventRecord(event, streams[1]);
    cuStreamWaitEvent(streams[0], event, 0);
    assert_int_equal(cuStreamEndCapture(streams[0], &graph), 0);
    assert_int_equal(cuGraphLaunch(graph, streams[1]), 0);
    cuGraphDestroy(graph);
    assert_int_equal(cuStreamSynchronize(streams[1]), 0);
    assert_true(words[1] == 11 && words[2] == 11);

    cuEventDestroy_v2(event);
    cuStreamDestroy_v2(streams[0]);
    cuStreamDestroy_v2(streams[1]);
    cuMemFreeHost(words);
}

TEST(allocating_ruins_a_capture) {
    void *stream, *memory, *graph;
    cuStreamCreate(&stream, 0);
    assert_int_equal(cuStreamBeginCapture_v2(stream, CAPTURE_GLOBAL), 0);
    assert_int_not_equal(cuMemAlloc_v2(&memory, 4), 0);
    assert_int_not_equal(cuStreamEndCapture(stream, &graph), 0);
}

TEST(has_all_that_wingbeat_calls) {
#define PRESENT(name, suffix, parameters) assert_non_null(dlsym(RTLD_DEFAULT, #name #suffix));
    WB_CUDA_FUNCTIONS(PRESENT)
}

int main(void) {
    void *context;
    if (cuInit(0) || !on_standin() || cuCtxCreate_v2(&context, 0, 0))
        return 77;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_all_that_wingbeat_calls),
        cmocka_unit_test(computes),
        cmocka_unit_test(lanes_diverge_and_meet_again),
        cmocka_unit_test(checks_addresses),
        cmocka_unit_test(follows_unset_values),
        cmocka_unit_test(finds_races_in_a_block),
        cmocka_unit_test(finds_races_between_blocks),
        cmocka_unit_test(clusters_share_memory),
        cmocka_unit_test(clusters_need_sm_90),
        cmocka_unit_test(early_launches_must_wait),
        cmocka_unit_test(counts_sectors_and_conflicts),
        cmocka_unit_test(work_waits_until_it_is_needed),
        cmocka_unit_test(streams_and_branches_of_graphs_take_turns),
        cmocka_unit_test(allocating_ruins_a_capture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

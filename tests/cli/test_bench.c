/* The benchmark must believe right results and no others. The linker routes its calls of
 * wingbeat_execute through a wrapper here, which spoils the cases of certain families. */
#include "supervisor.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define SPOILED_CASE "c2c f32 256 40"

static const char *const *faults; /* one for each case */
static int current;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
wingbeat_status __real_wingbeat_execute(const wingbeat_plan *plan, const wingbeat_call *call);
wingbeat_status __wrap_wingbeat_execute(const wingbeat_plan *plan, const wingbeat_call *call);

wingbeat_status __wrap_wingbeat_execute(const wingbeat_plan *plan, const wingbeat_call *call) {
    const char *fault = faults ? faults[current] : "";
    if (!strcmp(fault, "crash"))
        raise(SIGKILL);
    if (!strcmp(fault, "hang"))
        pause();
    wingbeat_call changed = *call;
    if (!strcmp(fault, "sign"))
        changed.direction = WINGBEAT_INVERSE;
    if (!strcmp(fault, "refusal"))
        changed.input = NULL;
    const wingbeat_status status = __real_wingbeat_execute(plan, &changed);
    /* One number that no sample holds. */
    const float spoiled = !strcmp(fault, "hole") ? NAN : 0;
    if (!strcmp(fault, "hole") || !strcmp(fault, "speck"))
        require(wingbeat_copy(wingbeat_plan_device(plan), (float *)call->output + 2, &spoiled,
                              sizeof spoiled, NULL));
    return status;
}
// NOLINTEND(bugprone-reserved-identifier)

static void next_case(const results *r, int index) { (void)r, current = index + 1; }

static void query_default(void *info) { require(wingbeat_device_query(0, info)); }

static const results *run(int count, const char *const *cases, bool no_peer, int timeout) {
    static settings s;
    free(s.list.cases);
    wingbeat_device_info *device = shared_memory(sizeof *device);
    device->size = sizeof *device;
    assert_int_equal(in_worker(query_default, device), 0);
    s = (settings){.device = *device, .threads = 1, .rounds = 1, .timeout = timeout};
    s.no_peer = no_peer;
    s.rig = rig_for(device);
    case_text why;
    for (int i = 0; i < count; i++)
        assert_true(case_list_parse(cases[i], &s.list, &why));
    current = 0;
    return run_cases(&s, next_case);
}

static void right_results_pass_beside_a_peer(void **state) {
    (void)state;
    static const char *const cases[] = {
        "c2c f32 64 3",        "c2c f64 6x10 5 columns", "c2c f64 12 7 transposed",
        "r2c f32 9 4 inplace", "c2r f32 6x8 3 inplace",  "c2r f64 4x7 3 columns",
        "conv f32 32 3",       "rconv f64 6x10 3",       "rconv f32 16 5 inplace",
        "dct2 f32 16 3",       "dst1 f64 5x6 2",         "hc2r f64 10 2"};
    faults = NULL;
    const results *r = run(COUNT(cases), cases, false, 120);
    for (int i = 0; i < COUNT(cases); i++) {
        const score *scores = r->outcomes[i].scores;
        if (!scores[0].right || !(scores[1].right || scores[2].right))
            fail_msg("%s: %s %s", cases[i], scores[0].why.text, scores[1].why.text);
        assert_true(scores[0].us > 0 && scores[0].error > 0 && scores[0].error < 1e-6);
    }
}

static void each_fault_costs_one_case(void **state) {
    (void)state;
    static const char *const kinds[] = {"sign", "crash", "", "hole", "speck", "refusal", ""};
    static const char *const reasons[] = {"the error is", "crashed", "", "unwritten",
                                          "differs from", "input",   ""};
    const char *cases[COUNT(kinds)];
    for (int i = 0; i < COUNT(kinds); i++)
        cases[i] = SPOILED_CASE;
    faults = kinds;
    const results *r = run(COUNT(cases), cases, false, 120);
    for (int i = 0; i < COUNT(cases); i++) {
        const score *ours = &r->outcomes[i].scores[0];
        if (ours->right != !reasons[i][0] || !strstr(ours->why.text, reasons[i]))
            fail_msg("'%s' gave '%s'", kinds[i], ours->why.text);
    }
}

static void a_hang_ends_at_the_timeout(void **state) {
    (void)state;
    faults = (const char *const[]){"hang"};
    const results *r = run(1, (const char *const[]){"c2c f32 8"}, true, 1);
    assert_non_null(strstr(r->outcomes[0].scores[0].why.text, "not done after 1 s"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_results_pass_beside_a_peer),
        cmocka_unit_test(each_fault_costs_one_case),
        cmocka_unit_test(a_hang_ends_at_the_timeout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* On the shapes of applications, the routes for an MI300X cross memory at most once for each axis
 * whose length is smooth and at most 4096. With no fused launches, each pass is one crossing. */
#include "api/backends.h"
#include "gpu/algorithms/list.h"
#include "gpu/invariants.h"
#include "gpu/variant.h"

#include <stdio.h>
#include <string.h>

/* A filter crosses each axis there and back, but turns within one pass. -1 if there is no bound. */
static int most_crossings(const wb_problem *problem) {
    for (int i = 0; i < problem->rank; i++)
        if (problem->axes[i].n > 4096 || largest_factor(problem->axes[i].n) > 13)
            return -1;
    return wb_is_filter(problem->kind) ? 2 * problem->rank - 1 : problem->rank;
}

TEST(no_short_smooth_axis_costs_more_than_one_pass) {
    wb_machine machine;
    const wb_backend *backend;
    assert_ok(wb_named_machine("gfx942", &machine, &backend));
    FILE *file = fopen(APPS_TSV, "r");
    assert_non_null(file);
    int bounded = 0, fewer = 0;
    for (char line[512], text[128]; fgets(line, sizeof line, file);) {
        if (*line == '#' || sscanf(line, "%*s %127[^\t]", text) != 1 || !strcmp(text, "case"))
            continue;
        trial t = gpu_trial("%s", text);
        t.flags |= t.kind == WINGBEAT_C2R ? WINGBEAT_MAY_DESTROY_INPUT : 0;
        const wingbeat_problem given = trial_problem(&t);
        const wb_problem problem = lowered_problem(&given);
        const int most = most_crossings(&problem);
        wb_route route;
        assert_ok(wb_route_plan(&problem, &machine, wb_algorithms, 0, &route));
        assert_null(broken_invariant(&problem, &machine, &route));
        print_message("%d passes, of at most %d: %s\n", route.pass_count, most, text);
        assert_true(most < 0 || route.pass_count <= most);
        bounded += most > 0;
        fewer += route.pass_count < most;
        wb_route_free(&route);
    }
    fclose(file);
    assert_true(bounded > 20 && fewer > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_short_smooth_axis_costs_more_than_one_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

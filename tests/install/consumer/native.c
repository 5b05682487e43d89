#include <stdlib.h>
#include <wingbeat.h>

int main(void) {
    const int64_t n = 2;
    const wingbeat_problem problem = {.size = sizeof problem, .rank = 1, .shape = &n};
    wingbeat_plan *plan;
    if (wingbeat_plan_create(&problem, &plan))
        return 1;
    float x[] = {1, 0, 2, 0}, y[4];
    const wingbeat_call call = {.size = sizeof call,
                                .input = x,
                                .output = y,
                                .work = malloc(wingbeat_plan_work_size(plan))};
    return wingbeat_execute(plan, &call) || y[0] != 3 || y[2] != -1;
}

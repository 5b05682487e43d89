#include "runner.h"

#include "release.h"

size_t wb_cufft_reported_size(size_t bytes) {
    return bytes > wb_cufft_release.most_hidden_bytes ? bytes : 0;
}

cufftResult wb_cufft_runner_create(wingbeat_problem problem, wb_cufft_runner *runner) {
    *runner = (wb_cufft_runner){0};
    TRY(wb_cufft_result(wingbeat_device_bind(problem.device, &runner->device)));
    problem.device = runner->device;
    return wb_cufft_result(wingbeat_plan_create(&problem, &runner->plan));
}

cufftResult wb_cufft_runner_supply(wb_cufft_runner *runner, wb_cufft_supply supply) {
    const size_t work_bytes = supply == WB_CUFFT_GIVEN ? 0 : wingbeat_plan_work_size(runner->plan);
    wingbeat_workspace *workspace;
    TRY(wb_cufft_result(wingbeat_workspace_create(runner->device, runner->buffer_bytes + work_bytes,
                                                  supply == WB_CUFFT_HIDDEN ? 0 : WINGBEAT_ONE_AREA,
                                                  runner->plan, &workspace)));
    wingbeat_workspace_destroy(runner->workspace);
    runner->workspace = workspace;
    runner->supply = supply;
    return CUFFT_SUCCESS;
}

void wb_cufft_runner_free(wb_cufft_runner *runner) {
    if (!runner->plan)
        return;
    wingbeat_workspace_destroy(runner->workspace);
    wingbeat_plan_destroy(runner->plan);
    *runner = (wb_cufft_runner){0};
}

wingbeat_status wb_cufft_runner_acquire(const wb_cufft_runner *runner, wingbeat_call *call,
                                        char **buffer) {
    const bool given = runner->supply == WB_CUFFT_GIVEN;
    void *area = NULL;
    const wingbeat_status status = wingbeat_workspace_acquire(runner->workspace, call->stream,
                                                              given ? call->work : NULL, &area);
    *buffer = area;
    if (!given)
        call->work = area ? *buffer + runner->buffer_bytes : NULL;
    return status;
}

wingbeat_status wb_cufft_runner_release(const wb_cufft_runner *runner, wingbeat_status status) {
    const wingbeat_status released = wingbeat_workspace_release(runner->workspace);
    return status == WINGBEAT_OK ? released : status;
}

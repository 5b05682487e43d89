#include "gpu/gpu.h"

static wingbeat_status refuse(void) {
    return wb_fail(WINGBEAT_ERROR_UNSUPPORTED, "this build has no GPU kernels");
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
wingbeat_status wb_gpu_plan_create(const wb_request *request, wingbeat_device device,
                                   wb_gpu_plan **plan) {
    return refuse();
}
void wb_gpu_plan_destroy(wb_gpu_plan *plan) {}
int wb_gpu_plan_ordinal(const wb_gpu_plan *plan) { return 0; }
size_t wb_gpu_plan_work_size(const wb_gpu_plan *plan) { return 0; }
wingbeat_status wb_gpu_request_work_size(const wb_request *request, wingbeat_device device,
                                         size_t *bytes) {
    return refuse();
}
void wb_gpu_plan_describe(const wb_gpu_plan *plan, wb_text *text) {}
wingbeat_status wb_gpu_execute(const wb_gpu_plan *plan, const wb_call *call) { return refuse(); }

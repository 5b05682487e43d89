/* Makes a handle's native plans and the memory that goes with them. */
#include "runner.h"

#include "callback.h"

static cufftResult describe(const wb_cufft_handle *handle, const wb_cufft_transform *transform,
                            wingbeat_problem *problem) {
    *problem = wb_cufft_problem(transform);
    problem->threads = handle->host_threads;
    if (wb_cufft_is_set(&handle->load)) {
        TRY(wb_cufft_check_callback_type(transform, handle->load.type));
        problem->load = &handle->load.native;
    }
    if (wb_cufft_is_set(&handle->store)) {
        TRY(wb_cufft_check_callback_type(transform, handle->store.type));
        problem->store = &handle->store.native;
    }
    if (!handle->load.native.image && !handle->store.native.image)
        return CUFFT_SUCCESS;
    wingbeat_device_info info = {.size = sizeof info};
    TRY(wb_cufft_result(wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT, &info)));
    if (info.device == WINGBEAT_DEVICE_CPU)
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED,
                             "an LTO callback needs a GPU, but the plan would run on the CPU");
    return CUFFT_SUCCESS;
}

cufftResult wb_cufft_measure(const wb_cufft_handle *handle, const wb_cufft_transform *transform,
                             size_t *bytes) {
    wingbeat_problem problem;
    TRY(describe(handle, transform, &problem));
    return wb_cufft_result(wingbeat_problem_work_size(&problem, bytes));
}

bool wb_cufft_rows_collide(const wb_cufft_handle *handle) {
    const wb_cufft_transform *transform = &handle->transform;
    return handle->unpadded && transform->packed && transform->kind != WINGBEAT_C2C &&
           (transform->rank > 1 || transform->batch > 1);
}

size_t wb_cufft_input_bytes(const wb_cufft_transform *transform) {
    return (size_t)(transform->batch * wb_cufft_points(transform, false)) *
           wb_cufft_element_bytes(transform, false);
}

static cufftResult allocate(const wb_cufft_runner *runner, size_t bytes, void **pointer) {
    return wb_cufft_result(wingbeat_malloc(runner->device, bytes, pointer));
}

cufftResult wb_cufft_runner_create(const wb_cufft_handle *handle, wingbeat_device device,
                                   wb_cufft_runner *runner) {
    *runner = (wb_cufft_runner){0};
    wingbeat_problem problem;
    TRY(describe(handle, &handle->transform, &problem));
    TRY(wb_cufft_result(wingbeat_device_bind(device, &runner->device)));
    problem.device = runner->device;
    TRY(wb_cufft_result(wingbeat_plan_create(&problem, &runner->plan)));
    if (!wb_cufft_rows_collide(handle))
        return CUFFT_SUCCESS;
    const cufftResult result =
        allocate(runner, wb_cufft_input_bytes(&handle->transform), &runner->spare);
    if (result != CUFFT_SUCCESS)
        wb_cufft_runner_free(runner);
    return result;
}

cufftResult wb_cufft_runner_reserve(wb_cufft_runner *runner, size_t offered) {
    const size_t needed = wingbeat_plan_work_size(runner->plan);
    return runner->work || needed <= offered ? CUFFT_SUCCESS
                                             : allocate(runner, needed, &runner->work);
}

void wb_cufft_runner_free(wb_cufft_runner *runner) {
    if (!runner->plan)
        return;
    wingbeat_free(runner->device, runner->work);
    wingbeat_free(runner->device, runner->spare);
    wingbeat_plan_destroy(runner->plan);
    *runner = (wb_cufft_runner){0};
}

cufftResult wb_cufft_replan(wb_cufft_handle *handle) {
    wb_cufft_runner runner;
    TRY(wb_cufft_runner_create(handle, handle->main.device, &runner));
    const cufftResult result =
        wb_cufft_runner_reserve(&runner, handle->work ? handle->work_size : 0);
    if (result != CUFFT_SUCCESS) {
        wb_cufft_runner_free(&runner);
        return result;
    }
    wb_cufft_runner_free(&handle->main);
    wb_cufft_runner_free(&handle->host);
    handle->main = runner;
    return CUFFT_SUCCESS;
}

#include "native.h"

#include "release.h"

static cufftResult describe(const wb_cufft_handle *handle, const wb_cufft_transform *transform,
                            wingbeat_device device, wingbeat_problem *problem) {
    *problem = wb_cufft_problem(transform);
    problem->device = device;
    problem->threads = handle->host_threads;
    problem->flags |= handle->patient_jit ? WINGBEAT_PATIENT : 0;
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
    TRY(wb_cufft_result(wingbeat_device_query(problem->device, &info)));
    if (info.device == WINGBEAT_DEVICE_CPU)
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED,
                             "an LTO callback needs a GPU, but the plan would run on the CPU");
    return CUFFT_SUCCESS;
}

cufftResult wb_cufft_measure(const wb_cufft_handle *handle, const wb_cufft_transform *transform,
                             size_t *bytes) {
    wingbeat_problem problem;
    TRY(describe(handle, transform, wb_cufft_device(), &problem));
    TRY(wb_cufft_result(wingbeat_problem_work_size(&problem, bytes)));
    *bytes = wb_cufft_reported_size(*bytes);
    return CUFFT_SUCCESS;
}

bool wb_cufft_rows_collide(const wb_cufft_handle *handle) {
    const wb_cufft_transform *transform = &handle->transform;
    return handle->unpadded && transform->packed && transform->kind != WINGBEAT_C2C &&
           (transform->rank > 1 || transform->batch > 1);
}

/* The supply serves for a reported size from 1 to `most`, and all others are hidden. */
static cufftResult make_runner(const wb_cufft_handle *handle, wingbeat_device device,
                               wb_cufft_supply supply, size_t most, wb_cufft_runner *runner) {
    wingbeat_problem problem;
    TRY(describe(handle, &handle->transform, device, &problem));
    TRY(wb_cufft_runner_create(problem, runner));
    if (wb_cufft_rows_collide(handle))
        runner->buffer_bytes =
            (size_t)handle->transform.batch * wb_cufft_packed_bytes(&handle->transform, false);
    const size_t size = wb_cufft_reported_size(wingbeat_plan_work_size(runner->plan));
    const cufftResult result =
        wb_cufft_runner_supply(runner, size > 0 && size <= most ? supply : WB_CUFFT_HIDDEN);
    if (result != CUFFT_SUCCESS)
        wb_cufft_runner_free(runner);
    return result;
}

cufftResult wb_cufft_plan_main(wb_cufft_handle *handle) {
    TRY(make_runner(handle, wb_cufft_device(),
                    handle->auto_allocate ? WB_CUFFT_AUTOMATIC : WB_CUFFT_GIVEN, SIZE_MAX,
                    &handle->main));
    handle->work_size = wb_cufft_reported_size(wingbeat_plan_work_size(handle->main.plan));
    return CUFFT_SUCCESS;
}

cufftResult wb_cufft_plan_host(wb_cufft_handle *handle) {
    return handle->host.plan
               ? CUFFT_SUCCESS
               : make_runner(handle, WINGBEAT_DEVICE_CPU, WB_CUFFT_HIDDEN, 0, &handle->host);
}

cufftResult wb_cufft_replan(wb_cufft_handle *handle) {
    wb_cufft_runner runner;
    TRY(make_runner(handle, handle->main.device, handle->work ? WB_CUFFT_GIVEN : WB_CUFFT_AUTOMATIC,
                    handle->work_size, &runner));
    wb_cufft_runner_free(&handle->main);
    wb_cufft_runner_free(&handle->host);
    handle->main = runner;
    return CUFFT_SUCCESS;
}

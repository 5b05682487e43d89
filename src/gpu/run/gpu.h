/* The GPU back end's plans. `device` is WINGBEAT_DEVICE_CUDA or WINGBEAT_DEVICE_GPU(i). */
#ifndef WB_GPU_RUN_GPU_H
#define WB_GPU_RUN_GPU_H

#include "problem/problem.h"

typedef struct wb_gpu_plan wb_gpu_plan;

wingbeat_status wb_gpu_plan_create(const wb_request *request, wingbeat_device device,
                                   wb_gpu_plan **plan);
void wb_gpu_plan_destroy(wb_gpu_plan *plan);
int wb_gpu_plan_ordinal(const wb_gpu_plan *plan);
size_t wb_gpu_plan_work_size(const wb_gpu_plan *plan);
wingbeat_status wb_gpu_request_work_size(const wb_request *request, wingbeat_device device,
                                         size_t *bytes);
void wb_gpu_plan_describe(const wb_gpu_plan *plan, wb_text *text);
wingbeat_status wb_gpu_execute(const wb_gpu_plan *plan, const wb_call *call);

#endif

/* The CPU back end. */
#ifndef WB_CPU_CPU_H
#define WB_CPU_CPU_H

#include "backend/backend.h"

typedef struct wb_cpu_plan wb_cpu_plan;

wingbeat_status wb_cpu_plan_create(const wb_request *request, wb_cpu_plan **plan);
void wb_cpu_plan_destroy(wb_cpu_plan *plan);
size_t wb_cpu_plan_work_size(const wb_cpu_plan *plan);
wingbeat_status wb_cpu_request_work_size(const wb_request *request, size_t *bytes);
void wb_cpu_plan_describe(const wb_cpu_plan *plan, wb_text *text);
void wb_cpu_execute(const wb_cpu_plan *plan, const wb_call *call);
wb_quick_call *wb_cpu_quick_call(const wb_cpu_plan *plan, bool in_place);

/* The instruction set whose kernels are in use, as in "avx2". */
wingbeat_status wb_cpu_architecture(const char **name);

#endif

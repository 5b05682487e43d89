/* Plans are immutable, so equal requests share one. Frameworks make and destroy the same plan over
 * and over, so a few stay for a while after their last user. */
#include "gpu/run/plan.h"

#include <pthread.h>
#include <string.h>

#define MOST_IDLE_PLANS 64
#define MOST_IDLE_BYTES (16 << 20) /* of tables on devices */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wb_gpu_plan *plans; /* among the idle ones, the longest idle comes last */

static bool serves(const wb_placement *placement, const wb_problem *problem) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-*,cert-exp42-c,cert-flp37-c): padding is zero
    return problem ? memcmp(&placement->problem, problem, sizeof *problem) == 0
                   : !placement->launches;
}

static wb_gpu_plan *share(const wb_request *request, const wb_context *context) {
    pthread_mutex_lock(&lock);
    wb_gpu_plan *plan = plans;
    while (plan &&
           !(plan->context == context && serves(&plan->placements[0], request->out_of_place) &&
             serves(&plan->placements[1], request->in_place)))
        plan = plan->next;
    if (plan)
        plan->users++;
    pthread_mutex_unlock(&lock);
    return plan;
}

/* Unlists the idle plans that are past the limits, and returns them as a list. */
static wb_gpu_plan *take_surplus(size_t most_plans, size_t most_bytes) {
    wb_gpu_plan *surplus = NULL;
    for (wb_gpu_plan **link = &plans; *link;) {
        wb_gpu_plan *plan = *link;
        if (plan->users == 0 && (most_plans == 0 || plan->table_bytes > most_bytes)) {
            *link = plan->next;
            plan->next = surplus;
            surplus = plan;
            continue;
        }
        most_plans -= plan->users == 0;
        most_bytes -= plan->users == 0 ? plan->table_bytes : 0;
        link = &plan->next;
    }
    return surplus;
}

/* Returns whether there were any. */
static bool free_all(wb_gpu_plan *list) {
    const bool any = list != NULL;
    while (list) {
        wb_gpu_plan *next = list->next;
        wb_gpu_plan_free(list);
        list = next;
    }
    return any;
}

static bool drop_idle_plans(void) {
    pthread_mutex_lock(&lock);
    wb_gpu_plan *surplus = take_surplus(0, 0);
    pthread_mutex_unlock(&lock);
    return free_all(surplus);
}

wingbeat_status wb_gpu_plan_create(const wb_request *request, wingbeat_device device,
                                   wb_gpu_plan **plan) {
    wb_context *context;
    WB_TRY(wb_context_find(device, &context));
    const bool shareable = !request->load && !request->store;
    if (shareable && (*plan = share(request, context)))
        return WINGBEAT_OK;
    wingbeat_status status = wb_gpu_plan_build(request, context, 0, plan);
    if (status == WINGBEAT_ERROR_MEMORY && drop_idle_plans())
        status = wb_gpu_plan_build(request, context, 0, plan);
    if (status == WINGBEAT_OK && shareable) {
        pthread_mutex_lock(&lock);
        (*plan)->users = 1;
        (*plan)->next = plans;
        plans = *plan;
        pthread_mutex_unlock(&lock);
    }
    return status;
}

static void move_to_front(wb_gpu_plan *plan) {
    wb_gpu_plan **link = &plans;
    while (*link != plan)
        link = &(*link)->next;
    *link = plan->next;
    plan->next = plans;
    plans = plan;
}

void wb_gpu_plan_destroy(wb_gpu_plan *plan) {
    if (!plan)
        return;
    pthread_mutex_lock(&lock);
    wb_gpu_plan *surplus = plan->users == 0 ? plan : NULL;
    if (plan->users > 0 && --plan->users == 0) {
        move_to_front(plan);
        surplus = take_surplus(MOST_IDLE_PLANS, MOST_IDLE_BYTES);
    }
    pthread_mutex_unlock(&lock);
    free_all(surplus);
}

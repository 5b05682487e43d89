/* What is libfftw3's alone: FFTW's flags and its calls on threads. Every plan runs on the CPU. */
#include "base/arith.h"
#include "os/os.h"
#include "plan.h"
#include "precision.h"

/* ---- Threads --------------------------------------------------------------------------------- */

typedef void parallel_loop(void *(*work)(char *), char *jobs, size_t job_bytes, int job_count,
                           void *data);

static atomic_int planner_threads; /* 0 until the program asks for some number */
static parallel_loop *_Atomic programs_loop;
static void *_Atomic programs_data;

int FFTW(init_threads)(void) { return 1; }

void FFTW(cleanup_threads)(void) {
    planner_threads = 0;
    wingbeat_threads_end();
    FFTW(cleanup)();
}

void FFTW(plan_with_nthreads)(int threads) { planner_threads = threads > 1 ? threads : 1; }

int FFTW(planner_nthreads)(void) { return (int)wb_max(planner_threads, 1); }

/* It always is. */
void FFTW(make_planner_thread_safe)(void) {}

void FFTW(threads_set_callback)(parallel_loop *loop, void *data) {
    programs_data = data;
    programs_loop = loop;
}

/* A program that asks for none may have threads of its own, so only its user can add any. */
static int threads_to_plan_for(void) {
    char offered[2];
    if (planner_threads > 0 || !wb_getenv("WINGBEAT_THREADS", offered, sizeof offered) || !*offered)
        return FFTW(planner_nthreads)();
    wingbeat_device_info cpu = {.size = sizeof cpu};
    return wingbeat_device_query(WINGBEAT_DEVICE_CPU, &cpu) == WINGBEAT_OK ? cpu.processors : 1;
}

typedef struct share {
    void (*work)(void *job, int i);
    void *job;
    int i;
} share;

static void *do_share(char *bytes) {
    const share *own = (share *)bytes;
    own->work(own->job, own->i);
    return NULL;
}

static void run_programs_loop(void (*work)(void *job, int i), void *job, int count, void *data) {
    (void)data;
    share shares[count];
    for (int i = 0; i < count; i++)
        shares[i] = (share){work, job, i};
    programs_loop(do_share, (char *)shares, sizeof *shares, count, programs_data);
}

/* If this is true, the caller ends the loan with wingbeat_threads_lend. */
static bool borrow_programs_threads(const wb_fftw_plan *plan) {
    const bool borrowed = plan->problem.threads > 1 && programs_loop;
    if (borrowed)
        wingbeat_threads_lend(run_programs_loop, NULL);
    return borrowed;
}

/* ---- Plans ----------------------------------------------------------------------------------- */

static void execute(wb_fftw_plan *plan, const wb_fftw_arrays *arrays) {
    const bool borrowed = borrow_programs_threads(plan);
    wb_fftw_run_on_cpu(plan, arrays);
    if (borrowed)
        wingbeat_threads_lend(NULL, NULL);
}

bool wb_fftw_prepare(wb_fftw_plan *plan, unsigned flags) {
    static const wb_fftw_plan_type type = {execute, wb_fftw_plan_describe, wb_fftw_plan_destroy};
    plan->type = &type;
    plan->problem.threads = threads_to_plan_for();
    /* FFTW may spoil the input of any C2R, but in one dimension it often does not, and programs
     * have come to count on that. */
    plan->problem.may_destroy_input =
        !(flags & FFTW_PRESERVE_INPUT) && (flags & FFTW_DESTROY_INPUT || plan->problem.rank > 1);

    const bool borrowed = borrow_programs_threads(plan);
    const wb_fftw_method *method = wb_fftw_cpu_method(plan, plan->placement);
    if (borrowed)
        wingbeat_threads_lend(NULL, NULL);
    if (method && plan->problem.threads == 1 && (plan->shortcut = wb_fftw_method_sole_call(method)))
        plan->call = wb_fftw_native_call(plan->shortcut, &plan->arrays, NULL);
    return method;
}

/* Each thread has its own range of a job's items, so from one pass to the next it meets the data
 * that is already in its cache. Having finished, it helps with the others' ranges. The caller never
 * waits for a thread that has not begun, so a sleeping or missing one costs only its help. */
#include "cpu/threads.h"

#include "cpu/builder.h"
#include "os/os.h"
#include "os/rounding.h"

#include <stdatomic.h>

/* Some 20 microseconds of work: several times what it takes to hand it over. */
#define POINTS_PER_THREAD 16384
/* A smaller transform goes from one core's cache to another's between its steps. On an EPYC, two
 * threads then run at 1.3 to 1.9 times one's speed on one die, but at 0.7 to 1.5 times on two. */
#define FEWEST_POINTS_ACROSS_CACHES (1 << 19)
#define BITES_PER_RANGE 8
/* A thread looks for the next job for some hundreds of microseconds before it sleeps. */
#define LOOKS_BEFORE_SLEEP 10000
/* Longer than the usual wait between two steps: on a busy machine, a yield costs a time slice. */
#define LOOKS_PER_YIELD 1024

typedef struct worker {
    _Alignas(WB_CACHE_LINE) _Atomic int64_t next; /* in its range */
    int64_t end;
    _Alignas(WB_CACHE_LINE) atomic_int state;
    atomic_bool asleep;
    wb_mutex lock;
    wb_condition wake;
    wb_host_thread thread;
} worker;

enum { IDLE, INVITED, WORKING, DISMISSED };

static struct {
    atomic_bool taken; /* by the caller who is worker 0, and who alone writes what follows */
    int started;
    int gathered;  /* workers 1 to this are bound to `near` */
    wb_cores near; /* the process's cores that share a cache with the caller, as last seen */
    int near_count, core_count;
    wb_sharing sharing;
    wb_task *task;
    const void *job;
    char *scratch;
    int64_t bite;
    wb_rounding rounding;
    worker workers[WINGBEAT_MAX_THREADS];
} pool;

static _Thread_local struct {
    wingbeat_parallel_loop *loop;
    void *data;
} lent;

int wb_threads_for(int offered, int64_t points, int64_t items) {
    return (int)wb_max(1, wb_min(wb_min(offered, items), points / POINTS_PER_THREAD));
}

/* ---- The workers ----------------------------------------------------------------------------- */

static void work(int self) {
    char *scratch = pool.scratch + wb_scratch_start(pool.sharing, self);
    for (int i = 0; i < pool.sharing.threads; i++) {
        worker *owner = &pool.workers[(self + i) % pool.sharing.threads];
        while (atomic_load_explicit(&owner->next, memory_order_relaxed) < owner->end) {
            const int64_t begin = atomic_fetch_add(&owner->next, pool.bite);
            if (begin < owner->end)
                pool.task(pool.job, begin, wb_min(begin + pool.bite, owner->end), scratch);
        }
    }
}

static bool change_state(worker *w, int from, int to) {
    return atomic_load(&w->state) == from && atomic_compare_exchange_strong(&w->state, &from, to);
}

/* Between two looks at another thread's doing. Now and then it lets that thread have this core. */
static void relax(unsigned look) {
    if (look % LOOKS_PER_YIELD == LOOKS_PER_YIELD - 1)
        wb_yield();
#if defined __x86_64__ || defined __i386__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("isb");
#endif
}

static void await_call(worker *self) {
    for (unsigned look = 0; look < LOOKS_BEFORE_SLEEP; look++) {
        if (atomic_load(&self->state) != IDLE)
            return;
        relax(look);
    }
    wb_lock(&self->lock);
    atomic_store(&self->asleep, true);
    if (atomic_load(&self->state) == IDLE)
        wb_condition_wait(&self->wake, &self->lock);
    atomic_store(&self->asleep, false);
    wb_unlock(&self->lock);
}

static void serve(void *argument) {
    worker *self = argument;
    while (atomic_load(&self->state) != DISMISSED) {
        await_call(self);
        if (change_state(self, INVITED, WORKING)) {
            wb_set_rounding(&pool.rounding);
            work((int)(self - pool.workers));
            atomic_store(&self->state, IDLE);
        }
    }
}

static void call(worker *w, int state) {
    atomic_store(&w->state, state);
    if (atomic_load(&w->asleep)) {
        wb_lock(&w->lock);
        wb_condition_wake_all(&w->wake);
        wb_unlock(&w->lock);
    }
}

/* ---- Starting, placing and ending them ------------------------------------------------------- */

/* A child of fork has none of the threads, and starts its own when it needs them. */
static void forget_threads(void) {
    pool.started = pool.gathered = 0;
    pool.near = (wb_cores){0};
    atomic_store(&pool.taken, false);
}

__attribute__((constructor)) static void watch_for_forks(void) {
    wb_on_fork(NULL, NULL, forget_threads);
}

static void start_threads(int threads) {
    for (; pool.started < threads - 1; pool.started++) {
        worker *w = &pool.workers[pool.started + 1];
        *w = (worker){0};
        if (!wb_thread_start(&w->thread, serve, w))
            break;
    }
}

void wingbeat_threads_end(void) {
    if (wb_threads_were_killed())
        return;
    while (atomic_exchange(&pool.taken, true))
        wb_yield();
    for (int i = 1; i <= pool.started; i++)
        call(&pool.workers[i], DISMISSED);
    for (int i = 1; i <= pool.started; i++)
        wb_thread_join(&pool.workers[i].thread);
    forget_threads();
}

/* Gives how many cores the process has. A virtual machine that hides its layout may claim a cache
 * for each core, and then all count as near. */
static int find_near(int core, wb_cores *near) {
    wb_cores sharers;
    wb_cache_sharers(core, &sharers);
    wb_process_cores(near);
    const int all = wb_count_cores(near);
    if (wb_count_cores(&sharers) > 1)
        for (int i = 0; i < WB_COUNT(near->bits); i++)
            near->bits[i] &= sharers.bits[i];
    return all;
}

static int cores_of_one_cache;

static void count_cores_of_one_cache(void) {
    wb_cores near;
    const int all = find_near(wb_current_core(), &near), count = wb_count_cores(&near);
    cores_of_one_cache = count > 0 && count < all ? count : WINGBEAT_MAX_THREADS;
}

wb_team wb_team_for(int offered, int64_t points) {
    /* Padding for a convolution can make twice the points. */
    const int threads = wb_threads_for(offered, 2 * points, offered);
    if (threads == 1 || points >= FEWEST_POINTS_ACROSS_CACHES)
        return (wb_team){threads, false};
    static wb_once once;
    wb_call_once(&once, count_cores_of_one_cache);
    return (wb_team){(int)wb_min(threads, cores_of_one_cache),
                     cores_of_one_cache < WINGBEAT_MAX_THREADS};
}

static void release_gathered(void) {
    wb_cores all;
    wb_process_cores(&all);
    for (; pool.gathered > 0; pool.gathered--)
        wb_thread_bind(&pool.workers[pool.gathered].thread, &all);
}

/* The caller's thread is the program's, so it is never bound: the workers follow it. */
static void gather(int workers) {
    const int core = wb_current_core();
    if (!wb_has_core(&pool.near, core)) {
        release_gathered();
        pool.core_count = find_near(core, &pool.near);
        pool.near_count = wb_count_cores(&pool.near);
    }
    while (pool.gathered < wb_min(workers, pool.near_count - 1))
        wb_thread_bind(&pool.workers[++pool.gathered].thread, &pool.near);
}

void wb_prepare_threads(wb_team team) {
    if (team.threads == 1 || lent.loop || atomic_exchange(&pool.taken, true))
        return;
    start_threads(team.threads);
    /* A team that fills every core loses nothing by those that are bound. */
    if (team.near)
        gather((int)wb_min(team.threads - 1, pool.started));
    else if (pool.gathered > 0 && team.threads < pool.core_count)
        release_gathered();
    atomic_store(&pool.taken, false);
}

/* ---- Jobs ------------------------------------------------------------------------------------ */

void wingbeat_threads_lend(wingbeat_parallel_loop *loop, void *data) {
    lent.loop = loop;
    lent.data = data;
}

typedef struct lent_job {
    wb_sharing sharing;
    wb_task *task;
    const void *job;
    int64_t items;
    char *scratch;
} lent_job;

static void work_on_lent_thread(void *argument, int i) {
    const lent_job *j = argument;
    const int threads = j->sharing.threads;
    const int64_t begin = j->items * i / threads, end = j->items * (i + 1) / threads;
    if (begin < end)
        j->task(j->job, begin, end, j->scratch + wb_scratch_start(j->sharing, i));
}

void wb_share_among_threads(wb_sharing sharing, wb_task *task, const void *job, int64_t items,
                            char *scratch) {
    if (lent.loop) {
        lent_job whole = {sharing, task, job, items, scratch};
        lent.loop(work_on_lent_thread, &whole, sharing.threads, lent.data);
        return;
    }
    /* A program that calls from several threads at once is keeping the cores busy itself. */
    if (atomic_exchange(&pool.taken, true)) {
        task(job, 0, items, scratch);
        return;
    }
    start_threads(sharing.threads);
    const int threads = sharing.threads = (int)wb_min(sharing.threads, pool.started + 1);
    pool.sharing = sharing;
    pool.task = task;
    pool.job = job;
    pool.scratch = scratch;
    pool.bite = wb_ceil_div(items, (int64_t)threads * BITES_PER_RANGE);
    wb_get_rounding(&pool.rounding);
    for (int i = 0; i < threads; i++) {
        atomic_store_explicit(&pool.workers[i].next, items * i / threads, memory_order_relaxed);
        pool.workers[i].end = items * (i + 1) / threads;
    }
    for (int i = 1; i < threads; i++)
        call(&pool.workers[i], INVITED);
    work(0);
    for (int i = 1; i < threads; i++)
        if (!change_state(&pool.workers[i], INVITED, IDLE))
            for (unsigned look = 0; atomic_load(&pool.workers[i].state) != IDLE; look++)
                relax(look);
    atomic_store(&pool.taken, false);
}

void wb_claim(char *data, int64_t stride, int64_t rows, int64_t width) {
    for (; rows > 0; rows--, data += stride)
        for (int64_t at = -(intptr_t)data & (WB_CACHE_LINE - 1); at < width; at += WB_CACHE_LINE)
            data[at] = 0;
}

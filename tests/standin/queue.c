/* Runs queued work as unkindly as a GPU may. It runs as late as it can, when the host waits for it
 * or for something that depends on it, so a wait that is missing shows as a wrong result. Streams
 * that run then go in lockstep, one task each in turn, so memory that they share shows too. */
#include "queue.h"

#include <stdlib.h>
#include <time.h>

enum { MAX_QUEUED = 1 << 15 };

static task queue[MAX_QUEUED];
static size_t queued;
static bool faulted;

uint64_t new_records(uint64_t count) {
    static uint64_t last;
    last += count;
    return last - count + 1;
}

void enqueue(const task *t) {
    t->stream->tasks++;
    if (queued == MAX_QUEUED)
        drain(NULL);
    queue[queued++] = *t;
}

void forget_event(const event *e) {
    for (size_t i = 0; i < queued; i++)
        if (queue[i].event == e)
            queue[i].event = NULL;
}

/* ---- What must run --------------------------------------------------------------------------- */

/* Null if the task is no wait, or its record has run. */
static task *awaited_by(task *t) {
    for (size_t i = (size_t)(t - queue); t->kind == TASK_WAIT && i-- > 0;)
        if (queue[i].kind == TASK_RECORD && queue[i].from == t->from)
            return &queue[i];
    return NULL;
}

/* Marks the streams whose earlier work comes before a task on `s`. */
static void need_stream(stream *s) {
    s->needed = true;
    s->context->default_stream.needed |= s->blocking;
    for (stream *other = streams; is_default(s) && other; other = other->next)
        other->needed |= other->blocking && other->context == s->context;
}

static void mark_needed(stream *s) {
    for (size_t i = 0; i < queued; i++)
        queue[i].stream->needed = false;
    if (s)
        need_stream(s);
    for (size_t i = queued; i-- > 0;) {
        task *t = &queue[i];
        t->needed |= t->stream->needed;
        if (!t->needed)
            continue;
        need_stream(t->stream);
        task *record = awaited_by(t);
        if (record)
            record->needed = true;
    }
}

/* ---- In what order --------------------------------------------------------------------------- */

static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* The first turn after all that the task depends on. Records and waits take no turn of their own.
 */
static uint64_t turn_of(task *t, uint64_t now) {
    const stream *s = t->stream;
    const task *record = awaited_by(t);
    uint64_t turn = later(later(now, s->turn), record ? record->turn : 0);
    if (s->blocking)
        turn = later(turn, s->context->default_stream.turn);
    for (const stream *other = streams; is_default(s) && other; other = other->next)
        if (other->blocking && other->context == s->context)
            turn = later(turn, other->turn);
    return turn + (t->kind != TASK_RECORD && t->kind != TASK_WAIT);
}

static int by_turn(const void *a, const void *b) {
    const size_t i = *(const size_t *)a, j = *(const size_t *)b;
    if (queue[i].turn != queue[j].turn)
        return queue[i].turn < queue[j].turn ? -1 : 1;
    return i < j ? -1 : i > j;
}

static void run(const task *t) {
    struct timespec now;
    if (t->kind == TASK_LAUNCH)
        faulted |= !run_launch_task(t);
    else if (t->kind == TASK_COPY || t->kind == TASK_FILL)
        run_memory_task(t);
    else if (t->event && clock_gettime(CLOCK_MONOTONIC, &now) == 0)
        t->event->milliseconds = 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
    if (t->ends)
        release_graph(t->ends);
    t->stream->tasks--;
    free(t->owned);
}

static void run_needed(void) {
    static size_t order[MAX_QUEUED];
    static uint64_t now;
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < queued; i++)
        if (queue[i].needed) {
            queue[i].stream->turn = queue[i].turn = turn_of(&queue[i], now);
            order[count++] = i;
        }
    now += count;
    qsort(order, count, sizeof *order, by_turn);
    for (size_t i = 0; i < count; i++)
        run(&queue[order[i]]);
    for (size_t i = 0; i < queued; i++)
        if (!queue[i].needed)
            queue[kept++] = queue[i];
    queued = kept;
    settle_launches();
}

/* ---- Waits of the host ----------------------------------------------------------------------- */

void drain(stream *s) {
    for (size_t i = 0; i < queued; i++)
        queue[i].needed = !s;
    if (s)
        mark_needed(s);
    run_needed();
}

static int report_fault(void) {
    const int result = faulted ? LAUNCH_FAILED : SUCCESS;
    faulted = false;
    return result;
}

int finish(stream *s) {
    drain(s);
    return report_fault();
}

static int finish_marked(void) {
    mark_needed(NULL);
    run_needed();
    return report_fault();
}

int finish_context(const context *c) {
    for (size_t i = 0; i < queued; i++)
        queue[i].needed = queue[i].stream->context == c;
    return finish_marked();
}

int finish_event(const event *e) {
    for (size_t i = 0; i < queued; i++)
        queue[i].needed = queue[i].event == e;
    return finish_marked();
}

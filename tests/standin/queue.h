/* What queue.c, stream.c and graph.c know of each other. */
#ifndef STANDIN_QUEUE_H
#define STANDIN_QUEUE_H

#include "driver.h"

typedef struct event {
    uint64_t record;  /* the number of its latest record, or 0 */
    uint64_t capture; /* the capture that holds that record and has numbered it, or 0 */
    double milliseconds;
} event;

/* All but the contexts' default streams, those that are destroyed but still have work included. */
extern stream *streams;

static inline bool is_default(const stream *s) { return s == &s->context->default_stream; }

/* ---- queue.c ---- */

void enqueue(const task *t);
void forget_event(const event *e);

/* Gives the first of `count` numbers that no record has had. */
uint64_t new_records(uint64_t count);

/* As finish, for all of a context's streams, and for an event. */
int finish_context(const context *c);
int finish_event(const event *e);

/* ---- stream.c ---- */

/* A stream with no handle, which lasts until it is found without work. */
stream *new_stream(context *c);
void collect_streams(void);

/* ---- graph.c ---- */

/* Fails, and ruins the capture concerned, if using `s` would make it a dependency of one. */
int check_implicit_capture(const stream *s);
/* Fails, and ruins the capture, if `s` is in one. */
int check_not_captured(const stream *s);

/* Adds a task to its stream's capture. */
int capture_task(const task *t);
int capture_record(stream *s, event *e);
/* Draws `s` into the event's capture if it is in none. */
int capture_wait(stream *s, const event *e);

void release_graph(struct graph *g);

#endif

/* Executions of one handle that are meant to overlap. Each must give, bit for bit, what it gave
 * when it had the GPU to itself. */
#ifndef TESTS_CUFFT_JOBS_H
#define TESTS_CUFFT_JOBS_H

#include "harness.h"
#include "standin/standin.h"

#define CUDA(name, ...) assert_int_equal(DRIVER(name)(__VA_ARGS__), 0)

/* What executions of a handle could share. */
typedef enum need { COUNTERS, SCRATCH, UNPADDED_ROWS, NEEDS } need;

/* Who brings the work area. */
typedef enum supply { AUTOMATIC, GIVEN, NOBODY_DOES, SUPPLIES } supply;

typedef struct subject {
    cufftHandle handle;
    need need;
    size_t bytes; /* enough for either side */
    size_t work_size;
    void *work;
} subject;

typedef struct job {
    const subject *subject;
    void *input, *output, *expected;
} job;

/* Makes the primary context current. False if there is no GPU. */
bool start_gpu(void);
bool is_real_gpu(void);

subject open_subject(need n, supply s);
void close_subject(const subject *s);

/* Each job has other input. Opening runs it on the stream, and waits. */
job open_job(const subject *s, void *stream);
void queue_job(const job *j, void *stream);

/* Waits for the GPU, checks the output, and spoils it for the next round. */
void check_job(const job *j);
void close_job(const job *j);

void *new_stream(void);
void begin_capture(void *stream);
/* Gives the executable, and destroys the graph that it was made from. */
void *end_capture(void *stream);
void *capture_job(const job *j, void *stream);

#endif

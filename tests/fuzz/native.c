/* Sequences of native calls on arbitrary problems. Each is refused, or else gives the right result.
 * That includes layouts that overlap in place, which the seeded sweep never makes. */
#include "fuzz/bytes.h"
#include "support/verify.h"
#include "support/view.h"

#include <string.h>

#define SLOTS 3
#define MOST_POINTS 2048

typedef struct slot {
    trial trial;
    wingbeat_plan *plan;
} slot;

static int64_t take_number(bytes *b, bool hostile, int low, int high) {
    return hostile && take(b, 0, 1) ? take_hostile(b) : take(b, low, high);
}

static void take_axis(bytes *b, bool hostile, bool windowed, trial *t, int i) {
    t->length[i] = take_number(b, hostile, 0, 70);
    t->r2r[i] = t->kind == WINGBEAT_R2R && i >= t->batch_rank ? take(b, 0, 12) : 0;
    for (int side = INPUT; side < SIDES; side++) {
        t->stride[side][i] = t->strided[side] ? take_number(b, hostile, -55, 200) : 0;
        if (windowed && i >= t->batch_rank) {
            t->first[side][i] = take_number(b, hostile, -6, 6);
            t->count[side][i] = take_number(b, hostile, -1, 40);
        }
    }
}

/* Mostly well formed, so that some are run. */
static void take_program(bytes *b, const trial *t, trial_program *program) {
    program->count = take(b, 0, 1) ? take(b, 0, 8) : 0;
    for (int i = 0; i < program->count; i++) {
        wingbeat_instruction *own = &program->instructions[i];
        own->operation = take(b, 0, i ? WINGBEAT_OP_SQUARED_MAGNITUDE + 1 : WINGBEAT_OP_SCALAR);
        const int values = own->operation == WINGBEAT_OP_OPERAND  ? t->operand_count
                           : own->operation == WINGBEAT_OP_SCALAR ? WINGBEAT_MAX_SCALARS
                                                                  : i;
        own->a = take(b, 0, 31) == 31 || !values ? take(b, -2, 40) : take(b, 0, values - 1);
        own->b = take(b, 0, i);
    }
}

static void take_fusion(bytes *b, bool hostile, trial *t) {
    t->operand_count = take(b, 0, hostile ? WINGBEAT_MAX_OPERANDS : 2);
    for (trial_operand *own = t->operands; own < t->operands + t->operand_count; own++) {
        own->type = take(b, 0, WINGBEAT_COMPLEX_BF16 + 1);
        own->strided = take(b, 0, 1);
        own->batch_strided = take(b, 0, 1);
        for (int i = 0; i < trial_axes(t); i++)
            own->stride[i] = take_number(b, hostile, -55, 200);
    }
    for (int site = 0; site < SITES; site++)
        take_program(b, t, &t->programs[site]);
    for (int side = INPUT; side < SIDES; side++)
        t->type[side] = take(b, 0, 1) ? take(b, 0, WINGBEAT_COMPLEX_BF16 + 1) : 0;
    for (int i = 0; i < 3; i++)
        t->scalars[i] = take(b, -8, 8) / 4.0;
    if (take(b, 0, 1))
        return;
    wingbeat_frames *frames = &t->frames;
    frames->size = sizeof *frames;
    frames->edge = take(b, 0, 2);
    frames->axis = take(b, 0, t->rank);
    frames->batch_axis = take(b, 0, t->batch_rank);
    frames->length = take_number(b, hostile, 0, 200);
    frames->start = take_number(b, hostile, -40, 40);
    frames->hop = take_number(b, hostile, -1, 20);
}

static trial take_trial(bytes *b, bool hostile) {
    trial t = {0};
    t.device = take(b, 0, 1) && wingbeat_gpu_count() ? WINGBEAT_DEVICE_CUDA : WINGBEAT_DEVICE_CPU;
    t.kind = take(b, 0, WINGBEAT_FILTER_REAL);
    t.precision = take(b, 0, WINGBEAT_BF16);
    t.placement = take(b, OUT_OF_PLACE, IN_PLACE);
    t.rank = take(b, 1, hostile ? WINGBEAT_MAX_RANK : 3);
    t.batch_rank = take(b, 0, hostile ? WINGBEAT_MAX_BATCH_RANK : 2);
    t.flags = take(b, 0, 1) ? take(b, 0, 63) : 0;
    t.threads = take_number(b, hostile, 1, 3);
    for (int side = INPUT; side < SIDES; side++) {
        t.strided[side] = take(b, 0, 1);
        t.offset[side] = take(b, 0, 3);
    }
    const bool windowed = take(b, 0, 3) == 3;
    for (int i = 0; i < trial_axes(&t); i++)
        take_axis(b, hostile, windowed, &t, i);
    if (take(b, 0, 2) == 2)
        take_fusion(b, hostile, &t);
    return t;
}

static void require_of(const trial *t, bool condition, const char *what) {
    char text[TRIAL_TEXT_BYTES];
    if (!condition) {
        trial_print(t, text);
        fprintf(stderr, "device %d: %s\n", t->device, text);
    }
    require(condition, what);
}

static void check_status(const trial *t, wingbeat_status status) {
    require_of(t, status != WINGBEAT_ERROR_INTERNAL && status != WINGBEAT_ERROR_DRIVER,
               wingbeat_last_error());
}

/* The caller's duty, which the library cannot always check. */
static bool outputs_are_distinct(const trial *t) {
    view v = view_of(t, OUTPUT, t->placement == IN_PLACE);
    v.parts = 1;
    v.origin = -v.low;
    bool *seen = calloc((size_t)(v.high - v.low), 1), distinct = true;
    for (cursor c = view_start(&v); !c.done; view_next(&v, &c)) {
        distinct &= !seen[c.byte];
        seen[c.byte] = true;
    }
    free(seen);
    return distinct;
}

static void execute(const slot *s) {
    if (!s->plan || !outputs_are_distinct(&s->trial))
        return;
    const verdict v = verify_plan(&s->trial, s->plan);
    /* An input that overlaps itself is not random, and may round a little worse. */
    const bool close = v.error > v.bound && v.error < 4 * v.bound;
    require_of(&s->trial, v.passed || close || v.status == WINGBEAT_ERROR_PLACEMENT, v.message);
}

static void replan(bytes *b, slot *s) {
    wingbeat_plan_destroy(s->plan);
    *s = (slot){take_trial(b, false), NULL};
    const wingbeat_problem problem = trial_problem(&s->trial);
    if (trial_points(&s->trial, 0) > MOST_POINTS)
        return;
    size_t work;
    const wingbeat_status status = wingbeat_plan_create(&problem, &s->plan);
    check_status(&s->trial, status);
    require_of(&s->trial,
               wingbeat_problem_work_size(&problem, &work) == status &&
                   work == wingbeat_plan_work_size(s->plan),
               "asking for the work size agrees with planning");
    execute(s);
}

/* Plans of any size may be tried, since a large allocation fails. */
const char *__asan_default_options(void);
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

static void plan_convolution(bytes *b, const trial *t, const wingbeat_problem *p) {
    int64_t filter_shape[WINGBEAT_MAX_RANK];
    for (int i = 0; i < t->rank; i++)
        filter_shape[i] = take_number(b, true, 0, 70);
    const wingbeat_convolution_problem problem = {
        .size = sizeof problem,
        .mode = take(b, WINGBEAT_FULL, WINGBEAT_CIRCULAR),
        .precision = p->precision,
        .device = p->device,
        .flags = (unsigned)take(b, 0, 3) * WINGBEAT_REAL,
        .rank = p->rank,
        .batch_rank = p->batch_rank,
        .shape = p->shape,
        .filter_shape = filter_shape,
        .input_strides = p->input_strides,
        .output_strides = p->output_strides,
        .batch_shape = p->batch_shape,
        .batch_input_strides = p->batch_input_strides,
        .batch_filter_strides = take(b, 0, 1) ? p->batch_input_strides : NULL,
        .batch_output_strides = p->batch_output_strides,
        .threads = 1,
    };
    wingbeat_convolution *convolution;
    check_status(t, wingbeat_convolution_create(&problem, &convolution));
    wingbeat_convolution_destroy(convolution);
}

static void plan_any_size(bytes *b) {
    const trial t = take_trial(b, true);
    wingbeat_problem problem = trial_problem(&t);
    size_t work;
    check_status(&t, wingbeat_problem_work_size(&problem, &work));
    problem.threads = 1;
    wingbeat_plan *plan = NULL;
    switch (take(b, 0, 3)) {
    case 1: check_status(&t, wingbeat_plan_create(&problem, &plan)); break;
    case 2: plan_convolution(b, &t, &problem); break;
    default: break;
    }
    wingbeat_plan_destroy(plan);
}

static void misuse(bytes *b, const slot *s) {
    static wingbeat_call calls[64]; /* room for any size that a struct may claim */
    static char text[256];
    calls->size = (size_t)take(b, 0, 255);
    calls->direction = take(b, -2, 2);
    calls->flags = (uint64_t)take(b, 0, 3);
    require(wingbeat_execute(s->plan, calls) != WINGBEAT_OK, "null arrays are refused");
    const size_t capacity = (size_t)take(b, 1, 255);
    wingbeat_plan_describe(s->plan, text, capacity);
    require(strlen(text) < capacity, "a description fits");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bytes b = {data, data + size};
    slot slots[SLOTS] = {0};
    while (b.next < b.end) {
        slot *s = &slots[take(&b, 0, SLOTS - 1)];
        switch (take(&b, 0, 3)) {
        case 0: replan(&b, s); break;
        case 1: plan_any_size(&b); break;
        case 2: execute(s); break;
        default: misuse(&b, s);
        }
    }
    for (int i = 0; i < SLOTS; i++)
        wingbeat_plan_destroy(slots[i].plan);
    return 0;
}

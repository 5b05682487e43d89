#include "support/verify.h"

#include "support/fused.h"
#include "support/reals.h"
#include "support/view.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORK_MISALIGNMENT 3

/* One wrong number among millions hides in a 16-bit L2 norm, so none may be off by more than this
 * many times the bound, relative to the largest number. */
#define OUTLIER_FACTOR 4

/* The arrays of one placement. */
typedef struct stage {
    bool in_place;
    arena arenas[SIDES];
    view views[SIDES];
} stage;

typedef struct exam {
    const trial *trial;
    executor *execute;
    const void *subject;
    size_t work_bytes;
    verdict *verdict;
    stage stages[2];
    int stage_count;
    arena work;
    int operand_count; /* a filter's spectrum is the last */
    arena operands[WINGBEAT_MAX_OPERANDS];
    const void *operand_pointers[WINGBEAT_MAX_OPERANDS];
    point *points, *operand_points[WINGBEAT_MAX_OPERANDS];
    double *tolerances;
    rng rng;
    wingbeat_call call;
    char doing[64];
} exam;

__attribute__((format(printf, 2, 3))) static bool fail(const exam *s, const char *format, ...) {
    char *message = s->verdict->message;
    const int used = sprintf(message, "%s: ", s->doing);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, sizeof s->verdict->message - (size_t)used, format, arguments);
    va_end(arguments);
    return false;
}

static bool succeeded(const exam *s, wingbeat_status status) {
    s->verdict->status = status;
    return status == WINGBEAT_OK ||
           fail(s, "%s: %s", wingbeat_status_name(status), wingbeat_last_error());
}

static bool open_stage(exam *s, bool in_place) {
    stage *st = &s->stages[s->stage_count++];
    st->in_place = in_place;
    for (int side = INPUT; side < SIDES; side++)
        st->views[side] = view_of(s->trial, side, in_place);
    const int64_t *offset = s->trial->offset;
    return succeeded(s, view_house(st->views, in_place ? 2 : 1, offset[INPUT], st->arenas)) &&
           (in_place ||
            succeeded(s, view_house(&st->views[OUTPUT], 1, offset[OUTPUT], &st->arenas[OUTPUT])));
}

static bool open_operand(exam *s, int i) {
    const trial *t = s->trial;
    const bool spectrum = i == t->operand_count;
    view v = spectrum ? view_of_spectra(t) : view_of_operand(t, i);
    if (!succeeded(s, view_house(&v, 1, t->offset[OUTPUT], &s->operands[i])))
        return false;
    arena_poison(&s->operands[i], 3);
    if (spectrum) {
        reference_spectra(t, s->points);
        view_scatter(&v, s->points);
    } else {
        view_randomize_divisors(&v, &s->rng);
    }
    s->operand_pointers[i] = view_pointer(&v, 0);
    if (spectrum)
        s->call.spectrum = s->operand_pointers[i];
    if (trial_is_fused(t)) {
        s->operand_points[i] = calloc((size_t)trial_points(t, 0), sizeof(point));
        if (!s->operand_points[i])
            return fail(s, "no memory for the reference");
        view_gather(&v, s->operand_points[i]);
    }
    return succeeded(s, arena_upload(&s->operands[i]));
}

static bool open_operands(exam *s) {
    s->operand_count = s->trial->operand_count + trial_has_spectrum(s->trial);
    s->call.operands = s->operand_pointers;
    s->call.scalars = s->trial->scalars;
    for (int i = 0; i < s->operand_count; i++)
        if (!open_operand(s, i))
            return false;
    return true;
}

static bool open_exam(exam *s) {
    const trial *t = s->trial;
    s->points = malloc((size_t)trial_points(t, 0) * sizeof(point));
    s->tolerances = malloc(trial_is_fused(t) ? (size_t)trial_points(t, 0) * sizeof(double) : 1);
    if (!s->points || !s->tolerances)
        return fail(s, "no memory for the reference");
    if (!succeeded(s, arena_open(&s->work, t->device, s->work_bytes + WORK_MISALIGNMENT)))
        return false;
    if (s->work_bytes)
        s->call.work = (char *)s->work.memory + ARENA_GUARD + WORK_MISALIGNMENT;
    /* Poisoned once only: later runs meet what the earlier ones left. */
    arena_poison(&s->work, 7);
    return succeeded(s, arena_upload(&s->work)) && open_operands(s) &&
           (t->placement == IN_PLACE || open_stage(s, false)) &&
           (t->placement == OUT_OF_PLACE || open_stage(s, true));
}

static void close_exam(exam *s) {
    for (int i = 0; i < s->stage_count; i++)
        for (int side = INPUT; side < SIDES; side++)
            arena_close(&s->stages[i].arenas[side]);
    arena_close(&s->work);
    for (int i = 0; i < s->operand_count; i++) {
        arena_close(&s->operands[i]);
        free(s->operand_points[i]);
    }
    free(s->tolerances);
    free(s->points);
}

/* The points are read back from the array, which rounds them and settles any that overlap. */
static void make_input(exam *s) {
    for (int i = 0; i < s->stage_count; i++)
        for (int side = INPUT; side < SIDES; side++)
            arena_poison(&s->stages[i].arenas[side], 1 + side);
    const view *v = &s->stages[0].views[INPUT];
    view_randomize(v, &s->rng);
    memset(s->points, 0, (size_t)trial_points(s->trial, 0) * sizeof(point));
    view_gather(v, s->points);
    if (s->stage_count > 1)
        view_scatter(&s->stages[1].views[INPUT], s->points);
}

static bool perform(exam *s, const stage *st) {
    const view *in = &st->views[INPUT], *out = &st->views[OUTPUT];
    s->call.input = view_pointer(in, 0);
    s->call.input_imaginary = trial_is_split(s->trial, INPUT) ? view_pointer(in, 1) : NULL;
    s->call.output = view_pointer(out, 0);
    s->call.output_imaginary = trial_is_split(s->trial, OUTPUT) ? view_pointer(out, 1) : NULL;
    return succeeded(s, arena_upload(in->arena)) &&
           (st->in_place || succeeded(s, arena_upload(out->arena))) &&
           succeeded(s, s->execute(s->subject, &s->call)) &&
           succeeded(s, arena_download(in->arena)) &&
           (st->in_place || succeeded(s, arena_download(out->arena))) &&
           succeeded(s, arena_download(&s->work));
}

static const char *index_text(const trial *t, const cursor *c, char text[256]) {
    *text = '\0';
    for (int i = 0; i < trial_axes(t); i++)
        snprintf(text + strlen(text), 256 - strlen(text), "[%" PRId64 "]", c->index[i]);
    return text;
}

/* The few numbers in a narrow window may all happen to be small, while their errors are not. So
 * they are held to the size of the whole result, with some slack for being few. */
static void widen_to_whole(const exam *s, int parts, int64_t kept, double *norm, double *peak) {
    const int64_t total = trial_points(s->trial, 0);
    double sum = 0;
    for (int64_t i = 0; i < total; i++)
        for (int part = 0; part < parts; part++) {
            sum += pow((double)s->points[i][part], 2);
            *peak = fmax(*peak, fabs((double)s->points[i][part]));
        }
    *norm = fmax(*norm, sum * fmin(1, (double)(kept + 16) / (double)(total * parts)));
}

static bool check_values(const exam *s, const view *out) {
    const long double scale = s->trial->scale != 0 ? s->trial->scale : 1;
    double errors = 0, norm = 0, peak = 0, worst = -1, worst_found = 0;
    int64_t kept = 0;
    cursor at = {0};
    for (cursor c = view_start(out); !c.done; view_next(out, &c), kept++) {
        const long double exact = s->points[c.point][c.part];
        const double found = real_load(out->precision, out->arena->found + c.byte, 0);
        const double error = isnan(found) ? INFINITY : fabs((double)(found / scale - exact));
        errors += error * error;
        norm += (double)(exact * exact);
        peak = fmax(peak, fabs((double)exact));
        if (error > worst) {
            worst = error;
            worst_found = found;
            at = c;
        }
    }
    if (trial_is_windowed(s->trial, OUTPUT))
        widen_to_whole(s, out->parts, kept, &norm, &peak);
    const double error = errors == 0 ? 0 : sqrt(errors / norm), bound = s->verdict->bound;
    s->verdict->error = fmax(s->verdict->error, error);
    char text[256];
    return (error <= bound && worst <= OUTLIER_FACTOR * bound * peak) ||
           fail(s, "error %.3g, bound %.3g; worst is %s.%s = %.17g, not %.17Lg", error, bound,
                index_text(s->trial, &at, text), at.part ? "im" : "re", worst_found,
                scale * s->points[at.point][at.part]);
}

/* The error that it reports is the bound times the largest share of any number's tolerance. */
static bool check_tolerances(const exam *s, const view *out) {
    for (cursor c = view_start(out); !c.done; view_next(out, &c)) {
        const long double exact = s->points[c.point][c.part];
        const double found = real_load(out->precision, out->arena->found + c.byte, 0);
        const double share = fused_share(out->precision, found, exact, s->tolerances[c.point]);
        s->verdict->error = fmax(s->verdict->error, share * s->verdict->bound);
        char text[256];
        if (share > 1)
            return fail(s, "%s.%s = %.17g, not %.17Lg: off by %.3g tolerances",
                        index_text(s->trial, &c, text), c.part ? "im" : "re", found, exact, share);
    }
    return true;
}

static bool check_intact(const exam *s, const arena *a, int64_t origin, const char *name) {
    const int64_t byte = arena_damage(a);
    return byte < 0 || fail(s, "byte %" PRId64 " from the %s pointer changed", byte - origin, name);
}

static bool check_memory(const exam *s, const stage *st) {
    const view *in = &st->views[INPUT], *out = &st->views[OUTPUT];
    const int64_t work = ARENA_GUARD + WORK_MISALIGNMENT;
    view_excuse(out);
    if (st->in_place || s->trial->flags & WINGBEAT_MAY_DESTROY_INPUT)
        view_excuse(in);
    arena_excuse(&s->work, work, s->work_bytes);
    for (int i = 0; i < s->operand_count; i++) {
        const arena *a = &s->operands[i];
        const int64_t origin = (const char *)s->operand_pointers[i] - (char *)a->memory;
        if (!succeeded(s, arena_download(a)) || !check_intact(s, a, origin, "operand"))
            return false;
    }
    return check_intact(s, out->arena, out->origin, "output") &&
           check_intact(s, in->arena, in->origin, "input") &&
           check_intact(s, &s->work, work, "work");
}

static bool run(exam *s, int round) {
    const trial *t = s->trial;
    const bool inverse = t->kind == WINGBEAT_C2R || (t->kind == WINGBEAT_C2C && round == 2);
    s->call.direction = inverse ? WINGBEAT_INVERSE : WINGBEAT_FORWARD;
    s->call.flags = trial_has_spectrum(t) && round == 2 ? WINGBEAT_CONJUGATE_SPECTRUM : 0;
    make_input(s);
    if (trial_is_fused(t))
        fused_reference(t, inverse || s->call.flags, s->operand_points, s->points, s->tolerances);
    else
        reference_transform(t, inverse || s->call.flags, s->points);
    for (const stage *st = s->stages; st < s->stages + s->stage_count; st++) {
        snprintf(s->doing, sizeof s->doing, "run %d, %s, %s", round,
                 inverse         ? "inverse"
                 : s->call.flags ? "conjugate"
                                 : "forward",
                 st->in_place ? "in place" : "out of place");
        if (!perform(s, st) ||
            !(trial_is_fused(t) ? check_tolerances : check_values)(s, &st->views[OUTPUT]) ||
            !check_memory(s, st))
            return false;
    }
    return true;
}

verdict verify_with(const trial *t, executor *execute, const void *subject, size_t work_bytes) {
    verdict v = {.bound = reference_bound(t)};
    exam s = {
        .trial = t,
        .execute = execute,
        .subject = subject,
        .work_bytes = work_bytes,
        .verdict = &v,
        .rng = {(uint64_t)trial_points(t, 0)},
        .call = {.size = sizeof s.call, .scale = t->scale},
        .doing = "allocating",
    };
    v.passed = open_exam(&s) && run(&s, 1) && run(&s, 2);
    close_exam(&s);
    return v;
}

static wingbeat_status execute_plan(const void *plan, const wingbeat_call *call) {
    return wingbeat_execute(plan, call);
}

verdict verify_plan(const trial *t, const wingbeat_plan *plan) {
    verdict v = verify_with(t, execute_plan, plan, wingbeat_plan_work_size(plan));
    wingbeat_plan_describe(plan, v.plan, sizeof v.plan);
    return v;
}

verdict verify(const trial *t) {
    verdict v = {0};
    const wingbeat_problem problem = trial_problem(t);
    wingbeat_plan *plan;
    if (succeeded(&(exam){.verdict = &v, .doing = "planning"},
                  wingbeat_plan_create(&problem, &plan)))
        v = verify_plan(t, plan);
    wingbeat_plan_destroy(plan);
    return v;
}

bool trial_passes(const trial *t) {
    const verdict v = verify(t);
    if (!v.passed) {
        char text[TRIAL_TEXT_BYTES];
        trial_print(t, text);
        fprintf(stderr, "%s\n%s\n%s\n", text, v.message, v.plan);
    }
    return v.passed;
}

bool case_passes(wingbeat_device device, const char *format, ...) {
    trial t;
    va_list arguments;
    va_start(arguments, format);
    const bool parsed = trial_format(&t, device, format, arguments);
    va_end(arguments);
    return parsed && trial_passes(&t);
}

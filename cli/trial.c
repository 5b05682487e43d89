/* Contenders take turns, round after round, so that a drifting clock rate touches all alike, and
 * each is given the median of its rounds. On a GPU a copy of as many bytes takes its turn too.
 *
 * Afterwards each runs once more, into a poisoned output. A sample must agree with direct sums,
 * which gives its error; and the whole of ours must agree with a peer's, which catches the one bad
 * tile that a sample would miss. */
#include "trial.h"

#include "commands.h"

#include <math.h>
#include <string.h>

#define MAX_ROUNDS (MAX_MARKS / (CONTENDERS + 1))
#define FLOOR CONTENDERS

/* On the CPU a turn repeats the transform until it lasts this long. */
#define CPU_TURN_US 3000.0

/* A peer is only wrong, as opposed to less accurate, this far past our own tolerance. */
#define PEER_ALLOWANCE 30

static int compare(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void describe_arrays(trial *t, bool has_peer) {
    const fft_case *c = t->c;
    const case_side in = case_input(c), out = case_output(c);
    const int last = c->rank - 1;
    t->input = (array){.precision = c->precision, .count = in.numbers};
    t->output = (array){.precision = c->precision, .count = out.numbers};
    if (out.embed[last] != out.shape[last])
        t->output.pitch = out.embed[last], t->output.tail = out.shape[last];
    /* Only Wingbeat defines C2R for any input. With zeros in bins 0 and n/2, it is Hermitian. */
    if (c->kind == WINGBEAT_C2R && has_peer) {
        t->input.head = 2 * in.strides[last];
        t->input.pitch = t->input.head * in.shape[last];
        t->input.tail = t->input.pitch - (c->shape[last] % 2 ? 0 : t->input.head);
    }
}

void trial_prepare(trial *t, const contender *const contenders[CONTENDERS]) {
    bool has_peer = false;
    *t->outcome = (outcome){0};
    for (int i = 0; i < CONTENDERS; i++) {
        score *own = &t->outcome->scores[i];
        if (!contender_offers(contenders[i], t->c) || (i > 0 && !t->outcome->scores[0].right))
            continue;
        const double start = now();
        own->right = entry_plan(&t->entries[i], contenders[i], t->s, t->c);
        own->plan_ms = (now() - start) / 1e3;
        own->work_bytes = t->entries[i].work_bytes;
        own->why = t->entries[i].why;
        has_peer |= i > 0 && own->right;
    }
    if (!contender_offers(contenders[0], t->c))
        case_refuse(&t->outcome->scores[0].why, "cuFFT's interface does not offer it");
    describe_arrays(t, has_peer);
    const bool fits = case_input(t->c).bytes < t->s->device.memory_bytes;
    if (!fits && t->outcome->scores[0].right)
        t->outcome->scores[0].right =
            case_refuse(&t->outcome->scores[0].why, "its data is larger than the device's memory");
    if (t->outcome->scores[0].right)
        t->reference = reference_make(t->c, &t->input, t->s->inverse);
}

/* Device memory, kept from case to case since allocating it takes longer than the transforms. */
typedef enum pool { INPUT, OUTPUT, KEPT, WORK, SPECTRUM, POOLS } pool;

static void *reserve(const trial *t, pool which, size_t bytes) {
    static struct {
        void *data;
        size_t bytes;
    } pools[POOLS];
    if (!pools[which].data || bytes > pools[which].bytes) {
        require(wingbeat_free(t->s->device.device, pools[which].data));
        pools[which].bytes = bytes + bytes / 16 + 256;
        require(wingbeat_malloc(t->s->device.device, pools[which].bytes, &pools[which].data));
    }
    return pools[which].data;
}

static void *upload_spectrum(const trial *t) {
    const size_t bytes = case_spectrum(t->c).bytes;
    const array host = {.data = must(malloc(bytes)), .precision = t->c->precision};
    void *spectrum = reserve(t, SPECTRUM, bytes);
    reference_spectrum(t->c, &host);
    require(wingbeat_copy(t->s->device.device, spectrum, host.data, bytes, NULL));
    require(wingbeat_synchronize(t->s->device.device, NULL));
    free(host.data);
    return spectrum;
}

static buffers set_up(trial *t) {
    /* Room for a yardstick's output too. */
    const fft_case widest = case_as(t->c, t->c->kind == WINGBEAT_R2R ? WINGBEAT_R2C : t->c->kind);
    const size_t in = case_input(&widest).bytes, out = case_output(&widest).bytes;
    size_t bytes = in > out ? in : out, work = 0;
    for (int i = 0; i < CONTENDERS; i++)
        work = t->entries[i].work_bytes > work ? t->entries[i].work_bytes : work;
    buffers b = {reserve(t, INPUT, bytes), reserve(t, OUTPUT, bytes), reserve(t, WORK, work),
                 case_is_filter(t->c) ? upload_spectrum(t) : NULL};
    reserve(t, KEPT, bytes);
    if (t->c->layout == LAYOUT_IN_PLACE)
        b.output = b.input;
    if (work)
        t->s->rig->poison(b.work, work);
    t->input.data = b.input;
    t->output.data = b.output;
    t->s->rig->fill(&t->input);
    return b;
}

static bool destroys_input(const fft_case *c) {
    return c->layout == LAYOUT_IN_PLACE || c->kind == WINGBEAT_C2R || c->r2r == WINGBEAT_HC2R;
}

/* Runs contender i, unless it is out already. Returns the host's time for each repeat. */
static double run(trial *t, int i, const buffers *b, int repeats) {
    score *own = &t->outcome->scores[i];
    const double start = now();
    for (int r = 0; r < repeats && own->right; r++)
        if (!entry_run(&t->entries[i], b))
            own->right = false, own->why = t->entries[i].why;
    return (now() - start) / repeats;
}

/* Warms contender i up, and finds how often it must repeat to fill a turn. */
static int calibrate(trial *t, int i, const buffers *b) {
    int repeats = 1;
    run(t, i, b, 1);
    while (!t->s->rig->gpu && t->outcome->scores[i].right &&
           run(t, i, b, repeats) * repeats < CPU_TURN_US)
        repeats *= 2;
    return repeats;
}

static void time_floor(const trial *t, int mark) {
    /* A ragged size could take a slower copy, and so flatter everyone. */
    const size_t bytes = ((case_input(t->c).bytes + case_output(t->c).bytes) / 2 + 15) / 16 * 16;
    t->s->rig->start(mark);
    require(wingbeat_copy(t->s->device.device, reserve(t, OUTPUT, 0), t->input.data, bytes, NULL));
    t->s->rig->stop(mark);
}

static double median_elapsed(const trial *t, int slot) {
    double times[MAX_ROUNDS];
    for (int round = 0; round < t->s->rounds; round++)
        times[round] = t->s->rig->elapsed(slot * MAX_ROUNDS + round);
    return median(times, t->s->rounds);
}

static void time_all(trial *t, const buffers *b) {
    int repeats[CONTENDERS];
    double host[CONTENDERS][MAX_ROUNDS];
    for (int i = 0; i < CONTENDERS; i++)
        repeats[i] = calibrate(t, i, b);
    for (int round = 0; round < t->s->rounds; round++) {
        for (int i = 0; i < CONTENDERS; i++) {
            if (!t->outcome->scores[i].right)
                continue;
            if (destroys_input(t->c))
                t->s->rig->fill(&t->input);
            t->s->rig->start(i * MAX_ROUNDS + round);
            host[i][round] = run(t, i, b, repeats[i]);
            t->s->rig->stop(i * MAX_ROUNDS + round);
        }
        if (t->s->rig->gpu)
            time_floor(t, FLOOR * MAX_ROUNDS + round);
    }
    for (int i = 0; i < CONTENDERS; i++)
        if (t->outcome->scores[i].right) {
            t->outcome->scores[i].us = median_elapsed(t, i) / repeats[i];
            t->outcome->scores[i].host_us = median(host[i], t->s->rounds);
        }
    t->outcome->floor_us = t->s->rig->gpu ? median_elapsed(t, FLOOR) : 0;
}

static void verify_sample(trial *t, int i, const buffers *b) {
    score *own = &t->outcome->scores[i];
    t->s->rig->poison(b->output, case_output(t->c).bytes);
    t->s->rig->fill(&t->input);
    run(t, i, b, 1);
    double *found = must(calloc((size_t)t->reference.count, sizeof *found));
    t->s->rig->gather(&t->output, t->reference.count, t->reference.places, found);
    own->error = reference_error(&t->reference, found);
    free(found);
    const double tolerance = reference_tolerance(t->c) * (i ? PEER_ALLOWANCE : 1);
    if (own->right && !(own->error <= tolerance))
        own->right = case_refuse(&own->why, "wrong: the error is %.1e, above the limit of %.1e",
                                 own->error, tolerance);
}

static void verify_all(trial *t, const buffers *b) {
    score *ours = &t->outcome->scores[0];
    void *kept = reserve(t, KEPT, 0);
    verify_sample(t, 0, b);
    require(wingbeat_copy(t->s->device.device, kept, b->output, case_output(t->c).bytes, NULL));
    if (ours->right && t->s->rig->distance(&t->output, kept) != 0)
        ours->right =
            case_refuse(&ours->why, "wrong: part of the output is unwritten or not finite");
    for (int i = 1; i < CONTENDERS && ours->right; i++) {
        const score *peer = &t->outcome->scores[i];
        if (!peer->right || t->entries[i].who->yardstick)
            continue;
        verify_sample(t, i, b);
        const double apart = t->s->rig->distance(&t->output, kept);
        if (peer->right && !(apart <= reference_tolerance(t->c) + 4 * peer->error))
            ours->right =
                case_refuse(&ours->why, "wrong: the whole output differs from %s's by %.1e",
                            t->entries[i].who->title, apart);
    }
}

void trial_run(trial *t) {
    if (t->outcome->scores[0].right) {
        const buffers b = set_up(t);
        if (t->s->rounds > 0)
            time_all(t, &b);
        verify_all(t, &b);
    }
    for (int i = 0; i < CONTENDERS; i++)
        entry_destroy(&t->entries[i]);
    reference_free(&t->reference);
}

double time_first_call(const contender *who, const settings *s, const fft_case *c) {
    trial t = {s, c, .outcome = NULL};
    entry *e = &t.entries[0];
    double us = -now();
    bool right = entry_plan(e, who, s, c);
    us += now();
    if (right && case_input(c).bytes >= s->device.memory_bytes)
        right = case_refuse(&e->why, "its data is larger than the device's memory");
    if (right) {
        describe_arrays(&t, true);
        const buffers b = set_up(&t);
        require(wingbeat_synchronize(s->device.device, NULL));
        us -= now();
        right = entry_run(e, &b);
        require(wingbeat_synchronize(s->device.device, NULL));
        us += now();
    }
    if (!right)
        warnx("%s: %s: %s", case_name(c).text, who->title, e->why.text);
    entry_destroy(e);
    return right ? us / 1e3 : NAN;
}

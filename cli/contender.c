#include "contender.h"

#include "commands.h"
#include "symbols.h"

const contender *main_peer(const settings *s) {
    return s->rig == &hip_rig ? &hipfft_library : s->rig->gpu ? &cufft_library : &fftw_library;
}

void contenders_open(const settings *s, const contender *contenders[CONTENDERS]) {
    contenders[0] = s->drop_in ? &our_drop_in : &our_library;
    contenders[1] = main_peer(s);
    contenders[2] = s->rig->gpu ? &our_real_transform : &mkl_library;
    for (int i = 1; i < CONTENDERS; i++) {
        bool needed = false;
        for (int k = 0; k < s->list.count; k++)
            needed |= contender_offers(contenders[i], &s->list.cases[k]);
        if (s->no_peer || !needed || !contenders[i]->open(contenders[i], s))
            contenders[i] = NULL;
    }
    /* Ours comes last: once loaded, the drop-in would answer to the peer's name. */
    if (!contenders[0]->open(contenders[0], s))
        errx(EXIT_FAILURE, "%s", wb_library_error());
}

static bool is_composed(const contender *who, const fft_case *c) {
    return who != &our_library && case_is_filter(c);
}

bool contender_offers(const contender *who, const fft_case *c) {
    /* The rig's product knows only packed spectra. */
    const bool strided = c->layout == LAYOUT_COLUMNS || c->layout == LAYOUT_TRANSPOSED;
    return who && who->offers(c) && !(is_composed(who, c) && strided);
}

/* As a careful user would write it: complex data is multiplied and inverted where it lies. */
static bool plan_filter(entry *e, request forward) {
    const fft_case c = forward.c;
    const bool real = c.kind == WINGBEAT_FILTER_REAL;
    request inverse = forward;
    forward.c = case_as(&c, real ? WINGBEAT_R2C : WINGBEAT_C2C);
    inverse.c = case_as(&c, real ? WINGBEAT_C2R : WINGBEAT_C2C);
    inverse.inverse = !real;
    inverse.c.layout = real ? c.layout : LAYOUT_IN_PLACE;
    if (!(e->plan = e->who->plan(&forward)) || !(e->inverse = e->who->plan(&inverse)))
        return false;
    const case_side middle = case_output(&forward.c);
    e->middle = (array){.precision = c.precision, .count = middle.numbers};
    e->middle_bytes = inverse.c.layout == LAYOUT_IN_PLACE ? 0 : (middle.bytes + 255) / 256 * 256;
    e->period = middle.distance;
    e->work_bytes =
        e->middle_bytes +
        (forward.work_bytes > inverse.work_bytes ? forward.work_bytes : inverse.work_bytes);
    return true;
}

bool entry_plan(entry *e, const contender *who, const settings *s, const fft_case *c) {
    *e = (entry){.who = who, .rig = s->rig};
    request r = {who, s, *c, s->inverse && c->kind == WINGBEAT_C2C, 0, &e->why};
    if (is_composed(who, c))
        return plan_filter(e, r);
    e->plan = who->plan(&r);
    e->work_bytes = r.work_bytes;
    return e->plan;
}

bool entry_run(entry *e, const buffers *b) {
    if (!e->inverse)
        return e->who->run(e->plan, b, &e->why);
    e->middle.data = e->middle_bytes ? b->work : b->output;
    void *work = e->middle_bytes ? (char *)b->work + e->middle_bytes : b->work;
    if (!e->who->run(e->plan, &(buffers){b->input, e->middle.data, work, NULL}, &e->why))
        return false;
    e->rig->multiply(&e->middle, b->spectrum, e->period);
    return e->who->run(e->inverse, &(buffers){e->middle.data, b->output, work, NULL}, &e->why);
}

void entry_destroy(entry *e) {
    if (e->plan)
        e->who->destroy(e->plan);
    if (e->inverse)
        e->who->destroy(e->inverse);
    e->plan = e->inverse = NULL;
}

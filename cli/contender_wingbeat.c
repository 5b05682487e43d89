/* Wingbeat as a contender. */
#include "contender.h"

#include "commands.h"

typedef struct our_plan {
    wingbeat_plan *plan;
    wingbeat_direction direction;
} our_plan;

static bool succeeded(wingbeat_status status, case_text *why) {
    return status == WINGBEAT_OK || case_refuse(why, "%s", wingbeat_last_error());
}

static bool is_open(const contender *self, const settings *s) { return (void)self, (void)s, true; }
static bool offers_all(const fft_case *c) { return (void)c, true; }

static void *plan(request *r) {
    wingbeat_plan *made;
    if (!succeeded(case_plan(&r->c, settings_for(r->s, &r->c), &made), r->why))
        return NULL;
    r->work_bytes = wingbeat_plan_work_size(made);
    our_plan *p = must(malloc(sizeof *p));
    *p = (our_plan){made, r->inverse ? WINGBEAT_INVERSE : WINGBEAT_NATURAL};
    return p;
}

static bool run(void *state, const buffers *b, case_text *why) {
    const our_plan *p = state;
    const wingbeat_call call = {.size = sizeof call,
                                .input = b->input,
                                .output = b->output,
                                .work = b->work,
                                .direction = p->direction,
                                .spectrum = b->spectrum};
    return succeeded(wingbeat_execute(p->plan, &call), why);
}

static void destroy(void *state) {
    wingbeat_plan_destroy(((our_plan *)state)->plan);
    free(state);
}

const contender our_library = {"wingbeat", "Wingbeat", false, is_open,
                               offers_all, plan,       run,   destroy};

/* cuFFT has no real-to-real transforms, so on a GPU their measure is our R2C of the same shape. */
static bool offers_r2r(const fft_case *c) { return c->kind == WINGBEAT_R2R; }

static void *plan_real(request *r) {
    r->c = case_as(&r->c, WINGBEAT_R2C);
    return plan(r);
}

const contender our_real_transform = {"r2c",      "our r2c", true, is_open,
                                      offers_r2r, plan_real, run,  destroy};

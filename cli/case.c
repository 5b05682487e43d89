/* Where the data of a case lies, and the problem that it stands for. */
#include "case.h"

int64_t case_points(const fft_case *c) {
    int64_t points = 1;
    for (int a = 0; a < c->rank; a++)
        points *= c->shape[a];
    return points;
}

int case_number_bytes(const fft_case *c) {
    return c->precision == WINGBEAT_F64 ? 8 : c->precision == WINGBEAT_F32 ? 4 : 2;
}

bool case_is_filter(const fft_case *c) {
    return c->kind == WINGBEAT_FILTER || c->kind == WINGBEAT_FILTER_REAL;
}

fft_case case_as(const fft_case *c, wingbeat_kind kind) {
    fft_case other = *c;
    other.kind = kind;
    other.r2r = (wingbeat_r2r)0;
    return other;
}

static case_side lay_out(const fft_case *c, bool is_complex, bool columns) {
    const bool halved =
        c->kind == WINGBEAT_R2C || c->kind == WINGBEAT_C2R || c->kind == WINGBEAT_FILTER_REAL;
    case_side side = {.parts = is_complex ? 2 : 1};
    int64_t step = columns ? c->batch : 1;
    for (int a = c->rank - 1; a >= 0; a--) {
        side.shape[a] = side.embed[a] = c->shape[a];
        if (halved && a == c->rank - 1) {
            if (is_complex)
                side.shape[a] = side.embed[a] = c->shape[a] / 2 + 1;
            else if (c->layout == LAYOUT_IN_PLACE)
                side.embed[a] = 2 * (c->shape[a] / 2 + 1);
        }
        side.strides[a] = step;
        step *= side.embed[a];
    }
    side.distance = columns ? 1 : step;
    side.numbers = side.parts * (columns ? step : step * c->batch);
    side.bytes = (size_t)side.numbers * (size_t)case_number_bytes(c);
    return side;
}

static bool is_complex_throughout(const fft_case *c) {
    return c->kind == WINGBEAT_C2C || c->kind == WINGBEAT_FILTER;
}

case_side case_input(const fft_case *c) {
    return lay_out(c, is_complex_throughout(c) || c->kind == WINGBEAT_C2R,
                   c->layout == LAYOUT_COLUMNS || c->layout == LAYOUT_TRANSPOSED);
}

case_side case_output(const fft_case *c) {
    return lay_out(c, is_complex_throughout(c) || c->kind == WINGBEAT_R2C,
                   c->layout == LAYOUT_COLUMNS);
}

case_side case_spectrum(const fft_case *c) {
    fft_case one = *c;
    one.batch = 1;
    return lay_out(&one, true, false);
}

const wingbeat_problem *case_to_problem(const fft_case *c, wingbeat_problem settings,
                                        case_problem *room) {
    room->input = case_input(c);
    room->output = case_output(c);
    for (int a = 0; a < c->rank; a++)
        room->r2r[a] = c->r2r;
    room->problem = (wingbeat_problem){
        .size = sizeof room->problem,
        .kind = c->kind,
        .precision = c->precision,
        .device = settings.device,
        .flags = settings.flags,
        .threads = settings.threads,
        .rank = c->rank,
        .shape = c->shape,
        .input_strides = room->input.strides,
        .output_strides = room->output.strides,
        .batch_rank = 1,
        .batch_shape = &c->batch,
        .batch_input_strides = &room->input.distance,
        .batch_output_strides = &room->output.distance,
        .r2r = c->kind == WINGBEAT_R2R ? room->r2r : NULL,
    };
    return &room->problem;
}

wingbeat_status case_plan(const fft_case *c, wingbeat_problem settings, wingbeat_plan **plan) {
    case_problem room;
    return wingbeat_plan_create(case_to_problem(c, settings, &room), plan);
}

/* Arrays that overlap in part are refused before anything is written, and arrays that only
 * interleave are not. */
#include "support/testing.h"
#include "wingbeat.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { N = 8, ROWS = 3, REALS = 1024, MIDDLE = REALS / 2 };

static float memory[REALS];

static wingbeat_problem rows_of(wingbeat_kind kind) {
    static const int64_t shape[] = {N}, batch[] = {ROWS};
    return (wingbeat_problem){.size = sizeof(wingbeat_problem),
                              .kind = kind,
                              .device = WINGBEAT_DEVICE_CPU,
                              .rank = 1,
                              .shape = shape,
                              .batch_rank = 1,
                              .batch_shape = batch};
}

static void fill(void) {
    for (int i = 0; i < REALS; i++)
        memory[i] = (float)i;
}

static bool was_refused(wingbeat_status status) {
    if (status == WINGBEAT_OK)
        return false;
    assert_int_equal(status, WINGBEAT_ERROR_PLACEMENT);
    assert_non_null(strstr(wingbeat_last_error(), "overlaps"));
    for (int i = 0; i < REALS; i++)
        assert_true(memory[i] == (float)i);
    return true;
}

static bool refuses(const wingbeat_problem *problem, wingbeat_call call) {
    wingbeat_plan *plan;
    assert_ok(wingbeat_plan_create(problem, &plan));
    call.size = sizeof call;
    call.work = malloc(wingbeat_plan_work_size(plan) + 1);
    fill();
    const wingbeat_status status = wingbeat_execute(plan, &call);
    free(call.work);
    wingbeat_plan_destroy(plan);
    return was_refused(status);
}

static wingbeat_call shifted(int reals) {
    return (wingbeat_call){.input = memory + MIDDLE, .output = memory + MIDDLE + reals};
}

TEST(packed_arrays_are_refused_exactly_where_they_overlap) {
    for (wingbeat_kind kind = WINGBEAT_C2C; kind <= WINGBEAT_C2R; kind++) {
        const wingbeat_problem problem = rows_of(kind);
        const int whole = ROWS * 2 * N, half = ROWS * (N + 2), real = ROWS * N;
        const int in = kind == WINGBEAT_C2C ? whole : kind == WINGBEAT_R2C ? real : half;
        const int out = kind == WINGBEAT_C2C ? whole : kind == WINGBEAT_R2C ? half : real;
        for (int shift = -whole - 2; shift <= whole + 2; shift++)
            assert_int_equal(refuses(&problem, shifted(shift)),
                             shift != 0 && shift > -out && shift < in);
    }
}

static bool share_a_real(const int64_t in[2], const int64_t out[2], int shift) {
    bool read[REALS] = {0}, shared = false;
    for (int i = 0; i < N * ROWS; i++)
        read[MIDDLE + i % N * in[0] + i / N * in[1]] = true;
    for (int i = 0; i < N * ROWS; i++)
        shared |= read[MIDDLE + shift + i % N * out[0] + i / N * out[1]];
    return shared;
}

TEST(strided_arrays_are_refused_only_if_they_overlap) {
    static const int64_t layouts[][2] = {{2, 16}, {1, 16}, {-1, 20}, {6, 2}, {3, -30}, {4, 33}};
    int refused = 0, interleaved = 0;
    for (size_t i = 0; i < COUNT(layouts) * COUNT(layouts); i++) {
        const int64_t *in = layouts[i / COUNT(layouts)], *out = layouts[i % COUNT(layouts)];
        wingbeat_problem problem = rows_of(WINGBEAT_R2R);
        problem.r2r = (wingbeat_r2r[]){WINGBEAT_HARTLEY};
        problem.input_strides = in, problem.batch_input_strides = in + 1;
        problem.output_strides = out, problem.batch_output_strides = out + 1;
        for (int shift = 1; shift < 40; shift++) {
            const bool overlap = share_a_real(in, out, shift);
            const bool refusal = refuses(&problem, shifted(shift));
            assert_true(overlap || !refusal);
            refused += refusal;
            interleaved += !overlap;
        }
    }
    assert_true(refused > 100 && interleaved > 100);
}

TEST(the_parts_of_split_arrays_may_interleave_but_not_overlap) {
    wingbeat_problem problem = rows_of(WINGBEAT_C2C);
    problem.flags = WINGBEAT_SPLIT_INPUT | WINGBEAT_SPLIT_OUTPUT;
    problem.input_strides = problem.output_strides = (int64_t[]){4};
    wingbeat_call call = {.input = memory, .input_imaginary = memory + 1, .output = memory + 2};
    for (int part = 0; part < 8; part++) {
        call.output_imaginary = memory + 4 + part;
        assert_int_equal(refuses(&problem, call), part % 4 != 3);
    }
}

TEST(a_spectrum_may_overlap_only_what_is_not_written) {
    const wingbeat_problem problem = rows_of(WINGBEAT_FILTER);
    wingbeat_call call = {.input = memory, .output = memory + MIDDLE, .spectrum = memory + 2};
    assert_false(refuses(&problem, call));
    call.output = memory;
    assert_true(refuses(&problem, call));
    call.output = memory + MIDDLE;
    call.spectrum = memory + MIDDLE - N - N + 2;
    assert_true(refuses(&problem, call));
    call.spectrum = memory + MIDDLE - N - N;
    assert_false(refuses(&problem, call));
}

/* Its first blocks are apart from their outputs, and its last are not. */
TEST(a_convolution_is_refused_before_its_first_block) {
    enum { SAMPLES = 100000, TAPS = 9 };
    const wingbeat_convolution_problem problem = {.size = sizeof problem,
                                                  .flags = WINGBEAT_REAL,
                                                  .device = WINGBEAT_DEVICE_CPU,
                                                  .rank = 1,
                                                  .shape = (int64_t[]){SAMPLES},
                                                  .filter_shape = (int64_t[]){TAPS}};
    wingbeat_convolution *convolution;
    assert_ok(wingbeat_convolution_create(&problem, &convolution));
    float *data = calloc(SAMPLES + TAPS, 2 * sizeof *data);
    void *spectrum = calloc(wingbeat_convolution_spectrum_size(convolution), 1);
    void *work = malloc(wingbeat_convolution_work_size(convolution) + 1);
    const wingbeat_call call = {sizeof call, data, data + SAMPLES - 1, work, .spectrum = spectrum};
    data[SAMPLES - 1] = 1;
    assert_int_equal(wingbeat_convolve(convolution, &call), WINGBEAT_ERROR_PLACEMENT);
    assert_true(data[SAMPLES - 1] == 1);
    free(data);
    free(spectrum);
    free(work);
    wingbeat_convolution_destroy(convolution);
}

TEST(an_operand_may_not_overlap_the_output) {
    wingbeat_problem problem = rows_of(WINGBEAT_C2C);
    problem.store_program =
        (wingbeat_program){3, (wingbeat_instruction[]){{WINGBEAT_OP_ELEMENT, 0, 0},
                                                       {WINGBEAT_OP_OPERAND, 0, 0},
                                                       {WINGBEAT_OP_MULTIPLY, 0, 1}}};
    problem.operand_count = 1;
    problem.operands = &(wingbeat_operand){.type = WINGBEAT_REAL_F32};
    wingbeat_call call = {.input = memory, .output = memory + MIDDLE};
    for (int before = 0; before <= N; before++) {
        call.operands = (const void *[]){memory + MIDDLE - before};
        assert_int_equal(refuses(&problem, call), before < N);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packed_arrays_are_refused_exactly_where_they_overlap),
        cmocka_unit_test(strided_arrays_are_refused_only_if_they_overlap),
        cmocka_unit_test(the_parts_of_split_arrays_may_interleave_but_not_overlap),
        cmocka_unit_test(a_spectrum_may_overlap_only_what_is_not_written),
        cmocka_unit_test(a_convolution_is_refused_before_its_first_block),
        cmocka_unit_test(an_operand_may_not_overlap_the_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Bad programs, types, operands, windows and frames are refused by name. */
#include "api/refusal.h"

#include <stdlib.h>

#define PROGRAM(...)                                                                               \
    {                                                                                              \
        COUNT(((const wingbeat_instruction[]){__VA_ARGS__})), (const wingbeat_instruction[]) {     \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define OP(name, first, second)                                                                    \
    { WINGBEAT_OP_##name, first, second }
#define X OP(ELEMENT, 0, 0)
#define TIMES_OPERAND PROGRAM(X, OP(OPERAND, 0, 0), OP(MULTIPLY, 0, 1))
#define ONE_OPERAND(...) .operand_count = 1, .operands = (&(const wingbeat_operand){__VA_ARGS__})
#define FRAMES(...)                                                                                \
    .frames = (&(const wingbeat_frames){.size = sizeof(wingbeat_frames), __VA_ARGS__})

static const wingbeat_status argument = WINGBEAT_ERROR_ARGUMENT, size = WINGBEAT_ERROR_SIZE;

TEST(a_bad_program_is_refused) {
    const wingbeat_operand operands[WINGBEAT_MAX_OPERANDS] = {0};
    const bad_problem rows[] = {
        {argument, "load_program.count", {EIGHT, .load_program = {.count = -1}}},
        {argument,
         "store_program.count",
         {EIGHT, .store_program = {.count = WINGBEAT_MAX_INSTRUCTIONS + 1}}},
        {argument, "load_program.instructions", {EIGHT, .load_program = {.count = 1}}},
        {argument,
         "instruction 1 of load_program",
         {EIGHT, .load_program = PROGRAM(X, {99, 0, 0})}},
        {argument,
         "instruction 0 of store_program",
         {EIGHT, .store_program = PROGRAM(OP(NEGATE, 0, 0))}},
        {argument, "come before", {EIGHT, .load_program = PROGRAM(X, OP(ADD, 0, 1))}},
        {argument, "come before", {EIGHT, .load_program = PROGRAM(X, OP(ADD, -1, 0))}},
        {argument, "operand_count", {EIGHT, .load_program = TIMES_OPERAND}},
        {argument,
         "WINGBEAT_MAX_SCALARS",
         {EIGHT, .load_program = PROGRAM(OP(SCALAR, WINGBEAT_MAX_SCALARS, 0))}},
        {argument, "not real", {EIGHT, .load_program = PROGRAM(X, OP(COMPLEX, 0, 0))}},
        {argument, "mask", {EIGHT, .load_program = PROGRAM(X, OP(MASK, 0, 0))}},
        {argument, "turn_program", {EIGHT, .turn_program = PROGRAM(X)}},
        {argument,
         "batch_spectrum_strides",
         {EIGHT, .kind = WINGBEAT_FILTER, .turn_program = PROGRAM(X),
          .batch_spectrum_strides = LIST(8)}},
        {argument, "operand_count", {EIGHT, .operand_count = -1}},
        {argument,
         "operand_count",
         {EIGHT, .kind = WINGBEAT_FILTER, .operand_count = COUNT(operands), .operands = operands}},
        {argument, "operands", {EIGHT, .load_program = TIMES_OPERAND, .operand_count = 1}},
        {argument, "operands[0] is read by 0", {EIGHT, ONE_OPERAND(0)}},
        {argument,
         "operands[0] is read by 2",
         {EIGHT, .load_program = TIMES_OPERAND, .store_program = TIMES_OPERAND, ONE_OPERAND(0)}},
        {size,
         "operand_strides[0]",
         {EIGHT, .load_program = TIMES_OPERAND, ONE_OPERAND(.strides = LIST(INT64_MIN))}},
    };
    expect_refusals(rows, COUNT(rows));
}

TEST(a_type_that_does_not_fit_is_refused) {
    const wingbeat_callback callback = {.size = sizeof callback, .function = abort};
    const bad_problem rows[] = {
        {argument, "input_type", {EIGHT, .input_type = 9}},
        {argument, "output_type", {EIGHT, .output_type = -1}},
        {argument,
         "operand's type",
         {EIGHT, .load_program = TIMES_OPERAND, ONE_OPERAND(.type = 9)}},
        {argument, "store_program must say how", {EIGHT, .output_type = WINGBEAT_REAL_F32}},
        {argument,
         "load_program must say how",
         {EIGHT, .kind = WINGBEAT_R2C, .input_type = WINGBEAT_COMPLEX_F32}},
        {argument,
         "load_program must say how",
         {EIGHT, .kind = WINGBEAT_R2C, .load_program = TIMES_OPERAND, ONE_OPERAND(0)}},
        {argument,
         "splits the input",
         {EIGHT, .flags = WINGBEAT_SPLIT_INPUT, .input_type = WINGBEAT_REAL_F32}},
        {WINGBEAT_ERROR_UNSUPPORTED,
         "callbacks",
         {EIGHT, .load = &callback, .store_program = PROGRAM(X)}},
        {WINGBEAT_ERROR_PLACEMENT,
         "batch_output_strides",
         {EIGHT, .flags = WINGBEAT_ONLY_IN_PLACE, .batch_rank = 1, .batch_shape = LIST(2),
          .input_type = WINGBEAT_REAL_F32}},
    };
    expect_refusals(rows, COUNT(rows));
}

TEST(bad_windows_and_frames_are_refused) {
    const bad_problem rows[] = {
        {size, "input_first[0]", {EIGHT, .input_first = LIST(-8)}},
        {size, "output_first[0]", {EIGHT, .kind = WINGBEAT_R2C, .output_first = LIST(5)}},
        {size, "input_count[0]", {EIGHT, .input_count = LIST(9)}},
        {size, "output_count[0]", {EIGHT, .output_count = LIST(0)}},
        {argument, "frames.size", {EIGHT, .frames = &(const wingbeat_frames){.length = 8}}},
        {argument, "frames.edge", {EIGHT, FRAMES(.edge = 2, .length = 8)}},
        {argument, "frames.axis", {EIGHT, FRAMES(.axis = 1, .length = 8)}},
        {argument, "frames.batch_axis", {EIGHT, FRAMES(.length = 8, .hop = 1)}},
        {size, "frames.length", {EIGHT, FRAMES(.length = 0)}},
        {size, "frames.start", {EIGHT, FRAMES(.length = 8, .start = INT64_MIN)}},
        {size, "frames.hop", {EIGHT, FRAMES(.length = 8, .hop = -1)}},
        {size, "reflections", {EIGHT, FRAMES(.edge = WINGBEAT_EDGE_REFLECT, .length = 4)}},
        {size,
         "reflections",
         {EIGHT, FRAMES(.edge = WINGBEAT_EDGE_REFLECT, .length = 8, .start = -8)}},
        {size,
         "frames spread",
         {EIGHT, .batch_rank = 1, .batch_shape = LIST(1 << 20),
          FRAMES(.length = 8, .hop = WINGBEAT_MAX_POINTS)}},
        {WINGBEAT_ERROR_PLACEMENT,
         "frames",
         {EIGHT, .flags = WINGBEAT_ONLY_IN_PLACE, FRAMES(.length = 8)}},
    };
    expect_refusals(rows, COUNT(rows));
}

TEST(a_call_without_its_operands_or_scalars_is_refused) {
    const wingbeat_problem problem = {EIGHT, .load_program = TIMES_OPERAND, ONE_OPERAND(0),
                                      .store_program = PROGRAM(X, OP(SCALAR, 0, 0), OP(ADD, 0, 1))};
    wingbeat_plan *plan;
    assert_ok(wingbeat_plan_create(&problem, &plan));
    float x[16] = {0}, y[16], w[17] = {0};
    const double scalar = 0;
    const struct {
        wingbeat_status status;
        const char *name;
        const void *const *operands;
        const double *scalars;
    } rows[] = {
        {argument, "operands", NULL, &scalar},
        {argument, "operands[0]", (const void *[]){NULL}, &scalar},
        {argument, "scalars", (const void *[]){w}, NULL},
        {WINGBEAT_ERROR_ALIGNMENT, "operands[0]", (const void *[]){(char *)w + 1}, &scalar},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        const wingbeat_call call = {sizeof call, x, y, .operands = rows[i].operands,
                                    .scalars = rows[i].scalars};
        expect_refusal(wingbeat_execute(plan, &call), rows[i].status, rows[i].name);
    }
    wingbeat_plan_destroy(plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_program_is_refused),
        cmocka_unit_test(a_type_that_does_not_fit_is_refused),
        cmocka_unit_test(bad_windows_and_frames_are_refused),
        cmocka_unit_test(a_call_without_its_operands_or_scalars_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Boxes and schedules, at sizes and process counts that no test machine has. */
#include "distributed/schedule.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define BOX(...) wb_box_make(3, NULL, (int64_t[]){__VA_ARGS__})

static void parts_tile_a_box_within_their_limit(void **state) {
    (void)state;
    const wb_box box = wb_box_make(3, (int64_t[]){2, 1, 3}, (int64_t[]){5, 6, 10});
    for (int64_t limit = 1; limit <= 110; limit++) {
        int64_t points = 0;
        for (int64_t i = 0; i <= 105; i++) {
            const wb_box part = wb_box_part(box, limit, i), inside = wb_box_common(&part, &box);
            assert_true(wb_box_equal(&part, &inside) && wb_box_volume(&part) <= limit);
            points += wb_box_volume(&part);
            for (int64_t j = 0; j < i; j++) {
                const wb_box other = wb_box_part(box, limit, j);
                const wb_box common = wb_box_common(&part, &other);
                assert_int_equal(wb_box_volume(&common), 0);
            }
        }
        assert_int_equal(points, 105);
    }
}

static void a_piece_past_2_to_the_31_goes_in_parts_that_an_int_counts(void **state) {
    (void)state;
    const wb_box piece = BOX(3, 1, (INT64_C(1) << 33) + 5);
    int64_t points = 0, volume;
    for (int64_t i = 0;; i++, points += volume) {
        const wb_box part = wb_box_part(piece, 1 << 27, i);
        if ((volume = wb_box_volume(&part)) == 0)
            break;
        assert_in_range(volume, 1 << 26, 1 << 27);
    }
    assert_int_equal(points, wb_box_volume(&piece));
}

/* Member m's cell of a grid with so many cells along each axis. */
static wb_box *cells(wb_box whole, const int counts[3]) {
    wb_box *boxes = calloc((size_t)counts[0] * counts[1] * counts[2], sizeof *boxes);
    for (int m = 0; m < counts[0] * counts[1] * counts[2]; m++) {
        boxes[m] = whole;
        for (int a = 2, rest = m; a >= 0; rest /= counts[a--])
            boxes[m] = wb_box_slice(boxes[m], a, rest % counts[a], counts[a]);
    }
    return boxes;
}

typedef struct costs {
    int reshapes, work_buffers, most_peers;
} costs;

/* Also checks that member 0 never holds more than its share. */
static costs schedule_of(wb_box whole, const int from[3], const int to[3]) {
    wb_box *input = cells(whole, from), *output = cells(whole, to);
    const wb_decomposition decomposition = {
        WINGBEAT_C2C, 3, from[0] * from[1] * from[2], 7, whole, .input = input, .output = output};
    wb_spread_schedule schedule;
    assert_true(wb_spread_schedule_find(&decomposition, &schedule));
    costs found = {0};
    for (const wb_task *task = schedule.tasks; task < schedule.tasks + schedule.count; task++) {
        assert_int_equal(wb_box_volume(task->to.boxes), wb_box_volume(input));
        int peers = 0;
        for (int m = 0; m < decomposition.members; m++) {
            const wb_box piece = wb_box_common(task->from.boxes, &task->to.boxes[m]);
            peers += wb_box_volume(&piece) > 0;
        }
        found.reshapes += task->kind == WB_RESHAPE;
        if (found.work_buffers < (int)task->to.buffer - WB_OUTPUT)
            found.work_buffers = (int)task->to.buffer - WB_OUTPUT;
        if (found.most_peers < peers)
            found.most_peers = peers;
    }
    wb_spread_schedule_free(&schedule);
    free(input);
    free(output);
    return found;
}

static void assert_costs(costs found, int reshapes, int work_buffers, int most_peers) {
    assert_int_equal(found.reshapes, reshapes);
    assert_int_equal(found.work_buffers, work_buffers);
    assert_in_range(found.most_peers, 1, most_peers);
}

static void schedules_are_short_and_balanced(void **state) {
    (void)state;
    const wb_box cube = BOX(2048, 2048, 2048);
    assert_costs(schedule_of(cube, (int[]){1, 1, 1}, (int[]){1, 1, 1}), 0, 0, 1);
    assert_costs(schedule_of(cube, (int[]){16, 1, 1}, (int[]){1, 16, 1}), 1, 1, 16);
    assert_costs(schedule_of(cube, (int[]){16, 1, 1}, (int[]){16, 1, 1}), 2, 1, 16);
    assert_costs(schedule_of(cube, (int[]){64, 64, 1}, (int[]){1, 64, 64}), 2, 1, 64);
    assert_costs(schedule_of(cube, (int[]){4, 2, 2}, (int[]){4, 2, 2}), 3, 2, 16);
    assert_costs(schedule_of(cube, (int[]){16, 16, 16}, (int[]){16, 16, 16}), 4, 2, 256);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_tile_a_box_within_their_limit),
        cmocka_unit_test(a_piece_past_2_to_the_31_goes_in_parts_that_an_int_counts),
        cmocka_unit_test(schedules_are_short_and_balanced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/ladder.h"

#include "base/arith.h"

int64_t wb_rung_length(int rung, int64_t least) {
    static const int odd_parts[WB_RUNGS] = {1,  3,  5,  9,  25,  7,   15, 27,
                                            45, 21, 35, 75, 105, 135, 225};
    int64_t length = odd_parts[rung];
    while (length < least)
        length *= 2;
    return length;
}

int64_t wb_padded_length(int rungs, int64_t least) {
    int64_t shortest = INT64_MAX;
    for (int rung = 0; rung < rungs; rung++)
        shortest = wb_min(shortest, wb_rung_length(rung, least));
    return shortest;
}

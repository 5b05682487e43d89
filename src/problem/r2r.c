#include "problem/r2r.h"

#define SQRT_2 1.41421356237309504880

const wb_r2r_kind wb_r2r_kinds[WB_LAST_R2R + 1] = {
    {"", .gain = 1},
    [WINGBEAT_DCT1] = {"dct1", WB_R2R_TYPE_1, .gain = 1},
    [WINGBEAT_DCT2] = {"dct2", WB_R2R_TYPE_2, .gain = 2},
    [WINGBEAT_DCT3] = {"dct3", WB_R2R_TYPE_3, .backward = true, .gain = 1},
    [WINGBEAT_DCT4] = {"dct4", WB_R2R_TYPE_4, .gain = SQRT_2},
    [WINGBEAT_DST1] = {"dst1", WB_R2R_TYPE_1, .sine = true, .gain = 2},
    [WINGBEAT_DST2] = {"dst2", WB_R2R_TYPE_2, .sine = true, .gain = 2},
    [WINGBEAT_DST3] = {"dst3", WB_R2R_TYPE_3, .sine = true, .backward = true, .gain = 1},
    [WINGBEAT_DST4] = {"dst4", WB_R2R_TYPE_4, .sine = true, .gain = SQRT_2},
    [WINGBEAT_HARTLEY] = {"dht", WB_R2R_HARTLEY, .gain = 1},
    [WINGBEAT_R2HC] = {"r2hc", WB_R2R_HALF_COMPLEX, .gain = 1},
    [WINGBEAT_HC2R] = {"hc2r", WB_R2R_HALF_COMPLEX, .backward = true, .gain = 1},
};

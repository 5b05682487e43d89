/* A real butterfly takes about half the operations of a complex one, and needs no fold and no
 * table. Where a vector's worth of lines go through it together, it does a fraction of a matrix's
 * work. */
#include "cpu/real.h"

#include "base/arith.h"

/* These are fitted to where the matrix is as fast, on a Zen 3. A lone line waits for a matrix's
 * long sums, which that cost does not count. */
#define CALL_COST 8
#define LONE_SHARE 0.65
#define SHARE_AMONG_MANY 1.2

static const wb_real_butterfly *butterfly_of(const wb_kernels *kernels, wb_transform t) {
    return &kernels->real_butterflies[t.n][t.kind == WINGBEAT_C2R];
}

double wb_real_cost(const wb_kernels *kernels, wb_transform t, int64_t lines) {
    if ((t.kind != WINGBEAT_R2C && t.kind != WINGBEAT_C2R) || t.n > WB_CPU_MAX_REAL ||
        !butterfly_of(kernels, t)->one)
        return WB_NEVER;
    const wb_real_butterfly *butterfly = butterfly_of(kernels, t);
    const int64_t reals = (int64_t)2 * kernels->lanes, spectrum = t.n / 2 * 2 + 2;
    const double straight = (double)(butterfly->operations + t.n + spectrum);
    const double one = lines == 1 ? LONE_SHARE * straight : SHARE_AMONG_MANY * straight + CALL_COST;
    const int64_t squares = wb_ceil_div(t.n, reals) + wb_ceil_div(spectrum, reals);
    const double crossed = CALL_COST / 2. + (double)butterfly->operations / (double)reals +
                           (double)squares * (3 + 2 * __builtin_ctz((unsigned)kernels->lanes));
    const int64_t left = butterfly->crossed ? lines % reals : lines;
    return (one * (double)left + crossed * (double)(lines - left)) / (double)lines;
}

static void run_each(const wb_cpu_stage *stage, const char *in, char *out, int64_t lines,
                     bool inverse) {
    const wb_real_butterfly *butterfly = stage->roots;
    const int64_t crossed = lines & -stage->count;
    if (crossed)
        butterfly->crossed(stage, in, out, crossed, inverse);
    for (int64_t i = crossed; i < lines; i++)
        butterfly->one(stage, in + i * stage->in_dist, out + i * stage->out_dist, 1, inverse);
}

wb_cpu_stage wb_real_plan(const wb_kernels *kernels, wb_transform t, int64_t lines,
                          int64_t in_stride, int64_t out_stride) {
    const wb_real_butterfly *butterfly = butterfly_of(kernels, t);
    const bool forward = t.kind == WINGBEAT_R2C;
    const bool contiguous = in_stride == kernels->point_bytes >> forward &&
                            out_stride == kernels->point_bytes >> !forward;
    return (wb_cpu_stage){
        .run = lines == 1 ? butterfly->one : run_each,
        .count = contiguous && butterfly->crossed ? 2 * kernels->lanes : 0, /* crossed at once */
        .in_stride = in_stride,
        .out_stride = out_stride,
        .roots = butterfly,
    };
}

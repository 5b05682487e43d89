/* FFTW's calls that make plans. */
#include "plan.h"
#include "precision.h"

/* What a call says apart from its lengths and strides. */
typedef struct request {
    wingbeat_kind kind;
    void *in, *out, *in_imaginary, *out_imaginary;
    bool split;
    int sign;
    const fftw_r2r_kind *kinds;
    unsigned flags;
} request;

static request dft(pair *in, pair *out, int sign, unsigned flags) {
    return (request){.kind = WINGBEAT_C2C, .in = in, .out = out, .sign = sign, .flags = flags};
}

static request r2c(real *in, pair *out, unsigned flags) {
    return (request){.kind = WINGBEAT_R2C, .in = in, .out = out, .flags = flags};
}

static request c2r(pair *in, real *out, unsigned flags) {
    return (request){.kind = WINGBEAT_C2R, .in = in, .out = out, .flags = flags};
}

static request r2r(real *in, real *out, const fftw_r2r_kind *kinds, unsigned flags) {
    return (request){.kind = WINGBEAT_R2R, .in = in, .out = out, .kinds = kinds, .flags = flags};
}

static request split(wingbeat_kind kind, real *ri, real *ii, real *ro, real *io, unsigned flags) {
    return (request){.kind = kind,
                     .in = ri,
                     .out = ro,
                     .in_imaginary = ii,
                     .out_imaginary = io,
                     .split = true,
                     .sign = FFTW_FORWARD,
                     .flags = flags};
}

static bool check_rank(int rank, const void *list) {
    if (rank < 0 || rank > WB_FFTW_MAX_RANK)
        return wb_fftw_refuse("a rank must be from 0 to 64");
    return rank == 0 || list || wb_fftw_refuse("a list of lengths or kinds is null");
}

static bool read_kinds(int rank, const fftw_r2r_kind *kinds, wb_fftw_dim *dims) {
    static const wingbeat_r2r native[] = {
        [FFTW_R2HC] = WINGBEAT_R2HC,    [FFTW_HC2R] = WINGBEAT_HC2R,
        [FFTW_DHT] = WINGBEAT_HARTLEY,  [FFTW_REDFT00] = WINGBEAT_DCT1,
        [FFTW_REDFT10] = WINGBEAT_DCT2, [FFTW_REDFT01] = WINGBEAT_DCT3,
        [FFTW_REDFT11] = WINGBEAT_DCT4, [FFTW_RODFT00] = WINGBEAT_DST1,
        [FFTW_RODFT10] = WINGBEAT_DST2, [FFTW_RODFT01] = WINGBEAT_DST3,
        [FFTW_RODFT11] = WINGBEAT_DST4,
    };
    if (!check_rank(rank, kinds))
        return false;
    for (int i = 0; i < rank; i++) {
        if ((unsigned)kinds[i] > FFTW_RODFT11)
            return wb_fftw_refuse("a kind is no fftw_r2r_kind");
        dims[i].r2r = native[kinds[i]];
    }
    return true;
}

static handle create(request r, int batch_rank, int rank, wb_fftw_dim *dims) {
    if (r.kind == WINGBEAT_R2R && !read_kinds(rank, r.kinds, dims + batch_rank))
        return NULL;
    wb_fftw_problem problem = {
        .kind = r.kind,
        .precision = PRECISION,
        .split = {r.split && r.kind != WINGBEAT_R2C, r.split && r.kind != WINGBEAT_C2R},
        /* FFTW takes every other sign for the backward one. */
        .inverse = r.kind == WINGBEAT_C2R || (r.kind == WINGBEAT_C2C && r.sign != FFTW_FORWARD),
        .batch_rank = batch_rank,
        .rank = rank,
        .dims = dims,
    };
    const wb_fftw_arrays arrays = {{r.in, r.out}, {r.in_imaginary, r.out_imaginary}};
    return (handle)wb_fftw_plan_create(&problem, &arrays, r.flags);
}

/* ---- The guru interface ---------------------------------------------------------------------- */

static handle guru(request r, int rank, const fftw_iodim *dims, int batch_rank,
                   const fftw_iodim *batch_dims) {
    if (!check_rank(rank, dims) || !check_rank(batch_rank, batch_dims))
        return NULL;
    wb_fftw_dim all[WB_FFTW_MAX_DIMS];
    for (int i = 0; i < batch_rank + rank; i++) {
        const fftw_iodim dim = i < batch_rank ? batch_dims[i] : dims[i - batch_rank];
        all[i] = (wb_fftw_dim){.n = dim.n, .stride = {dim.is, dim.os}};
    }
    return create(r, batch_rank, rank, all);
}

static handle guru64(request r, int rank, const fftw_iodim64 *dims, int batch_rank,
                     const fftw_iodim64 *batch_dims) {
    if (!check_rank(rank, dims) || !check_rank(batch_rank, batch_dims))
        return NULL;
    wb_fftw_dim all[WB_FFTW_MAX_DIMS];
    for (int i = 0; i < batch_rank + rank; i++) {
        const fftw_iodim64 dim = i < batch_rank ? batch_dims[i] : dims[i - batch_rank];
        all[i] = (wb_fftw_dim){.n = dim.n, .stride = {dim.is, dim.os}};
    }
    return create(r, batch_rank, rank, all);
}

handle FFTW(plan_guru_dft)(int rank, const fftw_iodim *dims, int batch_rank,
                           const fftw_iodim *batch_dims, pair *in, pair *out, int sign,
                           unsigned flags) {
    return guru(dft(in, out, sign, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru_dft_r2c)(int rank, const fftw_iodim *dims, int batch_rank,
                               const fftw_iodim *batch_dims, real *in, pair *out, unsigned flags) {
    return guru(r2c(in, out, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru_dft_c2r)(int rank, const fftw_iodim *dims, int batch_rank,
                               const fftw_iodim *batch_dims, pair *in, real *out, unsigned flags) {
    return guru(c2r(in, out, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru_r2r)(int rank, const fftw_iodim *dims, int batch_rank,
                           const fftw_iodim *batch_dims, real *in, real *out,
                           const fftw_r2r_kind *kinds, unsigned flags) {
    return guru(r2r(in, out, kinds, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru_split_dft)(int rank, const fftw_iodim *dims, int batch_rank,
                                 const fftw_iodim *batch_dims, real *ri, real *ii, real *ro,
                                 real *io, unsigned flags) {
    return guru(split(WINGBEAT_C2C, ri, ii, ro, io, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru_split_dft_r2c)(int rank, const fftw_iodim *dims, int batch_rank,
                                     const fftw_iodim *batch_dims, real *in, real *ro, real *io,
                                     unsigned flags) {
    return guru(split(WINGBEAT_R2C, in, NULL, ro, io, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru_split_dft_c2r)(int rank, const fftw_iodim *dims, int batch_rank,
                                     const fftw_iodim *batch_dims, real *ri, real *ii, real *out,
                                     unsigned flags) {
    return guru(split(WINGBEAT_C2R, ri, ii, out, NULL, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru64_dft)(int rank, const fftw_iodim64 *dims, int batch_rank,
                             const fftw_iodim64 *batch_dims, pair *in, pair *out, int sign,
                             unsigned flags) {
    return guru64(dft(in, out, sign, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru64_dft_r2c)(int rank, const fftw_iodim64 *dims, int batch_rank,
                                 const fftw_iodim64 *batch_dims, real *in, pair *out,
                                 unsigned flags) {
    return guru64(r2c(in, out, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru64_dft_c2r)(int rank, const fftw_iodim64 *dims, int batch_rank,
                                 const fftw_iodim64 *batch_dims, pair *in, real *out,
                                 unsigned flags) {
    return guru64(c2r(in, out, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru64_r2r)(int rank, const fftw_iodim64 *dims, int batch_rank,
                             const fftw_iodim64 *batch_dims, real *in, real *out,
                             const fftw_r2r_kind *kinds, unsigned flags) {
    return guru64(r2r(in, out, kinds, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru64_split_dft)(int rank, const fftw_iodim64 *dims, int batch_rank,
                                   const fftw_iodim64 *batch_dims, real *ri, real *ii, real *ro,
                                   real *io, unsigned flags) {
    return guru64(split(WINGBEAT_C2C, ri, ii, ro, io, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru64_split_dft_r2c)(int rank, const fftw_iodim64 *dims, int batch_rank,
                                       const fftw_iodim64 *batch_dims, real *in, real *ro, real *io,
                                       unsigned flags) {
    return guru64(split(WINGBEAT_R2C, in, NULL, ro, io, flags), rank, dims, batch_rank, batch_dims);
}

handle FFTW(plan_guru64_split_dft_c2r)(int rank, const fftw_iodim64 *dims, int batch_rank,
                                       const fftw_iodim64 *batch_dims, real *ri, real *ii,
                                       real *out, unsigned flags) {
    return guru64(split(WINGBEAT_C2R, ri, ii, out, NULL, flags), rank, dims, batch_rank,
                  batch_dims);
}

/* ---- The advanced and the basic interfaces --------------------------------------------------- */

typedef struct embedding {
    const int *lengths; /* of the array around the transform; null if that is no larger */
    int stride, distance;
} embedding;

/* Without lengths of its own, the complex side of a real transform has rows of n/2 + 1 numbers,
 * and in place the real side's rows are as long in bytes. */
static int64_t default_row(request r, int side, int n) {
    const int64_t bins = n / 2 + 1;
    if (r.kind == (side == IN ? WINGBEAT_C2R : WINGBEAT_R2C))
        return bins;
    return r.kind == (side == IN ? WINGBEAT_R2C : WINGBEAT_C2R) && r.in == r.out ? 2 * bins : n;
}

static handle many(request r, int rank, const int *n, int batch, embedding in, embedding out) {
    if (!check_rank(rank, n))
        return NULL;
    wb_fftw_dim all[WB_FFTW_MAX_DIMS];
    all[0] = (wb_fftw_dim){.n = batch, .stride = {in.distance, out.distance}};
    for (int i = 0; i < rank; i++)
        all[1 + i] = (wb_fftw_dim){.n = n[i]};
    for (int side = IN; side < SIDES; side++) {
        const int *lengths = side == IN ? in.lengths : out.lengths;
        int64_t stride = side == IN ? in.stride : out.stride;
        for (int i = rank - 1; i >= 0; i--) {
            all[1 + i].stride[side] = stride;
            const int64_t length = lengths         ? lengths[i]
                                   : i == rank - 1 ? default_row(r, side, n[i])
                                                   : n[i];
            if (__builtin_mul_overflow(stride, length, &stride))
                stride = INT64_MAX; /* which is refused if an axis uses it */
        }
    }
    return create(r, 1, rank, all);
}

static handle basic(request r, int rank, const int *n) {
    const embedding packed = {.stride = 1};
    return many(r, rank, n, 1, packed, packed);
}

handle FFTW(plan_many_dft)(int rank, const int *n, int batch, pair *in, const int *inembed,
                           int istride, int idist, pair *out, const int *onembed, int ostride,
                           int odist, int sign, unsigned flags) {
    return many(dft(in, out, sign, flags), rank, n, batch, (embedding){inembed, istride, idist},
                (embedding){onembed, ostride, odist});
}

handle FFTW(plan_dft)(int rank, const int *n, pair *in, pair *out, int sign, unsigned flags) {
    return basic(dft(in, out, sign, flags), rank, n);
}

handle FFTW(plan_dft_1d)(int n, pair *in, pair *out, int sign, unsigned flags) {
    return basic(dft(in, out, sign, flags), 1, &n);
}

handle FFTW(plan_dft_2d)(int n0, int n1, pair *in, pair *out, int sign, unsigned flags) {
    return basic(dft(in, out, sign, flags), 2, (int[]){n0, n1});
}

handle FFTW(plan_dft_3d)(int n0, int n1, int n2, pair *in, pair *out, int sign, unsigned flags) {
    return basic(dft(in, out, sign, flags), 3, (int[]){n0, n1, n2});
}

handle FFTW(plan_many_dft_r2c)(int rank, const int *n, int batch, real *in, const int *inembed,
                               int istride, int idist, pair *out, const int *onembed, int ostride,
                               int odist, unsigned flags) {
    return many(r2c(in, out, flags), rank, n, batch, (embedding){inembed, istride, idist},
                (embedding){onembed, ostride, odist});
}

handle FFTW(plan_dft_r2c)(int rank, const int *n, real *in, pair *out, unsigned flags) {
    return basic(r2c(in, out, flags), rank, n);
}

handle FFTW(plan_dft_r2c_1d)(int n, real *in, pair *out, unsigned flags) {
    return basic(r2c(in, out, flags), 1, &n);
}

handle FFTW(plan_dft_r2c_2d)(int n0, int n1, real *in, pair *out, unsigned flags) {
    return basic(r2c(in, out, flags), 2, (int[]){n0, n1});
}

handle FFTW(plan_dft_r2c_3d)(int n0, int n1, int n2, real *in, pair *out, unsigned flags) {
    return basic(r2c(in, out, flags), 3, (int[]){n0, n1, n2});
}

handle FFTW(plan_many_dft_c2r)(int rank, const int *n, int batch, pair *in, const int *inembed,
                               int istride, int idist, real *out, const int *onembed, int ostride,
                               int odist, unsigned flags) {
    return many(c2r(in, out, flags), rank, n, batch, (embedding){inembed, istride, idist},
                (embedding){onembed, ostride, odist});
}

handle FFTW(plan_dft_c2r)(int rank, const int *n, pair *in, real *out, unsigned flags) {
    return basic(c2r(in, out, flags), rank, n);
}

handle FFTW(plan_dft_c2r_1d)(int n, pair *in, real *out, unsigned flags) {
    return basic(c2r(in, out, flags), 1, &n);
}

handle FFTW(plan_dft_c2r_2d)(int n0, int n1, pair *in, real *out, unsigned flags) {
    return basic(c2r(in, out, flags), 2, (int[]){n0, n1});
}

handle FFTW(plan_dft_c2r_3d)(int n0, int n1, int n2, pair *in, real *out, unsigned flags) {
    return basic(c2r(in, out, flags), 3, (int[]){n0, n1, n2});
}

handle FFTW(plan_many_r2r)(int rank, const int *n, int batch, real *in, const int *inembed,
                           int istride, int idist, real *out, const int *onembed, int ostride,
                           int odist, const fftw_r2r_kind *kinds, unsigned flags) {
    return many(r2r(in, out, kinds, flags), rank, n, batch, (embedding){inembed, istride, idist},
                (embedding){onembed, ostride, odist});
}

handle FFTW(plan_r2r)(int rank, const int *n, real *in, real *out, const fftw_r2r_kind *kinds,
                      unsigned flags) {
    return basic(r2r(in, out, kinds, flags), rank, n);
}

handle FFTW(plan_r2r_1d)(int n, real *in, real *out, fftw_r2r_kind kind, unsigned flags) {
    return basic(r2r(in, out, &kind, flags), 1, &n);
}

handle FFTW(plan_r2r_2d)(int n0, int n1, real *in, real *out, fftw_r2r_kind kind0,
                         fftw_r2r_kind kind1, unsigned flags) {
    const fftw_r2r_kind kinds[] = {kind0, kind1};
    return basic(r2r(in, out, kinds, flags), 2, (int[]){n0, n1});
}

handle FFTW(plan_r2r_3d)(int n0, int n1, int n2, real *in, real *out, fftw_r2r_kind kind0,
                         fftw_r2r_kind kind1, fftw_r2r_kind kind2, unsigned flags) {
    const fftw_r2r_kind kinds[] = {kind0, kind1, kind2};
    return basic(r2r(in, out, kinds, flags), 3, (int[]){n0, n1, n2});
}

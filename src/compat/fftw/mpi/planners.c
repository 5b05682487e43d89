/* The calls that make distributed plans, and those that share what planners have learnt. */
#include "calls.h"

CALL(void, gather_wisdom, communicator comm) { wb_fftw_mpi_share_wisdom(in_c(comm), true); }

CALL(void, broadcast_wisdom, communicator comm) { wb_fftw_mpi_share_wisdom(in_c(comm), false); }

/* What a call says apart from its lengths and blocks. */
typedef struct request {
    wingbeat_kind kind;
    void *in, *out;
    communicator comm;
    unsigned flags;
    int sign;
    const fftw_r2r_kind *kinds;
} request;

#define DFT ((request){WINGBEAT_C2C, in, out, comm, flags, sign, NULL})
#define R2C ((request){WINGBEAT_R2C, in, out, comm, flags, FFTW_FORWARD, NULL})
#define C2R ((request){WINGBEAT_C2R, in, out, comm, flags, FFTW_BACKWARD, NULL})
#define R2R(kinds) ((request){WINGBEAT_R2R, in, out, comm, flags, 0, kinds})

static bool read_kinds(request r, wb_fftw_mpi_problem *p) {
    for (int i = 0; r.kind == WINGBEAT_R2R && i < p->transformed; i++) {
        if (!r.kinds || (unsigned)r.kinds[i] > FFTW_RODFT11 ||
            (r.kinds[i] == FFTW_REDFT00 && p->n[i] == 1))
            return wb_fftw_refuse("a kind is no fftw_r2r_kind, or is FFTW_REDFT00 of 1 point");
        p->kinds[i] = r.kinds[i];
    }
    return true;
}

/* An r2r is never folded, so its points are dealt out as those of many transforms are. */
static bool lay_out_line(wb_fftw_mpi_problem *p, int processes) {
    if (p->kind == WINGBEAT_R2C || p->kind == WINGBEAT_C2R)
        return wb_fftw_refuse("a distributed r2c or c2r needs two axes");
    const bool r2r = p->kind == WINGBEAT_R2R;
    const wb_fftw_line line = wb_fftw_line_of(
        p->n[0], r2r ? processes : p->howmany, p->slabs[IN].thickness, p->slabs[OUT].thickness,
        p->sign != FFTW_FORWARD, r2r ? 0 : p->flags, processes);
    p->rank = 2;
    p->folded = line.folded;
    p->transformed = line.folded ? 2 : 1;
    p->n[0] = line.n[0];
    p->n[1] = line.folded ? line.n[1] : p->howmany;
    p->howmany = line.folded ? p->howmany : 1;
    p->slabs[IN] = line.in;
    p->slabs[OUT] = line.out;
    return true;
}

static handle many(request r, int rank, const length *n, length howmany, length in_block,
                   length out_block) {
    if (!wb_fftw_mpi_check_lengths(rank, n, howmany) ||
        (rank == 0 && !wb_fftw_refuse("a distributed transform needs an axis")))
        return NULL;
    const int in_cut = (r.flags & FFTW_MPI_TRANSPOSED_IN) != 0;
    const int out_cut = (r.flags & FFTW_MPI_TRANSPOSED_OUT) != 0;
    wb_fftw_mpi_problem p = {r.kind,
                             r.sign,
                             r.flags,
                             rank,
                             rank,
                             .howmany = howmany,
                             .slabs = {{in_cut, in_cut, in_block}, {out_cut, out_cut, out_block}}};
    for (int i = 0; i < rank; i++)
        p.n[i] = n[i];
    if (!read_kinds(r, &p) || (rank == 1 && !lay_out_line(&p, size_of(r.comm))))
        return NULL;
    return wb_fftw_mpi_plan_create(&p, r.in, r.out, in_c(r.comm));
}

static handle basic(request r, int rank, const length *n) { return many(r, rank, n, 1, 0, 0); }

#define MANY int rank, const length *n, length howmany, length in_block, length out_block

CALL(handle, plan_many_dft, MANY, pair *in, pair *out, communicator comm, int sign,
     unsigned flags) {
    return many(DFT, rank, n, howmany, in_block, out_block);
}

CALL(handle, plan_dft, int rank, const length *n, pair *in, pair *out, communicator comm, int sign,
     unsigned flags) {
    return basic(DFT, rank, n);
}

CALL(handle, plan_dft_1d, length n, pair *in, pair *out, communicator comm, int sign,
     unsigned flags) {
    return basic(DFT, 1, &n);
}

CALL(handle, plan_dft_2d, length n0, length n1, pair *in, pair *out, communicator comm, int sign,
     unsigned flags) {
    return basic(DFT, 2, (length[]){n0, n1});
}

CALL(handle, plan_dft_3d, length n0, length n1, length n2, pair *in, pair *out, communicator comm,
     int sign, unsigned flags) {
    return basic(DFT, 3, (length[]){n0, n1, n2});
}

CALL(handle, plan_many_dft_r2c, MANY, real *in, pair *out, communicator comm, unsigned flags) {
    return many(R2C, rank, n, howmany, in_block, out_block);
}

CALL(handle, plan_dft_r2c, int rank, const length *n, real *in, pair *out, communicator comm,
     unsigned flags) {
    return basic(R2C, rank, n);
}

CALL(handle, plan_dft_r2c_2d, length n0, length n1, real *in, pair *out, communicator comm,
     unsigned flags) {
    return basic(R2C, 2, (length[]){n0, n1});
}

CALL(handle, plan_dft_r2c_3d, length n0, length n1, length n2, real *in, pair *out,
     communicator comm, unsigned flags) {
    return basic(R2C, 3, (length[]){n0, n1, n2});
}

CALL(handle, plan_many_dft_c2r, MANY, pair *in, real *out, communicator comm, unsigned flags) {
    return many(C2R, rank, n, howmany, in_block, out_block);
}

CALL(handle, plan_dft_c2r, int rank, const length *n, pair *in, real *out, communicator comm,
     unsigned flags) {
    return basic(C2R, rank, n);
}

CALL(handle, plan_dft_c2r_2d, length n0, length n1, pair *in, real *out, communicator comm,
     unsigned flags) {
    return basic(C2R, 2, (length[]){n0, n1});
}

CALL(handle, plan_dft_c2r_3d, length n0, length n1, length n2, pair *in, real *out,
     communicator comm, unsigned flags) {
    return basic(C2R, 3, (length[]){n0, n1, n2});
}

CALL(handle, plan_many_r2r, MANY, real *in, real *out, communicator comm,
     const fftw_r2r_kind *kinds, unsigned flags) {
    return many(R2R(kinds), rank, n, howmany, in_block, out_block);
}

CALL(handle, plan_r2r, int rank, const length *n, real *in, real *out, communicator comm,
     const fftw_r2r_kind *kinds, unsigned flags) {
    return basic(R2R(kinds), rank, n);
}

CALL(handle, plan_r2r_2d, length n0, length n1, real *in, real *out, communicator comm,
     fftw_r2r_kind kind0, fftw_r2r_kind kind1, unsigned flags) {
    const fftw_r2r_kind kinds[] = {kind0, kind1};
    return basic(R2R(kinds), 2, (length[]){n0, n1});
}

CALL(handle, plan_r2r_3d, length n0, length n1, length n2, real *in, real *out, communicator comm,
     fftw_r2r_kind kind0, fftw_r2r_kind kind1, fftw_r2r_kind kind2, unsigned flags) {
    const fftw_r2r_kind kinds[] = {kind0, kind1, kind2};
    return basic(R2R(kinds), 3, (length[]){n0, n1, n2});
}

/* Here the flags change only the order in memory, and not the axis that is cut. */
static handle transpose(request r, length n0, length n1, length howmany, length block0,
                        length block1) {
    if (!wb_fftw_mpi_check_lengths(2, (length[]){n0, n1}, howmany))
        return NULL;
    const wb_fftw_mpi_problem p = {
        .kind = r.kind,
        .rank = 2,
        .n = {n0, n1},
        .howmany = howmany,
        .slabs = {{0, (r.flags & FFTW_MPI_TRANSPOSED_IN) != 0, block0},
                  {1, !(r.flags & FFTW_MPI_TRANSPOSED_OUT), block1}},
    };
    return wb_fftw_mpi_plan_create(&p, r.in, r.out, in_c(r.comm));
}

CALL(handle, plan_many_transpose, length n0, length n1, length howmany, length block0,
     length block1, real *in, real *out, communicator comm, unsigned flags) {
    return transpose(R2R(NULL), n0, n1, howmany, block0, block1);
}

CALL(handle, plan_transpose, length n0, length n1, real *in, real *out, communicator comm,
     unsigned flags) {
    return transpose(R2R(NULL), n0, n1, 1, 0, 0);
}

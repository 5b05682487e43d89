/* Which part of an array a process has, and how much room it needs. */
#include "calls.h"

static wb_fftw_range own_range(int64_t n, int64_t thickness, communicator comm) {
    int process;
    MPI_Comm_rank(in_c(comm), &process);
    return wb_fftw_range_of(n, thickness, process, size_of(comm));
}

static void give(wb_fftw_range range, int64_t unit, length *count, length *start) {
    if (count)
        *count = range.count * unit;
    if (start)
        *start = range.start * unit;
}

/* These calls cannot report a failure. */
static void need_lengths(int rank, const length *n, length howmany) {
    if (!wb_fftw_mpi_check_lengths(rank, n, howmany))
        wb_fftw_abort("a local size was asked for, but a length is not positive or is too large");
}

static length line_size(length n, length howmany, length thickness, communicator comm, int sign,
                        unsigned flags, length *in_count, length *in_start, length *out_count,
                        length *out_start) {
    need_lengths(1, &n, howmany);
    const wb_fftw_line line = wb_fftw_line_of(n, howmany, thickness, thickness,
                                              sign != FFTW_FORWARD, flags, size_of(comm));
    const wb_fftw_slabs in = line.in, out = line.out;
    const wb_fftw_range in_range = own_range(line.n[in.cut], in.thickness, comm);
    give(in_range, line.folded ? line.n[!in.cut] : 1, in_count, in_start);
    give(own_range(line.n[out.cut], out.thickness, comm), line.folded ? line.n[!out.cut] : 1,
         out_count, out_start);
    const int64_t by_columns = line.n[0] * own_range(line.n[1], 0, comm).count;
    if (line.folded) { /* FFTW gives all processes the room of the first for each turn on the way */
        const int64_t by_rows = line.n[1] * own_range(line.n[0], 0, comm).count;
        const int64_t most_columns = line.n[0] * wb_ceil_div(line.n[1], size_of(comm));
        const int64_t most_rows = line.n[1] * wb_ceil_div(line.n[0], size_of(comm));
        return howmany * wb_max(1, wb_max(in.cut == 0 ? most_columns : by_columns,
                                          out.cut == 1 ? most_rows : by_rows));
    }
    const int64_t spread = howmany >= size_of(comm) ? wb_round_up(by_columns, howmany) : 0;
    return wb_max(spread, howmany * wb_max(1, in_range.count));
}

/* We need room for the slab of either axis. FFTW also asks for room for the whole of either axis in
 * an even share of all the rest, and a program may count on what it is used to being given. */
static length matrix_size(int rank, const length *n, length howmany, length thickness0,
                          length thickness1, communicator comm, length *count0, length *start0,
                          length *count1, length *start1) {
    need_lengths(rank, n, howmany);
    if (rank == 0) {
        give((wb_fftw_range){0, 1}, 1, count0, start0);
        give((wb_fftw_range){0, 1}, 1, count1, start1);
        return howmany;
    }
    if (rank == 1)
        return line_size(n[0], howmany, thickness0, comm, FFTW_FORWARD, 0, count0, start0, count1,
                         start1);
    const wb_fftw_range ranges[] = {own_range(n[0], thickness0, comm),
                                    own_range(n[1], thickness1, comm)};
    give(ranges[0], 1, count0, start0);
    give(ranges[1], 1, count1, start1);
    int64_t points = howmany, most = howmany;
    for (int i = 0; i < rank; i++)
        points *= n[i];
    for (int axis = 0; axis < 2 && howmany > 0; axis++) {
        const int64_t rest = points / n[axis];
        most = wb_max(most, wb_max(ranges[axis].count * rest,
                                   wb_round_up(n[axis] * own_range(rest, 0, comm).count, howmany)));
    }
    return most;
}

#define ROWS length *count0, length *start0
#define ROWS_AND_COLUMNS ROWS, length *count1, length *start1

CALL(length, local_size_many_transposed, int rank, const length *n, length howmany, length block0,
     length block1, communicator comm, ROWS_AND_COLUMNS) {
    return matrix_size(rank, n, howmany, block0, block1, comm, count0, start0, count1, start1);
}

CALL(length, local_size_many, int rank, const length *n, length howmany, length block0,
     communicator comm, ROWS) {
    return matrix_size(rank, n, howmany, block0, 0, comm, count0, start0, NULL, NULL);
}

CALL(length, local_size_transposed, int rank, const length *n, communicator comm,
     ROWS_AND_COLUMNS) {
    return matrix_size(rank, n, 1, 0, 0, comm, count0, start0, count1, start1);
}

CALL(length, local_size, int rank, const length *n, communicator comm, ROWS) {
    return matrix_size(rank, n, 1, 0, 0, comm, count0, start0, NULL, NULL);
}

CALL(length, local_size_2d_transposed, length n0, length n1, communicator comm, ROWS_AND_COLUMNS) {
    return matrix_size(2, (length[]){n0, n1}, 1, 0, 0, comm, count0, start0, count1, start1);
}

CALL(length, local_size_2d, length n0, length n1, communicator comm, ROWS) {
    return matrix_size(2, (length[]){n0, n1}, 1, 0, 0, comm, count0, start0, NULL, NULL);
}

CALL(length, local_size_3d_transposed, length n0, length n1, length n2, communicator comm,
     ROWS_AND_COLUMNS) {
    return matrix_size(3, (length[]){n0, n1, n2}, 1, 0, 0, comm, count0, start0, count1, start1);
}

CALL(length, local_size_3d, length n0, length n1, length n2, communicator comm, ROWS) {
    return matrix_size(3, (length[]){n0, n1, n2}, 1, 0, 0, comm, count0, start0, NULL, NULL);
}

CALL(length, local_size_many_1d, length n, length howmany, communicator comm, int sign,
     unsigned flags, ROWS_AND_COLUMNS) {
    return line_size(n, howmany, 0, comm, sign, flags, count0, start0, count1, start1);
}

CALL(length, local_size_1d, length n, communicator comm, int sign, unsigned flags,
     ROWS_AND_COLUMNS) {
    return line_size(n, 1, 0, comm, sign, flags, count0, start0, count1, start1);
}

#include "slabs.h"

#include "base/arith.h"
#include "compat/fftw/problem.h"
#include "fftw3-mpi.h"

#include <math.h>

bool wb_fftw_mpi_check_lengths(int rank, const ptrdiff_t *n, ptrdiff_t howmany) {
    if (rank < 0 || rank > WB_FFTW_MAX_RANK || (rank > 0 && !n))
        return wb_fftw_refuse("a rank must be from 0 to 64, with as many lengths");
    double points = (double)wb_max(howmany, 1);
    for (int i = 0; i < rank; i++) {
        if (n[i] < 1)
            return wb_fftw_refuse("a length must be positive");
        points *= (double)n[i];
    }
    /* A reshape counts reals, of rows that may be padded. */
    return (howmany >= 0 && 4 * points <= (double)WINGBEAT_MAX_POINTS) ||
           wb_fftw_refuse("a distributed array must have from 0 to 2^38 points");
}

wb_fftw_range wb_fftw_range_of(int64_t n, int64_t thickness, int process, int processes) {
    thickness = thickness > 0 ? wb_min(thickness, n) : wb_ceil_div(n, processes);
    if (n <= 0 || process >= wb_ceil_div(n, thickness))
        return (wb_fftw_range){0, 0};
    return (wb_fftw_range){process * thickness, wb_min(thickness, n - process * thickness)};
}

/* The least divisor from the whole part of the square root on. It is 1 or n for a prime. */
static int64_t middle_divisor(int64_t n) {
    const int64_t root = (int64_t)sqrt((double)n);
    int64_t lesser = root;
    while (n % lesser)
        lesser--;
    return lesser == root ? root : n / lesser;
}

wb_fftw_line wb_fftw_line_of(int64_t n, int64_t howmany, int64_t in_thickness,
                             int64_t out_thickness, bool inverse, unsigned flags, int processes) {
    const int64_t middle = middle_divisor(n);
    if (middle == 1 || middle == n || processes == 1)
        return (wb_fftw_line){false, {n, howmany}, {0, 0, n}, {0, 0, n}};
    const unsigned special = FFTW_MPI_SCRAMBLED_IN | FFTW_MPI_SCRAMBLED_OUT |
                             FFTW_MPI_TRANSPOSED_IN | FFTW_MPI_TRANSPOSED_OUT;
    if (howmany >= processes && !(flags & special))
        return (wb_fftw_line){false, {n, howmany}, {0, 0, in_thickness}, {0, 0, out_thickness}};

    /* The inverse exchanges the two lengths, so that it takes what the forward transform gives. */
    const int64_t radix = n % processes == 0 && n / processes >= processes ? n / processes : middle;
    const int64_t columns = inverse ? n / radix : radix;
    const wb_fftw_slabs by_rows = {0, 0, 0}, by_columns = {1, 1, 0};
    return (wb_fftw_line){true,
                          {n / columns, columns},
                          flags & FFTW_MPI_SCRAMBLED_IN ? by_columns : by_rows,
                          flags & FFTW_MPI_SCRAMBLED_OUT ? by_rows : by_columns};
}

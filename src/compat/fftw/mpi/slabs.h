/* How FFTW's MPI interface deals an array out to processes. Programs size their loops and their
 * files by these numbers, so they are FFTW's own. */
#ifndef WB_COMPAT_FFTW_MPI_SLABS_H
#define WB_COMPAT_FFTW_MPI_SLABS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False, with the reason in the log, for an array that cannot be distributed. */
bool wb_fftw_mpi_check_lengths(int rank, const ptrdiff_t *n, ptrdiff_t howmany);

/* An array is a matrix of cells, which hold all further axes. Process p has the indices from
 * p thickness up to (p + 1) thickness of one of its two axes. */
typedef struct wb_fftw_slabs {
    int cut;           /* that axis */
    int outer;         /* the axis with the longer stride in memory */
    int64_t thickness; /* FFTW's block; 0 means the least that will do */
} wb_fftw_slabs;

typedef struct wb_fftw_range {
    int64_t start, count; /* both are 0 for a process that has nothing */
} wb_fftw_range;

wb_fftw_range wb_fftw_range_of(int64_t n, int64_t thickness, int process, int processes);

/* A transform of rank 1 as a matrix of n[0] by n[1] cells. */
typedef struct wb_fftw_line {
    /* If so, the cells are its n[0] n[1] points. If not, they are its n[0] points in each of n[1]
     * transforms, and the processes divide the transforms among them. */
    bool folded;
    int64_t n[2];
    wb_fftw_slabs in, out;
} wb_fftw_line;

/* The thicknesses are wishes, which only a line that is not folded can follow. */
wb_fftw_line wb_fftw_line_of(int64_t n, int64_t howmany, int64_t in_thickness,
                             int64_t out_thickness, bool inverse, unsigned flags, int processes);

#endif

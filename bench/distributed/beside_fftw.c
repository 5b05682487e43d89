/* usage: mpirun -n PROCESSES beside_fftw [N]
 *
 * Times an N^3 complex transform in place through libcufftMp and through FFTW's MPI interface, one
 * thread in each process. Both leave the result cut along the second axis. FFTW also runs out of
 * place, where it has as much memory as we do. It measures its plans with no time limit, since one
 * that runs out leaves it with an estimate. Built once for each precision. */
#include "timing.h"

#include <cufftMp.h>
#include <cufft_result.h>
#include <fftw3-mpi.h>
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>

#ifdef DOUBLE
typedef double real;
#define FFTW(name) fftw_##name
#define TYPE CUFFT_Z2Z
#else
typedef float real;
#define FFTW(name) fftwf_##name
#define TYPE CUFFT_C2C
#endif

#define ROUNDS 5

static ptrdiff_t n, share, first; /* the last two count real numbers */

static double largest(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

static double peak_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

static double start_run(real *data) {
    for (ptrdiff_t i = 0; i < share; i++)
        data[i] = noise((uint64_t)(first + i));
    MPI_Barrier(MPI_COMM_WORLD);
    return milliseconds();
}

static void require(cufftResult result) {
    if (result != CUFFT_SUCCESS) {
        fprintf(stderr, "%s\n", wingbeat_cufft_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static double run_wingbeat(cufftHandle plan, cudaLibXtDesc *data) {
    data->subFormat = CUFFT_XT_FORMAT_INPLACE;
    const double before = start_run(data->descriptor->data[0]);
    require(cufftXtExecDescriptor(plan, data, data, CUFFT_FORWARD));
    return largest(milliseconds() - before);
}

static FFTW(plan) plan_fftw(FFTW(complex) * input, FFTW(complex) * output) {
    return FFTW(mpi_plan_dft_3d)(n, n, n, input, output, MPI_COMM_WORLD, FFTW_FORWARD,
                                 FFTW_MEASURE | FFTW_DESTROY_INPUT | FFTW_MPI_TRANSPOSED_OUT);
}

static double run_fftw(FFTW(plan) plan, real *data) {
    const double before = start_run(data);
    FFTW(execute)(plan);
    return largest(milliseconds() - before);
}

/* Ours is [x][own y][z], and FFTW's is [own y][x][z]. */
static double distance(const real *ours, const real *theirs) {
    const ptrdiff_t row = 2 * n, own = share / (n * row);
    double error = 0, norm = 0;
    for (ptrdiff_t x = 0; x < n; x++)
        for (ptrdiff_t y = 0; y < own; y++)
            for (ptrdiff_t z = 0; z < row; z++) {
                const double expected = theirs[(y * n + x) * row + z];
                error += pow(ours[(x * own + y) * row + z] - expected, 2);
                norm += expected * expected;
            }
    return largest(sqrt(error / norm));
}

static void compare(int me, int processes) {
    MPI_Comm world = MPI_COMM_WORLD;
    const double idle = peak_bytes();
    cufftHandle ours;
    cudaLibXtDesc *data;
    size_t work_size;
    require(cufftCreate(&ours));
    require(
        cufftMpMakePlan3d(ours, (int)n, (int)n, (int)n, TYPE, &world, CUFFT_COMM_MPI, &work_size));
    require(cufftXtMalloc(ours, &data, CUFFT_XT_FORMAT_INPLACE));
    run_wingbeat(ours, data);
    const double shares = largest((peak_bytes() - idle) / (double)(share * sizeof(real)));

    ptrdiff_t planes, first_plane;
    const size_t room = (size_t)FFTW(mpi_local_size_3d)(n, n, n, world, &planes, &first_plane);
    FFTW(complex) *array = FFTW(alloc_complex)(room), *other = FFTW(alloc_complex)(room);
    FFTW(plan) in_place = plan_fftw(array, array), out_of_place = plan_fftw(other, array);
    double times[3][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        times[0][round] = run_fftw(in_place, *array);
        times[1][round] = run_fftw(out_of_place, *other);
        times[2][round] = run_wingbeat(ours, data);
    }
    const double apart = distance(data->descriptor->data[0], *array);
    if (me == 0)
        printf("f%zu %td^3, %d processes: FFTW %.1f ms in place and %.1f ms out of place, "
               "Wingbeat %.1f ms in %.2f shares of memory, distance %.1e\n",
               8 * sizeof(real), n, processes, median(times[0], ROUNDS), median(times[1], ROUNDS),
               median(times[2], ROUNDS), shares, apart);
    FFTW(destroy_plan)(in_place);
    FFTW(destroy_plan)(out_of_place);
    FFTW(free)(array);
    FFTW(free)(other);
    cufftXtFree(data);
    cufftDestroy(ours);
}

int main(int argc, char **argv) {
    setenv("WINGBEAT_DEVICE", "cpu", 1);
    setenv("WINGBEAT_THREADS", "1", 1);
    MPI_Init(&argc, &argv);
    FFTW(mpi_init)();
    int me, processes;
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &processes);
    n = argc > 1 ? strtol(argv[1], NULL, 10) : 256;
    if (n < 1 || n > 4096 || n % processes) {
        fputs("N must be a multiple of the number of processes, up to 4096\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    share = 2 * n * n * n / processes;
    first = me * share;
    compare(me, processes);
    return MPI_Finalize();
}

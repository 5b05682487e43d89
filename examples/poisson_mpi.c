/* Solves Poisson's equation, laplacian(u) = f, in a periodic cube that is spread over the processes
 * of an MPI job, through cuFFTMp's interface. Each uses its GPU if it has one.
 *
 *     mpirun -n 4 build/examples/poisson_mpi
 *
 * A process holds some planes x of the field, and after the forward transform some planes ky of its
 * modes. Dividing by -|k|^2 works as well in that order, so the modes are never put back. */
#include <cufftMp.h>
#include <cufft_result.h>
#include <math.h>
#include <mpi.h>

enum { N = 64, HALF = N / 2 + 1, ROW = 2 * HALF /* real rows are padded to hold complex ones */ };

typedef struct planes {
    int first, count;
} planes;

/* The first (N mod processes) processes have one plane more. */
static planes planes_of(int process, int processes) {
    const int each = N / processes, longer = N % processes;
    return (planes){process * each + (process < longer ? process : longer),
                    each + (process < longer)};
}

static double angle(int index) { return 2 * acos(-1.0) * index / N; }

/* The solution that we choose, whose mean is 0. It has x as index / (N ROW), and so on. */
static double exact(int index) {
    return sin(angle(index / (N * ROW))) * cos(2 * angle(index / ROW % N)) *
           exp(sin(angle(index % ROW)));
}

static double laplacian(int index) {
    const double z = angle(index % ROW);
    return exact(index) * (-1 - 4 + cos(z) * cos(z) - sin(z));
}

/* The modes lie as [kx][own ky][kz]. Neither transform divides by the size, so this does. */
static void divide_by_laplacian(cufftDoubleComplex *mode, planes own) {
    for (int x = 0; x < N; x++)
        for (int y = own.first; y < own.first + own.count; y++)
            for (int kz = 0; kz < HALF; kz++, mode++) {
                const int kx = x < HALF ? x : N - x, ky = y < HALF ? y : N - y;
                const int squared = kx * kx + ky * ky + kz * kz;
                const double factor = squared ? -1.0 / squared / (N * N * N) : 0;
                *mode = (cufftDoubleComplex){mode->x * factor, mode->y * factor};
            }
}

/* Turns this process's planes of f into those of u. */
static void solve(void *field, planes own) {
    MPI_Comm world = MPI_COMM_WORLD;
    cufftHandle forward, inverse;
    cudaLibXtDesc *data;
    size_t work;
    WINGBEAT_CUFFT_CHECK(cufftCreate(&forward));
    WINGBEAT_CUFFT_CHECK(cufftCreate(&inverse));
    WINGBEAT_CUFFT_CHECK(
        cufftMpMakePlan3d(forward, N, N, N, CUFFT_D2Z, &world, CUFFT_COMM_MPI, &work));
    WINGBEAT_CUFFT_CHECK(
        cufftMpMakePlan3d(inverse, N, N, N, CUFFT_Z2D, &world, CUFFT_COMM_MPI, &work));
    WINGBEAT_CUFFT_CHECK(cufftXtMalloc(forward, &data, CUFFT_XT_FORMAT_INPLACE));

    WINGBEAT_CUFFT_CHECK(cufftXtMemcpy(forward, data, field, CUFFT_COPY_HOST_TO_DEVICE));
    WINGBEAT_CUFFT_CHECK(cufftXtExecDescriptorD2Z(forward, data, data));

    /* A CUDA program would do this step in a kernel, on data->descriptor->data[0]. */
    WINGBEAT_CUFFT_CHECK(cufftXtMemcpy(forward, field, data, CUFFT_COPY_DEVICE_TO_HOST));
    divide_by_laplacian(field, own);
    WINGBEAT_CUFFT_CHECK(cufftXtMemcpy(inverse, data, field, CUFFT_COPY_HOST_TO_DEVICE));

    WINGBEAT_CUFFT_CHECK(cufftXtExecDescriptorZ2D(inverse, data, data));
    WINGBEAT_CUFFT_CHECK(cufftXtMemcpy(inverse, field, data, CUFFT_COPY_DEVICE_TO_HOST));

    WINGBEAT_CUFFT_CHECK(cufftXtFree(data));
    WINGBEAT_CUFFT_CHECK(cufftDestroy(forward));
    WINGBEAT_CUFFT_CHECK(cufftDestroy(inverse));
}

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    int process, processes;
    MPI_Comm_rank(MPI_COMM_WORLD, &process);
    MPI_Comm_size(MPI_COMM_WORLD, &processes);
    const planes own = planes_of(process, processes);
    const int first = own.first * N * ROW, count = own.count * N * ROW;

    double *field = malloc(sizeof *field * (size_t)(count + 1));
    if (!field)
        return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    for (int i = 0; i < count; i++)
        field[i] = laplacian(first + i);
    solve(field, own);

    double squares[2] = {0}; /* of the error and of the solution */
    for (int i = 0; i < count; i++)
        if (i % ROW < N) {
            squares[0] += pow(field[i] - exact(first + i), 2);
            squares[1] += pow(exact(first + i), 2);
        }
    free(field);
    MPI_Allreduce(MPI_IN_PLACE, squares, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    const double error = sqrt(squares[0] / squares[1]);
    if (process == 0)
        printf("Poisson's equation on %d x %d x %d points and %d processes: error %.1e\n", N, N, N,
               processes, error);
    MPI_Finalize();
    return error < 1e-13 ? EXIT_SUCCESS : EXIT_FAILURE;
}

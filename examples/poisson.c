/* Solves Poisson's equation, laplacian(u) = f, in a periodic cube, through cuFFT's interface.
 *
 * Each Fourier mode of u is that of f divided by -|k|^2. We choose u, derive f by hand, and see how
 * much of u comes back. Wingbeat's own calls only stand in for cudaMalloc and cudaMemcpy, so that
 * no CUDA toolkit is needed. The transforms run on the GPU if there is one. */
#include <cufft_result.h>
#include <math.h>
#include <time.h>
#include <wingbeat.h>

enum { N = 128, HALF = N / 2 + 1, POINTS = N * N * N, MODES = N * N * HALF };
static const wingbeat_device device = WINGBEAT_DEVICE_DEFAULT;

static void check(wingbeat_status status) {
    if (status != WINGBEAT_OK) {
        fprintf(stderr, "poisson: %s\n", wingbeat_last_error());
        exit(EXIT_FAILURE);
    }
}

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* u = g(x) g(y) g(z) with g = exp(sin), so f = u (h(x) + h(y) + h(z)) with h = g''/g. */
static void pose(double *u, double *f) {
    double g[N], h[N];
    for (int i = 0; i < N; i++) {
        const double x = 2 * acos(-1.0) * i / N;
        g[i] = exp(sin(x));
        h[i] = cos(x) * cos(x) - sin(x);
    }
    for (int i = 0; i < POINTS; i++) {
        const int x = i / (N * N), y = i / N % N, z = i % N;
        u[i] = g[x] * g[y] * g[z];
        f[i] = u[i] * (h[x] + h[y] + h[z]);
    }
}

static int wave_number(int index) { return index <= N / 2 ? index : index - N; }

/* This also divides by the number of points, which neither transform does. */
static void divide_by_laplacian(cufftDoubleComplex *modes) {
    for (int i = 0; i < MODES; i++) {
        const int kx = wave_number(i / (N * HALF)), ky = wave_number(i / HALF % N), kz = i % HALF;
        const double factor = i == 0 ? 0 : -1.0 / (kx * kx + ky * ky + kz * kz) / POINTS;
        modes[i].x *= factor;
        modes[i].y *= factor;
    }
}

/* Turns f into u, and returns the seconds that the two transforms took. */
static double solve(double *field) {
    static cufftDoubleComplex modes[MODES];
    void *device_field, *device_modes;
    check(wingbeat_malloc(device, POINTS * sizeof *field, &device_field));
    check(wingbeat_malloc(device, sizeof modes, &device_modes));
    cufftHandle forward, inverse;
    WINGBEAT_CUFFT_CHECK(cufftPlan3d(&forward, N, N, N, CUFFT_D2Z));
    WINGBEAT_CUFFT_CHECK(cufftPlan3d(&inverse, N, N, N, CUFFT_Z2D));

    check(wingbeat_copy(device, device_field, field, POINTS * sizeof *field, NULL));
    check(wingbeat_synchronize(device, NULL));
    double elapsed = -seconds();
    WINGBEAT_CUFFT_CHECK(cufftExecD2Z(forward, device_field, device_modes));
    check(wingbeat_synchronize(device, NULL));
    elapsed += seconds();

    /* A CUDA program would do this step in a kernel of its own. */
    check(wingbeat_copy(device, modes, device_modes, sizeof modes, NULL));
    check(wingbeat_synchronize(device, NULL));
    divide_by_laplacian(modes);
    check(wingbeat_copy(device, device_modes, modes, sizeof modes, NULL));
    check(wingbeat_synchronize(device, NULL));

    elapsed -= seconds();
    WINGBEAT_CUFFT_CHECK(cufftExecZ2D(inverse, device_modes, device_field));
    check(wingbeat_synchronize(device, NULL));
    elapsed += seconds();
    check(wingbeat_copy(device, field, device_field, POINTS * sizeof *field, NULL));
    check(wingbeat_synchronize(device, NULL));

    WINGBEAT_CUFFT_CHECK(cufftDestroy(forward));
    WINGBEAT_CUFFT_CHECK(cufftDestroy(inverse));
    check(wingbeat_free(device, device_field));
    check(wingbeat_free(device, device_modes));
    return elapsed;
}

int main(void) {
    static double exact[POINTS], field[POINTS];
    wingbeat_device_info info = {.size = sizeof info};
    check(wingbeat_device_query(device, &info));
    pose(exact, field);
    const double elapsed = solve(field);

    /* The equation fixes u only up to a constant. */
    double squared_error = 0, squared_norm = 0;
    for (int i = 0; i < POINTS; i++) {
        const double difference = (field[i] - field[0]) - (exact[i] - exact[0]);
        squared_error += difference * difference;
        squared_norm += exact[i] * exact[i];
    }
    const double error = sqrt(squared_error / squared_norm);
    printf("Poisson's equation on %d x %d x %d points, in double precision\n", N, N, N);
    printf("device  %s (%s)\n", info.name, info.architecture);
    printf("error   %.1e (relative L2)\n", error);
    printf("time    %.2f ms for the two transforms\n", 1e3 * elapsed);
    return error < 1e-13 ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Calls cuFFT as CP2K's plane-wave code does: a 3-D transform in place, and the same transform as
 * three batches of rows that transpose as they go. With USE_HIP it uses hipFFT's names, and with
 * __HIP_PLATFORM_AMD__ too it calls libhipfft. With ON_DEVICE it moves the data there by HIP. */
#ifdef USE_HIP
#include <hipfft.h>
#include <hipfftXt.h>
#define FFT(name) hipfft##name
#define CONSTANT(name) HIPFFT_##name
#define BACKWARD HIPFFT_BACKWARD
#else
#include <cufft.h>
#define FFT(name) cufft##name
#define CONSTANT(name) CUFFT_##name
#define BACKWARD CUFFT_INVERSE
#endif

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __HIP_PLATFORM_AMD__
#define CHECK(call) ((call) == HIPFFT_SUCCESS ? (void)0 : exit(EXIT_FAILURE))
#else
#include <cufft_result.h>
#define CHECK WINGBEAT_CUFFT_CHECK
#endif

enum { NX = 12, NY = 10, NZ = 9, POINTS = NX * NY * NZ, KX = 5, KY = 2, KZ = 7 };
typedef FFT(DoubleComplex) grid[POINTS];

static void make_wave(grid wave) {
    for (int i = 0; i < POINTS; i++) {
        const int x = i / (NY * NZ), y = i / NZ % NY, z = i % NZ;
        const double turns = (double)(KX * x) / NX + (double)(KY * y) / NY + (double)(KZ * z) / NZ;
        wave[i].x = cos(2 * acos(-1.0) * turns);
        wave[i].y = sin(2 * acos(-1.0) * turns);
    }
}

static void expect(const char *what, const grid found, double factor, const grid wanted) {
    for (int i = 0; i < POINTS; i++)
        if (!(hypot(found[i].x - factor * wanted[i].x, found[i].y - factor * wanted[i].y) <
              1e-10)) {
            printf("%s: element %d is wrong\n", what, i);
            exit(EXIT_FAILURE);
        }
}

#ifdef ON_DEVICE
int hipMalloc(void **pointer, size_t bytes);
int hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags);
int hipMemcpyAsync(void *to, const void *from, size_t bytes, int kind, hipStream_t stream);
int hipStreamSynchronize(hipStream_t stream);

static void execute_once(hipfftHandle plan, grid in, grid out, int direction) {
    enum { NON_BLOCKING = 1, TO_DEVICE = 1, TO_HOST = 2 };
    static hipStream_t stream;
    static void *buffers[2];
    if (!stream) {
        CHECK(hipStreamCreateWithFlags(&stream, NON_BLOCKING));
        CHECK(hipMalloc(&buffers[0], sizeof(grid)));
        CHECK(hipMalloc(&buffers[1], sizeof(grid)));
    }
    CHECK(hipMemcpyAsync(buffers[0], in, sizeof(grid), TO_DEVICE, stream));
    CHECK(hipfftSetStream(plan, stream));
    CHECK(hipfftExecZ2Z(plan, buffers[0], buffers[in != out], direction));
    CHECK(hipMemcpyAsync(out, buffers[in != out], sizeof(grid), TO_HOST, stream));
    CHECK(hipStreamSynchronize(stream));
    CHECK(hipfftDestroy(plan));
}
#else
static void execute_once(FFT(Handle) plan, grid in, grid out, int direction) {
    CHECK(FFT(SetStream)(plan, NULL));
    CHECK(FFT(ExecZ2Z)(plan, in, out, direction));
    CHECK(FFT(Destroy)(plan));
}
#endif

static void whole(grid data, int direction) {
    FFT(Handle) plan;
    CHECK(FFT(Plan3d)(&plan, NX, NY, NZ, CONSTANT(Z2Z)));
    execute_once(plan, data, data, direction);
}

/* Forward, the slowest axis is transformed and becomes the fastest. Backward undoes that. */
static void rows(int n, grid in, grid out, int direction) {
    const int m = POINTS / n, forward = direction == CONSTANT(FORWARD);
    int embed[] = {0};
    FFT(Handle) plan;
    CHECK(FFT(PlanMany)(&plan, 1, &n, embed, forward ? m : 1, forward ? 1 : n, embed,
                        forward ? 1 : m, forward ? n : 1, CONSTANT(Z2Z), m));
    execute_once(plan, in, out, direction);
}

int main(void) {
    static grid wave, peak, a, b;
    make_wave(wave);
    peak[(KX * NY + KY) * NZ + KZ].x = 1;

    make_wave(a);
    whole(a, CONSTANT(FORWARD));
    expect("3-D forward", a, POINTS, peak);
    whole(a, BACKWARD);
    expect("3-D backward", a, POINTS, wave);

    rows(NX, wave, a, CONSTANT(FORWARD));
    rows(NY, a, b, CONSTANT(FORWARD));
    rows(NZ, b, a, CONSTANT(FORWARD));
    expect("rows forward", a, POINTS, peak);
    rows(NZ, a, b, BACKWARD);
    rows(NY, b, a, BACKWARD);
    rows(NX, a, b, BACKWARD);
    expect("rows backward", b, POINTS, wave);
    puts("passed");
    return EXIT_SUCCESS;
}

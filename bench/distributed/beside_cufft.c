/* usage: beside_cufft NVIDIA_LIBRARY WINGBEAT_LIBRARY
 *
 * Runs the same multi-GPU transforms through two builds of libcufft, on GPU 0 listed several times.
 * Prints how far each GPU's buffers differ, and the median times of interleaved runs. */
#include "timing.h"

#include <cufftXt.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <wingbeat.h>

#define CALL(library, name, ...) ((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__)
#define MOST_GPUS 4
#define ROUNDS 9

typedef struct problem {
    cufftType type;
    int rank, n[3], gpus, format;
} problem;

typedef struct contender {
    void *library;
    cufftHandle plan;
    cudaLibXtDesc *data;
    double times[ROUNDS];
} contender;

static int (*wait_for_gpu)(void);

/* Of the complex side. */
static size_t length_of(const problem *p, int axis) {
    const bool halved = axis == p->rank - 1 && p->type != CUFFT_C2C;
    return (size_t)(halved ? p->n[axis] / 2 + 1 : p->n[axis]);
}

static size_t points_of(const problem *p) {
    return length_of(p, 0) * length_of(p, 1) * (p->rank > 2 ? length_of(p, 2) : 1);
}

static cufftResult execute(contender *c, const problem *p) {
    c->data->subFormat = p->format;
    const cufftResult result = CALL(c->library, cufftXtExecDescriptor, c->plan, c->data, c->data,
                                    p->type == CUFFT_C2R ? CUFFT_INVERSE : CUFFT_FORWARD);
    return wait_for_gpu() ? CUFFT_EXEC_FAILED : result;
}

static cufftResult start(contender *c, problem p, float *input) {
    size_t sizes[MOST_GPUS];
    cufftResult result = CALL(c->library, cufftCreate, &c->plan);
    if (!result)
        result = CALL(c->library, cufftXtSetGPUs, c->plan, p.gpus, (int[MOST_GPUS]){0});
    if (!result)
        result = CALL(c->library, cufftMakePlanMany, c->plan, p.rank, p.n, NULL, 1, 0, NULL, 1, 0,
                      p.type, 1, sizes);
    if (!result)
        result = CALL(c->library, cufftXtMalloc, c->plan, &c->data, (cufftXtSubFormat)p.format);
    if (!result)
        result =
            CALL(c->library, cufftXtMemcpy, c->plan, c->data, input, CUFFT_COPY_HOST_TO_DEVICE);
    return result ? result : execute(c, &p);
}

/* The relative L2 distance between the two sets of buffers, leaving out the padding of real rows.
 */
static double distance(const problem *p, const contender c[2]) {
    const size_t cut = length_of(p, p->format == CUFFT_XT_FORMAT_INPLACE);
    const size_t row = 2 * length_of(p, p->rank - 1);
    double error = 0, norm = 0;
    for (int g = 0; g < p->gpus; g++) {
        const size_t own = cut / (size_t)p->gpus + ((size_t)g < cut % (size_t)p->gpus);
        const size_t floats = 2 * points_of(p) / cut * own;
        float *both = malloc(2 * floats * sizeof *both);
        for (int i = 0; i < 2; i++)
            wingbeat_copy(WINGBEAT_DEVICE_CUDA, both + i * floats, c[i].data->descriptor->data[g],
                          floats * sizeof *both, NULL);
        wait_for_gpu();
        for (size_t i = 0; i < floats; i++)
            if (p->type != CUFFT_C2R || i % row < (size_t)p->n[p->rank - 1]) {
                const double theirs = both[i], apart = both[floats + i] - theirs;
                error += apart * apart;
                norm += theirs * theirs;
            }
        free(both);
    }
    return sqrt(error / norm);
}

/* Bins 0 and n/2 of each row are zero, so that the input is a fit spectrum for C2R too. */
static float *make_input(const problem *p) {
    const size_t row = 2 * length_of(p, p->rank - 1), floats = 2 * points_of(p);
    float *input = malloc(floats * sizeof *input);
    for (size_t i = 0; i < floats; i += row)
        for (size_t j = 0; j < row; j++)
            input[i + j] = j < 2 || j >= row - 2 ? 0 : noise(i + j);
    return input;
}

static bool compare(const problem *p, void *const libraries[2]) {
    contender c[2] = {{.library = libraries[0]}, {.library = libraries[1]}};
    float *input = make_input(p);
    const cufftResult theirs = start(&c[0], *p, input), ours = start(&c[1], *p, input);
    free(input);
    printf("%s\t%dx%dx%d\t%d\t%d\t",
           p->type == CUFFT_C2C   ? "c2c"
           : p->type == CUFFT_R2C ? "r2c"
                                  : "c2r",
           p->n[0], p->n[1], p->rank > 2 ? p->n[2] : 1, p->gpus, p->format);
    bool agrees = !ours;
    if (theirs || ours) {
        printf("cuFFT gave %d and Wingbeat %d\n", theirs, ours);
    } else {
        const double apart = distance(p, c);
        agrees = apart < 1e-6 && c[0].data->subFormat == c[1].data->subFormat;
        for (int i = 0; i < 2 * ROUNDS; i++) {
            const double before = milliseconds();
            execute(&c[i % 2], p);
            c[i % 2].times[i / 2] = milliseconds() - before;
        }
        printf("%.1e\t%.3f\t%.3f%s\n", apart, median(c[0].times, ROUNDS),
               median(c[1].times, ROUNDS), agrees ? "" : "\tDIFFERENT");
    }
    fflush(stdout);
    for (int i = 0; i < 2; i++) {
        if (c[i].data)
            CALL(c[i].library, cufftXtFree, c[i].data);
        CALL(c[i].library, cufftDestroy, c[i].plan);
    }
    return agrees;
}

int main(int argc, char **argv) {
    static const problem problems[] = {
        {CUFFT_C2C, 2, {33, 35}, 2, 2},        {CUFFT_C2C, 2, {100, 90}, 3, 3},
        {CUFFT_R2C, 2, {64, 100}, 4, 2},       {CUFFT_C2R, 2, {64, 100}, 4, 3},
        {CUFFT_C2C, 3, {32, 34, 36}, 3, 2},    {CUFFT_C2C, 3, {32, 34, 36}, 4, 3},
        {CUFFT_R2C, 3, {32, 34, 36}, 3, 2},    {CUFFT_C2R, 3, {32, 34, 36}, 2, 3},
        {CUFFT_C2C, 3, {512, 512, 512}, 2, 2}, {CUFFT_C2C, 3, {512, 512, 512}, 3, 2},
        {CUFFT_C2C, 3, {512, 512, 512}, 4, 3}, {CUFFT_R2C, 3, {512, 512, 512}, 2, 2},
        {CUFFT_C2C, 2, {4096, 4096}, 2, 2},
    };
    void *libraries[2] = {0}, *driver = dlopen("libcuda.so.1", RTLD_NOW);
    for (int i = 0; i < 2 && argc == 3; i++)
        libraries[i] = dlopen(argv[1 + i], RTLD_NOW);
    void *first;
    if (!libraries[0] || !libraries[1] || !driver ||
        wingbeat_malloc(WINGBEAT_DEVICE_CUDA, 1, &first)) {
        fputs("usage: beside_cufft NVIDIA_LIBRARY WINGBEAT_LIBRARY, on a machine with a GPU\n",
              stderr);
        return 2;
    }
    void *context;
    ((int (*)(void **, int))dlsym(driver, "cuDevicePrimaryCtxRetain"))(&context, 0);
    ((int (*)(void *))dlsym(driver, "cuCtxSetCurrent"))(context);
    wait_for_gpu = (int (*)(void))dlsym(driver, "cuCtxSynchronize");
    puts("kind\tshape\tGPUs\tformat\tdistance\tcuFFT ms\tWingbeat ms");
    bool agree = true;
    for (size_t i = 0; i < sizeof problems / sizeof *problems; i++)
        agree &= compare(&problems[i], libraries);
    return !agree;
}

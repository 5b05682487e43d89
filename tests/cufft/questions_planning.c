/* The rows about shapes, layouts and types. */
#include "answers.h"

#include <string.h>

/* Reads "8,0" or "6, 10" or "2^30,2^30" up to the bracket that ends it, and returns the count. */
static int read_list(const char *text, int *list) {
    int count = 0;
    for (char *end = (char *)text - 1; count == 0 || *end == ','; count++) {
        list[count] = (int)strtol(end + 1, &end, 10);
        if (*end == '^')
            list[count] = 1 << strtol(end + 1, &end, 10);
    }
    return count;
}

static trial shaped(const char *kind, int rank, const int *n, int batch, const char *rest) {
    trial t = trial_of("%s f32 1 %d %s", kind, batch, rest);
    for (t.rank = 0; t.rank < rank; t.rank++)
        t.length[1 + t.rank] = n[t.rank];
    return t;
}

static bool bad_1d(const char *call) {
    int n, batch;
    size_t size;
    cufftHandle handle = 77;
    if (sscanf(call, "Estimate1d n=%d batch=%d", &n, &batch) == 2)
        return say("%d", cufftEstimate1d(n, CUFFT_C2C, batch, &size));
    if (sscanf(call, "Plan1d n=%d batch=%d", &n, &batch) != 2)
        return false;
    say("%d", cufftPlan1d(&handle, n, CUFFT_C2C, batch));
    return say(", handle left as %d", handle);
}

static bool one_odd_argument(const char *call) {
    int rank = 1, batch = 1, n[] = {3, 4, 2, 5};
    unsigned type = CUFFT_C2C;
    const bool no_n = strcmp(call, "PlanMany n NULL") == 0;
    if (!no_n && sscanf(call, "PlanMany rank %d", &rank) != 1 &&
        sscanf(call, "PlanMany type %x", &type) != 1 &&
        sscanf(call, "PlanMany batch %d", &batch) != 1)
        return false;
    cufftHandle handle;
    const cufftResult result =
        cufftPlanMany(&handle, rank, no_n ? NULL : n, NULL, 1, 1, NULL, 1, 1, type, batch);
    return say_planned(result, handle, shaped("c2c", rank, n, 1, "both"));
}

/* Some of these are too large to run, or write one element twice. */
static bool odd_shape(const char *call) {
    if (strncmp(call, "PlanMany n={", 12) != 0)
        return false;
    int n[3], embeds[3], *embed = strstr(call, "embeds") ? embeds : NULL;
    const int rank = read_list(call + 12, n);
    if (embed)
        read_list(strrchr(call, '{') + 1, embed);
    cufftHandle handle;
    const cufftResult result =
        cufftPlanMany(&handle, rank, n, embed, 1, 1, embed, 1, 1, CUFFT_C2C, 1);
    if (n[0] == 1)
        return say_planned(result, handle, shaped("c2c", rank, n, 1, "both"));
    cufftDestroy(handle);
    return say("%d", result);
}

static bool odd_layout(const char *call) {
    char names[2][8];
    int n = 8, embeds[2], strides[2], distances[2], *embed[2];
    if (sscanf(call, "PlanMany n=8 batch 3, (%*[^)])=(%7[^,], %d, %d, %7[^,], %d, %d)", names[0],
               &strides[0], &distances[0], names[1], &strides[1], &distances[1]) != 6)
        return false;
    for (int side = 0; side < 2; side++)
        embed[side] = sscanf(names[side], "[%d]", &embeds[side]) == 1 ? &embeds[side] : NULL;
    cufftHandle handle;
    const cufftResult result = cufftPlanMany(&handle, 1, &n, embed[0], strides[0], distances[0],
                                             embed[1], strides[1], distances[1], CUFFT_C2C, 3);
    if (result != CUFFT_SUCCESS)
        return say("%d", result);
    say_planned(result, handle,
                embed[0] ? trial_of("c2c f32 8 3 in=%d,%d", distances[0], strides[0])
                         : trial_of("c2c f32 8 3"));
    return say(", input %s, output packed", embed[0] ? "as given" : "packed");
}

/* The harness pads real rows in place, and only then. */
static bool real_rows(const char *call) {
    if (strncmp(call, "R2C n=[", 7) != 0)
        return false;
    int n[3];
    const int rank = read_list(call + 7, n);
    const bool in_place = strstr(call, "in place");
    cufftHandle handle;
    const cufftResult result =
        cufftPlanMany(&handle, rank, n, NULL, 1, 0, NULL, 1, 0, CUFFT_R2C, 3);
    say_planned(result, handle, shaped("r2c", rank, n, 3, in_place ? "inplace" : ""));
    return say(", rows of %s", in_place ? "2(n/2+1)" : "n");
}

/* The harness never makes Hermitian input, and holds the input to be kept unless told otherwise. */
static bool not_hermitian(const char *call) {
    if (strncmp(call, "C2R n=[", 7) != 0)
        return false;
    int n[3];
    const int rank = read_list(call + 7, n);
    cufftHandle handle;
    const cufftResult result =
        cufftPlanMany(&handle, rank, n, NULL, 1, 0, NULL, 1, 0, CUFFT_C2R, 4);
    trial t = shaped("c2r", rank, n, 4, "");
    t.flags = rank > 1 ? WINGBEAT_MAY_DESTROY_INPUT : 0;
    say_planned(result, handle, t);
    return say(", equals NumPy True, input kept %s", rank > 1 ? "unchecked" : "True");
}

static bool data_types(const char *call) {
    enum { CUDA_COMPLEX_8I = 7 };
    static const struct {
        const char *call, *trial;
        int input, output, execution, n, stride;
    } rows[] = {
        {"32F real to real", "c2c f32", CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, 64, 1},
        {"32F in, 64F out", "c2c f32", CUDA_C_32F, CUDA_C_64F, CUDA_C_64F, 64, 1},
        {"16F in and out, 32F compute", "c2c f16", CUDA_C_16F, CUDA_C_16F, CUDA_C_32F, 64, 1},
        {"R2C with real executiontype", "r2c f32", CUDA_R_32F, CUDA_C_32F, CUDA_R_32F, 64, 1},
        {"C2R with real executiontype", "c2r f32", CUDA_C_32F, CUDA_R_32F, CUDA_R_32F, 64, 1},
        {"8-bit input", "c2c f32", CUDA_COMPLEX_8I, CUDA_C_32F, CUDA_C_32F, 64, 1},
        {"half C2C n=", "c2c f16", CUDA_C_16F, CUDA_C_16F, CUDA_C_16F, 0, 1},
        {"half R2C n=", "r2c f16", CUDA_R_16F, CUDA_C_16F, CUDA_C_16F, 0, 2},
        {"bfloat16 C2C n=", "c2c bf16", CUDA_C_16BF, CUDA_C_16BF, CUDA_C_16BF, 0, 1},
        {"bfloat16 R2C n=", "r2c bf16", CUDA_R_16BF, CUDA_C_16BF, CUDA_C_16BF, 0, 2},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        if (strncmp(call, "XtMakePlanMany", 14) != 0 || !strstr(call, rows[i].call))
            continue;
        long long n = rows[i].n ? rows[i].n : strtol(strchr(call, '=') + 1, NULL, 10);
        const long long stride = rows[i].stride, distance = stride * n;
        const cufftHandle handle = new_handle();
        size_t size;
        const cufftResult result =
            cufftXtMakePlanMany(handle, 1, &n, &n, stride, distance, rows[i].input, &n, stride,
                                distance, rows[i].output, 3, &size, rows[i].execution);
        return say_planned(result, handle,
                           trial_of("%s %lld 3 in=%lld,%lld out=%lld,%lld", rows[i].trial, n,
                                    distance, stride, distance, stride));
    }
    return false;
}

question *const planning_questions[] = {bad_1d,    one_odd_argument, odd_shape,  odd_layout,
                                        real_rows, not_hermitian,    data_types, NULL};

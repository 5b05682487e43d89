/* Sequences of cuFFT calls in any order, on live, stale and made-up handles, with host arrays. */
#include "fuzz/bytes.h"

#include <cufftXt.h>
#include <stdbool.h>

#define SLOTS 3

/* Larger than any plan made here reaches, in either direction from the middle. */
#define ARRAY_DOUBLES (1 << 17)

typedef struct slot {
    cufftHandle handle;
    bool live;
    void *work;
} slot;

typedef struct layout {
    int rank;
    long long n[4], embeds[2][4], *embed[2], stride[2], distance[2], batch;
} layout;

static long long take_number(bytes *b, bool hostile, int high) {
    return hostile && take(b, 0, 1) ? take_hostile(b) : take(b, -1, high);
}

static void take_layout(bytes *b, bool hostile, layout *l) {
    *l = (layout){.rank = take(b, 0, 3), .batch = take_number(b, hostile, 4)};
    for (int i = 0; i < l->rank; i++)
        l->n[i] = take_number(b, hostile, l->rank == 1 ? 200 : 10);
    for (int side = 0; side < 2; side++) {
        l->embed[side] = take(b, 0, 1) ? l->embeds[side] : NULL;
        l->stride[side] = take_number(b, hostile, 3);
        l->distance[side] = take_number(b, hostile, 254);
        for (int i = 0; l->embed[side] && i < l->rank; i++)
            l->embed[side][i] = take_number(b, hostile, 14);
    }
}

static cufftType take_type(bytes *b) {
    static const cufftType types[] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z,
                                      CUFFT_D2Z, CUFFT_Z2D, 0};
    return types[take(b, 0, 6)];
}

static cufftResult plan_many(bytes *b, cufftHandle handle) {
    const bool only_asks = take(b, 0, 1);
    layout l;
    size_t size;
    take_layout(b, only_asks, &l);
    if (take(b, 0, 1))
        return (only_asks ? cufftGetSizeMany64 : cufftMakePlanMany64)(
            handle, l.rank, l.n, l.embed[0], l.stride[0], l.distance[0], l.embed[1], l.stride[1],
            l.distance[1], take_type(b), l.batch, &size);
    const cudaDataType in = take(b, 0, 15), out = take(b, 0, 15), inside = take(b, 0, 15);
    return (only_asks ? cufftXtGetSizeMany : cufftXtMakePlanMany)(
        handle, l.rank, l.n, l.embed[0], l.stride[0], l.distance[0], in, l.embed[1], l.stride[1],
        l.distance[1], out, l.batch, &size, inside);
}

static void *take_array(bytes *b) {
    static _Alignas(64) double arrays[2][ARRAY_DOUBLES];
    const int choice = take(b, 0, 7);
    return choice == 7 ? NULL : (char *)(arrays[choice % 2] + ARRAY_DOUBLES / 2) + (choice == 6);
}

static cufftResult execute(bytes *b, cufftHandle handle) {
    void *in = take_array(b), *out = take_array(b);
    const int direction = take(b, -1, 2);
    switch (take(b, 0, 6)) {
    case 0: return cufftXtExec(handle, in, out, direction);
    case 1: return cufftExecC2C(handle, in, out, direction);
    case 2: return cufftExecR2C(handle, in, out);
    case 3: return cufftExecC2R(handle, in, out);
    case 4: return cufftExecZ2Z(handle, in, out, direction);
    case 5: return cufftExecD2Z(handle, in, out);
    default: return cufftExecZ2D(handle, in, out);
    }
}

/* Exactly the size that was reported, so that ASan sees any use beyond it. */
static cufftResult give_work_area(slot *s) {
    size_t size;
    cufftResult result = cufftGetSize(s->handle, &size);
    if (result != CUFFT_SUCCESS)
        return result;
    void *work = malloc(size + !size);
    result = cufftSetWorkArea(s->handle, work);
    free(result == CUFFT_SUCCESS ? s->work : work);
    s->work = result == CUFFT_SUCCESS ? work : s->work;
    return result;
}

static cufftResult use(bytes *b, slot *s) {
    const int number = take(b, -1, 254);
    size_t size = 0;
    long long value;
    switch (take(b, 0, 11)) {
    case 0: return cufftMakePlan1d(s->handle, number, take_type(b), 2, &size);
    case 1: return cufftMakePlan3d(s->handle, 2, 3, number, take_type(b), &size);
    case 2: return plan_many(b, s->handle);
    case 3: return cufftSetAutoAllocation(s->handle, number % 2);
    case 4: return cufftSetCompatibilityMode(s->handle, number % 4);
    case 5: return cufftSetPlanPropertyInt64(s->handle, take(b, 0, 3), number % 4);
    case 6: return cufftGetPlanPropertyInt64(s->handle, number % 4, &value);
    case 7: return cufftXtSetWorkAreaPolicy(s->handle, number % 4, &size);
    case 8: return cufftXtClearCallback(s->handle, number % 10);
    case 9: return give_work_area(s);
    default: return execute(b, s->handle);
    }
}

static void destroy(slot *s) {
    require((cufftDestroy(s->handle) == CUFFT_SUCCESS) == s->live, "a handle is destroyed once");
    free(s->work);
    *s = (slot){.handle = s->handle};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bytes b = {data, data + size};
    slot slots[SLOTS] = {{.handle = 0}, {.handle = INT32_MAX}, {.handle = INT32_MIN}};
    while (b.next < b.end) {
        slot *s = &slots[take(&b, 0, SLOTS - 1)];
        const int action = take(&b, 0, 7);
        if (action < 2)
            destroy(s);
        if (action == 0)
            s->live = cufftCreate(&s->handle) == CUFFT_SUCCESS;
        if (action >= 2) {
            const cufftResult result = use(&b, s);
            require(result != CUFFT_INTERNAL_ERROR, "no internal error");
            require(s->live || result != CUFFT_SUCCESS, "a stale handle is refused");
        }
    }
    for (int i = 0; i < SLOTS; i++)
        destroy(&slots[i]);
    return 0;
}

/* Legacy callbacks. On the CPU they are host functions. On a GPU this program holds the front end
 * of libcufft_static.a, with little staging and a sweep that runs on the host, so that the same
 * host functions test all but the kernel. bench/callbacks tests that. */
#include "harness.h"
#include "static/sweep.h"

#include <stdatomic.h>
#include <string.h>

static void copy(void *to, const void *from, size_t bytes) {
    assert_int_equal(wingbeat_copy(WINGBEAT_DEVICE_DEFAULT, to, from, bytes, NULL), WINGBEAT_OK);
    assert_int_equal(wingbeat_synchronize(WINGBEAT_DEVICE_DEFAULT, NULL), WINGBEAT_OK);
}

enum { SHARED_BYTES = 100 };

typedef struct witness {
    double factor;
    atomic_long calls;
} witness;

static double note(void *info, void *shared) {
    witness *w = info;
    w->calls++;
    memset(shared, 0, SHARED_BYTES);
    return w->factor;
}

#define CALLBACKS(T, Real, letter)                                                                 \
    static T scaled##letter(T value, double factor) {                                              \
        Real parts[sizeof(T) / sizeof(Real)];                                                      \
        memcpy(parts, &value, sizeof value);                                                       \
        for (size_t i = 0; i < COUNT(parts); i++)                                                  \
            parts[i] *= (Real)factor;                                                              \
        memcpy(&value, parts, sizeof value);                                                       \
        return value;                                                                              \
    }                                                                                              \
    static T load##letter(void *in, size_t offset, void *info, void *shared) {                     \
        T value;                                                                                   \
        copy(&value, (T *)in + offset, sizeof value);                                              \
        return scaled##letter(value, note(info, shared));                                          \
    }                                                                                              \
    static void store##letter(void *out, size_t offset, T value, void *info, void *shared) {       \
        value = scaled##letter(value, note(info, shared));                                         \
        copy((T *)out + offset, &value, sizeof value);                                             \
    }                                                                                              \
    static void move##letter(const wb_cufft_sweep *s, int64_t k, size_t offset, void *shared) {    \
        T value, *staged = (T *)s->staging + k, *element = (T *)s->data + offset;                  \
        if (s->function && !s->store)                                                              \
            value = ((cufftCallbackLoad##letter)s->function)(s->data, offset, s->info, shared);    \
        else                                                                                       \
            copy(&value, s->store ? staged : element, sizeof value);                               \
        if (s->function && s->store)                                                               \
            ((cufftCallbackStore##letter)s->function)(s->data, offset, value, s->info, shared);    \
        else                                                                                       \
            copy(s->store ? element : staged, &value, sizeof value);                               \
    }

CALLBACKS(cufftComplex, float, C)
CALLBACKS(cufftDoubleComplex, double, Z)
CALLBACKS(cufftReal, float, R)        // NOLINT(bugprone-sizeof-expression): one part
CALLBACKS(cufftDoubleReal, double, D) // NOLINT(bugprone-sizeof-expression)

/* In the order of cufftXtCallbackType. */
static void *functions[] = {loadC, loadZ, loadR, loadD, storeC, storeZ, storeR, storeD};

const char *wb_cufft_launch_sweep(const wb_cufft_sweep *sweep, unsigned shared_bytes,
                                  wingbeat_stream stream) {
    (void)stream;
    char shared[SHARED_BYTES];
    assert_int_equal(shared_bytes, SHARED_BYTES);
    for (int64_t k = 0; k < sweep->count; k++) {
        int64_t offset = sweep->first, rest = k;
        for (int i = sweep->rank - 1; i >= 0; rest /= sweep->lengths[i--])
            offset += rest % sweep->lengths[i] * sweep->strides[i];
        (sweep->real ? (sweep->doubles ? moveD : moveR)
                     : (sweep->doubles ? moveZ : moveC))(sweep, k, (size_t)offset, shared);
    }
    return NULL;
}

/* Sets the load, then the store too, then clears one after the other. Destroys the handle. */
static void try_callbacks(cufftHandle handle, trial t, size_t work_size) {
    witness witnesses[SIDES] = {{.factor = 4}, {.factor = 0.5}};
    const long runs = t.placement == BOTH_PLACEMENTS ? 4 : 2;
    for (int step = 0; step < 4; step++) {
        const int side = step % 2;
        const bool loads = step < 2, stores = step == 1 || step == 2;
        const cufftXtCallbackType type =
            4 * side + 2 * (trial_parts(&t, side) == 1) + (t.precision == WINGBEAT_F64);
        void *info = &witnesses[side];
        assert_success(step < 2 ? cufftXtSetCallback(handle, &functions[type], type, &info)
                                : cufftXtClearCallback(handle, type));
        assert_success(cufftXtSetCallbackSharedSize(handle, type, SHARED_BYTES));
        t.scale = (loads ? 4 : 1) * (stores ? 0.5 : 1);
        assert_true(handle_passes(handle, t, work_size));
        assert_int_equal(atomic_exchange(&witnesses[INPUT].calls, 0),
                         loads * runs * elements_of(&t, INPUT));
        assert_int_equal(atomic_exchange(&witnesses[OUTPUT].calls, 0),
                         stores * runs * elements_of(&t, OUTPUT));
    }
    assert_success(cufftDestroy(handle));
}

TEST(packed_plans) {
    const char *const cases[] = {"c2c f32 16 19 both",  "c2c f64 67 3 both",
                                 "r2c f32 4x6 11 both", "r2c f64 15 9 both",
                                 "c2r f32 30 9 both",   "c2r f64 3x4x5 3 both flags=4"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const trial t = trial_of("%s", cases[i]);
        const cufftHandle handle = new_handle();
        size_t size;
        assert_success(cufftSetAutoAllocation(handle, i % 2));
        assert_success(plan_packed(handle, &t, &size));
        try_callbacks(handle, t, i % 2 ? 0 : size);
    }
}

TEST(strided_plans) {
    cufftHandle h;
    int n[] = {5, 6}, in[] = {0, 7}, out[] = {0, 6};
    assert_success(cufftPlanMany(&h, 2, n, in, 2, 80, out, 9, 1, CUFFT_C2C, 9));
    try_callbacks(h, trial_of("c2c f32 5x6 9 in=80,14,2 out=1,54,9"), 0);
}

TEST(malloc_memory_serves_where_the_device_reaches_it) {
    wingbeat_device_info info = {.size = sizeof info};
    assert_ok(wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT, &info));
    const char *gpus = getenv("STANDIN_GPUS");
    if (gpus || !on_gpu())
        assert_int_equal(info.reaches_pageable, !gpus || strcmp(gpus, "pageable") == 0);
    cufftHandle h;
    cufftComplex host[4] = {{1, 0}}, *device = device_zeros(sizeof host);
    void *doubling = &(witness){.factor = 2};
    copy(device, host, sizeof host);
    assert_success(cufftPlan1d(&h, 4, CUFFT_C2C, 1));
    assert_success(cufftXtSetCallback(h, functions, CUFFT_CB_LD_COMPLEX, &doubling));
    assert_success(cufftXtSetCallbackSharedSize(h, CUFFT_CB_LD_COMPLEX, SHARED_BYTES));
    assert_result(cufftExecC2C(h, device, host, CUFFT_FORWARD),
                  info.reaches_pageable ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED);
    assert_true(host[3].x == (info.reaches_pageable ? 2 : 0));
    device_free(device);
    assert_success(cufftDestroy(h));
}

TEST(refusals) {
    cufftHandle h;
    int n = 64;
    assert_success(cufftPlanMany(&h, 1, &n, &n, 9, 1, &n, 1, n, CUFFT_C2C, 9));
    assert_result(cufftXtSetCallback(h, NULL, CUFFT_CB_LD_COMPLEX, NULL), CUFFT_INVALID_VALUE);
    assert_result(cufftXtSetCallback(h, functions, CUFFT_CB_LD_REAL, NULL), CUFFT_INVALID_TYPE);
    assert_result(cufftXtSetCallback(h, functions, CUFFT_CB_UNDEFINED, NULL), CUFFT_INVALID_TYPE);
    assert_result(cufftXtSetCallbackSharedSize(h, CUFFT_CB_LD_COMPLEX, 16385), CUFFT_ALLOC_FAILED);
    assert_success(cufftXtSetCallback(h, functions, CUFFT_CB_LD_COMPLEX, NULL));
    cufftComplex *data = device_zeros(sizeof *data * 9 * 64);
    assert_result(cufftExecC2C(h, data, data, CUFFT_FORWARD), CUFFT_NOT_SUPPORTED);
    assert_result(cufftExecC2C(h, data, NULL, CUFFT_FORWARD), CUFFT_INVALID_VALUE);
    device_free(data);
    assert_success(cufftDestroy(h));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packed_plans),
        cmocka_unit_test(strided_plans),
        cmocka_unit_test(malloc_memory_serves_where_the_device_reaches_it),
        cmocka_unit_test(refusals),
    };
    return device_is_there() ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
}

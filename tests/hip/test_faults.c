/* Each call to the runtime and to hipRTC fails in turn, and so does each allocation on the host.
 * The failure must be reported, a second try must give the right result, no error may be left for
 * the program to find, and no more may be held at the end than after a run without failures. */
#include "faults/heap.h"
#include "hip/impulses.h"

#include <sys/mman.h>

enum { HOST_MEMORY = 0, UNKNOWN_ERROR = 999, N = 36 };

/* In memory that the attempts share with this process. */
static struct outcome {
    bool happened; /* the failure */
    int reports;
    long blocks;
    standin_resources live;
} * outcome;

static int failure; /* the runtime's result, or HOST_MEMORY */
static long failing;

/* Whether a call is to be tried again. With a runtime that does not start, there is no device. */
static bool failed(wingbeat_status status) {
    if (status == WINGBEAT_OK)
        return false;
    REQUIRE(++outcome->reports == 1);
    REQUIRE(status == (failure == UNKNOWN_ERROR ? WINGBEAT_ERROR_DRIVER : WINGBEAT_ERROR_MEMORY) ||
            strstr(wingbeat_last_error(), "hipGetDeviceCount"));
    return true;
}

#define PERSIST(call)                                                                              \
    while (failed(call))                                                                           \
    continue

static void attempt(void) {
    const wingbeat_device device = WINGBEAT_DEVICE_HIP;
    const wingbeat_problem problem = rows_of(device, &(int64_t){N});
    wingbeat_plan *plan;
    void *data;
    rows host;
    put_impulses(host, N);
    OK(STANDIN(hipSetDevice)(0));
    heap.calls = 0;
    heap.failing = failure == HOST_MEMORY ? failing : 0;
    STANDIN(standin_fail_call)(failure == HOST_MEMORY ? 0 : failing, failure);

    PERSIST(wingbeat_malloc(device, sizeof host, &data));
    PERSIST(wingbeat_copy(device, data, host, sizeof host, NULL));
    PERSIST(wingbeat_plan_create(&problem, &plan));
    PERSIST(wingbeat_execute(plan, &(wingbeat_call){sizeof(wingbeat_call), data, .output = data}));
    wingbeat_plan_destroy(plan);
    PERSIST(wingbeat_copy(device, host, data, sizeof host, NULL));
    PERSIST(wingbeat_synchronize(device, NULL));
    PERSIST(wingbeat_free(device, data));
    REQUIRE(is_flat(host, N));

    outcome->happened =
        STANDIN(standin_fail_call)(0, 0) || (heap.failing && heap.calls >= heap.failing);
    outcome->blocks = heap.blocks;
    outcome->live = STANDIN(standin_live)();
    int mode = CAPTURE_GLOBAL;
    OK(STANDIN(hipGetLastError)());
    OK(STANDIN(hipThreadExchangeStreamCaptureMode)(&mode));
    REQUIRE(mode == CAPTURE_GLOBAL);
}

static struct outcome try_once(void) {
    *outcome = (struct outcome){0};
    const int status = in_a_child(attempt);
    if (status != 0)
        fail_msg("wait status %#x when call %ld fails with %d", status, failing, failure);
    return *outcome;
}

static void fail_each_call(int result) {
    failure = result;
    failing = 0;
    const struct outcome clean = try_once();
    long reports = 0;
    assert_int_equal(clean.reports, 0);
    for (struct outcome o; failing++, (o = try_once()).happened; reports += o.reports)
        if (o.blocks > clean.blocks || memcmp(&o.live, &clean.live, sizeof o.live) != 0)
            fail_msg("something leaks when call %ld fails with %d", failing, result);
    print_message("%ld calls, %ld reports\n", failing - 1, reports);
    assert_true(2 * reports > failing);
}

TEST(each_call_fails) { fail_each_call(UNKNOWN_ERROR); }
TEST(each_allocation_on_the_host_fails) { fail_each_call(HOST_MEMORY); }

int main(void) {
    STANDIN(standin_hip_remember)();
    outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_fails),
        cmocka_unit_test(each_allocation_on_the_host_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

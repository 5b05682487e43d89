/* What a program for cuFFT and the CUDA runtime may do around a transform. It needs a real GPU of
 * sm_90 or later. Each case has a process of its own, since a fault ruins a context. */
#include <cuda.h>
#include <cuda_runtime.h>
#include <cufft.h>

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SKIP = 77, PATIENCE_SECONDS = 30, THREADS = 256 };

static void expect_zero(long result, const char *call, int line) {
    if (result == 0)
        return;
    printf("line %d: %s gave %ld; the runtime's last error is %s\n", line, call, result,
           cudaGetErrorName(cudaGetLastError()));
    exit(1);
}

#define CHECK(call) expect_zero((long)(call), #call, __LINE__)

/* The program does not link the driver, so that it can start and skip where there is none. */
#define SPELL(name) #name
#define DRIVER(name) ((decltype(&name))dlsym(dlopen("libcuda.so.1", RTLD_LAZY), SPELL(name)))

__global__ void put_impulses(cufftComplex *data, int points, int total, float height) {
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < total)
        data[i] = {i % points ? 0 : height, 0};
}

/* It never waits for the launch before it, and begins with what that one writes last. */
__global__ void count_wrong(const cufftComplex *data, int total, float height, int *wrong) {
    const int i = total - 1 - (int)(blockIdx.x * THREADS + threadIdx.x);
    if (i >= 0 && !(hypotf(data[i].x - height, data[i].y) < 1e-3f * height))
        atomicAdd(wrong, 1);
}

struct job {
    cufftHandle plan;
    cudaStream_t stream;
    cufftComplex *input, *output;
    int points, total, *wrong;
    size_t bytes;

    job(int side, int batch) : points(side * side), total(points * batch) {
        int shape[] = {side, side};
        bytes = total * sizeof(cufftComplex);
        CHECK(cudaMalloc(&input, bytes));
        CHECK(cudaMalloc(&output, bytes));
        CHECK(cudaMalloc(&wrong, sizeof *wrong));
        CHECK(cudaMemset(wrong, 0, sizeof *wrong));
        CHECK(cudaDeviceSynchronize());
        CHECK(cufftPlanMany(&plan, 2, shape, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, batch));
        use_new_stream();
    }

    void use_new_stream() {
        CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        CHECK(cufftSetStream(plan, stream));
    }

    void queue(float height, bool careless = false) const {
        cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
        early.val.programmaticStreamSerializationAllowed = 1;
        const unsigned blocks = (total + THREADS - 1) / THREADS;
        const cudaLaunchConfig_t config = {blocks, THREADS, 0, stream, &early, careless};
        put_impulses<<<blocks, THREADS, 0, stream>>>(input, points, total, height);
        CHECK(cufftExecC2C(plan, input, output, CUFFT_FORWARD));
        CHECK(cudaLaunchKernelEx(&config, count_wrong, output, total, height, wrong));
    }

    void finish() const {
        int wrong_points;
        CHECK(cudaStreamSynchronize(stream));
        CHECK(cudaMemcpy(&wrong_points, wrong, sizeof wrong_points, cudaMemcpyDeviceToHost));
        CHECK(wrong_points);
    }

    void begin_capture() const {
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    }

    cudaGraph_t end_capture() const {
        cudaGraph_t graph;
        CHECK(cudaStreamEndCapture(stream, &graph));
        return graph;
    }

    void replay(cudaGraph_t graph) const {
        cudaGraphExec_t executable;
        CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
        for (int run = 0; run < 2; run++)
            CHECK(cudaGraphLaunch(executable, stream));
        finish();
    }
};

static void a_careless_next_kernel_sees_the_result() {
    const int shapes[][2] = {{1024, 1}, {64, 64}, {256, 128}, {512, 32}};
    for (const int *shape : shapes) {
        const job j(shape[0], shape[1]);
        for (int run = 1; run <= 100; run++)
            j.queue((float)run, true);
        j.finish();
    }
}

static void a_graph_has_only_plain_edges() {
    const job j(1024, 1);
    j.begin_capture();
    j.queue(1);
    const cudaGraph_t graph = j.end_capture();
    cudaGraphNode_t from[16], to[16];
    size_t edges = 16;
#if CUDART_VERSION >= 13000
    CHECK(cudaGraphGetEdges(graph, from, to, NULL, &edges));
#else
    CHECK(cudaGraphGetEdges(graph, from, to, &edges));
#endif
    j.replay(graph);
}

static void a_graph_may_allocate_both_arrays() {
    job j(64, 8);
    j.begin_capture();
    CHECK(cudaMallocAsync(&j.input, j.bytes, j.stream));
    CHECK(cudaMallocAsync(&j.output, j.bytes, j.stream));
    j.queue(1);
    CHECK(cudaFreeAsync(j.input, j.stream));
    CHECK(cudaFreeAsync(j.output, j.stream));
    j.replay(j.end_capture());
}

static void a_range_may_be_mapped_after_the_capture() {
    job j(64, 64);
    CUmemAllocationProp kind = {CU_MEM_ALLOCATION_TYPE_PINNED};
    kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    const CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr range;
    CUmemGenericAllocationHandle memory;
    CHECK(DRIVER(cuMemAddressReserve)(&range, j.bytes, 0, 0, 0));
    j.output = (cufftComplex *)range;
    j.begin_capture();
    j.queue(1);
    const cudaGraph_t graph = j.end_capture();
    CHECK(DRIVER(cuMemCreate)(&memory, j.bytes, &kind, 0));
    CHECK(DRIVER(cuMemMap)(range, j.bytes, 0, memory, 0));
    CHECK(DRIVER(cuMemSetAccess)(range, j.bytes, &access, 1));
    j.replay(graph);
}

#if CUDA_VERSION >= 12040
static void a_plan_runs_in_its_green_context_and_after_it() {
    CUdevResource whole, part;
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUcontext context;
    unsigned parts = 1;
    CHECK(DRIVER(cuDeviceGetDevResource)(0, &whole, CU_DEV_RESOURCE_TYPE_SM));
    CHECK(DRIVER(cuDevSmResourceSplitByCount)(&part, &parts, &whole, NULL,
                                              CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, 16));
    CHECK(DRIVER(cuDevResourceGenerateDesc)(&description, &part, 1));
    CHECK(DRIVER(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    CHECK(DRIVER(cuCtxFromGreenCtx)(&context, green));
    CHECK(DRIVER(cuCtxPushCurrent)(context));
    job j(256, 128);
    j.queue(1);
    j.finish();
    CHECK(cudaStreamDestroy(j.stream));
    CHECK(DRIVER(cuCtxPopCurrent)(&context));
    CHECK(DRIVER(cuGreenCtxDestroy)(green));
    j.use_new_stream();
    j.queue(2);
    j.finish();
    CHECK(cufftDestroy(j.plan));
}
#endif

static int run(const char *name, void (*test)()) {
    fflush(stdout);
    if (fork() == 0) {
        int major = 0;
        alarm(PATIENCE_SECONDS);
        setenv("WINGBEAT_LOG", "error", 0);
        if (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) || major < 9)
            exit(SKIP);
        CHECK(cudaFree(NULL));
        test();
        exit(0);
    }
    int status;
    wait(&status);
    if (WIFEXITED(status) && WEXITSTATUS(status) == SKIP)
        exit(SKIP);
    printf("%s: %s\n", status ? "FAILED" : "passed", name);
    return status != 0;
}

#define RUN(test) run(#test, test)

int main() {
    int failures = RUN(a_careless_next_kernel_sees_the_result);
    failures += RUN(a_graph_has_only_plain_edges);
    failures += RUN(a_graph_may_allocate_both_arrays);
    failures += RUN(a_range_may_be_mapped_after_the_capture);
#if CUDA_VERSION >= 12040
    failures += RUN(a_plan_runs_in_its_green_context_and_after_it);
#endif
    return failures;
}

/* usage: mpirun -n PROCESSES test_spread_mp [TRIALS | huge]
 *
 * Tests libcufftMp; `huge` needs 2.3 GiB. A failed check ends all processes, which is why this is
 * no cmocka program: the others would wait for the one that has moved on. */
#include "grid.h"

#include <cufftMp.h>
#include <cufft_result.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define MOST_PROCESSES 64
#define WIDE(array) ((const long long *)(array))
#define BOX(p) WIDE((p).lower), WIDE((p).upper), WIDE((p).strides)

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == CUFFT_SUCCESS)

static MPI_Comm world;
static int me, processes, trials;

static void check(bool holds, const char *text, int line) {
    if (holds)
        return;
    fprintf(stderr, "process %d, line %d: %s\n%s\n", me, line, text, wingbeat_cufft_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort(); /* MPI_Abort only makes its best attempt */
}

static cufftType type_of(const grid *g, int direction) {
    if (!g->real)
        return g->wide ? CUFFT_Z2Z : CUFFT_C2C;
    if (direction == CUFFT_FORWARD)
        return g->wide ? CUFFT_D2Z : CUFFT_R2C;
    return g->wide ? CUFFT_Z2D : CUFFT_C2R;
}

/* With no boxes, the plan has the built-in slabs. */
static cufftResult make_plan(const grid *g, const part *in, const part *out, int direction,
                             cufftHandle *plan) {
    int n[] = {(int)g->shape[0], (int)g->shape[1], (int)g->shape[2]};
    const cufftType type = type_of(g, direction);
    size_t size;
    OK(cufftCreate(plan));
    if (in)
        return cufftMpMakePlanDecomposition(*plan, g->axes, n, BOX(*in), BOX(*out), type, &world,
                                            CUFFT_COMM_MPI, &size);
    if (g->axes == 2)
        return cufftMpMakePlan2d(*plan, n[0], n[1], type, &world, CUFFT_COMM_MPI, &size);
    return cufftMpMakePlan3d(*plan, n[0], n[1], n[2], type, &world, CUFFT_COMM_MPI, &size);
}

/* One descriptor serves both plans, as in GROMACS. */
static void round_trip(const grid *g, const part *in, const part *out, bool custom) {
    const int start = custom ? CUFFT_XT_FORMAT_DISTRIBUTED_INPUT : CUFFT_XT_FORMAT_INPLACE;
    cufftHandle forward, inverse;
    OK(make_plan(g, custom ? in : NULL, out, CUFFT_FORWARD, &forward));
    OK(make_plan(g, custom ? in : NULL, out, CUFFT_INVERSE, &inverse));
    cudaLibXtDesc *data;
    OK(cufftXtMalloc(forward, &data, (cufftXtSubFormat)start));
    void *own = data->descriptor->data[0], *host = malloc(data->descriptor->size[0] + 1);
    part_store(g, SIGNAL, in, host);
    OK(cufftXtMemcpy(forward, data, host, CUFFT_COPY_HOST_TO_DEVICE));
    OK(cufftXtExecDescriptor(forward, data, data, CUFFT_FORWARD));
    CHECK(data->subFormat == start + 1 && part_holds(g, SPECTRUM, out, own));
    OK(cufftXtExecDescriptor(inverse, data, data, CUFFT_INVERSE));
    OK(cufftXtMemcpy(inverse, host, data, CUFFT_COPY_DEVICE_TO_HOST));
    CHECK(data->subFormat == start && part_holds(g, SCALED_SIGNAL, in, host));

    OK(cufftXtSetSubformatDefault(forward, (cufftXtSubFormat)start, (cufftXtSubFormat)(start + 1)));
    part_store(g, SIGNAL, in, own);
    OK(cufftXtExec(forward, own, own, CUFFT_FORWARD));
    CHECK(part_holds(g, SPECTRUM, out, own));
    free(host);
    OK(cufftXtFree(data));
    OK(cufftDestroy(forward));
    OK(cufftDestroy(inverse));
}

static void reshape(const grid *g, const part *in, const part *out, bool old_form) {
    const size_t element = grid_element(g, SIGNAL);
    cufftReshapeHandle handle;
    OK(cufftMpCreateReshape(&handle));
    if (old_form) {
        OK(cufftMpAttachReshapeComm(handle, CUFFT_COMM_MPI, &world));
        OK(cufftMpMakeReshape(handle, element, g->axes, WIDE(in->lower), WIDE(in->upper),
                              WIDE(out->lower), WIDE(out->upper), WIDE(in->strides),
                              WIDE(out->strides)));
    } else {
        OK(cufftMpMakeReshape(handle, element, g->axes, BOX(*in), BOX(*out), &world,
                              CUFFT_COMM_MPI));
    }
    size_t size = 1;
    OK(cufftMpGetReshapeSize(handle, &size));
    void *from, *to;
    wingbeat_malloc(WINGBEAT_DEVICE_DEFAULT, part_bytes(g, SIGNAL, in), &from);
    wingbeat_malloc(WINGBEAT_DEVICE_DEFAULT, part_bytes(g, SIGNAL, out), &to);
    part_store(g, SIGNAL, in, from);
    OK(cufftMpExecReshapeAsync(handle, to, from, NULL, NULL));
    CHECK(size == 0 && part_holds(g, SIGNAL, out, to));
    wingbeat_free(WINGBEAT_DEVICE_DEFAULT, from);
    wingbeat_free(WINGBEAT_DEVICE_DEFAULT, to);
    OK(cufftMpDestroyReshape(handle));
}

/* The processes form two rows if they can. */
static part pencil(const grid *g, content what, int first_axis, int second_axis) {
    const int rows = processes % 2 ? 1 : 2, columns = processes / rows;
    part p = grid_slab(g, what, first_axis, me / columns, rows);
    const part across = grid_slab(g, what, second_axis, me % columns, columns);
    p.lower[second_axis] = across.lower[second_axis];
    p.upper[second_axis] = across.upper[second_axis];
    part_pack(g, &p, what == SIGNAL && g->real ? 2 - g->shape[2] % 2 : 0);
    return p;
}

/* Every third trial has messages of a few elements, and process 0 alone asks for them. */
static void layouts_agree_with_one_machine(void) {
    for (int trial = 0; trial < trials; trial++) {
        rng r = {(uint64_t)(trial * MOST_PROCESSES + processes)};
        grid g = {.axes = 3 - trial / 2 % 2, .real = trial % 2, .wide = rng_one_in(&r, 2)};
        for (int a = 0; a < g.axes; a++)
            g.shape[a] = rng_range(&r, 2, 12);
        grid_fill(&g);
        setenv("WINGBEAT_MESSAGE_BYTES", trial % 3 == 0 && me == 0 ? "72" : "", 1);
        part in[MOST_PROCESSES] = {grid_slab(&g, SIGNAL, 0, me, processes)};
        part out[MOST_PROCESSES] = {grid_slab(&g, SPECTRUM, 1, me, processes)};
        round_trip(&g, in, out, false);
        if (g.axes == 3) {
            in[0] = pencil(&g, SIGNAL, 0, 1);
            out[0] = pencil(&g, SPECTRUM, 1, 2);
            round_trip(&g, in, out, true);
        }
        grid_tile(&g, SIGNAL, &r, processes, in);
        grid_tile(&g, SPECTRUM, &r, processes, out);
        round_trip(&g, &in[me], &out[me], true);
        grid_tile(&g, SIGNAL, &r, processes, out);
        reshape(&g, &in[me], &out[me], trial % 2);
        grid_free(&g);
    }
}

static void check_refused(const grid *g, const part *in, const part *out, cufftResult expected) {
    cufftHandle plan;
    CHECK(make_plan(g, in, out, CUFFT_FORWARD, &plan) == expected);
    OK(cufftDestroy(plan));
}

/* Only the last process is ever at fault. */
static void all_hear_of_a_bad_plan(void) {
    const bool last = me == processes - 1;
    grid g = {2, .shape = {2 * (int64_t)processes, 8}};
    const part good = grid_slab(&g, SIGNAL, 0, me, processes);
    part gap = good, overlap = good;
    gap.upper[0] -= last;
    overlap.lower[0] -= last;
    overlap.upper[0] -= last;
    check_refused(&g, &gap, &good, CUFFT_INVALID_VALUE);
    check_refused(&g, &good, &overlap, CUFFT_INVALID_VALUE);
    if (processes > 1) {
        g.real = last;
        check_refused(&g, NULL, NULL, CUFFT_INVALID_VALUE);
        g.real = false;
        g.shape[1] += last;
        check_refused(&g, NULL, NULL, CUFFT_INVALID_VALUE);
    }
    g.shape[1] *= !last;
    check_refused(&g, NULL, NULL, CUFFT_INVALID_SIZE);

    cufftHandle plan;
    size_t size;
    OK(cufftCreate(&plan));
    CHECK(cufftMpAttachComm(plan, CUFFT_COMM_NCCL, &world) == CUFFT_NOT_SUPPORTED);
    CHECK(strstr(wingbeat_cufft_last_error(), "must be CUFFT_COMM_MPI") != NULL);
    OK(cufftMpAttachComm(plan, CUFFT_COMM_MPI, &world));
    CHECK(cufftGetSize2d(plan, 8, last ? 0 : 8, CUFFT_C2C, &size) == CUFFT_INVALID_SIZE);
    OK(cufftDestroy(plan));
}

static void all_hear_of_a_bad_call(void) {
    const bool last = me == processes - 1;
    const grid g = {2, .shape = {2 * (int64_t)processes, 8}};
    part box = grid_slab(&g, SIGNAL, 0, me, processes);
    cufftHandle plan;
    cudaLibXtDesc *data;
    OK(make_plan(&g, NULL, NULL, CUFFT_FORWARD, &plan));
    OK(cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_INPLACE));
    CHECK(cufftXtExecDescriptor(plan, data, last ? NULL : data, 1) == CUFFT_INVALID_VALUE);
    CHECK(processes == 1 ||
          cufftXtExecDescriptor(plan, data, data, last ? 1 : -1) == CUFFT_INVALID_VALUE);
    void *own = data->descriptor->data[0];
    if (!last)
        OK(cufftXtSetSubformatDefault(plan, CUFFT_XT_FORMAT_INPLACE, CUFFT_XT_FORMAT_INPLACE));
    CHECK(cufftXtExec(plan, own, own, CUFFT_FORWARD) == CUFFT_INTERNAL_ERROR);
    OK(cufftXtSetWorkArea(plan, (void *[]){last ? NULL : own}));
    CHECK(processes == 1 || cufftXtExecDescriptor(plan, data, data, 1) == CUFFT_NO_WORKSPACE);
    OK(cufftXtFree(data));
    OK(cufftDestroy(plan));

    if (last) /* more bytes than an address space has */
        box.strides[0] = INT64_C(1) << 46;
    OK(make_plan(&g, &box, &box, CUFFT_FORWARD, &plan));
    CHECK(cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_DISTRIBUTED_INPUT) == CUFFT_ALLOC_FAILED);
    CHECK(data == NULL);
    OK(cufftDestroy(plan));
}

/* The last process holds all of 4 TiB, and may not even map them. */
static void all_hear_of_a_work_area_that_does_not_fit(void) {
    const bool last = me == processes - 1;
    const grid g = {3, .shape = {8192, 8192, 8192}, .real = true, .wide = true};
    part real = last ? grid_whole(&g, SIGNAL) : (part){0};
    const part modes = last ? grid_whole(&g, SPECTRUM) : (part){0};
    part_pack(&g, &real, 1); /* complex rows do not fit over these, and go to the work area */
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    setrlimit(RLIMIT_AS, &(struct rlimit){INT64_C(1) << 41, limit.rlim_max});
    check_refused(&g, &real, &modes, CUFFT_ALLOC_FAILED);
    setrlimit(RLIMIT_AS, &limit);
}

static void an_intercommunicator_is_refused(void) {
    MPI_Comm half, both;
    MPI_Comm_split(world, me % 2, 0, &half);
    MPI_Intercomm_create(half, 0, world, 1 - me % 2, 0, &both);
    cufftHandle plan;
    OK(cufftCreate(&plan));
    CHECK(cufftMpAttachComm(plan, CUFFT_COMM_MPI, &both) == CUFFT_INVALID_VALUE);
    OK(cufftDestroy(plan));
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

/* The library's calls come here, through MPI's profiling interface. */
static bool failing;
static MPI_Comm failed_on;

static int fail(MPI_Comm comm) {
    failed_on = comm;
    MPI_Comm_call_errhandler(comm, MPI_ERR_INTERN);
    return MPI_ERR_INTERN;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
    return failing ? fail(comm) : PMPI_Comm_dup(comm, newcomm);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    return failing ? fail(comm) : PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

static void a_failed_duplicate_is_an_error_code(void) {
    cufftHandle plan;
    OK(cufftCreate(&plan));
    failing = true;
    CHECK(cufftMpAttachComm(plan, CUFFT_COMM_MPI, &world) == CUFFT_SETUP_FAILED);
    failing = false;
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(world, &handler);
    CHECK(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
    OK(cufftDestroy(plan));
}

static cudaLibXtDesc *make_square(cufftHandle *plan) {
    const grid g = {2, .shape = {processes + 1, processes + 1}};
    cudaLibXtDesc *data;
    OK(make_plan(&g, NULL, NULL, CUFFT_FORWARD, plan));
    OK(cufftXtMalloc(*plan, &data, CUFFT_XT_FORMAT_INPLACE));
    return data;
}

/* A receive that was left would take the first of the two messages that follow. */
static void a_failed_send_leaves_no_receive_behind(void) {
    cufftHandle plan;
    cudaLibXtDesc *data = make_square(&plan);
    failing = true;
    CHECK(cufftXtExecDescriptor(plan, data, data, CUFFT_FORWARD) != CUFFT_SUCCESS);
    failing = false;
    MPI_Barrier(world);
    const int numbers[] = {1, 2};
    MPI_Request sends[2];
    for (int i = 0; i < 2; i++)
        MPI_Isend(&numbers[i], 1, MPI_INT, (me + 1) % processes, 0, failed_on, &sends[i]);
    for (int i = 0, got; i < 2; i++) {
        MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, failed_on, MPI_STATUS_IGNORE);
        CHECK(got == numbers[i]);
    }
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
    OK(cufftXtFree(data));
    OK(cufftDestroy(plan));
}

static void a_plan_outlives_mpi(void) {
    cufftHandle plan;
    cudaLibXtDesc *data = make_square(&plan), *more;
    MPI_Finalize();
    CHECK(cufftXtExecDescriptor(plan, data, data, CUFFT_FORWARD) == CUFFT_INTERNAL_ERROR);
    CHECK(strstr(wingbeat_cufft_last_error(), "finalised") != NULL);
    CHECK(cufftXtMalloc(plan, &more, CUFFT_XT_FORMAT_INPLACE) == CUFFT_INTERNAL_ERROR);
    OK(cufftXtFree(data));
    OK(cufftDestroy(plan));
}

/* Process 0 sends process 1 more than 2^31 elements, in rows of zeros that start with their own
 * number. The zeros are never written, and so take no memory at the sender. */
static void a_huge_piece_arrives(void) {
    enum { ROWS = 32771, ROW = 65537 };
    const part all = {{0}, {ROWS, ROW}, {ROW, 1}}, none = {0};
    const part *in = me == 0 ? &all : &none, *out = me == 1 ? &all : &none;
    unsigned char *data = me < 2 ? calloc(ROWS, ROW) : NULL;
    CHECK(processes > 1 && (data || me > 1));
    for (size_t row = 0; data && row < ROWS; row++)
        memset(data + row * ROW, me ? 255 : (int)(1 + row % 251), me ? ROW : 1);
    cufftReshapeHandle handle;
    OK(cufftMpCreateReshape(&handle));
    OK(cufftMpMakeReshape(handle, 1, 2, BOX(*in), BOX(*out), &world, CUFFT_COMM_MPI));
    OK(cufftMpExecReshapeAsync(handle, data, data, NULL, NULL));
    for (size_t row = 0; data && row < ROWS && me == 1; row++) {
        const unsigned char *at = data + row * ROW;
        CHECK(at[0] == 1 + row % 251 && at[1] == 0 && memcmp(at + 1, at + 2, ROW - 2) == 0);
    }
    OK(cufftMpDestroyReshape(handle));
    free(data);
}

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &me);
    MPI_Comm_size(world, &processes);
    CHECK(processes <= MOST_PROCESSES);
    if (argc > 1 && strcmp(argv[1], "huge") == 0) {
        setenv("WINGBEAT_DEVICE", "cpu", 1);
        a_huge_piece_arrives();
        if (me == 1)
            puts("more than 2^31 elements arrived");
        return MPI_Finalize();
    }
    trials = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 12;
    layouts_agree_with_one_machine();
    all_hear_of_a_bad_plan();
    all_hear_of_a_bad_call();
    all_hear_of_a_work_area_that_does_not_fit();
    a_failed_duplicate_is_an_error_code();
    if (processes > 1) {
        an_intercommunicator_is_refused();
        a_failed_send_leaves_no_receive_behind();
    }
    a_plan_outlives_mpi();
    if (me == 0)
        printf("%d processes passed %d trials\n", processes, trials);
    return 0;
}

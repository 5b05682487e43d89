/* The contenders behind cuFFT's interface: NVIDIA's library, and our drop-in for it. */
#include "contender.h"

#include "commands.h"
#include "symbols.h"

typedef struct interface {
    int (*create)(int *handle);
    int (*set_auto_allocation)(int handle, int automatic);
    int (*make_plan)(int handle, int rank, long long *n, long long *inembed, long long istride,
                     long long idist, int input_type, long long *onembed, long long ostride,
                     long long odist, int output_type, long long batch, size_t *work_size,
                     int execution_type);
    int (*set_work_area)(int handle, void *work);
    int (*exec)(int handle, void *input, void *output, int direction);
    int (*destroy)(int handle);
} interface;

static interface interfaces[2];

typedef struct cufft_plan {
    const interface *cufft;
    int handle, direction;
    void *work; /* as last set */
} cufft_plan;

static interface *interface_of(const contender *who) { return &interfaces[who == &our_drop_in]; }

static bool bind_all(interface *cufft, void *library) {
    return library && WB_BIND(cufft->create, library, "cufftCreate") &&
           WB_BIND(cufft->set_auto_allocation, library, "cufftSetAutoAllocation") &&
           WB_BIND(cufft->make_plan, library, "cufftXtMakePlanMany") &&
           WB_BIND(cufft->set_work_area, library, "cufftSetWorkArea") &&
           WB_BIND(cufft->exec, library, "cufftXtExec") &&
           WB_BIND(cufft->destroy, library, "cufftDestroy");
}

static bool open_cufft(const contender *self, const settings *s) {
    (void)s;
    static const char *const names[] = {"libcufft.so.12", "libcufft.so.11",
                                        "libcufft.so.10", "/usr/local/cuda/lib64/libcufft.so",
                                        "cufft64_12.dll", "cufft64_11.dll"};
    void *library = NULL;
    for (int i = 0; !library && i < COUNT(names); i++)
        library = open_peer(names[i]);
    return bind_all(interface_of(self), library);
}

static bool open_drop_in(const contender *self, const settings *s) {
    (void)s;
    char *path = drop_in_path(WB_WINDOWS ? "cufft64_12.dll" : "libcufft.so.12");
    void *library = wb_library_open(path);
    free(path);
    return bind_all(interface_of(self), library);
}

static bool offers(const fft_case *c) { return c->kind != WINGBEAT_R2R && c->rank <= 3; }

static bool succeeded(int result, const char *call, case_text *why) {
    return result == 0 || case_refuse(why, "%s returned %d", call, result);
}

/* cudaDataType */
static int type_of(wingbeat_precision precision, int parts) {
    static const int types[][2] = {[WINGBEAT_F32] = {0, 4},
                                   [WINGBEAT_F64] = {1, 5},
                                   [WINGBEAT_F16] = {2, 6},
                                   [WINGBEAT_BF16] = {14, 15}};
    return types[precision][parts - 1];
}

static int make_plan(const interface *cufft, int handle, const fft_case *c, size_t *work_bytes) {
    const case_side in = case_input(c), out = case_output(c);
    long long n[3], inembed[3], onembed[3];
    for (int a = 0; a < c->rank; a++)
        n[a] = c->shape[a], inembed[a] = in.embed[a], onembed[a] = out.embed[a];
    /* Null embeds are cuFFT's packed layout, for which it may have faster kernels. */
    const bool strided = c->layout == LAYOUT_COLUMNS || c->layout == LAYOUT_TRANSPOSED;
    const int last = c->rank - 1;
    return cufft->make_plan(handle, c->rank, n, strided ? inembed : NULL, in.strides[last],
                            in.distance, type_of(c->precision, in.parts), strided ? onembed : NULL,
                            out.strides[last], out.distance, type_of(c->precision, out.parts),
                            c->batch, work_bytes, type_of(c->precision, 2));
}

static void *plan(request *r) {
    const interface *cufft = interface_of(r->who);
    int handle;
    if (!succeeded(cufft->create(&handle), "cufftCreate", r->why))
        return NULL;
    if (!succeeded(cufft->set_auto_allocation(handle, 0), "cufftSetAutoAllocation", r->why) ||
        !succeeded(make_plan(cufft, handle, &r->c, &r->work_bytes), "cufftXtMakePlanMany",
                   r->why)) {
        cufft->destroy(handle);
        return NULL;
    }
    cufft_plan *p = must(malloc(sizeof *p));
    const bool inverse = r->inverse || r->c.kind == WINGBEAT_C2R;
    *p = (cufft_plan){cufft, handle, inverse ? 1 : -1, NULL};
    return p;
}

static bool run(void *state, const buffers *b, case_text *why) {
    cufft_plan *p = state;
    if (p->work != b->work &&
        !succeeded(p->cufft->set_work_area(p->handle, b->work), "cufftSetWorkArea", why))
        return false;
    p->work = b->work;
    return succeeded(p->cufft->exec(p->handle, b->input, b->output, p->direction), "cufftXtExec",
                     why);
}

static void destroy(void *state) {
    const cufft_plan *p = state;
    p->cufft->destroy(p->handle);
    free(state);
}

const contender cufft_library = {"cufft", "cuFFT", false, open_cufft, offers, plan, run, destroy};
const contender our_drop_in = {"wingbeat", "Wingbeat", false, open_drop_in,
                               offers,     plan,       run,   destroy};

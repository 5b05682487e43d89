/* The contenders behind cuFFT's interface, which hipFFT's follows: the makers' libraries, and our
 * drop-ins for them. */
#include "contender.h"

#include "commands.h"
#include "symbols.h"

/* cuFFT's handle is an int, and hipFFT's a pointer. Either is passed in one word. */
typedef intptr_t handle_word;

typedef struct interface {
    int (*create)(handle_word *handle);
    int (*set_auto_allocation)(handle_word handle, int automatic);
    int (*make_plan)(handle_word handle, int rank, long long *n, long long *inembed,
                     long long istride, long long idist, int input_type, long long *onembed,
                     long long ostride, long long odist, int output_type, long long batch,
                     size_t *work_size, int execution_type);
    int (*set_work_area)(handle_word handle, void *work);
    int (*exec)(handle_word handle, void *input, void *output, int direction);
    int (*destroy)(handle_word handle);
} interface;

static interface interfaces[2];

typedef struct cufft_plan {
    const interface *cufft;
    handle_word handle;
    int direction;
    void *work; /* as last set */
} cufft_plan;

static interface *interface_of(const contender *who) { return &interfaces[who == &our_drop_in]; }

static void *function_of(wb_library *library, const char *prefix, const char *name) {
    char whole[64];
    snprintf(whole, sizeof whole, "%s%s", prefix, name);
    return wb_library_symbol(library, whole);
}

static bool bind_all(interface *cufft, wb_library *library, const char *prefix) {
#define BIND(member, name) (*(void **)&cufft->member = function_of(library, prefix, name))
    return library && BIND(create, "Create") && BIND(set_auto_allocation, "SetAutoAllocation") &&
           BIND(make_plan, "XtMakePlanMany") && BIND(set_work_area, "SetWorkArea") &&
           BIND(exec, "XtExec") && BIND(destroy, "Destroy");
}

static bool open_cufft(const contender *self, const settings *s) {
    (void)s;
    static const char *const names[] = {"libcufft.so.12", "libcufft.so.11",
                                        "libcufft.so.10", "/usr/local/cuda/lib64/libcufft.so",
                                        "cufft64_12.dll", "cufft64_11.dll"};
    void *library = NULL;
    for (int i = 0; !library && i < COUNT(names); i++)
        library = open_peer(names[i]);
    return bind_all(interface_of(self), library, "cufft");
}

static bool open_hipfft(const contender *self, const settings *s) {
    (void)s;
    char rocm[WB_PATH_BYTES], path[WB_PATH_BYTES + 32];
    snprintf(path, sizeof path, "%s/lib/libhipfft.so.0",
             wb_getenv("ROCM_PATH", rocm, sizeof rocm) ? rocm : "/opt/rocm");
    wb_library *library = open_peer("libhipfft.so.0");
    return bind_all(interface_of(self), library ? library : open_peer(path), "hipfft");
}

static bool open_drop_in(const contender *self, const settings *s) {
    const bool hip = s->rig == &hip_rig;
    char *path = drop_in_path(hip          ? "libhipfft.so.0"
                              : WB_WINDOWS ? "cufft64_12.dll"
                                           : "libcufft.so.12");
    wb_library *library = wb_library_open(path);
    free(path);
    return bind_all(interface_of(self), library, hip ? "hipfft" : "cufft");
}

static bool offers(const fft_case *c) { return c->kind != WINGBEAT_R2R && c->rank <= 3; }

static bool succeeded(int result, const char *call, case_text *why) {
    return result == 0 || case_refuse(why, "%s returned %d", call, result);
}

/* cudaDataType, and hipDataType */
static int type_of(wingbeat_precision precision, int parts) {
    static const int types[][2] = {[WINGBEAT_F32] = {0, 4},
                                   [WINGBEAT_F64] = {1, 5},
                                   [WINGBEAT_F16] = {2, 6},
                                   [WINGBEAT_BF16] = {14, 15}};
    return types[precision][parts - 1];
}

static int make_plan(const interface *cufft, handle_word handle, const fft_case *c,
                     size_t *work_bytes) {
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
    handle_word handle = 0;
    if (!succeeded(cufft->create(&handle), "Create", r->why))
        return NULL;
    if (!succeeded(cufft->set_auto_allocation(handle, 0), "SetAutoAllocation", r->why) ||
        !succeeded(make_plan(cufft, handle, &r->c, &r->work_bytes), "XtMakePlanMany", r->why)) {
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
        !succeeded(p->cufft->set_work_area(p->handle, b->work), "SetWorkArea", why))
        return false;
    p->work = b->work;
    return succeeded(p->cufft->exec(p->handle, b->input, b->output, p->direction), "XtExec", why);
}

static void destroy(void *state) {
    const cufft_plan *p = state;
    p->cufft->destroy(p->handle);
    free(state);
}

const contender cufft_library = {"cufft", "cuFFT", false, open_cufft, offers, plan, run, destroy};
const contender hipfft_library = {"hipfft", "hipFFT", false, open_hipfft,
                                  offers,   plan,     run,   destroy};
const contender our_drop_in = {"wingbeat", "Wingbeat", false, open_drop_in,
                               offers,     plan,       run,   destroy};

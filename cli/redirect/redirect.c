/* An auditor for the dynamic linker (see rtld-audit(7)). When a program asks for a library of
 * cuFFT's, hipFFT's or FFTW's, by any path, and our folder has its counterpart, it gets that. What
 * we cannot serve is left whole to its own library, with a line that says so.
 *
 * The counterpart has the same stem and major version. libcufft.so.11.2.1.3 is served by
 * libcufft.so.11, and so is libcufft-0a1b2c3d.so.11, as Python wheels rename what they bundle. A
 * name without a version gets the newest: in a wheel our link for it is a copy, with state of its
 * own. The dynamic linker holds its lock during each call. */
#include "redirect.h"
#include "object.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct family {
    const char *name, *prefix, *newest;
    const char *why_not; /* the reason for which a request was last left alone */
    bool served, told;
} family;

static family cufft = {.name = "cuFFT", .prefix = "libcufft", .newest = ".12"};
static family hipfft = {.name = "hipFFT", .prefix = "libhipfft", .newest = ".0"};
static family fftw = {.name = "FFTW", .prefix = "libfftw3", .newest = ".3"};

static bool serves_fftw, serves_hipfft;
static const char *served_with_mpi; /* the name of such a library, once one of ours is loaded */

static bool starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Null if there is none. The dynamic linker copies the path. */
static char *counterpart(const family *f, const char *name) {
    static char path[PATH_MAX];
    const char *file = basename(name), *suffix = strstr(file, ".so");
    Dl_info self;
    if (!suffix || !dladdr(path, &self))
        return NULL;
    const int folder_length = (int)(basename(self.dli_fname) - self.dli_fname);
    const int stem_length = (int)strcspn(file, "-.");
    const char *version = suffix[strlen(".so")] ? suffix + strlen(".so") : f->newest;
    const int major_length = 1 + (int)strcspn(version + 1, ".");
    const int length = snprintf(path, sizeof path, "%.*s%.*s.so%.*s", folder_length, self.dli_fname,
                                stem_length, file, major_length, version);
    return length < PATH_MAX && access(path, F_OK) == 0 ? path : NULL;
}

/* ---- What we cannot serve -------------------------------------------------------------------- */

/* The libraries of one MPI have one major version: 12 for MPICH and its kin, 40 for Open MPI.
 * Those with a lower one are a maker's additions. */
static bool is_other_mpi(const char *name) {
    const char *file = basename(name), *suffix = strstr(file, ".so.");
    const bool mpi = starts(file, "libmpi.") || starts(file, "libmpi_") ||
                     starts(file, "libmpich") || starts(file, "libmpifort");
    const long major = mpi && suffix ? strtol(suffix + strlen(".so."), NULL, 10) : 0;
    return MPI_MAJOR > 0 && major >= 12 && major != MPI_MAJOR;
}

static bool is_fftw_mpi(const char *name) {
    return starts(basename(name), "libfftw3_mpi") || starts(basename(name), "libfftw3f_mpi");
}

static bool has_other_mpi(object o) {
    return is_other_mpi(o->l_name) || object_needs(o, is_other_mpi);
}

static bool has_fftw_mpi(object o) { return object_needs(o, is_fftw_mpi); }

static bool calls_nvshmem(object o) {
    return object_imports(o, "nvshmem") && !object_defines(o, "nvshmem_malloc");
}

static bool any_loaded(object o, bool (*test)(object)) {
    while (o->l_prev)
        o = o->l_prev;
    while (o && !test(o))
        o = o->l_next;
    return o;
}

static const char no_mpi[] = "Wingbeat was built without MPI";
static const char other_mpi[] = "the program's MPI is not the one that Wingbeat was built with";

/* NVIDIA's cuFFTMp starts NVSHMEM for the program, and ours does not. */
static const char *why_not_cufft(object asker, const char *name) {
    if (!starts(basename(name), "libcufftMp"))
        return NULL;
    return !counterpart(&cufft, "libcufftMp.so") ? no_mpi
           : any_loaded(asker, has_other_mpi)    ? other_mpi
           : any_loaded(asker, calls_nvshmem)    ? "the program uses NVSHMEM"
                                                 : NULL;
}

static bool is_cuda(const char *name) {
    return starts(name, "libcudart") || starts(name, cufft.prefix);
}

static bool is_hip(const char *name) { return starts(name, "libamdhip64"); }

/* hipFFT's build for CUDA has handles of another size. It calls cuFFT, and is served there. */
static bool is_for_cuda(object o) { return object_needs(o, is_cuda) && !object_needs(o, is_hip); }

static const char *why_not_hipfft(object asker) {
    return !serves_hipfft       ? "'wingbeat run --hipfft' would replace it"
           : is_for_cuda(asker) ? "the program is built for CUDA"
                                : NULL;
}

/* FFTW's MPI library calls the private functions of the others, so we serve all of them or none. */
static const char *why_not_fftw(object asker, const char *name) {
    if (!serves_fftw)
        return "'wingbeat run --fftw' would replace it";
    if (fftw.why_not)
        return fftw.why_not;
    if (!is_fftw_mpi(name) && !any_loaded(asker, has_fftw_mpi))
        return NULL;
    return !counterpart(&fftw, "libfftw3_mpi.so") ? no_mpi
           : any_loaded(asker, has_other_mpi)     ? other_mpi
                                                  : NULL;
}

/* Half of each library would crash, or worse. */
static void stop(const char *library, const char *reason) {
    fprintf(stderr, "wingbeat: cannot serve %s, because %s\n", library, reason);
    _exit(EXIT_OUR_FAULT);
}

/* ---- The dynamic linker's calls -------------------------------------------------------------- */

/* The calls below are the same in every version, and on Arm a loader ignores an older one's. */
EXPORT unsigned la_version(unsigned version) {
    serves_fftw = getenv(FFTW_VARIABLE);
    serves_hipfft = getenv(HIPFFT_VARIABLE);
    return version;
}

static family *family_of(const char *file) {
    return starts(file, cufft.prefix)    ? &cufft
           : starts(file, hipfft.prefix) ? &hipfft
           : starts(file, fftw.prefix)   ? &fftw
                                         : NULL;
}

EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    const char *file = basename(name);
    family *f = family_of(file);
    if (flag != LA_SER_ORIG || !f || (f == &fftw && !strchr("f_-.", file[strlen(f->prefix)])))
        return (char *)name;
    object asker = (object)*cookie; // NOLINT(performance-no-int-to-ptr)
    const char *why_not = f == &cufft    ? why_not_cufft(asker, name)
                          : f == &hipfft ? why_not_hipfft(asker)
                                         : why_not_fftw(asker, name);
    if (why_not && f == &fftw && f->served && is_fftw_mpi(name))
        stop(file, why_not);
    if (why_not && !(f == &fftw && f->served)) {
        f->why_not = why_not;
        return (char *)name;
    }
    char *path = counterpart(f, name);
    if (!path)
        return (char *)name;
    f->served = true;
    if (is_fftw_mpi(name) || starts(file, "libcufftMp"))
        served_with_mpi = f == &cufft ? "cuFFTMp" : "FFTW's MPI interface";
    return path;
}

static bool is_wingbeat(const char *name) { return starts(name, "libwingbeat."); }

static void tell(family *f, object o) {
    if (f->told || !*o->l_name) /* `wingbeat run` has looked at the program itself */
        return;
    f->told = true;
    fprintf(stderr, "wingbeat: left %s alone in %s: %s\n", f->name, o->l_name,
            !starts(basename(o->l_name), f->prefix) ? "it is linked in statically"
            : f->why_not                            ? f->why_not
                                                    : "Wingbeat has no such version");
}

/* The preloaded library comes first in every search, so it would take the calls that have no symbol
 * version: those of a library with cuFFT inside it, and those for cuFFTMp 11. */
static void make_way(object preloaded, bool needed) {
    static object kept;
    static bool hidden;
    kept = preloaded ? preloaded : kept;
    hidden |= needed;
    if (kept && hidden)
        object_hide(kept);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORT unsigned la_objopen(struct link_map *o, Lmid_t space, uintptr_t *cookie) {
    (void)cookie;
    if (space != LM_ID_BASE)
        return 0;
    if (served_with_mpi && has_other_mpi(o))
        stop(served_with_mpi, other_mpi);

    const char *file = basename(o->l_name);
    const bool ours = family_of(file) && object_needs(o, is_wingbeat);
    if (strcmp(file, PRELOADED) == 0) {
        make_way(o, false);
    } else if (object_defines(o, "cufftDestroy") && (!ours || starts(file, "libcufftMp"))) {
        make_way(NULL, true);
        if (!object_defines(o, "wingbeat_cufft_last_error"))
            tell(&cufft, o);
    }
    if (!ours && (serves_hipfft || starts(file, hipfft.prefix)) &&
        object_defines(o, "hipfftDestroy") && !is_for_cuda(o))
        tell(&hipfft, o);
    if (!ours && (serves_fftw || starts(file, fftw.prefix)) &&
        (object_defines(o, "fftw_execute") || object_defines(o, "fftwf_execute")))
        tell(&fftw, o);
    return 0;
}

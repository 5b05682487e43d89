#include "gpu/hip/compiler.h"

#include "base/arith.h"
#include "gpu/hip/disk.h"
#include "gpu/hip/runtime.h"
#include "gpu/print/c.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* It also makes compilations take turns, as rocFFT's do: hipRTC is not known to allow several. */
static wb_mutex lock;

static struct {
    WB_HIPRTC_FUNCTIONS(WB_HIP_MEMBER)
    wb_library *library;
} rtc;

/* ---- Finding the compiler -------------------------------------------------------------------- */

/* One of ROCm's libraries, of the runtime's release: a copy that is loaded, or else one beside the
 * runtime, with this version or with none. */
static wb_library *open_sibling(const char *name, int version) {
    char folder[WB_PATH_BYTES], path[WB_PATH_BYTES + 64];
    wb_library *library = wb_library_like(name, &(wb_library_watch){0});
    if (library || !wb_library_folder(wb_hip.library, folder))
        return library;
    snprintf(path, sizeof path, "%s/%s.%d", folder, name, version);
    if ((library = wb_library_open(path)))
        return library;
    *strrchr(path, '.') = '\0';
    return wb_library_open(path);
}

static wingbeat_status open_compiler(void) {
    if (rtc.library)
        return WINGBEAT_OK;
    wb_library *library = open_sibling("libhiprtc.so", wb_hip_major());
    if (!library)
        library = wb_hip.library; /* ROCm 6 has a copy there too */
    bool whole = true;
#define BIND(name, parameters) whole &= WB_BIND(rtc.name, library, #name);
    WB_HIPRTC_FUNCTIONS(BIND)
    if (!whole)
        return wb_fail(
            WINGBEAT_ERROR_DEPENDENCY,
            "plans for an AMD GPU need libhiprtc.so.%d, which is not beside libamdhip64.so",
            wb_hip_major());
    rtc.library = library;
    return WINGBEAT_OK;
}

/* hipRTC crashes on a target that its compiler does not know, so that is asked first. Its names end
 * in the target, as in "amdgcn-amd-amdhsa--gfx90a". */
static wingbeat_status check_target(const char *target) {
    struct {
        WB_COMGR_FUNCTIONS(WB_HIP_MEMBER)
    } comgr;
    wb_library *library =
        wb_library_symbol(rtc.library, "amd_comgr_get_isa_count")
            ? rtc.library
            : open_sibling("libamd_comgr.so", wb_hip_version() < 60400000 ? 2 : 3);
    size_t count = 0;
    bool whole = library != NULL;
#define BIND_COMGR(name, parameters) whole = whole && WB_BIND(comgr.name, library, #name);
    WB_COMGR_FUNCTIONS(BIND_COMGR)
    if (!whole || comgr.amd_comgr_get_isa_count(&count) != 0)
        return wb_fail(
            WINGBEAT_ERROR_DEPENDENCY,
            "plans for an AMD GPU need libamd_comgr.so, which is not beside libamdhip64.so");
    for (size_t i = 0; i < count; i++) {
        const char *name = NULL, *last;
        if (comgr.amd_comgr_get_isa_name(i, &name) == 0 && (last = strrchr(name, '-')) &&
            strcmp(last + 1, target) == 0)
            return WINGBEAT_OK;
    }
    return wb_fail(WINGBEAT_ERROR_DEVICE,
                   "the GPU is a %s, which the hipRTC of this ROCm does not know: update ROCm",
                   target);
}

/* ---- Compiling ------------------------------------------------------------------------------- */

static wingbeat_status rtc_status(int result, const char *name) {
    if (result == 0)
        return WINGBEAT_OK;
    return wb_fail(result == WB_HIPRTC_ERROR_OUT_OF_MEMORY ? WINGBEAT_ERROR_MEMORY
                                                           : WINGBEAT_ERROR_DRIVER,
                   "%s failed with hipRTC error %d", name, result);
}

#define RTC(name, ...) rtc_status(rtc.name(__VA_ARGS__), #name)

static wingbeat_status take_code(void *program, void **code, size_t *bytes) {
    WB_TRY(RTC(hiprtcGetCodeSize, program, bytes));
    if (!(*code = wb_allocate(1, *bytes)))
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a kernel's code");
    return RTC(hiprtcGetCode, program, *code);
}

static wingbeat_status explain_failure(void *program, int result) {
    size_t bytes = 0;
    char *log = rtc.hiprtcGetProgramLogSize(program, &bytes) == 0 && bytes > 1
                    ? wb_allocate(1, bytes + 1)
                    : NULL;
    const wingbeat_status status =
        log && rtc.hiprtcGetProgramLog(program, log) == 0
            ? wb_fail(WINGBEAT_ERROR_INTERNAL, "hipRTC refused a kernel: %s", log)
            : rtc_status(result, "hiprtcCompileProgram");
    free(log);
    return status;
}

static wingbeat_status compile_with(const char *const *options, int count, const char *text,
                                    void **code, size_t *bytes) {
    void *program;
    WB_TRY(RTC(hiprtcCreateProgram, &program, text, "wingbeat.hip", 0, NULL, NULL));
    const int result = rtc.hiprtcCompileProgram(program, count, options);
    const wingbeat_status status =
        result == 0 ? take_code(program, code, bytes) : explain_failure(program, result);
    rtc.hiprtcDestroyProgram(&program);
    return status;
}

/* The dialect's last option only saves time, and not every release knows it. */
static wingbeat_status compile(const char *target, const char *text, void **code, size_t *bytes) {
    static bool last_is_unknown;
    WB_TRY(open_compiler());
    WB_TRY(check_target(target));
    char for_target[64];
    snprintf(for_target, sizeof for_target, "--offload-arch=%s", target);
    const char *options[1 + WB_COUNT(wb_hip_dialect.options)] = {for_target};
    memcpy(options + 1, wb_hip_dialect.options, sizeof wb_hip_dialect.options);
    const int last = wb_hip_dialect.option_count;
    if (!last_is_unknown) {
        const wingbeat_status status = compile_with(options, last + 1, text, code, bytes);
        if (status != WINGBEAT_ERROR_INTERNAL || !strstr(wingbeat_last_error(), options[last]))
            return status;
        last_is_unknown = true;
    }
    return compile_with(options, last, text, code, bytes);
}

/* The compiler is known by the runtime's version, down to its build, and by where that lies. */
static wb_digest key_of(const char *target, const char *text) {
    char folder[WB_PATH_BYTES];
    wb_digest key = {0};
    wb_digest_word(&key, (uint64_t)wb_hip_version());
    if (wb_library_folder(wb_hip.library, folder))
        wb_digest_bytes(&key, folder, strlen(folder));
    for (int i = 0; i < wb_hip_dialect.option_count; i++)
        wb_digest_bytes(&key, wb_hip_dialect.options[i], strlen(wb_hip_dialect.options[i]));
    wb_digest_bytes(&key, target, strlen(target));
    wb_digest_bytes(&key, text, strlen(text));
    return key;
}

wingbeat_status wb_hip_compile(int architecture, const char *text, void **code) {
    char target[16];
    snprintf(target, sizeof target, "gfx%x", architecture);
    const wb_digest key = key_of(target, text);
    if ((*code = wb_disk_read(key)))
        return WINGBEAT_OK;
    size_t bytes = 0;
    wb_lock(&lock);
    const wingbeat_status status = compile(target, text, code, &bytes);
    if (status == WINGBEAT_OK)
        wb_disk_write(key, *code, bytes);
    wb_unlock(&lock);
    return status;
}

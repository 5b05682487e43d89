/* A process must hold one copy of the runtime, since each has its own memory and streams. PyTorch's
 * wheels bring theirs, under a name with no version, so one that is loaded comes before any other.
 *
 * ROCm 5 cannot run our kernels, but it is opened all the same. Its GPUs must not be taken for
 * none, nor their memory for the host's. */
#include "gpu/hip/runtime.h"

#include "backend/backend.h"
#include "base/arith.h"

#include <stdio.h>

#define LIBRARY "libamdhip64.so"
#define OLDEST_MAJOR 6

wb_hip_runtime wb_hip;

static wb_mutex lock;
static bool searched, is_whole;
static atomic_bool is_the_programs;
static atomic_int version;

/* ---- Opening --------------------------------------------------------------------------------- */

static bool is_open(void) { return atomic_load_explicit(&wb_hip.open, memory_order_acquire); }

static wb_library *search(void) {
    static const char *const endings[] = {".7", ".6", ".5", ""};
    char rocm[WB_PATH_BYTES - 32], path[WB_PATH_BYTES];
    const bool is_set = wb_getenv("ROCM_PATH", rocm, sizeof rocm) && *rocm;
    wb_library *library = NULL;
    for (int i = 0; !library && i < WB_COUNT(endings); i++) {
        snprintf(path, sizeof path, LIBRARY "%s", endings[i]);
        if ((library = wb_library_open(path)))
            break;
        snprintf(path, sizeof path, "%s/lib/" LIBRARY "%s", is_set ? rocm : "/opt/rocm",
                 endings[i]);
        library = wb_library_open(path);
    }
    return library;
}

static void bind_all(wb_library *library) {
    bool whole = WB_BIND(wb_hip.hipGetErrorString, library, "hipGetErrorString");
#define BIND(name, parameters) whole &= WB_BIND(wb_hip.name, library, #name);
    WB_HIP_OLD_FUNCTIONS(BIND)
    if (!whole)
        return;
    WB_HIP_6_FUNCTIONS(BIND)
    is_whole = whole;
    wb_hip.library = library;
    atomic_store_explicit(&wb_hip.open, true, memory_order_release);
    wb_some_driver_is_open = true;
}

/* A process with no runtime takes no lock, which a fork could leave held. */
static bool open_runtime(bool may_load) {
    static wb_library_watch watch;
    wb_library *library = is_open() ? NULL : wb_library_like(LIBRARY, &watch);
    if (is_open() || (!library && !may_load))
        return is_open();
    wb_lock(&lock);
    if (!is_open()) {
        is_the_programs = library != NULL;
        if (!library && !searched)
            library = search();
        searched = true;
        if (library)
            bind_all(library);
    }
    wb_unlock(&lock);
    return is_open();
}

bool wb_hip_is_loaded(void) { return open_runtime(false) && is_the_programs; }

/* ---- Starting -------------------------------------------------------------------------------- */

/* HIP cannot be asked this, but the layer beneath it can. */
static bool has_started(void) {
    static _Atomic(void *) question;
    static wb_library_watch watch;
    if (!question)
        question = wb_library_symbol(wb_hip.library, "hsa_system_get_info");
    wb_library *beneath = question ? NULL : wb_library_like("libhsa-runtime64.so", &watch);
    if (beneath)
        question = wb_library_symbol(beneath, "hsa_system_get_info");
    int (*ask)(int attribute, void *value);
    uint16_t major;
    return (*(void **)&ask = question) &&
           ask(WB_HSA_SYSTEM_INFO_VERSION_MAJOR, &major) != WB_HSA_ERROR_NOT_INITIALIZED;
}

int wb_hip_version(void) {
    int found = version;
    if (!found && wb_hip.hipRuntimeGetVersion(&found) == WB_HIP_SUCCESS)
        version = found;
    return found;
}

bool wb_hip_is_running(void) { return is_open() && (version || has_started()); }

int wb_hip_hush(int pending, int result) {
    if (result != WB_HIP_SUCCESS && pending == WB_HIP_SUCCESS)
        wb_hip.hipGetLastError();
    return result;
}

wingbeat_status wb_hip_status(int result, const char *name) {
    if (wb_hip_hush(WB_HIP_SUCCESS, result) == WB_HIP_SUCCESS)
        return WINGBEAT_OK;
    const char *text = wb_hip.hipGetErrorString(result);
    return wb_fail(result == WB_HIP_ERROR_OUT_OF_MEMORY ? WINGBEAT_ERROR_MEMORY
                                                        : WINGBEAT_ERROR_DRIVER,
                   "%s failed with HIP error %d: %s", name, result, text ? text : "unknown");
}

int wb_hip_count(void) {
    int count = 0, result;
    return open_runtime(true) && WB_HIP_ASK(result, hipGetDeviceCount, &count) == WB_HIP_SUCCESS
               ? count
               : 0;
}

wingbeat_status wb_hip_choose(int *ordinal) {
    int count;
    if (!open_runtime(true))
        return wb_fail(WINGBEAT_ERROR_DEVICE,
                       "there is no AMD GPU: " LIBRARY " was not found. Set ROCM_PATH to ROCm's "
                       "folder, if it is installed");
    if (WB_HIP(hipGetDeviceCount, &count) != WINGBEAT_OK)
        return wb_fail(WINGBEAT_ERROR_DEVICE, "there is no AMD GPU: %s", wingbeat_last_error());
    if (wb_hip_major() < OLDEST_MAJOR || !is_whole)
        return wb_fail(WINGBEAT_ERROR_DEVICE,
                       "the HIP runtime is that of ROCm %d.%d, but Wingbeat needs ROCm 6 or 7: "
                       "update it, or set WINGBEAT_DEVICE=cpu",
                       wb_hip_major(), wb_hip_version() / 100000 % 100);
    if (*ordinal == WB_CURRENT_DEVICE)
        WB_TRY(WB_HIP(hipGetDevice, ordinal));
    if (*ordinal >= count)
        return wb_fail(WINGBEAT_ERROR_DEVICE, "device is AMD GPU %d, but the runtime shows %d",
                       *ordinal, count);
    return WINGBEAT_OK;
}

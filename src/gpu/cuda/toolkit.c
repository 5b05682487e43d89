/* A library that the program has loaded comes first, as it matches the compiler of the callbacks.
 * Next comes one from the same toolkit as a loaded library. That is how Python's wheels are found,
 * which are on no search path: NVIDIA's cuFFT lies among them, and we do not. */
#include "gpu/cuda/toolkit.h"

#include "base/arith.h"
#include "os/os.h"

#include <stdio.h>

#define OLDEST_MAJOR 12
#define NAME_BYTES 48

typedef enum place { LOADED, BESIDE_LOADED, ON_SEARCH_PATH, PLACES } place;

typedef struct component {
    const char *file;  /* a format for its major version */
    const char *wheel; /* CUDA 13's wheels share one folder. CUDA 12's have one each. */
} component;

enum { NVRTC, NVJITLINK };

#ifdef _WIN32
#define LIBRARY_FOLDER "bin"
static const component components[] = {[NVRTC] = {"nvrtc64_%d0_0.dll", "cuda_nvrtc"},
                                       [NVJITLINK] = {"nvJitLink_%d0_0.dll", "nvjitlink"},
                                       {"cudart64_%d.dll", NULL}};
#else
#define LIBRARY_FOLDER "lib"
static const component components[] = {[NVRTC] = {"libnvrtc.so.%d", "cuda_nvrtc"},
                                       [NVJITLINK] = {"libnvJitLink.so.%d", "nvjitlink"},
                                       {"libcudart.so.%d", NULL}};
#endif

static wb_library *open_beside(const char *loaded, const char *name, const char *wheel) {
    char path[WB_PATH_BYTES + 2 * NAME_BYTES], folder[WB_PATH_BYTES];
    wb_library *companion = wb_library_if_loaded(loaded);
    if (!companion || !wb_library_folder(companion, folder))
        return NULL;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    wb_library *library = wb_library_open(path);
    snprintf(path, sizeof path, "%s/../../%s/" LIBRARY_FOLDER "/%s", folder, wheel, name);
    return library ? library : wb_library_open(path);
}

static wb_library *open_library(int wanted, int major, place where) {
    char names[WB_COUNT(components)][NAME_BYTES];
    for (int i = 0; i < WB_COUNT(components); i++)
        snprintf(names[i], NAME_BYTES, components[i].file, major);
    if (where != BESIDE_LOADED)
        return (where == LOADED ? wb_library_if_loaded : wb_library_open)(names[wanted]);
    wb_library *library = NULL;
    for (int i = 0; !library && i < WB_COUNT(components); i++)
        library = open_beside(names[i], names[wanted], components[wanted].wheel);
    return library;
}

/* Every release of one major version keeps the names of that version's first. */
static void *versioned_function(wb_library *library, const char *name, int major) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "__nvJitLink%s_%d_0", name, major);
    return wb_library_symbol(library, symbol);
}

static bool read_nvjitlink(wb_nvjitlink *linker, wb_library *library, int major) {
    if (!library)
        return false;
#define FIND(name, parameters) *(void **)&linker->name = versioned_function(library, #name, major);
    WB_NVJITLINK_FUNCTIONS(FIND)
#undef FIND
    linker->major = major;
    return linker->Create != NULL;
}

static bool read_nvrtc(wb_nvrtc *compiler, wb_library *library) {
    if (!library)
        return false;
#define FIND(name, parameters)                                                                     \
    *(void **)&compiler->name = wb_library_symbol(library, "nvrtc" #name);
    WB_NVRTC_FUNCTIONS(FIND)
#undef FIND
    return compiler->GetLTOIR != NULL;
}

bool wb_open_nvjitlink(wb_nvjitlink *linker, int driver_major) {
    for (place where = 0; where < PLACES; where++)
        for (int major = driver_major; major >= OLDEST_MAJOR; major--)
            if (read_nvjitlink(linker, open_library(NVJITLINK, major, where), major))
                return true;
    return false;
}

bool wb_open_nvrtc(wb_nvrtc *compiler, int major) {
    for (place where = 0; where < PLACES; where++)
        if (read_nvrtc(compiler, open_library(NVRTC, major, where)))
            return true;
    return false;
}

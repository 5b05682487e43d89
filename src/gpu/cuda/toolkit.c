/* A library that the program has loaded comes first, as it matches the compiler of the callbacks.
 * Next comes one from the same toolkit as a loaded library. That is how Python's wheels are found,
 * which are on no search path: NVIDIA's cuFFT lies among them, and we do not. */
#include "gpu/cuda/toolkit.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#define OLDEST_MAJOR 12
#define FLAGS (RTLD_NOW | RTLD_NODELETE)

typedef enum place { LOADED, BESIDE_LOADED, ON_SEARCH_PATH, PLACES } place;

/* CUDA 13's wheels share one folder. CUDA 12's have one each, named `wheel`. */
static void *open_beside(const char *loaded_stem, const char *name, const char *wheel, int major) {
    char path[PATH_MAX + 64], folder[PATH_MAX];
    snprintf(path, sizeof path, "lib%s.so.%d", loaded_stem, major);
    void *loaded = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!loaded)
        return NULL;
    const bool found = dlinfo(loaded, RTLD_DI_ORIGIN, folder) == 0;
    dlclose(loaded);
    if (!found)
        return NULL;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    void *library = dlopen(path, FLAGS);
    snprintf(path, sizeof path, "%s/../../%s/lib/%s", folder, wheel, name);
    return library ? library : dlopen(path, FLAGS);
}

/* What is opened stays loaded, so nothing closes it. */
static void *open_library(const char *stem, const char *wheel, int major, place where) {
    static const char *const companions[] = {"nvrtc", "nvJitLink", "cudart"};
    char name[32];
    snprintf(name, sizeof name, "lib%s.so.%d", stem, major);
    if (where != BESIDE_LOADED)
        return dlopen(name, where == LOADED ? FLAGS | RTLD_NOLOAD : FLAGS);
    void *library = NULL;
    for (size_t i = 0; !library && i < sizeof companions / sizeof *companions; i++)
        library = open_beside(companions[i], name, wheel, major);
    return library;
}

/* Every release of one major version keeps the names of that version's first. */
static void *versioned_function(void *library, const char *name, int major) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "__nvJitLink%s_%d_0", name, major);
    return dlsym(library, symbol);
}

static bool read_nvjitlink(wb_nvjitlink *linker, void *library, int major) {
    if (!library)
        return false;
#define FIND(name, parameters) *(void **)&linker->name = versioned_function(library, #name, major);
    WB_NVJITLINK_FUNCTIONS(FIND)
#undef FIND
    linker->major = major;
    return linker->Create != NULL;
}

static bool read_nvrtc(wb_nvrtc *compiler, void *library) {
    if (!library)
        return false;
#define FIND(name, parameters) *(void **)&compiler->name = dlsym(library, "nvrtc" #name);
    WB_NVRTC_FUNCTIONS(FIND)
#undef FIND
    return compiler->GetLTOIR != NULL;
}

bool wb_open_nvjitlink(wb_nvjitlink *linker, int driver_major) {
    for (place where = 0; where < PLACES; where++)
        for (int major = driver_major; major >= OLDEST_MAJOR; major--)
            if (read_nvjitlink(linker, open_library("nvJitLink", "nvjitlink", major, where), major))
                return true;
    return false;
}

bool wb_open_nvrtc(wb_nvrtc *compiler, int major) {
    for (place where = 0; where < PLACES; where++)
        if (read_nvrtc(compiler, open_library("nvrtc", "cuda_nvrtc", major, where)))
            return true;
    return false;
}

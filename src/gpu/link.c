#include "gpu/link.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OLDEST_MAJOR 12
#define FATBIN_MAGIC 0xBA55ED50u

enum { INPUT_PTX = 2, INPUT_LTOIR = 3, INPUT_FATBIN = 4 };

/* Each returns 0 for success. */
#define FUNCTIONS(X)                                                                               \
    X(Create, (void **job, uint32_t count, const char *const *options))                            \
    X(Destroy, (void **job))                                                                       \
    X(AddData, (void *job, int type, const void *data, size_t bytes, const char *name))            \
    X(Complete, (void *job))                                                                       \
    X(GetLinkedCubinSize, (void *job, size_t *bytes))                                              \
    X(GetLinkedCubin, (void *job, void *cubin))                                                    \
    X(GetErrorLogSize, (void *job, size_t *bytes))                                                 \
    X(GetErrorLog, (void *job, char *log))

typedef struct linker {
#define MEMBER(name, parameters) int(*name) parameters;
    FUNCTIONS(MEMBER)
#undef MEMBER
    void *job;
} linker;

/* Every release of one major version keeps the names of that version's first. */
static void *find_function(void *library, const char *name, int major) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "__nvJitLink%s_%d_0", name, major);
    return dlsym(library, symbol);
}

static bool open_version(linker *l, int major, int flags) {
    char name[32];
    snprintf(name, sizeof name, "libnvJitLink.so.%d", major);
    void *library = dlopen(name, RTLD_NOW | RTLD_NODELETE | flags);
    if (!library)
        return false;
    bool whole = true;
#define FIND(name, parameters)                                                                     \
    whole &= (*(void **)&l->name = find_function(library, #name, major)) != NULL;
    FUNCTIONS(FIND)
#undef FIND
    dlclose(library);
    return whole;
}

/* One that the program has loaded comes first, as it matches the compiler of the callbacks. The
 * driver cannot load what a later major version than its own has linked. */
static wingbeat_status open_linker(linker *l, int driver_major) {
    const int flags[] = {RTLD_NOLOAD, 0};
    for (int i = 0; i < 2; i++)
        for (int major = driver_major; major >= OLDEST_MAJOR; major--)
            if (open_version(l, major, flags[i]))
                return WINGBEAT_OK;
    return wb_fail(WINGBEAT_ERROR_DEPENDENCY,
                   "callbacks on a GPU need libnvJitLink.so.%d from the CUDA toolkit, which was "
                   "not found: add its folder to LD_LIBRARY_PATH",
                   driver_major);
}

/* Adds the linker's own words to `what`. */
static wingbeat_status check(const linker *l, int result, const char *what) {
    if (result == 0)
        return WINGBEAT_OK;
    size_t bytes = 0;
    char *log = l->job && l->GetErrorLogSize(l->job, &bytes) == 0 ? calloc(bytes + 1, 1) : NULL;
    if (log && bytes)
        l->GetErrorLog(l->job, log);
    wb_fail(WINGBEAT_ERROR_LINK, "%s (nvJitLink error %d) %s", what, result, log ? log : "");
    free(log);
    return WINGBEAT_ERROR_LINK;
}

static wingbeat_status add_callback(const linker *l, const wingbeat_callback *callback) {
    struct {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t body_bytes;
    } header;
    if (callback->image_bytes < sizeof header)
        return wb_fail(WINGBEAT_ERROR_LINK, "the image of callback %s has only %zu bytes",
                       callback->symbol, callback->image_bytes);
    memcpy(&header, callback->image, sizeof header);
    const bool fatbin = header.magic == FATBIN_MAGIC;
    /* The linker trusts a fatbin's header over the size that it is given. */
    if (fatbin && (header.header_bytes > callback->image_bytes ||
                   header.body_bytes > callback->image_bytes - header.header_bytes))
        return wb_fail(WINGBEAT_ERROR_LINK, "the fatbin of callback %s is cut short at %zu bytes",
                       callback->symbol, callback->image_bytes);
    return check(l,
                 l->AddData(l->job, fatbin ? INPUT_FATBIN : INPUT_LTOIR, callback->image,
                            callback->image_bytes, callback->symbol),
                 "a callback's image is not LTO-IR that this nvJitLink reads");
}

static bool same_image(const wingbeat_callback *a, const wingbeat_callback *b) {
    return a && a->image_bytes == b->image_bytes && !memcmp(a->image, b->image, b->image_bytes);
}

static wingbeat_status run(const linker *l, const char *ptx, const wingbeat_callback *load,
                           const wingbeat_callback *store, void **image) {
    WB_TRY(check(l, l->AddData(l->job, INPUT_PTX, ptx, strlen(ptx) + 1, "wingbeat"),
                 "the kernel was refused"));
    if (load)
        WB_TRY(add_callback(l, load));
    if (store && !same_image(load, store))
        WB_TRY(add_callback(l, store));
    WB_TRY(check(l, l->Complete(l->job),
                 "the callbacks did not link: check that each image defines its symbol"));
    size_t bytes;
    WB_TRY(check(l, l->GetLinkedCubinSize(l->job, &bytes), "the link gave no kernel"));
    *image = malloc(bytes);
    if (!*image)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a linked kernel");
    return check(l, l->GetLinkedCubin(l->job, *image), "the link gave no kernel");
}

wingbeat_status wb_link(int architecture, int driver_version, const char *ptx,
                        const wingbeat_callback *load, const wingbeat_callback *store,
                        void **image) {
    *image = NULL;
    linker l = {0};
    WB_TRY(open_linker(&l, driver_version / 1000));
    char target[32];
    snprintf(target, sizeof target, "-arch=sm_%d", architecture);
    const char *const options[] = {"-lto", target};
    wingbeat_status status = check(&l, l.Create(&l.job, 2, options), "the GPU is not supported");
    if (status == WINGBEAT_OK)
        status = run(&l, ptx, load, store, image);
    if (l.job)
        l.Destroy(&l.job);
    if (status != WINGBEAT_OK) {
        free(*image);
        *image = NULL;
    }
    return status;
}

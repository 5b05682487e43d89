/* Modules, and launches within HIP's limits. */
#include "inside.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NO_BINARY_FOR_GPU = 209, MAX_ARGUMENT_BYTES = 4096 };

/* A module is its own function. */
typedef struct module {
    kernel as_kernel; /* which is all that the queue knows of it */
    struct module *next;
    const context *context;
    void *library;
    thread_function *run_thread;
    unsigned threads, argument_bytes;
} module;

static module *modules;

static int load(void **handle, const code_header *code) {
    BEGIN(NEEDS_CONTEXT);
    TRY(check_unsafe_call());
    if (strcmp(code->magic, CODE_MAGIC) != 0 ||
        strcmp(code->target, devices[current_context()->device].model->key) != 0)
        return complain(NO_BINARY_FOR_GPU, "the code is not for this GPU");
    char path[256];
    const int file = make_temporary(path);
    const bool written = write(file, code + 1, code->bytes) == (ssize_t)code->bytes;
    close(file);
    module m = {.next = modules, .context = current_context()};
    m.library = written ? dlopen(path, RTLD_NOW) : NULL;
    unlink(path);
    if (!m.library)
        return complain(NO_BINARY_FOR_GPU, "the code does not load: %s", dlerror());
    *(void **)&m.run_thread = dlsym(m.library, "run_thread");
    m.threads = *(const unsigned *)dlsym(m.library, "block_threads");
    m.argument_bytes = *(const unsigned *)dlsym(m.library, "argument_bytes");
    *handle = modules = memcpy(malloc(sizeof m), &m, sizeof m);
    counts.compilations++;
    live.modules++;
    return SUCCESS;
}

static module **link_to(const void *handle) {
    module **link = &modules;
    while (*link && *link != handle)
        link = &(*link)->next;
    return link;
}

static void destroy(module **link) {
    module *m = *link;
    *link = m->next;
    dlclose(m->library);
    free(m);
    live.modules--;
}

static int unload(void *handle) {
    BEGIN(NEEDS_CONTEXT | NEVER_FAILED);
    TRY(check_unsafe_call());
    drain(NULL);
    if (!*link_to(handle))
        return complain(INVALID_HANDLE, "%p is unloaded, but is no module", handle);
    destroy(link_to(handle));
    return SUCCESS;
}

void destroy_modules(const context *c) {
    for (module **link = &modules; *link;)
        if ((*link)->context == c)
            destroy(link);
        else
            link = &(*link)->next;
}

static int get_function(void **function, void *handle, const char *name) {
    BEGIN(NEEDS_CONTEXT);
    *function = handle;
    return strcmp(name, "wingbeat_fft") ? NOT_FOUND : SUCCESS;
}

int hipModuleLoadData(void **handle, const void *image) { return API(load(handle, image)); }
int hipModuleUnload(void *handle) { return API(unload(handle)); }

int hipModuleGetFunction(void **function, void *handle, const char *name) {
    return API(get_function(function, handle, name));
}

/* ---- Launches -------------------------------------------------------------------------------- */

static int queue_launch(const module *m, unsigned blocks, unsigned threads, void *on,
                        const void *arguments) {
    BEGIN(NEEDS_CONTEXT);
    if (!*link_to(m) || m->context != current_context())
        return complain(INVALID_HANDLE, "a kernel is launched on a GPU that does not hold it");
    if (threads != m->threads || threads > 1024 || blocks == 0 ||
        (uint64_t)blocks * threads > UINT32_MAX || m->argument_bytes > MAX_ARGUMENT_BYTES)
        return complain(INVALID_VALUE, "%u blocks of %u threads, for a kernel of %u", blocks,
                        threads, m->threads);
    return submit(on,
                  (task){.kind = TASK_LAUNCH,
                         .bytes = m->argument_bytes,
                         .owned = memcpy(malloc(m->argument_bytes), arguments, m->argument_bytes),
                         .launch = {&m->as_kernel, m->context, blocks, .threads = threads}});
}

int hipModuleLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                          unsigned block_x, unsigned block_y, unsigned block_z,
                          unsigned shared_bytes, void *on, void **parameters, void **extra) {
    if (extra || shared_bytes || grid_y * grid_z * block_y * block_z != 1)
        return end_call(
            complain(INVALID_VALUE, "the stand-in has one dimension, and only fixed tiles"));
    return API(queue_launch(function, grid_x, block_x, on, parameters[0]));
}

bool run_launch_task(const task *t) {
    const module *m = *link_to(t->launch.kernel);
    if (!m)
        return complain(false, "a graph launches a kernel that has been unloaded");
    launch l = t->launch;
    l.parameters = t->owned;
    char message[256];
    counts.launches++;
    return run_grid(&l, m->run_thread, message, sizeof message) || complain(false, "%s", message);
}

/* No launch here overlaps another. */
void settle_launches(void) {}

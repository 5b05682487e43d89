/* Modules, and launches within the device's limits. */
#include "driver.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 1024, REGISTERS = 65536, PLAIN_SHARED_BYTES = 48 * 1024, MAX_CALLBACKS = 64 };

typedef struct module {
    struct module *next;
    const context *context;
    int number;
    program program;
} module;

static module *modules;

static struct {
    char symbol[NAME_BYTES];
    host_function *function;
} callbacks[MAX_CALLBACKS];

void standin_define(const char *symbol, standin_callback *function) {
    LOCK();
    int i = 0;
    while (i < MAX_CALLBACKS - 1 && callbacks[i].function &&
           strcmp(callbacks[i].symbol, symbol) != 0)
        i++;
    snprintf(callbacks[i].symbol, NAME_BYTES, "%s", symbol);
    callbacks[i].function = function;
}

host_function *find_callback(const char *symbol) {
    LOCK();
    for (int i = 0; i < MAX_CALLBACKS; i++)
        if (!strcmp(callbacks[i].symbol, symbol))
            return callbacks[i].function;
    return NULL;
}

/* ---- Modules --------------------------------------------------------------------------------- */

static const wb_cuda_sheet *current_sheet(void) {
    return &devices[current_context()->device].model->sheet;
}

static int architecture(void) { return 10 * current_sheet()->major + current_sheet()->minor; }

static void dump(int number, const char *ptx) {
    const char *folder = getenv("STANDIN_DUMP");
    if (!folder)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%04d.ptx", folder, number);
    FILE *file = fopen(path, "w");
    if (!file) {
        complain(SUCCESS, "cannot write %s", path);
        return;
    }
    fputs(ptx, file);
    fclose(file);
}

static int compile(module *m, const char *ptx, char *log, size_t log_bytes) {
    if (program_parse(&m->program, ptx, log, log_bytes)) {
        if (m->program.architecture <= architecture())
            return SUCCESS;
        snprintf(log, log_bytes, "sm_%d is later than the device", m->program.architecture);
    }
    program_free(&m->program);
    return complain(INVALID_PTX, "module %d: %s", m->number, log);
}

int cuModuleLoadDataEx(void **handle, const void *image, unsigned count, int *options,
                       void **values) {
    static int loaded;
    BEGIN(NEEDS_CONTEXT);
    TRY(check_unsafe_call());
    char own_log[NAME_BYTES], *log = own_log;
    size_t log_bytes = sizeof own_log;
    for (unsigned i = 0; i < count; i++)
        if (options[i] == WB_CU_JIT_ERROR_LOG_BUFFER)
            log = values[i];
        else if (options[i] == WB_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
            log_bytes = (uintptr_t)values[i];
    module m = {.next = modules, .context = current_context(), .number = ++loaded};
    dump(m.number, image);
    TRY(compile(&m, image, log, log_bytes));
    for (kernel *k = m.program.kernels; k; k = k->next)
        k->allowed_shared_bytes = PLAIN_SHARED_BYTES - k->fixed_shared_bytes;
    *handle = modules = memcpy(malloc(sizeof m), &m, sizeof m);
    counts.compilations++;
    live.modules++;
    return SUCCESS;
}

int cuModuleLoadData(void **handle, const void *image) {
    return cuModuleLoadDataEx(handle, image, 0, NULL, NULL);
}

/* The driver's linker takes one text, which stands for the image until it is loaded. */
int cuLinkCreate_v2(unsigned count, int *options, void **values, void **link) {
    (void)count, (void)options, (void)values;
    BEGIN(NEEDS_CONTEXT);
    *link = calloc(1, sizeof(char *));
    return SUCCESS;
}

int cuLinkAddData_v2(void *link, int type, void *data, size_t bytes, const char *name,
                     unsigned count, int *options, void **values) {
    (void)count, (void)options, (void)values;
    BEGIN(NEEDS_CONTEXT);
    char **text = link;
    if (type != WB_CU_JIT_INPUT_PTX || *text || !bytes || ((char *)data)[bytes - 1])
        return complain(INVALID_VALUE, "%s is not the one PTX text, with its final null", name);
    *text = strdup(data);
    return SUCCESS;
}

int cuLinkComplete(void *link, void **image, size_t *bytes) {
    BEGIN(NEEDS_CONTEXT);
    *image = *(char **)link;
    *bytes = strlen(*image) + 1;
    return SUCCESS;
}

int cuLinkDestroy(void *link) {
    free(*(char **)link);
    free(link);
    return SUCCESS;
}

static void destroy(module **link) {
    module *m = *link;
    *link = m->next;
    program_free(&m->program);
    free(m);
    live.modules--;
}

int cuModuleUnload(void *handle) {
    BEGIN(NEEDS_CONTEXT | NEVER_FAILED);
    TRY(check_unsafe_call());
    drain(NULL);
    for (module **link = &modules; *link; link = &(*link)->next)
        if (*link == handle && (*link)->context == current_context()) {
            destroy(link);
            return SUCCESS;
        }
    return complain(INVALID_HANDLE, "%p is unloaded, but is no module of this context", handle);
}

void destroy_modules(const context *c) {
    for (module **link = &modules; *link;)
        if ((*link)->context == c)
            destroy(link);
        else
            link = &(*link)->next;
}

int cuModuleGetFunction(void **function, void *handle, const char *name) {
    BEGIN(NEEDS_CONTEXT);
    for (kernel *k = ((module *)handle)->program.kernels; k; k = k->next)
        if (!strcmp(k->name, name)) {
            *function = k;
            return SUCCESS;
        }
    return NOT_FOUND;
}

int cuFuncGetAttribute(int *value, int attribute, void *function) {
    BEGIN(NEEDS_CONTEXT);
    *value = ((kernel *)function)->fixed_shared_bytes;
    return attribute == WB_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? SUCCESS : INVALID_VALUE;
}

int cuFuncSetAttribute(void *function, int attribute, int value) {
    BEGIN(NEEDS_CONTEXT);
    kernel *k = function;
    if (attribute == WB_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return value >= -1 && value <= 100 ? SUCCESS : INVALID_VALUE;
    if (attribute != WB_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
        value + k->fixed_shared_bytes > current_sheet()->block_shared_bytes)
        return INVALID_VALUE;
    k->allowed_shared_bytes = value;
    return SUCCESS;
}

/* ---- Launches -------------------------------------------------------------------------------- */

static const module *find_module(const kernel *wanted) {
    for (const module *m = modules; m; m = m->next)
        for (const kernel *k = m->program.kernels; k; k = k->next)
            if (k == wanted)
                return m;
    return NULL;
}

static int check_limits(const launch *l) {
    const kernel *k = l->kernel;
    const module *m = find_module(k);
    if (!m || m->context != l->context)
        return complain(INVALID_HANDLE, "a kernel is launched outside its context");
    const unsigned most =
        k->max_threads && k->max_threads < MAX_THREADS ? k->max_threads : MAX_THREADS;
    if (l->blocks == 0 || l->blocks > INT_MAX || l->threads == 0 || l->threads > most)
        return complain(INVALID_VALUE, "module %d: %u blocks of %u threads, of at most %u",
                        m->number, l->blocks, l->threads, most);
    if (l->blocks % l->cluster_size)
        return complain(INVALID_CLUSTER_SIZE, "module %d: %u blocks in clusters of %u", m->number,
                        l->blocks, l->cluster_size);
    if (l->shared_bytes > (unsigned)k->allowed_shared_bytes)
        return complain(INVALID_VALUE, "module %d: %u bytes of shared memory, of at most %d",
                        m->number, l->shared_bytes, k->allowed_shared_bytes);
    if ((l->threads + WARP - 1) / WARP * WARP * ((k->max_registers + 7) / 8 * 8) > REGISTERS)
        return complain(LAUNCH_OUT_OF_RESOURCES, "module %d: %u threads of %d registers", m->number,
                        l->threads, k->max_registers);
    if (l->early && architecture() < 90)
        return complain(INVALID_VALUE, "module %d: an early launch needs sm_90", m->number);
    return SUCCESS;
}

static int apply_attribute(const wb_cu_launch_attribute *attribute, launch *l) {
    const unsigned *cluster = attribute->value.cluster;
    if (attribute->id == WB_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
        l->early = attribute->value.flag;
    else if (attribute->id != WB_CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        return complain(INVALID_VALUE, "launch attribute %d", attribute->id);
    else if (architecture() < 90 || l->cluster_size > 1 || cluster[0] - 1 >= MAX_CLUSTER ||
             cluster[1] != 1 || cluster[2] != 1)
        return complain(INVALID_CLUSTER_SIZE, "a launch asks for clusters of %u", cluster[0]);
    else
        l->cluster_size = cluster[0];
    return SUCCESS;
}

int cuLaunchKernelEx(const wb_cu_launch *config, void *function, void **parameters, void **extra) {
    BEGIN(NEEDS_CONTEXT);
    if (extra || config->grid[1] * config->grid[2] * config->block[1] * config->block[2] != 1)
        return complain(INVALID_VALUE, "the stand-in launches in one dimension only");
    const kernel *k = function;
    task t = {.kind = TASK_LAUNCH,
              .launch = {.kernel = k,
                         .context = current_context(),
                         .blocks = config->grid[0],
                         .threads = config->block[0],
                         .shared_bytes = config->shared_bytes,
                         .cluster_size = k->cluster_size}};
    for (unsigned i = 0; i < config->attribute_count; i++)
        TRY(apply_attribute(&config->attributes[i], &t.launch));
    TRY(check_limits(&t.launch));
    t.bytes = (size_t)k->parameter_bytes + 1;
    t.owned = calloc(t.bytes, 1);
    for (int i = 0; i < k->parameter_count; i++)
        memcpy((char *)t.owned + k->parameter_offset[i], parameters[i],
               (size_t)k->parameter_size[i]);
    return submit(config->stream, t);
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   void *on, void **parameters, void **extra) {
    const wb_cu_launch config = {.grid = {grid_x, grid_y, grid_z},
                                 .block = {block_x, block_y, block_z},
                                 .shared_bytes = shared_bytes,
                                 .stream = on};
    return cuLaunchKernelEx(&config, function, parameters, extra);
}

bool run_launch_task(const task *t) {
    const module *m = find_module(t->launch.kernel);
    if (!m)
        return complain(false, "a graph launches a kernel that has been unloaded");
    launch l = t->launch;
    l.parameters = t->owned;
    const standin_counts before = counts;
    char message[1024];
    counts.launches++;
    if (!run_launch(&l, &counts, message, sizeof message))
        return complain(false, "module %d: %s", m->number, message);
    if (getenv("STANDIN_TRACE"))
        fprintf(stderr,
                "stand-in: module %d, %u blocks of %u threads, %u bytes shared: %" PRId64
                " instructions, sectors %" PRId64 " read %" PRId64 " written, %" PRId64
                " shared accesses with %" PRId64 " conflicts\n",
                m->number, l.blocks, l.threads, l.shared_bytes,
                counts.instructions - before.instructions,
                counts.sectors.read - before.sectors.read,
                counts.sectors.written - before.sectors.written,
                counts.shared_accesses - before.shared_accesses,
                counts.bank_conflicts - before.bank_conflicts);
    return true;
}

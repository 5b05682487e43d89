/* A stand-in for nvJitLink. It cannot run LTO-IR, so it passes the kernel's PTX through, once it
 * has seen that each function which this declares has been given to standin_define. */
#include "ptx/program.h"
#include "standin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_INPUT = 3, INTERNAL = 6, INPUT_PTX = 2, INPUT_LTOIR = 3, MAGIC_BYTES = 4 };

typedef struct job {
    char *ptx;
    char log[2 * NAME_BYTES];
} job;

#define EXPORT(name, ...)                                                                          \
    __attribute__((visibility("default"))) int __nvJitLink##name##_13_0(__VA_ARGS__);              \
    int __nvJitLink##name##_13_0(__VA_ARGS__)

EXPORT(Create, job **j, uint32_t count, const char *const *options) {
    *j = calloc(1, sizeof **j);
    return count == 3 && !strcmp(options[2], "-lto") ? 0 : INVALID_INPUT;
}

EXPORT(Destroy, job **j) {
    free((*j)->ptx);
    free(*j);
    *j = NULL;
    return 0;
}

EXPORT(AddData, job *j, int type, const void *data, size_t bytes, const char *name) {
    if (type == INPUT_PTX)
        j->ptx = strndup(data, bytes);
    else if (type == INPUT_LTOIR && memcmp(data, STANDIN_IMAGE, MAGIC_BYTES) != 0) {
        snprintf(j->log, sizeof j->log, "bad input: %s", name);
        return INVALID_INPUT;
    }
    return 0;
}

EXPORT(Complete, job *j) {
    program p;
    const bool linked = program_parse(&p, j->ptx, j->log, sizeof j->log);
    program_free(&p);
    return linked ? 0 : INTERNAL;
}

EXPORT(GetLinkedCubinSize, job *j, size_t *bytes) {
    *bytes = strlen(j->ptx) + 1;
    return 0;
}

EXPORT(GetLinkedCubin, job *j, void *cubin) {
    memcpy(cubin, j->ptx, strlen(j->ptx) + 1);
    return 0;
}

EXPORT(GetErrorLogSize, job *j, size_t *bytes) {
    *bytes = strlen(j->log) + 1;
    return 0;
}

EXPORT(GetErrorLog, job *j, char *log) {
    memcpy(log, j->log, strlen(j->log) + 1);
    return 0;
}

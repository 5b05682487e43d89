#include "api/backends.h"

#include "base/arith.h"
#include "base/environment.h"
#include "base/word.h"
#include "cpu/backend.h"
#include "gpu/cuda/backend.h"
#include "gpu/hip/backend.h"

#include <stdio.h>
#include <string.h>

/* One line for each maker of GPUs. WINGBEAT_DEVICE_GPU(i) counts through them in this order. */
static const struct maker {
    const wb_backend *backend;
    wingbeat_device current; /* the value that means its calling thread's device */
    wingbeat_device first;   /* of those that follow its own numbers, if it has any */
    bool on_request;         /* it is the default only in a program that has loaded its driver */
} makers[] = {
    {&wb_cuda_maker.backend, WINGBEAT_DEVICE_CUDA, .first = 0, .on_request = false},
    /* Many processors have an AMD GPU inside, which a program that never asked is better off
       without. */
    {&wb_hip_maker.backend, WINGBEAT_DEVICE_HIP, WINGBEAT_DEVICE_HIP_GPU(0), .on_request = true},
};

#define MOST_ORDINALS 128
#define END (makers + WB_COUNT(makers))

/* ---- Devices --------------------------------------------------------------------------------- */

/* The values of WINGBEAT_DEVICE. They end with a name for each of `makers`, in its order. */
#define SETTINGS "auto|cpu|gpu|cuda|hip"
enum { AUTO, CPU, ANY_GPU, FIRST_MAKER };

int wingbeat_gpu_count(void) {
    int count = 0;
    for (const struct maker *m = makers; m < END; m++)
        count += m->backend->count();
    return count;
}

static wingbeat_status read_default(wingbeat_device *device) {
    int setting = AUTO;
    WB_TRY(wb_environment_choice("WINGBEAT_DEVICE", SETTINGS, &setting));
    *device =
        setting <= CPU ? WINGBEAT_DEVICE_CPU : makers[wb_max(setting - FIRST_MAKER, 0)].current;
    for (const struct maker *m = makers; m < END && (setting == AUTO || setting == ANY_GPU); m++) {
        const bool wanted = setting == ANY_GPU || !m->on_request || m->backend->is_loaded();
        if (wanted && m->backend->count() > 0) {
            *device = m->current;
            break;
        }
    }
    return WINGBEAT_OK;
}

/* A number past the last GPU is left to the last maker that has one, or else the first, to refuse.
 */
static void find_gpu(int number, const wb_backend **backend, int *ordinal) {
    *backend = makers->backend;
    *ordinal = number;
    for (const struct maker *m = makers; m < END && number >= 0; m++) {
        const int count = m->backend->count();
        if (count > 0) {
            *backend = m->backend;
            *ordinal = number;
        }
        number -= count;
    }
}

wingbeat_status wb_choose_backend(wingbeat_device given, const wb_backend **backend, int *ordinal) {
    if (given == WINGBEAT_DEVICE_DEFAULT)
        WB_TRY(read_default(&given));
    *backend = &wb_cpu_backend;
    *ordinal = WB_CURRENT_DEVICE;
    if (given == WINGBEAT_DEVICE_CPU)
        return WINGBEAT_OK;
    if (given >= WINGBEAT_DEVICE_GPU(0)) {
        find_gpu(given - WINGBEAT_DEVICE_GPU(0), backend, ordinal);
        return WINGBEAT_OK;
    }
    for (const struct maker *m = makers; m < END; m++) {
        *backend = m->backend;
        if (given == m->current)
            return WINGBEAT_OK;
        if (m->first && given >= m->first && given < m->first + MOST_ORDINALS) {
            *ordinal = given - m->first;
            return WINGBEAT_OK;
        }
    }
    return wb_fail(WINGBEAT_ERROR_DEVICE, "device is %d, which is no WINGBEAT_DEVICE_ value",
                   given);
}

wingbeat_device wb_device_name(const wb_backend *backend, int ordinal) {
    if (backend == &wb_cpu_backend)
        return WINGBEAT_DEVICE_CPU;
    for (const struct maker *m = makers; m->backend != backend; m++)
        ordinal += m->backend->count();
    return WINGBEAT_DEVICE_GPU(ordinal);
}

/* ---- Memory ---------------------------------------------------------------------------------- */

void wb_notice_drivers(void) {
    for (const struct maker *m = makers; m < END; m++)
        m->backend->is_loaded();
}

wingbeat_location wb_locate(const void *pointer, const wb_backend **owner) {
    for (const struct maker *m = makers; m < END; m++) {
        const wingbeat_location location = m->backend->locate(pointer);
        *owner = m->backend;
        if (location != WINGBEAT_LOCATION_HOST)
            return location;
    }
    *owner = NULL;
    return WINGBEAT_LOCATION_HOST;
}

bool wb_cpu_is_imposed(void) {
    return wb_choice_of(wb_environment_word("WINGBEAT_DEVICE").text, SETTINGS) == CPU;
}

/* A program that chose the CPU and names no stream wants it to work beside the GPU. But where the
 * environment put the CPU in a GPU's place, a null stream is the default one. */
wingbeat_status wb_await_access(const void *pointer, wingbeat_stream stream) {
    if (!stream && !wb_cpu_is_imposed())
        return WINGBEAT_OK;
    for (const struct maker *m = makers; m < END; m++)
        WB_TRY(m->backend->await_access(pointer, stream));
    return WINGBEAT_OK;
}

/* ---- Named machines -------------------------------------------------------------------------- */

wingbeat_status wb_named_machine(const char *name, struct wb_machine *machine,
                                 const wb_backend **backend) {
    char known[256] = "";
    for (const struct maker *m = makers; m < END; m++) {
        const int number = wb_choice_of(name, m->backend->machines);
        *backend = m->backend;
        if (number >= 0) {
            m->backend->describe_machine(number, machine);
            return WINGBEAT_OK;
        }
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "|%s", m->backend->machines);
    }
    return wb_fail(WINGBEAT_ERROR_ARGUMENT, "machine is \"%.64s\", but must be one of %s", name,
                   known + 1);
}

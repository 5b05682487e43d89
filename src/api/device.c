/* The public calls on devices and their memory. */
#include "api/device.h"

#include "api/argument.h"
#include "api/backends.h"
#include "base/log.h"

#include <inttypes.h>
#include <string.h>

/* From here up, a device is the number of one context. */
#define FIRST_BOUND_DEVICE (1 << 30)

/* ---- Devices --------------------------------------------------------------------------------- */

static wb_mutex bound_lock;
static wb_device *bound_devices;

/* The CPU's value never changes, and a forked child must find it whatever other threads held. */
wingbeat_device wb_bind_device(wb_device *device) {
    if (!device->backend->streams)
        return device->bound;
    wb_lock(&bound_lock);
    if (!device->bound) {
        device->bound = bound_devices ? bound_devices->bound + 1 : FIRST_BOUND_DEVICE;
        device->next_bound = bound_devices;
        bound_devices = device;
    }
    wb_unlock(&bound_lock);
    return device->bound;
}

static wingbeat_status find_bound(wingbeat_device given, wb_device **device) {
    wb_lock(&bound_lock);
    for (*device = bound_devices; *device && (*device)->bound != given;)
        *device = (*device)->next_bound;
    wb_unlock(&bound_lock);
    return *device ? WINGBEAT_OK
                   : wb_fail(WINGBEAT_ERROR_DEVICE, "device is %d, which was never bound", given);
}

wingbeat_status wb_find_device(wingbeat_device given, wb_device **device) {
    if (given >= FIRST_BOUND_DEVICE)
        return find_bound(given, device);
    const wb_backend *backend;
    int ordinal;
    WB_TRY(wb_choose_backend(given, &backend, &ordinal));
    return backend->find(ordinal, device);
}

static wingbeat_status query(wingbeat_device given, wingbeat_device_info *info) {
    WB_TRY(wb_check_struct(info, "info"));
    wb_device which, *device = &which;
    WB_TRY(given >= FIRST_BOUND_DEVICE ? find_bound(given, &device)
                                       : wb_choose_backend(given, &which.backend, &which.ordinal));
    int ordinal = device->ordinal;
    wingbeat_device_info found = {.size = info->size,
                                  .reaches_pageable = !device->backend->streams};
    WB_TRY(device->backend->query(&ordinal, &found));
    found.device = wb_device_name(device->backend, ordinal);
    memset(info, 0, found.size);
    memcpy(info, &found, found.size < sizeof found ? found.size : sizeof found);
    return WINGBEAT_OK;
}

static wingbeat_status bind_device(wingbeat_device given, wingbeat_device *bound) {
    WB_TRY(wb_check_not_null(bound, "bound"));
    wb_device *device;
    WB_TRY(wb_find_device(given, &device));
    *bound = wb_bind_device(device);
    return WINGBEAT_OK;
}

/* ---- Memory ---------------------------------------------------------------------------------- */

/* A graph's own allocations, and ranges that are reserved now and mapped later, are no driver's
 * until the graph runs. Unlike pageable memory, the host cannot read them either. */
static bool may_be_mapped_later(const void *pointer) {
    return wb_some_driver_is_open && pointer && !wb_is_readable(pointer);
}

wingbeat_location wingbeat_locate(const void *pointer) {
    const wb_backend *owner;
    wb_notice_drivers();
    const wingbeat_location location = wb_locate(pointer, &owner);
    return !owner && may_be_mapped_later(pointer) ? WINGBEAT_LOCATION_DEVICE : location;
}

static wingbeat_status check_location(const wb_device *device, const void *pointer,
                                      const char *name) {
    const wb_backend *owner;
    const wingbeat_location location = wb_locate(pointer, &owner);
    if (owner == device->backend ||
        (device->reaches_pageable && location != WINGBEAT_LOCATION_DEVICE))
        return WINGBEAT_OK;
    return wb_fail(WINGBEAT_ERROR_LOCATION, "%s is %s memory, which the %s cannot reach", name,
                   owner ? owner->name : "pageable host", device->backend->name);
}

wingbeat_status wb_reach(wb_device *device, const void *pointer, wingbeat_stream stream,
                         const char *name) {
    const wb_backend *backend = device->backend;
    if (!backend->streams) {
        WB_TRY(check_location(device, pointer, name));
        return wb_await_access(pointer, stream);
    }
    if (backend->locate(pointer) != WINGBEAT_LOCATION_HOST)
        return WINGBEAT_OK;
    wb_stream_identity identity;
    WB_TRY(backend->streams->identify(device, stream, false, &identity));
    return identity.graph && may_be_mapped_later(pointer) ? WINGBEAT_OK
                                                          : check_location(device, pointer, name);
}

static wingbeat_status allocate(wingbeat_device given, size_t bytes, void **pointer) {
    WB_TRY(wb_check_not_null(pointer, "pointer"));
    *pointer = NULL;
    wb_device *device;
    WB_TRY(wb_find_device(given, &device));
    return bytes ? device->backend->memory->allocate(device, bytes, pointer) : WINGBEAT_OK;
}

static wingbeat_status release(wingbeat_device given, void *pointer) {
    if (!pointer)
        return WINGBEAT_OK;
    wb_device *device;
    WB_TRY(wb_find_device(given, &device));
    if (!device->backend->is_alive(device))
        return WINGBEAT_OK;
    WB_TRY(check_location(device, pointer, "pointer"));
    device->backend->memory->release(device, pointer);
    return WINGBEAT_OK;
}

/* A device with streams has its driver copy, which reaches all memory. */
static wingbeat_status copy(wingbeat_device given, void *to, const void *from, size_t bytes,
                            wingbeat_stream stream) {
    wb_device *device;
    WB_TRY(wb_find_device(given, &device));
    if (bytes == 0)
        return WINGBEAT_OK;
    WB_TRY(wb_check_not_null(to, "to"));
    WB_TRY(wb_check_not_null(from, "from"));
    if (!device->backend->streams) {
        wb_notice_drivers();
        WB_TRY(wb_reach(device, to, stream, "to"));
        WB_TRY(wb_reach(device, from, stream, "from"));
    }
    return device->backend->memory->copy(device, to, from, bytes, stream);
}

static wingbeat_status synchronize(wingbeat_device given, wingbeat_stream stream) {
    wb_device *device;
    WB_TRY(wb_find_device(given, &device));
    return wb_wait(device, stream);
}

/* ---- The public calls ------------------------------------------------------------------------ */

wingbeat_status wingbeat_device_query(wingbeat_device device, wingbeat_device_info *info) {
    const wingbeat_status status = query(device, info);
    WB_TRACE("wingbeat_device_query(device %d) = %s", device, wingbeat_status_name(status));
    return status;
}

wingbeat_status wingbeat_device_bind(wingbeat_device device, wingbeat_device *bound) {
    const wingbeat_status status = bind_device(device, bound);
    WB_TRACE("wingbeat_device_bind(device %d) = %s, device %d", device,
             wingbeat_status_name(status), status == WINGBEAT_OK ? *bound : 0);
    return status;
}

wingbeat_status wingbeat_malloc(wingbeat_device device, size_t bytes, void **pointer) {
    const wingbeat_status status = allocate(device, bytes, pointer);
    WB_TRACE("wingbeat_malloc(device %d, bytes %zu) = %s, %p", device, bytes,
             wingbeat_status_name(status), pointer ? *pointer : NULL);
    return status;
}

wingbeat_status wingbeat_free(wingbeat_device device, void *pointer) {
    const uintptr_t address = (uintptr_t)pointer;
    const wingbeat_status status = release(device, pointer);
    WB_TRACE("wingbeat_free(device %d, pointer %#" PRIxPTR ") = %s", device, address,
             wingbeat_status_name(status));
    return status;
}

wingbeat_status wingbeat_copy(wingbeat_device device, void *to, const void *from, size_t bytes,
                              wingbeat_stream stream) {
    const wingbeat_status status = copy(device, to, from, bytes, stream);
    WB_TRACE("wingbeat_copy(device %d, to %p, from %p, bytes %zu, stream %p) = %s", device, to,
             from, bytes, stream, wingbeat_status_name(status));
    return status;
}

wingbeat_status wingbeat_synchronize(wingbeat_device device, wingbeat_stream stream) {
    const wingbeat_status status = synchronize(device, stream);
    WB_TRACE("wingbeat_synchronize(device %d, stream %p) = %s", device, stream,
             wingbeat_status_name(status));
    return status;
}

/* The list of back ends, and what is found by asking each in turn. */
#ifndef WB_API_BACKENDS_H
#define WB_API_BACKENDS_H

#include "backend/backend.h"

/* The back end and the ordinal that a caller's device means, unless it is a bound one. */
wingbeat_status wb_choose_backend(wingbeat_device given, const wb_backend **backend, int *ordinal);

/* WINGBEAT_DEVICE_CPU or WINGBEAT_DEVICE_GPU(i). */
wingbeat_device wb_device_name(const wb_backend *backend, int ordinal);

/* Opens the drivers that the program has loaded. */
void wb_notice_drivers(void);

/* *owner is the back end whose open driver knows the pointer, or null. */
wingbeat_location wb_locate(const void *pointer, const wb_backend **owner);

/* Whether the environment has put the CPU in a GPU's place. */
bool wb_cpu_is_imposed(void);

/* What the host must do before it touches memory that work on the stream may touch too. */
wingbeat_status wb_await_access(const void *pointer, wingbeat_stream stream);

/* A machine that needs no driver, by a name such as "h100", and its back end. */
wingbeat_status wb_named_machine(const char *name, struct wb_machine *machine,
                                 const wb_backend **backend);

#endif

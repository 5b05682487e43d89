/* The CPU in the table of back ends. */
#ifndef WB_CPU_BACKEND_H
#define WB_CPU_BACKEND_H

#include "backend/backend.h"

extern const wb_backend wb_cpu_backend;

#endif

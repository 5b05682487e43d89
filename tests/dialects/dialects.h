/* What the programs of this folder share. */
#ifndef TESTS_DIALECTS_DIALECTS_H
#define TESTS_DIALECTS_DIALECTS_H

#include "gpu/guest.h"
#include "gpu/print/c.h"
#include "support/verify.h"

/* Ends the process, with words that ctest takes for a skip. */
_Noreturn void skip_without(const char *what);

/* Ends the process with the library's last error, unless `status` is success. */
void need(wingbeat_status status);

/* The one that the variable MACHINE names, or gfx942. */
wb_machine amd_machine(void);

/* A case as the benchmark plans it: in one placement, and a C2R free to spoil its input. */
trial benchmark_trial(const char *text, wingbeat_device device);

wingbeat_status print_in(const wb_dialect *dialect, const wb_source *source, wb_text *text);

/* NVRTC and hipRTC have the same calls, but for these words in their names. */
typedef struct runtime_compiler {
    wb_library *library;
    const char *prefix, *product;
} runtime_compiler;

/* *code is for free(), and has a zero byte after it. */
wingbeat_status compile_with(const runtime_compiler *compiler, const wb_dialect *dialect,
                             const char *target_option, const char *text, char **code,
                             size_t *bytes);

verdict verify_on(guest *g, const trial *t);

/* ---- cuda.c ---------------------------------------------------------------------------------- */

/* A guest of the current NVIDIA GPU that is planned for as AMD's are. */
void open_amd_like(guest *g, wb_kernel_calls kernels);

/* For such a guest: prints CUDA C++, and compiles it with NVRTC. */
wingbeat_status load_as_cuda(wb_gpu *gpu, const wb_source *source, wb_module *module);

verdict verify_in_cuda(const trial *t);

#endif

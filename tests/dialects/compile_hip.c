/* usage: wingbeat_compile_hip CASE...
 * Compiles the cases' kernels with the real hipRTC, which needs no GPU, for each of AMD's named
 * machines or the one in MACHINE. Prints a row for each distinct kernel, and fails if one spills to
 * memory or passes a limit. */
#include "dialects/dialects.h"

#include "api/backends.h"
#include "api/lower.h"
#include "base/arith.h"
#include "base/digest.h"
#include "gpu/plan/occupancy.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static runtime_compiler hiprtc = {.prefix = "hiprtc", .product = "Code"};
static const char *machine_name, *case_text;
static wb_digest *seen;
static int seen_count, failures;

/* From the code's note, in MessagePack: after its key, a number below 128 stands for itself, and a
 * larger one follows a tag for 1, 2, 4 or 8 bytes. */
static long noted(const char *code, size_t bytes, const char *key) {
    const unsigned char *at = memmem(code, bytes, key, strlen(key));
    if (!at)
        errx(EXIT_FAILURE, "the code does not tell its %s", key);
    at += strlen(key);
    long value = *at < 0x80 ? *at : 0;
    for (int i = 1; *at >= 0x80 && i <= 1 << (*at & 3); i++)
        value = value << 8 | at[i];
    return value;
}

static bool is_new(const wb_text *text) {
    wb_digest digest = {0};
    wb_digest_bytes(&digest, machine_name, strlen(machine_name));
    wb_digest_bytes(&digest, text->data, text->length);
    for (int i = 0; i < seen_count; i++)
        if (wb_same_digest(seen[i], digest))
            return false;
    seen = wb_reallocate(seen, seen_count + 1, sizeof *seen);
    seen[seen_count++] = digest;
    return true;
}

static void judge(const wb_machine *machine, const wb_signature *signature, const char *code,
                  size_t bytes) {
    const long registers = noted(code, bytes, ".vgpr_count");
    const long shared = noted(code, bytes, ".group_segment_fixed_size");
    const long spilled = noted(code, bytes, ".private_segment_fixed_size");
    const int blocks =
        wb_resident_blocks(machine, signature->threads, (int)registers, (int)wb_max(shared - 1, 0));
    const bool good = spilled == 0 && shared <= machine->shared_per_block && blocks > 0 &&
                      noted(code, bytes, ".wavefront_size") == machine->warp;
    printf("%s\t%s\t%d\t%ld\t%ld\t%d\t%d\t%ld\t%s\n", machine_name, case_text, signature->threads,
           shared, registers, signature->blocks_per_processor, blocks, spilled,
           good ? "good" : "BAD");
    fflush(stdout);
    failures += !good;
}

/* Stands in for a maker's printer, so that it meets each kernel of a route. */
static void compile(const wb_machine *machine, const wb_source *source, wb_text *unused) {
    (void)unused;
    char target[64], *code = NULL;
    size_t bytes;
    wb_text text = {0};
    snprintf(target, sizeof target, "--offload-arch=%s", machine_name);
    need(print_in(&wb_hip_dialect, source, &text));
    if (is_new(&text)) {
        need(compile_with(&hiprtc, &wb_hip_dialect, target, text.data, &code, &bytes));
        judge(machine, &source->signature, code, bytes);
    }
    free(code);
    wb_text_free(&text);
}

static void compile_cases(char **cases) {
    static const wb_kernel_calls kernels = {.print = compile};
    static const wb_maker maker = {.kernels = &kernels};
    const wb_backend *backend;
    wb_machine machine;
    need(wb_named_machine(machine_name, &machine, &backend));
    while ((case_text = *cases++)) {
        const trial t = benchmark_trial(case_text, WINGBEAT_DEVICE_DEFAULT);
        const wingbeat_problem problem = trial_problem(&t);
        wb_lowered lowered;
        wb_text route = {0};
        need(wb_lower(&problem, &lowered));
        need(wb_gpu_plans.explain(&maker.backend, &machine, &lowered.request, true, &route));
        wb_text_free(&route);
    }
}

int main(int argc, char **argv) {
    static const char *const names[] = {"gfx90a", "gfx942", "gfx1100", NULL};
    const char *const chosen[] = {getenv("MACHINE"), NULL};
    if (argc < 2)
        errx(2, "name some cases, as in \"c2c f32 1024 64\"");
    if (!(hiprtc.library = wb_library_open("libhiprtc.so.7")) &&
        !(hiprtc.library = wb_library_open("libhiprtc.so.6")))
        skip_without("libhiprtc of ROCm 6 or 7 on the library path");
    printf("machine\tcase\tthreads\tshared\tregisters\tblocks_planned\tblocks\tspilled\tverdict\n");
    for (const char *const *name = *chosen ? chosen : names; (machine_name = *name); name++)
        compile_cases(argv + 1);
    printf("%d kernels, of which %d spill or pass a limit\n", seen_count, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

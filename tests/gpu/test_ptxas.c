/* What NVIDIA's assembler makes of the kernels: no warning on any GPU, and next to no spills. */
#include "gpu/interpreter/ptx.h"
#include "gpu/print/ptx.h"
#include "gpu/variant.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The planner may leave a kernel an eighth short of registers, if that gains it a block. */
enum { MOST_SPILLED_BYTES = 96 };

static wingbeat_device device;
static char *ptxas;

/* The bytes that a thread spills, or -1 if the kernel is refused; its file then stays. ptxas 13
 * does not compile for a V100, but still holds PTX to its own `.target`. An A100 takes as many
 * threads. */
static long assemble(const wb_machine *machine, const char *ptx) {
    char path[] = "kernel-XXXXXX.ptx", target[32], report[4096] = "";
    const int file = mkstemps(path, 4);
    assert_true(dprintf(file, "%s", ptx) > 0);
    close(file);
    snprintf(target, sizeof target, "-arch=sm_%d",
             machine->architecture < 75 ? 80 : machine->architecture);
    char *const command[] = {ptxas, target, "-v", "-Werror", "-o", "/dev/null", path, NULL};
    FILE *log = tmpfile();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(log), STDERR_FILENO);
    pid_t pid;
    int status;
    assert_int_equal(posix_spawn(&pid, command[0], &actions, NULL, command, environ), 0);
    assert_int_equal(waitpid(pid, &status, 0), pid);
    posix_spawn_file_actions_destroy(&actions);
    assert_true(pread(fileno(log), report, sizeof report - 1, 0) > 0);
    fclose(log);
    const char *spills = strstr(report, "stack frame,");
    if (status != 0 || !spills) {
        fputs(report, stderr);
        return -1;
    }
    unlink(path);
    return strtol(spills + strlen("stack frame,"), NULL, 10);
}

/* Of the case's first kernel. */
static long spilled_bytes(const char *text) {
    static wb_kernel_code code;
    trial t = gpu_trial("%s", text);
    t.device = device;
    const wingbeat_problem given = trial_problem(&t);
    const wb_problem problem = lowered_problem(&given);
    const wb_machine *machine = machine_of(device);
    wb_route route = route_of(&given, 0);
    assert_ok(wb_generate(&(wb_kernel_spec){&problem, machine, &route, route.segments, 0}, &code));
    wb_text ptx = {0};
    wb_print_ptx(&code.ir, &code.signature, machine->architecture, (const char *[2]){0}, &ptx);
    const long spilled = assemble(machine, ptx.data);
    wb_text_free(&ptx);
    wb_ir_free(&code.ir);
    wb_route_free(&route);
    return spilled;
}

TEST(every_gpu_takes_the_kernels) {
    static const char *const cases[] = {"c2c bf16 96x256 4000", "c2r f16 100 100000",
                                        "dct2 f64 83 100000", "c2c f32 65536 1000 inplace",
                                        "filter f32 60 9 in_count=7 flags=24"};
    for (int gpu = wingbeat_gpu_count() - 1; gpu >= 0; gpu--)
        for (size_t i = 0; i < COUNT(cases); i++) {
            device = WINGBEAT_DEVICE_GPU(gpu);
            if (spilled_bytes(cases[i]) < 0)
                fail_msg("ptxas refuses %s for GPU %d", cases[i], gpu);
        }
}

TEST(typical_kernels_hardly_spill) {
    static const char *const cases[] = {
        "c2c f32 1024 65536",    "c2c f64 4096 8192",    "c2c f32 16384 4096",
        "c2c f32 1000 65536",    "c2c f32 1048576 64",   "c2c f32 1009 65536",
        "c2c f64 2209 8192",     "c2c f32 1016 65535",   "r2c f32 4096 32768",
        "c2r f64 512x512 256",   "c2c f32 128x128 4096", "dct2 f32 4096 32768",
        "rfilter f32 8192 16384"};
    device = WINGBEAT_DEVICE_GPU(0);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const long spilled = spilled_bytes(cases[i]);
        if (spilled < 0 || spilled > MOST_SPILLED_BYTES)
            fail_msg("%s spills %ld bytes", cases[i], spilled);
    }
}

TEST(every_gpu_takes_the_interpreter) {
    static const int architectures[] = {75, 80, 90, 100};
    for (size_t i = 0; i < COUNT(architectures); i++) {
        wb_text ptx = {0};
        wb_print_ptx_interpreter(architectures[i], &ptx);
        assert_int_equal(assemble(&(wb_machine){.architecture = architectures[i]}, ptx.data), 0);
        wb_text_free(&ptx);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_gpu_takes_the_kernels),
                                       cmocka_unit_test(every_gpu_takes_the_interpreter),
                                       cmocka_unit_test(typical_kernels_hardly_spill)};
    ptxas = getenv("PTXAS");
    return ptxas ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
}

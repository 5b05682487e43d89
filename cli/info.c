#include "commands.h"
#include "settings.h"
#include "symbols.h"

#include <unistd.h>

static const char usage[] = "Usage: wingbeat info\n"
                            "Shows the version, the devices, and which of them is the default.\n";

static wingbeat_device_info query(wingbeat_device device) {
    wingbeat_device_info info = {.size = sizeof info};
    require(wingbeat_device_query(device, &info));
    return info;
}

/* pip hides what the build says about it. */
static void tell_if_without_mpi(void) {
    char *path = drop_in_path("libcufftMp.so.12");
    if (!WB_WINDOWS && access(path, F_OK) != 0)
        puts("mpi      left out, because this copy was built without an MPI");
    free(path);
}

int info_command(int argc, char **argv) {
    static settings s;
    settings_read(argc, argv, usage, "", &s);
    printf("Wingbeat %s\n", wingbeat_version());
    const wingbeat_device_info cpu = query(WINGBEAT_DEVICE_CPU);
    printf("cpu      %s: %s kernels, %d thread%s, %.1f GiB\n", cpu.name, cpu.architecture,
           cpu.processors, cpu.processors > 1 ? "s" : "", (double)cpu.memory_bytes / 0x1p30);
    const int gpus = wingbeat_gpu_count();
    for (int i = 0; i < gpus; i++) {
        const wingbeat_device_info gpu = query(WINGBEAT_DEVICE_GPU(i));
        printf("cuda:%-3d %s: %s, %d multiprocessors, %.1f GiB, driver for CUDA %d.%d\n", i,
               gpu.name, gpu.architecture, gpu.processors, (double)gpu.memory_bytes / 0x1p30,
               gpu.driver_version / 1000, gpu.driver_version % 1000 / 10);
    }
    if (gpus == 0)
        puts("cuda     no GPU, or no driver for one");
    tell_if_without_mpi();
    const wingbeat_device chosen = query(WINGBEAT_DEVICE_DEFAULT).device;
    if (chosen == WINGBEAT_DEVICE_CPU)
        puts("default  cpu");
    else
        printf("default  cuda:%d\n", chosen - WINGBEAT_DEVICE_GPU(0));
    return EXIT_SUCCESS;
}

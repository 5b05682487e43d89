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

/* As --device takes it. */
static case_text label_of(const wingbeat_device_info *info) {
    case_text label = {"cpu"};
    const bool hip = rig_for(info) == &hip_rig;
    const wingbeat_device first =
        hip ? query(WINGBEAT_DEVICE_HIP_GPU(0)).device : WINGBEAT_DEVICE_GPU(0);
    if (rig_for(info)->gpu)
        snprintf(label.text, sizeof label.text, "%s:%d", hip ? "hip" : "cuda",
                 info->device - first);
    return label;
}

static void show_gpu(int number) {
    wingbeat_device_info gpu = {.size = sizeof gpu};
    if (wingbeat_device_query(WINGBEAT_DEVICE_GPU(number), &gpu) != WINGBEAT_OK) {
        printf("gpu:%-4d cannot be used: %s\n", number, wingbeat_last_error());
        return;
    }
    const bool hip = rig_for(&gpu) == &hip_rig;
    printf("%-8s %s: %s, %d %s, %.1f GiB, %s %d.%d\n", label_of(&gpu).text, gpu.name,
           gpu.architecture, gpu.processors, hip ? "compute units" : "multiprocessors",
           (double)gpu.memory_bytes / 0x1p30, hip ? "ROCm" : "driver for CUDA",
           gpu.driver_version / 1000, gpu.driver_version % 1000 / 10);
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
    for (int i = 0; i < gpus; i++)
        show_gpu(i);
    if (gpus == 0)
        puts("gpu      none, or no driver for one");
    tell_if_without_mpi();
    const wingbeat_device_info chosen = query(WINGBEAT_DEVICE_DEFAULT);
    printf("default  %s\n", label_of(&chosen).text);
    return EXIT_SUCCESS;
}

/* The GPUs that the stand-in can pretend to have. */
#include "driver.h"

const char models_variable[] = "STANDIN_GPUS", default_model[] = "h100";

#define MODEL(name, memory, ...) {#name, memory, WB_CUDA_SHEET(__VA_ARGS__), 0},

/* Besides NVIDIA's own: `tiny` makes small transforms take the routes of large ones, and its slow
 * memory makes fused launches pay. `small` adds the shared memory that callbacks may ask for. The
 * others differ from a real GPU in what their names say. */
const model models[] = {
    /* clang-format off */
    WB_CUDA_MACHINES(MODEL)
    MODEL(tiny, 4, 90, 2, 2048, 32, 36, 8, 128, 2, 1980, 2619, 16)
    MODEL(small, 4, 90, 2, 2048, 32, 100, 24, 128, 2, 1980, 2619, 16)
    {"nowait", 80, WB_CUDA_SHEET(90, 132, 2048, 32, 228, 227, 51200, 2, 1980, 2619, 5120), NO_WAIT},
    {"warp64", 80, WB_CUDA_SHEET(75, 104, 2048, 32, 64, 64, 8192, 1, 1700, 1600, 4096), WARP_64},
    {"pageable", 4, WB_CUDA_SHEET(90, 2, 2048, 32, 36, 8, 128, 2, 1980, 2619, 16), PAGEABLE},
    {0},
    /* clang-format on */
};

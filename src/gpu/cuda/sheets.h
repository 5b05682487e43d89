/* What differs from one of NVIDIA's GPUs to the next: as the driver tells it of a real one, and as
 * the data sheets give it for those that can be planned for by name. */
#ifndef WB_GPU_CUDA_SHEETS_H
#define WB_GPU_CUDA_SHEETS_H

typedef struct wb_cuda_sheet {
    int major, minor, processors;
    int threads, blocks, shared_bytes; /* of a processor */
    int block_shared_bytes, l2_bytes, fp64_ratio;
    int kilohertz, memory_kilohertz, bus_bits;
    int registers, warp;
    int cooperative; /* it can launch grids whose blocks wait for each other */
} wb_cuda_sheet;

/* In KiB and MHz, and with what all of today's have in common. */
#define WB_CUDA_SHEET(architecture, processors, threads, blocks, shared, block_shared, l2, ratio,  \
                      clock, memory_clock, bus)                                                    \
    {                                                                                              \
        (architecture) / 10, (architecture) % 10, processors, threads, blocks, (shared) << 10,     \
            (block_shared) << 10, (l2) << 10, ratio, 1000 * (clock), 1000 * (memory_clock), bus,   \
            65536, 32, 1                                                                           \
    }

/* X(name, GiB of memory, the arguments of WB_CUDA_SHEET) */
#define WB_CUDA_MACHINES(X)                                                                        \
    X(v100, 16, 70, 80, 2048, 32, 96, 96, 6144, 2, 1530, 877, 4096)                                \
    X(t4, 16, 75, 40, 1024, 16, 64, 64, 4096, 32, 1590, 5001, 256)                                 \
    X(a100, 80, 80, 108, 2048, 32, 164, 163, 40960, 2, 1410, 1593, 5120)                           \
    X(rtx4090, 24, 89, 128, 1536, 24, 100, 99, 73728, 64, 2520, 10501, 384)                        \
    X(h100, 80, 90, 132, 2048, 32, 228, 227, 51200, 2, 1980, 2619, 5120)                           \
    X(h200, 140, 90, 132, 2048, 32, 228, 227, 61440, 2, 1980, 3201, 6016)                          \
    X(b200, 180, 100, 148, 2048, 32, 228, 227, 129024, 2, 1965, 3996, 7680)                        \
    X(rtx5090, 32, 120, 170, 1536, 24, 100, 99, 98304, 64, 2407, 14001, 512)

#endif

/* Chooses among the instruction sets. */
#include "base/environment.h"
#include "cpu/cpu.h"
#include "cpu/kernels.h"

/* In the order of CHOICES. WINGBEAT_CPU_ISA allows the set that it names and those after it. */
enum { AVX512, AVX2, NEON, PORTABLE };
#define CHOICES "avx512|avx2|neon|portable"

extern const wb_kernels wb_kernels_avx512_4, wb_kernels_avx512_8, wb_kernels_avx2_4,
    wb_kernels_avx2_8, wb_kernels_avx2_half_4, wb_kernels_neon_4, wb_kernels_neon_8,
    wb_kernels_portable_4, wb_kernels_portable_8;

static wingbeat_status read_widest(int *widest) {
    *widest = AVX512;
    return wb_environment_choice("WINGBEAT_CPU_ISA", CHOICES, widest);
}

/* A bad value is only logged. Many programs never check a plan, and would go on with their input
 * for a result. */
int wb_usable_kernels(bool doubles, const wb_kernels *sets[WB_CPU_MAX_SETS]) {
    int widest, count = 0;
    read_widest(&widest);
#ifdef WB_HAS_AVX512
    if (widest <= AVX512 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        sets[count++] = doubles ? &wb_kernels_avx512_8 : &wb_kernels_avx512_4;
#endif
#ifdef WB_HAS_AVX2
    if (widest <= AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        sets[count++] = doubles ? &wb_kernels_avx2_8 : &wb_kernels_avx2_4;
        sets[count++] = doubles ? &wb_kernels_portable_8 : &wb_kernels_avx2_half_4;
        return count;
    }
#endif
#ifdef WB_HAS_NEON
    if (widest <= NEON)
        sets[count++] = doubles ? &wb_kernels_neon_8 : &wb_kernels_neon_4;
#endif
    sets[count++] = doubles ? &wb_kernels_portable_8 : &wb_kernels_portable_4;
    return count;
}

wingbeat_status wb_cpu_architecture(const char **name) {
    const wb_kernels *sets[WB_CPU_MAX_SETS];
    int widest;
    WB_TRY(read_widest(&widest));
    wb_usable_kernels(false, sets);
    *name = sets[0]->name;
    return WINGBEAT_OK;
}

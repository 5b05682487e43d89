/* What each compiler calls the things that c.h lists. None needs a header or a library. Each is
 * kept from fusing a product into a sum, so that all give the same bits. */
#include "gpu/print/c.h"

#define SCALARS                                                                                    \
    "typedef unsigned short u16;\n"                                                                \
    "typedef unsigned u32;\n"                                                                      \
    "typedef float f32;\n"                                                                         \
    "typedef double f64;\n"

#define NAMED_PAIRS                                                                                \
    "typedef ushort2 u16x2;\n"                                                                     \
    "typedef float2 f32x2;\n"                                                                      \
    "typedef double2 f64x2;\n"

/* A tile of fixed size tells the compiler how many blocks fit, and so how many registers it may
 * take without losing one. Given no other bound, it spills only what a single block cannot hold. */
const wb_dialect wb_hip_dialect = {
    SCALARS "typedef unsigned long long u64;\n"
            "typedef u16 u16x2 __attribute__((ext_vector_type(2)));\n"
            "typedef f32 f32x2 __attribute__((ext_vector_type(2)));\n"
            "typedef f64 f64x2 __attribute__((ext_vector_type(2)));\n"
            "#pragma clang fp contract(off)\n"
            "#define PAIR(T, x, y) T{x, y}\n"
            "#define KERNEL(threads, blocks) "
            "extern \"C\" __attribute__((global, amdgpu_flat_work_group_size(threads, threads)))\n"
            "#define TILE(bytes) __attribute__((shared, aligned(16))) char tile[bytes]\n"
            "#define THREAD __builtin_amdgcn_workitem_id_x()\n"
            "#define BLOCK __builtin_amdgcn_workgroup_id_x()\n"
            "#define FENCE(order) __builtin_amdgcn_fence(order, \"workgroup\")\n"
            "#define BARRIER() "
            "(FENCE(__ATOMIC_RELEASE), __builtin_amdgcn_s_barrier(), FENCE(__ATOMIC_ACQUIRE))\n"
            "#define GLOBAL(T, address) (*(__attribute__((address_space(1))) T *)(address))\n"
            "#define CONSTANT GLOBAL\n"
            "#define SHARED(T, offset) (*(T *)(tile + (offset)))\n"
            "#define BUILTIN_f32(name) __builtin_##name##f\n"
            "#define BUILTIN_f64(name) __builtin_##name\n"
            "#define FMA(T, a, b, c) BUILTIN_##T(fma)(a, b, c)\n"
            "#define SQUARE_ROOT(T, a) BUILTIN_##T(sqrt)(a)\n"
            "#define ABSOLUTE(T, a) BUILTIN_##T(fabs)(a)\n"
            "#define MUL_HIGH(a, b) (u64)((unsigned __int128)(a) * (b) >> 64)\n"
            "#define F32_OF_BITS(a) __builtin_bit_cast(f32, a)\n"
            "#define F64_OF_BITS(a) __builtin_bit_cast(f64, a)\n"
            "#define BITS_OF_F32(a) __builtin_bit_cast(u32, a)\n"
            "#define F32_OF_F16(a) (f32)__builtin_bit_cast(_Float16, (u16)(a))\n"
            "#define F16_OF_F32(a) __builtin_bit_cast(u16, (_Float16)(a))\n",
    /* Packed arithmetic ties registers in pairs, which can take two thirds more of them. */
    {"-O3", "-mcumode", "-fno-slp-vectorize", "--hiprtc-no-builtin-header"},
    4};

const wb_dialect wb_cuda_dialect = {
    SCALARS NAMED_PAIRS
    "typedef unsigned long long u64;\n"
    "#define PAIR(T, x, y) T{x, y}\n"
    "#define KERNEL(threads, blocks) extern \"C\" __global__ __launch_bounds__(threads, blocks)\n"
    "#define TILE(bytes) extern __shared__ __align__(16) char tile[]\n"
    "#define THREAD threadIdx.x\n"
    "#define BLOCK blockIdx.x\n"
    "#define BARRIER() __syncthreads()\n"
    "#define GLOBAL(T, address) (*(T *)__cvta_global_to_generic(address))\n"
    "#define CONSTANT(T, address) __ldg(&GLOBAL(T, address))\n"
    "#define SHARED(T, offset) (*(T *)(tile + (offset)))\n"
    "#define FMA(T, a, b, c) fma(a, b, c)\n"
    "#define SQUARE_ROOT(T, a) sqrt(a)\n"
    "#define ABSOLUTE(T, a) fabs(a)\n"
    "#define MUL_HIGH __umul64hi\n"
    "#define F32_OF_BITS __uint_as_float\n"
    "#define F64_OF_BITS __longlong_as_double\n"
    "#define BITS_OF_F32 __float_as_uint\n"
    "static __device__ f32 F32_OF_F16(u16 a) {\n"
    "    f32 x;\n"
    "    asm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(x) : \"h\"(a));\n"
    "    return x;\n"
    "}\n"
    "static __device__ u16 F16_OF_F32(f32 a) {\n"
    "    u16 x;\n"
    "    asm(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(x) : \"f\"(a));\n"
    "    return x;\n"
    "}\n",
    {"--fmad=false"},
    1};

/* Its arrays must be shared virtual memory, since an argument holds an address. */
const wb_dialect wb_opencl_dialect = {
    SCALARS NAMED_PAIRS
    "typedef unsigned long u64;\n"
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "#define PAIR(T, x, y) (T)(x, y)\n"
    "#define KERNEL(threads, blocks) kernel __attribute__((reqd_work_group_size(threads, 1, 1)))\n"
    "#define TILE(bytes) local char tile[bytes] __attribute__((aligned(16)))\n"
    "#define THREAD (u32)get_local_id(0)\n"
    "#define BLOCK (u32)get_group_id(0)\n"
    "#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "#define GLOBAL(T, address) (*(global T *)(address))\n"
    "#define CONSTANT GLOBAL\n"
    "#define SHARED(T, offset) (*(local T *)(tile + (offset)))\n"
    "#define FMA(T, a, b, c) fma(a, b, c)\n"
    "#define SQUARE_ROOT(T, a) sqrt(a)\n"
    "#define ABSOLUTE(T, a) fabs(a)\n"
    "#define MUL_HIGH mul_hi\n"
    "#define F32_OF_BITS as_float\n"
    "#define F64_OF_BITS as_double\n"
    "#define BITS_OF_F32 as_uint\n"
    "f32 F32_OF_F16(u16 a) { return vload_half(0, (half *)&a); }\n"
    "u16 F16_OF_F32(f32 a) {\n"
    "    u16 x;\n"
    "    vstore_half_rte(a, 0, (half *)&x);\n"
    "    return x;\n"
    "}\n",
    {"-cl-fp32-correctly-rounded-divide-sqrt"},
    1};

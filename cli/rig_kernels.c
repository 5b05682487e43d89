/* The rig's kernels, in PTX. Each takes `count` and six more 64-bit arguments, %p1 to %p6, and runs
 * its body for each item %i below the count. Values pass through %x, a double. */
#include "rig.h"

#include "base/text.h"
#include "commands.h"

#include <inttypes.h>

static const struct format {
    int bytes;
    const char *load, *store; /* between [%at] and %x */
} formats[] = {
    [WINGBEAT_F32] = {4, "ld.global.f32 %f, [%at];\ncvt.f64.f32 %x, %f;\n",
                      "cvt.rn.f32.f64 %f, %x;\nst.global.f32 [%at], %f;\n"},
    [WINGBEAT_F64] = {8, "ld.global.f64 %x, [%at];\n", "st.global.f64 [%at], %x;\n"},
    [WINGBEAT_F16] = {2, "ld.global.b16 %h, [%at];\ncvt.f32.f16 %f, %h;\ncvt.f64.f32 %x, %f;\n",
                      "cvt.rn.f32.f64 %f, %x;\ncvt.rn.f16.f32 %h, %f;\nst.global.b16 [%at], %h;\n"},
    [WINGBEAT_BF16] = {2,
                       "ld.global.b16 %h, [%at];\ncvt.u32.u16 %r, %h;\nshl.b32 %r, %r, 16;\n"
                       "mov.b32 %f, %r;\ncvt.f64.f32 %x, %f;\n",
                       "cvt.rn.f32.f64 %f, %x;\nmov.b32 %r, %f;\nshr.u32 %r, %r, 16;\n"
                       "cvt.u16.u32 %h, %r;\nst.global.b16 [%at], %h;\n"},
};

static void begin(wb_text *ptx, const char *name) {
    wb_print(ptx, ".visible .entry %s(.param .u64 a0", name);
    for (int i = 1; i <= 6; i++)
        wb_print(ptx, ", .param .u64 a%d", i);
    wb_print(ptx, "%s",
             ")\n{\n.reg .pred %q;\n.reg .b16 %h;\n.reg .b32 %r;\n.reg .f32 %f;\n.reg .b64 %p<7>;\n"
             ".reg .b64 %i, %first, %step, %at, %z, %t;\n.reg .f64 %x, %y, %apart, %size;\n");
    for (int i = 0; i <= 6; i++)
        wb_print(ptx, "ld.param.u64 %%p%d, [a%d];\n", i, i);
    wb_print(ptx, "%s",
             "mov.u32 %r, %ntid.x;\ncvt.u64.u32 %t, %r;\n"
             "mov.u32 %r, %nctaid.x;\ncvt.u64.u32 %z, %r;\nmul.lo.u64 %step, %z, %t;\n"
             "mov.u32 %r, %ctaid.x;\ncvt.u64.u32 %z, %r;\n"
             "mov.u32 %r, %tid.x;\ncvt.u64.u32 %i, %r;\nmad.lo.u64 %i, %z, %t, %i;\n"
             "mov.u64 %first, %i;\n"
             "mov.f64 %apart, 0d0000000000000000;\nmov.f64 %size, 0d0000000000000000;\n"
             "LOOP:\nsetp.ge.u64 %q, %i, %p0;\n@%q bra DONE;\n");
}

static void end(wb_text *ptx, const char *epilogue) {
    wb_print(ptx, "NEXT:\nadd.u64 %%i, %%i, %%step;\nbra LOOP;\nDONE:\n%sret;\n}\n", epilogue);
}

/* Jumps unless item %i counts, with the pitch, head and tail in %p2, %p3 and %p4. */
static void skip_masked(wb_text *ptx, const char *label) {
    wb_print(ptx,
             "setp.eq.u64 %%q, %%p2, 0;\n@%%q bra COUNTS;\nrem.u64 %%t, %%i, %%p2;\n"
             "setp.lt.u64 %%q, %%t, %%p3;\n@%%q bra %s;\n"
             "setp.ge.u64 %%q, %%t, %%p4;\n@%%q bra %s;\nCOUNTS:\n",
             label, label);
}

static void touch(wb_text *ptx, const char *base, const char *index, int bytes, const char *how) {
    wb_print(ptx, "mad.lo.u64 %%at, %s, %d, %s;\n%s", index, bytes, base, how);
}

/* noise() of numbers.h, into %p1. */
static void fill(wb_text *ptx, const struct format *f, int digits) {
    begin(ptx, "fill");
    wb_print(ptx, "%s", "mov.f64 %x, 0d0000000000000000;\n");
    skip_masked(ptx, "STORE");
    const uint64_t factors[] = {SCRAMBLE_STEP, SCRAMBLE_FIRST, SCRAMBLE_SECOND};
    const int shifts[] = {30, 27, 31};
    wb_print(ptx, "%s", "add.u64 %z, %i, 1;\n");
    for (int i = 0; i < 3; i++)
        wb_print(ptx,
                 "mul.lo.u64 %%z, %%z, 0x%" PRIx64
                 ";\nshr.u64 %%t, %%z, %d;\nxor.b64 %%z, %%z, %%t;\n",
                 factors[i], shifts[i]);
    wb_print(ptx,
             "and.b64 %%z, %%z, 0x%" PRIx64 ";\ncvt.rn.f64.s64 %%x, %%z;\n"
             "mul.rn.f64 %%x, %%x, 0d3C00000000000000;\nSTORE:\n",
             UINT64_MAX << (63 - digits));
    touch(ptx, "%p1", "%i", f->bytes, f->store);
    end(ptx, "");
}

/* Replaces each place at %p2 with the number that %p1 holds there. */
static void gather(wb_text *ptx, const struct format *f) {
    begin(ptx, "gather");
    touch(ptx, "%p2", "%i", 8, "ld.global.u64 %z, [%at];\n");
    touch(ptx, "%p1", "%z", f->bytes, f->load);
    touch(ptx, "%p2", "%i", 8, "st.global.f64 [%at], %x;\n");
    end(ptx, "");
}

/* Each thread leaves at %p6 its sums of the squares of %p1 - %p5, and of %p1. */
static void distance(wb_text *ptx, const struct format *f) {
    begin(ptx, "distance");
    skip_masked(ptx, "NEXT");
    touch(ptx, "%p5", "%i", f->bytes, f->load);
    wb_print(ptx, "%s", "mov.f64 %y, %x;\n");
    touch(ptx, "%p1", "%i", f->bytes, f->load);
    wb_print(ptx, "%s",
             "sub.rn.f64 %y, %x, %y;\nfma.rn.f64 %apart, %y, %y, %apart;\n"
             "fma.rn.f64 %size, %x, %x, %size;\n");
    end(ptx, "mad.lo.u64 %at, %first, 16, %p6;\nst.global.v2.f64 [%at], {%apart, %size};\n");
}

/* Of the %p4 complex numbers at %p1, multiplies those at %i and %i + count by the %p3 at %p2.
 * Both are loaded before either is stored. Past the end, the second repeats the first. */
static void multiply(wb_text *ptx, const struct format *f) {
    const int bits = 8 * f->bytes;
    begin(ptx, "multiply");
    wb_print(ptx, ".reg .b64 %%e<2>;\n.reg .f%d %%a<2>, %%b<2>, %%c<2>, %%d<2>, %%re, %%im;\n",
             bits);
    wb_print(ptx, "%s",
             "mov.u64 %e0, %i;\nadd.u64 %e1, %i, %p0;\n"
             "setp.lt.u64 %q, %e1, %p4;\nselp.b64 %e1, %e1, %e0, %q;\n");
    for (int k = 0; k < 2; k++) {
        wb_print(ptx, "rem.u64 %%t, %%e%d, %%p3;\n", k);
        wb_print(ptx, "mad.lo.u64 %%e%d, %%e%d, %d, %%p1;\n", k, k, 2 * f->bytes);
        wb_print(ptx, "ld.global.v2.f%d {%%a%d, %%b%d}, [%%e%d];\n", bits, k, k, k);
        wb_print(ptx, "mad.lo.u64 %%at, %%t, %d, %%p2;\n", 2 * f->bytes);
        wb_print(ptx, "ld.global.nc.v2.f%d {%%c%d, %%d%d}, [%%at];\n", bits, k, k);
    }
    for (int k = 0; k < 2; k++) {
        wb_print(ptx, "mul.rn.f%d %%re, %%b%d, %%d%d;\nneg.f%d %%re, %%re;\n", bits, k, k, bits);
        wb_print(ptx, "fma.rn.f%d %%re, %%a%d, %%c%d, %%re;\n", bits, k, k);
        wb_print(ptx, "mul.rn.f%d %%im, %%b%d, %%c%d;\n", bits, k, k);
        wb_print(ptx, "fma.rn.f%d %%im, %%a%d, %%d%d, %%im;\n", bits, k, k);
        wb_print(ptx, "st.global.v2.f%d [%%e%d], {%%re, %%im};\n", bits, k);
    }
    end(ptx, "");
}

/* Keeps the GPU busy for %p1 nanoseconds. */
static void spin(wb_text *ptx) {
    begin(ptx, "spin");
    wb_print(ptx, "%s",
             "mov.u64 %z, %globaltimer;\nadd.u64 %z, %z, %p1;\n"
             "WAIT:\nmov.u64 %t, %globaltimer;\nsetp.lt.u64 %q, %t, %z;\n@%q bra WAIT;\n");
    end(ptx, "");
}

char *rig_kernels(wingbeat_precision precision) {
    wb_text text = {0};
    wb_text *ptx = &text;
    const struct format *f = &formats[precision];
    wb_print(ptx, "%s", ".version 6.3\n.target sm_70\n.address_size 64\n");
    fill(ptx, f, digits_of(precision));
    gather(ptx, f);
    distance(ptx, f);
    spin(ptx);
    if (f->bytes > 2)
        multiply(ptx, f);
    return must(text.failed ? NULL : text.data);
}

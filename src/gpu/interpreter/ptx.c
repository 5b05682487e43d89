/* One loop: take the instruction that was fetched a turn ago, read the operands, fetch the next,
 * and branch by the opcode. Most instructions are WB_CODE_FMA_32, which has a short way of its own.
 * Every branch is taken by the whole warp, so barriers find it together. */
#include "gpu/interpreter/ptx.h"

#include "gpu/interpreter/bytecode.h"

/* As in a compiled kernel, a wait that can never end traps after about a minute. */
#define MAX_POLLS (1 << 28)

/* A handler has its operands in %x, %y and %z, and the first two's lower halves in %a and %b. It
 * leaves its result in %r, in %w or in %p, and says which. */
#define RESULT "bra.uni $result;\n"
#define WORD "bra.uni $word;\n"
#define TRUTH "selp.b32 %w, 1, 0, %p;\n" WORD
#define HALF "cvt.u32.u16 %w, %h;\n" WORD
#define DONE "bra.uni $next;\n"

static const char *const handlers[WB_OPCODES] = {
    [WB_CODE_FMA_32] = "trap;\n", /* it never comes this far */
    [WB_CODE_FMA_64] = "mov.b64 %r, {%zero, %head};\nand.b64 %s, %r, 0x8000000000000000;\n"
                       "xor.b64 %x, %x, %s;\nshl.b64 %r, %r, 1;\n"
                       "and.b64 %s, %r, 0x8000000000000000;\nxor.b64 %z, %z, %s;\n"
                       "fma.rn.f64 %r, %x, %y, %z;\n" RESULT,
    [WB_CODE_MOVE] = "mov.b64 %r, %y;\n" RESULT,
    [WB_CODE_ADD] = "add.u64 %r, %x, %y;\n" RESULT,
    [WB_CODE_SUB] = "sub.u64 %r, %x, %y;\n" RESULT,
    [WB_CODE_MUL] = "mul.lo.u64 %r, %x, %y;\n" RESULT,
    [WB_CODE_MUL_HIGH] = "mul.hi.u32 %w, %a, %b;\n" WORD,
    [WB_CODE_SHIFT] = "shr.u64 %r, %x, %b;\n" RESULT,
    [WB_CODE_AND] = "and.b64 %r, %x, %y;\n" RESULT,
    [WB_CODE_OR] = "or.b64 %r, %x, %y;\n" RESULT,
    [WB_CODE_XOR] = "xor.b64 %r, %x, %y;\n" RESULT,
    [WB_CODE_MIN] = "min.u64 %r, %x, %y;\n" RESULT,
    [WB_CODE_LESS] = "setp.lt.u64 %p, %x, %y;\n" TRUTH,
    [WB_CODE_EQUAL] = "setp.eq.u64 %p, %x, %y;\n" TRUTH,
    [WB_CODE_SELECT] = "setp.ne.u32 %p, %a, 0;\nselp.b64 %r, %y, %z, %p;\n" RESULT,
    [WB_CODE_LESS_32] = "setp.lt.f32 %p, %a, %b;\n" TRUTH,
    [WB_CODE_LESS_64] = "setp.lt.f64 %p, %x, %y;\n" TRUTH,
    [WB_CODE_DIVIDE_32] = "div.rn.f32 %w, %a, %b;\n" WORD,
    [WB_CODE_DIVIDE_64] = "div.rn.f64 %r, %x, %y;\n" RESULT,
    [WB_CODE_ROOT_32] = "sqrt.rn.f32 %w, %a;\n" WORD,
    [WB_CODE_ROOT_64] = "sqrt.rn.f64 %r, %x;\n" RESULT,
    [WB_CODE_FROM_F64] = "cvt.rn.f32.f64 %w, %x;\n" WORD,
    [WB_CODE_FROM_F16] = "cvt.u16.u32 %h, %a;\ncvt.f32.f16 %w, %h;\n" WORD,
    [WB_CODE_TO_F64] = "cvt.f64.f32 %r, %a;\n" RESULT,
    [WB_CODE_TO_F16] = "cvt.rn.f16.f32 %h, %a;\n" HALF,
    [WB_CODE_TO_BF16] = "cvt.rn.bf16.f32 %h, %a;\n" HALF,
    [WB_CODE_ARGUMENT] = "mov.u64 %r, $arguments;\nadd.u64 %r, %r, %y;\n"
                         "ld.param.b64 %r, [%r];\n" RESULT,
    [WB_CODE_THREAD] = "mov.u32 %w, %tid.x;\n" WORD,
    [WB_CODE_BLOCK] = "mov.u32 %w, %ctaid.x;\n" WORD,
    [WB_CODE_CLUSTERED_BLOCK] = "mov.u32 %a, %clusterid.x;\nmov.u32 %w, %cluster_ctarank;\n"
                                "mad.lo.u32 %w, %a, %b, %w;\n" WORD,
    [WB_CODE_BARRIER] = "bar.sync 0;\n" DONE,
    [WB_CODE_ARRIVE] = "barrier.cluster.arrive;\n" DONE,
    [WB_CODE_DEPART] = "barrier.cluster.wait;\n" DONE,
    /* %off counts the regions that a lane has entered since it was turned off. */
    [WB_CODE_IF] = "setp.eq.u32 %p, %off, 0;\nsetp.ne.u32 %q, %a, 0;\nand.pred %p, %p, %q;\n"
                   "@!%p add.u32 %off, %off, 1;\nvote.sync.any.pred %q, %p, 0xffffffff;\n"
                   "@%q bra.uni $next;\nadd.u64 %at, %at, %y;\nbra.uni $jump;\n",
    [WB_CODE_END] = "max.u32 %off, %off, 1;\nsub.u32 %off, %off, 1;\n" DONE,
    [WB_CODE_EXIT] = "ret;\n",
    [WB_CODE_INCREMENT] = "mov.b32 %w, 0;\n@%global atom.global.add.u32 %w, [%x], 1;\n" WORD,
    [WB_CODE_SIGNAL] = "@%global red.release.gpu.global.add.u32 [%x], 1;\n" DONE,
    [WB_CODE_AWAIT] = "mov.b32 %c, %polls;\n$poll:\n.pragma \"nounroll\";\nmov.b32 %w, %b;\n"
                      "@%global ld.acquire.gpu.global.u32 %w, [%x];\n"
                      "setp.lt.u32 %global, %w, %b;\nvote.sync.any.pred %q, %global, 0xffffffff;\n"
                      "@!%q bra.uni $next;\nsub.u32 %c, %c, 1;\nsetp.ne.u32 %q, %c, 0;\n"
                      "@%q bra.uni $poll;\ntrap;\n",
};

static bool has(int architecture, int opcode) {
    const bool of_cluster =
        opcode == WB_CODE_CLUSTERED_BLOCK || opcode == WB_CODE_ARRIVE || opcode == WB_CODE_DEPART;
    return architecture >= (of_cluster ? 90 : opcode == WB_CODE_TO_BF16 ? 80 : 0);
}

uint64_t wb_ptx_opcodes(int architecture) {
    uint64_t opcodes = 0;
    for (int i = 0; i < WB_OPCODES; i++)
        opcodes |= (uint64_t)has(architecture, i) << i;
    return opcodes;
}

/* ---- Decoding -------------------------------------------------------------------------------- */

/* %head has an instruction's first word, and %fields its second. */
static void test_flag(wb_text *text, const char *predicate, unsigned flag) {
    wb_print(text, "and.b32 %%t, %%head, %u;\nsetp.ne.u32 %s, %%t, 0;\n", flag << 16, predicate);
}

/* Leaves in `place` the address of the register that one byte of `word` names. */
static void locate(wb_text *text, const char *place, const char *word, int byte) {
    wb_print(text, "prmt.b32 %%t, %s, 0, %d;\nmad.lo.u32 %s, %%t, 4, %%file;\n", word,
             0x4440 + byte, place);
}

/* Each way through the loop fetches after it has asked for its operands. Were that done once, at
 * the top, the compiler would wait for it there. */
static void print_fetch(wb_text *text, int architecture) {
    wb_print(text, "ld.global.nc.L1::evict_last%s.v4.b32 {%%n0, %%n1, %%n2, %%n3}, [%%at];\n",
             architecture >= 80 ? ".L2::256B" : "");
}

static void print_loop(wb_text *text, int architecture) {
    wb_print(text, "$jump:\n");
    print_fetch(text, architecture);
    wb_print(text, "$next:\n.pragma \"nounroll\";\nmov.b32 %%head, %%n0;\nmov.b32 %%fields, %%n1;\n"
                   "mov.b32 %%low, %%n2;\nmov.b32 %%high, %%n3;\nadd.u64 %%at, %%at, 16;\n");
    static const char *const places[] = {"%at_x", "%at_y", "%at_z", "%at_r"};
    for (int i = 0; i < 4; i++)
        locate(text, places[i], "%fields", i);
    wb_print(text,
             "and.b32 %%opcode, %%head, 255;\nsetp.ne.u32 %%p, %%opcode, %d;\n"
             "@%%p bra.uni $general;\n",
             WB_CODE_FMA_32);
    test_flag(text, "%p", WB_Y_NARROW);
    test_flag(text, "%q", WB_Z_NARROW);
    wb_print(text,
             "ld.local.b32 %%a, [%%at_x];\nmov.b32 %%b, %%low;\n@%%p ld.local.b32 %%b, [%%at_y];\n"
             "mov.b32 %%c, 0;\n@%%q ld.local.b32 %%c, [%%at_z];\n");
    print_fetch(text, architecture);
    wb_print(text,
             "and.b32 %%t, %%head, 0x80000000;\nxor.b32 %%a, %%a, %%t;\nshl.b32 %%t, %%head, 1;\n"
             "and.b32 %%t, %%t, 0x80000000;\nxor.b32 %%c, %%c, %%t;\n"
             "fma.rn.f32 %%w, %%a, %%b, %%c;\nst.local.b32 [%%at_r], %%w;\nbra.uni $next;\n");
}

static void print_operands(wb_text *text, int architecture) {
    wb_print(text, "mov.b64 %%x, 0;\nmov.b64 %%y, {%%low, %%high};\nmov.b64 %%z, 0;\n");
    for (int i = 0; i < 3; i++) {
        const char name = "xyz"[i];
        test_flag(text, "%p", WB_X_NARROW << 2 * i);
        test_flag(text, "%q", WB_X_WIDE << 2 * i);
        wb_print(text, "@%%p ld.local.u32 %%%c, [%%at_%c];\n@%%q ld.local.b64 %%%c, [%%at_%c];\n",
                 name, name, name, name);
    }
    print_fetch(text, architecture);
    wb_print(text, "cvt.u32.u64 %%a, %%x;\ncvt.u32.u64 %%b, %%y;\n");
    test_flag(text, "%wide", WB_RESULT_WIDE);
}

/* Sets the one of %global, %shared and %remote that applies, if the access is to be made, and its
 * address in %far or %near. */
static void print_addressing(wb_text *text, int architecture) {
    locate(text, "%c", "%head", 1);
    test_flag(text, "%p", WB_GUARDED);
    wb_print(text, "mov.b32 %%w, 1;\n@%%p ld.local.b32 %%w, [%%c];\nsetp.ne.u32 %%p, %%w, 0;\n"
                   "setp.eq.u32 %%q, %%off, 0;\nand.pred %%p, %%p, %%q;\n"
                   "mov.b64 %%far, {%%low, %%high};\nadd.u64 %%far, %%far, %%x;\n"
                   "cvt.u32.u64 %%near, %%far;\nadd.u32 %%near, %%near, %%tile;\n"
                   "mov.b64 %%r, 0;\nmov.b64 %%s, 0;\n");
    test_flag(text, "%q", WB_IN_SHARED | WB_IN_CLUSTER);
    wb_print(text, "not.pred %%q, %%q;\nand.pred %%global, %%p, %%q;\n");
    test_flag(text, "%q", WB_IN_SHARED);
    wb_print(text, "and.pred %%shared, %%p, %%q;\n");
    if (architecture < 90)
        return;
    test_flag(text, "%q", WB_IN_CLUSTER);
    wb_print(text, "and.pred %%remote, %%p, %%q;\n"
                   "@%%q add.u32 %%near, %%tile, %%a;\n"
                   "@%%q mapa.shared::cluster.u32 %%near, %%near, %%high;\n"
                   "@%%q add.u32 %%near, %%near, %%low;\n");
}

/* ---- Handlers -------------------------------------------------------------------------------- */

/* Global data goes by way of L2 alone. That suits every space, and leaves L1 to the registers. */
static void print_access(wb_text *text, int architecture, bool load, int shape) {
    static const char *const spaces[][3] = {{"%global", "global.cg", "%far"},
                                            {"%shared", "shared", "%near"},
                                            {"%remote", "shared::cluster", "%near"}};
    const bool pair = shape >= WB_TWO_16;
    for (int i = 0; i < (architecture >= 90 ? 3 : 2); i++) {
        wb_print(text, "@%s %s.%s%s.u%d ", spaces[i][0], load ? "ld" : "st", spaces[i][1],
                 pair ? ".v2" : "", 16 << shape % WB_TWO_16);
        if (load)
            wb_print(text, "%s, [%s];\n", pair ? "{%r, %s}" : "%r", spaces[i][2]);
        else
            wb_print(text, "[%s], %s;\n", spaces[i][2], pair ? "{%y, %z}" : "%y");
    }
    if (load && pair)
        wb_print(text, "st.local.u%d [%%at_z], %%s;\n", shape == WB_TWO_64 ? 64 : 32);
    wb_print(text, "%s", load ? RESULT : DONE);
}

static void print_handlers(wb_text *text, int architecture) {
    wb_print(text, "$handlers: .branchtargets $do0");
    for (int i = 1; i < WB_OPCODES; i++)
        wb_print(text, ", $do%d", i);
    wb_print(text, ";\nbrx.idx.uni %%opcode, $handlers;\n");
    for (int i = 0; i < WB_OPCODES; i++) {
        wb_print(text, "$do%d:\n", i);
        if (!has(architecture, i))
            wb_print(text, "trap;\n");
        else if (handlers[i])
            wb_print(text, "%s", handlers[i]);
        else
            print_access(text, architecture, i < WB_CODE_STORE, (i - WB_CODE_LOAD) % WB_SHAPES);
    }
    wb_print(text, "$result:\n@%%wide st.local.b64 [%%at_r], %%r;\n"
                   "@!%%wide st.local.u32 [%%at_r], %%r;\nbra.uni $next;\n"
                   "$word:\nst.local.b32 [%%at_r], %%w;\nbra.uni $next;\n");
}

void wb_print_ptx_interpreter(int architecture, wb_text *text) {
    wb_print(text, ".version 8.0\n.target sm_%d\n.address_size 64\n",
             architecture >= 90   ? 90
             : architecture >= 80 ? 80
                                  : 70);
    wb_print(
        text,
        ".extern .shared .align 16 .b8 $tile[];\n"
        ".visible .entry " WB_KERNEL_NAME "(.param .align 8 .b8 $arguments[%d])\n"
        ".maxntid 1024, 1, 1\n{\n.local .align 8 .b8 $registers[%d];\n"
        ".reg .pred %%p, %%q, %%wide, %%global, %%shared, %%remote;\n.reg .b16 %%h;\n"
        ".reg .b32 %%n<4>, %%head, %%fields, %%low, %%high, %%opcode, %%off, %%zero, %%polls;\n"
        ".reg .b32 %%file, %%at_x, %%at_y, %%at_z, %%at_r, %%tile, %%near;\n"
        ".reg .b32 %%a, %%b, %%c, %%t, %%w;\n.reg .b64 %%at, %%far, %%x, %%y, %%z, %%r, %%s;\n"
        "mov.u32 %%file, $registers;\nmov.u32 %%tile, $tile;\nmov.b32 %%off, 0;\n"
        "mov.b32 %%zero, 0;\nmov.b32 %%polls, %d;\nld.param.b64 %%at, [$arguments+%d];\n",
        8 * (WB_BYTECODE_ARGUMENT + 1), 4 * WB_BYTECODE_REGISTERS, MAX_POLLS,
        8 * WB_BYTECODE_ARGUMENT);
    print_loop(text, architecture);
    wb_print(text, "$general:\n");
    print_operands(text, architecture);
    wb_print(text, "setp.lt.u32 %%p, %%opcode, %d;\n@%%p bra.uni $dispatch;\n", WB_CODE_LOAD);
    print_addressing(text, architecture);
    wb_print(text, "$dispatch:\n");
    print_handlers(text, architecture);
    wb_print(text, "}\n");
}

/* The IR as PTX. Rounding is explicit everywhere, so the driver's compiler schedules and allocates
 * but changes no result. The kernel's names begin with $ or %, so no callback can have them. */
#include "gpu/print/ptx_printer.h"

#include "base/arith.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef wb_ptx_printer printer;
typedef wb_ptx_word word;

static const struct {
    const char *name, *bits, *prefix;
} types[] = {
    [WB_BOOL] = {"pred", "pred", "%p"}, [WB_I32] = {"u32", "b32", "%r"},
    [WB_I64] = {"u64", "b64", "%a"},    [WB_F32] = {"f32", "f32", "%f"},
    [WB_F64] = {"f64", "f64", "%d"},    [WB_F16] = {"f16", "b16", "%h"},
    [WB_BF16] = {"bf16", "b16", "%b"},
};

static word name_of(wb_type type, int32_t number) {
    word w;
    memcpy(w.text, types[type].prefix, 2); /* snprintf would double the time that printing takes */
    wb_put_integer(w.text + 2, number);
    return w;
}

static word literal(const wb_node *node, bool negative) {
    word w;
    const double wide = (double)(negative ? -node->real : node->real) + 0.0;
    const float narrow = (float)(negative ? -node->real : node->real) + 0.0F;
    uint64_t wide_bits;
    uint32_t narrow_bits;
    memcpy(&wide_bits, &wide, sizeof wide);
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    if (node->type == WB_F64)
        snprintf(w.text, sizeof w.text, "0d%016" PRIX64, wide_bits);
    else if (node->type == WB_F32)
        snprintf(w.text, sizeof w.text, "0f%08" PRIX32, narrow_bits);
    else
        wb_put_integer(w.text, node->integer);
    return w;
}

word wb_ptx_operand(const printer *p, wb_value value) {
    const wb_node *node = wb_node_of(p->ir, value);
    if (node->op == WB_OP_CONSTANT && node->type != WB_BOOL)
        return literal(node, value < 0);
    return name_of(node->type, p->registers[abs(value)].number + (value < 0));
}

#define ARGUMENT(i) wb_ptx_operand(p, node->arguments[i]).text

static word guard_of(const printer *p, const wb_node *node) {
    word w = {""};
    if (node->arguments[1])
        snprintf(w.text, sizeof w.text, "@%.20s ", ARGUMENT(1));
    return w;
}

static void allocate(printer *p) {
    const wb_ir *ir = p->ir;
    for (int32_t i = 1; i < ir->count; i++)
        for (int a = 0; ir->nodes[i].live && a < WB_MAX_NODE_ARGUMENTS; a++)
            if (ir->nodes[i].arguments[a] < 0)
                p->registers[-ir->nodes[i].arguments[a]].negated = true;
    for (int32_t i = 1; i < ir->count; i++) {
        const wb_node *node = &ir->nodes[i];
        const bool literal = node->op == WB_OP_CONSTANT && node->type != WB_BOOL;
        if (!node->live || literal || (node->op >= WB_OP_OUTPUT && node->op != WB_OP_INCREMENT))
            continue;
        int32_t *count = &p->counts[node->type];
        if (node->op == WB_OP_SECOND) {
            p->registers[i].number = p->registers[node->arguments[0]].second;
            continue;
        }
        p->registers[i].number = *count;
        *count += 1 + p->registers[i].negated;
        p->registers[i].second = *count;
        *count += 2 * node->pair;
    }
}

/* ---- Arithmetic ------------------------------------------------------------------------------ */

/* The 32-bit value that a 64-bit one merely extends, or 0. */
static wb_value narrow_form(const printer *p, wb_value value) {
    const wb_node *node = wb_node_of(p->ir, value);
    if (node->op == WB_OP_CONSTANT)
        return (uint64_t)node->integer <= UINT32_MAX ? value : 0;
    return node->op == WB_OP_CONVERT ? node->arguments[0] : 0;
}

static void print_conversion(const printer *p, const wb_node *node, const char *result) {
    const wb_type from = wb_type_of(p->ir, node->arguments[0]);
    const bool rounds = from >= WB_F32 && wb_bytes_of(node->type) < wb_bytes_of(from);
    if (from == WB_BF16) /* only the newest targets have an instruction for this */
        wb_print(p->text, "mov.b32 %s, {%%zero, %s};\n", result, ARGUMENT(0));
    else
        wb_print(p->text, "cvt%s.%s.%s %s, %s;\n", rounds ? ".rn" : "", types[node->type].name,
                 types[from].name, result, ARGUMENT(0));
}

/* Before sm_80, a bfloat16 is rounded to nearest even by hand, and a NaN is kept one. */
static void print_bfloat_rounding(const printer *p, const wb_node *node, const char *result) {
    wb_print(p->text,
             "mov.b32 %%word, %s;\nshr.u32 %%other, %%word, 16;\nand.b32 %%other, %%other, 1;\n"
             "add.u32 %%other, %%other, 32767;\nadd.u32 %%other, %%other, %%word;\n"
             "shr.u32 %%other, %%other, 16;\nand.b32 %%word, %%word, 2147483647;\n"
             "setp.gt.u32 %%test, %%word, 2139095040;\nselp.b32 %%other, 32767, %%other, %%test;\n"
             "cvt.u16.u32 %s, %%other;\n",
             ARGUMENT(0), result);
}

static void print_operation(const printer *p, const wb_node *node, const char *result) {
    static const char *const names[] = {[WB_OP_ADD] = "add",         [WB_OP_SUB] = "sub",
                                        [WB_OP_MUL] = "mul",         [WB_OP_FMA] = "fma",
                                        [WB_OP_MUL_HIGH] = "mul.hi", [WB_OP_SHIFT] = "shr",
                                        [WB_OP_AND] = "and",         [WB_OP_OR] = "or",
                                        [WB_OP_MIN] = "min",         [WB_OP_LESS] = "setp.lt",
                                        [WB_OP_EQUAL] = "setp.eq",   [WB_OP_NOT] = "not",
                                        [WB_OP_DIVIDE] = "div",      [WB_OP_SQUARE_ROOT] = "sqrt",
                                        [WB_OP_ABSOLUTE] = "abs"};
    const wb_type type = wb_type_of(p->ir, node->arguments[0]);
    const wb_value narrow[2] = {narrow_form(p, node->arguments[0]),
                                narrow_form(p, node->arguments[1])};
    if (node->op == WB_OP_MUL && type == WB_I64 && narrow[0] && narrow[1]) {
        wb_print(p->text, "mul.wide.u32 %s, %s, %s;\n", result, wb_ptx_operand(p, narrow[0]).text,
                 wb_ptx_operand(p, narrow[1]).text);
        return;
    }
    const bool rounds = node->type >= WB_F32 && node->op != WB_OP_ABSOLUTE;
    const char *mode = rounds ? ".rn" : node->op == WB_OP_MUL ? ".lo" : "";
    wb_print(p->text, "%s%s.%s %s", names[node->op], mode, types[type].name, result);
    for (int a = 0; node->arguments[a]; a++)
        wb_print(p->text, ", %s", ARGUMENT(a));
    wb_print(p->text, ";\n");
}

/* ---- Memory ---------------------------------------------------------------------------------- */

/* A load has L2 fetch its surroundings too, which a neighbour is about to ask for. A fused launch
 * has less of L2 to spare. */
static const char *space_of(const printer *p, const wb_node *node) {
    const bool ahead = node->op == WB_OP_LOAD && p->architecture >= 80;
    switch (node->space) {
    case WB_SPACE_STREAM: return ahead ? "global.cs.L2::128B" : "global.cs";
    case WB_SPACE_EXCHANGE: return "global.cg";
    case WB_SPACE_OPERAND: return ahead ? "global.nc.L2::256B" : "global.nc";
    case WB_SPACE_TABLE: return "global.nc.L1::evict_last";
    case WB_SPACE_SHARED: return "shared";
    case WB_SPACE_CLUSTER: return "shared::cluster";
    default: return ahead ? "global.L2::256B" : "global";
    }
}

/* Prints what an address needs beforehand, and returns it. */
static word address_of(const printer *p, const wb_node *node) {
    word w;
    if (node->space >= WB_SPACE_SHARED) {
        wb_print(p->text, "add.u32 %%word, %%tile, %s;\n", ARGUMENT(0));
        if (node->space == WB_SPACE_CLUSTER)
            wb_print(p->text, "mapa.shared::cluster.u32 %%word, %%word, %s;\n", ARGUMENT(4));
        snprintf(w.text, sizeof w.text, "[%%word+%d]", (int)node->integer);
    } else if (wb_abs(node->integer) <= INT32_MAX) {
        snprintf(w.text, sizeof w.text, "[%.20s+%d]", ARGUMENT(0), (int)node->integer);
    } else {
        wb_print(p->text, "add.u64 %%far, %s, %" PRId64 ";\n", ARGUMENT(0), node->integer);
        snprintf(w.text, sizeof w.text, "[%%far]");
    }
    return w;
}

static word values_of(const wb_node *node, word first, word second) {
    word w = first;
    if (node->pair)
        snprintf(w.text, sizeof w.text, "{%.24s, %.24s}", first.text, second.text);
    return w;
}

void wb_ptx_results(const printer *p, int32_t i, word parts[2]) {
    const wb_node *node = &p->ir->nodes[i];
    parts[0] = name_of(node->type, p->registers[i].number);
    parts[1] = name_of(node->type, p->registers[i].second);
    for (int k = 0; node->arguments[1] && k <= node->pair; k++)
        wb_print(p->text, "mov.%s %s, %s;\n", types[node->type].bits, parts[k].text,
                 literal(&(wb_node){.type = node->type}, false).text);
}

static void print_access(const printer *p, int32_t i) {
    const wb_node *node = &p->ir->nodes[i];
    const bool load = node->op == WB_OP_LOAD;
    const word address = address_of(p, node);
    word parts[2] = {wb_ptx_operand(p, node->arguments[2]), wb_ptx_operand(p, node->arguments[3])};
    if (load)
        wb_ptx_results(p, i, parts);
    const word values = values_of(node, parts[0], parts[1]);
    wb_print(p->text, "%s%s.%s%s.%s %s, %s;\n", guard_of(p, node).text, load ? "ld" : "st",
             space_of(p, node), node->pair ? ".v2" : "", types[node->type].bits,
             load ? values.text : address.text, load ? address.text : values.text);
}

/* The run's ends are moved inwards, to multiples of 16 bytes. */
static void print_prefetch(const printer *p, const wb_node *node) {
    wb_print(p->text,
             "cvt.u32.u64 %%word, %s;\nsub.u32 %%word, 0, %%word;\nand.b32 %%word, %%word, 15;\n"
             "cvt.u64.u32 %%far, %%word;\nadd.u64 %%far, %%far, %s;\n"
             "sub.u32 %%word, %s, %%word;\nand.b32 %%word, %%word, 4294967280;\n"
             "%scp.async.bulk.prefetch.L2.global [%%far], %%word;\n",
             ARGUMENT(0), ARGUMENT(0), ARGUMENT(2), guard_of(p, node).text);
}

/* ---- Kernels --------------------------------------------------------------------------------- */

/* The remainder by the cluster's size must be the rank that mapa takes, which PTX does not promise
 * of %ctaid. */
static void print_block_number(const printer *p, const char *result) {
    if (p->signature->cluster == 1)
        wb_print(p->text, "mov.u32 %s, %%ctaid.x;\n", result);
    else
        wb_print(p->text,
                 "mov.u32 %%word, %%clusterid.x;\nmov.u32 %%other, %%cluster_ctarank;\n"
                 "mad.lo.u32 %s, %%word, %d, %%other;\n",
                 result, p->signature->cluster);
}

/* A wait that can never end, as when something else has overwritten the counters, must neither hang
 * the GPU nor go on with wrong data. A clock runs on while the kernel is switched out or stopped in
 * a debugger, and a count of polls does not. Each poll is a trip to L2, so this many take about a
 * minute, which leaves room for a tool that slows the awaited block by a million times. */
#define MAX_POLLS (1 << 28)

static void print_wait(const printer *p, int32_t i) {
    const wb_node *node = &p->ir->nodes[i];
    if (node->arguments[1])
        wb_print(p->text, "@!%s bra $past%d;\n", ARGUMENT(1), i);
    wb_print(p->text,
             "mov.u32 %%other, %d;\n$poll%d:\n.pragma \"nounroll\";\n"
             "ld.acquire.gpu.global.u32 %%word, [%s];\n"
             "setp.ge.u32 %%test, %%word, %s;\n@%%test bra $past%d;\n"
             "sub.u32 %%other, %%other, 1;\nsetp.ne.u32 %%test, %%other, 0;\n@%%test bra $poll%d;\n"
             "trap;\n$past%d:\n",
             MAX_POLLS, i, ARGUMENT(0), ARGUMENT(2), i, i, i);
}

void wb_ptx_print_node(const printer *p, int32_t i) {
    wb_text *text = p->text;
    const wb_node *node = &p->ir->nodes[i];
    const word own = name_of(node->type, p->registers[i].number);
    const char *result = own.text, *bits = types[node->type].bits;
    switch (node->op) {
    case WB_OP_CONSTANT:
        if (node->type == WB_BOOL)
            wb_print(text, "setp.ne.u32 %s, 0, 0;\n", result);
        return;
    case WB_OP_INPUT:
        wb_print(text, "ld.param.%s %s, [$arguments+%d];\n", bits, result, 8 * (int)node->integer);
        break;
    case WB_OP_THREAD: wb_print(text, "mov.u32 %s, %%tid.x;\n", result); break;
    case WB_OP_BLOCK: print_block_number(p, result); break;
    case WB_OP_SELECT:
        wb_print(text, "selp.%s %s, %s, %s, %s;\n", bits, result, ARGUMENT(1), ARGUMENT(2),
                 ARGUMENT(0));
        break;
    case WB_OP_CONVERT:
        if (node->type == WB_BF16 && p->architecture < 80)
            print_bfloat_rounding(p, node, result);
        else
            print_conversion(p, node, result);
        break;
    case WB_OP_SHARED:
        wb_print(text, "add.u32 %%word, %%tile, %s;\ncvt.u64.u32 %%far, %%word;\n", ARGUMENT(0));
        wb_print(text, "cvta.shared.u64 %s, %%far;\n", result);
        break;
    case WB_OP_LOAD:
    case WB_OP_STORE: print_access(p, i); break;
    case WB_OP_CALL_LOAD:
    case WB_OP_CALL_STORE:
    case WB_OP_SECOND: break;
    case WB_OP_BARRIER: wb_print(text, "bar.sync 0;\n"); break;
    case WB_OP_ARRIVE:
        wb_print(text, "barrier.cluster.arrive%s;\n", node->integer ? "" : ".relaxed");
        break;
    case WB_OP_DEPART: wb_print(text, "barrier.cluster.wait;\n"); break;
    case WB_OP_INCREMENT:
        wb_print(text, "%satom.global.add.u32 %s, [%s], 1;\n", guard_of(p, node).text, result,
                 ARGUMENT(0));
        break;
    case WB_OP_SIGNAL:
        wb_print(text, "%sred.release.gpu.global.add.u32 [%s], 1;\n", guard_of(p, node).text,
                 ARGUMENT(0));
        break;
    case WB_OP_AWAIT: print_wait(p, i); break;
    case WB_OP_IF: wb_print(text, "@!%s bra $past%d;\n", ARGUMENT(0), i); break;
    case WB_OP_END: wb_print(text, "$past%d:\n", (int)node->integer); break;
    case WB_OP_PREFETCH: print_prefetch(p, node); break;
    case WB_OP_LET_NEXT_START:
        wb_print(text, "%sgriddepcontrol.launch_dependents;\n", guard_of(p, node).text);
        break;
    case WB_OP_AWAIT_PREVIOUS: wb_print(text, "griddepcontrol.wait;\n"); break;
    default: print_operation(p, node, result); break;
    }
    if (p->registers[i].negated)
        wb_print(text, "neg.%s %s, %s;\n", bits, wb_ptx_operand(p, -i).text, result);
}

/* The latest that PTX 8.0 can name and the GPU can run. The driver compiles it for later ones. */
static int target_of(int architecture) {
    static const int targets[] = {90, 89, 87, 86, 80, 75, 72, 70};
    int i = 0;
    while (i < WB_COUNT(targets) - 1 && targets[i] > architecture)
        i++;
    return targets[i];
}

static void print_heading(const printer *p) {
    const wb_signature *signature = p->signature;
    if (p->callbacks->module) { /* whose version is never older than ours */
        wb_print(p->text, "%s\n", p->callbacks->module);
    } else {
        wb_print(p->text, ".version 8.0\n.target sm_%d\n.address_size 64\n",
                 target_of(p->architecture));
        wb_ptx_declare_callbacks(p);
    }
    /* Plans that share a text share a kernel, and a kernel has one carve-out. */
    wb_print(p->text, "// carve-out %d\n", signature->carveout);
    wb_print(p->text,
             ".extern .shared .align 16 .b8 $tile[];\n"
             ".visible .entry " WB_KERNEL_NAME "(.param .align 8 .b8 $arguments[%d])\n"
             ".maxntid %d, 1, 1\n.minnctapersm %d\n",
             8 * signature->argument_count, signature->threads, signature->blocks_per_processor);
    const int cluster = p->signature->cluster;
    wb_print(p->text, cluster > 1 ? ".reqnctapercluster %d, 1, 1\n{\n" : "{\n", cluster);
    for (int type = 0; type < WB_COUNT(types); type++)
        if (p->counts[type])
            wb_print(p->text, ".reg .%s %s<%d>;\n", types[type].bits, types[type].prefix,
                     p->counts[type]);
    wb_print(p->text, ".reg .pred %%test;\n.reg .b16 %%zero;\n.reg .b32 %%tile, %%word, %%other;\n"
                      ".reg .b64 %%far;\nmov.b16 %%zero, 0;\nmov.u32 %%tile, $tile;\n");
}

void wb_print_ptx_with(const wb_ir *ir, const wb_signature *signature, int architecture,
                       const wb_ptx_callbacks *callbacks, wb_text *text) {
    printer p = {ir,        signature, architecture,
                 callbacks, text,      .registers = wb_allocate(ir->count, sizeof *p.registers)};
    if (!p.registers) {
        text->failed = true;
        return;
    }
    allocate(&p);
    print_heading(&p);
    for (int32_t i = 1; i < ir->count; i++)
        if (ir->nodes[i].live && wb_is_callback(&ir->nodes[i]))
            i = wb_ptx_print_callbacks(&p, i);
        else if (ir->nodes[i].live)
            wb_ptx_print_node(&p, i);
    wb_print(p.text, "ret;\n}\n");
    free(p.registers);
}

void wb_print_ptx(const wb_ir *ir, const wb_signature *signature, int architecture,
                  const char *const symbols[WB_CALLBACKS], wb_text *text) {
    wb_ptx_callbacks callbacks;
    wb_find_callbacks(ir, symbols, &callbacks);
    wb_print_ptx_with(ir, signature, architecture, &callbacks, text);
}

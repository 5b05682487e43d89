/* A kernel's arguments, and the tables that some of them point to. */
#include "base/arith.h"
#include "gpu/kernel/builder.h"

#define MOST_ROOTS_IN_TABLE 32768

static wb_value argument_for(wb_builder *b, wb_type type, wb_argument argument) {
    wb_kernel_code *code = b->code;
    int i = 0;
    for (; i < code->signature.argument_count; i++) {
        const wb_argument *old = &code->arguments[i];
        if (old->kind == argument.kind && old->pass == argument.pass &&
            old->array == argument.array && old->name == argument.name &&
            old->value == argument.value)
            break;
    }
    if (i == WB_MAX_ARGUMENTS)
        b->out_of_arguments = true;
    else if (i == code->signature.argument_count)
        code->arguments[code->signature.argument_count++] = argument;
    return wb_input(b->ir, type, i);
}

wb_value wb_read_argument(wb_builder *b, wb_type type, wb_argument_kind kind, int array,
                          int64_t value) {
    const int pass = array < 0 ? 0 : b->pass_number;
    return argument_for(b, type, (wb_argument){kind, (int16_t)pass, (int16_t)array, 0, value});
}

wb_value wb_constant(wb_builder *b, wb_type type, int array, int name, int64_t value) {
    return argument_for(
        b, type,
        (wb_argument){WB_ARGUMENT_CONSTANT, (int16_t)b->pass_number, (int16_t)array, name, value});
}

wb_value wb_wide_constant(wb_builder *b, int array, int name, int64_t value) {
    const wb_type type = value >= 0 && value <= UINT32_MAX ? WB_I32 : WB_I64;
    return wb_convert(b->ir, WB_I64, wb_constant(b, type, array, name, value));
}

/* ---- Tables ---------------------------------------------------------------------------------- */

bool wb_tables_agree(const wb_table *a, const wb_table *b) {
    return a->fill == b->fill && a->radix == b->radix && a->split == b->split && a->n == b->n &&
           a->step == b->step && a->first == b->first &&
           a->embedding.padded == b->embedding.padded &&
           a->embedding.inputs == b->embedding.inputs &&
           a->embedding.outputs == b->embedding.outputs &&
           (a->count == b->count || wb_table_rows(a) == 1);
}

static int number_of(wb_builder *b, const wb_table *table) {
    wb_kernel_code *code = b->code;
    for (int i = 0; i < code->table_count; i++) {
        wb_table *old = &code->tables[i];
        if (wb_tables_agree(old, table)) {
            old->count = wb_max(old->count, table->count);
            return i;
        }
    }
    if (code->table_count == WB_MAX_ARGUMENTS) {
        b->out_of_arguments = true;
        return 0;
    }
    code->tables[code->table_count] = *table;
    return code->table_count++;
}

wb_complex wb_emit_load(wb_ir *ir, wb_node node) {
    const wb_value first = wb_emit(ir, node);
    if (!node.pair)
        return (wb_complex){first, wb_real(ir, node.type, 0)};
    return (wb_complex){
        first, wb_emit(ir, (wb_node){.op = WB_OP_SECOND, .type = node.type, .arguments = {first}})};
}

static wb_node entry_of(wb_builder *b, wb_table table, int row, wb_index i) {
    wb_ir *ir = b->ir;
    table.fp64 = b->pass->fp64;
    const int bytes = wb_entry_bytes(&table);
    table.count = wb_round_up(wb_max(table.count, i.most + 1), 32 / bytes);
    const wb_argument argument = {WB_ARGUMENT_TABLE, .array = -1, .name = b->returning,
                                  number_of(b, &table)};
    const wb_value start = argument_for(b, WB_I64, argument);
    const wb_value excess = wb_convert(ir, WB_I64, wb_index_excess(ir, i));
    const wb_value address = wb_add(ir, start, wb_mul(ir, excess, wb_integer(ir, WB_I64, bytes)));
    return (wb_node){.op = WB_OP_LOAD,
                     .type = table.indices ? WB_I32 : b->real,
                     .space = WB_SPACE_TABLE,
                     .pair = !table.indices,
                     .arguments = {address},
                     .integer = (row * table.count + i.least) * bytes};
}

wb_complex wb_look_up(wb_builder *b, wb_table table, int row, wb_index i) {
    return wb_emit_load(b->ir, entry_of(b, table, row, i));
}

wb_value wb_look_up_index(wb_builder *b, wb_table table, wb_index i) {
    table.indices = true;
    return wb_emit(b->ir, entry_of(b, table, 0, i));
}

wb_complex wb_look_up_root(wb_builder *b, wb_table table, int row, wb_index i) {
    if (table.count * wb_table_rows(&table) <= MOST_ROOTS_IN_TABLE)
        return wb_look_up(b, table, row, i);
    int64_t split = 1;
    while (split * split < table.count)
        split *= 2;
    wb_table fine = table, coarse = table;
    fine.count = split;
    coarse.count = wb_ceil_div(table.count, split);
    coarse.step *= split;
    coarse.first = 0;
    const wb_index high = wb_index_divide(b->ir, &i, split);
    const wb_complex low = wb_look_up(b, fine, row, i);
    return wb_complex_mul(b->ir, low, wb_look_up(b, coarse, row, high));
}

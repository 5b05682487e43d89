#include "cpu/shortcut.h"

static int64_t width_of(const wb_cpu_pass *pass) { return pass->lines.n * pass->lane_bytes; }

static const wb_cpu_stage *lone_stage(const wb_cpu_pass *pass) {
    const wb_ready_action *only = pass->line.actions;
    if (pass->line.count > 1)
        return NULL;
    if (only->row)
        return only->row->form <= WB_ROW_CODELET ? &only->row->transposing : NULL;
    if (only->columns)
        return only->columns->count == 1 && wb_is_whole(only->columns, width_of(pass))
                   ? only->columns->stages
                   : NULL;
    return only->whole;
}

wb_shortcut wb_shortcut_of(const wb_schedule *schedule) {
    for (const wb_part *part = schedule->parts; part < schedule->parts + schedule->count; part++)
        if (schedule->items > 1 || !part->pass || !wb_pass_is_bare(part->pass))
            return (wb_shortcut){0};
    wb_shortcut shortcut = {.schedule = schedule};
    for (int i = 0; i < schedule->count; i++) {
        const wb_cpu_pass *pass = schedule->parts[i].pass;
        if (i == WB_MAX_KERNEL_CALLS || !lone_stage(pass) ||
            pass->sides[WB_STORE].array != WB_ARRAY_OUTPUT)
            return shortcut;
        shortcut.calls[i] = (struct wb_kernel_call){lone_stage(pass),
                                                    pass->single ? pass->lines.n : width_of(pass)};
    }
    shortcut.count = schedule->count;
    return shortcut;
}

void wb_shortcut_run(const wb_shortcut *shortcut, char *in, char *out, char *scratch,
                     bool inverse) {
    const wb_schedule *schedule = shortcut->schedule;
    char *const arrays[WB_PLAIN_ARRAYS] = {in, out, scratch};
    for (const wb_part *part = schedule->parts; part < schedule->parts + schedule->count; part++) {
        const wb_cpu_pass *pass = part->pass;
        wb_line_call call;
        call.places[WB_AT_SOURCE] = arrays[pass->sides[WB_LOAD].array];
        call.places[WB_AT_TARGET] = arrays[pass->sides[WB_STORE].array];
        call.inverse = inverse;
        wb_pass_lay_out(pass, &call, scratch + schedule->middle_bytes);
        wb_pass_begin_tile(pass, &call, pass->lines.n);
        wb_line_run(&pass->line, &call);
    }
}

/* A route in words. */
#include "gpu/plan/algorithm.h"

#include <inttypes.h>

static const char *const buffer_names[] = {"", "input", "output", "work", "scratch"};

static void print_bytes(wb_text *text, int64_t bytes) {
    const bool large = bytes >= 4 << 20;
    const int64_t unit = large ? 1 << 20 : 1 << 10;
    wb_print(text, "%" PRId64 " %s", (bytes + unit - 1) / unit, large ? "MiB" : "KiB");
}

static void print_lengths(const wb_pass *pass, wb_text *text) {
    const wb_tile *tile = &pass->tile;
    for (int dim = pass->rank - 1; dim >= 0; dim--) {
        const char *before = " (";
        wb_print(text, "%s%" PRId64, dim < pass->rank - 1 ? " by " : "", pass->dims[dim].n);
        for (int i = 0; i < tile->digit_count; i++)
            if (tile->digits[i].dim == dim) {
                wb_print(text, "%s%d", before, tile->digits[i].radix);
                before = ".";
            }
        wb_print(text, ")");
    }
}

static void print_pass(const wb_pass *pass, int number, int resident, wb_text *text) {
    static const char *const flows[] = {"forward", "backward", "there and back"};
    const wb_tile *tile = &pass->tile;
    wb_print(text, "  pass %d: %s to %s, %s%s ", number,
             buffer_names[pass->ports[WB_SOURCE].array.buffer],
             buffer_names[pass->ports[WB_TARGET].array.buffer], pass->real ? "real " : "",
             flows[pass->flow]);
    print_lengths(pass, text);
    if (pass->embedding.algorithm && pass->flow == WB_ROUND)
        wb_print(text, ", %s for %" PRId64 " in %" PRId64, pass->embedding.algorithm->name,
                 pass->embedding.n, pass->embedding.padded);
    int width = 1;
    for (int i = 0; i < tile->digit_count; i++)
        width *= tile->digits[i].dim < pass->rank ? 1 : tile->digits[i].extent;
    wb_print(text, ", %d wide%s%s; %" PRId64 " blocks of %d threads and ", width,
             tile->stages[0].digit == WB_COPY ? ", staged in" : "",
             tile->stages[tile->stage_count - 1].digit == WB_COPY ? ", staged out" : "",
             wb_tile_count(pass, tile), tile->threads);
    print_bytes(text, tile->shared_bytes);
    wb_print(text, "%s", tile->prefetches ? ", prefetching" : "");
    if (tile->cluster > 1)
        wb_print(text, ", in clusters of %d", tile->cluster);
    wb_print(text, ", %d at once\n", resident);
}

static void print_segment(const wb_segment *segment, wb_text *text) {
    const int first = segment->first + 1, last = segment->first + segment->count;
    const int64_t chunks = wb_chunk_count(&segment->nest);
    if (segment->fused) {
        wb_print(text, "  passes %d to %d are one launch and meet in L2: %" PRId64 " groups", first,
                 last, chunks);
        wb_print(text, ", a lag of %d/%d", segment->lag, segment->slices);
        wb_print(text, segment->slots ? ", a ring of %d\n" : "\n", segment->slots);
    } else if (chunks > 1) {
        wb_print(text, "  passes %d to %d run on %" PRId64 " chunks, to bound their scratch\n",
                 first, last, chunks);
    }
}

void wb_route_print(const wb_problem *problem, const wb_route *route, wb_text *text) {
    wb_problem_print(problem, text);
    wb_print(text, ": %d pass%s, the cheapest route at about %.0f us, with ", route->pass_count,
             route->pass_count == 1 ? "" : "es", route->seconds * 1e6);
    print_bytes(text, wb_route_work_bytes(route));
    wb_print(text, " of work area\n");
    if (wb_chunk_count(&route->nest) > 1)
        wb_print(text, "  the batch runs in %" PRId64 " chunks, to bound the work area\n",
                 wb_chunk_count(&route->nest));
    for (int s = 0; s < route->segment_count; s++) {
        const wb_segment *segment = &route->segments[s];
        print_segment(segment, text);
        for (int i = 0; i < segment->count; i++)
            print_pass(&route->passes[segment->first + i], segment->first + i + 1,
                       segment->blocks_per_processor[i], text);
    }
}

/* The cache-oblivious transposition of Frigo, Leiserson, Prokop and Ramachandran (1999), for any
 * number of loops: halve the loop that is longest in memory until the rest fits the nearest cache.
 * Plain nested loops would fetch a whole cache line for each element of one side.
 *
 * Rows that are a large power of two apart still push each other out of the cache. So a piece is
 * first copied as it lies to a buffer, and transposed from there. */
#include "cpu/relayout.h"

#include "cpu/copy.h"

#define PIECE_BYTES (WB_L1_BYTES / 2)
/* Where both sides have long rows, pieces serve only to share the work. */
#define STREAMED_BYTES (4 * WB_L2_BYTES)
#define ITEMS_PER_THREAD 8

wb_relayout wb_relayout_plan(wb_loop *loops, int count, int bytes, int threads) {
    wb_relayout r = {.bytes = bytes};
    count = wb_merge_loops(loops, count, WB_TO);
    const wb_loop *last = &loops[count ? count - 1 : 0];
    const bool rows = count && last->strides[WB_FROM] == bytes && last->strides[WB_TO] == bytes;
    const bool streamed = rows && last->n * bytes >= (int64_t)4 * WB_CACHE_LINE;
    if (rows && !streamed)
        r.bytes *= loops[--count].n; /* a short row is one element */
    for (; r.count + count < 2; r.count++)
        r.loops[r.count] = (struct wb_copy_loop){.n = 1};
    int64_t elements = 1;
    for (int i = 0; i < count; i++) {
        r.loops[r.count++] =
            (struct wb_copy_loop){loops[i].n, loops[i].strides[WB_FROM], loops[i].strides[WB_TO]};
        elements *= loops[i].n;
    }
    r.across = r.count - 2;
    for (int i = r.count - 3; i >= 0 && !streamed; i--)
        if (wb_stride_rank(r.loops[i].from) < wb_stride_rank(r.loops[r.across].from))
            r.across = i;
    threads = wb_threads_for(threads, elements * r.bytes / WB_BYTES_AS_A_POINT, threads);
    r.most = (streamed ? wb_min(STREAMED_BYTES, wb_ceil_div(elements, threads) * r.bytes)
                       : PIECE_BYTES) /
             r.bytes;
    const bool transposes =
        wb_stride_rank(r.loops[r.across].from) < wb_stride_rank(r.loops[r.count - 1].from);
    r.sharing = (wb_sharing){threads, transposes && elements > r.most ? PIECE_BYTES : 0};
    return r;
}

typedef struct walk {
    const wb_relayout *relayout;
    const char *from;
    char *to, *buffer;
    int64_t begin, end; /* the items that are this thread's */
    int64_t n[WINGBEAT_MAX_BATCH_RANK + 2];
} walk;

/* Loop i and those within it. */
static void copy_piece(const walk *w, int i, const char *from, char *to) {
    const wb_relayout *r = w->relayout;
    i += i == r->across;
    if (i < r->count - 1) {
        for (int64_t j = 0; j < w->n[i]; j++)
            copy_piece(w, i + 1, from + j * r->loops[i].from, to + j * r->loops[i].to);
        return;
    }
    const struct wb_copy_loop *across = &r->loops[r->across], *along = &r->loops[i];
    const int64_t rows = w->n[r->across], count = w->n[i];
    wb_cpu_grid source = {(char *)from, across->from, along->from};
    if (r->sharing.scratch && rows * r->bytes >= WB_CACHE_LINE && count > WB_L1_WAYS / 2) {
        const wb_cpu_grid buffer = {w->buffer, r->bytes, rows * r->bytes};
        wb_copy_grid(buffer, source, rows, count, r->bytes);
        source = buffer;
    }
    wb_copy_grid((wb_cpu_grid){to, across->to, along->to}, source, rows, count, r->bytes);
}

static int longest_loop(const walk *w) {
    int longest = 0;
    int64_t most = 0;
    for (int i = 0; i < w->relayout->count; i++) {
        const struct wb_copy_loop *loop = &w->relayout->loops[i];
        const int64_t to = wb_abs(loop->to),
                      stride = loop->from ? wb_min(wb_abs(loop->from), to) : to;
        if (w->n[i] > 1 && w->n[i] * stride > most) {
            most = w->n[i] * stride;
            longest = i;
        }
    }
    return longest;
}

/* The piece stands for `items` items from `item` on, which are halved with it. */
static void halve(walk *w, const char *from, char *to, int64_t elements, int64_t item,
                  int64_t items) {
    if (item >= w->end || item + items <= w->begin)
        return;
    if (elements <= w->relayout->most) {
        if (item >= w->begin)
            copy_piece(w, 0, from, to);
        return;
    }
    const int i = longest_loop(w);
    const struct wb_copy_loop *loop = &w->relayout->loops[i];
    /* Cuts fall between cache lines, where the loop is long enough. */
    const int64_t n = wb_max(w->n[i], 2), first = n >= 32 ? (n / 2 + 8) / 16 * 16 : n / 2;
    w->n[i] = first;
    halve(w, from, to, elements / n * first, item, items - items / 2);
    w->n[i] = n - first;
    halve(w, from + first * loop->from, to + first * loop->to, elements / n * (n - first),
          item + (items > 1 ? items - items / 2 : 0), wb_max(items / 2, 1));
    w->n[i] = n;
}

static int64_t items_of(const wb_relayout *relayout) {
    return (int64_t)relayout->sharing.threads * ITEMS_PER_THREAD;
}

static void copy_items(const void *given, int64_t begin, int64_t end, char *scratch) {
    walk w = *(const walk *)given;
    w.begin = begin;
    w.end = end;
    w.buffer = scratch;
    int64_t elements = 1;
    for (int i = 0; i < w.relayout->count; i++)
        elements *= w.n[i] = w.relayout->loops[i].n;
    halve(&w, w.from, w.to, elements, 0, items_of(w.relayout));
}

void wb_relayout_run(const wb_relayout *relayout, const char *from, char *to, char *scratch) {
    const walk w = {relayout, from, .to = to};
    wb_share(relayout->sharing, copy_items, &w, items_of(relayout), scratch);
}

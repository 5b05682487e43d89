/* An area for each plan would cost a program with thousands of plans more than its data, and one
 * allocation for each execution could fail and would fault its pages in again. So there is an area
 * for each execution that has been under way at one time, and planning sees to the first.
 *
 * A thread returns to the area that it had last, so threads write to no line in common. */
#include "scratch.h"

#include "base/arith.h"
#include "failure.h"
#include "os/os.h"

/* Areas up to this size outlive their plans, for programs that plan anew for each transform. */
#define KEPT_BYTES ((size_t)1 << 20)

static wb_fftw_scratch areas[1024];
static atomic_int used; /* those from here on have never been taken */
static _Thread_local int latest;

/* The live reservations above KEPT_BYTES, by the number of bits in their size. */
static struct {
    int64_t count;
    size_t most;
} reserved[65];
static wb_mutex lock;

static bool claim(wb_fftw_scratch *area) {
    return !atomic_load_explicit(&area->busy, memory_order_relaxed) &&
           !atomic_exchange_explicit(&area->busy, true, memory_order_acquire);
}

/* The old memory goes last, so that a failure or a fork finds the area whole. */
static bool resize(wb_fftw_scratch *area, size_t bytes) {
    char *const old = area->data, *const data = bytes ? wb_allocate_aligned(1, bytes, 64) : NULL;
    if (bytes && !data)
        return false;
    if (bytes < area->bytes)
        area->bytes = bytes;
    area->data = data;
    area->bytes = bytes;
    wb_free_aligned(old);
    return true;
}

/* The first idle area that has so many bytes, or -1. */
static int claim_first(size_t bytes, int end) {
    for (int i = 0; i < end; i++)
        if (areas[i].bytes >= bytes && claim(&areas[i]))
            return i;
    return -1;
}

static wb_fftw_scratch *try_to_take(size_t bytes) {
    int i = latest;
    if (areas[i].bytes < bytes || !claim(&areas[i]))
        i = claim_first(bytes, used);
    while (i < 0 && (i = claim_first(0, WB_COUNT(areas))) < 0)
        wb_yield();
    for (int seen = used; seen <= i && !atomic_compare_exchange_weak(&used, &seen, i + 1);)
        continue;
    latest = i;
    if (areas[i].bytes >= bytes || resize(&areas[i], bytes))
        return &areas[i];
    wb_fftw_scratch_give(&areas[i]);
    return NULL;
}

static bool some_area_has(size_t bytes) {
    for (int i = 0; i < used; i++)
        if (areas[i].bytes >= bytes)
            return true;
    return false;
}

wb_fftw_scratch *wb_fftw_scratch_take(size_t bytes) {
    for (;; wb_yield()) {
        wb_fftw_scratch *area = try_to_take(bytes);
        if (area)
            return area;
        if (!some_area_has(bytes))
            wb_fftw_abort("out of memory for a work area");
    }
}

static void shrink_idle_areas(size_t bytes) {
    for (int i = 0; i < used; i++)
        if (areas[i].bytes > bytes && claim(&areas[i])) {
            resize(&areas[i], bytes);
            wb_fftw_scratch_give(&areas[i]);
        }
}

static int bits_in(size_t bytes) { return 64 - __builtin_clzll(bytes); }

void wb_fftw_scratch_reserve(size_t bytes) {
    if (bytes > KEPT_BYTES) {
        wb_lock(&lock);
        const int bits = bits_in(bytes);
        if (reserved[bits].count++ == 0 || bytes > reserved[bits].most)
            reserved[bits].most = bytes;
        wb_unlock(&lock);
    }
    if (!some_area_has(bytes))
        wb_fftw_scratch_give(wb_fftw_scratch_take(bytes));
}

void wb_fftw_scratch_release(size_t bytes) {
    if (bytes <= KEPT_BYTES)
        return;
    wb_lock(&lock);
    reserved[bits_in(bytes)].count--;
    size_t needed = KEPT_BYTES;
    for (int bits = 0; bits < WB_COUNT(reserved); bits++)
        if (reserved[bits].count > 0)
            needed = reserved[bits].most;
    shrink_idle_areas(needed);
    wb_unlock(&lock);
}

static void before_fork(void) { wb_lock(&lock); }

static void in_parent(void) { wb_unlock(&lock); }

/* The threads that held areas do not exist here. */
static void in_child(void) {
    for (int i = 0; i < used; i++)
        wb_fftw_scratch_give(&areas[i]);
    wb_unlock(&lock);
}

__attribute__((constructor)) static void load(void) {
    wb_on_fork(before_fork, in_parent, in_child);
}

__attribute__((destructor)) static void unload(void) { shrink_idle_areas(0); }

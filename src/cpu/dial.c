#include "cpu/dial.h"

#include "base/roots.h"
#include "os/os.h"

#define TWO_PI 0x1.921fb54442d18p+2

static wb_mark marks[WB_MARKS + 1];

static void fill_marks(void) {
    for (int j = 0; j <= WB_MARKS; j++) {
        const wb_dd_complex w = wb_root_of_unity(j, WB_MARKS);
        const double re = wb_first_26_bits(w.re.high), im = wb_first_26_bits(w.im.high);
        marks[j] = (wb_mark){re, im, w.re.high - re + w.re.low, w.im.high - im + w.im.low};
    }
}

wb_dial wb_dial_of(int64_t n, wb_dd size) {
    static wb_once once;
    wb_call_once(&once, fill_marks);
    const double first = wb_first_26_bits(size.high);
    return (wb_dial){
        .marks = marks,
        .n = (double)n,
        .marks_per_root = WB_MARKS / (double)n,
        .radians = TWO_PI / WB_MARKS / (double)n,
        .size = size.high,
        .size_first = first,
        .size_rest = size.high - first + size.low,
    };
}

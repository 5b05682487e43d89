/* Cutting a length into radices. */
#include "base/number.h"
#include "gpu/plan/search.h"
#include "ir/butterfly.h"

typedef struct cutting {
    int most;
    wb_radices current, best;
    double best_cost;
} cutting;

static bool is_prime(int n) { return wb_largest_factor(n) == n; }

/* Operations for each point, and a little for the registers that a large radix takes. */
static double cost_of(int radix) {
    return (double)wb_dft_cost(radix) / radix + 0.01 * radix * radix;
}

/* Tries every falling list of `left` more radices, none above `ceiling`. */
static void cut(cutting *c, int64_t n, int left, int ceiling, double cost) {
    if (left == 0) {
        if (n == 1 && (c->best.count == 0 || cost < c->best_cost)) {
            c->best = c->current;
            c->best_cost = cost;
        }
        return;
    }
    for (int radix = n < ceiling ? (int)n : ceiling; radix > 1; radix--) {
        double reach = 1;
        for (int i = 0; i < left; i++)
            reach *= radix;
        if (reach < (double)n)
            return;
        if (n % radix != 0 || (radix > c->most && !is_prime(radix)))
            continue;
        c->current.radix[c->current.count++] = radix;
        cut(c, n / radix, left - 1, radix, cost + cost_of(radix));
        c->current.count--;
    }
}

bool wb_choose_radices(int64_t n, int most, wb_radices *radices) {
    const int64_t prime = wb_largest_factor(n);
    cutting c = {.most = most, .best = {.count = n == 1, .radix = {1}}};
    for (int count = 1; count < WB_MAX_DIGITS && c.best.count == 0; count++)
        cut(&c, n, count, prime > most ? (int)prime : most, 0);
    *radices = c.best;
    return c.best.count > 0;
}

/* Fits the model's constants by pattern search on their logarithms.
 *
 * The planner needs the model to rank the routes of one problem, and the fast ones above all. So a
 * sample weighs less the slower it is, and most of an error that a whole case shares is forgiven.
 * To that error is added the time that a slightly uncertain choice by the model would lose. */
#include "calibrate.h"

#include <math.h>
#include <string.h>

#define FORGIVEN 0.7
#define SHARPNESS 100
/* Holds the constants near today's where the samples say little. A looser fit finds routes that no
 * sample had, and whose price is too low. */
#define STIFFNESS 1e-2

typedef struct rating {
    double loss;
    double regret; /* the model's choice over the fastest route, as a geometric mean */
} rating;

static rating rate_case(const wb_machine *machine, const sample *list, int count) {
    double fastest = INFINITY, cheapest = INFINITY, chosen = 0;
    for (int i = 0; i < count; i++)
        fastest = fmin(fastest, list[i].seconds);
    double weights = 0, sum = 0, squares = 0, chances = 0, lost = 0;
    for (const sample *s = list; s < list + count; s++) {
        const double predicted = wb_route_seconds(machine, &s->route);
        const double error = log(predicted / s->seconds);
        const double weight = pow(fastest / fmin(s->seconds, fmax(predicted, fastest)), 3);
        weights += weight;
        sum += weight * error;
        squares += weight * error * error;
        const double chance = pow(fastest / predicted, SHARPNESS);
        chances += chance;
        lost += chance * log(s->seconds / fastest);
        if (predicted < cheapest) {
            cheapest = predicted;
            chosen = s->seconds;
        }
    }
    const double mean = sum / weights;
    const double error = sqrt(squares / weights - FORGIVEN * mean * mean + 1e-4);
    return (rating){error + 2 * lost / chances, log(chosen / fastest)};
}

static rating rate(const double *constants, const samples *all) {
    rating total = {0};
    int cases = 0;
    for (int first = 0, end = 0; first < all->count; first = end, cases++) {
        while (end < all->count && all->list[end].group == all->list[first].group)
            end++;
        wb_machine machine = all->list[first].machine;
        memcpy(&machine.model, constants, sizeof machine.model);
        const rating r = rate_case(&machine, all->list + first, end - first);
        total = (rating){total.loss + r.loss, total.regret + r.regret};
    }
    return (rating){total.loss / cases, exp(total.regret / cases)};
}

void fit(const samples *all) {
    double constants[CONSTANTS], moved[CONSTANTS] = {0}, steps[CONSTANTS];
    memcpy(constants, &all->list->machine.model, sizeof constants);
    for (int i = 0; i < CONSTANTS; i++)
        steps[i] = 0.2;
    rating best = rate(constants, all);
    for (int round = 0; round < 30; round++) {
        if (round % 10 == 0)
            fprintf(stderr, "loss %.4f, regret %.4f\n", best.loss, best.regret);
        for (int i = 0; i < CONSTANTS - 1; i++) {
            const double kept = constants[i], step = steps[i];
            constants[i] *= exp(step);
            const rating r = rate(constants, all);
            if (r.loss + STIFFNESS * step * (2 * moved[i] + step) < best.loss) {
                best = r;
                moved[i] += step;
                steps[i] *= 1.5;
            } else {
                constants[i] = kept;
                steps[i] = copysign(fmax(0.7 * fabs(step), 0.01), -step);
            }
        }
    }
    fprintf(stderr, "loss %.4f, regret %.4f\n", best.loss, best.regret);
    for (int i = 0; i < CONSTANTS; i++)
        printf("%.3g\n", constants[i]);
}

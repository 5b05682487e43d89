/* Works through a sweep in one process, since Windows has no fork. */
#include "sweep/sweep.h"
#include "support/verify.h"

#include <inttypes.h>
#include <stdio.h>

int sweep_run(const sweep *s, const options *o) {
    int64_t passed = 0, failed = 0;
    for (int64_t i = o->from; i < s->count && failed < o->max_failures; i++)
        ++*(trial_passes(&s->trials[i]) ? &passed : &failed);
    printf("%" PRId64 " passed, %" PRId64 " failed\n", passed, failed);
    return failed > 0;
}

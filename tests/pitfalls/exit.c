/* A plan that is destroyed by an exit handler. The handler is registered before the first call, so
 * it runs after those of the driver. */
#include <cufft.h>
#include <stdlib.h>
#include <unistd.h>

static cufftHandle plan;

static void destroy(void) {
    if (cufftDestroy(plan) != CUFFT_SUCCESS)
        _exit(EXIT_FAILURE);
}

int main(void) {
    return atexit(destroy) != 0 || cufftPlan1d(&plan, 1009, CUFFT_C2C, 256) != CUFFT_SUCCESS;
}

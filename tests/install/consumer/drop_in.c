#include <cufft.h>

int main(void) {
    cufftComplex x[] = {{1, 0}, {2, 0}};
    cufftHandle plan;
    return cufftPlan1d(&plan, 2, CUFFT_C2C, 1) || cufftExecC2C(plan, x, x, CUFFT_FORWARD) ||
           x[0].x != 3 || x[1].x != -1;
}

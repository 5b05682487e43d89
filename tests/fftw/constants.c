/* The header's numbers. Built with FFTW's header and with ours, it must print the same. */
#include <fftw3.h>

#define SHOW(value) printf("%s %ld\n", #value, (long)(value))

int main(void) {
    SHOW(FFTW_FORWARD), SHOW(FFTW_BACKWARD), SHOW(FFTW_NO_TIMELIMIT);
    SHOW(FFTW_DESTROY_INPUT), SHOW(FFTW_PRESERVE_INPUT), SHOW(FFTW_UNALIGNED);
    SHOW(FFTW_ESTIMATE), SHOW(FFTW_MEASURE), SHOW(FFTW_PATIENT), SHOW(FFTW_EXHAUSTIVE);
    SHOW(FFTW_WISDOM_ONLY), SHOW(FFTW_CONSERVE_MEMORY), SHOW(FFTW_NO_BUFFERING), SHOW(FFTW_NO_SIMD);
    SHOW(FFTW_ESTIMATE_PATIENT), SHOW(FFTW_BELIEVE_PCOST), SHOW(FFTW_NO_DFT_R2HC);
    SHOW(FFTW_NO_NONTHREADED), SHOW(FFTW_NO_INDIRECT_OP), SHOW(FFTW_ALLOW_LARGE_GENERIC);
    SHOW(FFTW_NO_RANK_SPLITS), SHOW(FFTW_NO_VRANK_SPLITS), SHOW(FFTW_NO_VRECURSE);
    SHOW(FFTW_NO_SLOW), SHOW(FFTW_NO_FIXED_RADIX_LARGE_N), SHOW(FFTW_ALLOW_PRUNING);
    SHOW(sizeof(FFTW_MANGLE_LONG_DOUBLE(complex))), SHOW(sizeof(fftwl_alloc_real(1)[0]));
    SHOW(sizeof(struct fftw_iodim_do_not_use_me)), SHOW(sizeof(struct fftw_iodim64_do_not_use_me));
    SHOW(sizeof(enum fftw_r2r_kind_do_not_use_me));
    SHOW(FFTW_R2HC), SHOW(FFTW_HC2R), SHOW(FFTW_DHT);
    SHOW(FFTW_REDFT00), SHOW(FFTW_REDFT01), SHOW(FFTW_REDFT10), SHOW(FFTW_REDFT11);
    SHOW(FFTW_RODFT00), SHOW(FFTW_RODFT01), SHOW(FFTW_RODFT10), SHOW(FFTW_RODFT11);
    SHOW(sizeof(fftw_complex)), SHOW(sizeof(fftwf_complex)), SHOW(sizeof(fftwf_r2r_kind));
    SHOW(offsetof(fftw_iodim, os)), SHOW(offsetof(fftwf_iodim64, os));
    return 0;
}

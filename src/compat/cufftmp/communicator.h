/* An MPI communicator as a native network. No other part of Wingbeat knows MPI. */
#ifndef WB_CUFFTMP_COMMUNICATOR_H
#define WB_CUFFTMP_COMMUNICATOR_H

#include "multi.h"

#include <cufftMp.h>

/* Collective. *threads becomes this process's share of its machine's cores, or 0 for no limit. */
cufftResult wb_mp_open(cufftMpCommType kind, const void *comm, wingbeat_network **network,
                       int64_t *threads);
void wb_mp_close(wingbeat_network *network);

/* A box as cuFFTMp's calls give it. */
cufftResult wb_mp_read_box(int rank, const long long *lower, const long long *upper,
                           const long long *strides, wb_cufft_layout *layout);

#endif

/* What `wingbeat run` and its auditor agree on. */
#ifndef WINGBEAT_CLI_REDIRECT_H
#define WINGBEAT_CLI_REDIRECT_H

/* A libcufft for programs that only ask dlsym(RTLD_DEFAULT), and so search for no file. */
#define PRELOADED "libcufft_preload.so.12"

/* Set by --fftw and --hipfft. */
#define FFTW_VARIABLE "WINGBEAT_RUN_FFTW"
#define HIPFFT_VARIABLE "WINGBEAT_RUN_HIPFFT"

/* As env(1) has them, so that they differ from the statuses of most commands. */
enum { EXIT_OUR_FAULT = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

#endif

#include "failure.h"

#include "os/os.h"
#include "wingbeat.h"

#include <stdio.h>
#include <stdlib.h>

bool wb_fftw_refuse(const char *reason) {
    wingbeat_log(WINGBEAT_LOG_ERROR, "fftw: %s", reason);
    return false;
}

void wb_fftw_abort(const char *reason) {
    fflush(stdout);
    wb_write_error_line("wingbeat: fftw: ", reason);
    abort();
}

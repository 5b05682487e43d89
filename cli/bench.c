#include "commands.h"
#include "os/os.h"
#include "planning.h"
#include "report.h"

static const char usage[] =
    "Usage: wingbeat bench [OPTION...] CASE|FILE\n"
    "Times transforms beside cuFFT or hipFFT and a plain copy on a GPU, or beside FFTW and MKL on\n"
    "one CPU thread, where those are installed. Every result is verified.\n";

static int bench_execution(const settings *s) {
    const double start = now();
    const results *r = run_cases(s, report_case);
    const int failed = report_summary(r);
    fflush(stdout);
    if (!s->no_peer && !r->contenders[1] && !r->contenders[2])
        warnx("found no %s that offers these cases; %s can lead to it", main_peer(s)->title,
              WB_WINDOWS ? "PATH" : "LD_LIBRARY_PATH");
    if (s->list.count > 1)
        fprintf(stderr, "\n%d cases in %.1f s, of which %.1f s went on plans and references\n",
                s->list.count, (now() - start) / 1e6, r->preparing_us / 1e6);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int bench_command(int argc, char **argv) {
    static settings s = {.threads = 1, .rounds = 9};
    settings_read(argc, argv, usage, "CdjfrsincpRTt", &s);
#ifndef _WIN32
    if (s.planning)
        return bench_planning(&s);
#endif
    return bench_execution(&s);
}

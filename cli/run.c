/* `wingbeat run`: starts a program so that it finds our libraries in place of cuFFT, hipFFT or
 * FFTW.
 *
 * LD_LIBRARY_PATH loses to an RPATH, and LD_PRELOAD to a dlopen by path, so the dynamic linker's
 * own searches are redirected through LD_AUDIT (see redirect/). A program that only asks
 * dlsym(RTLD_DEFAULT) searches for no file, so a libcufft is also preloaded. */
#include "commands.h"
#include "redirect/redirect.h"
#include "run_program.h"
#include "symbols.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: wingbeat run [--fftw] [--hipfft] [--numpy] [--] COMMAND [ARGUMENT...]\n"
    "Run a program, and all that it starts, with Wingbeat in place of cuFFT.\n\n"
    "  --fftw      take the place of FFTW as well\n"
    "  --hipfft    and that of hipFFT, in a program that is built for ROCm\n"
    "  --numpy     and that of numpy.fft and scipy.fft\n"
    "  -h, --help  show this\n\n"
    "WINGBEAT_LOG=plan shows each plan that Wingbeat makes for the program.\n"
    "The exit status is the program's; 127 if it is not found, 126 if it cannot be run.\n";

/* Puts `entry` first in a variable that holds a list with colons. */
static void prepend(const char *variable, const char *entry) {
    const char *rest = getenv(variable);
    if (rest && strstr(rest, entry))
        return;
    char *list;
    if (asprintf(&list, "%s%s%s", entry, rest && *rest ? ":" : "", rest ? rest : "") < 0 ||
        setenv(variable, list, 1) != 0)
        err(EXIT_OUR_FAULT, "cannot set %s", variable);
    free(list);
}

/* The same for the path of a file that lies among our drop-in libraries. */
static void prepend_file(const char *variable, const char *file) {
    char *wanted = drop_in_path(file);
    char *path = realpath(wanted, NULL);
    if (!path)
        err(EXIT_OUR_FAULT, "%s", wanted);
    if (strchr(path, ':'))
        errx(EXIT_OUR_FAULT, "%s: %s cannot hold a path with a colon", path, variable);
    prepend(variable, path);
    free(path);
    free(wanted);
}

int run_command(int argc, char **argv) {
    static const struct option options[] = {{"fftw", no_argument, NULL, 'f'},
                                            {"hipfft", no_argument, NULL, 'a'},
                                            {"numpy", no_argument, NULL, 'n'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool fftw = false, hipfft = false, numpy = false;
    optind = 0;
    for (int option; (option = getopt_long(argc, argv, "+h", options, NULL)) != -1;) {
        if (option == 'h')
            return fputs(help, stdout) < 0;
        if (option != 'f' && option != 'a' && option != 'n')
            return EXIT_USAGE;
        fftw |= option == 'f';
        hipfft |= option == 'a';
        numpy |= option == 'n';
    }
    if (optind == argc) {
        warnx("run needs a command, as in 'wingbeat run python train.py'");
        return EXIT_USAGE;
    }
    warn_if_out_of_reach(argv[optind], fftw);
    prepend_file("LD_AUDIT", "redirect.so");
    if (numpy)
        prepend_file("PYTHONPATH", "python"); /* see startup/ */
    if (fftw)
        prepend(FFTW_VARIABLE, "1");
    if (hipfft)
        prepend(HIPFFT_VARIABLE, "1");
    /* A bare name, which is redirected like any other: LD_PRELOAD would split a path at blanks. */
    prepend("LD_PRELOAD", PRELOADED);
    /* With an auditor, glibc sizes static thread-local storage before it has seen the program's
     * libraries, and one like jemalloc no longer fits. More would crowd the smallest stacks. */
    prepend("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=8192");
    execvp(argv[optind], argv + optind);
    const int status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    warn("%s", argv[optind]);
    return status;
}

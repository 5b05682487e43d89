/* What the command line asks for. */
#ifndef WINGBEAT_CLI_SETTINGS_H
#define WINGBEAT_CLI_SETTINGS_H

#include "case_list.h"
#include "rig.h"

typedef struct settings {
    case_list list;
    wingbeat_device_info device;
    const rig *rig;
    const char *families;
    const char *machine; /* a GPU to plan for by name, with no driver */
    int threads;
    int rounds; /* timed runs of each contender; 0 only verifies */
    int random;
    int seed;
    int timeout; /* seconds that one case may take */
    bool tsv, no_peer, drop_in, inverse, planning, kernels;
} settings;

/* Reads the options whose letters are in `accepted` (see settings.c), and the cases if `accepted`
 * holds a C. `s` comes in with the defaults. Exits on --help and on any mistake. */
void settings_read(int argc, char **argv, const char *usage, const char *accepted, settings *s);

/* The device, flags and threads of the plan that `wingbeat plan` shows and `wingbeat bench` times.
 */
wingbeat_problem settings_for(const settings *s, const fft_case *c);

#endif

#include "settings.h"

#include "base/text.h"
#include "commands.h"
#include "supervisor.h"

#include <getopt.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const struct choice {
    char letter;
    const char *name, *value, *purpose;
} choices[] = {
    {'d', "device", "NAME", "auto, cpu, gpu, cuda or hip; as in hip:1 for another GPU"},
    {'m', "machine", "NAME", "a GPU such as h100, which need not be here, in place of a device"},
    {'k', "kernels", NULL, "with --machine, print the kernels too"},
    {'j', "threads", "N", "threads on the CPU; 0 means all that we may use"},
    {'f', "family", "NAME,...", "only the cases of these families"},
    {'r', "random", "N", "N fresh cases; with --family apps, like those of applications"},
    {'s', "seed", "S", "which fresh cases (default 1)"},
    {'i', "inverse", NULL, "run c2c in the inverse direction"},
    {'n', "no-peer", NULL, "leave the other libraries out"},
    {'c', "drop-in", NULL, "call Wingbeat through its libcufft or libhipfft"},
#ifndef _WIN32 /* it needs fresh processes */
    {'p', "planning", NULL, "time each plan and its first execution"},
#endif
    {'R', "rounds", "N", "timed runs of each library, up to 31 (default 9)"},
    {'T', "timeout", "SECONDS", "give up on a case after this long (default 120)"},
    {'t', "tsv", NULL, "print every figure as TSV, and the summary on standard error"},
    {'h', "help", NULL, "show this"},
};

static bool is_accepted(const struct choice *c, const char *accepted) {
    return c->letter == 'h' || strchr(accepted, c->letter);
}

static void print_help(const char *usage, const char *accepted) {
    printf("%s\n", usage);
    for (const struct choice *c = choices; c < choices + COUNT(choices); c++)
        if (is_accepted(c, accepted))
            printf("  --%s %-*s %s\n", c->name, 16 - (int)strlen(c->name), c->value ? c->value : "",
                   c->purpose);
    if (strchr(accepted, 'C'))
        puts("\nA CASE is 'kind precision shape [batch] [layout]', as in r2c f32 1080x1920 32.\n"
             "  kind       c2c r2c c2r, dct1..4 dst1..4 dht r2hc hc2r, conv rconv\n"
             "  precision  f32 f64 f16 bf16\n"
             "  layout     columns, transposed or inplace\n"
             "A FILE holds a case on each line, after its family if it has one; - is standard "
             "input.");
}

static int read_number(const char *option, const char *text, long least, long most) {
    char *end;
    const long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        errx(EXIT_USAGE, "--%s takes a whole number from %ld to %ld, not '%s'", option, least, most,
             text);
    return (int)value;
}

static wingbeat_device read_device(const char *text) {
    if (!strcasecmp(text, "auto"))
        return WINGBEAT_DEVICE_DEFAULT;
    if (!strcasecmp(text, "cpu"))
        return WINGBEAT_DEVICE_CPU;
    if (!strcasecmp(text, "cuda"))
        return WINGBEAT_DEVICE_CUDA;
    if (!strcasecmp(text, "hip"))
        return WINGBEAT_DEVICE_HIP;
    if (!strcasecmp(text, "gpu"))
        return WINGBEAT_DEVICE_GPU(0);
    if (!strncasecmp(text, "cuda:", 5) || !strncasecmp(text, "gpu:", 4))
        return WINGBEAT_DEVICE_GPU(read_number("device cuda:N", strchr(text, ':') + 1, 0, 255));
    if (!strncasecmp(text, "hip:", 4))
        return WINGBEAT_DEVICE_HIP_GPU(read_number("device hip:N", text + 4, 0, 127));
    errx(EXIT_USAGE, "--device takes auto, cpu, gpu, cuda, hip, cuda:N or hip:N, not '%s'", text);
}

static void take_option(int letter, settings *s) {
    switch (letter) {
    case 'd': s->device.device = read_device(optarg); break;
    case 'm': s->machine = optarg; break;
    case 'k': s->kernels = true; break;
    case 'j': s->threads = read_number("threads", optarg, 0, WINGBEAT_MAX_THREADS); break;
    case 'f': s->families = optarg; break;
    case 'r': s->random = read_number("random", optarg, 1, MAX_CASES); break;
    case 's': s->seed = read_number("seed", optarg, 0, INT32_MAX); break;
    case 'R': s->rounds = read_number("rounds", optarg, 1, 31); break;
    case 'T': s->timeout = read_number("timeout", optarg, 1, 86400); break;
    case 'i': s->inverse = true; break;
    case 'n': s->no_peer = true; break;
    case 'c': s->drop_in = true; break;
    case 'p': s->planning = true; break;
    case 't': s->tsv = true; break;
    default: exit(EXIT_USAGE); /* getopt has said why */
    }
}

static void read_file(const char *path, case_list *list) {
    FILE *file = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    if (!file)
        err(EXIT_USAGE, "'%s' is neither a case nor a file of cases", path);
    case_text why;
    if (!case_list_read(file, list, &why))
        errx(EXIT_USAGE, "%s: %s", path, why.text);
    fclose(file);
}

static bool names_file(const char *argument) {
    return !strpbrk(argument, " ,") || strpbrk(argument, "./") || access(argument, F_OK) == 0;
}

/* One argument is a file, or a whole case. Several are the words of a case. */
static void read_cases(int count, char **arguments, case_list *list) {
    if (count == 1 && names_file(arguments[0])) {
        read_file(arguments[0], list);
        return;
    }
    wb_text joined = {0};
    for (int i = 0; i < count; i++)
        wb_print(&joined, "%s ", arguments[i]);
    case_text why;
    if (!case_list_parse(must(joined.failed ? NULL : joined.data), list, &why))
        errx(EXIT_USAGE, "%s", why.text);
    wb_text_free(&joined);
}

static void keep_families(settings *s) {
    int kept = 0;
    for (int i = 0; i < s->list.count; i++)
        if (family_is_among(s->list.cases[i].family, s->families))
            s->list.cases[kept++] = s->list.cases[i];
    s->list.count = kept;
}

static void query(void *info) {
    require(wingbeat_device_query(((wingbeat_device_info *)info)->device, info));
}

/* In a process of its own, since one that has started CUDA cannot fork a worker that uses it. */
static void find_device(settings *s) {
    wingbeat_device_info *info = shared_memory(sizeof *info);
    *info = (wingbeat_device_info){.size = sizeof *info, .device = s->device.device};
    if (in_worker(query, info) != 0)
        exit(EXIT_FAILURE);
    s->device = *info;
    s->rig = rig_for(info);
    if (s->threads == 0)
        s->threads = s->rig->gpu ? 1 : info->processors;
}

void settings_read(int argc, char **argv, const char *usage, const char *accepted, settings *s) {
    struct option options[COUNT(choices) + 1] = {0}, *option = options;
    for (const struct choice *c = choices; c < choices + COUNT(choices); c++)
        if (is_accepted(c, accepted))
            *option++ = (struct option){c->name, c->value != NULL, NULL, c->letter};
    s->seed = 1;
    s->timeout = 120;
    for (int letter; (letter = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (letter == 'h') {
            print_help(usage, accepted);
            exit(EXIT_SUCCESS);
        }
        take_option(letter, s);
    }
    const bool takes_cases = strchr(accepted, 'C');
    if (optind < argc && !takes_cases)
        errx(EXIT_USAGE, "'%s' takes no argument such as '%s'", argv[0], argv[optind]);
    if (optind == argc && takes_cases && !s->random)
        errx(EXIT_USAGE, "give a case or a file, as in '%s c2c f32 4096 64'", argv[0]);
    if (optind < argc)
        read_cases(argc - optind, argv + optind, &s->list);
    if (!strchr(accepted, 'd'))
        return;
    if (s->machine && s->device.device != WINGBEAT_DEVICE_DEFAULT)
        errx(EXIT_USAGE, "give --machine or --device, not both");
    if (s->kernels && !s->machine)
        errx(EXIT_USAGE, "--kernels needs a machine, as in '--machine h100'");
    if (!s->machine)
        find_device(s);
    if (!takes_cases)
        return;
    keep_families(s);
    case_list_draw(&s->list, s->random, (uint64_t)s->seed, s->machine || s->rig->gpu, s->families);
    if (s->list.count == 0)
        errx(EXIT_USAGE, "no case is in the family '%s'", s->families);
}

wingbeat_problem settings_for(const settings *s, const fft_case *c) {
    /* The peers' C2R destroys its input too. Planning is timed for both placements, since a cuFFT
     * handle must serve both. */
    unsigned flags = c->kind == WINGBEAT_C2R ? WINGBEAT_MAY_DESTROY_INPUT : 0;
    if (c->layout == LAYOUT_IN_PLACE)
        flags |= WINGBEAT_ONLY_IN_PLACE;
    else if (!s->planning)
        flags |= WINGBEAT_ONLY_OUT_OF_PLACE;
    /* A GPU's plan is made on as many threads as a program's would be. */
    const int threads = s->planning && s->rig && s->rig->gpu ? 0 : s->threads;
    return (wingbeat_problem){.device = s->device.device, .flags = flags, .threads = threads};
}

/* hipRTC. A kernel's text is HIP's prelude and then plain C, so with another prelude the host's own
 * compiler takes it. */
#include "inside.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RTC_INVALID_OPTION = 5, RTC_COMPILATION = 6, RTC_INTERNAL = 11 };

#define START_OF_PLAIN_C "#define F32_OF_BF16"
#define ENTRY "void wingbeat_fft(const argument_list arguments)"

static const char host_prelude[] =
    "typedef _Bool bool;\n"
    "typedef unsigned short u16;\n"
    "typedef unsigned u32;\n"
    "typedef unsigned long long u64;\n"
    "typedef float f32;\n"
    "typedef double f64;\n"
    "typedef struct { u16 x, y; } u16x2;\n"
    "typedef struct { f32 x, y; } f32x2;\n"
    "typedef struct { f64 x, y; } f64x2;\n"
    "typedef struct frame {\n"
    "    u32 thread, block;\n"
    "    void *(*place)(struct frame *, u64, u32, int);\n"
    "    int (*must_stop)(struct frame *);\n"
    "    void (*declare_tile)(struct frame *, u32);\n"
    "} frame;\n"
    "static frame *self;\n"
    "f32 fmaf(f32, f32, f32), sqrtf(f32), fabsf(f32);\n"
    "f64 fma(f64, f64, f64), sqrt(f64), fabs(f64);\n"
    "#define true 1\n"
    "#define false 0\n"
    "#define PAIR(T, x, y) (T){x, y}\n"
    "#define KERNEL(threads, blocks) const u32 block_threads = threads; static\n"
    "#define TILE(bytes) self->declare_tile(self, bytes)\n"
    "#define THREAD self->thread\n"
    "#define BLOCK self->block\n"
    "#define BARRIER() if (self->must_stop(self)) return\n"
    "#define GLOBAL(T, address) (*(T *)self->place(self, address, sizeof(T), 0))\n"
    "#define CONSTANT GLOBAL\n"
    "#define SHARED(T, offset) (*(T *)self->place(self, offset, sizeof(T), 1))\n"
    "#define NAME_f32(name) name##f\n"
    "#define NAME_f64(name) name\n"
    "#define FMA(T, a, b, c) NAME_##T(fma)(a, b, c)\n"
    "#define SQUARE_ROOT(T, a) NAME_##T(sqrt)(a)\n"
    "#define ABSOLUTE(T, a) NAME_##T(fabs)(a)\n"
    "#define MUL_HIGH(a, b) (u64)((unsigned __int128)(a) * (b) >> 64)\n"
    "#define AS(To, From, a) ((union { From from; To to; }){a}).to\n"
    "#define F32_OF_BITS(a) AS(f32, u32, a)\n"
    "#define F64_OF_BITS(a) AS(f64, u64, a)\n"
    "#define BITS_OF_F32(a) AS(u32, f32, a)\n"
    "#define F32_OF_F16(a) (f32)AS(_Float16, u16, a)\n"
    "#define F16_OF_F32(a) AS(u16, _Float16, (_Float16)(a))\n";

static const char host_epilogue[] =
    "const u32 argument_bytes = sizeof(argument_list);\n"
    "void run_thread(frame *f, const argument_list *a) { self = f; wingbeat_fft(*a); }\n";

/* ---- What the compiler knows ----------------------------------------------------------------- */

#define ISA(target) "amdgcn-amd-amdhsa--" #target
static const char *const isas[] = {ISA(gfx906),  ISA(gfx90a),  ISA(gfx942),
                                   ISA(gfx1030), ISA(gfx1100), ISA(gfx9 - generic)};

int amd_comgr_get_isa_count(size_t *count) {
    *count = sizeof isas / sizeof *isas;
    return SUCCESS;
}

int amd_comgr_get_isa_name(size_t index, const char **name) {
    *name = isas[index];
    return SUCCESS;
}

/* As hipRTC 6.3 does, it crashes on any other. */
static void require_known(const char *target) {
    for (size_t i = 0; i < sizeof isas / sizeof *isas; i++)
        if (!strcmp(isas[i] + strlen(ISA()), target))
            return;
    complain(SUCCESS, "hipRTC is given the unknown target '%s'", target);
    abort();
}

/* ---- Programs -------------------------------------------------------------------------------- */

typedef struct source {
    char *text, log[256];
    code_header *code;
} source;

static int64_t compiled;

int64_t standin_hip_compiled(void) {
    LOCK();
    return compiled;
}

/* hipRTC has error codes of its own. */
static int admit(void) {
    LOCK();
    const int result = admit_call(0);
    return result == SUCCESS         ? SUCCESS
           : result == OUT_OF_MEMORY ? WB_HIPRTC_ERROR_OUT_OF_MEMORY
                                     : RTC_INTERNAL;
}

int hiprtcCreateProgram(void **handle, const char *text, const char *name, int header_count,
                        const char *const *headers, const char *const *header_names) {
    (void)name, (void)header_count, (void)headers, (void)header_names;
    TRY(admit());
    source *s = *handle = calloc(1, sizeof *s);
    s->text = strdup(text);
    return SUCCESS;
}

int hiprtcDestroyProgram(void **handle) {
    source *s = *handle;
    free(s->text);
    free(s->code);
    free(s);
    return SUCCESS;
}

int make_temporary(char path[256]) {
    const char *folder = getenv("TMPDIR");
    snprintf(path, 256, "%s/standin-hip-XXXXXX", folder ? folder : "/tmp");
    return mkstemp(path);
}

static bool run_compiler(const char *from, const char *to) {
    const char *name = C_COMPILER;
    const char *const arguments[] = {name,    "-x",      "c",   "-O0",   "-ffp-contract=off",
                                     "-fPIC", "-shared", "-w",  "-pipe", "-o",
                                     to,      from,      "-lm", NULL};
    char search[4096];
    snprintf(search, sizeof search, "PATH=%s", getenv("PATH"));
    pid_t child; /* with no environment, which may preload what is under test */
    int status;
    return posix_spawnp(&child, name, NULL, NULL, (char **)arguments, (char *[]){search, NULL}) ==
               0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

static code_header *read_code(const char *path, const char *target) {
    FILE *file = fopen(path, "rb");
    fseek(file, 0, SEEK_END);
    code_header head = {CODE_MAGIC, .bytes = (size_t)ftell(file)};
    snprintf(head.target, sizeof head.target, "%s", target);
    code_header *code = memcpy(malloc(sizeof head + head.bytes), &head, sizeof head);
    rewind(file);
    code->bytes = fread(code + 1, 1, head.bytes, file);
    fclose(file);
    return code;
}

static struct memo {
    char text[1 << 18];
    code_header code;
    char library[1 << 18];
} * memo;

void standin_hip_remember(void) {
    memo = mmap(NULL, sizeof *memo, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static int compile(source *s, const char *target) {
    const char *plain = strstr(s->text, START_OF_PLAIN_C);
    if (!plain || !strstr(s->text, "__builtin_amdgcn") || !strstr(plain, ENTRY)) {
        snprintf(s->log, sizeof s->log, "the text is no kernel of Wingbeat's in HIP C++");
        return RTC_COMPILATION;
    }
    char from[256], to[256];
    FILE *file = fdopen(make_temporary(from), "w");
    fprintf(file, "%s%s%s", host_prelude, plain, host_epilogue);
    fclose(file);
    close(make_temporary(to));
    if (run_compiler(from, to))
        s->code = read_code(to, target);
    else
        snprintf(s->log, sizeof s->log, "the host's compiler refused the kernel");
    unlink(from);
    unlink(to);
    LOCK();
    compiled++;
    return s->code ? SUCCESS : RTC_COMPILATION;
}

int hiprtcCompileProgram(void *handle, int count, const char *const *options) {
    static const char for_target[] = "--offload-arch=", quick[] = "--hiprtc-no-builtin-header";
    TRY(admit());
    source *s = handle;
    const char *target = "";
    for (int i = 0; i < count; i++) {
        if (!strncmp(options[i], for_target, strlen(for_target)))
            target = options[i] + strlen(for_target);
        if (!strcmp(options[i], quick) && runtime_version() < 60100000) {
            snprintf(s->log, sizeof s->log, "error: unknown argument: '%s'", quick);
            return RTC_INVALID_OPTION;
        }
    }
    require_known(target);
    if (memo && !strcmp(memo->text, s->text)) {
        const size_t bytes = sizeof memo->code + memo->code.bytes;
        s->code = memcpy(malloc(bytes), (char *)memo + offsetof(struct memo, code), bytes);
        return SUCCESS;
    }
    TRY(compile(s, target));
    if (memo && s->code->bytes <= sizeof memo->library) {
        snprintf(memo->text, sizeof memo->text, "%s", s->text);
        memo->code = *s->code;
        memcpy(memo->library, s->code + 1, s->code->bytes);
    }
    return SUCCESS;
}

int hiprtcGetProgramLogSize(void *handle, size_t *bytes) {
    *bytes = strlen(((source *)handle)->log);
    return SUCCESS;
}

int hiprtcGetProgramLog(void *handle, char *log) {
    const source *s = handle;
    memcpy(log, s->log, strlen(s->log)); // NOLINT(bugprone-not-null-terminated-result): as hipRTC
    return SUCCESS;
}

int hiprtcGetCodeSize(void *handle, size_t *bytes) {
    TRY(admit());
    *bytes = sizeof(code_header) + ((source *)handle)->code->bytes;
    return SUCCESS;
}

int hiprtcGetCode(void *handle, char *code) {
    TRY(admit());
    const code_header *own = ((source *)handle)->code;
    memcpy(code, own, sizeof *own + own->bytes);
    return SUCCESS;
}

#include "dialects/dialects.h"

#include "api/backends.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void skip_without(const char *what) { errx(77, "SKIPPED: this needs %s", what); }

void need(wingbeat_status status) {
    if (status != WINGBEAT_OK)
        errx(EXIT_FAILURE, "%s", wingbeat_last_error());
}

wb_machine amd_machine(void) {
    const char *name = getenv("MACHINE");
    const wb_backend *backend;
    wb_machine machine;
    need(wb_named_machine(name ? name : "gfx942", &machine, &backend));
    return machine;
}

trial benchmark_trial(const char *text, wingbeat_device device) {
    trial t;
    if (!trial_parse(text, &t))
        errx(2, "'%s' is no case", text);
    t.device = device;
    t.flags |= t.placement == IN_PLACE ? WINGBEAT_ONLY_IN_PLACE : WINGBEAT_ONLY_OUT_OF_PLACE;
    t.flags |= t.kind == WINGBEAT_C2R ? WINGBEAT_MAY_DESTROY_INPUT : 0;
    return t;
}

wingbeat_status print_in(const wb_dialect *dialect, const wb_source *source, wb_text *text) {
    if (wb_print_c(&source->ir, &source->signature, dialect, text) && !text->failed)
        return WINGBEAT_OK;
    return wb_fail(WINGBEAT_ERROR_INTERNAL, "a kernel cannot be printed as C");
}

/* ---- Compilers ------------------------------------------------------------------------------- */

static void *function_of(const runtime_compiler *compiler, const char *start, const char *middle,
                         const char *end) {
    char name[64];
    snprintf(name, sizeof name, "%s%s%s%s", compiler->prefix, start, middle, end);
    void *function = wb_library_symbol(compiler->library, name);
    if (!function)
        errx(EXIT_FAILURE, "the compiler lacks %s", name);
    return function;
}

static char *fetch(const runtime_compiler *compiler, void *program, const char *what,
                   size_t *bytes) {
    int (*measure)(void *, size_t *) = function_of(compiler, "Get", what, "Size");
    int (*copy)(void *, char *) = function_of(compiler, "Get", what, "");
    *bytes = 0;
    measure(program, bytes);
    char *result = calloc(*bytes + 1, 1);
    copy(program, result);
    return result;
}

wingbeat_status compile_with(const runtime_compiler *compiler, const wb_dialect *dialect,
                             const char *target_option, const char *text, char **code,
                             size_t *bytes) {
    int (*create)(void **, const char *, const char *, int, const char **, const char **) =
        function_of(compiler, "Create", "Program", "");
    int (*compile)(void *, int, const char **) = function_of(compiler, "Compile", "Program", "");
    int (*destroy)(void **) = function_of(compiler, "Destroy", "Program", "");
    const char *options[1 + sizeof dialect->options / sizeof *dialect->options] = {target_option};
    memcpy(options + 1, dialect->options, sizeof dialect->options);
    void *program;
    *code = NULL;
    if (create(&program, text, "kernel", 0, NULL, NULL) != 0)
        return wb_fail(WINGBEAT_ERROR_INTERNAL, "the compiler does not start");
    const bool compiled = compile(program, 1 + dialect->option_count, options) == 0;
    *code = fetch(compiler, program, compiled ? compiler->product : "ProgramLog", bytes);
    destroy(&program);
    return compiled ? WINGBEAT_OK : wb_fail(WINGBEAT_ERROR_INTERNAL, "%s", *code);
}

verdict verify_on(guest *g, const trial *t) {
    const wingbeat_problem problem = trial_problem(t);
    wingbeat_plan *plan;
    verdict v = {.status = guest_plan(g, &problem, 0, &plan)};
    if (v.status != WINGBEAT_OK) {
        snprintf(v.message, sizeof v.message, "%s", wingbeat_last_error());
        return v;
    }
    v = verify_plan(t, plan);
    wingbeat_plan_destroy(plan);
    return v;
}

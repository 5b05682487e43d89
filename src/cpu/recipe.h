/* Every kind of transform of one line, as a list of simple steps around complex transforms. */
#ifndef WB_CPU_RECIPE_H
#define WB_CPU_RECIPE_H

#include "cpu/builder.h"

#define WB_MAX_STEPS 24
#define WB_MAX_RUNS 4

typedef enum wb_sense { WB_ALWAYS_FORWARD, WB_ALWAYS_INVERSE, WB_AS_CALLED } wb_sense;

/* What is done to each line of a pass. */
typedef struct wb_transform {
    wingbeat_kind kind;
    int64_t n;
    wb_sense sense;   /* of a C2C */
    wingbeat_r2r r2r; /* of an R2R */
} wb_transform;

typedef enum wb_step_kind {
    WB_STEP_DFT,          /* of n points; `mode` says whether it is inverse */
    WB_STEP_FOLD,         /* the kernels' fold, with half = n; `mode` as above */
    WB_STEP_ODD,          /* between 2 n - 1 reals and n bins; `mode` as above */
    WB_STEP_MULTIPLY,     /* n points by `phases`; `mode` holds WB_CONJUGATE flags */
    WB_STEP_CONVOLVE,     /* the same, by the spectrum of the conjugate of `phases`, mirrored */
    WB_STEP_FILTER,       /* n points by the call's spectrum */
    WB_STEP_REORDER,      /* `runs`, from one buffer to another */
    WB_STEP_CLEAR,        /* runs of zeros, within a buffer */
    WB_STEP_COSINE_ORDER, /* the kernels' cosine_order, with half = n; `mode` as for a DFT */
    WB_STEP_COSINE_FOLD,  /* their cosine_fold, likewise */
    WB_STEP_MATRIX /* all of `transform` at once. Side by side, its lines are not held in pairs */
} wb_step_kind;

/* Point k is size exp(-2 pi i (square k^2 + slope k + start) / modulus), for k < count. */
typedef struct wb_phases {
    int64_t count, modulus, square, slope, start;
    double size;
} wb_phases;

typedef struct wb_cpu_step {
    wb_step_kind kind;
    int mode[2]; /* for a forward and for an inverse call */
    int64_t n;
    union {
        wb_transform transform;
        wb_phases phases;
        wb_run runs[WB_MAX_RUNS];
        struct {
            wb_phases folds, turns;
            bool sine;
        };
    };
} wb_cpu_step;

typedef struct wb_recipe {
    wb_cpu_builder *builder;
    bool single;    /* for one line at a time, rather than one in each lane */
    int64_t group;  /* how many single lines are taken at once; else 1 */
    int64_t points; /* that a buffer must hold */
    double cost;    /* for one line, or one vector of them */
    int count;
    wb_cpu_step steps[WB_MAX_STEPS];
} wb_recipe;

void wb_recipe_write(wb_cpu_builder *builder, wb_recipe *recipe, wb_transform transform,
                     bool single, int64_t group);

/* The other recipe for a short line, whose only step is the product with a matrix. */
void wb_recipe_write_matrix(wb_cpu_builder *builder, wb_recipe *recipe, wb_transform transform,
                            bool single, int64_t group);

/* The parts of recipes. */
void wb_add_complex(wb_recipe *recipe, int64_t n, wb_sense sense);
void wb_add_from_real(wb_recipe *recipe, int64_t n);
void wb_add_to_real(wb_recipe *recipe, int64_t n);
/* All of a cosine or sine transform of type II, or of type III as its inverse, if the kernels' own
 * sweeps suit its length. `turns` are the phases of its bins. */
bool wb_add_cosine(wb_recipe *recipe, int64_t n, wb_sense sense, wb_phases turns, bool sine);
void wb_add_r2r(wb_recipe *recipe, int64_t n, wingbeat_r2r kind);
void wb_add_phases(wb_recipe *recipe, wb_phases phases);
void wb_add_runs(wb_recipe *recipe, const wb_run runs[WB_MAX_RUNS]);

#endif

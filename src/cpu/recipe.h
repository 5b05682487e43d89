/* Every kind of transform of one line, as a list of simple actions around complex transforms. */
#ifndef WB_CPU_RECIPE_H
#define WB_CPU_RECIPE_H

#include "cpu/builder.h"

#define WB_MAX_ACTIONS 24
#define WB_MAX_RUNS 4

typedef enum wb_sense { WB_ALWAYS_FORWARD, WB_ALWAYS_INVERSE, WB_AS_CALLED } wb_sense;

/* What is done to each line of a pass. */
typedef struct wb_transform {
    wingbeat_kind kind;
    int64_t n;
    wb_sense sense;   /* of a C2C */
    wingbeat_r2r r2r; /* of an R2R */
    bool alone;       /* it is taken one line at a time */
} wb_transform;

typedef enum wb_action_kind {
    WB_ACTION_DFT,            /* of n points; `mode` says whether it is inverse */
    WB_ACTION_FOLD,           /* the kernels' fold, with half = n; `mode` as above */
    WB_ACTION_ODD,            /* between 2 n - 1 reals and n bins; `mode` as above */
    WB_ACTION_MULTIPLY,       /* n points by `phases`; `mode` holds WB_CONJUGATE flags */
    WB_ACTION_CONVOLVE,       /* the same, by the spectrum of the conjugate of `phases`, mirrored */
    WB_ACTION_TURN,           /* n points through a filter's turn program */
    WB_ACTION_REORDER,        /* `runs`, from one buffer to another */
    WB_ACTION_CLEAR,          /* runs of zeros, within a buffer */
    WB_ACTION_COSINE_ORDER,   /* the kernels' cosine_order, with half = n; `mode` as for a DFT */
    WB_ACTION_COSINE_FOLD,    /* their cosine_fold, likewise */
    WB_ACTION_REAL_BUTTERFLY, /* all of `transform`, for single lines */
    WB_ACTION_MATRIX /* all of `transform` at once. Side by side, its lines are not held in pairs */
} wb_action_kind;

/* Point k is size exp(-2 pi i (square k^2 + slope k + start) / modulus), for k < count. */
typedef struct wb_phases {
    int64_t count, modulus, square, slope, start;
    double size;
} wb_phases;

typedef struct wb_action {
    wb_action_kind kind;
    int mode[2]; /* for a forward and for an inverse call */
    int64_t n;
    union {
        wb_transform transform;
        wb_phases phases;
        wb_run runs[WB_MAX_RUNS];
        struct {
            wb_phases folds, rotations;
            bool sine;
        };
    };
} wb_action;

static inline bool wb_does_all(const wb_action *action) {
    return action->kind == WB_ACTION_MATRIX || action->kind == WB_ACTION_REAL_BUTTERFLY;
}

typedef struct wb_recipe {
    wb_cpu_builder *builder;
    bool single;    /* for one line at a time, rather than one in each lane */
    int64_t group;  /* how many single lines are taken at once; else 1 */
    int64_t points; /* that a buffer must hold */
    double cost;    /* for one line, or one vector of them */
    int count;
    wb_action actions[WB_MAX_ACTIONS];
} wb_recipe;

void wb_recipe_write(wb_cpu_builder *builder, wb_recipe *recipe, wb_transform transform,
                     bool single, int64_t group);

/* The other recipe for a short line, whose only action is a matrix or a real butterfly. */
void wb_recipe_write_whole(wb_cpu_builder *builder, wb_recipe *recipe, wb_transform transform,
                           bool single, int64_t group);

/* The parts of recipes. */
void wb_add_complex(wb_recipe *recipe, int64_t n, wb_sense sense);
void wb_add_from_real(wb_recipe *recipe, int64_t n);
void wb_add_to_real(wb_recipe *recipe, int64_t n);
/* All of a cosine or sine transform of type II, or of type III as its inverse, if the kernels' own
 * sweeps suit its length. `rotations` are the phases of its bins. */
bool wb_add_cosine(wb_recipe *recipe, int64_t n, wb_sense sense, wb_phases rotations, bool sine);
void wb_add_r2r(wb_recipe *recipe, int64_t n, wingbeat_r2r which);
void wb_add_phases(wb_recipe *recipe, wb_phases phases);
void wb_add_runs(wb_recipe *recipe, const wb_run runs[WB_MAX_RUNS]);

#endif

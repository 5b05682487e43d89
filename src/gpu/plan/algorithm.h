/* What an algorithm is to the planner. gpu/algorithms/ has one in each file, and their list.
 *
 * The planner offers a job to each algorithm in turn. One that applies proposes methods, and may
 * hand a new form of the job back to the whole list, as Bluestein's does with its convolution. The
 * planner gives each method its tiles and its launches, prices it, and keeps the cheapest. */
#ifndef WB_GPU_PLAN_ALGORITHM_H
#define WB_GPU_PLAN_ALGORITHM_H

#include "gpu/plan/search.h"

struct wb_drafting;

/* The search for one job's segment. */
typedef struct wb_segment_search {
    wb_search *search;
    const wb_job *job;
    int64_t bytes; /* of the job's data */
    wb_draft *best, *trial;
} wb_segment_search;

/* One way to do a job, but for its tiles. */
typedef struct wb_method {
    /* Writes the passes with draft.h. False if the method cannot do the job after all. */
    bool (*draft)(struct wb_drafting *d);
    int parts; /* its passes in one direction */
    /* For several steps, how many each pass takes. For one, the factors of its length. */
    int64_t sizes[WB_MAX_PARTS];
    wb_embedding embeddings[WB_MAX_PARTS]; /* of the step of that part; for one step, the first */
    /* Or one of several axes is cut, into `sizes`: the one that so many others come before. */
    bool cuts_axis;
    int cut;

    /* wb_propose varies these. */
    bool fused;
    bool aligned;        /* data rests in scratch between the passes, even if the target has room */
    int64_t chunk_bytes; /* about how much data a chunk should hold */
} wb_method;

struct wb_draft {
    double seconds;
    wb_method method;
    wb_segment segment;
    wb_pass passes[WB_MAX_PHASES];
};

typedef struct wb_algorithm {
    const char *name;
    /* Unless the embedding's algorithm is null, its convolution stands for the job's one step. */
    bool (*applies)(const wb_segment_search *s, const wb_embedding *embedding);
    void (*propose)(wb_segment_search *s, const wb_embedding *embedding);

    /* The rest is for an algorithm that embeds. This gives the one embedding to use for a step that
     * is a pass among those of other axes, or false. */
    bool (*embed)(const wb_step *step, wb_embedding *embedding);
    /* If set, the length is an argument of the kernel, and this is a bound on a port's indices. */
    int64_t (*bound)(const wb_embedding *embedding, const wb_step *step, int port);
    bool permutes; /* the points, at each port; and it may touch either port at the turn */
    const struct wb_embedding_maps *maps; /* for the generator: see gpu/kernel/embedding.h */
} wb_algorithm;

/* Offers the job, in this form, to every algorithm. */
void wb_try_algorithms(wb_segment_search *s, const wb_embedding *embedding);

/* Prices a method as separate launches and as a fused one, and keeps it if it is the best yet. */
void wb_propose(wb_segment_search *s, wb_method method);

/* Whether the best so far is so near the speed of memory that the search may end. */
bool wb_is_settled(const wb_segment_search *s);

/* Whether each prime factor of a length has a butterfly that serves in every stage. */
bool wb_has_butterflies(const wb_search *search, int64_t n);

/* The same, with the paired butterflies that only some stages can have, if they may pay. */
bool wb_may_have_butterflies(const wb_segment_search *s, int64_t n);

/* Whether the job has enough data to pay for a large kernel that no other length shares. */
static inline bool wb_pays_for_prime(const wb_segment_search *s) {
    return s->bytes >= s->search->machine->l2_bytes / 8;
}

/* Whether butterflies should transform the job's one step as it stands. */
bool wb_suits_butterflies(const wb_segment_search *s, const wb_embedding *embedding);

/* Whether compiling a kernel costs as much as thousands of executions of the job. */
static inline bool wb_has_little_data(const wb_segment_search *s) { return s->bytes < 8 << 20; }

/* The length that the passes transform. */
static inline int64_t wb_length_of(const wb_step *step, const wb_embedding *embedding) {
    return embedding->algorithm ? embedding->padded : step->n;
}

/* Whether a step has only bins 0 to n/2 at a port. */
static inline bool wb_is_half_side(const wb_step *step, int port) {
    return step->real && step->flow == (port == WB_SOURCE ? WB_BACKWARD : WB_FORWARD);
}

#endif

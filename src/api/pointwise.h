/* Checks what a caller fuses with a transform: types, pointwise programs and frames. */
#ifndef WB_API_POINTWISE_H
#define WB_API_POINTWISE_H

#include "problem/problem.h"

/* Gives `problem`, which has its kind and precision, its types, programs and operands. A filter's
 * spectrum becomes the last operand, and its product the turn's program. */
wingbeat_status wb_read_programs(const wingbeat_problem *given, wb_problem *problem);

wingbeat_status wb_read_frames(const wingbeat_problem *given, wingbeat_frames *frames);

/* Turns the input's strides from those of the signal into those of its frames. */
wingbeat_status wb_cut_frames(const wingbeat_frames *frames, wb_problem *problem);

#endif

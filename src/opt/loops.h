// Finds out, for unroll.c, which loops must be unrolled and for which an attempt is worth its time.
#ifndef REFRACT_OPT_LOOPS_H
#define REFRACT_OPT_LOOPS_H

#include "ir/ir.h"

typedef struct LoopFacts {
    IrRef end;
    bool is_needed_unrolled; // Something in it is legal only with constants.
    bool may_be_counted;     // Some way out may be decided by constants.
    double likely_size;      // A low guess at its instructions once unrolled, or zero.
    bool is_given_up;        // For unroll.c.
} LoopFacts;

// Both lists are by instruction.
typedef struct LoopSurvey {
    LoopFacts **loops;
    IrRef *guards; // For a branch: the innermost loop around it, if the branch may leave that.
} LoopSurvey;

LoopSurvey opt_survey_loops(const IrFunction *fn, Arena *arena);

#endif

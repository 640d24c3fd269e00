// The optimiser.
#ifndef REFRACT_OPT_OPT_H
#define REFRACT_OPT_OPT_H

#include "ir/ir.h"

// Optimises the functions of every entry point, and reports what no target could compile:
// recursion, a loop that must be unrolled and cannot be, a handle that is not one binding.
//
// At every optimisation level it leaves in those functions:
// - no CALL, PRECISE, NON_UNIFORM, REFUSE or UNWRITTEN, and no use of a private global
// - HANDLE as the only source of handles, with none in variables, aggregates or region results
// - variables only for ray queries and for arrays and matrices that are indexed at run time
// - EXTRACT_AT only on vectors; constant tables are globals in IR_SPACE_CONSTANT
// - no instruction without an effect or a use
void opt_program(IrModule *module);

// The passes, each in the file of its name. Back ends may run them again after their lowerings.
// Those that return a bool tell whether they changed anything.
void opt_inline(IrFunction *fn);
void opt_localize(IrFunction *fn);
bool opt_promote(IrFunction *fn);
void opt_dead_code(IrFunction *fn);
bool opt_nest(IrFunction *fn);
// With `leaves_outputs_unwritten`, an output gets no zeros for the components that nothing wrote.
void opt_mistakes(IrFunction *fn, bool leaves_outputs_unwritten);
// Both are in mistakes.c, for the uses of an unwritten value that DXIL's validator refuses.
bool opt_uses_undefined(const IrFunction *fn);
void opt_report_undefined(const IrFunction *fn);
void opt_zero_variables(IrFunction *fn);
void opt_resolve(IrFunction *fn);
void opt_precise(IrFunction *fn);

typedef enum UnrollWish {
    UNROLL_NEVER,
    UNROLL_IF_DECIDED,    // As long as constants decide some way out on each trip.
    UNROLL_UNTIL_IT_ENDS, // Even while they decide none, since a later trip may be the last.
} UnrollWish;

typedef struct UnrollRules {
    uint32_t budget;  // The instructions that a loop with no attribute may grow to.
    bool unrolls_all; // Whatever its size.
    // In place of those two: an UnrollWish for each loop, and how large the function may grow.
    const uint8_t *wishes;
    uint32_t most_insts;
} UnrollRules;

bool opt_unroll(IrFunction *fn, const UnrollRules *rules);

// Adds an exit to each loop whose counter would otherwise index past the end of an array, so that
// it can be unrolled.
typedef struct LoopBoundRules {
    bool only_resources; // Other arrays can be indexed at run time.
    // By loop, the longest array that is to bound it. NULL for any.
    const uint32_t *longest;
} LoopBoundRules;

bool opt_bound_loops(IrFunction *fn, const LoopBoundRules *rules);

// `budget` is roughly the arithmetic that may be done in vain.
bool opt_flatten(IrFunction *fn, uint32_t budget);

#endif

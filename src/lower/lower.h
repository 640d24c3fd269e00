// The lowerings that targets share. lower/target.h runs those that a target needs.
#ifndef REFRACT_LOWER_LOWER_H
#define REFRACT_LOWER_LOWER_H

#include "ir/ir.h"

// Makes the code keep the module's promises on a target that by itself keeps only these IrPromises.
// It is the first lowering, for every target.
void lower_promises(IrFunction *fn, uint32_t kept_by_target);
// Its parts for a target whose discard only demotes, and for one whose discard only kills.
void lower_discards_to_returns(IrFunction *fn);
void lower_discards_to_late_kill(IrFunction *fn);
// Its part for OP_TERMINATE.
void lower_terminations(IrFunction *fn);

// Leaves only relaxed atomics and plain barriers.
void lower_orders(IrFunction *fn, Stage stage);

// Its part for the values that the pipeline supplies and takes, as the position.
void lower_system_values(const IrEntryPoint *entry, IrFunction *fn, uint32_t kept_by_target);

// Makes one function of a hull shader's two. It runs for each control point, and the first of those
// does the patch's work.
void lower_hull_phases(IrEntryPoint *entry);

// Spells these ops in simpler ones, for good, and those that were banned before. A product of
// matrices becomes dot products or multiply-adds, whichever needs no transposing, so lower buffers
// first.
void lower_ops(IrFunction *fn, const IrMissingOp *rows, uint32_t count);

// Splits loads and stores of arrays, structs and irregular matrices, and of regular matrices if
// asked, into those of their parts. `spaces` has the bit 1 << space set for each space to treat.
// When all are treated and the matrix ops are lowered, dead code removal leaves no aggregate value.
void lower_aggregates(IrFunction *fn, uint32_t spaces, bool splits_matrices);

void lower_1d_textures(IrFunction *fn);

// Splits vectors into scalars, and variables into flat arrays of them. Lower aggregates first.
void lower_scalars(IrFunction *fn);

// Puts each array or matrix value that is indexed at run time into memory.
void lower_indexing(IrFunction *fn);

typedef struct ExitRules {
    // The target's `continue` goes to a part at the end of the loop, as in SPIR-V.
    bool has_continue_block;
    // A return may stand anywhere. Otherwise it stands only at the end of the function.
    bool has_early_return;
} ExitRules;

// Leaves only the jumps of a structured language. Each EXIT is then one of:
// - the end of an arm: its region is the innermost one
// - a break: its region is the innermost LOOP or SWITCH
// - a continue: its region is a block with IR_FLAG_CONTINUE, which stands directly in the
//   innermost LOOP. What follows that block is straight code, and REPEAT
// - a return
// No other BLOCK remains. A LOOP without REPEAT runs once, and is there to be broken out of.
// Long chains of `else if` and of early exits do not nest.
//
// Do not copy the function afterwards: the builder would undo this.
void lower_exits(IrFunction *fn, const ExitRules *rules);

// For a target on which each swizzle, extract and pointer is an instruction. Neither copies.
void lower_widths(IrFunction *fn);
void lower_loads(IrFunction *fn);

#endif

// What a module's code means where languages and machines differ. The front end says it once, so
// that nothing after it needs to know the language or the compiler that it follows.
#ifndef REFRACT_IR_MEANING_H
#define REFRACT_IR_MEANING_H

#include "base/common.h"

// Each makes an op stronger than ops.def has it. A target keeps some of them by itself, and
// lower/promises.c spells out the rest.
typedef enum IrPromise {
    // An unsigned integer divided by zero gives all ones, as quotient and as remainder. A signed
    // division divides the magnitudes in that way, and then applies the sign.
    IR_PROMISE_DIVISION = 1 << 0,
    // A float outside an integer's range converts to the nearest end of it, and a NaN to 0.
    IR_PROMISE_SATURATION = 1 << 1,
    // A negative float converts to 0 as an unsigned integer.
    IR_PROMISE_NO_WRAPPING = 1 << 2,
    // F32_TO_F16 rounds toward zero, so that no finite number becomes infinite.
    IR_PROMISE_TRUNCATED_HALVES = 1 << 3,
    // CLAMP and SMOOTHSTEP follow their formulas even if the low limit lies above the high one.
    IR_PROMISE_CROSSED_LIMITS = 1 << 4,
    // ATAN2 takes a y of -0 for +0, so that the angle of (-1, -0) is pi.
    IR_PROMISE_UNSIGNED_ZERO = 1 << 5,
    // ASIN and ACOS have the error of the polynomials in expand_transcendental.c.
    IR_PROMISE_POLYNOMIAL_ARCS = 1 << 6,
    // Shift counts are taken modulo the width.
    IR_PROMISE_WRAPPED_SHIFTS = 1 << 7,
    // After DISCARD a pixel goes on helping its neighbours. Otherwise it ends there.
    IR_PROMISE_HELPERS = 1 << 8,
    // A pixel's position stays at its centre when each sample is shaded, unless it asks otherwise.
    IR_PROMISE_CENTRED_POSITION = 1 << 9,
    // A true varying has all bits set.
    IR_PROMISE_TRUE_IS_ALL_ONES = 1 << 10,
    // The w of a pixel's position is that of clip space. Otherwise it is its reciprocal.
    IR_PROMISE_CLIP_W = 1 << 11,
    // The ids of vertices and instances leave out the first one of the draw call.
    IR_PROMISE_VERTICES_FROM_ZERO = 1 << 12,
    IR_PROMISE_INSTANCES_FROM_ZERO = 1 << 13,
    IR_ALL_PROMISES = (1 << 14) - 1,
} IrPromise;

// What becomes of an index that folds to a constant outside its array, vector or matrix.
typedef enum IrStrayIndices {
    IR_STRAY_INDICES_ALLOWED,
    IR_STRAY_READS_REFUSED, // Where a value from outside a local array or vector is computed with.
    IR_STRAY_INDICES_REFUSED,
} IrStrayIndices;

typedef struct IrMeaning {
    uint32_t promises;

    // Vulkan's memory model holds. What is coherent is then so within one family of queues, unless
    // the second is set.
    bool has_formal_memory_model;
    bool is_coherent_across_queues;
    bool asks_for_helpers; // The source names demotion, so the host is known to have it.

    // How code is folded. Shaders can tell: a power that is multiplied out takes a negative base.
    bool folds_halves_toward_zero;
    bool multiplies_out_powers; // Those with small whole exponents, and not only squares.
    bool
        bounds_loops_by_arrays; // A loop that must be unrolled ends with the array that it indexes.
    uint32_t most_unrolled_trips;

    // The mistakes that are errors if they remain after inlining and unrolling.
    bool refuses_unwritten_operands;
    bool tolerates_unwritten_components; // Less than a whole vector then gets only a warning.
    IrStrayIndices stray_indices;
    bool refuses_divergent_barriers;
    // It has the errors that DXC gives only for DXIL. There an unwritten value is LLVM's `undef`,
    // which folds away in many places and is refused in a few.
    bool is_checked_as_dxil;

    // How buffers and registers are laid out, where the two compilers for HLSL differ.
    bool places_as_fxc;
    bool places_as_dxc;       // As in DXIL. With neither, as in its SPIR-V.
    bool keeps_given_offsets; // Those of IR_PLACED_BY_VK_OFFSET.
    bool is_row_major_by_default;
    bool has_row_major_raw_buffers;
    bool has_16_bit_types; // The source asks for them, whether its code has any or not.

    // Varyings and blocks are known by their own names, and not by semantics and variables.
    bool links_by_name;
    bool domain_describes_tessellator; // Otherwise the hull shader does.
} IrMeaning;

#endif

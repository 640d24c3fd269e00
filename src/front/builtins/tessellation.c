// Expansions of the Process*TessFactors family, which clamps and rounds factors as the hull
// shader's partitioning asks, and derives the inside factors from those of the edges.
#include "front/builtins/expand.h"

enum {
    MAX_FACTOR = 64,
    // With odd partitioning, an inside factor below this would pinch the patch.
    LEAST_ODD_INSIDE_FACTOR = 3,
    FRACTION_MASK = 0x007fffff,
};

typedef struct Tessellator {
    IrBuilder *b;
    IrPartitioning partitioning;
} Tessellator;

// Functions are shared by the entry points, so all hull shaders must agree.
static bool find_tessellator(const Expansion *call, Tessellator *tessellator)
{
    const IrModule *module = call->b->module;
    *tessellator = (Tessellator){call->b, IR_PARTITIONING_NONE};
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const IrEntryPoint *entry = module->entry_points.items[i];
        if (entry->stage != STAGE_HULL)
            continue;
        if (tessellator->partitioning && tessellator->partitioning != entry->partitioning) {
            expand_error(call, DIAG_UNSUPPORTED, "needs all hull shaders to partition alike");
            return false;
        }
        tessellator->partitioning = entry->partitioning;
    }
    if (!tessellator->partitioning)
        expand_error(call, DIAG_STAGE, "needs a hull shader with a 'partitioning' attribute");
    return tessellator->partitioning != IR_PARTITIONING_NONE;
}

static IrRef clamp_factor(const Tessellator *t, IrRef factor)
{
    double low = t->partitioning == IR_PARTITIONING_FRACTIONAL_EVEN ? 2 : 1;
    double high = t->partitioning == IR_PARTITIONING_FRACTIONAL_ODD ? MAX_FACTOR - 1 : MAX_FACTOR;
    return ir_binary_const(t->b, OP_MIN, ir_binary_const(t->b, OP_MAX, factor, low), high);
}

static IrRef round_factor(const Tessellator *t, IrRef factor)
{
    IrBuilder *b = t->b;
    if (t->partitioning == IR_PARTITIONING_INTEGER)
        return ir_unary(b, OP_CEIL, factor);
    if (t->partitioning != IR_PARTITIONING_POW2)
        return factor;
    // Any bit of the fraction carries into the exponent.
    IrRef bits = ir_binary_const(b, OP_ADD, ir_bitcast(b, factor, IR_I32), FRACTION_MASK);
    return ir_bitcast(b, ir_binary_const(b, OP_AND, bits, ~FRACTION_MASK), IR_F32);
}

IrRef expand_isoline_factors(const Expansion *call)
{
    Tessellator t;
    if (!find_tessellator(call, &t))
        return IR_NONE;
    for (uint32_t i = 0; i < 2; i++)
        expand_store(call, 2 + i, round_factor(&t, clamp_factor(&t, call->args[i])));
    return IR_NONE;
}

// The least, the greatest or, for OP_ADD, the mean of the edges that bear on each inside factor.
static IrRef reduce_edges(IrBuilder *b, IrOp op, IrRef edges, uint32_t inside_count)
{
    uint32_t edge_count = ir_width(ir_value_type(b, edges));
    IrRef result = ir_slice(b, edges, 0, inside_count);
    for (uint32_t i = inside_count; i < edge_count; i += inside_count)
        result = ir_binary(b, op, result, ir_slice(b, edges, i, inside_count));
    if (op != OP_ADD)
        return result;
    return ir_binary_const(b, OP_MUL, result, (double)inside_count / edge_count);
}

// The arguments are the edges' factors and the inside's scale, then the outputs: rounded edges,
// rounded inside and unrounded inside.
IrRef expand_patch_factors(const Expansion *call)
{
    Tessellator t;
    if (!find_tessellator(call, &t))
        return IR_NONE;
    IrBuilder *b = call->b;
    IrOp op = (IrOp)call->row->op;
    IrRef edges = clamp_factor(&t, call->args[0]);
    expand_store(call, 2, round_factor(&t, edges));

    uint32_t inside_count = ir_width(expand_argument_type(call, 1));
    IrRef scale = ir_unary(b, OP_SATURATE, call->args[1]);
    IrRef inside = ir_binary(b, OP_MUL, reduce_edges(b, op, edges, inside_count), scale);
    inside = clamp_factor(&t, inside);
    if (t.partitioning == IR_PARTITIONING_FRACTIONAL_ODD) {
        IrRef unscaled = reduce_edges(b, op == OP_MAX ? OP_MAX : OP_ADD, edges, inside_count);
        IrRef raised = ir_binary_const(b, OP_MIN, unscaled, LEAST_ODD_INSIDE_FACTOR);
        IrRef is_small = ir_binary_const(b, OP_LT, inside, LEAST_ODD_INSIDE_FACTOR);
        inside = ir_select(b, is_small, raised, inside);
    }
    if (inside_count == 1)
        inside = ir_splat(b, inside, ir_pointee(expand_argument_type(call, 3)));
    expand_store(call, 3, round_factor(&t, inside));
    expand_store(call, 4, inside);
    return IR_NONE;
}

// The rules for the scopes and semantics that atomics and barriers take.
#include "front/glsl/parser.h"
#include "ir/order.h"

enum {
    MODIFIERS = IR_ORDER_MAKE_AVAILABLE | IR_ORDER_MAKE_VISIBLE | IR_ORDER_VOLATILE,
    FORMAL_FLAGS = MODIFIERS | IR_ORDER_OUTPUTS,
};

static uint32_t read_number(Parser *p, const AstExpr *expr, const char *what, uint32_t least,
                            uint32_t most)
{
    int64_t value;
    if (expr->flags & EXPR_IS_SPECIALIZED)
        ast_error(p->env, expr, DIAG_NOT_CONSTANT, "%s cannot be a specialisation constant", what);
    bool is_sound = (expr->flags & EXPR_IS_CONSTANT) &&
                    glsl_constant_integer(p, expr, what, least, most, &value);
    return is_sound ? (uint32_t)value : least;
}

static IrReach read_scope(Parser *p, const AstExpr *expr)
{
    IrReach reach = read_number(p, expr, "a scope", IR_REACH_DEVICE, IR_REACH_COUNT - 1);
    p->shader.has_formal_memory_model |= reach == IR_REACH_QUEUE_FAMILY;
    return reach;
}

static const char *find_fault(uint32_t memories, uint32_t flags)
{
    uint32_t direction = flags & IR_ORDER_DIRECTIONS;
    if (memories & ~(uint32_t)IR_ORDER_MEMORIES)
        return "the storage semantics must be made of gl_StorageSemantics*";
    if (flags & ~(uint32_t)(IR_ORDER_DIRECTIONS | MODIFIERS))
        return "the semantics must be made of gl_Semantics*";
    if (direction & (direction - 1))
        return "the semantics may have only one of Acquire, Release and AcquireRelease";
    if (!direction != !memories)
        return "semantics that acquire or release, and no others, need storage semantics";
    if ((flags & IR_ORDER_MAKE_AVAILABLE) && !(flags & IR_ORDER_RELEASES))
        return "gl_SemanticsMakeAvailable needs semantics that release";
    if ((flags & IR_ORDER_MAKE_VISIBLE) && !(flags & IR_ORDER_ACQUIRES))
        return "gl_SemanticsMakeVisible needs semantics that acquire";
    return NULL;
}

// Reads the storage semantics and the semantics, and gives both as one set.
static uint32_t read_semantics(Parser *p, AstExpr *const *pair, uint32_t forbidden)
{
    uint32_t memories = read_number(p, pair[0], "the storage semantics", 0, UINT16_MAX);
    uint32_t flags = read_number(p, pair[1], "the semantics", 0, UINT16_MAX);
    const char *fault = find_fault(memories, flags);
    if (!fault && (flags & forbidden))
        fault = "this operation cannot have these semantics";
    if (fault)
        ast_error(p->env, pair[1], DIAG_TYPE, "%s", fault);
    p->shader.has_formal_memory_model |= ((memories | flags) & FORMAL_FLAGS) != 0;
    return memories | flags;
}

static void check_barrier(Parser *p, const Call *call)
{
    AstExpr *const *order = call->arguments + call->count - 3;
    bool waits = order != call->arguments;
    IrReach waiting = waits ? read_scope(p, call->arguments[0]) : IR_REACH_WAVE;
    if (waiting != IR_REACH_WAVE && (waiting != IR_REACH_GROUP || !in_stages(p, GROUPS | TESC)))
        ast_error(p->env, call->arguments[0], DIAG_STAGE,
                  "only a subgroup can wait, or a workgroup in a stage that has one");
    read_scope(p, order[0]);
    if (!read_semantics(p, order + 1, IR_ORDER_VOLATILE) && !waits)
        ast_error(p->env, order[2], DIAG_TYPE, "a memory barrier must acquire or release");
}

static void check_atomic(Parser *p, IrCombine combine, AstExpr *const *order)
{
    uint32_t forbidden = combine == IR_COMBINE_LOAD    ? IR_ORDER_RELEASES
                         : combine == IR_COMBINE_STORE ? IR_ORDER_ACQUIRES
                                                       : 0;
    read_scope(p, order[0]);
    uint32_t success = read_semantics(p, order + 1, forbidden);
    if (combine == IR_COMBINE_COMPARE_EXCHANGE)
        read_semantics(p, order + 3,
                       IR_ORDER_RELEASES | (success & IR_ORDER_ACQUIRES ? 0 : IR_ORDER_ACQUIRE));
}

void glsl_check_order(Parser *p, GlslExpansion expansion, uint32_t detail, const Call *call,
                      uint32_t places)
{
    uint32_t first = places + glsl_atomic_value_count((IrCombine)detail);
    if (expansion == GLSL_ordered_barrier && call->count > 0)
        check_barrier(p, call);
    else if ((expansion == GLSL_atomic || expansion == GLSL_image_atomic) && call->count > first)
        check_atomic(p, (IrCombine)detail, call->arguments + first);
}

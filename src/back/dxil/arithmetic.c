// Writes the ops that make a scalar of scalars, and dot products.
#include <math.h>

#include "back/dxil/emitter.h"

typedef enum Form {
    FORM_NONE,
    FORM_CALL,
    FORM_BINARY,
    FORM_COMPARISON,
} Form;

// A DxilOp, a BcBinaryCode or a BcPredicate for each kind of operand. Booleans are unsigned.
typedef struct Spelling {
    uint8_t form;
    uint8_t for_floats;
    uint8_t for_signed;
    uint8_t for_unsigned;
} Spelling;

#define FOR_ALL(code) code, code, code

static const Spelling spellings[OP_COUNT] = {
    [OP_ADD] = {FORM_BINARY, FOR_ALL(BC_ADD)},
    [OP_SUB] = {FORM_BINARY, FOR_ALL(BC_SUB)},
    [OP_MUL] = {FORM_BINARY, FOR_ALL(BC_MUL)},
    [OP_DIV] = {FORM_BINARY, BC_SIGNED_DIV, BC_SIGNED_DIV, BC_UNSIGNED_DIV},
    [OP_REM] = {FORM_BINARY, BC_SIGNED_REM, BC_SIGNED_REM, BC_UNSIGNED_REM},
    [OP_AND] = {FORM_BINARY, FOR_ALL(BC_AND)},
    [OP_OR] = {FORM_BINARY, FOR_ALL(BC_OR)},
    [OP_XOR] = {FORM_BINARY, FOR_ALL(BC_XOR)},
    [OP_SHL] = {FORM_BINARY, FOR_ALL(BC_SHL)},
    [OP_SHR] = {FORM_BINARY, 0, BC_SIGNED_SHR, BC_UNSIGNED_SHR},

    [OP_EQ] = {FORM_COMPARISON, BC_FLOAT_EQ, BC_EQ, BC_EQ},
    [OP_NE] = {FORM_COMPARISON, BC_FLOAT_NE, BC_NE, BC_NE},
    [OP_LT] = {FORM_COMPARISON, BC_FLOAT_LT, BC_SIGNED_LT, BC_UNSIGNED_LT},
    [OP_LE] = {FORM_COMPARISON, BC_FLOAT_LE, BC_SIGNED_LE, BC_UNSIGNED_LE},
    [OP_GT] = {FORM_COMPARISON, BC_FLOAT_GT, BC_SIGNED_GT, BC_UNSIGNED_GT},
    [OP_GE] = {FORM_COMPARISON, BC_FLOAT_GE, BC_SIGNED_GE, BC_UNSIGNED_GE},

    [OP_MAD] = {FORM_CALL, DXIL_FMAD, DXIL_IMAD, DXIL_UMAD},
    [OP_MIN] = {FORM_CALL, DXIL_FMIN, DXIL_IMIN, DXIL_UMIN},
    [OP_MAX] = {FORM_CALL, DXIL_FMAX, DXIL_IMAX, DXIL_UMAX},
    [OP_FMA] = {FORM_CALL, FOR_ALL(DXIL_FMA)},
    [OP_ABS] = {FORM_CALL, FOR_ALL(DXIL_FABS)},
    [OP_SATURATE] = {FORM_CALL, FOR_ALL(DXIL_SATURATE)},
    [OP_FLOOR] = {FORM_CALL, FOR_ALL(DXIL_ROUND_NI)},
    [OP_CEIL] = {FORM_CALL, FOR_ALL(DXIL_ROUND_PI)},
    [OP_TRUNC] = {FORM_CALL, FOR_ALL(DXIL_ROUND_Z)},
    [OP_ROUND] = {FORM_CALL, FOR_ALL(DXIL_ROUND_NE)},
    [OP_FRAC] = {FORM_CALL, FOR_ALL(DXIL_FRC)},
    [OP_SQRT] = {FORM_CALL, FOR_ALL(DXIL_SQRT)},
    [OP_RSQRT] = {FORM_CALL, FOR_ALL(DXIL_RSQRT)},
    [OP_EXP2] = {FORM_CALL, FOR_ALL(DXIL_EXP)},
    [OP_LOG2] = {FORM_CALL, FOR_ALL(DXIL_LOG)},
    [OP_SIN] = {FORM_CALL, FOR_ALL(DXIL_SIN)},
    [OP_COS] = {FORM_CALL, FOR_ALL(DXIL_COS)},
    [OP_TAN] = {FORM_CALL, FOR_ALL(DXIL_TAN)},
    [OP_ASIN] = {FORM_CALL, FOR_ALL(DXIL_ASIN)},
    [OP_ACOS] = {FORM_CALL, FOR_ALL(DXIL_ACOS)},
    [OP_ATAN] = {FORM_CALL, FOR_ALL(DXIL_ATAN)},
    [OP_SINH] = {FORM_CALL, FOR_ALL(DXIL_HSIN)},
    [OP_COSH] = {FORM_CALL, FOR_ALL(DXIL_HCOS)},
    [OP_TANH] = {FORM_CALL, FOR_ALL(DXIL_HTAN)},
    [OP_IS_NAN] = {FORM_CALL, FOR_ALL(DXIL_IS_NAN)},
    [OP_IS_INF] = {FORM_CALL, FOR_ALL(DXIL_IS_INF)},
    [OP_IS_FINITE] = {FORM_CALL, FOR_ALL(DXIL_IS_FINITE)},
    [OP_MSAD] = {FORM_CALL, FOR_ALL(DXIL_MSAD)},
    [OP_REVERSE_BITS] = {FORM_CALL, FOR_ALL(DXIL_BFREV)},
    [OP_COUNT_BITS] = {FORM_CALL, FOR_ALL(DXIL_COUNTBITS)},
    [OP_LOWEST_BIT] = {FORM_CALL, FOR_ALL(DXIL_FIRSTBIT_LO)},
    [OP_HIGHEST_BIT] = {FORM_CALL, 0, DXIL_FIRSTBIT_SHI, DXIL_FIRSTBIT_HI},
    [OP_DDX] = {FORM_CALL, FOR_ALL(DXIL_DERIV_COARSE_X)},
    [OP_DDY] = {FORM_CALL, FOR_ALL(DXIL_DERIV_COARSE_Y)},
    [OP_DDX_COARSE] = {FORM_CALL, FOR_ALL(DXIL_DERIV_COARSE_X)},
    [OP_DDY_COARSE] = {FORM_CALL, FOR_ALL(DXIL_DERIV_COARSE_Y)},
    [OP_DDX_FINE] = {FORM_CALL, FOR_ALL(DXIL_DERIV_FINE_X)},
    [OP_DDY_FINE] = {FORM_CALL, FOR_ALL(DXIL_DERIV_FINE_Y)},
};

bool dxil_has_composite_op(IrOp op)
{
    return spellings[op].form != FORM_NONE || ir_op_class(op) == IR_CLASS_PACKED ||
           (ir_op_class(op) == IR_CLASS_WAVE && op != OP_WAVE_CLUSTER);
}

static BcValue constant_like(DxilEmitter *e, IrType type, double value)
{
    return dxil_constant(e->shader, ir_const_float(e->shader->module, type, value), 0);
}

static BcValue call(DxilEmitter *e, DxilOp op, IrType operand)
{
    const IrInst *inst = e->inst;
    // Bits are counted in the 32 that minimum precision stands for.
    if (ir_op_class(inst->op) == IR_CLASS_BIT_SCAN && ir_is_minimum_precision(operand))
        operand = ir_word_type(operand);
    IrType result = inst->op == OP_REVERSE_BITS ? operand : inst->type;
    BcValue arguments[3];
    for (uint32_t i = 0; i < inst->count; i++)
        arguments[i] = dxil_lane_as(e, inst->args[i], 0, operand);
    BcValue value =
        dxil_call(e, op, dxil_type_of(e, operand), dxil_type_of(e, result), arguments, inst->count);
    if (inst->op != OP_HIGHEST_BIT)
        return dxil_convert(e, value, result, inst->type);

    // DXIL counts from the highest bit.
    BcValue none = dxil_i32(e, UINT32_MAX);
    BcValue position = dxil_binary(e, BC_SUB, dxil_i32(e, ir_bit_size(operand) - 1), value);
    return dxil_select(e, dxil_compare(e, BC_EQ, value, none), none, position);
}

// The validator refuses the instruction, so this spells what the machine would give.
static BcValue divide_by_zero(DxilEmitter *e)
{
    IrType type = e->inst->type;
    BcValue ones = dxil_integer(e->shader, type, UINT64_MAX);
    if (!ir_is_signed(type))
        return ones;
    BcValue is_negative =
        dxil_compare(e, BC_SIGNED_LT, dxil_operand(e, 0), dxil_integer(e->shader, type, 0));
    return dxil_select(e, is_negative, dxil_integer(e->shader, type, 1), ones);
}

// The count of a shift is wrapped to 32 bits, but minimum precision is computed in 16.
static BcValue narrow_count(DxilEmitter *e, BcValue count)
{
    IrType type = e->inst->type;
    uint32_t mask = dxil_bit_size(e->shader, type) - 1;
    const BcValueInfo *known = bc_value(e->bc, count);
    if (known->kind == BC_NUMBER)
        return dxil_integer(e->shader, type, known->bits & mask);
    return dxil_binary(e, BC_AND, count, dxil_integer(e->shader, type, mask));
}

static BcValue binary(DxilEmitter *e, BcBinaryCode code)
{
    const IrInst *inst = e->inst;
    BcValue right = dxil_operand(e, 1);
    const BcValueInfo *divisor = bc_value(e->bc, right);
    if ((inst->op == OP_DIV || inst->op == OP_REM) && ir_is_integer(inst->type) &&
        divisor->kind == BC_NUMBER && divisor->bits == 0)
        return divide_by_zero(e);
    if ((inst->op == OP_SHL || inst->op == OP_SHR) &&
        dxil_bit_size(e->shader, inst->type) < ir_bit_size(inst->type))
        right = narrow_count(e, right);
    return dxil_binary(e, code, dxil_operand(e, 0), right);
}

// Fast mathematics would let a driver fold a test for a NaN or an infinity.
static BcValue compare(DxilEmitter *e, BcPredicate predicate)
{
    const IrRef *args = e->inst->args;
    BcValue left = dxil_operand(e, 0);
    if (ir_is_bool(dxil_operand_type(e, 0))) { // DXC never compares booleans.
        BcValue differ = dxil_binary(e, BC_XOR, left, dxil_operand(e, 1));
        return predicate == BC_NE ? differ : dxil_binary(e, BC_XOR, differ, dxil_i1(e, true));
    }
    BcValue value = dxil_compare(e, predicate, left, dxil_operand(e, 1));
    if (args[0] == args[1] ||
        (ir_is_constant(args[1]) && !isfinite(ir_const_as_float(e->shader->module, args[1], 0))))
        bc_value(e->bc, value)->flags = 0;
    return value;
}

static BcValue dot(DxilEmitter *e)
{
    BcValue arguments[2 * 4];
    uint32_t width = ir_width(dxil_operand_type(e, 0));
    for (uint32_t i = 0; i < 2 * width; i++)
        arguments[i] = dxil_lane(e, e->inst->args[i / width], i % width);
    return dxil_get(e, DXIL_DOT2 + width - 2, e->inst->type, arguments, 2 * width);
}

static BcValue compute_specially(DxilEmitter *e)
{
    IrType type = e->inst->type;
    switch (e->inst->op) {
    case OP_SELECT: {
        BcValue condition = dxil_operand(e, 0);
        BcValue if_true = dxil_operand(e, 1);
        return dxil_select(e, condition, if_true, dxil_operand(e, 2));
    }
    case OP_NEGATE:
        return dxil_binary(e, BC_SUB, constant_like(e, type, -0.0), dxil_operand(e, 0));
    case OP_NOT:
        return dxil_binary(e, BC_XOR, dxil_operand(e, 0),
                           dxil_integer(e->shader, type, UINT64_MAX));
    case OP_RCP:
        return dxil_binary(e, BC_SIGNED_DIV, constant_like(e, type, 1), dxil_operand(e, 0));
    case OP_DOT:
        return dot(e);
    default:
        diag_internal(e->shader->env, e->inst->loc, "DXIL: '%s' was not lowered",
                      ir_op_info[e->inst->op].text);
    }
}

BcValue dxil_compute(DxilEmitter *e)
{
    IrOp op = e->inst->op;
    const Spelling *spelling = &spellings[op];
    IrType operand = dxil_operand_type(e, 0);
    uint32_t code = ir_is_float(operand)    ? spelling->for_floats
                    : ir_is_signed(operand) ? spelling->for_signed
                                            : spelling->for_unsigned;
    e->function->flags |= op == OP_MSAD  ? DXIL_FLAG_BIT(MSAD)
                          : op == OP_FMA ? DXIL_FLAG_BIT(DOUBLE_EXTENSIONS)
                                         : 0;
    if (ir_op_class(op) == IR_CLASS_DERIVATIVE)
        dxil_take_derivatives(e);
    switch (spelling->form) {
    case FORM_CALL:
        return call(e, code, operand);
    case FORM_BINARY:
        return binary(e, code);
    case FORM_COMPARISON:
        return compare(e, code);
    default:
        return compute_specially(e);
    }
}

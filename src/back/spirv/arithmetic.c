// Arithmetic, comparisons, logic, derivatives and conversions.
#include "back/spirv/emitter.h"

enum {
    // Marks an instruction of GLSL.std.450 in the table.
    EXTENDED = 0x8000,
    HALF_BITS = 16,
    HALF_MASK = 0xffff,
};

#define GLSL(name) (EXTENDED | GLSLstd450##name)

static const SpirvSpelling spellings[OP_COUNT] = {
    [OP_NEGATE] = {SpvOpFNegate, SpvOpSNegate, SpvOpSNegate, 0},
    [OP_ADD] = {SpvOpFAdd, SpvOpIAdd, SpvOpIAdd, 0},
    [OP_SUB] = {SpvOpFSub, SpvOpISub, SpvOpISub, 0},
    [OP_MUL] = {SpvOpFMul, SpvOpIMul, SpvOpIMul, 0},
    [OP_DIV] = {SpvOpFDiv, SpvOpSDiv, SpvOpUDiv, 0},
    [OP_REM] = {SpvOpFRem, 0, SpvOpUMod, 0},
    [OP_MAD] = {.for_float = GLSL(Fma)},
    [OP_FMA] = {.for_float = GLSL(Fma)},
    [OP_ABS] = {GLSL(FAbs), GLSL(SAbs), 0, 0},
    [OP_SIGN] = {GLSL(FSign), GLSL(SSign), 0, 0},
    [OP_MIN] = {GLSL(NMin), GLSL(SMin), GLSL(UMin), 0},
    [OP_MAX] = {GLSL(NMax), GLSL(SMax), GLSL(UMax), 0},
    [OP_CLAMP] = {GLSL(NClamp), GLSL(SClamp), GLSL(UClamp), 0},
    [OP_FLOOR] = {.for_float = GLSL(Floor)},
    [OP_CEIL] = {.for_float = GLSL(Ceil)},
    [OP_TRUNC] = {.for_float = GLSL(Trunc)},
    [OP_ROUND] = {.for_float = GLSL(RoundEven)},
    [OP_FRAC] = {.for_float = GLSL(Fract)},
    [OP_SQRT] = {.for_float = GLSL(Sqrt)},
    [OP_RSQRT] = {.for_float = GLSL(InverseSqrt)},
    [OP_EXP] = {.for_float = GLSL(Exp)},
    [OP_EXP2] = {.for_float = GLSL(Exp2)},
    [OP_LOG] = {.for_float = GLSL(Log)},
    [OP_LOG2] = {.for_float = GLSL(Log2)},
    [OP_POW] = {.for_float = GLSL(Pow)},
    [OP_SIN] = {.for_float = GLSL(Sin)},
    [OP_COS] = {.for_float = GLSL(Cos)},
    [OP_TAN] = {.for_float = GLSL(Tan)},
    [OP_ASIN] = {.for_float = GLSL(Asin)},
    [OP_ACOS] = {.for_float = GLSL(Acos)},
    [OP_ATAN] = {.for_float = GLSL(Atan)},
    [OP_ATAN2] = {.for_float = GLSL(Atan2)},
    [OP_SINH] = {.for_float = GLSL(Sinh)},
    [OP_COSH] = {.for_float = GLSL(Cosh)},
    [OP_TANH] = {.for_float = GLSL(Tanh)},
    [OP_ASINH] = {.for_float = GLSL(Asinh)},
    [OP_ACOSH] = {.for_float = GLSL(Acosh)},
    [OP_ATANH] = {.for_float = GLSL(Atanh)},
    [OP_LERP] = {.for_float = GLSL(FMix)},
    [OP_STEP] = {.for_float = GLSL(Step)},
    [OP_SMOOTHSTEP] = {.for_float = GLSL(SmoothStep)},
    [OP_EQ] = {SpvOpFOrdEqual, SpvOpIEqual, SpvOpIEqual, SpvOpLogicalEqual},
    [OP_NE] = {SpvOpFUnordNotEqual, SpvOpINotEqual, SpvOpINotEqual, SpvOpLogicalNotEqual},
    [OP_LT] = {SpvOpFOrdLessThan, SpvOpSLessThan, SpvOpULessThan, 0},
    [OP_LE] = {SpvOpFOrdLessThanEqual, SpvOpSLessThanEqual, SpvOpULessThanEqual, 0},
    [OP_GT] = {SpvOpFOrdGreaterThan, SpvOpSGreaterThan, SpvOpUGreaterThan, 0},
    [OP_GE] = {SpvOpFOrdGreaterThanEqual, SpvOpSGreaterThanEqual, SpvOpUGreaterThanEqual, 0},
    [OP_IS_NAN] = {.for_float = SpvOpIsNan},
    [OP_IS_INF] = {.for_float = SpvOpIsInf},
    [OP_NOT] = {0, SpvOpNot, SpvOpNot, SpvOpLogicalNot},
    [OP_AND] = {0, SpvOpBitwiseAnd, SpvOpBitwiseAnd, SpvOpLogicalAnd},
    [OP_OR] = {0, SpvOpBitwiseOr, SpvOpBitwiseOr, SpvOpLogicalOr},
    [OP_XOR] = {0, SpvOpBitwiseXor, SpvOpBitwiseXor, SpvOpLogicalNotEqual},
    [OP_SHL] = {0, SpvOpShiftLeftLogical, SpvOpShiftLeftLogical, 0},
    [OP_SHR] = {0, SpvOpShiftRightArithmetic, SpvOpShiftRightLogical, 0},
    [OP_REVERSE_BITS] = {0, SpvOpBitReverse, SpvOpBitReverse, 0},
    [OP_COUNT_BITS] = {0, SpvOpBitCount, SpvOpBitCount, 0},
    [OP_LOWEST_BIT] = {0, GLSL(FindILsb), GLSL(FindILsb), 0},
    [OP_HIGHEST_BIT] = {0, GLSL(FindSMsb), GLSL(FindUMsb), 0},
    [OP_ANY] = {.for_bool = SpvOpAny},
    [OP_ALL] = {.for_bool = SpvOpAll},
    [OP_DOT] = {.for_float = SpvOpDot},
    [OP_LENGTH] = {.for_float = GLSL(Length)},
    [OP_DISTANCE] = {.for_float = GLSL(Distance)},
    [OP_NORMALIZE] = {.for_float = GLSL(Normalize)},
    [OP_CROSS] = {.for_float = GLSL(Cross)},
    [OP_REFLECT] = {.for_float = GLSL(Reflect)},
    [OP_REFRACT] = {.for_float = GLSL(Refract)},
    [OP_FACE_FORWARD] = {.for_float = GLSL(FaceForward)},
    [OP_TRANSPOSE] = {.for_float = SpvOpTranspose},
    [OP_DETERMINANT] = {.for_float = GLSL(Determinant)},
    [OP_DDX] = {.for_float = SpvOpDPdx},
    [OP_DDY] = {.for_float = SpvOpDPdy},
    [OP_DDX_COARSE] = {.for_float = SpvOpDPdxCoarse},
    [OP_DDY_COARSE] = {.for_float = SpvOpDPdyCoarse},
    [OP_DDX_FINE] = {.for_float = SpvOpDPdxFine},
    [OP_DDY_FINE] = {.for_float = SpvOpDPdyFine},
    [OP_FWIDTH] = {.for_float = SpvOpFwidth},
};

uint32_t spirv_spell(const SpirvSpelling *spelling, IrType type)
{
    if (ir_is_float(type))
        return spelling->for_float;
    if (ir_is_bool(type))
        return spelling->for_bool;
    return ir_is_signed(type) ? spelling->for_signed : spelling->for_unsigned;
}

bool spirv_has_composite_op(IrOp op)
{
    const SpirvSpelling *row = &spellings[op];
    return row->for_float || row->for_signed || row->for_unsigned || row->for_bool ||
           op == OP_WAVE_CLUSTER || ir_op_class(op) == IR_CLASS_PARTS ||
           ir_op_class(op) == IR_CLASS_MATRIX;
}

static IrRef write_spelled(SpirvEmitter *e, IrOp op, IrType type, IrType operand_type,
                           const IrRef *args, uint32_t count)
{
    uint32_t spelling = spirv_spell(&spellings[op], operand_type);
    if (!spelling)
        diag_internal(e->env, e->out.loc, "SPIR-V has no '%s' for this type", ir_op_info[op].text);
    bool minds_signedness =
        spelling == SpvOpUDiv || spelling == SpvOpUMod || spelling == SpvOpBitReverse;
    IrRef operands[3];
    for (uint32_t i = 0; i < count; i++)
        operands[i] = minds_signedness ? args[i] : spirv_any_sign(e, args[i]);
    if (spelling & EXTENDED)
        return spirv_glsl(e, spelling & ~(uint32_t)EXTENDED, type, operands, count);
    return spirv_op(e, (SpvOp)spelling, type, operands, count);
}

static IrRef write_plain(SpirvEmitter *e, const IrInst *inst)
{
    return write_spelled(e, (IrOp)inst->op, inst->type, spirv_type_of(e, inst->args[0]), inst->args,
                         inst->count);
}

static IrRef multiply(SpirvEmitter *e, IrType type, const IrRef *factors)
{
    for (uint32_t i = 0; i < 2 && ir_is_float(type); i++) {
        IrLane lane = ir_splat_lane(e->fn, factors[1 - i]);
        if (lane.source && ir_is_inst(factors[1 - i]) && !e->slots[factors[1 - i]].id)
            return spirv_op(e, SpvOpVectorTimesScalar, type,
                            WORDS(factors[i], spirv_component(e, lane)));
    }
    return write_spelled(e, OP_MUL, type, type, factors, 2);
}

static IrRef multiply_values(SpirvEmitter *e, const IrInst *inst)
{
    IrRef row = IR_NONE;
    for (uint32_t i = 0; i < 2 && !row && ir_is_vector(inst->type); i++) {
        if (ir_splat_lane(e->fn, inst->args[i]).source)
            row = spirv_scale_rows(e, inst->args[i]);
    }
    return row ? row : multiply(e, inst->type, inst->args);
}

static IrRef multiply_add(SpirvEmitter *e, const IrInst *inst)
{
    bool is_precise = (inst->flags & IR_FLAG_PRECISE) || e->env->options->ieee_strict;
    if (ir_is_float(inst->type) && !is_precise)
        return write_plain(e, inst);
    IrRef product = multiply(e, inst->type, inst->args);
    return write_spelled(e, OP_ADD, inst->type, inst->type, WORDS(product, inst->args[2]));
}

// Vulkan leaves OpSRem undefined for negative operands, and some drivers do get them wrong.
static IrRef signed_remainder(SpirvEmitter *e, const IrInst *inst)
{
    IrType type = inst->type;
    IrRef quotient = write_spelled(e, OP_DIV, type, type, inst->args, 2);
    IrRef multiple = write_spelled(e, OP_MUL, type, type, WORDS(quotient, inst->args[1]));
    return write_spelled(e, OP_SUB, type, type, WORDS(inst->args[0], multiple));
}

static IrRef select_value(SpirvEmitter *e, const IrInst *inst)
{
    IrRef condition = inst->args[0];
    IrLane lane = ir_splat_lane(e->fn, condition);
    if (e->out.version >= SPIRV_VERSION(1, 4) && lane.source && ir_is_inst(condition))
        condition = spirv_component(e, lane);
    const IrInst *negation = ir_inst(e->fn, condition);
    if (negation->op == OP_NOT)
        return spirv_op(e, SpvOpSelect, inst->type,
                        WORDS(negation->args[0], inst->args[2], inst->args[1]));
    return spirv_op(e, SpvOpSelect, inst->type, WORDS(condition, inst->args[1], inst->args[2]));
}

// Halves in words

// What `value` applies `op` to, if its other operand is this constant. Otherwise IR_NONE.
static IrRef match_with_constant(const SpirvEmitter *e, IrRef value, IrOp op, uint32_t constant)
{
    const IrInst *inst = ir_inst(e->fn, value);
    return inst->op == op && ir_const_equals(e->module, inst->args[1], constant) ? inst->args[0]
                                                                                 : IR_NONE;
}

static IrRef pack_halves(SpirvEmitter *e, IrRef low, IrRef high)
{
    IrRef pair = spirv_op(e, SpvOpCompositeConstruct, ir_vector_type(IR_F32, 2), WORDS(low, high));
    return spirv_glsl(e, GLSLstd450PackHalf2x16, IR_U32, &pair, 1);
}

// f32tof16(a) | f32tof16(b) << 16 is one instruction.
static IrRef bitwise_or(SpirvEmitter *e, const IrInst *inst)
{
    for (uint32_t i = 0; i < 2 && inst->type == IR_U32; i++) {
        const IrInst *low = ir_inst(e->fn, inst->args[i]);
        const IrInst *high =
            ir_inst(e->fn, match_with_constant(e, inst->args[1 - i], OP_SHL, HALF_BITS));
        if (low->op == OP_F32_TO_F16 && high->op == OP_F32_TO_F16)
            return pack_halves(e, low->args[0], high->args[0]);
    }
    return write_plain(e, inst);
}

static IrRef unpack_half(SpirvEmitter *e, IrRef word)
{
    IrRef masked = match_with_constant(e, word, OP_AND, HALF_MASK);
    word = masked ? masked : word;
    IrRef shifted = match_with_constant(e, word, OP_SHR, HALF_BITS);
    word = shifted ? shifted : word;
    // Both halves share one instruction, as long as they are used in one block.
    uint64_t key = map_pair_key(word, e->block);
    IrRef pair = map_get(&e->unpacked_halves, key);
    if (!pair) {
        pair = spirv_glsl(e, GLSLstd450UnpackHalf2x16, ir_vector_type(IR_F32, 2), &word, 1);
        map_put(e->arena, &e->unpacked_halves, key, pair);
    }
    return spirv_op(e, SpvOpCompositeExtract, IR_F32, WORDS(pair, ir_literal(shifted != IR_NONE)));
}

IrRef spirv_arithmetic(SpirvEmitter *e, const IrInst *inst)
{
    const IrRef *args = inst->args;
    IrType type = inst->type;
    switch (inst->op) {
    case OP_SELECT:
        return select_value(e, inst);
    case OP_MUL:
        return multiply_values(e, inst);
    case OP_MAD:
        return multiply_add(e, inst);
    case OP_REM:
        return ir_is_signed(type) ? signed_remainder(e, inst) : write_plain(e, inst);
    case OP_OR:
        return bitwise_or(e, inst);
    case OP_RCP:
        return write_spelled(e, OP_DIV, type, type,
                             WORDS(ir_const_int(e->module, type, 1), args[0]));
    case OP_SATURATE:
        return spirv_glsl(
            e, GLSLstd450NClamp, type,
            WORDS(args[0], ir_const_int(e->module, type, 0), ir_const_int(e->module, type, 1)));
    // SPIR-V sees each matrix transposed, so the factors change places.
    case OP_VECTOR_TIMES_MATRIX: {
        IrRef sum = spirv_weigh_uncut_rows(e, inst);
        return sum ? sum : spirv_op(e, SpvOpMatrixTimesVector, type, WORDS(args[1], args[0]));
    }
    case OP_MATRIX_TIMES_VECTOR:
        return spirv_op(e, SpvOpVectorTimesMatrix, type, WORDS(args[1], args[0]));
    case OP_MATRIX_TIMES_MATRIX:
        return spirv_op(e, SpvOpMatrixTimesMatrix, type, WORDS(args[1], args[0]));
    case OP_DDX_COARSE:
    case OP_DDY_COARSE:
    case OP_DDX_FINE:
    case OP_DDY_FINE:
        spirv_require(&e->out, SpvCapabilityDerivativeControl);
        return write_plain(e, inst);
    default:
        return write_plain(e, inst);
    }
}

// Conversions

static IrRef convert_integer(SpirvEmitter *e, IrRef value, IrType from, IrType to)
{
    if (ir_bit_size(from) == ir_bit_size(to))
        return spirv_op(e, SpvOpBitcast, to, &value, 1);
    value = spirv_any_sign(e, value);
    bool truncates = ir_bit_size(to) < ir_bit_size(from);
    if (ir_is_signed(from) || truncates)
        return spirv_op(e, SpvOpSConvert, to, &value, 1);
    IrType wide = ir_integer_type(to, false);
    return spirv_convert(e, spirv_op(e, SpvOpUConvert, wide, &value, 1), wide, to);
}

IrRef spirv_convert(SpirvEmitter *e, IrRef value, IrType from, IrType to)
{
    if (spirv_full_precision(from) == spirv_full_precision(to))
        return value;
    if (ir_is_bool(from))
        return spirv_op(
            e, SpvOpSelect, to,
            WORDS(value, ir_const_int(e->module, to, 1), ir_const_int(e->module, to, 0)));
    if (ir_is_bool(to))
        return write_spelled(e, OP_NE, to, from, WORDS(value, ir_const_zero(e->module, from)));
    if (ir_is_float(from) && ir_is_float(to))
        return spirv_op(e, SpvOpFConvert, to, &value, 1);
    if (ir_is_float(from))
        return spirv_op(e, ir_is_signed(to) ? SpvOpConvertFToS : SpvOpConvertFToU, to, &value, 1);
    if (ir_is_float(to))
        return spirv_op(e, ir_is_signed(from) ? SpvOpConvertSToF : SpvOpConvertUToF, to,
                        WORDS(spirv_any_sign(e, value)));
    return convert_integer(e, value, from, to);
}

IrRef spirv_conversion(SpirvEmitter *e, const IrInst *inst)
{
    IrRef value = inst->args[0];
    IrType from = spirv_type_of(e, value);
    switch (inst->op) {
    case OP_CONVERT:
        return spirv_convert(e, value, from, inst->type);
    case OP_F32_TO_F16:
        return pack_halves(e, value, ir_const_zero(e->module, IR_F32));
    case OP_F16_TO_F32:
        return unpack_half(e, value);
    default:
        if (spirv_full_precision(from) == spirv_full_precision(inst->type))
            return value;
        return spirv_op(e, SpvOpBitcast, inst->type, &value, 1);
    }
}

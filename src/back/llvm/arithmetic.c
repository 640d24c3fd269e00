// Prints the instructions that only compute.
#include "back/llvm/printer.h"

typedef enum Form {
    FORM_BINARY,
    FORM_CAST,
    FORM_INTRINSIC,
} Form;

typedef struct Spelling {
    uint8_t form;
    char integer[12];
    char real[12]; // For a first operand that is a float.
} Spelling;

static const Spelling spellings[LANE_OP_COUNT] = {
    [LANE_ADD] = {FORM_BINARY, "add", "fadd"},
    [LANE_SUB] = {FORM_BINARY, "sub", "fsub"},
    [LANE_MUL] = {FORM_BINARY, "mul", "fmul"},
    [LANE_DIV] = {FORM_BINARY, "udiv", "fdiv"},
    [LANE_REM] = {FORM_BINARY, "urem", ""},
    [LANE_AND] = {FORM_BINARY, "and", ""},
    [LANE_OR] = {FORM_BINARY, "or", ""},
    [LANE_XOR] = {FORM_BINARY, "xor", ""},
    [LANE_SHL] = {FORM_BINARY, "shl", ""},
    [LANE_SHR] = {FORM_BINARY, "lshr", ""},
    [LANE_SIGNED_SHR] = {FORM_BINARY, "ashr", ""},
    [LANE_EQ] = {FORM_BINARY, "icmp eq", "fcmp oeq"},
    [LANE_NE] = {FORM_BINARY, "icmp ne", "fcmp une"},
    [LANE_LT] = {FORM_BINARY, "icmp ult", "fcmp olt"},
    [LANE_LE] = {FORM_BINARY, "icmp ule", "fcmp ole"},
    [LANE_SIGNED_LT] = {FORM_BINARY, "icmp slt", ""},
    [LANE_SIGNED_LE] = {FORM_BINARY, "icmp sle", ""},
    [LANE_MIN] = {FORM_INTRINSIC, "umin", "minnum"},
    [LANE_MAX] = {FORM_INTRINSIC, "umax", "maxnum"},
    [LANE_SIGNED_MIN] = {FORM_INTRINSIC, "smin", ""},
    [LANE_SIGNED_MAX] = {FORM_INTRINSIC, "smax", ""},
    [LANE_COUNT_BITS] = {FORM_INTRINSIC, "ctpop", ""},
    [LANE_LEADING_ZEROS] = {FORM_INTRINSIC, "ctlz", ""},
    [LANE_REVERSE_BITS] = {FORM_INTRINSIC, "bitreverse", ""},
    [LANE_ABS] = {FORM_INTRINSIC, "", "fabs"},
    [LANE_SQRT] = {FORM_INTRINSIC, "", "sqrt"},
    [LANE_FLOOR] = {FORM_INTRINSIC, "", "floor"},
    [LANE_CEIL] = {FORM_INTRINSIC, "", "ceil"},
    [LANE_TRUNC] = {FORM_INTRINSIC, "", "trunc"},
    [LANE_ROUND] = {FORM_INTRINSIC, "", "rint"},
    [LANE_FMA] = {FORM_INTRINSIC, "", "fma"},
    [LANE_BITCAST] = {FORM_CAST, "bitcast", "bitcast"},
    [LANE_WIDEN] = {FORM_CAST, "zext", "fpext"},
    [LANE_SIGNED_WIDEN] = {FORM_CAST, "sext", ""},
    [LANE_NARROW] = {FORM_CAST, "trunc", "fptrunc"},
    [LANE_FROM_SIGNED] = {FORM_CAST, "sitofp", ""},
    [LANE_FROM_UNSIGNED] = {FORM_CAST, "uitofp", ""},
    [LANE_TO_SIGNED] = {FORM_CAST, "", "fptosi"},
    [LANE_TO_UNSIGNED] = {FORM_CAST, "", "fptoui"},
};

static const char *print_intrinsic(LlvmPrinter *p, const LaneInst *inst, const char *name,
                                   const char *const *operands)
{
    bool is_varying = inst->flags & LANE_VARYING;
    const char *type = llvm_type(p, inst->type, is_varying);
    const char *suffix = llvm_suffix(p, llvm_scalar(inst->type), is_varying ? CPU_LANES : 0);
    Buffer types = {.arena = p->env->scratch}, values = {.arena = p->env->scratch};
    for (uint32_t i = 0; inst->args[i]; i++) {
        buffer_format(&types, "%s%s", i ? ", " : "", type);
        buffer_format(&values, "%s%s %s", i ? ", " : "", type, operands[i]);
    }
    if (inst->op == LANE_LEADING_ZEROS) {
        buffer_append_text(&types, ", i1");
        buffer_append_text(&values, ", i1 false");
    }
    llvm_declare(p, "%s @llvm.%s.%s(%s)", type, name, suffix, buffer_text(&types));
    return llvm_value(p, "call %s @llvm.%s.%s(%s)", type, name, suffix, buffer_text(&values));
}

static const char *print_half(LlvmPrinter *p, const LaneInst *inst, const char *value)
{
    static const char steps[][3][8] = {{"fptrunc", "bitcast", "zext"},
                                       {"trunc", "bitcast", "fpext"}};
    static const char types[][4][8] = {{"float", "half", "i16", "i32"},
                                       {"i32", "i16", "half", "float"}};
    uint32_t way = inst->op == LANE_FROM_HALF, count = inst->flags & LANE_VARYING ? CPU_LANES : 0;
    for (size_t i = 0; i < COUNT_OF(steps[0]); i++)
        value = llvm_value(p, "%s %s %s to %s", steps[way][i], llvm_vector(p, types[way][i], count),
                           value, llvm_vector(p, types[way][i + 1], count));
    return value;
}

static const char *print_across_lanes(LlvmPrinter *p, const LaneInst *inst)
{
    const char *type = llvm_type(p, p->code[inst->args[0]].type, true);
    const char *value = llvm_operand(p, inst->args[0], true);
    if (inst->op == LANE_BALLOT)
        return llvm_value(p, "zext i8 %s to i32",
                          llvm_value(p, "bitcast %s %s to i8", type, value));
    if (inst->op == LANE_READ_LANE)
        return llvm_value(p, "extractelement %s %s, i32 %s", type, value,
                          llvm_operand(p, inst->args[1], false));
    uint32_t sources[CPU_LANES];
    for (uint32_t i = 0; i < CPU_LANES; i++)
        sources[i] = cpu_shuffle_source(inst, i);
    return llvm_shuffle(p, type, value, NULL, sources, CPU_LANES);
}

const char *llvm_print_arithmetic(LlvmPrinter *p, const LaneInst *inst)
{
    if (inst->op >= LANE_BALLOT && inst->op <= LANE_SHUFFLE)
        return print_across_lanes(p, inst);
    bool is_varying = inst->flags & LANE_VARYING;
    const LaneInst *first = &p->code[inst->args[0]];
    bool first_varies = inst->op == LANE_SELECT ? first->flags & LANE_VARYING : is_varying;
    const char *operands[LANE_MAX_ARGS] = {0};
    for (uint32_t i = 0; inst->args[i]; i++)
        operands[i] = llvm_operand(p, inst->args[i], i ? is_varying : first_varies);
    const char *from = llvm_type(p, first->type, first_varies);
    const char *type = llvm_type(p, inst->type, is_varying);
    if (inst->op == LANE_SELECT)
        return llvm_value(p, "select %s %s, %s %s, %s %s", from, operands[0], type, operands[1],
                          type, operands[2]);
    if (inst->op == LANE_NEGATE)
        return llvm_value(p, "fneg %s %s", type, operands[0]);
    if (inst->op == LANE_TO_HALF || inst->op == LANE_FROM_HALF)
        return print_half(p, inst, operands[0]);

    const Spelling *spelling = &spellings[inst->op];
    const char *name = lane_is_float(first->type) ? spelling->real : spelling->integer;
    if (spelling->form == FORM_INTRINSIC)
        return print_intrinsic(p, inst, name, operands);
    if (spelling->form == FORM_CAST)
        return llvm_value(p, "%s %s %s to %s", name, from, operands[0], type);
    bool may_fuse = lane_is_float(inst->type) && !(inst->flags & LANE_PRECISE);
    return llvm_value(p, "%s%s %s %s, %s", name, may_fuse ? " contract" : "", from, operands[0],
                      operands[1]);
}

// Expressions: operands, patterns, and the spellings that all dialects share.
#include <string.h>

#include "back/text/printer.h"

// A longer expression gets a name. That keeps lines readable, and the printer linear.
enum {
    LONGEST_NESTED = 72,
    SWIZZLE_WIDTH = 4
};

static const char component_letters[] = "xyzw";

const char *text_wrap(Printer *p, Expr expr, Precedence least)
{
    return expr.precedence < least ? TEXT(p, "(%s)", expr.text) : expr.text;
}

static bool is_splat_constant(const IrModule *module, IrRef constant)
{
    for (uint32_t i = 1; i < ir_width(ir_constant(module, constant)->type); i++) {
        if (ir_const_bits(module, constant, i) != ir_const_bits(module, constant, 0))
            return false;
    }
    return true;
}

static Expr constant_expr(Printer *p, IrRef constant)
{
    IrType type = ir_constant(p->module, constant)->type;
    if (ir_is_scalar(type))
        return p->dialect->scalar_constant(p, constant);
    if (ir_is_vector(type) && is_splat_constant(p->module, constant))
        return p->dialect->splat(p, type, constant_expr(p, ir_const_part(p->module, constant, 0)));
    Buffer text = {.arena = p->env->arena};
    buffer_format(&text, "%s(", p->dialect->type_name(p, type));
    for (uint32_t i = 0; i < ir_part_count(p->module, type); i++)
        buffer_format(&text, "%s%s", i ? ", " : "",
                      text_of(p, ir_const_part(p->module, constant, i)));
    buffer_append_char(&text, ')');
    return text_expr(PRECEDENCE_PRIMARY, buffer_text(&text));
}

Expr text_operand(Printer *p, IrRef value)
{
    if (ir_is_constant(value)) {
        Expr expr = constant_expr(p, value);
        expr.is_repeatable = true;
        return expr;
    }
    const Expr *expr = ir_is_inst(value) ? &p->exprs[value] : text_global(p, value);
    if (!expr || !expr->text)
        diag_internal(p->env, p->loc, "an operand has no spelling");
    return *expr;
}

const char *text_of(Printer *p, IrRef value)
{
    return text_operand(p, value).text;
}

Expr text_repeatable(Printer *p, IrRef value)
{
    Expr expr = text_operand(p, value);
    IrType type = ir_type_of(p->fn, value);
    if (expr.is_repeatable || !ir_is_numeric(type))
        return expr;
    p->exprs[value] = text_declare(p, type, ir_inst(p->fn, value)->name, DECLARE_VALUE, expr.text);
    return p->exprs[value];
}

static Expr lane_expr(Printer *p, IrLane lane)
{
    if (ir_is_scalar(ir_type_of(p->fn, lane.source)))
        return text_operand(p, lane.source);
    if (ir_is_constant(lane.source))
        return text_operand(p, ir_const_part(p->module, lane.source, lane.component));
    const char *vector = text_wrap(p, text_operand(p, lane.source), PRECEDENCE_PRIMARY);
    return text_expr(PRECEDENCE_PRIMARY,
                     TEXT(p, "%s.%c", vector, component_letters[lane.component]));
}

Expr text_component(Printer *p, IrRef value, uint32_t component)
{
    IrLane lane = {value, component};
    if (ir_is_inst(value) && p->placements[value] == PLACEMENT_REPEATED)
        lane = ir_trace_lane(p->fn, value, component);
    text_repeatable(p, lane.source);
    return lane_expr(p, lane);
}

// Patterns

enum {
    WHOLE_VALUE = -1
};

static bool is_placeholder(const char *at)
{
    return (at[0] == '$' || at[0] == '^' || at[0] == '@') && at[1] >= '0' && at[1] <= '9';
}

static bool occurs_again(const char *placeholder)
{
    for (const char *at = placeholder + 2; *at; at++) {
        if (is_placeholder(at) && at[1] == placeholder[1])
            return true;
    }
    return false;
}

static const char *fill(Printer *p, const IrInst *inst, const char *pattern, int component)
{
    Buffer text = {.arena = p->env->arena};
    IrType type = component == WHOLE_VALUE ? inst->type : ir_scalar_of(inst->type);
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '$' && at[1] == 'T') {
            buffer_append_text(&text, p->dialect->type_name(p, type));
            at++;
        } else if (is_placeholder(at)) {
            IrRef operand = inst->args[at[1] - '0'];
            Expr expr;
            if (component != WHOLE_VALUE)
                expr = text_component(p, operand, (uint32_t)component);
            else
                expr = occurs_again(at) ? text_repeatable(p, operand) : text_operand(p, operand);
            Precedence least = *at == '^' ? PRECEDENCE_UNARY : PRECEDENCE_PRIMARY;
            buffer_append_text(&text, *at == '$' ? expr.text : text_wrap(p, expr, least));
            at++;
        } else {
            buffer_append_char(&text, *at);
        }
    }
    return buffer_text(&text);
}

Expr text_spell(Printer *p, const IrInst *inst, Precedence precedence, const char *pattern)
{
    return text_expr(precedence, fill(p, inst, pattern, WHOLE_VALUE));
}

Expr text_call(Printer *p, const IrInst *inst, const char *pattern)
{
    return text_spell(p, inst, PRECEDENCE_PRIMARY, pattern);
}

Expr text_call_function(Printer *p, const IrInst *inst, const char *function)
{
    Buffer text = {.arena = p->env->arena};
    buffer_format(&text, "%s(", function);
    for (uint32_t i = 0; i < inst->count; i++)
        buffer_format(&text, "%s%s", i ? ", " : "", text_of(p, inst->args[i]));
    buffer_append_char(&text, ')');
    return text_expr(PRECEDENCE_PRIMARY, buffer_text(&text));
}

Expr text_spell_components(Printer *p, const IrInst *inst, Precedence precedence,
                           const char *pattern)
{
    if (ir_is_scalar(inst->type))
        return text_spell(p, inst, precedence, pattern);
    Buffer text = {.arena = p->env->arena};
    buffer_format(&text, "%s(", p->dialect->type_name(p, inst->type));
    for (uint32_t i = 0; i < ir_width(inst->type); i++)
        buffer_format(&text, "%s%s", i ? ", " : "", fill(p, inst, pattern, (int)i));
    buffer_append_char(&text, ')');
    return text_expr(PRECEDENCE_PRIMARY, buffer_text(&text));
}

// Operators

Expr text_splat_scalar(Printer *p, IrRef value)
{
    if (ir_is_scalar(ir_type_of(p->fn, value)))
        return text_operand(p, value);
    if (ir_is_constant(value))
        return is_splat_constant(p->module, value) ? lane_expr(p, (IrLane){value, 0}) : (Expr){0};
    const IrInst *vector = ir_inst(p->fn, value);
    if (vector->op != OP_VECTOR || p->placements[value] != PLACEMENT_REPEATED)
        return (Expr){0};
    for (uint32_t i = 1; i < ir_width(vector->type); i++) {
        if (ir_vector_lane(vector, i).component != ir_vector_lane(vector, 0).component)
            return (Expr){0};
    }
    return lane_expr(p, ir_vector_lane(vector, 0));
}

static Expr join(Printer *p, Expr left, const char *symbol, Expr right, Precedence precedence)
{
    bool is_logic = strcmp(symbol, "&&") == 0 || strcmp(symbol, "||") == 0;
    Precedence left_least = precedence;
    Precedence right_least = precedence + 1;
    if (precedence == PRECEDENCE_COMPARISON)
        left_least = right_least;
    else if (precedence == PRECEDENCE_BITWISE)
        left_least = right_least = is_logic ? PRECEDENCE_COMPARISON : PRECEDENCE_UNARY;
    return text_expr(precedence, TEXT(p, "%s %s %s", text_wrap(p, left, left_least), symbol,
                                      text_wrap(p, right, right_least)));
}

Expr text_operator(Printer *p, const IrInst *inst, const char *symbol, Precedence precedence)
{
    Expr left = text_operand(p, inst->args[0]);
    Expr right = text_operand(p, inst->args[1]);
    // Arithmetic repeats one scalar operand by itself.
    if (precedence >= PRECEDENCE_ADDITIVE && ir_is_vector(inst->type)) {
        Expr scalar = text_splat_scalar(p, inst->args[1]);
        if (scalar.text)
            right = scalar;
        else if ((scalar = text_splat_scalar(p, inst->args[0])).text)
            left = scalar;
    }
    return join(p, left, symbol, right, precedence);
}

static const char *comparison_symbol(IrOp op)
{
    static const char symbols[][3] = {"==", "!=", "<", "<=", ">", ">="};
    return symbols[op - OP_EQ];
}

Expr text_negated(Printer *p, IrRef condition)
{
    const IrInst *inst = ir_inst(p->fn, condition);
    Expr expr = text_operand(p, condition);
    if (!expr.is_repeatable && inst->op == OP_NOT)
        return text_operand(p, inst->args[0]);
    IrOp opposite = ir_opposite_comparison(p->fn, inst);
    if (!expr.is_repeatable && opposite != OP_NOP)
        return text_operator(p, inst, comparison_symbol(opposite), PRECEDENCE_COMPARISON);
    return text_expr(PRECEDENCE_UNARY, TEXT(p, "!%s", text_wrap(p, expr, PRECEDENCE_PRIMARY)));
}

static Expr conditional(Printer *p, const IrInst *inst)
{
    Expr condition = text_splat_scalar(p, inst->args[0]);
    if (!condition.text)
        return text_spell_components(p, inst, PRECEDENCE_CONDITIONAL, "^0 ? ^1 : ^2");
    const char *if_true = text_wrap(p, text_operand(p, inst->args[1]), PRECEDENCE_BITWISE);
    const char *if_false = text_wrap(p, text_operand(p, inst->args[2]), PRECEDENCE_BITWISE);
    return text_expr(
        PRECEDENCE_CONDITIONAL,
        TEXT(p, "%s ? %s : %s", text_wrap(p, condition, PRECEDENCE_COMPARISON), if_true, if_false));
}

// Parts and memory

// The lanes from `first` up to `end`, which have one source.
static Expr swizzle(Printer *p, const IrInst *vector, uint32_t first, uint32_t end)
{
    IrRef source = vector->args[first];
    IrType type = ir_type_of(p->fn, source);
    if (ir_is_scalar(type)) {
        Expr scalar = text_operand(p, source);
        return end - first == 1 ? scalar
                                : p->dialect->splat(p, ir_vector_type(type, end - first), scalar);
    }
    char letters[SWIZZLE_WIDTH + 1] = "";
    for (uint32_t i = first; i < end; i++)
        letters[i - first] = component_letters[ir_vector_lane(vector, i).component];
    if (end - first == ir_width(type) && strncmp(letters, component_letters, end - first) == 0)
        return text_operand(p, source);
    const char *whole = text_wrap(p, text_operand(p, source), PRECEDENCE_PRIMARY);
    return text_expr(PRECEDENCE_PRIMARY, TEXT(p, "%s.%s", whole, letters));
}

static Expr vector_expr(Printer *p, const IrInst *vector)
{
    uint32_t width = ir_width(vector->type);
    if (width > SWIZZLE_WIDTH)
        text_unsupported(p, "source languages have no vectors of more than four components");
    Buffer text = {.arena = p->env->arena};
    buffer_format(&text, "%s(", p->dialect->type_name(p, vector->type));
    for (uint32_t first = 0, end = 1; first < width; first = end++) {
        while (end < width && vector->args[end] == vector->args[first] &&
               ir_is_inst(vector->args[first]))
            end++;
        Expr run = swizzle(p, vector, first, end);
        if (end - first == width)
            return run;
        buffer_format(&text, "%s%s", first ? ", " : "", run.text);
    }
    buffer_append_char(&text, ')');
    return text_expr(PRECEDENCE_PRIMARY, buffer_text(&text));
}

// A pointer is spelled as what it points to. An empty one stands for a block without a name.
static Expr part_expr(Printer *p, IrRef whole, IrRef index)
{
    IrType type = ir_pointee(ir_type_of(p->fn, whole));
    Expr base = text_operand(p, whole);
    const char *prefix = text_wrap(p, base, PRECEDENCE_PRIMARY);
    const char *suffix = base.after_index ? base.after_index : "";
    if (ir_is_inst(index))
        return text_expr(PRECEDENCE_PRIMARY,
                         TEXT(p, "%s[%s]%s", prefix, text_of(p, index), suffix));

    uint32_t position =
        ir_is_constant(index) ? ir_const_as_index(p->module, index) : ir_ref_index(index);
    // Other compilers refuse a constant index out of range, even where it is never reached.
    uint32_t count = ir_part_count(p->module, type);
    position = count ? min_u32(position, count - 1) : position;
    const char *text;
    if (ir_type_kind(p->module, type) == IR_TYPE_STRUCT)
        text = TEXT(p, "%s%s%s", prefix, *prefix ? "." : "", text_member_name(p, type, position));
    else if (ir_is_vector(type))
        text = TEXT(p, "%s.%c", prefix, component_letters[position]);
    else
        text = TEXT(p, "%s[%u]%s", prefix, position, suffix);
    return text_expr(PRECEDENCE_PRIMARY, text);
}

static void print_store(Printer *p, const IrInst *inst)
{
    const char *target = text_of(p, inst->args[0]);
    uint32_t mask = ir_ref_index(inst->args[2]);
    if (!mask)
        text_line(p, "%s = %s;", target, text_of(p, inst->args[1]));
    for (uint32_t i = 0; i < SWIZZLE_WIDTH; i++) {
        if (mask >> i & 1) {
            const char *value = text_component(p, inst->args[1], i).text;
            text_line(p, "%s.%c = %s;", target, component_letters[i], value);
        }
    }
}

static Expr insert_at(Printer *p, const IrInst *inst)
{
    Expr copy =
        text_declare(p, inst->type, inst->name, DECLARE_VARIABLE, text_of(p, inst->args[0]));
    text_line(p, "%s[%s] = %s;", copy.text, text_of(p, inst->args[1]), text_of(p, inst->args[2]));
    return copy;
}

Expr text_spell_common(Printer *p, const IrInst *inst)
{
    bool is_logic = ir_is_bool(inst->type);
    switch (inst->op) {
    case OP_VARIABLE:
        return text_declare(p, ir_pointee(inst->type), inst->name, DECLARE_VARIABLE, NULL);
    case OP_ACCESS:
    case OP_EXTRACT:
    case OP_EXTRACT_AT:
        return part_expr(p, inst->args[0], inst->args[1]);
    case OP_LOAD:
        return text_expr(PRECEDENCE_PRIMARY, text_of(p, inst->args[0]));
    case OP_STORE:
        print_store(p, inst);
        return (Expr){0};
    case OP_VECTOR:
        return vector_expr(p, inst);
    case OP_CONSTRUCT:
        return text_call_function(p, inst, p->dialect->type_name(p, inst->type));
    case OP_INSERT_AT:
        return insert_at(p, inst);
    case OP_SELECT:
        return conditional(p, inst);
    case OP_NEGATE:
        return text_spell(p, inst, PRECEDENCE_UNARY, "-@0");
    case OP_NOT:
        return text_spell(p, inst, PRECEDENCE_UNARY, is_logic ? "!@0" : "~@0");
    case OP_ADD:
    case OP_SUB:
        return text_operator(p, inst, inst->op == OP_ADD ? "+" : "-", PRECEDENCE_ADDITIVE);
    case OP_MUL:
    case OP_DIV:
        return text_operator(p, inst, inst->op == OP_MUL ? "*" : "/", PRECEDENCE_MULTIPLICATIVE);
    case OP_REM:
        return text_operator(p, inst, "%", PRECEDENCE_MULTIPLICATIVE);
    case OP_AND:
        return text_operator(p, inst, is_logic ? "&&" : "&", PRECEDENCE_BITWISE);
    case OP_OR:
        return text_operator(p, inst, is_logic ? "||" : "|", PRECEDENCE_BITWISE);
    case OP_XOR:
        return is_logic ? text_operator(p, inst, "!=", PRECEDENCE_COMPARISON)
                        : text_operator(p, inst, "^", PRECEDENCE_BITWISE);
    case OP_SHL:
    case OP_SHR:
        return text_operator(p, inst, inst->op == OP_SHL ? "<<" : ">>", PRECEDENCE_BITWISE);
    case OP_EQ:
    case OP_NE:
    case OP_LT:
    case OP_LE:
    case OP_GT:
    case OP_GE:
        return text_operator(p, inst, comparison_symbol(inst->op), PRECEDENCE_COMPARISON);
    default:
        text_unsupported(p, "the target language has no '%s' operation", ir_op_info[inst->op].text);
    }
}

void text_print_instruction(Printer *p, IrRef ref)
{
    const IrInst *inst = ir_inst(p->fn, ref);
    Expr expr = p->dialect->instruction(p, inst);
    if (inst->type == IR_VOID) {
        if (expr.text)
            text_line(p, "%s;", expr.text);
        return;
    }
    p->exprs[ref] = expr;
    if (expr.is_repeatable) // The dialect has given it a name.
        return;

    Placement placement = p->placements[ref];
    bool is_too_long = ir_is_numeric(inst->type) && strlen(expr.text) > LONGEST_NESTED;
    if (placement == PLACEMENT_NAMED || is_too_long) {
        DeclarationKind kind =
            inst->flags & IR_FLAG_PRECISE ? DECLARE_PRECISE_VALUE : DECLARE_VALUE;
        p->exprs[ref] = text_declare(p, inst->type, inst->name, kind, expr.text);
        p->placements[ref] = PLACEMENT_NAMED;
        return;
    }
    p->exprs[ref].is_repeatable = placement == PLACEMENT_REPEATED;
    for (uint32_t i = 0; i < inst->count; i++) {
        if (ir_is_inst(inst->args[i])) {
            p->exprs[ref].reads |= p->exprs[inst->args[i]].reads;
            p->exprs[ref].is_repeatable &= p->exprs[inst->args[i]].is_repeatable;
        }
    }
}

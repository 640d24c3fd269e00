// Spells an instruction by a pattern or as a call. printer.h has the notation.
#include "back/text/printer.h"

enum {
    WHOLE_VALUE = -1
};

static bool is_placeholder(const char *at)
{
    return (at[0] == '$' || at[0] == '^' || at[0] == '@') && is_digit(at[1]);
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

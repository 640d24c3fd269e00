// Evaluates expressions by generating their code into a scratch function: what the builder folds
// to a constant is one.
//
// One constant may be defined by another, in a chain of any length. So an evaluation does not
// recurse into a variable: it notes it, and is tried again once the variable has its value.
#include "front/irgen/constant.h"
#include "front/irgen/meaning.h"
#include "front/irgen/unrounded.h"

// Marks in the map of constants. No constant's reference is this small.
enum {
    NOT_CONSTANT = 1,
    IN_PROGRESS = 2
};

static uint64_t key_of(const AstVariable *variable)
{
    return (uint64_t)(uintptr_t)variable;
}

// Returns false if it met variables that must be evaluated first. They are on the stack then.
static bool try_evaluate(Generator *gen, const AstExpr *expr, bool is_unrounded, IrRef *value)
{
    Emitter e = {.gen = gen, .b = &e.builder, .is_evaluating = true};
    uint32_t mute_state = diag_mute(gen->env);
    ir_builder_begin_scratch(e.b, gen->module);
    IrRef result = is_unrounded ? irgen_unrounded_value(&e, expr) : irgen_value(&e, expr);
    ir_builder_end_scratch(e.b);
    e.has_failed |= diag_unmute(gen->env, mute_state);
    bool is_constant =
        !e.has_failed && ir_is_constant(result) && !ir_is_undefined(gen->module, result);
    *value = is_constant ? result : IR_NONE;
    return !e.lacks_constant;
}

static void evaluate_variables(Generator *gen, uint32_t first)
{
    Arena *arena = gen->env->arena;
    while (gen->unevaluated.count > first) {
        const AstVariable *variable = VEC_LAST(&gen->unevaluated);
        IrRef value = map_get(&gen->constants, key_of(variable));
        if (value == IR_NONE || value == IN_PROGRESS) {
            map_put(arena, &gen->constants, key_of(variable), IN_PROGRESS);
            if (!try_evaluate(gen, variable->initializer, true, &value))
                continue;
            map_put(arena, &gen->constants, key_of(variable), value ? value : NOT_CONSTANT);
        }
        gen->unevaluated.count--;
    }
}

IrRef irgen_evaluate(Generator *gen, const AstExpr *expr)
{
    uint32_t first = gen->unevaluated.count;
    IrRef value;
    while (!try_evaluate(gen, expr, false, &value))
        evaluate_variables(gen, first);
    return value;
}

// Once the whole unit is checked, a static that nothing assigns to is as good as `const`.
static bool never_changes(const Generator *gen, const AstVariable *variable)
{
    if (variable->type->has_objects || variable->is_written ||
        ast_find_attribute(variable->decorations->attributes, AST_ATTRIBUTE_VK_EXT_BUILTIN_INPUT) ||
        ast_find_attribute(variable->decorations->attributes, AST_ATTRIBUTE_VK_EXT_STORAGE_CLASS))
        return false;
    // GLSL sizes arrays by the default values of specialisation constants.
    if (variable->storage == AST_STORAGE_UNIFORM && gen->unit->hooks && !gen->is_unit_complete)
        return (variable->qualifiers & AST_CONST) && variable->initializer;
    if (variable->storage == AST_STORAGE_STATIC && gen->is_unit_complete)
        return true;
    return (variable->qualifiers & AST_CONST) && variable->initializer &&
           (variable->storage == AST_STORAGE_LOCAL || variable->storage == AST_STORAGE_STATIC ||
            (variable->storage == AST_STORAGE_GROUPSHARED && gen->rules->has_deep_const));
}

IrRef irgen_unrounded_constant(Emitter *e, const AstVariable *variable)
{
    Generator *gen = e->gen;
    IrRef value = NOT_CONSTANT;
    if (never_changes(gen, variable))
        value = variable->initializer ? map_get(&gen->constants, key_of(variable))
                                      : ir_const_zero(gen->module, irgen_type(gen, variable->type));
    if (value == IR_NONE) {
        VEC_PUSH(gen->env->arena, &gen->unevaluated, variable);
        if (e->is_evaluating) {
            e->lacks_constant = true;
            return IR_NONE;
        }
        evaluate_variables(gen, gen->unevaluated.count - 1);
        value = map_get(&gen->constants, key_of(variable));
    }
    if (ir_is_constant(value))
        return value;
    e->has_failed |= e->is_evaluating && e->b->is_reachable;
    return IR_NONE;
}

IrRef irgen_variable_constant(Emitter *e, const AstVariable *variable)
{
    IrRef value = irgen_unrounded_constant(e, variable);
    return value == IR_NONE ? value : irgen_round(e, value, variable->type);
}

// The checker's evaluations have a module of their own, which is made when first needed.
static Generator *checker_generator(AstUnit *unit)
{
    Generator *gen = unit->constant_evaluator;
    if (!gen) {
        gen = ARENA_NEW(unit->env->arena, Generator);
        *gen = (Generator){.env = unit->env,
                           .rules = unit->rules,
                           .unit = unit,
                           .module = irgen_create_module(unit->env, &unit->env->language->profile)};
        unit->constant_evaluator = gen;
    }
    return gen;
}

void irgen_follow_profile(AstUnit *unit)
{
    const Generator *gen = unit->constant_evaluator;
    if (gen)
        gen->module->profile = unit->env->language->profile;
}

const Layout *irgen_early_layout(AstUnit *unit, const AstType *block)
{
    return irgen_block_layout(checker_generator(unit), block);
}

static IrRef evaluate_scalar(AstUnit *unit, const AstExpr *expr, const IrModule **module)
{
    Generator *gen = checker_generator(unit);
    *module = gen->module;
    IrRef value = irgen_evaluate(gen, expr);
    return value != IR_NONE && ir_is_scalar(ir_constant(*module, value)->type) ? value : IR_NONE;
}

bool irgen_constant_integer(AstUnit *unit, const AstExpr *expr, int64_t *value)
{
    if (expr->kind == EXPR_LITERAL && !ast_scalar_is_float(expr->type->scalar)) {
        *value = (int64_t)expr->integer;
        return true;
    }
    const IrModule *module;
    IrRef constant = evaluate_scalar(unit, expr, &module);
    if (constant != IR_NONE)
        *value = ir_const_as_int(module, constant, 0);
    return constant != IR_NONE;
}

bool irgen_constant_real(AstUnit *unit, const AstExpr *expr, double *value)
{
    const IrModule *module;
    IrRef constant = evaluate_scalar(unit, expr, &module);
    if (constant != IR_NONE)
        *value = ir_const_as_float(module, constant, 0);
    return constant != IR_NONE;
}

// What fxc refuses although the language allows it, because its profiles' machines cannot do it.
#include "front/irgen/irgen.h"
#include "front/irgen/stage.h"

#include <math.h>

// Whether the value is an input or a uniform, so that no unrolling can make it constant.
static bool comes_from_outside(const IrFunction *fn, IrRef value)
{
    const IrInst *inst = ir_inst(fn, value);
    while (inst->op == OP_CONVERT || inst->op == OP_BITCAST || inst->op == OP_EXTRACT)
        inst = ir_inst(fn, inst->args[0]);
    if (inst->op != OP_LOAD)
        return false;
    IrSpace space = ir_space_of(ir_type_of(fn, inst->args[0]));
    return space == IR_SPACE_INPUT || space == IR_SPACE_UNIFORM;
}

void irgen_check_component_store(Emitter *e, const AstExpr *destination, const Place *place)
{
    if (destination->kind != EXPR_INDEX || destination->left->type->kind != AST_TYPE_VECTOR ||
        place->kind != PLACE_POINTER || !e->gen->rules->needs_known_objects)
        return;
    const IrInst *access = ir_inst(e->b->fn, place->ref);
    if (access->op == OP_ACCESS && destination->left->type->columns > 1 &&
        ir_space_of(access->type) == IR_SPACE_FUNCTION &&
        comes_from_outside(e->b->fn, access->args[1]))
        diag_error(e->gen->env, destination->loc, DIAG_NOT_ASSIGNABLE,
                   "below shader model 6 a vector's component can be written only at an index "
                   "that is known when compiling");
}

// From model 5.1 an array of bindings can be indexed at run time, but a local array still cannot.
void irgen_check_object_load(Emitter *e, const AstExpr *expr, const Place *place)
{
    if (!irgen_is_resource(expr->type) || place->kind != PLACE_POINTER ||
        !e->gen->rules->needs_known_objects)
        return;
    const AstVariable *root = ast_expr_root_variable(expr);
    if (!root || root->storage != AST_STORAGE_LOCAL)
        return;
    const IrFunction *fn = e->b->fn;
    const IrInst *access = ir_inst(fn, place->ref);
    while (access->op == OP_ACCESS && !comes_from_outside(fn, access->args[1]))
        access = ir_inst(fn, access->args[0]);
    if (access->op == OP_ACCESS)
        diag_error(e->gen->env, expr->loc, DIAG_RESOURCE,
                   "below shader model 6 a local array of resources needs an index that is known "
                   "when compiling");
}

// Unlike an unbound texture, this is refused even if the result of the sampling is not used.
void irgen_check_sampler(Emitter *e, const AstExpr *argument)
{
    if (!ast_type_is_object(argument->type, AST_OBJECT_SAMPLER) ||
        !e->gen->rules->needs_known_objects)
        return;
    const AstVariable *root =
        ast_expr_root_variable(argument->kind == EXPR_CONVERT ? argument->operand : argument);
    if (root && root->storage == AST_STORAGE_STATIC && !root->initializer && !root->is_written)
        diag_error(e->gen->env, argument->loc, DIAG_RESOURCE,
                   "the static sampler '%s' is never given a value",
                   atom_text(e->gen->env, root->name));
}

static const char *find_variable_fault(const Emitter *e, const AstVariable *variable)
{
    const Generator *gen = e->gen;
    const AstType *type = variable->type;
    uint32_t qualifiers = variable->qualifiers;
    uint32_t primitives =
        AST_POINT | AST_LINE | AST_TRIANGLE | AST_LINE_ADJACENCY | AST_TRIANGLE_ADJACENCY;
    if (variable->storage == AST_STORAGE_PARAMETER && irgen_stream_of(type) == type &&
        variable->direction != AST_DIRECTION_INOUT && !(qualifiers & AST_UNIFORM))
        return "is a stream, and must be 'inout'";
    // DXC takes an array of the primitive's size in any stage.
    if ((qualifiers & primitives) && gen->stage->entry->stage != STAGE_GEOMETRY &&
        (e->gen->rules->checks_qualifiers_on_use || type->kind != AST_TYPE_ARRAY))
        return "names a kind of primitive, which only a geometry shader has";
    if ((qualifiers & AST_GLOBALLY_COHERENT) && type->kind == AST_TYPE_ARRAY &&
        !type->has_objects && e->gen->rules->checks_qualifiers_on_use)
        return "is an array of numbers, and cannot be 'globallycoherent'";
    return NULL;
}

void irgen_check_variable(Emitter *e, const AstVariable *variable)
{
    const char *fault = e->gen->unit->hooks ? NULL : find_variable_fault(e, variable);
    if (fault)
        diag_error(e->gen->env, variable->loc, DIAG_MODIFIER, "'%s' %s",
                   atom_text(e->gen->env, variable->name), fault);
}

static void refuse(Emitter *e, DiagId id, const char *message, IrRef value)
{
    IR_EMIT(e->b, OP_REFUSE, IR_VOID, ir_literal(id),
            ir_literal(atom_from_text(e->gen->env, message)), value);
}

// For a divisor that has folded to zero. fxc is sure to see that only in a variable or a constant
// expression. It may wrap a negative float around, and in minimum precision minds only a result
// that is used.
bool irgen_refuses_divisor(Generator *gen, const AstExpr *divisor)
{
    if (ast_scalar_is_minimum(divisor->type->scalar))
        return false;
    while (divisor->kind == EXPR_CONVERT)
        divisor = divisor->operand;
    return !ast_scalar_is_float(divisor->type->scalar) &&
           (divisor->kind == EXPR_VARIABLE || irgen_evaluate(gen, divisor) != IR_NONE);
}

// fxc minds a missing return only on a path that the arguments of some call leave open.
void irgen_check_missing_return(Emitter *e)
{
    Env *env = e->gen->env;
    if (e->b->is_reachable && e->function->result->kind != AST_TYPE_VOID &&
        e->gen->rules->checks_returns_after_inlining)
        refuse(e, DIAG_RETURN,
               arena_format(env->arena, "not all paths through '%s' return a value",
                            atom_text(env, e->function->name)),
               IR_NONE);
}

void irgen_check_sole_component(Emitter *e, IrRef index)
{
    if (e->gen->rules->checks_flow_after_inlining && !e->is_evaluating && ir_is_constant(index) &&
        ir_const_as_int(e->gen->module, index, 0) != 0)
        refuse(e, DIAG_INDEX_RANGE, "this index is out of bounds for a vector of one component",
               IR_NONE);
}

// fxc refuses this once the variable has a value. Only a local's initializer is seen to give one.
void irgen_check_output_cast(Emitter *e, const AstExpr *place)
{
    if (place->kind != EXPR_CONVERT || place->type->scalar == place->operand->type->scalar ||
        !e->gen->rules->assigns_through_conversions || irgen_is_direct3d9(e->gen))
        return;
    const AstVariable *root = ast_expr_root_variable(place);
    if (e->b->is_reachable && root && root->storage == AST_STORAGE_LOCAL && root->initializer)
        refuse(e, DIAG_NOT_ASSIGNABLE,
               "a variable that has a value cannot be cast to another scalar type for an output",
               IR_NONE);
}

static bool holds_array(const AstType *type)
{
    for (uint32_t i = 0; type->record && i < type->record->fields.count; i++) {
        if (holds_array(type->record->fields.items[i]->type))
            return true;
    }
    return type->kind == AST_TYPE_ARRAY;
}

// fxc does not follow the elements of arrays.
bool irgen_checks_output(const Generator *gen, const AstVariable *parameter)
{
    return gen->rules->checks_flow_after_inlining &&
           parameter->direction != AST_DIRECTION_REFERENCE && !parameter->type->has_objects &&
           !holds_array(parameter->type);
}

void irgen_check_output_written(Emitter *e, const AstFunction *callee, const AstVariable *parameter,
                                IrRef pointer)
{
    Env *env = e->gen->env;
    if (e->b->is_reachable && irgen_checks_output(e->gen, parameter) &&
        ir_inst(e->b->fn, pointer)->op == OP_VARIABLE)
        refuse(e, DIAG_UNINITIALIZED,
               arena_format(env->arena, "'%s' leaves a part of its output '%s' unwritten",
                            atom_text(env, callee->name), atom_text(env, parameter->name)),
               ir_load(e->b, pointer));
}

// Whether the instruction picks a component after x and y from the input.
static bool reads_depth(const IrFunction *fn, IrRef ref, IrRef input)
{
    const IrInst *inst = ir_inst(fn, ref);
    if (inst->op != OP_VECTOR && (inst->op != OP_EXTRACT || !ir_is_scalar(inst->type)))
        return false;
    for (uint32_t i = 0; i < ir_width(inst->type); i++) {
        IrLane lane = ir_trace_lane(fn, ref, i);
        const IrInst *source = ir_inst(fn, lane.source);
        if (source->op == OP_LOAD && source->args[0] == input &&
            lane.component >= PIXEL_COORDINATES)
            return true;
    }
    return false;
}

static void check_position_use(const IrEntryPoint *entry, IrRef position)
{
    const IrFunction *fn = entry->function;
    Env *env = fn->module->env;
    const IrGlobal *input = ir_global(fn->module, position);
    const char *semantic = atom_text(env, input->varying.semantic);
    if (fn->module->profile.model < MODEL(3, 0) || text_equal_ignoring_case(semantic, "POSITION")) {
        diag_error(env, input->loc, DIAG_SEMANTIC,
                   "this profile's pixel shaders cannot read '%s'; model 3 has 'VPOS'", semantic);
        return;
    }
    for (IrRef ref = 1; ref < ir_inst_count(fn); ref++) {
        if (reads_depth(fn, ref, position)) {
            diag_error(env, input->loc, DIAG_SEMANTIC, "below model 4, '%s' has only x and y",
                       semantic);
            return;
        }
    }
}

// A pixel shader may share its input struct with a vertex shader, position and all.
static void check_positions(const IrEntryPoint *entry)
{
    const IrModule *module = entry->function->module;
    bool *used = ARENA_ARRAY(module->env->arena, bool, module->globals.count);
    ir_mark_used_globals(entry, used);
    for (uint32_t i = 0; i < entry->inputs.count; i++) {
        IrRef input = entry->inputs.items[i];
        if (used[ir_ref_index(input)] &&
            ir_global(module, input)->varying.system_value == IR_SV_POSITION)
            check_position_use(entry, input);
    }
}

static bool is_finite(const IrModule *module, IrRef ref)
{
    if (!ir_is_constant(ref))
        return true;
    const IrConstant *constant = ir_constant(module, ref);
    if (constant->kind != IR_CONSTANT_NUMERIC || !ir_is_float(constant->type))
        return true;
    for (uint32_t i = 0; i < ir_width(constant->type); i++) {
        if (!isfinite(ir_const_as_float(module, ref, i)))
            return false;
    }
    return true;
}

static void check_constants_are_finite(const IrFunction *fn)
{
    for (IrRef ref = 1; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        for (uint32_t i = 0; i < inst->count; i++) {
            if (!is_finite(fn->module, inst->args[i])) {
                diag_error(fn->module->env, inst->loc, DIAG_TARGET_LIMIT,
                           "a constant is infinite or not a number, which needs shader model 4.0");
                return;
            }
        }
    }
}

void irgen_check_optimized(const IrEntryPoint *entry)
{
    if (entry->function->module->profile.model >= MODEL(4, 0))
        return;
    if (entry->stage == STAGE_PIXEL)
        check_positions(entry);
    check_constants_are_finite(entry->function);
}

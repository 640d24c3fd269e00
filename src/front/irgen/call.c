// Generates calls. Arguments that are not `in` are copied in and out, as HLSL defines, except
// where nothing could tell a pointer from a copy.
#include "front/builtins/emit.h"
#include "front/builtins/table.h"
#include "front/irgen/hooks.h"
#include "front/irgen/inline_spirv.h"

// An argument that is copied back after the call.
typedef struct CopyOut {
    struct CopyOut *next;
    const AstExpr *target;
    Place place;
    IrRef temporary;
    const AstType *type;
} CopyOut;

typedef struct Arguments {
    const AstExpr *call;
    uint32_t first; // On the operand stack.
    CopyOut *copies;
    CopyOut **last_copy;
    uint32_t in_order; // How many are evaluated from left to right. The rest go the other way.
} Arguments;

static const AstExpr *argument_place(const AstExpr *argument)
{
    return argument->kind == EXPR_OUT_ARGUMENT ? argument->operand : argument;
}

static IrRef pass_copy(Emitter *e, Arguments *arguments, const AstExpr *argument,
                       const Place *place)
{
    IrRef temporary = ir_variable(e->b, irgen_type(e->gen, argument->type), ATOM_NONE);
    bool is_output = argument->kind == EXPR_OUT_ARGUMENT;
    // A function can fill an `out` ray query only through the handle that it is given.
    if (!is_output || argument->op != AST_DIRECTION_OUT ||
        irgen_holds_query_handles(e->gen, argument->type)) {
        IrRef value = irgen_convert(e, place_load(e, place), place->type, argument->type);
        ir_store(e->b, temporary, value);
    }
    if (is_output && (argument->operand->flags & EXPR_IS_ASSIGNABLE)) {
        CopyOut *copy = arena_alloc(e->gen->env->arena, sizeof(*copy));
        *copy = (CopyOut){.target = argument->operand,
                          .place = *place,
                          .temporary = temporary,
                          .type = argument->type};
        copy->next = *arguments->last_copy;
        *arguments->last_copy = copy;
        if (arguments->in_order == arguments->call->list.count)
            arguments->last_copy = &copy->next;
    }
    return temporary;
}

static void copy_out(Emitter *e, const Arguments *arguments)
{
    e->gen->operands.count = arguments->first;
    for (const CopyOut *copy = arguments->copies; copy; copy = copy->next) {
        IrRef value = ir_load(e->b, copy->temporary);
        value = irgen_convert(e, value, copy->type, copy->place.type);
        irgen_trace_place(e, copy->target, value);
        place_store(e, &copy->place, value);
    }
}

// Whether the callee can reach the argument's variable in no other way.
static bool is_unaliased(const AstExpr *call, uint32_t position)
{
    const AstVariable *root = ast_expr_root_variable(call->list.operands[position]);
    if (!root || root->storage > AST_STORAGE_PARAMETER ||
        root->direction == AST_DIRECTION_REFERENCE)
        return false;
    for (uint32_t i = 0; i < call->list.count; i++) {
        const AstExpr *other = call->list.operands[i];
        if (i == position || other->kind != EXPR_OUT_ARGUMENT)
            continue;
        const AstVariable *other_root = ast_expr_root_variable(other);
        if (!other_root || other_root == root)
            return false;
    }
    return true;
}

// An `inout` argument is read before the arguments after it are evaluated.
static bool may_change_before_call(Generator *gen, const Arguments *arguments, uint32_t position)
{
    const AstExpr *call = arguments->call;
    if (call->list.operands[position]->op != AST_DIRECTION_INOUT)
        return false;
    for (uint32_t i = position + 1; i < arguments->in_order; i++) {
        if (irgen_may_write(gen, argument_place(call->list.operands[i])))
            return true;
    }
    return false;
}

static IrSpace space_of(Emitter *e, IrRef pointer)
{
    return ir_space_of(ir_value_type(e->b, pointer));
}

static bool is_shared_between_threads(IrSpace space)
{
    return space == IR_SPACE_SHARED || space == IR_SPACE_STORAGE || space == IR_SPACE_TASK_PAYLOAD;
}

static void check_shared_argument(Emitter *e, const AstExpr *argument, IrRef pointer)
{
    const AstVariable *root = ast_expr_root_variable(argument);
    if (pointer == IR_NONE || !root || !(root->qualifiers & AST_GROUPSHARED))
        diag_error(e->gen->env, argument->loc, DIAG_TYPE,
                   "a groupshared parameter needs a groupshared '%s'",
                   ast_type_name(e->gen->unit, argument->type));
}

// It may be handed on to an inline instruction, which must see the original even if that is
// read-only.
static bool is_explicit_reference(const AstVariable *parameter)
{
    const AstAttribute *attributes = parameter->decorations->attributes;
    return attributes && !parameter->type->has_objects && !parameter->is_written &&
           ast_find_attribute(attributes, AST_ATTRIBUTE_VK_EXT_REFERENCE);
}

static IrRef pass_by_pointer(Emitter *e, Arguments *arguments, uint32_t position)
{
    const AstExpr *call = arguments->call;
    const AstExpr *argument = call->list.operands[position];
    Place place;
    irgen_place(e, argument_place(argument), &place);
    if (argument->kind == EXPR_OUT_ARGUMENT && argument->op == AST_DIRECTION_OUT)
        irgen_check_output_cast(e, argument->operand);
    IrRef pointer = place.type == argument->type ? place_pointer(e, &place) : IR_NONE;
    if (call->list.function->parameters[position]->qualifiers & AST_GROUPSHARED)
        check_shared_argument(e, argument, pointer);
    if (pointer != IR_NONE && is_explicit_reference(call->list.function->parameters[position]))
        return pointer;
    if (pointer == IR_NONE || ir_space_is_read_only(space_of(e, pointer)))
        return pass_copy(e, arguments, argument, &place);
    if (argument->op == AST_DIRECTION_REFERENCE || irgen_is_query_variable(e->gen, argument->type))
        return pointer;

    // An `out` parameter that is checked must not start with the argument's value.
    bool starts_unwritten = argument->op == AST_DIRECTION_OUT &&
                            irgen_checks_output(e->gen, call->list.function->parameters[position]);
    bool needs_copy =
        starts_unwritten || place.is_precise || place.is_write_only ||
        e->gen->env->options->traces || is_shared_between_threads(space_of(e, pointer)) ||
        !is_unaliased(call, position) || may_change_before_call(e->gen, arguments, position);
    return needs_copy ? pass_copy(e, arguments, argument, &place) : pointer;
}

// In DXIL, DXC evaluates a method's object and then the arguments from the last to the first. That
// can be seen only if one of them has an effect.
static uint32_t count_in_order(Generator *gen, const AstExpr *call, bool has_object)
{
    if (gen->rules->reverses_arguments_in_dxil && !gen->unit->hooks &&
        target_has(gen->env->options, TARGET_HAS_DXC_CHECKS)) {
        for (uint32_t i = 0; i < call->list.count; i++) {
            if (irgen_may_write(gen, argument_place(call->list.operands[i])))
                return has_object;
        }
    }
    return call->list.count;
}

// The position of the argument that is evaluated at this turn.
static uint32_t position_at(const Arguments *arguments, uint32_t turn)
{
    uint32_t in_order = arguments->in_order;
    return turn < in_order ? turn : arguments->call->list.count - 1 - (turn - in_order);
}

static void restore_order(Emitter *e, const Arguments *arguments)
{
    IrRef *operands = e->gen->operands.items;
    uint32_t low = arguments->first + arguments->in_order;
    for (uint32_t high = e->gen->operands.count; low + 1 < high; low++) {
        IrRef last = operands[--high];
        operands[high] = operands[low];
        operands[low] = last;
    }
}

// There a variable that is a struct or an array is also copied only after all other arguments.
static void copy_aggregates_last(Emitter *e, const Arguments *arguments)
{
    const AstExpr *call = arguments->call;
    bool passes_all = e->gen->operands.count - arguments->first == call->list.count;
    for (uint32_t i = arguments->in_order; i < call->list.count && passes_all; i++) {
        const AstExpr *argument = call->list.operands[i];
        if (argument->kind != EXPR_VARIABLE || ast_type_is_numeric(argument->type) ||
            irgen_is_passed_by_pointer(e->gen, call->list.function->parameters[i]))
            continue;
        IrRef value = irgen_value(e, argument);
        e->gen->operands.items[arguments->first + i] = value;
    }
}

static void begin_arguments(Emitter *e, const AstExpr *call, bool has_object, Arguments *arguments)
{
    // Even a call without arguments takes the address of its operands.
    VEC_RESERVE(e->gen->env->arena, &e->gen->operands, 1);
    *arguments = (Arguments){.call = call,
                             .first = e->gen->operands.count,
                             .in_order = count_in_order(e->gen, call, has_object)};
    arguments->last_copy = &arguments->copies;
}

static void check_outputs(Emitter *e, const Arguments *arguments)
{
    const AstFunction *callee = arguments->call->list.function;
    uint32_t next = arguments->first;
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        const AstVariable *parameter = callee->parameters[i];
        if (irgen_mesh_output(e->gen, parameter))
            continue;
        IrRef argument = e->gen->operands.items[next++];
        if (irgen_is_passed_by_pointer(e->gen, parameter))
            irgen_check_output_written(e, callee, parameter, argument);
    }
}

IrRef irgen_call_with_query(Emitter *e, const AstExpr *call, IrRef query)
{
    Generator *gen = e->gen;
    const AstFunction *function = call->list.function;
    if (!e->b->is_reachable)
        return irgen_undefined(e, call->type);
    const AstType *owner = function->has_this ? function->parameters[0]->type : NULL;
    bool is_dynamic = !function->body && owner && owner->record && owner->record->is_interface;
    if (is_dynamic && !irgen_links_interface(gen, owner)) {
        diag_error(gen->env, call->loc, DIAG_UNSUPPORTED,
                   "calling '%s' here needs dynamic linkage, which only DXBC of model 5.0 has",
                   atom_text(gen->env, function->name));
        return irgen_undefined(e, call->type);
    }
    if (!function->body && !is_dynamic && !ast_link_name(gen->unit, function)) {
        diag_error(gen->env, call->loc, DIAG_UNDECLARED, "'%s' is called but has no body",
                   atom_text(gen->env, function->name));
        return irgen_undefined(e, call->type);
    }

    Arguments arguments;
    begin_arguments(e, call, function->has_this, &arguments);
    for (uint32_t turn = 0; turn < call->list.count; turn++) {
        uint32_t i = position_at(&arguments, turn);
        const AstVariable *parameter = function->parameters[i];
        if (irgen_mesh_output(gen, parameter))
            continue;
        if (irgen_is_passed_by_pointer(e->gen, parameter))
            irgen_push(e, pass_by_pointer(e, &arguments, i));
        else
            irgen_push(e, irgen_value(e, argument_place(call->list.operands[i])));
    }
    restore_order(e, &arguments);
    copy_aggregates_last(e, &arguments);
    if (query != IR_NONE)
        irgen_push(e, query);
    e->b->loc = call->loc;
    const IrRef *operands = gen->operands.items + arguments.first;
    IrRef result = is_dynamic ? irgen_dispatch(e, function, arguments.first)
                              : ir_call(e->b, irgen_function(gen, function), operands,
                                        gen->operands.count - arguments.first);
    if (query != IR_NONE) {
        const AstVariable *given_back = irgen_returned_parameter(function);
        result = given_back ? operands[given_back->index] : query;
    }
    check_outputs(e, &arguments);
    copy_out(e, &arguments);
    return call->type->kind == AST_TYPE_VOID ? IR_NONE : result;
}

IrRef irgen_call(Emitter *e, const AstExpr *call)
{
    if (ast_is_inline_spirv(call->list.function) && e->b->is_reachable)
        return irgen_spirv_call(e, call);
    if (!irgen_is_query_variable(e->gen, call->type))
        return irgen_call_with_query(e, call, IR_NONE);
    diag_error(e->gen->env, call->loc, DIAG_UNSUPPORTED, "a ray query cannot be copied");
    return irgen_undefined(e, call->type);
}

static bool is_in_this(const AstExpr *argument)
{
    const AstVariable *root = ast_expr_root_variable(argument);
    return root && root->storage == AST_STORAGE_PARAMETER &&
           root->direction == AST_DIRECTION_REFERENCE;
}

static IrRef atomic_destination(Emitter *e, const AstExpr *argument)
{
    Place place;
    irgen_place(e, argument->operand, &place);
    const Place *whole = place.kind == PLACE_COMPONENTS ? place.whole : &place;
    if (whole->kind == PLACE_TEXEL && whole->type->leaf_count == 1)
        return builtin_texel_pointer(e->b, whole->ref, whole->index);
    IrRef pointer = place_atomic_pointer(e, &place);
    if (pointer != IR_NONE &&
        (space_of(e, pointer) == IR_SPACE_TEXEL ||
         is_shared_between_threads(space_of(e, pointer)) || is_in_this(argument)))
        return pointer;
    if (e->b->is_reachable)
        diag_error(e->gen->env, argument->loc, DIAG_TYPE,
                   "the destination of an atomic operation must be in groupshared memory or in a "
                   "writable resource");
    return IR_NONE;
}

static IrRef builtin_argument(Emitter *e, Arguments *arguments, const AstExpr *argument)
{
    irgen_check_sampler(e, argument);
    if (argument->kind == EXPR_STRING)
        return ir_literal(argument->text);
    bool is_query = irgen_is_query_variable(e->gen, argument->type);
    if (argument->kind != EXPR_OUT_ARGUMENT && !is_query)
        return irgen_value(e, argument);
    if (e->is_evaluating) {
        e->has_failed = true;
        return IR_NONE;
    }
    if (argument->op == AST_DIRECTION_REFERENCE && !is_query)
        return atomic_destination(e, argument);
    Place place;
    irgen_place(e, argument_place(argument), &place);
    return is_query ? place_pointer(e, &place) : pass_copy(e, arguments, argument, &place);
}

// A method of a texture gives a vector even where the texture's element is a struct or a matrix.
static const AstType *builtin_result_type(Emitter *e, const AstExpr *call)
{
    const AstType *object = call->list.count > 0 ? call->list.operands[0]->type : NULL;
    if (object && ast_type_is_object(object, AST_OBJECT_TEXTURE) && object->element &&
        object->element->plain == call->type)
        return irgen_texel_type(e->gen, object);
    return call->type;
}

IrRef irgen_builtin_call(Emitter *e, const AstExpr *call)
{
    Generator *gen = e->gen;
    if (!e->b->is_reachable)
        return irgen_undefined(e, call->type);
    bool is_shared = call->op != AST_BUILTIN_OF_LANGUAGE;
    if (is_shared && builtin_interface(call->list.builtin) != BUILTIN_INTERFACE_NONE) {
        e->has_failed |= e->is_evaluating;
        return e->is_evaluating ? irgen_undefined(e, call->type) : irgen_stage_call(e, call);
    }

    Arguments arguments;
    bool has_object = call->list.count > 0 && call->list.operands[0]->type->kind == AST_TYPE_OBJECT;
    begin_arguments(e, call, has_object, &arguments);
    bool is_complete = true, is_assertion = is_shared && irgen_reports_assertion(e, call);
    if (is_assertion)
        irgen_begin_assertion(e, call);
    for (uint32_t turn = 0; turn < call->list.count; turn++) {
        const AstExpr *operand = call->list.operands[position_at(&arguments, turn)];
        IrRef argument = builtin_argument(e, &arguments, operand);
        is_complete &= argument != IR_NONE;
        irgen_push(e, argument);
    }
    restore_order(e, &arguments);
    e->b->loc = call->loc;
    IrRef result = irgen_undefined(e, call->type);
    is_complete &= !e->has_failed && !e->lacks_constant;
    if (is_complete && is_assertion) {
        irgen_end_assertion(e, call, gen->operands.items + arguments.first);
    } else if (is_complete && !is_shared) {
        result = gen->unit->hooks->emit_builtin(e, call, gen->operands.items + arguments.first);
    } else if (is_complete) {
        const AstType *type = builtin_result_type(e, call);
        result = builtin_emit(e->b, call->list.builtin, irgen_type(gen, type),
                              gen->operands.items + arguments.first, call->list.count);
        if (type != call->type)
            result = irgen_convert(e, result, type, call->type);
    }
    copy_out(e, &arguments);
    return call->type->kind == AST_TYPE_VOID ? IR_NONE : result;
}

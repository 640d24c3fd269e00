// Generates the functions that an entry point reaches, from a worklist, and binds their variables.
#include "front/irgen/inline_spirv.h"
#include "front/irgen/stage.h"

void irgen_begin_function(Emitter *e, Generator *gen, IrFunction *target)
{
    *e = (Emitter){.gen = gen, .b = &e->builder};
    ir_builder_begin(e->b, target);
    e->b->loc = target->loc;
    if (gen->env->options->ieee_strict)
        e->b->flags = IR_FLAG_PRECISE;
}

void irgen_enter_function(Emitter *e, const AstFunction *function)
{
    irgen_read_requirements(e->gen, function->decorations->attributes);
    e->function = function;
    e->locals = ARENA_ARRAY(e->gen->env->arena, Place *, function->variable_count);
}

void irgen_bind_place(Emitter *e, const AstVariable *variable, const Place *place)
{
    if (variable->qualifiers || variable->type->has_objects)
        irgen_check_variable(e, variable);
    Place *bound = arena_copy(e->gen->env->arena, place, sizeof(*place));
    bound->is_precise |= (variable->qualifiers & AST_PRECISE) != 0;
    bound->is_write_only |= irgen_mesh_output_kind(variable) != MESH_OUTPUT_COUNT;
    if (e->gen->module->keeps_names)
        bound->name = variable->name;
    e->locals[variable->index] = bound;
}

// An array is better off in memory, where it can be indexed, and so is a struct that may hold one.
static bool stays_a_value(const AstVariable *variable, IrRef value)
{
    if (irgen_stream_of(variable->type))
        return true;
    if (variable->is_written)
        return false;
    return ir_is_constant(value) || ast_type_is_numeric(variable->type) ||
           irgen_is_resource(variable->type);
}

void irgen_bind_value(Emitter *e, const AstVariable *variable, IrRef value)
{
    if (value != IR_NONE && stays_a_value(variable, value)) {
        if (e->gen->module->keeps_names)
            ir_name(e->b, value, variable->name);
        if (variable->qualifiers & AST_PRECISE)
            value = irgen_mark_precise(e, value);
        Place place = place_of_value(value, variable->type);
        irgen_bind_place(e, variable, &place);
        return;
    }
    IrRef pointer = ir_variable(e->b, irgen_type(e->gen, variable->type), variable->name);
    Place place = place_of_pointer(pointer, variable->type);
    irgen_bind_place(e, variable, &place);
    if (value != IR_NONE)
        place_store(e, e->locals[variable->index], value);
}

IrRef irgen_inline_body(Emitter *e)
{
    const AstFunction *function = e->function;
    e->jumps.on_return = ir_block(e->b, 0);
    irgen_statement(e, function->body);
    e->b->loc = function->end_loc;
    irgen_check_missing_return(e);
    IrRef missing = irgen_undefined(e, function->result);
    ir_exit(e->b, e->jumps.on_return, &missing, missing != IR_NONE);
    ir_end(e->b);
    return missing == IR_NONE ? IR_NONE : ir_result(e->b, 0, ir_value_type(e->b, missing));
}

bool irgen_is_passed_by_pointer(const Generator *gen, const AstVariable *parameter)
{
    if (parameter->direction == AST_DIRECTION_IN)
        return irgen_is_query_variable(gen, parameter->type);
    return parameter->direction == AST_DIRECTION_REFERENCE || !irgen_stream_of(parameter->type);
}

IrFunction *irgen_function(Generator *gen, const AstFunction *function)
{
    IrFunction **target = &gen->functions[function->index];
    if (!*target) {
        IrType result = irgen_is_query_variable(gen, function->result)
                            ? IR_VOID
                            : irgen_type(gen, function->result);
        *target = ir_add_function(gen->module, function->name, result, function->loc);
        VEC_PUSH(gen->env->arena, &gen->pending,
                 (PendingFunction){.target = *target, .function = function});
    }
    return *target;
}

static void bind_parameters(Emitter *e, const AstFunction *function)
{
    Generator *gen = e->gen;
    uint32_t first = gen->operands.count;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const AstVariable *parameter = function->parameters[i];
        IrType type = irgen_type(gen, parameter->type);
        if (irgen_is_passed_by_pointer(e->gen, parameter))
            type = ir_pointer_type(IR_SPACE_FUNCTION, type);
        irgen_push(e, irgen_mesh_output(gen, parameter) ? IR_NONE : ir_parameter(e->b, type));
    }
    if (irgen_is_query_variable(e->gen, function->result))
        e->result_query = ir_parameter(
            e->b, ir_pointer_type(IR_SPACE_FUNCTION, irgen_type(gen, function->result)));
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const AstVariable *parameter = function->parameters[i];
        IrRef argument = gen->operands.items[first + i];
        if (argument == IR_NONE) {
            irgen_bind_place(e, parameter, irgen_mesh_output(gen, parameter));
        } else if (irgen_is_passed_by_pointer(e->gen, parameter)) {
            Place place = place_of_pointer(argument, parameter->type);
            irgen_bind_place(e, parameter, &place);
        } else {
            irgen_bind_value(e, parameter, argument);
        }
    }
    gen->operands.count = first;
}

static void generate_function(Generator *gen, const PendingFunction *pending)
{
    Emitter e;
    irgen_begin_function(&e, gen, pending->target);
    if (pending->function && !pending->function->body) {
        irgen_external_function(&e, pending->function);
    } else if (pending->function) {
        irgen_enter_function(&e, pending->function);
        bind_parameters(&e, pending->function);
        e.jumps.on_return = IR_RETURN_REGION;
        irgen_statement(&e, pending->function->body);
        e.b->loc = pending->function->end_loc;
        irgen_check_missing_return(&e);
    } else {
        ir_return(e.b, irgen_value(&e, pending->initialized->initializer));
    }
    ir_builder_end(e.b);
}

void irgen_pending_functions(Generator *gen)
{
    for (uint32_t i = 0; i < gen->pending.count; i++) {
        PendingFunction pending = gen->pending.items[i];
        generate_function(gen, &pending);
    }
    gen->pending.count = 0;
}

// Generates an entry point: a function without parameters that initialises the statics, reads the
// inputs, runs the source's function and writes the outputs.
//
// That function's body is generated in place, not called. So its parameters can be the inputs and
// outputs themselves where a copy would be slow (a patch) or wrong (a mesh shader's vertices).
#include "front/irgen/hooks.h"
#include "front/irgen/stage.h"
#include "ir/uniform_part.h"

static IrRef stream_value(Emitter *e, const AstType *type, uint32_t number)
{
    uint32_t first = e->gen->operands.count;
    irgen_push(e, ir_const_u32(e->gen->module, number));
    return irgen_from_leaves(e, first, type);
}

static void bind_parameter(Emitter *e, const AstVariable *parameter, const EntryParameter *source)
{
    e->b->loc = parameter->loc;
    Place place = source->place;
    switch (source->kind) {
    case PARAMETER_VARYINGS:
        irgen_bind_value(e, parameter,
                         parameter->direction == AST_DIRECTION_OUT
                             ? IR_NONE
                             : varying_load(e, &source->input, parameter->type, IR_NONE));
        return;
    case PARAMETER_STREAM:
        irgen_bind_value(e, parameter, stream_value(e, parameter->type, source->stream));
        return;
    case PARAMETER_UNIFORM:
        if (e->gen->uniform_arguments && !irgen_is_open_interface(e->gen, parameter))
            irgen_place(e, *e->gen->uniform_arguments++, &place);
        else
            irgen_uniform_place(e, parameter, &place);
        break;
    case PARAMETER_PLACE:
        break;
    }
    if (parameter->direction == AST_DIRECTION_IN && parameter->is_written)
        irgen_bind_value(e, parameter, place_load(e, &place));
    else
        irgen_bind_place(e, parameter, &place);
}

// fxc lets a system value be declared as an array.
static IrRef first_element(Emitter *e, IrRef value)
{
    while (ir_type_kind(e->gen->module, ir_value_type(e->b, value)) == IR_TYPE_ARRAY)
        value = ir_extract(e->b, value, 0);
    return value;
}

// [clipplanes] makes a clip distance of each plane's product with the position.
static void write_clip_planes(Emitter *e, const AstAttribute *planes)
{
    Generator *gen = e->gen;
    const IrRefVec *outputs = &gen->stage->entry->outputs;
    IrRef position = gen->stage->position;
    e->b->loc = planes->loc;
    if (position == IR_NONE || varying_find(gen, outputs, IR_SV_CLIP_DISTANCE) != IR_NONE) {
        diag_error(gen->env, planes->loc, DIAG_ATTRIBUTE,
                   "'clipplanes' needs a shader that writes a position and no clip distance");
        return;
    }
    const AstType *plane_type = ast_type_vector(gen->unit, AST_FLOAT, AST_MAX_DIMENSION);
    IrLane lanes[IR_MAX_WIDTH];
    IrRef point = ir_vector(e->b, lanes, irgen_lanes(e, first_element(e, position), lanes));
    point = irgen_convert_numeric(e, point, irgen_type(gen, plane_type));
    uint32_t first = gen->operands.count;
    for (uint32_t i = 0; i < planes->argument_count; i++) {
        const AstExpr *plane = planes->arguments[i].expr;
        IrRef equation = irgen_convert(e, irgen_value(e, plane), plane->type, plane_type);
        irgen_push(e, ir_binary(e->b, OP_DOT, equation, point));
        IrUniformPart part = ir_find_uniform(e->b->fn, equation);
        IrRef buffer = ir_inst(e->b->fn, part.handle)->count
                           ? ir_inst(e->b->fn, part.handle)->args[0]
                           : IR_NONE;
        VEC_PUSH(
            gen->env->arena, &gen->stage->entry->clip_planes,
            (IrClipPlane){ir_is_global(buffer) ? buffer : IR_NONE, part.member, part.first_scalar});
    }
    uint32_t step = ir_mirrors_dxc(gen->module) ? 1 : AST_MAX_DIMENSION;
    for (uint32_t done = 0; done < planes->argument_count; done += step) {
        uint32_t width = min_u32(planes->argument_count - done, step);
        IrRef output = varying_declare_implicit(gen, IR_SPACE_OUTPUT, IR_SV_CLIP_DISTANCE,
                                                done / step, ir_vector_type(IR_F32, width));
        // More planes than one register holds take two new ones.
        ir_global(gen->module, output)->varying.opens_struct =
            planes->argument_count > AST_MAX_DIMENSION;
        ir_store(e->b, output, ir_concatenate(e->b, gen->operands.items + first + done, width));
    }
    gen->operands.count = first;
}

void varying_require_whole(Emitter *e, IrRef value, const char *message)
{
    if (irgen_makes_signatures(e->gen))
        IR_EMIT(e->b, OP_REFUSE, IR_VOID, ir_literal(DIAG_UNINITIALIZED),
                ir_literal(atom_from_text(e->gen->env, message)), value);
}

// fxc lets other outputs be written in part.
static void require_whole_array(Emitter *e, const AstVariable *parameter, IrRef value)
{
    Env *env = e->gen->env;
    if (parameter->type->kind != AST_TYPE_ARRAY)
        return;
    e->b->loc = parameter->loc;
    varying_require_whole(e, value,
                          arena_format(env->arena, "the output array '%s' must be written in full",
                                       atom_text(env, parameter->name)));
}

static void write_outputs(Emitter *e, const Signature *signature, IrRef result)
{
    const AstFunction *function = signature->function;
    IrRef vertex = IR_NONE;
    if (signature->control_point != IR_NONE) {
        IrRef number = first_element(e, ir_load(e->b, signature->control_point));
        vertex = irgen_convert_numeric(e, number, IR_U32);
    }
    const AstType *type = function->result;
    if (signature->passed_on) {
        type = signature->passed_on->type->element;
        result = varying_load(e, &signature->parameters[signature->passed_on->index].input, type,
                              vertex);
    }
    if (result != IR_NONE)
        varying_store(e, &signature->result, type, vertex, result);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const AstVariable *parameter = function->parameters[i];
        const EntryParameter *target = &signature->parameters[i];
        if (target->kind != PARAMETER_VARYINGS || parameter->direction == AST_DIRECTION_IN)
            continue;
        IrRef value = place_load(e, e->locals[parameter->index]);
        require_whole_array(e, parameter, value);
        varying_store(e, &target->output, parameter->type, vertex, value);
    }
    const AstAttribute *planes =
        ast_find_attribute(function->decorations->attributes, AST_ATTRIBUTE_CLIP_PLANES);
    if (planes && e->gen->stage->entry->stage == STAGE_VERTEX)
        write_clip_planes(e, planes);
}

static IrFunction *generate_wrapper(Generator *gen, const Signature *signature,
                                    const IrFunction *initialization)
{
    const AstFunction *function = signature->function;
    IrFunction *wrapper = ir_add_function(gen->module, function->name, IR_VOID, function->loc);
    Emitter e;
    irgen_begin_function(&e, gen, wrapper);
    if (gen->unit->hooks)
        gen->unit->hooks->start_outputs(&e);
    if (initialization)
        ir_call(e.b, initialization, NULL, 0);
    irgen_enter_function(&e, function);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        bind_parameter(&e, function->parameters[i], &signature->parameters[i]);
    write_outputs(&e, signature, irgen_inline_body(&e));
    if (gen->unit->hooks)
        gen->unit->hooks->finish_outputs(&e);
    ir_builder_end(e.b);
    return wrapper;
}

IrFunction *irgen_begin_code(Generator *gen)
{
    Arena *arena = gen->env->arena;
    gen->functions = ARENA_ARRAY(arena, IrFunction *, gen->unit->functions.count);
    gen->statics = ARENA_ARRAY(arena, StaticVariable, gen->unit->globals.count);
    for (uint32_t i = 0; gen->exported_statics && i < gen->unit->globals.count; i++)
        gen->statics[i] = gen->exported_statics[i];
    return irgen_begin_statics(gen);
}

void irgen_finish_code(Generator *gen, IrFunction *initialization)
{
    irgen_pending_functions(gen);
    if (!initialization)
        return;
    irgen_use_statics_with_effects(gen);
    irgen_initialize_statics(gen, initialization, STATICS_ALL);
}

static void generate_code(Generator *gen, const Signature *shader, const Signature *patch)
{
    IrEntryPoint *entry = gen->stage->entry;
    IrFunction *initialization = irgen_begin_code(gen);
    entry->function = generate_wrapper(gen, shader, initialization);
    if (patch->function)
        entry->patch_function = generate_wrapper(gen, patch, initialization);
    irgen_finish_code(gen, initialization);
    if (entry->stage == STAGE_GEOMETRY && !gen->unit->hooks)
        irgen_finish_streams(gen);
}

void irgen_entry_point(Generator *gen, const AstEntryPoint *source)
{
    const AstFunction *function = source->function;
    uint32_t errors_before = diag_error_count(gen->env);
    gen->stage = ARENA_NEW(gen->env->arena, StageInterface);
    gen->stage->entry = ir_add_entry_point(
        gen->module, source->name ? source->name : function->name, source->stage, function->loc);
    gen->stage->entry->symbol = source->symbol;
    if (source->patch_constant_function)
        gen->stage->entry->patch_symbol = ast_link_name(gen->unit, source->patch_constant_function);

    Signature shader = {0};
    Signature patch = {0};
    if (gen->unit->hooks) {
        shader.function = function;
        gen->unit->hooks->declare_interface(gen);
    } else {
        irgen_read_attributes(gen, function, gen->stage->entry);
        irgen_declare_signature(gen, function, &shader);
    }
    if (source->patch_constant_function)
        irgen_declare_patch_signature(gen, source->patch_constant_function, &shader, &patch);
    if (diag_error_count(gen->env) == errors_before)
        generate_code(gen, &shader, &patch);
}

// Static and groupshared variables. An entry point gets those that its code uses, and a function
// that initialises them in order of declaration.
#include "front/irgen/inline_spirv.h"
#include "front/irgen/stage.h"

bool irgen_is_copied_uniform(const Generator *gen, const AstVariable *variable)
{
    return variable->storage == AST_STORAGE_UNIFORM && variable->is_written &&
           gen->env->language->backward_compatible;
}

static IrSpace space_of(const Generator *gen, const AstVariable *variable)
{
    // No memory can hold a resource, so each function finds those again.
    if (variable->storage != AST_STORAGE_GROUPSHARED)
        return gen->has_lasting_statics && !variable->type->has_objects ? IR_SPACE_LASTING
                                                                        : IR_SPACE_PRIVATE;
    bool is_payload =
        (variable->qualifiers & AST_PAYLOAD) && gen->stage->entry->stage == STAGE_AMPLIFICATION;
    return is_payload ? IR_SPACE_TASK_PAYLOAD : IR_SPACE_SHARED;
}

static IrRef add_global(Generator *gen, const AstVariable *variable, IrType type)
{
    if (variable->storage == AST_STORAGE_GROUPSHARED && variable->type->has_objects &&
        variable->type->has_numbers)
        diag_error(gen->env, variable->loc, DIAG_UNSUPPORTED,
                   "a groupshared struct that holds both numbers and resources is not supported");
    if (variable->storage == AST_STORAGE_GROUPSHARED && variable->type->has_queries)
        diag_error(gen->env, variable->loc, DIAG_TYPE, "a ray query cannot be groupshared");
    IrGlobal global = {
        .name = variable->name,
        .symbol = ast_link_name(gen->unit, variable),
        .loc = variable->loc,
        .type = type,
        .space = space_of(gen, variable),
        .row_major = ast_type_innermost(variable->type)->is_row_major,
    };
    if (variable->decorations->length)
        global.length_constant = gen->uniforms[variable->decorations->length->index].objects.global;
    return ir_add_global(gen->module, &global);
}

// fxc gives a static local its value before the entry point runs, as it does a global.
static bool is_initialized_when_reached(const Generator *gen, const AstVariable *variable)
{
    return variable->is_in_function && !gen->rules->initializes_statics_first;
}

static bool is_lasting(const Generator *gen, IrRef global)
{
    return ir_global(gen->module, global)->space == IR_SPACE_LASTING;
}

static IrRef declare_global(Generator *gen, const AstVariable *variable, IrType type)
{
    const AstDecorations *decorations = variable->decorations;
    if (!decorations->attributes)
        return add_global(gen, variable, type);
    if (irgen_has_own_storage(variable))
        return irgen_own_storage(gen, variable);
    IrOptional input = irgen_attribute_number(decorations, AST_ATTRIBUTE_VK_EXT_BUILTIN_INPUT);
    IrOptional output = irgen_attribute_number(decorations, AST_ATTRIBUTE_VK_EXT_BUILTIN_OUTPUT);
    IrRef global = input.is_given    ? varying_declare_raw(gen, variable, IR_SPACE_INPUT, input)
                   : output.is_given ? varying_declare_raw(gen, variable, IR_SPACE_OUTPUT, output)
                                     : add_global(gen, variable, type);
    const IrSpirvForm *list = irgen_spirv_decorations(gen, decorations->attributes);
    ir_global(gen->module, global)->spirv_decorations = list;
    return global;
}

static StaticVariable *use_static(Generator *gen, const AstVariable *variable)
{
    StaticVariable *state = &gen->statics[variable->index];
    if (state->global != IR_NONE)
        return state;
    IrType type = irgen_type(gen, variable->type);
    state->global = declare_global(gen, variable, type);
    IrSpace space = ir_global(gen->module, state->global)->space;
    bool starts_as_zero = space == IR_SPACE_PRIVATE || space == IR_SPACE_LASTING;
    if (variable->storage != AST_STORAGE_STATIC || space == IR_SPACE_INPUT ||
        (!variable->initializer && !starts_as_zero))
        return state;

    if (variable->initializer)
        state->first_value = irgen_evaluate(gen, variable->initializer);
    else if (!variable->type->has_objects)
        state->first_value = ir_const_zero(gen->module, type);
    if (is_lasting(gen, state->global))
        ir_global(gen->module, state->global)->initializer = state->first_value;
    if (!variable->initializer || state->first_value != IR_NONE)
        return state;

    if (is_initialized_when_reached(gen, variable)) {
        state->guard = add_global(gen, variable, IR_BOOL);
        if (is_lasting(gen, state->guard))
            ir_global(gen->module, state->guard)->initializer = ir_const_bool(gen->module, false);
    } else {
        state->initializer = ir_add_function(gen->module, variable->name, type, variable->loc);
        VEC_PUSH(gen->env->arena, &gen->pending,
                 (PendingFunction){.target = state->initializer, .initialized = variable});
    }
    return state;
}

void irgen_static_place(Emitter *e, const AstVariable *variable, Place *place)
{
    if (e->function && variable->storage == AST_STORAGE_STATIC && variable->type->has_objects &&
        !(variable->qualifiers & AST_CONST) && e->gen->stage->entry->stage == STAGE_LIBRARY)
        diag_error(e->gen->env, e->b->loc, DIAG_RESOURCE,
                   "an exported function cannot use '%s', a static that holds an object and is not "
                   "const",
                   atom_text(e->gen->env, variable->name));
    *place = place_of_pointer(use_static(e->gen, variable)->global, variable->type);
    place->is_precise = (variable->qualifiers & AST_PRECISE) != 0;
}

// A static local whose first value is not constant may get it when its declaration is first
// reached.
void irgen_static_declaration(Emitter *e, const AstVariable *variable)
{
    if (variable->storage != AST_STORAGE_STATIC || !variable->initializer ||
        irgen_variable_constant(e, variable) != IR_NONE)
        return;
    IrRef guard = use_static(e->gen, variable)->guard;
    if (guard == IR_NONE)
        return;
    Place place;
    irgen_static_place(e, variable, &place);
    ir_if(e->b, ir_unary(e->b, OP_NOT, ir_load(e->b, guard)), 0);
    place_store(e, &place, irgen_value(e, variable->initializer));
    ir_store(e->b, guard, ir_const_bool(e->gen->module, true));
    ir_end(e->b);
}

void irgen_use_statics_with_effects(Generator *gen)
{
    for (uint32_t i = 0; i < gen->unit->globals.count; i++) {
        const AstVariable *variable = gen->unit->globals.items[i];
        if (variable->storage == AST_STORAGE_STATIC && variable->initializer &&
            !is_initialized_when_reached(gen, variable) &&
            irgen_may_write(gen, variable->initializer))
            use_static(gen, variable);
    }
    irgen_pending_functions(gen);
}

static void initialize(Emitter *e, const AstVariable *variable, const StaticVariable *state)
{
    e->b->loc = variable->loc;
    IrRef value = state->first_value;
    Place place;
    if (state->initializer) {
        value = ir_call(e->b, state->initializer, NULL, 0);
    } else if (variable->storage == AST_STORAGE_UNIFORM) {
        irgen_uniform_place(e, variable, &place);
        value = place_load(e, &place);
    }
    if (value != IR_NONE) {
        irgen_static_place(e, variable, &place);
        place_store(e, &place, value);
    } else if (!variable->initializer) {
        irgen_static_place(e, variable, &place);
        irgen_allocate_queries(e, &place);
    }
    if (state->guard != IR_NONE)
        ir_store(e->b, state->guard, ir_const_bool(e->gen->module, false));
}

IrFunction *irgen_begin_statics(Generator *gen)
{
    for (uint32_t i = 0; i < gen->unit->globals.count; i++) {
        const AstVariable *variable = gen->unit->globals.items[i];
        if (variable->storage == AST_STORAGE_STATIC || irgen_is_copied_uniform(gen, variable))
            return ir_add_function(gen->module, atom_from_text(gen->env, "initialize.statics"),
                                   IR_VOID, variable->loc);
    }
    return NULL;
}

static bool is_chosen(const Generator *gen, uint32_t index, StaticsChoice choice)
{
    const StaticVariable *state = &gen->statics[index];
    if (state->global == IR_NONE)
        return false;
    if (choice == STATICS_ALL || !is_lasting(gen, state->global))
        return true;
    return choice == STATICS_WITHOUT_CONSTANT &&
           (state->initializer || gen->unit->globals.items[index]->storage == AST_STORAGE_UNIFORM);
}

bool irgen_computes_lasting_statics(const Generator *gen)
{
    for (uint32_t i = 0; i < gen->unit->globals.count; i++) {
        if (is_chosen(gen, i, STATICS_WITHOUT_CONSTANT) && is_lasting(gen, gen->statics[i].global))
            return true;
    }
    return false;
}

void irgen_initialize_statics(Generator *gen, IrFunction *target, StaticsChoice choice)
{
    Emitter e;
    irgen_begin_function(&e, gen, target);
    // Constants go first: an initializer may call a function with a static local declared later.
    for (int is_computed = 0; is_computed <= 1; is_computed++) {
        for (uint32_t i = 0; i < gen->unit->globals.count; i++) {
            const StaticVariable *state = &gen->statics[i];
            if (is_chosen(gen, i, choice) && (state->initializer != NULL) == is_computed)
                initialize(&e, gen->unit->globals.items[i], state);
        }
    }
    ir_builder_end(e.b);
}

// Keeps the lists of an entry point's inputs and outputs, in which no two share a semantic.
//
// Where the source gives one semantic to several inputs, they are all read from one global.
#include <string.h>

#include "front/irgen/stage.h"
#include "layout/varying.h"

static IrRefVec *list_for(Generator *gen, IrSpace space)
{
    return space == IR_SPACE_INPUT ? &gen->stage->entry->inputs : &gen->stage->entry->outputs;
}

static IrRef add_varying(Generator *gen, const IrGlobal *global)
{
    IrRefVec *list = list_for(gen, global->space);
    if (list->count == MAX_VARYINGS)
        diag_limit(gen->env, global->loc, "an entry point has more than %d inputs or outputs",
                   MAX_VARYINGS);
    IrRef ref = ir_add_global(gen->module, global);
    VEC_PUSH(gen->env->arena, list, ref);
    return ref;
}

static uint32_t index_count(const Generator *gen, const IrGlobal *global)
{
    return varying_shape(gen->module, global).count;
}

static bool overlap(const Generator *gen, const IrGlobal *first, const IrGlobal *second)
{
    const IrVarying *a = &first->varying;
    const IrVarying *b = &second->varying;
    if (a->stream != b->stream || a->is_arrayed != b->is_arrayed ||
        a->system_value != b->system_value)
        return false;
    if (a->system_value == IR_SV_RAW)
        return false;
    if (a->system_value == IR_SV_NONE &&
        !text_equal_ignoring_case(atom_text(gen->env, a->semantic),
                                  atom_text(gen->env, b->semantic)))
        return false;
    // Vulkan links by location, and there DXC lets an array run over later semantics.
    if (a->system_value == IR_SV_NONE && !gen->rules->shares_input_semantics &&
        target_has(gen->env->options, TARGET_IS_VULKAN))
        return a->semantic_index == b->semantic_index;
    return a->semantic_index < (uint64_t)b->semantic_index + index_count(gen, second) &&
           b->semantic_index < (uint64_t)a->semantic_index + index_count(gen, first);
}

// The position of the earlier varying with one of the same semantics, or the length of the list.
static uint32_t find_overlap(Generator *gen, const IrGlobal *global)
{
    const IrRefVec *list = list_for(gen, global->space);
    uint32_t position = 0;
    while (position < list->count &&
           !overlap(gen, ir_global(gen->module, list->items[position]), global))
        position++;
    return position;
}

// A signature has one name, one width and one interpolation for an element.
static bool are_one_element(const Generator *gen, const IrGlobal *a, const IrGlobal *b)
{
    VaryingShape shape = varying_shape(gen->module, a);
    uint32_t implied = ir_is_float(shape.scalar) ? 0 : IR_INTERPOLATE_FLAT;
    return text_equal_ignoring_case(atom_text(gen->env, a->varying.semantic),
                                    atom_text(gen->env, b->varying.semantic)) &&
           shape.width == varying_shape(gen->module, b).width &&
           (a->varying.interpolation | implied) == (b->varying.interpolation | implied);
}

// Whether two inputs with one semantic can be read from the same register.
static bool can_share(const Generator *gen, const IrGlobal *earlier, const IrGlobal *global)
{
    IrType a = earlier->type;
    IrType b = global->type;
    if (earlier->varying.semantic_index != global->varying.semantic_index ||
        index_count(gen, earlier) != index_count(gen, global))
        return false;
    if (irgen_makes_signatures(gen) && varying_is_in_signature(gen->stage->entry, global) &&
        !are_one_element(gen, earlier, global))
        return false;
    if (a == b)
        return true;
    if (!ir_is_numeric(a) || !ir_is_numeric(b) || index_count(gen, global) != 1)
        return false;
    if (irgen_is_direct3d9(gen) || global->varying.system_value != IR_SV_NONE)
        return true;
    return ir_component_count(a) == ir_component_count(b) && ir_is_float(a) == ir_is_float(b) &&
           earlier->row_major == global->row_major;
}

// fxc lets inputs share a semantic. DXC does so only in compute shaders, and between a hull
// shader's two functions.
static bool may_share(const Generator *gen, uint32_t position)
{
    return gen->rules->shares_input_semantics || gen->stage->entry->stage == STAGE_COMPUTE ||
           position < gen->stage->first_own_input;
}

static IrRef share_or_add(Generator *gen, const IrGlobal *global)
{
    const IrRefVec *list = list_for(gen, global->space);
    uint32_t position = find_overlap(gen, global);
    if (position == list->count)
        return add_varying(gen, global);

    IrGlobal *earlier = ir_global(gen->module, list->items[position]);
    // An array may stand for a value that has a register of its own.
    if (irgen_makes_signatures(gen) && !varying_is_in_signature(gen->stage->entry, global) &&
        index_count(gen, earlier) != index_count(gen, global))
        return add_varying(gen, global);
    if (global->space == IR_SPACE_INPUT && may_share(gen, position) &&
        can_share(gen, earlier, global)) {
        if (earlier->type != global->type &&
            ir_component_count(global->type) > ir_component_count(earlier->type)) {
            earlier->type = global->type;
            earlier->row_major = global->row_major;
        }
        return list->items[position];
    }
    diag_error(gen->env, global->loc, DIAG_SEMANTIC, "the %s semantic '%s%u' is used twice",
               global->space == IR_SPACE_INPUT ? "input" : "output",
               atom_text(gen->env, global->varying.semantic),
               max_u32(global->varying.semantic_index, earlier->varying.semantic_index));
    diag_note(gen->env, earlier->loc, "its first use is here");
    return IR_NONE;
}

static bool has_taken_semantic(Generator *gen, const IrGlobal *global)
{
    return find_overlap(gen, global) < list_for(gen, global->space)->count;
}

bool varying_repeats_own_input(Generator *gen, const IrGlobal *global)
{
    const StageInterface *stage = gen->stage;
    for (uint32_t i = stage->first_own_leaf; i < stage->input_leaves.count; i++) {
        IrRef earlier = stage->input_leaves.items[i]->global;
        if (earlier != IR_NONE && overlap(gen, ir_global(gen->module, earlier), global))
            return true;
    }
    return false;
}

// The vector that is one register of an input.
static IrGlobal register_of(const Generator *gen, const IrGlobal *whole, uint32_t index)
{
    VaryingShape shape = varying_shape(gen->module, whole);
    IrGlobal part = *whole;
    part.type = ir_vector_type(shape.scalar, shape.width);
    part.varying.semantic_index += index;
    part.varying.location.value += index;
    part.varying.opens_struct &= index == 0;
    return part;
}

static Varying split_form(Generator *gen, const IrGlobal *whole)
{
    return (Varying){.form = whole->row_major ? VARYING_ROWS : VARYING_COLUMNS,
                     .parts = ARENA_ARRAY(gen->env->arena, Varying, index_count(gen, whole))};
}

// Replaces an array or a matrix among the inputs with its registers, in the same place.
static void split_input(Generator *gen, uint32_t position)
{
    IrRefVec *list = &gen->stage->entry->inputs;
    IrRef first = list->items[position];
    const IrGlobal whole = *ir_global(gen->module, first);
    if (ir_is_scalar_or_vector(whole.type))
        return;
    Varying split = split_form(gen, &whole);
    *ir_global(gen->module, first) = register_of(gen, &whole, 0);
    split.parts[0].global = first;
    for (uint32_t i = 1; i < index_count(gen, &whole); i++) {
        IrGlobal part = register_of(gen, &whole, i);
        split.parts[i].global = add_varying(gen, &part);
        IrRef *place = &list->items[position + i];
        memmove(place + 1, place, (list->count - 1 - position - i) * sizeof *place);
        *place = split.parts[i].global;
    }
    for (uint32_t i = 0; i < gen->stage->input_leaves.count; i++) {
        if (gen->stage->input_leaves.items[i]->global == first)
            *gen->stage->input_leaves.items[i] = split;
    }
}

// Direct3D 9 lets inputs overlap in any way. Later, only the spelling of one register may differ.
static bool shares_by_registers(Generator *gen, const IrGlobal *global)
{
    if (global->space != IR_SPACE_INPUT || global->varying.system_value != IR_SV_NONE ||
        global->varying.is_arrayed || !gen->rules->shares_input_semantics ||
        !has_taken_semantic(gen, global))
        return false;
    const IrGlobal *earlier =
        ir_global(gen->module, gen->stage->entry->inputs.items[find_overlap(gen, global)]);
    return !can_share(gen, earlier, global) &&
           (irgen_is_direct3d9(gen) ||
            (index_count(gen, earlier) == 1 && index_count(gen, global) == 1 &&
             earlier->row_major == global->row_major));
}

void varying_add(Generator *gen, const IrGlobal *global, Varying *varying)
{
    if (!shares_by_registers(gen, global)) {
        varying->global = share_or_add(gen, global);
        if (global->space == IR_SPACE_INPUT)
            VEC_PUSH(gen->env->arena, &gen->stage->input_leaves, varying);
        return;
    }
    *varying = split_form(gen, global);
    for (uint32_t i = 0; i < index_count(gen, global); i++) {
        IrGlobal part = register_of(gen, global, i);
        if (has_taken_semantic(gen, &part))
            split_input(gen, find_overlap(gen, &part));
        varying->parts[i].global = share_or_add(gen, &part);
    }
}

IrRef varying_declare_raw(Generator *gen, const AstVariable *variable, IrSpace space,
                          IrOptional builtin)
{
    if (!target_has(gen->env->options, TARGET_IS_VULKAN))
        diag_error(gen->env, variable->loc, DIAG_UNSUPPORTED,
                   "'vk::ext_builtin_%s' needs the SPIR-V target",
                   space == IR_SPACE_INPUT ? "input" : "output");
    IrGlobal global = {
        .name = variable->name,
        .loc = variable->loc,
        .type = irgen_type(gen, variable->type),
        .space = space,
        .varying = {.system_value = IR_SV_RAW, .raw_builtin = builtin},
    };
    return add_varying(gen, &global);
}

IrRef varying_find(const Generator *gen, const IrRefVec *list, IrSystemValue value)
{
    for (uint32_t i = 0; i < list->count; i++) {
        if (ir_global(gen->module, list->items[i])->varying.system_value == value)
            return list->items[i];
    }
    return IR_NONE;
}

IrRef varying_declare_implicit(Generator *gen, IrSpace space, IrSystemValue value, uint32_t index,
                               IrType type)
{
    IrRef declared = varying_find(gen, list_for(gen, space), value);
    if (space == IR_SPACE_INPUT && declared != IR_NONE)
        return declared;
    Atom semantic = atom_from_text(gen->env, ir_system_value_semantic(value));
    IrGlobal global = {
        .name = semantic,
        .loc = gen->stage->entry->loc,
        .type = type,
        .space = space,
        .varying = {.semantic = semantic, .semantic_index = index, .system_value = value},
    };
    return add_varying(gen, &global);
}

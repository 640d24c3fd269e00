// Chooses the native globals for the inputs and outputs of an entry point.
#include "layout/varying.h"
#include "lower/interface.h"

enum {
    TRIANGLE_VERTICES = 3
};

const NativeVarying *interface_find(const Interface *interface, IrRef global)
{
    uint32_t index = map_get(&interface->indices, global);
    return index ? &interface->varyings.items[index - 1] : NULL;
}

static IrRef add_native(Interface *interface, NativeVarying varying, const IrGlobal *global)
{
    Arena *arena = interface->module->env->arena;
    bool fits =
        varying.declared && global->type == ir_global(interface->module, varying.declared)->type;
    varying.global = fits ? varying.declared : ir_add_global(interface->module, global);
    VEC_PUSH(arena, &interface->varyings, varying);
    map_put(arena, &interface->indices, varying.global, interface->varyings.count);
    return varying.global;
}

// Like the source's varying, but with this type for each vertex or primitive.
static IrGlobal native_like(IrModule *module, const IrGlobal *declared, IrType type)
{
    IrGlobal native = *declared;
    native.type = declared->varying.is_arrayed
                      ? ir_array_type(module, type, ir_part_count(module, declared->type))
                      : type;
    return native;
}

// Built-ins

static const NativeValue *find_row(const Interface *interface, IrSystemValue value,
                                   const IrVarying *varying, IrSpace space)
{
    const InterfaceRules *rules = interface->rules;
    for (const NativeValue *row = rules->values; row < rules->values + rules->value_count; row++) {
        StageSet stages = space == IR_SPACE_OUTPUT ? row->written_by : row->read_by;
        if (row->value == value && (stages >> interface->entry->stage & 1) &&
            (!rules->suits || rules->suits(row, interface->entry, varying)))
            return row;
    }
    return NULL;
}

static const NativeVarying *find_builtin(const Interface *interface, const NativeValue *row,
                                         IrSpace space)
{
    for (uint32_t i = 0; row && i < interface->varyings.count; i++) {
        const NativeVarying *other = &interface->varyings.items[i];
        if (other->builtin && ir_global(interface->module, other->global)->space == space &&
            (interface->rules->numbers_builtins ? other->builtin->code == row->code
                                                : other->builtin == row))
            return other;
    }
    return NULL;
}

// The distances of one kind share an array, in order of their semantic indices. This counts those
// whose index is below `limit`.
static uint32_t count_distances(const Interface *interface, const IrGlobal *like, uint32_t limit)
{
    const IrEntryPoint *entry = interface->entry;
    const IrRefVec *side = like->space == IR_SPACE_INPUT ? &entry->inputs : &entry->outputs;
    uint32_t count = 0;
    for (uint32_t i = 0; i < side->count; i++) {
        const IrGlobal *other = ir_global(interface->module, side->items[i]);
        if (varying_meaning(entry, other) != like->varying.system_value ||
            other->varying.stream != like->varying.stream || other->varying.semantic_index >= limit)
            continue;
        VaryingShape shape = varying_shape(interface->module, other);
        count += shape.count * shape.width;
    }
    return count;
}

static IrType builtin_type(const Interface *interface, const IrGlobal *global,
                           const NativeValue *row)
{
    IrType type = row->type;
    IrType declared = ir_scalar_of(ir_innermost_element(interface->module, global->type));
    if (interface->rules->numbers_builtins && ir_is_integer(type) &&
        (declared == IR_I32 || declared == IR_U32))
        type = ir_with_scalar(type, declared);
    uint32_t length =
        ir_is_distance(row->value) ? count_distances(interface, global, UINT32_MAX) : row->length;
    return length ? ir_array_type(interface->module, type, length) : type;
}

static VaryingAdapter choose_builtin(Interface *interface, IrRef declared, const NativeValue *row)
{
    const IrGlobal *global = ir_global(interface->module, declared);
    const NativeVarying *shared = find_builtin(interface, row, global->space);
    IrGlobal native = native_like(interface->module, global, builtin_type(interface, global, row));
    VaryingAdapter adapter = {.builtin = row};
    adapter.native =
        shared
            ? shared->global
            : add_native(interface, (NativeVarying){.declared = declared, .builtin = row}, &native);
    if (ir_is_distance(row->value))
        adapter.first = count_distances(interface, global, global->varying.semantic_index);
    else if (row->length > 1)
        adapter.first = global->varying.semantic_index;
    return adapter;
}

// It has the type that the source gives it.
static VaryingAdapter choose_raw_builtin(Interface *interface, IrRef declared)
{
    const IrGlobal *global = ir_global(interface->module, declared);
    NativeValue *row = ARENA_NEW(interface->module->env->arena, NativeValue);
    *row = (NativeValue){.value = IR_SV_RAW, .code = global->varying.raw_builtin.value};
    const NativeVarying *shared = find_builtin(interface, row, global->space);
    if (shared && ir_global(interface->module, shared->global)->type == global->type)
        return (VaryingAdapter){.native = shared->global};
    return (VaryingAdapter){
        .native =
            add_native(interface, (NativeVarying){.declared = declared, .builtin = row}, global)};
}

const NativeVarying *interface_find_value(const Interface *interface, IrSystemValue value)
{
    return find_builtin(interface, find_row(interface, value, &(IrVarying){0}, IR_SPACE_INPUT),
                        IR_SPACE_INPUT);
}

const NativeVarying *interface_add_value(Interface *interface, IrSystemValue value)
{
    const NativeValue *row = find_row(interface, value, &(IrVarying){0}, IR_SPACE_INPUT);
    const NativeVarying *known = find_builtin(interface, row, IR_SPACE_INPUT);
    if (known || !row)
        return known;
    IrGlobal native = {.loc = interface->entry->loc,
                       .type = row->type,
                       .space = IR_SPACE_INPUT,
                       .varying.system_value = value};
    return interface_find(interface,
                          add_native(interface, (NativeVarying){.builtin = row}, &native));
}

// Varyings with a location

// The arrays of the source stay, and a matrix becomes one unless its rows can travel as they are.
static IrType located_type(const Interface *interface, const IrGlobal *global, IrType type,
                           IrType element)
{
    IrModule *module = interface->module;
    if (!ir_is_numeric(type))
        return ir_array_type(
            module, located_type(interface, global, ir_part_type(module, type, 0), element),
            ir_part_count(module, type));
    if (!ir_is_matrix(type))
        return element;
    if (varying_is_by_columns(interface->entry, global))
        return ir_array_type(module, element, ir_width(type));
    if (varying_is_render_target(interface->entry, global))
        return ir_array_type(module, element, ir_rows(type));
    return ir_with_scalar(type, ir_scalar_of(element));
}

static VaryingAdapter choose_located(Interface *interface, IrRef declared, bool is_per_vertex)
{
    IrModule *module = interface->module;
    const IrGlobal *global = ir_global(module, declared);
    VaryingShape shape = varying_passed_shape(interface->entry, global);
    IrType element = interface->rules->passed_type(interface->entry, global,
                                                   ir_vector_type(shape.scalar, shape.width));
    if (interface->rules->splits_elements) {
        IrGlobal native = native_like(module, global, element);
        IrRef first = add_native(interface, (NativeVarying){.declared = declared}, &native);
        for (uint32_t i = 1; i < shape.count; i++)
            add_native(interface, (NativeVarying){.declared = declared, .element = i}, &native);
        return (VaryingAdapter){.native = first, .is_split = true};
    }
    IrGlobal native = native_like(
        module, global, located_type(interface, global, varying_type(module, global), element));
    if (is_per_vertex) {
        native.type = ir_array_type(module, native.type, TRIANGLE_VERTICES);
        native.varying.is_arrayed = true;
    }
    return (VaryingAdapter){
        .native = add_native(interface, (NativeVarying){.declared = declared}, &native),
        .is_per_vertex = is_per_vertex};
}

static VaryingAdapter choose_adapter(Interface *interface, IrRef declared, const Map *per_vertex)
{
    const IrGlobal *global = ir_global(interface->module, declared);
    if (global->varying.raw_builtin.is_given && interface->rules->numbers_builtins)
        return choose_raw_builtin(interface, declared);
    IrSystemValue meaning = varying_meaning(interface->entry, global);
    const NativeValue *row =
        meaning ? find_row(interface, meaning, &global->varying, global->space) : NULL;
    if (row)
        return choose_builtin(interface, declared, row);
    if (varying_needs_location(interface->entry, global))
        return choose_located(interface, declared, map_get(per_vertex, declared));
    return (VaryingAdapter){0};
}

static void choose_side(Interface *interface, const IrRefVec *side, const Map *per_vertex)
{
    Arena *arena = interface->module->env->arena;
    for (uint32_t i = 0; i < side->count; i++) {
        IrRef declared = side->items[i];
        IrSpace space = ir_global(interface->module, declared)->space;
        if (space != IR_SPACE_INPUT && space != IR_SPACE_OUTPUT)
            continue;
        VaryingAdapter adapter = choose_adapter(interface, declared, per_vertex);
        // Even where nothing else differs, its indices may have to become constants.
        if (adapter.native != declared || interface->rules->splits_elements)
            map_put_pointer(arena, &interface->adapters, declared,
                            arena_copy(arena, &adapter, sizeof adapter));
    }
}

// The inputs that GetAttributeAtVertex reads.
static Map find_per_vertex_inputs(const IrFunction *fn)
{
    Map inputs = {0};
    for (IrRef at = 1; ir_has_op(fn, OP_EVALUATE) && at < ir_inst_count(fn); at++) {
        const IrInst *inst = ir_inst(fn, at);
        if (inst->op == OP_EVALUATE && ir_ref_index(inst->args[1]) == IR_EVALUATE_AT_VERTEX)
            map_put(fn->module->env->arena, &inputs, ir_pointer_root(fn, inst->args[0]), true);
    }
    return inputs;
}

Interface *interface_choose(const InterfaceRules *rules, const IrEntryPoint *entry,
                            const IrFunction *fn)
{
    Interface *interface = ARENA_NEW(fn->module->env->arena, Interface);
    *interface = (Interface){.module = fn->module, .entry = entry, .rules = rules};
    Map per_vertex = find_per_vertex_inputs(fn);
    choose_side(interface, &entry->inputs, &per_vertex);
    choose_side(interface, &entry->outputs, &per_vertex);
    return interface;
}

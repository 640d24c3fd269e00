// Describes a program's buffers and bindings as fxc's reflection does. It lists only what is used.
#include <string.h>

#include "back/container/description.h"
#include "layout/sort.h"
#include "layout/values.h"

typedef VEC(const refract_d3d_member *) Members;

typedef struct Describer {
    const IrModule *module;
    const Env *env;
    Arena *arena;
    uint32_t model;
    bool is_in_structure; // Of a structured buffer.
    Map types;            // From a type, its majorness and its name.
    VEC(const refract_d3d_buffer *) buffers;
    VEC(const refract_d3d_binding *) bindings;
} Describer;

static const refract_d3d_type *describe_type(Describer *describer, const Layout *layout,
                                             const IrMember *declaration);

static uint32_t base_type_of(IrType scalar)
{
    switch (scalar) {
    case IR_BOOL:
        return D3D_TYPE_BOOL;
    case IR_F64:
        return D3D_TYPE_DOUBLE;
    case IR_MIN_F16:
        return D3D_TYPE_MIN16FLOAT;
    case IR_MIN_I16:
        return D3D_TYPE_MIN16INT;
    case IR_MIN_U16:
        return D3D_TYPE_MIN16UINT;
    default:
        return ir_is_float(scalar)    ? D3D_TYPE_FLOAT
               : ir_is_signed(scalar) ? D3D_TYPE_INT
                                      : D3D_TYPE_UINT;
    }
}

static void describe_number(refract_d3d_type *type, IrType numeric, const IrMember *declaration)
{
    type->base_type = base_type_of(ir_scalar_of(numeric));
    type->rows = max_u32(ir_rows(numeric), 1);
    type->columns = ir_width(numeric);
    if (ir_is_matrix(numeric))
        type->type_class =
            declaration->row_major ? D3D_CLASS_MATRIX_ROWS : D3D_CLASS_MATRIX_COLUMNS;
    else if (ir_is_vector(numeric) || declaration->is_vector1)
        type->type_class = D3D_CLASS_VECTOR;
    if (strcmp(type->name, "uint") == 0)
        type->name = "dword";
}

// Inherited members are listed as the struct's own.
static void add_members(Describer *describer, Members *members, const Layout *layout, uint32_t base)
{
    const IrCompoundType *compound = ir_compound(describer->module, layout->type);
    for (uint32_t i = 0; i < compound->count; i++) {
        const IrMember *declaration = &compound->members[i];
        LayoutMember placed = layout->members[i];
        if (declaration->is_base) {
            add_members(describer, members, placed.layout, base + placed.offset);
            continue;
        }
        refract_d3d_member *member = ARENA_NEW(describer->arena, refract_d3d_member);
        member->name = atom_text(describer->env, declaration->name);
        member->offset = base + placed.offset;
        member->type = describe_type(describer, placed.layout, declaration);
        VEC_PUSH(describer->arena, members, member);
    }
}

// A struct counts as one row of all its components.
static void describe_struct(Describer *describer, refract_d3d_type *type, const Layout *layout)
{
    Members members = {0};
    add_members(describer, &members, layout, 0);
    type->type_class = D3D_CLASS_STRUCT;
    type->rows = 1;
    type->member_count = members.count;
    type->members = members.items;
    for (uint32_t i = 0; i < members.count; i++) {
        const refract_d3d_type *member = members.items[i]->type;
        type->columns += member->rows * member->columns * max_u32(member->elements, 1);
    }
    Atom name = ir_compound(describer->module, layout->type)->name;
    if (type->name[0] == '\0')
        type->name = name ? atom_text(describer->env, name) : "<unnamed>";
}

static const refract_d3d_type *describe_type(Describer *describer, const Layout *layout,
                                             const IrMember *declaration)
{
    // Model 4 stores no names, so there more types are the same.
    Atom name = describer->model >= MODEL(5, 0) ? declaration->type_name : ATOM_NONE;
    // The offsets in a struct depend on the kind of buffer.
    bool is_packed_tightly = describer->is_in_structure && ir_is_compound(layout->type);
    uint64_t key = map_pair_key(layout->type, name * 8 + is_packed_tightly * 4 +
                                                  layout->row_major * 2 + declaration->is_vector1);
    refract_d3d_type *type = map_get_pointer(&describer->types, key);
    if (type)
        return type;
    type = ARENA_NEW(describer->arena, refract_d3d_type);
    map_put_pointer(describer->arena, &describer->types, key, type);
    type->name = atom_text(describer->env, name);
    if (ir_type_kind(describer->module, layout->type) == IR_TYPE_ARRAY)
        type->elements = ir_flat_length(describer->module, layout->type);
    while (ir_type_kind(describer->module, layout->type) == IR_TYPE_ARRAY)
        layout = layout->element;
    if (ir_is_numeric(layout->type))
        describe_number(type, layout->type, declaration);
    else if (ir_type_kind(describer->module, layout->type) == IR_TYPE_STRUCT)
        describe_struct(describer, type, layout);
    else
        type->type_class = D3D_CLASS_OBJECT;
    return type;
}

static const refract_d3d_variable *describe_variable(Describer *describer, const char *name,
                                                     const IrMember *declaration,
                                                     LayoutMember placed, bool is_used)
{
    bool is_packed = declaration->placement == IR_PLACED_BY_PACKOFFSET ||
                     declaration->placement == IR_PLACED_BY_REGISTER;
    refract_d3d_variable variable = {
        .name = name,
        .offset = placed.offset,
        .size = placed.layout->size,
        .flags = (is_used ? D3D_VARIABLE_USED : 0) | (is_packed ? D3D_USER_PACKED : 0),
        .type = describe_type(describer, placed.layout, declaration),
        .first_texture = UINT32_MAX,
        .first_sampler = UINT32_MAX,
    };
    if (declaration->default_value)
        variable.default_value =
            layout_encode_constant(describer->module, describer->arena, declaration->default_value,
                                   placed.layout, LAYOUT_D3D_CBUFFER);
    return arena_copy(describer->arena, &variable, sizeof variable);
}

static void describe_block(Describer *describer, refract_d3d_buffer *buffer, const Binding *binding)
{
    const IrCompoundType *block = ir_compound(describer->module, binding->layout->type);
    const refract_d3d_variable **variables =
        ARENA_ARRAY(describer->arena, const refract_d3d_variable *, block->count);
    for (uint32_t i = 0; i < block->count; i++) {
        const IrMember *member = &block->members[i];
        variables[i] = describe_variable(describer, atom_text(describer->env, member->name), member,
                                         binding->layout->members[i], binding->used_members[i]);
        if (member->placement == IR_PLACED_BY_PACKOFFSET)
            buffer->flags = D3D_USER_PACKED;
    }
    buffer->variables = variables;
    buffer->variable_count = block->count;
}

static void describe_single_variable(Describer *describer, refract_d3d_buffer *buffer,
                                     const IrGlobal *global, const char *name, const Layout *layout)
{
    IrMember declaration = {.row_major = global->row_major, .type_name = global->element_type_name};
    const refract_d3d_variable **variables =
        ARENA_NEW(describer->arena, const refract_d3d_variable *);
    *variables = describe_variable(describer, name, &declaration, (LayoutMember){0, layout}, true);
    buffer->variables = variables;
    buffer->variable_count = 1;
}

static void describe_buffer(Describer *describer, const IrGlobal *global, const Binding *binding)
{
    IrResourceKind kind = layout_resource_of(describer->module, global)->kind;
    refract_d3d_buffer *buffer = ARENA_NEW(describer->arena, refract_d3d_buffer);
    buffer->name = atom_text(describer->env, global->name);
    VEC_PUSH(describer->arena, &describer->buffers, buffer);
    describer->is_in_structure = kind == IR_RESOURCE_STRUCTURED_BUFFER;
    if (describer->is_in_structure) {
        buffer->kind = D3D_BUFFER_STRUCTURE;
        buffer->size = binding->layout->stride;
        describe_single_variable(describer, buffer, global, "$Element", binding->layout->element);
        return;
    }
    buffer->kind = kind == IR_RESOURCE_TEXTURE_BUFFER ? D3D_BUFFER_TEXTURE : D3D_BUFFER_CONSTANTS;
    buffer->size = round_up_u32(binding->layout->size, LAYOUT_REGISTER_SIZE);
    if (global->binding.role == IR_ROLE_DECLARED || !binding->layout->members)
        describe_single_variable(describer, buffer, global, buffer->name, binding->layout);
    else
        describe_block(describer, buffer, binding);
}

static uint32_t dimension_of(const IrResourceType *type)
{
    uint32_t arrayed = (type->flags & IR_RESOURCE_ARRAYED) != 0;
    switch (type->dimension) {
    case IR_DIMENSION_1D:
        return D3D_DIMENSION_1D + arrayed;
    case IR_DIMENSION_3D:
        return D3D_DIMENSION_3D;
    case IR_DIMENSION_CUBE:
        return D3D_DIMENSION_CUBE + arrayed;
    case IR_DIMENSION_BUFFER:
        return D3D_DIMENSION_BUFFER;
    default:
        return (type->flags & IR_RESOURCE_MULTISAMPLED ? D3D_DIMENSION_2D_MS : D3D_DIMENSION_2D) +
               arrayed;
    }
}

static uint32_t return_type_of(const IrBindingRequest *request, IrType element)
{
    if (request->is_unorm || request->is_snorm)
        return request->is_unorm ? D3D_RETURNS_UNORM : D3D_RETURNS_SNORM;
    if (ir_is_float(element))
        return ir_scalar_of(element) == IR_F64 ? D3D_RETURNS_DOUBLE : D3D_RETURNS_FLOAT;
    return ir_is_signed(element) ? D3D_RETURNS_SINT : D3D_RETURNS_UINT;
}

static uint32_t structured_kind(const IrResourceType *type, const Binding *binding)
{
    if (type->flags & (IR_RESOURCE_APPEND | IR_RESOURCE_CONSUME))
        return type->flags & IR_RESOURCE_APPEND ? D3D_BINDING_APPEND : D3D_BINDING_CONSUME;
    if (!(type->flags & IR_RESOURCE_WRITABLE))
        return D3D_BINDING_STRUCTURED;
    return binding->has_counter ? D3D_BINDING_COUNTED_UAV : D3D_BINDING_STRUCTURED_UAV;
}

static void describe_view(refract_d3d_binding *out, const IrGlobal *global,
                          const IrResourceType *type, const Binding *binding)
{
    bool is_writable = type->flags & IR_RESOURCE_WRITABLE;
    switch (type->kind) {
    case IR_RESOURCE_SAMPLER:
        out->kind = D3D_BINDING_SAMPLER;
        out->flags |= type->flags & IR_RESOURCE_COMPARISON ? D3D_BINDING_COMPARES : 0;
        break;
    case IR_RESOURCE_CONSTANT_BUFFER:
        out->kind = D3D_BINDING_CONSTANT_BUFFER;
        break;
    case IR_RESOURCE_TEXTURE_BUFFER:
        out->kind = D3D_BINDING_TEXTURE_BUFFER;
        break;
    case IR_RESOURCE_STRUCTURED_BUFFER:
    case IR_RESOURCE_RAW_BUFFER:
        out->kind = is_writable ? D3D_BINDING_RAW_UAV : D3D_BINDING_RAW;
        out->return_type = D3D_RETURNS_MIXED;
        out->dimension = D3D_DIMENSION_BUFFER;
        if (binding->layout) {
            out->kind = structured_kind(type, binding);
            out->sample_count = binding->layout->stride;
        }
        break;
    default:
        out->kind = is_writable ? D3D_BINDING_TYPED_UAV : D3D_BINDING_TEXTURE;
        out->return_type = return_type_of(&global->binding, type->element);
        out->dimension = dimension_of(type);
        out->sample_count =
            type->flags & IR_RESOURCE_MULTISAMPLED ? type->sample_count : UINT32_MAX;
        out->flags |= (ir_width(type->element) - 1) % 4 << D3D_BINDING_COMPONENTS_SHIFT;
        break;
    }
}

static const char *element_name(const Describer *describer, const IrGlobal *global, uint32_t index)
{
    Buffer name = {.arena = describer->arena};
    buffer_append_text(&name, atom_text(describer->env, global->name));
    for (IrType type = global->type; ir_type_kind(describer->module, type) == IR_TYPE_ARRAY;) {
        type = ir_part_type(describer->module, type, 0);
        uint32_t length = ir_flat_length(describer->module, type);
        buffer_format(&name, "[%u]", index / length);
        index %= length;
    }
    return buffer_text(&name);
}

static void add_binding(Describer *describer, const refract_d3d_binding *binding)
{
    const refract_d3d_binding *copy = arena_copy(describer->arena, binding, sizeof *binding);
    VEC_PUSH(describer->arena, &describer->bindings, copy);
}

// Model 5.0 alone lists each used element of an array by itself.
static void describe_binding(Describer *describer, const IrGlobal *global, const Binding *binding)
{
    refract_d3d_binding out = {
        .name = atom_text(describer->env, global->name),
        .first_register = binding->slot.number,
        .count = describer->model >= MODEL(5, 1) ? binding->count : max_u32(binding->used_count, 1),
        .flags = global->binding.register_number.is_given ? D3D_USER_PACKED : 0,
        .space = binding->slot.space,
        .range_id = binding->range_id,
    };
    describe_view(&out, global, layout_resource_of(describer->module, global), binding);
    if (describer->model != MODEL(5, 0) || !binding->used_elements) {
        add_binding(describer, &out);
        return;
    }
    for (uint32_t i = 0; i < binding->used_count; i++) {
        if (!binding->used_elements[i])
            continue;
        out.name = element_name(describer, global, i);
        out.first_register = binding->slot.number + i;
        out.count = 1;
        add_binding(describer, &out);
    }
}

static uint64_t buffer_order(const IrGlobal *global, const Binding *binding)
{
    if (global->binding.role == IR_ROLE_LOOSE_UNIFORMS)
        return 0;
    if (global->binding.role == IR_ROLE_UNIFORM_PARAMETERS)
        return 1;
    return binding->used_members ? 2 : 3;
}

void description_add_resources(refract_d3d_shader *shader, const ProgramLayout *layout,
                               Arena *arena)
{
    static const char class_order[] = "stub";
    const IrModule *module = layout->module;
    SortItems buffers = {0};
    SortItems bindings = {0};
    for (uint32_t i = 0; i < layout->global_count; i++) {
        const Binding *binding = &layout->bindings[i];
        if (!binding->is_bound)
            continue;
        uint32_t rank = (uint32_t)(strchr(class_order, binding->register_class) - class_order);
        VEC_PUSH(arena, &bindings, (SortItem){map_pair_key(rank, binding->range_id), i});
        if (binding->layout)
            VEC_PUSH(arena, &buffers,
                     (SortItem){buffer_order(module->globals.items[i], binding), i});
    }
    sort_items(&buffers);
    sort_items(&bindings);

    Describer describer = {
        .module = module, .env = module->env, .arena = arena, .model = d3d_model_of(shader)};
    for (uint32_t i = 0; i < buffers.count; i++) {
        uint32_t index = buffers.items[i].index;
        describe_buffer(&describer, module->globals.items[index], &layout->bindings[index]);
    }
    for (uint32_t i = 0; i < bindings.count; i++) {
        uint32_t index = bindings.items[i].index;
        describe_binding(&describer, module->globals.items[index], &layout->bindings[index]);
    }
    shader->buffers = describer.buffers.items;
    shader->buffer_count = describer.buffers.count;
    shader->bindings = describer.bindings.items;
    shader->binding_count = describer.bindings.count;
}

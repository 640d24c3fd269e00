// Decides which buffers SPIR-V's offsets and strides can describe.
//
// They cannot say that a row of integers is spread over columns, or that a member lies within the
// last stride of a matrix or on top of another. Such a buffer is declared as an array of words.
#include "back/spirv/emitter.h"
#include "layout/standard.h"

#define NO_EXTENT UINT64_MAX

typedef struct Survey {
    const IrModule *module;
    Arena *arena;
    Map struct_extents;
    bool holds_floats; // Of the buffer at hand: its integers must be rounded as they are read.
} Survey;

static uint64_t extent_of(Survey *survey, const Layout *layout);

IrType spirv_stored_numeric(IrType type, LayoutRule rule)
{
    if (rule == LAYOUT_D3D9_REGISTERS && ir_scalar_of(type) != IR_MIN_F16)
        return ir_with_scalar(type, IR_F32);
    return ir_is_bool(type) ? ir_with_scalar(type, IR_U32) : type;
}

static uint64_t matrix_extent(const Layout *layout)
{
    if (layout_is_one_vector(layout))
        return layout->size;
    if (ir_is_regular_matrix(layout->type))
        return layout->row_major ? (uint64_t)ir_rows(layout->type) * layout->matrix_stride
                                 : layout->size;
    return layout->row_major ? layout->size : NO_EXTENT;
}

static uint64_t array_extent(Survey *survey, const Layout *layout)
{
    uint64_t element = extent_of(survey, layout->element);
    if (element > layout->stride || layout->stride == 0)
        return NO_EXTENT;
    uint32_t count = layout->type == IR_VOID ? 1 : ir_part_count(survey->module, layout->type);
    return (uint64_t)(max_u32(count, 1) - 1) * layout->stride + element;
}

static uint64_t struct_extent(Survey *survey, const Layout *layout)
{
    SortItems order = layout_members_in_order(survey->module, layout, survey->arena);
    uint64_t end = 0;
    for (uint32_t i = 0; i < order.count; i++) {
        const LayoutMember *member = &layout->members[order.items[i].index];
        uint64_t extent = extent_of(survey, member->layout);
        if (extent == NO_EXTENT || member->offset < end)
            return NO_EXTENT;
        end = member->offset + extent;
    }
    return end;
}

// The bytes that SPIR-V takes a value to occupy.
static uint64_t extent_of(Survey *survey, const Layout *layout)
{
    if (survey->holds_floats && ir_is_integer(layout->type))
        return NO_EXTENT;
    if (ir_is_scalar_or_vector(layout->type) || ir_is_spirv_type(survey->module, layout->type))
        return layout->size;
    if (ir_is_matrix(layout->type))
        return matrix_extent(layout);
    if (ir_type_kind(survey->module, layout->type) != IR_TYPE_STRUCT)
        return array_extent(survey, layout);

    uint64_t *extent = map_get_pointer(&survey->struct_extents, (uintptr_t)layout);
    if (!extent) {
        extent = ARENA_NEW(survey->arena, uint64_t);
        *extent = struct_extent(survey, layout);
        map_put_pointer(survey->arena, &survey->struct_extents, (uintptr_t)layout, extent);
    }
    return *extent;
}

bool *spirv_find_untyped_buffers(const ProgramLayout *layout, Arena *arena)
{
    Env *env = layout->module->env;
    bool *is_untyped = ARENA_ARRAY(arena, bool, layout->global_count);
    ArenaMark mark = arena_mark(env->scratch);
    Survey survey = {.module = layout->module, .arena = env->scratch};
    for (uint32_t i = 0; i < layout->global_count; i++) {
        const Binding *binding = &layout->bindings[i];
        survey.holds_floats = binding->rule == LAYOUT_D3D9_REGISTERS;
        if (binding->layout && (binding->is_used || env->options->vulkan.preserve_bindings))
            is_untyped[i] = extent_of(&survey, binding->layout) == NO_EXTENT ||
                            (env->options->vulkan.only_standard_offsets &&
                             !layout_is_standard(layout, ir_global_ref(i)));
    }
    arena_release(env->scratch, mark);
    return is_untyped;
}

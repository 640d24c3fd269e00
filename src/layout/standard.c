// Tells whether Vulkan takes a buffer's offsets without the feature scalarBlockLayout.
#include "layout/standard.h"

typedef struct Judge {
    const IrModule *module;
    bool is_uniform;
    Map struct_alignments; // One more than each.
} Judge;

static uint32_t alignment_of(Judge *judge, const Layout *layout);

static uint32_t vector_alignment(uint32_t width, uint32_t scalar_size)
{
    return (width == 3 ? 4 : width) * scalar_size;
}

static uint32_t extended(const Judge *judge, uint32_t alignment)
{
    return judge->is_uniform && alignment ? round_up_u32(alignment, LAYOUT_REGISTER_SIZE)
                                          : alignment;
}

// A vector may start at any scalar, but must not cross a register.
static bool may_start_at(const Layout *layout, uint32_t alignment, uint32_t offset)
{
    if (!layout_is_one_vector(layout))
        return offset % alignment == 0;
    uint32_t within = offset % LAYOUT_REGISTER_SIZE;
    return within == 0 || within + layout->size <= LAYOUT_REGISTER_SIZE;
}

static uint32_t struct_alignment(Judge *judge, const Layout *layout)
{
    SortItems order = layout_members_in_order(judge->module, layout, judge->module->env->scratch);
    uint32_t largest = 1;
    uint32_t end = 0;
    for (uint32_t i = 0; i < order.count; i++) {
        const LayoutMember *member = &layout->members[order.items[i].index];
        uint32_t alignment = alignment_of(judge, member->layout);
        if (!alignment || member->offset < end ||
            !may_start_at(member->layout, alignment, member->offset))
            return 0;
        end = member->offset + member->layout->size;
        if (!layout_is_one_vector(member->layout))
            end = round_up_u32(end, alignment);
        largest = max_u32(largest, alignment);
    }
    return extended(judge, largest);
}

// Zero if something in it lies where it may not.
static uint32_t alignment_of(Judge *judge, const Layout *layout)
{
    IrType type = layout->type;
    if (layout_is_one_vector(layout))
        return vector_alignment(ir_component_count(type), layout->size / ir_component_count(type));
    if (ir_is_matrix(type)) {
        uint32_t width = layout->row_major ? ir_width(type) : ir_rows(type);
        uint32_t alignment = extended(
            judge, vector_alignment(width, layout->element->element ? layout->element->element->size
                                                                    : layout->element->size));
        return layout->matrix_stride % alignment ? 0 : alignment;
    }
    if (layout->element) {
        uint32_t alignment = extended(judge, alignment_of(judge, layout->element));
        return alignment && layout->stride % alignment == 0 ? alignment : 0;
    }
    uint32_t known = map_get(&judge->struct_alignments, (uintptr_t)layout);
    if (!known) {
        known = struct_alignment(judge, layout) + 1;
        map_put(judge->module->env->scratch, &judge->struct_alignments, (uintptr_t)layout, known);
    }
    return known - 1;
}

bool layout_is_standard(const ProgramLayout *program, IrRef buffer)
{
    const IrModule *module = program->module;
    Judge judge = {
        .module = module,
        .is_uniform = layout_resource_at(module, buffer)->kind == IR_RESOURCE_CONSTANT_BUFFER &&
                      ir_takes_slot(ir_global(module, buffer)),
    };
    ArenaMark mark = arena_mark(module->env->scratch);
    bool is_standard = alignment_of(&judge, layout_binding(program, buffer)->layout) != 0;
    arena_release(module->env->scratch, mark);
    return is_standard;
}

// The members of uniform and storage blocks, at the offsets that the layout gives them.
//
// GLSL places members itself, by std140 or std430. Padding can move a block's member further on,
// but nothing can move one back or change a stride. Where that is needed, a uniform block has runs
// of registers, a structured buffer is packed, and the last resort is an array of words.
#include "back/glsl/writer.h"

typedef enum Majorness {
    MAJORNESS_NONE,
    MAJORNESS_ROWS,
    MAJORNESS_COLUMNS
} Majorness;

static LayoutRule glsl_rule(const Printer *p, IrRef buffer)
{
    return is_uniform_buffer(p->module, buffer) ? LAYOUT_STD140 : LAYOUT_STD430;
}

// A block's member has one majorness for all the matrices in it.
static bool is_placed_alike(Printer *p, const Layout *wanted, const Layout *glsl,
                            Majorness *majorness)
{
    IrType type = wanted->type;
    if (!glsl_has_type(p, type))
        return false;
    if (ir_is_scalar_or_vector(type))
        return true;
    if (ir_is_matrix(type)) {
        Majorness own = wanted->row_major ? MAJORNESS_ROWS : MAJORNESS_COLUMNS;
        bool agrees = *majorness == MAJORNESS_NONE || *majorness == own;
        *majorness = own;
        return agrees && ir_is_regular_matrix(type) && wanted->matrix_stride == glsl->matrix_stride;
    }
    if (ir_type_kind(p->module, type) != IR_TYPE_STRUCT)
        return wanted->stride == glsl->stride &&
               is_placed_alike(p, wanted->element, glsl->element, majorness);
    uint32_t count = ir_part_count(p->module, type);
    for (uint32_t i = 0; i < count; i++) {
        const IrMember *member = &ir_compound(p->module, type)->members[i];
        if (member->placement != IR_PLACED_AUTOMATICALLY ||
            wanted->members[i].offset != glsl->members[i].offset ||
            !is_placed_alike(p, wanted->members[i].layout, glsl->members[i].layout, majorness))
            return false;
    }
    return count > 0;
}

static const char *majorness_qualifier(Majorness majorness)
{
    // Our rows are GLSL's columns, and column_major is its default.
    return majorness == MAJORNESS_COLUMNS ? "layout(row_major) " : "";
}

static void declare_padding(Printer *p, Buffer *out, Map *scope, const char *instance,
                            uint32_t from, uint32_t to)
{
    while (from < to) {
        bool fills_register = from % LAYOUT_REGISTER_SIZE == 0 && to - from >= LAYOUT_REGISTER_SIZE;
        uint32_t registers = (to - from) / LAYOUT_REGISTER_SIZE;
        IrType scalar = from % sizeof(float) || to - from < sizeof(float) ? IR_F16 : IR_F32;
        const char *name = glsl_member_name(p, instance, text_claim_in(p, scope, "padding"));
        if (fills_register)
            buffer_format(out, "    vec4 %s[%u];\n", name, registers);
        else
            buffer_format(out, "    %s %s;\n", glsl_type_name(p, scalar), name);
        from += fills_register ? registers * LAYOUT_REGISTER_SIZE : ir_bit_size(scalar) / 8;
    }
}

static const Layout *glsl_layout_of(Printer *p, IrRef buffer, uint32_t index)
{
    const IrMember *member = layout_member(p->layout, buffer, index);
    return layout_cached(&glsl_writer(p)->layouts, member->type, glsl_rule(p, buffer),
                         member->row_major);
}

static bool place_member(Printer *p, IrRef buffer, uint32_t index, Majorness *majorness)
{
    const LayoutMember *wanted = &layout_binding(p->layout, buffer)->layout->members[index];
    const Layout *glsl = glsl_layout_of(p, buffer, index);
    return wanted->offset % glsl->alignment == 0 &&
           is_placed_alike(p, wanted->layout, glsl, majorness);
}

static uint32_t member_size(Printer *p, IrRef buffer, uint32_t index)
{
    Majorness majorness = MAJORNESS_NONE;
    if (!text_member_is_stored_as_declared(p, buffer, index) ||
        !place_member(p, buffer, index, &majorness))
        return 0;
    const Layout *glsl = glsl_layout_of(p, buffer, index);
    return ir_is_scalar_or_vector(glsl->type) ? glsl->size
                                              : round_up_u32(glsl->size, glsl->alignment);
}

static void declare_fields(Printer *p, Buffer *out, IrRef buffer)
{
    const BlockPlan *plan = text_block_plan(p, buffer);
    Map scope = {0};
    for (uint32_t i = 0; i < plan->fields.count; i++)
        text_claim_in(p, &scope, plan->fields.items[i].name);
    uint32_t end = 0;
    for (uint32_t i = 0; i < plan->fields.count; i++) {
        BlockField field = plan->fields.items[i];
        field.name = glsl_member_name(p, text_of(p, buffer), field.name);
        uint32_t index = field.members.items[0];
        uint32_t alignment =
            field.is_run ? LAYOUT_REGISTER_SIZE : glsl_layout_of(p, buffer, index)->alignment;
        if (round_up_u32(end, alignment) != field.offset)
            declare_padding(p, out, &scope, text_of(p, buffer), end, field.offset);
        end = field.end;
        if (field.is_run) {
            buffer_format(out, "    vec4 %s;\n", text_run_declarator(p, &field));
            continue;
        }
        Majorness majorness = MAJORNESS_NONE;
        place_member(p, buffer, index, &majorness);
        buffer_format(out, "    %s%s;\n", majorness_qualifier(majorness),
                      glsl_declaration(p, layout_member(p->layout, buffer, index)->type, field.name,
                                       DECLARE_VARIABLE));
    }
}

static bool place_elements(Printer *p, IrRef buffer, Majorness *majorness)
{
    const IrGlobal *global = ir_global(p->module, buffer);
    IrType element = layout_resource_of(p->module, global)->element;
    const Layout *glsl =
        layout_of_elements(&glsl_writer(p)->layouts, element, LAYOUT_STD430, global->row_major);
    return is_placed_alike(p, layout_binding(p->layout, buffer)->layout, glsl, majorness);
}

static void declare_elements(Printer *p, Buffer *out, IrRef buffer)
{
    IrType element = text_resource_of(p, buffer)->element;
    Majorness majorness = MAJORNESS_NONE;
    if (!place_elements(p, buffer, &majorness))
        element = glsl_packed_type(p, element);
    buffer_format(
        out, "    %s%s;\n", majorness_qualifier(majorness),
        glsl_declaration(p, ir_array_type(p->module, element, 0), "data", DECLARE_VARIABLE));
}

static void declare_words(Printer *p, Buffer *out, IrRef buffer)
{
    const Layout *layout = layout_binding(p->layout, buffer)->layout;
    if (is_uniform_buffer(p->module, buffer))
        buffer_format(out, "    vec4 %s[%u];\n", glsl_member_name(p, text_of(p, buffer), "data"),
                      text_register_count(p, buffer));
    else if (layout_is_storage_block(text_resource_of(p, buffer)))
        buffer_append_text(out, "    uint data[];\n");
    else
        buffer_format(out, "    uint data[%u];\n",
                      round_up_u32(layout->size, WORD_SIZE) / WORD_SIZE);
}

// sokol sets uniforms one by one, whatever the version has.
bool glsl_is_uniform_array(Printer *p, IrRef buffer)
{
    bool is_for_sokol = p->env->options->bindings == BINDINGS_SOKOL && glsl_writer(p)->opengl;
    return !glsl_has(p, FEATURE_UNIFORM_BLOCKS) ||
           (is_for_sokol && text_resource_of(p, buffer)->kind == IR_RESOURCE_CONSTANT_BUFFER);
}

bool glsl_plan_buffer(Printer *p, IrRef buffer)
{
    const Layout *layout = layout_binding(p->layout, buffer)->layout;
    if (!layout || glsl_is_uniform_array(p, buffer))
        return false;
    if (layout->type != IR_VOID)
        return text_plan_block(p, buffer, member_size);
    Majorness majorness = MAJORNESS_NONE;
    if (place_elements(p, buffer, &majorness))
        return true;
    glsl_storage_of(p, buffer)->is_packed = glsl_can_pack(p, layout);
    return glsl_storage_of(p, buffer)->is_packed;
}

const char *glsl_block_members(Printer *p, IrRef buffer)
{
    Buffer members = {.arena = p->env->arena};
    if (text_is_flat(p, buffer))
        declare_words(p, &members, buffer);
    else if (text_block_plan(p, buffer))
        declare_fields(p, &members, buffer);
    else
        declare_elements(p, &members, buffer);
    return buffer_text(&members);
}

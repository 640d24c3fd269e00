// The members of uniform and storage blocks, at the offsets that the layout gives them.
//
// GLSL places members itself, by std140 or std430. Padding can move a block's member further on,
// but nothing can move one back or change a stride. A buffer that needs that is an array of words.
#include "back/glsl/writer.h"
#include "lower/words.h"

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
static bool is_placed_alike(const Printer *p, const Layout *wanted, const Layout *glsl,
                            Majorness *majorness)
{
    IrType type = wanted->type;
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

static void declare_padding(Printer *p, Buffer *out, Map *scope, uint32_t from, uint32_t to)
{
    while (from < to) {
        bool fills_register = from % LAYOUT_REGISTER_SIZE == 0 && to - from >= LAYOUT_REGISTER_SIZE;
        uint32_t registers = (to - from) / LAYOUT_REGISTER_SIZE;
        const char *name = text_claim_in(p, scope, "padding");
        if (fills_register)
            buffer_format(out, "    vec4 %s[%u];\n", name, registers);
        else
            buffer_format(out, "    float %s;\n", name);
        from += fills_register ? registers * LAYOUT_REGISTER_SIZE : (uint32_t)sizeof(float);
    }
}

// With `out` NULL, only tells whether it can be done.
static bool place_members(Printer *p, Buffer *out, IrRef buffer)
{
    const Layout *block = layout_binding(p->layout, buffer)->layout;
    const IrCompoundType *type = ir_compound(p->module, block->type);
    LayoutCache cache = {.module = p->module};
    Map scope = {0};
    for (uint32_t i = 0; out && i < type->count; i++)
        text_claim_in(p, &scope, text_member_name(p, block->type, i));

    uint32_t end = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        const IrMember *member = &type->members[i];
        const Layout *glsl =
            layout_cached(&cache, member->type, glsl_rule(p, buffer), member->row_major);
        uint32_t offset = block->members[i].offset;
        Majorness majorness = MAJORNESS_NONE;
        if (offset < end || offset % glsl->alignment || (offset - end) % sizeof(float) ||
            !is_placed_alike(p, block->members[i].layout, glsl, &majorness))
            return false;
        if (out) {
            if (round_up_u32(end, glsl->alignment) != offset)
                declare_padding(p, out, &scope, end, offset);
            const char *name = text_member_name(p, block->type, i);
            buffer_format(out, "    %s%s;\n", majorness_qualifier(majorness),
                          glsl_declaration(p, member->type, name, DECLARE_VARIABLE));
        }
        end = offset + (ir_is_scalar_or_vector(member->type)
                            ? glsl->size
                            : round_up_u32(glsl->size, glsl->alignment));
    }
    return type->count > 0;
}

static bool place_elements(Printer *p, Buffer *out, IrRef buffer)
{
    const IrGlobal *global = ir_global(p->module, buffer);
    IrType element = layout_resource_of(p->module, global)->element;
    LayoutCache cache = {.module = p->module};
    const Layout *glsl = layout_of_elements(&cache, element, LAYOUT_STD430, global->row_major);
    Majorness majorness = MAJORNESS_NONE;
    if (!is_placed_alike(p, layout_binding(p->layout, buffer)->layout, glsl, &majorness))
        return false;
    if (out) {
        buffer_format(
            out, "    %s%s;\n", majorness_qualifier(majorness),
            glsl_declaration(p, ir_array_type(p->module, element, 0), "data", DECLARE_VARIABLE));
    }
    return true;
}

static bool place(Printer *p, Buffer *out, IrRef buffer)
{
    IrResourceKind kind = layout_resource_of(p->module, ir_global(p->module, buffer))->kind;
    return kind == IR_RESOURCE_STRUCTURED_BUFFER ? place_elements(p, out, buffer)
                                                 : place_members(p, out, buffer);
}

bool glsl_can_declare_block(Printer *p, IrRef buffer)
{
    const Binding *binding = layout_binding(p->layout, buffer);
    return binding->layout && binding->rule != LAYOUT_D3D9_REGISTERS &&
           glsl_has(p, FEATURE_UNIFORM_BLOCKS) && place(p, NULL, buffer);
}

void glsl_declare_block_members(Printer *p, Buffer *out, IrRef buffer)
{
    place(p, out, buffer);
}

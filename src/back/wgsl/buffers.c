// The types of buffers, with every member at the offset that Direct3D gives it.
//
// WGSL places members itself. `@size` can move the next one further on, but nothing can move one
// back or change a stride. Where that is needed, a constant buffer has runs of registers, and
// any other is an array of words.
//
// What the code only reads may lie in another form, and is converted where it is named: a boolean
// as an integer, a column-major matrix as its transpose, and a small element of an array in a
// constant buffer as a whole register.
#include "back/wgsl/writer.h"

static Placed place_vector(const Placer *placer, IrType type)
{
    if (ir_bit_size(type) != 32 && ir_scalar_of(type) != IR_F16)
        return (Placed){0};
    if (ir_is_bool(type) && placer->is_written)
        return (Placed){0};
    type = ir_is_bool(type) ? ir_with_scalar(type, IR_U32) : type;
    uint32_t bytes = ir_bit_size(type) / 8;
    uint32_t width = ir_width(type);
    return (Placed){placer->defines ? wgsl_type_name(placer->p, type) : "", "", width * bytes,
                    (width == 3 ? 4 : width) * bytes};
}

static Placed place_matrix(const Placer *placer, const Layout *layout)
{
    IrType type = layout->type;
    if (!ir_is_regular_matrix(type) || (!layout->row_major && placer->is_written))
        return (Placed){0};
    if (!layout->row_major)
        type = ir_transposed_type(type);
    Placed vector = place_vector(placer, ir_row_type(type));
    if (!vector.name || vector.alignment != layout->matrix_stride)
        return (Placed){0};
    return (Placed){placer->defines ? wgsl_type_name(placer->p, type) : "", "",
                    ir_rows(type) * vector.alignment, vector.alignment};
}

static bool has_widened_elements(const Layout *array)
{
    IrType element = array->element->type;
    return array->stride == LAYOUT_REGISTER_SIZE && ir_is_scalar_or_vector(element) &&
           ir_width(element) < 3 && ir_bit_size(element) == 32;
}

static Placed place_array(const Placer *placer, const Layout *layout)
{
    Printer *p = placer->p;
    Placed element =
        has_widened_elements(layout)
            ? place_vector(placer, ir_vector_type(ir_scalar_of(layout->element->type), 4))
            : text_place(placer, layout->element);
    if (!element.name || round_up_u32(element.size, element.alignment) != layout->stride)
        return (Placed){0};
    if (layout->type == IR_VOID)
        return (Placed){TEXT(p, "array<%s>", element.name), "", 0, element.alignment};
    uint32_t count = ir_part_count(p->module, layout->type);
    return (Placed){count ? TEXT(p, "array<%s, %u>", element.name, count) : NULL, "",
                    count * layout->stride, element.alignment};
}

static Placed place_plain(const Placer *placer, const Layout *layout)
{
    if (ir_is_scalar_or_vector(layout->type))
        return place_vector(placer, layout->type);
    return ir_is_matrix(layout->type) ? place_matrix(placer, layout) : place_array(placer, layout);
}

static Placed place_run(Printer *p, const BlockField *run)
{
    uint32_t size = run->end - run->offset;
    uint32_t registers = size / LAYOUT_REGISTER_SIZE;
    return (Placed){registers == 1 ? "vec4f" : TEXT(p, "array<vec4f, %u>", registers), "", size,
                    LAYOUT_REGISTER_SIZE};
}

static void start_with_padding(StructCursor *cursor, uint32_t size)
{
    Printer *p = cursor->placer->p;
    IrType scalar = size < sizeof(uint32_t) ? IR_F16 : IR_U32;
    cursor->pending = TEXT(p, "%s: %s", text_padding_name(cursor), wgsl_type_name(p, scalar));
    cursor->end = ir_bit_size(scalar) / 8;
    cursor->alignment = cursor->end;
}

// A gap belongs to the member before it, which is therefore written only now.
static void write_gap(StructCursor *cursor, uint32_t offset, uint32_t alignment)
{
    if (!cursor->pending && offset)
        start_with_padding(cursor, offset);
    if (cursor->pending && round_up_u32(cursor->end, alignment) != offset)
        buffer_format(&cursor->members, "    @size(%u) %s,\n", offset - cursor->offset,
                      cursor->pending);
    else if (cursor->pending)
        buffer_format(&cursor->members, "    %s,\n", cursor->pending);
}

static void write_member(StructCursor *cursor, const char *name, Placed member)
{
    cursor->pending = TEXT(cursor->placer->p, "%s: %s", name, member.name);
}

static const char *define_struct(StructCursor *cursor, Atom wish, bool is_block)
{
    Printer *p = cursor->placer->p;
    const char *name = wish ? atom_text(p->env, wish) : "Unnamed";
    if (is_block)
        write_gap(cursor, cursor->end, 1);
    return text_define_struct(p, is_block ? TEXT(p, "%s_block", name) : name, &cursor->members);
}

const PlacingRules wgsl_placing_rules = {place_plain, place_run, write_gap, write_member,
                                         define_struct};

bool wgsl_plan_buffer(Printer *p, IrRef buffer)
{
    const Layout *layout = layout_binding(p->layout, buffer)->layout;
    IrGlobalUse *use = text_use_of(p, buffer);
    // Only atomics reach other groups.
    use->is_atomic |= ir_global(p->module, buffer)->binding.is_coherent &&
                      (text_resource_of(p, buffer)->flags & IR_RESOURCE_WRITABLE);
    if (!layout || use->is_atomic)
        return false;
    if (layout->type != IR_VOID)
        return text_plan_placed_block(p, buffer);
    return text_place(&(Placer){.p = p, .is_written = use->is_written}, layout).name != NULL;
}

const char *wgsl_placed_buffer_type(Printer *p, IrRef buffer)
{
    if (text_block_plan(p, buffer))
        return text_define_placed_block(p, buffer);
    const Layout *elements = layout_binding(p->layout, buffer)->layout;
    return text_place(&(Placer){.p = p, .defines = true}, elements).name;
}

static const Layout *layout_at(const Printer *p, const IrInst *pointer)
{
    if (pointer->op != OP_ACCESS)
        return layout_binding(p->layout, ir_root_global(p->fn, pointer->args[0]))->layout;
    const Layout *whole = layout_at(p, ir_inst(p->fn, pointer->args[0]));
    return whole->members ? whole->members[ir_const_as_index(p->module, pointer->args[1])].layout
                          : whole->element;
}

static bool lies_transposed(const Printer *p, const IrInst *pointer)
{
    return ir_is_matrix(ir_pointee(pointer->type)) && !layout_at(p, pointer)->row_major;
}

Expr wgsl_placed_part(Printer *p, const IrInst *access)
{
    const Layout *whole = layout_at(p, ir_inst(p->fn, access->args[0]));
    IrType type = ir_pointee(access->type);
    const char *text;
    if (whole->type == IR_VOID && ir_is_constant(access->args[1]))
        text = TEXT(p, "%s[%u]", text_of(p, access->args[0]),
                    ir_const_as_index(p->module, access->args[1]));
    else
        text = text_spell_parts(p, access).text;
    if (ir_is_numeric(whole->type))
        return text_primary(text);
    if (whole->element && has_widened_elements(whole))
        text = TEXT(p, "%s.%s", text, ir_is_scalar(type) ? "x" : "xy");
    if (ir_is_bool(type))
        text = text_construct(p, type, text).text;
    return text_primary(lies_transposed(p, access) ? TEXT(p, "transpose(%s)", text) : text);
}

Expr wgsl_stored_transpose(Printer *p, IrRef matrix)
{
    const IrInst *load = ir_inst(p->fn, matrix);
    if (load->op != OP_LOAD || p->placements[matrix] == PLACEMENT_NAMED)
        return (Expr){0};
    const IrInst *access = ir_inst(p->fn, load->args[0]);
    if (ir_inst(p->fn, ir_pointer_root(p->fn, load->args[0]))->op != OP_BUFFER_POINTER ||
        !lies_transposed(p, access))
        return (Expr){0};
    return text_spell_parts(p, access);
}

// The types of buffers, with every member at the offset that Direct3D gives it.
//
// MSL places members as C++ does. Packed vectors and padding reach most offsets, but not another
// stride, a boolean of four bytes or a matrix that lies by columns. For those a constant buffer has
// runs of registers, and any other is an array of words.
#include "back/msl/writer.h"

// Only a constant buffer is known to be aligned for whole vectors.
static bool packs(bool is_constant, IrType type)
{
    return ir_is_vector(type) && (!is_constant || ir_width(type) == 3);
}

bool msl_is_packed(const Printer *p, IrRef pointer)
{
    const IrInst *root = ir_inst(p->fn, ir_pointer_root(p->fn, pointer));
    return root->op == OP_BUFFER_POINTER &&
           packs(ir_holds_members(text_resource_of(p, root->args[0])),
                 ir_pointee(ir_type_of(p->fn, pointer)));
}

static Placed place_vector(const Placer *placer, const Layout *layout)
{
    IrType type = layout->type;
    uint32_t bytes = ir_bit_size(type) / 8;
    uint32_t size = ir_width(type) * bytes;
    if (ir_is_bool(type) || (bytes != 2 && bytes != 4) || ir_width(type) > 4 ||
        layout->size != size)
        return (Placed){0};
    const char *name = placer->defines ? msl_type_name(placer->p, type) : "";
    if (packs(placer->has_registers, type))
        return (Placed){TEXT(placer->p, "packed_%s", name), "", size, bytes};
    return (Placed){name, "", size, size};
}

static Placed place_array(const Placer *placer, const Layout *layout)
{
    uint32_t count = ir_part_count(placer->p->module, layout->type);
    if (!count || (ir_is_matrix(layout->type) && !layout->row_major))
        return (Placed){0};
    Placed element = text_place(placer, layout->element);
    if (!element.name || element.size != layout->stride)
        return (Placed){0};
    return (Placed){element.name, TEXT(placer->p, "[%u]%s", count, element.lengths),
                    count * element.size, element.alignment};
}

static Placed place_plain(const Placer *placer, const Layout *layout)
{
    return ir_is_scalar_or_vector(layout->type) ? place_vector(placer, layout)
                                                : place_array(placer, layout);
}

static Placed place_run(Printer *p, const BlockField *run)
{
    uint32_t registers = text_register_count(p, run->global);
    return (Placed){"float4", registers == 1 ? "" : TEXT(p, "[%u]", registers),
                    registers * LAYOUT_REGISTER_SIZE, LAYOUT_REGISTER_SIZE};
}

static void write_gap(StructCursor *cursor, uint32_t offset, uint32_t alignment)
{
    (void)alignment;
    if (offset > cursor->end)
        buffer_format(&cursor->members, "    char %s[%u];\n", text_padding_name(cursor),
                      offset - cursor->end);
}

static void write_member(StructCursor *cursor, const char *name, Placed member)
{
    buffer_format(&cursor->members, "    %s %s%s;\n", member.name, name, member.lengths);
}

// All padding is spelled out, so a compiler that put any member elsewhere would get another size.
static const char *define_struct(StructCursor *cursor, Atom wish, bool is_block)
{
    Printer *p = cursor->placer->p;
    uint32_t size = is_block ? round_up_u32(cursor->end, cursor->alignment) : cursor->end;
    write_gap(cursor, size, 1);
    const char *name =
        text_define_struct(p, TEXT(p, "%s_struct", atom_text(p->env, wish)), &cursor->members);
    p->types.size--;
    buffer_format(&p->types, "static_assert(sizeof(%s) == %u, \"wrong layout\");\n\n", name, size);
    return name;
}

const PlacingRules msl_placing_rules = {place_plain, place_run, write_gap, write_member,
                                        define_struct};

bool msl_plan_buffer(Printer *p, IrRef buffer)
{
    const Layout *layout = layout_binding(p->layout, buffer)->layout;
    if (!layout)
        return false;
    if (layout->type != IR_VOID)
        return text_plan_placed_block(p, buffer);
    Placed element = text_place(&(Placer){.p = p}, layout->element);
    return element.name && !*element.lengths && element.size == layout->stride;
}

const char *msl_placed_type(Printer *p, IrRef buffer)
{
    if (text_block_plan(p, buffer))
        return text_define_placed_block(p, buffer);
    const Layout *elements = layout_binding(p->layout, buffer)->layout;
    return text_place(&(Placer){.p = p, .defines = true}, elements->element).name;
}

// The types of buffers, with every member at the offset that Direct3D gives it.
//
// WGSL places members itself. `@size` can move the next one further on, but nothing can move one
// back or change a stride. A buffer that needs that is an array of words.
//
// What the code only reads may lie in another form, and is converted where it is named: a boolean
// as an integer, a column-major matrix as its transpose, and a small element of an array in a
// constant buffer as a whole register.
#include "back/wgsl/writer.h"

typedef struct Placer {
    Printer *p;
    bool has_registers;
    bool is_written;
    bool defines; // Otherwise it only tells whether it can be done.
} Placer;

typedef struct Placed {
    const char *name; // NULL if WGSL has no such type.
    uint32_t size;
    uint32_t alignment;
} Placed;

static Placed place(const Placer *placer, const Layout *layout);

static Placed place_vector(const Placer *placer, IrType type)
{
    if (ir_bit_size(type) != 32 && ir_scalar_of(type) != IR_F16)
        return (Placed){0};
    if (ir_is_bool(type) && placer->is_written)
        return (Placed){0};
    type = ir_is_bool(type) ? ir_with_scalar(type, IR_U32) : type;
    uint32_t bytes = ir_bit_size(type) / 8;
    uint32_t width = ir_width(type);
    return (Placed){placer->defines ? wgsl_type_name(placer->p, type) : "", width * bytes,
                    (width == 3 ? 4 : width) * bytes};
}

static Placed place_matrix(const Placer *placer, const Layout *layout)
{
    IrType type = layout->type;
    if (!ir_is_regular_matrix(type) || (!layout->row_major && placer->is_written))
        return (Placed){0};
    if (!layout->row_major)
        type = ir_matrix_type(ir_scalar_of(type), ir_width(type), ir_rows(type));
    Placed vector = place_vector(placer, ir_row_type(type));
    if (!vector.name || vector.alignment != layout->matrix_stride)
        return (Placed){0};
    return (Placed){placer->defines ? wgsl_type_name(placer->p, type) : "",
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
            : place(placer, layout->element);
    if (!element.name || round_up_u32(element.size, element.alignment) != layout->stride)
        return (Placed){0};
    if (layout->type == IR_VOID)
        return (Placed){TEXT(p, "array<%s>", element.name), 0, element.alignment};
    uint32_t count = ir_part_count(p->module, layout->type);
    return (Placed){count ? TEXT(p, "array<%s, %u>", element.name, count) : NULL,
                    count * layout->stride, element.alignment};
}

// The last member so far. It is written once the start of the next is known.
typedef struct Cursor {
    Buffer members;
    const char *declaration;
    uint32_t offset;
    uint32_t end;
} Cursor;

static bool advance(Cursor *cursor, uint32_t offset, uint32_t alignment)
{
    if (offset < cursor->end || offset % alignment)
        return false;
    if (cursor->declaration && round_up_u32(cursor->end, alignment) != offset)
        buffer_format(&cursor->members, "    @size(%u) %s,\n", offset - cursor->offset,
                      cursor->declaration);
    else if (cursor->declaration)
        buffer_format(&cursor->members, "    %s,\n", cursor->declaration);
    return true;
}

static const char *define_struct(Printer *p, const Layout *layout, const char *wish,
                                 Buffer *members)
{
    Map *names = &wgsl_writer(p)->placed_names;
    Atom known = wish ? ATOM_NONE : map_get(names, (uintptr_t)layout);
    if (known)
        return atom_text(p->env, known);
    Atom own = ir_compound(p->module, layout->type)->name;
    const char *name = text_claim(p, wish ? wish : own ? atom_text(p->env, own) : "Unnamed");
    buffer_format(&p->types, "struct %s {\n%s};\n\n", name, buffer_text(members));
    if (!wish)
        map_put(p->env->arena, names, (uintptr_t)layout, atom_from_text(p->env, name));
    return name;
}

static const char *padding_declaration(Printer *p, IrType type, uint32_t size)
{
    Map scope = {0};
    for (uint32_t i = 0; i < ir_part_count(p->module, type); i++)
        text_claim_in(p, &scope, text_member_name(p, type, i));
    return TEXT(p, "%s: %s", text_claim_in(p, &scope, "padding"),
                size % sizeof(uint32_t) ? "f16" : "u32");
}

// `wanted` says which members to declare, or is NULL for all. `wish` may be NULL too.
static Placed place_struct(const Placer *placer, const Layout *layout, const bool *wanted,
                           const char *wish)
{
    Printer *p = placer->p;
    Cursor cursor = {.members = {.arena = p->env->arena}};
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < ir_part_count(p->module, layout->type); i++) {
        if (wanted && !wanted[i])
            continue;
        uint32_t offset = layout->members[i].offset;
        Placed member = place(placer, layout->members[i].layout);
        if (placer->defines && !cursor.declaration && offset) {
            cursor.declaration = padding_declaration(p, layout->type, offset);
            cursor.end = offset % sizeof(uint32_t) ? sizeof(uint16_t) : sizeof(uint32_t);
        }
        if (!member.name || !advance(&cursor, offset, member.alignment))
            return (Placed){0};
        if (placer->defines)
            cursor.declaration =
                TEXT(p, "%s: %s", text_member_name(p, layout->type, i), member.name);
        cursor.offset = offset;
        cursor.end = offset + member.size;
        alignment = max_u32(alignment, member.alignment);
    }
    uint32_t size = wish ? round_up_u32(cursor.end, alignment) : layout->size;
    size = placer->has_registers && !wish ? round_up_u32(size, LAYOUT_REGISTER_SIZE) : size;
    if (!cursor.end || !advance(&cursor, size, alignment))
        return (Placed){0};
    return (Placed){placer->defines ? define_struct(p, layout, wish, &cursor.members) : "", size,
                    alignment};
}

static Placed place(const Placer *placer, const Layout *layout)
{
    if (ir_is_scalar_or_vector(layout->type))
        return place_vector(placer, layout->type);
    if (ir_is_matrix(layout->type))
        return place_matrix(placer, layout);
    return layout->element ? place_array(placer, layout) : place_struct(placer, layout, NULL, NULL);
}

// A constant buffer may still be declared if the members that stand in the way are not used.
static const char *place_buffer(Printer *p, IrRef buffer, bool defines)
{
    const Binding *binding = layout_binding(p->layout, buffer);
    Placer placer = {p, binding->rule == LAYOUT_D3D_CBUFFER, wgsl_use_of(p, buffer)->is_written,
                     false};
    if (!binding->used_members) {
        placer.defines = defines;
        return place(&placer, binding->layout).name;
    }
    const char *wish = TEXT(p, "%s_block", atom_text(p->env, ir_global(p->module, buffer)->name));
    bool places_all = place_struct(&placer, binding->layout, NULL, wish).name != NULL;
    if (places_all && !defines)
        return wish;
    placer.defines = defines;
    return place_struct(&placer, binding->layout, places_all ? NULL : binding->used_members, wish)
        .name;
}

bool wgsl_can_place_buffer(Printer *p, IrRef buffer)
{
    const Binding *binding = layout_binding(p->layout, buffer);
    return binding->layout && binding->rule != LAYOUT_D3D9_REGISTERS &&
           place_buffer(p, buffer, false);
}

const char *wgsl_placed_buffer_type(Printer *p, IrRef buffer)
{
    return place_buffer(p, buffer, true);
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
        text = text_spell_common(p, access).text;
    if (ir_is_numeric(whole->type))
        return wgsl_primary(text);
    if (whole->element && has_widened_elements(whole))
        text = TEXT(p, "%s.%s", text, ir_is_scalar(type) ? "x" : "xy");
    if (ir_is_bool(type))
        text = TEXT(p, "%s(%s)", wgsl_type_name(p, type), text);
    return wgsl_primary(lies_transposed(p, access) ? TEXT(p, "transpose(%s)", text) : text);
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
    return text_spell_common(p, access);
}

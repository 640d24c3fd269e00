#include "back/text/placing.h"

static StructCursor start_struct(const Placer *placer, IrType type)
{
    return (StructCursor){placer, type, .members = {.arena = placer->p->env->arena},
                          .alignment = 1};
}

const char *text_padding_name(StructCursor *cursor)
{
    Printer *p = cursor->placer->p;
    uint32_t unclaimed = cursor->names.count ? 0 : ir_part_count(p->module, cursor->type);
    for (uint32_t i = 0; i < unclaimed; i++)
        text_claim_in(p, &cursor->names, text_member_name(p, cursor->type, i));
    return text_claim_in(p, &cursor->names, "padding");
}

static bool advance(StructCursor *cursor, uint32_t offset, uint32_t alignment)
{
    if (offset < cursor->end || offset % alignment)
        return false;
    if (cursor->placer->defines)
        cursor->placer->p->dialect->placing->write_gap(cursor, offset, alignment);
    cursor->end = offset;
    return true;
}

static bool add_member(StructCursor *cursor, const char *name, uint32_t offset, Placed member)
{
    if (!member.name || !advance(cursor, offset, member.alignment))
        return false;
    if (cursor->placer->defines)
        cursor->placer->p->dialect->placing->write_member(cursor, name, member);
    cursor->offset = offset;
    cursor->end += member.size;
    cursor->alignment = max_u32(cursor->alignment, member.alignment);
    return true;
}

static Placed place_struct(const Placer *placer, const Layout *layout)
{
    Printer *p = placer->p;
    StructCursor cursor = start_struct(placer, layout->type);
    for (uint32_t i = 0; i < ir_part_count(p->module, layout->type); i++) {
        if (!add_member(&cursor, text_member_name(p, layout->type, i), layout->members[i].offset,
                        text_place(placer, layout->members[i].layout)))
            return (Placed){0};
    }
    uint32_t size = round_up_u32(layout->size, placer->has_registers ? LAYOUT_REGISTER_SIZE : 1);
    if (!cursor.end || !advance(&cursor, size, cursor.alignment))
        return (Placed){0};

    uint64_t key = (uintptr_t)layout + placer->has_registers;
    if (placer->defines && !map_get(&p->placed_names, key)) {
        Atom wish = ir_compound(p->module, layout->type)->name;
        map_put(p->env->arena, &p->placed_names, key,
                atom_from_text(p->env, p->dialect->placing->define_struct(&cursor, wish, false)));
    }
    return (Placed){atom_text(p->env, map_get(&p->placed_names, key)), "", size, cursor.alignment};
}

Placed text_place(const Placer *placer, const Layout *layout)
{
    bool is_plain = ir_is_numeric(layout->type) || layout->element;
    return is_plain ? placer->p->dialect->placing->place_plain(placer, layout)
                    : place_struct(placer, layout);
}

static uint32_t member_size(Printer *p, IrRef buffer, uint32_t index)
{
    const LayoutMember *member = &layout_binding(p->layout, buffer)->layout->members[index];
    if (!text_member_is_stored_as_declared(p, buffer, index))
        return 0;
    Placed placed = text_place(&(Placer){.p = p, .has_registers = true}, member->layout);
    return placed.name && member->offset % placed.alignment == 0 ? placed.size : 0;
}

bool text_plan_placed_block(Printer *p, IrRef buffer)
{
    if (!text_plan_block(p, buffer, member_size))
        return false;
    text_name_fields(p, buffer);
    return true;
}

const char *text_define_placed_block(Printer *p, IrRef buffer)
{
    const PlacingRules *rules = p->dialect->placing;
    const Layout *layout = layout_binding(p->layout, buffer)->layout;
    const BlockPlan *plan = text_block_plan(p, buffer);
    const Placer placer = {.p = p, .has_registers = true, .defines = true};
    StructCursor cursor = start_struct(&placer, layout->type);
    for (uint32_t i = 0; i < plan->fields.count; i++) {
        const BlockField *field = &plan->fields.items[i];
        const Layout *member = layout->members[field->members.items[0]].layout;
        add_member(&cursor, field->name, field->offset,
                   field->is_run ? rules->place_run(p, field) : text_place(&placer, member));
    }
    return rules->define_struct(&cursor, ir_global(p->module, buffer)->name, true);
}

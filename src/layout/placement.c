// Checks the members of a constant buffer that the source places itself.
#include "layout/assign.h"
#include "layout/sort.h"

static void check_packoffset(Env *env, const IrMember *member, const Layout *layout)
{
    uint32_t within = member->offset % LAYOUT_REGISTER_SIZE;
    if (within == 0)
        return;
    const char *name = atom_text(env, member->name);
    if (!ir_is_scalar_or_vector(member->type))
        diag_error(env, member->loc, DIAG_PACKOFFSET,
                   "packoffset must put '%s' at the start of a register", name);
    else if (within + layout->size > LAYOUT_REGISTER_SIZE)
        diag_error(env, member->loc, DIAG_PACKOFFSET,
                   "packoffset makes '%s' cross a register boundary", name);
    else if (within % layout->stride != 0)
        diag_error(env, member->loc, DIAG_PACKOFFSET, "packoffset must align '%s' to %u bytes",
                   name, layout->stride);
}

// fxc looks only at buffers that are used. DXC lets members with registers alias.
static bool must_not_overlap(const Assignment *assignment, const Resource *buffer,
                             const IrMember *member)
{
    if (assignment->options->dialect == DIALECT_DXC)
        return member->placement == IR_PLACED_BY_PACKOFFSET;
    return buffer->binding->is_used && (member->placement == IR_PLACED_BY_PACKOFFSET ||
                                        member->placement == IR_PLACED_BY_REGISTER);
}

void layout_check_members(const Assignment *assignment, const Resource *buffer)
{
    Env *env = assignment->env;
    const IrCompoundType *type = ir_compound(assignment->module, buffer->type->element);
    const LayoutMember *placed = buffer->binding->layout->members;
    SortItems order = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        if (type->members[i].placement == IR_PLACED_BY_PACKOFFSET)
            check_packoffset(env, &type->members[i], placed[i].layout);
        if (placed[i].layout->size > 0 && must_not_overlap(assignment, buffer, &type->members[i]))
            VEC_PUSH(env->scratch, &order, (SortItem){placed[i].offset, i});
    }
    sort_items(&order);
    for (uint32_t i = 1; i < order.count; i++) {
        uint32_t earlier = order.items[i - 1].index;
        uint32_t later = order.items[i].index;
        if (placed[later].offset >= placed[earlier].offset + placed[earlier].layout->size)
            continue;
        const char *other = atom_text(env, type->members[earlier].name);
        diag_error(env, type->members[later].loc, DIAG_PACKOFFSET, "'%s' overlaps '%s' in '%s'",
                   atom_text(env, type->members[later].name), other,
                   resource_name(assignment, buffer));
        diag_note(env, type->members[earlier].loc, "'%s' is declared here", other);
    }
}

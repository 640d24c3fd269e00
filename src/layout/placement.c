// Checks the members of a constant buffer that the source places itself.
#include "layout/assign.h"
#include "layout/slot_set.h"
#include "layout/sort.h"

enum {
    MAX_CONSTANT_REGISTERS = 4096
};

static bool has_fxc_registers(const Assignment *assignment)
{
    return target_has(assignment->options, TARGET_HAS_FXC_REGISTERS);
}

// fxc counts a double as one component here, and then moves it to where it fits.
static void check_packoffset(const Assignment *assignment, const IrMember *member,
                             const Layout *layout)
{
    Env *env = assignment->env;
    uint32_t within = member->offset % LAYOUT_REGISTER_SIZE;
    if (within == 0)
        return;
    const char *name = atom_text(env, member->name);
    uint32_t component = assignment->module->meaning.places_as_fxc
                             ? min_u32(layout->stride, WORD_SIZE)
                             : layout->stride;
    if (!ir_is_scalar_or_vector(member->type))
        diag_error(env, member->loc, DIAG_PACKOFFSET,
                   "packoffset must put '%s' at the start of a register", name);
    else if (within + ir_width(member->type) * component > LAYOUT_REGISTER_SIZE)
        diag_error(env, member->loc, DIAG_PACKOFFSET,
                   "packoffset makes '%s' cross a register boundary", name);
    else if (within % component != 0)
        diag_error(env, member->loc, DIAG_PACKOFFSET, "packoffset must align '%s' to %u bytes",
                   name, component);
}

// fxc looks only at constant buffers that are used. DXC lets members with registers alias.
static bool must_not_overlap(const Assignment *assignment, const Resource *buffer,
                             const IrMember *member)
{
    if (!assignment->module->meaning.places_as_fxc)
        return member->placement == IR_PLACED_BY_PACKOFFSET;
    return buffer->binding->is_used && buffer->type->kind == IR_RESOURCE_CONSTANT_BUFFER &&
           (member->placement == IR_PLACED_BY_PACKOFFSET ||
            member->placement == IR_PLACED_BY_REGISTER);
}

// fxc sees no overlap between doubles, full precision and each minimum precision. Code that reads
// by offset can follow it.
static uint32_t overlap_class(const Assignment *assignment, IrType scalar)
{
    bool is_special = ir_is_minimum_precision(scalar) || ir_bit_size(scalar) == 64;
    return is_special && has_fxc_registers(assignment) ? scalar : 0;
}

// Takes the bytes of a value without its padding. Returns false if one of them was taken before.
static bool take_bytes(const Assignment *assignment, SlotSet *taken, LayoutMember value)
{
    if (ir_is_scalar(value.layout->type)) {
        Slot first = {value.offset, overlap_class(assignment, value.layout->type)};
        bool is_free = slot_set_is_free(taken, first, value.layout->size);
        slot_set_take(assignment->env->scratch, taken, first, value.layout->size);
        return is_free;
    }
    bool is_free = true;
    for (uint32_t i = 0; i < ir_part_count(assignment->module, value.layout->type); i++) {
        LayoutMember part = layout_part(value.layout, i);
        part.offset += value.offset;
        is_free &= take_bytes(assignment, taken, part);
    }
    return is_free;
}

// To fxc a member may lie in another's padding. To DXC it may be another view of the same bytes.
static bool are_in_conflict(const Assignment *assignment, LayoutMember earlier, LayoutMember later)
{
    if (later.offset >= earlier.offset + earlier.layout->size)
        return false;
    bool reads_by_offset = target_has(assignment->env->options, TARGET_HAS_DXC_REGISTERS);
    if (!assignment->module->meaning.places_as_fxc)
        return later.offset != earlier.offset ||
               (later.layout->size != earlier.layout->size && !reads_by_offset);
    if (max_u32(earlier.layout->size, later.layout->size) >
        MAX_CONSTANT_REGISTERS * LAYOUT_REGISTER_SIZE)
        return true;
    SlotSet taken = {0};
    take_bytes(assignment, &taken, earlier);
    return !take_bytes(assignment, &taken, later);
}

static void check_overlaps(const Assignment *assignment, const Resource *buffer,
                           const SortItems *order)
{
    Env *env = assignment->env;
    const IrMember *members = ir_compound(assignment->module, buffer->type->element)->members;
    const LayoutMember *placed = buffer->binding->layout->members;
    uint32_t longest = order->count ? order->items[0].index : 0; // Of those so far, it ends last.
    for (uint32_t i = 1; i < order->count; i++) {
        uint32_t later = order->items[i].index;
        uint32_t earlier = order->items[i - 1].index;
        if (!are_in_conflict(assignment, placed[earlier], placed[later]))
            earlier = longest;
        bool differ_in_precision =
            has_fxc_registers(assignment) &&
            members[earlier].is_below_16_bits != members[later].is_below_16_bits;
        if (!differ_in_precision && are_in_conflict(assignment, placed[earlier], placed[later])) {
            const char *other = atom_text(env, members[earlier].name);
            diag_error(env, members[later].loc, DIAG_PACKOFFSET, "'%s' overlaps '%s' in '%s'",
                       atom_text(env, members[later].name), other,
                       resource_name(assignment, buffer));
            diag_note(env, members[earlier].loc, "'%s' is declared here", other);
        }
        if (placed[later].offset + placed[later].layout->size >
            placed[longest].offset + placed[longest].layout->size)
            longest = later;
    }
}

static void check_size(const Assignment *assignment, const Resource *buffer)
{
    uint32_t registers = layout_register_count(buffer->binding->layout->size);
    if (has_fxc_registers(assignment) && buffer->type->kind == IR_RESOURCE_CONSTANT_BUFFER &&
        registers > MAX_CONSTANT_REGISTERS)
        diag_error(assignment->env, buffer->global->loc, DIAG_TARGET_LIMIT,
                   "'%s' takes %u registers, but a constant buffer has at most %d",
                   resource_name(assignment, buffer), registers, MAX_CONSTANT_REGISTERS);
}

void layout_check_members(const Assignment *assignment, const Resource *buffer)
{
    const IrCompoundType *type = ir_compound(assignment->module, buffer->type->element);
    const LayoutMember *placed = buffer->binding->layout->members;
    SortItems order = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        if (type->members[i].placement == IR_PLACED_BY_PACKOFFSET)
            check_packoffset(assignment, &type->members[i], placed[i].layout);
        if (placed[i].layout->size > 0 && must_not_overlap(assignment, buffer, &type->members[i]))
            VEC_PUSH(assignment->env->scratch, &order, (SortItem){placed[i].offset, i});
    }
    sort_items(&order);
    check_overlaps(assignment, buffer, &order);
    check_size(assignment, buffer);
}

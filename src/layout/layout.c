// The packing rules. One walk serves them all, and a table holds what sets them apart.
#include "layout/layout.h"

enum {
    LARGEST_SIZE = INT32_MAX
};

typedef struct RuleTraits {
    bool aligns_vectors;      // To their size, with three components counted as four.
    bool relaxes_vectors;     // But not as members.
    bool forbids_straddling;  // A vector does not cross from one register into the next.
    bool aligns_aggregates;   // Arrays, structs and matrices start a register.
    bool leaves_tails;        // What follows an aggregate may use its last padding.
    bool keeps_thin_matrices; // One of a single row or column is not simply a vector.
} RuleTraits;

static const RuleTraits rule_traits[] = {
    [LAYOUT_D3D_CBUFFER] = {.forbids_straddling = true,
                            .aligns_aggregates = true,
                            .leaves_tails = true,
                            .keeps_thin_matrices = true},
    [LAYOUT_D3D_PINNED] = {.forbids_straddling = true,
                           .aligns_aggregates = true,
                           .leaves_tails = true,
                           .keeps_thin_matrices = true},
    [LAYOUT_D3D_STRUCTURED] = {0},
    [LAYOUT_D3D9_REGISTERS] = {.aligns_aggregates = true,
                               .leaves_tails = true,
                               .keeps_thin_matrices = true},
    [LAYOUT_STD140] = {.aligns_vectors = true, .aligns_aggregates = true},
    [LAYOUT_STD430] = {.aligns_vectors = true},
    [LAYOUT_RELAXED_STD140] = {.aligns_vectors = true,
                               .relaxes_vectors = true,
                               .forbids_straddling = true,
                               .aligns_aggregates = true},
    [LAYOUT_RELAXED_STD430] = {.aligns_vectors = true,
                               .relaxes_vectors = true,
                               .forbids_straddling = true},
    [LAYOUT_SCALAR] = {0},
};

static uint32_t checked_size(const LayoutCache *cache, uint64_t size, SourceLoc loc)
{
    if (size > LARGEST_SIZE)
        diag_limit(cache->module->env, loc, "a type in a buffer takes more than 2 GiB");
    return (uint32_t)size;
}

static uint32_t scalar_size(IrType numeric, LayoutRule rule)
{
    return rule == LAYOUT_D3D9_REGISTERS ? WORD_SIZE : ir_bit_size(numeric) / 8;
}

static uint32_t aggregate_alignment(uint32_t alignment, LayoutRule rule)
{
    return rule_traits[rule].aligns_aggregates ? max_u32(alignment, LAYOUT_REGISTER_SIZE)
                                               : alignment;
}

bool layout_is_one_vector(const Layout *layout)
{
    if (!ir_is_matrix(layout->type))
        return ir_is_numeric(layout->type);
    return (layout->row_major ? ir_rows(layout->type) : ir_width(layout->type)) == 1;
}

static void lay_out_vector(LayoutCache *cache, Layout *layout, LayoutRule rule)
{
    uint32_t width = ir_width(layout->type);
    layout->stride = scalar_size(layout->type, rule);
    layout->size = width * layout->stride;
    layout->alignment = layout->stride;
    if (rule == LAYOUT_D3D9_REGISTERS)
        layout->alignment = LAYOUT_REGISTER_SIZE;
    else if (rule_traits[rule].aligns_vectors)
        layout->alignment *= width > 2 ? 4 : width;
    if (width > 1)
        layout->element = layout_cached(cache, ir_scalar_of(layout->type), rule, false);
}

// Sets the size and alignment of `count` items in a row, and returns their stride.
static uint32_t lay_out_sequence(LayoutCache *cache, Layout *layout, const Layout *item,
                                 uint32_t count, LayoutRule rule)
{
    layout->alignment = aggregate_alignment(item->alignment, rule);
    uint32_t stride = round_up_u32(item->size, layout->alignment);
    uint64_t size = (uint64_t)stride * count;
    if (count > 0 && rule_traits[rule].leaves_tails)
        size -= stride - item->size;
    layout->size = checked_size(cache, size, LOC_NONE);
    return stride;
}

static bool follows_dxc_in_cbuffer(const LayoutCache *cache, LayoutRule rule)
{
    return (rule == LAYOUT_D3D_CBUFFER || rule == LAYOUT_D3D_PINNED) &&
           cache->module->meaning.places_as_dxc;
}

static void lay_out_matrix(LayoutCache *cache, Layout *layout, LayoutRule rule, bool row_major)
{
    uint32_t rows = ir_rows(layout->type);
    uint32_t columns = ir_width(layout->type);
    if (!rule_traits[rule].keeps_thin_matrices && (rows == 1 || columns == 1))
        row_major = rows == 1;
    layout->row_major = row_major;

    IrType stored_type = ir_vector_type(ir_scalar_of(layout->type), row_major ? columns : rows);
    const Layout *stored = layout_cached(cache, stored_type, rule, false);
    layout->matrix_stride =
        lay_out_sequence(cache, layout, stored, row_major ? rows : columns, rule);
    if (layout_is_one_vector(layout)) {
        layout->size = stored->size;
        layout->alignment = stored->alignment;
    }
    // DXC reserves a word for each number of the last row or column, even for one of 16 bits.
    if (follows_dxc_in_cbuffer(cache, rule) && stored->stride < WORD_SIZE)
        layout->size += stored->size;
    if (row_major) {
        layout->stride = layout->matrix_stride;
        layout->element = stored;
        return;
    }
    Layout *row = ARENA_NEW(cache->module->env->arena, Layout);
    *row = *layout_cached(cache, ir_row_type(layout->type), rule, false);
    row->size = (columns - 1) * layout->matrix_stride + stored->stride;
    if (columns > 1)
        row->stride = layout->matrix_stride;
    layout->stride = stored->stride;
    layout->element = row;
}

static void lay_out_array(LayoutCache *cache, Layout *layout, const Layout *element, uint32_t count,
                          LayoutRule rule)
{
    layout->element = element;
    layout->stride = lay_out_sequence(cache, layout, element, count, rule);
    layout->matrix_stride = element->matrix_stride;
    layout->row_major = element->row_major;
    layout->last_precision = element->last_precision;
    layout->ends_register = element->ends_register;
}

// The first offset from `end` on where a member may stand.
static uint32_t next_offset(uint32_t end, const Layout *member, LayoutRule rule)
{
    const RuleTraits *traits = &rule_traits[rule];
    if (!layout_is_one_vector(member))
        return round_up_u32(end, member->alignment);

    uint32_t component_size = scalar_size(member->type, rule);
    bool is_relaxed = traits->relaxes_vectors && component_size <= WORD_SIZE;
    uint32_t offset = round_up_u32(end, is_relaxed ? component_size : member->alignment);
    if (traits->forbids_straddling &&
        offset % LAYOUT_REGISTER_SIZE + member->size > LAYOUT_REGISTER_SIZE)
        offset = round_up_u32(offset, LAYOUT_REGISTER_SIZE);
    return offset;
}

static bool is_pinned(const IrMember *member)
{
    return member->placement == IR_PLACED_BY_PACKOFFSET ||
           member->placement == IR_PLACED_BY_REGISTER;
}

// Tells the minimum precisions apart, and is zero for full precision.
static uint8_t precision_of(const IrModule *module, const IrMember *member, const Layout *layout)
{
    IrType type = ir_innermost_element(module, member->type);
    if (!ir_is_minimum_precision(type))
        return layout->last_precision;
    return !member->is_below_16_bits ? 16 : ir_is_float(type) ? 10 : 12;
}

typedef struct StructPacker {
    LayoutCache *cache;
    LayoutRule rule;
    Layout *layout;
    uint32_t end;  // Of the member that the next one follows.
    bool is_block; // Its members are variables.
    bool is_in_minimum_precision;
} StructPacker;

static bool follows_fxc_in_cbuffer(const StructPacker *packer)
{
    return (packer->rule == LAYOUT_D3D_CBUFFER || packer->rule == LAYOUT_D3D_PINNED) &&
           packer->cache->module->meaning.places_as_fxc;
}

static bool is_fxc_model_5_1(const IrModule *module)
{
    return module->meaning.places_as_fxc && module->profile.model == MODEL(5, 1) &&
           target_has(module->env->options, TARGET_IS_CONTAINER);
}

// fxc keeps the precisions of a constant buffer in registers of their own.
static bool starts_register(const StructPacker *packer, const IrMember *member, const Layout *part)
{
    bool changes_precision =
        precision_of(packer->cache->module, member, part) != packer->layout->last_precision;
    return follows_fxc_in_cbuffer(packer) &&
           (member->starts_register || (changes_precision && packer->rule == LAYOUT_D3D_CBUFFER));
}

// There DXC asks whether a matrix is one vector as if it had the default orientation. It aligns
// minimum precision to a word, even where that has 16 bits.
static uint32_t offset_in_dxc_struct(const StructPacker *packer, const IrMember *member,
                                     const Layout *part)
{
    Layout seen = *part;
    if (layout_is_one_vector(part)) {
        seen.row_major = packer->cache->module->meaning.is_row_major_by_default;
        seen.size = ir_component_count(part->type) * scalar_size(part->type, packer->rule);
        if (!layout_is_one_vector(&seen))
            return round_up_u32(packer->end, LAYOUT_REGISTER_SIZE);
    }
    uint32_t end = member->is_called_minimum ? round_up_u32(packer->end, WORD_SIZE) : packer->end;
    return next_offset(end, &seen, packer->rule);
}

// DXC keeps minimum precision apart only among a block's own members. It counts a matrix of
// booleans as such, and takes no notice of an array.
static uint32_t offset_as_dxc(StructPacker *packer, const IrMember *member, const Layout *part)
{
    const IrModule *module = packer->cache->module;
    if (!packer->is_block)
        return offset_in_dxc_struct(packer, member, part);
    if (part->size == 0)
        return packer->end;
    uint32_t offset = next_offset(packer->end, part, packer->rule);
    if (module->meaning.has_16_bit_types || ir_type_kind(module, part->type) == IR_TYPE_ARRAY)
        return offset;
    bool is_minimum =
        ir_is_minimum_precision(part->type) || (ir_is_matrix(part->type) && ir_is_bool(part->type));
    if (is_minimum != packer->is_in_minimum_precision)
        offset = round_up_u32(offset, LAYOUT_REGISTER_SIZE);
    packer->is_in_minimum_precision = is_minimum;
    return offset;
}

// fxc moves doubles that packoffset has put where they cannot stand.
static uint32_t offset_for_doubles(uint32_t offset, const Layout *member)
{
    if (!ir_is_scalar_or_vector(member->type) || ir_bit_size(member->type) != 64)
        return offset;
    return round_up_u32(offset, ir_is_scalar(member->type) ? member->size : LAYOUT_REGISTER_SIZE);
}

static void place_member(StructPacker *packer, const IrMember *member, LayoutMember *placed)
{
    bool keeps_offset = member->placement == IR_PLACED_BY_VK_OFFSET &&
                        packer->cache->module->meaning.keeps_given_offsets;
    if (!is_pinned(member) && !keeps_offset) {
        placed->offset = follows_dxc_in_cbuffer(packer->cache, packer->rule)
                             ? offset_as_dxc(packer, member, placed->layout)
                             : next_offset(packer->end, placed->layout, packer->rule);
        if (starts_register(packer, member, placed->layout))
            placed->offset = round_up_u32(packer->end, LAYOUT_REGISTER_SIZE);
    }
    if (is_pinned(member) && packer->cache->module->meaning.places_as_fxc)
        placed->offset = offset_for_doubles(placed->offset, placed->layout);
    if (member->alignment)
        placed->offset = round_up_u32(placed->offset, member->alignment);
    uint32_t end =
        checked_size(packer->cache, (uint64_t)placed->offset + placed->layout->size, member->loc);
    bool is_as_fxc = follows_fxc_in_cbuffer(packer);
    if (placed->layout->size > 0 || !is_as_fxc) {
        packer->layout->size = max_u32(packer->layout->size, end);
        packer->layout->last_precision =
            precision_of(packer->cache->module, member, placed->layout);
    }
    // In model 5.1 fxc goes on from the last member with a register, and not from the highest.
    bool goes_back = is_as_fxc && is_fxc_model_5_1(packer->cache->module);
    packer->end = is_pinned(member) && !goes_back ? max_u32(packer->end, end) : end;
    packer->layout->ends_register =
        is_as_fxc && (placed->layout->size == 0 || placed->layout->ends_register);
    if (is_as_fxc && (member->ends_register || placed->layout->ends_register))
        packer->end = round_up_u32(packer->end, LAYOUT_REGISTER_SIZE);
}

static bool goes_first(const IrMember *member)
{
    return is_pinned(member) || member->placement == IR_PLACED_EARLY;
}

// In model 5.1 one member with a register makes fxc mix the precisions of them all.
static LayoutRule rule_for_members(const IrModule *module, const IrCompoundType *type,
                                   LayoutRule rule)
{
    for (uint32_t i = 0; rule == LAYOUT_D3D_CBUFFER && i < type->count; i++) {
        if (is_pinned(&type->members[i]) && is_fxc_model_5_1(module))
            return LAYOUT_D3D_PINNED;
    }
    return rule;
}

// Members with packoffset or a register go first, and the others follow the last of them.
static void lay_out_struct(LayoutCache *cache, Layout *layout, const IrCompoundType *type,
                           LayoutRule rule, bool is_block)
{
    LayoutMember *members = ARENA_ARRAY(cache->module->env->arena, LayoutMember, type->count);
    rule = rule_for_members(cache->module, type, rule);
    StructPacker packer = {.cache = cache, .rule = rule, .layout = layout, .is_block = is_block};
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < type->count; i++) {
        const IrMember *member = &type->members[i];
        LayoutRule inner =
            rule == LAYOUT_D3D_CBUFFER && is_pinned(member) ? LAYOUT_D3D_PINNED : rule;
        const Layout *part = layout_cached(cache, member->type, inner, member->row_major);
        members[i] = (LayoutMember){member->offset, part};
        alignment = max_u32(alignment, part->alignment);
        if (goes_first(member))
            place_member(&packer, member, &members[i]);
    }
    for (uint32_t i = 0; i < type->count; i++) {
        if (!goes_first(&type->members[i]))
            place_member(&packer, &type->members[i], &members[i]);
    }
    layout->members = members;
    layout->alignment = aggregate_alignment(alignment, rule);
    if (!rule_traits[rule].leaves_tails)
        layout->size = round_up_u32(layout->size, layout->alignment);
}

const Layout *layout_cached(LayoutCache *cache, IrType type, LayoutRule rule, bool row_major)
{
    Arena *arena = cache->module->env->arena;
    IrTypeKind kind = ir_type_kind(cache->module, type);
    row_major = row_major && (kind == IR_TYPE_MATRIX || kind == IR_TYPE_ARRAY);
    uint64_t key = map_pair_key(type, (uint32_t)rule * 2 + row_major);
    Layout *layout = map_get_pointer(&cache->layouts, key);
    if (layout)
        return layout;

    layout = ARENA_NEW(arena, Layout);
    *layout = (Layout){.type = type, .alignment = 1};
    if (kind == IR_TYPE_SCALAR || kind == IR_TYPE_VECTOR) {
        lay_out_vector(cache, layout, rule);
    } else if (kind == IR_TYPE_MATRIX) {
        lay_out_matrix(cache, layout, rule, row_major);
    } else if (kind == IR_TYPE_STRUCT) {
        lay_out_struct(cache, layout, ir_compound(cache->module, type), rule, false);
    } else if (kind == IR_TYPE_ARRAY) {
        const IrCompoundType *array = ir_compound(cache->module, type);
        const Layout *element = layout_cached(cache, array->element, rule, row_major);
        lay_out_array(cache, layout, element, array->count, rule);
    } else if (kind == IR_TYPE_SPIRV) {
        layout->size = ir_compound(cache->module, type)->spirv_size;
        layout->alignment = max_u32(ir_compound(cache->module, type)->spirv_alignment, 1);
    }
    map_put_pointer(arena, &cache->layouts, key, layout);
    return layout;
}

const Layout *layout_of_type(const IrModule *module, IrType type, LayoutRule rule, bool row_major)
{
    LayoutCache cache = {.module = module};
    return layout_cached(&cache, type, rule, row_major);
}

const Layout *layout_of_block(LayoutCache *cache, IrType members, LayoutRule rule)
{
    Layout *layout = ARENA_NEW(cache->module->env->arena, Layout);
    *layout = (Layout){.type = members, .alignment = 1};
    lay_out_struct(cache, layout, ir_compound(cache->module, members), rule, true);
    return layout;
}

const Layout *layout_of_elements(LayoutCache *cache, IrType element, LayoutRule rule,
                                 bool row_major)
{
    Layout *layout = ARENA_NEW(cache->module->env->arena, Layout);
    lay_out_array(cache, layout, layout_cached(cache, element, rule, row_major), 0, rule);
    return layout;
}

SortItems layout_members_in_order(const IrModule *module, const Layout *layout, Arena *arena)
{
    SortItems order = {0};
    for (uint32_t i = 0; i < ir_part_count(module, layout->type); i++) {
        if (layout->members[i].offset != LAYOUT_UNPLACED)
            VEC_PUSH(arena, &order, (SortItem){layout->members[i].offset, i});
    }
    sort_items(&order);
    return order;
}

// Where the parts of a value lie in memory: a tree of offsets and strides that mirrors its type.
#ifndef REFRACT_LAYOUT_LAYOUT_H
#define REFRACT_LAYOUT_LAYOUT_H

#include "ir/ir.h"
#include "layout/sort.h"

typedef enum LayoutRule {
    LAYOUT_D3D_CBUFFER,
    LAYOUT_D3D_PINNED, // The same where the source places a member: no precision is set apart.
    LAYOUT_D3D_STRUCTURED,
    LAYOUT_D3D9_REGISTERS, // Every scalar, vector, row or column has a register to itself.
    LAYOUT_STD140,
    LAYOUT_STD430,
    // A vector is aligned only as its scalar is, unless it would then straddle 16 bytes.
    LAYOUT_RELAXED_STD140,
    LAYOUT_RELAXED_STD430,
    LAYOUT_SCALAR,
} LayoutRule;

enum {
    LAYOUT_REGISTER_SIZE = 16
};

// Of a member of $Globals below model 4 that no code reads, and that so has no register.
#define LAYOUT_UNPLACED UINT32_MAX

typedef struct Layout Layout;

typedef struct LayoutMember {
    uint32_t offset;
    const Layout *layout;
} LayoutMember;

// All figures are bytes. A boolean takes four.
struct Layout {
    IrType type;
    // Up to the end of the last part. Under Direct3D's cbuffer rule it has no padding at the end,
    // so what follows may lie within the last stride of an array or a matrix.
    uint32_t size;
    uint32_t alignment;
    // From one component, row or element to the next. The rows of a column-major matrix are one
    // scalar apart, and their components one column.
    uint32_t stride;
    const Layout *element;       // The component, row or element.
    const LayoutMember *members; // Of a struct, in order of declaration, which offsets need not be.
    // Of a matrix, or of the matrices of an array: from row to row, or from column to column.
    uint32_t matrix_stride;
    bool row_major;
    uint8_t last_precision; // Of a struct or an array of them: that of the member that ends it.
    bool ends_register;     // For fxc: its last member is empty, and has begun the next register.
};

// Shares the trees of equal types. Start with `LayoutCache cache = {.module = module}`.
typedef struct LayoutCache {
    const IrModule *module;
    Map layouts;
} LayoutCache;

// `row_major` is for a matrix or an array of them; members say it themselves. Members may overlap
// if the source places them so. The tree lives as long as the module.
const Layout *layout_cached(LayoutCache *cache, IrType type, LayoutRule rule, bool row_major);
const Layout *layout_of_type(const IrModule *module, IrType type, LayoutRule rule, bool row_major);

// The struct of a `cbuffer` or of $Globals, whose members the source sees as variables.
const Layout *layout_of_block(LayoutCache *cache, IrType members, LayoutRule rule);

// An array of `element` without a bound. Its `type` is IR_VOID.
const Layout *layout_of_elements(LayoutCache *cache, IrType element, LayoutRule rule,
                                 bool row_major);

// `packing` is not IR_PACKING_OF_TARGET.
static inline LayoutRule layout_rule_of_packing(IrPacking packing)
{
    if (packing == IR_PACKING_SCALAR)
        return LAYOUT_SCALAR;
    return packing == IR_PACKING_STD140 ? LAYOUT_STD140 : LAYOUT_STD430;
}

static inline uint32_t layout_register_count(uint32_t size)
{
    return round_up_u32(size, LAYOUT_REGISTER_SIZE) / LAYOUT_REGISTER_SIZE;
}

// The members of a struct that have a place: each one's offset and index, by rising offset.
SortItems layout_members_in_order(const IrModule *module, const Layout *layout, Arena *arena);

// Whether it is a scalar, a vector, or a matrix that is stored as one vector.
bool layout_is_one_vector(const Layout *layout);

static inline LayoutMember layout_part(const Layout *layout, uint32_t index)
{
    if (layout->members)
        return layout->members[index];
    return (LayoutMember){index * layout->stride, layout->element};
}

#endif

// Interface blocks: uniform, buffer, in and out, buffer references, and gl_PerVertex again.
#include <string.h>

#include "front/glsl/spirv.h"
#include "front/irgen/constant.h"

enum {
    DEFAULT_ADDRESS_ALIGNMENT = 16
};

typedef struct Block {
    Qualifiers *qualifiers;
    uint64_t storage;
    Token name;
    AstType *type;
    bool is_in_group; // A shared block, which is treated as a buffer.
} Block;

static Variable *member_at(const AstType *block, uint32_t index)
{
    return glsl_variable_of(block->record->fields.items[index]);
}

void glsl_declare_reference(Parser *p, Token name)
{
    const GlslSymbol *symbol = p->names[name.atom].symbol;
    if (symbol && symbol->type && glsl_referent(&p->shader, symbol->type))
        return;
    const AstType *type = ast_type_new_enum(p->unit, name.atom, AST_UINT64, true);
    map_put_pointer(p->arena, &p->shader.referents, type->id,
                    glsl_new_struct(p, name.atom, name.loc, STRUCT_BLOCK));
    glsl_declare(p, name.atom, name.loc)->type = type;
}

// What one reference demands then holds for all of its type.
uint64_t glsl_qualify_reference(Parser *p, const Qualifiers *qualifiers, const AstType *type)
{
    const AstType *block = glsl_referent(&p->shader, ast_type_innermost(type));
    if (block && (qualifiers->words & COHERENT_WORDS))
        block->record->address_alignment |= IR_ADDRESS_VOLATILE;
    return block ? MEMORY_WORDS : 0;
}

// A member of a uniform or buffer block takes on the block's qualifiers.
static void settle_member(Parser *p, const Block *block, Variable *member, bool is_last)
{
    bool is_buffer = block->storage == WORD(BUFFER);
    glsl_allow(p, member->qualifiers, block->storage | VALUE_WORDS | MEMORY_WORDS, ON_MEMBER,
               "this member");
    Qualifiers *own = arena_copy(p->arena, member->qualifiers, sizeof(Qualifiers));
    member->qualifiers = own;
    own->words |= block->qualifiers->words & (STORAGE_WORDS | MEMORY_WORDS);
    if (has_layout(block->qualifiers, SLOT_SHADER_RECORD))
        own->words |= WORD(READONLY);
    glsl_inherit_layout(own, block->qualifiers, SLOT_ROW_MAJOR);
    glsl_inherit_layout(own, block->qualifiers, SLOT_ALIGN);

    if (member->ast.type->has_objects) {
        diag_error(p->env, member->ast.loc, DIAG_TYPE, "a block cannot hold a '%s'",
                   glsl_spell(p, member->ast.type));
        glsl_poison_variable(p, member);
    }
    if (own->values[SLOT_ROW_MAJOR])
        member->ast.type = glsl_with_row_major(p, member->ast.type);
    if (has_layout(own, SLOT_OFFSET))
        glsl_add_attribute(p, member, AST_ATTRIBUTE_VK_OFFSET, own->values[SLOT_OFFSET], 0);
    if (has_layout(own, SLOT_ALIGN))
        glsl_decorations(p, member)->alignment = own->values[SLOT_ALIGN];
    if (is_buffer && (own->words & MEMORY_WORDS))
        glsl_decorations(p, member)->access = glsl_promised_access(own->words);
    if (ast_type_is_unsized(member->ast.type) && !(is_buffer && is_last && !block->is_in_group))
        glsl_size_implicitly(p, member);
}

static bool has_offsets(const AstType *block)
{
    for (uint32_t i = 0; i < block->record->fields.count; i++) {
        if (has_layout(member_at(block, i)->qualifiers, SLOT_OFFSET))
            return true;
    }
    return false;
}

static void check_offsets(Parser *p, const AstType *block)
{
    const Layout *layout = irgen_early_layout(p->unit, block);
    uint32_t end_of_earlier = 0;
    for (uint32_t i = 0; i < block->record->fields.count; i++) {
        const Variable *member = member_at(block, i);
        if (i > 0) {
            LayoutMember last = layout->members[i - 1];
            end_of_earlier = max_u32(end_of_earlier, last.offset + last.layout->size);
        }
        if (!has_layout(member->qualifiers, SLOT_OFFSET))
            continue;
        uint32_t offset = member->qualifiers->values[SLOT_OFFSET];
        const char *name = text_of(p, member->ast.name);
        const Layout *own = layout->members[i].layout;
        if (offset % own->alignment != 0)
            diag_error(p->env, member->ast.loc, DIAG_PACKOFFSET,
                       "the offset of '%s' must be a multiple of %u", name, own->alignment);
        for (uint32_t j = 0; j < i && offset < end_of_earlier; j++) {
            LayoutMember other = layout->members[j];
            if (offset < other.offset + other.layout->size &&
                other.offset < offset + max_u32(own->size, 1)) {
                diag_error(p->env, member->ast.loc, DIAG_PACKOFFSET, "'%s' overlaps '%s'", name,
                           text_of(p, member_at(block, j)->ast.name));
                break;
            }
        }
    }
}

static bool any_member_has(const AstType *block, uint64_t words, bool is_present)
{
    for (uint32_t i = 0; i < block->record->fields.count; i++) {
        if (has_word(member_at(block, i), words) == is_present)
            return true;
    }
    return false;
}

static void complete_buffer(Parser *p, const Block *block)
{
    Qualifiers *qualifiers = block->qualifiers;
    bool is_buffer = block->storage == WORD(BUFFER);
    bool is_pushed = has_layout(qualifiers, SLOT_PUSH_CONSTANT);
    glsl_allow(p, qualifiers, block->storage | MEMORY_WORDS, ON_BLOCK, "this block");
    if (is_buffer
            ? is_pushed
            : has_layout(qualifiers, SLOT_REFERENCE) || has_layout(qualifiers, SLOT_SHADER_RECORD))
        diag_error(p->env, block->name.loc, DIAG_MODIFIER, "this layout needs '%s'",
                   is_buffer ? "uniform" : "buffer");
    if (is_pushed && (p->has_push_constants || has_layout(qualifiers, SLOT_BINDING) ||
                      has_layout(qualifiers, SLOT_SET)))
        diag_error(p->env, block->name.loc, DIAG_BINDING,
                   "a shader has one block of push constants, without a binding or set");
    p->has_push_constants |= is_pushed;

    const Qualifiers *defaults = is_buffer ? &p->buffer_defaults : &p->uniform_defaults;
    if (!block->is_in_group)
        glsl_inherit_layout(qualifiers, defaults, SLOT_ROW_MAJOR);
    if (!is_pushed && !block->is_in_group)
        glsl_inherit_layout(qualifiers, defaults, SLOT_PACKING);
    AstStruct *record = block->type->record;
    record->packing = (uint8_t)qualifiers->values[SLOT_PACKING];
    if (record->packing == IR_PACKING_STD430 && !is_buffer && !is_pushed)
        glsl_need(p, FEATURE_SCALAR_LAYOUT, block->name.loc, "std430 on a uniform block");
    if (record->packing == IR_PACKING_OF_TARGET)
        record->packing = is_buffer || is_pushed ? IR_PACKING_STD430 : IR_PACKING_STD140;
    record->address_alignment |= has_layout(qualifiers, SLOT_ADDRESS_ALIGN)
                                     ? qualifiers->values[SLOT_ADDRESS_ALIGN]
                                     : DEFAULT_ADDRESS_ALIGNMENT;
    for (uint32_t i = 0; i < record->fields.count; i++)
        settle_member(p, block, member_at(block->type, i), i + 1 == record->fields.count);
    if (any_member_has(block->type, COHERENT_WORDS, true))
        record->address_alignment |= IR_ADDRESS_VOLATILE;
    glsl_complete_struct(p, block->type);
    if (has_offsets(block->type) && !glsl_struct_info(block->type)->has_poison)
        check_offsets(p, block->type);
}

// What is 'readonly' for this shader may still be written by others while it runs. Only Vulkan lets
// them write, through another binding, what is merely coherent.
static bool may_change(const Parser *p, const Block *block)
{
    bool is_vulkan = target_has(p->env->options, TARGET_IS_VULKAN);
    return any_member_has(block->type, WORD(READONLY), false) ||
           any_member_has(block->type, is_vulkan ? COHERENT_WORDS : WORD(VOLATILE), true);
}

static const AstType *instance_type(Parser *p, const Block *block)
{
    if (!(block->storage & (WORD(UNIFORM) | WORD(BUFFER))))
        return block->type;
    AstObject object = {.kind = AST_OBJECT_CONSTANT_BUFFER};
    if (block->storage == WORD(BUFFER) && !has_layout(block->qualifiers, SLOT_SHADER_RECORD))
        object = (AstObject){.kind = AST_OBJECT_STORAGE_BLOCK, .is_writable = may_change(p, block)};
    return ast_type_object(p->unit, object, block->type, 0);
}

static void declare_instance(Parser *p, const Block *block, Variable *instance)
{
    if (!(block->storage & (WORD(UNIFORM) | WORD(BUFFER)))) {
        glsl_declare_global(p, instance);
        return;
    }
    if (has_layout(block->qualifiers, SLOT_PUSH_CONSTANT) &&
        target_has(p->env->options, TARGET_IS_VULKAN))
        glsl_add_attribute(p, instance, AST_ATTRIBUTE_VK_PUSH_CONSTANT, 0, 0);
    if (has_layout(block->qualifiers, SLOT_SHADER_RECORD))
        glsl_add_attribute(p, instance, AST_ATTRIBUTE_VK_SHADER_RECORD_EXT, 0, 0);
    glsl_bind_resource(p, instance);
}

static void parse_instance(Parser *p, const Block *block)
{
    bool is_named = !at(p, TOKEN_SEMICOLON);
    Token name = is_named ? glsl_expect_name(p) : block->name;
    bool is_resource = block->storage & (WORD(UNIFORM) | WORD(BUFFER));
    const AstVariable *length = is_resource ? glsl_allow_resizing(p) : NULL;
    const AstType *type = glsl_parse_dimensions(p, instance_type(p, block));
    Variable *instance = glsl_new_variable(p, name, type, AST_STORAGE_STATIC, block->qualifiers);
    instance->is_block = true;
    instance->is_in_group = block->is_in_group;
    if (block->is_in_group && type->kind == AST_TYPE_ARRAY)
        diag_error(p->env, name.loc, DIAG_UNSUPPORTED,
                   "an array of shared blocks is not supported");
    if (length)
        glsl_decorations(p, instance)->length = length;
    if (!instance->is_poisoned)
        declare_instance(p, block, instance);
    if (ast_type_is_unsized(instance->ast.type))
        glsl_size_implicitly(p, instance);
    if (is_named)
        glsl_declare(p, name.atom, name.loc)->variable = instance;
    for (uint32_t i = 0; !is_named && i < block->type->record->fields.count; i++) {
        Variable *member = member_at(block->type, i);
        GlslSymbol *symbol = glsl_declare(p, member->ast.name, member->ast.loc);
        symbol->variable = instance;
        symbol->member = member;
    }
}

static Variable *builtin_member(Parser *p, const Variable *instance, const Variable *member)
{
    if (!instance)
        return glsl_builtin_variable(
            p, (Token){.kind = TOKEN_IDENTIFIER, .atom = member->ast.name, .loc = member->ast.loc});
    const AstType *block = ast_type_innermost(instance->ast.type);
    for (uint32_t i = 0; block->record && i < block->record->fields.count; i++) {
        if (member_at(block, i)->ast.name == member->ast.name)
            return member_at(block, i);
    }
    return NULL;
}

// The members of a built-in block stand alone, so each must say what the block does.
static void inherit_from_block(Parser *p, const Block *block, Variable *member)
{
    glsl_add_words(p, member, block->qualifiers->words & (WORD(PRECISE) | WORD(INVARIANT)));
    Qualifiers *own = (Qualifiers *)member->qualifiers;
    own->loc = own->loc ? own->loc : block->qualifiers->loc;
    glsl_inherit_layout(own, block->qualifiers, SLOT_STREAM);
    if (block->storage == WORD(OUT))
        glsl_inherit_layout(own, &p->shader.stage_output, SLOT_STREAM);
}

static void redeclare_builtin_block(Parser *p, const Block *block)
{
    Variable *instance = NULL;
    if (!at(p, TOKEN_SEMICOLON)) {
        Token name = glsl_expect_name(p);
        instance = glsl_builtin_variable(p, name);
        glsl_parse_dimensions(p, block->type);
        if (!instance || !has_word(instance, block->storage)) {
            diag_error(p->env, name.loc, DIAG_REDEFINITION, "this stage has no such block as '%s'",
                       text_of(p, name.atom));
            return;
        }
    }
    glsl_allow(p, block->qualifiers, block->storage | VALUE_WORDS | VARYING_WORDS,
               block->storage == WORD(OUT) ? ON_OUTPUT : 0, "a built-in block");
    if (p->shader.has_feedback && block->storage == WORD(OUT))
        glsl_place_feedback_members(p, block->qualifiers, block->type->record);
    for (uint32_t i = 0; i < block->type->record->fields.count; i++) {
        Variable *member = member_at(block->type, i);
        inherit_from_block(p, block, member);
        Variable *builtin = builtin_member(p, instance, member);
        if (!builtin || (!instance && !has_word(builtin, block->storage)))
            diag_error(p->env, member->ast.loc, DIAG_MEMBER, "'%s' has no member '%s' here",
                       text_of(p, block->name.atom), text_of(p, member->ast.name));
        else
            glsl_redeclare_builtin(p, builtin, member);
    }
}

static void complete_varying_block(Parser *p, const Block *block)
{
    for (uint32_t i = 0; i < block->type->record->fields.count; i++) {
        if (ast_type_is_unsized(member_at(block->type, i)->ast.type))
            glsl_size_implicitly(p, member_at(block->type, i));
    }
    glsl_complete_struct(p, block->type);
}

// Each kind of interface has its own names of blocks, which nothing else may have.
static void declare_block_name(Parser *p, const Block *block)
{
    uint64_t key = block->storage << ATOM_BITS | block->name.atom;
    const GlslSymbol *symbol = p->names[block->name.atom].symbol;
    if (map_get(&p->block_names, key) || !symbol || symbol->variable || symbol->type ||
        symbol->overloads)
        glsl_declare(p, block->name.atom, block->name.loc);
    map_put(p->arena, &p->block_names, key, true);
}

static AstType *referent_to_define(Parser *p, Token name)
{
    glsl_declare_reference(p, name);
    AstType *type = (AstType *)glsl_referent(&p->shader, p->names[name.atom].symbol->type);
    if (!type->record->is_complete)
        return type;
    diag_error(p->env, name.loc, DIAG_REDEFINITION, "redefinition of '%s'", text_of(p, name.atom));
    return glsl_new_struct(p, name.atom, name.loc, STRUCT_BLOCK);
}

// Shared blocks overlap, so they need a layout. Where the target has none for shared memory, one
// block is a plain struct. Returns whether it became a buffer.
static bool begin_shared_block(Parser *p, Block *block)
{
    SourceLoc loc = block->name.loc;
    glsl_need(p, FEATURE_SHARED_BLOCKS, loc, "a shared block");
    if (p->has_shared_block)
        glsl_need_spirv(p, loc, "a second shared block");
    p->has_shared_block = true;
    glsl_check_shared_kinds(p, loc);
    if (!target_has(p->env->options, TARGET_HAS_INLINE_SPIRV) || !in_stages(p, GROUPS))
        return false;
    glsl_allow(p, block->qualifiers, WORD(SHARED), ON_DEFAULTS, "a shared block");
    block->is_in_group = true;
    block->qualifiers->words = WORD(BUFFER) | WORD(LAYOUT);
    block->storage = WORD(BUFFER);
    return true;
}

void glsl_parse_interface_block(Parser *p, const Qualifiers *qualifiers)
{
    Block block = {
        .qualifiers = arena_copy(p->arena, qualifiers, sizeof(*qualifiers)),
        .storage = qualifiers->words & STORAGE_WORDS,
        .name = advance(p),
    };
    const char *name = text_of(p, block.name.atom);
    bool is_buffer = block.storage == WORD(UNIFORM) || block.storage == WORD(BUFFER);
    bool is_reference = has_layout(qualifiers, SLOT_REFERENCE);
    if (block.storage == WORD(IN) || block.storage == WORD(OUT)) {
        glsl_need(p, FEATURE_IO_BLOCKS, block.name.loc, "a block of inputs or outputs");
    } else if (block.storage == WORD(SHARED) && !is_reference) {
        is_buffer = begin_shared_block(p, &block);
    } else if (!is_buffer &&
               (!(block.storage & (PAYLOAD_WORDS | WORD(SPIRV_STORAGE))) || is_reference)) {
        diag_error(p->env, block.name.loc, DIAG_MODIFIER,
                   "a block must be 'uniform', 'buffer', 'in' or 'out'");
        glsl_give_up(p);
        return;
    }
    block.type = is_reference ? referent_to_define(p, block.name)
                              : glsl_new_struct(p, block.name.atom, block.name.loc, STRUCT_BLOCK);
    advance(p);
    glsl_parse_members(p, block.type);
    if (p->is_lost)
        return;
    ast_add_definition(p->unit,
                       (AstDefinition){AST_DEFINES_BUFFER, block.name.atom, block.name.loc,
                                       range_from(p, p->declaration_start), block.type, 0});

    if (!is_buffer &&
        (strcmp(name, "gl_PerVertex") == 0 || strcmp(name, "gl_MeshPerVertexEXT") == 0 ||
         strcmp(name, "gl_MeshPerPrimitiveEXT") == 0)) {
        redeclare_builtin_block(p, &block);
    } else {
        (is_buffer ? complete_buffer : complete_varying_block)(p, &block);
        if (!is_reference)
            declare_block_name(p, &block);
        if (!is_reference || !at(p, TOKEN_SEMICOLON))
            parse_instance(p, &block);
    }
    glsl_expect(p, TOKEN_SEMICOLON);
}

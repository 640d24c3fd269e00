// The variables and constants whose names begin with gl_. Each is made when it is first named.
#include <string.h>

#include "front/glsl/spirv.h"

enum {
    VERTEX_MEMBERS = 4,
    PRIMITIVE_MEMBERS = 5,
};

static const BuiltinVariable variables[] = {
#define VARYING(id) IR_SV_##id, FROM_VARYING, false, 0
#define ARRAY(id, length) IR_SV_##id, FROM_VARYING, true, length
#define ADJUSTED(id) IR_SV_##id, FROM_ADJUSTED, false, 0
#define READ(id) IR_SV_##id, FROM_READ, false, 0
#define LANES(id) OP_##id, FROM_LANES, false, 0
#define SPIRV(code) code, FROM_SPIRV, false, 0
#define SPIRV_ARRAY(code, length) code, FROM_SPIRV, true, length
#define BLOCK(id) BLOCK_##id, FROM_BLOCK, true, AST_UNSIZED
#define VARIABLE(name, type, read_by, written_by, source, feature)                                 \
    {"gl_" #name, type, read_by, written_by, source, FEATURE_##feature},
#include "front/glsl/variables.def"
#undef VARIABLE
};

static const struct {
    char name[48];
    uint8_t scalar;
    uint8_t feature;
    int32_t value;
} constants[] = {
#define CONSTANT(name, scalar, value, feature)                                                     \
    {"gl_" #name, AST_##scalar, FEATURE_##feature, value},
#include "front/glsl/constants.def"
#undef CONSTANT
};

const char *glsl_builtin_variable_name(uint32_t index)
{
    return index < COUNT_OF(variables) ? variables[index].name : NULL;
}

const BuiltinVariable *glsl_usable_variable(const Parser *p, uint32_t index)
{
    const BuiltinVariable *row = &variables[index];
    return has_feature(p, row->feature) && in_stages(p, row->read_by | row->written_by) ? row
                                                                                        : NULL;
}

static const Qualifiers *qualifiers_with(Parser *p, uint64_t words)
{
    return arena_copy(p->arena, &(Qualifiers){.words = words}, sizeof(Qualifiers));
}

static Variable *new_constant(Parser *p, Token name, AstExpr *value)
{
    Variable *constant = glsl_new_variable(p, name, value->type, AST_STORAGE_STATIC,
                                           qualifiers_with(p, WORD(CONST)));
    constant->ast.initializer = value;
    constant->constant_flags = value->flags;
    glsl_add_global(p, constant);
    return constant;
}

Variable *glsl_group_size_constant(Parser *p, uint32_t axis)
{
    const Qualifiers *layout = &p->shader.stage_input;
    if (!p->shader.group_size_constants[axis]) {
        Token name = {.atom = atom_from_text(p->env, "gl_WorkGroupSize"), .loc = layout->loc};
        AstExpr *size =
            glsl_literal(p, AST_UINT, max_u32(layout->values[SLOT_SIZE_X + axis], 1), name.loc);
        p->shader.group_size_constants[axis] = new_constant(p, name, size);
        if (has_layout(layout, SLOT_SIZE_ID_X + axis))
            glsl_make_specialization_constant(p, p->shader.group_size_constants[axis],
                                              layout->values[SLOT_SIZE_ID_X + axis]);
    }
    return p->shader.group_size_constants[axis];
}

static Variable *group_size(Parser *p, Token name)
{
    if (!p->shader.stage_input.loc)
        diag_error(p->env, name.loc, DIAG_UNDECLARED,
                   "'gl_WorkGroupSize' needs the local size declared before it");
    AstExpr *sizes[GROUP_DIMENSIONS];
    for (uint32_t i = 0; i < GROUP_DIMENSIONS; i++)
        sizes[i] = glsl_variable_expr(p, glsl_group_size_constant(p, i), name.loc);
    const AstType *type = ast_type_vector(p->unit, AST_UINT, GROUP_DIMENSIONS);
    return new_constant(p, name,
                        glsl_list_node(p, EXPR_CONSTRUCT, name.loc, type, sizes, GROUP_DIMENSIONS));
}

static Variable *limit_of_groups(Parser *p, Token name, const int32_t *limits)
{
    AstExpr *parts[GROUP_DIMENSIONS];
    for (uint32_t i = 0; i < GROUP_DIMENSIONS; i++)
        parts[i] = glsl_literal(p, AST_INT, limits[i], name.loc);
    const AstType *type = ast_type_vector(p->unit, AST_INT, GROUP_DIMENSIONS);
    return new_constant(p, name,
                        glsl_list_node(p, EXPR_CONSTRUCT, name.loc, type, parts, GROUP_DIMENSIONS));
}

static Variable *new_builtin(Parser *p, const BuiltinVariable *row, SourceLoc loc,
                             AstStorage storage, uint64_t words);

static const AstType *block_type(Parser *p, BuiltinBlock block, SourceLoc loc)
{
    bool is_vertex = block == BLOCK_VERTICES;
    Atom name = atom_from_text(p->env, is_vertex ? "gl_PerVertex" : "gl_MeshPerPrimitiveEXT");
    AstType *type = glsl_new_struct(p, name, loc, STRUCT_BLOCK);
    const BuiltinVariable *first = is_vertex ? variables : variables + VERTEX_MEMBERS;
    const BuiltinVariable *end = first + (is_vertex ? VERTEX_MEMBERS : PRIMITIVE_MEMBERS);
    for (const BuiltinVariable *row = first; row < variables + COUNT_OF(variables); row++) {
        bool is_vendors_member = is_vertex && row->source == FROM_SPIRV && row->written_by &&
                                 has_feature(p, row->feature) &&
                                 target_has(p->env->options, TARGET_HAS_INLINE_SPIRV);
        if (row >= end && !is_vendors_member)
            continue;
        Variable *member = new_builtin(p, row, loc, AST_STORAGE_FIELD, 0);
        VEC_PUSH(p->arena, &type->record->fields, &member->ast);
    }
    glsl_complete_struct(p, type);
    return type;
}

static Variable *new_builtin(Parser *p, const BuiltinVariable *row, SourceLoc loc,
                             AstStorage storage, uint64_t words)
{
    const AstType *type = row->source == FROM_BLOCK ? block_type(p, row->value, loc)
                                                    : glsl_find_type(p, row->type, &(Name){0});
    if (row->is_array)
        type = ast_type_array(p->unit, type, row->length);
    Token name = {.atom = atom_from_text(p->env, row->name), .loc = loc};
    Variable *variable = glsl_new_variable(p, name, type, storage,
                                           words ? qualifiers_with(p, words) : &glsl_no_qualifiers);
    variable->builtin = row;
    if (row->source == FROM_SPIRV)
        glsl_make_raw_builtin(p, variable, row->value);
    if (ast_type_is_unsized(type))
        glsl_size_implicitly(p, variable);
    return variable;
}

static Variable *declare_builtin(Parser *p, const BuiltinVariable *row, SourceLoc loc)
{
    bool is_varying = row->source == FROM_VARYING;
    bool is_block = row->source == FROM_BLOCK;
    bool is_indices = is_varying && row->value == IR_SV_PRIMITIVE_INDICES;
    uint64_t words = in_stages(p, row->written_by) ? WORD(OUT) : WORD(IN);
    if (is_varying && (row->value == IR_SV_TESS_FACTOR || row->value == IR_SV_INSIDE_TESS_FACTOR))
        words |= WORD(PATCH);
    if (is_indices || (is_block && row->value == BLOCK_PRIMITIVES))
        words |= WORD(PER_PRIMITIVE);
    if (row->source == FROM_ADJUSTED && row->value == IR_SV_BARYCENTRICS)
        words |= WORD(NOPERSPECTIVE);
    Variable *variable = new_builtin(p, row, loc, AST_STORAGE_INTERFACE, words);
    variable->is_arrayed = is_block || is_indices;
    glsl_size_arrayed(p, variable);
    VEC_PUSH(p->arena, &p->shader.interface, variable);
    return variable;
}

static Variable *find_builtin(Parser *p, Token name, const char *text)
{
    for (const BuiltinVariable *row = variables; row < variables + COUNT_OF(variables); row++) {
        if (in_stages(p, row->read_by | row->written_by) && strcmp(row->name, text) == 0) {
            glsl_need(p, row->feature, name.loc, text);
            return declare_builtin(p, row, name.loc);
        }
    }
    for (uint32_t i = 0; i < COUNT_OF(constants); i++) {
        if (strcmp(constants[i].name, text) == 0) {
            glsl_need(p, constants[i].feature, name.loc, text);
            return new_constant(p, name,
                                glsl_literal(p, constants[i].scalar, constants[i].value, name.loc));
        }
    }
    int stem = (int)(strlen(text) - strlen("NV"));
    if (has_feature(p, FEATURE_RAYS_NV) && in_stages(p, RAY_STAGES) &&
        strcmp(text + stem, "NV") == 0)
        return find_builtin(p, name, arena_format(p->arena, "%.*sEXT", stem, text));
    if (strcmp(text, "gl_MaxComputeWorkGroupCount") == 0)
        return limit_of_groups(p, name, (const int32_t[]){65535, 65535, 65535});
    if (strcmp(text, "gl_MaxComputeWorkGroupSize") == 0)
        return limit_of_groups(p, name, (const int32_t[]){1024, 1024, 64});
    return in_stages(p, GROUPS) && strcmp(text, "gl_WorkGroupSize") == 0 ? group_size(p, name)
                                                                         : NULL;
}

Variable *glsl_builtin_variable(Parser *p, Token name)
{
    Name *known = &p->names[name.atom];
    const char *text = text_of(p, name.atom);
    if (!known->builtin && strncmp(text, "gl_", strlen("gl_")) == 0)
        known->builtin = find_builtin(p, name, text);
    return known->builtin;
}

void glsl_redeclare_builtin(Parser *p, Variable *builtin, const Variable *declared)
{
    const AstType *type = declared->ast.type;
    const AstType *old = builtin->ast.type;
    const char *name = text_of(p, builtin->ast.name);
    bool is_resized = old->kind == AST_TYPE_ARRAY && type->element == old->element &&
                      (ast_type_is_unsized(old) || ast_type_is_unsized(type));
    if (declared->is_poisoned)
        return;
    if (!builtin->builtin || (type != old && !is_resized) ||
        (!ast_type_is_unsized(type) && type->count < builtin->used_length)) {
        diag_error(p->env, declared->ast.loc, DIAG_REDEFINITION,
                   "'%s' cannot be declared again with this type", name);
        return;
    }
    if (!ast_type_is_unsized(type))
        builtin->ast.type = type;

    uint32_t places = has_word(builtin, WORD(IN)) ? 0 : ON_OUTPUT;
    if (p->stage == STAGE_PIXEL && builtin->builtin->value == IR_SV_POSITION)
        places = ON_FRAG_COORD;
    else if (builtin->builtin->value == IR_SV_DEPTH)
        places = ON_FRAG_DEPTH;
    uint64_t storage = builtin->ast.storage == AST_STORAGE_FIELD ? WORD(IN) | WORD(OUT)
                                                                 : builtin->qualifiers->words;
    glsl_allow(p, declared->qualifiers, storage | VALUE_WORDS | VARYING_WORDS, places,
               arena_format(p->arena, "'%s'", name));
    Qualifiers *merged = arena_copy(p->arena, declared->qualifiers, sizeof(Qualifiers));
    merged->words |= builtin->qualifiers->words;
    builtin->qualifiers = merged;
    glsl_copy_attributes(p, builtin, merged->spirv);
    builtin->ast.qualifiers |= declared->ast.qualifiers;
}

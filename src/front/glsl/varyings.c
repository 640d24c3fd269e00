// The rules for inputs and outputs, the layout of the stage, and the sizes that follow from it.
#include "front/glsl/spirv.h"

enum {
    FLAT_SCALARS = ((1 << AST_LITERAL_FLOAT) - 1) | 1 << AST_DOUBLE,
    WIDE_SCALARS = 1 << AST_DOUBLE | 1 << AST_INT64 | 1 << AST_UINT64,
    LOCATION_COMPONENTS = 4,
};

static void refuse(Parser *p, const Variable *variable, const char *problem)
{
    diag_error(p->env, variable->ast.loc, DIAG_TYPE, "'%s' %s", text_of(p, variable->ast.name),
               problem);
}

static bool is_per_vertex(const Parser *p, const Variable *variable)
{
    if (has_word(variable, WORD(PATCH)))
        return false;
    if (has_word(variable, WORD(IN)))
        return in_stages(p, TESC | TESE | GEOM) || has_word(variable, WORD(PER_VERTEX));
    return in_stages(p, TESC | MESH);
}

// The vertex shader's inputs and the fragment shader's outputs meet no other shader.
static bool is_outermost(const Parser *p, const Variable *variable)
{
    return in_stages(p, has_word(variable, WORD(IN)) ? VERT : FRAG);
}

static void check_component(Parser *p, const Variable *variable, const AstType *element)
{
    uint32_t size = element->columns * (glsl_holds_scalars(element, WIDE_SCALARS) ? 2u : 1u);
    if (element->kind > AST_TYPE_VECTOR ||
        variable->qualifiers->values[SLOT_COMPONENT] + size > LOCATION_COMPONENTS)
        refuse(p, variable, "does not fit in its location at that component");
}

// `variable` is the varying itself, or a member of the block `outer`.
static void check_value(Parser *p, const Variable *outer, const Variable *variable,
                        const AstType *type)
{
    const AstType *element = ast_type_innermost(type);
    uint64_t words = outer->qualifiers->words | variable->qualifiers->words;
    bool is_input = words & WORD(IN);
    if (glsl_holds_scalars(type, 1 << AST_BOOL) || type->has_objects)
        refuse(p, variable, "holds a type that cannot be an input or an output");
    bool is_interpolated =
        is_input ? p->stage == STAGE_PIXEL : p->stage == STAGE_VERTEX && p->version == 300;
    if (is_interpolated && glsl_holds_scalars(type, FLAT_SCALARS & ~(1 << AST_BOOL)) &&
        !(words & (WORD(FLAT) | WORD(PER_VERTEX) | WORD(PER_PRIMITIVE))))
        refuse(p, variable, "holds integers or doubles, so it must be 'flat'");
    if (has_layout(variable->qualifiers, SLOT_COMPONENT))
        check_component(p, variable, element);
    if (!is_outermost(p, outer))
        return;
    if (is_input && glsl_holds_scalars(type, 1 << AST_DOUBLE))
        glsl_need(p, FEATURE_DOUBLE_ATTRIBUTES, variable->ast.loc, "a vertex input of doubles");
    if (element->record || (is_input && p->is_es && type->kind == AST_TYPE_ARRAY) ||
        (!is_input && (element->kind == AST_TYPE_MATRIX || glsl_holds_scalars(type, WIDE_SCALARS))))
        refuse(p, variable,
               is_input ? "has a type that a vertex shader cannot take"
                        : "has a type that a fragment shader cannot give");
}

static void check_qualifiers(Parser *p, const Variable *outer, const Variable *variable)
{
    bool is_input = has_word(outer, WORD(IN));
    uint64_t words = (is_input ? WORD(IN) : WORD(OUT)) | VALUE_WORDS;
    if (!is_outermost(p, outer))
        words |= WORD_RANGE(SMOOTH, NOPERSPECTIVE) | WORD(CENTROID) | WORD(SAMPLE);
    if (!is_input || (has_feature(p, FEATURE_OLD_NAMES) && !is_outermost(p, outer)))
        words |= WORD(INVARIANT);
    if (in_stages(p, is_input ? TESE : TESC))
        words |= WORD(PATCH);
    if (in_stages(p, is_input ? FRAG : MESH))
        words |= WORD(PER_PRIMITIVE) | (is_input ? WORD(PER_VERTEX) : 0);
    glsl_allow(p, variable->qualifiers, words, is_input ? ON_INPUT : ON_OUTPUT,
               is_input ? "this input" : "this output");
    if (has_layout(variable->qualifiers, SLOT_LOCATION) && !is_outermost(p, outer))
        glsl_need(p, FEATURE_VARYING_LOCATIONS, variable->ast.loc, "a location between stages");
    if (variable->qualifiers->values[SLOT_INDEX] > 1)
        refuse(p, variable, "must have the index 0 or 1");
}

void glsl_declare_varying(Parser *p, Variable *variable)
{
    const AstType *type = variable->ast.type;
    glsl_place_feedback(p, variable);
    if (glsl_is_raw_builtin(variable) && !ast_type_innermost(type)->record) {
        variable->ast.storage = AST_STORAGE_INTERFACE;
        VEC_PUSH(p->arena, &p->shader.interface, variable);
        return;
    }
    if (!in_stages(p, (RASTER_STAGES & ~TASK) & ~(has_word(variable, WORD(IN)) ? MESH : 0)))
        refuse(p, variable, "cannot be an input or an output of this stage");
    check_qualifiers(p, variable, variable);
    if (has_layout(variable->qualifiers, SLOT_COMPONENT) &&
        !has_layout(variable->qualifiers, SLOT_LOCATION))
        refuse(p, variable, "has a component, so it needs a location");
    variable->is_arrayed = is_per_vertex(p, variable);
    if (variable->is_arrayed && type->kind != AST_TYPE_ARRAY) {
        refuse(p, variable, "must be an array, with an element for each vertex");
        glsl_poison_variable(p, variable);
        return;
    }
    if (!variable->is_block)
        check_value(p, variable, variable, variable->is_arrayed ? type->element : type);
    else if (is_outermost(p, variable))
        refuse(p, variable, "cannot be a block in this stage");
    if (has_word(variable, WORD(OUT)) && has_layout(&p->shader.stage_output, SLOT_STREAM)) {
        Qualifiers *own = arena_copy(p->arena, variable->qualifiers, sizeof(Qualifiers));
        glsl_inherit_layout(own, &p->shader.stage_output, SLOT_STREAM);
        variable->qualifiers = own;
    }
    const AstStruct *record = ast_type_innermost(type)->record;
    for (uint32_t i = 0; variable->is_block && i < record->fields.count; i++) {
        const Variable *member = glsl_variable_of(record->fields.items[i]);
        check_qualifiers(p, variable, member);
        check_value(p, variable, member, member->ast.type);
        if (has_layout(member->qualifiers, SLOT_STREAM) &&
            member->qualifiers->values[SLOT_STREAM] != variable->qualifiers->values[SLOT_STREAM])
            refuse(p, member, "must be in the stream of its block");
    }
    variable->ast.storage = AST_STORAGE_INTERFACE;
    VEC_PUSH(p->arena, &p->shader.interface, variable);
    glsl_size_arrayed(p, variable);
}

void glsl_size_arrayed(Parser *p, Variable *variable)
{
    if (!variable->is_arrayed)
        return;
    uint32_t count =
        p->shader.stage_output
            .values[has_word(variable, WORD(PER_PRIMITIVE)) ? SLOT_PRIMITIVES : SLOT_VERTICES];
    if (has_word(variable, WORD(IN)))
        count = glsl_input_vertices(&p->shader);
    const AstType *type = variable->ast.type;
    if (count == 0 || type->count == count)
        return;
    if (!ast_type_is_unsized(type) || variable->used_length > count)
        refuse(p, variable, arena_format(p->arena, "must have %u elements in this stage", count));
    variable->ast.type = ast_type_array(p->unit, type->element, count);
}

static void merge_stage_layout(Parser *p, Qualifiers *stage, const Qualifiers *qualifiers)
{
    stage->loc = qualifiers->loc;
    for (LayoutSlot slot = 0; slot < SLOT_COUNT; slot++) {
        if (!has_layout(qualifiers, slot) || slot == SLOT_FEEDBACK_STRIDE || slot == SLOT_MODE)
            continue;
        if (slot == SLOT_STREAM || slot == SLOT_FEEDBACK_BUFFER)
            stage->rows[slot] = 0;
        glsl_inherit_layout(stage, qualifiers, slot);
        if (stage->values[slot] != qualifiers->values[slot])
            diag_error(p->env, qualifiers->loc, DIAG_MODIFIER,
                       "'%s' contradicts an earlier declaration",
                       glsl_layout_text(qualifiers, slot));
    }
    for (uint32_t i = 0; i < p->shader.interface.count; i++)
        glsl_size_arrayed(p, p->shader.interface.items[i]);
}

void glsl_declare_defaults(Parser *p, const Qualifiers *qualifiers)
{
    uint64_t storage = qualifiers->words & STORAGE_WORDS;
    if (storage == WORD(IN) || storage == WORD(OUT)) {
        bool is_input = storage == WORD(IN);
        glsl_allow(p, qualifiers, storage, is_input ? ON_STAGE_INPUT : ON_STAGE_OUTPUT,
                   is_input ? "the stage's input" : "the stage's output");
        Qualifiers own = *qualifiers;
        glsl_note_feedback(p, &own);
        merge_stage_layout(p, is_input ? &p->shader.stage_input : &p->shader.stage_output, &own);
    } else if (storage == WORD(UNIFORM) || storage == WORD(BUFFER)) {
        glsl_allow(p, qualifiers, storage, ON_DEFAULTS, "the default of blocks");
        Qualifiers *defaults =
            storage == WORD(UNIFORM) ? &p->uniform_defaults : &p->buffer_defaults;
        Qualifiers merged = *qualifiers;
        glsl_inherit_layout(&merged, defaults, SLOT_PACKING);
        glsl_inherit_layout(&merged, defaults, SLOT_ROW_MAJOR);
        *defaults = merged;
    } else if (has_layout(qualifiers, SLOT_PRIMITIVE_CULLING)) {
        glsl_allow(p, qualifiers, 0, ON_NOTHING, "the whole shader");
        merge_stage_layout(p, &p->shader.stage_input, qualifiers);
    } else if (qualifiers->words != WORD(SPIRV_MODE)) {
        diag_error(p->env, qualifiers->loc, DIAG_SYNTAX, "these qualifiers declare nothing");
    }
}

void glsl_size_implicitly(Parser *p, Variable *variable)
{
    if (p->is_es && !variable->is_arrayed && !variable->builtin &&
        !(variable->ast.type->has_objects && has_feature(p, FEATURE_NONUNIFORM)))
        refuse(p, variable, "needs a size in GLSL ES");
    VEC_PUSH(p->arena, &p->implicitly_sized, variable);
}

// An array of resources with a run-time index stays without a bound.
void glsl_settle_sizes(Parser *p)
{
    for (uint32_t i = 0; i < p->implicitly_sized.count; i++) {
        Variable *variable = p->implicitly_sized.items[i];
        if (ast_type_is_unsized(variable->ast.type) && variable->used_length != UINT32_MAX)
            variable->ast.type = ast_type_array(p->unit, variable->ast.type->element,
                                                max_u32(variable->used_length, 1));
    }
}

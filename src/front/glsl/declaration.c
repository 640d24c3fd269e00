// The grammar of declarations: types, structs and lists of variables.
#include <string.h>

#include "front/glsl/spirv.h"

Variable *glsl_new_variable(Parser *p, Token name, const AstType *type, AstStorage storage,
                            const Qualifiers *qualifiers)
{
    Variable *variable = ARENA_NEW(p->arena, Variable);
    uint64_t words = qualifiers->words;
    variable->qualifiers = qualifiers;
    variable->ast = (AstVariable){
        .name = name.atom,
        .loc = name.loc,
        .range = {name.loc, name.loc},
        .qualifiers = (words & WORD(CONST) ? AST_CONST : 0) |
                      (words & (WORD(PRECISE) | WORD(INVARIANT)) ? AST_PRECISE : 0),
        .storage = (uint8_t)storage,
        .type = type,
        .decorations = &ast_no_decorations,
    };
    if (qualifiers->spirv)
        glsl_copy_attributes(p, variable, qualifiers->spirv);
    if (ast_type_is_error(type))
        glsl_poison_variable(p, variable);
    return variable;
}

void glsl_add_words(Parser *p, Variable *variable, uint64_t words)
{
    Qualifiers *own = arena_copy(p->arena, variable->qualifiers, sizeof(Qualifiers));
    own->words |= words;
    variable->qualifiers = own;
    if (words & (WORD(PRECISE) | WORD(INVARIANT)))
        variable->ast.qualifiers |= AST_PRECISE;
}

const AstType *glsl_named_type(Parser *p, Token token)
{
    if (token.kind != TOKEN_IDENTIFIER)
        return NULL;
    const Name *name = &p->names[token.atom];
    if (glsl_keyword(p, token) == KEYWORD_TYPE)
        return name->type;
    return name->symbol ? name->symbol->type : NULL;
}

static bool parse_array_size(Parser *p, uint32_t *count)
{
    *count = AST_UNSIZED;
    if (at(p, TOKEN_RIGHT_BRACKET))
        return true;
    bool is_resizable = p->position == p->resizable_size;
    const AstExpr *size = glsl_parse_conditional(p);
    int64_t value;
    if (!glsl_constant_integer(p, size, "the size of an array", 1, INT32_MAX, &value))
        return false;
    *count = (uint32_t)value;
    if ((size->flags & EXPR_IS_SPECIALIZED) && !is_resizable)
        ast_warning(p->env, size, DIAG_UNSUPPORTED,
                    "specialisation does not resize this array: it always has %u elements", *count);
    return true;
}

const AstType *glsl_parse_dimensions(Parser *p, const AstType *element)
{
    SourceLoc loc = peek(p).loc;
    if (!accept(p, TOKEN_LEFT_BRACKET))
        return element;
    uint32_t count;
    bool is_sound = parse_array_size(p, &count);
    glsl_expect(p, TOKEN_RIGHT_BRACKET);
    glsl_nest(p);
    element = glsl_parse_dimensions(p, element);
    p->nesting--;
    if (element->kind == AST_TYPE_VOID)
        diag_error(p->env, loc, DIAG_TYPE, "an array cannot hold 'void'");
    if (element->kind == AST_TYPE_ARRAY)
        glsl_need(p, FEATURE_ARRAYS_OF_ARRAYS, loc, "an array of arrays");
    if (!is_sound || element->kind == AST_TYPE_VOID)
        return ast_type_error(p->unit);
    return ast_type_array(p->unit, element, count);
}

static const AstType *refuse_type(Parser *p, Token name, const char *problem)
{
    diag_error(p->env, name.loc, DIAG_TYPE, "'%s' %s", text_of(p, name.atom), problem);
    return ast_type_error(p->unit);
}

// Gives the type, or poison.
static const AstType *check_variable_type(Parser *p, const Qualifiers *qualifiers,
                                          const AstType *type, Token name)
{
    if (type->kind == AST_TYPE_VOID)
        return refuse_type(p, name, "cannot be 'void'");
    glsl_check_precision(p, qualifiers, type, name.loc);
    for (const AstType *part = type; part->kind == AST_TYPE_ARRAY; part = part->element) {
        if (ast_type_is_unsized(part->element))
            return refuse_type(p, name, "may leave out only its first size");
    }
    return p->is_lost ? ast_type_error(p->unit) : type;
}

void glsl_poison_variable(Parser *p, Variable *variable)
{
    variable->is_poisoned = true;
    variable->ast.type = ast_type_scalar(p->unit, AST_FLOAT);
}

void glsl_parse_members(Parser *p, AstType *record)
{
    Map names = {0};
    do {
        SourceLoc first = peek(p).loc;
        const Qualifiers *qualifiers = glsl_parse_qualifiers(p);
        if (glsl_keyword(p, peek(p)) == KEYWORD_STRUCT) {
            diag_error(p->env, peek(p).loc, DIAG_SYNTAX,
                       "a struct cannot be defined inside a struct or block");
            glsl_give_up(p);
        }
        const AstType *base = glsl_parse_type(p);
        do {
            Token name = glsl_expect_name(p);
            const AstType *type = glsl_parse_dimensions(p, base);
            type = check_variable_type(p, qualifiers, type, name);
            if (map_get(&names, name.atom))
                diag_error(p->env, name.loc, DIAG_REDEFINITION, "redefinition of '%s'",
                           text_of(p, name.atom));
            map_put(p->arena, &names, name.atom, true);
            Variable *field = glsl_new_variable(p, name, type, AST_STORAGE_FIELD, qualifiers);
            field->ast.range = range_from(p, first);
            VEC_PUSH(p->arena, &record->record->fields, &field->ast);
        } while (accept(p, TOKEN_COMMA));
        glsl_expect(p, TOKEN_SEMICOLON);
    } while (!at_closing_brace(p));
    glsl_expect(p, TOKEN_RIGHT_BRACE);
}

static const AstType *parse_struct(Parser *p)
{
    SourceLoc first = p->tokens[p->position - 1].loc;
    Token name = at(p, TOKEN_LEFT_BRACE) ? (Token){.loc = peek(p).loc} : glsl_expect_name(p);
    AstType *type = glsl_new_struct(p, name.atom, name.loc, STRUCT_PLAIN);
    glsl_expect(p, TOKEN_LEFT_BRACE);
    glsl_parse_members(p, type);
    for (uint32_t i = 0; i < type->record->fields.count; i++) {
        Variable *field = glsl_variable_of(type->record->fields.items[i]);
        glsl_allow(p, field->qualifiers,
                   VALUE_WORDS | WORD(SPIRV_DECORATE) |
                       glsl_qualify_reference(p, field->qualifiers, field->ast.type),
                   0, "a member of a struct");
        if (ast_type_is_unsized(field->ast.type)) {
            diag_error(p->env, field->ast.loc, DIAG_TYPE, "an array in a struct needs a size");
            glsl_poison_variable(p, field);
        }
    }
    if (p->is_lost)
        return ast_type_error(p->unit);
    glsl_complete_struct(p, type);
    ast_add_definition(p->unit, (AstDefinition){AST_DEFINES_STRUCT, name.atom, name.loc,
                                                range_from(p, first), type, 0});
    if (name.atom)
        glsl_declare(p, name.atom, name.loc)->type = type;
    return type;
}

const AstType *glsl_parse_type(Parser *p)
{
    if (glsl_accept_keyword(p, KEYWORD_STRUCT))
        return glsl_parse_dimensions(p, parse_struct(p));
    if (glsl_keyword(p, peek(p)) == KEYWORD_SPIRV_TYPE)
        return glsl_parse_dimensions(p, glsl_parse_spirv_type(p, advance(p)));
    if (glsl_keyword(p, peek(p)) == KEYWORD_TENSOR)
        return glsl_parse_dimensions(p, glsl_parse_tensor_type(p, advance(p)));
    const AstType *type = glsl_named_type(p, peek(p));
    bool is_declaration = at(p, TOKEN_IDENTIFIER) && peek_next(p).kind == TOKEN_IDENTIFIER &&
                          glsl_keyword(p, peek(p)) == KEYWORD_NONE;
    if (!type && is_declaration)
        glsl_refuse_name(p, peek(p), NAME_OF_TYPE);
    else if (!type)
        glsl_expected(p, "a type");
    else if (p->unit->records_references && p->names[peek(p).atom].symbol)
        ast_refer_to_definition(p->unit, peek(p).loc, p->names[peek(p).atom].symbol->loc);
    advance(p);
    return glsl_parse_dimensions(p, type ? type : ast_type_error(p->unit));
}

// A type begins a constructor if a parenthesis follows it and its sizes.
bool glsl_at_declaration(Parser *p)
{
    Keyword keyword = glsl_keyword(p, peek(p));
    if (keyword == KEYWORD_STRUCT || keyword == KEYWORD_PRECISION || keyword == KEYWORD_LAYOUT ||
        keyword == KEYWORD_SPIRV_TYPE || keyword == KEYWORD_TENSOR)
        return true;
    // Two names in a row can be nothing else, even if the first is no type.
    if (keyword > KEYWORD_LAYOUT && !glsl_named_type(p, peek(p)))
        return keyword == KEYWORD_NONE && at(p, TOKEN_IDENTIFIER) &&
               !p->names[peek(p).atom].symbol && peek_next(p).kind == TOKEN_IDENTIFIER;
    const Token *next = &p->tokens[p->position + 1];
    for (uint32_t depth = 0; next->kind != TOKEN_END && (depth || next->kind == TOKEN_LEFT_BRACKET);
         next++) {
        depth += next->kind == TOKEN_LEFT_BRACKET;
        depth -= next->kind == TOKEN_RIGHT_BRACKET;
    }
    return next->kind != TOKEN_LEFT_PAREN;
}

// Returns false if the constant has no value.
static bool settle_constant(Parser *p, Variable *constant)
{
    const AstExpr *value = constant->ast.initializer;
    const char *name = text_of(p, constant->ast.name);
    if (!value) {
        diag_error(p->env, constant->ast.loc, DIAG_INITIALIZER,
                   "the constant '%s' needs an initializer", name);
        return false;
    }
    if (value->flags & EXPR_IS_CONSTANT) {
        constant->constant_flags = value->flags & (EXPR_IS_CONSTANT | EXPR_IS_SPECIALIZED);
    } else if (!p->function || !has_feature(p, FEATURE_RELAXED_SYNTAX)) {
        ast_error(p->env, value, DIAG_NOT_CONSTANT,
                  "the value of '%s' must be a constant expression", name);
        return false;
    }
    return !is_poison(value);
}

// Reads the sizes and the initializer. The name is visible only after them.
static Variable *parse_variable(Parser *p, const Qualifiers *qualifiers, const AstType *type,
                                Token name, AstStorage storage)
{
    type = glsl_parse_dimensions(p, type);
    AstExpr *initializer = accept(p, TOKEN_ASSIGN) ? glsl_parse_initializer(p, &type) : NULL;
    if (initializer && is_poison(initializer) && ast_type_is_unsized(type))
        type = initializer->type;
    type = check_variable_type(p, qualifiers, type, name);
    Variable *variable = glsl_new_variable(p, name, type, storage, qualifiers);
    variable->ast.initializer = initializer;
    variable->ast.range = range_from(p, p->declaration_start);
    if (initializer && holds_resources(type))
        diag_error(p->env, name.loc, DIAG_INITIALIZER, "a '%s' cannot have an initializer",
                   glsl_spell(p, type));
    if (!has_word(variable, WORD(CONST)))
        return variable;
    if (!settle_constant(p, variable))
        glsl_poison_variable(p, variable);
    return variable;
}

// An array without a size may be declared again with one.
static bool resize_earlier(Parser *p, const Variable *variable)
{
    const GlslSymbol *symbol = p->names[variable->ast.name].symbol;
    Variable *earlier =
        symbol && symbol->depth == p->depth && !symbol->member ? symbol->variable : NULL;
    const AstType *type = variable->ast.type;
    if (!earlier || !ast_type_is_unsized(earlier->ast.type) || type->kind != AST_TYPE_ARRAY ||
        variable->ast.initializer || type->element != earlier->ast.type->element ||
        earlier->qualifiers->words != variable->qualifiers->words)
        return false;
    if (!ast_type_is_unsized(type) && type->count < earlier->used_length)
        diag_error(p->env, variable->ast.loc, DIAG_INDEX_RANGE,
                   "'%s' has been indexed beyond this size", text_of(p, variable->ast.name));
    earlier->ast.type = type;
    return true;
}

static void declare_variable(Parser *p, Variable *variable)
{
    glsl_declare(p, variable->ast.name, variable->ast.loc)->variable = variable;
    if (ast_type_is_unsized(variable->ast.type))
        glsl_size_implicitly(p, variable);
}

AstStmt *glsl_declare_local(Parser *p, const Qualifiers *qualifiers, const AstType *type,
                            Token name)
{
    uint64_t own_words = WORD(CONST) | glsl_qualify_reference(p, qualifiers, type);
    glsl_allow(p, qualifiers, own_words | VALUE_WORDS, 0, "a local variable");
    Variable *variable = parse_variable(p, qualifiers, type, name, AST_STORAGE_LOCAL);
    if (holds_resources(type) && !irgen_is_ray_query(type))
        diag_error(p->env, name.loc, DIAG_TYPE, "a '%s' must be a uniform or a parameter",
                   glsl_spell(p, type));
    if (resize_earlier(p, variable))
        return ast_stmt_new(p->unit, STMT_BLOCK, name.loc);
    variable->ast.index = p->function->variable_count++;
    declare_variable(p, variable);
    AstStmt *stmt = ast_stmt_new(p->unit, STMT_DECLARE, name.loc);
    stmt->range = variable->ast.range;
    stmt->variable = &variable->ast;
    return stmt;
}

const AstVariable *glsl_allow_resizing(Parser *p)
{
    Token size = peek_next(p);
    if (!at(p, TOKEN_LEFT_BRACKET) || size.kind != TOKEN_IDENTIFIER ||
        p->tokens[p->position + 2].kind != TOKEN_RIGHT_BRACKET)
        return NULL;
    const GlslSymbol *symbol = p->names[size.atom].symbol;
    const Variable *constant = symbol ? symbol->variable : NULL;
    if (!constant || !constant->constant_flags || constant->ast.storage != AST_STORAGE_UNIFORM)
        return NULL;
    p->resizable_size = p->position + 1;
    return &constant->ast;
}

static void parse_global(Parser *p, const Qualifiers *qualifiers, const AstType *type, Token name)
{
    bool is_resizable = (qualifiers->words & WORD(SHARED)) ||
                        ((qualifiers->words & WORD(UNIFORM)) && glsl_opaque(type));
    const AstVariable *length = is_resizable ? glsl_allow_resizing(p) : NULL;
    Variable *variable = parse_variable(p, qualifiers, type, name, AST_STORAGE_STATIC);
    if (length)
        glsl_decorations(p, variable)->length = length;
    Variable *builtin = glsl_is_raw_builtin(variable) ? NULL : glsl_builtin_variable(p, name);
    if (builtin) {
        glsl_place_feedback(p, variable);
        glsl_redeclare_builtin(p, builtin, variable);
    } else if (!resize_earlier(p, variable)) {
        if (!variable->is_poisoned)
            glsl_declare_global(p, variable);
        declare_variable(p, variable);
    }
}

// layout(constant_id = 1) gl_MaxImageUnits;
static bool specialize_limit(Parser *p, const Qualifiers *qualifiers)
{
    Variable *limit =
        has_layout(qualifiers, SLOT_CONSTANT_ID) ? glsl_builtin_variable(p, peek(p)) : NULL;
    if (!limit || limit->constant_flags != EXPR_IS_CONSTANT || limit->is_used ||
        limit->ast.type->kind != AST_TYPE_SCALAR)
        return false;
    glsl_allow(p, qualifiers, 0, ON_CONSTANT, "a built-in constant");
    glsl_make_specialization_constant(p, limit, qualifiers->values[SLOT_CONSTANT_ID]);
    advance(p);
    glsl_expect(p, TOKEN_SEMICOLON);
    return true;
}

// invariant gl_Position;
static void parse_requalified_names(Parser *p, const Qualifiers *qualifiers)
{
    if (specialize_limit(p, qualifiers))
        return;
    glsl_allow(p, qualifiers, WORD(PRECISE) | (p->function ? 0 : WORD(INVARIANT)), 0,
               "a variable after its declaration");
    do {
        Token name = glsl_expect_name(p);
        const GlslSymbol *symbol = p->names[name.atom].symbol;
        Variable *variable = symbol ? symbol->variable : glsl_builtin_variable(p, name);
        if (!variable) {
            glsl_refuse_name(p, name, NAME_OF_VARIABLE);
            continue;
        }
        if ((qualifiers->words & WORD(INVARIANT)) &&
            !has_word(variable, WORD(OUT) | (has_feature(p, FEATURE_OLD_NAMES) ? WORD(IN) : 0)))
            diag_error(p->env, name.loc, DIAG_MODIFIER, "only an output can be 'invariant'");
        glsl_add_words(p, symbol && symbol->member ? symbol->member : variable, qualifiers->words);
    } while (accept(p, TOKEN_COMMA));
    glsl_expect(p, TOKEN_SEMICOLON);
}

// The forms that have qualifiers and no type. Returns whether it was one.
static bool parse_typeless(Parser *p, const Qualifiers *qualifiers)
{
    TokenKind next = peek_next(p).kind;
    bool is_name = at(p, TOKEN_IDENTIFIER) && glsl_keyword(p, peek(p)) == KEYWORD_NONE;
    if (!p->function && accept(p, TOKEN_SEMICOLON)) {
        glsl_declare_defaults(p, qualifiers);
    } else if (!p->function && is_name && next == TOKEN_LEFT_BRACE) {
        glsl_parse_interface_block(p, qualifiers);
    } else if (!p->function && is_name && next == TOKEN_SEMICOLON &&
               has_layout(qualifiers, SLOT_REFERENCE)) {
        glsl_declare_reference(p, advance(p));
        advance(p);
    } else if (is_name && !glsl_named_type(p, peek(p)) && !(qualifiers->words & STORAGE_WORDS) &&
               (next == TOKEN_SEMICOLON || next == TOKEN_COMMA)) {
        parse_requalified_names(p, qualifiers);
    } else {
        return false;
    }
    return true;
}

AstStmt *glsl_parse_declaration(Parser *p)
{
    p->declaration_start = peek(p).loc;
    if (glsl_accept_keyword(p, KEYWORD_PRECISION)) {
        glsl_parse_default_precision(p);
        return NULL;
    }
    const Qualifiers *qualifiers = glsl_parse_qualifiers(p);
    if (qualifiers->words && parse_typeless(p, qualifiers))
        return NULL;
    const AstType *type = glsl_parse_type(p);
    if (accept(p, TOKEN_SEMICOLON))
        return NULL;
    if (peek_next(p).kind == TOKEN_LEFT_PAREN) {
        glsl_parse_function(p, qualifiers, type, glsl_expect_name(p));
        return NULL;
    }
    AstStmt *first = NULL;
    AstStmt **end = &first;
    do {
        Token name = glsl_expect_name(p);
        if (p->function) {
            *end = glsl_declare_local(p, qualifiers, type, name);
            end = &(*end)->next;
        } else {
            parse_global(p, qualifiers, type, name);
        }
    } while (accept(p, TOKEN_COMMA));
    glsl_expect(p, TOKEN_SEMICOLON);
    return first;
}

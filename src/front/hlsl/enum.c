// Declares enums and their enumerators.
#include "front/hlsl/parser.h"

static AstScalar parse_underlying_type(Parser *p)
{
    if (!accept(p, TOKEN_COLON))
        return AST_INT;
    SourceLoc loc = p->at->loc;
    const AstType *type = hlsl_parse_type(p);
    if (type->kind == AST_TYPE_SCALAR && !ast_scalar_is_float(type->scalar))
        return type->scalar;
    if (!ast_type_is_error(type))
        diag_error(p->env, loc, DIAG_TYPE, "an enum must be based on an integer, not '%s'",
                   type_text(p, type));
    return AST_INT;
}

typedef struct Enumeration {
    const AstType *type;
    Scope *scope;
    bool has_fixed_type; // Otherwise its values decide it, and keep their own types until then.
    VEC(Symbol *) symbols;
    int64_t least;
    int64_t greatest;
} Enumeration;

static AstScalar scalar_holding(int64_t least, int64_t greatest)
{
    if (least >= 0)
        return greatest <= UINT32_MAX ? AST_UINT : AST_UINT64;
    return least >= INT32_MIN && greatest <= INT32_MAX ? AST_INT : AST_INT64;
}

// Gives `value` the type that it has inside the braces. `given` is that of its source.
static const AstType *type_inside(Parser *p, const Enumeration *e, AstScalar given, int64_t *value)
{
    if (e->has_fixed_type) {
        *value = hlsl_wrap_integer(e->type->scalar, *value);
        return scalar_type(p, e->type->scalar);
    }
    given = given == AST_BOOL ? AST_INT : ast_scalar_concrete(given);
    return scalar_type(p, hlsl_wrap_integer(given, *value) == *value ? given : AST_INT64);
}

static void add_symbol(Parser *p, Enumeration *e, Symbol *symbol, const AstType *type,
                       int64_t value)
{
    symbol->type = type;
    symbol->value = value;
    VEC_PUSH(p->arena, &e->symbols, symbol);
}

static void declare_enumerator(Parser *p, Enumeration *e, Atom name, SourceLoc loc,
                               const AstType *type, int64_t value)
{
    const Symbol *earlier = hlsl_declared_in(p, e->scope, name);
    if (!e->type->is_scoped_enum)
        add_symbol(p, e, hlsl_declare(p, SYMBOL_CONSTANT, name, loc), type, value);
    else if (earlier)
        hlsl_report_redefinition(p, name, loc, earlier->loc);
    add_symbol(p, e, hlsl_add_member(p, e->scope, SYMBOL_CONSTANT, name, loc), type, value);
    e->least = value < e->least ? value : e->least;
    e->greatest = value > e->greatest ? value : e->greatest;
}

static void parse_enumerators(Parser *p, Enumeration *e)
{
    Scope *outer = p->context.scope;
    Map values = {0};
    int64_t value = 0;
    const AstType *type = scalar_type(p, AST_INT);
    expect(p, TOKEN_LEFT_BRACE);
    while (before(p, TOKEN_RIGHT_BRACE)) {
        SourceLoc loc = p->at->loc;
        Atom name = hlsl_expect_identifier(p);
        if (accept(p, TOKEN_ASSIGN)) {
            p->context.scope = e->scope;
            AstExpr *given = hlsl_parse_conditional(p);
            if (hlsl_require_integer(p, given, "an enumerator's value", &value))
                type = given->type;
            p->context.scope = outer;
        }
        type = type_inside(p, e, type->scalar, &value);
        declare_enumerator(p, e, name, loc, type, value);
        hlsl_keep_definition(
            p, loc,
            (AstDefinition){AST_DEFINES_ENUMERATOR, name, loc, .type = e->type, .value = value});
        map_put(p->arena, &values, (uint64_t)value, 1);
        e->scope->value_count = values.count;
        value = (int64_t)((uint64_t)value + 1);
        if (!accept(p, TOKEN_COMMA))
            break;
    }
    expect(p, TOKEN_RIGHT_BRACE);
    if (!e->has_fixed_type)
        ((AstType *)e->type)->scalar = (uint8_t)scalar_holding(e->least, e->greatest);
    for (uint32_t i = 0; i < e->symbols.count; i++)
        e->symbols.items[i]->type = e->type;
}

const AstType *hlsl_parse_enum(Parser *p, bool *is_declared)
{
    SourceLoc first = (p->at++)->loc;
    hlsl_require_version(p, first, HLSL_2017, "enums");
    bool is_scoped = accept_keyword(p, KEYWORD_CLASS) || accept_keyword(p, KEYWORD_STRUCT);
    if (!hlsl_at_tag_definition(p))
        return hlsl_parse_tag_reference(p, AST_TYPE_SCALAR);

    *is_declared = true;
    SourceLoc loc = p->at->loc;
    Atom name = at(p, TOKEN_IDENTIFIER) ? hlsl_expect_identifier(p) : ATOM_NONE;
    bool has_fixed_type = is_scoped || at(p, TOKEN_COLON);
    AstScalar underlying = parse_underlying_type(p);
    const Symbol *earlier = name ? hlsl_declared_here(p, name) : NULL;
    const AstType *type =
        earlier && earlier->is_tag && earlier->type->enum_name ? earlier->type : NULL;
    if (!type || (hlsl_type_scope(p, type)->is_defined && at(p, TOKEN_LEFT_BRACE))) {
        Atom shown = name ? name : atom_from_text(p->env, "(anonymous enum)");
        type = ast_type_new_enum(p->unit, shown, underlying, is_scoped);
        map_put_pointer(p->arena, &p->enum_scopes, type->id,
                        hlsl_new_scope(p, SCOPE_ENUM, p->context.scope));
        if (name)
            hlsl_declare_tag(p, name, loc, type);
    }
    if (!at(p, TOKEN_SEMICOLON)) {
        Enumeration enumeration = {
            .type = type, .scope = hlsl_type_scope(p, type), .has_fixed_type = has_fixed_type};
        enumeration.scope->is_defined = true;
        parse_enumerators(p, &enumeration);
    }
    hlsl_keep_definition(p, first, (AstDefinition){AST_DEFINES_ENUM, name, loc, .type = type});
    return type;
}

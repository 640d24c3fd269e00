// Parses what stands around a declared name: qualifiers, the type, and array sizes.
#include "front/hlsl/parser.h"

enum {
    FXC_MAX_ARRAY_SIZE = 65536
};

// Some qualifiers are ordinary names too: `sample` is one only in `sample float4 x`.
static uint32_t qualifier_at(Parser *p)
{
    if (!at(p, TOKEN_IDENTIFIER))
        return 0;
    const Name *name = hlsl_name(p, p->at->atom);
    if (!name->qualifier || name->reservation == RESERVED_EVERYWHERE)
        return name->qualifier;
    if (next_kind(p) != TOKEN_IDENTIFIER || hlsl_lookup(p, p->at->atom, WANT_TYPE))
        return 0;
    return name->qualifier;
}

bool hlsl_at_specifier_keyword(Parser *p)
{
    switch (keyword_of(p, p->at)) {
    case KEYWORD_NONE:
        return false;
    case KEYWORD_AUTO:
    case KEYWORD_CLASS:
    case KEYWORD_ENUM:
    case KEYWORD_GNU_DECLTYPE:
    case KEYWORD_INTERFACE:
    case KEYWORD_STRUCT:
    case KEYWORD_TYPEDEF:
    case KEYWORD_TYPENAME:
    case KEYWORD_UNION:
    case KEYWORD_UNSIGNED:
        return true;
    case KEYWORD_DECLTYPE:
        return next_kind(p) == TOKEN_LEFT_PAREN;
    default:
        return qualifier_at(p) != 0;
    }
}

static void parse_qualifiers(Parser *p, Specifiers *specifiers)
{
    for (;;) {
        if (accept_keyword(p, KEYWORD_TYPEDEF))
            specifiers->is_typedef = true;
        uint32_t qualifier = qualifier_at(p);
        if (!qualifier)
            return;
        if (specifiers->qualifiers & qualifier &
            (p->rules->has_cpp_declarations ? AST_IN | AST_OUT : UINT32_MAX))
            diag_error(p->env, p->at->loc, DIAG_MODIFIER, "'%s' is given twice",
                       token_text(p->env, *p->at));
        specifiers->qualifiers |= qualifier;
        p->at++;
    }
}

static const AstType *parse_type_name(Parser *p, uint32_t *qualifiers)
{
    if (accept_keyword(p, KEYWORD_OPERATOR))
        hlsl_parse_operator_name(p);
    bool is_keyword = keyword_of(p, p->at) && !hlsl_lookup(p, p->at->atom, WANT_TYPE);
    if (is_keyword || (!at(p, TOKEN_IDENTIFIER) && !at(p, TOKEN_COLON_COLON))) {
        hlsl_syntax_error(p, "a type");
        return error_type(p);
    }
    Resolved name = hlsl_parse_name(p);
    // DXC lets a typedef make numbers coherent, which means nothing.
    if (name.qualifiers && name.type && !name.type->has_objects && !p->rules->has_loose_qualifiers)
        name.qualifiers &= ~(uint32_t)AST_GLOBALLY_COHERENT;
    *qualifiers |= name.qualifiers;
    if (name.symbol)
        p->type_alias = name.symbol->alias;
    if (name.type)
        return name.type;
    if (name.symbol)
        diag_error(p->env, name.loc, DIAG_TYPE, "'%s' is not a type", text_of(p, name.name));
    else
        hlsl_report_undeclared(p, &name, WANT_TYPE);
    if (!at(p, TOKEN_IDENTIFIER))
        hlsl_abandon(p);
    return error_type(p);
}

static const AstType *parse_unsigned(Parser *p, Specifiers *specifiers)
{
    SourceLoc loc = (p->at++)->loc;
    // Most qualifiers can also be names.
    if (keyword_of(p, p->at) == KEYWORD_CONST || next_kind(p) == TOKEN_IDENTIFIER)
        parse_qualifiers(p, specifiers);
    if (!hlsl_peek_type_name(p))
        return scalar_type(p, AST_UINT);
    const AstType *type = parse_type_name(p, &specifiers->qualifiers);
    if (ast_type_is_numeric(type)) {
        if (type->kind != AST_TYPE_SCALAR)
            hlsl_note_nameless_type(p);
        if (ast_scalar_unsigned(type->scalar) != type->scalar)
            return ast_type_with_scalar(p->unit, type, ast_scalar_unsigned(type->scalar));
        if (p->rules->has_cpp_declarations && ast_scalar_class(type->scalar) == AST_CLASS_UNSIGNED)
            return type;
    }
    if (!ast_type_is_error(type))
        diag_error(p->env, loc, DIAG_MODIFIER, "'%s' cannot be unsigned", type_text(p, type));
    return error_type(p);
}

static const AstType *parse_decltype(Parser *p, uint32_t *qualifiers)
{
    p->at++;
    if (!at(p, TOKEN_LEFT_PAREN)) {
        expect(p, TOKEN_LEFT_PAREN);
        return error_type(p);
    }
    bool is_parenthesized = next_kind(p) == TOKEN_LEFT_PAREN &&
                            hlsl_after_brackets(p->at + 1)->kind == TOKEN_RIGHT_PAREN;
    bool was_unevaluated = p->context.is_unevaluated;
    uint32_t runtime_reads = p->runtime_reads;
    p->context.is_unevaluated = true;
    const AstExpr *expr = hlsl_parse_bracketed(p);
    p->context.is_unevaluated = was_unevaluated;
    p->runtime_reads = runtime_reads;
    bool is_name = expr->kind == EXPR_VARIABLE || expr->kind == EXPR_MEMBER;
    if (expr->kind == EXPR_VARIABLE)
        *qualifiers |= expr->variable->qualifiers & AST_CONST;
    if (((expr->flags & EXPR_IS_PLACE) && expr->kind != EXPR_ASSIGN &&
         (is_parenthesized || !is_name)) ||
        expr->kind == EXPR_COMPOUND_ASSIGN)
        *qualifiers |= QUALIFIER_REFERENCE;
    return ast_type_concrete(p->unit, expr->type);
}

static const AstType *parse_base_type(Parser *p, Specifiers *specifiers)
{
    switch (keyword_of(p, p->at)) {
    case KEYWORD_STRUCT:
    case KEYWORD_CLASS:
    case KEYWORD_INTERFACE:
        return hlsl_parse_record(p, &specifiers->declares_type);
    case KEYWORD_ENUM:
        return hlsl_parse_enum(p, &specifiers->declares_type);
    case KEYWORD_UNION:
        diag_error(p->env, p->at->loc, DIAG_UNSUPPORTED, "HLSL has no unions");
        hlsl_abandon(p);
        return error_type(p);
    case KEYWORD_UNSIGNED:
        return parse_unsigned(p, specifiers);
    case KEYWORD_DECLTYPE:
    case KEYWORD_GNU_DECLTYPE:
        return parse_decltype(p, &specifiers->qualifiers);
    case KEYWORD_AUTO:
        hlsl_require_version(p, (p->at++)->loc, HLSL_2016, "'auto' variables");
        return NULL;
    default:
        accept_keyword(p, KEYWORD_TYPENAME);
        return parse_type_name(p, &specifiers->qualifiers);
    }
}

static void apply_type_qualifiers(Parser *p, Specifiers *specifiers)
{
    const AstType *type = specifiers->type;
    if (!type || ast_type_is_error(type))
        return;
    if (type->kind == AST_TYPE_MATRIX && !(specifiers->qualifiers & QUALIFIERS_MAJORNESS) &&
        !p->context.in_angle_brackets)
        specifiers->qualifiers |= hlsl_pragma_majorness(p);

    hlsl_check_exclusive(p, specifiers, QUALIFIER_ROW_MAJOR, QUALIFIER_COLUMN_MAJOR);
    hlsl_check_exclusive(p, specifiers, QUALIFIER_UNORM, QUALIFIER_SNORM);
    uint32_t majorness = specifiers->qualifiers & QUALIFIERS_MAJORNESS;
    if (majorness && type->kind != AST_TYPE_MATRIX)
        diag_error(p->env, specifiers->loc, DIAG_MODIFIER, "'%s' needs a matrix type, not '%s'",
                   hlsl_qualifier_text(majorness), type_text(p, type));
    else if (majorness)
        type = ast_type_with_majorness(p->unit, type, majorness == QUALIFIER_ROW_MAJOR);

    uint32_t norm = specifiers->qualifiers & QUALIFIERS_NORM;
    if (norm && !(ast_type_is_numeric(type) && ast_scalar_is_float(type->scalar)))
        diag_error(p->env, specifiers->loc, DIAG_MODIFIER,
                   "'%s' needs a floating-point type, not '%s'", hlsl_qualifier_text(norm),
                   type_text(p, type));
    else if (norm)
        type = ast_type_with_norm(p->unit, type,
                                  norm == QUALIFIER_SNORM ? AST_NORM_SIGNED : AST_NORM_UNSIGNED);
    specifiers->type = type;
}

static void parse_inner_attributes(Parser *p, Specifiers *specifiers)
{
    if (!at(p, TOKEN_LEFT_BRACKET) || next_kind(p) != TOKEN_LEFT_BRACKET)
        return;
    specifiers->attributes = hlsl_parse_attributes(p, specifiers->attributes);
    parse_qualifiers(p, specifiers);
}

Specifiers hlsl_parse_specifiers(Parser *p, const AstAttribute *attributes)
{
    Specifiers specifiers = {.attributes = attributes, .loc = p->at->loc};
    if (keyword_of(p, p->at) != KEYWORD_NONE) {
        parse_qualifiers(p, &specifiers);
        parse_inner_attributes(p, &specifiers);
    }
    // A name that was looked at in advance has set it already.
    if (p->lookahead_start != p->at)
        p->type_alias = ATOM_NONE;
    specifiers.type = simple_type_at(p);
    if (specifiers.type) {
        p->at++;
    } else {
        descend(p);
        specifiers.type = parse_base_type(p, &specifiers);
        specifiers.is_reference = (specifiers.qualifiers & QUALIFIER_REFERENCE) != 0;
        specifiers.qualifiers &= ~QUALIFIER_REFERENCE;
        specifiers.alias = specifiers.declares_type ? ATOM_NONE : p->type_alias;
        ascend(p);
    }
    if (keyword_of(p, p->at) != KEYWORD_NONE)
        parse_qualifiers(p, &specifiers);
    if (specifiers.qualifiers || p->pragmas.count)
        apply_type_qualifiers(p, &specifiers);
    return specifiers;
}

// To fxc from model 5.1 a size below 1 leaves an array of resources without a bound. To DXC 0 does.
static bool means_no_bound(const Parser *p, int64_t size, const AstType *innermost)
{
    if (!innermost || innermost->kind != AST_TYPE_OBJECT ||
        innermost->object.kind == AST_OBJECT_STRING)
        return false;
    return p->rules->limits_array_sizes ? size < 1 && p->language->profile.model >= MODEL(5, 1)
                                        : size == 0;
}

// Returns false after an error.
static bool parse_array_size(Parser *p, const AstType *innermost, uint32_t *size)
{
    if (next_kind(p) == TOKEN_RIGHT_BRACKET) {
        p->at += 2;
        *size = AST_UNSIZED;
        return true;
    }
    bool in_array_size = p->context.in_array_size;
    p->context.in_array_size = true;
    AstExpr *expr = hlsl_parse_bracketed(p);
    p->context.in_array_size = in_array_size;
    int64_t value;
    if (!hlsl_require_integer(p, expr, "an array's size", &value))
        return false;
    if (means_no_bound(p, value, innermost)) {
        *size = AST_UNSIZED;
        return true;
    }
    bool is_table = innermost && innermost->kind == AST_TYPE_OBJECT &&
                    p->language->profile.model >= MODEL(5, 1);
    int64_t most = p->rules->limits_array_sizes && !is_table ? FXC_MAX_ARRAY_SIZE : INT32_MAX;
    if (value < 1 || value > most) {
        ast_error(p->env, expr, DIAG_TYPE, "an array's size must be from 1 to %lld, not %lld",
                  (long long)most, (long long)value);
        return false;
    }
    *size = (uint32_t)value;
    return true;
}

const AstType *hlsl_parse_array_suffix(Parser *p, const AstType *element)
{
    if (!at(p, TOKEN_LEFT_BRACKET) || next_kind(p) == TOKEN_LEFT_BRACKET)
        return element;
    SourceLoc loc = p->at->loc;
    uint32_t size = 0;
    bool is_valid = parse_array_size(p, element, &size);
    descend(p);
    element = hlsl_parse_array_suffix(p, element);
    ascend(p);
    if (!element || ast_type_is_unsized(element)) {
        diag_error(p->env, loc, DIAG_TYPE, "%s",
                   element ? "only an array's first size can be left out"
                           : "an array cannot be 'auto'");
        return error_type(p);
    }
    element = hlsl_require_complete(p, element, loc);
    if (!is_valid)
        return error_type(p);
    if (!element->has_objects && (uint64_t)size * element->leaf_count > INT32_MAX / sizeof(float)) {
        diag_error(p->env, loc, DIAG_TYPE, "the array is too large: it would take over 2 GiB");
        return error_type(p);
    }
    return ast_type_array(p->unit, element, size);
}

void hlsl_skip_void_sizes(Parser *p)
{
    SourceLoc loc = p->at->loc;
    if (ast_type_is_unsized(hlsl_parse_array_suffix(p, scalar_type(p, AST_INT))))
        diag_error(p->env, loc, DIAG_TYPE, "an array of 'void' needs a size");
}

TemplateArgument hlsl_parse_qualified_type(Parser *p)
{
    Specifiers specifiers = hlsl_parse_specifiers(p, NULL);
    hlsl_check_qualifiers(p, &specifiers, DECLARED_TYPE);
    if (!specifiers.type || specifiers.is_typedef) {
        diag_error(p->env, specifiers.loc, DIAG_TYPE, "expected the name of a type");
        return (TemplateArgument){.type = error_type(p)};
    }
    if (specifiers.is_reference && at(p, TOKEN_LEFT_BRACKET))
        diag_error(p->env, p->at->loc, DIAG_TYPE, "an array cannot hold references");
    return (TemplateArgument){.type = hlsl_parse_array_suffix(p, specifiers.type),
                              .value = (specifiers.qualifiers & AST_CONST) |
                                       (specifiers.is_reference ? QUALIFIER_REFERENCE : 0)};
}

const AstType *hlsl_parse_type(Parser *p)
{
    return hlsl_parse_qualified_type(p).type;
}

bool hlsl_at_type(Parser *p)
{
    if (hlsl_at_specifier_keyword(p))
        return true;
    const Token *after = hlsl_peek_type_name(p);
    return after && after->kind != TOKEN_LEFT_PAREN;
}

const AstType *hlsl_require_complete(Parser *p, const AstType *type, SourceLoc loc)
{
    if (type->record && !type->record->is_complete)
        hlsl_complete_instance(p, type, loc);
    if (type->kind == AST_TYPE_VOID)
        diag_error(p->env, loc, DIAG_TYPE, "nothing can have the type 'void'");
    else if (type->kind == AST_TYPE_STRUCT && !type->record->is_complete)
        diag_error(p->env, loc, DIAG_TYPE, "'%s' is not yet defined here", type_text(p, type));
    else
        return type;
    return error_type(p);
}

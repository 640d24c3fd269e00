// Which qualifiers each kind of declaration may have, alone and together.
#include "front/hlsl/parser.h"

enum {
    ANYWHERE = AST_CONST | AST_PRECISE | AST_GLOBALLY_COHERENT | QUALIFIERS_OF_TYPE,
    OF_GLOBALS = AST_STATIC | AST_UNIFORM | AST_EXTERN | AST_SHARED | AST_GROUPSHARED,
    OF_PARAMETERS = AST_IN | AST_OUT | AST_UNIFORM | QUALIFIERS_INTERPOLATION |
                    QUALIFIERS_PRIMITIVE | QUALIFIERS_MESH,
    OF_FXC_FUNCTIONS = AST_VOLATILE | AST_SHARED | AST_GROUPSHARED | QUALIFIERS_INTERPOLATION,
};

typedef struct QualifierRule {
    const char *what;
    uint32_t allowed; // Besides those that are allowed anywhere.
    uint32_t by_fxc_alone;
    uint32_t by_dxc_alone;
} QualifierRule;

static const QualifierRule rules[] = {
    [DECLARED_GLOBAL] = {"a global variable", OF_GLOBALS, QUALIFIERS_INTERPOLATION, 0},
    [DECLARED_LOCAL] = {"a local variable", AST_STATIC, AST_VOLATILE | QUALIFIERS_INTERPOLATION, 0},
    [DECLARED_FIELD] = {"a struct's member", AST_STATIC | QUALIFIERS_INTERPOLATION, 0, 0},
    [DECLARED_PARAMETER] = {"a parameter", OF_PARAMETERS, AST_VOLATILE, AST_GROUPSHARED},
    [DECLARED_FUNCTION] = {"a function",
                           AST_STATIC | AST_INLINE | AST_EXPORT | AST_SHARED |
                               QUALIFIERS_INTERPOLATION,
                           OF_FXC_FUNCTIONS, 0},
    [DECLARED_METHOD] = {"a method", AST_STATIC | AST_INLINE, OF_FXC_FUNCTIONS | AST_EXPORT, 0},
    [DECLARED_TYPEDEF] = {"a typedef", 0, AST_VOLATILE | AST_SAMPLE, 0},
    [DECLARED_TYPE] = {"a type", 0, AST_VOLATILE, OF_PARAMETERS | AST_SHARED | AST_GROUPSHARED},
};

void hlsl_check_exclusive(Parser *p, const Specifiers *specifiers, uint32_t one, uint32_t others)
{
    uint32_t clashing = specifiers->qualifiers & others & ~one;
    if ((specifiers->qualifiers & one) && clashing)
        diag_error(p->env, specifiers->loc, DIAG_MODIFIER, "'%s' cannot be combined with '%s'",
                   hlsl_qualifier_text(one), hlsl_qualifier_text(clashing));
}

static void check_parameter_combinations(Parser *p, const Specifiers *specifiers)
{
    uint32_t given = specifiers->qualifiers;
    uint32_t primitives = given & QUALIFIERS_PRIMITIVE;
    uint32_t first_primitive = primitives & ~(primitives - 1);
    hlsl_check_exclusive(p, specifiers, first_primitive, primitives);
    hlsl_check_exclusive(p, specifiers, AST_OUT, AST_UNIFORM);
    hlsl_check_exclusive(p, specifiers, AST_GROUPSHARED, AST_IN | AST_OUT);
    if (!p->rules->combines_qualifiers_loosely)
        hlsl_check_exclusive(p, specifiers, AST_UNIFORM, QUALIFIERS_INTERPOLATION);
    else if (!(given & AST_IN))
        hlsl_check_exclusive(p, specifiers, AST_OUT, AST_CONST);
}

static void check_combinations(Parser *p, const Specifiers *specifiers, Declared declared)
{
    hlsl_check_exclusive(p, specifiers, AST_NOINTERPOLATION,
                         QUALIFIERS_INTERPOLATION &
                             ~(p->rules->combines_qualifiers_loosely ? AST_SAMPLE : 0U));
    hlsl_check_exclusive(p, specifiers, AST_STATIC, AST_UNIFORM | AST_EXTERN | AST_EXPORT);
    if (declared == DECLARED_PARAMETER) {
        check_parameter_combinations(p, specifiers);
    } else if (declared == DECLARED_GLOBAL) {
        hlsl_check_exclusive(p, specifiers, AST_GROUPSHARED,
                             AST_EXTERN | (p->rules->has_loose_qualifiers ? AST_UNIFORM : 0));
        hlsl_check_exclusive(p, specifiers, AST_STATIC,
                             p->rules->combines_qualifiers_loosely ? 0 : AST_SHARED);
    }
}

// fxc looks only at what is bound from outside, and DXC at everything but fields and types.
static bool may_be_coherent(const Parser *p, const Specifiers *specifiers, Declared declared)
{
    const AstType *type = ast_type_innermost(specifiers->type);
    bool is_view = type->kind == AST_TYPE_OBJECT && type->object.is_writable;
    if (!p->rules->has_loose_qualifiers)
        return is_view || declared == DECLARED_FIELD || declared >= DECLARED_TYPEDEF;
    if (declared != DECLARED_GLOBAL || (specifiers->qualifiers & (AST_STATIC | AST_GROUPSHARED)))
        return true;
    if (type->kind == AST_TYPE_STRUCT || ast_type_is_object(type, AST_OBJECT_INPUT_PATCH) ||
        ast_type_is_object(type, AST_OBJECT_OUTPUT_PATCH))
        return true;
    return is_view && type->object.kind != AST_OBJECT_APPEND_BUFFER &&
           type->object.kind != AST_OBJECT_CONSUME_BUFFER;
}

bool hlsl_has_coherent_number(const AstType *type, uint32_t qualifiers)
{
    type = ast_type_innermost(type);
    if (type->kind == AST_TYPE_OBJECT && type->object.kind >= AST_OBJECT_INPUT_PATCH &&
        type->element)
        return hlsl_has_coherent_number(type->element, 0);
    for (uint32_t i = 0; type->record && i < type->record->fields.count; i++) {
        const AstVariable *field = type->record->fields.items[i];
        if (hlsl_has_coherent_number(field->type, field->qualifiers))
            return true;
    }
    return ast_type_is_numeric(type) && (qualifiers & AST_GLOBALLY_COHERENT);
}

void hlsl_check_qualifiers(Parser *p, const Specifiers *specifiers, Declared declared)
{
    uint32_t given = specifiers->qualifiers;
    if (!given)
        return;
    const QualifierRule *rule = &rules[declared];
    uint32_t allowed = ANYWHERE | rule->allowed |
                       (p->rules->has_loose_qualifiers ? rule->by_fxc_alone : rule->by_dxc_alone);
    if (given & ~allowed)
        diag_error(p->env, specifiers->loc, DIAG_MODIFIER, "%s cannot be '%s'", rule->what,
                   hlsl_qualifier_text(given & ~allowed));
    else if (given & (given - 1))
        check_combinations(p, specifiers, declared);

    if ((given & AST_GLOBALLY_COHERENT) && specifiers->type &&
        !ast_type_is_error(specifiers->type) && !may_be_coherent(p, specifiers, declared))
        diag_error(p->env, specifiers->loc, DIAG_MODIFIER, "'%s' cannot be 'globallycoherent'",
                   type_text(p, specifiers->type));
}

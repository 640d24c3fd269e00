// Annotations: the declarations in angle brackets that a variable, technique or pass may have.
#include "front/hlsl/parser.h"

static void parse_annotation(Parser *p, const AstType *base, Map *names,
                             AstVariableVec *annotations)
{
    SourceLoc loc = p->at->loc;
    Atom name = hlsl_expect_identifier(p);
    const AstType *type = hlsl_require_complete(p, hlsl_parse_array_suffix(p, base), loc);
    AstDecorations ignored = {0};
    if (at(p, TOKEN_COLON))
        hlsl_parse_decorations(p, &ignored);
    expect(p, TOKEN_ASSIGN);
    uint32_t runtime_reads = p->runtime_reads;
    AstExpr *value = hlsl_parse_initializer(p, &type);
    if (p->runtime_reads != runtime_reads && !type->has_objects)
        diag_error(p->env, loc, DIAG_NOT_CONSTANT, "an annotation's value must be constant");
    AstVariable *annotation = ast_variable_new(p->unit, name, loc, type, AST_STORAGE_UNIFORM);
    annotation->initializer = value;
    if (map_get(names, name))
        hlsl_report_redefinition(p, name, loc, map_get(names, name));
    map_put(p->arena, names, name, max_u32(loc, 1));
    VEC_PUSH(p->arena, annotations, annotation);
}

static const AstType *parse_annotation_type(Parser *p)
{
    SourceLoc loc = p->at->loc;
    if (p->context.in_block)
        diag_error(p->env, loc, DIAG_SYNTAX, "a local variable cannot have annotations");
    uint32_t ignored = AST_CONST | AST_PRECISE | QUALIFIERS_INTERPOLATION;
    while (at(p, TOKEN_IDENTIFIER) && (hlsl_name(p, p->at->atom)->qualifier & ignored))
        p->at++;
    if (at(p, TOKEN_IDENTIFIER) &&
        (hlsl_name(p, p->at->atom)->qualifier & ~(uint32_t)QUALIFIERS_OF_TYPE))
        diag_error(p->env, loc, DIAG_MODIFIER, "an annotation cannot have this modifier");
    if (keyword_of(p, p->at) == KEYWORD_STRUCT)
        diag_error(p->env, loc, DIAG_SYNTAX, "an annotation cannot declare a type");
    return hlsl_parse_type(p);
}

void hlsl_parse_annotations(Parser *p, AstVariableVec *annotations)
{
    if (!accept(p, TOKEN_LESS))
        return;
    descend(p);
    Map names = {0};
    while (before(p, TOKEN_GREATER) && !at(p, TOKEN_GREATER_EQUAL)) {
        if (!p->rules->reads_effects) {
            p->at++;
            continue;
        }
        if (accept(p, TOKEN_SEMICOLON))
            continue;
        const AstType *base = parse_annotation_type(p);
        do
            parse_annotation(p, base, &names, annotations);
        while (accept(p, TOKEN_COMMA));
        expect(p, TOKEN_SEMICOLON);
    }
    // In `>=`, the rest starts the initializer.
    if (at(p, TOKEN_GREATER_EQUAL))
        p->half_taken = p->at;
    else
        expect(p, TOKEN_GREATER);
    ascend(p);
}

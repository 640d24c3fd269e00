// GLSL's `layout(...)` before a declaration, which glslang takes in HLSL. Each qualifier becomes
// the attribute [[vk::...]] of the same meaning.
#include <string.h>

#include "front/hlsl/parser.h"

static const struct {
    char name[23];
    uint8_t kind;
} qualifiers[] = {
    {"binding", AST_ATTRIBUTE_VK_BINDING},
    {"constant_id", AST_ATTRIBUTE_VK_CONSTANT_ID},
    {"index", AST_ATTRIBUTE_VK_INDEX},
    {"input_attachment_index", AST_ATTRIBUTE_VK_INPUT_ATTACHMENT_INDEX},
    {"location", AST_ATTRIBUTE_VK_LOCATION},
    {"offset", AST_ATTRIBUTE_VK_OFFSET},
    {"push_constant", AST_ATTRIBUTE_VK_PUSH_CONSTANT},
};

// AST_ATTRIBUTE_COUNT if it has none.
static AstAttributeKind attribute_for(const char *name)
{
    for (uint32_t i = 0; i < COUNT_OF(qualifiers); i++) {
        if (text_equal_ignoring_case(name, qualifiers[i].name))
            return qualifiers[i].kind;
    }
    return AST_ATTRIBUTE_COUNT;
}

static bool at_layout(Parser *p)
{
    return at(p, TOKEN_IDENTIFIER) && next_kind(p) == TOKEN_LEFT_PAREN &&
           strcmp(text_of(p, p->at->atom), "layout") == 0 &&
           target_has(p->env->options, TARGET_IS_VULKAN) && !hlsl_lookup(p, p->at->atom, WANT_ANY);
}

static const AstAttribute *parse_qualifiers(Parser *p, const AstAttribute *list)
{
    AstAttribute *binding = NULL;
    AstExpr *set = NULL;
    p->at += 2;
    do {
        SourceLoc loc = p->at->loc;
        const char *name = text_of(p, hlsl_expect_identifier(p));
        AstExpr *value = accept(p, TOKEN_ASSIGN) ? hlsl_parse_conditional(p) : NULL;
        AstAttribute attribute = {(AstAttribute *)list, attribute_for(name), loc, value != NULL,
                                  ARENA_ARRAY(p->arena, AstAttributeArgument, 2)};
        attribute.arguments[0].expr = value;
        if (attribute.kind != AST_ATTRIBUTE_COUNT) {
            AstAttribute *copy = arena_copy(p->arena, &attribute, sizeof attribute);
            binding = value && copy->kind == AST_ATTRIBUTE_VK_BINDING ? copy : binding;
            list = copy;
        } else if (value && text_equal_ignoring_case(name, "set")) {
            set = value;
        } else {
            diag_error(p->env, loc, DIAG_UNSUPPORTED,
                       "the layout qualifier '%s' is not supported in HLSL", name);
        }
    } while (accept(p, TOKEN_COMMA));
    expect(p, TOKEN_RIGHT_PAREN);
    if (set && binding)
        binding->arguments[binding->argument_count++].expr = set;
    else if (set)
        ast_error(p->env, set, DIAG_BINDING, "in HLSL, 'set' needs 'binding' beside it");
    return list;
}

const AstAttribute *hlsl_parse_layout(Parser *p, const AstAttribute *list)
{
    while (at_layout(p))
        list = parse_qualifiers(p, list);
    return list;
}

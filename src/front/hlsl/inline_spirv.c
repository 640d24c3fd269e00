// Checks the attributes of inline SPIR-V, and attaches them to what they describe.
#include "ir/inline_spirv.h"
#include "front/hlsl/parser.h"

void hlsl_attach_type_attributes(Parser *p, const AstType *type, const AstAttribute *written)
{
    const AstAttribute *attributes = hlsl_place_attributes(p, written, 'A');
    AstSpirvType *spirv = attributes ? ast_type_innermost(type)->spirv : NULL;
    if (!spirv)
        return;
    // An alias template gives the same list again at each use.
    for (uint32_t i = 0; i < spirv->attributes.count; i++) {
        if (spirv->attributes.items[i]->loc == attributes->loc)
            return;
    }
    if (spirv->attributes.count == p->options->limits.nesting_depth)
        hlsl_too_deep(p);
    VEC_PUSH(p->arena, &spirv->attributes, attributes);
}

// A local without a name carries them to the code.
void hlsl_attach_statement_attributes(Parser *p, const AstAttribute *written)
{
    AstDecorations decorations = {.attributes = hlsl_place_attributes(p, written, 'E')};
    if (decorations.attributes)
        hlsl_new_temporary(p, written->loc, scalar_type(p, AST_BOOL))->decorations =
            hlsl_keep_decorations(p, &decorations);
}

void hlsl_check_spirv_variable(Parser *p, const AstVariable *variable)
{
    const AstAttribute *attributes = variable->decorations->attributes;
    const AstAttribute *input = ast_find_attribute(attributes, AST_ATTRIBUTE_VK_EXT_BUILTIN_INPUT);
    const AstAttribute *output =
        ast_find_attribute(attributes, AST_ATTRIBUTE_VK_EXT_BUILTIN_OUTPUT);
    if ((!input && !output) || !target_has(p->options, TARGET_IS_VULKAN))
        return;
    uint32_t number = (uint32_t)(input ? input : output)->arguments[0].integer;
    bool is_const = (variable->qualifiers & AST_CONST) != 0;
    const char *fault = NULL;
    if (input && output)
        fault = "cannot be both an input and an output";
    else if (variable->storage != AST_STORAGE_STATIC || is_const != (input != NULL))
        fault = input ? "is a built-in input, so it must be 'static const'"
                      : "is a built-in output, so it must be 'static' and not 'const'";
    else if (map_get(&p->raw_builtins, map_pair_key(1 + !input, number)))
        fault = "is a built-in that is also declared in the other direction";
    if (fault)
        diag_error(p->env, variable->loc, DIAG_ATTRIBUTE, "'%s' %s", text_of(p, variable->name),
                   fault);
    map_put(p->arena, &p->raw_builtins, map_pair_key(1 + !output, number), true);
}

// These two can decorate only the output that an entry point returns.
void hlsl_check_spirv_function(Parser *p, const AstAttribute *attributes, bool has_semantic)
{
    for (; attributes && !has_semantic; attributes = attributes->next) {
        if (attributes->kind == AST_ATTRIBUTE_VK_EXT_DECORATE_ID ||
            attributes->kind == AST_ATTRIBUTE_VK_EXT_DECORATE_STRING)
            diag_error(p->env, attributes->loc, DIAG_ATTRIBUTE,
                       "a function cannot be decorated with an id or a string");
    }
}

static bool has_attribute(const AstVariable *parameter, AstAttributeKind kind)
{
    return ast_find_attribute(parameter->decorations->attributes, kind) != NULL;
}

// vk::ext_type_def(number, opcode): the call's arguments are the operands of vk::ext_type<number>.
static void define_numbered_type(Parser *p, const AstAttribute *attribute, const AstExpr *call)
{
    TemplateArguments number = {0};
    VEC_PUSH(p->arena, &number,
             (TemplateArgument){.type = scalar_type(p, AST_UINT),
                                .value = attribute->arguments[0].integer,
                                .is_value = true});
    AstSpirvType *spirv =
        hlsl_vk_type(p, BUILTIN_TEMPLATE_NUMBERED_TYPE, &number, call->loc)->spirv;
    if (!spirv || spirv->opcode)
        return;
    spirv->opcode = (uint16_t)attribute->arguments[1].integer;
    for (uint32_t i = 0; i < call->list.count; i++) {
        AstExpr *argument = call->list.operands[i];
        AstSpirvOperand operand = {IR_SPIRV_TYPE, argument->type, 0};
        if (argument->kind != EXPR_OUT_ARGUMENT) {
            operand.kind =
                has_attribute(call->list.function->parameters[i], AST_ATTRIBUTE_VK_EXT_LITERAL)
                    ? IR_SPIRV_LITERAL
                    : IR_SPIRV_CONSTANT;
            hlsl_require_integer(p, argument, "the operand of a type", &operand.value);
        }
        VEC_PUSH(p->arena, &spirv->operands, operand);
    }
}

void hlsl_check_spirv_call(Parser *p, const AstExpr *call)
{
    const AstFunction *callee = call->list.function;
    const AstAttribute *definition =
        ast_find_attribute(callee->decorations->attributes, AST_ATTRIBUTE_VK_EXT_TYPE_DEF);
    if (definition)
        define_numbered_type(p, definition, call);
    for (uint32_t i = 0; i < call->list.count && !definition; i++) {
        AstExpr *argument = call->list.operands[i];
        double value;
        if (has_attribute(callee->parameters[i], AST_ATTRIBUTE_VK_EXT_LITERAL) &&
            !hlsl_evaluate_real(p, argument, &value))
            ast_error(p->env, argument, DIAG_NOT_CONSTANT,
                      "the argument for a 'vk::ext_literal' must be a constant scalar");
    }
}

AstExpr *hlsl_reference_argument(Parser *p, AstExpr *argument, const AstType *type)
{
    if (ast_type_derives_from(argument->type, type) && !is_interface(type))
        argument = hlsl_to_base(p, argument, type);
    if (argument->type == type && ((argument->flags & EXPR_IS_PLACE) || p->context.is_unevaluated))
        return argument;
    ast_error(p->env, argument, DIAG_CONVERSION,
              "the argument for a 'vk::ext_reference' must be a variable of type '%s'",
              type_text(p, type));
    return hlsl_poison(p, argument->loc);
}

void hlsl_complete_spirv_types(Parser *p)
{
    for (uint32_t i = 0; i < p->spirv_types.count; i++) {
        const AstSpirvType *spirv = p->spirv_types.items[i]->spirv;
        for (uint32_t k = 0; k < spirv->operands.count; k++) {
            uint32_t mute = diag_mute(p->env);
            hlsl_complete_instance(p, spirv->operands.items[k].type, spirv->loc);
            diag_unmute(p->env, mute);
        }
    }
    p->spirv_types.count = 0;
}

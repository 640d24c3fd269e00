// Calls of the built-in functions that are one instruction of SPIR-V each.
#include "front/glsl/spirv.h"

enum {
    MAX_TENSOR_ARGUMENTS = 5,
    TENSOR_DATA = 2,
    TENSOR_FLAGS = 3,
};

static const AstDecorations *decorations_with(Parser *p, const AstAttribute *attributes)
{
    return arena_copy(p->arena, &(AstDecorations){.attributes = attributes},
                      sizeof(AstDecorations));
}

static void check_interlock(Parser *p, const Call *call)
{
    p->has_interlock = true;
    if (p->depth != 1)
        diag_error(p->env, call->name.loc, DIAG_STAGE, "'%s' cannot be inside control flow",
                   text_of(p, call->name.atom));
}

AstExpr *glsl_instruction(Parser *p, uint32_t opcode, const AstType *result, const Call *call,
                          uint32_t literals)
{
    glsl_need_spirv(p, call->name.loc, text_of(p, call->name.atom));
    if (glsl_any_poison(call->arguments, call->count))
        return glsl_poison(p, call->name.loc);
    if (opcode == OPCODE_BEGIN_INTERLOCK || opcode == OPCODE_END_INTERLOCK)
        check_interlock(p, call);
    const AstAttribute *attributes = NULL;
    glsl_prepend_needs(p->env, &attributes, OF_OPCODE, opcode);
    glsl_prepend_attribute(p->env, &attributes, AST_ATTRIBUTE_VK_EXT_INSTRUCTION, opcode, NULL, 0);
    AstFunction *function = ARENA_NEW(p->arena, AstFunction);
    *function = (AstFunction){
        .name = call->name.atom,
        .loc = call->name.loc,
        .result = result,
        .parameters = ARENA_ARRAY(p->arena, AstVariable *, call->count),
        .parameter_count = call->count,
        .decorations = decorations_with(p, attributes),
    };
    for (uint32_t i = 0; i < call->count; i++) {
        Variable *parameter = glsl_new_variable(p, call->name, call->arguments[i]->type,
                                                AST_STORAGE_PARAMETER, &glsl_no_qualifiers);
        if (literals >> i & 1)
            glsl_add_attribute(p, parameter, AST_ATTRIBUTE_VK_EXT_LITERAL, 0, 0);
        function->parameters[i] = &parameter->ast;
    }
    AstExpr *node =
        glsl_list_node(p, EXPR_CALL, call->name.loc, result, call->arguments, call->count);
    node->flags = 0;
    node->list.function = function;
    return node;
}

static bool is_at(const Variable *variable, uint64_t words, int64_t location)
{
    return has_word(variable, words) && variable->qualifiers->values[SLOT_LOCATION] == location;
}

AstExpr *glsl_located_argument(Parser *p, uint64_t words, const AstExpr *location)
{
    int64_t number;
    if (!glsl_constant_integer(p, location, "a location", 0, INT32_MAX, &number))
        return glsl_poison(p, location->loc);
    uint32_t payloads = p->shader.interface.count;
    for (uint32_t i = 0; i < payloads + p->unit->globals.count; i++) {
        Variable *variable = i < payloads ? p->shader.interface.items[i]
                                          : glsl_variable_of(p->unit->globals.items[i - payloads]);
        if (is_at(variable, words, number))
            return glsl_pointer_argument(p, glsl_variable_expr(p, variable, location->loc));
    }
    ast_error(p->env, location, DIAG_UNDECLARED, "no %s before this has the location %d",
              words & PAYLOAD_WORDS ? "payload" : "attribute of hit objects", (int)number);
    return glsl_poison(p, location->loc);
}

// Tensors

static bool convert_to(Parser *p, AstExpr **argument, const AstType *type)
{
    if (glsl_conversion_cost(p, (*argument)->type, type) == NO_CONVERSION)
        return false;
    *argument = glsl_convert(p, *argument, type);
    return true;
}

static AstExpr *tensor_size(Parser *p, const Call *call, int64_t rank)
{
    const AstType *word = ast_type_scalar(p->unit, AST_UINT);
    int64_t axis;
    if (call->count != 2 || !convert_to(p, &call->arguments[1], word))
        return NULL;
    if (!glsl_constant_integer(p, call->arguments[1], "the dimension", 0, rank - 1, &axis))
        return glsl_poison(p, call->name.loc);
    return glsl_instruction(p, OPCODE_TENSOR_SIZE, word, call, 0);
}

static bool check_tensor_flags(Parser *p, const Call *call, bool reads, const AstType *element)
{
    int64_t flags = 0;
    if (call->count > TENSOR_FLAGS)
        glsl_constant_integer(p, call->arguments[TENSOR_FLAGS], "the operands of a tensor", 0,
                              TENSOR_NONTEMPORAL | (reads ? TENSOR_OUTSIDE_VALUE : 0), &flags);
    if (!(flags & TENSOR_OUTSIDE_VALUE))
        return call->count < MAX_TENSOR_ARGUMENTS;
    return call->count == MAX_TENSOR_ARGUMENTS &&
           convert_to(p, &call->arguments[MAX_TENSOR_ARGUMENTS - 1], element);
}

AstExpr *glsl_tensor_call(Parser *p, uint32_t opcode, const Call *call)
{
    AstExpr **arguments = call->arguments;
    const AstSpirvType *tensor = call->count > 1 ? arguments[0]->type->spirv : NULL;
    if (!tensor || tensor->opcode != OPCODE_TYPE_TENSOR || tensor->operands.count != 2)
        return NULL;
    const AstType *element = tensor->operands.items[0].type;
    int64_t rank = tensor->operands.items[1].value;
    if (opcode == OPCODE_TENSOR_SIZE)
        return tensor_size(p, call, rank);

    bool reads = opcode == OPCODE_TENSOR_READ;
    const AstType *position =
        ast_type_array(p->unit, ast_type_scalar(p->unit, AST_UINT), (uint32_t)rank);
    if (call->count <= TENSOR_DATA || !convert_to(p, &arguments[1], position))
        return NULL;
    AstExpr *data = arguments[TENSOR_DATA];
    const AstType *type = data->type->plain;
    if ((type->kind == AST_TYPE_ARRAY ? type->element : type) != element ||
        ast_type_is_unsized(type) || !check_tensor_flags(p, call, reads, element))
        return NULL;
    const AstVariable *root = ast_expr_root_variable(arguments[0]);
    if (root && has_word(glsl_variable_of(root), reads ? WORD(WRITEONLY) : WORD(READONLY)))
        diag_error(p->env, call->name.loc, DIAG_TYPE, "'%s' cannot %s tensor",
                   text_of(p, call->name.atom),
                   reads ? "read a 'writeonly'" : "write a 'readonly'");
    if (!reads)
        return glsl_instruction(p, opcode, ast_type_void(p->unit), call, 1u << TENSOR_FLAGS);
    for (uint32_t i = TENSOR_DATA; i + 1 < call->count; i++)
        arguments[i] = arguments[i + 1];
    Call read = {call->name, arguments, call->count - 1};
    return glsl_assign(p, call->name.loc, data,
                       glsl_instruction(p, opcode, type, &read, 1u << TENSOR_DATA));
}

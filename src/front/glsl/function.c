// Declarations of functions, their calls, and the graph of those.
#include <string.h>

#include "front/glsl/parser.h"

#define PARAMETER_WORDS                                                                            \
    (WORD(CONST) | WORD(IN) | WORD(OUT) | WORD(INOUT) | MEMORY_WORDS | VALUE_WORDS |               \
     WORD(SPIRV_LITERAL) | WORD(SPIRV_REFERENCE))

static AstDirection direction_of(const Qualifiers *qualifiers)
{
    if ((qualifiers->words & WORD(INOUT)) || !(~qualifiers->words & (WORD(IN) | WORD(OUT))))
        return AST_DIRECTION_INOUT;
    return qualifiers->words & WORD(OUT) ? AST_DIRECTION_OUT : AST_DIRECTION_IN;
}

// Gives the type, or poison.
static const AstType *check_sized(Parser *p, const AstType *type, SourceLoc loc)
{
    for (const AstType *part = type; part->kind == AST_TYPE_ARRAY; part = part->element) {
        if (ast_type_is_unsized(part)) {
            diag_error(p->env, loc, DIAG_TYPE,
                       "an array that a function takes or returns needs a size");
            return ast_type_error(p->unit);
        }
    }
    return type;
}

static bool is_passed_as_pointer(const Variable *parameter)
{
    const AstSpirvType *spirv = ast_type_innermost(parameter->ast.type)->spirv;
    return has_word(parameter, WORD(SPIRV_REFERENCE)) ||
           (spirv && (spirv->opcode == OPCODE_TYPE_HIT_OBJECT ||
                      spirv->opcode == OPCODE_TYPE_HIT_OBJECT_NV));
}

static Variable *parse_parameter(Parser *p)
{
    const Qualifiers *qualifiers = glsl_parse_qualifiers(p);
    Token name = {.loc = peek(p).loc};
    const AstType *type = glsl_parse_type(p);
    if (at(p, TOKEN_IDENTIFIER)) {
        name = glsl_expect_name(p);
        type = glsl_parse_dimensions(p, type);
    }
    glsl_qualify_reference(p, qualifiers, type);
    glsl_allow(p, qualifiers, PARAMETER_WORDS, 0, "a parameter");
    glsl_check_precision(p, qualifiers, type, name.loc);
    type = check_sized(p, type, name.loc);
    if (type->kind == AST_TYPE_VOID) {
        diag_error(p->env, name.loc, DIAG_TYPE, "a parameter cannot be 'void'");
        type = ast_type_error(p->unit);
    }
    Variable *parameter = glsl_new_variable(p, name, type, AST_STORAGE_PARAMETER, qualifiers);
    if (irgen_is_ray_query(type))
        return parameter;
    if (is_passed_as_pointer(parameter)) {
        parameter->ast.direction = AST_DIRECTION_INOUT;
        glsl_add_attribute(p, parameter, AST_ATTRIBUTE_VK_EXT_REFERENCE, 0, 0);
        return parameter;
    }
    parameter->ast.direction = (uint8_t)direction_of(qualifiers);
    if (parameter->ast.direction != AST_DIRECTION_IN &&
        (has_word(parameter, WORD(CONST)) || holds_resources(type)))
        diag_error(p->env, name.loc, DIAG_MODIFIER,
                   "a constant or opaque parameter cannot be an output");
    return parameter;
}

static void parse_parameters(Parser *p, AstFunction *function)
{
    AstVariableVec parameters = {0};
    glsl_expect(p, TOKEN_LEFT_PAREN);
    if (peek_next(p).kind == TOKEN_RIGHT_PAREN &&
        glsl_named_type(p, peek(p)) == ast_type_void(p->unit))
        advance(p);
    if (!at(p, TOKEN_RIGHT_PAREN)) {
        do {
            SourceLoc first = peek(p).loc;
            Variable *parameter = parse_parameter(p);
            parameter->ast.range = range_from(p, first);
            parameter->ast.index = parameters.count;
            p->names[function->name].is_excused |= parameter->is_poisoned;
            VEC_PUSH(p->arena, &parameters, &parameter->ast);
        } while (accept(p, TOKEN_COMMA));
    }
    glsl_expect(p, TOKEN_RIGHT_PAREN);
    function->parameters = parameters.items;
    function->parameter_count = parameters.count;
    function->variable_count = parameters.count;
}

static void check_redeclaration(Parser *p, const AstFunction *earlier, const AstFunction *function)
{
    bool is_same = earlier->result == function->result;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const AstVariable *a = earlier->parameters[i];
        const AstVariable *b = function->parameters[i];
        is_same &= a->direction == b->direction && !((a->qualifiers ^ b->qualifiers) & AST_CONST);
    }
    if (!is_same)
        diag_error(p->env, function->loc, DIAG_REDEFINITION,
                   "'%s' was declared with another result or other qualifiers",
                   text_of(p, function->name));
}

// Gives the earlier declaration of the same function, if there is one.
static AstFunction *declare_function(Parser *p, const AstFunction *model, bool is_non_uniform)
{
    GlslSymbol *symbol = p->names[model->name].symbol;
    if (!symbol || !symbol->overloads)
        symbol = glsl_declare(p, model->name, model->loc);
    if (p->is_es && !has_feature(p, FEATURE_OLD_NAMES) && glsl_is_builtin_function(p, model->name))
        diag_error(p->env, model->loc, DIAG_REDEFINITION,
                   "GLSL ES does not let '%s' be overloaded or redefined", text_of(p, model->name));
    Overload *overload = symbol->overloads ? glsl_find_overload(p, model) : NULL;
    if (overload) {
        check_redeclaration(p, overload->function, model);
        ast_note_redeclaration(p->unit, overload->function, model);
    } else {
        AstFunction *function = arena_copy(p->arena, model, sizeof(*model));
        function->index = p->unit->functions.count;
        VEC_PUSH(p->arena, &p->unit->functions, function);
        overload = glsl_add_overload(p, symbol, function);
    }
    overload->is_non_uniform |= is_non_uniform;
    return overload->function;
}

static void parse_body(Parser *p, AstFunction *function, const AstFunction *model)
{
    if (function->body)
        diag_error(p->env, model->loc, DIAG_REDEFINITION, "redefinition of '%s'",
                   text_of(p, model->name));
    function->parameters = model->parameters;
    function->result = model->result;
    function->loc = model->loc;
    p->function = function;
    glsl_open_scope(p);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        AstVariable *parameter = function->parameters[i];
        if (parameter->name)
            glsl_declare(p, parameter->name, parameter->loc)->variable =
                glsl_variable_of(parameter);
    }
    function->body = glsl_parse_block(p);
    function->end_loc = p->tokens[p->position - 1].loc;
    function->range = range_from(p, model->range.first);
    glsl_close_scope(p);
    p->function = NULL;
}

void glsl_parse_function(Parser *p, const Qualifiers *qualifiers, const AstType *result, Token name)
{
    if (p->function) {
        diag_error(p->env, name.loc, DIAG_SYNTAX, "a function cannot be declared inside another");
        glsl_give_up(p);
        return;
    }
    glsl_allow(p, qualifiers, VALUE_WORDS | WORD(SPIRV_INSTRUCTION), 0, "a function");
    glsl_check_precision(p, qualifiers, result, name.loc);
    result = check_sized(p, result, name.loc);
    if (holds_resources(result))
        diag_error(p->env, name.loc, DIAG_TYPE, "a function cannot return a '%s'",
                   glsl_spell(p, result));
    AstFunction model = {
        .name = name.atom,
        .loc = name.loc,
        .qualifiers = qualifiers->words & WORD(PRECISE) ? AST_PRECISE : 0,
        .result = result,
        .decorations = &ast_no_decorations,
    };
    if (qualifiers->spirv)
        model.decorations = arena_copy(p->arena, &(AstDecorations){.attributes = qualifiers->spirv},
                                       sizeof(AstDecorations));
    parse_parameters(p, &model);
    glsl_parse_attributes(p);
    model.range = range_from(p, p->declaration_start);
    if (p->is_lost)
        return;
    if (strcmp(text_of(p, name.atom), "main") == 0 &&
        (model.parameter_count || result->kind != AST_TYPE_VOID))
        diag_error(p->env, name.loc, DIAG_ENTRY_POINT, "'main' must take and return nothing");
    AstFunction *function =
        declare_function(p, &model, (qualifiers->words & WORD(NONUNIFORM)) != 0);
    if (at(p, TOKEN_LEFT_BRACE) && !qualifiers->spirv)
        parse_body(p, function, &model);
    else
        glsl_expect(p, TOKEN_SEMICOLON);
}

// Calls

static void check_memory_qualifiers(Parser *p, const AstExpr *argument,
                                    const AstVariable *parameter)
{
    const AstVariable *root = argument->type->has_objects ? ast_expr_root_variable(argument) : NULL;
    uint64_t needed =
        root ? glsl_variable_of(root)->qualifiers->words & (WORD(READONLY) | WORD(WRITEONLY)) : 0;
    if (needed & ~glsl_variable_of(parameter)->qualifiers->words)
        ast_error(p->env, argument, DIAG_MODIFIER,
                  "the parameter lacks the argument's 'readonly' or 'writeonly'");
    // Calls are inlined, so only the resource itself can say this.
    uint64_t demands = glsl_variable_of(parameter)->qualifiers->words & COHERENT_WORDS;
    if (root && demands)
        glsl_add_words(p, glsl_variable_of(root), demands);
}

static AstExpr *call_function(Parser *p, const Overload *overload, const Call *call)
{
    AstFunction *function = overload->function;
    if (p->unit->records_references)
        ast_refer_to_function(p->unit, call->name.loc, function);
    p->non_uniform_uses += overload->is_non_uniform;
    for (uint32_t i = 0; i < call->count; i++) {
        const AstVariable *parameter = function->parameters[i];
        AstExpr *argument = call->arguments[i];
        check_memory_qualifiers(p, argument, parameter);
        if (is_structure_at_address(argument) && function->decorations == &ast_no_decorations)
            ast_error(
                p->env, argument, DIAG_UNSUPPORTED,
                "only a built-in function can take a structure at an address; pass the address");
        if (parameter->direction == AST_DIRECTION_IN)
            call->arguments[i] = glsl_convert(p, argument, parameter->type);
        else if (is_passed_as_pointer(glsl_variable_of(parameter)) &&
                 argument->type->plain == parameter->type)
            call->arguments[i] = glsl_pointer_argument(p, argument);
        else
            call->arguments[i] =
                glsl_out_argument(p, argument, parameter->type, parameter->direction);
    }
    AstExpr *node = glsl_list_node(p, EXPR_CALL, call->name.loc, function->result, call->arguments,
                                   call->count);
    node->flags = 0;
    node->list.function = function;
    VEC_PUSH(p->arena, &p->calls, (CallEdge){p->function, function, call->name.loc});
    return node;
}

static AstExpr *failed_call(Parser *p, const GlslSymbol *symbol, const Call *call)
{
    const Overload *first = NULL;
    for (const Overload *each = symbol ? symbol->overloads : NULL; each; each = each->next) {
        if (!first || each->function->index < first->function->index)
            first = each;
    }
    if (first)
        ast_refer_to_function(p->unit, call->name.loc, first->function);
    return glsl_poison(p, call->name.loc);
}

AstExpr *glsl_call(Parser *p, const Call *call)
{
    const GlslSymbol *symbol = p->names[call->name.atom].symbol;
    if (symbol ? !symbol->overloads : !glsl_names_builtin_function(p, call->name.atom)) {
        glsl_refuse_name(p, call->name, NAME_OF_FUNCTION);
        return glsl_poison(p, call->name.loc);
    }
    if (glsl_any_poison(call->arguments, call->count))
        return failed_call(p, symbol, call);
    bool is_exact = false;
    const Overload *overload = symbol ? glsl_choose_overload(p, call, &is_exact) : NULL;
    AstExpr *builtin = is_exact ? NULL : glsl_builtin_call(p, call, overload != NULL);
    if (builtin)
        return builtin;
    if (overload)
        return call_function(p, overload, call);
    glsl_refuse_call(p, call);
    return failed_call(p, symbol, call);
}

// Takes away each function that nothing left calls. What stays is in a cycle, or called from one.
void glsl_check_recursion(Parser *p)
{
    uint32_t count = p->unit->functions.count;
    uint32_t *callers = ARENA_ARRAY(p->arena, uint32_t, count);
    uint32_t *first_call = ARENA_ARRAY(p->arena, uint32_t, count);
    const CallEdge *calls = p->calls.items;
    for (uint32_t i = p->calls.count; i-- > 0;) {
        if (calls[i].caller) {
            callers[calls[i].callee->index]++;
            first_call[calls[i].caller->index] = i;
        }
    }
    U32Vec uncalled = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (callers[i] == 0)
            VEC_PUSH(p->arena, &uncalled, i);
    }
    while (uncalled.count > 0) {
        const AstFunction *function = p->unit->functions.items[VEC_POP(&uncalled)];
        for (uint32_t i = first_call[function->index];
             i < p->calls.count && calls[i].caller == function; i++) {
            if (--callers[calls[i].callee->index] == 0)
                VEC_PUSH(p->arena, &uncalled, calls[i].callee->index);
        }
    }
    for (uint32_t i = p->calls.count; i-- > 0;) {
        if (calls[i].caller && callers[calls[i].caller->index] > 0) {
            diag_error(p->env, calls[i].loc, DIAG_RECURSION,
                       "this call of '%s' is part of a recursion",
                       text_of(p, calls[i].callee->name));
            return;
        }
    }
}

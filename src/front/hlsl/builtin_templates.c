// The namespaces `vk` and `std`, with the templates that DXC builds into them. Each is made when
// the source first names it.
#include "front/hlsl/parser.h"
#include "ir/inline_spirv.h"

#include <string.h>

enum {
    MAX_OPCODE = 0xffff,
    MAX_ALIGNMENT = 1 << 28,
};

typedef struct TemplateRow {
    char scope[4];
    char name[18];
    // A letter for each argument: t for a type, v for a value. Those after `|` are optional, and
    // the one before `*` may be repeated.
    char form[8];
} TemplateRow;

static const TemplateRow rows[] = {
    [BUILTIN_TEMPLATE_IS_SAME] = {"std", "is_same", "tt"},
    [BUILTIN_TEMPLATE_INTEGRAL_CONSTANT] = {"vk", "integral_constant", "tv"},
    [BUILTIN_TEMPLATE_LITERAL] = {"vk", "Literal", "t"},
    [BUILTIN_TEMPLATE_SPIRV_TYPE] = {"vk", "SpirvType", "vvv|t*"},
    [BUILTIN_TEMPLATE_OPAQUE_TYPE] = {"vk", "SpirvOpaqueType", "v|t*"},
    [BUILTIN_TEMPLATE_NUMBERED_TYPE] = {"vk", "ext_type", "v"},
    [BUILTIN_TEMPLATE_RESULT_ID] = {"vk", "ext_result_id", "t"},
    [BUILTIN_TEMPLATE_BUFFER_POINTER] = {"vk", "BufferPointer", "t|v"},
};

// An empty struct in `scope`, with the constant `value` if that has a type.
static AstType *new_tag_struct(Parser *p, Scope *scope, Atom name, const AstType *base,
                               TemplateArgument value)
{
    Scope *outer = p->context.scope;
    p->context.scope = scope;
    AstType *type = hlsl_new_record(p, name, LOC_NONE);
    p->context.scope = outer;
    Scope *members = hlsl_type_scope(p, type);
    members->is_defined = true;
    if (base) {
        AstVariable *field =
            ast_variable_new(p->unit, ATOM_NONE, LOC_NONE, base, AST_STORAGE_FIELD);
        field->is_base = true;
        VEC_PUSH(p->arena, &type->record->fields, field);
    }
    if (value.type) {
        Symbol *symbol =
            hlsl_add_member(p, members, SYMBOL_CONSTANT, atom_from_text(p->env, "value"), LOC_NONE);
        symbol->type = value.type;
        symbol->value = value.value;
    }
    ast_type_complete_struct(p->unit, type);
    return type;
}

static Atom truth_name(Parser *p, bool truth)
{
    return atom_from_text(p->env, truth ? "true_type" : "false_type");
}

static void declare_members(Parser *p, Scope *scope, const char *text)
{
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        if (strcmp(rows[i].scope, text) != 0)
            continue;
        Template *generic = ARENA_NEW(p->arena, Template);
        *generic = (Template){.kind = TEMPLATE_BUILTIN,
                              .builtin = (BuiltinTemplate)i,
                              .name = atom_from_text(p->env, rows[i].name),
                              .id = p->next_id++,
                              .scope = scope};
        hlsl_add_member(p, scope, SYMBOL_TEMPLATE, generic->name, LOC_NONE)->generic = generic;
    }
    for (int truth = 0; truth <= 1 && text[0] == 's'; truth++) {
        TemplateArgument value = {.type = scalar_type(p, AST_BOOL), .value = truth};
        Symbol *symbol = hlsl_add_member(p, scope, SYMBOL_TYPE, truth_name(p, truth), LOC_NONE);
        symbol->type = new_tag_struct(p, scope, symbol->name, NULL, value);
    }
}

Symbol *hlsl_builtin_namespace(Parser *p, Atom name)
{
    const char *text = text_of(p, name);
    Symbol **known = strcmp(text, "vk") == 0    ? &p->vk_namespace
                     : strcmp(text, "std") == 0 ? &p->std_namespace
                                                : NULL;
    if (!known || *known)
        return known ? *known : NULL;
    Scope *scope = hlsl_new_scope(p, SCOPE_NAMESPACE, p->global_scope);
    scope->prefix = atom_from_text(p->env, arena_format(p->arena, "%s::", text));
    declare_members(p, scope, text);
    *known = ARENA_NEW(p->arena, Symbol);
    **known = (Symbol){.kind = SYMBOL_NAMESPACE, .name = name, .scope = scope};
    return *known;
}

bool hlsl_sees_vk_namespace(Parser *p)
{
    Atom name = atom_from_text(p->env, rows[BUILTIN_TEMPLATE_OPAQUE_TYPE].name);
    return hlsl_lookup(p, name, WANT_TYPE) == hlsl_declared_in(p, p->vk_namespace->scope, name);
}

// Instances

static bool check_form(Parser *p, const Template *generic, const TemplateArguments *arguments,
                       SourceLoc loc)
{
    const char *form = rows[generic->builtin].form;
    const char *fault = arguments->count < strcspn(form, "|") ? "too few" : NULL;
    for (uint32_t i = 0; i < arguments->count && !fault; i++) {
        const TemplateArgument *argument = &arguments->items[i];
        form += *form == '|';
        if (!*form)
            fault = "too many";
        else if (argument->is_value != (*form == 'v') || hlsl_is_bare_template(argument))
            fault = "the wrong kinds of";
        else
            form += form[1] != '*';
    }
    if (fault)
        diag_error(p->env, loc, DIAG_TEMPLATE, "%s template arguments for '%s%s'", fault,
                   text_of(p, generic->scope->prefix), text_of(p, generic->name));
    return !fault;
}

static const Instance *instance_of(Parser *p, const AstType *type, BuiltinTemplate builtin)
{
    const Instance *instance = hlsl_instance_of(p, type);
    return instance && instance->generic->kind == TEMPLATE_BUILTIN &&
                   instance->generic->builtin == builtin
               ? instance
               : NULL;
}

static bool add_spirv_operand(Parser *p, AstSpirvType *spirv, const AstType *type, SourceLoc loc)
{
    const Instance *literal = instance_of(p, type, BUILTIN_TEMPLATE_LITERAL);
    const Instance *constant = instance_of(p, literal ? literal->arguments.items[0].type : type,
                                           BUILTIN_TEMPLATE_INTEGRAL_CONSTANT);
    AstSpirvOperand operand = {IR_SPIRV_TYPE, type, 0};
    if (constant) {
        const TemplateArgument *value = &constant->arguments.items[1];
        operand = (AstSpirvOperand){literal ? IR_SPIRV_LITERAL : IR_SPIRV_CONSTANT, value->type,
                                    value->value};
    } else if (literal) {
        diag_error(p->env, loc, DIAG_TEMPLATE,
                   "the argument of 'vk::Literal' must be a 'vk::integral_constant'");
        return false;
    }
    VEC_PUSH(p->arena, &spirv->operands, operand);
    return true;
}

static bool is_alignment(int64_t value)
{
    return value >= 0 && value <= MAX_ALIGNMENT && !(value & (value - 1));
}

static const AstType *spirv_type(Parser *p, const Instance *instance, SourceLoc loc)
{
    const TemplateArgument *arguments = instance->arguments.items;
    bool has_size = instance->generic->builtin == BUILTIN_TEMPLATE_SPIRV_TYPE;
    if (arguments[0].value < 1 || arguments[0].value > MAX_OPCODE ||
        (has_size && (arguments[1].value > MAX_ALIGNMENT || !is_alignment(arguments[2].value)))) {
        diag_error(p->env, loc, DIAG_TEMPLATE,
                   "a SPIR-V type needs an opcode of 16 bits, a size of at most %d bytes, and an "
                   "alignment that is a power of two",
                   MAX_ALIGNMENT);
        return error_type(p);
    }
    AstSpirvType spirv = {.name = hlsl_instance_name(p, instance),
                          .loc = loc,
                          .opcode = (uint32_t)arguments[0].value,
                          .size = has_size ? (uint32_t)arguments[1].value : 0,
                          .alignment = has_size ? (uint32_t)arguments[2].value : 0};
    for (uint32_t i = has_size ? 3 : 1; i < instance->arguments.count; i++) {
        if (!add_spirv_operand(p, &spirv, arguments[i].type, loc))
            return error_type(p);
    }
    const AstType *type = ast_type_new_spirv(p->unit, &spirv);
    VEC_PUSH(p->arena, &p->spirv_types, type);
    return type;
}

static const AstType *buffer_pointer(Parser *p, const TemplateArgument *arguments, SourceLoc loc)
{
    const AstType *element = arguments[0].type;
    if (!is_alignment(arguments[1].value))
        diag_error(p->env, loc, DIAG_TEMPLATE, "an alignment must be a power of two");
    else if (element->has_objects || element->kind == AST_TYPE_VOID || ast_type_is_unsized(element))
        diag_error(p->env, loc, DIAG_TYPE, "'vk::BufferPointer' cannot point to '%s'",
                   type_text(p, element));
    else
        return ast_type_object(p->unit, (AstObject){.kind = AST_OBJECT_BUFFER_POINTER}, element,
                               (uint32_t)arguments[1].value);
    return error_type(p);
}

static const AstType *make_instance(Parser *p, const Instance *instance, SourceLoc loc)
{
    const TemplateArgument *arguments = instance->arguments.items;
    Scope *scope = instance->generic->scope;
    Atom name = hlsl_instance_name(p, instance);
    switch (instance->generic->builtin) {
    case BUILTIN_TEMPLATE_IS_SAME: {
        Atom base = truth_name(p, hlsl_same_argument(&arguments[0], &arguments[1]));
        return new_tag_struct(p, scope, name, hlsl_declared_in(p, scope, base)->type,
                              (TemplateArgument){0});
    }
    case BUILTIN_TEMPLATE_INTEGRAL_CONSTANT:
        return new_tag_struct(p, scope, name, NULL, arguments[1]);
    case BUILTIN_TEMPLATE_LITERAL:
        return new_tag_struct(p, scope, name, NULL, (TemplateArgument){0});
    case BUILTIN_TEMPLATE_NUMBERED_TYPE:
        return ast_type_new_spirv(p->unit, &(AstSpirvType){.name = name, .loc = loc});
    case BUILTIN_TEMPLATE_BUFFER_POINTER:
        return buffer_pointer(p, arguments, loc);
    default:
        return spirv_type(p, instance, loc);
    }
}

// Gives the values their types, so that equal instances are found again.
static bool settle_arguments(Parser *p, const Template *generic, TemplateArguments *arguments,
                             SourceLoc loc)
{
    const AstType *type = scalar_type(p, AST_UINT);
    if (generic->builtin == BUILTIN_TEMPLATE_BUFFER_POINTER && arguments->count == 1)
        VEC_PUSH(p->arena, arguments, (TemplateArgument){.type = type, .is_value = true});
    if (generic->builtin == BUILTIN_TEMPLATE_INTEGRAL_CONSTANT)
        type = arguments->items[0].type;
    if (type->kind != AST_TYPE_SCALAR || ast_scalar_is_float(type->scalar)) {
        diag_error(p->env, loc, DIAG_TEMPLATE, "a template's value must be an integer");
        return false;
    }
    for (uint32_t i = 0; i < arguments->count; i++) {
        TemplateArgument *argument = &arguments->items[i];
        argument->generic = NULL;
        if (argument->is_value) {
            argument->type = type;
            argument->value = hlsl_wrap_integer(type->scalar, argument->value);
        }
    }
    return true;
}

const AstType *hlsl_instantiate_builtin(Parser *p, Template *generic, TemplateArguments *arguments,
                                        SourceLoc loc)
{
    if (!check_form(p, generic, arguments, loc) || !settle_arguments(p, generic, arguments, loc))
        return error_type(p);
    // A value is its result id anyway.
    if (generic->builtin == BUILTIN_TEMPLATE_RESULT_ID)
        return arguments->items[0].type;
    Instance *instance = hlsl_intern_instance(p, generic->id, arguments, loc);
    if (instance->type)
        return instance->type;
    instance->generic = generic;
    instance->is_started = true;
    const AstType *type = make_instance(p, instance, loc);
    if (ast_type_is_error(type))
        return type;
    instance->type = type;
    if (type->record)
        hlsl_type_scope(p, type)->instance = instance;
    else
        map_put_pointer(p->arena, &p->object_instances, type->id, instance);
    return type;
}

const AstType *hlsl_vk_type(Parser *p, BuiltinTemplate builtin, TemplateArguments *arguments,
                            SourceLoc loc)
{
    Scope *scope = hlsl_builtin_namespace(p, atom_from_text(p->env, "vk"))->scope;
    const Symbol *symbol = hlsl_declared_in(p, scope, atom_from_text(p->env, rows[builtin].name));
    // The source may have redefined it, which has been reported.
    if (symbol->kind != SYMBOL_TEMPLATE || symbol->generic->kind != TEMPLATE_BUILTIN)
        return error_type(p);
    return hlsl_instantiate_builtin(p, symbol->generic, arguments, loc);
}

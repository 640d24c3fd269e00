// Generates what the source spells in inline SPIR-V.
#include "front/irgen/inline_spirv.h"

#include "front/builtins/emit.h"
#include "front/irgen/stage.h"

// The numbers of SPIR-V that change what the compiler itself must do.
enum {
    DECORATION_BINDING = 33,
    DECORATION_DESCRIPTOR_SET = 34,
    STORAGE_UNIFORM_CONSTANT = 0,
    STORAGE_FUNCTION = 7,
    MODE_EARLY_AND_LATE_TESTS = 5017,
    MODE_STENCIL_UNCHANGED_FRONT = 5079,
    MAX_OPCODE = 0xffff,
};

static bool has_inline_spirv(const Generator *gen)
{
    return target_has(gen->env->options, TARGET_HAS_INLINE_SPIRV);
}

static void require_target(const Generator *gen, SourceLoc loc)
{
    if (!has_inline_spirv(gen) && gen->is_unit_complete)
        diag_fatal(gen->env, loc, DIAG_UNSUPPORTED, "inline SPIR-V needs the SPIR-V target, not %s",
                   gen->env->options->target.name);
}

void irgen_read_requirements(Generator *gen, const AstAttribute *attributes)
{
    for (; attributes; attributes = attributes->next) {
        if (attributes->kind == AST_ATTRIBUTE_VK_EXT_CAPABILITY)
            ir_spirv_need_capability(gen->module, (uint32_t)attributes->arguments[0].integer);
        else if (attributes->kind == AST_ATTRIBUTE_VK_EXT_EXTENSION)
            ir_spirv_need_extension(gen->module, attributes->arguments[0].text);
    }
}

// Types

static IrSpirvOperand type_operand(Generator *gen, const AstSpirvOperand *operand)
{
    IrType type = irgen_type(gen, operand->type);
    if (operand->kind == IR_SPIRV_TYPE)
        return (IrSpirvOperand){IR_SPIRV_TYPE, type};
    return (IrSpirvOperand){operand->kind, ir_const_int(gen->module, type, operand->value)};
}

IrType irgen_spirv_type(Generator *gen, const AstSpirvType *type)
{
    Env *env = gen->env;
    require_target(gen, type->loc);
    if (!type->opcode)
        diag_fatal(env, type->loc, DIAG_TYPE, "'%s' is used, but nothing defines it",
                   atom_text(env, type->name));
    if (++gen->open_spirv_types > env->options->limits.nesting_depth)
        diag_limit(env, type->loc, "'%s' contains itself, or is nested too deep",
                   atom_text(env, type->name));
    IrSpirvOperand *operands = ARENA_ARRAY(env->arena, IrSpirvOperand, type->operands.count);
    for (uint32_t i = 0; i < type->operands.count; i++)
        operands[i] = type_operand(gen, &type->operands.items[i]);
    gen->open_spirv_types--;
    for (uint32_t i = 0; i < type->attributes.count; i++)
        irgen_read_requirements(gen, type->attributes.items[i]);
    IrSpirvForm form = {.code = type->opcode, .count = type->operands.count, .operands = operands};
    return ir_spirv_type(gen->module, &form, type->size, type->alignment);
}

// Decorations and execution modes

// IR_NONE if it names none.
static IrRef specialization_constant(const Generator *gen, const AstExpr *expr)
{
    if (expr->kind != EXPR_VARIABLE || expr->variable->storage != AST_STORAGE_UNIFORM)
        return IR_NONE;
    IrRef global = gen->uniforms[expr->variable->index].objects.global;
    return global && ir_global(gen->module, global)->constant_id.is_given ? global : IR_NONE;
}

static IrSpirvOperand form_operand(Generator *gen, const AstExpr *expr, IrSpirvOperandKind kind)
{
    if (expr->kind == EXPR_STRING && kind != IR_SPIRV_CONSTANT)
        return (IrSpirvOperand){IR_SPIRV_TEXT, expr->text};
    IrRef value = kind == IR_SPIRV_CONSTANT ? specialization_constant(gen, expr) : IR_NONE;
    if (!value && expr->type->kind == AST_TYPE_SCALAR && kind != IR_SPIRV_TEXT)
        value = irgen_evaluate(gen, expr);
    if (value)
        return (IrSpirvOperand){kind, value};
    ast_error(gen->env, expr, DIAG_NOT_CONSTANT, "this operand must be %s",
              kind == IR_SPIRV_TEXT ? "a string" : "a constant scalar");
    return (IrSpirvOperand){IR_SPIRV_LITERAL, ir_const_u32(gen->module, 0)};
}

void irgen_spirv_form(Generator *gen, const IrSpirvForm **list, uint32_t code,
                      AstExpr *const *operands, uint32_t count, IrSpirvOperandKind kind)
{
    IrSpirvOperand *made = ARENA_ARRAY(gen->env->arena, IrSpirvOperand, count);
    for (uint32_t i = 0; i < count; i++)
        made[i] = form_operand(gen, operands[i], kind);
    ir_spirv_append(gen->module, list, &(IrSpirvForm){NULL, code, count, made});
}

static void add_attribute_form(Generator *gen, const IrSpirvForm **list,
                               const AstAttribute *attribute, IrSpirvOperandKind kind)
{
    uint32_t count = attribute->argument_count - 1;
    AstExpr **operands = ARENA_ARRAY(gen->env->arena, AstExpr *, count);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = attribute->arguments[i + 1].expr;
    irgen_spirv_form(gen, list, (uint32_t)attribute->arguments[0].integer, operands, count, kind);
}

const IrSpirvForm *irgen_spirv_decorations(Generator *gen, const AstAttribute *attributes)
{
    const IrSpirvForm *list = NULL;
    if (!attributes || !gen->is_unit_complete || !has_inline_spirv(gen))
        return NULL;
    irgen_read_requirements(gen, attributes);
    for (; attributes; attributes = attributes->next) {
        if (attributes->kind == AST_ATTRIBUTE_VK_EXT_DECORATE)
            add_attribute_form(gen, &list, attributes, IR_SPIRV_LITERAL);
        else if (attributes->kind == AST_ATTRIBUTE_VK_EXT_DECORATE_ID)
            add_attribute_form(gen, &list, attributes, IR_SPIRV_CONSTANT);
        else if (attributes->kind == AST_ATTRIBUTE_VK_EXT_DECORATE_STRING)
            add_attribute_form(gen, &list, attributes, IR_SPIRV_TEXT);
    }
    return list;
}

IrOptional irgen_decoration_number(const Generator *gen, const IrSpirvForm *list,
                                   uint32_t decoration)
{
    for (; list; list = list->next) {
        if (list->code == decoration && list->count == 1 &&
            list->operands[0].kind == IR_SPIRV_LITERAL)
            return (IrOptional){true,
                                (uint32_t)ir_const_bits(gen->module, list->operands[0].value, 0)};
    }
    return (IrOptional){0};
}

void irgen_read_spirv_modes(Generator *gen, const AstAttribute *attributes)
{
    for (; attributes; attributes = attributes->next) {
        if (attributes->kind != AST_ATTRIBUTE_VK_SPV_EXECUTION_MODE)
            continue;
        if ((uint64_t)attributes->arguments[0].integer > UINT16_MAX)
            diag_error(gen->env, attributes->loc, DIAG_ATTRIBUTE, "%lld is no execution mode",
                       (long long)attributes->arguments[0].integer);
        add_attribute_form(gen, &gen->stage->entry->spirv_modes, attributes, IR_SPIRV_LITERAL);
    }
}

void irgen_read_late_tests(Generator *gen, const AstAttribute *attributes)
{
    enum {
        MODES_OF_A_FACE = 3
    };
    if (!has_inline_spirv(gen))
        return;
    const IrSpirvForm **modes = &gen->stage->entry->spirv_modes;
    bool is_late = ast_find_attribute(attributes, AST_ATTRIBUTE_VK_EARLY_AND_LATE_TESTS) != NULL;
    if (is_late)
        irgen_spirv_form(gen, modes, MODE_EARLY_AND_LATE_TESTS, NULL, 0, IR_SPIRV_LITERAL);
    uint32_t faces = 0;
    for (; attributes; attributes = attributes->next) {
        uint32_t mode = attributes->kind - (uint32_t)AST_ATTRIBUTE_VK_STENCIL_UNCHANGED_FRONT;
        if (mode >= 2 * MODES_OF_A_FACE)
            continue;
        uint32_t face = 1u << mode / MODES_OF_A_FACE;
        if (!is_late || (faces & face))
            diag_error(gen->env, attributes->loc, DIAG_ATTRIBUTE,
                       is_late ? "a face can have only one 'vk::stencil_ref' attribute"
                               : "this attribute needs 'vk::early_and_late_tests'");
        faces |= face;
        irgen_spirv_form(gen, modes, MODE_STENCIL_UNCHANGED_FRONT + mode, NULL, 0,
                         IR_SPIRV_LITERAL);
    }
}

void irgen_spirv_mode_call(Emitter *e, const AstExpr *call, IrSpirvOperandKind kind)
{
    Generator *gen = e->gen;
    require_target(gen, call->loc);
    IrSpirvOperand mode = form_operand(gen, call->list.operands[0], IR_SPIRV_LITERAL);
    irgen_spirv_form(gen, &gen->stage->entry->spirv_modes,
                     (uint32_t)ir_const_bits(gen->module, mode.value, 0), call->list.operands + 1,
                     call->list.count - 1, kind);
}

// Variables

static bool is_opaque(const AstType *type)
{
    type = ast_type_innermost(type);
    return ast_type_is_object(type, AST_OBJECT_SPIRV) && !type->spirv->size;
}

static IrOptional storage_class_of(const AstVariable *variable)
{
    return irgen_attribute_number(variable->decorations, AST_ATTRIBUTE_VK_EXT_STORAGE_CLASS);
}

bool irgen_has_own_storage(const AstVariable *variable)
{
    if (variable->decorations->attributes && storage_class_of(variable).is_given)
        return storage_class_of(variable).value != STORAGE_FUNCTION;
    return variable->storage == AST_STORAGE_UNIFORM && variable->type->has_objects &&
           is_opaque(variable->type);
}

static void add_number(Generator *gen, IrGlobal *global, uint32_t decoration, uint32_t number)
{
    IrSpirvOperand operand = {IR_SPIRV_LITERAL, ir_const_u32(gen->module, number)};
    if (!irgen_decoration_number(gen, global->spirv_decorations, decoration).is_given)
        ir_spirv_append(gen->module, &global->spirv_decorations,
                        &(IrSpirvForm){NULL, decoration, 1, &operand});
}

// It is no resource to the layout, so it has only the binding that the source states.
static void bind_as_stated(Generator *gen, const AstVariable *variable, IrGlobal *global)
{
    const AstAttribute *binding =
        ast_find_attribute(variable->decorations->attributes, AST_ATTRIBUTE_VK_BINDING);
    const AstRegister *place = variable->decorations->registers;
    if (binding || place) {
        uint32_t set = binding && binding->argument_count > 1
                           ? (uint32_t)binding->arguments[1].integer
                       : place ? place->space
                               : 0;
        add_number(gen, global, DECORATION_DESCRIPTOR_SET, set);
        add_number(gen, global, DECORATION_BINDING,
                   binding ? (uint32_t)binding->arguments[0].integer : place->number);
    } else if (global->storage_class == STORAGE_UNIFORM_CONSTANT &&
               !irgen_decoration_number(gen, global->spirv_decorations, DECORATION_BINDING)
                    .is_given) {
        diag_error(gen->env, variable->loc, DIAG_BINDING,
                   "'%s' is a descriptor of an inline SPIR-V type, and needs 'vk::binding'",
                   atom_text(gen->env, variable->name));
    }
}

IrRef irgen_own_storage(Generator *gen, const AstVariable *variable)
{
    IrRef known = map_get(&gen->own_storage, (uintptr_t)variable);
    if (known)
        return known;
    require_target(gen, variable->loc);
    IrGlobal global = {
        .name = variable->name,
        .loc = variable->loc,
        .type = irgen_type(gen, variable->type),
        .space = IR_SPACE_SPIRV,
        .storage_class = storage_class_of(variable).value,
        .spirv_decorations = irgen_spirv_decorations(gen, variable->decorations->attributes),
    };
    if (variable->type->has_objects && !is_opaque(variable->type))
        diag_fatal(gen->env, variable->loc, DIAG_ATTRIBUTE,
                   "'vk::ext_storage_class' cannot move a resource");
    bind_as_stated(gen, variable, &global);
    IrRef ref = ir_add_global(gen->module, &global);
    map_put(gen->env->arena, &gen->own_storage, (uintptr_t)variable, ref);
    return ref;
}

IrRef irgen_device_pointer(Emitter *e, IrRef address, const AstType *type)
{
    if (!has_inline_spirv(e->gen))
        diag_fatal(e->gen->env, e->b->loc, DIAG_UNSUPPORTED,
                   "'vk::BufferPointer' needs the SPIR-V target");
    uint32_t alignment = type->count ? type->count : ast_type_alignment(type->element);
    IrType pointer = ir_pointer_type(IR_SPACE_STORAGE, irgen_type(e->gen, type->element));
    return IR_EMIT(e->b, OP_DEVICE_POINTER, pointer, address, ir_literal(alignment));
}

// Instructions

static IrRef wrap_operand(Emitter *e, IrRef value, IrSpirvPassing passing)
{
    return IR_EMIT(e->b, OP_SPIRV_OPERAND, IR_U32, value, ir_literal(passing));
}

// What no pointer reaches is passed as a copy.
static IrRef reference_operand(Emitter *e, const AstExpr *argument)
{
    Place place;
    irgen_place(e, argument, &place);
    if (irgen_is_resource(argument->type))
        return wrap_operand(e, place_load(e, &place), IR_SPIRV_AS_DESCRIPTOR);
    const Place *whole = place.kind == PLACE_COMPONENTS ? place.whole : &place;
    if (whole->kind == PLACE_TEXEL && whole->type->leaf_count == 1 &&
        (argument->flags & EXPR_IS_ASSIGNABLE))
        return builtin_texel_pointer(e->b, whole->ref, whole->index);
    IrRef pointer = place_pointer(e, &place);
    if (pointer != IR_NONE)
        return pointer;
    if (argument->flags & EXPR_IS_ASSIGNABLE)
        ast_error(e->gen->env, argument, DIAG_TYPE,
                  "no pointer reaches this, so an inline instruction cannot take it by reference");
    pointer = ir_variable(e->b, irgen_type(e->gen, argument->type), ATOM_NONE);
    ir_store(e->b, pointer, place_load(e, &place));
    return pointer;
}

static IrRef instruction_operand(Emitter *e, const AstVariable *parameter, const AstExpr *argument)
{
    if (argument->kind == EXPR_OUT_ARGUMENT) {
        if (argument->type != argument->operand->type)
            ast_error(e->gen->env, argument, DIAG_TYPE,
                      "an inline instruction takes a pointer to this, so it must be a '%s'",
                      ast_type_name(e->gen->unit, argument->type));
        return reference_operand(e, argument->operand);
    }
    if (argument->kind == EXPR_STRING)
        return ir_literal(argument->text);
    IrRef value = irgen_value(e, argument);
    e->b->loc = argument->loc;
    return ast_find_attribute(parameter->decorations->attributes, AST_ATTRIBUTE_VK_EXT_LITERAL)
               ? wrap_operand(e, value, IR_SPIRV_AS_LITERAL)
               : value;
}

IrRef irgen_spirv_call(Emitter *e, const AstExpr *call)
{
    Generator *gen = e->gen;
    const AstFunction *function = call->list.function;
    const AstAttribute *attributes = function->decorations->attributes;
    const AstAttribute *instruction =
        ast_find_attribute(attributes, AST_ATTRIBUTE_VK_EXT_INSTRUCTION);
    require_target(gen, call->loc);
    irgen_read_requirements(gen, attributes);
    // A call of a function with vk::ext_type_def has defined its type, and does nothing.
    if (!instruction)
        return irgen_undefined(e, call->type);
    int64_t opcode = instruction->arguments[0].integer;
    if (opcode < 0 || opcode > MAX_OPCODE)
        diag_fatal(gen->env, instruction->loc, DIAG_ATTRIBUTE, "an opcode must be from 0 to %d",
                   MAX_OPCODE);

    VEC_RESERVE(gen->env->arena, &gen->operands, 1);
    uint32_t first = gen->operands.count;
    for (uint32_t i = 0; i < call->list.count; i++)
        irgen_push(e, instruction_operand(e, function->parameters[i], call->list.operands[i]));
    e->b->loc = call->loc;
    Atom set = instruction->argument_count > 1 ? instruction->arguments[1].text : ATOM_NONE;
    IrRef result = ir_spirv_instruction(
        e->b, (uint32_t)opcode, atom_length(gen->env, set) ? set : ATOM_NONE,
        irgen_type(gen, call->type), gen->operands.items + first, call->list.count);
    gen->operands.count = first;
    return call->type->kind == AST_TYPE_VOID ? IR_NONE : result;
}

// Writes the text form.
#include <math.h>

#include "base/number.h"
#include "ir/constant.h"
#include "ir/spelling.h"
#include "ir/text.h"

enum {
    INDENT = 2,
    DEEPEST_INDENT = 64
};

static void print_flags(Buffer *out, IrWords words, uint32_t flags, const char *prefix)
{
    for (uint32_t bit = 0; bit < words.count; bit++) {
        if (flags >> bit & 1)
            buffer_format(out, "%s%s", prefix, words.words[bit]);
    }
}

static void print_resource(Buffer *out, const IrModule *module, const IrResourceType *resource)
{
    buffer_format(out, "%s<", ir_resource_kind_words().words[resource->kind]);
    ir_print_type(out, module, resource->element);
    if (resource->dimension != IR_DIMENSION_NONE)
        buffer_format(out, " %s", ir_dimension_words().words[resource->dimension]);
    print_flags(out, ir_resource_flag_words(), resource->flags, " ");
    if (resource->sample_count)
        buffer_format(out, " #%u", resource->sample_count);
    buffer_append_char(out, '>');
}

// Structs are numbered among themselves, so that the numbers survive printing and parsing.
static uint32_t struct_number(const IrModule *module, IrType type)
{
    return ir_compound(module, type)->struct_number;
}

void ir_print_type(Buffer *out, const IrModule *module, IrType type)
{
    switch (ir_type_kind(module, type)) {
    case IR_TYPE_POINTER:
        buffer_format(out, "*%s ", ir_space_words().words[ir_space_of(type)]);
        ir_print_type(out, module, ir_pointee(type));
        break;
    case IR_TYPE_ARRAY:
        buffer_format(out, "[%u]", ir_compound(module, type)->count);
        ir_print_type(out, module, ir_compound(module, type)->element);
        break;
    case IR_TYPE_STRUCT:
        buffer_format(out, "$%u", struct_number(module, type));
        break;
    case IR_TYPE_RESOURCE:
        print_resource(out, module, ir_resource(module, type));
        break;
    case IR_TYPE_SPIRV:
        buffer_format(out, "spirv<#%u>", ir_compound(module, type)->spirv->code);
        break;
    case IR_TYPE_RAY_QUERY:
        buffer_append_text(out, "ray_query");
        break;
    default:
        buffer_append_text(out, ir_scalar_words().words[ir_scalar_of(type)]);
        if (ir_is_matrix(type))
            buffer_format(out, "x%u", ir_rows(type));
        if (ir_is_matrix(type) || ir_is_vector(type))
            buffer_format(out, "x%u", ir_width(type));
        break;
    }
}

static void print_component(Buffer *out, const IrModule *module, IrRef constant, uint32_t index)
{
    IrType type = ir_constant(module, constant)->type;
    unsigned long long bits = ir_const_bits(module, constant, index);
    if (ir_is_signed(type))
        buffer_format(out, "%lld", (long long)ir_const_as_int(module, constant, index));
    else if (!ir_is_float(type))
        buffer_format(out, "%llu", bits);
    else if (isfinite(ir_const_as_float(module, constant, index)))
        float_format(out, ir_const_as_float(module, constant, index), ir_bit_size(type));
    else
        buffer_format(out, "0x%llx", bits);
}

static void print_constant(Buffer *out, const IrModule *module, IrRef ref)
{
    const IrConstant *constant = ir_constant(module, ref);
    ir_print_type(out, module, constant->type);
    buffer_append_char(out, '(');
    if (constant->kind == IR_CONSTANT_UNDEFINED)
        buffer_append_text(out, "undefined");
    uint32_t count = constant->kind < IR_CONSTANT_ZERO ? ir_part_count(module, constant->type) : 0;
    for (uint32_t i = 0; i < count; i++) {
        buffer_append_text(out, i ? ", " : "");
        if (constant->kind == IR_CONSTANT_NUMERIC)
            print_component(out, module, ref, i);
        else
            print_constant(out, module, constant->parts[i]);
    }
    buffer_append_char(out, ')');
}

static void print_operand(Buffer *out, const IrModule *module, IrRef ref)
{
    static const char sigils[] = {
        [IR_REF_INSTRUCTION] = '%', [IR_REF_GLOBAL] = '@', [IR_REF_LITERAL] = '#'};
    if (ref == IR_NONE)
        buffer_append_char(out, '_');
    else if (ir_is_constant(ref))
        print_constant(out, module, ref);
    else
        buffer_format(out, "%c%u", sigils[ir_ref_kind(ref)], ir_ref_index(ref));
}

static void print_name(Buffer *out, const IrModule *module, Atom name)
{
    if (name)
        buffer_format(out, " \"%s\"", atom_text(module->env, name));
}

static void print_operands(Buffer *out, const IrModule *module, const IrInst *inst)
{
    uint32_t count = inst->op == OP_VECTOR ? inst->count / 2 : inst->count;
    while (count && inst->args[count - 1] == IR_NONE)
        count--;
    for (uint32_t i = 0; i < count; i++) {
        buffer_append_text(out, i ? ", " : " ");
        print_operand(out, module, inst->args[i]);
        if (inst->op == OP_VECTOR && !ir_is_constant(inst->args[i]))
            buffer_format(out, ":%u", ir_vector_lane(inst, i).component);
    }
}

static void print_instruction(Buffer *out, const IrFunction *fn, IrRef ref)
{
    const IrInst *inst = ir_inst(fn, ref);
    if (inst->type != IR_VOID || ir_op_has_trait(inst->op, IR_TRAIT_OPENS))
        buffer_format(out, "%%%u = ", ref);
    buffer_append_text(out, ir_op_info[inst->op].text);
    print_flags(out, ir_inst_flag_words(), inst->flags, " !");
    if (inst->op == OP_FUNCTION || ir_op_info[inst->op].result != IR_RESULT_NONE) {
        buffer_append_char(out, ' ');
        ir_print_type(out, fn->module, inst->op == OP_FUNCTION ? fn->result_type : inst->type);
    }
    print_operands(out, fn->module, inst);
    print_name(out, fn->module, inst->op == OP_FUNCTION ? fn->name : inst->name);
    buffer_append_char(out, '\n');
}

void ir_print_function(Buffer *out, const IrFunction *fn)
{
    uint32_t depth = 0;
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        IrOp op = ir_inst(fn, ref)->op;
        if (op == OP_NOP)
            continue;
        bool is_marker = op == OP_ELSE || op == OP_CASE || op == OP_END;
        depth -= is_marker && depth;
        buffer_format(out, "%*s", (int)min_u32(INDENT * depth, DEEPEST_INDENT), "");
        print_instruction(out, fn, ref);
        depth += op != OP_END && (is_marker || ir_op_has_trait(op, IR_TRAIT_OPENS));
    }
}

static void print_struct(Buffer *out, const IrModule *module, const IrCompoundType *compound)
{
    buffer_format(out, "$%u = struct", compound->struct_number);
    print_name(out, module, compound->name);
    for (uint32_t i = 0; i < compound->count; i++) {
        buffer_append_text(out, i ? ", " : " ");
        ir_print_type(out, module, compound->members[i].type);
        print_name(out, module, compound->members[i].name);
    }
    buffer_append_char(out, '\n');
}

void ir_print_declarations(Buffer *out, const IrModule *module)
{
    for (uint32_t i = 0; i < module->types.count; i++) {
        if (module->types.items[i]->kind == IR_TYPE_STRUCT)
            print_struct(out, module, module->types.items[i]);
    }
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const IrGlobal *global = module->globals.items[i];
        buffer_format(out, "@%u = %s ", i, ir_space_words().words[global->space]);
        ir_print_type(out, module, global->type);
        if (global->initializer) {
            buffer_append_char(out, ' ');
            print_constant(out, module, global->initializer);
        }
        print_name(out, module, global->name);
        buffer_append_char(out, '\n');
    }
}

void ir_print_module(Buffer *out, const IrModule *module)
{
    ir_print_declarations(out, module);
    for (uint32_t i = 0; i < module->functions.count; i++)
        ir_print_function(out, module->functions.items[i]);
}

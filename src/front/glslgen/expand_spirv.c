// Expansions into instructions that only SPIR-V has, where a plain call of one does not do.
#include "front/glslgen/expand.h"
#include "front/irgen/inline_spirv.h"

enum {
    MAX_IMAGE_OPERANDS = 8
};

typedef struct Operands {
    IrRef items[MAX_IMAGE_OPERANDS];
    uint32_t count;
} Operands;

void glsl_decorate_global(IrModule *module, IrRef global, uint32_t code, const uint32_t *number)
{
    IrSpirvOperand operand = {IR_SPIRV_LITERAL, number ? ir_const_u32(module, *number) : IR_NONE};
    ir_spirv_append(module, &ir_global(module, global)->spirv_decorations,
                    &(IrSpirvForm){NULL, code, number != NULL, &operand});
}

static void require(const GlslCall *call, SpirvNumberKind kind, uint32_t number)
{
    const AstAttribute *needs = NULL;
    glsl_prepend_needs(call->module->env, &needs, kind, number);
    irgen_read_requirements(call->e->gen, needs);
}

static IrRef pass_as(IrBuilder *b, IrRef value, IrSpirvPassing passing)
{
    return IR_EMIT(b, OP_SPIRV_OPERAND, IR_U32, value, ir_literal(passing));
}

static void add(Operands *operands, IrRef operand)
{
    if (operand)
        operands->items[operands->count++] = operand;
}

static void add_texture(IrBuilder *b, Operands *operands, IrRef texture, IrRef sampler)
{
    add(operands, texture);
    add(operands, sampler ? pass_as(b, sampler, IR_SPIRV_AS_SAMPLER) : IR_NONE);
}

static IrRef emit(const GlslCall *call, uint32_t opcode, const Operands *operands)
{
    return ir_spirv_instruction(call->b, opcode, ATOM_NONE, call->result, operands->items,
                                operands->count);
}

IrRef glsl_load_volatile(IrBuilder *b, IrRef pointer)
{
    IrRef operands[] = {pointer,
                        pass_as(b, ir_const_u32(b->module, ACCESS_VOLATILE), IR_SPIRV_AS_LITERAL)};
    return ir_spirv_instruction(b, OPCODE_LOAD, ATOM_NONE, ir_pointee(ir_value_type(b, pointer)),
                                operands, COUNT_OF(operands));
}

IrRef glsl_expand_structure_at(const GlslCall *call)
{
    if (!glsl_need_vulkan(call->e->gen, call->b->loc, "an acceleration structure at an address"))
        return ir_undefined(call->module, call->result);
    IrType type = ir_spirv_type(call->module, &(IrSpirvForm){.code = OPCODE_TYPE_STRUCTURE}, 0, 0);
    return ir_spirv_instruction(call->b, OPCODE_STRUCTURE_AT_ADDRESS, ATOM_NONE, type, call->args,
                                1);
}

IrRef glsl_gather_shape(const GlslCall *call, const IrRef *slots)
{
    IrModule *module = call->module;
    if (!glsl_need_vulkan(call->e->gen, call->b->loc, "this shape of gather"))
        return ir_undefined(module, call->result);
    uint32_t shape = call->detail / SHAPED - 1;
    require(call, OF_CAPABILITY, shape ? CAPABILITY_SHAPED_GATHER : CAPABILITY_LINEAR_GATHER);
    Operands operands = {0};
    add_texture(call->b, &operands, slots[IR_SLOT_TEXTURE], slots[IR_SLOT_SAMPLER]);
    add(&operands, slots[IR_SLOT_COORDINATE]);
    add(&operands, ir_const_u32(module, ir_ref_index(slots[IR_SLOT_COMPONENT])));
    add(&operands, ir_const_u32(module, shape));
    IrRef offset = slots[IR_SLOT_OFFSET];
    if (offset) {
        uint32_t mask = ir_is_constant(offset) ? IMAGE_CONSTANT_OFFSET : IMAGE_OFFSET;
        if (mask == IMAGE_OFFSET)
            ir_spirv_need_capability(module, CAPABILITY_EXTENDED_GATHER);
        add(&operands, pass_as(call->b, ir_const_u32(module, mask), IR_SPIRV_AS_LITERAL));
        add(&operands, offset);
    }
    return emit(call, OPCODE_SHAPED_GATHER, &operands);
}

// `half` is 0 for the texture and 1 for the sampler, which may be one descriptor.
static void mark_descriptor(const GlslCall *call, const AstExpr *both, uint32_t half,
                            uint32_t decoration)
{
    const AstVariable *root =
        ast_expr_root_variable(both->kind == EXPR_CONSTRUCT ? both->list.operands[half] : both);
    IrRef global = root && root->storage == AST_STORAGE_UNIFORM
                       ? call->e->gen->uniforms[root->index].objects.global
                       : IR_NONE;
    if (global)
        glsl_decorate_global(call->module, global, decoration, NULL);
    else
        diag_error(call->module->env, call->b->loc, DIAG_UNSUPPORTED,
                   "this function needs uniforms as its textures and samplers, not parameters");
}

IrRef glsl_expand_process_image(const GlslCall *call)
{
    uint32_t opcode = call->detail;
    if (!glsl_need_vulkan(call->e->gen, call->b->loc, "this processing of images"))
        return ir_undefined(call->module, call->result);
    require(call, OF_OPCODE, opcode);
    Operands operands = {0};
    for (uint32_t i = 0; i < call->count; i++) {
        const AstExpr *operand = call->expr->list.operands[i];
        const AstType *type = operand->type;
        IrRef first = type->record ? ir_extract(call->b, call->args[i], 0) : call->args[i];
        IrRef sampler = type->record ? ir_extract(call->b, call->args[i], 1) : IR_NONE;
        add_texture(call->b, &operands, first, sampler);
        if (!type->has_objects || opcode == OPCODE_BOX_FILTER)
            continue;
        if (opcode != OPCODE_SAMPLE_WEIGHTED)
            mark_descriptor(call, operand, 0, DECORATION_MATCHED_TEXTURE);
        else if (i > 0)
            mark_descriptor(call, operand, 0, DECORATION_WEIGHTS);
        if (opcode == OPCODE_MATCH_WINDOW_SSD || opcode == OPCODE_MATCH_WINDOW_SAD)
            mark_descriptor(call, operand, 1, DECORATION_MATCHED_SAMPLER);
    }
    return emit(call, opcode, &operands);
}

// Handles, buffers and atomics.
#include "back/glsl/writer.h"

// ES lets an index vary only among samplers and uniform blocks.
static Feature indexing_feature(const IrResourceType *resource)
{
    if (layout_is_storage_block(resource))
        return FEATURE_STORAGE_INDEXING;
    return resource->flags & IR_RESOURCE_WRITABLE ? FEATURE_IMAGE_INDEXING
                                                  : FEATURE_RESOURCE_INDEXING;
}

const char *glsl_element(Printer *p, IrRef handle, const char *name)
{
    const IrInst *inst = ir_inst(p->fn, handle);
    if (!inst->args[1])
        return name;
    if (ir_is_constant(inst->args[1]) && ir_global(p->module, inst->args[0])->length_constant) {
        uint32_t index = ir_const_as_index(p->module, inst->args[1]);
        return TEXT(p, "%s[%s]", name, text_specialized_index(p, inst->args[0], index));
    }
    if (ir_is_inst(inst->args[1]))
        glsl_require(p, indexing_feature(text_resource_of(p, handle)));
    if (!(inst->flags & IR_FLAG_NON_UNIFORM))
        return TEXT(p, "%s[%s]", name, text_of(p, inst->args[1]));
    glsl_require_vulkan(p, "NonUniformResourceIndex");
    text_direct(p, "GL_EXT_nonuniform_qualifier");
    return TEXT(p, "%s[nonuniformEXT(%s)]", name, text_of(p, inst->args[1]));
}

StorageUse *glsl_storage_of(Printer *p, IrRef handle)
{
    return &glsl_writer(p)->storage[ir_ref_index(ir_root_global(p->fn, handle))];
}

// Another block that goes with a buffer, declared when first used.
static const char *companion(Printer *p, IrRef handle, const char **name, const char *suffix)
{
    if (!*name)
        *name = text_claim(p, TEXT(p, "%s_%s", text_of(p, ir_root_global(p->fn, handle)), suffix));
    return glsl_element(p, handle, *name);
}

static const char *word_of(Printer *p, const IrInst *inst, const char *block, IrType type)
{
    if (ir_bit_size(type) != 32) {
        glsl_require_type(p, type);
        text_unsupported(p,
                         "the GLSL targets do not write %u-bit accesses to a buffer that is raw or "
                         "must be an array of words",
                         ir_bit_size(type));
    }
    const BlockField *run = text_run_of(p, ir_root_global(p->fn, inst->args[0]));
    const char *array = glsl_is_uniform_array(p, inst->args[0])
                            ? block
                            : glsl_member_text(p, block, run ? run->name : "data");
    return text_flat_element_at(p, inst->args[0], array, inst->args[1]);
}

// GLSL wants that index spelled as gl_InvocationID itself, not as a copy of it.
static bool reaches_own_point(Printer *p, const IrInst *access)
{
    const IrInst *index = ir_inst(p->fn, access->args[1]);
    return ir_is_global(access->args[0]) && ir_space_of(access->type) == IR_SPACE_OUTPUT &&
           ir_reads_system_value(index, IR_SV_CONTROL_POINT_ID);
}

static Expr access(Printer *p, const IrInst *inst)
{
    Expr whole = text_operand(p, inst->args[0]);
    IrType pointer = text_operand_type(p, inst);
    if (reaches_own_point(p, inst))
        return text_primary(TEXT(p, "%s[gl_InvocationID]%s", whole.text,
                                 whole.after_index ? whole.after_index : ""));
    if (ir_inst(p->fn, inst->args[0])->op != OP_BUFFER_POINTER ||
        ir_space_of(pointer) != IR_SPACE_UNIFORM)
        return (Expr){0};
    const char *member =
        text_member_name(p, ir_pointee(pointer), ir_const_as_index(p->module, inst->args[1]));
    return text_primary(glsl_member_text(p, whole.text, member));
}

static Expr spell_atomic(Printer *p, const IrInst *inst, const char *prefix, const char *place)
{
    if (ir_is_float(inst->type))
        text_unsupported(p, "the GLSL targets do not write atomics on floats");
    if (ir_bit_size(inst->type) == 64) {
        glsl_require_vulkan(p, "64-bit atomics");
        text_direct(p, "GL_EXT_shader_atomic_int64");
    }
    IrAtomic atomic = ir_atomic_of(inst);
    const char *name = atomic.comparand ? "CompSwap" : text_combine_name(atomic.combine);
    const char *comparand = atomic.comparand ? TEXT(p, "%s, ", text_of(p, atomic.comparand)) : "";
    const char *call =
        TEXT(p, "%s%s(%s, %s%s)", prefix, name, place, comparand, text_of(p, atomic.value));
    return text_value_or_statement(p, inst, text_primary(call), call);
}

static Expr buffer_atomic(Printer *p, const IrInst *inst)
{
    IrRef handle = inst->args[0];
    const char *block = text_of(p, handle);
    if (ir_is_signed(inst->type))
        block = companion(p, handle, &glsl_storage_of(p, handle)->signed_view, "signed");
    return spell_atomic(p, inst, "atomic", word_of(p, inst, block, inst->type));
}

static Expr texel_pointer(Printer *p, const IrInst *inst)
{
    glsl_require(p, FEATURE_IMAGE_ATOMICS);
    const char *coordinate = glsl_texel_coordinate(p, inst->args[1], IR_NONE);
    return text_primary(TEXT(p, "%s, %s", text_of(p, inst->args[0]), coordinate));
}

Expr glsl_memory_op(Printer *p, const IrInst *inst)
{
    if (glsl_reaches_packed_vector(p, inst))
        return glsl_packed_op(p, inst);
    IrRef first = inst->count ? inst->args[0] : IR_NONE;
    switch (inst->op) {
    case OP_HANDLE:
        return text_primary(
            glsl_element(p, text_ref_of(p, inst), text_of(p, text_owner_of(p, first))));
    case OP_BUFFER_POINTER:
        return text_call(p, inst, ir_space_of(inst->type) == IR_SPACE_UNIFORM ? "$0" : "$0.data");
    case OP_ACCESS:
        return access(p, inst);
    case OP_LOAD:
        return glsl_interpolate(p, inst);
    case OP_TEXEL_POINTER:
        return texel_pointer(p, inst);
    case OP_BUFFER_LENGTH:
        return text_buffer_length(p, first, TEXT(p, "uint(%s.data.length())", text_of(p, first)));
    case OP_COUNTER_INCREMENT:
        return text_primary(
            TEXT(p, "atomicAdd(%s.count, 1u)",
                 companion(p, first, &glsl_storage_of(p, first)->counter, "counter")));
    case OP_COUNTER_DECREMENT:
        return text_expr(PRECEDENCE_ADDITIVE,
                         TEXT(p, "atomicAdd(%s.count, 0xffffffffu) - 1u",
                              companion(p, first, &glsl_storage_of(p, first)->counter, "counter")));
    case OP_BUFFER_LOAD:
        return text_primary(word_of(p, inst, text_of(p, first), inst->type));
    case OP_BUFFER_STORE:
        return text_primary(TEXT(
            p, "%s = %s", word_of(p, inst, text_of(p, first), ir_type_of(p->fn, inst->args[3])),
            text_of(p, inst->args[3])));
    case OP_BUFFER_ATOMIC:
        return buffer_atomic(p, inst);
    case OP_ATOMIC:
        return spell_atomic(p, inst,
                            ir_space_of(ir_type_of(p->fn, first)) == IR_SPACE_TEXEL ? "imageAtomic"
                                                                                    : "atomic",
                            text_of(p, first));
    default:
        return (Expr){0};
    }
}

// The operations that belong to one stage: pixels, geometry, meshes and rays.
#include "back/spirv/emitter.h"

#define QUERY(name) SpvOpRayQueryGet##name##KHR

enum {
    SNAPPED_STEPS = 16
};

static IrRef evaluate(SpirvEmitter *e, const IrInst *inst)
{
    IrRef input = inst->args[0];
    IrRef where = inst->args[2];
    if (!ir_is_float(inst->type))
        return spirv_op(e, SpvOpLoad, inst->type, &input, 1); // It is the same everywhere.
    // GLSL has this only by AMD's extension.
    bool is_half = ir_bit_size(inst->type) == 16 && e->module->meaning.links_by_name;
    if (is_half)
        spirv_require_extension(&e->out, "SPV_AMD_gpu_shader_half_float", "a 16-bit interpolation");
    if (interface_find(e->varyings, ir_pointer_root(e->fn, input))->builtin ||
        (ir_bit_size(inst->type) != 32 && !is_half))
        diag_fatal(e->env, e->out.loc, DIAG_UNSUPPORTED,
                   "Vulkan can evaluate only a 32-bit input that is no system value");
    spirv_require(&e->out, SpvCapabilityInterpolationFunction);
    switch ((IrEvaluation)ir_ref_index(inst->args[1])) {
    case IR_EVALUATE_AT_CENTROID:
        return spirv_glsl(e, GLSLstd450InterpolateAtCentroid, inst->type, &input, 1);
    case IR_EVALUATE_AT_SAMPLE:
        return spirv_glsl(e, GLSLstd450InterpolateAtSample, inst->type, WORDS(input, where));
    case IR_EVALUATE_AT_OFFSET:
        return spirv_glsl(e, GLSLstd450InterpolateAtOffset, inst->type, WORDS(input, where));
    default: {
        IrType pair = ir_vector_type(IR_F32, 2);
        IrRef steps = spirv_convert(e, where, spirv_type_of(e, where), pair);
        IrRef step = ir_const_float(e->module, pair, 1.0 / SNAPPED_STEPS);
        IrRef offset = spirv_op(e, SpvOpFMul, pair, WORDS(steps, step));
        return spirv_glsl(e, GLSLstd450InterpolateAtOffset, inst->type, WORDS(input, offset));
    }
    }
}

static void discard(SpirvEmitter *e)
{
    if (!spirv_demotes(e->module)) {
        spirv_do(e, SpvOpKill, NULL, 0);
        return;
    }
    spirv_require(&e->out, SpvCapabilityDemoteToHelperInvocation);
    spirv_do(e, SpvOpDemoteToHelperInvocation, NULL, 0);
}

static void write_to_stream(SpirvEmitter *e, IrRef stream, SpvOp only_stream, SpvOp any_stream)
{
    if (e->entry->stream_mask <= 1) {
        spirv_do(e, only_stream, NULL, 0);
        return;
    }
    spirv_require(&e->out, SpvCapabilityGeometryStreams);
    spirv_do(e, any_stream, WORDS(spirv_u32(e, ir_ref_index(stream))));
}

static IrRef read_query(SpirvEmitter *e, const IrInst *inst)
{
    static const struct {
        uint16_t value;
        uint16_t op;
        bool is_of_hit;
    } getters[] = {
        {IR_SV_RAY_FLAGS, QUERY(RayFlags), false},
        {IR_SV_RAY_T_MIN, QUERY(RayTMin), false},
        {IR_SV_WORLD_RAY_ORIGIN, QUERY(WorldRayOrigin), false},
        {IR_SV_WORLD_RAY_DIRECTION, QUERY(WorldRayDirection), false},
        {IR_SV_HIT_IS_OPAQUE_BOX, QUERY(IntersectionCandidateAABBOpaque), false},
        {IR_SV_RAY_T, QUERY(IntersectionT), true},
        {IR_SV_OBJECT_RAY_ORIGIN, QUERY(IntersectionObjectRayOrigin), true},
        {IR_SV_OBJECT_RAY_DIRECTION, QUERY(IntersectionObjectRayDirection), true},
        {IR_SV_OBJECT_TO_WORLD, QUERY(IntersectionObjectToWorld), true},
        {IR_SV_WORLD_TO_OBJECT, QUERY(IntersectionWorldToObject), true},
        {IR_SV_HIT_INSTANCE_INDEX, QUERY(IntersectionInstanceId), true},
        {IR_SV_HIT_INSTANCE_ID, QUERY(IntersectionInstanceCustomIndex), true},
        {IR_SV_HIT_GEOMETRY_INDEX, QUERY(IntersectionGeometryIndex), true},
        {IR_SV_HIT_PRIMITIVE_INDEX, QUERY(IntersectionPrimitiveIndex), true},
        {IR_SV_HIT_STATUS, QUERY(IntersectionType), true},
        {IR_SV_HIT_GROUP_OFFSET, QUERY(IntersectionInstanceShaderBindingTableRecordOffset), true},
        {IR_SV_HIT_BARYCENTRICS, QUERY(IntersectionBarycentrics), true},
        {IR_SV_HIT_IS_FRONT_FACE, QUERY(IntersectionFrontFace), true},
    };
    for (uint32_t i = 0; i < COUNT_OF(getters); i++) {
        if (getters[i].value == ir_ref_index(inst->args[1])) {
            IrRef operands[] = {inst->args[0], spirv_u32(e, ir_ref_index(inst->args[2]))};
            return spirv_op(e, (SpvOp)getters[i].op, inst->type, operands,
                            1 + getters[i].is_of_hit);
        }
    }
    diag_internal(e->env, inst->loc, "SPIR-V: a ray query has no such value");
}

static IrRef read_clock(SpirvEmitter *e, const IrInst *inst)
{
    spirv_require(&e->out, SpvCapabilityShaderClockKHR);
    SpvScope scope = ir_ref_index(inst->args[0]) ? SpvScopeDevice : SpvScopeSubgroup;
    return spirv_op(e, SpvOpReadClockKHR, inst->type, WORDS(spirv_u32(e, scope)));
}

// The instructions that take an op's operands as they are.
static const uint16_t same_instructions[OP_COUNT] = {
    [OP_SET_MESH_COUNTS] = SpvOpSetMeshOutputsEXT,
    [OP_DISPATCH_MESH] = SpvOpEmitMeshTasksEXT,
    [OP_TRACE_RAY] = SpvOpTraceRayKHR,
    [OP_CALL_SHADER] = SpvOpExecuteCallableKHR,
    [OP_REPORT_HIT] = SpvOpReportIntersectionKHR,
    [OP_IGNORE_HIT] = SpvOpIgnoreIntersectionKHR,
    [OP_ACCEPT_HIT] = SpvOpTerminateRayKHR,
    [OP_QUERY_BEGIN] = SpvOpRayQueryInitializeKHR,
    [OP_QUERY_PROCEED] = SpvOpRayQueryProceedKHR,
    [OP_QUERY_ABORT] = SpvOpRayQueryTerminateKHR,
    [OP_QUERY_COMMIT] = SpvOpRayQueryGenerateIntersectionKHR,
};

// Flags that are known only at run time are the host's business.
static void require_ray_flags(SpirvEmitter *e, IrRef flags)
{
    uint64_t bits = ir_is_constant(flags) ? ir_const_bits(e->module, flags, 0) : 0;
    if (bits & (SpvRayFlagsSkipTrianglesKHRMask | SpvRayFlagsSkipAABBsKHRMask))
        spirv_require(&e->out, SpvCapabilityRayTraversalPrimitiveCullingKHR);
    if (bits & SpvRayFlagsForceOpacityMicromap2StateEXTMask)
        spirv_require(&e->out, SpvCapabilityRayTracingOpacityMicromapEXT);
}

// SPV_NV_ray_tracing names a payload by its location, and its instructions end no block.
static bool write_older_ray_op(SpirvEmitter *e, const IrInst *inst)
{
    if (inst->op == OP_IGNORE_HIT || inst->op == OP_ACCEPT_HIT) {
        spirv_do(e, inst->op == OP_IGNORE_HIT ? SpvOpIgnoreIntersectionNV : SpvOpTerminateRayNV,
                 NULL, 0);
        spirv_do(e, SpvOpReturn, NULL, 0);
        return true;
    }
    if (inst->op != OP_TRACE_RAY && inst->op != OP_CALL_SHADER)
        return false;
    IrRef *operands = arena_copy(e->arena, inst->args, inst->count * sizeof(IrRef));
    IrRef *payload = &operands[inst->count - 1];
    uint32_t location = ir_ref_index(*payload);
    spirv_decorate_with(&e->out, spirv_id(e, *payload), SpvDecorationLocation, location);
    *payload = spirv_u32(e, location);
    spirv_do(e, inst->op == OP_TRACE_RAY ? SpvOpTraceNV : SpvOpExecuteCallableNV, operands,
             inst->count);
    return true;
}

static IrRef write_same_instruction(SpirvEmitter *e, const IrInst *inst)
{
    SpvOp op = (SpvOp)same_instructions[inst->op];
    if (inst->op == OP_QUERY_COMMIT && !inst->args[1])
        op = SpvOpRayQueryConfirmIntersectionKHR;
    if (op == SpvOpNop)
        diag_fatal(e->env, e->out.loc, DIAG_UNSUPPORTED, "'%s' is not supported on Vulkan",
                   ir_op_info[inst->op].text);
    if (inst->op == OP_TRACE_RAY || inst->op == OP_QUERY_BEGIN)
        require_ray_flags(e, inst->args[inst->op == OP_TRACE_RAY ? 1 : 2]);
    if (spirv_has_older_rays(e) && write_older_ray_op(e, inst))
        return IR_NONE;
    uint32_t count = inst->count;
    if (count > 0 && inst->args[count - 1] == IR_NONE)
        count--;
    if (inst->type != IR_VOID)
        return spirv_op(e, op, inst->type, inst->args, count);
    spirv_do(e, op, inst->args, count);
    return IR_NONE;
}

IrRef spirv_stage_op(SpirvEmitter *e, const IrInst *inst)
{
    switch (inst->op) {
    case OP_EVALUATE:
        return evaluate(e, inst);
    case OP_SYSTEM_VALUE:
        return spirv_read_system_value(e, inst);
    case OP_BARRIER:
        return spirv_memory(e, inst);
    case OP_ORDERED_BARRIER:
        spirv_barrier(e, ir_ref_index(inst->args[0]), ir_order_of(inst));
        return IR_NONE;
    case OP_ARGUMENT:
    case OP_GIVE_RESULT:
        return spirv_pass_value(e, inst);
    case OP_PRINT:
        return spirv_print(e, inst);
    case OP_DISCARD:
        discard(e);
        return IR_NONE;
    case OP_EMIT_VERTEX:
        write_to_stream(e, inst->args[0], SpvOpEmitVertex, SpvOpEmitStreamVertex);
        return IR_NONE;
    case OP_END_STRIP:
        write_to_stream(e, inst->args[0], SpvOpEndPrimitive, SpvOpEndStreamPrimitive);
        return IR_NONE;
    case OP_QUERY_GET:
        return read_query(e, inst);
    case OP_READ_CLOCK:
        return read_clock(e, inst);
    default:
        return write_same_instruction(e, inst);
    }
}

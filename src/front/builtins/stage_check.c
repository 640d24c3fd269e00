// The rules about builtins that can be checked only on optimised code: which stage may use an op,
// that texel offsets came out constant, and where atomics and stores point.
#include "base/stage_set.h"
#include "front/ast/rules.h"
#include "front/builtins/emit.h"

enum {
    TRACERS = RGEN | RCHIT | RMISS,

    LEAST_OFFSET = -8,
    GREATEST_OFFSET = 7,
};

typedef struct Restriction {
    StageSet stages;
    const char *what;
} Restriction;

static const Restriction unrestricted = {ALL_STAGES, NULL};

static Restriction system_value_restriction(IrSystemValue value)
{
    if (value == IR_SV_RAY_LAUNCH_ID || value == IR_SV_RAY_LAUNCH_SIZE)
        return (Restriction){RAY_STAGES, "a value of the ray dispatch"};
    if (value >= IR_SV_RAY_FLAGS && value <= IR_SV_WORLD_RAY_DIRECTION)
        return (Restriction){HITS | RMISS, "a value of the current ray"};
    if (value == IR_SV_WAVE_COUNT || value == IR_SV_WAVE_INDEX)
        return (Restriction){GROUPS, "counting the waves of a thread group"};
    if (value == IR_SV_HIT_KIND)
        return (Restriction){RAHIT | RCHIT, "'HitKind'"};
    if (value >= IR_SV_OBJECT_RAY_ORIGIN && value <= IR_SV_HIT_PRIMITIVE_INDEX)
        return (Restriction){HITS, "a value of the object that was hit"};
    return unrestricted;
}

static const IrResourceType *texture_of(const IrFunction *fn, const IrInst *inst)
{
    return ir_resource(fn->module, ir_type_of(fn, inst->args[IR_SLOT_TEXTURE]));
}

static Restriction restriction_of(const IrFunction *fn, const IrInst *inst)
{
    const LanguageOptions *language = fn->module->env->language;
    StageSet with_quads = PS | (rules_of(language)->has_model_6_intrinsics ? GROUPS : 0);
    switch (inst->op) {
    case OP_DDX:
    case OP_DDY:
    case OP_DDX_COARSE:
    case OP_DDY_COARSE:
    case OP_DDX_FINE:
    case OP_DDY_FINE:
    case OP_FWIDTH:
        return (Restriction){with_quads, "a derivative"};
    case OP_SAMPLE:
        return (Restriction){with_quads, "sampling without a level or gradients"};
    case OP_QUERY_LEVEL:
        return (Restriction){with_quads, "'CalculateLevelOfDetail'"};
    case OP_QUAD_READ_LANE:
    case OP_QUAD_SWAP:
    case OP_QUAD_VOTE:
        return (Restriction){with_quads, "a quad operation"};
    case OP_WRITE_FEEDBACK:
        return inst->args[IR_SLOT_LEVEL] || inst->args[IR_SLOT_DDX]
                   ? unrestricted
                   : (Restriction){PS, "sampler feedback without a level or gradients"};
    case OP_TEXEL_LOAD:
        return texture_of(fn, inst)->dimension == IR_DIMENSION_SUBPASS
                   ? (Restriction){PS, "a subpass input"}
                   : unrestricted;
    case OP_DISCARD:
        return (Restriction){PS, "'discard' or 'clip'"};
    case OP_EVALUATE:
        return (Restriction){PS, "evaluating an attribute"};
    case OP_SAMPLE_COUNT:
    case OP_SAMPLE_POSITION:
        return inst->args[0] ? unrestricted : (Restriction){PS, "the render target"};
    case OP_BARRIER:
        if (!(ir_ref_index(inst->args[0]) & (IR_BARRIER_SHARED | IR_BARRIER_SYNC)))
            return unrestricted;
        if (language->kind == LANGUAGE_GLSL && fn->module->profile.stage == STAGE_HULL)
            return unrestricted;
        return (Restriction){GROUPS, "a barrier for the thread group"};
    case OP_SCOPED_BARRIER:
        return ir_barrier_needs_group(inst)
                   ? (Restriction){GROUPS, "a barrier for the thread group"}
                   : unrestricted;
    case OP_SYSTEM_VALUE:
        return system_value_restriction((IrSystemValue)ir_ref_index(inst->args[0]));
    case OP_SET_MESH_COUNTS:
        return (Restriction){MS, "'SetMeshOutputCounts'"};
    case OP_DISPATCH_MESH:
        return (Restriction){AS, "'DispatchMesh'"};
    case OP_TRACE_RAY:
        return (Restriction){TRACERS, "'TraceRay'"};
    case OP_CALL_SHADER:
        return (Restriction){TRACERS | RCALL, "'CallShader'"};
    case OP_REPORT_HIT:
        return (Restriction){RINT, "'ReportHit'"};
    case OP_IGNORE_HIT:
        return (Restriction){RAHIT, "'IgnoreHit'"};
    case OP_ACCEPT_HIT:
        return (Restriction){RAHIT, "'AcceptHitAndEndSearch'"};
    default:
        return unrestricted;
    }
}

static void check_offset(const IrFunction *fn, const IrInst *inst)
{
    IrRef offset = inst->args[IR_SLOT_OFFSET];
    if (offset == IR_NONE || builtin_takes_any_offset(fn->module))
        return;
    bool is_valid = ir_is_constant(offset);
    for (uint32_t i = 0; is_valid && i < ir_width(ir_type_of(fn, offset)); i++) {
        int64_t value = ir_const_as_int(fn->module, offset, i);
        is_valid = value >= LEAST_OFFSET && value <= GREATEST_OFFSET;
    }
    if (!is_valid) {
        diag_error(fn->module->env, inst->loc, DIAG_NOT_CONSTANT,
                   "a texel offset must be a constant from %d to %d", LEAST_OFFSET,
                   GREATEST_OFFSET);
    }
}

static void check_atomic(const IrFunction *fn, const IrInst *inst)
{
    IrSpace space = ir_space_of(ir_type_of(fn, inst->args[0]));
    if (space != IR_SPACE_SHARED && space != IR_SPACE_STORAGE && space != IR_SPACE_TEXEL &&
        space != IR_SPACE_TASK_PAYLOAD) {
        diag_error(fn->module->env, inst->loc, DIAG_RESOURCE,
                   "the destination of an atomic must be groupshared or in a writable resource");
    }
}

// In model 4 a thread writes only its own element of a groupshared array. Whether a varying index
// is the thread's own is not checked.
static void check_shared_store(const IrEntryPoint *entry, const IrFunction *fn, const IrInst *inst)
{
    const uint32_t *size = entry->group_size;
    if (ir_space_of(ir_type_of(fn, inst->args[0])) != IR_SPACE_SHARED ||
        (size[0] == 1 && size[1] == 1 && size[2] == 1))
        return;
    IrRef index = IR_NONE;
    for (const IrInst *part = ir_inst(fn, inst->args[0]); part->op == OP_ACCESS;
         part = ir_inst(fn, part->args[0]))
        index = part->args[1];
    if (!ir_is_inst(index)) {
        diag_error(fn->module->env, inst->loc, DIAG_RESOURCE,
                   "below shader model 5, a thread may write groupshared memory only in its own "
                   "element of an array, indexed by SV_GroupIndex");
    }
}

static void check_function(const IrEntryPoint *entry, const IrFunction *fn)
{
    Env *env = fn->module->env;
    Stage stage = entry->stage;
    SourceLoc reported = LOC_NONE; // Unrolling and matrices repeat one place many times over.
    for (IrRef ref = 1; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        Restriction restriction = restriction_of(fn, inst);
        // The target knows what an exported function may use.
        if (stage != STAGE_LIBRARY && !(restriction.stages >> stage & 1) &&
            (inst->loc != reported || !reported)) {
            diag_error(env, inst->loc, DIAG_STAGE, "%s is not available in %s shaders",
                       restriction.what, stage_name(stage));
            reported = inst->loc;
        }
        if (inst->op == OP_SAMPLE || inst->op == OP_SAMPLE_LEVEL || inst->op == OP_TEXEL_LOAD)
            check_offset(fn, inst);
        else if (inst->op == OP_ATOMIC)
            check_atomic(fn, inst);
        else if (inst->op == OP_STORE && fn->module->profile.model < MODEL(5, 0))
            check_shared_store(entry, fn, inst);
    }
}

void builtin_check_stage(const IrEntryPoint *entry)
{
    check_function(entry, entry->function);
    if (entry->patch_function)
        check_function(entry, entry->patch_function);
}

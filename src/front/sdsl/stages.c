// Finds the entry points, and works backwards from the last to decide what passes between them.
#include "front/sdsl/mixer.h"

#define PIXEL_OUTPUTS                                                                              \
    "SV_Target SV_Depth SV_DepthGreaterEqual SV_DepthLessEqual SV_Coverage SV_StencilRef"
// The rasteriser reads these, whether the pixel stage does or not.
#define RASTERIZER_INPUTS                                                                          \
    "SV_ClipDistance SV_CullDistance SV_RenderTargetArrayIndex SV_ViewportArrayIndex"

enum {
    STAGE_COUNT = STAGE_COMPUTE + 1
};

static const struct {
    char entry_point[8];
    char generated[96]; // The system values that no earlier stage is asked for.
} stages[STAGE_COUNT] = {
    [STAGE_VERTEX] = {"VSMain", ""},
    [STAGE_HULL] = {"HSMain", "SV_OutputControlPointID SV_PrimitiveID"},
    [STAGE_DOMAIN] = {"DSMain", "SV_DomainLocation SV_PrimitiveID"},
    [STAGE_GEOMETRY] = {"GSMain", "SV_GSInstanceID SV_PrimitiveID"},
    [STAGE_PIXEL] =
        {"PSMain",
         "SV_IsFrontFace VFACE SV_Coverage SV_InnerCoverage SV_SampleIndex SV_PrimitiveID"},
    [STAGE_COMPUTE] = {"CSMain", ""},
};

static bool contains(const MixStreamVec *list, const MixStream *stream)
{
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->items[i] == stream)
            return true;
    }
    return false;
}

static void analyze(Mixer *m, Method *method, Usage *usage)
{
    sdsl_check_body(m, method);
    sdsl_check_called_bodies(m);
    if (!diag_error_count(m->env))
        sdsl_find_usage(m, method->function, usage);
}

static void find_patch_method(Mixer *m, StagePlan *plan)
{
    const AstFunction *hull = &plan->method->function->ast;
    const AstAttribute *attribute =
        ast_find_attribute(hull->decorations->attributes, AST_ATTRIBUTE_PATCH_CONSTANT_FUNC);
    const char *name =
        attribute ? atom_text(m->env, attribute->arguments[0].text) : "HSConstantMain";
    plan->patch_method = sdsl_last_method(m, name);
    if (!plan->patch_method)
        sdsl_error(m, plan->method->mixin, hull->loc, "the patch constant method '%s' is missing",
                   name);
}

// Direct3D links stages by position, so what only the rasteriser reads comes after the rest.
static void add_rasterizer_inputs(Mixer *m, StagePlan *plan, bool only_if_written)
{
    for (uint32_t i = 0; i < m->streams.count; i++) {
        MixStream *stream = m->streams.items[i];
        bool is_wanted =
            sdsl_has_semantic(m, stream, "SV_Position") ||
            (sdsl_has_semantic(m, stream, RASTERIZER_INPUTS) &&
             (!only_if_written || sdsl_stream_use(m, &plan->usage, stream)->written_at));
        if (is_wanted && !contains(&plan->outputs, stream))
            VEC_PUSH(m->arena, &plan->outputs, stream);
    }
}

static bool is_input(Mixer *m, const StagePlan *plan, const MixStream *stream, const StreamUse *use)
{
    if (plan->stage == STAGE_PIXEL && sdsl_has_semantic(m, stream, PIXEL_OUTPUTS))
        return false;
    if (use->is_read)
        return true;
    return !use->written_at && contains(&plan->outputs, stream) &&
           !(plan->stage == STAGE_GEOMETRY && sdsl_has_semantic(m, stream, RASTERIZER_INPUTS));
}

static void choose_inputs(Mixer *m, StagePlan *plan)
{
    bool is_first = plan->stage == STAGE_VERTEX || plan->stage == STAGE_COMPUTE;
    for (uint32_t i = 0; i < m->streams.count; i++) {
        MixStream *stream = m->streams.items[i];
        const StreamUse *use = sdsl_stream_use(m, &plan->usage, stream);
        const AstVariable *variable = stream->variable;
        if (stream->is_per_patch)
            continue;
        if (plan->stage == STAGE_PIXEL && use->written_at &&
            sdsl_has_semantic(m, stream, PIXEL_OUTPUTS))
            VEC_PUSH(m->arena, &plan->outputs, stream);
        if (use->is_read && sdsl_has_semantic(m, stream, stages[plan->stage].generated))
            VEC_PUSH(m->arena, &plan->generated, stream);
        else if (!is_input(m, plan, stream, use))
            continue;
        else if (!is_first || variable->decorations->semantic.name)
            VEC_PUSH(m->arena, &plan->inputs, stream);
        else
            sdsl_error(m, stream->mixin, variable->loc,
                       "the stream '%s' is read before it is written, and has no semantic",
                       atom_text(m->env, variable->name));
    }
}

// `next` is NULL for the last stage.
static void plan_stage(Mixer *m, StagePlan *plan, const StagePlan *next)
{
    for (uint32_t i = 0; next && i < next->inputs.count; i++)
        VEC_PUSH(m->arena, &plan->outputs, next->inputs.items[i]);
    // A geometry stage's code names the type of its output, so that is settled first.
    if (plan->stage == STAGE_GEOMETRY) {
        add_rasterizer_inputs(m, plan, false);
        m->whole.geometry_outputs = plan->outputs;
    }
    plan->method = sdsl_last_method(m, stages[plan->stage].entry_point);
    if (!plan->method)
        return;
    analyze(m, plan->method, &plan->usage);
    if (plan->stage == STAGE_HULL)
        find_patch_method(m, plan);
    if (plan->patch_method) {
        // What it reads of the patches is asked of both the vertex stage and the control points.
        Usage patch = {0};
        analyze(m, plan->patch_method, &patch);
        for (uint32_t i = 0; i < m->streams.count; i++) {
            MixStream *stream = m->streams.items[i];
            const StreamUse *use = sdsl_stream_use(m, &patch, stream);
            StreamUse *own = sdsl_stream_use(m, &plan->usage, stream);
            if (use->is_read && sdsl_has_semantic(m, stream, stages[STAGE_HULL].generated))
                own->is_read = true;
            else if (use->is_read && !stream->is_per_patch && !contains(&plan->outputs, stream))
                VEC_PUSH(m->arena, &plan->outputs, stream);
            if (stream->is_per_patch)
                *own = *use;
        }
    }
    if (plan->stage < STAGE_GEOMETRY && (!next || next->stage == STAGE_PIXEL))
        add_rasterizer_inputs(m, plan, true);
    if (!diag_error_count(m->env))
        choose_inputs(m, plan);
}

// The two tessellation stages must declare the same control points and constants.
static void pair_tessellation(Mixer *m, StagePlan *hull, StagePlan *domain)
{
    domain->inputs = hull->outputs;
    for (uint32_t i = 0; i < m->streams.count; i++) {
        MixStream *stream = m->streams.items[i];
        if (stream->is_per_patch &&
            (sdsl_has_semantic(m, stream, "SV_TessFactor SV_InsideTessFactor") ||
             sdsl_stream_use(m, &domain->usage, stream)->is_read))
            VEC_PUSH(m->arena, &hull->constants, stream);
    }
    domain->constants = hull->constants;
}

// The last class that has a method of this name. Its signature is not yet parsed.
static Found find_entry_point(Mixer *m, Stage stage)
{
    Atom name = atom_from_text(m->env, stages[stage].entry_point);
    for (uint32_t i = m->root->mixins.count; i--;) {
        Mixin *mixin = m->root->mixins.items[i];
        const Member *member = outline_find_member(mixin->outline, name);
        if (member && member->kind == MEMBER_METHOD &&
            (mixin->role == MIXIN_FULL || (member->flags & (MEMBER_STAGE | MEMBER_OVERRIDE))))
            return (Found){mixin, member};
    }
    return (Found){0};
}

static bool is_empty(const Member *method)
{
    return method && method->body.first && method->body.first + 2 == method->body.end;
}

// Returns false after an error.
static bool choose_stages(Mixer *m, bool has_stage[STAGE_COUNT])
{
    Found found[STAGE_COUNT];
    for (Stage stage = 0; stage < (Stage)STAGE_COUNT; stage++) {
        found[stage] = find_entry_point(m, stage);
        has_stage[stage] = found[stage].member != NULL;
    }
    if (!has_stage[STAGE_PIXEL] && !has_stage[STAGE_COMPUTE]) {
        const Mixin *last = VEC_LAST(&m->root->mixins);
        sdsl_error(m, last, loc_in(last, last->outline->name),
                   "the mix has neither PSMain nor CSMain");
        return false;
    }
    if (has_stage[STAGE_HULL] != has_stage[STAGE_DOMAIN]) {
        const Found *half = &found[has_stage[STAGE_HULL] ? STAGE_HULL : STAGE_DOMAIN];
        sdsl_error(m, half->mixin, loc_in(half->mixin, half->member->name),
                   "tessellation needs both HSMain and DSMain");
        return false;
    }
    if (has_stage[STAGE_COMPUTE] && is_empty(found[STAGE_VERTEX].member))
        has_stage[STAGE_VERTEX] = false;
    if (is_empty(found[STAGE_PIXEL].member) &&
        (has_stage[STAGE_VERTEX] || has_stage[STAGE_COMPUTE]))
        has_stage[STAGE_PIXEL] = false;
    return true;
}

void sdsl_link_stages(Mixer *m)
{
    bool has_stage[STAGE_COUNT];
    if (!choose_stages(m, has_stage))
        return;
    StagePlan *plans = ARENA_ARRAY(m->arena, StagePlan, STAGE_COUNT);
    const StagePlan *next = NULL;
    for (uint32_t stage = STAGE_COUNT; stage-- && !diag_error_count(m->env);) {
        if (!has_stage[stage])
            continue;
        plans[stage].stage = (Stage)stage;
        plan_stage(m, &plans[stage], next);
        if (plans[stage].method && stage != STAGE_COMPUTE)
            next = &plans[stage];
    }
    if (plans[STAGE_HULL].method && plans[STAGE_DOMAIN].method)
        pair_tessellation(m, &plans[STAGE_HULL], &plans[STAGE_DOMAIN]);
    for (uint32_t stage = 0; stage < STAGE_COUNT && !diag_error_count(m->env); stage++) {
        if (!plans[stage].method)
            continue;
        AstEntryPoint entry = sdsl_wrap_stage(m, &plans[stage]);
        VEC_PUSH(m->arena, &m->parser.unit->entry_points, entry);
    }
    if (!m->parser.unit->entry_points.count && !diag_error_count(m->env))
        diag_error(m->env, LOC_NONE, DIAG_MIX, "the mix has neither PSMain nor CSMain");
}

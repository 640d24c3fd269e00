// Adds a parameter for each pair of a sampler and a texture object that a shader uses together.
//
// Direct3D 9 binds a texture through its sampler. The constant table calls such a pair
// `sampler+texture`, and the runtime looks for a sampler parameter of that name.
#include "back/effect/effect.h"

static const EffectParameter *find_parameter(const Effect *effect, Atom name)
{
    for (uint32_t i = 0; i < effect->parameters.count; i++) {
        if (effect->parameters.items[i].value.declaration.name == name)
            return &effect->parameters.items[i];
    }
    return NULL;
}

static EffectStates states_with_texture(Arena *arena, const EffectStates *states,
                                        const EffectDeclaration *texture)
{
    EffectState binding = {
        .info = effect_find_state("Texture"),
        .source = STATE_FROM_PARAMETER,
        .value.declaration = {.kind = EFFECT_TEXTURE, .dimension = texture->dimension},
        .parameter = texture->name,
    };
    EffectStates result = {0};
    VEC_PUSH(arena, &result, binding);
    for (uint32_t i = 0; i < states->count; i++) {
        if (states->items[i].info != binding.info)
            VEC_PUSH(arena, &result, states->items[i]);
    }
    return result;
}

static void add_pair(Effect *effect, Atom sampler_name, Atom texture_name, SourceLoc loc)
{
    Env *env = effect->env;
    const char *text = arena_format(env->arena, "%s+%s", atom_text(env, sampler_name),
                                    atom_text(env, texture_name));
    Atom name = atom_from_text(env, text);
    if (find_parameter(effect, name))
        return;
    const EffectParameter *sampler = find_parameter(effect, sampler_name);
    const EffectParameter *texture = find_parameter(effect, texture_name);
    if (!sampler || !texture || sampler->value.declaration.elements ||
        texture->value.declaration.elements) {
        diag_error(env, loc, DIAG_UNSUPPORTED,
                   "in an effect, a texture object and its sampler cannot be in arrays; use tex2D "
                   "and a 'Texture' state");
        return;
    }
    EffectParameter pair = {.value.objects = ARENA_NEW(env->arena, EffectObject)};
    pair.value.declaration = (EffectDeclaration){
        .name = name, .kind = EFFECT_SAMPLER, .dimension = texture->value.declaration.dimension};
    pair.value.objects->states = states_with_texture(env->arena, &sampler->value.objects->states,
                                                     &texture->value.declaration);
    VEC_PUSH(env->arena, &effect->parameters, pair);
}

void effect_add_sampler_pairs(Effect *effect, const IrModule *module)
{
    const IrFunction *fn = module->entry_points.items[0]->function;
    for (IrRef ref = 1; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if ((inst->op != OP_SAMPLE && inst->op != OP_SAMPLE_LEVEL) || !inst->args[IR_SLOT_SAMPLER])
            continue;
        const IrGlobal *texture =
            ir_global(module, ir_root_global(fn, inst->args[IR_SLOT_TEXTURE]));
        const IrGlobal *sampler =
            ir_global(module, ir_root_global(fn, inst->args[IR_SLOT_SAMPLER]));
        if (texture->binding.role != IR_ROLE_COMPANION_TEXTURE)
            add_pair(effect, sampler->name, texture->name, inst->loc);
    }
}

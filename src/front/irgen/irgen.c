// Generates a module: first all uniforms, then each entry point with the code that it reaches.
#include "front/irgen/irgen.h"
#include "front/irgen/generator.h"
#include "front/irgen/meaning.h"

Generator irgen_new_generator(AstUnit *unit, const Profile *profile)
{
    Env *env = unit->env;
    return (Generator){
        .env = env,
        .unit = unit,
        .rules = unit->rules,
        .module = irgen_create_module(env, profile),
        .is_unit_complete = true,
    };
}

IrModule *irgen_module(AstUnit *unit)
{
    Env *env = unit->env;
    uint32_t errors_before = diag_error_count(env);
    Generator gen = irgen_new_generator(unit, &unit->profile);
    bool is_linked =
        target_has(env->options, TARGET_LINKS_LIBRARIES) ||
        (target_has(env->options, TARGET_IS_VULKAN) && env->options->vulkan.has_linkage);
    if (!is_linked && unit->entry_points.count == 0 && unit->exports.count > 0)
        diag_error(env, unit->exports.items[0].function->loc, DIAG_UNSUPPORTED,
                   "a library of exported functions without an entry point is not supported by the "
                   "target %s%s",
                   env->options->target.name,
                   target_has(env->options, TARGET_IS_VULKAN)
                       ? ", unless -fspv-target-env=universal1.5 is given"
                       : "");
    gen.module->subobjects = unit->subobjects;
    irgen_declare_uniforms(&gen);
    if (is_linked && unit->exports.count > 0)
        irgen_exports(&gen);
    for (uint32_t i = 0; i < unit->entry_points.count; i++)
        irgen_entry_point(&gen, &unit->entry_points.items[i]);
    return diag_error_count(env) == errors_before ? gen.module : NULL;
}

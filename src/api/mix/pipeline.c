// The stages of a mix. All entry points are optimised and laid out as one program, so that they
// agree on bindings, and then each is written as an object of its own.
#include <string.h>

#include "api/compile.h"
#include "front/irgen/irgen.h"

static void add_output(Env *env, Compile *compile, Stage stage, refract_output_kind kind,
                       Bytes bytes)
{
    const char *path = compile_mix_path(env, &compile->request, kind, stage);
    refract_output output = {kind, path, bytes.data, bytes.size, stage_name(stage)};
    VEC_PUSH(env->arena, &compile->stage_outputs, output);
}

// Unlike Vulkan's bindings, registers depend on what is used, which differs from stage to stage.
static void pin_registers(IrModule *module, const ProgramLayout *layout)
{
    for (uint32_t i = 0; i < layout->global_count; i++) {
        const Binding *binding = &layout->bindings[i];
        IrBindingRequest *request = &module->globals.items[i]->binding;
        if (binding->is_bound && !request->register_number.is_given) {
            request->register_class = binding->register_class;
            request->register_number = (IrOptional){true, binding->register_number};
        }
    }
}

static Profile profile_for(const IrModule *module, const IrEntryPoint *entry)
{
    Env *env = module->env;
    Profile profile;
    const char *name = arena_format(env->arena, "%s%s", stage_prefix(entry->stage),
                                    strchr(module->profile.name, '_'));
    if (!profile_parse(name, &profile))
        diag_fatal(env, entry->loc, DIAG_STAGE,
                   "the mix has a %s shader, but there is no profile %s", stage_name(entry->stage),
                   name);
    return profile;
}

static void emit_stage(Compile *compile, const ProgramLayout *whole, const IrEntryPoint *entry,
                       HostSymbolVec *symbols)
{
    Env *env = whole->module->env;
    Stage stage = entry->stage;
    Request request = compile->request;
    request.language.profile = profile_for(whole->module, entry);
    request.language.entry_point = atom_text(env, entry->name);
    IrModule *module = ir_module_for_entry(whole->module, entry, &request.language.profile);
    const ProgramLayout *layout = layout_stage(module, whole);
    if (diag_error_count(env))
        return;
    Bytes object = compile_emit(module, layout, symbols);
    if (diag_error_count(env))
        return;
    add_output(env, compile, stage, REFRACT_OUTPUT_OBJECT, object);
    if (request.wants[REFRACT_OUTPUT_LISTING])
        add_output(env, compile, stage, REFRACT_OUTPUT_LISTING,
                   compile_list(env, &request, object));
    if (request.wants[REFRACT_OUTPUT_HEADER]) {
        if (request.variable_name)
            request.variable_name =
                arena_format(env->arena, "%s_%s", request.variable_name, stage_prefix(stage));
        add_output(env, compile, stage, REFRACT_OUTPUT_HEADER,
                   compile_write_header(env, &request, object, (Bytes){0}));
    }
}

static void emit_stages(Compile *compile, IrModule *module, const ProgramLayout *layout,
                        HostSymbolVec *symbols)
{
    Env *env = module->env;
    if (!target_has(env->options, TARGET_IS_VULKAN) || env->options->vulkan.fxc_bindings)
        pin_registers(module, layout);
    for (uint32_t i = 0; i < module->entry_points.count && !diag_error_count(env); i++)
        emit_stage(compile, layout, module->entry_points.items[i], symbols);
}

static void emit_one_file(Compile *compile, IrModule *module, const ProgramLayout *layout,
                          HostSymbolVec *symbols)
{
    Env *env = module->env;
    Request *request = &compile->request;
    Bytes text = compile_emit(module, layout, symbols);
    request->output_paths[REFRACT_OUTPUT_OBJECT] =
        compile_mix_path(env, request, REFRACT_OUTPUT_OBJECT, STAGE_LIBRARY);
    compile->outputs[REFRACT_OUTPUT_OBJECT] = text;
    if (request->wants[REFRACT_OUTPUT_LISTING])
        compile->outputs[REFRACT_OUTPUT_LISTING] = text;
    if (request->wants[REFRACT_OUTPUT_HEADER])
        compile->outputs[REFRACT_OUTPUT_HEADER] =
            compile_write_header(env, request, text, (Bytes){0});
}

static void compile_unit(Env *env, Compile *compile, Mixer *mixer)
{
    uint64_t begin = phase_begin(env);
    IrModule *module = irgen_module(sdsl_unit(mixer));
    if (!compile_end_stage(env, "irgen", &begin))
        return;
    const ProgramLayout *layout = compile_optimize_and_lay_out(module, &begin);
    if (!layout)
        return;
    HostSymbolVec symbols = {0};
    if (target_has(env->options, TARGET_HOLDS_ALL_STAGES))
        emit_one_file(compile, module, layout, &symbols);
    else
        emit_stages(compile, module, layout, &symbols);
    if (!compile_end_stage(env, "emit", &begin) ||
        !compile->request.wants[REFRACT_OUTPUT_REFLECTION])
        return;
    refract_result *result = compile->result;
    result->reflection = reflect_program(layout, &symbols, &result->arena);
    result->classes = sdsl_reflect_classes(mixer, &result->arena);
    mix_list_parameters(result);
    compile->outputs[REFRACT_OUTPUT_REFLECTION] = mix_write_reflection(env, result);
}

static const Recipe *make_recipe(Env *env, Compile *compile, Sources *sources,
                                 EffectParameters *parameters)
{
    const Request *request = &compile->request;
    if ((compile->mix.node != NULL) + (request->effect != NULL) + (request->input != NULL) != 1)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "a mix needs either classes, as in 'A + B{slot=C}', or --effect");
    if (compile->mix.node)
        return mix_recipe_of(env, compile->mix.node, 0);
    if (request->effect)
        return sdsl_run_effect(env, sources, request->effect, parameters);
    return recipe_parse(env, request->input);
}

static void list_effect_parameters(Env *env, const Request *request, Sources *sources)
{
    if (!request->effect == !request->input)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "--list-params needs the name of one effect");
    sdsl_list_effect_parameters(env, sources, request->effect ? request->effect : request->input,
                                &env->log);
}

void compile_run_mix(Env *env, Compile *compile)
{
    Request *request = &compile->request;
    library_begin_mix(env, compile->library, !compile->shared || !compile->shared->is_batch);
    Sources *sources = mix_sources_of(env, compile);
    if (request->lists_effect_parameters) {
        list_effect_parameters(env, request, sources);
        return;
    }
    if (request->checks_classes && mix_check_files(env, compile))
        return;
    EffectParameters parameters = {.given = request->effect_parameters};
    const Recipe *recipe = make_recipe(env, compile, sources, &parameters);
    Mixer *mixer = NULL;
    if (request->checks_classes)
        sdsl_check(env, sources, recipe, &parameters);
    else
        mixer = sdsl_mix(env, sources, recipe, &parameters);
    sdsl_warn_of_unread_parameters(env, &parameters);
    if (mixer && !diag_error_count(env))
        compile_unit(env, compile, mixer);
    if (request->wants[REFRACT_OUTPUT_DEPENDENCIES] && !diag_error_count(env))
        compile->outputs[REFRACT_OUTPUT_DEPENDENCIES] = compile_write_dependencies(env, request);
}

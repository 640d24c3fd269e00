// The public functions of the mixer.
#include <string.h>

#include "api/compile.h"

static refract_mix_node copy_node(Env *env, const refract_mix_node *given)
{
    refract_mix_node node;
    compile_copy_options(&node, sizeof node, given);
    compile_require_options(env, node.struct_size);
    return node;
}

static const char *text_at(Env *env, const char *const *list, size_t index)
{
    if (!list || !list[index])
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "a name in the mix is NULL");
    return list[index];
}

Recipe *mix_recipe_of(Env *env, const refract_mix_node *given, uint32_t depth)
{
    if (depth > env->options->limits.nesting_depth)
        diag_limit(env, LOC_NONE, "the mix is nested more than %u deep", depth - 1);
    refract_mix_node node = copy_node(env, given);
    Recipe *recipe = ARENA_NEW(env->arena, Recipe);
    for (size_t i = 0; i < node.class_count; i++)
        recipe_merge(env, recipe, recipe_parse(env, text_at(env, node.classes, i)));
    for (size_t i = 0; i < node.macro_count; i++)
        VEC_PUSH(env->arena, &recipe->macros, text_at(env, node.macros, i));
    for (size_t i = 0; i < node.composition_count; i++) {
        refract_mix_composition bound;
        compile_copy_options(&bound, sizeof bound, node.compositions ? node.compositions[i] : NULL);
        compile_require_options(env, bound.struct_size);
        RecipeVec children = {0};
        for (size_t at = 0; at < bound.child_count; at++) {
            Recipe *child =
                mix_recipe_of(env, bound.children ? bound.children[at] : NULL, depth + 1);
            VEC_PUSH(env->arena, &children, child);
        }
        Atom slot = atom_from_text(env, text_at(env, &bound.slot, 0));
        recipe_composition(env, recipe, slot)->children = children;
    }
    return recipe;
}

static bool ask_host(void *user, const char *name, Bytes *text)
{
    const refract_mix_options *given = user;
    refract_include_file file = {0};
    if (!given->load(given->load_user, name, &file) || (file.size && !file.data))
        return false;
    *text = (Bytes){file.data, file.size};
    return true;
}

Sources *mix_sources_of(Env *env, Compile *compile)
{
    refract_mix_options *given = &compile->mix;
    Sources *sources = ARENA_NEW(env->arena, Sources);
    *sources = (Sources){
        .library = compile->library, .load = given->load ? ask_host : NULL, .user = given};
    for (size_t i = 0; i < given->file_count; i++) {
        refract_mix_file file;
        compile_copy_options(&file, sizeof file, given->files ? given->files[i] : NULL);
        compile_require_options(env, file.struct_size);
        GivenFile kept = {text_at(env, &file.name, 0), {file.data, file.data ? file.size : 0}};
        VEC_PUSH(env->arena, &sources->files, kept);
    }
    return sources;
}

refract_status refract_mix(refract_context *context, const refract_mix_options *options,
                           refract_result **result)
{
    Compile compile = {0};
    if (compile_copy_options(&compile.mix, sizeof compile.mix, options))
        compile_copy_options(&compile.given, sizeof compile.given, compile.mix.compile);
    return compile_call(context, compile_run, &compile, result);
}

void refract_mix_forget(refract_context *context, const char *name)
{
    if (context && !name)
        library_clear(&context->library);
}

const refract_output *refract_mix_stage(const refract_result *result, const char *stage)
{
    for (size_t i = 0; stage && i < refract_result_output_count(result); i++) {
        const refract_output *output = refract_result_output_at(result, i);
        if (output->kind == REFRACT_OUTPUT_OBJECT && output->stage && !strcmp(output->stage, stage))
            return output;
    }
    return NULL;
}

static const char *annotation_text(const refract_annotation *const *list, size_t count,
                                   const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(list[i]->name, name) == 0 && list[i]->value->text)
            return list[i]->value->text;
    }
    return "";
}

static void add_parameter(refract_result *result, const refract_resource *resource,
                          const refract_member *member)
{
    const refract_annotation *const *list = member ? member->annotations : resource->annotations;
    size_t count = member ? member->annotation_count : resource->annotation_count;
    refract_mix_parameter parameter = {
        .key = annotation_text(list, count, SDSL_KEY),
        .group = annotation_text(list, count, SDSL_GROUP),
        .logical_group = annotation_text(list, count, SDSL_LOGICAL_GROUP),
        .is_color = *annotation_text(list, count, SDSL_COLOR) != '\0',
        .resource = resource,
        .member = member,
    };
    if (*parameter.key)
        VEC_PUSH(&result->arena, &result->parameters, parameter);
}

void mix_list_parameters(refract_result *result)
{
    for (size_t i = 0; i < result->reflection->resource_count; i++) {
        const refract_resource *resource = result->reflection->resources[i];
        add_parameter(result, resource, NULL);
        for (size_t at = 0; resource->used_members && at < resource->type->member_count; at++)
            add_parameter(result, resource, resource->type->members[at]);
    }
}

size_t refract_mix_parameter_count(const refract_result *result)
{
    return result && result->reflection ? result->parameters.count : 0;
}

const refract_mix_parameter *refract_mix_parameter_at(const refract_result *result, size_t index)
{
    return index < refract_mix_parameter_count(result) ? &result->parameters.items[index] : NULL;
}

size_t refract_mix_class_count(const refract_result *result)
{
    return result && result->reflection ? result->classes.count : 0;
}

const refract_mix_class *refract_mix_class_at(const refract_result *result, size_t index)
{
    return index < refract_mix_class_count(result) ? result->classes.items[index] : NULL;
}

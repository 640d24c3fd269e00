// Compiles the shader sections, and checks that each is accepted or rejected as its header says.
#include "shader_test/script.h"

#include <string.h>

// The models at which the suite's expectations were tried against Microsoft's compilers.
static const uint32_t known_models[] = {
    MODEL(2, 0), MODEL(3, 0), MODEL(4, 0), MODEL(4, 1),
    MODEL(5, 0), MODEL(5, 1), MODEL(6, 0), MODEL(6, 2),
};

static const struct {
    const char *prefix;
    uint32_t lowest_model;
} stages[SHADER_STAGE_COUNT] = {
    [SHADER_VERTEX] = {"vs", MODEL(2, 0)}, [SHADER_HULL] = {"hs", MODEL(5, 0)},
    [SHADER_DOMAIN] = {"ds", MODEL(5, 0)}, [SHADER_GEOMETRY] = {"gs", MODEL(4, 0)},
    [SHADER_PIXEL] = {"ps", MODEL(2, 0)},  [SHADER_COMPUTE] = {"cs", MODEL(4, 0)},
};

bool shader_is_rejected(const Script *script, const ShaderText *shader, uint32_t model)
{
    bool is_rejected = false;
    for (const char *text = shader->qualifiers; !scan_mark(&text, "]");) {
        if (scan_word(&text, "fail") || scan_word(&text, "notimpl"))
            is_rejected |= scan_condition(&text, script->target, model);
        else if (scan_word(&text, "todo"))
            scan_condition(&text, script->target, model);
        else if (!scan_word(&text, "d3dbc-hex") && !scan_word(&text, "dxbc-tpf-hex"))
            report_abort("malformed test: unknown qualifier at '%s'", text);
    }
    return is_rejected;
}

uint32_t shader_first_accepted_model(const Script *script, const ShaderText *shader,
                                     ModelRange models)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_models); i++)
        if (known_models[i] >= MAX(models.lowest, stages[shader->stage].lowest_model) &&
            known_models[i] <= models.highest &&
            !shader_is_rejected(script, shader, known_models[i]))
            return known_models[i];
    return NONE;
}

static Source describe(const Script *script, const ShaderText *shader, uint32_t model)
{
    const Requirements *required = &script->required;
    const char *profile =
        scratch_printf("%s_%u_%u", stages[shader->stage].prefix, model / 10, model % 10);
    GPtrArray *arguments = scratch_list();
    compile_add_words(arguments, scratch_printf("-T %s -E main", profile));
    if (required->row_major)
        compile_add_words(arguments, "-Zpr");
    if (required->column_major)
        compile_add_words(arguments, "-Zpc");
    if (required->backward_compatible && model < MODEL(5, 1))
        compile_add_words(arguments, "-Gec");
    if (required->unbounded_arrays && model < MODEL(6, 0))
        compile_add_words(arguments, "-enable_unbounded_descriptor_tables");
    if (required->native_16_bit && model >= MODEL(6, 2))
        compile_add_words(arguments, "-enable-16bit-types");
    if (model >= MODEL(6, 0))
        compile_add_words(arguments, "-flegacy-macro-expansion -flegacy-resource-reservation");
    return (Source){
        .label = scratch_printf("%s-%u-%s", script->name, shader->line, profile),
        .text = shader->text,
        .arguments = arguments,
        .convention = CONVENTION_DIRECT3D,
    };
}

typedef struct Compiled {
    GBytes *code;
    Omission *absence; // If there is no code.
} Compiled;

GBytes *shader_compile(Script *script, const ShaderText *shader, uint32_t model)
{
    Source source = describe(script, shader, model);
    GString *key = g_string_append(scratch_string(), source.label);
    FOR_EACH (const char, argument, source.arguments)
        g_string_append(key, argument);
    Compiled *compiled = g_hash_table_lookup(script->compiled, key->str);
    if (!compiled) {
        compiled = SCRATCH_NEW(Compiled, 1);
        compiled->code = compile_accepted(script->target, &source);
        compiled->absence = report_latest_omission();
        g_hash_table_insert(script->compiled, key->str, compiled);
    }
    if (!compiled->code)
        script->absence = compiled->absence;
    return compiled->code;
}

bool shader_compile_program(Script *script, Work *work, ShaderStage first, ShaderStage last)
{
    static const char *const names[SHADER_STAGE_COUNT] = {
        [SHADER_VERTEX] = "vertex",     [SHADER_HULL] = "hull",   [SHADER_DOMAIN] = "domain",
        [SHADER_GEOMETRY] = "geometry", [SHADER_PIXEL] = "pixel", [SHADER_COMPUTE] = "compute",
    };
    uint32_t model = script_models(script).lowest;
    GPtrArray *parts = scratch_list();
    for (ShaderStage stage = first; stage <= last; stage++) {
        if (!script->shaders[stage])
            continue;
        ProgramPart part = {stage, names[stage], describe(script, script->shaders[stage], model),
                            NULL};
        g_ptr_array_add(parts, scratch_copy(&part, sizeof(part)));
    }
    if (!compile_program(script->target, parts, model)) {
        script->absence = report_latest_omission();
        return false;
    }
    FOR_EACH (const ProgramPart, part, parts)
        work_add_shader(work, part->stage, "main", part->code);
    work->is_linked = !script->target->next;
    return true;
}

static void check_at(Script *script, const ShaderText *shader, uint32_t model)
{
    report_place("line %u, model %u.%u", shader->line, model / 10, model % 10);
    if (shader_is_rejected(script, shader, model)) {
        Source source = describe(script, shader, model);
        compile_rejected(script->target, &source);
    } else {
        shader_compile(script, shader, model);
    }
}

static bool borders_on_change(const Script *script, const ShaderText *shader, size_t index)
{
    ModelRange required = script->required.models;
    bool is_rejected = shader_is_rejected(script, shader, known_models[index]);
    if (index > 0 && known_models[index - 1] >= required.lowest &&
        shader_is_rejected(script, shader, known_models[index - 1]) != is_rejected)
        return true;
    return index + 1 < G_N_ELEMENTS(known_models) && known_models[index + 1] <= required.highest &&
           shader_is_rejected(script, shader, known_models[index + 1]) != is_rejected;
}

void shader_check(Script *script, const ShaderText *shader)
{
    ModelRange models = script_models(script);
    models.lowest = MAX(models.lowest, stages[shader->stage].lowest_model);
    if (models.lowest > models.highest)
        return;
    check_at(script, shader, models.lowest);
    for (size_t i = 0; i < G_N_ELEMENTS(known_models); i++)
        if (known_models[i] > models.lowest && known_models[i] <= models.highest &&
            borders_on_change(script, shader, i))
            check_at(script, shader, known_models[i]);
}

static void check_effect_at(Script *script, const ShaderText *effect, uint32_t model)
{
    const char *profile = scratch_printf("fx_%u_%u", model / 10, model % 10);
    report_place("line %u, %s", effect->line, profile);
    Source source = {
        .label = scratch_printf("%s-%u-%s", script->name, effect->line, profile),
        .text = effect->text,
        .arguments = scratch_list(),
        .convention = CONVENTION_DIRECT3D,
    };
    compile_add_words(source.arguments, scratch_printf("-T %s", profile));
    if (shader_is_rejected(script, effect, model))
        compile_rejected(script->target, &source);
    else
        compile_accepted(script->target, &source);
}

// As a shader is, an effect is compiled at the lowest model, and wherever its verdict changes.
void shader_check_effect(Script *script, const ShaderText *effect)
{
    ModelRange models = script_models(script);
    if (!script->target->writes_effects || models.lowest > MODEL(5, 0)) {
        report_skip("effects, whose binaries this target does not write");
        return;
    }
    if (models.lowest < MODEL(4, 0)) {
        check_effect_at(script, effect, MODEL(2, 0));
        return;
    }
    for (size_t i = 0; known_models[i] <= MIN(models.highest, MODEL(5, 0)); i++) {
        if (known_models[i] == models.lowest ||
            (known_models[i] > models.lowest && borders_on_change(script, effect, i)))
            check_effect_at(script, effect, known_models[i]);
    }
}

// The expectations are those of fxc's preprocessor, whatever the models of the run.
void shader_check_preprocessing(Script *script, const ShaderText *shader)
{
    uint32_t model = MIN(script->target->highest_model, MODEL(4, 0));
    report_place("line %u", shader->line);
    Source source = describe(script, shader, model);
    const char *output =
        compile_preprocessed(script->target, &source, !shader_is_rejected(script, shader, model));
    if (output && (!strstr(output, "pass") || strstr(output, "fail")))
        report_fail("the output must contain 'pass' and not 'fail'\n%s", output);
}

// Splits a file into sections and plays them, once for each family of models.
//
// A pass runs at the family's lowest model. A test whose shader needs a later one, as with
// `fail(sm<5)`, is run by another pass, which starts at that model.
#include "shader_test/shader_test.h"

#include "harness/process.h"
#include "shader_test/script.h"

#include <string.h>

static const ModelRange all_models = {MODEL(2, 0), MODEL(6, 9)};
static const ModelRange families[] = {
    {MODEL(2, 0), MODEL(3, 0)},
    {MODEL(4, 0), MODEL(5, 1)},
    {MODEL(6, 0), MODEL(6, 9)},
};

static GPtrArray *read_sections(char **texts)
{
    GPtrArray *sections = scratch_list();
    Section *section = NULL;
    for (unsigned i = 0; texts[i]; i++) {
        Line line = {texts[i], i + 1};
        texts[i][strcspn(texts[i], "\r")] = '\0';
        if (line.text[0] == '[') {
            section = SCRATCH_NEW(Section, 1);
            *section = (Section){{line.text + 1, line.number}, scratch_list()};
            g_ptr_array_add(sections, section);
        } else if (line.text[0] && line.text[0] != '%') {
            if (!section && g_str_has_prefix(line.text, "//"))
                continue;
            if (!section)
                report_abort("malformed test: line %u is in no section", line.number);
            g_ptr_array_add(section->lines, scratch_copy(&line, sizeof(line)));
        }
    }
    return sections;
}

static ModelRange intersect(ModelRange a, ModelRange b)
{
    return (ModelRange){MAX(a.lowest, b.lowest), MIN(a.highest, b.highest)};
}

static bool is_empty(ModelRange range)
{
    return range.lowest > range.highest;
}

ModelRange script_models(const Script *script)
{
    return intersect(script->family, script->required.models);
}

void script_place(const Script *script, unsigned line)
{
    uint32_t model = script_models(script).lowest;
    report_place("line %u, model %u.%u", line, model / 10, model % 10);
}

static void read_options(Requirements *required, const char *text)
{
    scan_word(&text, "none");
    required->row_major = scan_word(&text, "row-major");
    required->column_major = scan_word(&text, "column-major");
    required->backward_compatible = scan_word(&text, "backcompat");
    required->unbounded_arrays = scan_word(&text, "unbounded-descriptor-arrays");
    required->is_program = scan_word(&text, "program");
}

static void read_capability(Script *script, const char *text)
{
    static const struct {
        const char *name;
        Feature feature;
    } capabilities[] = {
        {"float64", FEATURE_FLOAT64},
        {"int64", FEATURE_INT64},
        {"native-16-bit", FEATURE_FLOAT16},
        {"wave-ops", FEATURE_WAVE_OPERATIONS},
        {"rov", FEATURE_ORDERED_VIEWS},
        {"geometry-shader", FEATURE_GEOMETRY_SHADERS},
        {"tessellation-shader", FEATURE_TESSELLATION},
        {"rt-vp-array-index", FEATURE_EARLY_LAYER_INDEX},
        {"depth-bounds", FEATURE_DEPTH_BOUNDS},
        {"format", FEATURE_TYPED_UAV_LOADS},
    };
    Requirements *required = &script->required;
    const char *line = text;
    if (scan_word(&text, "clip-planes") || scan_word(&text, "fog") ||
        scan_word(&text, "point-size")) {
        required->unmet = "Direct3D 9's fixed-function state";
        return;
    }
    if (scan_word(&text, "spirv")) {
        required->is_for_other_target = strcmp(script->target->name, "spirv") != 0;
        if (required->is_for_other_target)
            required->unmet = "only SPIR-V has it";
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        if (!scan_word(&text, capabilities[i].name))
            continue;
        Feature feature = capabilities[i].feature;
        required->native_16_bit |= feature == FEATURE_FLOAT16;
        if (!is_empty(script_models(script)) && !script->target->has_feature(feature))
            required->unmet = scratch_printf("the driver lacks %s", line);
        return;
    }
    report_abort("malformed test: unknown requirement '%s'", line);
}

static void read_requirements(Script *script, const Section *section)
{
    Requirements *required = &script->required;
    *required = (Requirements){.models = all_models};
    FOR_EACH (const Line, line, section->lines) {
        const char *text = line->text;
        if (scan_mark(&text, "shader model >="))
            required->models.lowest = scan_model(&text);
        else if (scan_mark(&text, "shader model <"))
            required->models.highest = scan_model(&text) - 1;
        else if (scan_mark(&text, "options:"))
            read_options(required, text);
        else
            read_capability(script, text);
    }
}

static ShaderText *read_shader_text(const Section *section, const char *qualifiers)
{
    GString *text = scratch_string();
    FOR_EACH (const Line, line, section->lines)
        g_string_append_printf(text, "%s\n", line->text);
    ShaderText *shader = SCRATCH_NEW(ShaderText, 1);
    *shader = (ShaderText){
        .stage = SHADER_PIXEL,
        .line = section->header.number,
        .text = strstr(qualifiers, "-hex") ? NULL : text->str,
        .qualifiers = qualifiers,
    };
    return shader;
}

// The first pass over a family checks the verdicts on the shaders at all its models.
static bool is_replay(const Script *script)
{
    return script->family.lowest != script->family_start;
}

// Returns false if the section holds no shader.
static bool read_shader(Script *script, const Section *section)
{
    static const char *const headers[SHADER_STAGE_COUNT] = {
        [SHADER_VERTEX] = "vertex shader", [SHADER_HULL] = "hull shader",
        [SHADER_DOMAIN] = "domain shader", [SHADER_GEOMETRY] = "geometry shader",
        [SHADER_PIXEL] = "pixel shader",   [SHADER_COMPUTE] = "compute shader",
    };
    const char *header = section->header.text;
    for (ShaderStage stage = 0; stage < SHADER_STAGE_COUNT; stage++) {
        if (!headers[stage] || !scan_word(&header, headers[stage]))
            continue;
        ShaderText *shader = read_shader_text(section, header);
        shader->stage = stage;
        script->latest_shader = script->shaders[stage] = shader;
        if (is_empty(script_models(script)) || is_replay(script) || script->required.is_program ||
            script->required.is_for_other_target)
            return true;
        if (shader->text)
            shader_check(script, shader);
        else
            report_skip("hex bytecode");
        return true;
    }
    return false;
}

static void run_test(Script *script, const Section *section)
{
    ModelRange models = script_models(script);
    if (is_empty(models))
        return;
    LineUse *use = &script->line_uses[section->header.number];
    bool was_played = use->played_family == script->family_start;
    const ShaderText *shader = script->latest_shader;
    if (shader && shader_is_rejected(script, shader, models.lowest)) {
        if (!was_played)
            script->next_model =
                MIN(script->next_model, shader_first_accepted_model(script, shader, models));
        return;
    }
    if (was_played && script->required.unmet)
        return;
    use->played_family = script->family_start;
    Playing playing = was_played ? PLAY_STATE : PLAY_ALL;
    if (script->required.unmet) {
        playing = PLAY_NOTHING;
        script->has_results = false;
        script->absence = report_skip("%s", script->required.unmet);
    }
    FOR_EACH (const Line, line, section->lines) {
        script_place(script, line->number);
        command_run(script, line, playing);
    }
}

static void play_section(Script *script, const Section *section, bool is_first_pass)
{
    const char *header = section->header.text;
    bool applies = !is_empty(script_models(script));
    script_place(script, section->header.number);
    if (scan_word(&header, "require")) {
        read_requirements(script, section);
    } else if (scan_word(&header, "test")) {
        run_test(script, section);
    } else if (scan_word(&header, "preproc")) {
        if (is_first_pass)
            shader_check_preprocessing(script, read_shader_text(section, header));
    } else if (scan_word(&header, "effect")) {
        if (applies && !is_replay(script))
            shader_check_effect(script, read_shader_text(section, header));
    } else if (!read_shader(script, section) &&
               !resources_read_section(script, section, applies && !script->required.unmet)) {
        report_abort("malformed test: unknown section [%s", header);
    }
}

static Script *create_script(const char *path, const Target *target, ModelRange family)
{
    char *name = scratch_keep(g_path_get_basename(path), g_free);
    *strrchr(name, '.') = '\0';
    Script *script = SCRATCH_NEW(Script, 1);
    script->target = target;
    script->name = name;
    script->family = family;
    script->next_model = NONE;
    script->required.models = all_models;
    script->compiled =
        scratch_keep(g_hash_table_new(g_str_hash, g_str_equal), (GDestroyNotify)g_hash_table_unref);
    script->uniforms = scratch_array(sizeof(uint32_t));
    script->draw = work_create(CONVENTION_DIRECT3D)->draw;
    script->draw.is_front_clockwise = true;
    script->draw.depth_test = COMPARE_ALWAYS;
    script->has_results = true;
    return script;
}

// A probe that no model reaches checks nothing, whatever it expects.
static void count_unreached_probes(const GPtrArray *sections, const LineUse *line_uses)
{
    FOR_EACH (const Section, section, sections) {
        if (!scan_word(&(const char *){section->header.text}, "test"))
            continue;
        FOR_EACH (const Line, line, section->lines) {
            const char *command = command_after_qualifiers(line->text);
            if (line_uses[line->number].has_applied || !scan_word(&command, "probe"))
                continue;
            report_skip("probes that apply at no model");
            report_probes_left_out(NULL, 1);
        }
    }
}

void shader_test_run(const char *path, const Target *target, uint32_t family)
{
    const char *contents = g_bytes_get_data(process_read_file(path), NULL);
    char **lines = scratch_split(contents ? contents : "", "\n");
    const GPtrArray *sections = read_sections(lines);
    LineUse *line_uses = SCRATCH_NEW(LineUse, g_strv_length(lines) + 1);
    Extent visible = extent_of_default_target(sections);
    ModelRange supported = {target->lowest_model, target->highest_model};
    size_t families_played = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        ModelRange models = intersect(families[i], supported);
        if (is_empty(models) || (family && families[i].lowest != MODEL(family, 0)))
            continue;
        for (uint32_t start = models.lowest; models.lowest != NONE;) {
            Script *script = create_script(path, target, models);
            script->family_start = start;
            script->line_uses = line_uses;
            script->visible = visible;
            FOR_EACH (const Section, section, sections)
                play_section(script, section, !families_played && !is_replay(script));
            models.lowest = script->next_model;
        }
        families_played++;
    }
    if (families_played == G_N_ELEMENTS(families))
        count_unreached_probes(sections, line_uses);
    else if (report_is_empty())
        report_skip("outside the range of models of this run");
}

// The lines of a [test] section, probes aside.
#include "shader_test/script.h"

#include <string.h>

enum {
    WORDS_PER_REGISTER = 4,
    MAX_UNIFORM_WORDS = 4096 * WORDS_PER_REGISTER,
    UNWRITTEN_UNIFORM = 0x7f7f7f7f,
};

static const ShaderText default_vertex_shader = {
    .stage = SHADER_VERTEX,
    .text = "float4 main(float4 position : POSITION) : SV_Position\n"
            "{\n"
            "    return position;\n"
            "}\n",
    .qualifiers = "]",
};

// Direct3D 9's runtime gives a pixel shader white for a colour that no vertex shader writes.
static const ShaderText default_model_2_vertex_shader = {
    .stage = SHADER_VERTEX,
    .text = "float4 main(float4 position : POSITION, out float4 colour : COLOR0) : SV_Position\n"
            "{\n"
            "    colour = 1;\n"
            "    return position;\n"
            "}\n",
    .qualifiers = "]",
};

static Format scan_uniform_type(const char **text)
{
    static const struct {
        const char *name;
        Format format;
    } types[] = {
        {"float", {NUMBER_FLOAT, 4, 1}},        {"float4", {NUMBER_FLOAT, 4, 4}},
        {"int", {NUMBER_SIGNED, 4, 1}},         {"int4", {NUMBER_SIGNED, 4, 4}},
        {"uint", {NUMBER_UNSIGNED, 4, 1}},      {"uint4", {NUMBER_UNSIGNED, 4, 4}},
        {"double2", {NUMBER_FLOAT, 8, 2}},      {"int64_t2", {NUMBER_SIGNED, 8, 2}},
        {"uint64_t2", {NUMBER_UNSIGNED, 8, 2}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (scan_word(text, types[i].name))
            return types[i].format;
    report_abort("malformed test: unknown uniform type at '%s'", *text);
}

static void set_uniform(Script *script, const char *text)
{
    uint32_t offset = scan_index(&text, MAX_UNIFORM_WORDS);
    Format format = scan_uniform_type(&text);
    GArray *words = script->uniforms;
    while (words->len < offset + format_size(format) / sizeof(uint32_t) ||
           words->len % WORDS_PER_REGISTER)
        g_array_append_vals(words, &(uint32_t){UNWRITTEN_UNIFORM}, 1);

    uint8_t *value = (uint8_t *)&g_array_index(words, uint32_t, offset);
    memset(value, 0, format_size(format));
    for (uint32_t i = 0; i < format.channels; i++)
        if (format.kind == NUMBER_FLOAT || scan_has_number(text))
            scan_value(&text, format, value + i * format.channel_bytes);
}

static Work *create_work(const Script *script)
{
    Work *work = work_create(CONVENTION_DIRECT3D);
    const GArray *uniforms = script->uniforms;
    if (uniforms->len)
        work_add_binding(work, 'b', 0)->resource =
            resource_create_buffer(uniforms->data, uniforms->len * sizeof(uint32_t));
    for (uint32_t i = 0; i < MAX_REGISTERS; i++) {
        if (script->textures[i])
            work_add_binding(work, 't', i)->resource = script->textures[i];
        if (script->uavs[i])
            work_add_binding(work, 'u', i)->resource = script->uavs[i];
        if (script->samplers[i])
            work_add_binding(work, 's', i)->sampler = script->samplers[i];
    }
    return work;
}

// Runs the work with the script's shaders of the stages from `first` to `last`.
static void run_work(Script *script, Work *work, ShaderStage first, ShaderStage last)
{
    script->has_results = false;
    if (script->required.is_program && !shader_compile_program(script, work, first, last))
        return;
    for (ShaderStage stage = first; stage <= last; stage++) {
        const ShaderText *shader = script->shaders[stage];
        if (!shader || script->required.is_program)
            continue;
        if (!shader->text) {
            script->absence = report_skip("hex bytecode");
            return;
        }
        GBytes *code = shader_compile(script, shader, script_models(script).lowest);
        if (!code)
            return;
        work_add_shader(work, stage, "main", code);
    }
    if (!work_find_shader(work, first))
        report_abort("malformed test: a shader is missing");
    FOR_EACH (const Binding, binding, work->bindings) {
        if (script->unfilled && binding->resource == script->unfilled) {
            script->absence = script->unfilled_absence;
            return;
        }
    }
    script->has_results = script->target->run(work);
    if (script->has_results)
        report_pass();
    else
        script->absence = report_latest_omission();
}

static void dispatch(Script *script, const char *text)
{
    Work *work = create_work(script);
    for (size_t axis = 0; axis < G_N_ELEMENTS(work->counts); axis++)
        work->counts[axis] = (uint32_t)scan_integer(&text);
    run_work(script, work, SHADER_COMPUTE, SHADER_COMPUTE);
}

static void ensure_target(Script *script)
{
    Draw *draw = &script->draw;
    if (draw->colour_targets[0] || draw->depth_target)
        return;
    draw->colour_targets[0] = resource_create_image((Format){NUMBER_FLOAT, sizeof(float), 4},
                                                    script->visible.width, script->visible.height);
    script->default_target = draw->colour_targets[0];
}

static void set_up_quad(Script *script)
{
    static const float corners[3][2] = {{-2, -2}, {-2, 4}, {4, -2}};
    static const Attribute position = {.format = {NUMBER_FLOAT, 4, 2}, .semantic = "POSITION"};
    Draw *draw = &script->draw;
    draw->topology = TOPOLOGY_TRIANGLE_LIST;
    draw->vertex_count = G_N_ELEMENTS(corners);
    draw->instance_count = 1;
    draw->streams[0] = resource_create_buffer(corners, sizeof(corners));
    draw->attributes = scratch_list();
    g_ptr_array_add(draw->attributes, (Attribute *)&position);
    if (!script->shaders[SHADER_VERTEX])
        script->shaders[SHADER_VERTEX] = script->family.lowest < MODEL(4, 0)
                                             ? &default_model_2_vertex_shader
                                             : &default_vertex_shader;
}

static void set_up_primitives(Draw *draw, const char *text)
{
    if (scan_word(&text, "triangle list")) {
        draw->topology = TOPOLOGY_TRIANGLE_LIST;
    } else if (scan_word(&text, "triangle strip")) {
        draw->topology = TOPOLOGY_TRIANGLE_STRIP;
    } else if (scan_word(&text, "point list")) {
        draw->topology = TOPOLOGY_POINT_LIST;
    } else {
        draw->topology = TOPOLOGY_PATCH_LIST;
        draw->control_points = (uint32_t)scan_integer(&text);
        scan_expect(&text, "control point patch list");
    }
    draw->vertex_count = (uint32_t)scan_integer(&text);
    draw->instance_count = scan_has_number(text) ? (uint32_t)scan_integer(&text) : 1;
}

static void draw(Script *script, const char *text)
{
    ensure_target(script);
    if (scan_word(&text, "quad"))
        set_up_quad(script);
    else
        set_up_primitives(&script->draw, text);
    if (script->fixed_function) {
        script->absence = report_skip("Direct3D 9's fixed-function state");
        script->has_results = false;
        return;
    }
    Work *work = create_work(script);
    work->draw = script->draw;
    if (script->default_target && work->draw.colour_targets[0] == script->default_target &&
        !work->draw.viewport_count) {
        work->draw.viewports[0] = (Viewport){0, 0, DEFAULT_TARGET_WIDTH, DEFAULT_TARGET_HEIGHT};
        work->draw.viewport_count = 1;
    }
    work->draw.has_integer_pixel_centres = script_models(script).lowest < MODEL(4, 0);
    run_work(script, work, SHADER_VERTEX, SHADER_PIXEL);
}

static Resource *scan_resource(Script *script, const char **text)
{
    Resource **slot = resources_scan_slot(script, text);
    if (!slot || !*slot)
        report_abort("malformed test: there is no such resource");
    return *slot;
}

static void clear(Script *script, const char *text)
{
    ensure_target(script);
    Resource *target = scan_resource(script, &text);
    uint32_t texel[4];
    for (uint32_t i = 0; i < target->format.channels; i++) {
        float value = scan_float(&text);
        if (target->format.kind == NUMBER_SIGNED || target->format.kind == NUMBER_UNSIGNED)
            texel[i] = (uint32_t)(int64_t)value;
        else
            memcpy(&texel[i], &value, sizeof(value));
    }
    resource_fill(target, texel);
}

static void copy(Script *script, const char *text)
{
    Resource *source = scan_resource(script, &text);
    Resource *destination = scan_resource(script, &text);
    if (source->size != destination->size)
        report_abort("malformed test: the resources differ in size");
    memcpy(destination->data, source->data, source->size);
    destination->is_on_device = false;
    script->unfilled = script->has_results ? NULL : destination;
    script->unfilled_absence = script->absence;
    // The host holds only the average of the samples, so hand over the device's copy.
    if (source->samples > 1) {
        destination->device_copy = source->device_copy;
        destination->is_on_device = source->is_on_device;
        source->device_copy = NULL;
        source->is_on_device = false;
    }
}

static void set_viewport(Draw *draw, const char *text)
{
    uint32_t index = scan_index(&text, MAX_VIEWPORTS);
    float values[4];
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        scan_expect(&text, i ? "," : "(");
        values[i] = scan_float(&text);
    }
    draw->viewports[index] = (Viewport){values[0], values[1], values[2], values[3]};
    draw->viewport_count = MAX(draw->viewport_count, index + 1);
}

static void set_fixed_function(Script *script, FixedFunction state, bool is_on)
{
    script->fixed_function &= ~(unsigned)state;
    script->fixed_function |= is_on ? state : 0;
}

static void set_state(Script *script, const char *text)
{
    Draw *draw = &script->draw;
    if (scan_word(&text, "depth")) {
        draw->depth_test = scan_comparison(&text);
    } else if (scan_word(&text, "depth-bounds")) {
        draw->has_depth_bounds = true;
        draw->depth_bounds[0] = scan_float(&text);
        draw->depth_bounds[1] = scan_float(&text);
    } else if (scan_word(&text, "sample mask")) {
        draw->sample_mask = (uint32_t)scan_integer(&text);
    } else if (scan_word(&text, "viewport")) {
        set_viewport(draw, text);
    } else if (scan_word(&text, "alpha test")) {
        set_fixed_function(script, FIXED_ALPHA_TEST, scan_comparison(&text) != COMPARE_ALWAYS);
    } else if (scan_word(&text, "shade mode")) {
        set_fixed_function(script, FIXED_FLAT_SHADING, scan_word(&text, "flat"));
    } else if (scan_mark(&text, "clip-plane") || scan_mark(&text, "point-") ||
               scan_mark(&text, "fog")) {
        set_fixed_function(script, FIXED_OTHER, true);
    } else if (text[strspn(text, " \t")]) {
        report_abort("malformed test: unknown command '%s'", text);
    }
}

typedef struct Qualifiers {
    bool applies;
    bool applies_on_other_drivers;
    bool is_driver_bug;
} Qualifiers;

static Qualifiers scan_qualifiers(const char **text, const Target *target, uint32_t model)
{
    Qualifiers qualifiers = {.applies = true, .applies_on_other_drivers = true};
    for (;;) {
        if (scan_word(text, "if")) {
            qualifiers.applies_on_other_drivers &=
                scan_condition(&(const char *){*text}, NULL, model);
            qualifiers.applies &= scan_condition(text, target, model);
        } else if (scan_word(text, "bug")) {
            qualifiers.is_driver_bug |= scan_condition(text, target, model);
        } else if (scan_word(text, "todo")) {
            scan_condition(text, NULL, model);
        } else {
            return qualifiers;
        }
    }
}

const char *command_after_qualifiers(const char *text)
{
    scan_qualifiers(&text, NULL, 0);
    return text;
}

static void change_state(Script *script, const char *text)
{
    if (scan_word(&text, "uniform"))
        set_uniform(script, text);
    else if (scan_word(&text, "clear"))
        clear(script, text);
    else if (scan_word(&text, "copy"))
        copy(script, text);
    else
        set_state(script, text);
}

void command_run(Script *script, const Line *line, Playing playing)
{
    const char *text = line->text;
    Qualifiers qualifiers = scan_qualifiers(&text, script->target, script_models(script).lowest);
    if (scan_word(&text, "probe")) {
        if (playing == PLAY_STATE || !(qualifiers.applies || qualifiers.applies_on_other_drivers))
            return;
        script->line_uses[line->number].has_applied = true;
        probe_run(script, text, qualifiers.is_driver_bug || !qualifiers.applies);
    } else if (!qualifiers.applies || playing == PLAY_NOTHING) {
        return;
    } else if (scan_word(&text, "dispatch")) {
        if (playing == PLAY_ALL)
            dispatch(script, text);
    } else if (scan_word(&text, "draw")) {
        if (playing == PLAY_ALL)
            draw(script, text);
    } else {
        change_state(script, text);
    }
}

// Has the driver compile and link the stages.
#include "opengl/glslang.h"
#include "opengl/internal.h"
#include "opengl/runner.h"

#include <string.h>

enum {
    LOG_SIZE = 4096
};

// These need extensions that llvmpipe lacks.
static bool needs_missing_extension(const char *text)
{
    return strstr(text, "GL_KHR_shader_subgroup") ||
           strstr(text, "GL_ARB_fragment_shader_interlock") ||
           strstr(text, "GL_ARB_sparse_texture_clamp") ||
           strstr(text, "GL_EXT_texture_shadow_lod") ||
           strstr(text, "GL_NV_shader_noperspective_interpolation") ||
           strstr(text, "GL_EXT_shader_texture_lod");
}

static const struct {
    const char *name;
    GLenum type;
} stages[SHADER_STAGE_COUNT] = {
    [SHADER_VERTEX] = {"vertex", GL_VERTEX_SHADER},
    [SHADER_HULL] = {"hull", GL_TESS_CONTROL_SHADER},
    [SHADER_DOMAIN] = {"domain", GL_TESS_EVALUATION_SHADER},
    [SHADER_GEOMETRY] = {"geometry", GL_GEOMETRY_SHADER},
    [SHADER_PIXEL] = {"pixel", GL_FRAGMENT_SHADER},
    [SHADER_COMPUTE] = {"compute", GL_COMPUTE_SHADER},
};

static ShaderStage stage_of(GBytes *code)
{
    const refract_reflection *reflection = compile_origin(code)->reflection;
    for (ShaderStage stage = 0; reflection && stage < SHADER_STAGE_COUNT; stage++)
        if (!g_strcmp0(reflection->entry_points[0]->stage, stages[stage].name))
            return stage;
    report_abort("the shader's stage is not known");
}

static GLuint create_shader(GBytes *code)
{
    GLuint shader = opengl_keep(GL_SHADER, glCreateShader(stages[stage_of(code)].type));
    glShaderSource(shader, 1, &(const char *){compile_text_of(code)}, NULL);
    glCompileShader(shader);
    return shader;
}

const char *opengl_find_fault(GBytes *code)
{
    if (needs_missing_extension(compile_text_of(code)))
        return glslang_find_fault(code, stage_of(code), NULL);
    opengl_open();
    GLuint shader = create_shader(code);
    GLint is_compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    char *log = scratch_allocate(LOG_SIZE);
    glGetShaderInfoLog(shader, LOG_SIZE, NULL, log);
    return is_compiled ? NULL : log;
}

static const char *find_attribute_text(const char *source, const char *name)
{
    const char *start = strstr(source, name);
    return start ? scratch_printf("[%.*s]", (int)strcspn(start, "]"), start) : "";
}

// The tests keep each stage apart, but GLSL needs the domain shader to see the hull shader.
static const char *hull_attributes(const Work *work)
{
    const char *hull = compile_origin(work_find_shader(work, SHADER_HULL)->code)->source.text;
    return scratch_printf("%s %s void hull_attributes() {}\n",
                          find_attribute_text(hull, "partitioning("),
                          find_attribute_text(hull, "outputtopology("));
}

GBytes *opengl_compile_in_pipeline(const Work *work, const Shader *shader, const char *flags)
{
    const Origin *origin = compile_origin(shader->code);
    Source source = origin->source;
    source.label = scratch_printf("%s-linked", source.label);
    source.arguments = scratch_list();
    g_ptr_array_extend(source.arguments, origin->source.arguments, NULL, NULL);
    compile_add_words(source.arguments, flags);
    if (shader->stage == SHADER_DOMAIN)
        source.text = scratch_printf("%s%s", source.text, hull_attributes(work));
    return compile_helper(origin->target, &source);
}

// The last stage before the rasteriser takes the flags that make OpenGL draw as Direct3D does.
static GBytes *code_in_pipeline(const Work *work, const Shader *shader)
{
    bool is_last = shader->stage < SHADER_PIXEL;
    FOR_EACH (const Shader, other, work->shaders)
        is_last &= other->stage <= shader->stage || other->stage == SHADER_PIXEL;
    if (work->is_linked || (!is_last && shader->stage != SHADER_DOMAIN))
        return shader->code;
    return opengl_compile_in_pipeline(work, shader, is_last ? "--flip-y --remap-depth" : "");
}

static void add_symbols(Pass *pass, const refract_reflection *reflection)
{
    for (size_t i = 0; i < reflection->symbol_count; i++) {
        const refract_symbol *symbol = reflection->symbols[i];
        g_ptr_array_add(pass->symbols, (void *)symbol);
        if (symbol->kind == REFRACT_SYMBOL_ATTRIBUTE)
            glBindAttribLocation(pass->program, symbol->binding, symbol->name);
        else if (symbol->kind == REFRACT_SYMBOL_COLOR_OUTPUT)
            glBindFragDataLocation(pass->program, symbol->binding, symbol->name);
    }
}

static uint32_t count_clip_distances(const refract_entry_point *entry)
{
    uint32_t count = 0;
    for (size_t i = 0; i < entry->output_count; i++) {
        const refract_type *type = entry->outputs[i]->type;
        if (g_str_equal(entry->outputs[i]->system_value, "SV_ClipDistance"))
            count += type->element ? type->element_count * type->element->columns : type->columns;
    }
    return count;
}

bool opengl_link(Pass *pass)
{
    pass->program = opengl_keep(GL_PROGRAM, glCreateProgram());
    FOR_EACH (const Shader, shader, pass->work->shaders) {
        GBytes *code = code_in_pipeline(pass->work, shader);
        if (needs_missing_extension(compile_text_of(code))) {
            report_skip("the driver lacks an extension");
            return false;
        }
        glAttachShader(pass->program, create_shader(code));
        const refract_reflection *reflection = compile_origin(code)->reflection;
        add_symbols(pass, reflection);
        if (shader->stage < SHADER_PIXEL)
            pass->clip_distances = count_clip_distances(reflection->entry_points[0]);
    }
    report_activity("linking");
    glLinkProgram(pass->program);
    GLint is_linked;
    glGetProgramiv(pass->program, GL_LINK_STATUS, &is_linked);
    char log[LOG_SIZE] = "";
    glGetProgramInfoLog(pass->program, sizeof(log), NULL, log);
    return is_linked || report_fail("the program does not link: %s", g_strchomp(log));
}

// Sets the state of a draw, and draws. The shaders flip y, so row 0 is the top, as in Direct3D.
#include "opengl/internal.h"

static const Resource *attach(Pass *pass, GLenum attachment, Resource *target)
{
    GLenum shape = target->layers > 1 ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
    shape = target->samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE : shape;
    glFramebufferTexture(GL_FRAMEBUFFER, attachment, opengl_texture(target, shape, false), 0);
    g_ptr_array_add(pass->written, target);
    return target;
}

// Returns one of the targets.
static const Resource *bind_framebuffer(Pass *pass)
{
    const Draw *draw = &pass->work->draw;
    GLuint framebuffer;
    glCreateFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, opengl_keep(GL_FRAMEBUFFER, framebuffer));
    const Resource *any = NULL;
    GLenum attachments[MAX_COLOUR_TARGETS] = {GL_NONE};
    for (uint32_t i = 0; i < MAX_COLOUR_TARGETS; i++) {
        if (draw->colour_targets[i]) {
            attachments[i] = GL_COLOR_ATTACHMENT0 + i;
            any = attach(pass, attachments[i], draw->colour_targets[i]);
        }
    }
    glDrawBuffers(MAX_COLOUR_TARGETS, attachments);
    if (draw->depth_target)
        any = attach(pass, GL_DEPTH_ATTACHMENT, draw->depth_target);
    if (!any)
        report_abort("the draw has no target");
    return any;
}

static void bind_attribute(const Pass *pass, const refract_symbol *symbol,
                           const Attribute *attribute)
{
    Resource *vertices = pass->work->draw.streams[attribute->stream];
    GLuint location = symbol->binding;
    GLuint index = glGetProgramResourceIndex(pass->program, GL_PROGRAM_INPUT, symbol->name);
    if (!vertices || index == GL_INVALID_INDEX)
        return;
    GLint type;
    glGetProgramResourceiv(pass->program, GL_PROGRAM_INPUT, index, 1, &(GLenum){GL_TYPE}, 1, NULL,
                           &type);
    GLint channels = (GLint)attribute->format.channels;
    GLenum number = opengl_number_type(attribute->format);
    if (type == GL_FLOAT || (type >= GL_FLOAT_VEC2 && type <= GL_FLOAT_VEC4))
        glVertexAttribFormat(location, channels, number, GL_FALSE, attribute->offset);
    else
        glVertexAttribIFormat(location, channels, number == GL_FLOAT ? GL_INT : number,
                              attribute->offset);
    glBindVertexBuffer(location, opengl_buffer(vertices), 0,
                       (GLsizei)work_stream_stride(pass->work, attribute->stream));
    glEnableVertexAttribArray(location);
}

static void bind_vertices(const Pass *pass)
{
    GLuint array;
    glCreateVertexArrays(1, &array);
    glBindVertexArray(opengl_keep(GL_VERTEX_ARRAY, array));
    FOR_EACH (const refract_symbol, symbol, pass->symbols) {
        FOR_EACH (const Attribute, attribute, pass->work->draw.attributes)
            if (symbol->kind == REFRACT_SYMBOL_ATTRIBUTE &&
                !g_ascii_strcasecmp(attribute->semantic, symbol->semantic) &&
                attribute->semantic_index == symbol->semantic_index)
                bind_attribute(pass, symbol, attribute);
    }
}

static void set_viewports(const Draw *draw, const Resource *target)
{
    float shift = draw->has_integer_pixel_centres ? 0.5f : 0;
    for (uint32_t i = 0; i < MAX(draw->viewport_count, 1); i++) {
        Viewport whole = {0, 0, (float)target->width, (float)target->height};
        Viewport area = draw->viewport_count ? draw->viewports[i] : whole;
        glViewportIndexedf(i, area.x + shift, area.y + shift, area.width, area.height);
    }
}

void opengl_draw(Pass *pass)
{
    static const GLenum topologies[] = {
        [TOPOLOGY_TRIANGLE_LIST] = GL_TRIANGLES, [TOPOLOGY_TRIANGLE_STRIP] = GL_TRIANGLE_STRIP,
        [TOPOLOGY_LINE_LIST] = GL_LINES,         [TOPOLOGY_POINT_LIST] = GL_POINTS,
        [TOPOLOGY_PATCH_LIST] = GL_PATCHES,
    };
    const Draw *draw = &pass->work->draw;
    set_viewports(draw, bind_framebuffer(pass));
    bind_vertices(pass);
    (draw->depth_target ? glEnable : glDisable)(GL_DEPTH_TEST);
    glDepthFunc(GL_NEVER + draw->depth_test);
    glEnable(GL_SAMPLE_MASK);
    glSampleMaski(0, draw->sample_mask);
    glFrontFace(draw->is_front_clockwise ? GL_CCW : GL_CW);
    glProvokingVertex(GL_FIRST_VERTEX_CONVENTION);
    for (uint32_t i = 0; i < MAX_CLIP_DISTANCES; i++)
        (i < pass->clip_distances ? glEnable : glDisable)(GL_CLIP_DISTANCE0 + i);
    if (draw->control_points)
        glPatchParameteri(GL_PATCH_VERTICES, (GLint)draw->control_points);
    glDrawArraysInstanced(topologies[draw->topology], 0, (GLsizei)draw->vertex_count,
                          (GLsizei)draw->instance_count);
}

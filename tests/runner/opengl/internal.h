// What the files of the OpenGL device share. Every object lives as long as the test's scratch.
#ifndef RUNNER_OPENGL_INTERNAL_H
#define RUNNER_OPENGL_INTERNAL_H

#include "harness/compile.h"
#include "harness/report.h"
#include "harness/scratch.h"
#include "opengl/runner.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>

enum {
    MAX_CLIP_DISTANCES = 8
};

// One Work on its way through the device.
typedef struct Pass {
    const Work *work;
    GLuint program;
    GPtrArray *symbols; // Of all stages.
    GPtrArray *written; // Of resources.
    uint32_t clip_distances;
} Pass;

// context.c
void opengl_open(void);
// Returns `name`. `kind` is GL_BUFFER, GL_TEXTURE or the like.
GLuint opengl_keep(GLenum kind, GLuint name);

// program.c
bool opengl_link(Pass *pass);

// storage.c
GLenum opengl_format(Format format);
GLenum opengl_number_type(Format format);
GLuint opengl_buffer(Resource *resource);
// For comparisons, `is_depth` makes a depth texture of a resource of one channel.
GLuint opengl_texture(Resource *resource, GLenum target, bool is_depth);
void opengl_download(Resource *resource);

// bindings.c
void opengl_bind(Pass *pass);

// draw.c
void opengl_draw(Pass *pass);

#endif

// One desktop context, which also takes every version of GLSL ES, and the way of a Work through it.
#include "opengl/internal.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

typedef struct Object {
    GLenum kind;
    GLuint name;
} Object;

static char first_error[REPORT_LINE_SIZE];

static void note_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                         const char *message, const void *user)
{
    (void)id, (void)severity, (void)length, (void)user;
    if (source == GL_DEBUG_SOURCE_API && type == GL_DEBUG_TYPE_ERROR && !*first_error)
        g_strlcpy(first_error, message, sizeof(first_error));
}

void opengl_open(void)
{
    static const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,
        4,
        EGL_CONTEXT_MINOR_VERSION,
        5,
        EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT,
        EGL_CONTEXT_OPENGL_DEBUG,
        EGL_TRUE,
        EGL_NONE,
    };
    static EGLContext context;
    if (context)
        return;
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API))
        context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        report_abort("cannot make an OpenGL 4.5 context: EGL error 0x%x", (unsigned)eglGetError());
    glDebugMessageCallback(note_message, NULL);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
}

static void delete_object(void *data)
{
    const Object *object = data;
    switch (object->kind) {
    case GL_BUFFER:
        glDeleteBuffers(1, &object->name);
        break;
    case GL_TEXTURE:
        glDeleteTextures(1, &object->name);
        break;
    case GL_SAMPLER:
        glDeleteSamplers(1, &object->name);
        break;
    case GL_FRAMEBUFFER:
        glDeleteFramebuffers(1, &object->name);
        break;
    case GL_VERTEX_ARRAY:
        glDeleteVertexArrays(1, &object->name);
        break;
    case GL_SHADER:
        glDeleteShader(object->name);
        break;
    default:
        glDeleteProgram(object->name);
    }
}

GLuint opengl_keep(GLenum kind, GLuint name)
{
    scratch_keep(scratch_copy(&(Object){kind, name}, sizeof(Object)), delete_object);
    return name;
}

// What a version of GLSL lacks is for the compiler to say. This is what llvmpipe lacks.
bool opengl_has_feature(Feature feature)
{
    switch (feature) {
    case FEATURE_FLOAT64:
    case FEATURE_INT64:
    case FEATURE_GEOMETRY_SHADERS:
    case FEATURE_TESSELLATION:
    case FEATURE_EARLY_LAYER_INDEX:
    case FEATURE_TYPED_UAV_LOADS:
    case FEATURE_IS_LLVMPIPE:
    case FEATURE_IS_OLD_MESA:
        return true;
    default:
        return false;
    }
}

bool opengl_run(const Work *work)
{
    opengl_open();
    *first_error = '\0';
    Pass pass = {.work = work, .symbols = scratch_list(), .written = scratch_list()};
    if (!opengl_link(&pass))
        return false;
    report_activity("running on OpenGL");
    glUseProgram(pass.program);
    opengl_bind(&pass);
    if (work_find_shader(work, SHADER_COMPUTE))
        glDispatchCompute(work->counts[0], work->counts[1], work->counts[2]);
    else
        opengl_draw(&pass);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glFinish();
    FOR_EACH (Resource, resource, pass.written)
        opengl_download(resource);
    return !*first_error || report_fail("OpenGL: %s", first_error);
}

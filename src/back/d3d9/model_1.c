#include "back/d3d9/shader.h"

void d3d9_fit_model_1(D3d9Shader *shader)
{
    diag_error(shader->env, shader->entry->loc, DIAG_UNSUPPORTED,
               "pixel shaders of model 1 are not supported");
}

// Compiles a shader from memory, with an include that comes from memory too.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "refract.h"

static const char shader[] = "#include \"palette.hlsli\"\n"
                             "float4 main(float2 uv : TEXCOORD) : SV_Target\n"
                             "{\n"
                             "    return lerp(night, day, uv.y) * BRIGHTNESS;\n"
                             "}\n";

static const char palette[] = "static const float4 night = {0, 0, 0.2, 1};\n"
                              "static const float4 day = {0.5, 0.7, 1, 1};\n";

static int find_include(void *user, const refract_include_request *request,
                        refract_include_file *file)
{
    (void)user;
    if (strcmp(request->name, "palette.hlsli") != 0)
        return 0;
    file->data = palette;
    file->size = strlen(palette);
    return 1;
}

int main(void)
{
    const char *arguments[] = {"-D", "BRIGHTNESS=0.8"};
    refract_options options = {
        .struct_size = sizeof options,
        .source_name = "sky.hlsl",
        .source = shader,
        .source_size = strlen(shader),
        .profile = "ps_6_0",
        .target = "spirv",
        .arguments = arguments,
        .argument_count = sizeof arguments / sizeof *arguments,
        .include = find_include,
    };

    refract_context *context = refract_context_create(NULL);
    refract_result *result;
    refract_status status = refract_compile(context, &options, &result);
    (void)fputs(refract_result_messages(result), stderr);
    if (status == REFRACT_OK) {
        const refract_output *object = refract_result_output(result, REFRACT_OUTPUT_OBJECT);
        printf("compiled sky.hlsl to %zu bytes of SPIR-V\n", object->size);
    }
    refract_result_destroy(result);
    refract_context_destroy(context);
    return status == REFRACT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

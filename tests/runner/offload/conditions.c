// Evaluates the expressions over feature names that say where a test applies.
#include "offload/internal.h"

#include <string.h>

typedef struct Parser {
    const char *text;
    const Target *target;
} Parser;

// `Lavapipe` stays false: it only excuses tests from a crash that recent versions do not have.
static bool has_name(const Target *target, const char *name)
{
    static const struct {
        const char *name;
        Feature feature;
    } features[] = {
        {"Half", FEATURE_FLOAT16},
        {"Double", FEATURE_FLOAT64},
        {"Int16", FEATURE_INT16},
        {"Int64", FEATURE_INT64},
        {"Int64GroupSharedAtomics", FEATURE_INT64_SHARED_ATOMICS},
        {"VulkanInt64BufferAtomics", FEATURE_INT64_BUFFER_ATOMICS},
        {"Int64TypedResourceAtomics", FEATURE_INT64_IMAGE_ATOMICS},
        {"MeshShader", FEATURE_MESH_SHADERS},
        {"acceleration-structure", FEATURE_RAY_QUERIES},
        {"raytracing-pipeline", FEATURE_RAY_PIPELINES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
        if (g_str_equal(features[i].name, name))
            return target->has_feature(features[i].feature);
    if (g_str_equal(name, "SPIRV"))
        return g_str_equal(target->name, "spirv");
    if (g_str_has_prefix(name, "VK_"))
        return !target->is_for_direct3d12 && target->has_extension(name);
    return g_str_equal(name, target->is_for_direct3d12 ? "DirectX" : "Vulkan") ||
           g_str_has_prefix(name, "SM_6_");
}

static bool accept(Parser *parser, const char *mark)
{
    parser->text += strspn(parser->text, " \t");
    if (!g_str_has_prefix(parser->text, mark))
        return false;
    parser->text += strlen(mark);
    return true;
}

static bool parse_or(Parser *parser);

static bool parse_operand(Parser *parser)
{
    if (accept(parser, "!"))
        return !parse_operand(parser);
    if (accept(parser, "(")) {
        bool value = parse_or(parser);
        if (!accept(parser, ")"))
            report_abort("malformed test: expected ) at '%s'", parser->text);
        return value;
    }
    int length = (int)strcspn(parser->text, " \t!&|()");
    const char *name = scratch_printf("%.*s", length, parser->text);
    parser->text += length;
    return has_name(parser->target, name);
}

static bool parse_and(Parser *parser)
{
    bool value = parse_operand(parser);
    while (accept(parser, "&&"))
        value &= parse_operand(parser);
    return value;
}

static bool parse_or(Parser *parser)
{
    bool value = parse_and(parser);
    while (accept(parser, "||"))
        value |= parse_and(parser);
    return value;
}

static bool any_has_value(const char *text, const Target *target, bool value)
{
    for (char **expression = scratch_split(text, ","); *expression; expression++)
        if (parse_or(&(Parser){*expression, target}) == value)
            return true;
    return false;
}

bool conditions_all_hold(const char *text, const Target *target)
{
    return !any_has_value(text, target, false);
}

bool conditions_any_holds(const char *text, const Target *target)
{
    return any_has_value(text, target, true);
}

// The decorations of -fspv-reflect, which tell tools what the source declared.
#include "back/spirv/emitter.h"

static void decorate_text(SpirvEmitter *e, SpvId id, SpvDecoration decoration, const char *text)
{
    spirv_write_text(&e->out, SECTION_DECORATIONS, SpvOpDecorateString, WORDS(id, decoration),
                     text);
}

static void require_hlsl_decorations(SpirvEmitter *e)
{
    if (e->out.version < SPIRV_VERSION(1, 4))
        spirv_require_extension(&e->out, "SPV_GOOGLE_hlsl_functionality1", "-fspv-reflect");
}

void spirv_reflect_semantic(SpirvEmitter *e, SpvId variable, const char *semantic)
{
    require_hlsl_decorations(e);
    decorate_text(e, variable, SpvDecorationUserSemantic, semantic);
}

void spirv_reflect_counter(SpirvEmitter *e, SpvId buffer, SpvId counter)
{
    require_hlsl_decorations(e);
    spirv_write(&e->out, SECTION_DECORATIONS, SpvOpDecorateId,
                WORDS(buffer, SpvDecorationCounterBuffer, counter));
}

static const char *access_word(const IrResourceType *type)
{
    if (type->flags & IR_RESOURCE_APPEND)
        return "append";
    if (type->flags & IR_RESOURCE_CONSUME)
        return "consume";
    if (type->flags & IR_RESOURCE_RASTERIZER_ORDERED)
        return "rasterizerordered";
    return type->flags & IR_RESOURCE_WRITABLE ? "rw" : "";
}

// NULL for what has no name in the extension.
static const char *kind_word(const IrGlobal *global, const IrResourceType *type)
{
    static const char textures[][13] = {
        [IR_DIMENSION_1D] = "texture1d",  [IR_DIMENSION_2D] = "texture2d",
        [IR_DIMENSION_3D] = "texture3d",  [IR_DIMENSION_CUBE] = "texturecube",
        [IR_DIMENSION_BUFFER] = "buffer", [IR_DIMENSION_SUBPASS] = "subpassinput",
    };
    bool is_template =
        global->binding.role == IR_ROLE_DECLARED || global->binding.role == IR_ROLE_RESOURCE_HEAP;
    switch (type->kind) {
    case IR_RESOURCE_TEXTURE:
    case IR_RESOURCE_COMBINED_TEXTURE:
        return textures[type->dimension];
    case IR_RESOURCE_STRUCTURED_BUFFER:
        return "structuredbuffer";
    case IR_RESOURCE_RAW_BUFFER:
        return "byteaddressbuffer";
    case IR_RESOURCE_CONSTANT_BUFFER:
        return is_template ? "constantbuffer" : "cbuffer";
    case IR_RESOURCE_TEXTURE_BUFFER:
        return is_template ? "texturebuffer" : "tbuffer";
    case IR_RESOURCE_ACCELERATION_STRUCTURE:
        return "raytracingaccelerationstructure";
    default:
        return NULL;
    }
}

void spirv_reflect_resource(SpirvEmitter *e, SpvId variable, const IrGlobal *global)
{
    static const char extension[] = "SPV_GOOGLE_user_type";
    const IrResourceType *type = layout_resource_of(e->module, global);
    const char *kind = kind_word(global, type);
    if (!kind || !spirv_extension_is_allowed(e->env, extension))
        return;
    spirv_require_extension(&e->out, extension, "-fspv-reflect");
    Buffer text = {.arena = e->arena};
    buffer_format(&text, "%s%s%s%s", access_word(type), kind,
                  type->flags & IR_RESOURCE_MULTISAMPLED ? "ms" : "",
                  type->flags & IR_RESOURCE_ARRAYED ? "array" : "");
    if (global->element_type_name)
        buffer_format(&text, ":<%s>", atom_text(e->env, global->element_type_name));
    decorate_text(e, variable, SpvDecorationUserTypeGOOGLE, buffer_text(&text));
}

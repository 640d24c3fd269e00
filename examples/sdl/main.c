// Draws card.hlsl with SDL's GPU API, on Vulkan, Direct3D 12 or Metal.
//
//     card SHADER [PICTURE.bmp]
//
// It starts with the code that the build has put into card.h, and compiles SHADER again whenever
// that file is saved. With a picture's name the card stands still, and each version is saved there.
#include <SDL3/SDL.h>
#include <SDL3/SDL_main.h>
#include <refract_program.h>

#include "card.h"

#define FORMATS (SDL_GPU_SHADERFORMAT_SPIRV | SDL_GPU_SHADERFORMAT_DXIL | SDL_GPU_SHADERFORMAT_MSL)
#define COLOUR_FORMAT SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM

enum {
    SIZE = 256,
    PIXEL_BYTES = 4,
    FRAME_MILLISECONDS = 16,
};

typedef struct Vertex {
    float position[2];
    float uv[2];
} Vertex;

typedef struct Card {
    SDL_Window *window;
    SDL_GPUDevice *device;
    SDL_GPUTexture *canvas;
    SDL_GPUBuffer *vertices;
    SDL_GPUTextureSamplerBinding pattern;
    SDL_GPUGraphicsPipeline *pipeline;
    refract_context *compiler;
} Card;

// Keeps the pipeline that there is if the new one cannot be made.
static bool make_pipeline(Card *card, SDL_GPUShaderCreateInfo vertex, SDL_GPUShaderCreateInfo pixel)
{
    const SDL_GPUVertexAttribute attributes[] = {
        {card_attribute_position, 0, SDL_GPU_VERTEXELEMENTFORMAT_FLOAT2,
         offsetof(Vertex, position)},
        {card_attribute_uv, 0, SDL_GPU_VERTEXELEMENTFORMAT_FLOAT2, offsetof(Vertex, uv)},
    };
    SDL_GPUGraphicsPipelineCreateInfo info = {
        .vertex_shader = SDL_CreateGPUShader(card->device, &vertex),
        .fragment_shader = SDL_CreateGPUShader(card->device, &pixel),
        .vertex_input_state = {&(SDL_GPUVertexBufferDescription){.pitch = sizeof(Vertex)}, 1,
                               attributes, SDL_arraysize(attributes)},
        .primitive_type = SDL_GPU_PRIMITIVETYPE_TRIANGLESTRIP,
        .target_info = {.color_target_descriptions =
                            &(SDL_GPUColorTargetDescription){.format = COLOUR_FORMAT},
                        .num_color_targets = 1},
    };
    SDL_GPUGraphicsPipeline *pipeline = NULL;
    if (info.vertex_shader && info.fragment_shader)
        pipeline = SDL_CreateGPUGraphicsPipeline(card->device, &info);
    SDL_ReleaseGPUShader(card->device, info.vertex_shader);
    SDL_ReleaseGPUShader(card->device, info.fragment_shader);
    if (!pipeline)
        return false;
    SDL_ReleaseGPUGraphicsPipeline(card->device, card->pipeline);
    card->pipeline = pipeline;
    return true;
}

// This program binds what card.h has, so a new version may use no more, and nothing elsewhere.
static bool fits_this_program(const refract_program_shader *shader)
{
    static const struct {
        const char *stage, *name;
        uint32_t slot, size;
    } known[] = {
        {"vertex", "Placement", card_vs_slot_Placement, sizeof(card_Placement)},
        {"pixel", "Paint", card_ps_slot_Paint, sizeof(card_Paint)},
        {"pixel", "pattern", card_ps_slot_pattern, 0},
        {"pixel", "nearest", card_ps_slot_nearest, 0},
    };
    for (size_t i = 0; i < shader->reflection->resource_count; i++) {
        const refract_resource *resource = shader->reflection->resources[i];
        bool fits = !resource->is_used;
        for (size_t k = 0; k < SDL_arraysize(known); k++)
            fits |= !SDL_strcmp(known[k].stage, shader->stage) &&
                    !SDL_strcmp(known[k].name, resource->name) && known[k].slot == resource->slot &&
                    known[k].size == resource->size;
        if (!fits)
            return SDL_SetError("'%s' has changed, so the program must be built again",
                                resource->name);
    }
    return true;
}

static bool replace_code(SDL_GPUShaderCreateInfo *info, const refract_program_shader *shader)
{
    info->code = shader->code;
    info->code_size = shader->size;
    info->entrypoint = shader->entry_point;
    return fits_this_program(shader);
}

static bool reload(Card *card, const char *path)
{
    SDL_GPUShaderCreateInfo vertex = card_sdl_vertex(SDL_GetGPUShaderFormats(card->device));
    SDL_GPUShaderCreateInfo pixel = card_sdl_pixel(vertex.format);
    const char *target = vertex.format == SDL_GPU_SHADERFORMAT_SPIRV  ? "spirv"
                         : vertex.format == SDL_GPU_SHADERFORMAT_DXIL ? "dxil"
                                                                      : "msl";
    refract_options source = {.struct_size = sizeof source, .source_name = path, .target = target};
    refract_program_options program = {.struct_size = sizeof program,
                                       .compile = &source,
                                       .vertex = "place",
                                       .pixel = "paint",
                                       .bindings = "sdl"};
    refract_result *result;
    bool is_loaded = refract_compile_program(card->compiler, &program, &result) == REFRACT_OK;
    SDL_SetError("%s", refract_result_messages(result));
    is_loaded = is_loaded &&
                replace_code(&vertex, refract_program_find_shader(result, target, "vertex")) &&
                replace_code(&pixel, refract_program_find_shader(result, target, "pixel")) &&
                make_pipeline(card, vertex, pixel);
    refract_result_destroy(result);
    return is_loaded;
}

static SDL_GPUTexture *make_texture(Card *card, SDL_GPUTextureUsageFlags usage, uint32_t size)
{
    SDL_GPUTextureCreateInfo info = {.format = COLOUR_FORMAT,
                                     .usage = usage | SDL_GPU_TEXTUREUSAGE_SAMPLER,
                                     .width = size,
                                     .height = size,
                                     .layer_count_or_depth = 1,
                                     .num_levels = 1};
    return SDL_CreateGPUTexture(card->device, &info);
}

static bool make_resources(Card *card)
{
    static const struct {
        Vertex corners[4];
        uint8_t texels[4][PIXEL_BYTES];
    } data = {
        {{{-1, 1}, {0, 0}}, {{1, 1}, {1, 0}}, {{-1, -1}, {0, 1}}, {{1, -1}, {1, 1}}},
        {{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, 255}},
    };
    SDL_GPUDevice *device = card->device;
    card->canvas = make_texture(card, SDL_GPU_TEXTUREUSAGE_COLOR_TARGET, SIZE);
    card->pattern.texture = make_texture(card, 0, 2);
    card->pattern.sampler = SDL_CreateGPUSampler(device, &(SDL_GPUSamplerCreateInfo){0});
    card->vertices =
        SDL_CreateGPUBuffer(device, &(SDL_GPUBufferCreateInfo){.usage = SDL_GPU_BUFFERUSAGE_VERTEX,
                                                               .size = sizeof data.corners});
    SDL_GPUTransferBuffer *transfer = SDL_CreateGPUTransferBuffer(
        device, &(SDL_GPUTransferBufferCreateInfo){.size = sizeof data});
    if (!card->canvas || !card->pattern.texture || !card->pattern.sampler || !card->vertices ||
        !transfer)
        return false;
    SDL_memcpy(SDL_MapGPUTransferBuffer(device, transfer, false), &data, sizeof data);
    SDL_UnmapGPUTransferBuffer(device, transfer);

    SDL_GPUCommandBuffer *commands = SDL_AcquireGPUCommandBuffer(device);
    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(commands);
    SDL_UploadToGPUBuffer(pass, &(SDL_GPUTransferBufferLocation){transfer, 0},
                          &(SDL_GPUBufferRegion){card->vertices, 0, sizeof data.corners}, false);
    SDL_UploadToGPUTexture(
        pass,
        &(SDL_GPUTextureTransferInfo){.transfer_buffer = transfer, .offset = sizeof data.corners},
        &(SDL_GPUTextureRegion){.texture = card->pattern.texture, .w = 2, .h = 2, .d = 1}, false);
    SDL_EndGPUCopyPass(pass);
    SDL_ReleaseGPUTransferBuffer(device, transfer);
    return SDL_SubmitGPUCommandBuffer(commands);
}

static bool start(Card *card)
{
    if (!SDL_Init(SDL_INIT_VIDEO))
        return false;
    card->compiler = refract_context_create(NULL);
    card->window = SDL_CreateWindow("Card", 2 * SIZE, 2 * SIZE, 0);
    card->device = SDL_CreateGPUDevice(FORMATS, false, NULL);
    if (!card->window || !card->device || !SDL_ClaimWindowForGPUDevice(card->device, card->window))
        return false;
    SDL_GPUShaderFormat formats = SDL_GetGPUShaderFormats(card->device);
    return make_resources(card) &&
           make_pipeline(card, card_sdl_vertex(formats), card_sdl_pixel(formats));
}

static bool draw(Card *card, float angle)
{
    const card_Placement placement = {.scale = {0.5f, 0.5f}, .angle = angle};
    const card_Paint paint = {.tint = {1, 0.8f, 0.6f}, .brightness = 2};
    SDL_GPUCommandBuffer *commands = SDL_AcquireGPUCommandBuffer(card->device);
    SDL_GPUColorTargetInfo canvas = {
        .texture = card->canvas, .clear_color = {0, 0, 0, 1}, .load_op = SDL_GPU_LOADOP_CLEAR};
    SDL_GPURenderPass *pass = SDL_BeginGPURenderPass(commands, &canvas, 1, NULL);
    SDL_BindGPUGraphicsPipeline(pass, card->pipeline);
    SDL_BindGPUVertexBuffers(pass, 0, &(SDL_GPUBufferBinding){card->vertices, 0}, 1);
    SDL_BindGPUFragmentSamplers(pass, card_ps_slot_pattern, &card->pattern, 1);
    SDL_PushGPUVertexUniformData(commands, card_vs_slot_Placement, &placement, sizeof placement);
    SDL_PushGPUFragmentUniformData(commands, card_ps_slot_Paint, &paint, sizeof paint);
    SDL_DrawGPUPrimitives(pass, 4, 1, 0, 0);
    SDL_EndGPURenderPass(pass);

    SDL_GPUBlitInfo blit = {.source = {.texture = card->canvas, .w = SIZE, .h = SIZE}};
    SDL_GPUBlitRegion *screen = &blit.destination;
    if (SDL_WaitAndAcquireGPUSwapchainTexture(commands, card->window, &screen->texture, &screen->w,
                                              &screen->h) &&
        screen->texture)
        SDL_BlitGPUTexture(commands, &blit);
    return SDL_SubmitGPUCommandBuffer(commands);
}

static bool save_picture(Card *card, const char *path)
{
    SDL_GPUTransferBufferCreateInfo info = {.usage = SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD,
                                            .size = SIZE * SIZE * PIXEL_BYTES};
    SDL_GPUTransferBuffer *transfer = SDL_CreateGPUTransferBuffer(card->device, &info);
    if (!transfer)
        return false;
    SDL_GPUCommandBuffer *commands = SDL_AcquireGPUCommandBuffer(card->device);
    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(commands);
    SDL_DownloadFromGPUTexture(
        pass, &(SDL_GPUTextureRegion){.texture = card->canvas, .w = SIZE, .h = SIZE, .d = 1},
        &(SDL_GPUTextureTransferInfo){.transfer_buffer = transfer});
    SDL_EndGPUCopyPass(pass);
    bool is_saved = SDL_SubmitGPUCommandBuffer(commands) && SDL_WaitForGPUIdle(card->device);
    void *pixels = SDL_MapGPUTransferBuffer(card->device, transfer, false);
    SDL_Surface *picture =
        SDL_CreateSurfaceFrom(SIZE, SIZE, SDL_PIXELFORMAT_RGBA32, pixels, SIZE * PIXEL_BYTES);
    is_saved = is_saved && SDL_SaveBMP(picture, path);
    SDL_DestroySurface(picture);
    SDL_UnmapGPUTransferBuffer(card->device, transfer);
    SDL_ReleaseGPUTransferBuffer(card->device, transfer);
    return is_saved;
}

// An editor may remove the file for a moment while it saves.
static bool has_changed(const char *path, SDL_PathInfo *known)
{
    SDL_PathInfo now;
    if (!SDL_GetPathInfo(path, &now) ||
        (now.modify_time == known->modify_time && now.size == known->size))
        return false;
    *known = now;
    return true;
}

static bool run(Card *card, const char *shader, const char *picture)
{
    SDL_PathInfo known;
    if (!SDL_GetPathInfo(shader, &known))
        return false;
    for (bool is_new = true;; is_new = false) {
        for (SDL_Event event; SDL_PollEvent(&event);) {
            if (event.type == SDL_EVENT_QUIT)
                return true;
        }
        if (has_changed(shader, &known)) {
            is_new = reload(card, shader);
            if (!is_new)
                SDL_Log("Keeping the old shaders: %s", SDL_GetError());
        }
        if (!draw(card, picture ? 0 : (float)SDL_GetTicks() / SDL_MS_PER_SECOND) ||
            (is_new && picture && !save_picture(card, picture)))
            return false;
        if (is_new)
            SDL_Log("Drew new shaders with %s", SDL_GetGPUDeviceDriver(card->device));
        SDL_Delay(FRAME_MILLISECONDS);
    }
}

static void finish(Card *card)
{
    if (card->device) {
        SDL_ReleaseGPUGraphicsPipeline(card->device, card->pipeline);
        SDL_ReleaseGPUBuffer(card->device, card->vertices);
        SDL_ReleaseGPUSampler(card->device, card->pattern.sampler);
        SDL_ReleaseGPUTexture(card->device, card->pattern.texture);
        SDL_ReleaseGPUTexture(card->device, card->canvas);
        SDL_DestroyGPUDevice(card->device);
    }
    refract_context_destroy(card->compiler);
    SDL_Quit();
}

int main(int argc, char **argv)
{
    Card card = {0};
    if (argc < 2 || argc > 3) {
        SDL_Log("usage: card SHADER [PICTURE.bmp]");
        return 1;
    }
    bool is_well = start(&card) && run(&card, argv[1], argv[2]);
    if (!is_well)
        SDL_Log("error: %s", SDL_GetError());
    finish(&card);
    return !is_well;
}

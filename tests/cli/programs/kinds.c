// Binds the resources of kinds.hlsl by the constants of its header, and prints what it has read.
#include <SDL3/SDL.h>
#include <stdio.h>

#include "kinds.h"

enum {
    RESULT_COUNT = 11
};

static SDL_GPUDevice *device;
static SDL_GPUCopyPass *copies;

static SDL_GPUTransferBuffer *stage(const void *data, uint32_t size)
{
    SDL_GPUTransferBuffer *transfer =
        SDL_CreateGPUTransferBuffer(device, &(SDL_GPUTransferBufferCreateInfo){.size = size});
    SDL_memcpy(SDL_MapGPUTransferBuffer(device, transfer, false), data, size);
    SDL_UnmapGPUTransferBuffer(device, transfer);
    return transfer;
}

static SDL_GPUBuffer *buffer_of(const void *data, uint32_t size)
{
    SDL_GPUBufferCreateInfo info = {
        SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_READ | SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_WRITE, size};
    SDL_GPUBuffer *buffer = SDL_CreateGPUBuffer(device, &info);
    SDL_UploadToGPUBuffer(copies, &(SDL_GPUTransferBufferLocation){stage(data, size), 0},
                          &(SDL_GPUBufferRegion){buffer, 0, size}, false);
    return buffer;
}

static SDL_GPUTexture *texture_of(float number, SDL_GPUTextureUsageFlags usage)
{
    const float texels[] = {number, 0};
    SDL_GPUTextureCreateInfo info = {
        SDL_GPU_TEXTURETYPE_2D, SDL_GPU_TEXTUREFORMAT_R32_FLOAT, usage, 2, 1, 1, 1};
    SDL_GPUTexture *texture = SDL_CreateGPUTexture(device, &info);
    SDL_UploadToGPUTexture(copies, &(SDL_GPUTextureTransferInfo){stage(texels, sizeof texels)},
                           &(SDL_GPUTextureRegion){.texture = texture, .w = 2, .h = 1, .d = 1},
                           false);
    return texture;
}

static SDL_GPUSampler *sampler_with(SDL_GPUSamplerAddressMode mode)
{
    return SDL_CreateGPUSampler(device, &(SDL_GPUSamplerCreateInfo){.address_mode_u = mode});
}

// Returns the buffer of results.
static SDL_GPUBuffer *dispatch(SDL_GPUCommandBuffer *commands, SDL_GPUComputePipeline *pipeline)
{
    copies = SDL_BeginGPUCopyPass(commands);
    // A slot needs both, even where the shader reads only one.
    SDL_GPUTextureSamplerBinding pairs[3];
    for (size_t i = 0; i < SDL_arraysize(pairs); i++)
        pairs[i] = (SDL_GPUTextureSamplerBinding){
            texture_of(-1, SDL_GPU_TEXTUREUSAGE_SAMPLER),
            sampler_with(SDL_GPU_SAMPLERADDRESSMODE_MIRRORED_REPEAT)};
    pairs[kinds_cs_slot_first].texture = texture_of(1, SDL_GPU_TEXTUREUSAGE_SAMPLER);
    pairs[kinds_cs_slot_second].texture = texture_of(2, SDL_GPU_TEXTUREUSAGE_SAMPLER);
    pairs[kinds_cs_slot_repeating].sampler = sampler_with(SDL_GPU_SAMPLERADDRESSMODE_REPEAT);
    pairs[kinds_cs_slot_clamping].sampler = sampler_with(SDL_GPU_SAMPLERADDRESSMODE_CLAMP_TO_EDGE);
    SDL_GPUTexture *loaded = texture_of(3, SDL_GPU_TEXTUREUSAGE_COMPUTE_STORAGE_READ);
    SDL_GPUStorageTextureReadWriteBinding image = {
        texture_of(4, SDL_GPU_TEXTUREUSAGE_COMPUTE_STORAGE_SIMULTANEOUS_READ_WRITE)};
    const kinds_Item items[] = {[1].value[1] = 5};
    SDL_GPUBuffer *read[2];
    read[kinds_cs_slot_items] = buffer_of(items, sizeof items);
    read[kinds_cs_slot_words] = buffer_of(&(float){6}, sizeof(float));
    SDL_GPUStorageBufferReadWriteBinding written[2] = {0};
    written[kinds_cs_slot_more].buffer = buffer_of(&(float){7}, sizeof(float));
    written[kinds_cs_slot_results].buffer =
        buffer_of((float[RESULT_COUNT]){0}, sizeof(float[RESULT_COUNT]));
    SDL_EndGPUCopyPass(copies);

    SDL_GPUComputePass *pass = SDL_BeginGPUComputePass(commands, &image, 1, written, 2);
    SDL_BindGPUComputePipeline(pass, pipeline);
    SDL_BindGPUComputeSamplers(pass, 0, pairs, SDL_arraysize(pairs));
    SDL_BindGPUComputeStorageTextures(pass, kinds_cs_slot_loaded, &loaded, 1);
    SDL_BindGPUComputeStorageBuffers(pass, 0, read, SDL_arraysize(read));
    const kinds_Second second = {.list_last = 8, .behind = 9};
    const kinds_Globals globals = {.loose = 10};
    SDL_PushGPUComputeUniformData(commands, kinds_cs_slot_Second, &second, sizeof second);
    SDL_PushGPUComputeUniformData(commands, kinds_cs_slot_Globals, &globals, sizeof globals);
    SDL_DispatchGPUCompute(pass, 1, 1, 1);
    SDL_EndGPUComputePass(pass);
    return written[kinds_cs_slot_results].buffer;
}

int main(void)
{
    SDL_GPUComputePipelineCreateInfo info = kinds_sdl_compute(SDL_GPU_SHADERFORMAT_SPIRV);
    device = SDL_Init(SDL_INIT_VIDEO) ? SDL_CreateGPUDevice(info.format, true, NULL) : NULL;
    SDL_GPUComputePipeline *pipeline = device ? SDL_CreateGPUComputePipeline(device, &info) : NULL;
    if (!pipeline) {
        SDL_Log("%s", SDL_GetError());
        return 1;
    }
    SDL_GPUCommandBuffer *commands = SDL_AcquireGPUCommandBuffer(device);
    SDL_GPUBufferRegion results = {dispatch(commands, pipeline), 0, sizeof(float[RESULT_COUNT])};
    SDL_GPUTransferBuffer *transfer = SDL_CreateGPUTransferBuffer(
        device,
        &(SDL_GPUTransferBufferCreateInfo){SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD, results.size});
    copies = SDL_BeginGPUCopyPass(commands);
    SDL_DownloadFromGPUBuffer(copies, &results, &(SDL_GPUTransferBufferLocation){transfer, 0});
    SDL_EndGPUCopyPass(copies);
    SDL_SubmitGPUCommandBuffer(commands);
    SDL_WaitForGPUIdle(device);
    const float *numbers = SDL_MapGPUTransferBuffer(device, transfer, false);
    for (int i = 0; i < RESULT_COUNT; i++)
        printf("%g\n", numbers[i]);
    return 0;
}

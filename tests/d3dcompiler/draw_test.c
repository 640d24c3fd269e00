// Draws with Direct3D 11 as an engine does: every slot and offset comes from reflection.
#include "check.h"

#include <d3d11.h>

enum {
    SIZE_IN_PIXELS = 2,
    LARGEST_BUFFER = 256
};

static const char vertex_shader[] =
    "void main(float2 corner : POSITION, out float4 position : SV_Position, out float2 uv : UV)\n"
    "{ position = float4(corner, 0, 1); uv = corner * float2(0.5, -0.5) + 0.5; }\n";

static const char pixel_shader[] =
    "cbuffer Grade : register(b3) { float3 unused; float2x2 mix; float lift; }\n"
    "Texture2D<float2> image : register(t5);\n"
    "float4 main(float4 position : SV_Position, float2 uv : UV) : SV_Target\n"
    "{ return float4(mul(image.Load(int3(position.xy, 0)), mix) + lift, uv); }\n";

typedef struct Scene {
    ID3D11Device *device;
    ID3D11DeviceContext *context;
} Scene;

static ID3D11Buffer *make_buffer(const Scene *scene, UINT usage, const void *data, UINT size)
{
    D3D11_BUFFER_DESC description = {.ByteWidth = size, .BindFlags = usage};
    ID3D11Buffer *buffer = NULL;
    CHECK(ID3D11Device_CreateBuffer(scene->device, &description,
                                    &(D3D11_SUBRESOURCE_DATA){.pSysMem = data}, &buffer) == S_OK);
    return buffer;
}

// Without a usage, it is for reading back.
static ID3D11Resource *make_texture(const Scene *scene, DXGI_FORMAT format, UINT usage,
                                    const D3D11_SUBRESOURCE_DATA *data)
{
    D3D11_TEXTURE2D_DESC description = {
        .Width = SIZE_IN_PIXELS,
        .Height = SIZE_IN_PIXELS,
        .MipLevels = 1,
        .ArraySize = 1,
        .Format = format,
        .SampleDesc = {.Count = 1},
        .Usage = usage ? D3D11_USAGE_DEFAULT : D3D11_USAGE_STAGING,
        .BindFlags = usage,
        .CPUAccessFlags = usage ? 0 : D3D11_CPU_ACCESS_READ,
    };
    ID3D11Texture2D *texture = NULL;
    CHECK(ID3D11Device_CreateTexture2D(scene->device, &description, data, &texture) == S_OK);
    return (ID3D11Resource *)texture;
}

static void set_vertex_stage(const Scene *scene)
{
    static const float corners[] = {-1, -1, -1, 3, 3, -1};
    const D3D11_INPUT_ELEMENT_DESC element = {.SemanticName = "POSITION",
                                              .Format = DXGI_FORMAT_R32G32_FLOAT};
    ID3DBlob *code = compile(vertex_shader, "vs_4_0", 0);
    ID3DBlob *signature;
    ID3D11VertexShader *shader;
    ID3D11InputLayout *layout;
    REQUIRE(code && D3DGetInputSignatureBlob(CONTENTS(code), &signature) == S_OK);
    REQUIRE(ID3D11Device_CreateVertexShader(scene->device, ID3D10Blob_GetBufferPointer(code),
                                            ID3D10Blob_GetBufferSize(code), NULL, &shader) == S_OK);
    REQUIRE(scene->device->lpVtbl->CreateInputLayout(scene->device, &element, 1,
                                                     CONTENTS(signature), &layout) == S_OK);
    ID3D11Buffer *vertices = make_buffer(scene, D3D11_BIND_VERTEX_BUFFER, corners, sizeof corners);
    const UINT stride = 2 * sizeof(float);
    const UINT offset = 0;
    ID3D11DeviceContext_IASetInputLayout(scene->context, layout);
    ID3D11DeviceContext_IASetVertexBuffers(scene->context, 0, 1, &vertices, &stride, &offset);
    ID3D11DeviceContext_IASetPrimitiveTopology(scene->context, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11DeviceContext_VSSetShader(scene->context, shader, NULL, 0);
}

static UINT slot_of(ID3D11ShaderReflection *reflection, const char *name)
{
    D3D11_SHADER_INPUT_BIND_DESC binding = {0};
    CHECK(reflection->lpVtbl->GetResourceBindingDescByName(reflection, name, &binding) == S_OK);
    return binding.BindPoint;
}

static void set_uniform(ID3D11ShaderReflection *reflection, char *buffer, const char *name,
                        const float *value, size_t size)
{
    ID3D11ShaderReflectionVariable *found = reflection->lpVtbl->GetVariableByName(reflection, name);
    D3D11_SHADER_VARIABLE_DESC variable;
    REQUIRE(found->lpVtbl->GetDesc(found, &variable) == S_OK);
    REQUIRE(variable.Size == size && variable.StartOffset + size <= LARGEST_BUFFER);
    memcpy(buffer + variable.StartOffset, value, size);
}

static void set_pixel_stage(const Scene *scene)
{
    static const float texels[] = {1, 0, 0, 1, 1, 1, 2, -1};
    static const float mix[] = {1, 2, 0, 0, 3, 4}; // Rows, a register apart.
    static const float lift = 10;
    ID3DBlob *code = compile(pixel_shader, "ps_5_0", D3DCOMPILE_PACK_MATRIX_ROW_MAJOR);
    ID3D11ShaderReflection *reflection;
    ID3D11PixelShader *shader;
    REQUIRE(code);
    REQUIRE(D3DReflect(CONTENTS(code), &IID_ID3D11ShaderReflection, (void **)&reflection) == S_OK);
    REQUIRE(D3DStripShader(CONTENTS(code), D3DCOMPILER_STRIP_REFLECTION_DATA, &code) == S_OK);
    REQUIRE(scene->device->lpVtbl->CreatePixelShader(scene->device, CONTENTS(code), NULL,
                                                     &shader) == S_OK);
    ID3D11DeviceContext_PSSetShader(scene->context, shader, NULL, 0);

    char uniforms[LARGEST_BUFFER] = {0};
    set_uniform(reflection, uniforms, "mix", mix, sizeof mix);
    set_uniform(reflection, uniforms, "lift", &lift, sizeof lift);
    ID3D11Buffer *buffer =
        make_buffer(scene, D3D11_BIND_CONSTANT_BUFFER, uniforms, sizeof uniforms);
    ID3D11DeviceContext_PSSetConstantBuffers(scene->context, slot_of(reflection, "Grade"), 1,
                                             &buffer);

    ID3D11Resource *image =
        make_texture(scene, DXGI_FORMAT_R32G32_FLOAT, D3D11_BIND_SHADER_RESOURCE,
                     &(D3D11_SUBRESOURCE_DATA){texels, sizeof texels / SIZE_IN_PIXELS, 0});
    ID3D11ShaderResourceView *view;
    REQUIRE(ID3D11Device_CreateShaderResourceView(scene->device, image, NULL, &view) == S_OK);
    ID3D11DeviceContext_PSSetShaderResources(scene->context, slot_of(reflection, "image"), 1,
                                             &view);
}

static void draw_and_compare(const Scene *scene)
{
    static const float expected[SIZE_IN_PIXELS][SIZE_IN_PIXELS * 4] = {
        {11, 12, 0.25f, 0.25f, 13, 14, 0.75f, 0.25f}, {14, 16, 0.25f, 0.75f, 9, 10, 0.75f, 0.75f}};
    const DXGI_FORMAT format = DXGI_FORMAT_R32G32B32A32_FLOAT;
    ID3D11Resource *target = make_texture(scene, format, D3D11_BIND_RENDER_TARGET, NULL);
    ID3D11Resource *copy = make_texture(scene, format, 0, NULL);
    ID3D11RenderTargetView *view;
    REQUIRE(ID3D11Device_CreateRenderTargetView(scene->device, target, NULL, &view) == S_OK);
    const D3D11_VIEWPORT viewport = {
        .Width = SIZE_IN_PIXELS, .Height = SIZE_IN_PIXELS, .MaxDepth = 1};
    ID3D11DeviceContext_OMSetRenderTargets(scene->context, 1, &view, NULL);
    ID3D11DeviceContext_RSSetViewports(scene->context, 1, &viewport);
    ID3D11DeviceContext_Draw(scene->context, 3, 0);
    ID3D11DeviceContext_CopyResource(scene->context, copy, target);

    D3D11_MAPPED_SUBRESOURCE mapped;
    REQUIRE(ID3D11DeviceContext_Map(scene->context, copy, 0, D3D11_MAP_READ, 0, &mapped) == S_OK);
    for (size_t y = 0; y < SIZE_IN_PIXELS; y++) {
        const float *row = (const float *)((const char *)mapped.pData + y * mapped.RowPitch);
        for (size_t i = 0; i < ARRAYSIZE(expected[y]); i++)
            CHECK(row[i] > expected[y][i] - 0.001f && row[i] < expected[y][i] + 0.001f);
    }
    ID3D11DeviceContext_Unmap(scene->context, copy, 0);
}

void test_draw(void)
{
    const D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_0;
    Scene scene;
    REQUIRE(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, &level, 1, D3D11_SDK_VERSION,
                              &scene.device, NULL, &scene.context) == S_OK);
    set_vertex_stage(&scene);
    set_pixel_stage(&scene);
    draw_and_compare(&scene);
    ID3D11DeviceContext_ClearState(scene.context);
    ID3D11DeviceContext_Release(scene.context);
    ID3D11Device_Release(scene.device);
}

// Reads requests from the standard input and runs each as one Direct3D 11 draw or dispatch.
#include "wine/server/server.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_OBJECTS = 2048,
    MAX_ATTRIBUTES = 32,
    MAX_UAVS = D3D11_PS_CS_UAV_REGISTER_COUNT,
};

static IUnknown *objects[MAX_OBJECTS];
static size_t object_count;

// Sets a slot of every stage: ALL_STAGES(SetSamplers, context, ...).
#define ALL_STAGES(method, ...)                                                                    \
    (ID3D11DeviceContext_VS##method(__VA_ARGS__), ID3D11DeviceContext_HS##method(__VA_ARGS__),     \
     ID3D11DeviceContext_DS##method(__VA_ARGS__), ID3D11DeviceContext_GS##method(__VA_ARGS__),     \
     ID3D11DeviceContext_PS##method(__VA_ARGS__), ID3D11DeviceContext_CS##method(__VA_ARGS__))

// Ends the program with the input.
static void *receive(void *data, size_t size)
{
    DWORD count;
    for (size_t done = 0; done < size; done += count)
        if (!ReadFile(GetStdHandle(STD_INPUT_HANDLE), (char *)data + done, size - done, &count,
                      NULL) ||
            !count)
            TerminateProcess(GetCurrentProcess(), 0);
    return data;
}

static void answer(const void *data, size_t size)
{
    DWORD count;
    for (size_t done = 0; done < size; done += count)
        if (!WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), (const char *)data + done, size - done,
                       &count, NULL))
            TerminateProcess(GetCurrentProcess(), 1);
}

void server_keep(HRESULT result, const char *call, void *object)
{
    if (FAILED(result) || object_count == MAX_OBJECTS) {
        Reply reply = {""};
        snprintf(reply.error, sizeof(reply.error), "%s failed with %#lx", call, result);
        answer(&reply, sizeof(reply));
        TerminateProcess(GetCurrentProcess(), 1);
    }
    if (object)
        objects[object_count++] = *(IUnknown **)object;
}

static void set_shader(const Server *server, ShaderStage stage, const void *code, size_t size)
{
#define SET_SHADER(Kind, prefix)                                                                   \
    do {                                                                                           \
        ID3D11##Kind##Shader *shader;                                                              \
        server_keep(ID3D11Device_Create##Kind##Shader(server->device, code, size, NULL, &shader),  \
                    "Create" #Kind "Shader", &shader);                                             \
        ID3D11DeviceContext_##prefix##SetShader(server->context, shader, NULL, 0);                 \
    } while (0)
    if (stage == SHADER_VERTEX)
        SET_SHADER(Vertex, VS);
    else if (stage == SHADER_HULL)
        SET_SHADER(Hull, HS);
    else if (stage == SHADER_DOMAIN)
        SET_SHADER(Domain, DS);
    else if (stage == SHADER_GEOMETRY)
        SET_SHADER(Geometry, GS);
    else if (stage == SHADER_PIXEL)
        SET_SHADER(Pixel, PS);
    else
        SET_SHADER(Compute, CS);
#undef SET_SHADER
}

static void receive_input_layout(const Server *server, const Request *request,
                                 const void *vertex_code)
{
    WireAttribute attributes[MAX_ATTRIBUTES];
    D3D11_INPUT_ELEMENT_DESC elements[MAX_ATTRIBUTES];
    server_keep(request->attribute_count > MAX_ATTRIBUTES ? E_INVALIDARG : S_OK, "the layout",
                NULL);
    for (uint32_t i = 0; i < request->attribute_count; i++) {
        const WireAttribute *attribute = receive(&attributes[i], sizeof(WireAttribute));
        elements[i] = (D3D11_INPUT_ELEMENT_DESC){
            .SemanticName = attribute->semantic,
            .SemanticIndex = attribute->semantic_index,
            .Format = resource_format(attribute->format),
            .InputSlot = attribute->stream,
            .AlignedByteOffset = attribute->offset,
        };
    }
    if (!request->attribute_count)
        return;
    ID3D11InputLayout *layout;
    server_keep(ID3D11Device_CreateInputLayout(server->device, elements, request->attribute_count,
                                               vertex_code, request->code_sizes[SHADER_VERTEX],
                                               &layout),
                "CreateInputLayout", &layout);
    ID3D11DeviceContext_IASetInputLayout(server->context, layout);
}

static void receive_shaders(const Server *server, const Request *request)
{
    void *codes[SHADER_STAGE_COUNT] = {0};
    for (ShaderStage stage = 0; stage < SHADER_STAGE_COUNT; stage++) {
        size_t size = request->code_sizes[stage];
        if (!size)
            continue;
        codes[stage] = receive(malloc(size), size);
        set_shader(server, stage, codes[stage], size);
    }
    receive_input_layout(server, request, codes[SHADER_VERTEX]);
    for (ShaderStage stage = 0; stage < SHADER_STAGE_COUNT; stage++)
        free(codes[stage]);
}

static D3D11_COMPARISON_FUNC comparison_function(Comparison comparison)
{
    return D3D11_COMPARISON_NEVER + comparison;
}

static void receive_sampler(const Server *server)
{
    static const D3D11_TEXTURE_ADDRESS_MODE modes[] = {
        [ADDRESS_CLAMP] = D3D11_TEXTURE_ADDRESS_CLAMP,
        [ADDRESS_WRAP] = D3D11_TEXTURE_ADDRESS_WRAP,
        [ADDRESS_MIRROR] = D3D11_TEXTURE_ADDRESS_MIRROR,
        [ADDRESS_BORDER] = D3D11_TEXTURE_ADDRESS_BORDER,
    };
    WireSampler wire;
    receive(&wire, sizeof(wire));
    const Sampler *state = &wire.state;
    D3D11_SAMPLER_DESC description = {
        .Filter = D3D11_ENCODE_BASIC_FILTER(state->is_min_linear, state->is_mag_linear,
                                            state->is_mip_linear, state->compares),
        .AddressU = modes[state->address[0]],
        .AddressV = modes[state->address[1]],
        .AddressW = modes[state->address[2]],
        .ComparisonFunc = comparison_function(state->comparison),
        .MaxLOD = D3D11_FLOAT32_MAX,
    };
    ID3D11SamplerState *sampler;
    server_keep(ID3D11Device_CreateSamplerState(server->device, &description, &sampler),
                "CreateSamplerState", &sampler);
    ALL_STAGES(SetSamplers, server->context, wire.slot, 1, &sampler);
}

// These are set all at once.
typedef struct Outputs {
    const WireResource *first_target;
    ID3D11RenderTargetView *colours[MAX_COLOUR_TARGETS];
    UINT colour_count;
    ID3D11DepthStencilView *depth;
    ID3D11UnorderedAccessView *uavs[MAX_UAVS];
    UINT counters[MAX_UAVS];
} Outputs;

static void bind_resource(const Server *server, ServerResource *resource, Outputs *outputs)
{
    const WireResource *wire = &resource->wire;
    ID3D11Buffer *buffer = resource->view;
    ID3D11ShaderResourceView *texture = resource->view;
    if (wire->role >= ROLE_COLOUR_TARGET && !outputs->first_target)
        outputs->first_target = wire;
    switch (wire->role) {
    case ROLE_CONSTANTS:
        ALL_STAGES(SetConstantBuffers, server->context, wire->slot, 1, &buffer);
        break;
    case ROLE_TEXTURE:
        ALL_STAGES(SetShaderResources, server->context, wire->slot, 1, &texture);
        break;
    case ROLE_VERTICES:
        ID3D11DeviceContext_IASetVertexBuffers(server->context, wire->slot, 1, &buffer,
                                               &wire->stride, &(UINT){0});
        break;
    case ROLE_UAV:
        server_keep(wire->slot < MAX_UAVS ? S_OK : E_INVALIDARG, "binding a UAV", NULL);
        outputs->uavs[wire->slot] = resource->view;
        outputs->counters[wire->slot] = wire->counter;
        break;
    case ROLE_COLOUR_TARGET:
        outputs->colours[wire->slot] = resource->view;
        outputs->colour_count = wire->slot + 1;
        break;
    case ROLE_DEPTH_TARGET:
        outputs->depth = resource->view;
        break;
    }
}

static void set_fixed_state(const Server *server, const Request *request, const Outputs *outputs)
{
    D3D11_RASTERIZER_DESC rasterizer = {
        .FillMode = D3D11_FILL_SOLID,
        .CullMode = D3D11_CULL_NONE,
        .DepthClipEnable = TRUE,
    };
    ID3D11RasterizerState *rasterizer_state;
    server_keep(ID3D11Device_CreateRasterizerState(server->device, &rasterizer, &rasterizer_state),
                "CreateRasterizerState", &rasterizer_state);
    ID3D11DeviceContext_RSSetState(server->context, rasterizer_state);

    D3D11_DEPTH_STENCIL_DESC depth = {
        .DepthEnable = outputs->depth != NULL,
        .DepthWriteMask = D3D11_DEPTH_WRITE_MASK_ALL,
        .DepthFunc = comparison_function(request->depth_test),
    };
    ID3D11DepthStencilState *depth_state;
    server_keep(ID3D11Device_CreateDepthStencilState(server->device, &depth, &depth_state),
                "CreateDepthStencilState", &depth_state);
    ID3D11DeviceContext_OMSetDepthStencilState(server->context, depth_state, 0);
    ID3D11DeviceContext_OMSetBlendState(server->context, NULL, NULL, request->sample_mask);

    const WireResource *target = outputs->first_target;
    D3D11_VIEWPORT viewports[MAX_VIEWPORTS] = {{0, 0, target->width, target->height, 0, 1}};
    for (uint32_t i = 0; i < request->viewport_count; i++) {
        Viewport area = request->viewports[i];
        viewports[i] = (D3D11_VIEWPORT){area.x, area.y, area.width, area.height, 0, 1};
    }
    ID3D11DeviceContext_RSSetViewports(server->context, max(request->viewport_count, 1), viewports);
}

static void draw(const Server *server, const Request *request, const Outputs *outputs)
{
    const D3D11_PRIMITIVE_TOPOLOGY topologies[] = {
        [TOPOLOGY_TRIANGLE_LIST] = D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST,
        [TOPOLOGY_TRIANGLE_STRIP] = D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP,
        [TOPOLOGY_LINE_LIST] = D3D11_PRIMITIVE_TOPOLOGY_LINELIST,
        [TOPOLOGY_POINT_LIST] = D3D11_PRIMITIVE_TOPOLOGY_POINTLIST,
        [TOPOLOGY_PATCH_LIST] =
            D3D11_PRIMITIVE_TOPOLOGY_1_CONTROL_POINT_PATCHLIST + request->control_points - 1,
    };
    // UAVs share their slots with the colour targets.
    UINT first_uav = outputs->colour_count;
    ID3D11DeviceContext_OMSetRenderTargetsAndUnorderedAccessViews(
        server->context, outputs->colour_count, outputs->colours, outputs->depth, first_uav,
        MAX_UAVS - first_uav, outputs->uavs + first_uav, outputs->counters + first_uav);
    set_fixed_state(server, request, outputs);
    ID3D11DeviceContext_IASetPrimitiveTopology(server->context, topologies[request->topology]);
    ID3D11DeviceContext_DrawInstanced(server->context, request->vertex_count,
                                      request->instance_count, 0, 0);
}

static void dispatch(const Server *server, const Request *request, const Outputs *outputs)
{
    const uint32_t *counts = request->group_counts;
    ID3D11DeviceContext_CSSetUnorderedAccessViews(server->context, 0, MAX_UAVS, outputs->uavs,
                                                  outputs->counters);
    ID3D11DeviceContext_Dispatch(server->context, counts[0], counts[1], counts[2]);
}

static void reply_with_results(const Server *server, ServerResource *resources, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (resources[i].wire.role >= ROLE_UAV)
            resource_read_back(server, &resources[i]);
    answer(&(Reply){""}, sizeof(Reply));
    for (uint32_t i = 0; i < count; i++) {
        if (resources[i].wire.role < ROLE_UAV)
            continue;
        answer(resources[i].data, resources[i].wire.size);
        if (resources[i].wire.has_counter)
            answer(&resources[i].wire.counter, sizeof(uint32_t));
    }
}

static void serve(const Server *server, const Request *request)
{
    receive_shaders(server, request);
    for (uint32_t i = 0; i < request->sampler_count; i++)
        receive_sampler(server);
    ServerResource *resources = calloc(request->resource_count, sizeof(ServerResource));
    Outputs outputs = {0};
    for (uint32_t i = 0; i < request->resource_count; i++) {
        const WireResource *wire = receive(&resources[i].wire, sizeof(WireResource));
        resources[i].data = receive(malloc(wire->size), wire->size);
        resource_create(server, &resources[i]);
        bind_resource(server, &resources[i], &outputs);
    }

    if (request->code_sizes[SHADER_COMPUTE])
        dispatch(server, request, &outputs);
    else
        draw(server, request, &outputs);
    reply_with_results(server, resources, request->resource_count);

    ID3D11DeviceContext_ClearState(server->context);
    for (; object_count; object_count--)
        IUnknown_Release(objects[object_count - 1]);
    for (uint32_t i = 0; i < request->resource_count; i++)
        free(resources[i].data);
    free(resources);
}

int main(void)
{
    // A crash must end the program, not wait in a dialog.
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    Server server;
    D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_0;
    server_keep(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, &level, 1,
                                  D3D11_SDK_VERSION, &server.device, NULL, &server.context),
                "D3D11CreateDevice", NULL);
    for (Request request;;)
        serve(&server, receive(&request, sizeof(request)));
}

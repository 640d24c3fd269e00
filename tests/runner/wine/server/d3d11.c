// Runs a job as one Direct3D 11 draw or dispatch.
#include "wine/server/d3d11_server.h"

enum {
    MAX_UAVS = D3D11_PS_CS_UAV_REGISTER_COUNT,
};

// Sets a slot of every stage: ALL_STAGES(SetSamplers, context, ...).
#define ALL_STAGES(method, ...)                                                                    \
    (ID3D11DeviceContext_VS##method(__VA_ARGS__), ID3D11DeviceContext_HS##method(__VA_ARGS__),     \
     ID3D11DeviceContext_DS##method(__VA_ARGS__), ID3D11DeviceContext_GS##method(__VA_ARGS__),     \
     ID3D11DeviceContext_PS##method(__VA_ARGS__), ID3D11DeviceContext_CS##method(__VA_ARGS__))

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

static void set_input_layout(const Server *server, const Job *job)
{
    uint32_t count = job->request.attribute_count;
    D3D11_INPUT_ELEMENT_DESC elements[MAX_ATTRIBUTES];
    for (uint32_t i = 0; i < count; i++) {
        const WireAttribute *attribute = &job->attributes[i];
        elements[i] = (D3D11_INPUT_ELEMENT_DESC){
            .SemanticName = attribute->semantic,
            .SemanticIndex = attribute->semantic_index,
            .Format = resource_format(attribute->format),
            .InputSlot = attribute->stream,
            .AlignedByteOffset = attribute->offset,
        };
    }
    ID3D11InputLayout *layout;
    server_keep(ID3D11Device_CreateInputLayout(server->device, elements, count,
                                               job->codes[SHADER_VERTEX],
                                               job->request.code_sizes[SHADER_VERTEX], &layout),
                "CreateInputLayout", &layout);
    ID3D11DeviceContext_IASetInputLayout(server->context, layout);
}

static D3D11_COMPARISON_FUNC comparison_function(Comparison comparison)
{
    return D3D11_COMPARISON_NEVER + comparison;
}

static void set_sampler(const Server *server, const WireSampler *wire)
{
    static const D3D11_TEXTURE_ADDRESS_MODE modes[] = {
        [ADDRESS_CLAMP] = D3D11_TEXTURE_ADDRESS_CLAMP,
        [ADDRESS_WRAP] = D3D11_TEXTURE_ADDRESS_WRAP,
        [ADDRESS_MIRROR] = D3D11_TEXTURE_ADDRESS_MIRROR,
        [ADDRESS_BORDER] = D3D11_TEXTURE_ADDRESS_BORDER,
    };
    const Sampler *state = &wire->state;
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
    ALL_STAGES(SetSamplers, server->context, wire->slot, 1, &sampler);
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

void server_run(Job *job)
{
    static Server server;
    D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_0;
    if (!server.device)
        server_keep(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, &level, 1,
                                      D3D11_SDK_VERSION, &server.device, NULL, &server.context),
                    "D3D11CreateDevice", NULL);

    const Request *request = &job->request;
    for (ShaderStage stage = 0; stage < SHADER_STAGE_COUNT; stage++)
        if (request->code_sizes[stage])
            set_shader(&server, stage, job->codes[stage], request->code_sizes[stage]);
    if (request->attribute_count)
        set_input_layout(&server, job);
    for (uint32_t i = 0; i < request->sampler_count; i++)
        set_sampler(&server, &job->samplers[i]);
    Outputs outputs = {0};
    for (uint32_t i = 0; i < request->resource_count; i++) {
        resource_create(&server, &job->resources[i]);
        bind_resource(&server, &job->resources[i], &outputs);
    }

    if (request->code_sizes[SHADER_COMPUTE])
        dispatch(&server, request, &outputs);
    else
        draw(&server, request, &outputs);
    for (uint32_t i = 0; i < request->resource_count; i++)
        if (job->resources[i].wire.role >= ROLE_UAV)
            resource_read_back(&server, &job->resources[i]);
    ID3D11DeviceContext_ClearState(server.context);
}

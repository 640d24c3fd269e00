// Creates Direct3D 11 resources with their views, and reads them back.
#include "wine/server/d3d11_server.h"

#include <string.h>

enum {
    MAX_SUBRESOURCES = 256
};

DXGI_FORMAT resource_format(Format format)
{
#define CHANNELS(kind)                                                                             \
    {                                                                                              \
        DXGI_FORMAT_R32_##kind, DXGI_FORMAT_R32G32_##kind, DXGI_FORMAT_R32G32B32_##kind,           \
            DXGI_FORMAT_R32G32B32A32_##kind                                                        \
    }
    static const DXGI_FORMAT formats[][4] = {
        [NUMBER_FLOAT] = CHANNELS(FLOAT),
        [NUMBER_SIGNED] = CHANNELS(SINT),
        [NUMBER_UNSIGNED] = CHANNELS(UINT),
        [NUMBER_DEPTH] = {DXGI_FORMAT_R32_FLOAT},
    };
#undef CHANNELS
    return formats[format.kind][format.channels - 1];
}

static DXGI_FORMAT storage_format(Format format)
{
    return format.kind == NUMBER_DEPTH ? DXGI_FORMAT_R32_TYPELESS : resource_format(format);
}

static UINT texel_size(const WireResource *wire)
{
    return wire->format.channel_bytes * wire->format.channels;
}

static UINT bind_flags(const WireResource *wire)
{
    static const UINT flags[] = {
        [ROLE_CONSTANTS] = D3D11_BIND_CONSTANT_BUFFER,
        [ROLE_TEXTURE] = D3D11_BIND_SHADER_RESOURCE,
        [ROLE_VERTICES] = D3D11_BIND_VERTEX_BUFFER,
        [ROLE_UAV] = D3D11_BIND_UNORDERED_ACCESS,
        [ROLE_COLOUR_TARGET] = D3D11_BIND_RENDER_TARGET,
        [ROLE_DEPTH_TARGET] = D3D11_BIND_DEPTH_STENCIL,
    };
    // Wine stores a typeless texture as depth only if it could be a depth target.
    return flags[wire->role] | (wire->format.kind == NUMBER_DEPTH ? D3D11_BIND_DEPTH_STENCIL : 0);
}

// The data goes by level and then layer, and Direct3D's subresources by layer and then level.
static void locate_subresources(const ServerResource *resource, D3D11_SUBRESOURCE_DATA *parts)
{
    const WireResource *wire = &resource->wire;
    const uint8_t *data = resource->data;
    for (UINT level = 0; level < wire->levels; level++) {
        UINT row = max(wire->width >> level, 1) * texel_size(wire);
        UINT slice = row * max(wire->height >> level, 1);
        for (UINT layer = 0; layer < wire->layers; layer++) {
            parts[layer * wire->levels + level] = (D3D11_SUBRESOURCE_DATA){data, row, slice};
            data += slice * max(wire->depth >> level, 1);
        }
    }
}

// Without bind flags, the resource is one that the host can read.
static ID3D11Resource *create_object(const Server *server, const WireResource *wire, UINT bind,
                                     const D3D11_SUBRESOURCE_DATA *contents)
{
    D3D11_USAGE usage = bind ? D3D11_USAGE_DEFAULT : D3D11_USAGE_STAGING;
    UINT access = bind ? 0 : D3D11_CPU_ACCESS_READ;
    DXGI_FORMAT format = storage_format(wire->format);
    ID3D11Resource *object;
    HRESULT result;
    if (wire->shape == SHAPE_BUFFER) {
        D3D11_BUFFER_DESC buffer = {wire->size, usage, bind, access, 0, 0};
        if (wire->is_raw && bind) {
            buffer.MiscFlags = D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS;
        } else if (wire->stride && bind && wire->role != ROLE_VERTICES) {
            buffer.MiscFlags = D3D11_RESOURCE_MISC_BUFFER_STRUCTURED;
            buffer.StructureByteStride = wire->stride;
        }
        result =
            ID3D11Device_CreateBuffer(server->device, &buffer, contents, (ID3D11Buffer **)&object);
    } else if (wire->shape == SHAPE_3D) {
        D3D11_TEXTURE3D_DESC volume = {
            wire->width, wire->height, wire->depth, wire->levels, format, usage, bind, access, 0,
        };
        result = ID3D11Device_CreateTexture3D(server->device, &volume, contents,
                                              (ID3D11Texture3D **)&object);
    } else {
        D3D11_TEXTURE2D_DESC image = {
            .Width = wire->width,
            .Height = wire->height,
            .MipLevels = wire->levels,
            .ArraySize = wire->layers,
            .Format = format,
            .SampleDesc.Count = wire->samples,
            .Usage = usage,
            .BindFlags = bind,
            .CPUAccessFlags = access,
            .MiscFlags = wire->shape == SHAPE_CUBE ? D3D11_RESOURCE_MISC_TEXTURECUBE : 0,
        };
        result = ID3D11Device_CreateTexture2D(server->device, &image, contents,
                                              (ID3D11Texture2D **)&object);
    }
    server_keep(result, "creating a resource", &object);
    return object;
}

static DXGI_FORMAT buffer_view_format(const WireResource *wire)
{
    if (wire->is_raw)
        return DXGI_FORMAT_R32_TYPELESS;
    return wire->stride ? DXGI_FORMAT_UNKNOWN : resource_format(wire->format);
}

static UINT element_count(const WireResource *wire)
{
    return wire->size / (wire->stride ? wire->stride : texel_size(wire));
}

static HRESULT create_texture_view(const Server *server, ServerResource *resource)
{
    const WireResource *wire = &resource->wire;
    D3D11_SHADER_RESOURCE_VIEW_DESC view = {.Format = resource_format(wire->format)};
    if (wire->shape == SHAPE_BUFFER) {
        view.Format = buffer_view_format(wire);
        view.ViewDimension = D3D11_SRV_DIMENSION_BUFFEREX;
        view.BufferEx.NumElements = element_count(wire);
        view.BufferEx.Flags = wire->is_raw ? D3D11_BUFFEREX_SRV_FLAG_RAW : 0;
    } else if (wire->shape == SHAPE_CUBE || wire->format.kind == NUMBER_DEPTH) {
        // The two kinds of description have the same members.
        view.ViewDimension = wire->shape == SHAPE_CUBE ? D3D11_SRV_DIMENSION_TEXTURECUBE
                                                       : D3D11_SRV_DIMENSION_TEXTURE2D;
        view.Texture2D.MipLevels = wire->levels;
    }
    return ID3D11Device_CreateShaderResourceView(server->device, resource->object,
                                                 view.ViewDimension ? &view : NULL,
                                                 (ID3D11ShaderResourceView **)&resource->view);
}

static HRESULT create_uav(const Server *server, ServerResource *resource)
{
    const WireResource *wire = &resource->wire;
    D3D11_UNORDERED_ACCESS_VIEW_DESC view = {
        .Format = buffer_view_format(wire),
        .ViewDimension = D3D11_UAV_DIMENSION_BUFFER,
        .Buffer.NumElements = element_count(wire),
        .Buffer.Flags = (wire->is_raw ? D3D11_BUFFER_UAV_FLAG_RAW : 0) |
                        (wire->has_counter ? D3D11_BUFFER_UAV_FLAG_COUNTER : 0),
    };
    return ID3D11Device_CreateUnorderedAccessView(server->device, resource->object,
                                                  wire->shape == SHAPE_BUFFER ? &view : NULL,
                                                  (ID3D11UnorderedAccessView **)&resource->view);
}

static HRESULT create_target(const Server *server, ServerResource *resource)
{
    if (resource->wire.role == ROLE_COLOUR_TARGET)
        return ID3D11Device_CreateRenderTargetView(server->device, resource->object, NULL,
                                                   (ID3D11RenderTargetView **)&resource->view);
    D3D11_DEPTH_STENCIL_VIEW_DESC view = {.Format = DXGI_FORMAT_D32_FLOAT};
    view.ViewDimension = resource->wire.samples > 1 ? D3D11_DSV_DIMENSION_TEXTURE2DMS
                                                    : D3D11_DSV_DIMENSION_TEXTURE2D;
    return ID3D11Device_CreateDepthStencilView(server->device, resource->object, &view,
                                               (ID3D11DepthStencilView **)&resource->view);
}

void resource_create(const Server *server, ServerResource *resource)
{
    const WireResource *wire = &resource->wire;
    D3D11_SUBRESOURCE_DATA contents[MAX_SUBRESOURCES];
    locate_subresources(resource, contents);
    resource->object =
        create_object(server, wire, bind_flags(wire), wire->samples > 1 ? NULL : contents);

    if (wire->role == ROLE_CONSTANTS || wire->role == ROLE_VERTICES)
        resource->view = resource->object;
    else if (wire->role == ROLE_TEXTURE)
        server_keep(create_texture_view(server, resource), "creating a view", &resource->view);
    else if (wire->role == ROLE_UAV)
        server_keep(create_uav(server, resource), "creating a UAV", &resource->view);
    else
        server_keep(create_target(server, resource), "creating a target", &resource->view);

    // A multisampled target cannot be given contents, so it takes the value of the first texel.
    float first_texel[4] = {0};
    memcpy(first_texel, resource->data, min(texel_size(wire), wire->size));
    if (wire->samples > 1 && wire->role == ROLE_COLOUR_TARGET)
        ID3D11DeviceContext_ClearRenderTargetView(server->context, resource->view, first_texel);
    else if (wire->samples > 1 && wire->role == ROLE_DEPTH_TARGET)
        ID3D11DeviceContext_ClearDepthStencilView(server->context, resource->view,
                                                  D3D11_CLEAR_DEPTH, first_texel[0], 0);
}

// Copies `rows` rows of one subresource to the place that `destination` describes.
static void read_part(const Server *server, ID3D11Resource *staging, UINT part,
                      D3D11_SUBRESOURCE_DATA destination, UINT rows, UINT slices)
{
    D3D11_MAPPED_SUBRESOURCE mapped;
    server_keep(ID3D11DeviceContext_Map(server->context, staging, part, D3D11_MAP_READ, 0, &mapped),
                "reading back", NULL);
    uint8_t *data = (uint8_t *)destination.pSysMem;
    for (UINT slice = 0; slice < slices; slice++)
        for (UINT row = 0; row < rows; row++, data += destination.SysMemPitch)
            memcpy(data,
                   (uint8_t *)mapped.pData + slice * mapped.DepthPitch + row * mapped.RowPitch,
                   destination.SysMemPitch);
    ID3D11DeviceContext_Unmap(server->context, staging, part);
}

static void read_counter(const Server *server, ServerResource *resource)
{
    WireResource word = {.shape = SHAPE_BUFFER, .format = {NUMBER_UNSIGNED, 4, 1}, .size = 4};
    ID3D11Resource *staging = create_object(server, &word, 0, NULL);
    ID3D11DeviceContext_CopyStructureCount(server->context, (ID3D11Buffer *)staging, 0,
                                           resource->view);
    read_part(server, staging, 0, (D3D11_SUBRESOURCE_DATA){&resource->wire.counter, word.size, 0},
              1, 1);
}

void resource_read_back(const Server *server, ServerResource *resource)
{
    WireResource wire = resource->wire;
    ID3D11Resource *source = resource->object;
    if (wire.samples > 1 && wire.role == ROLE_DEPTH_TARGET)
        return;
    if (wire.samples > 1) {
        wire.samples = 1;
        source = create_object(server, &wire, bind_flags(&wire), NULL);
        ID3D11DeviceContext_ResolveSubresource(server->context, source, 0, resource->object, 0,
                                               resource_format(wire.format));
    }
    ID3D11Resource *staging = create_object(server, &wire, 0, NULL);
    ID3D11DeviceContext_CopyResource(server->context, staging, source);

    D3D11_SUBRESOURCE_DATA parts[MAX_SUBRESOURCES];
    locate_subresources(resource, parts);
    if (wire.shape == SHAPE_BUFFER)
        parts[0].SysMemPitch = wire.size;
    for (UINT part = 0; part < wire.layers * wire.levels; part++) {
        UINT level = part % wire.levels;
        read_part(server, staging, part, parts[part], max(wire.height >> level, 1),
                  max(wire.depth >> level, 1));
    }
    if (wire.has_counter)
        read_counter(server, resource);
}

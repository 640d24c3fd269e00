// What the parts of the Direct3D 11 server share. It is a Windows program; see wine/protocol.h.
#ifndef RUNNER_WINE_SERVER_SERVER_H
#define RUNNER_WINE_SERVER_SERVER_H

#include "wine/protocol.h"

#define COBJMACROS
#include <d3d11.h>

typedef struct Server {
    ID3D11Device *device;
    ID3D11DeviceContext *context;
} Server;

typedef struct ServerResource {
    WireResource wire;
    uint8_t *data;
    ID3D11Resource *object;
    void *view; // The kind that its role calls for; for constants and vertices, the buffer.
} ServerResource;

// main.c. If the call failed, replies with the error and ends the program. Otherwise `*object`
// is released after the request.
void server_keep(HRESULT result, const char *call, void *object);

// resources.c
DXGI_FORMAT resource_format(Format format);
void resource_create(const Server *server, ServerResource *resource);
// Updates its data and its counter.
void resource_read_back(const Server *server, ServerResource *resource);

#endif

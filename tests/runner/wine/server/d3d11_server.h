// What the parts of the Direct3D 11 server share.
#ifndef RUNNER_WINE_SERVER_D3D11_SERVER_H
#define RUNNER_WINE_SERVER_D3D11_SERVER_H

#include "wine/server/server.h"

#include <d3d11.h>

typedef struct Server {
    ID3D11Device *device;
    ID3D11DeviceContext *context;
} Server;

// d3d11_resources.c
DXGI_FORMAT resource_format(Format format);
void resource_create(const Server *server, ServerResource *resource);
// Updates its data and its counter.
void resource_read_back(const Server *server, ServerResource *resource);

#endif

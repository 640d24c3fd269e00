// A Direct3D server is a Windows program made of main.c and one definition of server_run.
#ifndef RUNNER_WINE_SERVER_SERVER_H
#define RUNNER_WINE_SERVER_SERVER_H

#include "wine/protocol.h"

#define COBJMACROS
#include <windows.h>

enum {
    MAX_ATTRIBUTES = 32
};

typedef struct ServerResource {
    WireResource wire;
    uint8_t *data;
    void *object;
    void *view; // The kind that its role calls for; for constants and vertices, the buffer.
} ServerResource;

// A request with all that follows it.
typedef struct Job {
    Request request;
    void *codes[SHADER_STAGE_COUNT];
    WireAttribute *attributes;
    WireSampler *samplers;
    ServerResource *resources;
} Job;

// Updates the data and the counters of the resources that are read back.
void server_run(Job *job);

// If the call failed, replies with the error and ends the program. Otherwise `*object`, unless
// that is NULL, is released after the job.
void server_keep(HRESULT result, const char *call, void *object);

#endif

// Reads jobs from the standard input and writes their results to the standard output.
#include "wine/server/server.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_OBJECTS = 2048
};

static IUnknown *objects[MAX_OBJECTS];
static size_t object_count;

// Ends the program with the input.
static void *receive(size_t size)
{
    void *data = malloc(size);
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

static Job receive_job(void)
{
    Request *request = receive(sizeof(Request));
    Job job = {.request = *request};
    for (ShaderStage stage = 0; stage < SHADER_STAGE_COUNT; stage++)
        job.codes[stage] = receive(request->code_sizes[stage]);
    job.attributes = receive(request->attribute_count * sizeof(WireAttribute));
    job.samplers = receive(request->sampler_count * sizeof(WireSampler));
    job.resources = calloc(request->resource_count, sizeof(ServerResource));
    for (uint32_t i = 0; i < request->resource_count; i++) {
        WireResource *wire = receive(sizeof(WireResource));
        job.resources[i].wire = *wire;
        job.resources[i].data = receive(wire->size);
        free(wire);
    }
    server_keep(request->attribute_count <= MAX_ATTRIBUTES ? S_OK : E_INVALIDARG, "the layout",
                NULL);
    free(request);
    return job;
}

static void answer_job(const Job *job)
{
    answer(&(Reply){""}, sizeof(Reply));
    for (uint32_t i = 0; i < job->request.resource_count; i++) {
        const ServerResource *resource = &job->resources[i];
        if (resource->wire.role < ROLE_UAV)
            continue;
        answer(resource->data, resource->wire.size);
        if (resource->wire.has_counter)
            answer(&resource->wire.counter, sizeof(uint32_t));
    }
}

static void release_job(const Job *job)
{
    for (; object_count; object_count--)
        IUnknown_Release(objects[object_count - 1]);
    for (uint32_t i = 0; i < job->request.resource_count; i++)
        free(job->resources[i].data);
    for (ShaderStage stage = 0; stage < SHADER_STAGE_COUNT; stage++)
        free(job->codes[stage]);
    free(job->attributes);
    free(job->samplers);
    free(job->resources);
}

int main(void)
{
    // A crash must end the program, not wait in a dialog.
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    for (;;) {
        Job job = receive_job();
        server_run(&job);
        answer_job(&job);
        release_job(&job);
    }
}

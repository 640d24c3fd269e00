// A software renderer for one triangle, whose shaders clang has built into this program:
//
//     refract --target llvm -T vs_6_0 -E turn triangle.hlsl -Fo turn.ll -Fh turn.h
//     refract --target llvm -T ps_6_0 -E paint triangle.hlsl -Fo paint.ll -Fh paint.h
//     clang -O2 renderer.c turn.ll paint.ll -lrefract_cpu && ./a.out > triangle.ppm
#include <stdio.h>
#include <string.h>

#include "paint.h"
#include "turn.h"

enum {
    SIZE = 256
};

typedef struct Vertex {
    float position[4], colour[3];
} Vertex;

static unsigned char image[SIZE][SIZE][3];

static float area(const float *a, const float *b, const float *c)
{
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

static refract_cpu_stream stream_of(const refract_cpu_varying *varying, Vertex *vertices)
{
    float *first = strcmp(varying->semantic, "COLOR") == 0 ? vertices->colour : vertices->position;
    return (refract_cpu_stream){first, sizeof *vertices};
}

// Shades four pixels by two. The host interpolates, also for the pixels that are not covered.
static refract_cpu_status shade(refract_cpu_thread *thread, const refract_cpu_state *state,
                                const Vertex *v, int left, int top)
{
    refract_cpu_row colour[3] = {0}, result[4];
    uint32_t live = 0;
    for (int lane = 0; lane < REFRACT_CPU_LANES; lane++) {
        int x = left + lane / 4 * 2 + lane % 2, y = top + lane / 2 % 2;
        float point[] = {(2 * (float)x + 1) / SIZE - 1, 1 - (2 * (float)y + 1) / SIZE};
        uint32_t is_inside = 1;
        for (int i = 0; i < 3; i++) {
            float weight = area(point, v[(i + 1) % 3].position, v[(i + 2) % 3].position) /
                           area(v[0].position, v[1].position, v[2].position);
            is_inside &= weight >= 0;
            for (int k = 0; k < 3; k++)
                colour[k].f[lane] += weight * v[i].colour[k];
        }
        live |= is_inside << lane;
    }
    refract_cpu_status status = refract_cpu_wave(thread, state, colour, result, &live);
    for (int lane = 0; lane < REFRACT_CPU_LANES; lane++) {
        for (int k = 0; k < 3 && (live >> lane & 1); k++)
            image[top + lane / 2 % 2][left + lane / 4 * 2 + lane % 2][k] =
                (unsigned char)(255 * result[k].f[lane]);
    }
    return status;
}

int main(void)
{
    char message[REFRACT_CPU_MESSAGE_SIZE] = "out of memory";
    refract_cpu_shader *turn = turn_vertex_link(message), *paint = paint_pixel_link(message);
    refract_cpu_thread *thread = turn && paint ? refract_cpu_thread_create(paint) : NULL;
    if (!thread) {
        fprintf(stderr, "%s\n", message);
        return 1;
    }
    float angle = 0.3f;
    refract_cpu_descriptor scene = {.data = &angle, .size = sizeof angle};
    refract_cpu_binding bindings[] = {{&scene, 1}};
    refract_cpu_state state = {.struct_size = sizeof state, .bindings = bindings};

    Vertex model[] = {
        {{0, 0.9f}, {1, 0, 0}}, {{-0.8f, -0.45f}, {0, 1, 0}}, {{0.8f, -0.45f}, {0, 0, 1}}};
    Vertex turned[3];
    const refract_cpu_info *info = refract_cpu_reflect(turn);
    refract_cpu_stream inputs[] = {stream_of(info->inputs[0], model),
                                   stream_of(info->inputs[1], model)};
    refract_cpu_stream outputs[] = {stream_of(info->outputs[0], turned),
                                    stream_of(info->outputs[1], turned)};
    refract_cpu_status status = refract_cpu_vertices(NULL, turn, &state, inputs, outputs, 3);
    for (int y = 0; y < SIZE; y += 2) {
        for (int x = 0; x < SIZE && !status; x += 4)
            status = shade(thread, &state, turned, x, y);
    }
    printf("P6 %d %d 255\n", SIZE, SIZE);
    fwrite(image, sizeof image, 1, stdout);
    refract_cpu_thread_destroy(thread);
    refract_cpu_unload(turn);
    refract_cpu_unload(paint);
    return status != REFRACT_CPU_OK;
}

// Samples any texture in any way, for one lane. Filtering crosses the edges of a cube.
#include <math.h>

#include "runtime/runtime.h"

enum {
    CUBE_FACES = 6,
    QUAD_START = ~3u & 7,
    FARTHEST_TEXEL = 1 << 30,
};

typedef struct Lookup {
    const Request *request;
    const refract_cpu_descriptor *image;
    const refract_cpu_sampler *sampler;
    uint32_t lane;
    bool is_cube;
    uint32_t axes;
    float position[3]; // From 0 to 1; on a cube, within the face.
    uint32_t layer;    // On a cube, that of its first face.
    uint32_t face;
} Lookup;

// For each face: the axis and sign of its u, of its v, and of its normal.
static const struct {
    uint8_t axis;
    int8_t sign;
} faces[CUBE_FACES][3] = {
    {{2, -1}, {1, -1}, {0, 1}}, {{2, 1}, {1, -1}, {0, -1}}, {{0, 1}, {2, 1}, {1, 1}},
    {{0, 1}, {2, -1}, {1, -1}}, {{0, 1}, {1, -1}, {2, 1}},  {{0, -1}, {1, -1}, {2, -1}},
};

static float operand(const Lookup *s, uint32_t row)
{
    return s->request->rows[row].f[s->lane];
}

static float along_face(uint32_t face, uint32_t which, const float direction[3])
{
    return (float)faces[face][which].sign * direction[faces[face][which].axis];
}

// Returns the face.
static uint32_t project(const float direction[3], float position[2])
{
    uint32_t axis = 0;
    for (uint32_t i = 1; i < 3; i++)
        axis = fabsf(direction[i]) >= fabsf(direction[axis]) ? i : axis;
    uint32_t face = 2 * axis + (direction[axis] < 0);
    for (uint32_t i = 0; i < 2; i++)
        position[i] = along_face(face, i, direction) / along_face(face, 2, direction) / 2 + 0.5f;
    return face;
}

static float limit(float value, float least, float most)
{
    return value > least ? fminf(value, most) : least;
}

// The square of how many texels one step across or down the screen covers.
static float step_squared(const Lookup *s, bool is_down)
{
    const refract_cpu_row *rows = s->request->rows;
    float change[3], direction[3];
    for (uint32_t i = 0; i < 3; i++) {
        const float *quad = &rows[CPU_ROW_COORDINATE + i].f[s->lane & QUAD_START];
        direction[i] = operand(s, CPU_ROW_COORDINATE + i);
        change[i] = request_has(s->request, CPU_ROW_DDX)
                        ? operand(s, (is_down ? CPU_ROW_DDY : CPU_ROW_DDX) + i)
                        : quad[is_down ? 2 : 1] - quad[0];
    }
    Level top = image_level(s->image, 0);
    float sum = 0;
    for (uint32_t i = 0; i < s->axes; i++) {
        float step = change[i];
        if (s->is_cube) {
            float depth = along_face(s->face, 2, direction);
            float drift = (2 * s->position[i] - 1) * along_face(s->face, 2, change);
            step = (along_face(s->face, i, change) - drift) / depth / 2;
        }
        sum += step * step * (float)top.size[i] * (float)top.size[i];
    }
    return sum;
}

static float level_of_detail(const Lookup *s)
{
    float level = s->sampler->level_bias;
    if (request_has(s->request, CPU_ROW_LEVEL))
        level += operand(s, CPU_ROW_LEVEL);
    else
        level += log2f(fmaxf(step_squared(s, false), step_squared(s, true))) / 2;
    if (request_has(s->request, CPU_ROW_BIAS))
        level += operand(s, CPU_ROW_BIAS);
    if (request_has(s->request, CPU_ROW_MIN_LEVEL))
        level = fmaxf(level, operand(s, CPU_ROW_MIN_LEVEL));
    return level;
}

// Gives -1 for the border.
static int32_t address(refract_cpu_address mode, int64_t at, int64_t size)
{
    if (at >= 0 && at < size)
        return (int32_t)at;
    if (mode == REFRACT_CPU_BORDER)
        return -1;
    if (mode == REFRACT_CPU_CLAMP)
        return at < 0 ? 0 : (int32_t)(size - 1);
    int64_t period = mode == REFRACT_CPU_MIRROR ? 2 * size : size;
    at = (at % period + period) % period;
    return (int32_t)(at < size ? at : period - 1 - at);
}

// Moves a texel that lies beyond its face onto the neighbouring one, and returns the face.
static uint32_t cross_edge(uint32_t face, int32_t at[2], uint32_t size)
{
    if ((uint32_t)at[0] < size && (uint32_t)at[1] < size)
        return face;
    float direction[3], position[2];
    for (uint32_t i = 0; i < 3; i++) {
        float distance = i < 2 ? (2 * (float)at[i] + 1) / (float)size - 1 : 1;
        direction[faces[face][i].axis] = (float)faces[face][i].sign * distance;
    }
    face = project(direction, position);
    for (uint32_t i = 0; i < 2; i++)
        at[i] = (int32_t)limit(position[i] * (float)size, 0, (float)size - 1);
    return face;
}

static Texel fetch(const Lookup *s, const Level *level, const int32_t corner[3], uint32_t steps)
{
    int32_t at[3] = {0};
    bool is_border = false;
    for (uint32_t i = 0; i < s->axes; i++) {
        at[i] = corner[i] + (int32_t)(steps >> i & 1);
        if (!s->is_cube)
            at[i] = address(s->sampler->address[i], at[i], level->size[i]);
        is_border |= !s->is_cube && at[i] < 0;
    }
    uint32_t layer = s->layer + (s->is_cube ? cross_edge(s->face, at, level->size[0]) : 0);
    Texel texel = texel_read(s->image->format, image_texel(s->image, level, at, layer), NULL);
    if (is_border)
        memcpy(texel.f32, s->sampler->border, sizeof texel);
    if (!request_has(s->request, CPU_ROW_COMPARE))
        return texel;
    float reference = operand(s, CPU_ROW_COMPARE);
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t relation = reference < texel.f32[i]    ? REFRACT_CPU_LESS
                            : reference == texel.f32[i] ? REFRACT_CPU_EQUAL
                                                        : REFRACT_CPU_GREATER;
        texel.f32[i] = s->sampler->comparison & relation ? 1 : 0;
    }
    return texel;
}

// Finds the first texel of the footprint, and the weights of those after it.
static void find_corner(const Lookup *s, const Level *level, bool is_linear, int32_t corner[3],
                        float weights[3])
{
    for (uint32_t i = 0; i < s->axes; i++) {
        float at = s->position[i] * (float)level->size[i] - (is_linear ? 0.5f : 0);
        if (request_has(s->request, CPU_ROW_OFFSET))
            at += (float)s->request->rows[CPU_ROW_OFFSET + i].i[s->lane];
        at = limit(at, -FARTHEST_TEXEL, FARTHEST_TEXEL);
        if (s->is_cube && !is_linear)
            at = limit(at, 0, (float)level->size[i] - 1);
        corner[i] = (int32_t)floorf(at);
        weights[i] = is_linear ? at - floorf(at) : 0;
    }
}

static Texel blend(Texel from, Texel to, float amount)
{
    for (uint32_t i = 0; i < 4; i++)
        from.f32[i] = from.f32[i] * (1 - amount) + to.f32[i] * amount;
    return from;
}

// Filters along the first `axes`. A weight of zero fetches nothing, which keeps integers whole.
static Texel filter(const Lookup *s, const Level *level, const int32_t corner[3],
                    const float weights[3], uint32_t axes, uint32_t steps)
{
    if (axes-- == 0)
        return fetch(s, level, corner, steps);
    Texel near = filter(s, level, corner, weights, axes, steps);
    if (weights[axes] == 0)
        return near;
    return blend(near, filter(s, level, corner, weights, axes, steps | 1u << axes), weights[axes]);
}

static Texel sample_level(const Lookup *s, uint32_t number, bool is_linear)
{
    Level level = image_level(s->image, number);
    int32_t corner[3] = {0};
    float weights[3] = {0};
    find_corner(s, &level, is_linear, corner, weights);
    return filter(s, &level, corner, weights, s->axes, 0);
}

static Texel gather(const Lookup *s)
{
    static const uint8_t steps[] = {2, 3, 1, 0};
    Level level = image_level(s->image, 0);
    int32_t corner[3] = {0};
    float weights[3];
    find_corner(s, &level, true, corner, weights);
    Texel gathered;
    for (uint32_t i = 0; i < 4; i++)
        gathered.u32[i] = fetch(s, &level, corner, steps[i]).u32[s->request->site->component];
    return gathered;
}

static void locate(Lookup *s)
{
    const CpuSite *site = s->request->site;
    s->is_cube = site->dimension == REFRACT_DIMENSION_CUBE;
    s->axes = s->is_cube ? 2 : site->dimension - REFRACT_DIMENSION_1D + 1;
    float given[3];
    for (uint32_t i = 0; i < 3; i++)
        given[i] = s->position[i] = operand(s, CPU_ROW_COORDINATE + i);
    if (s->is_cube)
        s->face = project(given, s->position);
    if (site->is_layered) {
        uint32_t step = s->is_cube ? CUBE_FACES : 1;
        uint32_t last = at_least_one(s->image->layers / step) - 1;
        float layer = rintf(operand(s, CPU_ROW_COORDINATE + s->axes + s->is_cube));
        s->layer = (uint32_t)limit(layer, 0, (float)last) * step;
    }
}

Texel sample_lane(const Request *request, const refract_cpu_descriptor *image,
                  const refract_cpu_sampler *sampler, uint32_t lane)
{
    Lookup s = {.request = request, .image = image, .sampler = sampler, .lane = lane};
    locate(&s);
    if (request->site->service == CPU_GATHER)
        return gather(&s);
    float wanted = level_of_detail(&s);
    float level = limit(wanted, 0, (float)image_level_count(image) - 1);
    if (!(sampler->filter & REFRACT_CPU_MIP_LINEAR))
        level = ceilf(level - 0.5f) + 0; // Adding zero drops the sign of -0.
    if (request->site->service == CPU_QUERY_LEVEL)
        return (Texel){.f32 = {level, wanted}};
    bool is_linear =
        sampler->filter & (wanted > 0 ? REFRACT_CPU_MIN_LINEAR : REFRACT_CPU_MAG_LINEAR);
    uint32_t finer = (uint32_t)level;
    Texel texel = sample_level(&s, finer, is_linear);
    if (level == (float)finer)
        return texel;
    return blend(texel, sample_level(&s, finer + 1, is_linear), level - (float)finer);
}

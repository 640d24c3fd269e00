// The calls that take a whole dispatch, vertex stream or image.
#include "runtime/pool.h"

enum {
    TILE_WIDTH = 4,
    TILE_HEIGHT = 2,
};

typedef struct Vertices {
    const refract_cpu_stream *inputs, *outputs;
    uint32_t count;
} Vertices;

static bool means(const refract_cpu_varying *varying, const char *system_value)
{
    return strcmp(varying->system_value, system_value) == 0;
}

static refract_cpu_status run_groups(const Job *job, refract_cpu_thread *thread,
                                     refract_cpu_row *rows, uint64_t first, uint64_t count)
{
    (void)rows;
    return refract_cpu_groups(thread, job->state, job->details, first, count);
}

refract_cpu_status refract_cpu_dispatch(refract_cpu_pool *pool, const refract_cpu_shader *shader,
                                        const refract_cpu_state *state, const uint32_t grid[3])
{
    uint64_t slice = (uint64_t)grid[0] * grid[1];
    uint64_t total = grid[2] && slice > INT64_MAX / grid[2] ? INT64_MAX : slice * grid[2];
    return pool_run(pool, &(Job){shader, state, total, grid, run_groups});
}

static void copy_stream(const refract_cpu_varying *varying, const refract_cpu_stream *stream,
                        refract_cpu_row *rows, uint32_t first, uint32_t lanes, bool is_output)
{
    rows += varying->first_row;
    for (uint32_t lane = 0; lane < lanes && stream->data; lane++) {
        char *at = (char *)stream->data + (first + lane) * stream->stride;
        for (uint32_t i = 0; i < varying->width * varying->elements; i++, at += sizeof(uint32_t)) {
            if (is_output)
                memcpy(at, &rows[i].u[lane], sizeof(uint32_t));
            else
                memcpy(&rows[i].u[lane], at, sizeof(uint32_t));
        }
    }
    if (!stream->data && means(varying, "SV_VertexID")) {
        FOR_LANES (lane)
            rows->u[lane] = first + lane;
    }
}

static refract_cpu_status run_vertices(const Job *job, refract_cpu_thread *thread,
                                       refract_cpu_row *rows, uint64_t first, uint64_t count)
{
    const Vertices *vertices = job->details;
    const refract_cpu_info *info = &job->shader->info;
    refract_cpu_row *outputs = rows + info->input_rows;
    for (uint64_t wave = first; wave < first + count; wave++) {
        uint32_t start = thread->origin[0] = (uint32_t)wave * CPU_LANES;
        uint32_t lanes = vertices->count - start < CPU_LANES ? vertices->count - start : CPU_LANES;
        for (uint32_t i = 0; i < info->input_count; i++)
            copy_stream(info->inputs[i], &vertices->inputs[i], rows, start, lanes, false);
        uint32_t live = (1u << lanes) - 1;
        refract_cpu_status status = refract_cpu_wave(thread, job->state, rows, outputs, &live);
        if (status)
            return status;
        for (uint32_t i = 0; i < info->output_count; i++)
            copy_stream(info->outputs[i], &vertices->outputs[i], outputs, start, lanes, true);
    }
    return REFRACT_CPU_OK;
}

refract_cpu_status refract_cpu_vertices(refract_cpu_pool *pool, const refract_cpu_shader *shader,
                                        const refract_cpu_state *state,
                                        const refract_cpu_stream *inputs,
                                        const refract_cpu_stream *outputs, uint32_t count)
{
    if (shader->info.stage != REFRACT_CPU_VERTEX)
        return REFRACT_CPU_WRONG_STAGE;
    const Vertices vertices = {inputs, outputs, count};
    uint64_t waves = ((uint64_t)count + CPU_LANES - 1) / CPU_LANES;
    return pool_run(pool, &(Job){shader, state, waves, &vertices, run_vertices});
}

static void find_pixel(const refract_cpu_thread *thread, uint32_t lane, int32_t at[3])
{
    at[0] = (int32_t)(thread->origin[0] + lane / 4 * 2 + lane % 2);
    at[1] = (int32_t)(thread->origin[1] + lane / 2 % 2);
    at[2] = 0;
}

static void fill_input(const refract_cpu_thread *thread, const refract_cpu_varying *input,
                       const Level *image, refract_cpu_row *rows)
{
    bool is_position = means(input, "SV_Position");
    bool is_one = means(input, "SV_IsFrontFace") || means(input, "SV_Coverage");
    rows += input->first_row;
    FOR_LANES (lane) {
        int32_t at[3];
        find_pixel(thread, lane, at);
        float values[] = {(float)at[0] + 0.5f, (float)at[1] + 0.5f, 0, 1};
        for (uint32_t i = 0; i < 2 && !is_position; i++)
            values[i] /= (float)image->size[i];
        for (uint32_t i = 0; i < input->width && i < 4; i++) {
            if (input->channel == REFRACT_CPU_FLOAT)
                rows[i].f[lane] = is_one ? 1 : values[i];
            else
                rows[i].u[lane] = is_one;
        }
    }
}

static const refract_cpu_varying *find_colour(const refract_cpu_info *info)
{
    for (uint32_t i = 0; i < info->output_count; i++) {
        if (means(info->outputs[i], "SV_Target") && info->outputs[i]->semantic_index == 0)
            return info->outputs[i];
    }
    return NULL;
}

static refract_cpu_status shade_tile(const Job *job, refract_cpu_thread *thread,
                                     refract_cpu_row *rows, const refract_cpu_varying *colour)
{
    const refract_cpu_descriptor *target = job->details;
    const refract_cpu_info *info = &job->shader->info;
    Level image = image_level(target, 0);
    char *texels[CPU_LANES];
    uint32_t live = 0;
    FOR_LANES (lane) {
        int32_t at[3];
        find_pixel(thread, lane, at);
        texels[lane] = image_texel(target, &image, at, 0);
        live |= (uint32_t)(texels[lane] != NULL) << lane;
    }
    for (uint32_t i = 0; i < info->input_count; i++)
        fill_input(thread, info->inputs[i], &image, rows);
    refract_cpu_row *outputs = rows + info->input_rows;
    refract_cpu_status status = refract_cpu_wave(thread, job->state, rows, outputs, &live);
    for (uint32_t lane = 0; lane < CPU_LANES && colour && !status; lane++) {
        Texel value = {.f32[3] = 1};
        for (uint32_t i = 0; i < colour->width && i < 4; i++)
            value.u32[i] = outputs[colour->first_row + i].u[lane];
        if (live >> lane & 1)
            texel_write(target->format, texels[lane], 4, &value, NULL);
    }
    return status;
}

static refract_cpu_status run_strips(const Job *job, refract_cpu_thread *thread,
                                     refract_cpu_row *rows, uint64_t first, uint64_t count)
{
    const refract_cpu_descriptor *target = job->details;
    const refract_cpu_varying *colour = find_colour(&job->shader->info);
    thread->shades_an_image = true;
    for (uint64_t strip = first; strip < first + count; strip++) {
        for (uint64_t x = 0; x < at_least_one(target->width); x += TILE_WIDTH) {
            thread->origin[0] = (uint32_t)x;
            thread->origin[1] = (uint32_t)strip * TILE_HEIGHT;
            refract_cpu_status status = shade_tile(job, thread, rows, colour);
            if (status)
                return status;
        }
    }
    return REFRACT_CPU_OK;
}

refract_cpu_status refract_cpu_image(refract_cpu_pool *pool, const refract_cpu_shader *shader,
                                     const refract_cpu_state *state,
                                     const refract_cpu_descriptor *target)
{
    if (shader->info.stage != REFRACT_CPU_PIXEL)
        return REFRACT_CPU_WRONG_STAGE;
    uint64_t strips = ((uint64_t)at_least_one(target->height) + 1) / TILE_HEIGHT;
    return pool_run(pool, &(Job){shader, state, strips, target, run_strips});
}

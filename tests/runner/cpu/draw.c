// A small triangle rasteriser. It works in homogeneous coordinates, and so needs no clipping.
#include <math.h>
#include <string.h>

#include "cpu/device.h"
#include "harness/report.h"
#include "harness/scratch.h"

typedef union Word {
    float f;
    uint32_t u;
} Word;

typedef struct Rasteriser {
    const Work *work;
    const CpuStage *vertex, *pixel;
    const Resource *frame;
    uint32_t *sources; // For each input row of the pixel shader, the vertex's row or NONE.
    refract_cpu_row *inputs, *outputs;
    // A shader without effects gives the same for the same inputs, which spares most of a draw.
    refract_cpu_row *last_inputs;
    uint32_t last_coverage, last_live;
    bool has_effects;
    const Word *corners[3];
    uint32_t position, primitive;
    double edges[3][3];
    bool is_front;
} Rasteriser;

// Inlined, a comparison with a literal costs little enough for every pixel.
__attribute__((always_inline)) static inline bool means(const refract_cpu_varying *varying,
                                                        const char *prefix)
{
    for (const char *name = varying->system_value; *prefix; name++, prefix++)
        if (*name != *prefix)
            return false;
    return true;
}

// Which semantic index and component a varying's row has.
static void locate_row(const refract_cpu_varying *varying, uint32_t row, uint32_t *element,
                       uint32_t *component)
{
    uint32_t rows = varying->column_major;
    *element = rows ? row / (rows * varying->width) * varying->width + row % varying->width
                    : row / varying->width;
    *component = rows ? row / varying->width % rows : row % varying->width;
}

static Word read_attribute(const Work *work, const refract_cpu_varying *input, uint32_t row,
                           uint32_t vertex)
{
    uint32_t element, component, location = 0;
    locate_row(input, row, &element, &component);
    FOR_EACH (const Attribute, attribute, work->draw.attributes) {
        bool matches = work->convention == CONVENTION_VULKAN
                           ? location++ == input->location + element
                           : !g_ascii_strcasecmp(attribute->semantic, input->semantic) &&
                                 attribute->semantic_index == input->semantic_index + element;
        const Resource *stream = work->draw.streams[attribute->stream];
        size_t at = (size_t)vertex * work_stream_stride(work, attribute->stream) +
                    attribute->offset + component * sizeof(Word);
        if (matches && component < attribute->format.channels && stream &&
            at + sizeof(Word) <= stream->size)
            return *(const Word *)(stream->data + at);
    }
    return input->channel == REFRACT_CPU_FLOAT ? (Word){.f = component == 3}
                                               : (Word){.u = component == 3};
}

static const Word *shade_vertex(const Rasteriser *r, uint32_t vertex, uint32_t instance)
{
    const refract_cpu_info *info = r->vertex->info;
    refract_cpu_row *rows = SCRATCH_NEW(refract_cpu_row, info->input_rows + info->output_rows + 1);
    for (uint32_t i = 0; i < info->input_count; i++) {
        const refract_cpu_varying *input = info->inputs[i];
        for (uint32_t row = 0; row < input->width * input->elements; row++)
            rows[input->first_row + row].u[0] = means(input, "SV_VertexID") ? vertex
                                                : means(input, "SV_InstanceID")
                                                    ? instance
                                                    : read_attribute(r->work, input, row, vertex).u;
    }
    uint32_t live = 1;
    cpu_expect_success(refract_cpu_wave(r->vertex->thread, &r->vertex->state, rows,
                                        rows + info->input_rows, &live));
    Word *outputs = SCRATCH_NEW(Word, info->output_rows + 1);
    for (uint32_t row = 0; row < info->output_rows; row++)
        outputs[row].u = rows[info->input_rows + row].u[0];
    return outputs;
}

static uint32_t find_source(const Rasteriser *r, const refract_cpu_varying *input,
                            uint32_t input_row)
{
    uint32_t wanted_element, wanted_component, element, component;
    locate_row(input, input_row, &wanted_element, &wanted_component);
    for (uint32_t i = 0; i < r->vertex->info->output_count; i++) {
        const refract_cpu_varying *output = r->vertex->info->outputs[i];
        for (uint32_t row = 0; row < output->width * output->elements; row++) {
            locate_row(output, row, &element, &component);
            bool matches = input->location != NONE
                               ? output->location != NONE &&
                                     output->location + element == input->location + wanted_element
                               : !g_ascii_strcasecmp(output->semantic, input->semantic) &&
                                     output->semantic_index + element ==
                                         input->semantic_index + wanted_element;
            if (matches && component == wanted_component)
                return output->first_row + row;
        }
    }
    return NONE;
}

// A pixel, with the corners' weights divided by their w.
typedef struct Point {
    uint32_t x, y;
    double weights[3], inverse_w;
    float depth;
} Point;

static double weigh(const Rasteriser *r, const Point *point, uint32_t row, bool is_linear_on_screen)
{
    double sum = 0;
    for (uint32_t i = 0; i < 3; i++)
        sum += point->weights[i] * r->corners[i][row].f *
               (is_linear_on_screen ? r->corners[i][r->position + 3].f : 1);
    return sum;
}

static bool is_clipped(const Rasteriser *r, const Point *point)
{
    for (uint32_t i = 0; i < r->vertex->info->output_count; i++) {
        const refract_cpu_varying *output = r->vertex->info->outputs[i];
        bool is_distance = means(output, "SV_ClipDistance") || means(output, "SV_CullDistance");
        uint32_t end = output->first_row + output->width * output->elements;
        for (uint32_t row = output->first_row; row < end && is_distance; row++) {
            bool is_culled =
                r->corners[0][row].f < 0 && r->corners[1][row].f < 0 && r->corners[2][row].f < 0;
            if (is_culled || (means(output, "SV_ClipDistance") && weigh(r, point, row, false) < 0))
                return true;
        }
    }
    return false;
}

// Returns whether the triangle covers the pixel.
static bool evaluate(const Rasteriser *r, Point *point)
{
    bool covers = point->x < r->frame->width && point->y < r->frame->height;
    double x = point->x + 0.5, y = point->y + 0.5;
    for (uint32_t i = 0; i < 3; i++) {
        const double *edge = r->edges[i];
        double weight = point->weights[i] = edge[0] * x + edge[1] * y + edge[2];
        covers &= weight > 0 || (weight == 0 && (edge[0] > 0 || (edge[0] == 0 && edge[1] > 0)));
        point->inverse_w += weight;
    }
    point->depth = (float)weigh(r, point, r->position + 2, false);
    return covers && point->depth >= 0 && point->depth <= 1 && !is_clipped(r, point);
}

static void interpolate(const Rasteriser *r, const refract_cpu_varying *input, const Point *points)
{
    bool is_position = means(input, "SV_Position"),
         is_linear = input->flags & REFRACT_VARYING_NO_PERSPECTIVE;
    uint32_t fixed = means(input, "SV_IsFrontFace")   ? r->is_front
                     : means(input, "SV_PrimitiveID") ? r->primitive
                                                      : means(input, "SV_Coverage");
    for (uint32_t i = 0; i < input->width * input->elements; i++) {
        refract_cpu_row *row = &r->inputs[input->first_row + i];
        uint32_t source = r->sources[input->first_row + i];
        for (uint32_t lane = 0; lane < REFRACT_CPU_LANES; lane++) {
            const Point *at = &points[lane];
            double w = r->work->convention == CONVENTION_VULKAN ? at->inverse_w : 1 / at->inverse_w;
            if (is_position)
                row->f[lane] =
                    (float)(const double[]){at->x + 0.5, at->y + 0.5, at->depth, w}[i % 4];
            else if (source == NONE)
                row->u[lane] = fixed;
            else if (input->flags & REFRACT_VARYING_FLAT)
                row->u[lane] = r->corners[0][source].u;
            else
                row->f[lane] =
                    (float)(weigh(r, at, source, is_linear) / (is_linear ? 1 : at->inverse_w));
        }
    }
}

static uint32_t shade_pixels(Rasteriser *r, const Point *points, uint32_t coverage)
{
    const refract_cpu_info *info = r->pixel->info;
    for (uint32_t i = 0; i < info->input_count; i++)
        interpolate(r, info->inputs[i], points);
    size_t size = info->input_rows * sizeof *r->inputs;
    if (r->has_effects || coverage != r->last_coverage ||
        memcmp(r->inputs, r->last_inputs, size) != 0) {
        memcpy(r->last_inputs, r->inputs, size);
        r->last_coverage = r->last_live = coverage;
        cpu_expect_success(refract_cpu_wave(r->pixel->thread, &r->pixel->state, r->inputs,
                                            r->outputs, &r->last_live));
    }
    return r->last_live;
}

static bool tests_early(const Rasteriser *r)
{
    return r->pixel && r->pixel->info->tests_depth_early;
}

static bool passes_depth_test(const Draw *draw, const Point *point)
{
    if (!draw->depth_target)
        return true;
    float *stored =
        (float *)draw->depth_target->data + (size_t)point->y * draw->depth_target->width + point->x;
    if (draw->has_depth_bounds &&
        (*stored < draw->depth_bounds[0] || *stored > draw->depth_bounds[1]))
        return false;
    Comparison relation = point->depth < *stored    ? COMPARE_LESS
                          : point->depth == *stored ? COMPARE_EQUAL
                                                    : COMPARE_GREATER;
    if (draw->depth_test & relation)
        *stored = point->depth;
    return draw->depth_test & relation;
}

static void write_pixel(const Rasteriser *r, Point *point, uint32_t lane)
{
    const Draw *draw = &r->work->draw;
    uint32_t count = r->pixel ? r->pixel->info->output_count : 0;
    for (uint32_t i = 0; i < count; i++) {
        const refract_cpu_varying *output = r->pixel->info->outputs[i];
        if (means(output, "SV_Depth"))
            point->depth = CLAMP(r->outputs[output->first_row].f[lane], 0, 1);
        if (means(output, "SV_Coverage") && !(r->outputs[output->first_row].u[lane] & 1))
            return;
    }
    if (!tests_early(r) && !passes_depth_test(draw, point))
        return;
    for (uint32_t i = 0; i < count; i++) {
        const refract_cpu_varying *output = r->pixel->info->outputs[i];
        for (uint32_t row = 0; row < output->width * output->elements && means(output, "SV_Target");
             row++) {
            uint32_t element, component;
            locate_row(output, row, &element, &component);
            const Resource *target =
                draw->colour_targets[(output->semantic_index + element) % MAX_COLOUR_TARGETS];
            if (target && component < target->format.channels &&
                target->format.channel_bytes == sizeof(Word))
                ((uint32_t *)target->data)[((size_t)point->y * target->width + point->x) *
                                               target->format.channels +
                                           component] = r->outputs[output->first_row + row].u[lane];
        }
    }
}

// Inverts the matrix of the corners' x, y and w. Returns false if the triangle has no area.
static bool find_edges(Rasteriser *r)
{
    const Draw *draw = &r->work->draw;
    Viewport view = draw->viewport_count
                        ? draw->viewports[0]
                        : (Viewport){0, 0, (float)r->frame->width, (float)r->frame->height};
    double m[3][3], determinant = 0;
    for (uint32_t i = 0; i < 3; i++) {
        const Word *at = &r->corners[i][r->position];
        m[i][0] = ((double)at[0].f + at[3].f) * view.width / 2 + (double)view.x * at[3].f;
        m[i][1] = ((double)at[3].f - at[1].f) * view.height / 2 + (double)view.y * at[3].f;
        m[i][2] = at[3].f;
    }
    for (uint32_t i = 0; i < 3; i++) {
        const double *a = m[(i + 1) % 3], *b = m[(i + 2) % 3];
        for (uint32_t k = 0; k < 3; k++)
            r->edges[i][k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
        determinant += r->edges[i][0] * m[i][0];
    }
    for (uint32_t i = 0; i < 3 * 3; i++)
        r->edges[i / 3][i % 3] /= determinant;
    bool is_reversed = draw->topology == TOPOLOGY_TRIANGLE_STRIP && r->primitive % 2;
    r->is_front = ((determinant > 0) != is_reversed) == draw->is_front_clockwise;
    return determinant != 0;
}

static void draw_tile(Rasteriser *r, uint32_t x, uint32_t y)
{
    Point points[REFRACT_CPU_LANES];
    uint32_t live = 0;
    for (uint32_t lane = 0; lane < REFRACT_CPU_LANES; lane++) {
        points[lane] = (Point){.x = x + lane / 4 * 2 + lane % 2, .y = y + lane / 2 % 2};
        if (evaluate(r, &points[lane]) &&
            (!tests_early(r) || passes_depth_test(&r->work->draw, &points[lane])))
            live |= 1u << lane;
    }
    if (live && r->pixel)
        live = shade_pixels(r, points, live);
    for (uint32_t lane = 0; lane < REFRACT_CPU_LANES; lane++)
        if (live >> lane & 1)
            write_pixel(r, &points[lane], lane);
}

static void link_stages(Rasteriser *r)
{
    const refract_cpu_info *info = r->pixel->info;
    r->sources = SCRATCH_NEW(uint32_t, info->input_rows + 1);
    r->inputs = SCRATCH_NEW(refract_cpu_row, 2 * info->input_rows + info->output_rows + 1);
    r->last_inputs = r->inputs + info->input_rows;
    r->outputs = r->last_inputs + info->input_rows;
    for (uint32_t i = 0; i < info->input_count; i++)
        for (uint32_t row = 0; row < info->inputs[i]->width * info->inputs[i]->elements; row++)
            r->sources[info->inputs[i]->first_row + row] = find_source(r, info->inputs[i], row);
    for (uint32_t i = 0; i < info->slot_count; i++)
        r->has_effects |= info->slots[i]->register_class == 'u';
}

void cpu_draw(const Work *work, const CpuStage *vertex, const CpuStage *pixel)
{
    const Draw *draw = &work->draw;
    Rasteriser r = {.work = work,
                    .vertex = vertex,
                    .pixel = pixel,
                    .frame = draw->depth_target,
                    .position = NONE};
    for (uint32_t i = MAX_COLOUR_TARGETS; i-- > 0;)
        r.frame = draw->colour_targets[i] ? draw->colour_targets[i] : r.frame;
    for (uint32_t i = 0; i < vertex->info->output_count; i++)
        r.position = means(vertex->info->outputs[i], "SV_Position")
                         ? vertex->info->outputs[i]->first_row
                         : r.position;
    if (!r.frame || r.position == NONE)
        report_abort("the draw has no target or no position");
    if (pixel)
        link_stages(&r);
    uint32_t step = draw->topology == TOPOLOGY_TRIANGLE_LIST ? 3 : 1;
    for (uint32_t instance = 0; instance < draw->instance_count; instance++) {
        for (r.primitive = 0; r.primitive * step + 2 < draw->vertex_count; r.primitive++) {
            for (uint32_t i = 0; i < 3; i++)
                r.corners[i] = shade_vertex(&r, r.primitive * step + i, instance);
            for (uint32_t y = 0; y < r.frame->height && (y || find_edges(&r)); y += 2)
                for (uint32_t x = 0; x < r.frame->width; x += 4)
                    draw_tile(&r, x, y);
        }
    }
}

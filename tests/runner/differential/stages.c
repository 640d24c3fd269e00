// Feeds a vertex or pixel shader and catches its outputs, with a small shader written to fit it.
//
// A vertex shader is followed by a geometry shader that stores each vertex in a buffer. A pixel
// shader follows a vertex shader that reads its varyings from one.
#include "differential/differential.h"
#include "harness/compile.h"

enum {
    MAX_LOCATIONS = 32,
    POSITION_ROW = MAX_LOCATIONS, // A vertex in the helper's buffer has a row for each location.
    ROWS_PER_VERTEX = MAX_LOCATIONS + 1,
    ROW_BYTES = 16,
    VERTEX_COUNT = 32,
    TARGET_EXTENT = 16,
    GROUPS_PER_AXIS = 2,
    HELPER_SET = 9999,
    VARYING_KEY = 2,
};

// The words at one location.
typedef struct Row {
    NumberKind kinds[4];
    uint32_t width; // 0 if the location is unused.
} Row;

static void add_rows(Row *rows, const Module *module, const GPtrArray *varyings)
{
    FOR_EACH (const Varying, varying, varyings) {
        Format format = module_format(module, varying->type);
        uint32_t first =
            module_decoration_value(module, varying->variable, NONE, SpvDecorationComponent, 0);
        uint32_t end = MIN(first + format.channels, 4);
        for (uint32_t i = 0; i < varying->location_count; i++) {
            Row *row = &rows[MIN(varying->location + i, MAX_LOCATIONS - 1)];
            row->width = MAX(row->width, end);
            for (uint32_t component = first; component < end; component++)
                row->kinds[component] = format.kind;
        }
    }
}

static const Row *rows_of_both(const Pair *pair, bool of_inputs)
{
    Row *rows = SCRATCH_NEW(Row, MAX_LOCATIONS);
    for (size_t i = 0; i < G_N_ELEMENTS(pair->builds); i++)
        add_rows(rows, pair->builds[i],
                 of_inputs ? pair->builds[i]->inputs : pair->builds[i]->outputs);
    return rows;
}

// The bits pass through unchanged, whatever the type on the other side.
static GString *begin_helper(const Row *rows)
{
    GString *text = scratch_string();
    g_string_append_printf(text, "[[vk::binding(0, %d)]] RWStructuredBuffer<float4> rows;\n",
                           HELPER_SET);
    g_string_append(text, "struct Vertex {\nfloat4 position : SV_Position;\n");
    for (uint32_t i = 0; i < MAX_LOCATIONS; i++)
        if (rows[i].width)
            g_string_append_printf(text, "[[vk::location(%u)]] float%u v%u : V%u;\n", i,
                                   rows[i].width, i, i);
    return g_string_append(text, "};\n");
}

static void add_module(Trial *trial, const Module *module)
{
    g_ptr_array_add(trial->work->shaders, (Shader *)module->shader);
    g_ptr_array_add(trial->modules, (Module *)module);
}

static void add_helper(Trial *trial, ShaderStage stage, const char *text, Resource *rows)
{
    Source source = {"helper", text, scratch_list(), CONVENTION_VULKAN};
    compile_add_words(source.arguments, stage == SHADER_VERTEX ? "-T vs_6_0" : "-T gs_6_0");
    Shader shader = {stage, "main", compile_helper(&spirv_target, &source), NULL};
    add_module(trial, module_read(scratch_copy(&shader, sizeof(shader)), shader.code));

    Binding *binding = work_add_binding(trial->work, 'u', 0);
    binding->set = HELPER_SET;
    binding->binding = 0;
    binding->resource = rows;
}

static Resource *create_vertices(const Trial *trial, const Row *rows)
{
    Resource *vertices = resource_create_buffer(NULL, VERTEX_COUNT * ROWS_PER_VERTEX * ROW_BYTES);
    for (uint32_t word = 0; word < vertices->size / sizeof(uint32_t); word++) {
        uint32_t location = word / 4 % ROWS_PER_VERTEX;
        NumberKind kind = location == POSITION_ROW ? NUMBER_FLOAT : rows[location].kinds[word % 4];
        values_write(trial->seed, values_key(VARYING_KEY, word), (Format){kind, 4, 1},
                     vertices->data + word * sizeof(uint32_t));
    }
    return vertices;
}

static Resource *create_target(NumberKind kind, uint32_t channels)
{
    return resource_create_image((Format){kind, 4, channels}, TARGET_EXTENT, TARGET_EXTENT);
}

static void surround_vertex_shader(Trial *trial, const Module *build)
{
    Draw *draw = &trial->work->draw;
    const Row *inputs = rows_of_both(trial->pair, true);
    for (uint32_t i = 0; i < ROWS_PER_VERTEX; i++) {
        NumberKind kind = i == POSITION_ROW ? NUMBER_FLOAT : inputs[i].kinds[0];
        Attribute attribute = {.offset = i * ROW_BYTES, .format = {kind, 4, 4}};
        g_ptr_array_add(draw->attributes, scratch_copy(&attribute, sizeof(attribute)));
    }
    draw->streams[0] = create_vertices(trial, inputs);
    draw->topology = TOPOLOGY_POINT_LIST;
    draw->vertex_count = VERTEX_COUNT;
    draw->colour_targets[0] = create_target(NUMBER_FLOAT, 4);
    add_module(trial, build);

    const Row *outputs = rows_of_both(trial->pair, false);
    GString *text = begin_helper(outputs);
    g_string_append_printf(text,
                           "[maxvertexcount(1)] void main(point Vertex input[1], "
                           "uint id : SV_PrimitiveID, inout PointStream<Vertex> stream) {\n"
                           "uint first = id * %d;\nrows[first + %d] = input[0].position;\n",
                           ROWS_PER_VERTEX, POSITION_ROW);
    for (uint32_t i = 0; i < MAX_LOCATIONS; i++)
        if (outputs[i].width)
            g_string_append_printf(text, "rows[first + %u].%.*s = input[0].v%u;\n", i,
                                   (int)outputs[i].width, "xyzw", i);
    g_string_append(text, "}\n");
    Resource *caught = resource_create_buffer(NULL, draw->streams[0]->size);
    add_helper(trial, SHADER_GEOMETRY, text->str, caught);
    trial_add_output(trial, "vertices (4 words a location, then the position)", caught,
                     4 * ROWS_PER_VERTEX);
}

// Two triangles cover the target, with seeded depths and perspective.
static void surround_pixel_shader(Trial *trial, const Module *build)
{
    const Row *inputs = rows_of_both(trial->pair, true);
    GString *text = begin_helper(inputs);
    g_string_append_printf(text,
                           "Vertex main(uint id : SV_VertexID) {\nVertex output;\n"
                           "uint first = id * %d;\nfloat2 seeded = abs(rows[first + %d].xy);\n"
                           "output.position = float4(id & 1 ? 1 : -1, id & 2 ? 1 : -1, "
                           "seeded.x / 4, 1) * (1 + seeded.y);\n",
                           ROWS_PER_VERTEX, POSITION_ROW);
    for (uint32_t i = 0; i < MAX_LOCATIONS; i++)
        if (inputs[i].width)
            g_string_append_printf(text, "output.v%u = rows[first + %u].%.*s;\n", i, i,
                                   (int)inputs[i].width, "xyzw");
    g_string_append(text, "return output;\n}\n");
    add_helper(trial, SHADER_VERTEX, text->str, create_vertices(trial, inputs));
    add_module(trial, build);

    Draw *draw = &trial->work->draw;
    draw->topology = TOPOLOGY_TRIANGLE_STRIP;
    draw->vertex_count = 4;
    draw->depth_test = COMPARE_ALWAYS;
    draw->depth_target = create_target(NUMBER_DEPTH, 1);
    trial_add_output(trial, "depth", draw->depth_target, 1);
    const Row *outputs = rows_of_both(trial->pair, false);
    for (uint32_t i = 0; i < MAX_COLOUR_TARGETS; i++) {
        if (!outputs[i].width)
            continue;
        uint32_t channels = outputs[i].width == 3 ? 4 : outputs[i].width;
        draw->colour_targets[i] = create_target(outputs[i].kinds[0], channels);
        trial_add_output(trial, scratch_printf("target %u", i), draw->colour_targets[i], channels);
    }
}

void stages_create(Trial *trial, const Module *build)
{
    if (build->shader->stage == SHADER_VERTEX) {
        surround_vertex_shader(trial, build);
    } else if (build->shader->stage == SHADER_PIXEL) {
        surround_pixel_shader(trial, build);
    } else {
        trial->work->counts[0] = trial->work->counts[1] = GROUPS_PER_AXIS;
        add_module(trial, build);
    }
}

// Reads the attributes of an entry point, and checks that its stage has those that it needs.
#include "front/irgen/inline_spirv.h"
#include "front/irgen/stage.h"

enum {
    MAX_GROUP_THREADS = 1024,
    MAX_GROUP_THREADS_MODEL_4 = 768,
    MAX_GROUP_DEPTH = 64,
    MAX_MESH_GROUP_DEPTH = 128,
    MAX_EMITTED_VERTICES = 1024,
    MAX_INSTANCES = 32,
    MAX_TESS_FACTOR = 64,
    MIN_WAVE_SIZE = 4,
    MAX_WAVE_SIZE = 128,
};

typedef struct Reader {
    Generator *gen;
    const AstFunction *function;
    IrEntryPoint *entry;
} Reader;

typedef struct Choice {
    char text[16];
    uint32_t value;
} Choice;

static const Choice domains[] = {
    {"isoline", IR_DOMAIN_ISOLINE}, {"tri", IR_DOMAIN_TRIANGLE}, {"quad", IR_DOMAIN_QUAD}, {"", 0}};

static const Choice partitionings[] = {
    {"integer", IR_PARTITIONING_INTEGER},
    {"pow2", IR_PARTITIONING_POW2},
    {"fractional_odd", IR_PARTITIONING_FRACTIONAL_ODD},
    {"fractional_even", IR_PARTITIONING_FRACTIONAL_EVEN},
    {"", 0},
};

static const Choice hull_topologies[] = {
    {"point", IR_PRIMITIVE_POINT},
    {"line", IR_PRIMITIVE_LINE},
    {"triangle_cw", IR_PRIMITIVE_TRIANGLE_CW},
    {"triangle_ccw", IR_PRIMITIVE_TRIANGLE_CCW},
    {"", 0},
};

static const Choice mesh_topologies[] = {
    {"point", IR_PRIMITIVE_POINT},
    {"line", IR_PRIMITIVE_LINE},
    {"triangle", IR_PRIMITIVE_TRIANGLE},
    {"", 0},
};

static const char *attribute_name(AstAttributeKind kind)
{
    switch (kind) {
#define ATTRIBUTE(id, name, arguments, places)                                                     \
    case AST_ATTRIBUTE_##id:                                                                       \
        return name;
#include "front/ast/attributes.def"
#undef ATTRIBUTE
    default:
        return "";
    }
}

static const AstAttribute *optional(const Reader *r, AstAttributeKind kind)
{
    return ast_find_attribute(r->function->decorations->attributes, kind);
}

static const AstAttribute *required(const Reader *r, AstAttributeKind kind)
{
    const AstAttribute *attribute = optional(r, kind);
    if (!attribute)
        diag_error(r->gen->env, r->function->loc, DIAG_ATTRIBUTE,
                   "the %s shader '%s' needs the attribute '%s'", stage_name(r->entry->stage),
                   atom_text(r->gen->env, r->function->name), attribute_name(kind));
    return attribute;
}

// Gives `least` if the attribute is missing or wrong.
static uint32_t number_in_range(const Reader *r, const AstAttribute *attribute, uint32_t position,
                                uint32_t least, uint32_t most)
{
    int64_t number = attribute ? attribute->arguments[position].integer : least;
    if (number >= least && number <= most)
        return (uint32_t)number;
    diag_error(r->gen->env, attribute->loc, DIAG_ATTRIBUTE,
               "argument %u of '%s' is %lld, but must be between %u and %u", position + 1,
               attribute_name(attribute->kind), (long long)number, least, most);
    return least;
}

static uint32_t required_choice(const Reader *r, AstAttributeKind kind, const Choice *choice)
{
    const AstAttribute *attribute = required(r, kind);
    if (!attribute)
        return 0;
    const char *text = atom_text(r->gen->env, attribute->arguments[0].text);
    while (choice->value && !text_equal_ignoring_case(choice->text, text))
        choice++;
    if (!choice->value)
        diag_error(r->gen->env, attribute->loc, DIAG_ATTRIBUTE, "\"%s\" is not a valid '%s' here",
                   text, attribute_name(kind));
    return choice->value;
}

static void read_wave_size(const Reader *r)
{
    Env *env = r->gen->env;
    const AstAttribute *attribute = optional(r, AST_ATTRIBUTE_WAVE_SIZE);
    if (!attribute)
        return;
    uint32_t sizes[3] = {0};
    for (uint32_t i = 0; i < min_u32(attribute->argument_count, COUNT_OF(sizes)); i++) {
        sizes[i] = number_in_range(r, attribute, i, MIN_WAVE_SIZE, MAX_WAVE_SIZE);
        if (sizes[i] & (sizes[i] - 1))
            diag_error(env, attribute->loc, DIAG_ATTRIBUTE, "a wave size must be a power of two");
    }
    IrWaveSizes range = {sizes[0], sizes[1] ? sizes[1] : sizes[0], sizes[2]};
    if (range.most < range.least ||
        (range.preferred && (range.preferred < range.least || range.preferred > range.most)))
        diag_error(env, attribute->loc, DIAG_ATTRIBUTE,
                   "'WaveSize' takes the least size, the greatest, and then one between them");
    else if (sizes[1] && irgen_model(r->gen) < MODEL(6, 8) &&
             target_has(env->options, TARGET_HAS_DXC_CHECKS))
        diag_error(env, attribute->loc, DIAG_ATTRIBUTE,
                   "a range of wave sizes needs shader model 6.8");
    if (range.most == range.least)
        range.preferred = 0;
    r->entry->wave_sizes = range;
}

static void read_group_size(const Reader *r)
{
    const AstAttribute *test =
        ast_find_attribute(r->function->decorations->attributes, AST_ATTRIBUTE_TEST);
    if (test && test->argument_count)
        r->entry->test_settings = test->arguments[0].text;
    if (test &&
        !ast_find_attribute(r->function->decorations->attributes, AST_ATTRIBUTE_NUM_THREADS)) {
        r->entry->group_size[0] = r->entry->group_size[1] = r->entry->group_size[2] = 1;
        return;
    }
    const AstAttribute *attribute = required(r, AST_ATTRIBUTE_NUM_THREADS);
    bool is_model_4 = irgen_model(r->gen) < MODEL(5, 0);
    uint32_t most = is_model_4 ? MAX_GROUP_THREADS_MODEL_4 : MAX_GROUP_THREADS;
    uint32_t *size = r->entry->group_size;
    size[0] = number_in_range(r, attribute, 0, 1, most);
    size[1] = number_in_range(r, attribute, 1, 1, most);
    uint32_t depth = r->entry->stage == STAGE_COMPUTE ? MAX_GROUP_DEPTH : MAX_MESH_GROUP_DEPTH;
    size[2] = number_in_range(r, attribute, 2, 1, is_model_4 ? 1 : depth);
    if (size[0] * size[1] * size[2] > most)
        diag_error(r->gen->env, attribute->loc, DIAG_ATTRIBUTE,
                   "a group has %u threads, but can have at most %u", size[0] * size[1] * size[2],
                   most);
    read_wave_size(r);
}

// DXC asks this only for Vulkan.
static void check_mesh_parameters(Generator *gen, const AstFunction *function)
{
    bool has[MESH_OUTPUT_COUNT + 1] = {0};
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const AstVariable *parameter = function->parameters[i];
        has[irgen_mesh_output_kind(parameter)] = true;
        if ((parameter->qualifiers & AST_PAYLOAD) && parameter->direction != AST_DIRECTION_IN)
            diag_error(gen->env, parameter->loc, DIAG_ENTRY_POINT,
                       "a mesh shader can only read its payload");
    }
    if (has[MESH_VERTICES] != has[MESH_INDICES])
        diag_error(gen->env, function->loc, DIAG_ENTRY_POINT,
                   "a mesh shader draws nothing without an output of '%s'",
                   has[MESH_VERTICES] ? "indices" : "vertices");
}

static void read_hull(const Reader *r)
{
    IrEntryPoint *entry = r->entry;
    Env *env = r->gen->env;
    entry->domain = required_choice(r, AST_ATTRIBUTE_DOMAIN, domains);
    entry->partitioning = required_choice(r, AST_ATTRIBUTE_PARTITIONING, partitionings);
    entry->output_primitive = required_choice(r, AST_ATTRIBUTE_OUTPUT_TOPOLOGY, hull_topologies);
    entry->output_vertices =
        number_in_range(r, required(r, AST_ATTRIBUTE_OUTPUT_CONTROL_POINTS), 0,
                        r->gen->rules->has_direct3d_signatures ? 0 : 1, MAX_CONTROL_POINTS);
    required(r, AST_ATTRIBUTE_PATCH_CONSTANT_FUNC);

    // On Vulkan the domain alone says what is made, and DXC lets any topology pass.
    bool is_lenient =
        target_has(env->options, TARGET_IS_VULKAN) && irgen_model(r->gen) >= MODEL(6, 0);
    bool makes_lines = entry->output_primitive == IR_PRIMITIVE_LINE;
    if (entry->domain && entry->output_primitive > IR_PRIMITIVE_POINT &&
        makes_lines != (entry->domain == IR_DOMAIN_ISOLINE))
        (is_lenient ? diag_warning : diag_error)(
            env, optional(r, AST_ATTRIBUTE_OUTPUT_TOPOLOGY)->loc, DIAG_ATTRIBUTE,
            "this topology cannot be made from the shader's domain");

    const AstAttribute *factor = optional(r, AST_ATTRIBUTE_MAX_TESS_FACTOR);
    if (factor && factor->arguments[0].real >= 1 && factor->arguments[0].real <= MAX_TESS_FACTOR)
        entry->max_tess_factor = (float)factor->arguments[0].real;
    else if (factor)
        diag_error(env, factor->loc, DIAG_ATTRIBUTE, "'maxtessfactor' must be between 1 and %d",
                   MAX_TESS_FACTOR);
}

static bool describes_tessellator(const Reader *r)
{
    return optional(r, AST_ATTRIBUTE_PARTITIONING) && optional(r, AST_ATTRIBUTE_OUTPUT_TOPOLOGY);
}

// GLSL wants with the domain shader what Direct3D has with the hull shader. The attributes may be
// repeated there; otherwise those of the file's hull shaders count, if they agree.
static void read_tessellator(const Reader *r)
{
    IrEntryPoint *entry = r->entry;
    const AstFunctionVec *functions = &r->gen->unit->functions;
    for (uint32_t i = 0; i < functions->count; i++) {
        const Reader other = {r->gen, functions->items[i], entry};
        if (describes_tessellator(r) ? other.function != r->function
                                     : !describes_tessellator(&other))
            continue;
        IrPartitioning partitioning =
            required_choice(&other, AST_ATTRIBUTE_PARTITIONING, partitionings);
        IrPrimitive topology =
            required_choice(&other, AST_ATTRIBUTE_OUTPUT_TOPOLOGY, hull_topologies);
        if (entry->partitioning &&
            (entry->partitioning != partitioning || entry->output_primitive != topology)) {
            entry->partitioning = IR_PARTITIONING_NONE;
            entry->output_primitive = IR_PRIMITIVE_NONE;
            return;
        }
        entry->partitioning = partitioning;
        entry->output_primitive = topology;
    }
}

void irgen_read_attributes(Generator *gen, const AstFunction *function, IrEntryPoint *entry)
{
    const Reader *r = &(Reader){gen, function, entry};
    const AstAttribute *root_signature = optional(r, AST_ATTRIBUTE_ROOT_SIGNATURE);
    if (root_signature) {
        entry->root_signature = root_signature->arguments[0].text;
        entry->root_signature_loc = root_signature->loc;
    }
    irgen_read_spirv_modes(gen, function->decorations->attributes);
    switch (entry->stage) {
    case STAGE_HULL:
        read_hull(r);
        break;
    case STAGE_DOMAIN:
        entry->domain = required_choice(r, AST_ATTRIBUTE_DOMAIN, domains);
        if (target_has(gen->env->options, TARGET_HAS_TESSELLATOR_IN_DOMAIN))
            read_tessellator(r);
        break;
    case STAGE_GEOMETRY:
        entry->output_vertices = number_in_range(r, required(r, AST_ATTRIBUTE_MAX_VERTEX_COUNT), 0,
                                                 1, MAX_EMITTED_VERTICES);
        entry->declares_instances = optional(r, AST_ATTRIBUTE_INSTANCE) != NULL;
        entry->instance_count =
            number_in_range(r, optional(r, AST_ATTRIBUTE_INSTANCE), 0, 1, MAX_INSTANCES);
        break;
    case STAGE_PIXEL:
        entry->waves_include_helpers =
            optional(r, AST_ATTRIBUTE_WAVE_OPS_INCLUDE_HELPER_LANES) != NULL;
        entry->early_depth_stencil = optional(r, AST_ATTRIBUTE_EARLY_DEPTH_STENCIL) != NULL;
        entry->post_depth_coverage = optional(r, AST_ATTRIBUTE_VK_POST_DEPTH_COVERAGE) != NULL;
        entry->leaves_depth_unchanged = optional(r, AST_ATTRIBUTE_VK_DEPTH_UNCHANGED) != NULL;
        irgen_read_late_tests(gen, function->decorations->attributes);
        break;
    case STAGE_MESH:
        entry->output_primitive =
            required_choice(r, AST_ATTRIBUTE_OUTPUT_TOPOLOGY, mesh_topologies);
        read_group_size(r);
        if (target_has(gen->env->options, TARGET_IS_VULKAN))
            check_mesh_parameters(gen, function);
        break;
    case STAGE_COMPUTE:
    case STAGE_AMPLIFICATION:
        read_group_size(r);
        break;
    default:
        break;
    }
}

// Decides what each parameter of an entry point stands for in its stage, and declares it.
#include "front/irgen/stage.h"
#include "layout/varying.h"

typedef struct Ports {
    Port input;
    Port vertex_input;
    Port output;
} Ports;

static const Ports stage_ports[] = {
    [STAGE_VERTEX] = {PORT_VERTEX_IN, PORT_NONE, PORT_VERTEX_OUT},
    [STAGE_HULL] = {PORT_HULL_IN, PORT_HULL_POINT_IN, PORT_HULL_POINT_OUT},
    [STAGE_DOMAIN] = {PORT_DOMAIN_IN, PORT_DOMAIN_POINT_IN, PORT_DOMAIN_OUT},
    [STAGE_GEOMETRY] = {PORT_GEOMETRY_IN, PORT_GEOMETRY_VERTEX_IN, PORT_NONE},
    [STAGE_PIXEL] = {PORT_PIXEL_IN, PORT_NONE, PORT_PIXEL_OUT},
    [STAGE_COMPUTE] = {PORT_COMPUTE_IN, PORT_NONE, PORT_NONE},
    [STAGE_AMPLIFICATION] = {PORT_COMPUTE_IN, PORT_NONE, PORT_NONE},
    [STAGE_MESH] = {PORT_MESH_IN, PORT_NONE, PORT_NONE},
};

static const Ports patch_ports = {PORT_PATCH_IN, PORT_HULL_POINT_IN, PORT_PATCH_OUT};
static const Ports no_ports = {PORT_NONE, PORT_NONE, PORT_NONE};

typedef struct InputPrimitive {
    uint32_t qualifier;
    IrPrimitive primitive;
    uint32_t vertex_count;
} InputPrimitive;

static const InputPrimitive input_primitives[] = {
    {AST_POINT, IR_PRIMITIVE_POINT, 1},
    {AST_LINE, IR_PRIMITIVE_LINE, 2},
    {AST_TRIANGLE, IR_PRIMITIVE_TRIANGLE, 3},
    {AST_LINE_ADJACENCY, IR_PRIMITIVE_LINE_ADJACENT, 4},
    {AST_TRIANGLE_ADJACENCY, IR_PRIMITIVE_TRIANGLE_ADJACENT, 6},
};

typedef struct Declarer {
    Generator *gen;
    IrEntryPoint *entry;
    Ports ports;
    Signature *signature;
    const Signature *hull; // When declaring a patch function.
    const AstType *output_patch;
} Declarer;

static void refuse(const Declarer *d, const AstVariable *parameter, const char *reason)
{
    diag_error(d->gen->env, parameter->loc, DIAG_ENTRY_POINT, "the parameter '%s' %s",
               atom_text(d->gen->env, parameter->name), reason);
}

static void declare_varyings(const Declarer *d, const AstVariable *variable, Port port,
                             Varying *varying)
{
    if (port == PORT_NONE) {
        diag_error(d->gen->env, variable->loc, DIAG_ENTRY_POINT, "a %s shader cannot have %s",
                   stage_name(d->entry->stage),
                   variable->storage == AST_STORAGE_PARAMETER ? "this output" : "a result");
        return;
    }
    VaryingSource source = {.port = port, .variable = *variable};
    if (port == PORT_HULL_POINT_OUT)
        source.vertex_count = max_u32(d->entry->output_vertices, 1);
    if (variable->storage == AST_STORAGE_PARAMETER && d->gen->uniform_parameters && !d->hull)
        source.objects = &d->gen->uniform_parameters[variable->index].objects;
    varying_declare(d->gen, &source, varying);
}

static Place place_of_varying(const Varying *varying, const AstType *type)
{
    return (Place){.kind = PLACE_VARYING, .type = type->plain, .varying = varying};
}

// For a parameter with an element for each vertex or primitive.
static void declare_arrayed(const Declarer *d, const AstVariable *parameter, Port port,
                            EntryParameter *result)
{
    VaryingSource source = {
        .port = port,
        .vertex_count = parameter->type->count,
        .variable = *parameter,
    };
    source.variable.type = parameter->type->element;
    varying_declare(d->gen, &source, &result->input);
    result->kind = PARAMETER_PLACE;
    result->place = place_of_varying(&result->input, parameter->type);
}

static const InputPrimitive *input_primitive_of(const AstVariable *parameter)
{
    for (size_t i = 0; i < COUNT_OF(input_primitives); i++) {
        if (parameter->qualifiers & input_primitives[i].qualifier)
            return &input_primitives[i];
    }
    return NULL;
}

static void declare_vertices(const Declarer *d, const AstVariable *parameter, IrPrimitive primitive,
                             EntryParameter *result)
{
    IrEntryPoint *entry = d->entry;
    uint32_t count = parameter->type->count;
    bool is_idle_inout = parameter->direction == AST_DIRECTION_INOUT && !parameter->is_written &&
                         entry->stage == STAGE_GEOMETRY && !d->gen->rules->has_direct3d_signatures;
    if (parameter->direction != AST_DIRECTION_IN && !is_idle_inout) {
        refuse(d, parameter, "can only be an input");
    } else if (count == 0 || count > MAX_CONTROL_POINTS) {
        refuse(d, parameter, "must have between 1 and 32 control points");
    } else if (entry->input_primitive &&
               (entry->input_primitive != primitive || entry->input_vertices != count)) {
        refuse(d, parameter, "does not have the same primitive as the earlier input");
    } else {
        entry->input_primitive = primitive;
        entry->input_vertices = count;
        declare_arrayed(d, parameter, d->ports.vertex_input, result);
    }
}

static void declare_primitive(const Declarer *d, const AstVariable *parameter,
                              EntryParameter *result)
{
    const InputPrimitive *primitive = input_primitive_of(parameter);
    const AstType *type = parameter->type;
    bool is_patch = ast_type_is_object(type, AST_OBJECT_INPUT_PATCH);
    if (d->entry->stage != STAGE_GEOMETRY)
        refuse(d, parameter, "is a primitive, which only a geometry shader takes");
    else if (primitive && ((!is_patch && type->kind != AST_TYPE_ARRAY) ||
                           type->count != primitive->vertex_count))
        refuse(d, parameter, "must be an array with an element for each vertex of its primitive");
    else if (is_patch && irgen_model(d->gen) < MODEL(5, 0))
        refuse(d, parameter, "is a patch, which needs shader model 5.0");
    else if (is_patch || primitive)
        declare_vertices(d, parameter, is_patch ? IR_PRIMITIVE_PATCH : primitive->primitive,
                         result);
    else
        refuse(d, parameter, "cannot be an output patch");
}

// The outputs of the hull shader that have this type, or NULL.
static const Varying *control_point_outputs(const Signature *hull, const AstType *type)
{
    const AstFunction *function = hull->function;
    const AstType *result = hull->passed_on ? hull->passed_on->type->element : function->result;
    if (result->plain == type->plain)
        return &hull->result;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const AstVariable *parameter = function->parameters[i];
        if (parameter->direction != AST_DIRECTION_IN && parameter->type->plain == type->plain)
            return &hull->parameters[i].output;
    }
    return NULL;
}

static void declare_output_patch(const Declarer *d, const AstVariable *parameter,
                                 EntryParameter *result)
{
    const Varying *outputs = control_point_outputs(d->hull, parameter->type->element);
    if (!outputs || parameter->type->count != d->entry->output_vertices) {
        refuse(d, parameter, "must have the type and number of the hull shader's control points");
        return;
    }
    result->kind = PARAMETER_PLACE;
    result->place = place_of_varying(outputs, parameter->type);
}

static void declare_patch(Declarer *d, const AstVariable *parameter, EntryParameter *result)
{
    Stage stage = d->entry->stage;
    bool is_input = ast_type_is_object(parameter->type, AST_OBJECT_INPUT_PATCH);
    const AstType **earlier = is_input ? &d->signature->input_patch : &d->output_patch;
    bool fits_stage = is_input ? stage == STAGE_HULL : d->hull != NULL;
    fits_stage |= stage == STAGE_DOMAIN && !(is_input && d->gen->rules->has_direct3d_signatures);
    if (!fits_stage)
        refuse(d, parameter, "is a kind of patch that this function cannot take");
    else if (*earlier)
        refuse(d, parameter, "is a second patch of its kind");
    else if (d->hull && !is_input)
        declare_output_patch(d, parameter, result);
    else if (d->hull && d->hull->input_patch && d->hull->input_patch != parameter->type)
        refuse(d, parameter, "must have the same type as the hull shader's input patch");
    else
        declare_vertices(d, parameter, IR_PRIMITIVE_PATCH, result);
    *earlier = parameter->type;
}

static void declare_indices(const Declarer *d, const AstVariable *parameter, EntryParameter *result)
{
    const AstType *element = parameter->type->element;
    uint32_t corners = d->entry->output_primitive - IR_PRIMITIVE_NONE;
    if (element->kind > AST_TYPE_VECTOR || !ast_scalar_is_integer(element->scalar) ||
        (corners && element->columns != corners)) {
        refuse(d, parameter, "must hold one integer for each corner of a primitive");
        return;
    }
    IrRef ref = varying_declare_implicit(d->gen, IR_SPACE_OUTPUT, IR_SV_PRIMITIVE_INDICES, 0,
                                         irgen_type(d->gen, parameter->type));
    IrGlobal *global = ir_global(d->gen->module, ref);
    global->name = parameter->name;
    global->varying.is_arrayed = true;
    global->varying.is_per_primitive = true;
    result->kind = PARAMETER_PLACE;
    result->place = place_of_pointer(ref, parameter->type);
}

static void declare_mesh_output(const Declarer *d, const AstVariable *parameter,
                                EntryParameter *result)
{
    MeshOutput kind = irgen_mesh_output_kind(parameter);
    Place *place = &d->gen->stage->mesh_outputs[kind];
    const AstType *type = parameter->type;
    uint32_t *count =
        kind == MESH_VERTICES ? &d->entry->output_vertices : &d->entry->output_primitives;
    if (d->entry->stage != STAGE_MESH) {
        refuse(d, parameter, "is an output that only a mesh shader has");
    } else if (type->kind != AST_TYPE_ARRAY || type->count == AST_UNSIZED ||
               parameter->direction == AST_DIRECTION_IN) {
        refuse(d, parameter, "must be an 'out' array with a size");
    } else if (place->type) {
        refuse(d, parameter, "is a second output of its kind");
    } else if (*count && *count != type->count) {
        refuse(d, parameter, "must have one element for each primitive");
    } else {
        *count = type->count;
        if (kind == MESH_INDICES)
            declare_indices(d, parameter, result);
        else
            declare_arrayed(d, parameter,
                            kind == MESH_VERTICES ? PORT_MESH_VERTEX_OUT : PORT_MESH_PRIMITIVE_OUT,
                            result);
        *place = result->place;
    }
}

static void declare_payload(const Declarer *d, const AstVariable *parameter, IrSpace space,
                            EntryParameter *result)
{
    IrRef payload = irgen_payload(d->gen, space, parameter->type, parameter->name, parameter->loc);
    VEC_PUSH(d->gen->env->arena, &d->entry->payloads, payload);
    if (space == IR_SPACE_INCOMING_RAY_PAYLOAD)
        irgen_require_payload_attribute(d->gen, parameter->type, parameter->loc);
    result->kind = PARAMETER_PLACE;
    result->place = place_of_pointer(payload, parameter->type);
}

// What the parameter at a position of a ray tracing shader is, or IR_SPACE_NONE.
static IrSpace ray_parameter_space(Stage stage, uint32_t position)
{
    bool is_hit = stage == STAGE_ANY_HIT || stage == STAGE_CLOSEST_HIT;
    if (position == 0 && stage == STAGE_CALLABLE)
        return IR_SPACE_INCOMING_CALLABLE_DATA;
    if (position == 0 && (is_hit || stage == STAGE_MISS))
        return IR_SPACE_INCOMING_RAY_PAYLOAD;
    return position == 1 && is_hit ? IR_SPACE_HIT_ATTRIBUTE : IR_SPACE_NONE;
}

static void declare_ray_parameter(const Declarer *d, const AstVariable *parameter,
                                  EntryParameter *result)
{
    IrSpace space = ray_parameter_space(d->entry->stage, parameter->index);
    if (space == IR_SPACE_NONE)
        refuse(d, parameter, "is one more than this kind of ray tracing shader takes");
    else if (space == IR_SPACE_HIT_ATTRIBUTE && parameter->direction != AST_DIRECTION_IN)
        refuse(d, parameter, "holds the hit's attributes, so it must be 'in'");
    else if (space != IR_SPACE_HIT_ATTRIBUTE && parameter->direction != AST_DIRECTION_INOUT)
        refuse(d, parameter, "is the payload, so it must be 'inout'");
    else if (parameter->type->kind != AST_TYPE_STRUCT && d->gen->module->meaning.is_checked_as_dxil)
        refuse(d, parameter, "must be a struct");
    else
        declare_payload(d, parameter, space, result);
}

static void declare_plain(const Declarer *d, const AstVariable *parameter, EntryParameter *result)
{
    if (d->entry->stage == STAGE_GEOMETRY && parameter->type->kind == AST_TYPE_STRUCT &&
        irgen_makes_signatures(d->gen)) {
        refuse(d, parameter, "is a struct, so it must be the vertices of a primitive");
        return;
    }
    if (parameter->direction != AST_DIRECTION_OUT)
        declare_varyings(d, parameter, d->ports.input, &result->input);
    if (parameter->direction == AST_DIRECTION_IN)
        return;
    if (d->ports.output == PORT_HULL_POINT_OUT && d->gen->rules->has_direct3d_signatures)
        refuse(d, parameter, "cannot be an output: a hull shader returns its control point");
    else
        declare_varyings(d, parameter, d->ports.output, &result->output);
}

static void declare_parameter(Declarer *d, const AstVariable *parameter, EntryParameter *result)
{
    Stage stage = d->entry->stage;
    bool is_patch = irgen_is_patch(parameter->type);
    if (stage >= STAGE_RAY_GENERATION) {
        declare_ray_parameter(d, parameter, result);
    } else if (irgen_is_uniform_parameter(d->gen, parameter)) {
        result->kind = PARAMETER_UNIFORM;
        if (d->hull)
            refuse(d, parameter, "of a patch constant function cannot be uniform");
    } else if (input_primitive_of(parameter) || (is_patch && stage == STAGE_GEOMETRY)) {
        declare_primitive(d, parameter, result);
    } else if (is_patch) {
        declare_patch(d, parameter, result);
    } else if (stage == STAGE_GEOMETRY && irgen_stream_of(parameter->type)) {
        result->kind = PARAMETER_STREAM;
        result->stream = irgen_declare_stream(d->gen, parameter);
        if (parameter->direction != AST_DIRECTION_INOUT)
            refuse(d, parameter, "is a stream, so it must be 'inout'");
    } else if (irgen_mesh_output_kind(parameter) != MESH_OUTPUT_COUNT) {
        declare_mesh_output(d, parameter, result);
    } else if (stage == STAGE_MESH && (parameter->qualifiers & AST_PAYLOAD)) {
        if (d->entry->payloads.count > 0)
            refuse(d, parameter, "is a second payload");
        declare_payload(d, parameter, IR_SPACE_TASK_PAYLOAD, result);
    } else {
        declare_plain(d, parameter, result);
    }
}

// The result comes before the other outputs.
static void declare_function(Declarer *d, const AstFunction *function)
{
    Signature *signature = d->signature;
    signature->function = function;
    signature->parameters =
        ARENA_ARRAY(d->gen->env->arena, EntryParameter, function->parameter_count);
    if (function->result->kind != AST_TYPE_VOID) {
        AstVariable result = {
            .name = function->name,
            .loc = function->loc,
            .qualifiers = function->qualifiers,
            .type = function->result,
            .decorations = function->decorations,
        };
        declare_varyings(d, &result, d->ports.output, &signature->result);
    }
    for (uint32_t i = 0; i < function->parameter_count; i++)
        declare_parameter(d, function->parameters[i], &signature->parameters[i]);
}

// With fxc a hull shader that returns nothing passes its control points on.
static void declare_pass_through(const Declarer *d, const AstFunction *function)
{
    Signature *signature = d->signature;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (function->parameters[i]->type == signature->input_patch)
            signature->passed_on = function->parameters[i];
    }
    if (!signature->passed_on || signature->input_patch->count != d->entry->output_vertices) {
        diag_error(d->gen->env, function->loc, DIAG_ENTRY_POINT,
                   "a hull shader that returns nothing needs an input patch of %u control points",
                   d->entry->output_vertices);
        return;
    }
    AstVariable point = *signature->passed_on;
    point.type = point.type->element;
    declare_varyings(d, &point, d->ports.output, &signature->result);
}

static uint32_t count_factors(const Generator *gen, const IrRefVec *varyings, IrSystemValue value)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < varyings->count; i++) {
        const IrGlobal *global = ir_global(gen->module, varyings->items[i]);
        if (global->varying.system_value == value)
            count += varying_shape(gen->module, global).count;
    }
    return count;
}

// DXC's SPIR-V takes any number of factors, and Vulkan shaders rely on that.
static void check_tessellation_factors(Generator *gen, const AstFunction *function,
                                       const IrRefVec *varyings)
{
    IrDomain domain = gen->stage->entry->domain;
    uint32_t inside = domain - IR_DOMAIN_ISOLINE;
    uint32_t edges = inside + 2;
    if (domain != IR_DOMAIN_NONE && gen->rules->has_direct3d_signatures &&
        (count_factors(gen, varyings, IR_SV_TESS_FACTOR) != edges ||
         count_factors(gen, varyings, IR_SV_INSIDE_TESS_FACTOR) != inside))
        diag_error(gen->env, function->loc, DIAG_SEMANTIC,
                   "this domain needs %u of SV_TessFactor and %u of SV_InsideTessFactor", edges,
                   inside);
}

void irgen_declare_signature(Generator *gen, const AstFunction *function, Signature *signature)
{
    IrEntryPoint *entry = gen->stage->entry;
    Declarer d = {
        .gen = gen,
        .entry = entry,
        .ports = entry->stage < COUNT_OF(stage_ports) ? stage_ports[entry->stage] : no_ports,
        .signature = signature,
    };
    uint32_t errors_before = diag_error_count(gen->env);
    declare_function(&d, function);
    if (entry->stage == STAGE_HULL && function->result->kind == AST_TYPE_VOID &&
        entry->output_vertices > 0 && gen->rules->has_direct3d_signatures &&
        diag_error_count(gen->env) == errors_before)
        declare_pass_through(&d, function);
    if (entry->stage == STAGE_HULL)
        signature->control_point =
            varying_declare_implicit(gen, IR_SPACE_INPUT, IR_SV_CONTROL_POINT_ID, 0, IR_U32);
    if (diag_error_count(gen->env) > errors_before)
        return;
    if (gen->module->meaning.is_checked_as_dxil && entry->stage >= STAGE_RAY_GENERATION &&
        ray_parameter_space(entry->stage, function->parameter_count) != IR_SPACE_NONE)
        diag_error(gen->env, function->loc, DIAG_ENTRY_POINT, "a %s shader needs %s as a parameter",
                   stage_name(entry->stage),
                   function->parameter_count ? "the hit's attributes" : "its payload");
    if (entry->stage == STAGE_DOMAIN && irgen_makes_signatures(gen))
        check_tessellation_factors(gen, function, &entry->inputs);
    if (entry->stage == STAGE_GEOMETRY && !entry->input_primitive)
        diag_error(gen->env, function->loc, DIAG_ENTRY_POINT,
                   "a geometry shader needs a primitive as its input");
}

void irgen_declare_patch_signature(Generator *gen, const AstFunction *function,
                                   const Signature *hull, Signature *signature)
{
    Declarer d = {
        .gen = gen,
        .entry = gen->stage->entry,
        .ports = patch_ports,
        .signature = signature,
        .hull = hull,
    };
    gen->stage->first_own_leaf = gen->stage->input_leaves.count;
    gen->stage->first_own_input = d.entry->inputs.count;
    uint32_t errors_before = diag_error_count(gen->env);
    declare_function(&d, function);
    if (diag_error_count(gen->env) == errors_before)
        check_tessellation_factors(gen, function, &d.entry->outputs);
}

// Turns the stage's layout, inputs, outputs and payloads into the IR's entry point.
//
// Structs and blocks are taken apart into one global for each member. GLSL may read its outputs and
// write them piecemeal, so where no other invocation sees them the code works on private copies.
#include <string.h>

#include "front/glslgen/expand.h"
#include "front/glslgen/glslgen.h"
#include "front/irgen/inline_spirv.h"
#include "layout/varying.h"

enum {
    LOCATION_BYTES = 16,
};

typedef struct Declarer {
    Generator *gen;
    IrEntryPoint *entry;
    const Variable *root;
    uint32_t location;
    uint32_t free_locations[2]; // The first after all that are taken, of inputs and of outputs.
} Declarer;

static bool can(const Generator *gen, TargetTrait trait)
{
    return target_has(gen->env->options, trait);
}

static void need(const Generator *gen, TargetTrait trait, SourceLoc loc, const char *what)
{
    if (!can(gen, trait))
        diag_error(gen->env, loc, DIAG_UNSUPPORTED, "the target %s cannot express %s",
                   gen->env->options->target.name, what);
}

bool glsl_need_vulkan(const Generator *gen, SourceLoc loc, const char *what)
{
    need(gen, TARGET_HAS_INLINE_SPIRV, loc, what);
    return can(gen, TARGET_HAS_INLINE_SPIRV);
}

static uint32_t interpolation_of(uint64_t words)
{
    if (words & WORD(FLAT))
        return IR_INTERPOLATE_FLAT;
    return (words & WORD(NOPERSPECTIVE) ? IR_INTERPOLATE_NO_PERSPECTIVE : 0) |
           (words & WORD(CENTROID) ? IR_INTERPOLATE_CENTROID : 0) |
           (words & WORD(SAMPLE) ? IR_INTERPOLATE_SAMPLE : 0);
}

static void describe_builtin(const Declarer *d, const Variable *variable, IrGlobal *global)
{
    const Qualifiers *qualifiers = variable->qualifiers;
    IrSystemValue value = variable->builtin->value;
    if (has_layout(qualifiers, SLOT_DEPTH)) {
        value = qualifiers->values[SLOT_DEPTH];
        d->entry->leaves_depth_unchanged =
            strcmp(glsl_layout_text(qualifiers, SLOT_DEPTH), "depth_unchanged") == 0;
    }
    d->entry->counts_rows_from_top |= has_layout(qualifiers, SLOT_ORIGIN);
    // A value that HLSL has no semantic for keeps its own name, for messages.
    const char *semantic = value == IR_SV_POINT_SIZE ? "PSIZE" : ir_system_value_semantic(value);
    global->varying.system_value = value;
    // Direct3D tells the two kinds apart by their indices.
    if (value == IR_SV_BARYCENTRICS)
        global->varying.semantic_index = variable->builtin->source == FROM_ADJUSTED;
    global->varying.semantic = *semantic ? atom_from_text(d->gen->env, semantic) : global->name;
}

// Where a target links by semantic, location N is TEXCOORD N.
static void describe_located(Declarer *d, const Variable *variable, const AstType *type,
                             IrGlobal *global)
{
    const Qualifiers *qualifiers = variable->qualifiers;
    IrVarying *varying = &global->varying;
    bool is_target = d->entry->stage == STAGE_PIXEL && global->space == IR_SPACE_OUTPUT;
    varying->system_value = is_target ? IR_SV_TARGET : IR_SV_NONE;
    varying->semantic = atom_from_text(d->gen->env, is_target ? "SV_Target" : "TEXCOORD");
    varying->semantic_index = d->location + qualifiers->values[SLOT_INDEX];
    varying->index_is_spelled = true;
    varying->location = (IrOptional){true, d->location};
    varying->is_linked_by_name =
        !has_layout(d->root->qualifiers, SLOT_LOCATION) && !has_layout(qualifiers, SLOT_LOCATION);
    varying->component = qualifiers->values[SLOT_COMPONENT];
    varying->blend_index =
        (IrOptional){has_layout(qualifiers, SLOT_INDEX), qualifiers->values[SLOT_INDEX]};
    if (varying->component)
        need(d->gen, TARGET_HAS_COMPONENTS, global->loc, "'component'");

    const AstType *element = ast_type_innermost(type);
    uint32_t bytes = element->columns * ast_scalars[element->scalar].bits / 8u;
    d->location += type->leaf_count / element->columns *
                   (round_up_u32(bytes, LOCATION_BYTES) / LOCATION_BYTES);
    uint32_t *free = &d->free_locations[global->space == IR_SPACE_OUTPUT];
    *free = max_u32(*free, d->location);
}

// Those of a block hold for each of its members.
static void add_decorations(const Declarer *d, const Variable *variable, IrGlobal *global)
{
    Generator *gen = d->gen;
    const IrSpirvForm **list = &global->spirv_decorations;
    *list = irgen_spirv_decorations(gen, variable->ast.decorations->attributes);
    for (const IrSpirvForm *form =
             irgen_spirv_decorations(gen, d->root->ast.decorations->attributes);
         form; form = form->next)
        ir_spirv_append(gen->module, list, form);
    if (has_word(variable, WORD(VOLATILE)) && !gen->module->meaning.has_formal_memory_model)
        ir_spirv_append(gen->module, list, &(IrSpirvForm){.code = DECORATION_VOLATILE});
    global->varying.raw_builtin = irgen_decoration_number(gen, *list, DECORATION_BUILTIN);
}

static IrRef declare_leaf(Declarer *d, const Variable *variable, const AstType *type,
                          uint64_t words)
{
    Generator *gen = d->gen;
    bool is_output = words & WORD(OUT);
    IrGlobal global = {
        .name = variable->ast.name,
        .loc = variable->ast.loc,
        .type = irgen_type(gen, type),
        .space = is_output ? IR_SPACE_OUTPUT : IR_SPACE_INPUT,
        .row_major = true,
        .is_precise =
            is_output && ((variable->ast.qualifiers | d->root->ast.qualifiers) & AST_PRECISE),
        .varying = {.interpolation = interpolation_of(words),
                    .stream = d->root->qualifiers->values[SLOT_STREAM],
                    .is_invariant = (words & WORD(INVARIANT)) != 0,
                    .is_arrayed = d->root->is_arrayed,
                    .is_per_patch = (words & WORD(PATCH)) != 0,
                    .is_per_primitive = (words & WORD(PER_PRIMITIVE)) != 0},
    };
    if (d->root->is_arrayed)
        global.type = ir_array_type(gen->module, global.type, d->root->ast.type->count);
    add_decorations(d, variable, &global);
    if (global.varying.raw_builtin.is_given)
        global.varying.system_value = IR_SV_RAW;
    else if (variable->builtin)
        describe_builtin(d, variable, &global);
    else
        describe_located(d, variable, type, &global);
    if (d->entry->stage == STAGE_GEOMETRY && is_output &&
        glsl_check_stream(gen->env, global.loc, global.varying.stream))
        d->entry->stream_mask |= 1u << global.varying.stream;

    IrRefVec *list = is_output ? &d->entry->outputs : &d->entry->inputs;
    if (list->count == MAX_VARYINGS || type->leaf_count > MAX_VARYINGS * AST_MAX_DIMENSION)
        diag_limit(gen->env, global.loc, "an entry point has more than %d inputs or outputs",
                   MAX_VARYINGS);
    IrRef ref = ir_add_global(gen->module, &global);
    VEC_PUSH(gen->env->arena, list, ref);
    return ref;
}

static void declare_tree(Declarer *d, const Variable *variable, const AstType *type, uint64_t words,
                         Varying *varying)
{
    if (variable->builtin && !variable->is_used)
        return;
    if (variable->qualifiers->words & INTERPOLATION_WORDS)
        words &= ~INTERPOLATION_WORDS;
    words |= variable->qualifiers->words;
    if (!ast_type_innermost(type)->record) {
        varying->global = declare_leaf(d, variable, type, words);
        return;
    }
    uint32_t count =
        type->record ? type->record->fields.count : min_u32(type->count, MAX_VARYINGS + 1);
    varying->parts = ARENA_ARRAY(d->gen->env->arena, Varying, count);
    for (uint32_t i = 0; i < count; i++) {
        const Variable *part =
            type->record ? glsl_variable_of(type->record->fields.items[i]) : variable;
        if (type->record && has_layout(part->qualifiers, SLOT_LOCATION))
            d->location = part->qualifiers->values[SLOT_LOCATION];
        declare_tree(d, part, type->record ? part->ast.type : type->element, words,
                     &varying->parts[i]);
    }
}

static IrSpace space_of_copy(uint64_t words)
{
    static const uint8_t spaces[] = {
        IR_SPACE_RAY_PAYLOAD,   IR_SPACE_INCOMING_RAY_PAYLOAD,   IR_SPACE_HIT_ATTRIBUTE,
        IR_SPACE_CALLABLE_DATA, IR_SPACE_INCOMING_CALLABLE_DATA, IR_SPACE_TASK_PAYLOAD};
    for (uint32_t i = 0; i < COUNT_OF(spaces); i++) {
        if (words & WORD(RAY_PAYLOAD) << i)
            return spaces[i];
    }
    return IR_SPACE_PRIVATE;
}

static void declare_variable(Declarer *d, Variable *variable)
{
    Generator *gen = d->gen;
    const Qualifiers *qualifiers = variable->qualifiers;
    const AstType *type = variable->ast.type;
    bool is_output = has_word(variable, WORD(OUT));
    if (variable->builtin &&
        (variable->builtin->source == FROM_READ || variable->builtin->source == FROM_LANES))
        return;
    if (!has_word(variable, PAYLOAD_WORDS)) {
        d->root = variable;
        d->location = has_layout(qualifiers, SLOT_LOCATION) ? qualifiers->values[SLOT_LOCATION]
                                                            : d->free_locations[is_output];
        declare_tree(d, variable, variable->is_arrayed ? type->element : type, 0,
                     &variable->varying);
        if (!is_output || !variable->is_used || is_one_of(glsl_shader_of(gen), TESC | MESH))
            return;
    }
    IrGlobal global = {.name = variable->ast.name,
                       .loc = variable->ast.loc,
                       .type = irgen_type(gen, type),
                       .space = space_of_copy(qualifiers->words),
                       .row_major = true};
    variable->global = ir_add_global(gen->module, &global);
    if (glsl_is_received(gen->stage->entry->stage, variable) ||
        has_word(variable, WORD(RAY_PAYLOAD_IN) | WORD(CALLABLE_DATA_IN)))
        VEC_PUSH(gen->env->arena, &d->entry->payloads, variable->global);
}

static uint32_t required(const Generator *gen, const Qualifiers *layout, LayoutSlot slot,
                         const char *what)
{
    if (!has_layout(layout, slot))
        diag_error(gen->env, gen->stage->entry->loc, DIAG_ENTRY_POINT, "the shader must declare %s",
                   what);
    return layout->values[slot];
}

static void describe_tessellator(const Generator *gen, const Qualifiers *input, IrEntryPoint *entry)
{
    entry->domain = required(gen, input, SLOT_DOMAIN, "'triangles', 'quads' or 'isolines'");
    entry->partitioning =
        has_layout(input, SLOT_SPACING) ? input->values[SLOT_SPACING] : IR_PARTITIONING_INTEGER;
    // The IR's domain is Vulkan's. Source that is not for Vulkan means its mirror image.
    bool is_clockwise = input->values[SLOT_WINDING] == IR_PRIMITIVE_TRIANGLE_CW;
    entry->output_primitive = is_clockwise == can(gen, TARGET_IS_VULKAN)
                                  ? IR_PRIMITIVE_TRIANGLE_CW
                                  : IR_PRIMITIVE_TRIANGLE_CCW;
    if (has_layout(input, SLOT_POINT_MODE))
        entry->output_primitive = IR_PRIMITIVE_POINT;
}

static void describe_primitives(const Generator *gen, const GlslShader *shader, IrEntryPoint *entry)
{
    const Qualifiers *input = &shader->stage_input;
    const Qualifiers *output = &shader->stage_output;
    if (is_one_of(shader, TESC | TESE))
        need(gen, TARGET_HAS_JOINED_HULL, entry->loc, "GLSL's tessellation stages");
    if (is_one_of(shader, TESC | TESE | GEOM))
        entry->input_vertices = glsl_input_vertices(shader);
    if (is_one_of(shader, TESC | GEOM | MESH))
        entry->output_vertices =
            required(gen, output, SLOT_VERTICES, "its number of output vertices");
    if (is_one_of(shader, GEOM | MESH))
        entry->output_primitive = required(gen, output, SLOT_PRIMITIVE, "its output primitive");
    if (shader->stage == STAGE_MESH)
        entry->output_primitives = required(gen, output, SLOT_PRIMITIVES, "'max_primitives'");
    if (shader->stage == STAGE_GEOMETRY) {
        entry->input_primitive = required(gen, input, SLOT_PRIMITIVE, "its input primitive");
        entry->instance_count = max_u32(input->values[SLOT_INVOCATIONS], 1);
        entry->stream_mask = 1;
    }
    if (shader->stage == STAGE_DOMAIN)
        describe_tessellator(gen, input, entry);
}

// Where the shader runs for each sample, gl_FragCoord is the sample's.
static void place_position(Generator *gen, const IrEntryPoint *entry)
{
    if (!varying_runs_per_sample(gen->module, entry))
        return;
    for (uint32_t i = 0; i < entry->inputs.count; i++) {
        IrVarying *varying = &ir_global(gen->module, entry->inputs.items[i])->varying;
        if (varying->system_value == IR_SV_POSITION)
            varying->interpolation |= IR_INTERPOLATE_SAMPLE;
    }
}

// DXIL has a bounded depth only beside a position that lies inside the primitive. The bound is a
// hint, so it can go.
static void drop_depth_bound(Generator *gen, const IrEntryPoint *entry)
{
    bool has_position = false;
    for (uint32_t i = 0; i < entry->inputs.count; i++)
        has_position |=
            ir_global(gen->module, entry->inputs.items[i])->varying.system_value == IR_SV_POSITION;
    for (uint32_t i = 0; has_position && i < entry->outputs.count; i++) {
        IrVarying *varying = &ir_global(gen->module, entry->outputs.items[i])->varying;
        if (varying->system_value == IR_SV_DEPTH_GREATER_EQUAL ||
            varying->system_value == IR_SV_DEPTH_LESS_EQUAL) {
            varying->system_value = IR_SV_DEPTH;
            varying->semantic = atom_from_text(gen->env, ir_system_value_semantic(IR_SV_DEPTH));
        }
    }
}

// Other targets form quads by the size of the group alone.
static void describe_quads(const Generator *gen, const Qualifiers *input, IrEntryPoint *entry)
{
    const uint32_t *size = entry->group_size;
    entry->quads = input->values[SLOT_QUADS];
    bool is_even = size[0] % 2 == 0 && size[1] % 2 == 0;
    bool is_specialized = entry->group_size_constants[0] || entry->group_size_constants[1] ||
                          entry->group_size_constants[2];
    bool fits = entry->quads == QUADS_SQUARE ? is_even : size[0] * size[1] * size[2] % 4 == 0;
    if (!fits && !is_specialized)
        diag_error(gen->env, input->loc, DIAG_ENTRY_POINT, "'%s' needs a local size %s",
                   glsl_layout_text(input, SLOT_QUADS),
                   entry->quads == QUADS_SQUARE ? "that is even in x and y" : "of a multiple of 4");
    if (entry->quads == QUADS_LINEAR && size[1] * size[2] != 1)
        glsl_need_vulkan(gen, input->loc, "linear quads in a group of several rows");
    if (strstr(glsl_layout_text(input, SLOT_QUADS), "NV"))
        ir_spirv_need_extension(gen->module,
                                atom_from_text(gen->env, "SPV_NV_compute_shader_derivatives"));
}

static void describe_meaning(const GlslShader *shader, IrMeaning *meaning)
{
    meaning->has_formal_memory_model |= shader->has_formal_memory_model;
    meaning->is_coherent_across_queues = shader->is_coherent_across_queues;
    meaning->asks_for_helpers = shader->demotes;
    meaning->promises |= shader->demotes ? IR_PROMISE_HELPERS : 0;
}

// 0 for what has a location, 1 for what needs one, 2 for built-ins.
static uint32_t rank_of(const Variable *variable)
{
    return variable->builtin ? 2 : !has_layout(variable->qualifiers, SLOT_LOCATION);
}

static void declare_interface(Generator *gen)
{
    const GlslShader *shader = glsl_shader_of(gen);
    IrEntryPoint *entry = gen->stage->entry;
    const Qualifiers *input = &shader->stage_input;
    gen->module->source_label = shader->label;
    describe_meaning(shader, &gen->module->meaning);
    glsl_complete_resources(gen);
    describe_primitives(gen, shader, entry);
    entry->spirv_modes = irgen_spirv_decorations(gen, shader->modes);
    entry->early_depth_stencil = has_layout(input, SLOT_EARLY_TESTS);
    entry->post_depth_coverage = has_layout(input, SLOT_POST_DEPTH);
    entry->needs_full_quads = has_layout(input, SLOT_FULL_QUADS);
    for (uint32_t i = 0; is_one_of(shader, GROUPS) && i < GROUP_DIMENSIONS; i++) {
        entry->group_size[i] = max_u32(input->values[SLOT_SIZE_X + i], 1);
        if (shader->group_size_constants[i])
            entry->group_size_constants[i] =
                gen->uniforms[shader->group_size_constants[i]->ast.index].objects.global;
    }
    if (has_layout(input, SLOT_QUADS))
        describe_quads(gen, input, entry);
    Declarer d = {.gen = gen, .entry = entry};
    for (uint32_t rank = 0; rank <= 2; rank++) {
        for (uint32_t i = 0; i < shader->interface.count; i++) {
            if (rank_of(shader->interface.items[i]) == rank)
                declare_variable(&d, shader->interface.items[i]);
        }
    }
    if (shader->has_feedback)
        glsl_capture_outputs(gen);
    place_position(gen, entry);
    if (target_has(gen->env->options, TARGET_HAS_DXC_CHECKS) &&
        !varying_runs_per_sample(gen->module, entry))
        drop_depth_bound(gen, entry);
}

static IrRef adjusted_value(Emitter *e, const Variable *variable)
{
    IrBuilder *b = e->b;
    IrRef value = ir_load(b, variable->varying.global);
    // OpenGL's gl_InstanceID leaves out the base instance, which Vulkan's index includes.
    if (variable->builtin->value == IR_SV_INSTANCE_ID && can(e->gen, TARGET_IS_VULKAN))
        return ir_binary(b, OP_SUB, value,
                         IR_EMIT(b, OP_SYSTEM_VALUE, IR_I32, ir_literal(IR_SV_START_INSTANCE)));
    if (variable->builtin->value != IR_SV_POSITION ||
        !has_layout(variable->qualifiers, SLOT_INTEGER_CENTER))
        return value;
    return ir_merge_components(b, value, ir_binary_const(b, OP_SUB, value, 0.5),
                               (1u << PIXEL_COORDINATES) - 1);
}

static IrRef read_system_value(Emitter *e, const Variable *variable)
{
    IrType type = irgen_type(e->gen, variable->ast.type);
    IrType stored = ir_is_matrix(type) ? ir_matrix_type(IR_F32, 4, 3) : type;
    IrRef value = IR_EMIT(e->b, OP_SYSTEM_VALUE, stored, ir_literal(variable->builtin->value));
    return stored == type ? value : ir_transpose(e->b, value);
}

static void interface_place(Emitter *e, const AstVariable *source, Place *place)
{
    const Variable *variable = glsl_variable_of(source);
    VariableSource from = variable->builtin ? variable->builtin->source : FROM_VARYING;
    if (from == FROM_READ)
        *place = place_of_value(read_system_value(e, variable), source->type);
    else if (from == FROM_LANES)
        *place =
            place_of_value(glsl_fit_ballot(e->b, glsl_lane_mask(e->b, variable->builtin->value),
                                           irgen_type(e->gen, source->type)),
                           source->type);
    else if (from == FROM_SPIRV && has_word(variable, WORD(VOLATILE)))
        *place = place_of_value(glsl_load_volatile(e->b, variable->varying.global), source->type);
    else if (from == FROM_ADJUSTED)
        *place = place_of_value(adjusted_value(e, variable), source->type);
    else if (variable->global || variable->varying.global)
        *place = place_of_pointer(variable->global ? variable->global : variable->varying.global,
                                  source->type);
    else
        *place = (Place){.kind = PLACE_VARYING,
                         .index = variable->is_arrayed ? IR_NONE : ir_literal(0),
                         .type = source->type->plain,
                         .varying = &variable->varying};
    place->is_precise = (source->qualifiers & AST_PRECISE) != 0;
}

void glsl_store_outputs(Emitter *e, uint32_t stream)
{
    const GlslShader *shader = glsl_shader_of(e->gen);
    for (uint32_t i = 0; i < shader->interface.count; i++) {
        const Variable *output = shader->interface.items[i];
        if (output->global && output->ast.is_written && has_word(output, WORD(OUT)) &&
            output->qualifiers->values[SLOT_STREAM] == stream)
            varying_store(e, &output->varying, output->ast.type, IR_NONE,
                          ir_load(e->b, output->global));
    }
}

// Many shaders leave a colour's alpha unwritten, and drivers tend to make it zero.
static void start_outputs(Emitter *e)
{
    const GlslShader *shader = glsl_shader_of(e->gen);
    for (uint32_t i = 0; shader->stage == STAGE_PIXEL && i < shader->interface.count; i++) {
        const Variable *output = shader->interface.items[i];
        if (output->global && !output->builtin)
            ir_store(e->b, output->global,
                     ir_const_zero(e->gen->module, irgen_type(e->gen, output->ast.type)));
    }
}

static void finish_outputs(Emitter *e)
{
    if (e->gen->stage->entry->stage != STAGE_GEOMETRY)
        glsl_store_outputs(e, 0);
}

const LanguageHooks glsl_hooks = {
    .declare_interface = declare_interface,
    .interface_place = interface_place,
    .start_outputs = start_outputs,
    .finish_outputs = finish_outputs,
    .emit_builtin = glsl_emit_builtin,
};

// Links two stages by semantic, on every target.
//
// Afterwards both list the same varyings in the same order, with the same types and interpolation.
// So whatever rule a target has for locations or registers gives both sides the same.
#include "api/program/link.h"

#include "api/program/program.h"

enum {
    MAX_LINKED_VECTORS = 4096 // Far more than any device has.
};

// It links by semantic itself, and its pixel shaders cannot declare a position.
static bool is_for_direct3d9(const Env *env)
{
    return target_has(env->options, TARGET_IS_DIRECT3D) &&
           !target_has(env->options, TARGET_IS_CONTAINER);
}

static bool takes_part(const Linker *linker, const IrEntryPoint *entry, const IrGlobal *global)
{
    if (global->varying.stream)
        return false;
    if (linker->has_signatures)
        return varying_is_in_signature(entry, global);
    return varying_needs_location(entry, global) || ir_is_distance(global->varying.system_value);
}

// The other inputs are made by the pipeline itself if no stage writes them.
static bool needs_source(const Linker *linker, const IrGlobal *input)
{
    IrSystemValue meaning = varying_meaning(linker->reader, input);
    return meaning == IR_SV_NONE || ir_is_distance(meaning) ||
           (input->varying.is_arrayed && linker->reader->stage != STAGE_PIXEL);
}

static Atom upper_case(Env *env, Atom semantic)
{
    char *text = arena_format(env->arena, "%s", atom_text(env, semantic));
    for (char *at = text; *at; at++)
        *at = to_upper(*at);
    return atom_from_text(env, text);
}

// A system value may be spelled in several ways, so it can be found by what it is.
static uint32_t *vector_slot(Linker *linker, const IrVarying *varying, bool by_value,
                             uint32_t vector)
{
    const uint32_t key[] = {
        by_value, by_value ? varying->system_value : upper_case(linker->env, varying->semantic),
        varying->semantic_index + vector, varying->is_per_patch, varying->component};
    return word_map_slot(linker->env->arena, &linker->vectors, key, COUNT_OF(key));
}

LinkedOutput *link_find_source(Linker *linker, const IrGlobal *input, uint32_t vector)
{
    uint32_t place = *vector_slot(linker, &input->varying, false, vector);
    if (!place && input->varying.system_value)
        place = *vector_slot(linker, &input->varying, true, vector);
    return place ? &linker->outputs.items[place - 1] : NULL;
}

static uint32_t count_vectors(const IrModule *module, const IrRefVec *globals)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < globals->count; i++)
        count += varying_shape(module, ir_global(module, globals->items[i])).count;
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

// On Vulkan a few values are built-in only beside the rasteriser, and plain varyings before it.
static void demote_builtins(Linker *linker, IrGlobal *output)
{
    for (uint32_t i = 0; i < linker->reader->inputs.count; i++) {
        const IrGlobal *input = ir_global(linker->to, linker->reader->inputs.items[i]);
        if (input->varying.system_value == output->varying.system_value &&
            varying_needs_location(linker->reader, input)) {
            output->varying.system_value = IR_SV_NONE;
            return;
        }
    }
}

static void list_outputs(Linker *linker)
{
    for (uint32_t i = 0; i < linker->writer->outputs.count; i++) {
        IrRef ref = linker->writer->outputs.items[i];
        IrGlobal *output = ir_global(linker->from, ref);
        if (!linker->has_signatures && !takes_part(linker, linker->writer, output))
            demote_builtins(linker, output);
        if (!takes_part(linker, linker->writer, output))
            continue;
        VEC_PUSH(linker->env->arena, &linker->outputs, (LinkedOutput){ref, output, IR_NONE});
        for (uint32_t k = 0; k < varying_shape(linker->from, output).count; k++) {
            uint32_t *slot = vector_slot(linker, &output->varying, false, k);
            // For Vulkan, an array may run over a later semantic, which then wins.
            *slot = *slot && k ? *slot : linker->outputs.count;
            if (output->varying.system_value)
                *vector_slot(linker, &output->varying, true, k) = linker->outputs.count;
        }
    }
}

// GLSL's inputs without a location take that of the output with their name.
static void match_names(Linker *linker)
{
    bool *is_taken = ARENA_ARRAY(linker->env->arena, bool, linker->outputs.count);
    for (uint32_t i = 0; i < linker->reader->inputs.count; i++) {
        IrGlobal *input = ir_global(linker->to, linker->reader->inputs.items[i]);
        if (!input->varying.is_linked_by_name)
            continue;
        uint32_t k = 0;
        while (k < linker->outputs.count &&
               (is_taken[k] || linker->outputs.items[k].global->name != input->name))
            k++;
        if (k == linker->outputs.count) {
            input->varying.semantic = atom_from_text(linker->env, "");
            continue;
        }
        is_taken[k] = true;
        input->varying.semantic_index = linker->outputs.items[k].global->varying.semantic_index;
    }
}

// Modules number their arrays differently.
static IrType import_type(Linker *linker, IrType type)
{
    if (!ir_is_compound(type))
        return type;
    return ir_array_type(linker->to, import_type(linker, ir_part_type(linker->from, type, 0)),
                         ir_part_count(linker->from, type));
}

static bool is_twin(Linker *linker, const IrGlobal *output, const IrGlobal *input)
{
    IrType type = varying_type(linker->to, input);
    return import_type(linker, varying_type(linker->from, output)) == type &&
           output->varying.semantic_index == input->varying.semantic_index &&
           (output->row_major == input->row_major ||
            !ir_is_matrix(ir_innermost_element(linker->to, type)));
}

static void report_output(const Linker *linker, const IrGlobal *output)
{
    diag_note(linker->env, output->loc, "the %s shader writes it here",
              stage_name(linker->writer->stage));
}

// As 'uv' (TEXCOORD1), or for GLSL 'uv' (location 1).
static const char *describe(const Linker *linker, const IrGlobal *input, uint32_t vector)
{
    Env *env = linker->env;
    const char *name = atom_text(env, input->name);
    uint32_t index = input->varying.semantic_index + vector;
    if (input->varying.is_linked_by_name)
        return arena_format(env->arena, "'%s'", name);
    bool has_location = linker->to->meaning.links_by_name && !input->varying.system_value;
    return arena_format(env->arena, "'%s' (%s%u)", name,
                        has_location ? "location " : atom_text(env, input->varying.semantic),
                        index);
}

static const char *kind_of_number(IrType scalar)
{
    return ir_is_float(scalar) ? "floats" : ir_is_bool(scalar) ? "booleans" : "integers";
}

static void add_twin(Linker *linker, LinkedOutput *output, bool is_arrayed, uint32_t vertices)
{
    IrGlobal twin = *output->global;
    twin.space = IR_SPACE_INPUT;
    twin.is_precise = false;
    twin.varying.is_arrayed = is_arrayed;
    twin.type = import_type(linker, varying_type(linker->from, output->global));
    if (is_arrayed)
        twin.type = ir_array_type(linker->to, twin.type, vertices);
    output->twin = ir_add_global(linker->to, &twin);
}

void link_require_twin(Linker *linker, LinkedOutput *output, const IrGlobal *input)
{
    IrType written = varying_shape(linker->from, output->global).scalar;
    IrType read = varying_shape(linker->to, input).scalar;
    if (needs_source(linker, input) &&
        (ir_is_float(written) != ir_is_float(read) || ir_is_bool(written) != ir_is_bool(read))) {
        diag_error(linker->env, input->loc, DIAG_LINK, "the input %s has %s, but its source has %s",
                   describe(linker, input, 0), kind_of_number(read), kind_of_number(written));
        report_output(linker, output->global);
    }
    if (!output->twin) {
        bool is_arrayed = input->varying.is_arrayed;
        add_twin(linker, output, is_arrayed,
                 is_arrayed ? ir_part_count(linker->to, input->type) : 0);
        IrGlobal *twin = ir_global(linker->to, output->twin);
        twin->loc = input->loc;
        twin->varying.interpolation = input->varying.interpolation;
    }
    const IrGlobal *twin = ir_global(linker->to, output->twin);
    if (linker->reader->stage == STAGE_PIXEL && ir_is_float(read) &&
        twin->varying.interpolation != input->varying.interpolation) {
        diag_error(linker->env, input->loc, DIAG_LINK,
                   "the input %s is interpolated otherwise than another part of the same output",
                   describe(linker, input, 0));
        report_output(linker, output->global);
    }
}

static const bool *find_used(const IrEntryPoint *entry)
{
    const IrModule *module = entry->function->module;
    bool *is_used = ARENA_ARRAY(module->env->arena, bool, module->globals.count);
    ir_mark_used_globals(entry, is_used);
    return is_used;
}

// Returns the inputs that stay as they are, behind the twins.
static IrRefVec pair_inputs(Linker *linker)
{
    Arena *arena = linker->env->arena;
    const bool *is_used = find_used(linker->reader);
    IrRefVec others = {0};
    for (uint32_t i = 0; i < linker->reader->inputs.count; i++) {
        IrRef ref = linker->reader->inputs.items[i];
        const IrGlobal *input = ir_global(linker->to, ref);
        LinkedOutput *output = link_find_source(linker, input, 0);
        if (!takes_part(linker, linker->reader, input) || (!output && !needs_source(linker, input)))
            VEC_PUSH(arena, &others, ref);
        else if (output && !output->twin && is_twin(linker, output->global, input))
            output->twin = ref;
        else if (is_used[ir_ref_index(ref)])
            VEC_PUSH(arena, &linker->adapted, ref);
        else if (output && varying_asks_for_samples(linker->reader, input))
            link_require_twin(linker, output, input);
    }
    return others;
}

static void report_missing(Linker *linker, const IrGlobal *input)
{
    Env *env = linker->env;
    VaryingShape shape = varying_shape(linker->to, input);
    const char *writer = stage_name(linker->writer->stage);
    for (uint32_t vector = 0; vector < shape.count; vector++) {
        const LinkedOutput *output = link_find_source(linker, input, vector);
        uint32_t width = output ? varying_shape(linker->from, output->global).width : 0;
        if (width >= shape.width)
            continue;
        if (output) {
            diag_error(env, input->loc, DIAG_LINK,
                       "the input %s has %u components, but the %s shader writes only %u",
                       describe(linker, input, vector), shape.width, writer, width);
            report_output(linker, output->global);
        } else {
            diag_error(env, input->loc, DIAG_LINK, "the %s shader does not write the input %s",
                       writer, describe(linker, input, vector));
            diag_note(env, linker->writer->loc, "the %s shader is here", writer);
        }
        return;
    }
}

static void adapt_inputs(Linker *linker)
{
    if (!linker->adapted.count)
        return;
    link_adapt_inputs(linker, linker->reader->function);
    if (linker->reader->patch_function)
        link_adapt_inputs(linker, linker->reader->patch_function);
    const bool *is_used = find_used(linker->reader);
    for (uint32_t i = 0; i < linker->adapted.count; i++) {
        if (is_used[ir_ref_index(linker->adapted.items[i])])
            report_missing(linker, ir_global(linker->to, linker->adapted.items[i]));
    }
}

// A hull shader may read its own outputs.
static void mark_loaded(const IrFunction *fn, bool *is_loaded)
{
    for (IrRef ref = IR_FUNCTION_REGION; fn && ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op == OP_LOAD && ir_space_of(ir_type_of(fn, inst->args[0])) == IR_SPACE_OUTPUT)
            is_loaded[ir_ref_index(ir_root_global(fn, inst->args[0]))] = true;
    }
}

// Direct3D 9 applies fog after the pixel shader.
static bool has_fixed_reader(const Linker *linker, const IrGlobal *output)
{
    return varying_meaning(linker->writer, output) != IR_SV_NONE ||
           (linker->from->profile.model < MODEL(4, 0) &&
            text_equal_ignoring_case(atom_text(linker->env, output->varying.semantic), "FOG"));
}

static bool bounds_depth(const Linker *linker)
{
    for (uint32_t i = 0; i < linker->reader->outputs.count; i++) {
        IrSystemValue value =
            ir_global(linker->to, linker->reader->outputs.items[i])->varying.system_value;
        if (value == IR_SV_DEPTH_GREATER_EQUAL || value == IR_SV_DEPTH_LESS_EQUAL)
            return true;
    }
    return false;
}

// An input that is never read holds the place of an output that stays for another reason.
static void pad_inputs(Linker *linker, LinkedOutput *output)
{
    const IrVarying *varying = &output->global->varying;
    add_twin(linker, output, linker->reader->stage != STAGE_PIXEL && !varying->is_per_patch,
             linker->reader->input_vertices);
    IrVarying *twin = &ir_global(linker->to, output->twin)->varying;
    twin->interpolation &= ~(uint32_t)IR_INTERPOLATE_SAMPLE;
    // Beside such a depth, Direct3D takes no other position.
    if (varying->system_value == IR_SV_POSITION && bounds_depth(linker))
        twin->interpolation = IR_INTERPOLATE_NO_PERSPECTIVE | IR_INTERPOLATE_CENTROID;
}

// Forgets all that moves a varying and that the two sides may not have in common.
static void make_alike(Linker *linker, LinkedOutput *output)
{
    IrGlobal *sides[] = {output->global, ir_global(linker->to, output->twin)};
    sides[0]->varying.interpolation = sides[1]->varying.interpolation;
    sides[1]->varying.is_invariant = sides[0]->varying.is_invariant;
    if (!linker->from->meaning.links_by_name || !linker->to->meaning.links_by_name)
        sides[0]->varying.location = (IrOptional){0};
    sides[1]->varying.location = sides[0]->varying.location;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        sides[i]->declaration = NULL;
        sides[i]->varying.opens_struct = false;
        sides[i]->varying.first_of_field = IR_NONE;
    }
}

// Returns the twins that stay, and marks the outputs that do not.
static IrRefVec choose_survivors(Linker *linker, bool *is_dropped)
{
    Arena *arena = linker->env->arena;
    const bool *is_used = find_used(linker->reader);
    bool *is_loaded = ARENA_ARRAY(arena, bool, linker->from->globals.count);
    mark_loaded(linker->writer->function, is_loaded);
    mark_loaded(linker->writer->patch_function, is_loaded);
    IrRefVec twins = {0};
    for (uint32_t i = 0; i < linker->outputs.count; i++) {
        LinkedOutput *output = &linker->outputs.items[i];
        bool is_read =
            output->twin &&
            (is_used[ir_ref_index(output->twin)] ||
             varying_asks_for_samples(linker->reader, ir_global(linker->to, output->twin)));
        if (!is_read && !is_loaded[ir_ref_index(output->ref)] &&
            !has_fixed_reader(linker, output->global)) {
            is_dropped[ir_ref_index(output->ref)] = true;
            continue;
        }
        if (!output->twin && !is_for_direct3d9(linker->env))
            pad_inputs(linker, output);
        if (output->twin) {
            make_alike(linker, output);
            VEC_PUSH(arena, &twins, output->twin);
        }
    }
    return twins;
}

static void drop_outputs(Linker *linker, const bool *is_dropped)
{
    IrRefVec *outputs = &linker->writer->outputs;
    uint32_t count = 0;
    for (uint32_t i = 0; i < outputs->count; i++) {
        if (!is_dropped[ir_ref_index(outputs->items[i])])
            outputs->items[count++] = outputs->items[i];
    }
    if (count == outputs->count)
        return;
    outputs->count = count;
    link_drop_outputs(linker->writer->function, is_dropped);
    if (linker->writer->patch_function)
        link_drop_outputs(linker->writer->patch_function, is_dropped);
}

static void link_tessellation(Linker *linker)
{
    IrEntryPoint *hull = linker->writer;
    IrEntryPoint *domain = linker->reader;
    if (linker->from->meaning.domain_describes_tessellator)
        return;
    if (hull->domain != domain->domain ||
        (domain->input_vertices && domain->input_vertices != hull->output_vertices)) {
        diag_error(linker->env, domain->loc, DIAG_LINK, "the hull shader has another %s",
                   hull->domain != domain->domain ? "domain" : "number of control points");
        diag_note(linker->env, hull->loc, "the hull shader is here");
    }
    domain->input_vertices = hull->output_vertices;
    if (target_has(linker->env->options, TARGET_HAS_TESSELLATOR_IN_DOMAIN)) {
        domain->partitioning = hull->partitioning;
        domain->output_primitive = hull->output_primitive;
    }
}

void program_link(IrModule *writer, IrModule *reader)
{
    Env *env = writer->env;
    Linker linker = {
        .env = env,
        .writer = writer->entry_points.items[0],
        .reader = reader->entry_points.items[0],
        .from = writer,
        .to = reader,
        .has_signatures = !target_has(env->options, TARGET_HAS_LOCATIONS) && !is_for_direct3d9(env),
    };
    if (count_vectors(writer, &linker.writer->outputs) > MAX_LINKED_VECTORS ||
        count_vectors(reader, &linker.reader->inputs) > MAX_LINKED_VECTORS)
        diag_limit(env, linker.reader->loc, "more than %d vectors pass between two stages",
                   MAX_LINKED_VECTORS);
    if (linker.writer->stage == STAGE_HULL)
        link_tessellation(&linker);
    list_outputs(&linker);
    match_names(&linker);
    IrRefVec others = pair_inputs(&linker);
    adapt_inputs(&linker);
    if (diag_error_count(env))
        return;
    bool *is_dropped = ARENA_ARRAY(env->arena, bool, writer->globals.count);
    linker.reader->inputs = choose_survivors(&linker, is_dropped);
    VEC_APPEND(env->arena, &linker.reader->inputs, &others);
    drop_outputs(&linker, is_dropped);
}

// Packs inputs and outputs into registers as fxc does.
//
// Elements are placed in order of declaration, so a stage that declares a prefix of another's
// outputs agrees with it. Each goes as far left as it can, into registers of its kind.
#include "layout/signature.h"

#include "layout/dxil_packing.h"
#include "layout/varying.h"

enum {
    COMPONENTS = 4,
    MAX_REGISTERS = 32,
    MODEL_4_VERTEX_REGISTERS = 16,
    RENDER_TARGETS = 8,
};

static const uint8_t system_names[IR_SV_COUNT] = {
    [IR_SV_POSITION] = SYSTEM_NAME_POSITION,
    [IR_SV_CLIP_DISTANCE] = SYSTEM_NAME_CLIP_DISTANCE,
    [IR_SV_CULL_DISTANCE] = SYSTEM_NAME_CULL_DISTANCE,
    [IR_SV_LAYER] = SYSTEM_NAME_LAYER,
    [IR_SV_VIEWPORT] = SYSTEM_NAME_VIEWPORT,
    [IR_SV_VERTEX_ID] = SYSTEM_NAME_VERTEX_ID,
    [IR_SV_PRIMITIVE_ID] = SYSTEM_NAME_PRIMITIVE_ID,
    [IR_SV_INSTANCE_ID] = SYSTEM_NAME_INSTANCE_ID,
    [IR_SV_IS_FRONT_FACE] = SYSTEM_NAME_IS_FRONT_FACE,
    [IR_SV_SAMPLE_INDEX] = SYSTEM_NAME_SAMPLE_INDEX,
    [IR_SV_TESS_FACTOR] = SYSTEM_NAME_QUAD_EDGE,
    [IR_SV_INSIDE_TESS_FACTOR] = SYSTEM_NAME_QUAD_INSIDE,
    [IR_SV_BARYCENTRICS] = SYSTEM_NAME_BARYCENTRICS,
    [IR_SV_SHADING_RATE] = SYSTEM_NAME_SHADING_RATE,
    [IR_SV_CULL_PRIMITIVE] = SYSTEM_NAME_CULL_PRIMITIVE,
    [IR_SV_TARGET] = SYSTEM_NAME_TARGET,
    [IR_SV_DEPTH] = SYSTEM_NAME_DEPTH,
    [IR_SV_COVERAGE] = SYSTEM_NAME_COVERAGE,
    [IR_SV_DEPTH_GREATER_EQUAL] = SYSTEM_NAME_DEPTH_GREATER_EQUAL,
    [IR_SV_DEPTH_LESS_EQUAL] = SYSTEM_NAME_DEPTH_LESS_EQUAL,
    [IR_SV_STENCIL_REF] = SYSTEM_NAME_STENCIL_REF,
    [IR_SV_INNER_COVERAGE] = SYSTEM_NAME_INNER_COVERAGE,
};

// Only elements of one kind share a register. The low bits of a kind are its interpolation.
enum {
    KIND_DISTANCE = 1 << 8,
    KIND_INTEGER = 1 << 9, // That has a modifier as if it could be interpolated.
};

// What a register holds decides what may join it.
typedef enum Origin {
    ORIGIN_USER,
    ORIGIN_FACTOR,
    ORIGIN_SYSTEM,
    ORIGIN_GENERATED,
} Origin;

typedef struct Register {
    uint32_t mask;
    uint32_t kind;
    uint32_t origins; // A bit for each Origin.
} Register;

typedef struct RegisterFile {
    Register registers[MAX_REGISTERS];
    uint32_t count;
} RegisterFile;

// The room that one input or output needs: the same components of consecutive registers.
typedef struct Block {
    uint32_t width;
    uint32_t count;
    uint32_t kind;
    Origin origin;
} Block;

typedef struct Spot {
    uint32_t register_index;
    uint32_t component;
} Spot;

typedef struct Packer {
    const IrModule *module;
    const IrEntryPoint *entry;
    Signature *signature;
    uint32_t limit;
    bool shares_registers;
    bool has_opened_struct; // Since the last element, so that the next starts a register.
    RegisterFile streams[SIGNATURE_STREAMS];
} Packer;

bool signature_has_name(IrSystemValue value)
{
    return system_names[value] != 0;
}

uint32_t signature_system_name(const SignatureElement *element, IrDomain domain)
{
    uint32_t name = system_names[element->system_value];
    if (name == SYSTEM_NAME_QUAD_EDGE && domain == IR_DOMAIN_ISOLINE)
        return element->semantic_index == 0 ? SYSTEM_NAME_LINE_DENSITY : SYSTEM_NAME_LINE_DETAIL;
    if (name == SYSTEM_NAME_QUAD_EDGE && domain == IR_DOMAIN_TRIANGLE)
        return SYSTEM_NAME_TRIANGLE_EDGE;
    if (name == SYSTEM_NAME_QUAD_INSIDE && domain == IR_DOMAIN_TRIANGLE)
        return SYSTEM_NAME_TRIANGLE_INSIDE;
    return name;
}

bool signature_is_generated(const IrEntryPoint *entry, const SignatureElement *element)
{
    IrSystemValue value = element->system_value;
    return value == IR_SV_IS_FRONT_FACE || value == IR_SV_SAMPLE_INDEX ||
           (value == IR_SV_PRIMITIVE_ID && entry->stage == STAGE_GEOMETRY);
}

static uint32_t interpolation_of(const IrGlobal *global, IrSystemValue meaning, IrType scalar)
{
    uint32_t flags = global->varying.interpolation;
    if (!ir_is_float(scalar) || (flags & IR_INTERPOLATE_FLAT))
        return IR_INTERPOLATE_FLAT;
    if (flags & IR_INTERPOLATE_SAMPLE)
        flags &= ~(uint32_t)IR_INTERPOLATE_CENTROID;
    return meaning == IR_SV_POSITION ? flags | IR_INTERPOLATE_NO_PERSPECTIVE : flags;
}

// Modifiers count as they are written, even where they change nothing. `_centroid` does not count.
static uint32_t kind_of(const IrGlobal *global, const SignatureElement *element)
{
    if (global->varying.is_per_patch)
        return 0;
    uint32_t kind = global->varying.interpolation;
    if (global->declaration && global->declaration->is_centroid_by_name)
        kind &= ~(uint32_t)IR_INTERPOLATE_CENTROID;
    if (!ir_is_float(element->scalar))
        kind = kind & ~(uint32_t)IR_INTERPOLATE_FLAT ? kind | KIND_INTEGER : IR_INTERPOLATE_FLAT;
    return kind | (ir_is_distance(element->system_value) ? KIND_DISTANCE : 0);
}

static Origin origin_of(const Packer *packer, const IrGlobal *global,
                        const SignatureElement *element)
{
    const char *semantic = atom_text(packer->module->env, global->varying.semantic);
    if (signature_is_generated(packer->entry, element))
        return text_equal_ignoring_case(semantic, "VFACE") ? ORIGIN_SYSTEM : ORIGIN_GENERATED;
    switch (element->system_value) {
    case IR_SV_TESS_FACTOR:
    case IR_SV_INSIDE_TESS_FACTOR:
        return ORIGIN_FACTOR;
    case IR_SV_LAYER:
    case IR_SV_VIEWPORT:
    case IR_SV_PRIMITIVE_ID:
        return ORIGIN_SYSTEM;
    default:
        // Later stages only pass SV_InstanceID on, but it is packed as a value of the system.
        return text_equal_ignoring_case(semantic, ir_system_value_semantic(IR_SV_INSTANCE_ID))
                   ? ORIGIN_SYSTEM
                   : ORIGIN_USER;
    }
}

static bool admits(const Register *candidate, const Block *block, uint32_t mask)
{
    static const uint32_t unwelcome[] = {
        [ORIGIN_USER] = 1 << ORIGIN_SYSTEM | 1 << ORIGIN_GENERATED,
        [ORIGIN_FACTOR] = 1 << ORIGIN_FACTOR,
        [ORIGIN_SYSTEM] = 0,
        [ORIGIN_GENERATED] = 1 << ORIGIN_USER | 1 << ORIGIN_SYSTEM,
    };
    return candidate->kind == block->kind && !(candidate->mask & mask) &&
           !(candidate->origins & unwelcome[block->origin]);
}

// Looks among the registers that are in use, and otherwise gives the first that is not.
static Spot find_room(const RegisterFile *file, const Block *block)
{
    for (uint32_t component = 1; component + block->width <= COMPONENTS; component++) {
        uint32_t mask = ((1u << block->width) - 1) << component;
        uint32_t run = 0;
        for (uint32_t i = 0; i < file->count; i++) {
            run = admits(&file->registers[i], block, mask) ? run + 1 : 0;
            if (run == block->count)
                return (Spot){i + 1 - run, component};
        }
    }
    return (Spot){file->count, 0};
}

static void take_room(RegisterFile *file, const Block *block, Spot spot)
{
    for (uint32_t i = 0; i < block->count; i++) {
        Register *taken = &file->registers[spot.register_index + i];
        taken->mask |= ((1u << block->width) - 1) << spot.component;
        taken->kind = block->kind;
        taken->origins |= 1u << block->origin;
    }
    file->count = max_u32(file->count, spot.register_index + block->count);
}

bool signature_has_own_register(const IrEntryPoint *entry, const IrGlobal *global,
                                IrSystemValue meaning)
{
    return system_names[meaning] > SYSTEM_NAME_TARGET ||
           (meaning == IR_SV_PRIMITIVE_ID && entry->stage == STAGE_GEOMETRY &&
            global->space == IR_SPACE_INPUT);
}

// Finds the place of a global's first element. Returns false after reporting that there is none.
static bool place(Packer *packer, const IrGlobal *global, VaryingShape shape,
                  SignatureElement *first)
{
    RegisterFile *file = &packer->streams[first->stream];
    Block block = {shape.width, shape.count, kind_of(global, first),
                   origin_of(packer, global, first)};
    bool is_array = ir_is_compound(varying_type(packer->module, global));
    uint32_t limit = packer->limit;
    Spot spot = {file->count, 0};
    if (first->system_value == IR_SV_TARGET) {
        limit = RENDER_TARGETS;
        spot.register_index = first->semantic_index;
    } else if (packer->shares_registers && !is_array && !packer->has_opened_struct) {
        spot = find_room(file, &block);
    }
    if ((uint64_t)spot.register_index + shape.count > limit) {
        Env *env = packer->module->env;
        uint32_t fitting = limit - min_u32(spot.register_index, limit);
        diag_error(env, global->loc, DIAG_TARGET_LIMIT,
                   "'%s%u' does not fit: this profile has %u such registers",
                   atom_text(env, first->semantic), first->semantic_index + fitting, limit);
        return false;
    }
    take_room(file, &block, spot);
    first->register_index = spot.register_index;
    first->first_component = spot.component;
    first->mask <<= spot.component;
    packer->signature->register_count = max_u32(packer->signature->register_count, file->count);
    return true;
}

static SourceLoc struct_semantic_of(const IrModule *module, const SignatureElement *element)
{
    const IrMember *declaration = ir_global(module, element->global)->declaration;
    return declaration ? declaration->struct_semantic : LOC_NONE;
}

// For an element that is about to be added.
static uint32_t find_leader(const IrModule *module, const Signature *signature,
                            const SignatureElement *element)
{
    SourceLoc semantic = struct_semantic_of(module, element);
    for (uint32_t i = 0; semantic != LOC_NONE && i < signature->elements.count; i++) {
        const SignatureElement *other = &signature->elements.items[i];
        if (other->register_index == element->register_index && other->stream == element->stream &&
            other->semantic == element->semantic && struct_semantic_of(module, other) == semantic)
            return signature->elements.count - i;
    }
    return 0;
}

SignatureMasks signature_joined_masks(const Signature *signature, const SignatureElement *leader)
{
    SignatureMasks masks = {0};
    const SignatureElement *end = signature->elements.items + signature->elements.count;
    for (const SignatureElement *element = leader; element < end; element++) {
        if (element - element->leader_distance == leader) {
            masks.taken |= element->mask;
            masks.used |= element->used_mask & element->mask;
        }
    }
    return masks;
}

bool signature_begin_element(const IrModule *module, const IrEntryPoint *entry, IrRef ref,
                             SignatureElement *element)
{
    const IrGlobal *global = ir_global(module, ref);
    IrSystemValue meaning = varying_meaning(entry, global);
    VaryingShape shape = varying_shape(module, global);
    if (ir_bit_size(shape.scalar) > 32 || shape.width > COMPONENTS) {
        diag_error(module->env, global->loc, DIAG_SEMANTIC,
                   "'%s' must have at most four components of 32 bits in Direct3D bytecode",
                   atom_text(module->env, global->varying.semantic));
        return false;
    }
    *element = (SignatureElement){
        .global = ref,
        .semantic = global->varying.semantic,
        .semantic_index = global->varying.semantic_index,
        .system_value = meaning,
        .scalar = shape.scalar,
        .has_ten_bits = varying_has_ten_bits(module, global),
        .interpolation = interpolation_of(global, meaning, shape.scalar),
        .stream = global->varying.stream % SIGNATURE_STREAMS,
        .register_index = SIGNATURE_NO_REGISTER,
        .mask = (1u << shape.width) - 1,
    };
    return true;
}

void signature_add_elements(const IrModule *module, Signatures *signatures, Signature *signature,
                            SignatureElement element, uint32_t count)
{
    Env *env = module->env;
    map_put(env->arena, &signatures->first_elements, element.global, signature->elements.count + 1);
    for (; element.part < count; element.part++) {
        if (!target_has(env->options, TARGET_HAS_DXC_REGISTERS))
            element.leader_distance = find_leader(module, signature, &element);
        VEC_PUSH(env->arena, &signature->elements, element);
        element.semantic_index++;
        element.register_index += element.register_index != SIGNATURE_NO_REGISTER;
    }
}

static void add_global(Packer *packer, Signatures *signatures, IrRef ref)
{
    const IrGlobal *global = ir_global(packer->module, ref);
    VaryingShape shape = varying_shape(packer->module, global);
    SignatureElement element;
    if (!signature_begin_element(packer->module, packer->entry, ref, &element))
        return;
    if (signature_has_own_register(packer->entry, global, element.system_value))
        shape.count = 1;
    else if (!place(packer, global, shape, &element))
        return;
    signature_add_elements(packer->module, signatures, packer->signature, element, shape.count);
}

static uint32_t streams_with(const IrFunction *fn, IrOp op)
{
    uint32_t streams = 0;
    for (IrRef ref = 1; ref < ir_inst_count(fn); ref++) {
        if (ir_inst(fn, ref)->op == op)
            streams |= 1u << ir_ref_index(ir_inst(fn, ref)->args[0]);
    }
    return streams;
}

static void pack(const IrModule *module, const IrEntryPoint *entry, Signatures *signatures,
                 Signature *signature, const IrRefVec *globals)
{
    if (target_has(module->env->options, TARGET_HAS_DXC_REGISTERS)) {
        signature_pack_as_dxc(module, entry, signatures, signature);
        return;
    }
    bool is_input = globals == &entry->inputs;
    bool is_narrow = module->profile.model == MODEL(4, 0) &&
                     (entry->stage == STAGE_VERTEX || (entry->stage == STAGE_GEOMETRY && is_input));
    Packer packer = {
        .module = module,
        .entry = entry,
        .signature = signature,
        .limit = is_narrow ? MODEL_4_VERTEX_REGISTERS : MAX_REGISTERS,
        .shares_registers = !(is_input && entry->stage == STAGE_VERTEX),
    };
    // A stream that never gets a vertex has no outputs.
    uint32_t streams = entry->stage == STAGE_GEOMETRY && !is_input
                           ? streams_with(entry->function, OP_EMIT_VERTEX)
                           : UINT32_MAX;
    for (uint32_t i = 0; i < globals->count; i++) {
        const IrGlobal *global = ir_global(module, globals->items[i]);
        // Even a struct that begins with a system value of the domain starts a patch's register.
        if (signature == &signatures->patch_constants ? !global->varying.is_arrayed
                                                      : !global->varying.is_per_patch)
            packer.has_opened_struct |= global->varying.opens_struct;
        if (global->varying.is_per_patch == (signature == &signatures->patch_constants) &&
            (streams >> global->varying.stream & 1) && varying_is_in_signature(entry, global)) {
            add_global(&packer, signatures, globals->items[i]);
            packer.has_opened_struct = false;
        }
    }
}

static bool has_minimum_precision(const IrModule *module, const IrRefVec *globals)
{
    for (uint32_t i = 0; i < globals->count; i++) {
        if (ir_is_minimum_precision(
                varying_shape(module, ir_global(module, globals->items[i])).scalar))
            return true;
    }
    return false;
}

Signatures *layout_signatures(const IrModule *module, const IrEntryPoint *entry)
{
    Signatures *signatures = ARENA_NEW(module->env->arena, Signatures);
    pack(module, entry, signatures, &signatures->inputs, &entry->inputs);
    pack(module, entry, signatures, &signatures->outputs, &entry->outputs);
    if (entry->stage == STAGE_HULL || entry->stage == STAGE_DOMAIN || entry->stage == STAGE_MESH)
        pack(module, entry, signatures, &signatures->patch_constants,
             entry->stage == STAGE_DOMAIN ? &entry->inputs : &entry->outputs);
    signatures->has_minimum_precision = has_minimum_precision(module, &entry->inputs) ||
                                        has_minimum_precision(module, &entry->outputs);
    if (entry->stage == STAGE_GEOMETRY)
        signatures->open_streams = streams_with(entry->function, OP_EMIT_VERTEX) |
                                   streams_with(entry->function, OP_END_STRIP);
    return signatures;
}

SignatureElement *signature_find(const Signatures *signatures, IrRef global)
{
    uint32_t position = map_get(&signatures->first_elements, global);
    const Signature *all[] = {&signatures->inputs, &signatures->outputs,
                              &signatures->patch_constants};
    for (size_t i = 0; position > 0 && i < COUNT_OF(all); i++) {
        if (position <= all[i]->elements.count &&
            all[i]->elements.items[position - 1].global == global)
            return &all[i]->elements.items[position - 1];
    }
    return NULL;
}

// Packs inputs and outputs into registers as fxc does.
//
// Elements are placed in order of declaration, so a stage that declares a prefix of another's
// outputs agrees with it. Each goes into the emptiest register that has room and is of its kind.
#include "layout/signature.h"

#include "layout/varying.h"

enum {
    COMPONENTS = 4,
    MAX_REGISTERS = 32,
    MODEL_4_VERTEX_REGISTERS = 16,
    RENDER_TARGETS = 8,
    STREAMS = 4,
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
};

typedef struct Register {
    uint32_t filled; // Components, from x on.
    uint32_t kind;
    bool is_closed; // It holds a value of the system, which nothing of the user's may follow.
} Register;

typedef struct RegisterFile {
    Register registers[MAX_REGISTERS];
    uint32_t count;
} RegisterFile;

typedef struct Packer {
    const IrModule *module;
    const IrEntryPoint *entry;
    Signature *signature;
    uint32_t limit;
    bool shares_registers;
    RegisterFile streams[STREAMS];
} Packer;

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

static bool has_element(const IrEntryPoint *entry, const IrGlobal *global, IrSystemValue meaning)
{
    bool is_input = global->space == IR_SPACE_INPUT;
    if (!is_input && global->space != IR_SPACE_OUTPUT)
        return false;
    if (meaning == IR_SV_PRIMITIVE_ID && is_input)
        return entry->stage == STAGE_GEOMETRY || entry->stage == STAGE_PIXEL;
    if (meaning == IR_SV_COVERAGE || meaning == IR_SV_INNER_COVERAGE)
        return !is_input;
    return meaning == IR_SV_NONE || system_names[meaning] != 0;
}

static uint32_t interpolation_of(const IrGlobal *global, IrSystemValue meaning, IrType scalar)
{
    uint32_t flags = global->varying.interpolation;
    if (!ir_is_float(scalar) || scalar == IR_F64 || (flags & IR_INTERPOLATE_FLAT))
        return IR_INTERPOLATE_FLAT;
    if (flags & IR_INTERPOLATE_SAMPLE)
        flags &= ~(uint32_t)IR_INTERPOLATE_CENTROID;
    return meaning == IR_SV_POSITION ? flags | IR_INTERPOLATE_NO_PERSPECTIVE : flags;
}

static uint32_t kind_of(const IrGlobal *global, const SignatureElement *element)
{
    if (global->varying.is_per_patch)
        return 0;
    return element->interpolation | (ir_is_distance(element->system_value) ? KIND_DISTANCE : 0);
}

// The index of the register to share, or the count of registers if there is none.
static uint32_t find_room(const RegisterFile *file, uint32_t width, uint32_t kind, bool is_system)
{
    uint32_t best = file->count;
    for (uint32_t i = 0; i < file->count; i++) {
        const Register *candidate = &file->registers[i];
        if (candidate->kind != kind || candidate->filled + width > COMPONENTS ||
            (candidate->is_closed && !is_system))
            continue;
        if (best == file->count || candidate->filled < file->registers[best].filled)
            best = i;
    }
    return best;
}

// Returns false if the registers have run out.
static bool place(Packer *packer, const IrGlobal *global, SignatureElement *element, uint32_t width,
                  bool starts_register)
{
    IrSystemValue meaning = element->system_value;
    element->mask = (1u << width) - 1;
    if (meaning == IR_SV_TARGET) {
        element->register_index = element->semantic_index;
        return element->register_index < RENDER_TARGETS;
    }
    if (system_names[meaning] > SYSTEM_NAME_TARGET ||
        (meaning == IR_SV_PRIMITIVE_ID && packer->entry->stage == STAGE_GEOMETRY &&
         global->space == IR_SPACE_INPUT)) {
        element->register_index = SIGNATURE_NO_REGISTER;
        return true;
    }

    RegisterFile *file = &packer->streams[element->stream % STREAMS];
    uint32_t kind = kind_of(global, element);
    bool is_system =
        meaning != IR_SV_NONE && !ir_is_distance(meaning) && !ir_is_float(element->scalar);
    uint32_t index = packer->shares_registers && !starts_register
                         ? find_room(file, width, kind, is_system)
                         : file->count;
    if (index == packer->limit)
        return false;
    if (index == file->count)
        file->registers[file->count++] = (Register){.kind = kind};
    Register *chosen = &file->registers[index];
    element->register_index = index;
    element->first_component = chosen->filled;
    element->mask <<= chosen->filled;
    chosen->filled += width;
    chosen->is_closed |= is_system;
    return true;
}

static void add_global(Packer *packer, Signatures *signatures, IrRef ref, IrSystemValue meaning)
{
    Env *env = packer->module->env;
    const IrGlobal *global = ir_global(packer->module, ref);
    IrType type = varying_type(packer->module, global);
    IrType item = ir_innermost_element(packer->module, type);
    uint32_t width = ir_width(item);
    uint64_t count = ir_flat_length(packer->module, type);
    if (ir_is_matrix(item)) {
        count *= global->row_major ? ir_rows(item) : ir_width(item);
        width = global->row_major ? ir_width(item) : ir_rows(item);
    }
    if (ir_bit_size(item) > 32 || width > COMPONENTS) {
        diag_error(env, global->loc, DIAG_SEMANTIC,
                   "'%s' must have at most four components of 32 bits in Direct3D bytecode",
                   atom_text(env, global->varying.semantic));
        return;
    }
    bool starts_register = count > 1 || type != item || meaning == IR_SV_INSIDE_TESS_FACTOR ||
                           global->varying.opens_struct;

    Signature *signature = packer->signature;
    map_put(env->arena, &signatures->first_elements, ref, signature->elements.count + 1);
    for (uint32_t part = 0; part < count; part++) {
        SignatureElement element = {
            .global = ref,
            .part = part,
            .semantic = global->varying.semantic,
            .semantic_index = global->varying.semantic_index + part,
            .system_value = meaning,
            .scalar = ir_scalar_of(item),
            .interpolation = interpolation_of(global, meaning, ir_scalar_of(item)),
            .stream = global->varying.stream,
        };
        if (!place(packer, global, &element, width, starts_register)) {
            diag_error(env, global->loc, DIAG_TARGET_LIMIT,
                       "'%s%u' does not fit: this profile has %u such registers",
                       atom_text(env, element.semantic), element.semantic_index,
                       meaning == IR_SV_TARGET ? RENDER_TARGETS : packer->limit);
            return;
        }
        if (element.register_index != SIGNATURE_NO_REGISTER)
            signature->register_count =
                max_u32(signature->register_count, element.register_index + 1);
        VEC_PUSH(env->arena, &signature->elements, element);
    }
}

// A pixel shader's inputs from the rasteriser come after those that the stage before can supply.
static bool comes_last(const IrEntryPoint *entry, IrSystemValue meaning)
{
    return entry->stage == STAGE_PIXEL &&
           (meaning == IR_SV_IS_FRONT_FACE || meaning == IR_SV_SAMPLE_INDEX);
}

static void pack(const IrModule *module, const IrEntryPoint *entry, Signatures *signatures,
                 Signature *signature, const IrRefVec *globals)
{
    bool is_input = globals == &entry->inputs;
    bool is_narrow = module->env->options->profile.model == MODEL(4, 0) &&
                     (entry->stage == STAGE_VERTEX || (entry->stage == STAGE_GEOMETRY && is_input));
    Packer packer = {
        .module = module,
        .entry = entry,
        .signature = signature,
        .limit = is_narrow ? MODEL_4_VERTEX_REGISTERS : MAX_REGISTERS,
        .shares_registers = !(is_input && entry->stage == STAGE_VERTEX),
    };
    for (int is_last = 0; is_last <= 1; is_last++) {
        for (uint32_t i = 0; i < globals->count; i++) {
            const IrGlobal *global = ir_global(module, globals->items[i]);
            IrSystemValue meaning = varying_meaning(entry, global);
            if (global->varying.is_per_patch == (signature == &signatures->patch_constants) &&
                has_element(entry, global, meaning) && comes_last(entry, meaning) == is_last)
                add_global(&packer, signatures, globals->items[i], meaning);
        }
    }
}

Signatures *layout_signatures(const IrModule *module, const IrEntryPoint *entry)
{
    Signatures *signatures = ARENA_NEW(module->env->arena, Signatures);
    pack(module, entry, signatures, &signatures->inputs, &entry->inputs);
    pack(module, entry, signatures, &signatures->outputs, &entry->outputs);
    if (entry->stage == STAGE_HULL || entry->stage == STAGE_DOMAIN)
        pack(module, entry, signatures, &signatures->patch_constants,
             entry->stage == STAGE_HULL ? &entry->outputs : &entry->inputs);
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

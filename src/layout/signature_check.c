// Checks a packed signature against the rules of Direct3D's runtime that span several elements.
#include "layout/signature.h"

enum {
    MAX_DISTANCE_REGISTERS = 2,
    MAX_CONTROL_POINT_SCALARS = 3968,
    COMPONENTS = 4,
};

typedef struct Checker {
    const IrModule *module;
    const IrEntryPoint *entry;
    const Signature *signature;
} Checker;

static void refuse(const Checker *c, const SignatureElement *element, const char *reason)
{
    Env *env = c->module->env;
    diag_error(env, ir_global(c->module, element->global)->loc, DIAG_SEMANTIC, "'%s' %s",
               atom_text(env, element->semantic), reason);
}

static void check_interpolation(const Checker *c, const SignatureElement *element)
{
    const IrGlobal *global = ir_global(c->module, element->global);
    uint32_t declared = global->varying.interpolation;
    bool is_input = global->space == IR_SPACE_INPUT;
    bool is_pixel = c->entry->stage == STAGE_PIXEL;
    if (is_input && !ir_is_float(element->scalar) && (declared & ~(uint32_t)IR_INTERPOLATE_FLAT))
        refuse(c, element, "is an integer, which cannot be interpolated");
    else if (is_pixel && is_input && (declared & IR_INTERPOLATE_SAMPLE) &&
             c->module->profile.model == MODEL(4, 0))
        refuse(c, element, "is interpolated for each sample, which needs shader model 4.1");
}

static void check_component(const Checker *c, const SignatureElement *element)
{
    bool needs_x =
        element->system_value == IR_SV_TESS_FACTOR ||
        (element->system_value == IR_SV_INSIDE_TESS_FACTOR && c->entry->domain == IR_DOMAIN_QUAD) ||
        (element->system_value == IR_SV_PRIMITIVE_ID && c->entry->stage == STAGE_GEOMETRY);
    if (needs_x && element->first_component != 0 && element->part == 0)
        refuse(c, element, "must start a register: declare it before the values that it joins");
}

static void check_distances(const Checker *c)
{
    uint32_t registers[SIGNATURE_STREAMS] = {0};
    uint32_t counts[SIGNATURE_STREAMS] = {0};
    for (uint32_t i = 0; i < c->signature->elements.count; i++) {
        const SignatureElement *element = &c->signature->elements.items[i];
        uint32_t *taken = &registers[element->stream];
        if (!ir_is_distance(element->system_value) || (*taken >> element->register_index & 1))
            continue;
        *taken |= 1u << element->register_index;
        if (++counts[element->stream] == MAX_DISTANCE_REGISTERS + 1)
            refuse(c, element, "needs a third register, but clip and cull distances have only two");
    }
}

// The streams of a geometry shader declare their system values once, for all of them.
static void check_streams_agree(const Checker *c)
{
    const SignatureElement *firsts[IR_SV_COUNT][MAX_DISTANCE_REGISTERS] = {0};
    for (uint32_t i = 0; i < c->signature->elements.count; i++) {
        const SignatureElement *element = &c->signature->elements.items[i];
        const SignatureElement **first =
            &firsts[element->system_value][element->semantic_index % MAX_DISTANCE_REGISTERS];
        if (element->system_value == IR_SV_NONE)
            continue;
        if (*first && (*first)->register_index != element->register_index)
            refuse(c, element, "must lie in the same register in every stream");
        *first = *first ? *first : element;
    }
}

static uint32_t position_of(const SignatureElement *element)
{
    return element->register_index * COMPONENTS + element->first_component;
}

// What the rasteriser generates comes last, so that the rest can match the stage before.
static void check_generated_inputs(const Checker *c)
{
    const SignatureElement *first = NULL;
    for (uint32_t i = 0; i < c->signature->elements.count; i++) {
        const SignatureElement *element = &c->signature->elements.items[i];
        if (signature_is_generated(c->entry, element) &&
            (!first || position_of(element) < position_of(first)))
            first = element;
    }
    for (uint32_t i = 0; first && i < c->signature->elements.count; i++) {
        const SignatureElement *element = &c->signature->elements.items[i];
        if (!signature_is_generated(c->entry, element) &&
            position_of(element) > position_of(first)) {
            refuse(c, element,
                   arena_format(c->module->env->arena, "must be declared before '%s'",
                                atom_text(c->module->env, first->semantic)));
            return;
        }
    }
}

// The tessellator finds the factors of one kind in consecutive registers.
static void check_factors(const Checker *c, IrSystemValue kind)
{
    const SignatureElement *previous = NULL;
    for (uint32_t i = 0; i < c->signature->elements.count; i++) {
        const SignatureElement *element = &c->signature->elements.items[i];
        if (element->system_value != kind)
            continue;
        if (previous ? element->semantic_index != previous->semantic_index + 1 ||
                           element->register_index != previous->register_index + 1
                     : element->semantic_index != 0) {
            refuse(c, element, "is out of order: the factors must stand together, from index 0 up");
            return;
        }
        previous = element;
    }
}

static bool is_depth(IrSystemValue value)
{
    return value >= IR_SV_DEPTH && value <= IR_SV_DEPTH_LESS_EQUAL;
}

static bool is_coverage(IrSystemValue value)
{
    return value == IR_SV_COVERAGE || value == IR_SV_INNER_COVERAGE;
}

static void check_at_most_one(const IrModule *module, const IrRefVec *varyings,
                              bool (*is_of_kind)(IrSystemValue))
{
    const IrGlobal *first = NULL;
    for (uint32_t i = 0; i < varyings->count; i++) {
        const IrGlobal *global = ir_global(module, varyings->items[i]);
        if (!is_of_kind(global->varying.system_value))
            continue;
        if (first)
            diag_error(module->env, global->loc, DIAG_SEMANTIC,
                       "a shader cannot have both '%s' and '%s'",
                       atom_text(module->env, first->varying.semantic),
                       atom_text(module->env, global->varying.semantic));
        first = global;
    }
}

void signature_check_alternatives(const IrModule *module, const IrEntryPoint *entry)
{
    check_at_most_one(module, &entry->inputs, is_coverage);
    check_at_most_one(module, &entry->outputs, is_depth);
}

static void check_patch_size(const IrModule *module, const IrEntryPoint *entry,
                             const Signatures *signatures)
{
    uint32_t scalars = signatures->outputs.register_count * COMPONENTS * entry->output_vertices;
    if (scalars > MAX_CONTROL_POINT_SCALARS)
        diag_error(module->env, entry->loc, DIAG_TARGET_LIMIT,
                   "the output control points take %u scalars, but the limit is %d", scalars,
                   MAX_CONTROL_POINT_SCALARS);
}

void signature_check(const IrModule *module, const IrEntryPoint *entry,
                     const Signatures *signatures)
{
    const Signature *all[] = {&signatures->inputs, &signatures->outputs,
                              &signatures->patch_constants};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        const Checker *c = &(Checker){module, entry, all[i]};
        for (uint32_t k = 0; k < all[i]->elements.count; k++) {
            check_interpolation(c, &all[i]->elements.items[k]);
            check_component(c, &all[i]->elements.items[k]);
        }
        check_distances(c);
        check_factors(c, IR_SV_TESS_FACTOR);
        check_factors(c, IR_SV_INSIDE_TESS_FACTOR);
    }
    if (entry->stage == STAGE_PIXEL) {
        check_generated_inputs(&(Checker){module, entry, &signatures->inputs});
        signature_check_alternatives(module, entry);
    } else if (entry->stage == STAGE_GEOMETRY) {
        check_streams_agree(&(Checker){module, entry, &signatures->outputs});
    } else if (entry->stage == STAGE_HULL) {
        check_patch_size(module, entry, signatures);
    }
}

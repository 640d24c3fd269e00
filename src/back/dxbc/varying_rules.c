// Reports inputs and outputs that the code uses in a way that Direct3D forbids. These rules wait
// until now because they spare whatever is declared but never touched.
#include "back/dxbc/shader.h"

static void refuse(const DxbcShader *shader, const SignatureElement *element, const char *reason)
{
    diag_error(shader->env, ir_global(shader->module, element->global)->loc, DIAG_SEMANTIC,
               "'%s' %s", atom_text(shader->env, element->semantic), reason);
}

static const SignatureElement *find_used(const Signature *signature, IrSystemValue value)
{
    for (uint32_t i = 0; i < signature->elements.count; i++) {
        const SignatureElement *element = &signature->elements.items[i];
        if (element->system_value == value && element->used_mask)
            return element;
    }
    return NULL;
}

static bool runs_for_each_sample(const Signature *inputs)
{
    for (uint32_t i = 0; i < inputs->elements.count; i++) {
        const SignatureElement *element = &inputs->elements.items[i];
        if (element->used_mask && (element->interpolation & IR_INTERPOLATE_SAMPLE ||
                                   element->system_value == IR_SV_SAMPLE_INDEX))
            return true;
    }
    return false;
}

// The depth at a pixel's centre may lie outside the primitive, so it bounds nothing.
static void check_conservative_depth(const DxbcShader *shader)
{
    const Signatures *signatures = shader->signatures;
    const SignatureElement *position = find_used(&signatures->inputs, IR_SV_POSITION);
    if (position && !(position->interpolation & IR_INTERPOLATE_CENTROID) &&
        (find_used(&signatures->outputs, IR_SV_DEPTH_GREATER_EQUAL) ||
         find_used(&signatures->outputs, IR_SV_DEPTH_LESS_EQUAL)) &&
        !runs_for_each_sample(&signatures->inputs))
        refuse(shader, position,
               "must be 'centroid' or 'sample' in a shader that writes a conservative depth");
}

static void check_pixel_inputs(const DxbcShader *shader)
{
    const Signature *inputs = &shader->signatures->inputs;
    const SignatureElement *readers[DXBC_MAX_STAGE_REGISTERS] = {0};
    for (uint32_t i = 0; i < inputs->elements.count; i++) {
        const SignatureElement *element = &inputs->elements.items[i];
        const SignatureElement **reader = &readers[element->register_index];
        if (element->used_mask && *reader && (*reader)->interpolation != element->interpolation)
            refuse(shader, element,
                   "shares a register with an input that is interpolated otherwise; "
                   "write 'centroid' in place of '_centroid'");
        *reader = element->used_mask ? element : *reader;
        if (element->used_mask && element->system_value == IR_SV_POSITION &&
            element->interpolation & IR_INTERPOLATE_FLAT)
            refuse(shader, element, "cannot be 'nointerpolation'");
        if (element->used_mask && ir_is_distance(element->system_value) &&
            element->interpolation & (IR_INTERPOLATE_FLAT | IR_INTERPOLATE_NO_PERSPECTIVE))
            refuse(shader, element, "cannot be 'nointerpolation' or 'noperspective'");
        if (element->used_mask && shader->model == MODEL(4, 0) &&
            (element->interpolation & IR_INTERPOLATE_SAMPLE ||
             element->system_value == IR_SV_SAMPLE_INDEX))
            refuse(shader, element, "runs the shader for each sample, which needs model 4.1");
    }
    check_conservative_depth(shader);
}

// In a register, the values that the system reads or writes stand to the right of all others.
static void check_order_in_registers(const DxbcShader *shader, const Signature *signature)
{
    uint32_t named[SIGNATURE_STREAMS] = {0};
    for (uint32_t i = 0; i < signature->elements.count; i++) {
        const SignatureElement *element = &signature->elements.items[i];
        if (!element->used_mask || element->register_index == SIGNATURE_NO_REGISTER)
            continue;
        uint32_t bit = 1u << element->register_index;
        if (dxbc_element_name(shader, element) != SYSTEM_NAME_NONE)
            named[element->stream] |= bit;
        else if (named[element->stream] & bit)
            refuse(shader, element, "must be declared before the system value in its register");
    }
}

// Fixed functions read these, and cannot do without any component.
static bool is_required(const DxbcShader *shader, IrSystemValue value)
{
    switch (value) {
    case IR_SV_POSITION:
    case IR_SV_DEPTH:
    case IR_SV_COVERAGE:
    case IR_SV_STENCIL_REF:
    case IR_SV_TESS_FACTOR:
    case IR_SV_INSIDE_TESS_FACTOR:
        return true;
    case IR_SV_CLIP_DISTANCE:
    case IR_SV_CULL_DISTANCE:
    case IR_SV_LAYER:
    case IR_SV_VIEWPORT:
        return shader->entry->stage != STAGE_HULL;
    default:
        return false;
    }
}

static void check_outputs_are_written(const DxbcShader *shader, const Signature *outputs)
{
    for (uint32_t i = 0; i < outputs->elements.count; i++) {
        const SignatureElement *element = &outputs->elements.items[i];
        if (is_required(shader, element->system_value) && element->used_mask != element->mask)
            refuse(shader, element, "is read by the pipeline, so all of it must be written");
    }
}

void dxbc_check_varyings(const DxbcShader *shader)
{
    const Signatures *signatures = shader->signatures;
    Stage stage = shader->entry->stage;
    if (stage == STAGE_PIXEL)
        check_pixel_inputs(shader);
    check_order_in_registers(shader, &signatures->inputs);
    if (stage != STAGE_GEOMETRY || shader->model >= MODEL(5, 0))
        check_order_in_registers(shader, &signatures->outputs);
    if (stage != STAGE_HULL || shader->entry->output_vertices > 0)
        check_outputs_are_written(shader, &signatures->outputs);
    if (stage == STAGE_HULL)
        check_outputs_are_written(shader, &signatures->patch_constants);
}

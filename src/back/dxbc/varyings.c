// Finds the registers of inputs and outputs, records which of them the code uses, and declares
// those.
#include "back/dxbc/shader.h"

#include "layout/varying.h"

// DXBC_FILE_NULL if the value has no register of its own.
static DxbcFile system_file(IrSystemValue value, bool is_input)
{
    for (DxbcFile file = 0; file < DXBC_FILE_COUNT && value != IR_SV_NONE; file++) {
        const DxbcFileInfo *info = dxbc_file_info(file);
        if (info->system_value == value && (info->access == DXBC_ACCESS_READ) == is_input)
            return file;
    }
    return DXBC_FILE_NULL;
}

DxbcFile dxbc_varying_file(const DxbcShader *shader, const DxbcPhase *phase, IrRef ref)
{
    const IrGlobal *global = ir_global(shader->module, ref);
    const SignatureElement *element = signature_find(shader->signatures, ref);
    bool is_input = global->space == IR_SPACE_INPUT;
    if (!element || element->register_index == SIGNATURE_NO_REGISTER)
        return system_file(varying_meaning(shader->entry, global), is_input);
    if (!is_input)
        return phase->is_patch_phase && !global->varying.is_per_patch
                   ? DXBC_FILE_OUTPUT_CONTROL_POINT
                   : DXBC_FILE_OUTPUT;
    if (global->varying.is_per_patch)
        return DXBC_FILE_PATCH_CONSTANT;
    return phase->is_patch_phase || shader->entry->stage == STAGE_DOMAIN
               ? DXBC_FILE_INPUT_CONTROL_POINT
               : DXBC_FILE_INPUT;
}

uint32_t dxbc_element_count(const DxbcShader *shader, IrRef ref)
{
    return varying_shape(shader->module, ir_global(shader->module, ref)).count;
}

uint32_t dxbc_varying_precision(const DxbcShader *shader, IrRef ref)
{
    const IrGlobal *global = ir_global(shader->module, ref);
    if (varying_has_ten_bits(shader->module, global))
        return D3D_PRECISION_FLOAT_10;
    return d3d_precision(varying_shape(shader->module, global).scalar);
}

void dxbc_use_varying(DxbcShader *shader, DxbcPhase *phase, const Vec4Place *place, uint32_t mask)
{
    SignatureElement *elements = signature_find(shader->signatures, place->owner);
    if (place->index_count == 0) {
        phase->file_masks[place->file] |= (uint8_t)mask;
        phase->file_precisions[place->file] = (uint8_t)place->precision;
        if (elements)
            elements->used_mask |= mask;
        return;
    }
    const Vec4Index *number = &place->index[place->index_count - 1];
    if (number->lane)
        map_put(shader->arena, &phase->indexed_globals, place->owner, 1);
    for (uint32_t i = dxbc_element_count(shader, place->owner); i-- > 0;) {
        SignatureElement *element = &elements[i];
        if (!number->lane && element->register_index != number->offset)
            continue;
        uint32_t used = element->mask & mask;
        uint64_t key = dxbc_element_key(element - element->leader_distance);
        element->used_mask |= used;
        if (used)
            map_put(shader->arena, &phase->element_masks, key,
                    map_get(&phase->element_masks, key) | used);
    }
}

uint32_t dxbc_element_name(const DxbcShader *shader, const SignatureElement *element)
{
    IrDomain domain = shader->entry->domain;
    uint32_t index = element->semantic_index;
    if (element->system_value == IR_SV_INSIDE_TESS_FACTOR)
        return domain == IR_DOMAIN_QUAD ? DXBC_NAME_QUAD_INSIDE + index : DXBC_NAME_TRIANGLE_INSIDE;
    if (element->system_value == IR_SV_TESS_FACTOR && domain == IR_DOMAIN_ISOLINE)
        return index == 0 ? DXBC_NAME_LINE_DENSITY : DXBC_NAME_LINE_DETAIL;
    if (element->system_value == IR_SV_TESS_FACTOR)
        return (domain == IR_DOMAIN_QUAD ? DXBC_NAME_QUAD_EDGE : DXBC_NAME_TRIANGLE_EDGE) + index;
    // Control points and vertices only pass through, but a geometry shader names their position.
    if (ir_global(shader->module, element->global)->varying.is_arrayed &&
        !(shader->entry->stage == STAGE_GEOMETRY && element->system_value == IR_SV_POSITION))
        return SYSTEM_NAME_NONE;
    uint32_t name = signature_system_name(element, domain);
    return name <= SYSTEM_NAME_SAMPLE_INDEX ? name : SYSTEM_NAME_NONE;
}

static DxbcOperand element_operand(const DxbcShader *shader, const DxbcPhase *phase,
                                   const SignatureElement *element, uint32_t mask)
{
    DxbcOperand operand = {.file = (uint8_t)dxbc_varying_file(shader, phase, element->global),
                           .selection = DXBC_SELECT_MASK,
                           .components = (uint8_t)mask};
    if (ir_global(shader->module, element->global)->varying.is_arrayed &&
        operand.file != DXBC_FILE_OUTPUT)
        operand.index[operand.index_count++].offset = operand.file == DXBC_FILE_OUTPUT_CONTROL_POINT
                                                          ? shader->entry->output_vertices
                                                          : shader->entry->input_vertices;
    operand.index[operand.index_count++].offset = element->register_index;
    return operand;
}

static void declare_element(const DxbcShader *shader, const DxbcPhase *phase,
                            const SignatureElement *element, uint32_t mask, Buffer *out)
{
    DxbcOperand operand = element_operand(shader, phase, element, mask);
    operand.precision = (uint8_t)dxbc_varying_precision(shader, element->global);
    uint32_t opcode = operand.file == DXBC_FILE_OUTPUT ? DXBC_DCL_OUTPUT : DXBC_DCL_INPUT;
    uint32_t controls = 0;
    if (opcode == DXBC_DCL_INPUT && shader->entry->stage == STAGE_PIXEL) {
        opcode = DXBC_DCL_INPUT_PS;
        controls = (uint32_t)d3d_interpolation(element->interpolation) << DXBC_CONTROL_SHIFT;
    }
    // Each of the three opcodes is followed by one for generated and one for interpreted values.
    uint32_t name = dxbc_element_name(shader, element);
    if (name != SYSTEM_NAME_NONE)
        opcode += name >= SYSTEM_NAME_VERTEX_ID && name <= SYSTEM_NAME_SAMPLE_INDEX ? 1 : 2;
    dxbc_declare(out, (DxbcOpcode)opcode, controls, &operand, &name, name != SYSTEM_NAME_NONE);
}

typedef struct Selection {
    const DxbcShader *shader;
    const DxbcPhase *phase;
    bool of_outputs;
    uint32_t stream;
} Selection;

static bool is_selected(const Selection *selection, const SignatureElement *element)
{
    DxbcFile file = dxbc_varying_file(selection->shader, selection->phase, element->global);
    return element->stream == selection->stream &&
           (file == DXBC_FILE_OUTPUT) == selection->of_outputs;
}

// The used elements that a phase reads, or writes to one stream, in the order of their registers.
static uint32_t list_elements(const Selection *selection, const Signature *signature,
                              const SignatureElement **list)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < signature->elements.count; i++) {
        const SignatureElement *element = &signature->elements.items[i];
        if (!map_get(&selection->phase->element_masks, dxbc_element_key(element)) ||
            !is_selected(selection, element))
            continue;
        uint32_t at = count++;
        for (; at > 0 && list[at - 1]->register_index > element->register_index; at--)
            list[at] = list[at - 1];
        list[at] = element;
    }
    return count;
}

// The registers of an array that is indexed are all declared alike. Zero for other elements.
static uint32_t range_mask(const Selection *selection, const SignatureElement *element)
{
    if (!map_get(&selection->phase->indexed_globals, element->global))
        return 0;
    const SignatureElement *first = element - element->part;
    uint32_t mask = 0;
    for (uint32_t i = dxbc_element_count(selection->shader, element->global); i-- > 0;)
        mask |= map_get(&selection->phase->element_masks,
                        dxbc_element_key(&first[i] - first[i].leader_distance));
    return mask & element->mask;
}

static void declare_index_ranges(const Selection *selection, const Signature *signature,
                                 Buffer *out)
{
    for (uint32_t i = 0; i < signature->elements.count; i++) {
        const SignatureElement *element = &signature->elements.items[i];
        uint32_t mask = element->part == 0 ? range_mask(selection, element) : 0;
        if (!mask || !is_selected(selection, element))
            continue;
        uint32_t count = dxbc_element_count(selection->shader, element->global);
        DxbcOperand operand = element_operand(selection->shader, selection->phase, element, mask);
        dxbc_declare(out, DXBC_DCL_INDEX_RANGE, 0, &operand, &count, 1);
    }
}

static void declare_elements(const Selection *selection, bool declares_ranges, Buffer *out)
{
    const Signatures *signatures = selection->shader->signatures;
    const Signature *all[] = {&signatures->patch_constants, &signatures->inputs,
                              &signatures->outputs};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        const SignatureElement *list[DXBC_MAX_STAGE_REGISTERS * 4];
        if (declares_ranges) {
            declare_index_ranges(selection, all[i], out);
            continue;
        }
        uint32_t count = list_elements(selection, all[i], list);
        for (uint32_t k = 0; k < count; k++) {
            uint32_t mask = map_get(&selection->phase->element_masks, dxbc_element_key(list[k])) |
                            range_mask(selection, list[k]);
            declare_element(selection->shader, selection->phase, list[k], mask, out);
        }
    }
}

static void declare_system_files(const DxbcPhase *phase, DxbcAccess access, Buffer *out)
{
    for (uint32_t file = 0; file < DXBC_FILE_COUNT; file++) {
        if (!phase->file_masks[file] || dxbc_file_info(file)->access != access)
            continue;
        DxbcOperand operand = {.file = (uint8_t)file,
                               .selection = dxbc_file_info(file)->declared_selection,
                               .precision = phase->file_precisions[file]};
        operand.components = operand.selection == DXBC_SELECT_MASK ? phase->file_masks[file] : 0;
        dxbc_declare(out, access == DXBC_ACCESS_READ ? DXBC_DCL_INPUT : DXBC_DCL_OUTPUT, 0,
                     &operand, NULL, 0);
    }
}

// A geometry shader declares its inputs whole, whatever it reads of them, but for indexed arrays.
void dxbc_keep_all_inputs(DxbcShader *shader, DxbcPhase *phase)
{
    const Signature *inputs = &shader->signatures->inputs;
    for (uint32_t i = 0; i < inputs->elements.count; i++) {
        const SignatureElement *element = &inputs->elements.items[i];
        if (element->register_index != SIGNATURE_NO_REGISTER &&
            !map_get(&phase->indexed_globals, element->global))
            map_put(shader->arena, &phase->element_masks, dxbc_element_key(element),
                    signature_joined_masks(inputs, element).taken);
    }
}

void dxbc_declare_inputs(DxbcShader *shader, const DxbcPhase *phase, Buffer *out)
{
    declare_elements(&(Selection){shader, phase, false, 0}, false, out);
    declare_system_files(phase, DXBC_ACCESS_READ, out);
}

void dxbc_declare_outputs(DxbcShader *shader, const DxbcPhase *phase, uint32_t stream, Buffer *out)
{
    declare_elements(&(Selection){shader, phase, true, stream}, false, out);
    declare_system_files(phase, DXBC_ACCESS_WRITE, out);
}

void dxbc_declare_index_ranges(DxbcShader *shader, const DxbcPhase *phase, bool of_outputs,
                               uint32_t stream, Buffer *out)
{
    if (phase->indexed_globals.count > 0)
        declare_elements(&(Selection){shader, phase, of_outputs, stream}, true, out);
}

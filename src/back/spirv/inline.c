// Writes what the source spells in inline SPIR-V: instructions, types, decorations and modes.
#include <string.h>

#include "back/spirv/emitter.h"

enum {
    FIRST_OPERAND = 2, // Of SPIRV and SPIRV_VALUE, after the opcode and the set.
    OP_TYPE_UNTYPED_POINTER = 4417,
};

// Types

static bool is_pointer_form(const IrSpirvForm *form)
{
    return form->code == SpvOpTypePointer && form->count == 2 &&
           form->operands[0].kind == IR_SPIRV_LITERAL && form->operands[1].kind == IR_SPIRV_TYPE;
}

// SpvStorageClassMax unless it is an inline pointer type.
static SpvStorageClass storage_of_pointer(const SpirvEmitter *e, IrType type)
{
    if (!ir_is_spirv_type(e->module, type))
        return SpvStorageClassMax;
    const IrSpirvForm *form = ir_compound(e->module, type)->spirv;
    bool has_storage =
        is_pointer_form(form) || (form->code == OP_TYPE_UNTYPED_POINTER && form->count == 1 &&
                                  form->operands[0].kind == IR_SPIRV_LITERAL);
    return has_storage ? (SpvStorageClass)ir_const_bits(e->module, form->operands[0].value, 0)
                       : SpvStorageClassMax;
}

bool spirv_is_device_pointer(const SpirvEmitter *e, IrType type)
{
    return storage_of_pointer(e, type) == SpvStorageClassPhysicalStorageBuffer;
}

static LayoutRule device_rule(const SpirvEmitter *e)
{
    return layout_storage_rule(e->options->layout);
}

// How a value lies at a device address.
static const Layout *device_layout(SpirvEmitter *e, IrType type)
{
    e->device_layouts.module = e->module;
    bool row_major = ir_is_matrix(ir_innermost_element(e->module, type));
    return layout_cached(&e->device_layouts, type, device_rule(e), row_major);
}

static void require_device_pointee(SpirvEmitter *e, IrType type)
{
    if (spirv_holds_size(e, type, 16))
        spirv_require(&e->out, SpvCapabilityStorageBuffer16BitAccess);
    if (spirv_holds_size(e, type, 8))
        spirv_require(&e->out, SpvCapabilityStorageBuffer8BitAccess);
}

static void push_literal(SpirvEmitter *e, U32Vec *words, IrRef constant)
{
    uint32_t parts[2];
    uint32_t count = spirv_literal_words(e, constant, parts);
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(e->arena, words, parts[i]);
}

static void push_text(SpirvEmitter *e, U32Vec *words, Atom atom)
{
    const char *text = atom_text(e->env, atom);
    size_t length = strlen(text);
    for (size_t i = 0; i <= length; i++) {
        if (i % 4 == 0)
            VEC_PUSH(e->arena, words, 0);
        VEC_LAST(words) |= (uint32_t)(uint8_t)text[i] << i % 4 * 8;
    }
}

static SpvId operand_id(SpirvEmitter *e, IrSpirvOperand operand)
{
    if (operand.kind == IR_SPIRV_CONSTANT)
        return ir_is_global(operand.value) ? spirv_specialization_constant(e, operand.value)
                                           : spirv_constant(e, operand.value);
    IrType element = ir_innermost_element(e->module, operand.value);
    if (ir_type_kind(e->module, element) == IR_TYPE_RESOURCE)
        diag_fatal(e->env, e->out.loc, DIAG_UNSUPPORTED,
                   "a resource as the operand of an inline SPIR-V type is not supported");
    return spirv_type(e, operand.value);
}

static U32Vec words_of(SpirvEmitter *e, const IrSpirvForm *form)
{
    U32Vec words = {0};
    for (uint32_t i = 0; i < form->count; i++) {
        IrSpirvOperand operand = form->operands[i];
        if (operand.kind == IR_SPIRV_LITERAL) {
            push_literal(e, &words, operand.value);
        } else if (operand.kind == IR_SPIRV_TEXT) {
            push_text(e, &words, operand.value);
        } else {
            SpvId id = operand_id(e, operand);
            VEC_PUSH(e->arena, &words, id);
        }
    }
    return words;
}

SpvId spirv_inline_type(SpirvEmitter *e, IrType type)
{
    const IrSpirvForm *form = ir_compound(e->module, type)->spirv;
    if (spirv_is_device_pointer(e, type)) {
        spirv_require(&e->out, SpvCapabilityPhysicalStorageBufferAddresses);
        spirv_set_addressing(&e->out, SpvAddressingModelPhysicalStorageBuffer64);
    }
    if (spirv_is_device_pointer(e, type) && is_pointer_form(form)) {
        IrType pointee = form->operands[1].value;
        require_device_pointee(e, pointee);
        return spirv_pointer_type(e, SpvStorageClassPhysicalStorageBuffer,
                                  spirv_stored_type(e, device_layout(e, pointee), device_rule(e)));
    }
    U32Vec words = words_of(e, form);
    return spirv_intern(&e->out, (SpvOp)form->code, 0, words.items, words.count);
}

// Decorations and execution modes

static bool has_operand(const IrSpirvForm *form, IrSpirvOperandKind kind)
{
    for (uint32_t i = 0; i < form->count; i++) {
        if (form->operands[i].kind == kind)
            return true;
    }
    return false;
}

static void write_form(SpirvEmitter *e, SpirvSection section, SpvOp op, const uint32_t *target,
                       uint32_t target_count, const IrSpirvForm *form)
{
    U32Vec words = words_of(e, form);
    uint32_t start = spirv_begin(&e->out, section, op, target, target_count);
    spirv_append(&e->out, section, &form->code, 1);
    spirv_append(&e->out, section, words.items, words.count);
    spirv_end(&e->out, section, start);
}

static void require_string_decorations(SpirvEmitter *e)
{
    if (e->out.version < SPIRV_VERSION(1, 4))
        spirv_require_extension(&e->out, "SPV_GOOGLE_hlsl_functionality1",
                                "a decoration with a string");
}

void spirv_inline_decorations(SpirvEmitter *e, SpvId id, const IrSpirvForm *list)
{
    for (; list; list = list->next) {
        bool has_text = has_operand(list, IR_SPIRV_TEXT);
        if (has_text)
            require_string_decorations(e);
        SpvOp op = has_operand(list, IR_SPIRV_CONSTANT) ? SpvOpDecorateId
                   : has_text                           ? SpvOpDecorateString
                                                        : SpvOpDecorate;
        spirv_claim_decoration(&e->out, id, (SpvDecoration)list->code);
        write_form(e, SECTION_DECORATIONS, op, &id, 1, list);
    }
}

void spirv_inline_member_decorations(SpirvEmitter *e, SpvId id, uint32_t member,
                                     const IrSpirvForm *list)
{
    for (; list; list = list->next) {
        // These two belong to variables, and the offset has been placed by the layout.
        if (list->code == SpvDecorationAliasedPointer ||
            list->code == SpvDecorationRestrictPointer || list->code == SpvDecorationOffset)
            continue;
        if (has_operand(list, IR_SPIRV_CONSTANT))
            diag_error(e->env, e->out.loc, DIAG_ATTRIBUTE,
                       "a member cannot have a decoration with ids");
        bool has_text = has_operand(list, IR_SPIRV_TEXT);
        if (has_text)
            require_string_decorations(e);
        write_form(e, SECTION_DECORATIONS,
                   has_text ? SpvOpMemberDecorateString : SpvOpMemberDecorate, WORDS(id, member),
                   list);
    }
}

bool spirv_has_inline_mode(const SpirvEmitter *e, uint32_t mode)
{
    const IrSpirvForm *form = e->entry->spirv_modes;
    while (form && form->code != mode)
        form = form->next;
    return form != NULL;
}

// DXC declares what the common instructions and modes need, so shaders do not ask for it.
typedef struct Need {
    uint16_t first;
    uint16_t last;
    uint16_t capability;
} Need;

static const Need needs_of_modes[] = {
    {SpvExecutionModeDenormPreserve, SpvExecutionModeDenormPreserve, SpvCapabilityDenormPreserve},
    {SpvExecutionModeDenormFlushToZero, SpvExecutionModeDenormFlushToZero,
     SpvCapabilityDenormFlushToZero},
    {SpvExecutionModeSignedZeroInfNanPreserve, SpvExecutionModeSignedZeroInfNanPreserve,
     SpvCapabilitySignedZeroInfNanPreserve},
    {SpvExecutionModeRoundingModeRTE, SpvExecutionModeRoundingModeRTE,
     SpvCapabilityRoundingModeRTE},
    {SpvExecutionModeRoundingModeRTZ, SpvExecutionModeRoundingModeRTZ,
     SpvCapabilityRoundingModeRTZ},
    {SpvExecutionModeStencilRefUnchangedFrontAMD, SpvExecutionModeStencilRefLessBackAMD,
     SpvCapabilityStencilExportEXT},
};

static const Need needs_of_instructions[] = {
    {SpvOpDPdxFine, SpvOpFwidthCoarse, SpvCapabilityDerivativeControl},
    {SpvOpGroupNonUniformElect, SpvOpGroupNonUniformElect, SpvCapabilityGroupNonUniform},
    {SpvOpGroupNonUniformAll, SpvOpGroupNonUniformAllEqual, SpvCapabilityGroupNonUniformVote},
    {SpvOpGroupNonUniformBroadcast, SpvOpGroupNonUniformBallotFindMSB,
     SpvCapabilityGroupNonUniformBallot},
    {SpvOpGroupNonUniformShuffle, SpvOpGroupNonUniformShuffleXor,
     SpvCapabilityGroupNonUniformShuffle},
    {SpvOpGroupNonUniformShuffleUp, SpvOpGroupNonUniformShuffleDown,
     SpvCapabilityGroupNonUniformShuffleRelative},
    {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor,
     SpvCapabilityGroupNonUniformArithmetic},
    {SpvOpGroupNonUniformQuadBroadcast, SpvOpGroupNonUniformQuadSwap,
     SpvCapabilityGroupNonUniformQuad},
};

static void require_needs(SpirvEmitter *e, const Need *needs, size_t count, uint32_t code)
{
    for (size_t i = 0; i < count; i++) {
        if (code >= needs[i].first && code <= needs[i].last)
            spirv_require(&e->out, needs[i].capability);
    }
}

void spirv_inline_modes(SpirvEmitter *e)
{
    for (const IrSpirvForm *form = e->entry->spirv_modes; form; form = form->next) {
        require_needs(e, needs_of_modes, COUNT_OF(needs_of_modes), form->code);
        if (form->code == SpvExecutionModeEarlyAndLateFragmentTestsAMD)
            spirv_require_extension(&e->out, "SPV_AMD_shader_early_and_late_fragment_tests",
                                    "vk::early_and_late_tests");
        SpvOp op = has_operand(form, IR_SPIRV_CONSTANT) ? SpvOpExecutionModeId : SpvOpExecutionMode;
        write_form(e, SECTION_EXECUTION_MODES, op, &e->function_id, 1, form);
    }
}

bool spirv_has_older_rays(const SpirvEmitter *e)
{
    const U32Vec *asked = &e->module->spirv_needs.capabilities;
    for (uint32_t i = 0; i < asked->count; i++) {
        if (asked->items[i] == SpvCapabilityRayTracingNV)
            return e->entry->stage >= STAGE_RAY_GENERATION;
    }
    return false;
}

void spirv_require_as_asked(SpirvEmitter *e)
{
    const IrSpirvNeeds *needs = &e->module->spirv_needs;
    for (uint32_t i = 0; i < needs->extensions.count; i++)
        spirv_require_extension(&e->out, atom_text(e->env, needs->extensions.items[i]),
                                "inline SPIR-V");
    for (uint32_t i = 0; i < needs->capabilities.count; i++) {
        spirv_require(&e->out, needs->capabilities.items[i]);
        if (needs->capabilities.items[i] == SpvCapabilityPhysicalStorageBufferAddresses)
            spirv_set_addressing(&e->out, SpvAddressingModelPhysicalStorageBuffer64);
    }
}

// Values that are loaded or stored

// A struct or an array in a buffer has another type than the same value elsewhere.
typedef struct Transfer {
    LayoutRule rule;
    bool stores; // Otherwise it makes the plain value of the stored one.
} Transfer;

static IrRef transfer_value(SpirvEmitter *e, Transfer transfer, IrRef value, const Layout *layout)
{
    IrType type = layout->type;
    SpvId plain = spirv_type(e, type);
    SpvId stored = spirv_stored_type(e, layout, transfer.rule);
    if (plain == stored)
        return value;
    if (ir_is_scalar_or_vector(type)) {
        IrType number = spirv_stored_numeric(type, transfer.rule);
        return transfer.stores ? spirv_convert(e, value, type, number)
                               : spirv_convert(e, value, number, type);
    }
    if (layout_is_one_vector(layout))
        diag_fatal(e->env, e->out.loc, DIAG_UNSUPPORTED,
                   "inline SPIR-V cannot load or store a matrix of one row or column");

    uint32_t count = ir_part_count(e->module, type);
    IrRef *parts = ARENA_ARRAY(e->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++) {
        const Layout *part = layout_part(layout, i).layout;
        SpvId from =
            transfer.stores ? spirv_type(e, part->type) : spirv_stored_type(e, part, transfer.rule);
        parts[i] = spirv_op_of(e, SpvOpCompositeExtract, from, WORDS(value, ir_literal(i)));
        parts[i] = transfer_value(e, transfer, parts[i], part);
    }
    return spirv_op_of(e, SpvOpCompositeConstruct, transfer.stores ? stored : plain, parts, count);
}

// How the value behind a pointer lies in its buffer. NULL if it is in none, or has another type.
static const Layout *pointee_layout(SpirvEmitter *e, IrRef pointer, IrType type, LayoutRule *rule)
{
    IrType given = spirv_type_of(e, pointer);
    const Layout *layout = NULL;
    if (ir_is_pointer(given)) {
        layout = spirv_layout_behind(e, pointer, rule);
    } else if (spirv_is_device_pointer(e, given) &&
               is_pointer_form(ir_compound(e->module, given)->spirv)) {
        *rule = device_rule(e);
        layout = device_layout(e, ir_compound(e->module, given)->spirv->operands[1].value);
    }
    return layout && layout->type == type ? layout : NULL;
}

// Instructions

bool spirv_inline_ends_block(const IrInst *inst)
{
    static const uint16_t terminators[] = {
        SpvOpKill,        SpvOpReturn,           SpvOpTerminateInvocation,  SpvOpTerminateRayKHR,
        SpvOpUnreachable, SpvOpEmitMeshTasksEXT, SpvOpIgnoreIntersectionKHR};
    for (size_t i = 0; inst->op == OP_SPIRV && i < COUNT_OF(terminators); i++) {
        if (inst->args[0] == ir_literal(terminators[i]) && inst->args[1] == ir_literal(ATOM_NONE))
            return true;
    }
    return false;
}

static void push_operand(SpirvEmitter *e, U32Vec *words, IrRef operand)
{
    const IrInst *inst = ir_inst(e->fn, operand);
    bool is_wrapped = inst->op == OP_SPIRV_OPERAND;
    if (is_wrapped && ir_ref_index(inst->args[1]) == IR_SPIRV_AS_LITERAL) {
        if (!ir_is_constant(inst->args[0]) || !ir_is_scalar(spirv_type_of(e, inst->args[0])))
            diag_fatal(e->env, inst->loc, DIAG_NOT_CONSTANT,
                       "a literal operand of an inline instruction must be a constant scalar");
        push_literal(e, words, inst->args[0]);
        return;
    }
    SpvId id;
    bool is_buffer = inst->op == OP_HANDLE && ir_is_buffer(ir_handle_type(e->fn, operand));
    if (is_wrapped || is_buffer) {
        id = spirv_id(e, spirv_descriptor_pointer(e, is_wrapped ? inst->args[0] : operand));
    } else if (ir_ref_kind(operand) == IR_REF_LITERAL) {
        id = spirv_new_id(&e->out);
        spirv_write_text(&e->out, SECTION_SOURCES, SpvOpString, &id, 1,
                         atom_text(e->env, ir_ref_index(operand)));
    } else {
        id = spirv_id(e, operand);
    }
    VEC_PUSH(e->arena, words, id);
}

static IrRef wrapped_sampler(const SpirvEmitter *e, IrRef operand)
{
    const IrInst *inst = ir_inst(e->fn, operand);
    return inst->op == OP_SPIRV_OPERAND && inst->args[1] == ir_literal(IR_SPIRV_AS_SAMPLER)
               ? inst->args[0]
               : IR_NONE;
}

static IrRef write_with_result(SpirvEmitter *e, SpvOp op, SpvId type, U32Vec *words)
{
    words->items[0] = type;
    words->items[1] = spirv_new_id(&e->out);
    bool is_constant = op >= SpvOpConstantTrue && op <= SpvOpSpecConstantOp;
    if (is_constant)
        spirv_write(&e->out, SECTION_DECLARATIONS, op, words->items, words->count);
    else
        spirv_code(e, op, words->items, words->count);
    return ir_literal(words->items[1]);
}

IrRef spirv_inline_instruction(SpirvEmitter *e, const IrInst *inst)
{
    if (inst->op == OP_SPIRV_OPERAND)
        return IR_NONE;
    SpvOp op = (SpvOp)ir_ref_index(inst->args[0]);
    Atom set = ir_ref_index(inst->args[1]);
    const IrRef *operands = inst->args + FIRST_OPERAND;
    uint32_t count = inst->count - FIRST_OPERAND;
    bool has_result = set || inst->type != IR_VOID;
    U32Vec words = {0};
    for (uint32_t i = 0; has_result && i < 2; i++)
        VEC_PUSH(e->arena, &words, 0); // The result's type and id.
    if (set) {
        SpvId import = spirv_import(&e->out, atom_text(e->env, set));
        VEC_PUSH(e->arena, &words, import);
        VEC_PUSH(e->arena, &words, op);
        op = SpvOpExtInst;
    }
    require_needs(e, needs_of_instructions, COUNT_OF(needs_of_instructions), op);
    // Its operand is a type, for which the source gives a value.
    if (op == SpvOpCooperativeMatrixLengthKHR && count == 1) {
        SpvId matrix = spirv_type(e, spirv_type_of(e, operands[--count]));
        VEC_PUSH(e->arena, &words, matrix);
    }
    for (uint32_t i = 0; i < count; i++) {
        IrRef sampler = i + 1 < count ? wrapped_sampler(e, operands[i + 1]) : IR_NONE;
        if (!sampler) {
            push_operand(e, &words, operands[i]);
            continue;
        }
        SpvId pair = spirv_id(e, spirv_sampled_image(e, operands[i++], sampler));
        VEC_PUSH(e->arena, &words, pair);
    }

    Transfer transfer = {.stores = op == SpvOpStore && !has_result && count > 1};
    const Layout *layout = NULL;
    if (transfer.stores || (op == SpvOpLoad && has_result && count > 0))
        layout = pointee_layout(e, operands[0],
                                transfer.stores ? spirv_type_of(e, operands[1]) : inst->type,
                                &transfer.rule);
    if (layout && !transfer.stores) {
        SpvId stored = spirv_stored_type(e, layout, transfer.rule);
        return transfer_value(e, transfer, write_with_result(e, op, stored, &words), layout);
    }
    if (layout)
        words.items[1] = spirv_id(e, transfer_value(e, transfer, operands[1], layout));
    if (has_result) {
        IrRef result = write_with_result(e, op, spirv_type(e, inst->type), &words);
        return inst->type == IR_VOID ? IR_NONE : result;
    }
    spirv_code(e, op, words.items, words.count);
    return IR_NONE;
}

// Builds the instructions and lists of inline SPIR-V.
#include <string.h>

#include "ir/builder.h"

enum {
    MAX_LIST_LENGTH = 1024,
    CAPABILITY_VULKAN_MEMORY_MODEL = 5345,
};

// The opcodes that only compute: composites, conversions, arithmetic, comparisons and bits.
// Division is left out, since it must not be moved before the test that guards it.
static const struct {
    uint8_t first;
    uint8_t last;
} pure_opcodes[] = {{77, 84}, {109, 133}, {142, 152}, {154, 191}, {194, 205}};

static bool is_pure(const IrBuilder *b, uint32_t opcode, Atom set, const IrRef *operands,
                    uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (ir_is_pointer(ir_value_type(b, operands[i])))
            return false;
    }
    if (set)
        return strcmp(atom_text(b->module->env, set), "GLSL.std.450") == 0;
    for (size_t i = 0; i < COUNT_OF(pure_opcodes); i++) {
        if (opcode >= pure_opcodes[i].first && opcode <= pure_opcodes[i].last)
            return true;
    }
    return false;
}

IrRef ir_spirv_instruction(IrBuilder *b, uint32_t opcode, Atom set, IrType type,
                           const IrRef *operands, uint32_t count)
{
    Arena *scratch = b->module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    IrRef *args = ARENA_ARRAY(scratch, IrRef, count + 2);
    args[0] = ir_literal(opcode);
    args[1] = ir_literal(set);
    for (uint32_t i = 0; i < count; i++)
        args[i + 2] = operands[i];
    bool is_value = type != IR_VOID && is_pure(b, opcode, set, operands, count);
    IrRef result = ir_emit(b, is_value ? OP_SPIRV_VALUE : OP_SPIRV, type, args, count + 2);
    arena_release(scratch, mark);
    return result;
}

static bool are_equal(const IrSpirvForm *a, const IrSpirvForm *b)
{
    return a->code == b->code && a->count == b->count &&
           (!a->count || memcmp(a->operands, b->operands, a->count * sizeof(*a->operands)) == 0);
}

void ir_spirv_append(IrModule *module, const IrSpirvForm **list, const IrSpirvForm *form)
{
    Arena *arena = module->env->arena;
    for (uint32_t length = 0; *list; length++) {
        if (are_equal(*list, form))
            return;
        if (length == MAX_LIST_LENGTH)
            diag_limit(module->env, LOC_NONE,
                       "there are more than %d decorations or execution modes in one place",
                       MAX_LIST_LENGTH);
        list = &((IrSpirvForm *)*list)->next;
    }
    IrSpirvForm *copy = ARENA_NEW(arena, IrSpirvForm);
    *copy = (IrSpirvForm){.code = form->code, .count = form->count};
    if (form->count)
        copy->operands = arena_copy(arena, form->operands, form->count * sizeof(*form->operands));
    *list = copy;
}

static void add_once(IrModule *module, U32Vec *list, uint32_t item)
{
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->items[i] == item)
            return;
    }
    if (list->count == MAX_LIST_LENGTH)
        diag_limit(module->env, LOC_NONE,
                   "the source asks for more than %d capabilities or extensions", MAX_LIST_LENGTH);
    VEC_PUSH(module->env->arena, list, item);
}

void ir_spirv_need_capability(IrModule *module, uint32_t capability)
{
    module->meaning.has_formal_memory_model |= capability == CAPABILITY_VULKAN_MEMORY_MODEL;
    add_once(module, &module->spirv_needs.capabilities, capability);
}

void ir_spirv_need_extension(IrModule *module, Atom extension)
{
    add_once(module, &module->spirv_needs.extensions, extension);
}

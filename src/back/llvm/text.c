// Spells types, constants and operands.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "back/llvm/printer.h"
#include "base/number.h"

const char *llvm_scalar(LaneType type)
{
    static const char names[][8] = {"void", "i1", "i32", "float", "i64", "double", "ptr"};
    return names[type];
}

const char *llvm_vector(LlvmPrinter *p, const char *scalar, uint32_t count)
{
    return count ? arena_format(p->env->scratch, "<%u x %s>", count, scalar) : scalar;
}

const char *llvm_type(LlvmPrinter *p, LaneType type, bool is_varying)
{
    return llvm_vector(p, llvm_scalar(type), is_varying ? CPU_LANES : 0);
}

const char *llvm_suffix(LlvmPrinter *p, const char *scalar, uint32_t count)
{
    const char *name = scalar[0] == 'f' ? "f32" : scalar[0] == 'd' ? "f64" : scalar;
    return count ? arena_format(p->env->scratch, "v%u%s", count, name) : name;
}

const char *llvm_value(LlvmPrinter *p, const char *format, ...)
{
    const char *name = arena_format(p->env->scratch, "%%v%u", p->temporaries++);
    buffer_format(&p->out, "  %s = ", name);
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&p->out, format, arguments);
    va_end(arguments);
    buffer_append_char(&p->out, '\n');
    return name;
}

void llvm_line(LlvmPrinter *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&p->out, format, arguments);
    va_end(arguments);
    buffer_append_char(&p->out, '\n');
}

void llvm_declare(LlvmPrinter *p, const char *format, ...)
{
    Buffer text = {.arena = p->env->scratch};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&text, format, arguments);
    va_end(arguments);
    Atom key = atom_from_text(p->env, buffer_text(&text));
    if (!map_get(&p->declared, key))
        buffer_format(&p->declarations, "declare %s\n", buffer_text(&text));
    map_put(p->env->arena, &p->declared, key, 1);
}

static const char *scalar_constant(LlvmPrinter *p, LaneType type, uint64_t bits)
{
    Arena *arena = p->env->scratch;
    if (type == LANE_BOOL)
        return bits ? "true" : "false";
    if (type == LANE_POINTER)
        return "null";
    if (!lane_is_float(type))
        return arena_format(arena, "%" PRId64, type == LANE_I32 ? (int32_t)bits : (int64_t)bits);
    if (type == LANE_F32) {
        double value = float_from_bits(bits, 32);
        if (isnan(value)) // Widening could change its bits.
            return arena_format(arena, "bitcast (i32 %" PRId32 " to float)", (int32_t)bits);
        memcpy(&bits, &value, sizeof bits);
    }
    return arena_format(arena, "0x%016" PRIX64, bits);
}

const char *llvm_constant(LlvmPrinter *p, const LaneInst *constant, bool is_varying)
{
    const char *scalar = scalar_constant(p, constant->type, lane_bits(constant));
    if (!is_varying)
        return scalar;
    if (!lane_bits(constant))
        return "zeroinitializer";
    Buffer text = {.arena = p->env->scratch};
    for (uint32_t i = 0; i < CPU_LANES; i++)
        buffer_format(&text, "%s%s %s", i ? ", " : "<", llvm_scalar(constant->type), scalar);
    buffer_append_char(&text, '>');
    return buffer_text(&text);
}

const char *llvm_operand(LlvmPrinter *p, LaneRef ref, bool is_varying)
{
    const LaneInst *inst = &p->code[ref];
    if (inst->op == LANE_CONSTANT)
        return llvm_constant(p, inst, is_varying);
    if (!is_varying || (inst->flags & LANE_VARYING))
        return p->names[ref];
    const char *type = llvm_type(p, inst->type, true);
    const char *first = llvm_value(p, "insertelement %s poison, %s %s, i32 0", type,
                                   llvm_scalar(inst->type), p->names[ref]);
    return llvm_value(p, "shufflevector %s %s, %s poison, <8 x i32> zeroinitializer", type, first,
                      type);
}

const char *llvm_shuffle(LlvmPrinter *p, const char *type, const char *first, const char *second,
                         const uint32_t *sources, uint32_t count)
{
    Buffer mask = {.arena = p->env->scratch};
    for (uint32_t i = 0; i < count; i++) {
        buffer_append_text(&mask, i ? ", i32 " : "i32 ");
        buffer_append_decimal(&mask, sources[i]);
    }
    return llvm_value(p, "shufflevector %s %s, %s %s, <%u x i32> <%s>", type, first, type,
                      second ? second : "poison", count, buffer_text(&mask));
}

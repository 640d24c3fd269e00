// Reflects types, constants and annotations.
#include "reflect/types.h"

#include "ir/constant.h"
#include "layout/values.h"

_Static_assert((int)REFRACT_SCALAR_FLOAT64 == IR_F64 &&
                   (int)REFRACT_SCALAR_MIN16FLOAT == IR_MIN_F16,
               "the public scalars are those of the IR");

typedef VEC(double) Numbers;

const char *reflect_scalar_name(refract_scalar scalar)
{
    static const char names[][12] = {"void",    "bool",     "int8_t",    "uint8_t",
                                     "int16_t", "uint16_t", "int",       "uint",
                                     "int64_t", "uint64_t", "float16_t", "float",
                                     "double",  "min16int", "min16uint", "min16float"};
    return names[scalar];
}

const char *reflect_text(const Reflector *reflector, Atom atom)
{
    const Env *env = reflector->module->env;
    return atom ? arena_copy_text(reflector->arena, atom_text(env, atom), atom_length(env, atom))
                : "";
}

// Without a constant, the numbers are zeros.
static void add_numbers(const Reflector *reflector, Numbers *numbers, IrType type, IrRef constant)
{
    const IrModule *module = reflector->module;
    const IrConstant *value = constant ? ir_constant(module, constant) : NULL;
    if (ir_is_scalar_or_vector(type)) {
        bool has_bits = value && value->kind == IR_CONSTANT_NUMERIC;
        for (uint32_t i = 0; i < ir_width(type); i++)
            VEC_PUSH(reflector->arena, numbers,
                     has_bits ? ir_const_as_float(module, constant, i) : 0);
        return;
    }
    bool has_parts = value && value->kind == IR_CONSTANT_AGGREGATE;
    for (uint32_t i = 0; i < ir_part_count(module, type); i++)
        add_numbers(reflector, numbers, ir_part_type(module, type, i),
                    has_parts ? value->parts[i] : IR_NONE);
}

const refract_value *reflect_value(const Reflector *reflector, Atom text, IrRef constant)
{
    Numbers numbers = {0};
    if (constant)
        add_numbers(reflector, &numbers, ir_constant(reflector->module, constant)->type, constant);
    refract_value value = {reflect_text(reflector, text), numbers.count, numbers.items};
    return arena_copy(reflector->arena, &value, sizeof value);
}

const refract_annotation *const *reflect_annotations(const Reflector *reflector,
                                                     IrAnnotations annotations)
{
    const refract_annotation **list =
        ARENA_ARRAY(reflector->arena, const refract_annotation *, annotations.count);
    for (uint32_t i = 0; i < annotations.count; i++) {
        const IrAnnotation *source = &annotations.items[i];
        refract_annotation *annotation = ARENA_NEW(reflector->arena, refract_annotation);
        annotation->name = reflect_text(reflector, source->name);
        annotation->value = reflect_value(reflector, source->text, source->value);
        list[i] = annotation;
    }
    return list;
}

static const refract_member *reflect_member(Reflector *reflector, const IrMember *declaration,
                                            LayoutMember placed, LayoutRule rule)
{
    refract_member member = {
        .name = declaration->is_base ? "" : reflect_text(reflector, declaration->name),
        .semantic = reflect_text(reflector, declaration->semantic),
        .type = reflect_type(reflector, placed.layout, rule, declaration),
        .offset = placed.offset == LAYOUT_UNPLACED ? REFRACT_NONE : placed.offset,
        .annotation_count = declaration->annotations.count,
        .annotations = reflect_annotations(reflector, declaration->annotations),
    };
    if (declaration->default_value) {
        member.default_value = reflect_value(reflector, ATOM_NONE, declaration->default_value);
        member.default_bytes = layout_encode_constant(
            reflector->module, reflector->arena, declaration->default_value, placed.layout, rule);
    }
    return arena_copy(reflector->arena, &member, sizeof member);
}

static const refract_type *reflect_struct(Reflector *reflector, const Layout *layout,
                                          LayoutRule rule)
{
    refract_type *type = map_get_pointer(&reflector->struct_types, (uintptr_t)layout);
    if (type)
        return type;
    const IrCompoundType *compound = ir_compound(reflector->module, layout->type);
    const refract_member **members =
        ARENA_ARRAY(reflector->arena, const refract_member *, compound->count);
    for (uint32_t i = 0; i < compound->count; i++)
        members[i] = reflect_member(reflector, &compound->members[i], layout->members[i], rule);
    type = ARENA_NEW(reflector->arena, refract_type);
    *type = (refract_type){.kind = REFRACT_TYPE_STRUCT,
                           .name = reflect_text(reflector, compound->name),
                           .size = layout->size,
                           .member_count = compound->count,
                           .members = members};
    map_put_pointer(reflector->module->env->arena, &reflector->struct_types, (uintptr_t)layout,
                    type);
    return type;
}

static const char *name_of_number(const Reflector *reflector, const refract_type *type)
{
    const char *scalar = reflect_scalar_name(type->scalar);
    if (type->kind == REFRACT_TYPE_MATRIX)
        return arena_format(reflector->arena, "%s%ux%u", scalar, type->rows, type->columns);
    return type->kind == REFRACT_TYPE_VECTOR
               ? arena_format(reflector->arena, "%s%u", scalar, type->columns)
               : scalar;
}

const refract_type *reflect_type(Reflector *reflector, const Layout *layout, LayoutRule rule,
                                 const IrMember *declaration)
{
    IrTypeKind kind = ir_type_kind(reflector->module, layout->type);
    if (kind == IR_TYPE_STRUCT)
        return reflect_struct(reflector, layout, rule);

    refract_type *type = ARENA_NEW(reflector->arena, refract_type);
    *type = (refract_type){.name = "", .size = layout->size};
    if (kind == IR_TYPE_ARRAY) {
        type->kind = REFRACT_TYPE_ARRAY;
        type->stride = layout->stride;
        type->element_count = ir_part_count(reflector->module, layout->type);
        type->element = reflect_type(reflector, layout->element, rule, declaration);
    } else if (ir_is_numeric(layout->type)) {
        bool is_vector = kind == IR_TYPE_VECTOR || declaration->is_vector1;
        type->kind = kind == IR_TYPE_MATRIX ? REFRACT_TYPE_MATRIX
                     : is_vector            ? REFRACT_TYPE_VECTOR
                                            : REFRACT_TYPE_SCALAR;
        type->scalar = (refract_scalar)ir_scalar_of(layout->type);
        type->rows = max_u32(ir_rows(layout->type), 1);
        type->columns = ir_width(layout->type);
        type->is_row_major = layout->row_major;
        type->stride = layout->matrix_stride;
        type->name = declaration->type_name ? reflect_text(reflector, declaration->type_name)
                                            : name_of_number(reflector, type);
    }
    return type;
}

const refract_type *reflect_loose_type(Reflector *reflector, IrType type, Atom name)
{
    const Layout *layout = layout_cached(&reflector->layouts, type, LAYOUT_SCALAR, true);
    return reflect_type(reflector, layout, LAYOUT_SCALAR, &(IrMember){.type_name = name});
}

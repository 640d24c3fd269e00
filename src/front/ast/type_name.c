// Spells types for messages.
#include "front/ast/ast.h"
#include "front/ast/object_names.h"

static void append_type(const Env *env, Buffer *out, const AstType *type);

static void append_numeric(const Env *env, Buffer *out, const AstType *type)
{
    if (type->norm != AST_NORM_NONE)
        buffer_append_text(out, type->norm == AST_NORM_SIGNED ? "snorm " : "unorm ");
    if (type->is_row_major != type->plain->is_row_major)
        buffer_append_text(out, type->is_row_major ? "row_major " : "column_major ");

    const char *scalar = ast_scalars[ast_scalar_concrete(type->scalar)].name;
    if (type->enum_name)
        buffer_append_text(out, atom_text(env, type->enum_name));
    else if (type->kind == AST_TYPE_SCALAR)
        buffer_append_text(out, scalar);
    else if (type->kind == AST_TYPE_MATRIX)
        buffer_format(out, "%s%ux%u", scalar, type->rows, type->columns);
    else if (type->columns > AST_MAX_DIMENSION)
        buffer_format(out, "vector<%s, %u>", scalar, type->columns);
    else
        buffer_format(out, "%s%u", scalar, type->columns);
}

static void append_array(const Env *env, Buffer *out, const AstType *type)
{
    append_type(env, out, ast_type_innermost(type));
    for (; type->kind == AST_TYPE_ARRAY; type = type->element) {
        if (type->count == AST_UNSIZED)
            buffer_append_text(out, "[]");
        else
            buffer_format(out, "[%u]", type->count);
    }
}

static void append_object(const Env *env, Buffer *out, const AstType *type)
{
    bool is_pointer = type->object.kind == AST_OBJECT_BUFFER_POINTER;
    buffer_append_text(out, type->spirv  ? atom_text(env, type->spirv->name)
                            : is_pointer ? "vk::BufferPointer"
                                         : ast_object_name(type));
    if (type->object.kind == AST_OBJECT_RAY_QUERY)
        buffer_format(out, "<%u>", type->count);
    if (!type->element || type->object.kind == AST_OBJECT_UNRESOLVED)
        return;
    buffer_append_char(out, '<');
    append_type(env, out, type->element);
    if (type->count)
        buffer_format(out, ", %u", type->count);
    buffer_append_char(out, '>');
}

static void append_type(const Env *env, Buffer *out, const AstType *type)
{
    switch ((AstTypeKind)type->kind) {
    case AST_TYPE_SCALAR:
    case AST_TYPE_VECTOR:
    case AST_TYPE_MATRIX:
        append_numeric(env, out, type);
        break;
    case AST_TYPE_ARRAY:
        append_array(env, out, type);
        break;
    case AST_TYPE_STRUCT:
        buffer_append_text(out, type->record->name ? atom_text(env, type->record->name)
                                                   : "(anonymous struct)");
        break;
    case AST_TYPE_OBJECT:
        append_object(env, out, type);
        break;
    case AST_TYPE_VOID:
        buffer_append_text(out, "void");
        break;
    case AST_TYPE_ERROR:
        buffer_append_text(out, "(invalid type)");
        break;
    }
}

const char *ast_type_name(const AstUnit *unit, const AstType *type)
{
    Buffer out = {.arena = unit->env->arena};
    append_type(unit->env, &out, type);
    return buffer_text(&out);
}

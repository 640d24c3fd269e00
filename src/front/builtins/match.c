// Chooses among the rows of one name, and explains a call that none of them takes.
#include "front/builtins/emit.h"
#include "front/builtins/signature.h"

// How far the most promising row got.
typedef enum Progress {
    PROGRESS_WRONG_DIALECT,
    PROGRESS_WRONG_OBJECT,
    PROGRESS_WRONG_TEMPLATE,
    PROGRESS_WRONG_COUNT,
    PROGRESS_WRONG_TYPES,
    PROGRESS_MATCHED,
} Progress;

static uint32_t texture_class(AstObject object)
{
    uint32_t class_bit = 0;
    switch ((AstDimension)object.dimension) {
    case AST_DIM_NONE:
        return 0;
    case AST_DIM_CUBE:
        return object.is_arrayed ? ON_CUBE_ARRAY : ON_CUBE;
    case AST_DIM_1D:
        class_bit = object.is_arrayed ? ON_1D_ARRAY : ON_1D;
        break;
    case AST_DIM_2D:
        if (object.is_multisampled)
            class_bit = object.is_arrayed ? ON_2DMS_ARRAY : ON_2DMS;
        else
            class_bit = object.is_arrayed ? ON_2D_ARRAY : ON_2D;
        break;
    case AST_DIM_3D:
        class_bit = ON_3D;
        break;
    case AST_DIM_BUFFER:
        class_bit = ON_BUFFER;
        break;
    }
    return object.is_writable ? class_bit << ON_WRITABLE_SHIFT : class_bit;
}

// One of the ON_ bits, or none.
static uint32_t object_class(const AstType *type)
{
    if (type->kind != AST_TYPE_OBJECT)
        return 0;
    AstObject object = type->object;
    switch (object.kind) {
    case AST_OBJECT_TEXTURE:
        return texture_class(object);
    case AST_OBJECT_STRUCTURED_BUFFER:
        return object.is_writable ? ON_RW_STRUCTURED : ON_STRUCTURED;
    case AST_OBJECT_APPEND_BUFFER:
        return ON_APPEND;
    case AST_OBJECT_CONSUME_BUFFER:
        return ON_CONSUME;
    case AST_OBJECT_BYTE_BUFFER:
        return object.is_writable ? ON_RW_BYTES : ON_BYTES;
    case AST_OBJECT_FEEDBACK_TEXTURE:
        return ON_FEEDBACK;
    case AST_OBJECT_SUBPASS_INPUT:
        return object.is_multisampled ? ON_SUBPASS_MS : ON_SUBPASS;
    case AST_OBJECT_RAY_QUERY:
        return ON_RAY_QUERY;
    case AST_OBJECT_POINT_STREAM:
    case AST_OBJECT_LINE_STREAM:
    case AST_OBJECT_TRIANGLE_STREAM:
        return ON_STREAM;
    default:
        return 0;
    }
}

static uint32_t size_count(AstObject object)
{
    uint32_t dimensions =
        object.dimension == AST_DIM_CUBE ? 2 : ast_dimension_size((AstDimension)object.dimension);
    return dimensions + object.is_arrayed;
}

static bool role_applies(BuiltinRole role, AstObject object)
{
    switch (role) {
    case ROLE_OFFSET:
        return !object.is_writable && object.dimension != AST_DIM_CUBE &&
               object.dimension != AST_DIM_BUFFER;
    case ROLE_SAMPLER:
        return !object.is_combined;
    case ROLE_SAMPLE_INDEX:
    case ROLE_SAMPLE_COUNT:
        return object.is_multisampled;
    case ROLE_SECOND_SIZE:
        return size_count(object) >= 2;
    case ROLE_THIRD_SIZE:
        return size_count(object) >= 3;
    default:
        return true;
    }
}

static uint32_t make_id(const BuiltinCall *call, uint32_t number)
{
    if (!call->object)
        return number;
    const AstType *type = call->object->type;
    if (type->object.kind == AST_OBJECT_RAY_QUERY)
        return number | type->count << BUILTIN_ID_RAY_FLAGS_SHIFT;
    const BuiltinRow *row = builtin_row(number);
    uint32_t id = number;
    for (uint32_t i = 0; i < BUILTIN_MAX_PARAMETERS && row->parameters[i]; i++) {
        if (!role_applies(pattern_role(row->parameters[i]), type->object))
            id |= 1u << (BUILTIN_ID_LACKING_SHIFT + i);
    }
    return id;
}

// Gives each argument its pattern, if their number suits.
static bool assign_patterns(uint32_t id, uint32_t argument_count, BuiltinPattern *patterns)
{
    uint32_t count = builtin_id_parameters(id, patterns);
    if (argument_count < count)
        return (patterns[argument_count] & PATTERN_OPTIONAL) != 0;
    for (; count < argument_count; count++) {
        if (count == 0 || !(patterns[count - 1] & PATTERN_REPEATS))
            return false;
        patterns[count] = patterns[count - 1];
    }
    return true;
}

static bool is_template(const BuiltinRow *row)
{
    bool found = pattern_element(row->result) == ELEMENT_DATA;
    for (uint32_t i = 0; i < BUILTIN_MAX_PARAMETERS; i++)
        found |= pattern_element(row->parameters[i]) == ELEMENT_DATA;
    return found;
}

static bool is_of_other_dialect(const AstUnit *unit, const BuiltinRow *row)
{
    return row->rules & (unit->rules->has_model_6_intrinsics ? RULE_FXC_ONLY : RULE_DXC_ONLY);
}

static Progress try_row(AstUnit *unit, const BuiltinCall *call, uint32_t number,
                        BuiltinMatch *match)
{
    const BuiltinRow *row = builtin_row(number);
    if (is_of_other_dialect(unit, row))
        return PROGRESS_WRONG_DIALECT;
    if (call->object && !(row->objects & object_class(call->object->type)))
        return PROGRESS_WRONG_OBJECT;
    if (call->template_argument && !is_template(row))
        return PROGRESS_WRONG_TEMPLATE;
    BuiltinPattern patterns[BUILTIN_MAX_ARGUMENTS];
    match->id = make_id(call, number);
    if (!assign_patterns(match->id, call->argument_count, patterns))
        return PROGRESS_WRONG_COUNT;
    return builtin_bind_signature(unit, call, row, patterns, match) ? PROGRESS_MATCHED
                                                                    : PROGRESS_WRONG_TYPES;
}

uint32_t builtin_usable_id(const AstUnit *unit, const AstExpr *object, uint32_t number)
{
    const BuiltinRow *row = builtin_row(number);
    if (is_of_other_dialect(unit, row) || (object && !(row->objects & object_class(object->type))))
        return BUILTIN_NONE;
    return make_id(&(BuiltinCall){.object = object}, number);
}

static void report_wrong_types(AstUnit *unit, const BuiltinCall *call, const BuiltinRow *row)
{
    Env *env = unit->env;
    const char *types = "";
    for (uint32_t i = 0; i < call->argument_count; i++) {
        types = arena_format(env->arena, "%s%s%s", types, i ? ", " : "",
                             ast_type_name(unit, call->arguments[i]->type));
    }
    diag_error(env, call->loc, DIAG_NO_OVERLOAD, "no overload of '%s' takes (%s)", row->name,
               types);
    if (call->template_argument && call->template_argument->has_objects)
        diag_note(env, call->loc, "the template argument cannot hold objects");
    if (pattern_direction(row->parameters[0]) == AST_DIRECTION_REFERENCE)
        diag_note(env, call->loc,
                  "the destination must be a scalar of 32 or 64 bits, and for "
                  "arithmetic an integer");
    BuiltinElement result = pattern_element(row->result);
    if ((result == ELEMENT_INT16 || result == ELEMENT_UINT16 || result == ELEMENT_HALF) &&
        !env->language->native_16bit_types)
        diag_note(env, call->loc, "it needs -enable-16bit-types");
}

static void report_failure(AstUnit *unit, const BuiltinCall *call, Progress progress)
{
    Env *env = unit->env;
    const BuiltinRow *row = builtin_row(call->name);
    switch (progress) {
    case PROGRESS_WRONG_DIALECT:
        diag_error(env, call->loc, DIAG_UNDECLARED, "'%s' does not exist in profile %s", row->name,
                   env->language->profile.name);
        break;
    case PROGRESS_WRONG_OBJECT:
        diag_error(env, call->loc, DIAG_MEMBER, "'%s' has no method '%s'",
                   ast_type_name(unit, call->object->type), row->name);
        break;
    case PROGRESS_WRONG_TEMPLATE:
        diag_error(env, call->loc, DIAG_TEMPLATE, "'%s' takes no template argument", row->name);
        break;
    case PROGRESS_WRONG_COUNT:
        diag_error(env, call->loc, DIAG_NO_OVERLOAD, "no overload of '%s' takes %u argument%s",
                   row->name, call->argument_count, call->argument_count == 1 ? "" : "s");
        break;
    default:
        report_wrong_types(unit, call, row);
        break;
    }
}

// A groupshared variable that is sent to the mesh stage lives in a space of its own, which must be
// known before any use of it is generated.
static void mark_payload(const BuiltinCall *call)
{
    const AstExpr *payload = call->arguments[call->argument_count - 1];
    if (payload->kind == EXPR_VARIABLE)
        payload->variable->qualifiers |= AST_PAYLOAD;
}

bool builtin_match(AstUnit *unit, const BuiltinCall *call, BuiltinMatch *match)
{
    Progress best = PROGRESS_WRONG_DIALECT;
    for (uint32_t number = call->name; number; number = builtin_next_overload(number)) {
        Progress progress = try_row(unit, call, number, match);
        if (progress == PROGRESS_MATCHED) {
            if (builtin_interface(match->id) == BUILTIN_INTERFACE_DISPATCH_MESH)
                mark_payload(call);
            return true;
        }
        if (progress > best)
            best = progress;
    }
    report_failure(unit, call, best);
    return false;
}

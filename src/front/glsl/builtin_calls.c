// Matches calls against the signatures of functions.def.
#include <stddef.h>
#include <string.h>

#include "front/builtins/builtins.h"
#include "front/glsl/spirv.h"
#include "ir/order.h"

// What T may be: sets of AstScalar, and marks for the rows that have no signature.
enum {
    FIXED = 1 << AST_FLOAT,
    FLOATS = 1 << AST_FLOAT | 1 << AST_FLOAT16,
    WIDE_REALS = 1 << AST_FLOAT | 1 << AST_DOUBLE,
    REALS = FLOATS | WIDE_REALS,
    WORDS = 1 << AST_INT | 1 << AST_UINT,
    SIGNED = REALS | 1 << AST_INT8 | 1 << AST_INT16 | 1 << AST_INT | 1 << AST_INT64,
    NUMBERS = SIGNED | 1 << AST_UINT8 | 1 << AST_UINT16 | 1 << AST_UINT | 1 << AST_UINT64,
    INTEGERS = NUMBERS & ~REALS,
    ATOMICS = WORDS | 1 << AST_INT64 | 1 << AST_UINT64,
    HALVES = 1 << AST_FLOAT16,
    SMALL = 1 << AST_INT8 | 1 << AST_UINT8 | 1 << AST_INT16 | 1 << AST_UINT16,
    UP_TO_WORDS = 1 << AST_INT8 | 1 << AST_INT16 | 1 << AST_INT,
    LONGS = 1 << AST_INT64,
    BITS = INTEGERS | 1 << AST_BOOL,
    ANY = NUMBERS | 1 << AST_BOOL,
    TEXELS = FIXED | WORDS,
    TEXTURES = 1 << AST_SCALAR_COUNT,
    FORMAT = 2 << AST_SCALAR_COUNT,
    TENSORS = 4 << AST_SCALAR_COUNT,
};

#define JOIN(a, b) a##b
#define TEXTS_OF_ROW(line) JOIN(row_, line)
#define OWN(name) WITH(name, 0)
#define SPIRV(opcode) WITH(instruction, opcode)
#define OP(id) WITH(op, OP_##id)
#define RUN_TIME_FUNCTIONS FUNCTION(, 0, "", WITH(op, 0), CORE, 0)

// The texts of each row lie end to end: its name, its signature and its name in the shared table.
#define SHARED(name) #name
#define WITH(name, detail) ""
static const struct Texts {
#define FUNCTION(name, scalars, signature, becomes, feature, stages)                               \
    char TEXTS_OF_ROW(__LINE__)[sizeof(#name "\0" signature "\0" becomes)];
#include "front/glsl/functions.def"
#undef FUNCTION
} texts = {
#define FUNCTION(name, scalars, signature, becomes, feature, stages)                               \
#name "\0" signature "\0" becomes,
#include "front/glsl/functions.def"
#undef FUNCTION
};
#undef SHARED
#undef WITH

typedef struct Function {
    uint32_t scalars;
    uint16_t texts;
    uint16_t stages;
    uint8_t feature;
    uint8_t expansion; // Unless it has a name in the shared table.
    uint16_t detail;
} Function;

static const Function functions[] = {
#define SHARED(name) 0, 0
#define WITH(name, detail) GLSL_##name, detail
#define FUNCTION(name, scalars, signature, becomes, feature, stages)                               \
    {scalars, offsetof(struct Texts, TEXTS_OF_ROW(__LINE__)), stages, FEATURE_##feature, becomes},
#include "front/glsl/functions.def"
#undef FUNCTION
};

static const char *name_of(const Function *row)
{
    return (const char *)&texts + row->texts;
}

static const char *text_after(const char *text)
{
    return text + strlen(text) + 1;
}

static const char *signature_of(const Function *row)
{
    return text_after(name_of(row));
}

typedef struct Pattern {
    char mark;
    char scalar;
    char shape;
} Pattern;

// What a call has settled of a signature.
typedef struct Match {
    const Function *row;
    AstScalar scalar;
    uint32_t size;
    uint32_t other_size;
    uint32_t cost;
} Match;

static const Name *look_up(Parser *p, Atom atom)
{
    Name *name = &p->names[atom];
    if (name->is_function_known)
        return name;
    name->is_function_known = true;
    name->is_constant_function = true;
    const char *text = text_of(p, atom);
    for (uint32_t i = 0; i < COUNT_OF(functions) && !name->first_function; i++) {
        const char *own = name_of(&functions[i]);
        name->is_constant_function &= own[0] != 0;
        if (own[0] == text[0] && strcmp(own, text) == 0)
            name->first_function = (uint16_t)(i + 1);
    }
    return name;
}

const char *glsl_builtin_function_name(uint32_t index)
{
    return index < COUNT_OF(functions) ? name_of(&functions[index]) : NULL;
}

const char *glsl_usable_signature(const Parser *p, uint32_t index)
{
    const Function *row = &functions[index];
    return has_feature(p, row->feature) && in_stages(p, row->stages) ? signature_of(row) : NULL;
}

bool glsl_names_builtin_function(Parser *p, Atom name)
{
    return look_up(p, name)->first_function != 0;
}

bool glsl_is_builtin_function(Parser *p, Atom name)
{
    uint32_t first = look_up(p, name)->first_function;
    return first && has_feature(p, functions[first - 1].feature) &&
           in_stages(p, functions[first - 1].stages);
}

static Pattern read_pattern(const char **signature)
{
    const char *text = *signature + (**signature == ' ');
    Pattern pattern = {0};
    if (*text < 'A' && *text != '-') // All marks come before the letters.
        pattern.mark = *text++;
    pattern.scalar = *text++;
    if (pattern.scalar != '-')
        pattern.shape = *text++;
    *signature = text;
    return pattern;
}

static AstScalar scalar_of(const Match *match, char letter)
{
    static const char letters[] = "fiubdhcCsSlL";
    static const uint8_t scalars[] = {AST_FLOAT,  AST_INT,     AST_UINT,  AST_BOOL,
                                      AST_DOUBLE, AST_FLOAT16, AST_INT8,  AST_UINT8,
                                      AST_INT16,  AST_UINT16,  AST_INT64, AST_UINT64};
    if (letter == 'I' || letter == 'U') {
        uint32_t bits = ast_scalars[match->scalar].bits;
        const char *pair = bits == 8 ? "cC" : bits == 16 ? "sS" : bits == WORD_BITS ? "iu" : "lL";
        letter = pair[letter == 'U'];
    }
    return letter == 'T' ? match->scalar : scalars[strchr(letters, letter) - letters];
}

static bool settle(uint32_t *size, uint32_t given)
{
    if (*size == 0)
        *size = given;
    return *size == given;
}

static bool fits_shape(Match *match, char shape, const AstType *type)
{
    if (shape == 'm' || shape == 'q')
        return type->kind == AST_TYPE_MATRIX && settle(&match->size, type->columns) &&
               settle(&match->other_size, type->rows) &&
               (shape == 'm' || type->rows == type->columns);
    if (type->kind == AST_TYPE_MATRIX)
        return false;
    if (shape == 'n' || shape == 'v' || shape == 'w')
        return (shape == 'n' || type->columns > 1) &&
               settle(shape == 'w' ? &match->other_size : &match->size, type->columns);
    return type->columns == shape - '0';
}

static bool is_object_of(const Match *match, char letter, const AstType *type)
{
    const AstSpirvType *spirv = type->spirv;
    const AstType *texture = glsl_opaque(type);
    switch (letter) {
    case 'A':
        return ast_type_is_object(type, AST_OBJECT_ACCELERATION_STRUCTURE);
    case 'Q':
        return ast_type_is_object(type, AST_OBJECT_RAY_QUERY);
    case 'H':
        return spirv &&
               spirv->opcode == (strstr(name_of(match->row), "NV") ? OPCODE_TYPE_HIT_OBJECT_NV
                                                                   : OPCODE_TYPE_HIT_OBJECT);
    case 'R':
        return spirv && spirv->opcode == OPCODE_TYPE_IMAGE && spirv->operands.count &&
               spirv->operands.items[0].type->scalar == match->scalar;
    case 'X':
    case 'Y':
        return texture->object.is_combined && texture->object.dimension == AST_DIM_2D &&
               texture->object.is_arrayed == (letter == 'Y') && !texture->object.is_multisampled &&
               texture->count == 0 && texture->element->scalar == AST_FLOAT;
    default:
        return false;
    }
}

// The length of the array that takes the result, or zero.
static uint32_t result_length(Pattern pattern)
{
    return pattern.mark == '=' ? 2 : pattern.mark == '+' ? 3 : 0;
}

static uint32_t argument_cost(const Parser *p, Match *match, Pattern pattern, const AstType *type)
{
    if (type->has_objects)
        return glsl_opaque(type) && is_object_of(match, pattern.scalar, type) ? 0 : NO_CONVERSION;
    if (strchr("AQHRXY", pattern.scalar))
        return NO_CONVERSION;
    if (result_length(pattern)) {
        if (type->kind != AST_TYPE_ARRAY || type->count != result_length(pattern))
            return NO_CONVERSION;
        type = type->element;
        pattern.mark = '&';
    }
    if (!glsl_is_number(type) || !fits_shape(match, pattern.shape, type))
        return NO_CONVERSION;
    AstScalar scalar = scalar_of(match, pattern.scalar);
    if (pattern.mark == '>')
        return glsl_scalar_cost(p, scalar, type->scalar);
    if (pattern.mark == '&' || pattern.mark == '*' || pattern.mark == '@')
        return scalar == type->scalar ? 0 : NO_CONVERSION;
    return glsl_scalar_cost(p, type->scalar, scalar);
}

static Match try_row(const Parser *p, const Function *row, AstScalar scalar, const Call *call)
{
    Match match = {.row = row, .scalar = scalar};
    const char *signature = signature_of(row);
    read_pattern(&signature);
    uint32_t count = 0;
    for (; *signature && count < call->count && match.cost < NO_CONVERSION; count++)
        match.cost +=
            argument_cost(p, &match, read_pattern(&signature), call->arguments[count]->type);
    if (*signature || count < call->count)
        match.cost = NO_CONVERSION;
    return match;
}

static const AstType *type_of(Parser *p, const Match *match, Pattern pattern)
{
    if (pattern.scalar == '-')
        return ast_type_void(p->unit);
    AstScalar scalar = scalar_of(match, pattern.scalar);
    switch (pattern.shape) {
    case 'n':
    case 'v':
        return ast_type_scalar_or_vector(p->unit, scalar, match->size);
    case 'w':
        return ast_type_vector(p->unit, scalar, match->other_size);
    case 'm':
    case 'q':
    case 'o':
        return ast_type_matrix(p->unit, scalar, match->other_size, match->size);
    case 't':
        return ast_type_matrix(p->unit, scalar, match->size, match->other_size);
    case 'x':
        return ast_type_matrix(p->unit, scalar, 4, 3);
    default:
        return ast_type_scalar_or_vector(p->unit, scalar, (uint32_t)(pattern.shape - '0'));
    }
}

static bool is_shared_memory(const AstExpr *place)
{
    while (place->kind == EXPR_MEMBER || place->kind == EXPR_INDEX || place->kind == EXPR_SWIZZLE)
        place = place->left;
    return place->kind == EXPR_CONTENTS ||
           (place->kind == EXPR_VARIABLE &&
            has_word(glsl_variable_of(place->variable), WORD(SHARED) | WORD(TASK_PAYLOAD)));
}

static bool is_input(const AstExpr *expr)
{
    const AstVariable *root = ast_expr_root_variable(expr);
    return root && root->storage == AST_STORAGE_INTERFACE &&
           has_word(glsl_variable_of(root), WORD(IN));
}

static AstExpr *pass_argument(Parser *p, const Match *match, Pattern pattern, AstExpr *argument)
{
    const char *name = name_of(match->row);
    bool is_instruction = match->row->expansion == GLSL_instruction;
    if (is_instruction && (pattern.scalar == 'H' || pattern.scalar == 'Q'))
        return glsl_pointer_argument(p, argument);
    if (argument->type->has_objects || result_length(pattern))
        return argument;
    if (pattern.mark == '$' || pattern.mark == '%')
        return glsl_located_argument(
            p, pattern.mark == '%' ? WORD(SPIRV_STORAGE) : WORD_RANGE(RAY_PAYLOAD, RAY_PAYLOAD_IN),
            argument);
    if (is_instruction && pattern.scalar == 'b')
        pattern.scalar = 'i';
    const AstType *type = type_of(p, match, pattern);
    if ((pattern.mark == '&' || pattern.mark == '*') && !is_shared_memory(argument))
        ast_error(p->env, argument, DIAG_TYPE, "'%s' needs a buffer or shared variable", name);
    if (pattern.mark == '@' && !is_input(argument))
        ast_error(p->env, argument, DIAG_TYPE, "'%s' needs an input of the shader", name);
    if (pattern.mark == '#' && !(argument->flags & EXPR_IS_CONSTANT))
        ast_error(p->env, argument, DIAG_NOT_CONSTANT, "'%s' needs a constant here", name);
    if (pattern.mark == '*')
        return glsl_reference_argument(p, argument);
    if (pattern.mark == '>' || pattern.mark == '&')
        return glsl_out_argument(p, argument, type,
                                 pattern.mark == '>' ? AST_DIRECTION_OUT : AST_DIRECTION_REFERENCE);
    return glsl_cast(p, argument, type);
}

static AstExpr *make_call(Parser *p, const Function *row, const AstType *result, const Call *call)
{
    AstExpr *node =
        glsl_own_builtin(p, row->expansion, call->name.loc, result, call->arguments, call->count);
    node->list.builtin |= (uint32_t)row->detail << GLSL_DETAIL_SHIFT;
    const char *shared_name = text_after(signature_of(row));
    if (*shared_name) {
        node->op = 0;
        node->list.builtin = builtin_find_function(shared_name);
    }
    if (!p->names[call->name.atom].is_constant_function)
        node->flags = 0;
    return node;
}

static AstExpr *call_instruction(Parser *p, uint32_t opcode, const AstType *result, Call call,
                                 Pattern last)
{
    AstExpr **end = call.arguments + call.count;
    // Where GLSL has a hint and its bits before the payload, SPIR-V has them after it.
    if (last.mark == '$' && opcode >= OPCODE_REORDER_EXECUTE && opcode < OPCODE_TYPE_HIT_OBJECT &&
        end[-2]->type == ast_type_scalar(p->unit, AST_UINT)) {
        AstExpr *turned[] = {end[-1], end[-3], end[-2]};
        memcpy(end - COUNT_OF(turned), turned, sizeof(turned));
    }
    if (!result_length(last))
        return glsl_instruction(p, opcode, result, &call, 0);
    call.count--;
    return glsl_assign(p, call.name.loc, end[-1],
                       glsl_instruction(p, opcode, end[-1]->type->plain, &call, 0));
}

static AstExpr *call_match(Parser *p, const Match *match, const Call *call)
{
    const Function *row = match->row;
    const char *signature = signature_of(row);
    Pattern pattern = read_pattern(&signature);
    const AstType *result = type_of(p, match, pattern);
    for (uint32_t i = 0; i < call->count; i++) {
        pattern = read_pattern(&signature);
        call->arguments[i] = pass_argument(p, match, pattern, call->arguments[i]);
    }
    if (row->expansion == GLSL_instruction)
        return call_instruction(p, row->detail, result, *call, pattern);
    glsl_check_order(p, row->expansion, row->detail, call, 1);
    return make_call(p, row, result, call);
}

static AstExpr *call_with_format(Parser *p, const Function *row, const Call *call)
{
    if (call->count == 0 || call->count > BUILTIN_MAX_ARGUMENTS ||
        call->arguments[0]->kind != EXPR_STRING)
        return NULL;
    for (uint32_t i = 1; i < call->count; i++) {
        if (!glsl_is_number(call->arguments[i]->type))
            return NULL;
    }
    return make_call(p, row, ast_type_void(p->unit), call);
}

static void consider_row(const Parser *p, const Function *row, const Call *call, Match *best)
{
    for (uint32_t i = AST_SCALAR_COUNT; i-- > 0 && best->cost > 0;) {
        if (!(row->scalars >> i & 1))
            continue;
        Match match = try_row(p, row, (AstScalar)i, call);
        if (match.cost < best->cost)
            *best = match;
    }
}

AstExpr *glsl_builtin_call(Parser *p, const Call *call, bool must_be_exact)
{
    uint32_t first = look_up(p, call->name.atom)->first_function;
    if (!first)
        return NULL;
    Match best = {.cost = must_be_exact ? 1 : NO_CONVERSION};
    const Function *row = &functions[first - 1];
    const Function *lacking = row;
    for (const char *name = name_of(row);
         row < functions + COUNT_OF(functions) && strcmp(name_of(row), name) == 0; row++) {
        if (!has_feature(p, row->feature) || !in_stages(p, row->stages))
            continue;
        if (row->scalars == TEXTURES)
            return must_be_exact ? NULL : glsl_texture_call(p, call, row->expansion, row->detail);
        if (row->scalars == TENSORS)
            return must_be_exact ? NULL : glsl_tensor_call(p, row->detail, call);
        if (row->scalars == FORMAT)
            return call_with_format(p, row, call);
        lacking = NULL;
        consider_row(p, row, call, &best);
    }
    if (lacking && !p->names[call->name.atom].symbol) {
        if (has_feature(p, lacking->feature))
            diag_error(p->env, call->name.loc, DIAG_STAGE, "'%s' is not available in this shader",
                       name_of(lacking));
        glsl_need(p, lacking->feature, call->name.loc, name_of(lacking));
        return glsl_poison(p, call->name.loc);
    }
    return best.row ? call_match(p, &best, call) : NULL;
}

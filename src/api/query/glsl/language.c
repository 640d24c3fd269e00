// Asks the GLSL parser what its words mean, and what is in scope at the cursor.
#include <string.h>

#include "api/query/query.h"
#include "front/glsl/parser.h"

static const char layouts[] =
#define LAYOUT(spelling, ...) spelling " "
#include "front/glsl/layouts.def"
#undef LAYOUT
    ;

static const char usual_types[] =
    "void bool int uint float double vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 "
    "bvec3 "
    "bvec4 mat2 mat3 mat4 mat3x4 mat4x3 sampler sampler2D sampler3D samplerCube sampler2DArray "
    "sampler2DShadow texture2D image2D image3D subpassInput";
static const char attributes[] = "unroll dont_unroll loop flatten dont_flatten branch";

static Parser *parser_of(const AstUnit *unit)
{
    return (Parser *)((char *)unit->front_end - offsetof(Parser, shader));
}

static const char *spell(AstUnit *unit, const AstType *type)
{
    return glsl_spell(parser_of(unit), type);
}

static void append_qualifiers(Buffer *out, const AstVariable *variable)
{
    for (Keyword keyword = 0; keyword <= KEYWORD_TASK_PAYLOAD; keyword++) {
        if (has_word(glsl_variable_of(variable), (uint64_t)1 << keyword))
            buffer_format(out, "%s ", glsl_keyword_text(keyword));
    }
}

static bool is_keyword(const char *word)
{
    for (Keyword keyword = 0; keyword < KEYWORD_RESERVED; keyword++) {
        if (strcmp(glsl_keyword_text(keyword), word) == 0)
            return true;
    }
    return false;
}

static bool is_function(const char *word)
{
    const char *name;
    for (uint32_t i = 0; (name = glsl_builtin_function_name(i)); i++) {
        if (name[0] == word[0] && strcmp(name, word) == 0)
            return true;
    }
    return false;
}

// The parser's table of names ends with the atoms that it has seen, so this goes by the text.
static bool classify(Query *q, const char *word, WordUse use, refract_entity_kind *kind)
{
    if (use == WORD_IN_BRACKETS) {
        *kind = REFRACT_ENTITY_ATTRIBUTE;
        return query_is_among(word, strlen(word), attributes);
    }
    if (strncmp(word, "gl_", strlen("gl_")) == 0)
        *kind = REFRACT_ENTITY_VARIABLE;
    else if (use == WORD_AFTER_DOT)
        *kind = REFRACT_ENTITY_METHOD;
    else if (is_keyword(word))
        *kind = REFRACT_ENTITY_KEYWORD;
    else if (glsl_find_type(parser_of(q->unit), word, &(Name){0}))
        *kind = REFRACT_ENTITY_TYPE;
    else if (is_function(word))
        *kind = REFRACT_ENTITY_FUNCTION;
    else
        return false;
    return *kind != REFRACT_ENTITY_METHOD || strcmp(word, "length") == 0;
}

static uint32_t overload_scope(const AstFunction *function)
{
    (void)function;
    return 0;
}

// One word of a signature in functions.def, much as GLSL's specification writes it.
static const char *spell_pattern(Query *q, const char *word)
{
    static const struct {
        char letter;
        char prefix[4];
        char scalar[10];
    } rows[] = {
        {'T', "", "T"},           {'f', "", "float"},      {'i', "i", "int"},
        {'u', "u", "uint"},       {'b', "b", "bool"},      {'d', "d", "double"},
        {'I', "i", "int"},        {'U', "u", "uint"},      {'h', "f16", "float16_t"},
        {'c', "i8", "int8_t"},    {'C', "u8", "uint8_t"},  {'s', "i16", "int16_t"},
        {'S', "u16", "uint16_t"}, {'l', "i64", "int64_t"}, {'L', "u64", "uint64_t"},
    };
    const char *mark = *word == '>' ? "out " : *word == '&' ? "inout " : "";
    word += !is_letter(*word) && *word != '-';
    size_t row = 0;
    while (row < COUNT_OF(rows) && rows[row].letter != *word)
        row++;
    if (row == COUNT_OF(rows))
        return *word == 'A' ? "accelerationStructureEXT" : *word == 'Q' ? "rayQueryEXT" : "void";
    Arena *arena = q->env->arena;
    char shape = word[1];
    if (shape == '1')
        return arena_format(arena, "%s%s", mark, rows[row].scalar);
    if (shape == 'n')
        return arena_format(arena, "%sgen%.*sType", mark, row != 0, (char[]){to_upper(*word)});
    return arena_format(arena, "%s%s%s%.*s", mark, rows[row].prefix,
                        strchr("mqtox", shape) ? "mat" : "vec", is_digit(shape), &shape);
}

// The functions on textures and images have no signatures in the table, but regular names.
static void add_texture_parameters(const char *name, Description *out)
{
    static const struct {
        char part[8];
        char parameter[12];
    } optional[] = {
        {"Lod", "float lod"},  {"Fetch", "int lod"},      {"Grad", "vec dPdx"},
        {"Grad", "vec dPdy"},  {"Offset", "ivec offset"}, {"Store", "gvec4 data"},
        {"Swap", "T compare"}, {"Atomic", "T data"},
    };
    bool is_image = name[0] == 'i';
    query_add_parameter(out, name[0] == 's' ? "gsubpassInput input"
                             : is_image     ? "gimage image"
                                            : "gsampler sampler");
    if (strcmp(name, "textureSize") == 0)
        query_add_parameter(out, "int lod");
    if (name[0] == 's' || strstr(name, "Size") || strstr(name, "Levels") || strstr(name, "Samples"))
        return;
    query_add_parameter(out, is_image || strstr(name, "Fetch") ? "ivec P" : "vec P");
    for (size_t i = 0; i < COUNT_OF(optional) && !strstr(name, "Query"); i++) {
        if (strstr(name, optional[i].part))
            query_add_parameter(out, optional[i].parameter);
    }
}

static void describe_builtin(Query *q, const Entity *entity, Description *out)
{
    const char *word = glsl_usable_signature(parser_of(q->unit), (uint32_t)entity->value - 1);
    size_t length = strcspn(word, " ");
    if (length)
        buffer_format(&out->text, "%s ", spell_pattern(q, word));
    buffer_format(&out->text, "%s(", entity->name);
    if (!length && entity->name[0] == 'd')
        query_add_parameter(out, "...");
    else if (!length)
        add_texture_parameters(entity->name, out);
    while (word[length]) {
        word += length + 1;
        length = strcspn(word, " ");
        query_add_parameter(out, spell_pattern(q, word));
    }
    buffer_append_char(&out->text, ')');
}

static void offer_symbol(Query *q, Parser *p, const GlslSymbol *symbol)
{
    Rank rank = symbol->depth ? RANK_NEAR : RANK_GLOBAL;
    const Variable *variable = symbol->member ? symbol->member : symbol->variable;
    if (variable)
        query_offer(q, query_variable_entity(p->unit, &variable->ast), rank);
    if (symbol->type)
        query_offer(q,
                    (Entity){REFRACT_ENTITY_STRUCT, .name = text_of(p, symbol->name),
                             .loc = symbol->loc, .shown = text_of(p, symbol->name)},
                    rank);
    for (const Overload *each = symbol->overloads; each;
         each = query_lists_overloads(q) ? each->next : NULL)
        query_offer(q, query_function_entity(p->unit, each->function), rank);
}

static void offer_builtins(Query *q, const Parser *p)
{
    const char *name;
    const char *offered = "";
    for (uint32_t i = 0; (name = glsl_builtin_function_name(i)); i++) {
        if (!query_wants(q, name) || !glsl_usable_signature(p, i) ||
            (!query_lists_overloads(q) && strcmp(name, offered) == 0))
            continue;
        query_offer(
            q, (Entity){REFRACT_ENTITY_FUNCTION, REFRACT_ENTITY_BUILT_IN, name, .value = i + 1},
            RANK_BUILT_IN);
        offered = name;
    }
    for (uint32_t i = 0; (name = glsl_builtin_variable_name(i)); i++) {
        const BuiltinVariable *row = query_wants(q, name) ? glsl_usable_variable(p, i) : NULL;
        if (!row)
            continue;
        const char *shown =
            arena_format(p->arena, "%s %s %s%s", in_stages(p, row->written_by) ? "out" : "in",
                         row->type, name, row->is_array ? "[]" : "");
        query_offer(
            q, (Entity){REFRACT_ENTITY_VARIABLE, REFRACT_ENTITY_BUILT_IN, name, .shown = shown},
            RANK_BUILT_IN);
    }
    query_offer_words(q, REFRACT_ENTITY_TYPE, usual_types);
    for (Keyword keyword = 0; keyword < KEYWORD_RESERVED; keyword++)
        query_offer_builtin(q, REFRACT_ENTITY_KEYWORD, glsl_keyword_text(keyword));
}

static void offer_visible(Query *q, Parser *p)
{
    for (uint32_t i = p->symbols.count; i--;) {
        const GlslSymbol *symbol = p->symbols.items[i];
        if (p->names[symbol->name].symbol == symbol && query_wants(q, text_of(p, symbol->name)))
            offer_symbol(q, p, symbol);
    }
    offer_builtins(q, p);
    query_offer_macros(q);
}

static void offer_members(Query *q, Parser *p, const AstType *type)
{
    const AstType *referent = glsl_referent(&p->shader, type);
    if (referent)
        type = referent;
    if (glsl_is_number(type) && type->kind != AST_TYPE_MATRIX)
        query_offer_swizzles(q, type, "xyzwrgbastpq");
    else if (type->kind == AST_TYPE_STRUCT && !glsl_opaque(type))
        query_offer_fields(q, type->record);
    else if (type->kind == AST_TYPE_ARRAY || type->kind == AST_TYPE_MATRIX)
        query_offer(q,
                    (Entity){REFRACT_ENTITY_METHOD, REFRACT_ENTITY_BUILT_IN, "length",
                             .shown = "int length()"},
                    RANK_NEAR);
}

static void watch(Env *env, void *parser, const AstExpr *object)
{
    Query *q = query_of(env);
    Parser *p = parser;
    const Token *at = &p->tokens[p->position];
    const Token *mark = NULL;
    if (object ? !q->awaits_member : !query_finds_mark(q, at, &mark))
        return;
    // The parser says whose member it is once it has given up.
    q->awaits_member = mark == at && q->cursor.follows_dot;
    if (q->awaits_member)
        return;
    q->notes.watcher = NULL;
    if (object)
        offer_members(q, p, object->type);
    else if (!q->cursor.follows_dot && (mark == p->tokens || !glsl_named_type(p, mark[-1])))
        offer_visible(q, p);
    query_stop_with_offers(q);
}

static void offer_after_parse(Query *q)
{
    CursorContext context = q->cursor.context;
    if (context == CURSOR_IN_LAYOUT) {
        query_offer_words(q, REFRACT_ENTITY_ATTRIBUTE, layouts);
    } else if (context == CURSOR_AT_ATTRIBUTE) {
        query_offer_words(q, REFRACT_ENTITY_ATTRIBUTE, attributes);
    } else if (context == CURSOR_AT_DIRECTIVE) {
        query_offer_words(q, REFRACT_ENTITY_KEYWORD, "extension version");
    } else {
        if (!q->cursor.follows_dot)
            offer_visible(q, parser_of(q->unit));
        query_offer_nearby_words(q);
    }
}

QueryLanguage query_glsl_language(void)
{
    return (QueryLanguage){spell, append_qualifiers, classify, overload_scope, describe_builtin,
                           watch, offer_after_parse};
}

// The stream of tokens, the features that its directives turn on, keywords and scopes.
#include <string.h>

#include "front/glsl/parser.h"
#include "front/pp/glsl.h"

enum {
    NEVER = 999,
    END_TOKENS = 3,
    MAX_EXTENSION_FEATURES = 9,
    FIRST_ES_VERSION = 100,
};

static const struct {
    uint16_t desktop;
    uint16_t es;
} features[] = {
#define FEATURE(id, desktop, es, what) {desktop, es},
#include "front/glsl/features.def"
#undef FEATURE
};

static const uint8_t extensions[][MAX_EXTENSION_FEATURES] = {
#define F(id) FEATURE_##id
#define EXTENSION(name, profiles, ...) {__VA_ARGS__},
#include "front/pp/glsl_extensions.def"
#undef EXTENSION
};

static const struct {
    char text[24];
    uint8_t keyword;
    uint8_t feature;
} keywords[] = {
#define KEYWORD(id, spelling, feature) {spelling, KEYWORD_##id, FEATURE_##feature},
#define SYNONYM KEYWORD
#include "front/glsl/keywords.def"
#undef SYNONYM
#undef KEYWORD
};

static const char reserved_words[][14] = {
    "active",    "asm",       "atomic_uint", "attribute", "cast",     "class",         "common",
    "enum",      "extern",    "external",    "filter",    "fixed",    "fvec2",         "fvec3",
    "fvec4",     "goto",      "half",        "hvec2",     "hvec3",    "hvec4",         "inline",
    "input",     "interface", "long",        "namespace", "noinline", "noperspective", "output",
    "partition", "public",    "short",       "sizeof",    "static",   "subroutine",    "superp",
    "template",  "this",      "typedef",     "union",     "unsigned", "using",         "varying",
};

_Static_assert(FEATURE_COUNT <= UINT8_MAX, "the tables hold a feature in a byte");

static void update_features(Parser *p)
{
    for (uint32_t i = 0; i < FEATURE_COUNT; i++)
        p->features[i] = p->version >= (p->is_es ? features[i].es : features[i].desktop);
    p->features[FEATURE_OLD_NAMES] |= p->version == FIRST_ES_VERSION;
    for (uint32_t i = 0; i < p->enabled_extensions.count; i++) {
        for (uint32_t j = 0; j < MAX_EXTENSION_FEATURES; j++)
            p->features[extensions[p->enabled_extensions.items[i]][j]] = true;
    }
}

static bool is_named(const Parser *p, uint32_t extension, const char *name, size_t length)
{
    const char *own = pp_glsl_extension_name(extension, p->is_es);
    return own && strncmp(own, name, length) == 0 && !own[length];
}

static void obey_extension(Parser *p, const char *line)
{
    const char *name = line + strlen("#extension ");
    size_t length = strcspn(name, " ");
    bool is_disabled = strstr(name + length, "disable") != NULL;
    U32Vec *enabled = &p->enabled_extensions;
    uint32_t row = 0;
    while (row < COUNT_OF(extensions) && !is_named(p, row, name, length))
        row++;
    bool is_all = row == COUNT_OF(extensions);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < enabled->count; i++) {
        if (enabled->items[i] != row && !(is_all && is_disabled))
            enabled->items[kept++] = enabled->items[i];
    }
    enabled->count = kept;
    if (!is_all && !is_disabled)
        VEC_PUSH(p->arena, enabled, row);
    update_features(p);
}

void glsl_obey_directives(Parser *p)
{
    while (p->next_directive < p->directives.count &&
           p->directives.items[p->next_directive].position <= p->position) {
        Token directive = p->directives.items[p->next_directive++].token;
        const char *line = text_of(p, directive.atom);
        if (strncmp(line, "#extension ", strlen("#extension ")) == 0)
            obey_extension(p, line);
        else if (strcmp(line, "#pragma STDGL invariant(all)") == 0)
            p->has_invariant_outputs = p->stage != STAGE_PIXEL;
        else if (strcmp(line, "#pragma use_vulkan_memory_model") == 0)
            p->shader.has_formal_memory_model = true;
    }
}

static void read_version(Parser *p, Token first)
{
    const char *line = first.kind == TOKEN_DIRECTIVE ? text_of(p, first.atom) : "";
    if (strncmp(line, "#version ", strlen("#version ")) != 0) {
        diag_error(p->env, first.loc, DIAG_DIRECTIVE,
                   "a GLSL shader must begin with a #version, such as '#version 450'");
        line = "#version 460";
    }
    for (line += strlen("#version "); *line && *line != ' '; line++)
        p->version = p->version * 10 + (uint32_t)(*line - '0');
    p->is_es = *line != 0 || p->version == FIRST_ES_VERSION;
    update_features(p);
}

void glsl_start_cursor(Parser *p, TokenList tokens)
{
    read_version(p, tokens.items[0]);
    Token *kept = arena_alloc_array(p->arena, tokens.count + END_TOKENS, sizeof(Token));
    uint32_t count = 0;
    for (uint32_t i = 0; i < tokens.count; i++) {
        Token token = tokens.items[i];
        if (token.kind == TOKEN_DIRECTIVE)
            VEC_PUSH(p->arena, &p->directives, (Directive){count, token});
        else if (token.kind != TOKEN_PACK_MATRIX)
            kept[count++] = token;
    }
    for (uint32_t i = 0; i < END_TOKENS; i++)
        kept[count + i] = tokens.items[tokens.count];
    p->tokens = kept;
    p->end = count;
    p->names = ARENA_ARRAY(p->arena, Name, atom_count(p->env));
    glsl_obey_directives(p);
}

// The first extension of the profile that has the feature last, which is where a row has the one
// that it is named for. Failing that, any that has it.
static const char *extension_with(const Parser *p, Feature feature)
{
    const char *found = NULL;
    for (uint32_t i = 0; i < COUNT_OF(extensions); i++) {
        const char *name = pp_glsl_extension_name(i, p->is_es);
        const uint8_t *place = name ? memchr(extensions[i], feature, MAX_EXTENSION_FEATURES) : NULL;
        if (place && (place == &extensions[i][MAX_EXTENSION_FEATURES - 1] || !place[1]))
            return name;
        found = place && !found ? name : found;
    }
    return found;
}

void glsl_need(Parser *p, Feature feature, SourceLoc loc, const char *what)
{
    if (has_feature(p, feature))
        return;
    uint32_t version = p->is_es ? features[feature].es : features[feature].desktop;
    const char *extension = extension_with(p, feature);
    if (version != NEVER)
        diag_error(p->env, loc, DIAG_UNSUPPORTED, "'%s' needs #version %u%s", what, version,
                   p->is_es ? " es" : "");
    else if (extension)
        diag_error(p->env, loc, DIAG_UNSUPPORTED, "'%s' needs the extension %s", what, extension);
    else
        diag_error(p->env, loc, DIAG_UNSUPPORTED, "'%s' is not part of GLSL ES%s", what,
                   feature == FEATURE_OLD_NAMES ? " after 1.00" : "");
}

Token glsl_expect_name(Parser *p)
{
    if (at(p, TOKEN_IDENTIFIER) &&
        (glsl_keyword(p, peek(p)) == KEYWORD_NONE || p->names[peek(p).atom].is_soft))
        return advance(p);
    glsl_expected(p, "a name");
    return (Token){.kind = TOKEN_IDENTIFIER, .loc = peek(p).loc};
}

static bool is_reserved(const char *text)
{
    for (uint32_t i = 0; i < COUNT_OF(reserved_words); i++) {
        if (reserved_words[i][0] == text[0] && strcmp(reserved_words[i], text) == 0)
            return true;
    }
    return false;
}

static void classify(Parser *p, Name *name, const char *text)
{
    name->is_classified = true;
    for (uint32_t i = 0; i < COUNT_OF(keywords); i++) {
        if (keywords[i].text[0] == text[0] && strcmp(keywords[i].text, text) == 0) {
            bool is_kept = !has_feature(p, keywords[i].feature) && is_reserved(text);
            name->keyword = is_kept ? KEYWORD_RESERVED : keywords[i].keyword;
            name->feature = is_kept ? FEATURE_CORE : keywords[i].feature;
            return;
        }
    }
    name->type = glsl_find_type(p, text, name);
    if (name->type) {
        name->keyword = KEYWORD_TYPE;
        return;
    }
    name->feature = FEATURE_CORE;
    name->keyword = is_reserved(text) ? KEYWORD_RESERVED : KEYWORD_NONE;
}

Keyword glsl_keyword(Parser *p, Token token)
{
    if (token.kind != TOKEN_IDENTIFIER)
        return KEYWORD_NONE;
    Name *name = &p->names[token.atom];
    if (!name->is_classified)
        classify(p, name, text_of(p, token.atom));
    if (!has_feature(p, name->feature) || (name->is_soft && name->symbol))
        return KEYWORD_NONE;
    return (Keyword)name->keyword;
}

const char *glsl_keyword_text(Keyword keyword)
{
    return keywords[keyword].text;
}

bool glsl_accept_keyword(Parser *p, Keyword keyword)
{
    return glsl_keyword(p, peek(p)) == keyword && accept(p, TOKEN_IDENTIFIER);
}

void glsl_nest(Parser *p)
{
    uint32_t limit = p->env->options->limits.nesting_depth;
    if (++p->nesting > limit)
        diag_limit(p->env, peek(p).loc, "the source nests more than %u deep; see --max-nesting",
                   limit);
}

void glsl_open_scope(Parser *p)
{
    p->depth++;
}

void glsl_close_scope(Parser *p)
{
    while (p->symbols.count && VEC_LAST(&p->symbols)->depth == p->depth) {
        GlslSymbol *symbol = VEC_POP(&p->symbols);
        p->names[symbol->name].symbol = symbol->shadowed;
    }
    while (p->precisions.count && VEC_LAST(&p->precisions).depth == p->depth)
        p->precisions.count--;
    p->depth--;
}

GlslSymbol *glsl_declare(Parser *p, Atom name, SourceLoc loc)
{
    GlslSymbol *earlier = p->names[name].symbol;
    if (earlier && earlier->depth == p->depth)
        diag_error(p->env, loc, DIAG_REDEFINITION, "redefinition of '%s'", text_of(p, name));
    if (strncmp(text_of(p, name), "gl_", strlen("gl_")) == 0 &&
        !has_feature(p, FEATURE_SPIRV_INTRINSICS))
        diag_error(p->env, loc, DIAG_REDEFINITION, "'%s': names that begin with gl_ are reserved",
                   text_of(p, name));
    GlslSymbol *symbol = ARENA_NEW(p->arena, GlslSymbol);
    *symbol = (GlslSymbol){.shadowed = earlier, .name = name, .loc = loc, .depth = p->depth};
    p->names[name].symbol = symbol;
    VEC_PUSH(p->arena, &p->symbols, symbol);
    return symbol;
}

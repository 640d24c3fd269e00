// The macros that no #define makes: the compiler's own, and those of -D.
#include <string.h>

#include "base/encoding.h"
#include "front/pp/internal.h"

// The values of DXC's __SHADER_STAGE_ macros.
static const struct {
    char name[32];
    uint8_t stage;
    uint8_t value;
} stage_macros[] = {
    {"__SHADER_STAGE_PIXEL", STAGE_PIXEL, 0},
    {"__SHADER_STAGE_VERTEX", STAGE_VERTEX, 1},
    {"__SHADER_STAGE_GEOMETRY", STAGE_GEOMETRY, 2},
    {"__SHADER_STAGE_HULL", STAGE_HULL, 3},
    {"__SHADER_STAGE_DOMAIN", STAGE_DOMAIN, 4},
    {"__SHADER_STAGE_COMPUTE", STAGE_COMPUTE, 5},
    {"__SHADER_STAGE_LIBRARY", STAGE_LIBRARY, 6},
    {"__SHADER_STAGE_MESH", STAGE_MESH, 13},
    {"__SHADER_STAGE_AMPLIFICATION", STAGE_AMPLIFICATION, 14},
};

// The release of DXC whose language is followed.
enum {
    DXC_VERSION_MAJOR = 1,
    DXC_VERSION_MINOR = 9,
    DXC_VERSION_RELEASE = 2607,
};

static void define_builtin(Preprocessor *pp, const char *name, MacroKind kind)
{
    pp_add_macro(pp, atom_from_text(pp->env, name), &(Macro){.kind = kind});
}

void pp_define_number(Preprocessor *pp, const char *name, uint32_t value)
{
    Token *body = arena_alloc(pp->arena, sizeof *body);
    *body = pp_make_number(pp, value, 0);
    pp_add_macro(pp, atom_from_text(pp->env, name), &(Macro){.body = body, .body_count = 1});
}

static void define_dxc_macros(Preprocessor *pp, const Options *options)
{
    define_builtin(pp, "__has_include", MACRO_HAS_INCLUDE);
    define_builtin(pp, "__has_attribute", MACRO_HAS_FEATURE);
    define_builtin(pp, "__has_builtin", MACRO_HAS_FEATURE);
    define_builtin(pp, "__has_extension", MACRO_HAS_FEATURE);
    define_builtin(pp, "__has_feature", MACRO_HAS_FEATURE);
    pp_define_number(pp, "__clang__", 1);
    pp_define_number(pp, "__hlsl_dx_compiler", 1);
    pp_define_number(pp, "__HLSL_VERSION", options->hlsl_version);
    pp_define_number(pp, "__DXC_VERSION_MAJOR", DXC_VERSION_MAJOR);
    pp_define_number(pp, "__DXC_VERSION_MINOR", DXC_VERSION_MINOR);
    pp_define_number(pp, "__DXC_VERSION_RELEASE", DXC_VERSION_RELEASE);
    pp_define_number(pp, "__DXC_VERSION_COMMITS", 0);
    pp_define_number(pp, "__SHADER_TARGET_MAJOR", options->profile.model / MODEL(1, 0));
    pp_define_number(pp, "__SHADER_TARGET_MINOR", options->profile.model % MODEL(1, 0));
    for (size_t i = 0; i < COUNT_OF(stage_macros); i++) {
        pp_define_number(pp, stage_macros[i].name, stage_macros[i].value);
        if (stage_macros[i].stage == options->profile.stage)
            pp_define_number(pp, "__SHADER_TARGET_STAGE", stage_macros[i].value);
    }
    if (options->native_16bit_types)
        pp_define_number(pp, "__HLSL_ENABLE_16_BIT", 1);
}

// NAME=VALUE becomes the line `NAME VALUE` of a file of its own.
static void define_from_argument(Preprocessor *pp, const char *argument)
{
    static const char default_value[] = "=1";
    Buffer line = {.arena = pp->arena};
    buffer_reserve(&line, strlen(argument) + sizeof default_value + SOURCE_PADDING);
    buffer_append_text(&line, argument);
    if (!strchr(argument, '='))
        buffer_append_text(&line, default_value);
    *(char *)memchr(line.data, '=', line.size) = ' ';
    for (size_t i = 0; i < line.size; i++) {
        if (line.data[i] == '\n' || line.data[i] == '\r')
            line.data[i] = ' ';
    }

    OpenFile open = {.file = source_file_adopt(pp->arena, "<command line>", line.data, line.size)};
    open.lexer = lexer_start(pp->env, open.file->text, open.file->size);
    open.start = source_begin_reading(pp->env, open.file, LOC_NONE);
    pp_define(pp, &open);
}

void pp_predefine(Preprocessor *pp)
{
    const Options *options = pp->env->options;
    define_builtin(pp, "defined", MACRO_DEFINED);
    define_builtin(pp, "__LINE__", MACRO_LINE);
    define_builtin(pp, "__FILE__", MACRO_FILE);
    define_builtin(pp, "__COUNTER__", MACRO_COUNTER);
    define_builtin(pp, "_Pragma", MACRO_PRAGMA);
    pp_define_number(pp, "__REFRACT__", 1);
    if (options->dialect == DIALECT_DXC && options->language != LANGUAGE_GLSL)
        define_dxc_macros(pp, options);
    if (target_has(options, TARGET_IS_VULKAN)) {
        uint32_t version = options->vulkan.spirv_version;
        pp_define_number(pp, "__spirv__", 1);
        pp_define_number(pp, "__SPIRV_MAJOR_VERSION__", version / SPIRV_VERSION(1, 0));
        pp_define_number(pp, "__SPIRV_MINOR_VERSION__", (uint8_t)(version / SPIRV_VERSION(0, 1)));
    }
    for (uint32_t i = 0; i < options->defines.count; i++)
        define_from_argument(pp, options->defines.items[i]);
    for (uint32_t i = 0; i < options->undefines.count; i++)
        pp_undefine(pp, atom_from_text(pp->env, options->undefines.items[i]));
}

static bool read_defined(Preprocessor *pp, Token keyword)
{
    bool has_parentheses = pp_accept_token(pp, TOKEN_LEFT_PAREN);
    Token name = pp_read_token(pp);
    if (name.kind != TOKEN_IDENTIFIER)
        diag_error(pp->env, keyword.loc, DIAG_DIRECTIVE, "expected a macro name after 'defined'");
    else if (has_parentheses && !pp_accept_token(pp, TOKEN_RIGHT_PAREN))
        diag_error(pp->env, name.loc, DIAG_DIRECTIVE, "expected ')' after the macro name");
    return name.kind == TOKEN_IDENTIFIER && pp_is_defined(pp, name.atom);
}

// Reads what stands between the parentheses after `keyword`, and expands it.
static TokenVec *read_operand(Preprocessor *pp, Token keyword)
{
    TokenVec *raw = pp_take_buffer(pp);
    uint32_t depth = pp_accept_token(pp, TOKEN_LEFT_PAREN);
    for (Token token; depth && (token = pp_read_token(pp)).kind != TOKEN_END;) {
        depth += token.kind == TOKEN_LEFT_PAREN;
        depth -= token.kind == TOKEN_RIGHT_PAREN;
        if (depth)
            VEC_PUSH(pp->arena, raw, token);
    }
    if (depth)
        diag_error(pp->env, keyword.loc, DIAG_DIRECTIVE, "the operand has no closing ')'");
    pp_count_work(pp, raw->count, keyword.loc);
    TokenVec *operand = pp_take_buffer(pp);
    pp_expand_span(pp, span_of(raw), operand);
    pp_give_back_buffer(pp, raw);
    return operand;
}

static bool read_has(Preprocessor *pp, MacroKind kind, Token keyword)
{
    TokenVec *operand = read_operand(pp, keyword);
    bool is_found = kind == MACRO_HAS_INCLUDE && pp_has_include(pp, span_of(operand), keyword.loc);
    pp_give_back_buffer(pp, operand);
    return is_found;
}

static void obey_pragma_operator(Preprocessor *pp, Token keyword, TokenVec *out)
{
    TokenVec *tokens = read_operand(pp, keyword);
    if (tokens->count == 1 && tokens->items[0].kind == TOKEN_STRING) {
        pp->spelling.size = 0;
        pp_append_path_text(pp, VEC_POP(tokens), &pp->spelling);
        pp_lex_spelling(pp, keyword.loc, tokens);
        pp_obey_pragma(pp, span_of(tokens), keyword.loc, out);
    } else {
        diag_error(pp->env, keyword.loc, DIAG_DIRECTIVE, "_Pragma takes a string in parentheses");
    }
    pp_give_back_buffer(pp, tokens);
}

bool pp_expand_builtin(Preprocessor *pp, MacroKind kind, Token name, TokenVec *out)
{
    Token value;
    if (kind == MACRO_PRAGMA) {
        obey_pragma_operator(pp, name, out);
        return true;
    }
    if (kind == MACRO_LINE) {
        value = pp_make_number(pp, source_place(pp->env, name.loc).line, name.loc);
    } else if (kind == MACRO_FILE && pp->glsl_version) {
        value = pp_make_number(pp, source_place(pp->env, name.loc).file_index, name.loc);
    } else if (kind == MACRO_FILE) {
        const char *file_name = source_place(pp->env, name.loc).file_name;
        value = pp_make_string(pp, file_name ? file_name : "", name.loc);
    } else if (kind == MACRO_COUNTER) {
        value = pp_make_number(pp, pp->counter++, name.loc);
    } else if (pp->is_in_condition) {
        bool is_true = kind == MACRO_DEFINED ? read_defined(pp, name) : read_has(pp, kind, name);
        value = pp_make_number(pp, is_true, name.loc);
    } else {
        return false;
    }
    VEC_PUSH(pp->arena, out, value);
    return true;
}

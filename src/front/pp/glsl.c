// GLSL's directives, #version and #extension, and the macros that follow from them.
#include "front/pp/glsl.h"

#include <string.h>

#include "front/pp/internal.h"

enum {
    DESKTOP = 1,
    ES = 2,
    BOTH = DESKTOP | ES,
    VULKAN_GLSL_VERSION = 100,
    FIRST_WITH_PROFILES = 150,
};

static const struct {
    char name[52];
    uint8_t profiles;
} extensions[] = {
#define EXTENSION(name, profiles, ...) {"GL_" #name, profiles},
#include "front/pp/glsl_extensions.def"
#undef EXTENSION
};

static const struct {
    char text[4];
    uint16_t number;
    bool is_es;
} versions[] = {
    {"110", 110, false}, {"120", 120, false}, {"130", 130, false}, {"140", 140, false},
    {"150", 150, false}, {"330", 330, false}, {"400", 400, false}, {"410", 410, false},
    {"420", 420, false}, {"430", 430, false}, {"440", 440, false}, {"450", 450, false},
    {"460", 460, false}, {"100", 100, true},  {"300", 300, true},  {"310", 310, true},
    {"320", 320, true},
};

const char *pp_glsl_extension_name(uint32_t row, bool is_es)
{
    return extensions[row].profiles & (is_es ? ES : DESKTOP) ? extensions[row].name : NULL;
}

static bool is_in_profile(const Preprocessor *pp, uint32_t extension)
{
    return pp_glsl_extension_name(extension, pp->is_glsl_es) != NULL;
}

static void pass_on(Preprocessor *pp, const char *line, SourceLoc loc, TokenVec *out)
{
    Token token = {.kind = TOKEN_DIRECTIVE, .atom = atom_from_text(pp->env, line), .loc = loc};
    VEC_PUSH(pp->arena, out, token);
}

static void define_macros(Preprocessor *pp)
{
    pp_define_number(pp, "__VERSION__", pp->glsl_version);
    if (pp->is_glsl_es || pp->glsl_version >= FIRST_WITH_PROFILES)
        pp_define_number(pp, pp->is_glsl_es ? "GL_ES" : "GL_core_profile", 1);
    if (pp->is_glsl_es) {
        pp_define_number(pp, "GL_es_profile", 1);
        pp_define_number(pp, "GL_FRAGMENT_PRECISION_HIGH", 1);
    }
    if (target_has(pp->env->options, TARGET_IS_VULKAN))
        pp_define_number(pp, "VULKAN", VULKAN_GLSL_VERSION);
    Token one = pp_make_number(pp, 1, 0);
    Macro macro = {.body = arena_copy(pp->arena, &one, sizeof one), .body_count = 1};
    for (uint32_t i = 0; i < COUNT_OF(extensions); i++) {
        if (is_in_profile(pp, i))
            pp_add_macro(pp, atom_from_text(pp->env, extensions[i].name), &macro);
    }
}

void pp_obey_version(Preprocessor *pp, SourceLoc loc, TokenVec *out)
{
    Env *env = pp->env;
    if (pp->glsl_version)
        diag_fatal(env, loc, DIAG_DIRECTIVE, "#version may be given only once");
    TokenVec *line = pp_read_line(pp);
    const char *number = line->count > 0 ? token_text(env, line->items[0]) : "";
    const char *profile = line->count > 1 ? token_text(env, line->items[1]) : "core";
    bool is_first_es = strcmp(number, "100") == 0; // It is written without a profile.
    pp->is_glsl_es = is_first_es || strcmp(profile, "es") == 0;
    if (line->count > 2 ||
        (!pp->is_glsl_es && strcmp(profile, "core") != 0 && strcmp(profile, "compatibility") != 0))
        diag_fatal(env, loc, DIAG_DIRECTIVE,
                   "#version takes a number, and then 'core', 'compatibility' or 'es'");
    pp_give_back_buffer(pp, line);

    for (uint32_t i = 0; i < COUNT_OF(versions); i++) {
        if (strcmp(number, versions[i].text) == 0 && versions[i].is_es == pp->is_glsl_es)
            pp->glsl_version = versions[i].number;
    }
    const char *suffix = pp->is_glsl_es && !is_first_es ? " es" : "";
    if (!pp->glsl_version)
        diag_fatal(env, loc, DIAG_UNSUPPORTED,
                   "GLSL version '%s%s' is not supported; the versions are 110 to 460, 100, and "
                   "300 es to 320 es",
                   number, suffix);
    define_macros(pp);
    pass_on(pp, arena_format(pp->arena, "#version %s%s", number, suffix), loc, out);
}

static bool is_supported(const Preprocessor *pp, const char *name)
{
    for (uint32_t i = 0; i < COUNT_OF(extensions); i++) {
        if (strcmp(name, extensions[i].name) == 0)
            return is_in_profile(pp, i);
    }
    return false;
}

void pp_obey_extension(Preprocessor *pp, SourceLoc loc, TokenVec *out)
{
    Env *env = pp->env;
    TokenVec *line = pp_read_line(pp);
    bool is_whole = line->count == 3 && line->items[0].kind == TOKEN_IDENTIFIER &&
                    line->items[1].kind == TOKEN_COLON;
    const char *name = is_whole ? token_text(env, line->items[0]) : "";
    const char *behavior = is_whole ? token_text(env, line->items[2]) : "";
    pp_give_back_buffer(pp, line);

    bool is_required = strcmp(behavior, "require") == 0;
    bool is_wanted = is_required || strcmp(behavior, "enable") == 0;
    bool is_all = strcmp(name, "all") == 0;
    pp->may_define_extensions |= is_wanted && strcmp(name, "GL_EXT_spirv_intrinsics") == 0;
    if (!is_wanted && strcmp(behavior, "warn") != 0 && strcmp(behavior, "disable") != 0)
        diag_error(env, loc, DIAG_DIRECTIVE,
                   "#extension takes a name, ':' and 'require', 'enable', 'warn' or 'disable'");
    else if (is_all && is_wanted)
        diag_error(env, loc, DIAG_DIRECTIVE, "'all' can only be given 'warn' or 'disable'");
    else if (is_all || is_supported(pp, name))
        pass_on(pp, arena_format(pp->arena, "#extension %s : %s", name, behavior), loc, out);
    else if (is_required)
        diag_error(env, loc, DIAG_UNSUPPORTED, "the extension '%s' is not supported", name);
    else
        diag_warning(env, loc, DIAG_UNSUPPORTED, "the extension '%s' is not supported", name);
}

bool pp_obey_glsl_pragma(Preprocessor *pp, Token name, TokenVec *out)
{
    static const char ignored[][25] = {"optimize", "debug", "use_storage_buffer",
                                       "use_variable_pointers"};
    if (pp_is_word(pp, name, "use_vulkan_memory_model")) {
        pass_on(pp, "#pragma use_vulkan_memory_model", name.loc, out);
        return true;
    }
    for (uint32_t i = 0; i < COUNT_OF(ignored); i++) {
        if (pp_is_word(pp, name, ignored[i]))
            return true;
    }
    return false;
}

void pp_check_glsl_macro_name(Preprocessor *pp, Token name)
{
    const char *text = atom_text(pp->env, name.atom);
    if ((strncmp(text, "GL_", strlen("GL_")) == 0 && !pp->may_define_extensions) ||
        strcmp(text, "__VERSION__") == 0 || strcmp(text, "__LINE__") == 0 ||
        strcmp(text, "__FILE__") == 0)
        diag_error(pp->env, name.loc, DIAG_MACRO, "the macro name '%s' is reserved", text);
}

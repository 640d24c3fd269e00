// Identifiers. All of them share one scope, so that no dialect's rules on hiding matter.
#include <string.h>

#include "back/text/printer.h"

void text_printer_init(Printer *p, const Program *program, const TextDialect *dialect)
{
    IrModule *module = program->module;
    const Buffer empty = {.arena = module->env->arena};
    *p = (Printer){.env = module->env,
                   .module = module,
                   .layout = program->layout,
                   .dialect = dialect,
                   .symbols = program->symbols};
    p->types = p->declarations = p->prologue = p->code = empty;
    p->global_uses = ARENA_ARRAY(p->env->arena, IrGlobalUse, module->globals.count);
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        p->entry = module->entry_points.items[i];
        p->loc = p->entry->loc;
        p->fn = p->entry->function;
        ir_note_uses(p->fn, p->global_uses);
        if (p->entry->patch_function)
            ir_note_uses(p->entry->patch_function, p->global_uses);
    }
}

void text_direct(Printer *p, const char *directive)
{
    if (!text_is_listed(&p->directives, directive))
        VEC_PUSH(p->env->arena, &p->directives, directive);
}

_Noreturn void text_unsupported(const Printer *p, const char *format, ...)
{
    Buffer message = {.arena = p->env->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&message, format, arguments);
    va_end(arguments);
    diag_fatal(p->env, p->loc, DIAG_UNSUPPORTED, "%s", buffer_text(&message));
}

static void add_words(Printer *p, Map *set, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        Atom word = atom_intern(p->env, words, length);
        if (!map_get(set, word))
            map_put(p->env->arena, set, word, 1);
        words += length + (words[length] == ' ');
    }
}

void text_add_keywords(Printer *p, const char *words)
{
    add_words(p, &p->keywords, words);
}

void text_reserve(Printer *p, const char *words)
{
    add_words(p, &p->names, words);
}

// GLSL reserves names that hold two underscores or start with gl_ or webgl_.
static Atom legal_name(Printer *p, const char *wish)
{
    Buffer name = {.arena = p->env->arena};
    if (is_digit(wish[0]) || strncmp(wish, "gl_", 3) == 0 || strncmp(wish, "GL_", 3) == 0 ||
        strncmp(wish, "webgl_", strlen("webgl_")) == 0)
        buffer_append_text(&name, "x_");
    bool follows_underscore = false;
    for (const char *c = wish + (wish[0] == '$'); *c; c++) {
        bool is_plain = is_letter(*c) || is_digit(*c);
        if (is_plain || !follows_underscore)
            buffer_append_char(&name, (char)(is_plain ? *c : '_'));
        follows_underscore = !is_plain;
    }
    if (name.size == 0 || (name.size == 1 && follows_underscore))
        return atom_from_text(p->env, "t");
    return atom_intern(p->env, name.data, name.size);
}

// Whether the name fits the pattern that ends at the next space.
static bool matches(const char *pattern, const char *name)
{
    for (; *pattern != '{'; pattern++, name++) {
        if (!*pattern || *pattern == ' ')
            return !*name;
        if (*pattern != *name)
            return false;
    }
    while (*pattern != '}') {
        const char *rest = name;
        bool fits = true;
        for (pattern++; *pattern != ',' && *pattern != '}'; pattern++)
            fits = fits && *pattern == *rest++;
        if (fits && matches(strchr(pattern, '}') + 1, rest))
            return true;
    }
    return false;
}

static bool matches_any(const char *patterns, const char *name)
{
    for (const char *next = patterns; next; next = strchr(next, ' ')) {
        next += *next == ' ';
        if (matches(next, name))
            return true;
    }
    return false;
}

// No pattern ends as a numbered name does, so only the name itself is asked about.
static bool is_of_reserved_family(Printer *p, const Map *scope, Atom name)
{
    enum {
        FREE = 1,
        RESERVED,
        KEYWORD
    };
    uint32_t kind = map_get(&p->matches, name);
    if (!kind) {
        const char *text = atom_text(p->env, name);
        kind = matches_any(p->keyword_patterns, text)    ? KEYWORD
               : matches_any(p->reserved_patterns, text) ? RESERVED
                                                         : FREE;
        map_put(p->env->arena, &p->matches, name, kind);
    }
    return kind == KEYWORD || (kind == RESERVED && scope == &p->names);
}

const char *text_claim_in(Printer *p, Map *scope, const char *wish)
{
    Atom stem = legal_name(p, wish);
    const char *text = atom_text(p->env, stem);
    size_t length = strlen(text);
    const char *separator = is_digit(text[length - 1]) || length > 1 ? "_" : "";
    if (text[length - 1] == '_')
        separator = "";
    Atom name = stem;
    uint32_t number = max_u32(map_get(scope, stem), 1);
    if (is_of_reserved_family(p, scope, stem))
        map_put(p->env->arena, scope, stem, number);
    while (map_get(scope, name) || map_get(&p->keywords, name))
        name = atom_from_text(p->env, TEXT(p, "%s%s%u", text, separator, number++));
    map_put(p->env->arena, scope, name, 1);
    map_put(p->env->arena, scope, stem, number);
    return atom_text(p->env, name);
}

const char *text_claim(Printer *p, const char *wish)
{
    return text_claim_in(p, &p->names, wish);
}

static void name_members(Printer *p, IrType type, Map *scope)
{
    const IrCompoundType *compound = ir_compound(p->module, type);
    for (uint32_t i = 0; i < compound->count; i++) {
        Atom wish = compound->members[i].name;
        const char *name = text_claim_in(p, scope, wish ? atom_text(p->env, wish) : "m");
        map_put(p->env->arena, &p->member_names, map_pair_key(type, i),
                atom_from_text(p->env, name));
    }
}

void text_claim_members(Printer *p, IrType type)
{
    name_members(p, type, &p->names);
}

const char *text_member_name(Printer *p, IrType type, uint32_t index)
{
    if (!map_get(&p->member_names, map_pair_key(type, index)))
        name_members(p, type, &(Map){0});
    return atom_text(p->env, map_get(&p->member_names, map_pair_key(type, index)));
}

const char *text_struct_name(Printer *p, IrType type,
                             const char *(*member)(Printer *p, IrType type, uint32_t index))
{
    Atom known = map_get(&p->type_names, type);
    if (known)
        return atom_text(p->env, known);
    const IrCompoundType *compound = ir_compound(p->module, type);
    const char *name =
        text_claim(p, compound->name ? atom_text(p->env, compound->name) : "Unnamed");
    map_put(p->env->arena, &p->type_names, type, atom_from_text(p->env, name));

    // The members' own structs are defined meanwhile, and so come first.
    Buffer members = {.arena = p->env->arena};
    for (uint32_t i = 0; i < compound->count; i++)
        buffer_format(&members, "    %s\n", member(p, type, i));
    const char *attribute =
        p->dialect->struct_attribute ? p->dialect->struct_attribute(p, type) : "";
    buffer_format(&p->types, "struct %s%s {\n%s};\n\n", attribute, name, buffer_text(&members));
    return name;
}

const char *text_define_struct(Printer *p, const char *wish, Buffer *members)
{
    const char *name = text_claim(p, wish);
    buffer_format(&p->types, "struct %s {\n%s};\n\n", name, buffer_text(members));
    return name;
}

const char *text_claim_constant_id(Printer *p, const IrGlobal *constant, const char *name)
{
    typedef struct Holder {
        const IrGlobal *constant;
        const char *name;
    } Holder;
    uint32_t id = constant->constant_id.value;
    const Holder *first = map_get_pointer(&p->constant_ids, id);
    if (!first) {
        map_put_pointer(p->env->arena, &p->constant_ids, id,
                        arena_copy(p->env->arena, &(Holder){constant, name}, sizeof(Holder)));
        return NULL;
    }
    if (first->constant->initializer != constant->initializer)
        text_unsupported(p,
                         "the source targets do not write constants of one id, as '%s' and '%s' "
                         "are, that differ in type or default value",
                         first->name, name);
    return first->name;
}

const char *text_global_wish(const Printer *p, const IrGlobal *global)
{
    return global->name ? atom_text(p->env, global->name) : "table";
}

void text_bind_global(Printer *p, IrRef global, const char *text, const char *after_index)
{
    Expr *expr = ARENA_NEW(p->env->arena, Expr);
    *expr = (Expr){text, PRECEDENCE_PRIMARY, true, after_index, 0};
    map_put_pointer(p->env->arena, &p->globals, global, expr);
}

const Expr *text_global(const Printer *p, IrRef global)
{
    return map_get_pointer(&p->globals, global);
}

const char *text_array_sizes(Printer *p, IrType type)
{
    const char *sizes = "";
    while (ir_type_kind(p->module, type) == IR_TYPE_ARRAY) {
        const IrCompoundType *array = ir_compound(p->module, type);
        sizes = array->count ? TEXT(p, "%s[%u]", sizes, array->count) : TEXT(p, "%s[]", sizes);
        type = array->element;
    }
    return sizes;
}

void text_append_quoted(Buffer *out, const char *text)
{
    buffer_append_char(out, '"');
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ')
            buffer_format(out, "\\%03o", *c);
        else
            buffer_format(out, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    }
    buffer_append_char(out, '"');
}

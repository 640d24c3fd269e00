// Builds recipes, and reads the notation that the command takes.
#include "front/sdsl/recipe.h"

#include <string.h>

#define BLANKS " \t\r\n"

typedef struct Reader {
    Env *env;
    const char *text;
    const char *at;
    uint32_t depth;
} Reader;

Composition *recipe_find_composition(const Recipe *recipe, Atom slot)
{
    for (uint32_t i = 0; i < recipe->compositions.count; i++) {
        if (recipe->compositions.items[i].slot == slot)
            return &recipe->compositions.items[i];
    }
    return NULL;
}

Composition *recipe_composition(Env *env, Recipe *recipe, Atom slot)
{
    Composition *found = recipe_find_composition(recipe, slot);
    if (found)
        return found;
    VEC_PUSH(env->arena, &recipe->compositions, (Composition){.slot = slot});
    return &VEC_LAST(&recipe->compositions);
}

void recipe_merge(Env *env, Recipe *recipe, const Recipe *other)
{
    for (uint32_t i = 0; i < other->classes.count; i++)
        VEC_PUSH(env->arena, &recipe->classes, other->classes.items[i]);
    for (uint32_t i = 0; i < other->macros.count; i++)
        VEC_PUSH(env->arena, &recipe->macros, other->macros.items[i]);
    for (uint32_t i = 0; i < other->compositions.count; i++) {
        const Composition *given = &other->compositions.items[i];
        RecipeVec *children = &recipe_composition(env, recipe, given->slot)->children;
        *children = (RecipeVec){0};
        for (uint32_t child = 0; child < given->children.count; child++)
            VEC_PUSH(env->arena, children, given->children.items[child]);
    }
}

static _Noreturn void fail(const Reader *reader, const char *expected)
{
    diag_fatal(reader->env, LOC_NONE, DIAG_ARGUMENT,
               "in the mix, expected %s at character %u, before '%.20s'", expected,
               (unsigned)(reader->at - reader->text) + 1, reader->at);
}

static bool sees(Reader *reader, char c)
{
    reader->at += strspn(reader->at, BLANKS);
    return *reader->at == c;
}

static bool takes(Reader *reader, char c)
{
    if (!sees(reader, c))
        return false;
    reader->at++;
    return true;
}

static bool is_name_character(char c)
{
    return is_identifier_part(c) || c == '.';
}

static Atom read_name(Reader *reader, const char *what)
{
    const char *start = reader->at += strspn(reader->at, BLANKS);
    while (is_name_character(*reader->at))
        reader->at++;
    if (reader->at == start)
        fail(reader, what);
    return atom_intern(reader->env, start, (size_t)(reader->at - start));
}

// Up to one of `enders` outside parentheses.
static const char *read_value(Reader *reader, const char *enders)
{
    const char *start = reader->at += strspn(reader->at, BLANKS);
    for (int open = 0; *reader->at && (open > 0 || !strchr(enders, *reader->at)); reader->at++)
        open += (*reader->at == '(') - (*reader->at == ')');
    const char *end = reader->at;
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    if (end == start)
        fail(reader, "a value");
    return arena_copy_text(reader->env->arena, start, (size_t)(end - start));
}

static ClassReference read_class(Reader *reader)
{
    ClassReference reference = {.name = read_name(reader, "the name of a class")};
    if (!takes(reader, '<'))
        return reference;
    do {
        const char *argument = read_value(reader, ",>");
        VEC_PUSH(reader->env->arena, &reference.arguments, argument);
    } while (takes(reader, ','));
    if (!takes(reader, '>'))
        fail(reader, "'>'");
    return reference;
}

static Recipe *read_node(Reader *reader);

static RecipeVec read_children(Reader *reader)
{
    RecipeVec children = {0};
    bool is_list = takes(reader, '[');
    if (is_list && takes(reader, ']'))
        return children;
    do {
        Recipe *child = read_node(reader);
        VEC_PUSH(reader->env->arena, &children, child);
    } while (is_list && takes(reader, ','));
    if (is_list && !takes(reader, ']'))
        fail(reader, "',' or ']'");
    return children;
}

static void read_setting(Reader *reader, Recipe *recipe)
{
    if (takes(reader, '#')) {
        const char *macro = read_value(reader, ";}");
        VEC_PUSH(reader->env->arena, &recipe->macros, macro);
        return;
    }
    Atom slot = read_name(reader, "the name of a slot");
    if (!takes(reader, '='))
        fail(reader, "'='");
    RecipeVec children = read_children(reader);
    recipe_composition(reader->env, recipe, slot)->children = children;
}

static Recipe *read_node(Reader *reader)
{
    Env *env = reader->env;
    if (++reader->depth > env->options->limits.nesting_depth)
        diag_limit(env, LOC_NONE, "the mix is nested more than %u deep", reader->depth - 1);
    Recipe *recipe = ARENA_NEW(env->arena, Recipe);
    do {
        ClassReference reference = read_class(reader);
        VEC_PUSH(env->arena, &recipe->classes, reference);
    } while (takes(reader, '+'));
    if (takes(reader, '{')) {
        while (!takes(reader, '}')) {
            read_setting(reader, recipe);
            if (!takes(reader, ';') && !sees(reader, '}'))
                fail(reader, "';' or '}'");
        }
    }
    reader->depth--;
    return recipe;
}

Recipe *recipe_parse(Env *env, const char *text)
{
    Reader reader = {env, text, text, 0};
    Recipe *recipe = read_node(&reader);
    if (!sees(&reader, '\0'))
        fail(&reader, "'+' or the end");
    return recipe;
}

RecipeVec recipe_parse_list(Env *env, const char *text)
{
    Reader reader = {env, text, text, 0};
    RecipeVec list = read_children(&reader);
    if (!sees(&reader, '\0'))
        fail(&reader, "the end");
    return list;
}

// `refract mix --check FOLDER`: checks each class of each file in a mix of its own. A syntax error
// or a missing base ends the task, so the place is kept here, and the task resumes after it.
#include <string.h>

#include "api/compile.h"

typedef struct FolderCheck {
    TextVec paths;
    uint32_t next_path;
    Sources *sources;
    const Document *document; // Of the file before `next_path`, unless it could not be read.
    uint32_t next_class;
    uint32_t class_count;
    TextVec skipped;
} FolderCheck;

// A value that serves for any argument, or NULL if the body makes no sense without the real one.
static const char *stand_in(Env *env, const GenericParameter *parameter, uint32_t position)
{
    if (!parameter->is_name)
        return "1";
    if (token_is_word(env, parameter->type, "Semantic") ||
        token_is_word(env, parameter->type, "LinkType"))
        return arena_format(env->arena, "ARGUMENT%u", position);
    return NULL;
}

// Opening the file first makes its classes win over others of the same name.
static void open_next_file(Env *env, Compile *compile)
{
    FolderCheck *check = compile->folder_check;
    const char *path = check->paths.items[check->next_path++];
    check->next_class = 0;
    check->document = NULL;
    check->sources = mix_sources_of(env, compile);
    check->document = library_open_path(env, check->sources, path,
                                        library_macros(env, NULL, &env->language->defines));
}

Recipe *mix_recipe_for_check(Env *env, const Document *document, const ClassOutline *outline)
{
    ClassReference reference = {.name = outline->name->atom,
                                .loc = document->base + outline->name->loc};
    for (uint32_t i = 0; i < outline->parameters.count; i++) {
        const char *argument = stand_in(env, &outline->parameters.items[i], i);
        if (!argument)
            return NULL;
        VEC_PUSH(env->arena, &reference.arguments, argument);
    }
    Recipe *recipe = ARENA_NEW(env->arena, Recipe);
    VEC_PUSH(env->arena, &recipe->classes, reference);
    return recipe;
}

static void check_class(Env *env, FolderCheck *check, const ClassOutline *outline)
{
    const Recipe *recipe = mix_recipe_for_check(env, check->document, outline);
    if (!recipe) {
        VEC_PUSH(env->arena, &check->skipped, atom_text(env, outline->name->atom));
        return;
    }
    check->class_count++;
    sdsl_check(env, check->sources, recipe, &(EffectParameters){0});
}

static void write_summary(Env *env, const FolderCheck *check)
{
    buffer_format(&env->log, "checked %u class%s in %u file%s\n", check->class_count,
                  check->class_count == 1 ? "" : "es", check->paths.count,
                  check->paths.count == 1 ? "" : "s");
    for (uint32_t i = 0; i < check->skipped.count; i++)
        buffer_format(&env->log, "not checked, as it needs generic arguments: %s\n",
                      check->skipped.items[i]);
}

static void check_the_rest(Env *env, void *user)
{
    Compile *compile = user;
    FolderCheck *check = compile->folder_check;

    if (diag_error_count(env) > env->options->limits.errors)
        diag_limit(env, LOC_NONE, "the remaining classes were not checked; see -ferror-limit");
    for (;;) {
        const Outline *outline = check->document ? check->document->outline : NULL;
        if (outline && check->next_class < outline->classes.count)
            check_class(env, check, outline->classes.items[check->next_class++]);
        else if (check->next_path < check->paths.count)
            open_next_file(env, compile);
        else
            break;
    }
    compile->resume = NULL;
    write_summary(env, check);
}

// A class wins over a folder of its name.
static bool names_mix(Env *env, Compile *compile, const char *input)
{
    return !strchr(input, '/') &&
           library_find(env, mix_sources_of(env, compile), atom_from_text(env, input), ".sdsl");
}

// The classes of a folder find each other without -I.
static void search_first(Env *env, const char *folder)
{
    LanguageOptions language = *env->language;
    language.include_folders = (TextVec){0};
    VEC_PUSH(env->arena, &language.include_folders, folder);
    VEC_APPEND(env->arena, &language.include_folders, &env->language->include_folders);
    task_set_options(env, env->options, &language);
}

bool mix_check_files(Env *env, Compile *compile)
{
    const char *input = compile->request.input;
    if (compile->mix.node || compile->request.effect || (input && names_mix(env, compile, input)))
        return false;
    FolderCheck *check = ARENA_NEW(env->arena, FolderCheck);
    const TextVec *folders = &env->language->include_folders;
    for (uint32_t i = 0; !input && i < folders->count; i++)
        library_list_class_files(env, compile->library, folders->items[i], &check->paths);
    if (input)
        library_list_class_files(env, compile->library, input, &check->paths);
    if (!check->paths.count) {
        if (!input || (strchr(input, '/') && !strpbrk(input, "<{")))
            diag_fatal(env, LOC_NONE, DIAG_FILE, "there is no .sdsl file to check in %s",
                       input ? arena_format(env->arena, "'%s'", input) : "the folders of -I");
        return false;
    }
    if (input)
        search_first(env, input);
    sdsl_warn_of_unread_parameters(
        env, &(EffectParameters){.given = compile->request.effect_parameters});
    compile->folder_check = check;
    compile->resume = check_the_rest;
    check_the_rest(env, compile);
    return true;
}

// refract_query: prepares the compile behind a query, and chooses who answers after it.
#include "api/query/query.h"

#include <string.h>

#include "api/batch_file.h"
#include "base/encoding.h"

static const refract_answer no_answer = {.text = ""};

Query *query_of(const Env *env)
{
    return (Query *)((char *)env->notes - offsetof(Query, notes));
}

const char *query_keep_text(Query *q, const char *text)
{
    return text && *text ? arena_copy_text(q->kept, text, strlen(text)) : "";
}

static bool asks_about_cursor(const Query *q)
{
    return q->given.kind >= REFRACT_QUERY_COMPLETE && q->given.kind <= REFRACT_QUERY_CALL;
}

static void choose_language(Query *q)
{
    Language kind = q->env->language->kind;
    if (BUILD_HAS(LANGUAGE_PART_GLSL) && kind == LANGUAGE_GLSL)
        q->language = query_glsl_language();
    else if (BUILD_HAS(LANGUAGE_PART_SDSL) && kind == LANGUAGE_SDSL)
        q->language = query_sdsl_language();
    else if (BUILD_HAS(LANGUAGE_PART_HLSL))
        q->language = query_hlsl_language();
    q->unit = VEC_LAST(&q->notes.units);
}

static void watch(Env *env, void *parser, const AstExpr *object)
{
    Query *q = query_of(env);
    choose_language(q);
    q->language.watch(env, parser, object);
}

void query_answer(Env *env, void *user)
{
    Query *q = user;
    q->call.resume = NULL;
    // Wrong arguments leave no unit, and neither does assembly.
    if (!env->notes || !q->notes.units.count)
        return;
    choose_language(q);
    if (q->given.kind == REFRACT_QUERY_NAMES) {
        query_answer_with_names(q);
    } else if (!asks_about_cursor(q)) {
        query_answer_with_description(q);
    } else {
        if (q->cursor.context == CURSOR_AT_DIRECTIVE)
            query_offer_words(q, REFRACT_ENTITY_KEYWORD,
                              "define elif else endif error if ifdef ifndef include line pragma "
                              "undef warning");
        if (q->cursor.context == CURSOR_IN_CONDITION) {
            query_offer_macros(q);
            query_offer_builtin(q, REFRACT_ENTITY_KEYWORD, "defined");
        } else {
            q->language.offer_after_parse(q);
        }
        query_answer_with_offers(q);
    }
}

static int include_marked(void *user, const refract_include_request *request,
                          refract_include_file *file)
{
    const Query *q = user;
    if (!q->compile_options.include(q->compile_options.include_user, request, file))
        return false;
    if (strcmp(file->name ? file->name : request->name, q->given.file) == 0) {
        file->data = q->marked_text.data;
        file->size = q->marked_text.size;
    }
    return true;
}

static void mark_cursor(Query *q, const char *text, size_t size)
{
    Buffer marked = {.arena = q->kept};
    buffer_reserve(&marked, size + 2);
    buffer_append(&marked, text, q->cursor.start);
    buffer_append_char(&marked, CURSOR_MARK);
    for (size_t i = q->cursor.start + 1; i < q->cursor.end; i++)
        buffer_append_char(&marked, ' ');
    buffer_append(&marked, text + q->cursor.end, size - q->cursor.end);
    q->marked_text = buffer_bytes(&marked);

    refract_options *options = &q->call.given;
    if (!q->given.file) {
        options->source = q->marked_text.data;
        options->source_size = q->marked_text.size;
    } else if (options->include) {
        options->include = include_marked;
        options->include_user = q;
    }
    q->notes.watcher = watch;
}

// Returns false if there is nothing to say about that place.
static bool place_cursor(Query *q)
{
    refract_query_options *given = &q->given;
    if (!given->file) {
        given->file_text = q->compile_options.source;
        given->file_size = q->compile_options.source_size;
    }
    if (!given->file_text || given->offset > given->file_size)
        diag_fatal(q->env, LOC_NONE, DIAG_ARGUMENT,
                   "the query needs the text of its file, and an offset within that");
    q->cursor = (given->kind == REFRACT_QUERY_CALL ? query_find_call : query_find_word)(
        given->file_text, given->file_size, given->offset);
    size_t start = q->cursor.start;
    size_t end = query_lists_overloads(q) ? q->cursor.end : given->offset;
    q->typed = arena_copy_text(q->kept, given->file_text + start, end - start);
    q->answer->word_start = start;
    q->answer->word_end = q->cursor.end;
    q->answer->argument = q->cursor.argument;
    if (q->cursor.context == CURSOR_IN_CODE)
        mark_cursor(q, given->file_text, given->file_size);
    return q->cursor.context != CURSOR_IN_PROSE && (*q->typed || !query_lists_overloads(q));
}

static void adapt_arguments(Query *q)
{
    refract_options *options = &q->call.given;
    TextVec arguments = {0};
    for (size_t i = 0; options->arguments && i < options->argument_count; i++) {
        const char *argument = options->arguments[i];
        if (!argument || strcmp(argument, "--skip-unreachable") != 0)
            VEC_PUSH(q->kept, &arguments, argument);
    }
    VEC_PUSH(q->kept, &arguments, "-ferror-limit=1000");
    VEC_PUSH(q->kept, &arguments, "-no-warnings");
    if (q->given.kind == REFRACT_QUERY_LAYOUT)
        options->outputs |= 1 << REFRACT_OUTPUT_REFLECTION;
    else
        VEC_PUSH(q->kept, &arguments, "-fsyntax-only");
    // Of all bodies only that around the cursor matters.
    if (asks_about_cursor(q))
        VEC_PUSH(q->kept, &arguments, "--skip-unreachable");
    options->arguments = arguments.items;
    options->argument_count = arguments.count;
}

static bool is_sdsl(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && text_equal_ignoring_case(dot, ".sdsl");
}

static const SourceFile *read_source(Query *q, Arena *arena)
{
    const refract_options *options = &q->compile_options;
    return source_file_from_bytes(arena, options->source_name, options->source,
                                  options->source_size);
}

typedef struct JobList {
    Query query; // First.
    BatchLineJobVec lines;
    uint32_t next;
    VEC(const refract_job *) jobs;
} JobList;

// Wrong arguments end the task, so it resumes here with the next line.
static void list_remaining_jobs(Env *env, void *user)
{
    JobList *list = user;
    Query *q = &list->query;
    while (list->next < list->lines.count) {
        const BatchLineJob *line = &list->lines.items[list->next++];
        if (list->next > 1 && line[-1].line == line->line)
            continue;
        refract_options options = {.arguments = line->arguments.items,
                                   .argument_count = line->arguments.count};
        const char **arguments = ARENA_ARRAY(q->kept, const char *, line->arguments.count);
        for (uint32_t i = 0; i < line->arguments.count; i++)
            arguments[i] = query_keep_text(q, line->arguments.items[i]);
        Request request;
        request_parse(env, &request, &options, REQUEST_COMPILE);
        refract_job job = {line->line, query_keep_text(q, request.is_mix ? "" : request.input),
                           line->arguments.count, arguments};
        VEC_PUSH(q->kept, &list->jobs, arena_copy(q->kept, &job, sizeof job));
        q->answer->jobs = list->jobs.items;
        q->answer->job_count = list->jobs.count;
    }
    q->call.resume = NULL;
}

static void run_query(Env *env, void *user)
{
    Query *q = user;
    const refract_options *options = &q->compile_options;
    compile_require_options(env, q->given.struct_size && options->struct_size);
    if (!options->source || !options->source_name || q->given.kind > REFRACT_QUERY_TEXT)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "a query needs a known kind, and a source with its name");
    q->env = env;
    q->kept = &q->call.result->arena;
    q->answer = arena_copy(q->kept, &no_answer, sizeof no_answer);

    if (q->given.kind == REFRACT_QUERY_TEXT) {
        const SourceFile *file = read_source(q, q->kept);
        q->answer->text = file->text;
        q->answer->text_size = file->size;
        return;
    }
    if (q->given.kind == REFRACT_QUERY_JOBS) {
        JobList *list = user;
        env->forbids_files = options->flags & REFRACT_NO_FILE_ACCESS;
        source_add_file(env, read_source(q, env->arena));
        list->lines = batch_file_parse(env, source_file(env, 0), &(TextVec){0});
        q->call.resume = list_remaining_jobs;
        list_remaining_jobs(env, list);
        return;
    }
    if (asks_about_cursor(q) && !place_cursor(q))
        return;
    if (q->given.kind != REFRACT_QUERY_CHECK) {
        adapt_arguments(q);
        q->notes.records_references = !asks_about_cursor(q);
        env->notes = &q->notes;
    }
    if (BUILD_HAS(LANGUAGE_PART_SDSL) && is_sdsl(options->source_name)) {
        query_run_sdsl(q);
        return;
    }
    q->call.resume = query_answer;
    compile_run(env, &q->call);
    query_answer(env, q);
}

refract_status refract_query(refract_context *context, const refract_query_options *options,
                             refract_result **result, const refract_answer **answer)
{
    JobList whole = {0};
    Query *q = &whole.query;
    if (compile_copy_options(&q->given, sizeof q->given, options))
        compile_copy_options(&q->compile_options, sizeof q->compile_options, q->given.compile);
    q->call.given = q->compile_options;
    q->call.shared = compile_shared_work(context);
    if (BUILD_HAS(LANGUAGE_PART_SDSL) && context)
        library_init(&q->library, &context->pool);
    refract_status status = compile_call(context, run_query, &q->call, result);
    if (BUILD_HAS(LANGUAGE_PART_SDSL) && context)
        library_clear(&q->library);
    if (answer)
        *answer = q->answer && status != REFRACT_OUT_OF_MEMORY ? q->answer : &no_answer;
    return status;
}

// Queries about SDSL. Each class of the source is checked in a mix of its own, as by `mix --check`.
#include <string.h>

#include "api/query/hlsl/language.h"
#include "api/query/index.h"
#include "front/hlsl/hlsl.h"
#include "front/sdsl/mixer.h"

static const char keywords[] = "abstract base clone compose foreach internal override patchstream "
                               "rgroup shader stage stream streams var";
static const char types[] = "Constants Input Input2 LinkType MemberName Output Semantic Streams";

// A class that needs generic arguments is not checked, but its names can be sought in its bases.
static void open_remaining_bases(Env *env, Query *q)
{
    const MacroSet *macros = library_macros(env, NULL, &env->language->defines);
    while (q->next_document < q->sources->documents.count) {
        const Outline *outline = q->sources->documents.items[q->next_document++]->outline;
        for (uint32_t i = 0; i < outline->classes.count; i++) {
            const ClassOutline *class = outline->classes.items[i];
            for (uint32_t at = 0; at < class->bases.count; at++) {
                Atom name = class->bases.items[at].name->atom;
                const SourceFile *file = library_find(env, q->sources, name, ".sdsl");
                if (file)
                    library_open(env, q->sources, file, macros);
            }
        }
    }
}

// A syntax error or a missing base ends the task, so it resumes here with the next class.
static void check_remaining_classes(Env *env, void *user)
{
    Query *q = user;
    const Outline *outline = q->document ? q->document->outline : NULL;
    while (outline && q->next_class < outline->classes.count) {
        const Recipe *recipe =
            mix_recipe_for_check(env, q->document, outline->classes.items[q->next_class++]);
        if (recipe)
            sdsl_check(env, q->sources, recipe, &(EffectParameters){0});
    }
    if (env->notes)
        open_remaining_bases(env, q);
    // Without any class there are still words to look up, which takes a parser.
    q->call.resume = NULL;
    if (env->notes && !q->notes.units.count) {
        static const Token nothing = {.kind = TOKEN_END};
        hlsl_parse(ast_unit_new(env), (TokenList){&nothing, 0});
    }
    query_answer(env, q);
}

void query_run_sdsl(Query *q)
{
    Env *env = q->env;
    Compile *compile = &q->call;
    refract_options *options = &compile->given;
    env->forbids_files = options->flags & REFRACT_NO_FILE_ACCESS;
    env->is_cancelled = options->cancel;
    env->cancel_user = options->cancel_user;
    request_parse(env, &compile->request, options, REQUEST_MIX);
    if (diag_error_count(env))
        return;
    compile->has_valid_arguments = true;

    compile->library = &q->library;
    compile->mix.load = q->given.load;
    compile->mix.load_user = q->given.load_user;
    library_begin_mix(env, &q->library, true);
    q->sources = mix_sources_of(env, compile);
    // A class is known by the name of its file, without the folder.
    const char *name = options->source_name + strlen(options->source_name);
    while (name > options->source_name && name[-1] != '/' && name[-1] != '\\')
        name--;
    VEC_PUSH(env->arena, &q->sources->files,
             (GivenFile){name, {options->source, options->source_size}});
    q->given.file = q->given.file ? name : NULL;
    Atom stem = atom_intern(env, name, strlen(name) - strlen(".sdsl"));
    const SourceFile *file = library_find(env, q->sources, stem, ".sdsl");

    compile->resume = check_remaining_classes;
    if (file)
        q->document =
            library_open(env, q->sources, file, library_macros(env, NULL, &env->language->defines));
    check_remaining_classes(env, q);
}

static Entity member_entity(Env *env, const Document *document, const Member *member)
{
    static const uint8_t kinds[] = {
        [MEMBER_VARIABLE] = REFRACT_ENTITY_UNIFORM, [MEMBER_TYPE] = REFRACT_ENTITY_STRUCT,
        [MEMBER_METHOD] = REFRACT_ENTITY_METHOD,    [MEMBER_STREAM] = REFRACT_ENTITY_FIELD,
        [MEMBER_SLOT] = REFRACT_ENTITY_FIELD,       [MEMBER_GENERIC] = REFRACT_ENTITY_VARIABLE,
    };
    Entity entity = {kinds[member->kind], .name = atom_text(env, member->name->atom),
                     .loc = document->base + member->name->loc};
    if (member->flags & MEMBER_STATIC && member->kind == MEMBER_VARIABLE)
        entity.kind = REFRACT_ENTITY_VARIABLE;
    const Span *last = member->body.first < member->body.end ? &member->body : &member->declaration;
    if (member->declaration.first < member->declaration.end)
        entity.range = (SourceRange){document->base + member->declaration.first->loc,
                                     document->base + last->end[-1].loc};
    // The tree has lost `stage`, `stream` and `override`, and the text has not.
    entity.is_quoted = true;
    return entity;
}

static Entity class_entity(Env *env, const Document *document, const ClassOutline *outline)
{
    SourceLoc loc = document->base + outline->name->loc;
    Entity entity = {REFRACT_ENTITY_CLASS, .name = atom_text(env, outline->name->atom), .loc = loc,
                     .range = {document->base + outline->name[-1].loc, loc}};
    const Token *body = outline->name;
    while (body->kind != TOKEN_LEFT_BRACE && body->kind != TOKEN_END)
        body++;
    entity.range.last = document->base + hlsl_after_brackets(body)[-1].loc;
    return entity;
}

static void index_class(Index *index, const Document *document, const ClassOutline *outline)
{
    index_declare(index, class_entity(index->env, document, outline), outline->name->atom);
    for (uint32_t i = 0; i < outline->members.count; i++) {
        const Member *member = outline->members.items[i];
        index_declare(index, member_entity(index->env, document, member), member->name->atom);
    }
    for (uint32_t i = 0; i < outline->parameters.count; i++) {
        const Token *name = outline->parameters.items[i].name;
        Entity model = {REFRACT_ENTITY_PARAMETER, REFRACT_ENTITY_LOCAL,
                        atom_text(index->env, name->atom), .loc = document->base + name->loc};
        index_declare(index, model, name->atom);
    }
}

void query_index_classes(Index *index)
{
    const Sources *sources = index->q->sources;
    for (uint32_t i = 0; i < sources->documents.count; i++) {
        const Document *document = sources->documents.items[i];
        for (uint32_t at = 0; at < document->outline->classes.count; at++)
            index_class(index, document, document->outline->classes.items[at]);
    }
}

static bool classify(Query *q, const char *word, WordUse use, refract_entity_kind *kind)
{
    // Any attribute may stand before a member, for the host to read.
    *kind = REFRACT_ENTITY_ATTRIBUTE;
    if (use == WORD_IN_BRACKETS && word[0] >= 'A' && word[0] <= 'Z')
        return true;
    bool is_keyword = query_is_among(word, strlen(word), keywords);
    *kind = is_keyword ? REFRACT_ENTITY_KEYWORD : REFRACT_ENTITY_TYPE;
    return (use == WORD_ALONE && (is_keyword || query_is_among(word, strlen(word), types))) ||
           query_hlsl_language().classify(q, word, use, kind);
}

// An override must keep the name of what it overrides.
static uint32_t overload_scope(const AstFunction *function)
{
    (void)function;
    return 0;
}

// `kinds` has a bit for each MemberKind.
static void offer_members(Query *q, const Mixin *mixin, uint32_t kinds)
{
    Map known = {0};
    for (uint32_t i = mixin->ancestry.count; i--;) {
        const Mixin *ancestor = mixin->ancestry.items[i];
        for (uint32_t at = 0; at < ancestor->outline->members.count; at++) {
            const Member *member = ancestor->outline->members.items[at];
            uint32_t owner = map_get(&known, member->name->atom);
            if (!(kinds >> member->kind & 1) ||
                (owner && (owner != i + 1 || !query_lists_overloads(q))))
                continue;
            map_put(q->env->arena, &known, member->name->atom, i + 1);
            query_offer(q, member_entity(q->env, ancestor->document, member), RANK_NEAR);
        }
    }
}

// The mixin that the name before a dot stands for, or NULL.
static const Mixin *find_owner(Mixer *m, Mixin *mixin, const Token *name)
{
    const Words *words = &m->words;
    if (name->kind != TOKEN_IDENTIFIER || sdsl_is_local(&m->parser, name->atom))
        return NULL;
    if (name->atom == words->streams || name->atom == words->base || name->atom == words->this_word)
        return mixin;
    if (sdsl_bound_child(m, name->atom))
        return sdsl_bound_child(m, name->atom);
    Found found = sdsl_find_member(mixin, name->atom);
    if (!found.member)
        return map_get_pointer(&m->mixins, map_pair_key(mixin->node->id, name->atom));
    if (found.member->kind != MEMBER_SLOT)
        return NULL;
    const MixinVec *children = &sdsl_slot(m, found.mixin, found.member)->children;
    return children->count ? children->items[0] : NULL;
}

static void watch(Env *env, void *parser, const AstExpr *object)
{
    Query *q = query_of(env);
    Parser *p = parser;
    const Token *mark = NULL;
    Mixin *mixin =
        !object && query_finds_mark(q, p->at, &mark) ? sdsl_current_mixin(mixer_of(p)) : NULL;
    if (mixin && !q->cursor.follows_dot) {
        offer_members(q, mixin, 1 << MEMBER_SLOT);
        query_offer_words(q, REFRACT_ENTITY_KEYWORD, keywords);
    }
    bool has_name_before = mixin && q->cursor.follows_dot && mark - p->first >= 2 &&
                           (mark - p->first == 2 || mark[-3].kind != TOKEN_DOT);
    const Mixin *owner = has_name_before ? find_owner(mixer_of(p), mixin, mark - 2) : NULL;
    if (!owner) {
        query_hlsl_language().watch(env, parser, object);
        return;
    }
    bool is_stream = mark[-2].atom == mixer_of(p)->words.streams;
    offer_members(q, owner, is_stream ? 1 << MEMBER_STREAM : ~(1u << MEMBER_STREAM));
    query_stop_with_offers(q);
}

static void offer_after_parse(Query *q)
{
    if (q->cursor.context == CURSOR_IN_CODE && !q->cursor.follows_dot)
        query_offer_words(q, REFRACT_ENTITY_KEYWORD, keywords);
    query_hlsl_language().offer_after_parse(q);
}

QueryLanguage query_sdsl_language(void)
{
    QueryLanguage language = query_hlsl_language();
    language.classify = classify;
    language.overload_scope = overload_scope;
    language.watch = watch;
    language.offer_after_parse = offer_after_parse;
    return language;
}

// Lists the names of one file in their order, and guesses at those that nothing has resolved.
//
// A guess errs towards one group: renaming too much is harmless as long as it is done everywhere.
#include <string.h>

#include "api/query/index.h"
#include "front/pp/lexer.h"

enum {
    MARGIN = 3 // The empty lexemes before the first and after the last.
};

typedef struct Lexeme {
    uint32_t start;
    uint32_t end;
    Atom atom;
    uint8_t kind;
    bool starts_line;
} Lexeme;

// Where the scan is within a declaration of the top level. Directives and false groups may leave
// brackets open, so it is put back after them.
typedef struct Nesting {
    uint32_t start;
    uint32_t braces;
    uint32_t parentheses;
    uint32_t qualifier_depth;   // The parentheses inside `register(` and its kin, or zero.
    uint32_t declaration_depth; // One more than those around the statement's declared name.
    uint32_t claimed_colons;
    bool is_record;
    bool is_in_state;
} Nesting;

typedef struct Scanner {
    Index *index;
    Env *env;
    const SourceFile *file;
    uint32_t source;
    Nesting nesting;
    Map parameters; // By atom, those of the macro that is being defined.
} Scanner;

static const Lexeme *lex(Env *env, const SourceFile *file)
{
    VEC(Lexeme) lexemes = {0};
    const Lexeme margin = {file->size, file->size, ATOM_NONE, TOKEN_END, true};
    for (uint32_t i = 0; i < MARGIN; i++)
        VEC_PUSH(env->arena, &lexemes, margin);
    Lexer lexer = lexer_start(env, file->text, file->size);
    lexer.has_c_tokens = true;
    for (bool starts_line = true; lexer.cursor < lexer.end;) {
        Token token;
        bool has_token = lexer_next(&lexer, &token);
        if (has_token)
            VEC_PUSH(env->arena, &lexemes,
                     (Lexeme){token.loc, (uint32_t)(lexer.cursor - lexer.text), token.atom,
                              (uint8_t)token.kind, starts_line});
        else if (lexer.cursor < lexer.end)
            lexer.cursor++;
        starts_line = !has_token;
    }
    for (uint32_t i = 0; i < MARGIN; i++)
        VEC_PUSH(env->arena, &lexemes, margin);
    return lexemes.items + MARGIN;
}

static bool is_word(const Scanner *s, const Lexeme *at, const char *list)
{
    return at->kind == TOKEN_IDENTIFIER &&
           query_is_among(atom_text(s->env, at->atom), atom_length(s->env, at->atom), list);
}

static Site place_of(const Scanner *s, const Lexeme *at)
{
    return (Site){s->file, s->source, at->start};
}

static void mention(Scanner *s, uint32_t start, uint32_t end, Entity *entity, bool is_declaration)
{
    if (entity)
        VEC_PUSH(s->env->arena, &s->index->mentions,
                 (Mention){{s->source, start, end}, entity, is_declaration});
}

// The namesake that was declared last, if that was within the present top-level declaration.
static Entity *find_nearby(const Scanner *s, const Namesakes *namesakes)
{
    const Site *place = &namesakes->latest_place;
    return place->file == s->file && place->offset >= s->nesting.start ? namesakes->latest : NULL;
}

// Two branches of an #if may each declare a name, for the code after them.
static void pass_declaration(Scanner *s, const Lexeme *at, Entity *entity)
{
    Namesakes *namesakes = index_namesakes(s->index, at->atom);
    Entity *nearby = find_nearby(s, namesakes);
    if (nearby && ((nearby->flags | entity->flags) & REFRACT_ENTITY_GUESSED))
        index_unite(entity, nearby);
    namesakes->latest = entity;
    namesakes->latest_place = place_of(s, at);
    s->nesting.declaration_depth = s->nesting.parentheses + 1;
}

// Returns false if nothing has resolved the token.
static bool mention_resolved(Scanner *s, const Lexeme *at)
{
    const Resolution *first = map_get_pointer(&s->index->resolutions, place_key(place_of(s, at)));
    for (const Resolution *each = first; each; each = each->next) {
        Entity *entity = each->entity;
        mention(s, at->start, each->length ? at->start + each->length : at->end, entity,
                each->is_declaration);
        if (each->is_declaration && entity->kind != REFRACT_ENTITY_MACRO)
            pass_declaration(s, at, entity);
        s->nesting.is_in_state |= entity->kind == REFRACT_ENTITY_ATTRIBUTE;
    }
    return first != NULL;
}

static Entity *add_guess(Scanner *s, const Lexeme *at, refract_entity_kind kind, uint32_t flags)
{
    Entity model = {kind, flags, atom_text(s->env, at->atom), .place = place_of(s, at)};
    Entity *entity = index_add_entity(s->index, model);
    mention(s, at->start, at->end, entity, true);
    return entity;
}

static refract_entity_kind guess_kind(const Scanner *s, const Lexeme *at)
{
    if (is_word(s, at - 1, "typename") || at[1].kind == TOKEN_GREATER)
        return REFRACT_ENTITY_TYPE;
    if (is_word(s, at - 1, "struct class interface"))
        return REFRACT_ENTITY_STRUCT;
    if (is_word(s, at - 1, "cbuffer tbuffer rgroup"))
        return REFRACT_ENTITY_BUFFER;
    if (is_word(s, at - 1, "namespace"))
        return REFRACT_ENTITY_NAMESPACE;
    if (at[1].kind == TOKEN_LEFT_PAREN)
        return REFRACT_ENTITY_FUNCTION;
    if (s->nesting.parentheses)
        return s->nesting.braces ? REFRACT_ENTITY_VARIABLE : REFRACT_ENTITY_PARAMETER;
    return s->nesting.is_record && s->nesting.braces == 1 ? REFRACT_ENTITY_FIELD
                                                          : REFRACT_ENTITY_VARIABLE;
}

static void guess_declaration(Scanner *s, const Lexeme *at, Namesakes *namesakes)
{
    refract_entity_kind kind = guess_kind(s, at);
    bool is_inner = s->nesting.braces || s->nesting.parentheses;
    bool is_local = kind == REFRACT_ENTITY_TYPE || kind == REFRACT_ENTITY_PARAMETER ||
                    (kind == REFRACT_ENTITY_VARIABLE && is_inner);
    Entity *entity =
        add_guess(s, at, kind, REFRACT_ENTITY_GUESSED | (is_local ? REFRACT_ENTITY_LOCAL : 0));
    entity->first_offset = at[-1].kind == TOKEN_IDENTIFIER ? at[-1].start : at->start;
    pass_declaration(s, at, entity);
    if (is_local)
        return;
    bool is_member = s->nesting.is_record && s->nesting.braces;
    Entity **first = is_member && (namesakes->member || !namesakes->global) ? &namesakes->member
                                                                            : &namesakes->global;
    index_unite(entity, *first);
    if (!*first)
        *first = entity;
}

static bool looks_declared(const Scanner *s, const Lexeme *at, bool is_known)
{
    switch (at[1].kind) {
    case TOKEN_SEMICOLON:
    case TOKEN_COMMA:
    case TOKEN_ASSIGN:
    case TOKEN_COLON:
    case TOKEN_GREATER:
    case TOKEN_LEFT_PAREN:
    case TOKEN_RIGHT_PAREN:
    case TOKEN_LEFT_BRACKET:
    case TOKEN_LEFT_BRACE:
        break;
    default:
        return false;
    }
    // The word before may be the end of a directive, or a macro's name.
    if (at[-1].kind == TOKEN_IDENTIFIER)
        return at[-1].start >= s->nesting.start && !(at->starts_line && is_known) &&
               !is_word(s, at - 1, "return else case do compile in");
    bool continues_list =
        at[-1].kind == TOKEN_COMMA && s->nesting.declaration_depth == s->nesting.parentheses + 1;
    return !is_known && (continues_list || at[-1].kind == TOKEN_GREATER);
}

static bool is_swizzle(const char *word)
{
    size_t length = strlen(word);
    if (word[0] == '_')
        return length > 2 && strspn(word, "_m01234") == length;
    return length <= AST_MAX_DIMENSION &&
           (strspn(word, "xyzw") == length || strspn(word, "rgba") == length ||
            strspn(word, "stpq") == length);
}

// As in the argument of a macro that stands for `register(...)` only on some platforms.
static bool is_register(const char *word)
{
    return strchr("bcistu", word[0]) && word[1] && !word[1 + strspn(word + 1, "0123456789")];
}

static Entity *find_builtin(Scanner *s, const Lexeme *at, WordUse use)
{
    const char *word = atom_text(s->env, at->atom);
    if (at[-1].kind == TOKEN_COLON_COLON && is_word(s, at - 2, "vk")) {
        word = arena_format(s->env->arena, "vk::%s", word);
        use = at[-3].kind == TOKEN_LEFT_BRACKET ? WORD_IN_BRACKETS : WORD_ALONE;
    }
    refract_entity_kind kind = REFRACT_ENTITY_SWIZZLE;
    Query *q = s->index->q;
    if (!(use == WORD_AFTER_DOT && is_swizzle(word)) && !q->language.classify(q, word, use, &kind))
        return NULL;
    return index_builtin(s->index, at->atom, kind);
}

// What the tokens around a word make of it, whatever else has its name.
static Entity *find_by_position(Scanner *s, const Lexeme *at, bool follows_semantic_colon)
{
    if (follows_semantic_colon && !is_word(s, at, "register packoffset"))
        return index_builtin(s->index, at->atom, REFRACT_ENTITY_SEMANTIC);
    if (s->nesting.qualifier_depth &&
        (at[-1].kind == TOKEN_LEFT_PAREN || at[-1].kind == TOKEN_COMMA || at[-1].kind == TOKEN_DOT))
        return index_builtin(s->index, at->atom, REFRACT_ENTITY_ATTRIBUTE);
    if (at[-1].kind == TOKEN_LEFT_BRACKET &&
        (at[-2].kind != TOKEN_IDENTIFIER || at[-1].starts_line ||
         is_word(s, at - 2, "struct else")))
        return find_builtin(s, at, WORD_IN_BRACKETS);
    return NULL;
}

static void guess_word(Scanner *s, const Lexeme *at, bool follows_semantic_colon)
{
    Namesakes *namesakes = index_namesakes(s->index, at->atom);
    Entity *entity = map_get_pointer(&s->parameters, at->atom);
    if (!entity && (at[-1].kind == TOKEN_HASH_HASH || at[1].kind == TOKEN_HASH_HASH))
        return;
    if (!entity)
        entity = namesakes->macro;
    if (!entity)
        entity = find_by_position(s, at, follows_semantic_colon);
    if (entity) {
        mention(s, at->start, at->end, entity, false);
        return;
    }
    bool is_member = at[-1].kind == TOKEN_DOT;
    Entity *builtin = find_builtin(s, at, is_member ? WORD_AFTER_DOT : WORD_ALONE);
    Entity *known = is_member ? namesakes->member : find_nearby(s, namesakes);
    if (!known)
        known = namesakes->global ? namesakes->global : namesakes->member;
    bool is_reserved = builtin && (builtin->kind == REFRACT_ENTITY_KEYWORD ||
                                   builtin->kind == REFRACT_ENTITY_TYPE);
    if (!is_reserved && !is_member && looks_declared(s, at, known || builtin)) {
        guess_declaration(s, at, namesakes);
        return;
    }
    bool is_called = at[1].kind == TOKEN_LEFT_PAREN;
    entity = builtin && (is_reserved || is_member || is_called || !known) ? builtin : known;
    if (!entity && (s->nesting.is_in_state || is_register(atom_text(s->env, at->atom))))
        entity = index_builtin(s->index, at->atom, REFRACT_ENTITY_ATTRIBUTE);
    mention(s, at->start, at->end, entity, false);
}

// [patchconstantfunc("name")]
static void guess_string(Scanner *s, const Lexeme *at)
{
    if (at[-1].kind != TOKEN_LEFT_PAREN || at[-2].kind != TOKEN_IDENTIFIER ||
        !text_equal_ignoring_case(atom_text(s->env, at[-2].atom), "patchconstantfunc"))
        return;
    Atom name = atom_intern(s->env, s->file->text + at->start + 1, at->end - at->start - 2);
    if (index_wants(s->index, name))
        mention(s, at->start + 1, at->end - 1, index_namesakes(s->index, name)->global, false);
}

static void follow_punctuator(Scanner *s, const Lexeme *at)
{
    Nesting *nesting = &s->nesting;
    TokenKind kind = at->kind;
    if (kind == TOKEN_LEFT_PAREN) {
        nesting->parentheses++;
        if (is_word(s, at - 1, "register packoffset layout") ||
            (at[-2].kind == TOKEN_COLON && is_word(s, at - 1, "read write")))
            nesting->qualifier_depth = nesting->parentheses;
    } else if (kind == TOKEN_RIGHT_PAREN && nesting->parentheses) {
        if (nesting->qualifier_depth == nesting->parentheses--)
            nesting->qualifier_depth = 0;
    } else if (kind == TOKEN_QUESTION) {
        nesting->claimed_colons++;
    } else if (kind == TOKEN_SEMICOLON || kind == TOKEN_LEFT_BRACE || kind == TOKEN_RIGHT_BRACE) {
        uint32_t braces = nesting->braces + (kind == TOKEN_LEFT_BRACE) -
                          (kind == TOKEN_RIGHT_BRACE && nesting->braces);
        *nesting = braces ? (Nesting){nesting->start, braces, .is_record = nesting->is_record}
                          : (Nesting){.start = at->end};
    }
}

// Returns the next lexeme.
static const Lexeme *scan_code(Scanner *s, const Lexeme *at)
{
    Nesting *nesting = &s->nesting;
    bool follows_semantic_colon = false;
    if (at->kind == TOKEN_COLON && nesting->claimed_colons) {
        nesting->claimed_colons--;
    } else if (at->kind == TOKEN_COLON && at[1].kind == TOKEN_IDENTIFIER && !at[1].starts_line) {
        follows_semantic_colon = true;
        at++;
    }
    if (at->kind == TOKEN_STRING)
        guess_string(s, at);
    if (at->kind != TOKEN_IDENTIFIER) {
        follow_punctuator(s, at);
        return at + 1;
    }
    if (index_wants(s->index, at->atom) && !mention_resolved(s, at))
        guess_word(s, at, follows_semantic_colon);
    nesting->claimed_colons +=
        query_word_takes_colon(atom_text(s->env, at->atom), atom_length(s->env, at->atom));
    if (!nesting->braces && !nesting->parentheses)
        nesting->is_record |= is_word(s, at, "struct class cbuffer tbuffer uniform buffer shader");
    return at + 1;
}

static void scan_macro_name(Scanner *s, const Lexeme *at, bool is_definition)
{
    if (at->kind != TOKEN_IDENTIFIER || !index_wants(s->index, at->atom) || mention_resolved(s, at))
        return;
    Namesakes *namesakes = index_namesakes(s->index, at->atom);
    Entity *entity = namesakes->macro;
    if (is_definition) {
        namesakes->macro = add_guess(s, at, REFRACT_ENTITY_MACRO, REFRACT_ENTITY_GUESSED);
        index_unite(namesakes->macro, entity);
        if (entity && !(entity->flags & REFRACT_ENTITY_BUILT_IN))
            namesakes->macro = entity;
        return;
    }
    if (is_word(s, at, "defined")) {
        entity = index_builtin(s->index, at->atom, REFRACT_ENTITY_KEYWORD);
    } else if (!entity) {
        entity = namesakes->macro = index_builtin(s->index, at->atom, REFRACT_ENTITY_MACRO);
        entity->flags |= REFRACT_ENTITY_GUESSED;
    }
    mention(s, at->start, at->end, entity, false);
}

static void scan_definition(Scanner *s, const Lexeme *name)
{
    scan_macro_name(s, name, true);
    const Lexeme *at = name + 1;
    if (at->kind == TOKEN_LEFT_PAREN && at->start == name->end) {
        for (; !at->starts_line && at[-1].kind != TOKEN_RIGHT_PAREN; at++) {
            if (at->kind == TOKEN_IDENTIFIER && index_wants(s->index, at->atom))
                map_put_pointer(s->env->arena, &s->parameters, at->atom,
                                add_guess(s, at, REFRACT_ENTITY_PARAMETER, REFRACT_ENTITY_LOCAL));
        }
    }
    Nesting outer = s->nesting;
    s->nesting = (Nesting){.start = at->start};
    while (!at->starts_line)
        at = scan_code(s, at);
    s->nesting = outer;
    s->parameters = (Map){0};
}

static const Lexeme *scan_directive(Scanner *s, const Lexeme *hash)
{
    const Lexeme *end = hash + 1;
    while (!end->starts_line)
        end++;
    const Lexeme *first = hash + 2;
    if (first >= end)
        return end;
    if (is_word(s, hash + 1, "define")) {
        scan_definition(s, first);
    } else if (is_word(s, hash + 1, "include") && first->kind != TOKEN_IDENTIFIER) {
        mention_resolved(s, first);
    } else if (is_word(s, hash + 1, "if ifdef ifndef elif undef include")) {
        for (const Lexeme *at = first; at < end; at++)
            scan_macro_name(s, at, false);
    }
    return end;
}

static uint32_t count_readings(const Index *index, uint32_t source)
{
    uint32_t count = 0;
    const SourceNotes *notes = &index->q->notes;
    for (uint32_t i = 0; i < notes->includes.count; i++) {
        const IncludeNote *include = &notes->includes.items[i];
        count += include->is_read &&
                 index->first_sources[source_add_file(index->env, include->file)] == source;
    }
    return max_u32(count + (source == 0), 1);
}

// Text is inactive if each reading of its file has skipped it.
static void find_inactive(Index *index, uint32_t source)
{
    const SourceFile *file = source_file(index->env, source);
    const SourceNotes *notes = &index->q->notes;
    int32_t *changes = NULL;
    for (uint32_t i = 0; i < notes->false_groups.count; i++) {
        Site first = index_place(index, notes->false_groups.items[i].first);
        if (!first.file || first.source != source)
            continue;
        uint32_t start = first.offset;
        uint32_t end = source_offset(index->env, notes->false_groups.items[i].last);
        while (start < end && file->text[start++] != '\n')
            continue;
        while (end > start && file->text[end - 1] != '\n')
            end--;
        if (!changes)
            changes = ARENA_ARRAY(index->env->arena, int32_t, file->size + 1);
        changes[start]++;
        changes[end]--;
    }
    int32_t readings = changes ? (int32_t)count_readings(index, source) : 0;
    int32_t skips = 0;
    for (uint32_t at = 0; changes && at <= file->size; at++) {
        bool was_inactive = skips >= readings;
        skips += changes[at];
        if (!was_inactive && skips >= readings)
            VEC_PUSH(index->q->kept, &index->inactive, (refract_span){source, at, at});
        else if (was_inactive && skips < readings)
            VEC_LAST(&index->inactive).end = at;
    }
}

void index_scan_file(Index *index, uint32_t source)
{
    Scanner s = {index, index->env, source_file(index->env, source), source, .nesting = {0}};
    uint32_t next_inactive = index->inactive.count;
    find_inactive(index, source);
    Nesting before_inactive = {0};
    bool is_inactive = false;
    for (const Lexeme *at = lex(s.env, s.file); at->kind != TOKEN_END;) {
        while (next_inactive < index->inactive.count) {
            refract_span span = index->inactive.items[next_inactive];
            if (at->start < (is_inactive ? span.end : span.start))
                break;
            if (is_inactive)
                s.nesting = before_inactive;
            before_inactive = s.nesting;
            next_inactive += is_inactive;
            is_inactive = !is_inactive;
        }
        bool is_directive = at->kind == TOKEN_HASH && at->starts_line;
        at = is_directive ? scan_directive(&s, at) : scan_code(&s, at);
    }
}

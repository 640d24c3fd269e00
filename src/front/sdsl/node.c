// Builds the tree of nodes: finds classes, binds their generic arguments, linearises them and fills
// their slots. Nothing can go on without a class, so errors here end the task.
#include <string.h>

#include "base/number.h"
#include "base/task.h"
#include "front/sdsl/effect.h"
#include "front/sdsl/mixer.h"

enum {
    MAX_MIXINS = 1 << 16,
    LEVEL_DEPTH = 2, // What a base or a child counts towards the nesting limit.
};

typedef struct Definition {
    const ClassOutline *outline;
    const Document *document;
} Definition;

// Who asks for a class. `user` is NULL for the classes of a recipe.
typedef struct Request {
    Node *node;
    Mixin *user;
    Atom name;
    SourceLoc loc;
} Request;

static Node *build_node(Mixer *m, const Recipe *recipe, const Node *parent, const char *path);

static _Noreturn void fail(Mixer *m, const Request *request, const char *message)
{
    if (request->user)
        sdsl_error(m, request->user, request->loc, "%s", message);
    else if (*request->node->path)
        diag_error(m->env, request->loc, DIAG_MIX, "%s, at the composition path '%s'", message,
                   request->node->path + 1);
    else
        diag_error(m->env, request->loc, DIAG_MIX, "%s, at the root of the mix", message);
    task_end(m->env, OUTCOME_ERROR);
}

static Definition definition_in(const Document *document, Atom name)
{
    for (uint32_t i = 0; i < document->outline->classes.count; i++) {
        if (document->outline->classes.items[i]->name->atom == name)
            return (Definition){document->outline->classes.items[i], document};
    }
    return (Definition){NULL, document};
}

// A file can hold several classes, which are known once it has been opened.
static const SourceFile *find_home(Mixer *m, Atom name)
{
    for (; m->known_documents < m->sources->documents.count; m->known_documents++) {
        const Document *document = m->sources->documents.items[m->known_documents];
        for (uint32_t i = 0; i < document->outline->classes.count; i++) {
            Atom defined = document->outline->classes.items[i]->name->atom;
            if (!map_get_pointer(&m->homes, defined))
                map_put_pointer(m->arena, &m->homes, defined, (void *)document->file);
        }
    }
    const SourceFile *file = map_get_pointer(&m->homes, name);
    return file ? file : library_find(m->env, m->sources, name, ".sdsl");
}

static Definition find_definition(Mixer *m, const Node *node, const Mixin *user, Atom name)
{
    Definition definition = user ? definition_in(user->document, name) : (Definition){0};
    if (definition.outline)
        return definition;
    const SourceFile *file = find_home(m, name);
    if (!file)
        return (Definition){0};
    return definition_in(library_open(m->env, m->sources, file, node->macros), name);
}

bool sdsl_class_exists(Mixer *m, const Mixin *user, Atom name)
{
    return find_definition(m, user->node, user, name).outline != NULL;
}

static Definition require_definition(Mixer *m, const Request *request)
{
    Definition found = find_definition(m, request->node, request->user, request->name);
    const char *name = atom_text(m->env, request->name);
    if (!found.document)
        fail(m, request, arena_format(m->arena, "cannot find the class '%s'", name));
    if (found.outline)
        return found;
    Request in_file = *request;
    if (found.document->outline->classes.count)
        in_file.loc = found.document->base + found.document->outline->classes.items[0]->name->loc;
    fail(m, &in_file,
         arena_format(m->arena, "the file '%s' does not define the class '%s'",
                      found.document->file->name, name));
}

static const char *unquote(Mixer *m, const char *text)
{
    size_t length = strlen(text);
    bool is_quoted = length >= 2 && text[0] == '"' && text[length - 1] == '"';
    return is_quoted ? arena_copy_text(m->arena, text + 1, length - 2) : text;
}

static bool append_component(Mixer *m, Buffer *out, AstExpr *value)
{
    int64_t integer;
    double real;
    if (!ast_scalar_is_float(value->type->scalar)) {
        bool is_constant = hlsl_evaluate_integer(&m->parser, value, &integer);
        if (is_constant && value->type->scalar == AST_BOOL)
            buffer_append_text(out, integer ? "true" : "false");
        else if (is_constant)
            buffer_format(out, "%lld", (long long)integer);
        return is_constant;
    }
    if (!hlsl_evaluate_real(&m->parser, value, &real))
        return false;
    float_format(out, real, 32);
    return true;
}

// Equal values get equal text, since the arguments are part of a class's identity.
static const char *spell_constant(Mixer *m, AstExpr *value)
{
    Parser *p = &m->parser;
    Buffer text = {.arena = m->arena};
    if (value->type->kind == AST_TYPE_SCALAR)
        return append_component(m, &text, value) ? buffer_text(&text) : NULL;
    if (value->type->kind != AST_TYPE_VECTOR)
        return NULL;
    buffer_append_text(&text, type_text(p, value->type));
    for (uint32_t i = 0; i < value->type->columns; i++) {
        buffer_append_char(&text, i ? ',' : '(');
        AstExpr *index = hlsl_integer_literal(p, value->loc, scalar_type(p, AST_INT), i);
        if (!append_component(m, &text, hlsl_index(p, value->loc, value, index)))
            return NULL;
    }
    buffer_append_char(&text, ')');
    return buffer_text(&text);
}

static const char *evaluate_argument(Mixer *m, const Request *request,
                                     const GenericParameter *parameter, const char *text)
{
    Parser *p = &m->parser;
    const char *type = name_of(m, parameter->type);
    if (text_equal_ignoring_case(text, "true") || text_equal_ignoring_case(text, "false"))
        text = strlen(text) == strlen("true") ? "true" : "false";
    bool is_list = strchr(text, ',') && !strchr(text, '(');
    TokenVec tokens = {0};
    sdsl_lex(m, arena_format(m->arena, "(%s)%s(%s)", type, is_list ? type : "", text), request->loc,
             &tokens);
    uint32_t mute = diag_mute(m->env);
    Excursion excursion =
        sdsl_begin_excursion(m, &tokens, request->user ? request->user->scope : m->generated);
    AstExpr *value = hlsl_parse_conditional(p);
    const char *spelling = is_poison(value) || !at(p, TOKEN_END) ? NULL : spell_constant(m, value);
    sdsl_end_excursion(m, &excursion, NULL);
    if (diag_unmute(m->env, mute) || !spelling)
        fail(m, request,
             arena_format(m->arena, "the argument '%s' for '%s' of '%s' is no constant %s", text,
                          name_of(m, parameter->name), atom_text(m->env, request->name), type));
    return spelling;
}

static TextVec bind_arguments(Mixer *m, const Request *request, const ClassOutline *outline,
                              const TextVec *given)
{
    if (given->count != outline->parameters.count)
        fail(m, request,
             arena_format(m->arena, "the class '%s' takes %u generic arguments, not %u",
                          name_of(m, outline->name), outline->parameters.count, given->count));
    TextVec arguments = {0};
    for (uint32_t i = 0; i < given->count; i++) {
        const GenericParameter *parameter = &outline->parameters.items[i];
        const char *text = unquote(m, given->items[i]);
        if (!parameter->is_name)
            text = evaluate_argument(m, request, parameter, text);
        VEC_PUSH(m->arena, &arguments, text);
    }
    return arguments;
}

static Atom identify(Mixer *m, Atom name, const TextVec *arguments)
{
    if (!arguments->count)
        return name;
    Buffer text = {.arena = m->arena};
    buffer_append_text(&text, atom_text(m->env, name));
    for (uint32_t i = 0; i < arguments->count; i++) {
        buffer_append_char(&text, i ? ',' : '<');
        buffer_append_text(&text, arguments->items[i]);
    }
    buffer_append_char(&text, '>');
    return atom_intern(m->env, text.data, text.size);
}

static Mixin *new_mixin(Mixer *m, Node *node, const Mixin *pattern)
{
    if (m->mixin_count == MAX_MIXINS)
        diag_limit(m->env, LOC_NONE, "the mix has more than %d classes", MAX_MIXINS);
    Mixin *mixin = ARENA_NEW(m->arena, Mixin);
    *mixin = (Mixin){
        .id = m->mixin_count++,
        .identity = pattern->identity,
        .outline = pattern->outline,
        .document = pattern->document,
        .arguments = pattern->arguments,
        .node = node,
        .shared = mixin,
        .states = ARENA_ARRAY(m->arena, MemberState, pattern->outline->members.count),
        .scope = hlsl_new_scope(&m->parser, SCOPE_NAMESPACE, m->generated),
    };
    mixin->scope->find = sdsl_find_in_class;
    mixin->scope->owner = mixin;
    map_put_pointer(m->arena, &m->mixins, map_pair_key(node->id, mixin->identity), mixin);
    return mixin;
}

static void announce_members(Mixer *m, const ClassOutline *outline)
{
    for (uint32_t i = 0; i < outline->members.count; i++) {
        const Member *member = outline->members.items[i];
        if (member->kind != MEMBER_STREAM && member->kind != MEMBER_SLOT)
            hlsl_name(&m->parser, member->name->atom)->is_member = true;
    }
}

static Mixin *shared_of(Mixer *m, const Mixin *mixin)
{
    Mixin *shared = map_get_pointer(&m->mixins, map_pair_key(m->root->id, mixin->identity));
    if (shared)
        return shared;
    shared = new_mixin(m, m->root, mixin);
    shared->is_complete = true;
    for (uint32_t i = 0; i + 1 < mixin->ancestry.count; i++)
        VEC_PUSH(m->arena, &shared->ancestry, mixin->ancestry.items[i]->shared);
    VEC_PUSH(m->arena, &shared->ancestry, shared);
    return shared;
}

static Mixin *instantiate(Mixer *m, const Request *request, const TextVec *given);

static Mixin *instantiate_use(Mixer *m, Node *node, Mixin *user, const ClassUse *use)
{
    TextVec arguments = {0};
    for (uint32_t i = 0; i < use->arguments.count; i++) {
        TokenVec tokens = {0};
        sdsl_expand(m, user, use->arguments.items[i], &tokens);
        const char *text = span_text(m->env, (Span){tokens.items, tokens.items + tokens.count});
        VEC_PUSH(m->arena, &arguments, text);
    }
    Request request = {node, user, use->name->atom, loc_in(user, use->name)};
    return instantiate(m, &request, &arguments);
}

// Depth first and left to right; the first occurrence wins.
static void linearize(Mixer *m, MixinVec *list, const MixinVec *bases)
{
    uint32_t mark = ++m->mark;
    for (uint32_t i = 0; i < bases->count; i++) {
        const MixinVec *ancestry = &bases->items[i]->ancestry;
        for (uint32_t at = 0; at < ancestry->count; at++) {
            if (ancestry->items[at]->mark != mark)
                VEC_PUSH(m->arena, list, ancestry->items[at]);
            ancestry->items[at]->mark = mark;
        }
    }
}

static void enter_level(Mixer *m, const Request *request)
{
    m->parser.depth += LEVEL_DEPTH;
    if (m->parser.depth > m->env->options->limits.nesting_depth)
        diag_limit(m->env, request->loc, "bases and compositions are nested too deep at '%s'",
                   atom_text(m->env, request->name));
}

static void add_bases(Mixer *m, const Request *request, Mixin *mixin)
{
    enter_level(m, request);
    // The arguments of its bases can use the class's own constants.
    VEC_PUSH(m->arena, &mixin->ancestry, mixin);
    MixinVec bases = {0};
    for (uint32_t i = 0; i < mixin->outline->bases.count; i++) {
        Mixin *base = instantiate_use(m, mixin->node, mixin, &mixin->outline->bases.items[i]);
        VEC_PUSH(m->arena, &bases, base);
    }
    mixin->ancestry.count = 0;
    linearize(m, &mixin->ancestry, &bases);
    VEC_PUSH(m->arena, &mixin->ancestry, mixin);
    mixin->is_complete = true;
    m->parser.depth -= LEVEL_DEPTH;
}

static Mixin *instantiate(Mixer *m, const Request *request, const TextVec *given)
{
    Node *node = request->node;
    Mixin *mixin = map_get_pointer(&m->mixins, map_pair_key(node->id, request->name));
    if (!mixin || given->count) {
        Definition definition = require_definition(m, request);
        Mixin pattern = {.outline = definition.outline, .document = definition.document};
        pattern.arguments = bind_arguments(m, request, definition.outline, given);
        pattern.identity = identify(m, request->name, &pattern.arguments);
        mixin = map_get_pointer(&m->mixins, map_pair_key(node->id, pattern.identity));
        if (!mixin) {
            mixin = new_mixin(m, node, &pattern);
            announce_members(m, mixin->outline);
            add_bases(m, request, mixin);
            mixin->shared = shared_of(m, mixin);
        }
    }
    if (!mixin->is_complete)
        fail(m, request,
             arena_format(m->arena, "the class '%s' inherits from itself",
                          atom_text(m->env, request->name)));
    return mixin;
}

bool sdsl_derives_from(const Mixin *mixin, const Mixin *base)
{
    for (uint32_t i = 0; i < mixin->ancestry.count; i++) {
        if (mixin->ancestry.items[i] == base)
            return true;
    }
    return false;
}

static void insert(Mixer *m, MixinVec *list, uint32_t position, Mixin *mixin)
{
    VEC_PUSH(m->arena, list, mixin);
    memmove(list->items + position + 1, list->items + position,
            (list->count - 1 - position) * sizeof(Mixin *));
    list->items[position] = mixin;
}

// Puts the mixin into its node's list, before `successor` if that is there.
static void enlist(Mixer *m, Mixin *mixin, MixinRole role, const Mixin *successor)
{
    if (mixin->is_listed) {
        mixin->role = role < mixin->role ? role : mixin->role;
        return;
    }
    MixinVec *list = &mixin->node->mixins;
    uint32_t position = successor ? 0 : list->count;
    while (position < list->count && list->items[position] != successor)
        position++;
    insert(m, list, position, mixin);
    mixin->is_listed = true;
    mixin->role = role;
}

// A stage method that uses other members takes its class into the root with it.
static bool needs_whole_class(Mixer *m, Mixin *mixin)
{
    for (uint32_t i = 0; i < mixin->outline->members.count; i++) {
        const Member *method = mixin->outline->members.items[i];
        if (method->kind != MEMBER_METHOD || !(method->flags & MEMBER_STAGE) ||
            (method->flags & MEMBER_CLONE))
            continue;
        for (const Token *token = method->body.first; token != method->body.end; token++) {
            if (token->kind != TOKEN_IDENTIFIER || token[1].kind != TOKEN_LEFT_PAREN ||
                (token[-1].kind == TOKEN_DOT && token[-2].atom != m->words.this_word))
                continue;
            const Member *used = sdsl_find_member(mixin, token->atom).member;
            if (used && used->kind == MEMBER_METHOD && !(used->flags & MEMBER_STAGE))
                return true;
        }
    }
    return false;
}

static void enlist_in_root(Mixer *m, Mixin *mixin)
{
    Mixin *shared = mixin->shared;
    bool is_new = !shared->is_listed;
    enlist(m, shared, MIXIN_STAGE_ONLY, NULL);
    if (is_new && needs_whole_class(m, shared)) {
        for (uint32_t i = 0; i < shared->ancestry.count; i++)
            shared->ancestry.items[i]->role = MIXIN_FULL;
    }
    if (mixin->outline->has_clones)
        VEC_PUSH(m->arena, &m->root->mixins, mixin);
}

static void enlist_with_slots(Mixer *m, Mixin *mixin)
{
    for (uint32_t i = 0; i < mixin->outline->members.count; i++) {
        const Member *member = mixin->outline->members.items[i];
        if (member->kind == MEMBER_SLOT && !(member->flags & MEMBER_STAGE_LINK))
            sdsl_slot(m, mixin, member);
    }
    enlist(m, mixin, MIXIN_FULL, NULL);
    if (mixin->node != m->root)
        enlist_in_root(m, mixin);
}

// The mixin of a slot's type in the child. A child that does not inherit it gets it as a base.
static Mixin *view_child(Mixer *m, Node *child, Mixin *owner, const Member *slot)
{
    Mixin *view = instantiate_use(m, child, owner, &slot->type);
    const Mixin *first = child->mixins.count ? child->mixins.items[0] : NULL;
    for (uint32_t i = 0; i < view->ancestry.count; i++) {
        Mixin *base = view->ancestry.items[i];
        if (!base->is_listed && first)
            enlist(m, base, MIXIN_FULL, first);
        if (!base->is_listed || !base->shared->is_listed)
            enlist_with_slots(m, base);
    }
    return view;
}

// `T name = stage;` means the T that the root has, or else the first elsewhere.
static Mixin *find_elsewhere(Mixer *m, Mixin *mixin, const Member *slot)
{
    Atom type = slot->type.name->atom;
    for (uint32_t i = 0; i < m->nodes.count; i++) {
        const Node *node = m->nodes.items[i];
        for (uint32_t at = 0; at < node->mixins.count; at++) {
            Mixin *other = node->mixins.items[at];
            if (other->role == MIXIN_FULL && other->outline->name->atom == type)
                return other;
        }
    }
    return instantiate_use(m, m->root, mixin, &slot->type);
}

static void fill_slot(Mixer *m, Mixin *owner, const Member *member, const Recipe *recipe,
                      SlotValue *slot)
{
    static const Recipe nothing = {0};
    const char *name = name_of(m, member->name);
    Request request = {owner->node, owner, member->name->atom, loc_in(owner, member->name)};
    const Composition *bound = recipe_find_composition(recipe, member->name->atom);
    uint32_t count = bound ? bound->children.count : 0;
    bool is_array = member->flags & MEMBER_ARRAY;
    if (!is_array && count > 1)
        fail(m, &request,
             arena_format(m->arena, "the slot '%s' is no array, but gets a list", name));
    enter_level(m, &request);
    for (uint32_t i = 0; i < (is_array ? count : 1); i++) {
        const char *index = is_array ? arena_format(m->arena, "[%u]", i) : "";
        const char *path = arena_format(m->arena, ".%s%s%s", name, index, owner->node->path);
        Node *child = build_node(m, count ? bound->children.items[i] : &nothing, owner->node, path);
        Mixin *view = view_child(m, child, owner, member);
        VEC_PUSH(m->arena, &slot->children, view);
    }
    m->parser.depth -= LEVEL_DEPTH;
}

const SlotValue *sdsl_slot(Mixer *m, Mixin *mixin, const Member *member)
{
    const Recipe *recipe = mixin->node->recipe;
    const Member *shared = outline_find_member(mixin->shared->outline, member->name->atom);
    if ((member->flags & MEMBER_STAGE) && shared && shared->kind == MEMBER_SLOT) {
        mixin = mixin->shared;
        member = shared;
        if (recipe_find_composition(m->root->recipe, member->name->atom))
            recipe = m->root->recipe;
    }
    MemberState *state = &mixin->states[member->index];
    if (state->slot)
        return state->slot;
    state->slot = ARENA_NEW(m->arena, SlotValue);
    if (member->flags & MEMBER_STAGE_LINK) {
        Mixin *view = find_elsewhere(m, mixin, member);
        VEC_PUSH(m->arena, &state->slot->children, view);
    } else {
        fill_slot(m, mixin, member, recipe, state->slot);
    }
    return state->slot;
}

// A name that is no class, or whose file also has an effect of that name, is an effect's.
static const Recipe *run_effects(Mixer *m, const Node *node, const Recipe *recipe)
{
    Recipe *result = ARENA_NEW(m->arena, Recipe);
    for (uint32_t i = 0; i < recipe->classes.count; i++) {
        const ClassReference *reference = &recipe->classes.items[i];
        Interpreter in = {m->env, m->sources, m->parameters, node->macros, .path = node->path};
        bool may_be_effect = !reference->arguments.count && reference->loc == LOC_NONE;
        if (may_be_effect) {
            Definition found = find_definition(m, node, NULL, reference->name);
            may_be_effect = !found.outline || found.document->outline->scripts.count;
        }
        if (!may_be_effect || !effect_apply(&in, reference->name, result))
            VEC_PUSH(m->arena, &result->classes, *reference);
    }
    Recipe rest = *recipe;
    rest.classes.count = 0;
    recipe_merge(m->env, result, &rest);
    return result;
}

static void check_slots_differ(Mixer *m, const Node *node, const MixinVec *mixins)
{
    for (uint32_t i = 0; i < node->recipe->compositions.count; i++) {
        Atom name = node->recipe->compositions.items[i].slot;
        const Mixin *first = NULL;
        for (uint32_t at = 0; at < mixins->count; at++) {
            const Mixin *mixin = mixins->items[at];
            const Member *member = outline_find_member(mixin->outline, name);
            if (!member || member->kind != MEMBER_SLOT)
                continue;
            if (first)
                sdsl_error(m, mixin, loc_in(mixin, member->name),
                           "the slot '%s' is ambiguous, as '%s' has one too",
                           atom_text(m->env, name), atom_text(m->env, first->identity));
            first = mixin;
        }
    }
}

static Node *build_node(Mixer *m, const Recipe *recipe, const Node *parent, const char *path)
{
    Node *node = ARENA_NEW(m->arena, Node);
    *node = (Node){.id = m->nodes.count, .path = path};
    VEC_PUSH(m->arena, &m->nodes, node);
    m->root = m->nodes.items[0];
    const MacroSet *inherited =
        parent ? parent->macros : library_macros(m->env, NULL, &m->env->options->defines);
    node->macros = library_macros(m->env, inherited, &recipe->macros);
    node->recipe = run_effects(m, node, recipe);
    if (node->recipe->macros.count != recipe->macros.count)
        node->macros = library_macros(m->env, inherited, &node->recipe->macros);

    MixinVec listed = {0};
    for (uint32_t i = 0; i < node->recipe->classes.count; i++) {
        const ClassReference *reference = &node->recipe->classes.items[i];
        Request request = {node, NULL, reference->name, reference->loc};
        Mixin *mixin = instantiate(m, &request, &reference->arguments);
        VEC_PUSH(m->arena, &listed, mixin);
    }
    MixinVec mixins = {0};
    linearize(m, &mixins, &listed);
    check_slots_differ(m, node, &mixins);
    for (uint32_t i = 0; i < mixins.count; i++)
        enlist_with_slots(m, mixins.items[i]);
    return node;
}

void sdsl_build_tree(Mixer *m, const Recipe *recipe)
{
    build_node(m, recipe, NULL, "");
}

Mixin *sdsl_use_statically(Mixer *m, Mixin *user, const Token *name, const SpanVec *arguments)
{
    TextVec texts = {0};
    for (uint32_t i = 0; i < arguments->count; i++)
        VEC_PUSH(m->arena, &texts, span_text(m->env, arguments->items[i]));
    Request request = {user->node, user, name->atom, name->loc};
    Mixin *used = instantiate(m, &request, &texts);
    for (uint32_t i = 0; i < used->ancestry.count; i++) {
        Mixin *base = used->ancestry.items[i];
        enlist(m, base, MIXIN_HIDDEN, user);
        enlist(m, base->shared, MIXIN_HIDDEN, user->shared);
    }
    return used;
}

// Finds the members of classes, and declares variables and types when they are first used.
#include "base/spelling.h"
#include "front/sdsl/mixer.h"

Mixin *sdsl_current_mixin(const Mixer *m)
{
    for (const Scope *scope = m->parser.context.scope; scope; scope = scope->parent) {
        if (scope->find == sdsl_find_in_class)
            return scope->owner;
    }
    return NULL;
}

static Found find_declaration(const Mixin *mixin, Atom name)
{
    for (uint32_t i = mixin->ancestry.count; i--;) {
        const Member *member = outline_find_member(mixin->ancestry.items[i]->outline, name);
        if (member)
            return (Found){mixin->ancestry.items[i], member};
    }
    return (Found){0};
}

Found sdsl_find_member(const Mixin *mixin, Atom name)
{
    Found found = find_declaration(mixin, name);
    if (!found.member || found.member->kind == MEMBER_METHOD || found.member->kind == MEMBER_SLOT ||
        !((found.member->flags & MEMBER_STAGE) || found.member->kind == MEMBER_TYPE))
        return found;
    // Under other macros the root's class may lack it.
    const Member *shared = outline_find_member(found.mixin->shared->outline, name);
    return shared && shared->kind == found.member->kind ? (Found){found.mixin->shared, shared}
                                                        : found;
}

const char *sdsl_suggest_member(Mixer *m, const Mixin *mixin, Atom name)
{
    Suggestion suggestion = {.typed = atom_text(m->env, name)};
    for (uint32_t i = 0; i < mixin->ancestry.count; i++) {
        const ClassOutline *outline = mixin->ancestry.items[i]->outline;
        for (uint32_t at = 0; at < outline->members.count; at++)
            suggestion_offer(&suggestion, name_of(m, outline->members.items[at]->name));
    }
    return suggestion.best ? arena_format(m->arena, " (did you mean '%s'?)", suggestion.best) : "";
}

static void spell_generic(Mixer *m, const Mixin *mixin, const Member *member, TokenVec *out)
{
    const char *text =
        arena_format(m->arena, "static const %s %s = %s;",
                     name_of(m, mixin->outline->parameters.items[member->generic].type),
                     name_of(m, member->name), mixin->arguments.items[member->generic]);
    sdsl_lex(m, text, loc_in(mixin, member->name), out);
}

static void check_color(Mixer *m, const Mixin *mixin, const Symbol *symbol)
{
    if (symbol->kind != SYMBOL_VARIABLE)
        return;
    const AstType *type = ast_type_innermost(symbol->variable->type);
    if (!ast_type_is_error(type) &&
        (type->kind != AST_TYPE_VECTOR || type->columns < 3 || !ast_scalar_is_float(type->scalar)))
        sdsl_error(m, mixin, symbol->loc, "[Color] needs a float3 or a float4, not '%s'",
                   type_text(&m->parser, type));
}

// The scope that holds what the member's declaration declares.
static Scope *parse_declaration(Mixer *m, Mixin *mixin, const Member *member)
{
    Parser *p = &m->parser;
    TokenVec tokens = {0};
    if (member->kind == MEMBER_GENERIC)
        spell_generic(m, mixin, member, &tokens);
    else
        sdsl_expand_declaration(m, mixin, member, &tokens);
    Scope *scope = hlsl_new_scope(p, SCOPE_NAMESPACE, mixin->scope);
    Excursion excursion = sdsl_begin_excursion(m, &tokens, scope);
    hlsl_parse_declaration(p, hlsl_parse_attributes(p, NULL), NULL, false);
    sdsl_end_excursion(m, &excursion, mixin);
    return scope;
}

Symbol *sdsl_declare_member(Mixer *m, Mixin *mixin, const Member *member)
{
    return hlsl_declared_in(&m->parser, parse_declaration(m, mixin, member), member->name->atom);
}

Symbol *sdsl_member_symbol(Mixer *m, Mixin *mixin, const Member *member)
{
    MemberState *state = &mixin->states[member->index];
    if (state->is_started)
        return state->symbol;
    state->is_started = true;
    const Scope *scope = parse_declaration(m, mixin, member);

    // `float a, b;` declares both.
    Member *const *members = mixin->outline->members.items;
    const Token *declaration = member->declaration.first;
    uint32_t i = member->index;
    while (declaration && i && members[i - 1]->declaration.first == declaration)
        i--;
    for (; i < mixin->outline->members.count; i++) {
        if (i != member->index && (!declaration || members[i]->declaration.first != declaration))
            break;
        Symbol *symbol = hlsl_declared_in(&m->parser, scope, members[i]->name->atom);
        mixin->states[i] = (MemberState){.symbol = symbol, .is_started = true};
        if (symbol && (members[i]->flags & MEMBER_COLOR))
            check_color(m, mixin, symbol);
    }
    return state->symbol;
}

// A class may hide a name of its bases, but two unrelated bases must not both have it.
static void check_unambiguous(Mixer *m, const Mixin *mixin, Atom name)
{
    const Mixin *owner = find_declaration(mixin, name).mixin;
    for (uint32_t i = 0; mixin->ancestry.items[i] != owner; i++) {
        const Mixin *other = mixin->ancestry.items[i];
        const Member *member = outline_find_member(other->outline, name);
        if (member && member->kind == MEMBER_VARIABLE && !sdsl_derives_from(owner, other)) {
            sdsl_error(m, mixin, m->parser.at->loc, "'%s' is ambiguous: both '%s' and '%s' have it",
                       atom_text(m->env, name), atom_text(m->env, other->identity),
                       atom_text(m->env, owner->identity));
            return;
        }
    }
}

Symbol *sdsl_find_in_class(Parser *p, Scope *scope, Atom name)
{
    Mixer *m = mixer_of(p);
    Mixin *mixin = scope->owner;
    Found found = sdsl_find_member(mixin, name);
    if (!found.member || found.member->kind == MEMBER_STREAM || found.member->kind == MEMBER_SLOT)
        return NULL;
    if (found.member->kind == MEMBER_VARIABLE)
        check_unambiguous(m, mixin, name);
    Symbol *symbol = found.member->kind == MEMBER_METHOD
                         ? sdsl_dispatch(m, mixin, name, DISPATCH_LAST)
                         : sdsl_member_symbol(m, found.mixin, found.member);
    if (symbol && mixin->is_complete)
        map_put_pointer(p->arena, &p->members, map_pair_key(scope->id, name), symbol);
    return symbol;
}

// Streams are static variables. Those with the same semantic are one.
#include <string.h>

#include "front/sdsl/mixer.h"

static uint64_t semantic_key(Mixer *m, const AstSemantic *semantic)
{
    uint32_t length = atom_length(m->env, semantic->name);
    char *upper = arena_copy_text(m->arena, atom_text(m->env, semantic->name), length);
    for (uint32_t i = 0; i < length; i++)
        upper[i] = to_upper(upper[i]);
    return map_pair_key(atom_intern(m->env, upper, length), semantic->index);
}

static MixStream *add_stream(Mixer *m, Mixin *mixin, const Member *member, AstVariable *variable)
{
    const AstSemantic *semantic = &variable->decorations->semantic;
    uint64_t key = semantic->name ? semantic_key(m, semantic) : 0;
    MixStream *stream = key ? map_get_pointer(&m->semantics, key) : NULL;
    if (stream) {
        const AstVariable *first = stream->variable;
        if (first->type->plain != variable->type->plain)
            sdsl_error(m, mixin, variable->loc,
                       "the semantic '%s' has the type '%s' here, but '%s' in '%s'",
                       atom_text(m->env, semantic->spelling), type_text(&m->parser, variable->type),
                       type_text(&m->parser, first->type),
                       atom_text(m->env, stream->mixin->identity));
        return stream;
    }
    stream = ARENA_NEW(m->arena, MixStream);
    *stream = (MixStream){.index = m->streams.count,
                          .variable = variable,
                          .mixin = mixin,
                          .is_per_patch = member->flags & MEMBER_PER_PATCH};
    VEC_PUSH(m->arena, &m->streams, stream);
    map_put_pointer(m->arena, &m->streams_by_variable, (uintptr_t)variable, stream);
    if (key)
        map_put_pointer(m->arena, &m->semantics, key, stream);
    return stream;
}

static MixStream *stream_of(Mixer *m, Mixin *mixin, const Member *member)
{
    MemberState *state = &mixin->states[member->index];
    if (!state->is_started) {
        state->is_started = true;
        const Symbol *symbol = sdsl_declare_member(m, mixin, member);
        if (symbol && symbol->kind == SYMBOL_VARIABLE && !ast_type_is_error(symbol->variable->type))
            state->stream = add_stream(m, mixin, member, symbol->variable);
    }
    return state->stream;
}

void sdsl_declare_streams(Mixer *m, Mixin *mixin)
{
    for (uint32_t i = 0; i < mixin->outline->members.count; i++) {
        const Member *member = mixin->outline->members.items[i];
        bool is_stage = member->flags & MEMBER_STAGE;
        if (member->kind == MEMBER_STREAM &&
            (is_stage ? mixin->shared == mixin : mixin->role == MIXIN_FULL))
            stream_of(m, mixin, member);
    }
}

static Found find_in_list(const MixinVec *list, Atom name)
{
    for (uint32_t i = list->count; i--;) {
        const Member *member = outline_find_member(list->items[i]->outline, name);
        if (member && member->kind == MEMBER_STREAM)
            return (Found){list->items[i], member};
    }
    return (Found){0};
}

MixStream *sdsl_find_stream(Mixer *m, Mixin *mixin, Atom name)
{
    // A MemberName argument can name a stream that the class does not inherit.
    Found found = find_in_list(&mixin->ancestry, name);
    if (!found.member)
        found = find_in_list(&mixin->node->mixins, name);
    if (!found.member)
        found = find_in_list(&m->root->mixins, name);
    if (!found.member)
        return NULL;
    found = sdsl_find_member(found.mixin, name);
    return stream_of(m, found.mixin, found.member);
}

bool sdsl_has_semantic(const Mixer *m, const MixStream *stream, const char *list)
{
    Atom name = stream->variable->decorations->semantic.name;
    const char *text = atom_text(m->env, name);
    while (name && *list) {
        size_t length = strcspn(list, " ");
        size_t same = 0;
        while (same < length && to_upper(list[same]) == to_upper(text[same]))
            same++;
        if (same == length && !text[length])
            return true;
        list += length + (list[length] == ' ');
    }
    return false;
}

const char *sdsl_stream_alias(Mixer *m, const MixStream *stream)
{
    const char *text = arena_format(m->arena, "__stream%u", stream->index);
    Atom name = atom_from_text(m->env, text);
    if (!hlsl_declared_in(&m->parser, m->generated, name))
        hlsl_add_member(&m->parser, m->generated, SYMBOL_VARIABLE, name, LOC_NONE)->variable =
            stream->variable;
    return text;
}

const char *sdsl_field_name(Mixer *m, MixStream *stream)
{
    if (stream->field_name)
        return stream->field_name;
    Atom name = stream->variable->name;
    stream->field_name = atom_text(m->env, name);
    if (map_get(&m->field_names, name))
        stream->field_name = arena_format(m->arena, "%s__%u", stream->field_name, stream->index);
    map_put(m->arena, &m->field_names, name, 1);
    return stream->field_name;
}

// One without a semantic gets one from its name. It must not end in a digit, which is an index.
static AstSemantic semantic_of(Mixer *m, MixStream *stream)
{
    AstSemantic semantic = stream->variable->decorations->semantic;
    if (!semantic.name) {
        semantic.name = atom_from_text(m->env, arena_format(m->arena, "STREAM%u_%s_", stream->index,
                                                            sdsl_field_name(m, stream)));
        semantic.spelling = semantic.name;
        semantic.loc = stream->variable->loc;
    }
    return semantic;
}

const AstType *sdsl_varying_struct(Mixer *m, const char *name, const MixStreamVec *streams,
                                   SourceLoc loc)
{
    Parser *p = &m->parser;
    AstType *type = ast_type_new_struct(p->unit, atom_from_text(m->env, name), loc);
    for (uint32_t i = 0; i < streams->count; i++) {
        const AstVariable *variable = streams->items[i]->variable;
        Atom field_name = atom_from_text(m->env, sdsl_field_name(m, streams->items[i]));
        AstVariable *field =
            ast_variable_new(p->unit, field_name, variable->loc, variable->type, AST_STORAGE_FIELD);
        field->index = i;
        field->qualifiers = variable->qualifiers & (QUALIFIERS_INTERPOLATION | AST_PRECISE);
        AstDecorations decorations = {.semantic = semantic_of(m, streams->items[i]),
                                      .attributes = variable->decorations->attributes};
        field->decorations = hlsl_keep_decorations(p, &decorations);
        VEC_PUSH(m->arena, &type->record->fields, field);
    }
    ast_type_complete_struct(p->unit, type);
    return type;
}

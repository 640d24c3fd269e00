// All streams as one value. Input, Input2 and Output are other names of the struct Streams, and
// Constants has the streams of a patch. What acts on each member is generated as HLSL functions.
#include <string.h>

#include "front/sdsl/mixer.h"

// These come from the system in each stage, so no vertex holds them.
#define OWN_VALUES "SV_GSInstanceID SV_OutputControlPointID SV_DomainLocation SV_PrimitiveID"

// Classes know a stream by different names, so a field is found through the class that asks.
static Symbol *find_field(Parser *p, Scope *scope, Atom name)
{
    Mixer *m = mixer_of(p);
    Mixin *mixin = sdsl_current_mixin(m);
    const MixStream *stream = mixin ? sdsl_find_stream(m, mixin, name) : NULL;
    if (!stream || !stream->field || stream->is_per_patch != (scope->type == m->whole.constants))
        return NULL;
    Symbol *symbol = ARENA_NEW(m->arena, Symbol);
    *symbol = (Symbol){.kind = SYMBOL_FIELD, .name = name, .variable = stream->field};
    return symbol;
}

static const AstType *make_struct(Mixer *m, const char *name, bool is_per_patch)
{
    Parser *p = &m->parser;
    MixStreamVec streams = {0};
    for (uint32_t i = 0; i < m->streams.count; i++) {
        if (m->streams.items[i]->is_per_patch == is_per_patch)
            VEC_PUSH(m->arena, &streams, m->streams.items[i]);
    }
    const AstType *type = sdsl_varying_struct(m, name, &streams, LOC_NONE);
    Scope *scope = hlsl_new_scope(p, SCOPE_RECORD, m->generated);
    scope->type = (AstType *)type;
    scope->find = find_field;
    type->record->front_end = scope;
    for (uint32_t i = 0; i < streams.count; i++) {
        MixStream *stream = streams.items[i];
        stream->field = type->record->fields.items[i];
        map_put_pointer(m->arena, &m->whole.streams_by_field, (uintptr_t)stream->field, stream);
        Atom alias = atom_from_text(m->env, sdsl_stream_alias(m, stream));
        hlsl_add_member(p, scope, SYMBOL_FIELD, alias, LOC_NONE)->variable = stream->field;
    }
    return type;
}

const AstType *sdsl_streams_type(Mixer *m)
{
    if (!m->whole.type)
        m->whole.type = make_struct(m, "Streams", false);
    return m->whole.type;
}

static bool is_in_struct(const MixStream *stream)
{
    return stream->field && !stream->is_per_patch;
}

static Symbol *generate_copy(Mixer *m, bool is_store, SourceLoc loc)
{
    sdsl_streams_type(m);
    Buffer text = {.arena = m->arena};
    buffer_append_text(&text, is_store ? "void streams(Streams all) {"
                                       : "Streams streams() { Streams all;");
    for (uint32_t i = 0; i < m->streams.count; i++) {
        const MixStream *stream = m->streams.items[i];
        if (!is_in_struct(stream) || (is_store && sdsl_has_semantic(m, stream, OWN_VALUES)))
            continue;
        const char *name = sdsl_stream_alias(m, stream);
        buffer_format(&text, is_store ? "%s = all.%s;" : "all.%s = %s;", name, name);
    }
    buffer_append_text(&text, is_store ? "}" : "return all; }");
    return sdsl_generate(m, buffer_text(&text), loc, "streams");
}

static AstExpr *call(Mixer *m, const Symbol *symbol, AstExpr *argument, SourceLoc loc)
{
    Parser *p = &m->parser;
    if (!symbol || (argument && is_poison(argument)))
        return hlsl_poison(p, loc);
    Function *function = function_in(symbol);
    AstExpr *expr = ast_expr_new(p->unit, EXPR_CALL, loc, function->ast.result);
    expr->list.operands = arena_copy(m->arena, &argument, sizeof(AstExpr *));
    expr->list.count = argument != NULL;
    expr->list.builtin = 0;
    expr->list.function = &function->ast;
    hlsl_note_call(p, function, loc);
    return expr;
}

AstExpr *sdsl_parse_whole_streams(Mixer *m, SourceLoc loc)
{
    Parser *p = &m->parser;
    bool is_store = accept(p, TOKEN_ASSIGN);
    Symbol **function = is_store ? &m->whole.store : &m->whole.load;
    if (!*function)
        *function = generate_copy(m, is_store, loc);
    AstExpr *value = is_store ? hlsl_convert(p, hlsl_parse_assignment(p), m->whole.type) : NULL;
    return call(m, *function, value, loc);
}

static void append_operation(Mixer *m, Buffer *text, const MixStream *stream, char op,
                             bool is_left_whole, bool is_right_whole)
{
    const AstType *type = stream->variable->type;
    bool is_array = type->kind == AST_TYPE_ARRAY;
    const AstType *element = is_array ? type->element : type;
    // Integers are not interpolated, and keep the value of the first vertex.
    if (!ast_type_is_numeric(element) || !ast_scalar_is_float(element->scalar))
        return;
    const char *name = sdsl_stream_alias(m, stream);
    const char *part = arena_format(m->arena, ".%s%s", name, is_array ? "[i]" : "");
    if (is_array)
        buffer_format(text, "[unroll] for (int i = 0; i < %u; i++)", type->count);
    buffer_format(text, "r%s = a%s %c b%s;", part, is_left_whole ? part : "", op,
                  is_right_whole ? part : "");
}

static Symbol *generate_operator(Mixer *m, char op)
{
    static const bool forms[][2] = {{true, true}, {true, false}, {false, true}};
    Buffer text = {.arena = m->arena};
    for (size_t form = 0; form < COUNT_OF(forms); form++) {
        bool left = forms[form][0];
        bool right = forms[form][1];
        buffer_format(&text, "Streams combine(%s a, %s b) { Streams r = %c;",
                      left ? "Streams" : "float", right ? "Streams" : "float", left ? 'a' : 'b');
        for (uint32_t i = 0; i < m->streams.count; i++) {
            if (is_in_struct(m->streams.items[i]))
                append_operation(m, &text, m->streams.items[i], op, left, right);
        }
        buffer_append_text(&text, "return r; }");
    }
    return sdsl_generate(m, buffer_text(&text), m->parser.at->loc, "combine");
}

static const AstType *generated_type(Mixer *m, Atom name)
{
    WholeStreams *whole = &m->whole;
    const char *text = atom_text(m->env, name);
    if (name == m->words.geometry_output) {
        if (!whole->geometry_output)
            whole->geometry_output =
                sdsl_varying_struct(m, "GSOutput", &whole->geometry_outputs, LOC_NONE);
        return whole->geometry_output;
    }
    if (name == m->words.constants_type) {
        if (!whole->constants)
            whole->constants = make_struct(m, text, true);
        return whole->constants;
    }
    bool is_streams = name == m->words.stream_type || name == m->words.output ||
                      name == m->words.input || name == m->words.second_input;
    return is_streams ? sdsl_streams_type(m) : NULL;
}

Symbol *sdsl_find_generated(Parser *p, Scope *scope, Atom name)
{
    Mixer *m = mixer_of(p);
    const AstType *type = generated_type(m, name);
    if (type) {
        Symbol *symbol = hlsl_add_member(p, scope, SYMBOL_TYPE, name, LOC_NONE);
        symbol->type = type;
        return symbol;
    }
    const char *text = text_of(p, name);
    const size_t prefix = strlen("operator");
    if (!m->whole.type || strncmp(text, "operator", prefix) != 0 || strlen(text) != prefix + 1 ||
        !strchr("+-*/", text[prefix]))
        return NULL;
    Symbol *symbol = generate_operator(m, text[prefix]);
    if (symbol)
        map_put_pointer(p->arena, &p->members, map_pair_key(scope->id, name), symbol);
    return symbol;
}

static Symbol *generate_vertex(Mixer *m, SourceLoc loc)
{
    const MixStreamVec *outputs = &m->whole.geometry_outputs;
    const char *type = sdsl_type_alias(m, m->whole.geometry_output);
    Buffer text = {.arena = m->arena};
    buffer_format(&text, "%s vertex(Streams all) { %s output;", type, type);
    for (uint32_t i = 0; i < outputs->count; i++) {
        MixStream *stream = outputs->items[i];
        buffer_format(&text, "output.%s = %s%s;", sdsl_field_name(m, stream),
                      is_in_struct(stream) ? "all." : "", sdsl_stream_alias(m, stream));
    }
    buffer_append_text(&text, "return output; }");
    return sdsl_generate(m, buffer_text(&text), loc, "vertex");
}

void sdsl_adapt_method_call(Parser *p, Call *appended)
{
    Mixer *m = mixer_of(p);
    WholeStreams *whole = &m->whole;
    if (appended->name != m->words.append || appended->count != 1 || !whole->geometry_output ||
        appended->object->type->element != whole->geometry_output ||
        appended->arguments[0]->type != whole->type)
        return;
    if (!whole->to_geometry_output)
        whole->to_geometry_output = generate_vertex(m, appended->loc);
    appended->arguments[0] =
        call(m, whole->to_geometry_output, appended->arguments[0], appended->loc);
}

// Generates the real entry point of a stage as HLSL: it copies the inputs into the streams, calls
// the method, and copies the streams to the outputs.
#include "front/sdsl/mixer.h"

typedef struct Wrapper {
    Mixer *m;
    StagePlan *plan;
    const Method *method;
    bool is_patch_function;
    const AstType *input;
    const AstType *output;
    const AstType *constants;
    uint32_t patch_count;
    bool has_output_parameter;
    Buffer parameters;
    Buffer before;
    Buffer arguments;
    Buffer after;
} Wrapper;

static Buffer *next_item(Buffer *list)
{
    if (list->size)
        buffer_append_char(list, ',');
    return list;
}

// How generated code reaches a stream: through a struct of varyings, a struct of all streams or the
// variable itself.
typedef struct Holder {
    const char *name; // NULL for the variables.
    bool is_varying;
} Holder;

static void append_place(Mixer *m, Buffer *out, Holder holder, MixStream *stream)
{
    if (holder.name && (holder.is_varying || stream->field)) {
        buffer_append_text(out, holder.name);
        buffer_append_char(out, '.');
    }
    buffer_append_text(out, holder.is_varying ? sdsl_field_name(m, stream)
                                              : sdsl_stream_alias(m, stream));
}

static void copy(Mixer *m, Buffer *out, const MixStreamVec *streams, Holder to, Holder from)
{
    for (uint32_t i = 0; i < streams->count; i++) {
        append_place(m, out, to, streams->items[i]);
        buffer_append_char(out, '=');
        append_place(m, out, from, streams->items[i]);
        buffer_append_char(out, ';');
    }
}

static void declare_local(Wrapper *w, const char *name, const AstType *type)
{
    const char *alias = sdsl_type_alias(w->m, type->plain);
    buffer_format(&w->before, "%s %s = (%s)0;", alias, name, alias);
}

static void pass_vertices(Wrapper *w, const AstVariable *parameter, const char *local)
{
    Mixer *m = w->m;
    Stage stage = w->plan->stage;
    bool is_hull_output = w->is_patch_function && w->patch_count++ > 0;
    const char *element = sdsl_type_alias(m, is_hull_output ? w->output : w->input);
    const char *name = is_hull_output ? "points" : "input";
    uint32_t count = parameter->type->count;
    uint32_t primitive = parameter->qualifiers & QUALIFIERS_PRIMITIVE;
    if (primitive)
        buffer_format(next_item(&w->parameters), "%s %s %s[%u]", hlsl_qualifier_text(primitive),
                      element, name, count);
    else
        buffer_format(next_item(&w->parameters), "%sPatch<%s, %u> %s",
                      is_hull_output || stage == STAGE_DOMAIN ? "Output" : "Input", element, count,
                      name);
    declare_local(w, local, parameter->type);
    for (uint32_t i = 0; i < count; i++)
        copy(m, &w->before, is_hull_output ? &w->plan->outputs : &w->plan->inputs,
             (Holder){arena_format(m->arena, "%s[%u]", local, i), false},
             (Holder){arena_format(m->arena, "%s[%u]", name, i), true});
}

static void pass_constants(Wrapper *w, const AstVariable *parameter, const char *local)
{
    const MixStreamVec *streams = &w->plan->constants;
    declare_local(w, local, parameter->type);
    if (!w->is_patch_function) {
        copy(w->m, &w->before, streams, (Holder){local, false}, (Holder){"constants", true});
        return;
    }
    w->has_output_parameter = true;
    copy(w->m, &w->after, streams, (Holder){"output", true}, (Holder){local, false});
}

static void pass_parameter(Wrapper *w, const AstVariable *parameter)
{
    Mixer *m = w->m;
    const AstType *type = parameter->type;
    const AstSemantic *semantic = &parameter->decorations->semantic;
    const char *local = arena_format(m->arena, "argument%u", parameter->index);
    bool has_vertices = w->plan->stage >= STAGE_HULL && w->plan->stage <= STAGE_GEOMETRY;
    buffer_append_text(next_item(&w->arguments), local);
    if (has_vertices && type->kind == AST_TYPE_ARRAY && type->element == m->whole.type) {
        pass_vertices(w, parameter, local);
    } else if (type == m->whole.constants && has_vertices) {
        pass_constants(w, parameter, local);
    } else if (type == m->whole.type && parameter->direction != AST_DIRECTION_IN &&
               w->plan->stage != STAGE_GEOMETRY && !w->is_patch_function) {
        w->has_output_parameter = true;
        declare_local(w, local, type);
        copy(m, &w->after, &w->plan->outputs, (Holder){"output", true}, (Holder){local, false});
    } else if (type->kind == AST_TYPE_OBJECT && w->plan->stage == STAGE_GEOMETRY) {
        buffer_format(next_item(&w->parameters), "inout %s %s", sdsl_type_alias(m, type), local);
    } else if (semantic->name && parameter->direction == AST_DIRECTION_IN) {
        buffer_format(next_item(&w->parameters), "%s %s : %s", sdsl_type_alias(m, type), local,
                      atom_text(m->env, semantic->spelling));
    } else {
        sdsl_error(m, w->method->mixin, parameter->loc,
                   "an entry point cannot take the parameter '%s'",
                   atom_text(m->env, parameter->name));
    }
}

static void read_inputs(Wrapper *w, const char *name, const AstType *type,
                        const MixStreamVec *streams)
{
    if (!streams->count)
        return;
    buffer_format(next_item(&w->parameters), "%s %s", sdsl_type_alias(w->m, type), name);
    copy(w->m, &w->before, streams, (Holder){0}, (Holder){name, true});
}

// A patch function has no control point of its own.
static void read_generated(Wrapper *w)
{
    Mixer *m = w->m;
    for (uint32_t i = 0; i < w->plan->generated.count; i++) {
        const MixStream *stream = w->plan->generated.items[i];
        if (w->is_patch_function && sdsl_has_semantic(m, stream, "SV_OutputControlPointID"))
            continue;
        buffer_format(next_item(&w->parameters), "%s value%u : %s",
                      sdsl_type_alias(m, stream->variable->type), i,
                      atom_text(m->env, stream->variable->decorations->semantic.spelling));
        buffer_format(&w->before, "%s = value%u;", sdsl_stream_alias(m, stream), i);
    }
}

static Function *generate(Wrapper w)
{
    Mixer *m = w.m;
    const StagePlan *plan = w.plan;
    const AstFunction *method = &w.method->function->ast;
    w.parameters = w.before = w.arguments = w.after = (Buffer){.arena = m->arena};
    if (plan->stage == STAGE_VERTEX || plan->stage >= STAGE_PIXEL)
        read_inputs(&w, "input", w.input, &plan->inputs);
    if (plan->stage == STAGE_DOMAIN)
        read_inputs(&w, "constants", w.constants, &plan->constants);
    for (uint32_t i = 0; i < method->parameter_count; i++)
        pass_parameter(&w, method->parameters[i]);
    read_generated(&w);

    const MixStreamVec *outputs = w.is_patch_function ? &plan->constants : &plan->outputs;
    bool has_result = outputs->count && plan->stage != STAGE_GEOMETRY;
    if (has_result && !w.has_output_parameter)
        copy(m, &w.after, outputs, (Holder){"output", true}, (Holder){0});
    const char *result =
        has_result ? sdsl_type_alias(m, w.is_patch_function ? w.constants : w.output) : "void";
    const char *name = atom_text(m->env, method->name);
    Buffer text = {.arena = m->arena};
    buffer_format(&text, "%s %s(%s) { %s", result, name, buffer_text(&w.parameters),
                  buffer_text(&w.before));
    buffer_format(&text, "%s(%s);", sdsl_function_alias(m, w.method->function),
                  buffer_text(&w.arguments));
    if (has_result)
        buffer_format(&text, "%s output; %s return output;", result, buffer_text(&w.after));
    buffer_append_char(&text, '}');
    const Symbol *symbol =
        diag_error_count(m->env) ? NULL : sdsl_generate(m, buffer_text(&text), method->loc, name);
    if (!symbol)
        return NULL;
    Function *function = function_in(symbol);
    AstDecorations decorations = {.attributes = method->decorations->attributes};
    function->ast.decorations = hlsl_keep_decorations(&m->parser, &decorations);
    hlsl_note_call(&m->parser, function, method->loc);
    return function;
}

static const AstType *stage_struct(Mixer *m, const StagePlan *plan, const char *suffix,
                                   const MixStreamVec *streams)
{
    const AstFunction *method = &plan->method->function->ast;
    const char *name = arena_format(m->arena, "%.2s%s", atom_text(m->env, method->name), suffix);
    return sdsl_varying_struct(m, name, streams, method->loc);
}

AstEntryPoint sdsl_wrap_stage(Mixer *m, StagePlan *plan)
{
    Wrapper wrapper = {.m = m, .plan = plan, .method = plan->method};
    wrapper.input = stage_struct(m, plan, "Input", &plan->inputs);
    wrapper.output = stage_struct(m, plan, "Output", &plan->outputs);
    wrapper.constants = stage_struct(m, plan, "Constants", &plan->constants);
    AstEntryPoint entry = {.stage = plan->stage, .function = (AstFunction *)generate(wrapper)};
    if (plan->patch_method) {
        wrapper.method = plan->patch_method;
        wrapper.is_patch_function = true;
        entry.patch_constant_function = (AstFunction *)generate(wrapper);
    }
    return entry;
}

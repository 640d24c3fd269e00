// Parses a translation unit, and finds an entry point in it.
#include "front/glsl/glsl.h"

#include "front/glsl/spirv.h"

static void check_stage(Parser *p, SourceLoc loc)
{
    if (p->stage == STAGE_GEOMETRY)
        glsl_need(p, FEATURE_GEOMETRY, loc, "a geometry shader");
    else if (in_stages(p, TESC | TESE))
        glsl_need(p, FEATURE_TESSELLATION, loc, "a tessellation shader");
    else if (p->stage == STAGE_COMPUTE)
        glsl_need(p, FEATURE_COMPUTE, loc, "a compute shader");
}

static void make_outputs_invariant(Parser *p)
{
    for (uint32_t i = 0; i < p->shader.interface.count; i++) {
        if (has_word(p->shader.interface.items[i], WORD(OUT)))
            glsl_add_words(p, p->shader.interface.items[i], WORD(INVARIANT));
    }
}

void glsl_parse(AstUnit *unit, TokenList tokens, const LanguageHooks *hooks)
{
    Env *env = unit->env;
    uint32_t errors = diag_error_count(env);
    const LanguageOptions *language = env->language;
    Parser *p = ARENA_NEW(env->arena, Parser);
    p->env = env;
    p->arena = env->arena;
    p->unit = unit;
    p->stage =
        language->profile.stage < STAGE_LIBRARY ? language->profile.stage : language->glsl_stage;
    p->shader.stage = p->stage;
    p->unit->front_end = &p->shader;
    p->unit->hooks = hooks;
    glsl_start_cursor(p, tokens);
    p->shader.label = (IrSourceLabel){p->version, p->is_es};
    while (!at(p, TOKEN_END)) {
        uint32_t start = p->position;
        glsl_parse_attributes(p);
        if (!accept(p, TOKEN_SEMICOLON))
            glsl_parse_declaration(p);
        if (p->is_lost)
            glsl_recover(p, start);
        glsl_obey_directives(p);
    }
    check_stage(p, tokens.items[0].loc);
    for (uint32_t i = 0; i < GROUP_DIMENSIONS; i++) {
        if (has_layout(&p->shader.stage_input, SLOT_SIZE_ID_X + i))
            glsl_group_size_constant(p, i);
    }
    glsl_settle_sizes(p);
    glsl_settle_modes(p);
    if (p->has_invariant_outputs)
        make_outputs_invariant(p);
    glsl_check_recursion(p);
    p->shader.end_loc = peek(p).loc;
    unit->is_sound = diag_error_count(env) == errors;
}

bool glsl_choose_entry_point(AstUnit *unit, const char *name)
{
    if (!unit->is_sound)
        return false;
    const GlslShader *shader = unit->front_end;
    Atom wanted = atom_from_text(unit->env, name ? name : "main");
    unit->entry_points.count = 0;
    for (uint32_t i = 0; i < unit->functions.count; i++) {
        AstFunction *function = unit->functions.items[i];
        if (function->name == wanted && function->body && function->parameter_count == 0 &&
            function->result->kind == AST_TYPE_VOID) {
            VEC_PUSH(unit->arena, &unit->entry_points,
                     (AstEntryPoint){.function = function, .stage = shader->stage});
            return true;
        }
    }
    diag_error(unit->env, shader->end_loc, DIAG_ENTRY_POINT,
               "the entry point 'void %s()' is not defined", atom_text(unit->env, wanted));
    return false;
}

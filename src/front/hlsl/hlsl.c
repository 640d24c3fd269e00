// Runs the HLSL front end over a translation unit.
#include "front/hlsl/hlsl.h"
#include "front/hlsl/parser.h"
#include "front/irgen/constant.h"

static void parse_to_end(Parser *p)
{
    hlsl_parse_declarations(p);
    while (at(p, TOKEN_RIGHT_BRACE)) {
        diag_error(p->env, (p->at++)->loc, DIAG_SYNTAX, "this '}' closes nothing");
        hlsl_parse_declarations(p);
    }
    // After a syntax error at the end of the file there is nothing left to recover in.
    if (p->error_at) {
        diag_unmute(p->env, p->error_mute);
        p->error_at = NULL;
    }
}

void hlsl_create_parser(Parser *p, AstUnit *unit, TokenList tokens)
{
    Env *env = unit->env;
    unit->front_end = p;
    *p = (Parser){
        .env = env,
        .arena = env->arena,
        .unit = unit,
        .options = env->options,
        .language = env->language,
        .rules = unit->rules,
        .version = env->language->hlsl_version,
    };
    p->global_scope = hlsl_new_scope(p, SCOPE_NAMESPACE, NULL);
    p->context = (Context){.scope = p->global_scope, .last_visible = UINT32_MAX};
    hlsl_start(p, tokens);
}

// Checks the bodies that have been put off, and reports what waits for them.
static bool finish_checks(Parser *p)
{
    uint32_t errors = diag_error_count(p->env);
    hlsl_check_queued_bodies(p);
    hlsl_complete_spirv_types(p);
    hlsl_check_static_members(p);
    hlsl_report_stray_indices(p);
    hlsl_report_lost_changes(p);
    return diag_error_count(p->env) == errors;
}

static void begin_parse(AstUnit *unit, TokenList tokens)
{
    Parser *p = ARENA_NEW(unit->arena, Parser);
    hlsl_create_parser(p, unit, tokens);
    p->earlier_errors = diag_error_count(p->env);
}

void hlsl_begin_parse(AstUnit *unit)
{
    static const Token end = {.kind = TOKEN_END};
    begin_parse(unit, (TokenList){&end, 0});
}

bool hlsl_give_tokens(AstUnit *unit, Token *tokens, uint32_t count, uint32_t plain_count)
{
    unit->profile = unit->env->language->profile;
    irgen_follow_profile(unit);
    Parser *p = unit->front_end;
    hlsl_replace_tokens(p, tokens, count, plain_count);
    return p->pragmas.count == 0;
}

SourceLoc hlsl_parse_until(AstUnit *unit, SourceLoc stop)
{
    Parser *p = unit->front_end;
    while (before(p, TOKEN_RIGHT_BRACE) && p->at->loc < stop)
        hlsl_parse_outer_declaration(p);
    return p->at->loc;
}

void hlsl_finish_parse(AstUnit *unit)
{
    Parser *p = unit->front_end;
    parse_to_end(p);
    unit->is_sound = finish_checks(p) && diag_error_count(p->env) == p->earlier_errors;
}

void hlsl_parse(AstUnit *unit, TokenList tokens)
{
    begin_parse(unit, tokens);
    hlsl_finish_parse(unit);
}

bool hlsl_choose_entry_points(AstUnit *unit, const Profile *profile, const char *name)
{
    if (!unit->is_sound)
        return false;
    Parser *p = unit->front_end;
    uint32_t errors = diag_error_count(p->env);
    unit->profile = *profile;
    unit->entry_points.count = 0;
    unit->exports.count = 0;
    unit->calls_external_functions = false;
    unit->link_names = (Map){0};
    hlsl_find_entry_points(p, name);
    // With --skip-unreachable most bodies are met only now.
    unit->is_sound = finish_checks(p);
    if (diag_error_count(p->env) == errors)
        hlsl_check_calls(p);
    if (diag_error_count(p->env) == errors && hlsl_links_libraries(p))
        hlsl_give_link_names(p);
    return diag_error_count(p->env) == errors;
}

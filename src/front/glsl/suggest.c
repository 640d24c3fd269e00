// Helps with a name or a call that matches nothing.
#include "base/spelling.h"
#include "base/task.h"
#include "front/glsl/parser.h"

enum {
    MOST_CANDIDATES_SHOWN = 8
};

const char *glsl_suggest_name(Parser *p, Atom name, bool is_called)
{
    Suggestion suggestion = {.typed = text_of(p, name)};
    for (uint32_t i = 0; i < p->symbols.count; i++) {
        const Symbol *symbol = p->symbols.items[i];
        if (is_called ? symbol->overloads || symbol->type : symbol->variable != NULL)
            suggestion_offer(&suggestion, text_of(p, symbol->name));
    }
    const char *(*builtin_name)(uint32_t) =
        is_called ? glsl_builtin_function_name : glsl_builtin_variable_name;
    for (uint32_t i = 0; builtin_name(i); i++)
        suggestion_offer(&suggestion, builtin_name(i));
    return suggestion_hint(p->arena, &suggestion);
}

const char *glsl_suggest_member(Parser *p, const AstType *type, Atom name)
{
    Suggestion suggestion = {.typed = text_of(p, name)};
    for (uint32_t i = 0; type->record && !glsl_opaque(type) && i < type->record->fields.count; i++)
        suggestion_offer(&suggestion, text_of(p, type->record->fields.items[i]->name));
    return suggestion_hint(p->arena, &suggestion);
}

static void note_candidate(Parser *p, const AstFunction *function)
{
    Buffer types = {.arena = p->arena};
    for (uint32_t i = 0; i < function->parameter_count; i++)
        buffer_format(&types, "%s%s", i ? ", " : "", glsl_spell(p, function->parameters[i]->type));
    diag_note(p->env, function->loc, "candidate '%s(%s)'", text_of(p, function->name),
              buffer_text(&types));
}

_Noreturn void glsl_refuse_call(Parser *p, const Call *call)
{
    const char *name = text_of(p, call->name.atom);
    const Name *known = &p->names[call->name.atom];
    if (!known->symbol && !known->first_function) {
        glsl_need(p, known->feature, call->name.loc, name);
        diag_fatal(p->env, call->name.loc, DIAG_UNDECLARED, "undeclared function '%s'%s", name,
                   glsl_suggest_name(p, call->name.atom, true));
    }
    Buffer types = {.arena = p->arena};
    for (uint32_t i = 0; i < call->count; i++)
        buffer_format(&types, "%s%s", i ? ", " : "", glsl_spell(p, call->arguments[i]->type));
    diag_error(p->env, call->name.loc, DIAG_NO_OVERLOAD, "no overload of '%s' takes (%s)", name,
               buffer_text(&types));
    const Overload *overload = known->symbol ? known->symbol->overloads : NULL;
    for (uint32_t i = 0; overload && i < MOST_CANDIDATES_SHOWN; i++, overload = overload->next)
        note_candidate(p, overload->function);
    task_end(p->env, OUTCOME_ERROR);
}

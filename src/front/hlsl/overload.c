// Keeps sets of overloaded functions, and chooses the one that a call means.
#include "front/hlsl/parser.h"

enum {
    // A larger set is indexed by its parameter types, so that exact calls need no search.
    SMALL_SET = 8,
    MAX_CANDIDATE_NOTES = 8,
};

static uint64_t mix_type(uint64_t hash, const AstType *type)
{
    static const uint64_t prime = 0x100000001B3;
    return (hash ^ type->plain->id) * prime;
}

static uint64_t empty_signature(const Overloads *overloads)
{
    return map_pair_key(overloads->id, 0);
}

static uint64_t signature_key(const Overloads *overloads, const AstFunction *function)
{
    uint64_t hash = empty_signature(overloads);
    for (uint32_t i = function->has_this; i < function->parameter_count; i++)
        hash = mix_type(hash, function->parameters[i]->type);
    return hash;
}

Overloads *hlsl_declare_overloads(Parser *p, Atom name, SourceLoc loc)
{
    Symbol *symbol = hlsl_declared_here(p, name);
    if (!symbol || symbol->kind != SYMBOL_FUNCTIONS) {
        symbol = hlsl_declare(p, SYMBOL_FUNCTIONS, name, loc);
        symbol->overloads = ARENA_NEW(p->arena, Overloads);
        symbol->overloads->id = p->next_id++;
    }
    return symbol->overloads;
}

void hlsl_add_overload(Parser *p, Overloads *overloads, Function *function)
{
    if (overloads->functions.count >= SMALL_SET)
        map_put_pointer(p->arena, &p->signatures, signature_key(overloads, &function->ast),
                        function);
    VEC_PUSH(p->arena, &overloads->functions, function);
}

void hlsl_import_overloads(Parser *p, Overloads *overloads, const Overloads *others)
{
    Overloads imported = *others;
    for (uint32_t i = 0; i < imported.functions.count; i++)
        hlsl_add_overload(p, overloads, imported.functions.items[i]);
    for (uint32_t i = 0; i < imported.templates.count; i++)
        VEC_PUSH(p->arena, &overloads->templates, imported.templates.items[i]);
}

typedef struct Merge {
    Atom name;
    const Overloads *found;
    Overloads *all; // NULL while there is nothing but `found`.
} Merge;

static void merge_from(Parser *p, Merge *merge, Scope *scope)
{
    if (scope->search_mark == p->search_mark)
        return;
    scope->search_mark = p->search_mark;
    const Symbol *symbol = hlsl_declared_in(p, scope, merge->name);
    if (symbol && symbol->kind == SYMBOL_FUNCTIONS && symbol->overloads != merge->found) {
        if (!merge->all) {
            merge->all = ARENA_NEW(p->arena, Overloads);
            merge->all->id = p->next_id++;
            hlsl_import_overloads(p, merge->all, merge->found);
        }
        hlsl_import_overloads(p, merge->all, symbol->overloads);
    }
    descend(p);
    for (uint32_t i = 0; i < scope->used.count; i++)
        merge_from(p, merge, scope->used.items[i]);
    ascend(p);
}

const Overloads *hlsl_merge_used_overloads(Parser *p, const Resolved *name, const Overloads *found)
{
    // Used names join the scope in which the lookup would end without them.
    Scope *first = name->qualifier ? name->qualifier : p->context.scope;
    Scope *last = first;
    for (; !name->qualifier && last->parent; last = last->parent) {
        if (last->kind != SCOPE_TEMPLATE && hlsl_lookup_in(p, last, name->name, WANT_CALLABLE) &&
            (last->kind == SCOPE_RECORD || hlsl_declared_in(p, last, name->name)))
            break;
    }
    Merge merge = {name->name, found, NULL};
    p->search_mark++;
    merge_from(p, &merge, last);
    for (Scope *scope = first; last == p->global_scope && scope != last; scope = scope->parent)
        merge_from(p, &merge, scope);
    return merge.all ? merge.all : found;
}

static uint32_t explicit_count(const AstFunction *function)
{
    return function->parameter_count - function->has_this;
}

static const AstVariable *explicit_parameter(const AstFunction *function, uint32_t position)
{
    return function->parameters[function->has_this + position];
}

bool hlsl_same_parameters(const AstFunction *a, const AstFunction *b)
{
    if (explicit_count(a) != explicit_count(b))
        return false;
    for (uint32_t i = 0; i < explicit_count(a); i++) {
        const AstVariable *x = explicit_parameter(a, i);
        const AstVariable *y = explicit_parameter(b, i);
        if (x->type->plain != y->type->plain || ast_type_is_error(x->type) ||
            (x->direction == AST_DIRECTION_IN) != (y->direction == AST_DIRECTION_IN) ||
            ((x->qualifiers ^ y->qualifiers) & AST_GROUPSHARED))
            return false;
    }
    return true;
}

Function *hlsl_find_overload(Parser *p, const Overloads *overloads, const AstFunction *like)
{
    uint32_t searched = min_u32(overloads->functions.count, SMALL_SET);
    if (overloads->functions.count > SMALL_SET) {
        Function *function = map_get_pointer(&p->signatures, signature_key(overloads, like));
        if (function && hlsl_same_parameters(&function->ast, like))
            return function;
        if (function)
            searched = overloads->functions.count;
    }
    for (uint32_t i = searched; i-- > 0;) {
        if (hlsl_same_parameters(&overloads->functions.items[i]->ast, like))
            return overloads->functions.items[i];
    }
    return NULL;
}

AstCost hlsl_argument_cost(Parser *p, const AstType *argument, const AstType *parameter,
                           AstDirection direction)
{
    if (ast_type_is_unsized(parameter) && argument->kind == AST_TYPE_ARRAY &&
        argument->element == parameter->element->plain)
        return 0;
    AstCost in = ast_conversion_cost(p->unit, argument, parameter);
    if (direction == AST_DIRECTION_IN || in == 0 || ast_type_derives_from(argument, parameter))
        return in;
    // An output must fill its argument. With DXC, either may also be a scalar.
    bool has_scalar =
        (argument->leaf_count == 1 || parameter->leaf_count == 1) && p->rules->has_loose_outputs;
    if (argument->leaf_count != parameter->leaf_count && !has_scalar)
        return AST_NO_CONVERSION;
    AstCost out = ast_conversion_cost(p->unit, parameter, argument);
    if (direction == AST_DIRECTION_OUT || out == AST_NO_CONVERSION)
        return out;
    return in == AST_NO_CONVERSION ? in : in + out;
}

static bool takes_count(const AstFunction *function, uint32_t count)
{
    uint32_t most = explicit_count(function);
    return count == most || (count < most && explicit_parameter(function, count)->initializer);
}

#define WORSE_THAN_ANY_CONVERSION ((AstCost)1 << 63)

// fxc's casts become assignable only once the function is chosen.
static bool cannot_be_output(const Parser *p, const AstExpr *argument)
{
    return !(argument->flags & EXPR_IS_ASSIGNABLE) && !argument->type->has_objects &&
           !(argument->kind == EXPR_CONVERT && p->rules->assigns_through_conversions);
}

static AstCost cost_of_argument(Parser *p, const AstFunction *function, const Call *call,
                                uint32_t i)
{
    const AstVariable *parameter = explicit_parameter(function, i);
    if (parameter->qualifiers & AST_GROUPSHARED) {
        const AstVariable *root = ast_expr_root_variable(call->arguments[i]);
        if (!root || !(root->qualifiers & AST_GROUPSHARED))
            return AST_NO_CONVERSION - 1; // The last choice, for which the call is then refused.
    }
    const AstExpr *argument = call->arguments[i];
    AstCost cost = hlsl_argument_cost(p, argument->type, parameter->type, parameter->direction);
    if (parameter->direction != AST_DIRECTION_IN && cost != AST_NO_CONVERSION &&
        cannot_be_output(p, argument))
        cost |= WORSE_THAN_ANY_CONVERSION;
    return cost;
}

static AstCost call_cost(Parser *p, const AstFunction *function, const Call *call)
{
    if (!takes_count(function, call->count))
        return AST_NO_CONVERSION;
    AstCost total = 0;
    for (uint32_t i = 0; i < call->count; i++) {
        AstCost cost = cost_of_argument(p, function, call, i);
        if (cost == AST_NO_CONVERSION)
            return cost;
        total = total + cost < total ? AST_NO_CONVERSION - 1 : total + cost;
    }
    return total;
}

typedef struct Contest {
    Choice best;
    uint32_t rank; // Decides between equal costs; higher is better.
} Contest;

static void consider(Parser *p, Contest *contest, Function *function, uint32_t rank,
                     const Call *call)
{
    AstCost cost = call_cost(p, &function->ast, call);
    if (cost == AST_NO_CONVERSION || cost > contest->best.cost)
        return;
    if (cost < contest->best.cost || rank > contest->rank)
        *contest = (Contest){{function, NULL, cost}, rank};
    else if (rank == contest->rank && function != contest->best.function)
        contest->best.rival = function;
}

static Choice choose_among(Parser *p, const Overloads *overloads, const Call *call,
                           uint32_t last_visible)
{
    Contest contest = {.best.cost = AST_NO_CONVERSION};
    for (uint32_t i = 0; i < overloads->functions.count && !call->has_template_arguments; i++) {
        Function *function = overloads->functions.items[i];
        if (function->sequence <= last_visible)
            consider(p, &contest, function, UINT32_MAX, call);
    }
    if (contest.best.cost == 0)
        return contest.best;
    for (uint32_t i = 0; i < overloads->templates.count; i++) {
        Template *generic = overloads->templates.items[i];
        uint32_t specificity = 0;
        Function *function = generic->sequence <= last_visible
                                 ? hlsl_instantiate_function(p, generic, call, &specificity)
                                 : NULL;
        if (function)
            consider(p, &contest, function, specificity, call);
    }
    return contest.best;
}

static Function *find_exact(Parser *p, const Overloads *overloads, const Call *call)
{
    uint64_t key = empty_signature(overloads);
    for (uint32_t i = 0; i < call->count; i++)
        key = mix_type(key, call->arguments[i]->type);
    Function *function = map_get_pointer(&p->signatures, key);
    return function && function->sequence <= p->context.last_visible &&
                   call_cost(p, &function->ast, call) == 0
               ? function
               : NULL;
}

static bool passes_struct(const Call *call)
{
    for (uint32_t i = 0; i < call->count; i++) {
        if (call->arguments[i]->type->kind == AST_TYPE_STRUCT)
            return true;
    }
    return false;
}

Choice hlsl_choose_overload(Parser *p, const Overloads *overloads, const Call *call)
{
    if (overloads->functions.count > SMALL_SET && !call->has_template_arguments) {
        Function *exact = find_exact(p, overloads, call);
        if (exact)
            return (Choice){exact, NULL, 0};
    }
    // A template sees the later overloads for its structs, as in C++.
    bool sees_all = call->object || (p->context.in_template && passes_struct(call));
    uint32_t last_visible = sees_all ? UINT32_MAX : p->context.last_visible;
    Choice choice = choose_among(p, overloads, call, last_visible);
    if (!choice.function && last_visible != UINT32_MAX)
        choice = choose_among(p, overloads, call, UINT32_MAX);
    return choice;
}

static const char *signature_text(Parser *p, const AstFunction *function)
{
    static const char *const directions[] = {"", "out ", "inout ", ""};
    Buffer text = {.arena = p->arena};
    buffer_format(&text, "%s(", text_of(p, function->name));
    for (uint32_t i = 0; i < explicit_count(function); i++) {
        const AstVariable *parameter = explicit_parameter(function, i);
        const char *qualifier = parameter->qualifiers & AST_GROUPSHARED
                                    ? "groupshared "
                                    : directions[parameter->direction];
        buffer_format(&text, "%s%s%s", i ? ", " : "", qualifier, type_text(p, parameter->type));
    }
    buffer_append_char(&text, ')');
    return buffer_text(&text);
}

static void note_candidate(Parser *p, const AstFunction *function, const Call *call)
{
    const char *reason = "";
    if (!takes_count(function, call->count))
        reason =
            call->count > explicit_count(function) ? ": too many arguments" : ": too few arguments";
    for (uint32_t i = 0; !*reason && i < call->count; i++) {
        if (cost_of_argument(p, function, call, i) == AST_NO_CONVERSION)
            reason = arena_format(p->arena, ": argument %u cannot be '%s'", i + 1,
                                  type_text(p, call->arguments[i]->type));
    }
    diag_note(p->env, function->loc, "candidate '%s'%s", signature_text(p, function), reason);
}

void hlsl_report_overloads(Parser *p, const Overloads *overloads, const Call *call,
                           const Choice *choice)
{
    Buffer text = {.arena = p->arena};
    buffer_format(&text, "%s(", text_of(p, call->name));
    for (uint32_t i = 0; i < call->count; i++)
        buffer_format(&text, "%s%s", i ? ", " : "", type_text(p, call->arguments[i]->type));
    buffer_append_char(&text, ')');

    if (choice->rival) {
        diag_error(p->env, call->loc, DIAG_AMBIGUOUS, "the call '%s' is ambiguous",
                   buffer_text(&text));
        note_candidate(p, &choice->function->ast, call);
        note_candidate(p, &choice->rival->ast, call);
        return;
    }
    diag_error(p->env, call->loc, DIAG_NO_OVERLOAD, "no matching function for the call '%s'",
               buffer_text(&text));
    for (uint32_t i = 0; i < min_u32(overloads->functions.count, MAX_CANDIDATE_NOTES); i++)
        note_candidate(p, &overloads->functions.items[i]->ast, call);
    for (uint32_t i = 0; i < min_u32(overloads->templates.count, MAX_CANDIDATE_NOTES); i++)
        diag_note(p->env, overloads->templates.items[i]->loc,
                  "candidate template: its arguments cannot be deduced, or do not fit");
}

// Chooses the entry points, and checks what they reach: no recursion, and no missing body.
#include "front/hlsl/parser.h"

#include <string.h>

// Every function of the unit is the first member of a Function.
static Function *function_of(AstFunction *ast)
{
    return (Function *)ast;
}

static void note_entry_call(Parser *p, Function *function, SourceLoc loc)
{
    VEC_PUSH(p->arena, &p->entry_calls, (CallSite){function, loc});
    hlsl_need_function(p, function, loc);
}

// `name` may have namespaces before it.
static const Overloads *find_overloads(Parser *p, const char *name)
{
    Scope *scope = p->global_scope;
    for (const char *colons; (colons = strstr(name, "::")); name = colons + 2) {
        Atom outer = atom_intern(p->env, name, (size_t)(colons - name));
        const Symbol *symbol = hlsl_lookup_in(p, scope, outer, WANT_TYPE);
        if (!symbol || symbol->kind != SYMBOL_NAMESPACE)
            return NULL;
        scope = symbol->scope;
    }
    const Symbol *symbol = hlsl_lookup_in(p, scope, atom_from_text(p->env, name), WANT_ANY);
    return symbol && symbol->kind == SYMBOL_FUNCTIONS ? symbol->overloads : NULL;
}

// The last overload with a body, or NULL. `*other` receives an earlier one.
static Function *find_definition(Parser *p, const char *name, Function **other)
{
    const Overloads *overloads = find_overloads(p, name);
    Function *found = NULL;
    *other = NULL;
    for (uint32_t i = 0; overloads && i < overloads->functions.count; i++) {
        if (overloads->functions.items[i]->body) {
            *other = found;
            found = overloads->functions.items[i];
        }
    }
    return found;
}

static bool type_has_semantics(const AstType *type)
{
    type = ast_type_innermost(type);
    if (type->kind == AST_TYPE_OBJECT)
        return !type->element || !type->element->record || type_has_semantics(type->element);
    if (type->kind != AST_TYPE_STRUCT || type->leaf_count == 0)
        return false;
    for (uint32_t i = 0; i < type->record->fields.count; i++) {
        const AstVariable *field = type->record->fields.items[i];
        if (!field->decorations->semantic.name && !type_has_semantics(field->type))
            return false;
    }
    return true;
}

static bool looks_like_entry_point(const AstFunction *function)
{
    bool is_marked = function->decorations->semantic.name || type_has_semantics(function->result);
    if (!is_marked && function->result->kind != AST_TYPE_VOID)
        return false;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const AstVariable *parameter = function->parameters[i];
        if (parameter->qualifiers & (AST_UNIFORM | QUALIFIERS_MESH))
            continue;
        if (!parameter->decorations->semantic.name && !type_has_semantics(parameter->type))
            return false;
        is_marked |= !parameter->type->has_objects;
    }
    return is_marked ||
           ast_find_attribute(function->decorations->attributes, AST_ATTRIBUTE_NUM_THREADS);
}

static Function *guess_entry_point(Parser *p)
{
    AstFunctionVec candidates = {0};
    Buffer names = {.arena = p->arena};
    for (uint32_t i = 0; i < p->unit->functions.count; i++) {
        AstFunction *ast = p->unit->functions.items[i];
        const Function *function = function_of(ast);
        if (function->body && function->scope->kind == SCOPE_NAMESPACE &&
            looks_like_entry_point(ast)) {
            buffer_format(&names, "%s'%s'", candidates.count ? ", " : "", text_of(p, ast->name));
            VEC_PUSH(p->arena, &candidates, ast);
        }
    }
    if (candidates.count == 1)
        return function_of(candidates.items[0]);
    if (candidates.count == 0)
        diag_error(p->env, LOC_NONE, DIAG_ENTRY_POINT,
                   "no entry point: there is no function 'main'; name one with -E");
    else
        diag_error(p->env, candidates.items[0]->loc, DIAG_ENTRY_POINT,
                   "there is no function 'main', and several could be the entry point: %s; choose "
                   "one with -E",
                   buffer_text(&names));
    return NULL;
}

static Function *other_overload(const Overloads *overloads, const Function *function)
{
    for (uint32_t i = 0; i < overloads->functions.count; i++) {
        if (overloads->functions.items[i] != function)
            return overloads->functions.items[i];
    }
    return NULL;
}

static Function *find_entry_point(Parser *p, const char *given_name)
{
    const char *name = given_name ? given_name : "main";
    Function *other;
    Function *function = find_definition(p, name, &other);
    if (function && !p->rules->overloads_entry_points && !other)
        other = other_overload(find_overloads(p, name), function);
    if (other && !p->rules->overloads_entry_points) {
        diag_error(p->env, function->ast.loc, DIAG_ENTRY_POINT,
                   "the entry point '%s' is overloaded", name);
        diag_note(p->env, other->ast.loc, "another overload is here");
        return NULL;
    }
    if (function)
        return function;
    if (!given_name)
        return guess_entry_point(p);
    diag_error(p->env, LOC_NONE, DIAG_ENTRY_POINT, "the entry point '%s' is not defined%s", name,
               hlsl_suggest_name(p, p->global_scope, atom_from_text(p->env, name), WANT_CALLABLE));
    return NULL;
}

static AstFunction *find_patch_constant_function(Parser *p, const AstFunction *entry)
{
    const AstAttribute *attribute =
        ast_find_attribute(entry->decorations->attributes, AST_ATTRIBUTE_PATCH_CONSTANT_FUNC);
    if (!attribute) {
        diag_error(p->env, entry->loc, DIAG_ATTRIBUTE,
                   "a hull shader needs the attribute 'patchconstantfunc'");
        return NULL;
    }
    const char *name = text_of(p, attribute->arguments[0].text);
    Function *other;
    Function *function = find_definition(p, name, &other);
    // DXC takes the last declaration that could give the factors, even if it has no body.
    const Overloads *overloads = find_overloads(p, name);
    const Function *last = function ? VEC_LAST(&overloads->functions) : NULL;
    if (!p->rules->overloads_entry_points && last != function &&
        last->ast.result->kind == AST_TYPE_STRUCT)
        function = NULL;
    if (!function || &function->ast == entry) {
        diag_error(p->env, attribute->loc, DIAG_ENTRY_POINT,
                   "the patch constant function '%s' is %s", name,
                   function ? "the entry point itself" : "not defined");
        return NULL;
    }
    note_entry_call(p, function, attribute->loc);
    return &function->ast;
}

static void check_linkage(Parser *p, const AstFunction *entry)
{
    uint32_t wrong = entry->qualifiers &
                     (p->rules->has_inline_entry_points ? AST_STATIC : AST_STATIC | AST_INLINE);
    if (wrong && p->unit->profile.stage != STAGE_LIBRARY)
        diag_error(p->env, entry->loc, DIAG_ENTRY_POINT, "an entry point cannot be '%s'",
                   hlsl_qualifier_text(wrong));
}

static void check_interface_qualifiers(Parser *p, AstFunction *entry)
{
    bool is_coherent = hlsl_has_coherent_number(entry->result, entry->qualifiers);
    for (uint32_t i = 0; i < entry->parameter_count; i++) {
        AstVariable *parameter = entry->parameters[i];
        is_coherent |= hlsl_has_coherent_number(parameter->type, parameter->qualifiers);
        // Nothing passes a reference to an entry point.
        if (parameter->qualifiers & AST_GROUPSHARED)
            parameter->direction = AST_DIRECTION_IN;
    }
    if (is_coherent && p->rules->checks_qualifiers_on_use)
        diag_error(p->env, entry->loc, DIAG_MODIFIER,
                   "an input or output cannot be 'globallycoherent'");
}

static void add_entry_point(Parser *p, Function *function, Stage stage)
{
    check_linkage(p, &function->ast);
    check_interface_qualifiers(p, &function->ast);
    hlsl_check_stage_attributes(p, function, stage);
    AstEntryPoint entry = {.function = &function->ast, .stage = stage};
    if (stage == STAGE_HULL)
        entry.patch_constant_function = find_patch_constant_function(p, &function->ast);
    if (entry.patch_constant_function)
        check_interface_qualifiers(p, entry.patch_constant_function);
    note_entry_call(p, function, function->ast.loc);
    VEC_PUSH(p->arena, &p->unit->entry_points, entry);
}

// STAGE_LIBRARY for a function that is no shader.
static Stage stage_in_library(Parser *p, const AstFunction *function)
{
    const AstAttribute *attributes = function->decorations->attributes;
    const AstAttribute *shader = ast_find_attribute(attributes, AST_ATTRIBUTE_SHADER);
    if (!shader)
        return target_has(p->options, TARGET_RUNS_TESTS) &&
                       ast_find_attribute(attributes, AST_ATTRIBUTE_TEST)
                   ? STAGE_COMPUTE
                   : STAGE_LIBRARY;
    const char *name = text_of(p, shader->arguments[0].text);
    for (Stage stage = STAGE_VERTEX; stage < STAGE_LIBRARY; stage++) {
        if (strcmp(name, stage_name(stage)) == 0)
            return stage;
    }
    diag_error(p->env, shader->loc, DIAG_UNSUPPORTED, "the shader stage '%s' is not supported",
               name);
    return STAGE_LIBRARY;
}

static void add_library_function(Parser *p, Exports *exports, Function *function)
{
    AstFunction *ast = &function->ast;
    Stage stage = stage_in_library(p, ast);
    U32Vec names = hlsl_exported_names(p, exports, function, stage != STAGE_LIBRARY);
    for (uint32_t i = 0; i < names.count; i++) {
        if (stage == STAGE_LIBRARY) {
            VEC_PUSH(p->arena, &p->unit->exports,
                     (AstEntryPoint){.function = ast, .stage = stage, .name = names.items[i]});
        } else {
            add_entry_point(p, function, stage);
            VEC_LAST(&p->unit->entry_points).name = names.items[i];
        }
    }
}

// A patch constant function is exported with its hull shader, and not by itself.
static void settle_exports(Parser *p)
{
    AstUnit *unit = p->unit;
    bool *is_patch_function = ARENA_ARRAY(p->arena, bool, unit->functions.count);
    for (uint32_t i = 0; i < unit->entry_points.count; i++) {
        if (unit->entry_points.items[i].patch_constant_function)
            is_patch_function[unit->entry_points.items[i].patch_constant_function->index] = true;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < unit->exports.count; i++) {
        AstFunction *function = unit->exports.items[i].function;
        if (is_patch_function[function->index])
            continue;
        note_entry_call(p, function_of(function), function->loc);
        if (hlsl_links_libraries(p))
            hlsl_check_linked_signature(p, function);
        unit->exports.items[count++] = unit->exports.items[i];
    }
    unit->exports.count = count;
}

// A host finds a library's shaders by their names alone.
static void check_names_differ(Parser *p)
{
    Map seen = {0};
    for (uint32_t i = 0; i < p->unit->entry_points.count; i++) {
        AstFunction *entry = p->unit->entry_points.items[i].function;
        Atom name = p->unit->entry_points.items[i].name;
        uint64_t key = map_pair_key(function_of(entry)->scope->id, name);
        const AstFunction *other = map_get_pointer(&seen, key);
        if (other) {
            diag_error(p->env, entry->loc, DIAG_ENTRY_POINT, "two entry points are named '%s'",
                       text_of(p, name));
            diag_note(p->env, other->loc, "the other is here");
        }
        map_put_pointer(p->arena, &seen, key, entry);
    }
}

void hlsl_find_entry_points(Parser *p, const char *name)
{
    p->entry_calls.count = 0;
    Stage stage = p->unit->profile.stage;
    if (stage == STAGE_LIBRARY) {
        Exports *exports = hlsl_read_exports(p);
        for (uint32_t i = 0; i < p->unit->functions.count; i++) {
            Function *function = function_of(p->unit->functions.items[i]);
            if (function->body)
                add_library_function(p, exports, function);
        }
        hlsl_check_exports_exist(p, exports);
        settle_exports(p);
        check_names_differ(p);
    } else if (stage < STAGE_LIBRARY) {
        Function *function = find_entry_point(p, name);
        if (function)
            add_entry_point(p, function, stage);
    }
    // An effect's shaders are no entry points of the unit.
    for (uint32_t i = 0; i < p->hull_shaders.count; i++) {
        AstStateValue *shader = p->hull_shaders.items[i];
        add_entry_point(p, function_of(shader->expr->list.function), STAGE_HULL);
        shader->patch_function = VEC_POP(&p->unit->entry_points).patch_constant_function;
    }
}

typedef enum Visit {
    VISIT_NEW,
    VISIT_ACTIVE,
    VISIT_DONE,
} Visit;

typedef struct Frame {
    Function *function; // NULL for the calls outside all functions.
    const CallSiteVec *calls;
    uint32_t next;
} Frame;

static void check_callee(Parser *p, const CallSite *site)
{
    const Function *callee = site->callee;
    const AstFunction *ast = &callee->ast;
    const char *name = text_of(p, ast->name);
    if (callee->visit == VISIT_ACTIVE)
        diag_error(p->env, site->loc, DIAG_RECURSION,
                   "'%s' calls itself, but shaders cannot be recursive", name);
    else if (ast_is_inline_spirv(ast))
        return;
    else if (!ast->body && ast->has_this && is_interface(ast->parameters[0]->type))
        return; // The classes have the bodies.
    else if (!ast->body && hlsl_may_be_linked_later(p, callee))
        hlsl_note_external_function(p, callee);
    else if (!ast->body && p->unit->profile.stage == STAGE_LIBRARY && !hlsl_links_libraries(p))
        diag_error(p->env, site->loc, DIAG_UNSUPPORTED,
                   "'%s' is declared but never defined, and the target %s does not support "
                   "external functions",
                   name, p->options->target.name);
    else if (!ast->body)
        diag_error(p->env, site->loc, DIAG_UNDECLARED, "'%s' is declared but never defined", name);
}

static bool reaches(Parser *p, Function *from, const Function *sought)
{
    Map seen = {0};
    VEC(const Function *) waiting = {0};
    VEC_PUSH(p->arena, &waiting, from);
    while (waiting.count > 0) {
        const CallSiteVec *calls = &VEC_POP(&waiting)->calls;
        for (uint32_t i = 0; i < calls->count; i++) {
            const Function *callee = calls->items[i].callee;
            if (callee == sought)
                return true;
            if (!map_get(&seen, (uintptr_t)callee))
                VEC_PUSH(p->arena, &waiting, callee);
            map_put(p->arena, &seen, (uintptr_t)callee, true);
        }
    }
    return false;
}

static void check_phases_are_apart(Parser *p, const AstEntryPoint *entry)
{
    Function *hull = function_of(entry->function);
    Function *patch = function_of(entry->patch_constant_function);
    if (patch && target_has(p->options, TARGET_HAS_DXC_CHECKS) &&
        (reaches(p, hull, patch) || reaches(p, patch, hull)))
        diag_error(p->env, patch->ast.loc, DIAG_ENTRY_POINT,
                   "a hull shader and its patch constant function cannot call one another");
}

void hlsl_check_calls(Parser *p)
{
    for (uint32_t i = 0; i < p->unit->entry_points.count; i++)
        check_phases_are_apart(p, &p->unit->entry_points.items[i]);
    VEC(Frame) stack = {0};
    for (uint32_t i = 0; i < p->unit->functions.count; i++)
        function_of(p->unit->functions.items[i])->visit = VISIT_NEW;
    VEC_PUSH(p->arena, &stack, (Frame){.calls = &p->entry_calls});
    VEC_PUSH(p->arena, &stack, (Frame){.calls = &p->outside_calls});
    while (stack.count) {
        Frame *frame = &VEC_LAST(&stack);
        if (frame->next == frame->calls->count) {
            if (frame->function)
                frame->function->visit = VISIT_DONE;
            stack.count--;
            continue;
        }
        const CallSite *site = &frame->calls->items[frame->next++];
        Function *callee = site->callee;
        if (callee->visit != VISIT_DONE)
            check_callee(p, site);
        if (callee->visit == VISIT_NEW) {
            callee->visit = VISIT_ACTIVE;
            VEC_PUSH(p->arena, &stack, (Frame){callee, &callee->calls, 0});
        }
    }
}

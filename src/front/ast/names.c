// Keeps and finds a unit's definitions and references.
#include "front/ast/ast.h"

void ast_add_definition(AstUnit *unit, AstDefinition definition)
{
    VEC_PUSH(unit->arena, &unit->definitions, definition);
}

static void add_reference(AstUnit *unit, AstReference reference)
{
    if (unit->records_references && reference.declaration != LOC_NONE)
        VEC_PUSH(unit->arena, &unit->references, reference);
}

void ast_refer_to_definition(AstUnit *unit, SourceLoc use, SourceLoc declaration)
{
    add_reference(unit, (AstReference){use, declaration, NULL, NULL});
}

void ast_refer_to_variable(AstUnit *unit, SourceLoc use, const AstVariable *variable)
{
    add_reference(unit, (AstReference){use, variable->loc, variable, NULL});
}

void ast_refer_to_function(AstUnit *unit, SourceLoc use, const AstFunction *function)
{
    add_reference(unit, (AstReference){use, function->loc, NULL, function});
}

void ast_note_redeclaration(AstUnit *unit, const AstFunction *earlier, const AstFunction *later)
{
    const AstFunction *both[] = {earlier, later};
    for (size_t i = 0; unit->records_references && i < COUNT_OF(both); i++) {
        uint32_t count = both[i]->parameter_count;
        AstRedeclaration kept = {earlier, both[i]->loc, NULL, count};
        if (count)
            kept.parameters =
                arena_copy(unit->arena, both[i]->parameters, count * sizeof(AstVariable *));
        VEC_PUSH(unit->arena, &unit->redeclarations, kept);
    }
}

const AstDefinition *ast_find_definition(const AstUnit *unit, SourceLoc loc)
{
    for (uint32_t i = 0; i < unit->definitions.count; i++) {
        if (unit->definitions.items[i].loc == loc)
            return &unit->definitions.items[i];
    }
    return NULL;
}

const AstReference *ast_find_reference(const AstUnit *unit, SourceLoc loc)
{
    for (uint32_t i = 0; i < unit->references.count; i++) {
        if (unit->references.items[i].use == loc)
            return &unit->references.items[i];
    }
    return NULL;
}

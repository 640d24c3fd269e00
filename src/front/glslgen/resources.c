// What GLSL says of a resource and HLSL has no word for: its memory qualifiers, and a length that
// is specialised. The shared code has made the globals, and this completes them.
#include "front/glslgen/expand.h"

// A promise holds for a block if all members make it, and a demand if any does.
static uint64_t memory_words(const Variable *resource)
{
    if (!resource->is_block)
        return ast_type_innermost(resource->ast.type)->object.is_writable
                   ? resource->qualifiers->words
                   : 0;
    if (!has_word(resource, WORD(BUFFER)))
        return 0;
    const AstStruct *block = ast_type_innermost(resource->ast.type)->element->record;
    uint64_t promises = WORD(RESTRICT) | WORD(READONLY) | WORD(WRITEONLY);
    uint64_t demands = 0;
    for (uint32_t i = 0; i < block->fields.count; i++) {
        uint64_t words = glsl_variable_of(block->fields.items[i])->qualifiers->words;
        promises &= words;
        demands |= words & COHERENT_WORDS;
    }
    return promises | demands;
}

static void describe_access(const Variable *resource, IrBindingRequest *request)
{
    uint64_t words = memory_words(resource);
    // A block that is only read mostly says so by its type.
    if (!ast_type_innermost(resource->ast.type)->object.is_writable)
        words &= ~WORD(READONLY);
    request->is_coherent = (words & COHERENT_WORDS) != 0;
    request->access =
        glsl_promised_access(words) | (words & WORD(VOLATILE) ? IR_ACCESS_VOLATILE : 0);
}

void glsl_complete_resources(Generator *gen)
{
    for (uint32_t i = 0; i < gen->unit->globals.count; i++) {
        const AstVariable *variable = gen->unit->globals.items[i];
        if (variable->storage != AST_STORAGE_UNIFORM || !variable->type->has_objects ||
            !gen->uniforms[i].objects.global)
            continue;
        IrGlobal *global = ir_global(gen->module, gen->uniforms[i].objects.global);
        describe_access(glsl_variable_of(variable), &global->binding);
        if (glsl_variable_of(variable)->is_in_group)
            global->binding = (IrBindingRequest){.role = IR_ROLE_GROUP_BLOCK};
        if (has_layout(glsl_variable_of(variable)->qualifiers, SLOT_TILE_ATTACHMENT))
            global->storage_class = STORAGE_TILE_ATTACHMENT;
        const AstVariable *length = variable->decorations->length;
        if (length)
            global->length_constant = gen->uniforms[length->index].objects.global;
    }
}

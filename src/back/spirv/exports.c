// Writes the exported functions of a library, for a linker such as spirv-link.
//
// They have DXC's signatures: every parameter is a pointer, and the result is a value.
#include <string.h>

#include "back/spirv/emitter.h"

static SpvId parameter_type(SpirvEmitter *e, const IrParameter *parameter)
{
    return spirv_pointer_type(e, SpvStorageClassFunction,
                              spirv_type(e, parameter->declaration.type));
}

// The code reaches the parameter's global through this pointer.
static void bind_global(SpirvEmitter *e, const IrParameter *parameter, SpvId pointer)
{
    if (!parameter->global)
        return;
    SpirvVariable variable = {pointer, SpvStorageClassFunction,
                              spirv_type(e, parameter->declaration.type), e->entry};
    map_put_pointer(e->arena, &e->variables, spirv_variable_key(parameter->global, VIEW_TYPED, 0),
                    arena_copy(e->arena, &variable, sizeof variable));
}

static void write_head(SpirvEmitter *e, const IrPrototype *prototype)
{
    SpvId *types = ARENA_ARRAY(e->arena, SpvId, prototype->count + 1);
    types[0] = spirv_type(e, prototype->result.declaration.type);
    for (uint32_t i = 0; i < prototype->count; i++)
        types[i + 1] = parameter_type(e, &prototype->parameters[i]);
    SpvId type = spirv_intern(&e->out, SpvOpTypeFunction, 0, types, prototype->count + 1);
    spirv_write(&e->out, SECTION_FUNCTIONS, SpvOpFunction,
                WORDS(types[0], e->function_id, SpvFunctionControlMaskNone, type));

    e->parameters = ARENA_ARRAY(e->arena, SpvId, prototype->count);
    for (uint32_t i = 0; i < prototype->count; i++) {
        e->parameters[i] = spirv_new_id(&e->out);
        spirv_write(&e->out, SECTION_FUNCTIONS, SpvOpFunctionParameter,
                    WORDS(types[i + 1], e->parameters[i]));
        bind_global(e, &prototype->parameters[i], e->parameters[i]);
    }
}

static void export_name(SpirvEmitter *e)
{
    if (map_get(&e->exported_names, e->entry->name))
        diag_error(e->env, e->entry->loc, DIAG_ENTRY_POINT,
                   "two functions are exported as '%s', and SPIR-V links by name alone",
                   atom_text(e->env, e->entry->name));
    map_put(e->arena, &e->exported_names, e->entry->name, true);

    const char *name = atom_text(e->env, e->entry->name);
    spirv_name(&e->out, e->function_id, name);
    uint32_t start = spirv_begin(&e->out, SECTION_DECORATIONS, SpvOpDecorate,
                                 WORDS(e->function_id, SpvDecorationLinkageAttributes));
    spirv_append_text(&e->out, SECTION_DECORATIONS, name, strlen(name));
    spirv_append(&e->out, SECTION_DECORATIONS, WORDS(SpvLinkageTypeExport));
    spirv_end(&e->out, SECTION_DECORATIONS, start);
}

void spirv_write_export(SpirvEmitter *e)
{
    if (!e->entry->prototype) {
        diag_error(e->env, e->entry->loc, DIAG_UNSUPPORTED,
                   "in SPIR-V, a static that exported functions use must start as a constant");
        return;
    }
    spirv_require(&e->out, SpvCapabilityLinkage);
    export_name(e);
    write_head(e, e->entry->prototype);
    spirv_code_begin(e);
    spirv_write_body(e);
    spirv_code_end(e);
    spirv_write(&e->out, SECTION_FUNCTIONS, SpvOpFunctionEnd, NULL, 0);
}

void spirv_declare_result(SpirvEmitter *e)
{
    const IrParameter *result = &e->entry->prototype->result;
    if (!result->global)
        return;
    IrInst variable = {.type = ir_pointer_type(IR_SPACE_FUNCTION, result->declaration.type)};
    bind_global(e, result, ir_ref_index(spirv_local_variable(e, &variable)));
}

IrRef spirv_pass_value(SpirvEmitter *e, const IrInst *inst)
{
    if (inst->op == OP_ARGUMENT)
        return spirv_op(e, SpvOpLoad, inst->type,
                        WORDS(ir_literal(e->parameters[ir_ref_index(inst->args[0])])));
    IrType type = e->entry->prototype->result.declaration.type;
    IrRef value = inst->args[0];
    if (ir_is_matrix(type)) // It comes as its rows.
        value = spirv_op(e, SpvOpCompositeConstruct, type, inst->args, inst->count);
    e->result = spirv_id(e, value);
    return IR_NONE;
}

SpvId spirv_returned_value(SpirvEmitter *e)
{
    const IrParameter *result = e->entry->prototype ? &e->entry->prototype->result : NULL;
    if (!result || result->declaration.type == IR_VOID)
        return 0;
    if (!result->global)
        return e->result;
    return spirv_id(e, spirv_op(e, SpvOpLoad, result->declaration.type, WORDS(result->global)));
}

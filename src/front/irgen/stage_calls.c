// The builtins that hand data to another shader: through a stream, or in a payload.
//
// A payload is a global in a space of its own. The argument is copied there for the call.
#include "front/builtins/emit.h"
#include "front/irgen/declaration.h"
#include "front/irgen/inline_spirv.h"
#include "front/irgen/stage.h"

enum {
    RAY_PARTS = 4, // Origin, least t, direction, greatest t.
};

IrRef irgen_payload(Generator *gen, IrSpace space, const AstType *type, Atom name, SourceLoc loc)
{
    IrGlobal global = {.name = name, .loc = loc, .type = irgen_type(gen, type), .space = space};
    if (type->has_objects)
        diag_error(gen->env, loc, DIAG_TYPE,
                   "'%s' holds objects, so it cannot go to another shader",
                   ast_type_name(gen->unit, type));
    IrType key = ir_pointer_type(space, global.type);
    IrRef payload = map_get(&gen->stage->payloads, key);
    if (payload == IR_NONE) {
        if (ast_link_name(gen->unit, type))
            global.declaration = irgen_declaration(gen, &ast_no_decorations, type);
        payload = ir_add_global(gen->module, &global);
        map_put(gen->env->arena, &gen->stage->payloads, key, payload);
    }
    return payload;
}

MeshOutput irgen_mesh_output_kind(const AstVariable *parameter)
{
    if (parameter->qualifiers & AST_VERTICES)
        return MESH_VERTICES;
    if (parameter->qualifiers & AST_PRIMITIVES)
        return MESH_PRIMITIVES;
    return parameter->qualifiers & AST_INDICES ? MESH_INDICES : MESH_OUTPUT_COUNT;
}

const Place *irgen_mesh_output(const Generator *gen, const AstVariable *parameter)
{
    MeshOutput kind = irgen_mesh_output_kind(parameter);
    if (kind == MESH_OUTPUT_COUNT)
        return NULL;
    const Place *output = &gen->stage->mesh_outputs[kind];
    return output->type == parameter->type->plain ? output : NULL;
}

static const AstExpr *operand_of(const AstExpr *call, uint32_t position)
{
    const AstExpr *operand = call->list.operands[position];
    return operand->kind == EXPR_OUT_ARGUMENT ? operand->operand : operand;
}

// Pushes all operands but the last, with a ray taken apart.
static void push_leading_operands(Emitter *e, const AstExpr *call)
{
    for (uint32_t i = 0; i + 1 < call->list.count; i++) {
        const AstExpr *operand = operand_of(call, i);
        IrRef value = irgen_value(e, operand);
        if (operand->type->kind != AST_TYPE_STRUCT) {
            irgen_push(e, value);
            continue;
        }
        for (uint32_t part = 0; part < RAY_PARTS; part++)
            irgen_push(e, ir_extract(e->b, value, part));
    }
}

static IrRef copy_to_payload(Emitter *e, const Place *place, IrSpace space)
{
    if (place->kind == PLACE_POINTER && ir_is_global(place->ref) &&
        ir_global(e->gen->module, place->ref)->space == space)
        return place->ref;
    Atom name = atom_from_text(e->gen->env, "payload");
    IrRef payload = irgen_payload(e->gen, space, place->type, name, e->b->loc);
    ir_store(e->b, payload, place_load(e, place));
    return payload;
}

// Anything but a whole shared variable is copied into memory that is the thread's own.
static IrSpace space_of_given_payload(const Emitter *e, const Place *place)
{
    IrSpace space = place->kind == PLACE_POINTER && ir_is_global(place->ref)
                        ? ir_global(e->gen->module, place->ref)->space
                        : IR_SPACE_NONE;
    return space == IR_SPACE_SHARED || space == IR_SPACE_TASK_PAYLOAD ? space
                                                                      : IR_SPACE_CALLABLE_DATA;
}

static IrRef call_with_payload(Emitter *e, const AstExpr *call, IrOp op, IrSpace space)
{
    IrRefVec *operands = &e->gen->operands;
    uint32_t first = operands->count;
    push_leading_operands(e, call);
    Place place;
    irgen_place(e, operand_of(call, call->list.count - 1), &place);
    e->b->loc = call->loc;
    // DXC minds only the calls that a shader makes itself.
    if (op == OP_TRACE_RAY && e->function &&
        ast_find_attribute(e->function->decorations->attributes, AST_ATTRIBUTE_SHADER))
        irgen_require_payload_attribute(e->gen, place.type, call->loc);

    if (op == OP_DISPATCH_MESH && target_has(e->gen->env->options, TARGET_TAKES_ANY_PAYLOAD))
        space = space_of_given_payload(e, &place);
    else if (op == OP_DISPATCH_MESH) // Other threads must be done writing before it is copied.
        IR_EMIT(e->b, OP_BARRIER, IR_VOID, ir_literal(IR_BARRIER_SHARED | IR_BARRIER_SYNC));
    IrRef payload = copy_to_payload(e, &place, space);
    if (op != OP_REPORT_HIT)
        irgen_push(e, payload);
    IrRef result = ir_emit(e->b, op, irgen_type(e->gen, call->type), operands->items + first,
                           operands->count - first);
    operands->count = first;
    if (op == OP_TRACE_RAY || op == OP_CALL_SHADER)
        place_store(e, &place, ir_load(e->b, payload));
    return op == OP_REPORT_HIT ? result : IR_NONE;
}

static IrRef call_on_stream(Emitter *e, const AstExpr *call)
{
    const AstExpr *object = operand_of(call, 0);
    IrRef stream = irgen_value(e, object);
    IrRef vertex = call->list.count > 1 ? irgen_value(e, operand_of(call, 1)) : IR_NONE;
    e->b->loc = call->loc;
    irgen_write_stream(e, object->type, stream, vertex);
    return IR_NONE;
}

IrRef irgen_stage_call(Emitter *e, const AstExpr *call)
{
    switch (builtin_interface(call->list.builtin)) {
    case BUILTIN_INTERFACE_TRACE_RAY:
        return call_with_payload(e, call, OP_TRACE_RAY, IR_SPACE_RAY_PAYLOAD);
    case BUILTIN_INTERFACE_CALL_SHADER:
        return call_with_payload(e, call, OP_CALL_SHADER, IR_SPACE_CALLABLE_DATA);
    case BUILTIN_INTERFACE_REPORT_HIT:
        return call_with_payload(e, call, OP_REPORT_HIT, IR_SPACE_HIT_ATTRIBUTE);
    case BUILTIN_INTERFACE_DISPATCH_MESH:
        return call_with_payload(e, call, OP_DISPATCH_MESH, IR_SPACE_TASK_PAYLOAD);
    case BUILTIN_INTERFACE_MODE:
        irgen_spirv_mode_call(e, call, IR_SPIRV_LITERAL);
        return IR_NONE;
    case BUILTIN_INTERFACE_MODE_WITH_IDS:
        irgen_spirv_mode_call(e, call, IR_SPIRV_CONSTANT);
        return IR_NONE;
    default:
        return call_on_stream(e, call);
    }
}

// Moves a shader's arithmetic on uniforms into a function of its own, which becomes a preshader.
//
// Needs:  spare registers as the last member of $Globals.
// Leaves: loads from those in place of each largest expression of floats that depends on uniforms
//         alone. Integers and booleans stay, since reading them back from floats costs slots.
#include "back/effect/preshader.h"
#include "ir/rewrite.h"
#include "opt/opt.h"

typedef struct Facts {
    bool is_uniform;
    bool is_costly; // It does more than to move uniforms about.
    bool is_needed; // By what stays in the shader.
    bool is_hoisted;
} Facts;

typedef struct Hoister {
    IrModule *module;
    IrBuilder builder; // Of the preshader.
    IrRef globals;
    IrRef *copies;        // By instruction of the shader.
    IrRefVec results;     // The preshader's value for each component of the spare registers.
    uint32_t next_scalar; // Scalars share registers. At the start of one if there is no room.
} Hoister;

static bool only_moves(IrOp op)
{
    return op == OP_VECTOR || op == OP_EXTRACT || op == OP_CONSTRUCT || op == OP_TRANSPOSE ||
           op == OP_NEGATE || op == OP_HANDLE || op == OP_BUFFER_POINTER || op == OP_ACCESS ||
           op == OP_LOAD;
}

static bool can_precompute(const IrFunction *fn, const IrInst *inst)
{
    if (inst->op == OP_HANDLE)
        return ir_resource(fn->module, inst->type)->kind == IR_RESOURCE_CONSTANT_BUFFER;
    if (inst->op == OP_LOAD)
        return ir_space_of(ir_type_of(fn, inst->args[0])) == IR_SPACE_UNIFORM;
    // MojoShader would misread an index that is computed.
    if (inst->op == OP_ACCESS)
        return ir_is_constant(inst->args[1]) && ir_is_inst(inst->args[0]);
    bool is_arithmetic = (ir_op_info[inst->op].traits & IR_TRAIT_PER_COMPONENT) ||
                         (ir_is_numeric(inst->type) && inst->count > 0 &&
                          ir_is_numeric(ir_type_of(fn, inst->args[0])));
    return only_moves(inst->op) || (is_arithmetic && ir_op_info[inst->op].effect == IR_EFFECT_PURE);
}

static Facts *find_facts(const IrFunction *fn, Arena *arena)
{
    Facts *facts = ARENA_ARRAY(arena, Facts, ir_inst_count(fn));
    for (IrRef ref = 1; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        facts[ref] =
            (Facts){.is_uniform = can_precompute(fn, inst), .is_costly = !only_moves(inst->op)};
        for (uint32_t i = 0; i < inst->count; i++) {
            if (!ir_is_inst(inst->args[i]))
                continue;
            facts[ref].is_uniform &= facts[inst->args[i]].is_uniform;
            facts[ref].is_costly |= facts[inst->args[i]].is_costly;
        }
    }
    for (IrRef ref = ir_inst_count(fn) - 1; ref > 0; ref--) {
        const IrInst *inst = ir_inst(fn, ref);
        Facts *own = &facts[ref];
        own->is_hoisted =
            own->is_uniform && own->is_needed && own->is_costly && ir_is_float(inst->type);
        for (uint32_t i = 0; i < inst->count && !own->is_hoisted; i++) {
            if (ir_is_inst(inst->args[i]))
                facts[inst->args[i]].is_needed |= own->is_needed || !own->is_uniform;
        }
    }
    return facts;
}

static IrRef copy_instruction(Hoister *hoister, const IrInst *inst)
{
    IrRef *args = ARENA_ARRAY(hoister->module->env->arena, IrRef, inst->count);
    for (uint32_t i = 0; i < inst->count; i++)
        args[i] = ir_is_inst(inst->args[i]) ? hoister->copies[inst->args[i]] : inst->args[i];
    hoister->builder.loc = inst->loc;
    return ir_emit_flagged(&hoister->builder, inst->op, inst->type, inst->flags, args, inst->count);
}

// Returns the first of the components that a scalar or vector gets.
static uint32_t allocate(Hoister *hoister, uint32_t width)
{
    if (width == 1 && hoister->next_scalar % PRESHADER_REGISTER_SIZE != 0)
        return hoister->next_scalar++;
    uint32_t first = hoister->results.count;
    for (uint32_t i = 0; i < PRESHADER_REGISTER_SIZE; i++)
        VEC_PUSH(hoister->module->env->arena, &hoister->results,
                 ir_const_zero(hoister->module, IR_F32));
    if (width == 1)
        hoister->next_scalar = first + 1;
    return first;
}

// Makes `copy` a result of the preshader, and returns it as the shader reads it.
static IrRef pass_on(Hoister *hoister, IrBuilder *shader, IrRef copy, IrType type)
{
    IrBuilder *b = &hoister->builder;
    if (ir_is_matrix(type)) {
        IrRef rows[PRESHADER_REGISTER_SIZE];
        for (uint32_t i = 0; i < ir_rows(type); i++)
            rows[i] = pass_on(hoister, shader, ir_extract(b, copy, i), ir_row_type(type));
        return ir_construct(shader, type, rows);
    }
    uint32_t first = allocate(hoister, ir_width(type));
    for (uint32_t i = 0; i < ir_width(type); i++)
        hoister->results.items[first + i] = ir_convert(b, ir_extract(b, copy, i), IR_F32);
    IrType buffer = ir_global(hoister->module, hoister->globals)->type;
    IrRef members =
        ir_buffer_pointer(shader, IR_EMIT(shader, OP_HANDLE, buffer, hoister->globals, IR_NONE));
    uint32_t last =
        ir_part_count(hoister->module, ir_resource(hoister->module, buffer)->element) - 1;
    IrRef spare = ir_access_part(shader, members, last);
    IrRef whole = ir_load(shader, ir_access_part(shader, spare, first / PRESHADER_REGISTER_SIZE));
    return ir_convert(
        shader, ir_slice(shader, whole, first % PRESHADER_REGISTER_SIZE, ir_width(type)), type);
}

static void split(Hoister *hoister, IrFunction *fn, const Facts *facts)
{
    IrRewrite rewrite;
    IrBuilder *shader = ir_rewrite_begin(&rewrite, fn);
    for (IrInst inst; ir_rewrite_next(&rewrite, &inst);) {
        IrRef ref = ir_rewrite_position(&rewrite);
        if (facts[ref].is_uniform)
            hoister->copies[ref] = copy_instruction(hoister, ir_inst(&rewrite.old, ref));
        bool has_room =
            hoister->results.count <=
            (EFFECT_SPARE_REGISTERS - PRESHADER_REGISTER_SIZE) * PRESHADER_REGISTER_SIZE;
        if (facts[ref].is_hoisted && has_room)
            ir_rewrite_as(&rewrite, pass_on(hoister, shader, hoister->copies[ref], inst.type));
        else
            ir_rewrite_keep(&rewrite);
    }
    ir_rewrite_end(&rewrite);
    opt_dead_code(fn);
}

IrEntryPoint *effect_hoist_uniforms(IrFunction *fn, IrRef globals)
{
    IrModule *module = fn->module;
    Arena *arena = module->env->arena;
    IrEntryPoint *entry = ARENA_NEW(arena, IrEntryPoint);
    *entry = (IrEntryPoint){.name = fn->name, .loc = fn->loc, .stage = STAGE_VERTEX};
    entry->function = ir_add_function(module, fn->name, IR_VOID, fn->loc);
    Hoister hoister = {.module = module,
                       .globals = globals,
                       .copies = ARENA_ARRAY(arena, IrRef, ir_inst_count(fn))};
    ir_builder_begin(&hoister.builder, entry->function);
    split(&hoister, fn, find_facts(fn, arena));
    for (uint32_t i = 0; i < hoister.results.count; i++) {
        IrRef output = ir_add_global(
            module, &(IrGlobal){.loc = fn->loc, .type = IR_F32, .space = IR_SPACE_OUTPUT});
        VEC_PUSH(arena, &entry->outputs, output);
        ir_store(&hoister.builder, output, hoister.results.items[i]);
    }
    ir_builder_end(&hoister.builder);
    opt_dead_code(entry->function);
    return entry->outputs.count > 0 ? entry : NULL;
}

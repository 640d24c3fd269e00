// Makes static variables local to the entry point, which after inlining is their only user.
//
// It edits in place: the function is at its largest here, and nothing new can fold.
#include "opt/opt.h"

static bool is_private(const IrModule *module, IrRef ref)
{
    return ir_is_global(ref) && ir_global(module, ref)->space == IR_SPACE_PRIVATE;
}

// Only an inline instruction has pointers beyond its first operand.
static uint32_t count_possible_pointers(const IrInst *inst)
{
    return inst->op == OP_SPIRV ? inst->count : inst->count > 0;
}

// In order of first use. `variables` gets a nonzero entry for each.
static IrRefVec find_statics(const IrFunction *fn, Arena *arena, IrRef *variables)
{
    IrRefVec statics = {0};
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        for (uint32_t i = 0; i < count_possible_pointers(inst); i++) {
            IrRef pointer = inst->args[i];
            if (is_private(fn->module, pointer) && !variables[ir_ref_index(pointer)]) {
                variables[ir_ref_index(pointer)] = pointer;
                VEC_PUSH(arena, &statics, pointer);
            }
        }
    }
    return statics;
}

static void set_inst(IrFunction *fn, IrRef ref, IrInst inst)
{
    inst.loc = fn->loc;
    fn->code.insts.items[ref] = inst;
    ir_op_set_add(&fn->ops, inst.op);
}

// Returns the first instruction after the variables and their initial values.
static IrRef declare_variables(IrFunction *fn, const IrRefVec *statics, IrRef *variables)
{
    IrModule *module = fn->module;
    uint32_t count = statics->count;
    for (uint32_t i = 0; i < statics->count; i++)
        count += ir_global(module, statics->items[i])->initializer != IR_NONE;
    ir_insert_at_start(fn, count);

    IrRef next = IR_FUNCTION_REGION + 1;
    for (uint32_t i = 0; i < statics->count; i++) {
        const IrGlobal *global = ir_global(module, statics->items[i]);
        IrRef variable = next++;
        variables[ir_ref_index(statics->items[i])] = variable;
        set_inst(fn, variable,
                 (IrInst){.op = OP_VARIABLE,
                          .type = ir_pointer_type(IR_SPACE_FUNCTION, global->type),
                          .name = global->name});
        if (global->initializer) {
            const IrRef operands[] = {variable, global->initializer, ir_literal(0)};
            const IrRef *args = arena_copy(module->env->arena, operands, sizeof operands);
            set_inst(fn, next++,
                     (IrInst){.op = OP_STORE, .count = COUNT_OF(operands), .args = args});
        }
    }
    return next;
}

static void replace_statics(IrFunction *fn, const IrRefVec *statics, IrRef *variables)
{
    for (IrRef ref = declare_variables(fn, statics, variables); ref < ir_inst_count(fn); ref++) {
        IrInst *inst = &fn->code.insts.items[ref];
        for (uint32_t i = 0; i < count_possible_pointers(inst); i++) {
            if (is_private(fn->module, inst->args[i]))
                ir_editable_args(inst)[i] = variables[ir_ref_index(inst->args[i])];
        }
        if (ir_space_of(inst->type) == IR_SPACE_PRIVATE)
            inst->type = ir_pointer_type(IR_SPACE_FUNCTION, ir_pointee(inst->type));
    }
}

void opt_localize(IrFunction *fn)
{
    Arena *scratch = fn->module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    IrRef *variables = ARENA_ARRAY(scratch, IrRef, fn->module->globals.count);
    IrRefVec statics = find_statics(fn, scratch, variables);
    if (statics.count)
        replace_statics(fn, &statics, variables);
    arena_release(scratch, mark);
}

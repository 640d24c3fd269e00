// Makes static variables local to the entry point, which after inlining is their only user.
#include "ir/rewrite.h"
#include "opt/opt.h"

static bool is_private(const IrModule *module, IrRef ref)
{
    return ir_is_global(ref) && ir_global(module, ref)->space == IR_SPACE_PRIVATE;
}

// In order of first use. `variables` gets a nonzero entry for each.
static IrRefVec find_statics(const IrFunction *fn, Arena *arena, IrRef *variables)
{
    IrRefVec statics = {0};
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        IrRef pointer = inst->count ? inst->args[0] : IR_NONE;
        if (is_private(fn->module, pointer) && !variables[ir_ref_index(pointer)]) {
            variables[ir_ref_index(pointer)] = pointer;
            VEC_PUSH(arena, &statics, pointer);
        }
    }
    return statics;
}

static void replace_statics(IrFunction *fn, const IrRefVec *statics, IrRef *variables)
{
    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    for (uint32_t i = 0; i < statics->count; i++) {
        const IrGlobal *global = ir_global(fn->module, statics->items[i]);
        IrRef variable = ir_variable(b, global->type, global->name);
        if (global->initializer)
            ir_store(b, variable, global->initializer);
        variables[ir_ref_index(statics->items[i])] = variable;
    }
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        if (in.count && is_private(fn->module, in.args[0]))
            rw.reader.operands.items[0] = variables[ir_ref_index(in.args[0])];
        ir_rewrite_keep(&rw);
    }
    ir_rewrite_end(&rw);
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

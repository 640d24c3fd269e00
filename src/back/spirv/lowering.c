// What Vulkan's SPIR-V has and lacks, and the one lowering that only it needs.
#include "back/spirv/emitter.h"
#include "ir/rewrite.h"

enum {
    FIRST_VULKAN_WITH_DEMOTION = 3
};

bool spirv_demotes(const IrModule *module)
{
    const Env *env = module->env;
    if (!ir_promises(module, IR_PROMISE_HELPERS))
        return false;
    return module->meaning.asks_for_helpers ||
           env->options->vulkan.vulkan_minor >= FIRST_VULKAN_WITH_DEMOTION ||
           spirv_extension_is_listed(env, "SPV_EXT_demote_to_helper_invocation");
}

uint32_t spirv_kept_promises(const IrModule *module)
{
    return spirv_demotes(module) ? IR_PROMISE_HELPERS : 0;
}

bool spirv_ends_shader(const IrModule *module, const IrInst *inst)
{
    IrOp op = (IrOp)inst->op;
    if (op == OP_SPIRV)
        return spirv_inline_ends_block(inst);
    return op == OP_IGNORE_HIT || op == OP_ACCEPT_HIT || op == OP_DISPATCH_MESH ||
           (op == OP_DISCARD && !spirv_demotes(module));
}

void spirv_lower_terminators(const IrEntryPoint *entry, IrFunction *fn)
{
    bool may_end_early = entry->stage == STAGE_ANY_HIT || entry->stage == STAGE_AMPLIFICATION;
    if (!may_end_early && !ir_has_op(fn, OP_DISCARD) && !ir_has_op(fn, OP_SPIRV))
        return;
    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        if (in.op != OP_DISCARD) {
            ir_rewrite_keep(&rw);
            if (spirv_ends_shader(b->module, &in))
                ir_unreachable(b);
            continue;
        }
        ir_if(b, in.args[0], 0);
        IR_EMIT(b, OP_DISCARD, IR_VOID, ir_const_bool(b->module, true));
        if (!spirv_demotes(b->module))
            ir_unreachable(b);
        ir_end(b);
    }
    ir_rewrite_end(&rw);
}

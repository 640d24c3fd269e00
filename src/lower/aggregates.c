// Splits loads and stores of aggregates. The builder joins each part that is stored to the part
// that was loaded, so the aggregate values in between die.
#include "ir/rewrite.h"
#include "lower/lower.h"

typedef struct Splitter {
    IrBuilder *b;
    uint32_t spaces;
    bool splits_matrices;
} Splitter;

static bool is_split(const Splitter *s, const IrModule *module, IrType pointer)
{
    IrType type = ir_pointee(pointer);
    if (!(s->spaces >> ir_space_of(pointer) & 1))
        return false;
    return ir_is_regular_matrix(type) ? s->splits_matrices : ir_is_aggregate(module, type);
}

static IrRef load_parts(const Splitter *s, IrRef pointer)
{
    IrModule *module = s->b->module;
    IrType type = ir_value_type(s->b, pointer);
    if (!is_split(s, module, type))
        return ir_load(s->b, pointer);
    ArenaMark mark = arena_mark(module->env->scratch);
    uint32_t count = ir_part_count(module, ir_pointee(type));
    IrRef *parts = ARENA_ARRAY(module->env->scratch, IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = load_parts(s, ir_access_part(s->b, pointer, i));
    IrRef whole = ir_construct(s->b, ir_pointee(type), parts);
    arena_release(module->env->scratch, mark);
    return whole;
}

static void store_parts(const Splitter *s, IrRef pointer, IrRef value)
{
    IrType type = ir_value_type(s->b, pointer);
    if (!is_split(s, s->b->module, type)) {
        ir_store(s->b, pointer, value);
        return;
    }
    for (uint32_t i = 0; i < ir_part_count(s->b->module, ir_pointee(type)); i++) {
        IrRef part = ir_extract(s->b, value, i);
        store_parts(s, ir_access_part(s->b, pointer, i), part);
    }
}

static bool moves_aggregate(const Splitter *s, const IrFunction *fn, const IrInst *inst)
{
    return (inst->op == OP_LOAD || inst->op == OP_STORE) &&
           is_split(s, fn->module, ir_type_of(fn, inst->args[0]));
}

void lower_aggregates(IrFunction *fn, uint32_t spaces, bool splits_matrices)
{
    Splitter s = {.spaces = spaces, .splits_matrices = splits_matrices};
    fn->keeps_loads_apart = true;
    IrRef first = IR_FUNCTION_REGION;
    while (first < ir_inst_count(fn) && !moves_aggregate(&s, fn, ir_inst(fn, first)))
        first++;
    if (first == ir_inst_count(fn))
        return;

    IrRewrite rw;
    s.b = ir_rewrite_begin(&rw, fn);
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        if (!moves_aggregate(&s, fn, &in))
            ir_rewrite_keep(&rw);
        else if (in.op == OP_LOAD)
            ir_rewrite_as(&rw, load_parts(&s, in.args[0]));
        else
            store_parts(&s, in.args[0], in.args[1]);
    }
    ir_rewrite_end(&rw);
}

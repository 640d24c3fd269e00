// The changes to code that linking needs.
//
// An input may be narrower than its source, of another precision, or a part of an array or a
// matrix. Its value is then put together at the start of the function, scalar by scalar, and each
// access to it takes a part of that value. The builder folds most of this away.
#include "api/program/link.h"
#include "ir/pass.h"
#include "ir/rewrite.h"
#include "lower/lower.h"
#include "opt/opt.h"

typedef struct Adapter {
    Linker *linker;
    IrBuilder *b;
    const IrGlobal *input;
    IrRef vertex; // Of an input that is arrayed.
} Adapter;

static IrRef component_of(IrBuilder *b, IrRef vector, uint32_t component)
{
    return ir_vector(b, &(IrLane){vector, component}, 1);
}

static uint32_t count_vectors(const IrModule *module, IrType type, const IrGlobal *global)
{
    return varying_count_vectors(module, type, !global->row_major);
}

// Returns IR_NONE if no output has it.
static IrRef read_scalar(const Adapter *adapter, uint32_t vector, uint32_t component)
{
    IrBuilder *b = adapter->b;
    Linker *linker = adapter->linker;
    LinkedOutput *output = link_find_source(linker, adapter->input, vector);
    if (!output || component >= varying_shape(linker->from, output->global).width)
        return IR_NONE;
    link_require_twin(linker, output, adapter->input);
    const IrGlobal *twin = ir_global(b->module, output->twin);
    IrRef pointer = output->twin;
    if (twin->varying.is_arrayed)
        pointer = ir_access(b, pointer, adapter->vertex);
    vector += adapter->input->varying.semantic_index - twin->varying.semantic_index;
    IrType type = varying_type(b->module, twin);
    while (ir_is_compound(type)) {
        type = ir_part_type(b->module, type, 0);
        uint32_t per_element = count_vectors(b->module, type, twin);
        pointer = ir_access_part(b, pointer, vector / per_element);
        vector %= per_element;
    }
    IrRef value = ir_load(b, pointer);
    if (!ir_is_matrix(type))
        return component_of(b, value, component);
    return twin->row_major ? component_of(b, ir_extract(b, value, vector), component)
                           : component_of(b, ir_extract(b, value, component), vector);
}

// A row of a column-major matrix has one component of each vector.
static IrRef read_row(const Adapter *adapter, IrRef own, uint32_t first, uint32_t row,
                      bool is_across)
{
    IrBuilder *b = adapter->b;
    IrType type = ir_value_type(b, own);
    IrRef scalars[IR_MAX_WIDTH];
    for (uint32_t i = 0; i < ir_width(type); i++) {
        IrRef scalar =
            is_across ? read_scalar(adapter, first + i, row) : read_scalar(adapter, first + row, i);
        scalars[i] = scalar ? ir_convert(b, scalar, ir_scalar_of(type)) : component_of(b, own, i);
    }
    return ir_concatenate(b, scalars, ir_width(type));
}

// `own` points into the input itself, at its vector `first`.
static IrRef read_value(const Adapter *adapter, IrRef own, uint32_t first)
{
    IrBuilder *b = adapter->b;
    IrType type = ir_pointee(ir_value_type(b, own));
    if (ir_is_scalar_or_vector(type))
        return read_row(adapter, ir_load(b, own), first, 0, false);
    uint32_t count = ir_part_count(b->module, type);
    IrRef *parts = ARENA_ARRAY(b->module->env->arena, IrRef, count);
    uint32_t step = count_vectors(b->module, ir_part_type(b->module, type, 0), adapter->input);
    for (uint32_t i = 0; i < count; i++) {
        parts[i] = ir_is_matrix(type)
                       ? read_row(adapter, ir_extract(b, ir_load(b, own), i), first, i,
                                  !adapter->input->row_major)
                       : read_value(adapter, ir_access_part(b, own, i), first + i * step);
    }
    return ir_construct(b, type, parts);
}

static IrRef read_vertex(Linker *linker, IrBuilder *b, IrRef input, IrRef vertex)
{
    Adapter adapter = {linker, b, ir_global(b->module, input), vertex};
    return read_value(&adapter, ir_access(b, input, vertex), 0);
}

static IrRef read_input(Linker *linker, IrBuilder *b, IrRef ref)
{
    const IrGlobal *input = ir_global(b->module, ref);
    if (!input->varying.is_arrayed)
        return read_value(&(Adapter){linker, b, input, IR_NONE}, ref, 0);
    uint32_t count = ir_part_count(b->module, input->type);
    IrRef *vertices = ARENA_ARRAY(linker->env->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        vertices[i] = read_vertex(linker, b, ref, ir_const_u32(b->module, i));
    return ir_construct(b, input->type, vertices);
}

static IrRef evaluate(IrBuilder *b, const IrInst *in, IrRef value)
{
    IrLane lanes[IR_MAX_WIDTH];
    for (uint32_t i = 0; i < ir_width(in->type); i++) {
        lanes[i] = ir_trace_lane(b->fn, value, i);
        const IrInst *load = ir_inst(b->fn, lanes[i].source);
        if (load->op != OP_LOAD)
            diag_fatal(b->module->env, in->loc, DIAG_LINK,
                       "an input that is evaluated must have the type of its source");
        lanes[i].source =
            IR_EMIT(b, OP_EVALUATE, load->type, load->args[0], in->args[1], in->args[2]);
    }
    return ir_vector(b, lanes, ir_width(in->type));
}

static void replace_inputs(Linker *linker, IrFunction *fn)
{
    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    Map values = {0};
    for (uint32_t i = 0; i < linker->adapted.count; i++) {
        IrRef input = linker->adapted.items[i];
        b->loc = ir_global(fn->module, input)->loc;
        map_put(linker->env->arena, &values, input, read_input(linker, b, input));
    }
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        const IrInst *old = ir_inst(&rw.old, ir_rewrite_position(&rw));
        bool takes_pointer = in.op == OP_ACCESS || in.op == OP_LOAD || in.op == OP_EVALUATE;
        IrRef whole = takes_pointer ? map_get(&values, ir_pointer_root(&rw.old, old->args[0])) : 0;
        if (!whole) {
            ir_rewrite_keep(&rw);
            continue;
        }
        IrRef value = ir_is_global(in.args[0]) ? whole : in.args[0];
        // Only that vertex is read, so that the others need no copy.
        if (in.op == OP_ACCESS && ir_is_global(in.args[0]) &&
            ir_global(fn->module, in.args[0])->varying.is_arrayed)
            value = read_vertex(linker, b, in.args[0], in.args[1]);
        else if (in.op == OP_ACCESS)
            value = ir_extract_at(b, value, in.args[1]);
        ir_rewrite_as(&rw, in.op == OP_EVALUATE ? evaluate(b, &in, value) : value);
    }
    ir_rewrite_end(&rw);
}

void link_adapt_inputs(Linker *linker, IrFunction *fn)
{
    fn->indexes_only_memory = false;
    IR_PASS(fn, PASS_LINK, replace_inputs(linker, fn));
    IR_PASS(fn, PASS_DEAD_CODE, opt_dead_code(fn));
    IR_PASS(fn, PASS_LOWER_INDEXING, lower_indexing(fn));
    IR_PASS(fn, PASS_DEAD_CODE, opt_dead_code(fn));
}

static void remove_stores(IrFunction *fn, const bool *is_dropped)
{
    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        IrRef root = in.op == OP_STORE ? ir_pointer_root(b->fn, in.args[0]) : IR_NONE;
        if (!ir_is_global(root) || ir_global(fn->module, root)->space != IR_SPACE_OUTPUT ||
            !is_dropped[ir_ref_index(root)])
            ir_rewrite_keep(&rw);
    }
    ir_rewrite_end(&rw);
}

void link_drop_outputs(IrFunction *fn, const bool *is_dropped)
{
    IR_PASS(fn, PASS_LINK, remove_stores(fn, is_dropped));
    IR_PASS(fn, PASS_DEAD_CODE, opt_dead_code(fn));
}

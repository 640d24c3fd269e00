// Fits each load from a read-only buffer to what the code uses of it. A matrix is loaded once where
// the code loads most of its rows, as it does for a cast to a smaller matrix and for arithmetic.
// A vector of which one component is used is not loaded whole.
//
// Needs:  no dead code. It must run last, since the next copy would split the matrices again.
// Leaves: NOPs.
//
// It edits in place: a pointer and its load become a load and an extract, or the reverse.
#include "ir/constant.h"
#include "lower/lower.h"

enum {
    LEAST_ROWS = 3, // Two rows take as many instructions by themselves.
    MOST_INSTRUCTIONS_PER_ROW = 5
};

typedef struct Fitter {
    IrFunction *fn;
    Arena *arena;
    uint32_t *uses;    // Counted when first needed.
    Map wholes;        // From a pointer to the latest load of its matrix.
    IrRef last_marker; // What stands before it may be out of sight.
    IrRef last_loop;
} Fitter;

static bool loads_from_buffer(const IrFunction *fn, const IrInst *inst)
{
    IrSpace space =
        inst->op == OP_LOAD ? ir_space_of(ir_type_of(fn, inst->args[0])) : IR_SPACE_NONE;
    return space == IR_SPACE_UNIFORM || space == IR_SPACE_READ_ONLY_STORAGE;
}

// The pointer to the matrix, if the instruction loads a known row of one.
static IrRef matrix_of_row(const IrFunction *fn, const IrInst *inst)
{
    if (!loads_from_buffer(fn, inst))
        return IR_NONE;
    const IrInst *access = ir_inst(fn, inst->args[0]);
    bool is_row = access->op == OP_ACCESS && ir_is_constant(access->args[1]) &&
                  ir_is_regular_matrix(ir_pointee(ir_type_of(fn, access->args[0]))) &&
                  !ir_has_stray_index(fn, access);
    return is_row ? access->args[0] : IR_NONE;
}

// Counts in the straight code from `first` on.
static uint32_t count_rows(const IrFunction *fn, IrRef first, IrRef matrix)
{
    uint32_t count = 0;
    for (IrRef ref = first; ref < first + LEAST_ROWS * MOST_INSTRUCTIONS_PER_ROW &&
                            ir_op_info[ir_inst(fn, ref)->op].effect != IR_EFFECT_CONTROL;
         ref++)
        count += matrix_of_row(fn, ir_inst(fn, ref)) == matrix;
    return count;
}

static bool has_one_use(Fitter *f, IrRef value)
{
    if (!f->uses)
        f->uses = ir_count_uses(f->fn, f->arena);
    return f->uses[value] == 1;
}

static void make_part(IrFunction *fn, IrInst *inst, IrOp op, IrRef whole, IrRef index)
{
    const IrRef operands[] = {whole, index};
    inst->op = op;
    inst->count = COUNT_OF(operands);
    inst->args = arena_copy(fn->module->env->arena, operands, sizeof operands);
    ir_op_set_add(&fn->ops, op);
}

static void join_row(Fitter *f, IrRef ref, IrRef matrix)
{
    IrFunction *fn = f->fn;
    IrInst *load = &fn->code.insts.items[ref];
    IrRef pointer = load->args[0];
    IrInst *access = &fn->code.insts.items[pointer];
    IrRef row = ir_literal(ir_const_as_index(fn->module, access->args[1]));
    IrRef whole = map_get(&f->wholes, matrix);
    if (whole > f->last_marker) {
        if (has_one_use(f, pointer))
            *access = (IrInst){.op = OP_NOP};
    } else if (pointer == ref - 1 && count_rows(fn, ref, matrix) >= LEAST_ROWS &&
               has_one_use(f, pointer)) {
        access->op = OP_LOAD;
        access->count = 1;
        access->type = ir_pointee(ir_type_of(fn, matrix));
        whole = pointer;
        map_put(f->arena, &f->wholes, matrix, whole);
    } else {
        return;
    }
    make_part(fn, load, OP_EXTRACT, whole, row);
}

// The load moves to the extract, so that must not stand in a further loop.
static void narrow_vector(Fitter *f, IrInst *extract)
{
    IrFunction *fn = f->fn;
    IrRef vector = extract->args[0];
    if (!ir_is_vector(ir_inst(fn, vector)->type) || !loads_from_buffer(fn, ir_inst(fn, vector)) ||
        vector < f->last_loop || !has_one_use(f, vector))
        return;
    IrInst *load = &fn->code.insts.items[vector];
    IrRef pointer = load->args[0];
    make_part(fn, load, OP_ACCESS, pointer,
              ir_const_u32(fn->module, ir_ref_index(extract->args[1])));
    load->type = ir_pointer_type(ir_space_of(ir_type_of(fn, pointer)), extract->type);
    extract->op = OP_LOAD;
    extract->count = 1;
}

void lower_loads(IrFunction *fn)
{
    if (!ir_has_op(fn, OP_BUFFER_POINTER))
        return;
    // Below model 4, the rows that no code reads have no registers.
    bool has_all_rows = fn->module->profile.model >= MODEL(4, 0);
    Fitter f = {.fn = fn, .arena = fn->module->env->scratch};
    ArenaMark mark = arena_mark(f.arena);
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op == OP_ELSE || inst->op == OP_CASE || inst->op == OP_END)
            f.last_marker = ref;
        else if (inst->op == OP_LOOP)
            f.last_loop = ref;
        else if (inst->op == OP_EXTRACT)
            narrow_vector(&f, &fn->code.insts.items[ref]);
        else if (ir_is_matrix(inst->type) && loads_from_buffer(fn, inst))
            map_put(f.arena, &f.wholes, inst->args[0], ref);
        else if (has_all_rows && matrix_of_row(fn, inst))
            join_row(&f, ref, matrix_of_row(fn, inst));
    }
    arena_release(f.arena, mark);
}

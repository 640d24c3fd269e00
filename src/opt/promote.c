// Turns variables into values. This is the only place where SSA form is built.
//
// One walk keeps each place's current value. What a region writes becomes its results, and a loop's
// parameters; the builder and dead code removal drop those that turn out not to differ.
#include "ir/rewrite.h"
#include "opt/opt.h"
#include "opt/variables.h"

typedef struct Promotion {
    IrRewrite rw;
    IrBuilder *b;
    Arena *arena;
    Variables variables;
    IrRefVec operands;
    IrRefVec saved;    // The values that each open branch found, for its later arms.
    U32Vec saved_from; // Where each open branch's values start.
} Promotion;

static Address address_of(const Promotion *p, IrRef old_pointer)
{
    return ir_is_inst(old_pointer) ? p->variables.addresses[old_pointer] : (Address){0};
}

static bool is_promoted(Address address)
{
    return address.place && address.place->kind != PLACE_MEMORY;
}

static void declare(Promotion *p, VariablePart *place)
{
    if (place->kind == PLACE_VALUE) {
        place->current = IR_NONE;
    } else if (place->kind == PLACE_MEMORY) {
        place->current = ir_variable(p->b, place->type, place->name);
    } else {
        for (uint32_t i = 0; i < ir_part_count(p->b->module, place->type); i++)
            declare(p, &place->parts[i]);
    }
}

// Most variables are written before they are read, so what they hold until then is made late.
static IrRef value_of(Promotion *p, const VariablePart *place)
{
    if (place->current)
        return place->current;
    const VariablePart *variable = address_of(p, place->variable).place;
    return ir_unwritten(p->b, place->type, variable->name, false);
}

static IrRef read_place(Promotion *p, const VariablePart *place)
{
    if (place->kind != PLACE_SPLIT)
        return place->kind == PLACE_VALUE ? value_of(p, place) : ir_load(p->b, place->current);
    ArenaMark mark = arena_mark(p->arena);
    uint32_t count = ir_part_count(p->b->module, place->type);
    IrRef *parts = ARENA_ARRAY(p->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = read_place(p, &place->parts[i]);
    IrRef value = ir_construct(p->b, place->type, parts);
    arena_release(p->arena, mark);
    return value;
}

static void write_place(Promotion *p, VariablePart *place, IrRef value)
{
    if (place->kind == PLACE_VALUE) {
        place->current = value;
        ir_name(p->b, value, place->name);
    } else if (place->kind == PLACE_MEMORY) {
        ir_store(p->b, place->current, value);
    } else {
        for (uint32_t i = 0; i < ir_part_count(p->b->module, place->type); i++)
            write_place(p, &place->parts[i], ir_extract(p->b, value, i));
    }
}

static IrRef last_index(const Promotion *p, IrRef old_pointer)
{
    return ir_reader_map(&p->rw.reader, ir_inst(&p->rw.old, old_pointer)->args[1]);
}

static IrRef read_through(Promotion *p, IrRef old_pointer)
{
    Address address = address_of(p, old_pointer);
    if (!address.is_inside)
        return read_place(p, address.place);
    IrRef whole = read_through(p, ir_inst(&p->rw.old, old_pointer)->args[0]);
    return ir_extract_at(p->b, whole, last_index(p, old_pointer));
}

// Warns only of what no path has written, and once however often the code is inlined or unrolled.
static IrRef checked_read(Promotion *p, IrRef old_pointer)
{
    IrModule *module = p->b->module;
    Env *env = module->env;
    IrRef value = read_through(p, old_pointer);
    Atom name = address_of(p, old_pointer).place->name;
    if (env->options->warns_of_uninitialized && name &&
        ir_inst(p->b->fn, value)->op == OP_UNWRITTEN &&
        !map_get(&module->uninitialized_reads, source_unnumbered(env, p->b->loc))) {
        map_put(env->arena, &module->uninitialized_reads, source_unnumbered(env, p->b->loc), true);
        diag_warning(env, p->b->loc, DIAG_UNINITIALIZED, "'%s' is read, but was never written",
                     atom_text(env, name));
    }
    return value;
}

// A store goes inside a value only to a vector's component.
static void write_through(Promotion *p, IrRef old_pointer, IrRef value, uint32_t mask)
{
    Address address = address_of(p, old_pointer);
    VariablePart *place = address.place;
    if (address.is_inside) {
        IrRef index = last_index(p, old_pointer);
        value = IR_EMIT(p->b, OP_INSERT_AT, place->type, value_of(p, place), index, value);
    } else if (mask) {
        value = ir_merge_components(p->b, value_of(p, place), value, mask);
    }
    write_place(p, place, value);
}

// Returns false if the instruction has nothing to do with a promoted place.
static bool promote_access(Promotion *p, const IrInst *in)
{
    IrRef position = ir_rewrite_position(&p->rw);
    if (in->op == OP_VARIABLE || in->op == OP_ACCESS) {
        Address address = address_of(p, position);
        if (in->op == OP_VARIABLE)
            declare(p, address.place);
        if (!address.place || (address.is_inside && !is_promoted(address)))
            return false;
        if (!is_promoted(address))
            ir_rewrite_as(&p->rw, address.place->current);
        return true;
    }
    IrRef old_pointer = ir_inst(&p->rw.old, position)->args[0];
    if (!is_promoted(address_of(p, old_pointer)))
        return false;
    if (in->op == OP_LOAD)
        ir_rewrite_as(&p->rw, checked_read(p, old_pointer));
    else
        write_through(p, old_pointer, in->args[1], ir_ref_index(in->args[2]));
    return true;
}

// Structure

static void push_current_values(Promotion *p, IrRefVec *values, const PlaceList *writes)
{
    for (; writes; writes = writes->next)
        VEC_PUSH(p->arena, values, writes->place->current);
}

static void keep_with_values(Promotion *p, const IrInst *in, const PlaceList *writes)
{
    if (writes) {
        p->operands.count = 0;
        for (uint32_t i = 0; i < in->count; i++)
            VEC_PUSH(p->arena, &p->operands, in->args[i]);
        push_current_values(p, &p->operands, writes);
        ir_check_operand_count(p->b->module, in->loc, p->operands.count);
        p->rw.reader.current.args = p->operands.items;
        p->rw.reader.current.count = p->operands.count;
    }
    ir_rewrite_keep(&p->rw);
}

static void enter_loop(Promotion *p, const IrInst *in, const PlaceList *writes)
{
    keep_with_values(p, in, writes);
    IrRegion loop = ir_ref_index(ir_reader_map(&p->rw.reader, ir_rewrite_position(&p->rw)));
    for (uint32_t index = in->count; writes; writes = writes->next)
        write_place(p, writes->place, ir_loop_parameter(p->b, loop, index++));
}

static void leave_region(Promotion *p, IrRef opener)
{
    IrOp op = ir_inst(&p->rw.old, opener)->op;
    if (op == OP_IF || op == OP_SWITCH)
        p->saved.count = VEC_POP(&p->saved_from);
    ir_rewrite_keep(&p->rw);
    uint32_t index = ir_count_following(&p->rw.old, ir_rewrite_position(&p->rw), OP_RESULT);
    for (const PlaceList *write = p->variables.writes[opener]; write; write = write->next)
        write_place(p, write->place, ir_result(p->b, index++, write->place->type));
}

static void promote_structure(Promotion *p, const IrInst *in)
{
    IrRef position = ir_rewrite_position(&p->rw);
    const IrInst *old = ir_inst(&p->rw.old, position);
    PlaceList **writes = p->variables.writes;
    // Every arm must see the same value for what it leaves unwritten.
    for (const PlaceList *write = writes[position]; write; write = write->next)
        write->place->current = value_of(p, write->place);
    switch (in->op) {
    case OP_LOOP:
        enter_loop(p, in, writes[position]);
        return;
    case OP_EXIT:
    case OP_REPEAT:
        keep_with_values(p, in, writes[old->args[0]]);
        return;
    case OP_END:
        leave_region(p, old->args[0]);
        return;
    case OP_IF:
    case OP_SWITCH:
        VEC_PUSH(p->arena, &p->saved_from, p->saved.count);
        push_current_values(p, &p->saved, writes[position]);
        break;
    case OP_ELSE:
    case OP_CASE: {
        uint32_t next = VEC_LAST(&p->saved_from);
        for (const PlaceList *write = writes[old->args[0]]; write; write = write->next)
            write->place->current = p->saved.items[next++];
        break;
    }
    default:
        break;
    }
    ir_rewrite_keep(&p->rw);
}

static bool touches_memory(IrOp op)
{
    return op == OP_VARIABLE || op == OP_ACCESS || op == OP_LOAD || op == OP_STORE;
}

bool opt_promote(IrFunction *fn)
{
    if (!ir_has_op(fn, OP_VARIABLE))
        return false;
    Promotion p = {.arena = fn->module->env->scratch};
    ArenaMark mark = arena_mark(p.arena);
    bool promotes_any = opt_analyse_variables(fn, p.arena, &p.variables);
    if (promotes_any) {
        p.b = ir_rewrite_begin(&p.rw, fn);
        for (IrInst in; ir_rewrite_next(&p.rw, &in);) {
            if (ir_op_info[in.op].effect == IR_EFFECT_CONTROL)
                promote_structure(&p, &in);
            else if (!touches_memory(in.op) || !promote_access(&p, &in))
                ir_rewrite_keep(&p.rw);
        }
        ir_rewrite_end(&p.rw);
    }
    arena_release(p.arena, mark);
    return promotes_any;
}

// Gives the resources that are used Metal's slots, without gaps, in the order of their registers.
#include "layout/metal.h"

#include "layout/assign.h"

static const struct {
    char name[8];
    uint8_t size;
    uint8_t longest_array; // That takes a slot for each element.
} tables[METAL_TABLE_COUNT] = {{"buffer", 31, 0}, {"texture", 128, 32}, {"sampler", 16, 16}};

const char *metal_table_name(MetalTable table)
{
    return tables[table].name;
}

MetalTable metal_table_of(const IrResourceType *resource)
{
    if (resource->kind == IR_RESOURCE_SAMPLER)
        return METAL_SAMPLERS;
    return resource->kind == IR_RESOURCE_TEXTURE ? METAL_TEXTURES : METAL_BUFFERS;
}

bool metal_is_argument_buffer(const ProgramLayout *program, IrRef global)
{
    const IrModule *module = program->module;
    uint32_t count = layout_binding(program, global)->count;
    MetalTable table = metal_table_of(layout_resource_at(module, global));
    return ir_type_kind(module, ir_global(module, global)->type) == IR_TYPE_ARRAY &&
           (count == 0 || count > tables[table].longest_array);
}

static uint32_t take_slots(Env *env, uint32_t *next, MetalTable table, uint32_t count,
                           SourceLoc loc)
{
    if (next[table] + count > tables[table].size)
        diag_fatal(env, loc, DIAG_UNSUPPORTED, "Metal has no more than %u %s slots",
                   tables[table].size, tables[table].name);
    next[table] += count;
    return next[table] - count;
}

static MetalTable table_with_slot(const ProgramLayout *program, IrRef global)
{
    return metal_is_argument_buffer(program, global)
               ? METAL_BUFFERS
               : metal_table_of(layout_resource_at(program->module, global));
}

uint32_t metal_sizes_slot(const ProgramLayout *program, SourceLoc loc)
{
    if (program->module->env->options->bindings > BINDINGS_DENSE)
        diag_fatal(program->module->env, loc, DIAG_UNSUPPORTED,
                   "on Metal, neither SDL nor sokol tells a shader the size of a buffer");
    uint32_t next[METAL_TABLE_COUNT] = {0};
    for (uint32_t i = 0; i < program->global_count; i++) {
        const Binding *binding = &program->bindings[i];
        if (!binding->is_bound || table_with_slot(program, ir_global_ref(i)) != METAL_BUFFERS)
            continue;
        Slot last =
            binding->counter_slot.number != LAYOUT_UNBOUND ? binding->counter_slot : binding->slot;
        next[METAL_BUFFERS] = max_u32(next[METAL_BUFFERS], last.number + 1);
    }
    return take_slots(program->module->env, next, METAL_BUFFERS, 1, loc);
}

// By space and register. What has no register, as push constants, comes last.
static SortItems used_resources(const ProgramLayout *program)
{
    SortItems order = {0};
    for (uint32_t i = 0; i < program->global_count; i++) {
        const Binding *binding = &program->bindings[i];
        if (!binding->is_used || !layout_resource_at(program->module, ir_global_ref(i)))
            continue;
        uint64_t key = (uint64_t)binding->slot.space << 32 | binding->register_number;
        VEC_PUSH(program->module->env->arena, &order,
                 (SortItem){binding->is_bound ? key : UINT64_MAX, i});
    }
    sort_items(&order);
    return order;
}

static void number_resources(ProgramLayout *program)
{
    const IrModule *module = program->module;
    SortItems order = used_resources(program);
    uint32_t next[METAL_TABLE_COUNT] = {0};
    for (uint32_t i = 0; i < program->global_count; i++) {
        program->bindings[i].is_bound = false;
        program->bindings[i].counter_slot.number = LAYOUT_UNBOUND;
    }
    for (const char *register_class = "btus"; *register_class; register_class++) {
        for (uint32_t i = 0; i < order.count; i++) {
            IrRef global = ir_global_ref(order.items[i].index);
            Binding *binding = &program->bindings[order.items[i].index];
            if (binding->register_class != *register_class)
                continue;
            uint32_t count = metal_is_argument_buffer(program, global) ? 1 : binding->count;
            binding->is_bound = true;
            binding->slot.number = take_slots(module->env, next, table_with_slot(program, global),
                                              count, ir_global(module, global)->loc);
        }
    }
    for (uint32_t i = 0; i < order.count; i++) {
        IrRef global = ir_global_ref(order.items[i].index);
        Binding *binding = &program->bindings[order.items[i].index];
        if (binding->has_counter && !metal_is_argument_buffer(program, global))
            binding->counter_slot.number =
                take_slots(module->env, next, METAL_BUFFERS, 1, ir_global(module, global)->loc);
    }
}

static void check_planned_slot(const ProgramLayout *program, IrRef global, MetalTable table,
                               uint32_t first, uint32_t count)
{
    const IrGlobal *resource = ir_global(program->module, global);
    if ((uint64_t)first + count > tables[table].size)
        diag_error(program->module->env, resource->loc, DIAG_BINDING,
                   "'%s' does not fit at slot %u: Metal has %u %s slots",
                   atom_text(program->module->env, resource->name), first, tables[table].size,
                   tables[table].name);
}

static void check_planned_slots(ProgramLayout *program)
{
    for (uint32_t i = 0; i < program->global_count; i++) {
        Binding *binding = &program->bindings[i];
        IrRef global = ir_global_ref(i);
        if (!binding->is_bound)
            continue;
        bool is_indirect = metal_is_argument_buffer(program, global);
        check_planned_slot(program, global, table_with_slot(program, global), binding->slot.number,
                           is_indirect ? 1 : binding->count);
        if (is_indirect)
            binding->counter_slot.number = LAYOUT_UNBOUND;
        else if (binding->has_counter)
            check_planned_slot(program, global, METAL_BUFFERS, binding->counter_slot.number, 1);
    }
}

void layout_metal(ProgramLayout *program, const ProgramLayout *whole)
{
    if (program->module->env->options->bindings) {
        check_planned_slots(program);
        return;
    }
    if (!whole) {
        number_resources(program);
        return;
    }
    // One reflection describes all the stages.
    for (uint32_t i = 0; i < program->global_count; i++) {
        program->bindings[i].is_bound = whole->bindings[i].is_bound;
        program->bindings[i].slot = whole->bindings[i].slot;
        program->bindings[i].counter_slot = whole->bindings[i].counter_slot;
    }
}

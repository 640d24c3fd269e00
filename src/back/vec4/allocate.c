// Gives each virtual register components of a register of the machine, by linear scan.
//
// Swizzles and write masks make all components alike, so scalars and short vectors fill the gaps
// that others leave.
#include "back/vec4/passes.h"

typedef struct MachineRegister {
    uint32_t free_from[4]; // A time, by component.
    uint8_t precision;
} MachineRegister;

typedef struct RegisterFile {
    Vec4Code *code;
    Vec4Lifetime *lifetimes;
    VEC(MachineRegister) registers;
    uint32_t *assigned; // By virtual register: the machine's number plus one.
} RegisterFile;

// Returns false if the lanes do not fit.
static bool find_components(const RegisterFile *file, const Vec4Register *group,
                            const MachineRegister *machine, uint8_t *components)
{
    if (machine->precision != group->precision)
        return false;
    uint32_t taken = 0;
    for (uint8_t i = 0; i < 4; i++) {
        const Vec4Ranges *ranges = &file->lifetimes[group->lanes[i]].ranges;
        if (ranges->count == 0)
            continue;
        uint8_t component = group->is_pinned ? i : 0;
        while (taken >> component & 1 || machine->free_from[component] > ranges->items[0].start) {
            if (group->is_pinned || ++component == 4)
                return false;
        }
        components[i] = component;
        taken |= 1u << component;
    }
    return true;
}

static void allocate_register(RegisterFile *file, uint32_t group_number)
{
    Vec4Code *code = file->code;
    const Vec4Register *group = &code->registers.items[group_number];
    uint8_t components[4] = {0};
    uint32_t number = 0;
    for (;; number++) {
        if (number == file->registers.count)
            VEC_PUSH(code->arena, &file->registers,
                     (MachineRegister){.precision = group->precision});
        if (find_components(file, group, &file->registers.items[number], components))
            break;
    }
    file->assigned[group_number] = number + 1;
    for (uint32_t i = 0; i < 4; i++) {
        const Vec4Ranges *ranges = &file->lifetimes[group->lanes[i]].ranges;
        if (ranges->count == 0)
            continue;
        file->registers.items[number].free_from[components[i]] = VEC_LAST(ranges).end;
        vec4_lane(code, group->lanes[i])->component = components[i];
    }
}

static void allocate_for(RegisterFile *file, Vec4Lane lane)
{
    if (!vec4_is_temp(file->code, lane))
        return;
    uint32_t number = vec4_lane(file->code, vec4_representative(file->lifetimes, lane))->home;
    if (!file->assigned[number])
        allocate_register(file, number);
}

static void rename_lanes(const RegisterFile *file)
{
    Vec4Code *code = file->code;
    for (Vec4Lane lane = 0; lane < code->lanes.count; lane++) {
        const Vec4Lifetime *lifetime = &file->lifetimes[lane];
        if (lifetime->ranges.count > 0 && !lifetime->joined_to)
            vec4_lane(code, lane)->home = file->assigned[vec4_lane(code, lane)->home] - 1;
    }
    for (Vec4Lane lane = 0; lane < code->lanes.count; lane++) {
        const Vec4LaneInfo *representative =
            vec4_lane(code, vec4_representative(file->lifetimes, lane));
        vec4_lane(code, lane)->home = representative->home;
        vec4_lane(code, lane)->component = representative->component;
    }
}

void vec4_allocate(Vec4Code *code, Vec4Lifetime *lifetimes)
{
    RegisterFile file = {.code = code,
                         .lifetimes = lifetimes,
                         .assigned = ARENA_ARRAY(code->arena, uint32_t, code->registers.count)};
    for (const Vec4Inst *inst = code->first; inst; inst = inst->next) {
        if (inst->kind == VEC4_COPY)
            continue;
        allocate_for(&file, vec4_first_result(inst));
        allocate_for(&file, inst->second_result);
    }
    rename_lanes(&file);
    code->temp_count = file.registers.count;
}

// Interprets a lane program: its jumps and its accesses to memory.
#include <stdatomic.h>

#include "runtime/runtime.h"

typedef CpuFrame StructFRAME;
typedef refract_cpu_binding StructBINDING;
typedef refract_cpu_descriptor StructDESCRIPTOR;

static const LaneInst *code_of(const refract_cpu_thread *thread)
{
    return module_section(thread->shader->header, CPU_SECTION_CODE);
}

void interpreter_prepare(refract_cpu_thread *thread)
{
    const LaneInst *code = code_of(thread);
    LaneRef ref = 1;
    for (; code[ref].op == LANE_CONSTANT; ref++) {
        FOR_LANES (i) {
            if (code[ref].type >= LANE_I64)
                thread->registers[ref].u64[i] =
                    (uint64_t)code[ref].high << 32 | code[ref].immediate;
            else
                thread->registers[ref].u32[i] = code[ref].immediate;
        }
    }
    thread->first_to_run = ref;
}

// The sum may lie outside any object, as long as nothing is accessed there.
static char *add_bytes(const char *pointer, intptr_t bytes)
{
    return (char *)((uintptr_t)pointer + (uintptr_t)bytes); // NOLINT(performance-no-int-to-ptr)
}

static void find_field(const LaneInst *inst, const Register *registers, Register *result)
{
    static const struct {
        uint32_t offset, stride;
    } fields[] = {
#define FIELD(id, owner, name, position, type)                                                     \
    {offsetof(Struct##owner, name), sizeof(Struct##owner)},
#include "back/cpu/fields.def"
#undef FIELD
    };
    const Register *pointer = &registers[inst->args[0]], *index = &registers[inst->args[1]];
    FOR_LANES (i) {
        intptr_t element = (intptr_t)index->u32[i] * fields[inst->immediate].stride;
        result->pointer[i] =
            add_bytes(pointer->pointer[i], element + fields[inst->immediate].offset);
    }
}

static char *lane_address(const LaneInst *inst, const Register *registers, uint32_t lane)
{
    intptr_t offset = registers[inst->args[1]].i32[lane];
    if (inst->op == LANE_LOAD_RUN || inst->op == LANE_STORE_RUN)
        offset += (intptr_t)lane * inst->count * inst->size;
    return add_bytes(registers[inst->args[0]].pointer[lane], offset);
}

static void load_lane(const char *address, uint32_t size, Register *result, uint32_t lane)
{
    uint16_t narrow;
    switch (size) {
    case 0:
        memcpy((void *)&result->pointer[lane], address, sizeof(char *));
        break;
    case 1:
        result->u32[lane] = (uint8_t)*address;
        break;
    case 2:
        memcpy(&narrow, address, sizeof narrow);
        result->u32[lane] = narrow;
        break;
    case 4:
        memcpy(&result->u32[lane], address, sizeof(uint32_t));
        break;
    default:
        memcpy(&result->u64[lane], address, sizeof(uint64_t));
    }
}

static void load_component(const LaneInst *load, uint32_t component, const Register *registers,
                           Register *result)
{
    size_t offset = (size_t)component * load->size;
    if (load->op == LANE_LOAD_RUN)
        *result = (Register){0};
    FOR_LANES (i) {
        if (load->op == LANE_LOAD || registers[load->args[2]].u32[i])
            load_lane(lane_address(load, registers, i) + offset, load->size, result, i);
    }
}

static void store(const LaneInst *inst, const Register *registers)
{
    FOR_LANES (i) {
        char *address = lane_address(inst, registers, i);
        for (uint32_t k = 0; registers[inst->args[2]].u32[i] && k < inst->count; k++) {
            const Register *value = &registers[inst->args[LANE_FIRST_VALUE + k]];
            uint16_t narrow = (uint16_t)value->u32[i];
            if (inst->size == sizeof(uint32_t))
                memcpy(address, &value->u32[i], sizeof(uint32_t));
            else if (inst->size == sizeof(uint64_t))
                memcpy(address, &value->u64[i], sizeof(uint64_t));
            else if (inst->size == sizeof narrow)
                memcpy(address, &narrow, sizeof narrow);
            else
                *address = (char)narrow;
            address += inst->size;
        }
    }
}

// 32-bit operands come shifted to the top, so that signs and carries need no cases.
static uint64_t combine(CpuAtomic kind, uint64_t old, uint64_t value, uint64_t comparand)
{
    switch (kind) {
    case CPU_ATOMIC_ADD:
        return old + value;
    case CPU_ATOMIC_MIN:
        return old < value ? old : value;
    case CPU_ATOMIC_MAX:
        return old > value ? old : value;
    case CPU_ATOMIC_SIGNED_MIN:
        return (int64_t)old < (int64_t)value ? old : value;
    case CPU_ATOMIC_SIGNED_MAX:
        return (int64_t)old > (int64_t)value ? old : value;
    case CPU_ATOMIC_AND:
        return old & value;
    case CPU_ATOMIC_OR:
        return old | value;
    case CPU_ATOMIC_XOR:
        return old ^ value;
    case CPU_ATOMIC_EXCHANGE:
        return value;
    default:
        return old == comparand ? value : old;
    }
}

static void run_atomic(const LaneInst *inst, const Register *registers, Register *result)
{
    const Register *value = &registers[inst->args[LANE_FIRST_VALUE]];
    const Register *comparand = &registers[inst->args[LANE_FIRST_VALUE + 1]];
    FOR_LANES (i) {
        if (!registers[inst->args[2]].u32[i])
            continue;
        if (inst->type == LANE_I64) {
            _Atomic uint64_t *cell = (_Atomic uint64_t *)lane_address(inst, registers, i);
            uint64_t old = atomic_load(cell);
            while (!atomic_compare_exchange_weak(
                cell, &old, combine(inst->immediate, old, value->u64[i], comparand->u64[i]))) {
            }
            result->u64[i] = old;
            continue;
        }
        _Atomic uint32_t *cell = (_Atomic uint32_t *)lane_address(inst, registers, i);
        uint32_t old = atomic_load(cell);
        uint64_t next;
        do {
            next = combine(inst->immediate, (uint64_t)old << 32, (uint64_t)value->u32[i] << 32,
                           (uint64_t)comparand->u32[i] << 32);
        } while (!atomic_compare_exchange_weak(cell, &old, (uint32_t)(next >> 32)));
        result->u32[i] = old;
    }
}

static void run_memory(const LaneInst *code, LaneRef ref, Register *registers)
{
    const LaneInst *inst = &code[ref];
    Register *result = &registers[ref];
    const Register *x = &registers[inst->args[0]], *y = &registers[inst->args[1]];
    switch (inst->op) {
    case LANE_SAVE:
        memcpy(x->pointer[0] + inst->immediate, y, sizeof *y);
        break;
    case LANE_RESTORE:
        memcpy(result, x->pointer[0] + inst->immediate, sizeof *result);
        break;
    case LANE_FIELD:
        find_field(inst, registers, result);
        break;
    case LANE_OFFSET:
        FOR_LANES (i)
            result->pointer[i] = add_bytes(x->pointer[i], y->i32[i]);
        break;
    case LANE_COMPONENT:
        load_component(&code[inst->args[0]], inst->immediate, registers, result);
        break;
    case LANE_STORE:
    case LANE_STORE_RUN:
        store(inst, registers);
        break;
    case LANE_ATOMIC:
        run_atomic(inst, registers, result);
        break;
    default: // A load leaves the work to its components.
        break;
    }
}

static uint32_t run_wave(refract_cpu_thread *thread, uint32_t wave, LaneRef resume)
{
    const LaneInst *code = code_of(thread);
    Register *registers = thread->registers;
    for (LaneRef ref = thread->first_to_run;; ref++) {
        const LaneInst *inst = &code[ref];
        if (inst->op >= LANE_BALLOT) {
            interpreter_compute(code, ref, registers);
            continue;
        }
        const Register *x = &registers[inst->args[0]];
        switch (inst->op) {
        case LANE_FRAME:
            FOR_LANES (i)
                registers[ref].pointer[i] = (char *)&thread->frame;
            break;
        case LANE_WAVE:
        case LANE_INDEX:
            FOR_LANES (i)
                registers[ref].u32[i] = inst->op == LANE_WAVE ? wave : i;
            break;
        case LANE_START:
            ref = resume ? resume : ref;
            break;
        case LANE_JUMP:
        case LANE_JUMP_IF:
            ref = inst->op == LANE_JUMP || x->u32[0] ? inst->immediate : ref;
            break;
        case LANE_RETURN:
            return inst->immediate;
        case LANE_BARRIER:
            return ref;
        case LANE_SEND:
            registers[inst->args[1]] = *x;
            break;
        case LANE_PHI:
            registers[ref] = *x;
            break;
        case LANE_LABEL:
        case LANE_INBOX:
            break;
        case LANE_CALL:
            runtime_serve(&thread->frame, inst->immediate, wave, x->u32[0]);
            break;
        default:
            run_memory(code, ref, registers);
        }
    }
}

uint32_t interpreter_run(void *frame, uint32_t resume)
{
    refract_cpu_thread *thread = frame;
    uint32_t common = 0;
    for (uint32_t wave = 0; wave < thread->shader->header->wave_count; wave++) {
        uint32_t outcome = run_wave(thread, wave, resume);
        if (outcome >= CPU_OUTCOME_UNIT)
            return outcome;
        if (wave > 0 && outcome != common)
            return REFRACT_CPU_DIVERGENT_BARRIER * CPU_OUTCOME_UNIT;
        common = outcome;
    }
    return common;
}

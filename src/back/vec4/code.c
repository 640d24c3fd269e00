// Makes and edits lanes, instructions and virtual registers.
#include <string.h>

#include "back/vec4/passes.h"

static Vec4Lane add_lane(Vec4Code *code, Vec4LaneInfo info)
{
    VEC_PUSH(code->arena, &code->lanes, info);
    return code->lanes.count - 1;
}

void vec4_init(Vec4Code *code, Env *env, Arena *arena)
{
    *code = (Vec4Code){.env = env, .arena = arena, .storage_count = VEC4_OUTPUT_STORAGE + 1};
    add_lane(code, (Vec4LaneInfo){.kind = VEC4_LANE_NONE});
    add_lane(code, (Vec4LaneInfo){.kind = VEC4_LANE_IMMEDIATE});
    VEC_PUSH(arena, &code->arms, (Vec4Arm){0});
}

Vec4Lane vec4_temp(Vec4Code *code, uint32_t precision)
{
    return add_lane(code, (Vec4LaneInfo){.kind = VEC4_LANE_TEMP, .precision = (uint8_t)precision});
}

Vec4Lane vec4_immediate(Vec4Code *code, uint32_t bits)
{
    Vec4Lane lane = map_get(&code->immediates, bits);
    if (!lane) {
        lane = add_lane(code, (Vec4LaneInfo){.kind = VEC4_LANE_IMMEDIATE, .home = bits});
        map_put(code->arena, &code->immediates, bits, lane);
    }
    return lane;
}

Vec4Lane vec4_place(Vec4Code *code, const Vec4Place *place)
{
    uint32_t words[sizeof *place / sizeof(uint32_t)];
    memcpy(words, place, sizeof words);
    uint32_t *first = word_map_slot(code->arena, &code->place_lanes, words, COUNT_OF(words));
    if (*first)
        return *first;
    *first = code->lanes.count;
    for (uint8_t component = 0; component < 4; component++)
        add_lane(code, (Vec4LaneInfo){.kind = VEC4_LANE_FIXED,
                                      .precision = (uint8_t)place->precision,
                                      .component = component,
                                      .home = code->places.count});
    VEC_PUSH(code->arena, &code->places, *place);
    code->has_relative_places |= vec4_place_is_relative(place);
    return *first;
}

// An addition may become a multiply-add.
static size_t inst_size(Vec4Kind kind, uint32_t source_count)
{
    return sizeof(Vec4Inst) +
           (source_count + (kind == VEC4_ADD || kind == VEC4_INT_ADD)) * sizeof(Vec4Source);
}

Vec4Inst *vec4_new(Vec4Code *code, Vec4Kind kind, uint32_t source_count)
{
    Vec4Inst *inst = arena_alloc_zeroed(code->arena, 1, inst_size(kind, source_count));
    inst->kind = (uint8_t)kind;
    inst->source_count = (uint8_t)source_count;
    inst->loc = code->loc;
    if (kind >= VEC4_MOVE && kind <= VEC4_COPY)
        inst->flags = VEC4_PER_LANE;
    return inst;
}

Vec4Inst *vec4_clone(Vec4Code *code, const Vec4Inst *inst)
{
    return arena_copy(code->arena, inst, inst_size(inst->kind, inst->source_count));
}

void vec4_define_results(Vec4Code *code, Vec4Inst *inst)
{
    if (inst->kind == VEC4_COPY)
        return;
    for (uint32_t i = 0; i < inst->result_count; i++) {
        if (vec4_is_temp(code, inst->results[i]))
            vec4_lane(code, inst->results[i])->definition = inst;
    }
    if (inst->second_result)
        vec4_lane(code, inst->second_result)->definition = inst;
}

static void link(Vec4Code *code, Vec4Inst *inst, Vec4Inst *previous, Vec4Inst *next)
{
    inst->previous = previous;
    inst->next = next;
    *(previous ? &previous->next : &code->first) = inst;
    *(next ? &next->previous : &code->last) = inst;
    vec4_define_results(code, inst);
}

void vec4_append(Vec4Code *code, Vec4Inst *inst)
{
    inst->arm = code->arm;
    link(code, inst, code->last, NULL);
}

void vec4_insert_before(Vec4Code *code, Vec4Inst *anchor, Vec4Inst *inst)
{
    inst->arm = anchor->arm;
    inst->position = anchor->position;
    link(code, inst, anchor->previous, anchor);
}

void vec4_remove(Vec4Code *code, Vec4Inst *inst)
{
    *(inst->previous ? &inst->previous->next : &code->first) = inst->next;
    *(inst->next ? &inst->next->previous : &code->last) = inst->previous;
}

void vec4_add_lane(Vec4Inst *inst, Vec4Lane result, const Vec4Inst *model, uint32_t from)
{
    uint32_t to = inst->result_count++;
    inst->results[to] = result;
    for (uint32_t i = 0; i < inst->source_count; i++) {
        inst->sources[i].lanes[to] = model->sources[i].lanes[from];
        inst->sources[i].count = inst->result_count;
    }
}

void vec4_keep_lanes(Vec4Inst *inst, uint32_t mask)
{
    uint32_t count = inst->result_count;
    inst->result_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (mask >> i & 1)
            vec4_add_lane(inst, inst->results[i], inst, i);
    }
    for (uint32_t i = inst->result_count; i < count; i++)
        inst->results[i] = VEC4_NO_LANE;
}

static uint32_t list_indices(const Vec4Place *place, Vec4Lane *reads)
{
    uint32_t count = 0;
    for (uint32_t i = 0; place && i < place->index_count; i++) {
        if (place->index[i].lane)
            reads[count++] = place->index[i].lane;
    }
    return count;
}

uint32_t vec4_list_reads(const Vec4Code *code, const Vec4Inst *inst, Vec4Lane *reads)
{
    uint32_t count = 0;
    if (code->has_relative_places)
        count = list_indices(vec4_place_of(code, vec4_first_result(inst)), reads);
    for (uint32_t i = 0; i < inst->source_count; i++) {
        const Vec4Source *source = &inst->sources[i];
        for (uint32_t k = 0; k < source->count; k++) {
            if (vec4_is_temp(code, source->lanes[k]))
                reads[count++] = source->lanes[k];
            else if (code->has_relative_places)
                count += list_indices(vec4_place_of(code, source->lanes[k]), reads + count);
        }
    }
    return count;
}

Vec4Inst *vec4_sole_definition(const Vec4Code *code, const Vec4Source *source)
{
    Vec4Inst *definition = vec4_lane(code, source->lanes[0])->definition;
    for (uint32_t k = 1; k < source->count; k++) {
        if (vec4_lane(code, source->lanes[k])->definition != definition)
            return NULL;
    }
    return definition;
}

bool vec4_are_alike(const Vec4Inst *a, const Vec4Inst *b)
{
    if (a->kind != b->kind || a->opcode != b->opcode || a->controls != b->controls ||
        (a->flags ^ b->flags) & ~(uint32_t)VEC4_CAN_SATURATE)
        return false;
    for (uint32_t i = 0; i < a->source_count; i++) {
        if (a->sources[i].modifiers != b->sources[i].modifiers)
            return false;
    }
    return true;
}

bool vec4_reads_storage(const Vec4Code *code, const Vec4Inst *inst)
{
    for (uint32_t i = 0; i < inst->source_count; i++) {
        const Vec4Place *place = vec4_place_of(code, inst->sources[i].lanes[0]);
        if (place && place->storage)
            return true;
    }
    return false;
}

uint32_t vec4_new_register(Vec4Code *code, uint32_t precision)
{
    VEC_PUSH(code->arena, &code->registers, (Vec4Register){.precision = (uint8_t)precision});
    return code->registers.count - 1;
}

uint32_t vec4_register_size(const Vec4Code *code, uint32_t number)
{
    const Vec4Lane *lanes = code->registers.items[number].lanes;
    return (lanes[0] != 0) + (lanes[1] != 0) + (lanes[2] != 0) + (lanes[3] != 0);
}

void vec4_add_to_register(Vec4Code *code, uint32_t number, Vec4Lane lane)
{
    Vec4Lane *lanes = code->registers.items[number].lanes;
    uint8_t component = 0;
    while (component < 3 && lanes[component])
        component++;
    lanes[component] = lane;
    vec4_lane(code, lane)->home = number;
    vec4_lane(code, lane)->component = component;
}

void vec4_join_registers(Vec4Code *code, uint32_t into, uint32_t from)
{
    Vec4Lane *lanes = code->registers.items[from].lanes;
    for (uint32_t component = 0; component < 4 && into != from; component++) {
        if (lanes[component])
            vec4_add_to_register(code, into, lanes[component]);
        lanes[component] = VEC4_NO_LANE;
    }
}

void vec4_copy_source(Vec4Code *code, Vec4Inst *reader, Vec4Source *source)
{
    uint32_t number = vec4_new_register(code, 0);
    Vec4Inst *move = vec4_new(code, VEC4_MOVE, 1);
    Vec4Source *original = &move->sources[0];
    for (uint32_t k = 0; k < source->count; k++) {
        uint32_t at = 0;
        while (at < original->count && original->lanes[at] != source->lanes[k])
            at++;
        if (at == original->count) {
            original->lanes[original->count++] = source->lanes[k];
            move->results[move->result_count++] = vec4_temp(code, 0);
            vec4_add_to_register(code, number, move->results[at]);
        }
        source->lanes[k] = move->results[at];
    }
    move->loc = reader->loc;
    vec4_insert_before(code, reader, move);
}

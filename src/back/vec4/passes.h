// The steps of vec4_finish, and what they share.
#ifndef REFRACT_BACK_VEC4_PASSES_H
#define REFRACT_BACK_VEC4_PASSES_H

#include "back/vec4/code.h"

// In the order that they run. Those that return a bool tell whether they changed anything.

// This also brings positions and the counts of uses up to date, which most of the others need.
void vec4_remove_dead_lanes(Vec4Code *code);
// Drops the stores to a component of an array that is read in none of its rows.
bool vec4_remove_unread_columns(Vec4Code *code);
bool vec4_combine(Vec4Code *code);
bool vec4_combine_moves(Vec4Code *code);
bool vec4_form_dots(Vec4Code *code);
bool vec4_turn_dots(Vec4Code *code);
bool vec4_spread_dots(Vec4Code *code);
bool vec4_widen(Vec4Code *code);
bool vec4_forward_stores(Vec4Code *code);
bool vec4_schedule(Vec4Code *code);
bool vec4_sink_increments(Vec4Code *code);
bool vec4_group(Vec4Code *code);
void vec4_merge(Vec4Code *code);
bool vec4_forward_loads(Vec4Code *code);
void vec4_number_instructions(Vec4Code *code);

// Times count half instructions: sources are read before results are written.
typedef struct Vec4Range {
    uint32_t start;
    uint32_t end; // Exclusive.
} Vec4Range;

// In order, and apart from each other.
typedef VEC(Vec4Range) Vec4Ranges;

typedef struct Vec4Lifetime {
    Vec4Ranges ranges;
    Vec4Lane joined_to; // The lane that now stands for this one, or VEC4_NO_LANE.
} Vec4Lifetime;

// By lane.
Vec4Lifetime *vec4_liveness(Vec4Code *code);
void vec4_coalesce(Vec4Code *code, Vec4Lifetime *lifetimes);
void vec4_allocate(Vec4Code *code, Vec4Lifetime *lifetimes);
void vec4_sequence_copies(Vec4Code *code);
void vec4_merge_neighbours(Vec4Code *code);
void vec4_tidy_jumps(Vec4Code *code);

// The lane that stands for all that were coalesced with this one.
Vec4Lane vec4_representative(Vec4Lifetime *lifetimes, Vec4Lane lane);

enum {
    VEC4_MAX_READS = (VEC4_MAX_SOURCES * 4 + 1) * VEC4_MAX_INDICES
};

// The temporaries that an instruction reads, in indices too. Returns how many.
uint32_t vec4_list_reads(const Vec4Code *code, const Vec4Inst *inst, Vec4Lane *reads);

// Which lane of an instruction's result this is.
static inline uint32_t vec4_result_index(const Vec4Inst *inst, Vec4Lane lane)
{
    uint32_t index = 0;
    while (index < 3 && inst->results[index] != lane)
        index++;
    return index;
}

// The instruction that defines every lane of the source, or NULL.
Vec4Inst *vec4_sole_definition(const Vec4Code *code, const Vec4Source *source);

// Whether they are the same operation with the same modifiers.
bool vec4_are_alike(const Vec4Inst *a, const Vec4Inst *b);

// Whether it reads a place that code writes, so that it cannot move.
bool vec4_reads_storage(const Vec4Code *code, const Vec4Inst *inst);

// Virtual registers. Adding takes the first free component.
uint32_t vec4_new_register(Vec4Code *code, uint32_t precision);
uint32_t vec4_register_size(const Vec4Code *code, uint32_t number);
void vec4_add_to_register(Vec4Code *code, uint32_t number, Vec4Lane lane);
void vec4_join_registers(Vec4Code *code, uint32_t into, uint32_t from);

#endif

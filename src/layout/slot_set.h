// Which registers or bindings are taken. It holds ranges, since arrays may be huge or unbounded.
#ifndef REFRACT_LAYOUT_SLOT_SET_H
#define REFRACT_LAYOUT_SLOT_SET_H

#include "layout/program.h"

// A zeroed set is empty.
typedef struct SlotSet {
    Map spaces;
} SlotSet;

// In all of these, a count of zero reaches to the end of the space.
void slot_set_take(Arena *arena, SlotSet *set, Slot first, uint32_t count);
bool slot_set_is_free(const SlotSet *set, Slot first, uint32_t count);
bool slot_set_covers(const SlotSet *set, Slot first, uint32_t count);
bool slots_overlap(Slot a, uint32_t a_count, Slot b, uint32_t b_count);

// Takes the lowest free run from `*slot` on, and moves `*slot` there. False if there is none.
bool slot_set_take_next(Arena *arena, SlotSet *set, Slot *slot, uint32_t count);

#endif

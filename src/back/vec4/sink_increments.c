// Moves the step of a loop's counter to the end of the loop, if nothing else reads it. The old and
// the new value are then never alive together, and can share a register.
#include "back/vec4/passes.h"

static bool is_increment(const Vec4Code *code, const Vec4Inst *inst, const Vec4Inst *copy)
{
    return inst && inst->kind == VEC4_INT_ADD && inst->arm == copy->arm &&
           inst->result_count == 1 && vec4_lane(code, inst->results[0])->use_count == 1 &&
           inst->sources[0].lanes[0] == copy->results[0] &&
           vec4_is_immediate(code, inst->sources[1].lanes[0]);
}

bool vec4_sink_increments(Vec4Code *code)
{
    bool has_changed = false;
    Vec4Inst *first_copy = NULL;
    for (Vec4Inst *inst = code->first; inst; inst = inst->next) {
        if (!(inst->flags & VEC4_LOOP_EDGE)) {
            first_copy = NULL;
            continue;
        }
        first_copy = first_copy ? first_copy : inst;
        Vec4Inst *step = vec4_sole_definition(code, &inst->sources[0]);
        if (is_increment(code, step, inst) && step->next != first_copy) {
            has_changed = true;
            vec4_remove(code, step);
            vec4_insert_before(code, first_copy, step);
        }
    }
    return has_changed;
}

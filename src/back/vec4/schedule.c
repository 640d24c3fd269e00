// Reorders straight code so that each value is computed just before it is first needed, which
// takes fewer registers. It is for code that does not fit otherwise: it hides no latency.
#include "back/vec4/passes.h"

// The earliest definition that the instruction still waits for, or NULL.
static Vec4Inst *first_missing(const Vec4Code *code, const Vec4Inst *inst, const bool *is_placed)
{
    Vec4Lane reads[VEC4_MAX_READS];
    Vec4Inst *first = NULL;
    for (uint32_t i = vec4_list_reads(code, inst, reads); i-- > 0;) {
        Vec4Inst *definition = vec4_lane(code, reads[i])->definition;
        if (!is_placed[definition->position] && (!first || definition->position < first->position))
            first = definition;
    }
    return first;
}

bool vec4_schedule(Vec4Code *code)
{
    typedef VEC(Vec4Inst *) InstList;
    InstList roots = {0};
    for (Vec4Inst *inst = code->first; inst; inst = inst->next) {
        if (inst->arm != 0 || vec4_reads_storage(code, inst))
            return false;
        if (inst->flags & VEC4_EFFECT || !vec4_is_temp(code, vec4_first_result(inst)))
            VEC_PUSH(code->arena, &roots, inst);
    }
    bool *is_placed = ARENA_ARRAY(code->arena, bool, code->last->position + 1);
    code->first = code->last = NULL;
    InstList waiting = {0};
    for (uint32_t i = 0; i < roots.count; i++) {
        VEC_PUSH(code->arena, &waiting, roots.items[i]);
        while (waiting.count > 0) {
            Vec4Inst *missing = first_missing(code, VEC_LAST(&waiting), is_placed);
            if (missing) {
                VEC_PUSH(code->arena, &waiting, missing);
                continue;
            }
            Vec4Inst *ready = VEC_POP(&waiting);
            if (!is_placed[ready->position])
                vec4_append(code, ready);
            is_placed[ready->position] = true;
        }
    }
    return true;
}

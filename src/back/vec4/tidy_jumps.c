// Simplifies control flow, now that it is known which arms are empty: removes those, and turns an
// `if` around a lone jump into a conditional jump.
#include "back/vec4/passes.h"

typedef struct Branch {
    Vec4Inst *opener;
    Vec4Inst *middle; // The `else`, or NULL.
} Branch;

static bool always_jumps(const Vec4Inst *inst)
{
    return vec4_is_jump(inst) && inst->source_count == 0;
}

static bool is_lone_jump(const Vec4Inst *before, const Vec4Inst *after)
{
    return always_jumps(before->next) && before->next->next == after;
}

// The `if` becomes the jump, and the other arm follows it unconditionally.
static void make_conditional(Vec4Code *code, Branch branch, Vec4Inst *jump, Vec4Inst *end)
{
    branch.opener->kind = jump->kind;
    vec4_remove(code, jump);
    if (branch.middle)
        vec4_remove(code, branch.middle);
    vec4_remove(code, end);
}

static void tidy_branch(Vec4Code *code, Branch branch, Vec4Inst *end)
{
    if (branch.middle && (branch.middle->next == end || branch.opener->next == branch.middle)) {
        if (branch.middle->next != end)
            branch.opener->flags ^= VEC4_IF_ZERO;
        vec4_remove(code, branch.middle);
        branch.middle = NULL;
    }
    if (branch.opener->next == end) {
        vec4_remove(code, branch.opener);
        vec4_remove(code, end);
    } else if (is_lone_jump(branch.opener, branch.middle ? branch.middle : end)) {
        make_conditional(code, branch, branch.opener->next, end);
    } else if (branch.middle && is_lone_jump(branch.middle, end)) {
        branch.opener->flags ^= VEC4_IF_ZERO;
        make_conditional(code, branch, branch.middle->next, end);
    } else if (branch.middle && always_jumps(branch.middle->previous)) {
        branch.middle->kind = VEC4_END_IF;
        vec4_remove(code, end);
    }
}

static bool is_unreachable(const Vec4Inst *inst)
{
    return inst->kind < VEC4_IF && inst->previous && always_jumps(inst->previous);
}

void vec4_tidy_jumps(Vec4Code *code)
{
    VEC(Branch) open = {0};
    for (Vec4Inst *inst = code->first; inst; inst = inst->next) {
        if (inst->kind == VEC4_IF)
            VEC_PUSH(code->arena, &open, (Branch){.opener = inst});
        else if (inst->kind == VEC4_ELSE && open.count > 0)
            VEC_LAST(&open).middle = inst;
        else if (inst->kind == VEC4_END_IF && open.count > 0)
            tidy_branch(code, VEC_POP(&open), inst);
        else if (inst->kind == VEC4_END_LOOP && inst->previous->kind == VEC4_CONTINUE)
            vec4_remove(code, inst->previous);
        else if (is_unreachable(inst))
            vec4_remove(code, inst);
    }
}

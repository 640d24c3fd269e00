// Simplifies control flow, now that it is known which arms are empty: removes those, and turns an
// `if` around a lone jump into a conditional jump.
#include "back/vec4/passes.h"

typedef struct Branch {
    Vec4Inst *opener;
    Vec4Inst *middle;        // The `else`, or NULL.
    bool breaks_from_switch; // A break in it would leave a switch.
} Branch;

static bool always_jumps(const Vec4Inst *inst)
{
    return vec4_is_jump(inst) && inst->source_count == 0;
}

// A conditional break out of a switch is legal, but vkd3d cannot translate it.
static bool is_lone_jump(Branch branch, const Vec4Inst *before, const Vec4Inst *after)
{
    return always_jumps(before->next) && before->next->next == after &&
           !(before->next->kind == VEC4_BREAK && branch.breaks_from_switch);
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
    } else if (is_lone_jump(branch, branch.opener, branch.middle ? branch.middle : end)) {
        make_conditional(code, branch, branch.opener->next, end);
    } else if (branch.middle && is_lone_jump(branch, branch.middle, end)) {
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
    VEC_PUSH(code->arena, &open, (Branch){0});
    for (Vec4Inst *inst = code->first; inst; inst = inst->next) {
        Branch *innermost = &VEC_LAST(&open);
        switch (inst->kind) {
        case VEC4_IF:
        case VEC4_LOOP:
        case VEC4_SWITCH: {
            bool is_in_switch =
                inst->kind == VEC4_IF ? innermost->breaks_from_switch : inst->kind == VEC4_SWITCH;
            VEC_PUSH(code->arena, &open,
                     (Branch){.opener = inst, .breaks_from_switch = is_in_switch});
            break;
        }
        case VEC4_ELSE:
            innermost->middle = inst;
            break;
        case VEC4_END_IF:
            tidy_branch(code, VEC_POP(&open), inst);
            break;
        case VEC4_END_LOOP:
        case VEC4_END_SWITCH:
            if (inst->kind == VEC4_END_LOOP && inst->previous->kind == VEC4_CONTINUE)
                vec4_remove(code, inst->previous);
            open.count--;
            break;
        default:
            if (is_unreachable(inst))
                vec4_remove(code, inst);
            break;
        }
    }
}

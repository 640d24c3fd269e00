// Jumps, labels and variables of a lane program. Each jump remembers the values of the variables,
// and a label makes a phi for those on which its jumps disagree.
#include "back/cpu/lanes.h"

LaneRef lane_resolve(const Lanes *l, LaneRef ref)
{
    while (l->notes.items[ref].replacement)
        ref = l->notes.items[ref].replacement;
    return ref;
}

uint32_t lane_add_variable(Lanes *l, LaneType type, bool is_varying, LaneRef value)
{
    VEC_PUSH(l->arena, &l->variables, (LaneVariable){value, type, is_varying});
    return l->variables.count - 1;
}

LaneRef lane_get(Lanes *l, uint32_t variable)
{
    const LaneVariable *known = &l->variables.items[variable];
    return known->value ? lane_resolve(l, known->value) : lane_constant(l, known->type, 0);
}

void lane_set(Lanes *l, uint32_t variable, LaneRef value)
{
    l->variables.items[variable].value = value;
}

static void add_edge(Lanes *l, LaneLabel *label, LaneInst jump)
{
    LaneEdge *edge = ARENA_NEW(l->arena, LaneEdge);
    edge->jump = lane_append(l, jump);
    edge->values = ARENA_ARRAY(l->arena, LaneRef, label->variable_count);
    for (uint32_t i = 0; i < label->variable_count; i++)
        edge->values[i] = l->variables.items[i].value;
    edge->next = label->edges;
    label->edges = edge;
}

void lane_jump(Lanes *l, LaneLabel *label)
{
    if (l->is_reachable)
        add_edge(l, label, (LaneInst){.op = LANE_JUMP});
    l->is_reachable = false;
}

void lane_jump_if(Lanes *l, LaneRef condition, LaneLabel *label)
{
    if (!l->is_reachable)
        return;
    if (!lane_is_constant(l, condition))
        add_edge(l, label, (LaneInst){.op = LANE_JUMP_IF, .args = {condition}});
    else if (lane_inst(l, condition)->immediate)
        lane_jump(l, label);
}

static LaneRef add_phi(Lanes *l, LaneType type, bool is_varying)
{
    LaneInst inst = {.op = LANE_INBOX, .type = type, .flags = is_varying ? LANE_VARYING : 0};
    inst.args[0] = lane_append(l, inst);
    inst.op = LANE_PHI;
    return lane_append(l, inst);
}

// lanes_finish moves the SEND to its jump.
static void send(Lanes *l, LaneRef jump, LaneRef value, LaneRef phi)
{
    LaneRef inbox = lane_inst(l, phi)->args[0];
    if (!value)
        value = lane_constant(l, lane_type(l, phi), 0);
    LaneRef ref = lane_append(
        l, (LaneInst){.op = LANE_SEND, .type = lane_type(l, phi), .args = {value, inbox}});
    LaneNote *notes = l->notes.items;
    notes[ref].next_of_jump = notes[jump].sends;
    notes[ref].next_of_inbox = notes[inbox].sends;
    notes[jump].sends = notes[inbox].sends = ref;
}

static LaneRef join(Lanes *l, const LaneEdge *edges, uint32_t variable)
{
    LaneRef first = lane_resolve(l, edges->values[variable]);
    bool differs = false, is_varying = false;
    for (const LaneEdge *edge = edges; edge; edge = edge->next) {
        LaneRef value = lane_resolve(l, edge->values[variable]);
        differs |= value != first;
        is_varying |= lane_is_varying(l, value);
    }
    if (!differs)
        return first;
    LaneRef phi = add_phi(l, l->variables.items[variable].type, is_varying);
    for (const LaneEdge *edge = edges; edge; edge = edge->next)
        send(l, edge->jump, edge->values[variable], phi);
    return phi;
}

void lane_place(Lanes *l, LaneLabel *label)
{
    lane_jump(l, label);
    const LaneEdge *edges = label->edges;
    label->edges = NULL;
    if (!edges)
        return;
    l->is_reachable = true;
    if (!edges->next && edges->jump == l->last && lane_inst(l, l->last)->op == LANE_JUMP) {
        l->code.items[l->last].op = LANE_NOP;
    } else {
        l->block_start = lane_append(l, (LaneInst){.op = LANE_LABEL});
        for (const LaneEdge *edge = edges; edge; edge = edge->next)
            l->code.items[edge->jump].immediate = l->block_start;
    }
    for (uint32_t i = 0; i < label->variable_count; i++)
        lane_set(l, i, join(l, edges, i));
}

void lane_return(Lanes *l, refract_cpu_status status)
{
    if (l->is_reachable)
        lane_append(l, (LaneInst){.op = LANE_RETURN, .immediate = status * CPU_OUTCOME_UNIT});
    l->is_reachable = false;
}

void lane_return_if(Lanes *l, LaneRef condition, refract_cpu_status status)
{
    LaneLabel onward = {0};
    lane_jump_if(l, lane_not(l, condition), &onward);
    lane_return(l, status);
    lane_place(l, &onward);
}

LaneLoop lane_begin_loop(Lanes *l, uint32_t first_fixed, uint32_t end_fixed)
{
    LaneRef jump = lane_append(l, (LaneInst){.op = LANE_JUMP, .immediate = l->code.count + 1});
    l->block_start = lane_append(l, (LaneInst){.op = LANE_LABEL});
    LaneLoop loop = {l->block_start, l->variables.count, NULL};
    loop.phis = ARENA_ARRAY(l->arena, LaneRef, loop.variable_count);
    for (uint32_t i = 0; i < loop.variable_count; i++) {
        if (i >= first_fixed && i < end_fixed)
            continue;
        LaneVariable variable = l->variables.items[i];
        loop.phis[i] = add_phi(l, variable.type, variable.is_varying);
        send(l, jump, variable.value, loop.phis[i]);
        lane_set(l, i, loop.phis[i]);
    }
    return loop;
}

void lane_repeat(Lanes *l, const LaneLoop *loop)
{
    LaneRef jump = lane_append(l, (LaneInst){.op = LANE_JUMP, .immediate = loop->header});
    for (uint32_t i = 0; i < loop->variable_count; i++) {
        LaneRef phi = loop->phis[i];
        if (!phi)
            continue;
        LaneRef value = lane_get(l, i);
        LaneRef first_send = l->notes.items[lane_inst(l, phi)->args[0]].sends;
        if (value == phi)
            l->notes.items[phi].replacement = lane_inst(l, first_send)->args[0];
        else
            send(l, jump, value, phi);
    }
    l->is_reachable = false;
}

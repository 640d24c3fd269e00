// Turns regions into blocks, merges and phis.
//
// Needs: the jumps that lower_exits leaves.
//
// Blocks are spared where SPIR-V allows it: an empty arm is an edge, an `if` that only breaks or
// continues is one conditional branch, and a loop's first and last blocks serve as its header and
// its continue target.
#include "back/spirv/emitter.h"

typedef struct Edge {
    SpvId from;
    const IrRef *values;
} Edge;

typedef struct Region {
    struct Region *outer;
    IrRef opener;
    SpvId merge;    // Zero if it has no block of its own, because all its arms but one are jumps.
    SpvId next_arm; // The first block of the `else`, if that has one.
    VEC(Edge) edges;
    bool has_direct_edge; // Its header branches to its merge.

    // Of a loop.
    SpvId header;
    SpvId continue_target;
    uint32_t merge_operands; // Where in the code those of its OpLoopMerge are.
    U32Vec phi_operands;     // Likewise, the value that each parameter has on the back edge.
} Region;

typedef struct Flow {
    SpirvEmitter *e;
    const IrRef *links;
    Region **regions; // By opener.
    Region *innermost;
    Region *open_header;  // The loop whose OpLoopMerge is not written yet.
    bool block_is_shared; // It is a merge or a header, so it cannot be a continue target too.
    U32Vec words;
} Flow;

static const IrInst *inst_at(const Flow *flow, IrRef position)
{
    return ir_inst(flow->e->fn, position);
}

static IrRef next_position(const Flow *flow, IrRef position)
{
    do
        position++;
    while (inst_at(flow, position)->op == OP_NOP);
    return position;
}

static SpvId new_label(Flow *flow)
{
    return spirv_new_id(&flow->e->out);
}

static void push_word(Flow *flow, uint32_t word)
{
    VEC_PUSH(flow->e->arena, &flow->words, word);
}

// Blocks

static void begin_block(Flow *flow, SpvId label, bool is_shared)
{
    spirv_code(flow->e, SpvOpLabel, &label, 1);
    flow->e->block = label;
    flow->block_is_shared = is_shared;
}

static void write_loop_merge(Flow *flow)
{
    Region *loop = flow->open_header;
    if (!loop)
        return;
    uint32_t flags = inst_at(flow, loop->opener)->flags;
    uint32_t control = flags & IR_FLAG_KEEP_LOOP ? SpvLoopControlDontUnrollMask
                       : flags & IR_FLAG_UNROLL  ? SpvLoopControlUnrollMask
                                                 : SpvLoopControlMaskNone;
    loop->merge_operands = spirv_code(flow->e, SpvOpLoopMerge, WORDS(loop->merge, 0, control));
    flow->open_header = NULL;
}

static void branch(Flow *flow, SpvId target)
{
    write_loop_merge(flow);
    spirv_code(flow->e, SpvOpBranch, &target, 1);
    flow->e->block = 0;
}

static void branch_to_new_block(Flow *flow)
{
    SpvId label = new_label(flow);
    branch(flow, label);
    begin_block(flow, label, false);
}

// A loop's header can end only in a plain or a conditional branch.
static void leave_header(Flow *flow)
{
    if (flow->open_header)
        branch_to_new_block(flow);
}

static void terminate(Flow *flow, SpvOp op)
{
    leave_header(flow);
    spirv_code(flow->e, op, NULL, 0);
    flow->e->block = 0;
}

// Jumps

// Records that the current block takes this exit. Returns the block to branch to.
static SpvId take_exit(Flow *flow, const IrInst *exit)
{
    Region *target = flow->regions[exit->args[0]];
    VEC_PUSH(flow->e->arena, &target->edges, (Edge){flow->e->block, exit->args + 1});
    return target->merge;
}

static void write_exit(Flow *flow, const IrInst *exit)
{
    if (exit->args[0] == IR_FUNCTION_REGION) {
        if (flow->e->is_ordered)
            spirv_code(flow->e, SpvOpEndInvocationInterlockEXT, NULL, 0);
        leave_header(flow);
        SpvId result = spirv_returned_value(flow->e);
        spirv_code(flow->e, result ? SpvOpReturnValue : SpvOpReturn, &result, result != 0);
        flow->e->block = 0;
        return;
    }
    SpvId target = take_exit(flow, exit);
    if (target)
        branch(flow, target);
}

// The EXIT that is all of the arm after `marker`, unless it is a return.
static const IrInst *lone_exit(const Flow *flow, IrRef marker)
{
    const IrInst *inst = inst_at(flow, next_position(flow, marker));
    return inst->op == OP_EXIT && inst->args[0] != IR_FUNCTION_REGION ? inst : NULL;
}

// Regions

static Region *open_region(Flow *flow, SpvId merge)
{
    Region *region = ARENA_NEW(flow->e->arena, Region);
    *region = (Region){.outer = flow->innermost, .opener = flow->e->position, .merge = merge};
    flow->innermost = flow->regions[region->opener] = region;
    if (region->outer && !flow->e->outermost)
        flow->e->outermost = region->opener;
    return region;
}

static void write_selection_merge(Flow *flow, const Region *region)
{
    uint32_t flags = inst_at(flow, region->opener)->flags;
    uint32_t control = flags & IR_FLAG_BRANCH    ? SpvSelectionControlDontFlattenMask
                       : flags & IR_FLAG_FLATTEN ? SpvSelectionControlFlattenMask
                                                 : SpvSelectionControlMaskNone;
    spirv_code(flow->e, SpvOpSelectionMerge, WORDS(region->merge, control));
}

// An empty arm needs no block. Phis can tell only one such arm apart, unless they have no values.
static bool branches_directly(Flow *flow, Region *region, IrRef marker)
{
    const IrInst *exit = lone_exit(flow, marker);
    if (!exit || exit->args[0] != region->opener)
        return false;
    if (region->has_direct_edge)
        return exit->count == 1 && inst_at(flow, region->opener)->op == OP_SWITCH;
    region->has_direct_edge = true;
    take_exit(flow, exit);
    return true;
}

// An arm without a label was dealt with by its opener: its one instruction is passed over.
static void begin_arm(Flow *flow, SpvId label)
{
    if (label)
        begin_block(flow, label, false);
}

static void open_if(Flow *flow, const IrInst *inst)
{
    SpirvEmitter *e = flow->e;
    IrRef markers[2] = {e->position, flow->links[e->position]};
    const IrInst *negation = inst_at(flow, inst->args[0]);
    bool is_negated = negation->op == OP_NOT;
    SpvId condition = spirv_id(e, is_negated ? negation->args[0] : inst->args[0]);

    SpvId targets[2] = {0};
    SpvId labels[2] = {0};
    bool needs_merge = true;
    for (uint32_t arm = 0; arm < 2 && needs_merge; arm++) {
        const IrInst *exit = lone_exit(flow, markers[arm]);
        if (exit && exit->args[0] != e->position) {
            targets[arm] = take_exit(flow, exit);
            needs_merge = false;
        }
    }
    if (needs_merge)
        leave_header(flow);
    else
        write_loop_merge(flow);

    Region *region = open_region(flow, needs_merge ? new_label(flow) : 0);
    for (uint32_t arm = 0; arm < 2; arm++) {
        if (needs_merge && branches_directly(flow, region, markers[arm]))
            targets[arm] = region->merge;
        if (!targets[arm])
            targets[arm] = labels[arm] = new_label(flow);
    }
    if (needs_merge)
        write_selection_merge(flow, region);
    spirv_code(e, SpvOpBranchConditional,
               WORDS(condition, targets[is_negated], targets[!is_negated]));
    e->block = 0;
    region->next_arm = labels[1];
    begin_arm(flow, labels[0]);
}

static void write_else(Flow *flow)
{
    Region *region = flow->innermost;
    if (region->next_arm)
        begin_arm(flow, region->next_arm);
    else if (flow->e->block)
        flow->e->position = next_position(flow, flow->e->position);
}

// The label of each arm is kept as the id of its CASE.
static void open_switch(Flow *flow, const IrInst *inst)
{
    SpirvEmitter *e = flow->e;
    SpvId selector = spirv_id(e, inst->args[0]);
    leave_header(flow);
    Region *region = open_region(flow, new_label(flow));

    flow->words.count = 0;
    push_word(flow, selector);
    push_word(flow, region->merge);
    for (IrRef at = flow->links[e->position]; inst_at(flow, at)->op == OP_CASE;
         at = flow->links[at]) {
        const IrInst *arm = inst_at(flow, at);
        SpvId target = region->merge;
        if (!branches_directly(flow, region, at))
            target = e->slots[at].id = new_label(flow);
        if (arm->count == 1)
            flow->words.items[1] = target;
        for (uint32_t i = 1; i < arm->count; i++) {
            uint32_t literal[2];
            uint32_t count = spirv_literal_words(e, arm->args[i], literal);
            for (uint32_t word = 0; word < count; word++)
                push_word(flow, literal[word]);
            push_word(flow, target);
        }
    }
    write_selection_merge(flow, region);
    spirv_code(e, SpvOpSwitch, flow->words.items, flow->words.count);
    e->block = 0;
}

// Loops

static bool repeats(const Flow *flow, IrRef loop)
{
    IrRef last = flow->links[loop] - 1;
    while (inst_at(flow, last)->op == OP_NOP)
        last--;
    return inst_at(flow, last)->op == OP_REPEAT;
}

// A switch with only its default is the shortest construct that can be broken out of.
static void open_single_trip(Flow *flow)
{
    SpirvEmitter *e = flow->e;
    SpvId selector = spirv_id(e, spirv_u32(e, 0));
    leave_header(flow);
    Region *region = open_region(flow, new_label(flow));
    SpvId body = new_label(flow);
    spirv_code(e, SpvOpSelectionMerge, WORDS(region->merge, SpvSelectionControlMaskNone));
    spirv_code(e, SpvOpSwitch, WORDS(selector, body));
    begin_block(flow, body, false);
}

static void open_loop(Flow *flow, const IrInst *inst)
{
    SpirvEmitter *e = flow->e;
    SpvId entry = e->block;
    SpvId header = new_label(flow);
    branch(flow, header);
    begin_block(flow, header, true);
    Region *loop = open_region(flow, new_label(flow));
    loop->header = header;
    flow->open_header = loop;

    for (IrRef at = next_position(flow, e->position); inst_at(flow, at)->op == OP_PARAM;
         at = next_position(flow, at)) {
        const IrInst *parameter = inst_at(flow, at);
        IrRef initial = inst->args[ir_ref_index(parameter->args[1])];
        IrRef unknown = ir_literal(0);
        e->slots[at].id =
            spirv_id(e, spirv_op(e, SpvOpPhi, parameter->type,
                                 WORDS(initial, ir_literal(entry), unknown, unknown)));
        VEC_PUSH(e->arena, &loop->phi_operands, e->code.count - 2);
    }
}

static void write_repeat(Flow *flow, const IrInst *inst)
{
    SpirvEmitter *e = flow->e;
    Region *loop = flow->regions[inst->args[0]];
    if (!loop->continue_target) {
        if (flow->block_is_shared)
            branch_to_new_block(flow);
        loop->continue_target = e->block;
    }
    IrRef at = loop->opener;
    for (uint32_t i = 0; i < loop->phi_operands.count; i++) {
        at = next_position(flow, at);
        SpvId value = spirv_id(e, inst->args[1 + ir_ref_index(inst_at(flow, at)->args[1])]);
        e->code.items[loop->phi_operands.items[i]] = value;
        e->code.items[loop->phi_operands.items[i] + 1] = e->block;
    }
    branch(flow, loop->header);
    e->code.items[loop->merge_operands + 1] = loop->continue_target;
}

// Results

static SpvId write_result(Flow *flow, const Region *region, const IrInst *result)
{
    SpirvEmitter *e = flow->e;
    uint32_t index = ir_ref_index(result->args[1]);
    const Edge *edges = region->edges.items;
    if (region->edges.count == 0)
        return spirv_id(e, ir_undefined(e->module, result->type));

    bool varies = false;
    flow->words.count = 0;
    for (uint32_t i = 0; i < region->edges.count; i++) {
        varies |= edges[i].values[index] != edges[0].values[index];
        push_word(flow, edges[i].values[index]);
        push_word(flow, ir_literal(edges[i].from));
    }
    if (!varies)
        return spirv_id(e, edges[0].values[index]);
    return spirv_id(e, spirv_op(e, SpvOpPhi, result->type, flow->words.items, flow->words.count));
}

static void close_region(Flow *flow)
{
    SpirvEmitter *e = flow->e;
    const Region *region = flow->innermost;
    flow->innermost = region->outer;
    if (e->outermost == region->opener)
        e->outermost = IR_NONE;
    if (region->opener == IR_FUNCTION_REGION)
        return;
    if (region->merge)
        begin_block(flow, region->merge, true);
    if (inst_at(flow, region->opener)->op == OP_BLOCK)
        flow->innermost->continue_target = region->merge;

    for (IrRef at = next_position(flow, e->position); inst_at(flow, at)->op == OP_RESULT;
         at = next_position(flow, at))
        e->slots[at].id = write_result(flow, region, inst_at(flow, at));
}

static void write_parameter(Flow *flow, const IrInst *inst)
{
    SpirvEmitter *e = flow->e;
    if (!flow->regions[inst->args[0]]->header) {
        IrRef initial = inst_at(flow, inst->args[0])->args[ir_ref_index(inst->args[1])];
        e->slots[e->position].id = spirv_id(e, initial);
    }
}

static void write_structure(Flow *flow, const IrInst *inst)
{
    SpirvEmitter *e = flow->e;
    switch (inst->op) {
    case OP_FUNCTION:
        open_region(flow, 0);
        break;
    case OP_BLOCK:
        open_region(flow, new_label(flow));
        break;
    case OP_IF:
        open_if(flow, inst);
        break;
    case OP_ELSE:
        write_else(flow);
        break;
    case OP_SWITCH:
        open_switch(flow, inst);
        break;
    case OP_CASE:
        begin_arm(flow, e->slots[e->position].id);
        break;
    case OP_LOOP:
        if (repeats(flow, e->position))
            open_loop(flow, inst);
        else
            open_single_trip(flow);
        break;
    case OP_PARAM:
        write_parameter(flow, inst);
        break;
    case OP_END:
        close_region(flow);
        break;
    case OP_EXIT:
        if (e->block)
            write_exit(flow, inst);
        break;
    case OP_REPEAT:
        write_repeat(flow, inst);
        break;
    case OP_UNREACHABLE:
        if (e->block)
            terminate(flow, SpvOpUnreachable);
        break;
    default:
        break;
    }
}

void spirv_write_body(SpirvEmitter *e)
{
    Flow flow = {
        .e = e,
        .links = ir_link_regions(e->fn, e->arena),
        .regions = ARENA_ARRAY(e->arena, Region *, ir_inst_count(e->fn)),
    };
    begin_block(&flow, new_label(&flow), false);
    if (e->entry->prototype)
        spirv_declare_result(e);
    if (e->is_ordered) {
        spirv_move_to(e, IR_FUNCTION_REGION);
        spirv_code(e, SpvOpBeginInvocationInterlockEXT, NULL, 0);
        spirv_move_to(e, IR_NONE);
    }
    while (e->position + 1 < ir_inst_count(e->fn)) {
        spirv_move_to(e, e->position + 1);
        const IrInst *inst = inst_at(&flow, e->position);
        if (ir_op_info[inst->op].effect == IR_EFFECT_CONTROL) {
            write_structure(&flow, inst);
        } else if (spirv_ends_shader(e->module, inst)) {
            leave_header(&flow);
            spirv_write_instruction(e);
            e->block = 0;
        } else {
            spirv_visit(e);
        }
    }
}

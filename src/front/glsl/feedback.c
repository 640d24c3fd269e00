// Transform feedback: gives each output its buffer and offset, and each buffer its stride.
#include "front/glsl/parser.h"

static Qualifiers *own_qualifiers(Parser *p, Variable *variable)
{
    Qualifiers *own = arena_copy(p->arena, variable->qualifiers, sizeof(Qualifiers));
    variable->qualifiers = own;
    return own;
}

void glsl_note_feedback(Parser *p, Qualifiers *qualifiers)
{
    glsl_inherit_layout(qualifiers, &p->shader.stage_output, SLOT_FEEDBACK_BUFFER);
    uint32_t *buffer = &qualifiers->values[SLOT_FEEDBACK_BUFFER];
    if (*buffer >= FEEDBACK_BUFFERS) {
        diag_error(p->env, qualifiers->loc, DIAG_TARGET_LIMIT,
                   "there are only %d buffers for transform feedback", FEEDBACK_BUFFERS);
        *buffer = 0;
    }
    if (!has_layout(qualifiers, SLOT_FEEDBACK_STRIDE))
        return;
    IrOptional *stride = &p->shader.feedback_strides[*buffer];
    if (stride->is_given && stride->value != qualifiers->values[SLOT_FEEDBACK_STRIDE])
        diag_error(p->env, qualifiers->loc, DIAG_MODIFIER,
                   "'xfb_stride' contradicts an earlier declaration");
    *stride = (IrOptional){true, qualifiers->values[SLOT_FEEDBACK_STRIDE]};
}

// With an offset on the block, all members are captured, each after the one before.
void glsl_place_feedback_members(Parser *p, Qualifiers *block, const AstStruct *record)
{
    glsl_note_feedback(p, block);
    uint32_t next = block->values[SLOT_FEEDBACK_OFFSET];
    for (uint32_t i = 0; i < record->fields.count; i++) {
        Variable *member = glsl_variable_of(record->fields.items[i]);
        Qualifiers *own = own_qualifiers(p, member);
        own->loc = own->loc ? own->loc : block->loc;
        glsl_inherit_layout(own, block, SLOT_FEEDBACK_BUFFER);
        if (own->values[SLOT_FEEDBACK_BUFFER] != block->values[SLOT_FEEDBACK_BUFFER])
            diag_error(p->env, own->loc, DIAG_MODIFIER, "'%s' must be in the buffer of its block",
                       text_of(p, member->ast.name));
        glsl_note_feedback(p, own);
        if (!has_layout(own, SLOT_FEEDBACK_OFFSET)) {
            glsl_inherit_layout(own, block, SLOT_FEEDBACK_OFFSET);
            own->values[SLOT_FEEDBACK_OFFSET] =
                i ? round_up_u32(next, ast_type_alignment(member->ast.type)) : next;
        }
        next = own->values[SLOT_FEEDBACK_OFFSET] + ast_type_size(member->ast.type);
    }
}

void glsl_place_feedback(Parser *p, Variable *variable)
{
    if (!p->shader.has_feedback || !has_word(variable, WORD(OUT)))
        return;
    Qualifiers *own = own_qualifiers(p, variable);
    if (variable->is_block)
        glsl_place_feedback_members(p, own, ast_type_innermost(variable->ast.type)->record);
    else
        glsl_note_feedback(p, own);
}

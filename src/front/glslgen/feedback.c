// Checks the buffers of transform feedback, and decorates the outputs that go there.
#include "front/glslgen/expand.h"

typedef struct Capture {
    const Variable *variable;
    const Varying *varying;
    uint32_t buffer;
    uint32_t offset;
    uint64_t end;
} Capture;

typedef struct Feedback {
    Generator *gen;
    VEC(Capture) captures;
} Feedback;

static void refuse(const Feedback *f, const Variable *variable, const char *problem)
{
    diag_error(f->gen->env, variable->ast.loc, DIAG_PACKOFFSET, "'%s' %s",
               atom_text(f->gen->env, variable->ast.name), problem);
}

static void collect(Feedback *f, const Variable *variable, const Varying *varying, uint32_t element)
{
    const uint32_t *values = variable->qualifiers->values;
    if (!has_layout(variable->qualifiers, SLOT_FEEDBACK_OFFSET))
        return;
    uint32_t offset = values[SLOT_FEEDBACK_OFFSET];
    Capture capture = {variable, varying, values[SLOT_FEEDBACK_BUFFER] + element, offset,
                       (uint64_t)offset + ast_type_size(variable->ast.type)};
    if (capture.buffer >= FEEDBACK_BUFFERS) {
        refuse(f, variable, "needs more buffers for transform feedback than there are");
        return;
    }
    if (offset % ast_type_alignment(variable->ast.type))
        refuse(f, variable, "needs an 'xfb_offset' that is a multiple of its widest component");
    for (uint32_t i = 0; i < f->captures.count; i++) {
        const Capture *other = &f->captures.items[i];
        if (other->buffer == capture.buffer && offset < other->end && other->offset < capture.end) {
            refuse(f, variable, "overlaps another output in its buffer");
            return;
        }
    }
    VEC_PUSH(f->gen->env->arena, &f->captures, capture);
}

// Each element of an array of blocks goes to the next buffer.
static void collect_block(Feedback *f, const AstType *type, const Varying *varying,
                          uint32_t *element)
{
    for (uint32_t i = 0; !type->record && i < type->count && *element <= FEEDBACK_BUFFERS; i++)
        collect_block(f, type->element, &varying->parts[i], element);
    for (uint32_t i = 0; type->record && i < type->record->fields.count; i++)
        collect(f, glsl_variable_of(type->record->fields.items[i]), &varying->parts[i], *element);
    *element += type->record != NULL;
}

static uint32_t stride_of(const Feedback *f, const Capture *capture)
{
    uint32_t end = 0;
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < f->captures.count; i++) {
        const Capture *each = &f->captures.items[i];
        if (each->buffer == capture->buffer) {
            end = max_u32(end, (uint32_t)each->end);
            alignment = max_u32(alignment, ast_type_alignment(each->variable->ast.type));
        }
    }
    const IrOptional *strides = glsl_shader_of(f->gen)->feedback_strides;
    IrOptional given = strides[capture->buffer];
    if (!given.is_given)
        given = strides[capture->variable->qualifiers->values[SLOT_FEEDBACK_BUFFER]];
    if (given.is_given && (capture->end > given.value || given.value % alignment))
        refuse(f, capture->variable, "does not suit the 'xfb_stride' of its buffer");
    return given.is_given ? given.value : round_up_u32(end, alignment);
}

static void decorate(const Feedback *f, Capture part, const AstType *type, uint32_t stride)
{
    IrModule *module = f->gen->module;
    IrRef global = part.varying->global;
    if (global) {
        glsl_decorate_global(module, global, DECORATION_FEEDBACK_BUFFER, &part.buffer);
        glsl_decorate_global(module, global, DECORATION_FEEDBACK_STRIDE, &stride);
        glsl_decorate_global(module, global, DECORATION_OFFSET, &part.offset);
    }
    const Varying *parts = part.varying->parts;
    for (uint32_t i = 0; parts && i < (type->record ? type->record->fields.count : type->count);
         i++) {
        const AstType *inner = type->record ? type->record->fields.items[i]->type : type->element;
        part.varying = &parts[i];
        part.offset = round_up_u32(part.offset, ast_type_alignment(inner));
        decorate(f, part, inner, stride);
        part.offset += ast_type_size(inner);
    }
}

void glsl_capture_outputs(Generator *gen)
{
    const GlslShader *shader = glsl_shader_of(gen);
    Feedback f = {.gen = gen};
    for (uint32_t i = 0; i < shader->interface.count; i++) {
        const Variable *output = shader->interface.items[i];
        if (output->is_block && has_word(output, WORD(OUT)))
            collect_block(&f, output->ast.type, &output->varying, &(uint32_t){0});
        else
            collect(&f, output, &output->varying, 0);
    }
    for (uint32_t i = 0; i < f.captures.count; i++) {
        const Capture *capture = &f.captures.items[i];
        decorate(&f, *capture, capture->variable->ast.type, stride_of(&f, capture));
    }
}

// Source files and lines for debuggers, and printf.
#include <string.h>

#include "back/spirv/emitter.h"
#include "base/source.h"

enum {
    // Leaves room in an instruction for its other operands.
    MAX_TEXT_BYTES = (SPIRV_MAX_INSTRUCTION_WORDS - 8) * 4,
    DEBUG_PRINTF_INSTRUCTION = 1,
    UTF8_TAIL_MASK = 0xc0,
    UTF8_TAIL = 0x80,
};

static SpvId write_string(SpirvEmitter *e, const char *text)
{
    SpvId id = spirv_new_id(&e->out);
    spirv_write_text(&e->out, SECTION_SOURCES, SpvOpString, &id, 1, text);
    return id;
}

static SpvSourceLanguage source_language(const SpirvEmitter *e)
{
    IrSourceLabel label = e->module->source_label;
    if (!label.glsl_version)
        return SpvSourceLanguageHLSL;
    return label.is_es ? SpvSourceLanguageESSL : SpvSourceLanguageGLSL;
}

// Profile 6_2 is version 620.
static uint32_t source_version(const SpirvEmitter *e)
{
    if (e->module->source_label.glsl_version)
        return e->module->source_label.glsl_version;
    uint32_t model = e->module->profile.model;
    return model / MODEL(1, 0) * 100 + model % MODEL(1, 0) * 10;
}

static size_t chunk_length(const char *text, size_t length)
{
    if (length <= MAX_TEXT_BYTES)
        return length;
    size_t cut = MAX_TEXT_BYTES;
    while (cut > 1 && (text[cut] & UTF8_TAIL_MASK) == UTF8_TAIL)
        cut--;
    return cut;
}

static void write_source(SpirvEmitter *e, const SourceFile *file, SpvId name)
{
    const char *text = file->text;
    size_t length = strlen(text); // A string of SPIR-V ends at a zero byte too.
    uint32_t start = spirv_begin(&e->out, SECTION_SOURCES, SpvOpSource,
                                 WORDS(source_language(e), source_version(e), name));
    for (;;) {
        size_t chunk = chunk_length(text, length);
        spirv_append_text(&e->out, SECTION_SOURCES, text, chunk);
        spirv_end(&e->out, SECTION_SOURCES, start);
        text += chunk;
        length -= chunk;
        if (length == 0)
            return;
        start = spirv_begin(&e->out, SECTION_SOURCES, SpvOpSourceContinued, NULL, 0);
    }
}

void spirv_write_sources(SpirvEmitter *e)
{
    uint32_t count = source_file_count(e->env);
    if (count == 0 || !(e->env->options->debug_info || e->options->embed_source)) {
        spirv_write(&e->out, SECTION_SOURCES, SpvOpSource,
                    WORDS(source_language(e), source_version(e)));
        return;
    }
    e->file_strings = ARENA_ARRAY(e->arena, SpvId, count);
    for (uint32_t i = 0; i < count; i++) {
        const SourceFile *file = source_file(e->env, i);
        e->file_strings[i] = write_string(e, file->name);
        write_source(e, file, e->file_strings[i]);
    }
}

void spirv_write_line(SpirvEmitter *e, SourceLoc loc, uint64_t *current)
{
    if (loc == LOC_NONE)
        return;
    SourcePlace place = source_place(e->env, loc);
    if (!place.file || place.file_index >= source_file_count(e->env))
        return;
    SpvId file = e->file_strings[place.file_index];
    uint64_t line = map_pair_key(file, place.line);
    if (line != *current)
        spirv_write(&e->out, SECTION_FUNCTIONS, SpvOpLine, WORDS(file, place.line, place.column));
    *current = line;
}

IrRef spirv_print(SpirvEmitter *e, const IrInst *inst)
{
    IrRef *operands = ARENA_ARRAY(e->arena, IrRef, inst->count + 2);
    operands[0] = ir_literal(spirv_import(&e->out, "NonSemantic.DebugPrintf"));
    operands[1] = ir_literal(DEBUG_PRINTF_INSTRUCTION);
    operands[2] = ir_literal(write_string(e, atom_text(e->env, ir_ref_index(inst->args[0]))));
    for (uint32_t i = 1; i < inst->count; i++)
        operands[2 + i] = inst->args[i];
    spirv_op(e, SpvOpExtInst, IR_VOID, operands, inst->count + 2);
    return IR_NONE;
}

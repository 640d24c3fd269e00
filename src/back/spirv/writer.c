// Encodes instructions into the sections of a module, and interns types and constants.
#include "back/spirv/writer.h"

#include <string.h>

#include "base/bytes.h"

enum {
    GENERATOR_UNREGISTERED = 0,
    MAX_ID_BOUND = 0x3fffff,
    INITIAL_SECTION_WORDS = 32,
};

void spirv_writer_init(SpirvWriter *w, Env *env, Arena *arena)
{
    *w = (SpirvWriter){.env = env, .arena = arena, .version = env->options->vulkan.spirv_version};
    w->memory_model = SpvMemoryModelGLSL450;
    spirv_require(w, SpvCapabilityShader);
    spirv_set_addressing(w, SpvAddressingModelLogical);
}

void spirv_set_addressing(SpirvWriter *w, SpvAddressingModel model)
{
    w->sections[SECTION_MEMORY_MODEL].count = 0;
    spirv_write(w, SECTION_MEMORY_MODEL, SpvOpMemoryModel, WORDS(model, w->memory_model));
}

Bytes spirv_writer_finish(SpirvWriter *w)
{
    if (w->last_id >= MAX_ID_BOUND)
        diag_limit(w->env, LOC_NONE, "a SPIR-V module can have at most %d ids", MAX_ID_BOUND);

    size_t word_count = SPIRV_HEADER_WORDS;
    for (uint32_t i = 0; i < SECTION_COUNT; i++)
        word_count += w->sections[i].count;
    Buffer out = {.arena = w->env->arena};
    buffer_reserve(&out, word_count * sizeof(uint32_t));
    buffer_append_words(
        &out, WORDS(SpvMagicNumber, w->version, GENERATOR_UNREGISTERED, w->last_id + 1, 0));
    for (uint32_t i = 0; i < SECTION_COUNT; i++)
        buffer_append_words(&out, w->sections[i].items, w->sections[i].count);
    return buffer_bytes(&out);
}

uint32_t spirv_instruction_head(SpirvWriter *w, SpvOp op, uint32_t operand_count)
{
    if (operand_count >= SPIRV_MAX_INSTRUCTION_WORDS)
        diag_limit(w->env, w->loc, "a SPIR-V instruction cannot have the %u operands needed here",
                   operand_count);
    return (operand_count + 1) << SpvWordCountShift | op;
}

static uint32_t *extend(SpirvWriter *w, U32Vec *vec, uint32_t count)
{
    VEC_RESERVE(w->arena, vec, max_u32(vec->count + count, INITIAL_SECTION_WORDS));
    vec->count += count;
    return vec->items + vec->count - count;
}

void spirv_append(SpirvWriter *w, SpirvSection section, const uint32_t *words, uint32_t count)
{
    if (count > 0)
        memcpy(extend(w, &w->sections[section], count), words, count * sizeof(uint32_t));
}

void spirv_append_text(SpirvWriter *w, SpirvSection section, const char *text, size_t length)
{
    uint32_t count = (uint32_t)(length / sizeof(uint32_t)) + 1;
    uint32_t *words = extend(w, &w->sections[section], count);
    words[count - 1] = 0;
    memcpy(words, text, length);
    // The first character is the lowest byte. On most machines this loop compiles to nothing.
    for (uint32_t i = 0; i < count; i++)
        words[i] = read_u32((const uint8_t *)&words[i]);
}

uint32_t spirv_begin(SpirvWriter *w, SpirvSection section, SpvOp op, const uint32_t *words,
                     uint32_t count)
{
    uint32_t start = w->sections[section].count;
    uint32_t *room = extend(w, &w->sections[section], count + 1);
    room[0] = op;
    for (uint32_t i = 0; i < count; i++)
        room[i + 1] = words[i];
    return start;
}

void spirv_end(SpirvWriter *w, SpirvSection section, uint32_t start)
{
    U32Vec *vec = &w->sections[section];
    vec->items[start] = spirv_instruction_head(w, (SpvOp)vec->items[start], vec->count - start - 1);
}

void spirv_write(SpirvWriter *w, SpirvSection section, SpvOp op, const uint32_t *words,
                 uint32_t count)
{
    spirv_end(w, section, spirv_begin(w, section, op, words, count));
}

void spirv_write_text(SpirvWriter *w, SpirvSection section, SpvOp op, const uint32_t *words,
                      uint32_t count, const char *text)
{
    uint32_t start = spirv_begin(w, section, op, words, count);
    spirv_append_text(w, section, text, strlen(text));
    spirv_end(w, section, start);
}

SpvId spirv_declare(SpirvWriter *w, SpvOp op, SpvId type, const uint32_t *words, uint32_t count)
{
    SpvId id = spirv_new_id(w);
    const uint32_t first[] = {type, id};
    uint32_t start = spirv_begin(w, SECTION_DECLARATIONS, op, first + !type, type ? 2 : 1);
    spirv_append(w, SECTION_DECLARATIONS, words, count);
    spirv_end(w, SECTION_DECLARATIONS, start);
    return id;
}

SpvId spirv_intern(SpirvWriter *w, SpvOp op, SpvId type, const uint32_t *words, uint32_t count)
{
    w->key.count = 0;
    uint32_t *key = extend(w, &w->key, count + 2);
    key[0] = op;
    key[1] = type;
    if (count > 0)
        memcpy(key + 2, words, count * sizeof(uint32_t));
    SpvId *id = word_map_slot(w->arena, &w->interned, key, count + 2);
    if (!*id)
        *id = spirv_declare(w, op, type, words, count);
    return *id;
}

void spirv_name(SpirvWriter *w, SpvId id, const char *name)
{
    if (*name)
        spirv_write_text(w, SECTION_NAMES, SpvOpName, &id, 1, name);
}

static bool is_new_decoration(SpirvWriter *w, SpvId id, SpvDecoration decoration)
{
    uint64_t key = map_pair_key(id, decoration);
    if (map_get(&w->decorations, key))
        return false;
    map_put(w->arena, &w->decorations, key, true);
    return true;
}

void spirv_claim_decoration(SpirvWriter *w, SpvId id, SpvDecoration decoration)
{
    is_new_decoration(w, id, decoration);
}

void spirv_decorate(SpirvWriter *w, SpvId id, SpvDecoration decoration)
{
    if (is_new_decoration(w, id, decoration))
        spirv_write(w, SECTION_DECORATIONS, SpvOpDecorate, WORDS(id, decoration));
}

void spirv_decorate_with(SpirvWriter *w, SpvId id, SpvDecoration decoration, uint32_t value)
{
    if (is_new_decoration(w, id, decoration))
        spirv_write(w, SECTION_DECORATIONS, SpvOpDecorate, WORDS(id, decoration, value));
}

void spirv_decorate_member(SpirvWriter *w, SpvId id, const uint32_t *words, uint32_t count)
{
    uint32_t start = spirv_begin(w, SECTION_DECORATIONS, SpvOpMemberDecorate, &id, 1);
    spirv_append(w, SECTION_DECORATIONS, words, count);
    spirv_end(w, SECTION_DECORATIONS, start);
}

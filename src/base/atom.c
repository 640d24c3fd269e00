// Interning. The look-up itself is in atom_table.h.
#include "base/atom_table.h"

#include "base/env.h"
#include "base/pool.h"

enum {
    FIRST_SLOT_COUNT = 2048,
    FIRST_ENTRY_COUNT = 512,
};

AtomTable *atom_table_create(Arena *arena)
{
    AtomTable *table = ARENA_NEW(arena, AtomTable);
    table->arena = arena;
    table->slots = ARENA_ARRAY(arena, uint32_t, FIRST_SLOT_COUNT);
    table->slot_mask = FIRST_SLOT_COUNT - 1;
    VEC_RESERVE(arena, &table->entries, FIRST_ENTRY_COUNT);
    VEC_PUSH(arena, &table->entries, (AtomEntry){.text = ""});
    return table;
}

static void enter(AtomTable *table, Atom atom)
{
    uint32_t hash = table->entries.items[atom].hash;
    uint32_t index = hash;
    while (table->slots[index & table->slot_mask])
        index++;
    table->slots[index & table->slot_mask] = (hash & ~(uint32_t)ATOM_MASK) | atom;
}

static void grow(AtomTable *table)
{
    uint32_t slot_count = (table->slot_mask + 1) * 4;
    table->slots = ARENA_ARRAY(table->arena, uint32_t, slot_count);
    table->slot_mask = slot_count - 1;
    for (Atom atom = 1; atom < table->entries.count; atom++)
        enter(table, atom);
    VEC_RESERVE(table->arena, &table->entries, slot_count / 2);
}

Atom atom_table_add(AtomTable *table, const char *text, uint32_t length, uint32_t hash)
{
    Atom atom = table->entries.count;
    if (atom > ATOM_MASK)
        diag_limit(table->arena->pool->env, LOC_NONE, "more than %d distinct names", ATOM_MASK);
    if (atom > table->slot_mask / 2)
        grow(table);

    size_t tail_offset = length - length % ATOM_WORD;
    char *copy = arena_alloc(table->arena, tail_offset + ATOM_WORD);
    memset(copy + tail_offset, 0, ATOM_WORD);
    memcpy(copy, text, length);
    VEC_PUSH(table->arena, &table->entries, (AtomEntry){copy, length, hash});
    enter(table, atom);
    return atom;
}

Atom atom_intern(Env *env, const char *text, size_t length)
{
    if (!length)
        return ATOM_NONE;
    char tail[ATOM_WORD] = {0};
    size_t rest = length % ATOM_WORD;
    memcpy(tail, text + length - rest, rest);
    return atom_table_intern(env->atoms, text, (uint32_t)length, atom_load_word(tail));
}

Atom atom_from_text(Env *env, const char *text)
{
    return atom_intern(env, text, strlen(text));
}

const char *atom_text(const Env *env, Atom atom)
{
    return env->atoms->entries.items[atom].text;
}

uint32_t atom_length(const Env *env, Atom atom)
{
    return env->atoms->entries.items[atom].length;
}

uint32_t atom_count(const Env *env)
{
    return env->atoms->entries.count;
}

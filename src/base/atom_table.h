// The inside of the atom table, so that the lexer can inline a look-up.
//
// Texts are hashed and compared in words of eight bytes. A stored text ends with its `tail`: the
// bytes after the last whole word, filled up with zeros.
#ifndef REFRACT_BASE_ATOM_TABLE_H
#define REFRACT_BASE_ATOM_TABLE_H

#include <string.h>

#include "base/atom.h"
#include "base/hash.h"
#include "base/vec.h"

enum {
    ATOM_WORD = sizeof(uint64_t),
    ATOM_MASK = (1 << ATOM_BITS) - 1
};

typedef struct AtomEntry {
    const char *text;
    uint32_t length;
    uint32_t hash;
} AtomEntry;

struct AtomTable {
    Arena *arena;
    VEC(AtomEntry) entries;
    uint32_t *slots; // An atom under the high bits of its hash, or zero.
    uint32_t slot_mask;
};

AtomTable *atom_table_create(Arena *arena);

// Adds a text that is not in the table.
Atom atom_table_add(AtomTable *table, const char *text, uint32_t length, uint32_t hash);

static inline uint64_t atom_load_word(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

static ALWAYS_INLINE bool atom_entry_matches(const AtomEntry *entry, const char *text,
                                             uint32_t length, uint64_t tail)
{
    if (entry->length != length)
        return false;
    uint32_t at = 0;
    for (; at + ATOM_WORD <= length; at += ATOM_WORD) {
        if (atom_load_word(entry->text + at) != atom_load_word(text + at))
            return false;
    }
    return atom_load_word(entry->text + at) == tail;
}

static ALWAYS_INLINE Atom atom_table_intern(AtomTable *table, const char *text, uint32_t length,
                                            uint64_t tail)
{
    uint64_t state = hash_add(0, tail);
    for (uint32_t at = 0; at + ATOM_WORD <= length; at += ATOM_WORD)
        state = hash_add(state, atom_load_word(text + at));
    uint32_t hash = hash_finish(state);

    for (uint32_t index = hash;; index++) {
        uint32_t slot = table->slots[index & table->slot_mask];
        if (!slot)
            return atom_table_add(table, text, length, hash);
        Atom atom = slot & ATOM_MASK;
        if ((slot ^ hash) <= ATOM_MASK &&
            atom_entry_matches(&table->entries.items[atom], text, length, tail))
            return atom;
    }
}

// For a text that is not empty and has a word of readable memory after it.
static ALWAYS_INLINE Atom atom_table_intern_padded(AtomTable *table, const char *text,
                                                   uint32_t length)
{
    static const char masks[2 * ATOM_WORD] = "\xff\xff\xff\xff\xff\xff\xff\xff";
    uint32_t rest = length % ATOM_WORD;
    uint64_t tail = atom_load_word(text + length - rest) & atom_load_word(masks + ATOM_WORD - rest);
    return atom_table_intern(table, text, length, tail);
}

#endif

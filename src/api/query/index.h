// Says what each name in the source stands for, in two steps.
//
// index.c takes what the parser and the preprocessor have resolved. scan.c then reads the files
// token by token, and settles the rest: builtins, and by their spelling the names in text that was
// never checked, such as false #if groups and templates or macros that nothing uses.
#ifndef REFRACT_API_QUERY_INDEX_H
#define REFRACT_API_QUERY_INDEX_H

#include "api/query/query.h"

typedef struct Resolution {
    struct Resolution *next; // Of the same token.
    Entity *entity;
    bool is_declaration;
    uint32_t length; // Only of an include's name.
} Resolution;

// The entities of one spelling that a guess can choose from.
typedef struct Namesakes {
    Entity *global;
    Entity *member;
    Entity *macro;
    Entity *latest; // The declaration that the scan has passed last.
    Site latest_place;
} Namesakes;

typedef struct Mention {
    refract_span span;
    Entity *entity;
    bool is_declaration;
} Mention;

typedef struct Index {
    Query *q;
    Env *env;
    Atom only_name;
    uint32_t *first_sources; // For each file, the first of its name: paths can lead there twice.
    VEC(Entity *) entities;
    WordMap entity_numbers; // From a place and a name, counting from 1.
    Map resolutions;        // By place.
    Map namesakes;          // By atom.
    Map builtins;           // By atom and kind.
    Map overloads;          // By scope and atom, the first.
    Map macro_bodies;       // By location, the macro.
    VEC(Mention) mentions;
    VEC(refract_span) inactive;
} Index;

// index.c

void index_build(Index *index);
Site index_place(const Index *index, SourceLoc loc);
Namesakes *index_namesakes(Index *index, Atom name);
// The one entity of that name and place, or NULL if it has no place or its name is not asked for.
Entity *index_declare(Index *index, Entity model, Atom name);
Entity *index_add_entity(Index *index, Entity model);
Entity *index_builtin(Index *index, Atom name, refract_entity_kind kind);
Entity *index_group(Entity *entity);
// `b` may be NULL.
void index_unite(Entity *a, Entity *b);

// scan.c

void index_scan_file(Index *index, uint32_t source);

static inline bool index_wants(const Index *index, Atom name)
{
    return name && (!index->only_name || name == index->only_name);
}

static inline uint64_t place_key(Site place)
{
    return map_pair_key(place.source, place.offset);
}

#endif

// Source files, and what a SourceLoc means.
//
// Each reading of a file and each macro expansion owns a range of locations. Locations say nothing
// about the order of tokens. Lines and columns are computed only when somebody asks.
//
// A parse that compiles share sees none of these, but the numbers of its tokens. Its tree is then
// the same wherever those tokens stand. The functions here take either kind.
#ifndef REFRACT_BASE_SOURCE_H
#define REFRACT_BASE_SOURCE_H

#include "base/arena.h"
#include "base/diag.h"

enum {
    // Zero bytes after a file's text, so that a scanner may read whole vectors.
    SOURCE_PADDING = 32
};

typedef struct SourceSet SourceSet;

// Where the lines of a file start, as far as anybody has asked.
typedef struct LineStarts {
    Arena *arena; // That of the file.
    U32Vec offsets;
    uint32_t searched;
} LineStarts;

// Immutable, so that compiles can share it.
typedef struct SourceFile {
    const char *name;
    const char *text; // UTF-8 without a byte order mark.
    LineStarts *lines;
    uint32_t size;
    Atom identity;    // Equal for all paths of one file. ATOM_NONE if the text is not from a file.
    bool is_built_in; // The compiler holds its text, so no build depends on it.
    bool is_cached;   // A FileCache owns it, so its address stands for its text.
} SourceFile;

typedef struct SourcePlace {
    const char *file_name; // As #line has set it. NULL for LOC_NONE, where all else is zero too.
    uint32_t line;         // From 1, as #line has set it.
    uint32_t column;       // From 1, in bytes.
    const SourceFile *file;
    uint32_t file_index;   // For source_file.
    const char *line_text; // Not zero-terminated.
    uint32_t line_length;
    SourceLoc included_from; // LOC_NONE in the main file.
} SourcePlace;

// A location inside a macro expansion gives the place where the outermost macro was used.
SourcePlace source_place(Env *env, SourceLoc loc);

// How often the compile has asked for a place.
uint32_t source_place_count(const Env *env);

// The same place as a count of bytes from the start of its file.
uint32_t source_offset(const Env *env, SourceLoc loc);

typedef struct SourceExpansion {
    Atom macro;
    SourceLoc use;      // The macro's name where it was expanded, maybe inside another expansion.
    SourceLoc spelling; // The token in the macro's definition.
} SourceExpansion;

#define FIRST_EXPANSION_LOC UINT32_C(0x80000000)
#define FIRST_NUMBERED_LOC UINT32_C(0xF0000000)

// `loc` is not the number of a token.
static inline bool source_is_in_expansion(SourceLoc loc)
{
    return loc >= FIRST_EXPANSION_LOC;
}

// Returns false if `loc` is not inside a macro expansion.
bool source_expansion(const Env *env, SourceLoc loc, SourceExpansion *expansion);

// The distinct files that the compile has read, in order. The main file is the first.
uint32_t source_file_count(const Env *env);
const SourceFile *source_file(const Env *env, uint32_t index);

// From now on FIRST_NUMBERED_LOC + n stands for the place that lies n strides after `first`.
void source_number_tokens(Env *env, const SourceLoc *first, size_t stride);
// What the number of a token stands for. Tokens that a macro has copied have one place.
SourceLoc source_unnumbered(const Env *env, SourceLoc loc);

// The rest is for the preprocessor.

SourceSet *source_set_create(Arena *arena);

// Returns the file's index. Adding a file again gives the same one.
uint32_t source_add_file(Env *env, const SourceFile *file);

// Returns the location of the file's first byte.
SourceLoc source_begin_reading(Env *env, const SourceFile *file, SourceLoc included_from);

// Gives `size` new locations to the macro body at `spelling`, and returns the first.
SourceLoc source_begin_expansion(Env *env, const SourceExpansion *expansion, uint32_t size);

// The expansions in turn, as source_begin_expansion was given them. NULL after the last.
const SourceExpansion *source_expansion_at(const Env *env, uint32_t index);
uint32_t source_expansion_size(const Env *env, uint32_t index);
uint32_t source_expansion_count(const Env *env);
SourceLoc source_next_expansion_loc(const Env *env);

// These two hold from `loc` to the end of that reading, and must come in source order.
// The line after the one of `loc` gets the number `line`. A NULL name keeps the present one.
void source_set_line(Env *env, SourceLoc loc, uint32_t line, const char *file_name);
void source_set_warning_rules(Env *env, SourceLoc loc, const WarningRule *rules);
const WarningRule *source_warning_rules(const Env *env, SourceLoc loc);

#endif

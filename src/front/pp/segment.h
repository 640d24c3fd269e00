// A segment is what the preprocessor has made of a piece of one file, kept so that later compiles
// need not read that piece again. record.c makes segments, and replay.c uses them.
//
// The piece holds only text, definitions and conditionals. All other directives are obeyed afresh
// between segments, so includes are searched for as ever. What is left depends on nothing but the
// names that were looked up, and a segment fits wherever those mean the same. Replaying it leaves
// the preprocessor exactly as reading the piece would.
#ifndef REFRACT_FRONT_PP_SEGMENT_H
#define REFRACT_FRONT_PP_SEGMENT_H

#include "front/pp/internal.h"

// Where the reading of a file stands.
typedef struct FileState {
    const char *cursor;
    LexerStop stop;
    uint32_t top_level_items;
    Atom guard;
    uint32_t conditional_count;
    const Conditional *conditionals; // Those of this file.
} FileState;

// A macro from before the segment that it has looked up.
typedef struct UsedMacro {
    Atom name;
    Atom value; // The first token of a predefined macro.
    uint8_t kind;
    bool is_variadic;
    uint16_t parameter_count;
    const Atom *parameters;
    Bytes body; // With the character that ends its line. The data is NULL for a predefined macro.
} UsedMacro;

typedef struct Definition {
    Atom name;
    const Macro *macro; // NULL for #undef.
} Definition;

typedef struct KeptExpansion {
    SourceExpansion expansion; // It has no spelling if the macro is from before the segment.
    uint32_t size;
} KeptExpansion;

// Its locations are those of the compile that made it.
typedef struct Segment {
    const struct Segment *next; // Another that starts at the same address.
    Atom settings;
    uint32_t glsl_version;
    bool is_glsl_es;
    FileState before;
    U32Vec plain_names; // They were looked up, and were no macros.
    VEC(UsedMacro) used_macros;

    SourceLoc file_start;
    SourceLoc first_expansion;
    FileState after;
    TokenSpan tokens;
    VEC(Definition) definitions;
    VEC(KeptExpansion) expansions;
    uint64_t work;
    bool has_qualified_name;
} Segment;

FileState pp_file_state(const Preprocessor *pp, const OpenFile *open);
// What identifies a macro that no file defines, among those of its name.
Atom pp_predefined_value(Preprocessor *pp, Macro *macro);

void pp_begin_recording(Preprocessor *pp, const OpenFile *open);
// Whether the recording has passed a place at which all compiles cut.
bool pp_recording_is_full(const Preprocessor *pp, const OpenFile *open);
void pp_end_recording(Preprocessor *pp, const OpenFile *open);

#endif

// What the files of the preprocessor share.
//
// Tokens come from a stack of frames. The bottom one holds a run of lines from the open file, and
// reader.c refills it, obeying the directives between runs. Each macro being expanded has a frame
// above that. expand.c copies from the top frame to the output until it meets a macro's name.
#ifndef REFRACT_FRONT_PP_INTERNAL_H
#define REFRACT_FRONT_PP_INTERNAL_H

#include <string.h>

#include "base/env.h"
#include "front/ast/notes.h"
#include "front/pp/lexer.h"
#include "front/pp/pp.h"

typedef enum MacroKind {
    MACRO_OBJECT,
    MACRO_FUNCTION,
    MACRO_LINE,
    MACRO_FILE,
    MACRO_BASE_FILE,
    MACRO_INCLUDE_LEVEL,
    MACRO_COUNTER,
    MACRO_PRAGMA,
    MACRO_DEFINED,
    MACRO_HAS_INCLUDE,
    MACRO_HAS_FEATURE, // And its relatives, which are all false.
} MacroKind;

// Most macros of a large project are never used, so a body is lexed only at its first use.
typedef struct Macro {
    const SourceFile *file; // NULL for a predefined macro.
    const Atom *parameters;
    const Token *body; // NULL until it is lexed. Locations are offsets from `body_offset`.
    uint32_t body_count;
    uint32_t body_offset; // In the file. Without one, the row in predefined.def.
    SourceLoc file_start;
    SourceLoc loc;
    uint32_t checked_at; // The value of `definition_count` for which `reaches_cycle` holds.
    uint16_t parameter_count;
    uint8_t kind; // MacroKind
    bool is_variadic : 1;
    bool has_paste : 1;
    bool is_expanding : 1;
    bool reaches_cycle : 1;
} Macro;

typedef struct Frame {
    const Token *next;
    const Token *end;
    SourceLoc shift;  // Added to each token's location.
    bool is_floor;    // Reading ends with this frame.
    Macro *macro;     // Is expanding until the frame is left.
    TokenVec *buffer; // Given back when the frame is left.
} Frame;

// The ranges of a macro argument's tokens in the two buffers of its call.
typedef struct Argument {
    uint32_t start;
    uint32_t count;
    uint32_t expanded_start;
    uint32_t expanded_count;
    bool is_expanded;
} Argument;

typedef struct Conditional {
    SourceLoc loc;
    bool was_taken;
    bool has_else;
} Conditional;

typedef struct OpenFile {
    const SourceFile *file;
    Lexer lexer;
    LexerStop stop;
    SourceLoc start;
    uint32_t first_conditional;
    // The file is guarded if all it has at the top level is one `#ifndef guard` without `#else`.
    uint32_t top_level_items;
    Atom guard;
} OpenFile;

// A macro whose body is being searched for a cycle.
typedef struct MacroVisit {
    Macro *macro;
    uint32_t next;
} MacroVisit;

typedef struct SavedMacro {
    uint32_t number;
    uint32_t earlier; // The index plus one of the next saved macro of this name.
} SavedMacro;

typedef struct Recorder Recorder;

struct Preprocessor {
    Env *env;
    Arena *arena;
    FileCache *cache;
    IncludeHandler *include_handler;
    void *include_user;
    bool handler_takes_paths;
    const Rules *rules;
    bool has_qualified_name;
    bool is_writing_text;
    uint32_t glsl_version; // Zero before #version.
    bool is_glsl_es;
    bool may_define_extensions; // GL_EXT_spirv_intrinsics lets the source do so.

    U32Vec macro_numbers; // By atom: an index into `macros`, or zero.
    VEC(Macro *) macros;
    VEC(SavedMacro) saved_macros;
    Map last_saved_macro;      // By atom: an index into `saved_macros`, plus one.
    uint32_t definition_count; // Changes whenever a name gets another meaning.
    uint32_t counter;

    TokenVec *output;
    uint32_t header_tokens; // How much of the output had been made when the last include ended.
    uint32_t open_uses;     // Of macros whose names have been read, and not yet replaced.
    Recorder *recorder;     // NULL unless it uses segments.
    bool is_recording;

    VEC(Frame) frames;
    VEC(Argument) arguments;
    VEC(TokenVec *) spare_buffers;
    Buffer spelling; // For one token that is being made.
    uint64_t expansion_work;
    SourceLoc expansion_end;  // The last token of the latest macro use in a file, for __LINE__.
    uint32_t depth;           // Of arguments within arguments.
    uint32_t condition_depth; // The depth at which a condition is being expanded, or zero.
    VEC(MacroVisit) visits;

    VEC(OpenFile) files;
    VEC(Conditional) conditionals;
    Map identities; // By address, of the files that are not from disk.
    Map guards;     // From a file's identity to its guard, or to GUARD_ONCE.
    TokenVec run;
    uint64_t bytes_read;

    const WarningRule *warning_rules;
    VEC(const WarningRule *) saved_warning_rules;
};

#define GUARD_ONCE UINT32_MAX

// A run of tokens that something else owns.
typedef struct TokenSpan {
    const Token *items;
    uint32_t count;
} TokenSpan;

typedef struct IntegerLiteral {
    uint64_t value;
    bool is_valid;
    bool is_unsigned;
    bool is_too_large; // For the dialect's conditions.
} IntegerLiteral;

static inline TokenSpan span_of(const TokenVec *tokens)
{
    return (TokenSpan){tokens->items, tokens->count};
}

static inline OpenFile *pp_open_file(Preprocessor *pp)
{
    return &VEC_LAST(&pp->files);
}

static inline SourceLoc pp_cursor_loc(const OpenFile *open)
{
    return open->start + (SourceLoc)(open->lexer.cursor - open->lexer.text);
}

// replay.c
// Call it before each step in the open file. Returns true if it has made that step, and more.
bool pp_replay_segment(Preprocessor *pp, OpenFile *open);

// record.c
// These three are for the time of `is_recording`.
void pp_record_lookup(const Preprocessor *pp, Atom name);
void pp_record_lookups(const Preprocessor *pp, const Token *first, const Token *end);
void pp_record_definition(Preprocessor *pp, Atom name, uint32_t number);
// For what depends on more than the text and the macros.
void pp_drop_recording(Preprocessor *pp);

static inline Macro *pp_find_macro(const Preprocessor *pp, Atom name)
{
    if (pp->is_recording)
        pp_record_lookup(pp, name);
    return pp->macros.items[name < pp->macro_numbers.count ? pp->macro_numbers.items[name] : 0];
}

static inline void pp_append_tokens(Preprocessor *pp, TokenVec *out, const Token *tokens,
                                    uint32_t count)
{
    VEC_RESERVE(pp->arena, out, (size_t)out->count + count);
    memcpy(out->items + out->count, tokens, count * sizeof *tokens);
    out->count += count;
}

// pp.c
TokenVec *pp_take_buffer(Preprocessor *pp);
void pp_give_back_buffer(Preprocessor *pp, TokenVec *buffer);
bool pp_is_word(const Preprocessor *pp, Token token, const char *word);
// Reports a mistake that fxc's preprocessor, run by itself, lets pass.
void pp_report_mistake(Preprocessor *pp, SourceLoc loc, DiagId id, const char *message);

// spelling.c
Token pp_make_number(Preprocessor *pp, uint32_t value, SourceLoc loc);
Token pp_make_string(Preprocessor *pp, const char *text, SourceLoc loc);
Token pp_stringify(Preprocessor *pp, TokenSpan tokens, char quote, SourceLoc loc);
// Replaces the last token of `out` with what it and `right` spell together. `body_loc` is in the
// expansion that pastes.
void pp_paste(Preprocessor *pp, TokenVec *out, Token right, SourceLoc body_loc);
void pp_append_spellings(const Preprocessor *pp, TokenSpan tokens, Buffer *out);
// Resolves only `\\` and `\"`, so that a Windows path may be written with single backslashes.
void pp_append_path_text(const Preprocessor *pp, Token string, Buffer *out);
// Appends the tokens of `pp->spelling`, all at `loc`.
void pp_lex_spelling(Preprocessor *pp, SourceLoc loc, TokenVec *out);
// Cuts fxc's qualified names into the names and the `::` that a parser expects.
void pp_split_qualified_names(Preprocessor *pp, TokenVec *tokens);

// macro.c
void pp_cover_atoms(Preprocessor *pp);
void pp_add_macro(Preprocessor *pp, Atom name, const Macro *macro);
bool pp_is_defined(Preprocessor *pp, Atom name, SourceLoc use);
// The lexer is at the macro's name, and is left in its line.
void pp_define(Preprocessor *pp, OpenFile *open);
void pp_undefine(Preprocessor *pp, Atom name);
void pp_lex_body(Preprocessor *pp, Macro *macro);
void pp_save_macro(Preprocessor *pp, Atom name);
void pp_restore_macro(Preprocessor *pp, Atom name);

// cycles.c
// Whether the names in the body lead to a macro that leads to itself. For fxc it is then undefined.
bool pp_reaches_cycle(Preprocessor *pp, Macro *macro, SourceLoc use);

// predefined.c
void pp_predefine(Preprocessor *pp, TextVec definitions);
void pp_lex_predefined(Preprocessor *pp, const Macro *macro, TokenVec *body);
void pp_define_number(Preprocessor *pp, const char *name, uint32_t value);

// builtin.c
// Returns false if the name is to stay as it is.
bool pp_expand_builtin(Preprocessor *pp, MacroKind kind, Token name, TokenVec *out);

// expand.c
// Both append to `out`. The first reads the open files to their end.
void pp_expand_input(Preprocessor *pp, TokenVec *out);
void pp_expand_span(Preprocessor *pp, TokenSpan tokens, TokenVec *out);
// Appends tokens until a bracket that has been read is closed; `steps` tells by a token's kind how
// it changes the depth. Only for fxc are they expanded. Returns false if the floor comes first.
bool pp_read_to_closing_bracket(Preprocessor *pp, const int8_t *steps, TokenVec *out);
// Reads without expanding. Gives TOKEN_END at the floor.
Token pp_read_token(Preprocessor *pp);
bool pp_accept_token(Preprocessor *pp, TokenKind kind);
void pp_reserve_output(Preprocessor *pp, TokenVec *out, size_t needed);
uint64_t pp_work_limit(const Preprocessor *pp);
void pp_count_work(Preprocessor *pp, uint32_t token_count, SourceLoc loc);

// call.c
// Reads the arguments of a function-like macro, whose `(` has been read, and appends the body
// with those put in. For an object-like macro it only pastes. Returns false after a mistake.
bool pp_call_macro(Preprocessor *pp, const Macro *macro, Token name, SourceLoc shift,
                   TokenVec *out);

// reader.c
void pp_enter_file(Preprocessor *pp, const SourceFile *file, SourceLoc included_from);
// Puts the next tokens into the bottom frame. Returns false at the end of the main file.
bool pp_refill(Preprocessor *pp);
// The same, but it passes neither a directive nor the end of a file.
bool pp_refill_before_directive(Preprocessor *pp);
Atom pp_file_identity(Preprocessor *pp, const SourceFile *file);
// The rest of the directive's line, as it stands or with its macros expanded.
TokenVec *pp_read_line(Preprocessor *pp);
TokenVec *pp_read_expanded_line(Preprocessor *pp);

// directive.c
// The lexer is past the `#`. Any token that results is appended to `out`.
void pp_obey_directive(Preprocessor *pp, TokenVec *out);
// Whether the directive at the cursor changes no more than macros and conditionals.
bool pp_is_at_plain_directive(const OpenFile *open);
// Reads the name after #define or #undef, or reports what is wrong with it and returns false.
bool pp_read_definable_name(Preprocessor *pp, OpenFile *open, Token *name);

// condition.c
bool pp_evaluate_condition(Preprocessor *pp, TokenSpan tokens, SourceLoc directive);
IntegerLiteral pp_parse_integer(const Preprocessor *pp, Token token);

// glsl.c
void pp_obey_version(Preprocessor *pp, SourceLoc loc, TokenVec *out);
bool pp_obey_glsl_pragma(Preprocessor *pp, Token name, TokenVec *out); // False if it is none.
void pp_obey_extension(Preprocessor *pp, SourceLoc loc, TokenVec *out);
// Reports a name that GLSL source may not define or undefine.
void pp_check_glsl_macro_name(Preprocessor *pp, Token name);

// include.c
void pp_include(Preprocessor *pp);
bool pp_has_include(Preprocessor *pp, TokenSpan tokens, SourceLoc loc);

// pragma.c
void pp_obey_pragma(Preprocessor *pp, TokenSpan tokens, SourceLoc loc, TokenVec *out);

// print.c
void pp_print(Preprocessor *pp, TokenList tokens, Buffer *out);

#endif

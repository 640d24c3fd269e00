// The preprocessor: from source files to one array of tokens.
#ifndef REFRACT_FRONT_PP_PP_H
#define REFRACT_FRONT_PP_PP_H

#include "base/language.h"
#include "base/source.h"
#include "front/pp/files.h"
#include "front/pp/token.h"

typedef struct Preprocessor Preprocessor;

// Starts with the predefined macros and those of the options.
// Each definition is NAME or NAME=VALUE.
Preprocessor *pp_create(Env *env, TextVec definitions);

// Without this, the preprocessor reads files into a cache of its own.
void pp_use_file_cache(Preprocessor *pp, FileCache *cache);

// Replays and adds to the segments of that cache. Messages must not be muted during the run.
void pp_use_segments(Preprocessor *pp);

// Returns NULL if there is no such file. Files count as the same if their names and texts are.
// `depth` is 0 for a directive in the main file.
typedef const SourceFile *IncludeHandler(Env *env, void *user, const char *name,
                                         const char *includer, bool is_system, uint32_t depth);

// Replaces the search of the file system. One that takes paths replaces only the reading, and is
// given each path that the search tries.
void pp_use_include_handler(Preprocessor *pp, IncludeHandler *handler, void *user,
                            bool takes_paths);

// The tokens live as long as the compile.
TokenList pp_run(Preprocessor *pp, const SourceFile *file);

// About how many of those tokens come before the end of the main file's last include.
uint32_t pp_header_token_count(const Preprocessor *pp);

// Like pp_run, but writes source text that compiles to the same code (-P).
void pp_run_to_text(Preprocessor *pp, const SourceFile *file, Buffer *out);

// After a run, expands an object-like macro. Returns false if there is none of that name.
bool pp_expand_macro(Preprocessor *pp, const char *name, TokenList *tokens);

// The same for a macro that expands to string literals, which it joins (-rootsig-define).
// With DXC the quotes may be left out.
// Reports an error and returns NULL for anything else. `loc` receives where the first one is.
const char *pp_macro_string(Preprocessor *pp, const char *name, SourceLoc *loc);

#endif

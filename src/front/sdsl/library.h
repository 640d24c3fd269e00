// Finds the files of classes and effects, and keeps their outlines from one mix to the next.
#ifndef REFRACT_FRONT_SDSL_LIBRARY_H
#define REFRACT_FRONT_SDSL_LIBRARY_H

#include "front/pp/files.h"
#include "front/sdsl/outline.h"

// Its mixes share one table of atoms. It must not move.
typedef struct Library {
    Arena arena;
    AtomTable *atoms;
    FileCache files;
    Map outlines;     // From a file and a set of macros to an Outline.
    Map file_numbers; // From a SourceFile's address.
    Arena folder_arena;
    Map folders; // From a path's atom to a FolderIndex.
} Library;

typedef struct GivenFile {
    const char *name; // With its extension.
    Bytes text;
} GivenFile;

// Returns false if the host has no such file.
typedef bool FileLoader(void *user, const char *name, Bytes *text);

// Where one mix looks, in this order; the folders of the options come last.
typedef struct Sources {
    Library *library;
    VEC(GivenFile) files;
    FileLoader *load;
    void *user;
    VEC(struct Document *) documents; // Those that it has opened.
    Map documents_by_key;
    Map files_by_name;
    const char *path; // Of the node that is looking for a class, for messages.
} Sources;

typedef struct MacroSet {
    TextVec definitions;
    Atom identity;
} MacroSet;

// A file as one mix sees it under one set of macros.
typedef struct Document {
    const SourceFile *file;
    const Outline *outline;
    SourceLoc base; // Add it to the location of a token.
} Document;

void library_init(Library *library, PagePool *pool);
void library_clear(Library *library);
// Makes the task use the library's atoms. Call it before any atom is made.
void library_begin_mix(Env *env, Library *library, bool files_may_have_changed);

// `more` comes after those of `inherited`, which may be NULL.
const MacroSet *library_macros(Env *env, const MacroSet *inherited, const TextVec *more);

// NAME.EXTENSION, or NULL if there is no such file.
const SourceFile *library_find(Env *env, Sources *sources, Atom name, const char *extension);
const Document *library_open(Env *env, Sources *sources, const SourceFile *file,
                             const MacroSet *macros);
const Document *library_open_path(Env *env, Sources *sources, const char *path,
                                  const MacroSet *macros);
// Appends the paths of the .sdsl files anywhere below a folder, or the path of such a file itself.
void library_list_class_files(Env *env, Library *library, const char *path, TextVec *paths);
// Opens the files that the options list in place of folders, whatever their classes are called.
void library_open_listed(Env *env, Sources *sources, const MacroSet *macros);
// Opens the .sdfx files, among the given ones and in the folders, that may define `name`.
void library_open_effects(Env *env, Sources *sources, Atom name, const MacroSet *macros);

#endif

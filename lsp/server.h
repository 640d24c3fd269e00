// The state of the language server, and what its files ask of each other.
//
// It keeps the files and the way in which each is compiled, and nothing that was parsed: every
// request is a new query of the library. It has one thread, and checks files while the client is
// quiet.
#ifndef REFRACT_LSP_SERVER_H
#define REFRACT_LSP_SERVER_H

#include "json.h"
#include "paths.h"
#include "refract_query.h"

typedef struct File File;
typedef struct Job Job;
typedef LIST(File *) Files;
typedef LIST(const Job *) Jobs;

// An include whose name starts with `prefix` is sought in `folder`.
typedef struct VirtualFolder {
    const char *prefix;
    const char *folder;
} VirtualFolder;

// One way to compile a file.
struct Job {
    File *main;
    const char *folder; // That relative paths start from.
    Words arguments;    // The input and the include folders are absolute.
    Words include_folders;
    LIST(VirtualFolder) virtual_folders;
    const char *label;
    bool is_guess; // No batch file has it, so it has no entry point.
};

struct File {
    File *next_in_bucket;
    const char *path;
    const char *uri; // As the client spells it, once it has.
    Text text;       // The client's while the file is open, and else the disk's.
    uint64_t stamp;  // Of the disk's text, or zero if that has not been read.
    size_t seen_at;  // The number of the message during which the disk was last asked.
    bool exists;
    bool is_listed; // The workspace has it.

    // What follows from the text, made when it is first needed.
    Region derived;
    LIST(size_t) line_starts;
    Words included_names;
    bool knows_includes;

    // These go with the project.
    Jobs jobs;        // Of batch files.
    const Job *guess; // For compiling it alone.
    const Job *job;   // By which it is checked: for a header, one of a file that includes it.

    // Of an open file.
    bool is_open;
    bool is_glsl; // By the client's word.
    bool needs_check;
    bool needs_all_jobs;
    int version;
    Text chosen_label; // Of the job that the user has chosen.
    Region checked;
    Files sources; // That its last check has read.
};

// The configuration. It is forgotten as a whole when a part of it changes.
typedef struct Project {
    Region region;
    bool is_loaded;
    Files settings; // The batch files and shadertoolsconfig.json files that were read.
    LIST(uint64_t) stamps;
    Words searched_folders;
} Project;

enum {
    BUCKET_COUNT = 1 << 12
};

typedef struct Server {
    refract_context *context;
    refract_context *text_context; // A file may need decoding while the other is compiling.
    Region lasting;
    Region scratch; // For one message, or one check.
    size_t message_number;
    Text out;            // The message that is being written.
    const char *failure; // A handler sets it, to answer with an error.

    File *buckets[BUCKET_COUNT];
    Files files;
    Files open_files;
    Words roots;
    Words batch_files; // That the client has named.
    bool is_listed;
    Project project;

    bool dims_inactive_lines; // The client does that itself.
    bool is_initialized;
    bool is_shut_down;
    bool has_exited;
} Server;

// What a request is about.
typedef struct Target {
    const Json *parameters;
    File *file;    // Never NULL for a request about a document.
    size_t offset; // Of its position.
} Target;

// A request's handler writes its result to `out`, or nothing for null.
typedef void Handler(Server *server, const Target *target);

// server.c

void lsp_show_warning(const char *message);

// files.c

// Makes an entry whether or not there is such a file.
File *lsp_file(Server *server, const char *path);
// With its present text. NULL if it is neither open nor on the disk.
File *lsp_read_file(Server *server, const char *path);
bool lsp_refresh(Server *server, File *file);
void lsp_note_change(File *file);
void lsp_free_files(Server *server);
const char *lsp_uri(Server *server, File *file);
bool lsp_is_among(const Files *files, const File *file);

typedef struct Position {
    size_t line;
    size_t column; // In UTF-16 units.
} Position;

// Both take what lies beyond an end for that end.
size_t lsp_offset(File *file, const Json *position);
Position lsp_position(File *file, size_t offset);
size_t lsp_count_units(const char *text, size_t size);
void lsp_write_range(Server *server, File *file, size_t start, size_t end);
void lsp_write_location(Server *server, File *file, size_t start, size_t end);

// workspace.c

bool lsp_is_shader(const File *file);
bool lsp_is_sdsl(const File *file);
// Enters the files of the workspace, once.
void lsp_list_workspace(Server *server);
// The file whose path ends so, and which shares most of its path with `near`. May be NULL.
File *lsp_find_nearest(Server *server, const char *ending, const char *near);
// Those that may include the file, directly or not, the nearest first.
Files lsp_find_includers(Server *server, File *file);

// project.c

bool lsp_is_setting(const char *path);
void lsp_forget_project(Server *server);
void lsp_forget_stale_project(Server *server);
// Loads the batch files that may have jobs for this file.
void lsp_load_jobs(Server *server, File *file);
// With `first`, and then the arguments of the shadertoolsconfig.json files above the file.
Job *lsp_new_guess(Server *server, File *file, const char *first);

// jobs.c

const Job *lsp_job_of(Server *server, File *file);
// The same without a search for an includer.
const Job *lsp_own_job(Server *server, File *file);
// All that the user can choose from.
Jobs lsp_possible_jobs(Server *server, File *file);

// asking.c

typedef struct Reply {
    refract_result *result;
    const refract_answer *answer;
    const Job *job;
    Files sources; // By the result's numbers. One that is no longer there is NULL.
} Reply;

// Fills in the query's compile and file. `file` may be NULL, for all. The caller destroys the
// result.
Reply lsp_ask(Server *server, const Job *job, File *file, refract_query_options query);
// Compiles to a listing, with `more` after the job's arguments.
refract_result *lsp_compile(Server *server, const Job *job, const Words *more);
// For the kinds that take a text, and compile nothing.
Reply lsp_ask_about_text(Server *server, const File *file, refract_query_kind kind);
File *lsp_source(const Reply *reply, refract_span span);
size_t lsp_count_errors(const Reply *reply);

// documents.c

Handler lsp_did_open, lsp_did_change, lsp_did_save, lsp_did_close, lsp_did_change_files;
void lsp_check_all_again(Server *server);

// diagnostics.c

void lsp_check(Server *server, File *file);
void lsp_clear_diagnostics(Server *server, File *file);

// intrinsics.c

// The entity, or a copy that says more.
const refract_entity *lsp_explain(Server *server, const refract_entity *entity);

// hover.c, completion.c, navigation.c, rename.c, outline.c and listing.c

Handler lsp_hover, lsp_signature_help, lsp_completion;
Handler lsp_definition, lsp_references, lsp_highlights, lsp_document_links;
Handler lsp_prepare_rename, lsp_rename;
Handler lsp_document_symbols, lsp_workspace_symbols, lsp_semantic_tokens, lsp_inactive_regions;
Handler lsp_listing, lsp_list_jobs, lsp_choose_job;

#endif

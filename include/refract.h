// Refract: an embeddable shader compiler.
//
// Structs that the caller fills begin with `struct_size`. Set it to sizeof the struct and zero the
// rest, and the program keeps working when later releases add fields. Structs that the library
// fills are only ever reached through a pointer, for the same reason.
#ifndef REFRACT_H
#define REFRACT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define REFRACT_API __attribute__((visibility("default")))
#else
#define REFRACT_API
#endif

// Keeps what compiles can share. One thread at a time may use a context and its results.
typedef struct refract_context refract_context;

// The outputs and messages of one compile.
typedef struct refract_result refract_result;

typedef enum refract_status {
    REFRACT_OK,
    REFRACT_COMPILE_ERROR,
    REFRACT_INVALID_ARGUMENT,
    REFRACT_OUT_OF_MEMORY,
    REFRACT_LIMIT_EXCEEDED,
    REFRACT_INTERNAL_ERROR,
    REFRACT_CANCELLED,
} refract_status;

// For `kept_bytes`, if a context is to make only one compile.
#define REFRACT_KEEP_NOTHING ((size_t)-1)

typedef struct refract_context_options {
    size_t struct_size;
    // Set both or neither. `allocate` returns memory aligned as malloc's is, or NULL.
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *allocator_user;
    // The most memory in which files and parsed headers are kept between compiles. 0: 128 MiB.
    size_t kept_bytes;
} refract_context_options;

typedef struct refract_include_request {
    const char *name;     // As written between the quotes or angle brackets.
    const char *includer; // The name of the file that holds the directive.
    int is_system;        // Nonzero for angle brackets.
    size_t depth;         // How many includes deep the includer is: 0 for the main file.
} refract_include_request;

// The library copies all of it before it calls back again.
typedef struct refract_include_file {
    // For messages. #pragma once knows a file by this and its contents. NULL: as written.
    const char *name;
    const void *data;
    size_t size;
} refract_include_file;

// Returns nonzero if it found the file.
typedef int (*refract_include_callback)(void *user, const refract_include_request *request,
                                        refract_include_file *file);

typedef enum refract_option_flag {
    REFRACT_NO_FILE_ACCESS = 1 << 0, // Whatever the source and the arguments say.
    // The library searches for includes as it does on disk, and calls `include` with each path
    // that it would try, in place of the name. It asks only once for a path that was found.
    REFRACT_INCLUDE_BY_PATH = 1 << 1,
} refract_option_flag;

typedef struct refract_options {
    size_t struct_size;
    const char *source_name; // The file to read, or the name of `source` in messages.
    const void *source;      // NULL: read the file.
    size_t source_size;
    const char *profile;     // As -T.
    const char *entry_point; // As -E.
    const char *target;      // As --target.
    // Any arguments of the `refract` command. They override the fields above.
    const char *const *arguments;
    size_t argument_count;
    refract_include_callback include; // NULL: search the file system.
    void *include_user;
    // Outputs to make although no argument names a path for them: 1 << REFRACT_OUTPUT_ each.
    // The object is always made. REFRACT_OUTPUT_PREPROCESSED replaces it, as -P does.
    size_t outputs;
    size_t flags; // Of refract_option_flag.
    // Asked now and then, on the compiling thread. Nonzero ends the compile.
    int (*cancel)(void *user);
    void *cancel_user;
} refract_options;

typedef enum refract_output_kind {
    REFRACT_OUTPUT_OBJECT,       // The compiled shader (-Fo).
    REFRACT_OUTPUT_HEADER,       // The same as a C array (-Fh).
    REFRACT_OUTPUT_LISTING,      // -Fc
    REFRACT_OUTPUT_PREPROCESSED, // -P
    REFRACT_OUTPUT_DEPENDENCIES, // -MD
    REFRACT_OUTPUT_REFLECTION,   // --reflect
    REFRACT_OUTPUT_DEBUG,        // -Fd
    REFRACT_OUTPUT_LOG,          // What --dump-after, --time and --help print.
    REFRACT_OUTPUT_MESSAGES,     // -Fe. A failed compile has only this, the log and -MD's.
    // Copies of a container's parts, as they are before any is stripped.
    REFRACT_OUTPUT_DXIL_REFLECTION, // -Fre for DXIL, in DXC's format.
    REFRACT_OUTPUT_ROOT_SIGNATURE,  // -Frs, in a container of its own.
    REFRACT_OUTPUT_HASH,            // -Fsh
    REFRACT_OUTPUT_PRIVATE_DATA,    // -getprivate
} refract_output_kind;

// The library writes no files: `path` is where the arguments asked for this output, or NULL. It
// refuses a path that leads to a file which the compile read, or to another output's.
typedef struct refract_output {
    refract_output_kind kind;
    const char *path;
    const void *data; // Aligned to 8 bytes, and followed by a zero byte that `size` leaves out.
    size_t size;
    const char *stage; // Of an output that a mix makes for each stage, as "vertex". Else NULL.
} refract_output;

typedef enum refract_severity {
    REFRACT_NOTE, // Belongs to the warning or error before it.
    REFRACT_WARNING,
    REFRACT_ERROR,
} refract_severity;

// The `source` of a span that lies in no file.
#define REFRACT_NO_SOURCE ((size_t)-1)

// Bytes of a file as UTF-8 without a byte order mark, whatever #line has said.
typedef struct refract_span {
    size_t source; // For refract_result_source.
    size_t start;
    size_t end;
} refract_span;

typedef struct refract_diagnostic {
    refract_severity severity;
    const char *id; // Stable, and the name that -Wno-ID takes.
    const char *message;
    const char *file;        // NULL if the message has no place in the source.
    unsigned line;           // From 1.
    unsigned column;         // From 1, in bytes.
    const char *source_line; // Without its line end.
    unsigned fxc_code;       // The number after the X in fxc's messages.
    refract_span span;       // What to underline.
    refract_span include;    // In the main file, the name in the #include that leads there.
} refract_diagnostic;

// One finished job of a batch.
typedef struct refract_batch_job {
    size_t index;  // From 0, in the order of the jobs.
    size_t count;  // Of all jobs, with permutations multiplied out.
    unsigned line; // In the batch file, or 0.
    refract_status status;
    const refract_result *result; // Destroyed when the callback returns.
} refract_batch_job;

// Runs on any of the batch's threads, several at a time and in no fixed order. Returns nonzero to
// go on, or zero so that no further job is started.
typedef int (*refract_batch_callback)(void *user, const refract_batch_job *job);

typedef struct refract_batch_options {
    size_t struct_size;
    // Either the jobs themselves,
    const refract_options *const *jobs;
    size_t job_count;
    // or a batch file with the arguments of one job on each line.
    const char *file_name;
    const void *file_data; // NULL: read the file.
    size_t file_size;
    const refract_options *defaults; // May be NULL. Each line adds its arguments to these.

    size_t thread_count; // With the caller's. 0: one for each processor.
    refract_batch_callback callback;
    void *user;
} refract_batch_options;

REFRACT_API const char *refract_version(void);

// `options` may be NULL. Returns NULL when out of memory.
REFRACT_API refract_context *refract_context_create(const refract_context_options *options);
// Destroy a context's results first.
REFRACT_API void refract_context_destroy(refract_context *context);

// Sets `*result` whatever the status, to NULL only if not even a result could be allocated.
// The functions below accept that NULL.
REFRACT_API refract_status refract_compile(refract_context *context, const refract_options *options,
                                           refract_result **result);

// The same for a Direct3D 9 shader in assembly language, as with `--lang asm`. The source names its
// own version, so the options have no profile.
REFRACT_API refract_status refract_assemble(refract_context *context,
                                            const refract_options *options,
                                            refract_result **result);

// Compiles many jobs on a pool of threads, reading and lexing each file once for each thread.
// Outputs are the same bytes as refract_compile's. The allocator and the include callbacks must
// bear being called from several threads. Returns REFRACT_COMPILE_ERROR if any job failed.
// `*result` receives what is wrong with the options or the batch file; then no job has run.
REFRACT_API refract_status refract_compile_batch(refract_context *context,
                                                 const refract_batch_options *options,
                                                 refract_result **result);

REFRACT_API void refract_result_destroy(refract_result *result);

// NULL if the compile did not make this output.
REFRACT_API const refract_output *refract_result_output(const refract_result *result,
                                                        refract_output_kind kind);
// The outputs that were made, for a caller that handles all kinds alike.
REFRACT_API size_t refract_result_output_count(const refract_result *result);
REFRACT_API const refract_output *refract_result_output_at(const refract_result *result,
                                                           size_t index);

// The names of the source files that the compile read, the main one first.
REFRACT_API size_t refract_result_source_count(const refract_result *result);
REFRACT_API const char *refract_result_source(const refract_result *result, size_t index);

REFRACT_API size_t refract_result_diagnostic_count(const refract_result *result);
REFRACT_API const refract_diagnostic *refract_result_diagnostic(const refract_result *result,
                                                                size_t index);
// All diagnostics as the command prints them.
REFRACT_API const char *refract_result_messages(const refract_result *result);

#ifdef __cplusplus
}
#endif

#endif

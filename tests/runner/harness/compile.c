// Calls the library, or another compiler's command to check the runner and the tests themselves.
#include "harness/compile.h"

#include "dxil/microsoft.h"
#include "harness/process.h"
#include "harness/report.h"
#include "harness/scratch.h"
#include "refract_program.h"

#include <string.h>

#define DXC_UNDER_WINE "microsoft"

static char *extra_flags;
static char *save_folder;
static char *other_compiler;

const GOptionEntry compile_options[] = {
    {"flags", 'f', 0, G_OPTION_ARG_STRING, &extra_flags, "Add FLAGS to every compile", "FLAGS"},
    {"save", 's', 0, G_OPTION_ARG_FILENAME, &save_folder,
     "Write each shader, with its command line and its code, to FOLDER", "FOLDER"},
    {"compiler", 0, 0, G_OPTION_ARG_FILENAME, &other_compiler,
     "Compile with PROGRAM, which takes the same arguments, or with DXC under Wine if it is "
     "'" DXC_UNDER_WINE "'",
     "PROGRAM"},
    G_OPTION_ENTRY_NULL,
};

typedef struct Compilation {
    const char *name; // Of the source file.
    const char *command;
    GBytes *output;  // NULL if there is none.
    bool is_refusal; // The compiler found fault with the source or the arguments, not with itself.
    bool is_bad_command;
    const char *messages;
    const refract_reflection *reflection;
} Compilation;

static GHashTable *origins; // From the address of code.

static void forget_origin(void *code)
{
    g_hash_table_remove(origins, code);
}

static void record_origin(GBytes *code, Origin origin)
{
    if (!origins)
        origins = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(origins, scratch_keep(code, forget_origin),
                        scratch_copy(&origin, sizeof(origin)));
}

const Origin *compile_origin(GBytes *code)
{
    return g_hash_table_lookup(origins, code);
}

GPtrArray *compile_all_code(void)
{
    GPtrArray *codes = scratch_list();
    g_autoptr(GList) keys = origins ? g_hash_table_get_keys(origins) : NULL;
    for (const GList *key = keys; key; key = key->next)
        g_ptr_array_add(codes, key->data);
    return codes;
}

const char *compile_text_of(GBytes *code)
{
    gsize size;
    const char *text = g_bytes_get_data(code, &size);
    return scratch_printf("%.*s", (int)size, size ? text : "");
}

bool compile_uses_library(void)
{
    return !other_compiler;
}

void compile_add_flags(GPtrArray *arguments)
{
    compile_add_words(arguments, extra_flags ? extra_flags : "");
}

void compile_add_words(GPtrArray *arguments, const char *words)
{
    for (char **word = scratch_split(words, " "); *word; word++)
        if (**word)
            g_ptr_array_add(arguments, *word);
}

bool compile_status_is_refusal(refract_status status)
{
    return status == REFRACT_COMPILE_ERROR || status == REFRACT_LIMIT_EXCEEDED ||
           status == REFRACT_INVALID_ARGUMENT;
}

static refract_context *shared_context(void)
{
    static refract_context *context;
    if (!context)
        context = refract_context_create(NULL);
    return context;
}

static void call_library(Compilation *compilation, const char *text, const GPtrArray *arguments,
                         refract_output_kind kind)
{
    refract_options options = {
        .struct_size = sizeof(options),
        .source_name = compilation->name,
        .source = text,
        .source_size = strlen(text),
        .arguments = (const char *const *)arguments->pdata,
        .argument_count = arguments->len,
    };
    refract_result *result;
    refract_status status = refract_compile(shared_context(), &options, &result);
    const refract_output *output = refract_result_output(result, kind);
    if (output)
        compilation->output = scratch_bytes(output->data, output->size);
    compilation->is_refusal = compile_status_is_refusal(status);
    compilation->is_bad_command = status == REFRACT_INVALID_ARGUMENT;
    compilation->messages = scratch_printf("%s", refract_result_messages(result));
    compilation->reflection = refract_result_reflection(result);
    if (compilation->reflection)
        scratch_keep(result, (GDestroyNotify)refract_result_destroy);
    else
        refract_result_destroy(result);
    if (output && status != REFRACT_OK)
        report_abort("a failed compile has output\n%s", compilation->command);
}

static void call_program(Compilation *compilation, const char *text, const GPtrArray *arguments,
                         refract_output_kind kind)
{
    const char *input = process_temporary_path("shader.hlsl");
    const char *output = process_temporary_path("shader.out");
    process_write_file(input, scratch_bytes(text, strlen(text)));

    GPtrArray *command = scratch_list();
    g_ptr_array_add(command, other_compiler);
    g_ptr_array_add(command, (char *)input);
    g_ptr_array_extend(command, (GPtrArray *)arguments, NULL, NULL);
    g_ptr_array_add(command, kind == REFRACT_OUTPUT_PREPROCESSED ? "-Fi" : "-Fo");
    g_ptr_array_add(command, (char *)output);
    g_ptr_array_add(command, NULL);
    int status = process_run((const char *const *)command->pdata, &compilation->messages);
    if (status == 0)
        compilation->output = process_read_file(output);
    compilation->is_refusal = status && !strstr(compilation->messages, "internal error");
}

static void call_microsoft(Compilation *compilation, const char *text, const GPtrArray *arguments)
{
    compilation->output = microsoft_compile(text, arguments, &compilation->messages);
    compilation->is_refusal = !compilation->output;
}

static const char *command_line(const GPtrArray *arguments, const char *file)
{
    GString *command = scratch_string();
    g_string_append(command, other_compiler ? other_compiler : "refract");
    FOR_EACH (const char, argument, arguments)
        g_string_append_printf(command, " %s", argument);
    g_string_append_printf(command, " %s", file);
    return command->str;
}

static const char *first_error(const char *messages)
{
    const char *error = strstr(messages, "error");
    error = error ? error : messages;
    return scratch_printf("%.*s", (int)strcspn(error, "\n"), error);
}

static Compilation compile(const Target *target, const Source *source, refract_output_kind kind)
{
    GPtrArray *arguments = scratch_list();
    g_ptr_array_extend(arguments, source->arguments, NULL, NULL);
    compile_add_words(arguments, target->arguments[source->convention]);
    compile_add_flags(arguments);
    if (g_str_has_prefix(source->text, "#version "))
        compile_add_words(arguments, "--lang glsl");
    if (kind == REFRACT_OUTPUT_PREPROCESSED)
        compile_add_words(arguments, "-P");

    const char *stem = source->label;
    if (save_folder)
        stem = scratch_printf("%s/%s", save_folder, stem);
    Compilation compilation = {.name = scratch_printf("%s.hlsl", stem)};
    compilation.command = command_line(arguments, compilation.name);
    if (save_folder) {
        // Before the compile, which may crash. The command goes last, to keep the line numbers.
        const char *saved = scratch_printf("%s\n// %s\n", source->text, compilation.command);
        g_mkdir_with_parents(save_folder, 0777);
        process_write_file(compilation.name, scratch_bytes(saved, strlen(saved)));
    }

    report_activity("compiling: %s", compilation.command);
    if (!g_strcmp0(other_compiler, DXC_UNDER_WINE))
        call_microsoft(&compilation, source->text, arguments);
    else if (other_compiler)
        call_program(&compilation, source->text, arguments, kind);
    else
        call_library(&compilation, source->text, arguments, kind);
    if (!compilation.output && !(compilation.is_refusal && *compilation.messages))
        report_abort("the compiler broke down: %s\n%s\n%s", first_error(compilation.messages),
                     compilation.command, compilation.messages);
    if (save_folder && compilation.output && kind == REFRACT_OUTPUT_OBJECT)
        process_write_file(scratch_printf("%s.%s", stem, target->name), compilation.output);
    if (compilation.output)
        record_origin(compilation.output, (Origin){target, *source, compilation.reflection});
    return compilation;
}

static bool check_accepted(const Compilation *compilation)
{
    if (!compilation->output)
        return report_fail("%s\n%s\n%s", first_error(compilation->messages), compilation->command,
                           compilation->messages);
    report_pass();
    return true;
}

static void check_rejected(const Compilation *compilation)
{
    if (compilation->output)
        report_fail("accepted, but must be rejected\n%s", compilation->command);
    else if (compilation->is_bad_command)
        report_fail("rejected for its arguments: %s\n%s\n%s", first_error(compilation->messages),
                    compilation->command, compilation->messages);
    else
        report_pass();
}

// Many shaders give the same code, and a validator is a process of its own.
static const char *find_fault(const Target *target, GBytes *code)
{
    static GHashTable *valid;
    if (!valid)
        valid = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    if (!target->find_fault || g_hash_table_contains(valid, code))
        return NULL;
    report_activity("validating");
    const char *fault = target->find_fault(code);
    if (!fault)
        g_hash_table_add(valid, g_bytes_ref(code));
    return fault;
}

bool compile_skip_if_inexpressible(const Target *target, const char *messages)
{
    const char *error = first_error(messages);
    for (const char *const *name = target->lacking; name && *name; name++) {
        if (strstr(error, *name)) {
            const char *colon = strchr(error, ':');
            report_skip("the compiler refuses:%s", colon ? colon + 1 : error);
            return true;
        }
    }
    return false;
}

// Written HLSL is for model 4 or later, whatever its source was for.
static const Source *written_source(const Source *source, GBytes *text)
{
    Source *written = scratch_copy(source, sizeof(*source));
    written->label = scratch_printf("%s-again", source->label);
    written->text = compile_text_of(text);
    written->arguments = scratch_list();
    FOR_EACH (char, argument, source->arguments) {
        bool is_old_profile = g_regex_match_simple("^[vp]s_[123]_", argument, 0, 0);
        g_ptr_array_add(written->arguments,
                        is_old_profile ? scratch_printf("%.2s_4_0", argument) : argument);
    }
    return written;
}

static GBytes *take_valid_code(const Target *target, const Source *source,
                               const Compilation *compilation)
{
    if (!check_accepted(compilation))
        return NULL;
    const char *fault = find_fault(target, compilation->output);
    if (fault) {
        report_fail("invalid code: %s\n%s", g_strchomp(scratch_printf("%s", fault)),
                    compilation->command);
        return NULL;
    }
    return target->next
               ? compile_accepted(target->next, written_source(source, compilation->output))
               : compilation->output;
}

GBytes *compile_accepted(const Target *target, const Source *source)
{
    Compilation compilation = compile(target, source, REFRACT_OUTPUT_OBJECT);
    if (!compilation.output && compile_skip_if_inexpressible(target, compilation.messages))
        return NULL;
    return take_valid_code(target, source, &compilation);
}

GBytes *compile_if_accepted(const Target *target, const Source *source)
{
    Compilation compilation = compile(target, source, REFRACT_OUTPUT_OBJECT);
    return compilation.output ? take_valid_code(target, source, &compilation) : NULL;
}

static int find_part(void *user, const refract_include_request *request, refract_include_file *file)
{
    FOR_EACH (const ProgramPart, part, (const GPtrArray *)user) {
        if (g_str_has_prefix(request->name, part->stage_name)) {
            *file = (refract_include_file){NULL, part->source.text, strlen(part->source.text)};
            return true;
        }
    }
    return false;
}

static GPtrArray *program_arguments(const Target *target, const GPtrArray *parts, uint32_t model)
{
    GPtrArray *arguments = scratch_list();
    compile_add_words(arguments, target->program_arguments
                                     ? target->program_arguments
                                     : target->arguments[CONVENTION_DIRECT3D]);
    compile_add_words(arguments, scratch_printf("--model %u_%u", model / 10, model % 10));
    compile_add_flags(arguments);
    FOR_EACH (const ProgramPart, part, parts) {
        const char *ending = g_str_has_prefix(part->source.text, "#version ") ? "glsl" : "hlsl";
        compile_add_words(arguments,
                          scratch_printf("--%s %s.%s", part->stage_name, part->stage_name, ending));
    }
    return arguments;
}

bool compile_program(const Target *target, const GPtrArray *parts, uint32_t model)
{
    if (other_compiler) {
        report_skip("only the library compiles programs");
        return false;
    }
    GPtrArray *arguments = program_arguments(target, parts, model);
    refract_options options = {.struct_size = sizeof(options),
                               .arguments = (const char *const *)arguments->pdata,
                               .argument_count = arguments->len,
                               .include = find_part,
                               .include_user = (void *)parts};
    refract_program_options program = {.struct_size = sizeof(program), .compile = &options};
    Compilation compilation = {.command = command_line(arguments, "program")};
    report_activity("compiling: %s", compilation.command);
    refract_result *result;
    refract_status status = refract_compile_program(shared_context(), &program, &result);
    scratch_keep(result, (GDestroyNotify)refract_result_destroy);
    compilation.messages = refract_result_messages(result);
    if (status != REFRACT_OK && !compile_status_is_refusal(status))
        report_abort("the compiler broke down: %s", compilation.messages);
    if (status != REFRACT_OK)
        return !compile_skip_if_inexpressible(target, compilation.messages) &&
               check_accepted(&compilation);
    for (guint i = 0; i < parts->len; i++) {
        ProgramPart *part = parts->pdata[i];
        const refract_program_shader *shader = refract_program_shader_at(result, i);
        compilation.output = scratch_bytes(shader->code, shader->size);
        record_origin(compilation.output, (Origin){target, part->source, shader->reflection});
        part->code = take_valid_code(target, &part->source, &compilation);
        if (!part->code)
            return false;
    }
    return true;
}

GBytes *compile_helper(const Target *target, const Source *source)
{
    Compilation compilation = compile(target, source, REFRACT_OUTPUT_OBJECT);
    if (!compilation.output)
        report_abort("cannot compile the runner's own shader: %s", compilation.messages);
    return target->next ? compile_helper(target->next, written_source(source, compilation.output))
                        : compilation.output;
}

void compile_rejected(const Target *target, const Source *source)
{
    Compilation compilation = compile(target, source, REFRACT_OUTPUT_OBJECT);
    check_rejected(&compilation);
}

const char *compile_preprocessed(const Target *target, const Source *source, bool must_succeed)
{
    Compilation compilation = compile(target, source, REFRACT_OUTPUT_PREPROCESSED);
    if (!must_succeed) {
        check_rejected(&compilation);
        return NULL;
    }
    if (!check_accepted(&compilation))
        return NULL;
    return compile_text_of(compilation.output);
}

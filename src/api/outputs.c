// The outputs that build systems read: C headers and dependency files.
#include <string.h>

#include "api/compile.h"
#include "base/hash.h"

enum {
    FXC_BYTES_PER_LINE = 6,
    DXC_BYTES_PER_LINE = 12,
    WORDS_PER_LINE = 8,
};

static void append_variable_name(Buffer *out, const Request *request)
{
    const Options *options = &request->options;
    const LanguageOptions *language = &request->language;
    if (request->variable_name) {
        buffer_append_text(out, request->variable_name);
        return;
    }
    const char *name = language->entry_point ? language->entry_point : "main";
    if (language->profile.stage == STAGE_ROOT_SIGNATURE && options->direct3d.root_signature_macro)
        name = options->direct3d.root_signature_macro;
    buffer_append_text(out, "g_");
    // As in g_ps20_main.
    if (request->back_end == TARGET_PART_D3D9 && language->kind != LANGUAGE_ASSEMBLY)
        buffer_format(
            out, "%.2s%u%u_", language->profile.name, language->profile.model / MODEL(1, 0),
            language->profile.variant == PROFILE_PLAIN ? language->profile.model % MODEL(1, 0) : 1);
    // An entry point may be qualified with its namespace.
    for (; *name; name++)
        buffer_append(out, *name == ':' ? "_" : name, 1);
}

static void append_like_fxc(Buffer *out, Bytes object)
{
    buffer_append_text(out, "[] =\n{");
    for (size_t i = 0; i < object.size; i++) {
        uint8_t byte = object.data[i];
        buffer_append_text(out, i % FXC_BYTES_PER_LINE ? "" : "\n    ");
        buffer_append(out, "  ", (size_t)(byte < 10) + (byte < 100));
        buffer_append_decimal(out, byte);
        buffer_append_text(out, i + 1 < object.size ? ", " : "");
    }
}

static void append_like_dxc(Buffer *out, Bytes object)
{
    static const char digits[] = "0123456789abcdef";
    buffer_append_text(out, "[] = {");
    for (size_t i = 0; i < object.size; i++) {
        const char item[] = {
            ' ', '0', 'x', digits[object.data[i] / 16], digits[object.data[i] % 16], ','};
        buffer_append_text(out, i % DXC_BYTES_PER_LINE ? "" : "\n ");
        buffer_append(out, item, sizeof item - (i + 1 == object.size));
    }
}

// Without a name, the words are for an initializer that includes the file.
static Bytes write_words(Env *env, const char *name, Bytes object)
{
    Buffer out = {.arena = env->arena};
    if (name)
        buffer_format(&out, "#pragma once\nconst uint32_t %s[] = {\n", name);
    for (size_t i = 0; i < object.size / WORD_SIZE; i++) {
        const uint8_t *word = object.data + i * WORD_SIZE;
        buffer_format(&out, "%s0x%02x%02x%02x%02x",
                      i == 0               ? "\t"
                      : i % WORDS_PER_LINE ? ","
                                           : ",\n\t",
                      word[3], word[2], word[1], word[0]);
    }
    buffer_append_text(&out, name ? "\n};\n" : "\n");
    return buffer_bytes(&out);
}

// There is no include guard, because builds join such headers into one.
Bytes compile_write_header(Env *env, const Request *request, Bytes object, Bytes listing)
{
    const Options *options = &request->options;
    const TargetInfo *info = options->target.info;
    if (request->has_header_of_words)
        return write_words(env, request->variable_name, object);
    if (info && info->write_header)
        return info->write_header(env, object);
    bool is_like_fxc =
        request->language.dialect == DIALECT_FXC && target_has(options, TARGET_IS_DIRECT3D);
    Buffer out = {.arena = env->arena};
    if (listing.size) {
        buffer_append_text(&out, "#if 0\n");
        buffer_append(&out, listing.data, listing.size);
        buffer_append_text(&out, "#endif\n\n");
    }
    uint32_t alignment = info ? info->alignment : 0;
    if (alignment)
        buffer_format(&out,
                      "#if defined(__GNUC__)\n__attribute__((aligned(%u)))\n"
                      "#elif defined(_MSC_VER)\n__declspec(align(%u))\n"
                      "#elif defined(__cplusplus)\nalignas(%u)\n"
                      "#else\n_Alignas(%u)\n#endif\n",
                      alignment, alignment, alignment, alignment);
    // Graphics APIs take source as a C string.
    if (target_has(options, TARGET_IS_TEXT)) {
        object.data =
            (const uint8_t *)arena_copy_text(env->arena, (const char *)object.data, object.size);
        object.size++;
    }
    buffer_append_text(&out, is_like_fxc ? "const BYTE " : "const unsigned char ");
    append_variable_name(&out, request);
    if (is_like_fxc)
        append_like_fxc(&out, object);
    else
        append_like_dxc(&out, object);
    buffer_append_text(&out, "\n};\n");
    return buffer_bytes(&out);
}

static bool is_drive_colon(const char *path, const char *at)
{
    return at == path + 1 && *at == ':' && is_letter(*path) && (at[1] == '/' || at[1] == '\\');
}

// How often Make takes one level of backslashes off before this character. It looks for a `;`
// twice.
static uint32_t count_unescapings(const char *path, const char *at)
{
    if (*at == ';')
        return 2;
    return strchr(" \t#:|", *at) && !is_drive_colon(path, at);
}

static void append_make_path(Buffer *out, const char *path)
{
    size_t backslashes = 0;
    for (const char *at = path; *at; at++) {
        // Backslashes are ordinary, except before a character that is itself escaped.
        size_t wanted = ((backslashes + 1) << count_unescapings(path, at)) - 1;
        for (size_t i = backslashes; i < wanted; i++)
            buffer_append_char(out, '\\');
        if (*at == '$')
            buffer_append_char(out, '$');
        buffer_append_char(out, *at);
        backslashes = *at == '\\' ? backslashes + 1 : 0;
    }
}

Bytes compile_write_dependencies(Env *env, const Request *request)
{
    bool has_line_end = strpbrk(request->dependency_target, "\n\r");
    Buffer out = {.arena = env->arena};
    append_make_path(&out, request->dependency_target);
    buffer_append_char(&out, ':');
    for (uint32_t i = 0; i < source_file_count(env); i++) {
        if (source_file(env, i)->is_built_in)
            continue;
        has_line_end |= strpbrk(source_file(env, i)->name, "\n\r") != NULL;
        buffer_append_text(&out, i ? " \\\n  " : " ");
        append_make_path(&out, source_file(env, i)->name);
    }
    buffer_append_char(&out, '\n');
    // A mix has no main file.
    for (uint32_t i = !request->is_mix; request->has_phony_targets && i < source_file_count(env);
         i++) {
        if (source_file(env, i)->is_built_in)
            continue;
        append_make_path(&out, source_file(env, i)->name);
        buffer_append_text(&out, ":\n");
    }
    if (!has_line_end)
        return buffer_bytes(&out);
    if (!diag_error_count(env))
        diag_error(env, LOC_NONE, DIAG_FILE,
                   "a dependency file cannot name a path with a line end");
    return (Bytes){0};
}

static const char *mix_ending(const Options *options, refract_output_kind kind)
{
    if (kind != REFRACT_OUTPUT_OBJECT)
        return kind == REFRACT_OUTPUT_HEADER ? "h" : "txt";
    const TargetInfo *info = options->target.info;
    return info && info->ending ? info->ending : options->target.name;
}

const char *compile_mix_path(Env *env, const Request *request, refract_output_kind kind,
                             Stage stage)
{
    const char *path = request->output_paths[kind];
    if (!path || strcmp(path, STANDARD_OUTPUT_PATH) == 0)
        return path;
    const char *ending = mix_ending(&request->options, kind);
    if (!target_has(&request->options, TARGET_HOLDS_ALL_STAGES))
        return arena_format(env->arena, "%s.%s.%s", path, stage_prefix(stage), ending);
    // All stages are in one file.
    const char *dot = strrchr(path, '.');
    bool is_complete =
        kind != REFRACT_OUTPUT_OBJECT || (dot && text_equal_ignoring_case(dot + 1, ending));
    return is_complete ? path : arena_format(env->arena, "%s.%s", path, ending);
}

bool compile_is_folder_path(const char *path)
{
    return path && *path && strchr("/\\", path[strlen(path) - 1]);
}

const char *compile_debug_path(Env *env, const char *path, Bytes object)
{
    if (!compile_is_folder_path(path))
        return path;
    // DXC names it by the digest in the part HASH, where tools look for that name.
    Container container;
    if (BUILD_HAS(TARGET_PART_DXIL) && !container_parse(env->arena, object, &container) &&
        container_find(&container, TAG_HASH).data) {
        Bytes part = container_find(&container, TAG_HASH);
        Buffer name = {.arena = env->arena};
        for (size_t i = WORD_SIZE; i < part.size; i++)
            buffer_format(&name, "%02x", part.data[i]);
        return arena_format(env->arena, "%.*s/%s.pdb", (int)strlen(path) - 1, path,
                            buffer_text(&name));
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < object.size; i++)
        hash = hash_add(hash, object.data[i]);
    return arena_format(env->arena, "%.*s/%08x%08x.pdb", (int)strlen(path) - 1, path,
                        hash_finish(hash), (uint32_t)hash);
}

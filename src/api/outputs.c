// The outputs that build systems read: C headers and dependency files.
#include <string.h>

#include "api/compile.h"
#include "back/llvm/llvm.h"
#include "base/hash.h"

enum {
    FXC_BYTES_PER_LINE = 6,
    DXC_BYTES_PER_LINE = 12,
};

static void append_variable_name(Buffer *out, const Request *request)
{
    const Options *options = &request->options;
    if (request->variable_name) {
        buffer_append_text(out, request->variable_name);
        return;
    }
    const char *name = options->entry_point ? options->entry_point : "main";
    if (options->profile.stage == STAGE_ROOT_SIGNATURE && options->direct3d.root_signature_macro)
        name = options->direct3d.root_signature_macro;
    buffer_append_text(out, "g_");
    // As in g_ps20_main.
    if (options->target == TARGET_D3D9)
        buffer_format(
            out, "%.2s%u%u_", options->profile.name, options->profile.model / MODEL(1, 0),
            options->profile.variant == PROFILE_PLAIN ? options->profile.model % MODEL(1, 0) : 1);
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

// There is no include guard, because builds join such headers into one.
Bytes compile_write_header(Env *env, const Request *request, Bytes object, Bytes listing)
{
    const Options *options = &request->options;
    if (BUILD_HAS(TARGET_PART_LLVM) && options->target == TARGET_LLVM)
        return llvm_write_header(env, object);
    bool is_like_fxc = options->dialect == DIALECT_FXC && target_has(options, TARGET_IS_DIRECT3D);
    Buffer out = {.arena = env->arena};
    if (listing.size) {
        buffer_append_text(&out, "#if 0\n");
        buffer_append(&out, listing.data, listing.size);
        buffer_append_text(&out, "#endif\n\n");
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

static void append_make_path(Env *env, Buffer *out, const char *path)
{
    if (strpbrk(path, "\n\r"))
        diag_error(env, LOC_NONE, DIAG_FILE,
                   "a dependency file cannot name a path with a line end");
    for (size_t backslashes = 0; *path; path++) {
        // Backslashes are ordinary, except before a character that is itself escaped.
        for (size_t i = 0; strchr(" \t#", *path) && i <= backslashes; i++)
            buffer_append_char(out, '\\');
        if (*path == '$')
            buffer_append_char(out, '$');
        buffer_append_char(out, *path);
        backslashes = *path == '\\' ? backslashes + 1 : 0;
    }
}

Bytes compile_write_dependencies(Env *env, const Request *request)
{
    Buffer out = {.arena = env->arena};
    append_make_path(env, &out, request->dependency_target);
    buffer_append_char(&out, ':');
    for (uint32_t i = 0; i < source_file_count(env); i++) {
        buffer_append_text(&out, i ? " \\\n  " : " ");
        append_make_path(env, &out, source_file(env, i)->name);
    }
    buffer_append_char(&out, '\n');
    return buffer_bytes(&out);
}

const char *compile_debug_path(Env *env, const char *path, Bytes object)
{
    size_t length = path ? strlen(path) : 0;
    if (!length || (path[length - 1] != '/' && path[length - 1] != '\\'))
        return path;
    uint64_t hash = 0;
    for (size_t i = 0; i < object.size; i++)
        hash = hash_add(hash, object.data[i]);
    return arena_format(env->arena, "%.*s/%08x%08x.pdb", (int)length - 1, path, hash_finish(hash),
                        (uint32_t)hash);
}

// Turns the recorded diagnostics into the public ones, and into text in clang's or fxc's manner,
// or JSON.
#include <string.h>

#include "api/compile.h"
#include "reflect/json_writer.h"

enum {
    MAX_MACRO_NOTES = 6,
    MAX_INCLUDE_LINES = 10,
    SNIPPET_WIDTH = 160, // Of a longer line, only this much around the column is shown.
    MAX_LINE_LENGTH = 1 << 16,
    DELETE = 0x7F,
    JSON_VERSION = 1,
};

#define BOLD "\033[1m"
#define CARET_COLOR "\033[1;32m"
#define PLAIN "\033[0m"

static const struct {
    char name[8];
    char color[8];
} severities[] = {
    [REFRACT_NOTE] = {"note", "\033[1;36m"},
    [REFRACT_WARNING] = {"warning", "\033[1;35m"},
    [REFRACT_ERROR] = {"error", "\033[1;31m"},
};

typedef struct Collector {
    Env *env;
    const Request *request;
    refract_result *result;
    Buffer text;
    VEC(SourceSpan) spans;   // For JSON, one for each public diagnostic.
    SourceLoc shown_include; // The include chain is not repeated for the same file.
} Collector;

static const char *keep(const Collector *collector, const char *text, size_t length)
{
    return arena_copy_text(&collector->result->arena, text, length);
}

static void set_color(Collector *collector, const char *color)
{
    if (collector->request->has_color)
        buffer_append_text(&collector->text, color);
}

// Source text must not be able to command the terminal.
static void append_printable(Buffer *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        bool is_control = ((uint8_t)text[i] < ' ' && text[i] != '\t') || text[i] == DELETE;
        buffer_append(out, is_control ? "?" : &text[i], 1);
    }
}

static bool continues_character(char c)
{
    return (c & 0xC0) == 0x80;
}

static void write_snippet(Collector *collector, const SourcePlace *place)
{
    Buffer *out = &collector->text;
    const char *line = place->line_text;
    uint32_t caret = min_u32(place->column - 1, place->line_length);
    uint32_t start = caret > SNIPPET_WIDTH ? caret - SNIPPET_WIDTH / 2 : 0;
    uint32_t end = min_u32(place->line_length, max_u32(start, caret / 2) + SNIPPET_WIDTH + 1);
    while (start < caret && continues_character(line[start]))
        start++;
    while (end < place->line_length && continues_character(line[end]))
        end++;

    append_printable(out, line + start, end - start);
    buffer_append_char(out, '\n');
    for (uint32_t i = start; i < caret; i++) {
        if (!continues_character(line[i]))
            buffer_append_char(out, line[i] == '\t' ? '\t' : ' ');
    }
    set_color(collector, CARET_COLOR);
    buffer_append_char(out, '^');
    set_color(collector, PLAIN);
    buffer_append_char(out, '\n');
}

// Outermost first.
static void write_include_chain(Collector *collector, SourceLoc loc, uint32_t lines_left)
{
    if (loc == LOC_NONE || !lines_left)
        return;
    SourcePlace place = source_place(collector->env, loc);
    write_include_chain(collector, place.included_from, lines_left - 1);
    buffer_append_text(&collector->text, "In file included from ");
    append_printable(&collector->text, place.file_name, strlen(place.file_name));
    buffer_format(&collector->text, ":%u:\n", place.line);
}

static void write_like_clang(Collector *collector, const refract_diagnostic *diagnostic,
                             const SourcePlace *place)
{
    Buffer *out = &collector->text;
    if (diagnostic->severity != REFRACT_NOTE && place->included_from != collector->shown_include) {
        write_include_chain(collector, place->included_from, MAX_INCLUDE_LINES);
        collector->shown_include = place->included_from;
    }
    set_color(collector, BOLD);
    if (place->file) {
        append_printable(out, place->file_name, strlen(place->file_name));
        buffer_format(out, ":%u:%u: ", place->line, place->column);
    } else if (!collector->request->is_dxc) {
        buffer_append_text(out, "refract: ");
    }
    set_color(collector, severities[diagnostic->severity].color);
    buffer_format(out, "%s: ", severities[diagnostic->severity].name);
    set_color(collector, diagnostic->severity == REFRACT_NOTE ? PLAIN : PLAIN BOLD);
    append_printable(out, diagnostic->message, strlen(diagnostic->message));
    if (diagnostic->severity == REFRACT_WARNING)
        buffer_format(out, " [-W%s]", diagnostic->id);
    set_color(collector, PLAIN);
    buffer_append_char(out, '\n');
    if (place->file)
        write_snippet(collector, place);
}

static void write_like_fxc(Buffer *out, const refract_diagnostic *diagnostic)
{
    if (diagnostic->file) {
        append_printable(out, diagnostic->file, strlen(diagnostic->file));
        buffer_format(out, "(%u,%u): ", diagnostic->line, diagnostic->column);
    }
    buffer_append_text(out, severities[diagnostic->severity].name);
    if (diagnostic->severity != REFRACT_NOTE)
        buffer_format(out, " X%04u", diagnostic->fxc_code);
    buffer_append_text(out, ": ");
    append_printable(out, diagnostic->message, strlen(diagnostic->message));
    buffer_append_char(out, '\n');
}

static void write_range(JsonWriter *json, SourceSpan span)
{
    json_open(json, "range", '{');
    json_integer(json, "line", span.start.line);
    json_integer(json, "column", span.start.column);
    json_integer(json, "end_line", span.end.line);
    json_integer(json, "end_column", span.end.column);
    json_close(json, '}');
}

// A range that starts in another file than its message is of no use beside that file's name.
static SourceSpan span_of(Env *env, SourceRange range, SourceLoc loc)
{
    SourceSpan span = pp_span(env, range);
    bool is_nearby = span.start.file == source_place(env, loc).file;
    return is_nearby ? span : pp_span(env, (SourceRange){loc, loc});
}

static void write_json(Collector *collector)
{
    Buffer *out = &collector->text;
    const refract_result *result = collector->result;
    JsonWriter json = {.out = out};
    json_open(&json, NULL, '{');
    json_integer(&json, "version", JSON_VERSION);
    json_open(&json, "diagnostics", '[');
    for (uint32_t i = 0; i < result->diagnostics.count; i++) {
        const refract_diagnostic *diagnostic = &result->diagnostics.items[i];
        json_open(&json, NULL, '{');
        json_string(&json, "severity", severities[diagnostic->severity].name);
        json_string(&json, "id", diagnostic->id);
        json_string(&json, "message", diagnostic->message);
        if (diagnostic->file) {
            json_string(&json, "file", diagnostic->file);
            json_integer(&json, "line", diagnostic->line);
            json_integer(&json, "column", diagnostic->column);
            write_range(&json, collector->spans.items[i]);
        }
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
    if (out->data[out->size - 1] != '\n')
        buffer_append_char(out, '\n');
}

static size_t offset_of(const SourcePlace *place)
{
    return (size_t)(place->line_text - place->file->text) + place->column - 1;
}

refract_span compile_public_span(const Env *env, SourceSpan span)
{
    uint32_t index = span.start.file_index;
    // The macros of -D stand in a text of their own.
    if (index >= source_file_count(env) || source_file(env, index) != span.start.file)
        return (refract_span){REFRACT_NO_SOURCE, 0, 0};
    return (refract_span){index, offset_of(&span.start), offset_of(&span.end)};
}

static refract_span outermost_include(Env *env, SourcePlace place)
{
    SourceLoc loc = LOC_NONE;
    for (; place.included_from; place = source_place(env, loc))
        loc = place.included_from;
    return compile_public_span(env, pp_span(env, (SourceRange){loc, loc}));
}

static void add_diagnostic(Collector *collector, const Diagnostic *recorded)
{
    static const refract_severity public_severities[] = {
        [SEVERITY_NOTE] = REFRACT_NOTE,
        [SEVERITY_WARNING] = REFRACT_WARNING,
        [SEVERITY_ERROR] = REFRACT_ERROR,
    };
    SourcePlace place = source_place(collector->env, recorded->loc);
    SourceSpan span = span_of(collector->env, recorded->range, recorded->loc);
    refract_diagnostic diagnostic = {
        .severity = public_severities[recorded->severity],
        .id = diag_name(recorded->id),
        .message = keep(collector, recorded->message, strlen(recorded->message)),
        .line = place.line,
        .column = place.column,
        .fxc_code = diag_fxc_code(recorded->id),
        .span = compile_public_span(collector->env, span),
        .include = outermost_include(collector->env, place),
    };
    if (place.file) {
        diagnostic.file = keep(collector, place.file_name, strlen(place.file_name));
        diagnostic.source_line =
            keep(collector, place.line_text, min_u32(place.line_length, MAX_LINE_LENGTH));
    }
    VEC_PUSH(&collector->result->arena, &collector->result->diagnostics, diagnostic);
    if (collector->request->message_format == MESSAGES_LIKE_FXC)
        write_like_fxc(&collector->text, &diagnostic);
    else if (collector->request->message_format == MESSAGES_LIKE_CLANG)
        write_like_clang(collector, &diagnostic, &place);
    else
        VEC_PUSH(collector->env->arena, &collector->spans, span);
}

// Outermost first, and of a long chain only the innermost.
static void add_macro_notes(Collector *collector, DiagId id, SourceLoc loc, uint32_t notes_left)
{
    Env *env = collector->env;
    SourceExpansion expansion;
    if (!notes_left || !source_expansion(env, loc, &expansion))
        return;
    add_macro_notes(collector, id, expansion.use, notes_left - 1);
    const char *message =
        arena_format(env->arena, "expanded from macro '%s'", atom_text(env, expansion.macro));
    SourceLoc spelling = expansion.spelling;
    add_diagnostic(collector,
                   &(Diagnostic){SEVERITY_NOTE, id, spelling, {spelling, spelling}, message});
}

void compile_collect_messages(Env *env, const Request *request, refract_result *result)
{
    Collector collector = {env, request, result, .text = {.arena = env->arena}};
    for (uint32_t i = 0; i < diag_count(env); i++) {
        const Diagnostic *recorded = diag_at(env, i);
        add_diagnostic(&collector, recorded);
        if (recorded->severity != SEVERITY_NOTE)
            add_macro_notes(&collector, recorded->id, recorded->loc, MAX_MACRO_NOTES);
    }
    if (request->message_format == MESSAGES_AS_JSON)
        write_json(&collector);
    result->messages = keep(&collector, collector.text.data, collector.text.size);
}

// Writes what an editor shows of an entity: its declaration, its comment and its value.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "api/query/query.h"
#include "front/irgen/constant.h"
#include "front/pp/internal.h"

enum {
    MAX_QUOTED_BYTES = 500,
    MAX_COMMENT_LINES = 40,
    MAX_FIELDS_SHOWN = 24,
    NUMBER_SIZE = 32,
};

void query_add_parameter(Description *description, const char *text)
{
    if (description->parameters.count)
        buffer_append_text(&description->text, ", ");
    buffer_append_text(&description->text, text);
    VEC_PUSH(description->text.arena, &description->parameters, text);
}

// Values

static bool append_scalar(Buffer *out, AstUnit *unit, const AstExpr *expr)
{
    AstScalar scalar = expr->type->scalar;
    int64_t integer;
    double real;
    if (ast_scalar_is_float(scalar)) {
        if (!irgen_constant_real(unit, expr, &real))
            return false;
        char text[NUMBER_SIZE];
        snprintf(text, sizeof text, scalar == AST_DOUBLE ? "%.15g" : "%.7g", real);
        buffer_append_printed_float(out, text);
        return true;
    }
    if (!irgen_constant_integer(unit, expr, &integer))
        return false;
    if (scalar == AST_BOOL)
        buffer_append_text(out, integer ? "true" : "false");
    else if (ast_scalar_class(scalar) == AST_CLASS_SIGNED)
        buffer_format(out, "%" PRId64, integer);
    else
        buffer_append_decimal(out,
                              (uint64_t)integer & UINT64_MAX >> (64 - ast_scalars[scalar].bits));
    return true;
}

// Empty unless it is a constant scalar or vector.
static const char *value_text(AstUnit *unit, AstExpr *expr)
{
    Buffer out = {.arena = unit->arena};
    if (!expr || expr->type->kind > AST_TYPE_VECTOR || expr->type->columns > AST_MAX_DIMENSION)
        return "";
    if (expr->type->kind == AST_TYPE_SCALAR)
        return append_scalar(&out, unit, expr) ? buffer_text(&out) : "";
    for (uint8_t i = 0; i < expr->type->columns; i++) {
        AstExpr *part =
            ast_expr_new(unit, EXPR_SWIZZLE, expr->loc, ast_type_scalar(unit, expr->type->scalar));
        part->swizzle.base = expr;
        part->swizzle.count = 1;
        part->swizzle.components[0] = i;
        buffer_append_text(&out, i ? ", " : "(");
        if (!append_scalar(&out, unit, part))
            return "";
    }
    buffer_append_char(&out, ')');
    return buffer_text(&out);
}

// Declarations from the tree

static void append_variable(Query *q, Buffer *out, AstUnit *unit, const AstVariable *variable)
{
    q->language.append_qualifiers(out, variable);
    // An `auto` has no type yet while its initializer is parsed.
    const AstType *type = variable->type;
    buffer_append_text(out, type ? q->language.spell(unit, ast_type_innermost(type)) : "auto");
    if (variable->name)
        buffer_format(out, " %s", atom_text(q->env, variable->name));
    for (; type && type->kind == AST_TYPE_ARRAY; type = type->element)
        buffer_format(out, "[%.0u]", type->count);
    const AstDecorations *decorations = variable->decorations;
    if (decorations->semantic.spelling)
        buffer_format(out, " : %s", atom_text(q->env, decorations->semantic.spelling));
    const AstRegister *place = decorations->registers;
    if (place && place->register_class && place->loc)
        buffer_format(out, place->has_space ? " : register(%c%u, space%u)" : " : register(%c%u)",
                      place->register_class, place->number, place->space);
}

static void describe_function(Query *q, const Entity *entity, Description *out)
{
    const AstFunction *function = entity->function;
    AstUnit *unit = entity->unit;
    buffer_format(&out->text, "%s ", q->language.spell(unit, function->result));
    if (function->has_this)
        buffer_format(&out->text, "%s::", q->language.spell(unit, function->parameters[0]->type));
    buffer_format(&out->text, "%s(", entity->name);
    for (uint32_t i = function->has_this; i < function->parameter_count; i++) {
        Buffer text = {.arena = q->env->arena};
        append_variable(q, &text, unit, function->parameters[i]);
        const char *value = value_text(unit, function->parameters[i]->initializer);
        if (function->parameters[i]->initializer)
            buffer_format(&text, " = %s", *value ? value : "...");
        query_add_parameter(out, buffer_text(&text));
    }
    buffer_append_char(&out->text, ')');
    if (function->decorations && function->decorations->semantic.spelling)
        buffer_format(&out->text, " : %s",
                      atom_text(q->env, function->decorations->semantic.spelling));
}

static void append_fields(Query *q, Buffer *out, const Entity *entity)
{
    const AstVariableVec *fields = &entity->type->record->fields;
    buffer_append_text(out, " {\n");
    for (uint32_t i = 0; i < fields->count && i <= MAX_FIELDS_SHOWN; i++) {
        if (!fields->items[i]->name)
            continue;
        buffer_append_text(out, "    ");
        if (i < MAX_FIELDS_SHOWN)
            append_variable(q, out, entity->unit, fields->items[i]);
        buffer_append_text(out, i < MAX_FIELDS_SHOWN ? ";\n" : "...\n");
    }
    buffer_append_char(out, '}');
}

// Declarations from the text

// Copies tokens up to one of `stops` outside parentheses, or to the line's end if there are none.
static void quote(Env *env, Buffer *out, const SourceFile *file, size_t offset, const char *stops)
{
    Lexer lexer = lexer_start(env, file->text, file->size);
    lexer.cursor += offset;
    size_t first = out->size;
    bool has_break = false;
    for (uint32_t depth = 0; out->size - first < MAX_QUOTED_BYTES;) {
        Token token;
        if (!lexer_next(&lexer, &token)) {
            if (!stops || lexer.cursor == lexer.end)
                return;
            lexer.cursor++;
            has_break = true;
            continue;
        }
        const char *text = token_text(env, token);
        if (stops && (!depth || *text == ';') && !text[1] && strchr(stops, *text))
            return;
        depth += (*text == '(') - (*text == ')' && depth);
        if (out->size > first && (has_break || (token.flags & TOKEN_SPACE_BEFORE)))
            buffer_append_char(out, ' ');
        buffer_append_text(out, text);
        has_break = false;
    }
    buffer_append_text(out, " ...");
}

// Cuts the first parentheses after the name at their commas.
static void find_parameters(Description *description, const char *name)
{
    const char *at =
        strstr(buffer_text(&description->text), arena_format(description->text.arena, "%s(", name));
    if (!at)
        return;
    at += strlen(name) + 1;
    uint32_t depth = 0;
    for (const char *start = at; *at; at++) {
        bool is_last = *at == ')' && !depth;
        if ((is_last || (*at == ',' && !depth)) && at > start) {
            start += *start == ' ';
            VEC_PUSH(description->text.arena, &description->parameters,
                     arena_copy_text(description->text.arena, start, (size_t)(at - start)));
            start = at + 1;
        }
        if (is_last)
            return;
        depth += (*at == '(' || *at == '<') - ((*at == ')' || *at == '>') && depth);
    }
}

static void describe_macro(Query *q, const Entity *entity, Description *out)
{
    buffer_append_text(&out->text, "#define ");
    if (entity->place.file) {
        quote(q->env, &out->text, entity->place.file, entity->place.offset, NULL);
        find_parameters(out, entity->name);
        return;
    }
    buffer_append_text(&out->text, entity->name);
    Macro *macro = entity->macro;
    if (!macro) {
        out->comment = "This macro is not defined.";
    } else if (macro->kind == MACRO_OBJECT) {
        pp_lex_body(q->notes.preprocessors.items[0], macro);
        for (uint32_t i = 0; i < macro->body_count; i++)
            buffer_format(&out->text, " %s", token_text(q->env, macro->body[i]));
    }
}

static void describe_from_text(Query *q, const Entity *entity, Description *out)
{
    bool is_listed =
        entity->kind == REFRACT_ENTITY_PARAMETER || (entity->flags & REFRACT_ENTITY_GUESSED);
    quote(q->env, &out->text, entity->place.file, entity->published->extent.start,
          is_listed ? ";{},)" : ";{}");
    if (entity->kind == REFRACT_ENTITY_FUNCTION || entity->kind == REFRACT_ENTITY_METHOD)
        find_parameters(out, entity->name);
    if (entity->type && entity->type->record && entity->kind != REFRACT_ENTITY_TYPE &&
        q->given.kind != REFRACT_QUERY_COMPLETE)
        append_fields(q, &out->text, entity);
}

static void write_declaration(Query *q, const Entity *entity, Description *out)
{
    bool has_place = entity->published->place.source != REFRACT_NO_SOURCE;
    if (entity->shown)
        buffer_append_text(&out->text, entity->shown);
    else if (entity->kind == REFRACT_ENTITY_MACRO)
        describe_macro(q, entity, out);
    else if (entity->variable && entity->kind != REFRACT_ENTITY_BUFFER && !entity->is_quoted)
        append_variable(q, &out->text, entity->unit, entity->variable);
    else if (entity->function && !entity->is_quoted)
        describe_function(q, entity, out);
    else if (has_place && entity->kind != REFRACT_ENTITY_ENUMERATOR)
        describe_from_text(q, entity, out);
    else if (entity->value && entity->kind != REFRACT_ENTITY_ENUMERATOR)
        q->language.describe_builtin(q, entity, out);
    else
        buffer_append_text(&out->text, entity->name);
}

// Comments

static const char *line_start(const char *text, const char *at)
{
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

static void append_comment_line(Buffer *out, const char *at)
{
    const char *end = at + strcspn(at, "\r\n");
    const char *closer = at;
    while (closer < end && !(closer[0] == '*' && closer[1] == '/'))
        closer++;
    at += strspn(at, " \t");
    at += strspn(at, "/*!<");
    at += *at == ' ';
    while (closer > at && is_blank(closer[-1]))
        closer--;
    // Rulers say nothing.
    if (at >= closer || at + strspn(at, "-=*/#_~ ") >= closer)
        return;
    if (out->size)
        buffer_append_char(out, '\n');
    buffer_append(out, at, (size_t)(closer - at));
}

static bool closes_comment(const char *line, const char *next_line)
{
    while (next_line > line && (is_blank(next_line[-1]) || is_line_end(next_line[-1])))
        next_line--;
    return next_line - line >= 2 && next_line[-2] == '*' && next_line[-1] == '/';
}

// The first of the comment lines right above `line`, or that itself. Attributes may be between.
static const char *find_comment_above(const char *text, const char *line)
{
    const char *first = line;
    bool is_in_block = false;
    for (uint32_t i = 0; line > text && i < MAX_COMMENT_LINES; i++) {
        const char *above = line_start(text, line - 1);
        const char *start = above + strspn(above, " \t");
        is_in_block |= closes_comment(above, line);
        bool opens = start[0] == '/' && (start[1] == '*' || start[1] == '/');
        const char *slash = memchr(start, '/', (size_t)(line - start));
        if (!opens && (is_in_block ? slash && slash[1] == '*' : *start != '['))
            break;
        if (opens)
            first = above;
        is_in_block &= !opens || start[1] != '*';
        line = above;
    }
    return first;
}

static const char *comment_of(Query *q, const Entity *entity)
{
    const refract_entity *published = entity->published;
    if (published->place.source == REFRACT_NO_SOURCE || entity->kind == REFRACT_ENTITY_FILE)
        return "";
    Buffer out = {.arena = q->env->arena};
    const char *text = entity->place.file->text;
    const char *line = line_start(text, text + published->extent.start);
    bool starts_line = line + strspn(line, " \t") == text + published->extent.start;
    if (starts_line || entity->kind != REFRACT_ENTITY_PARAMETER) {
        for (const char *at = find_comment_above(text, line); at < line;) {
            if (at[strspn(at, " \t")] != '[')
                append_comment_line(&out, at);
            at = (const char *)memchr(at, '\n', (size_t)(line - at)) + 1;
        }
    }
    const char *rest = text + published->place.end;
    for (; !out.size && *rest && !is_line_end(*rest) && *rest != '"'; rest++) {
        if (rest[0] == '/' && (rest[1] == '/' || rest[1] == '*'))
            append_comment_line(&out, rest);
    }
    return buffer_text(&out);
}

refract_entity *query_describe(Query *q, Entity *entity)
{
    refract_entity *published = query_publish(q, entity);
    Description description = {.text = {.arena = q->env->arena}};
    write_declaration(q, entity, &description);
    published->declaration = query_keep_text(q, buffer_text(&description.text));
    const char **parameters = ARENA_ARRAY(q->kept, const char *, description.parameters.count);
    for (uint32_t i = 0; i < description.parameters.count; i++)
        parameters[i] = query_keep_text(q, description.parameters.items[i]);
    published->parameters = parameters;
    published->parameter_count = description.parameters.count;
    published->comment =
        query_keep_text(q, description.comment ? description.comment : comment_of(q, entity));

    const AstVariable *variable = entity->variable;
    if (entity->kind == REFRACT_ENTITY_ENUMERATOR)
        published->value = arena_format(q->kept, "%" PRId64, entity->value);
    else if (variable && (variable->qualifiers & AST_CONST) &&
             variable->storage != AST_STORAGE_PARAMETER && q->given.kind != REFRACT_QUERY_COMPLETE)
        published->value = query_keep_text(q, value_text(entity->unit, variable->initializer));
    return published;
}

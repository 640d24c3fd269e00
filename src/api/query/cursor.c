// Tells from the characters alone what surrounds a cursor. It runs before the compile, to decide
// what that compile is given.
#include <string.h>

#include "api/query/query.h"

enum {
    MAX_BRACKETS = 64 // Deeper ones are only counted.
};

typedef struct Bracket {
    char opener;
    uint32_t commas;
    size_t word_start; // The word before it. It is empty if there is none.
    size_t word_end;
} Bracket;

typedef struct Reader {
    const char *text;
    size_t at;
    size_t limit;
    Bracket brackets[MAX_BRACKETS];
    uint32_t depth;
    uint32_t depth_in_code; // While in a directive.
    uint32_t claimed_colons;
    CursorContext line; // What the directive of this line makes of it.
    bool is_line_empty;
    bool is_in_prose;
    char last; // The last two tokens by their first characters. A semantic's colon is `$`.
    char before_last;
    size_t word_start; // The last word, unless only template arguments have followed it.
    size_t word_end;
} Reader;

bool query_is_among(const char *word, size_t length, const char *list)
{
    while (*list) {
        size_t size = strcspn(list, " ");
        if (size == length && memcmp(list, word, length) == 0)
            return true;
        list += size + (list[size] == ' ');
    }
    return false;
}

bool query_word_takes_colon(const char *word, size_t length)
{
    return query_is_among(word, length, "case default struct class interface enum shader");
}

static char peek(const Reader *r, size_t ahead)
{
    return r->at + ahead < r->limit ? r->text[r->at + ahead] : '\0';
}

// Moves past a line end that a backslash continues.
static bool skip_splice(Reader *r)
{
    if (peek(r, 0) != '\\' || !is_line_end(peek(r, 1)))
        return false;
    r->at += peek(r, 1) == '\r' && peek(r, 2) == '\n' ? 3 : 2;
    return true;
}

// For a comment or a string that ends with its line, if `closer` does not end it before.
static void skip_in_line(Reader *r, char closer)
{
    for (r->at++; r->at < r->limit && !is_line_end(peek(r, 0));) {
        if (skip_splice(r))
            continue;
        char c = r->text[r->at++];
        if (c == closer && closer)
            return;
        r->at += c == '\\' && closer;
    }
    r->is_in_prose = r->at >= r->limit;
}

static void skip_block_comment(Reader *r)
{
    for (r->at += 2; r->at < r->limit && !(peek(r, 0) == '*' && peek(r, 1) == '/');)
        r->at++;
    r->is_in_prose = r->at >= r->limit;
    r->at += 2;
}

static void read_word(Reader *r)
{
    size_t start = r->at;
    while (is_identifier_part(peek(r, 0)))
        r->at++;
    const char *word = r->text + start;
    size_t length = r->at - start;
    if (r->line == CURSOR_AT_DIRECTIVE) {
        bool tests = query_is_among(word, length, "if ifdef ifndef elif undef");
        r->line = query_is_among(word, length, "define") ? CURSOR_IN_MACRO
                  : tests                                ? CURSOR_IN_CONDITION
                                                         : CURSOR_IN_PROSE;
    }
    r->claimed_colons += query_word_takes_colon(word, length);
    // In `Load<float>(` the call is that of Load.
    if (r->last != '<' || peek(r, 0) != '>') {
        r->word_start = start;
        r->word_end = r->at;
    }
}

static Bracket *innermost(Reader *r)
{
    return r->depth && r->depth <= MAX_BRACKETS ? &r->brackets[r->depth - 1] : NULL;
}

// Returns the character that stands for the token.
static char read_punctuator(Reader *r)
{
    char c = r->text[r->at++];
    if (c == '(' || c == '[' || c == '{') {
        r->depth++;
        bool follows_word = is_identifier_start(r->last) || r->last == '>';
        if (innermost(r))
            *innermost(r) =
                (Bracket){c, 0, follows_word ? r->word_start : r->word_end, r->word_end};
    } else if (c == ',' && innermost(r)) {
        innermost(r)->commas++;
    } else if (c == '?') {
        r->claimed_colons++;
    } else if (c == ':' && peek(r, 0) == ':') {
        r->at++;
    } else if (c == ':') {
        if (!r->claimed_colons)
            return '$';
        r->claimed_colons--;
    }
    // Brackets that are left open end with their statement.
    while ((c == ';' || c == '}') && innermost(r) && innermost(r)->opener != '{')
        r->depth--;
    if ((c == ')' || c == ']' || c == '}') && r->depth &&
        (c == '}' || !innermost(r) || innermost(r)->opener != '{'))
        r->depth--;
    if (c == ';' || c == '{' || c == '}')
        r->claimed_colons = 0;
    return c;
}

static void end_line(Reader *r)
{
    r->at++;
    r->is_line_empty = true;
    if (r->line == CURSOR_IN_CODE)
        return;
    r->line = CURSOR_IN_CODE;
    r->depth = r->depth_in_code;
    r->last = ';';
}

static void read_token(Reader *r)
{
    char c = peek(r, 0);
    if (c == '#' && r->is_line_empty) {
        r->line = CURSOR_AT_DIRECTIVE;
        r->depth_in_code = r->depth;
    }
    if (c == '"' || c == '\'')
        skip_in_line(r, c);
    else if (is_identifier_part(c))
        read_word(r);
    else
        c = read_punctuator(r);
    r->is_line_empty = false;
    r->before_last = r->last;
    r->last = c;
}

static void read_up_to(Reader *r, const char *text, size_t limit)
{
    *r = (Reader){.text = text, .limit = limit, .is_line_empty = true, .last = ';'};
    while (r->at < limit) {
        char c = peek(r, 0);
        if (is_line_end(c))
            end_line(r);
        else if (is_blank(c))
            r->at++;
        else if (c == '/' && peek(r, 1) == '/')
            skip_in_line(r, '\0');
        else if (c == '/' && peek(r, 1) == '*')
            skip_block_comment(r);
        else if (!skip_splice(r))
            read_token(r);
    }
}

static CursorContext context_of(Reader *r)
{
    if (r->is_in_prose || (r->last == '.' && is_digit(r->before_last)))
        return CURSOR_IN_PROSE;
    if (r->line != CURSOR_IN_CODE)
        return r->line;
    const Bracket *bracket = innermost(r);
    if (r->last == '$')
        return CURSOR_AT_SEMANTIC;
    if (r->last == '[' && strchr(";{}[", r->before_last))
        return CURSOR_AT_ATTRIBUTE;
    if (bracket && bracket->opener == '(' && r->last != '=' &&
        query_is_among(r->text + bracket->word_start, bracket->word_end - bracket->word_start,
                       "layout"))
        return CURSOR_IN_LAYOUT;
    return CURSOR_IN_CODE;
}

Cursor query_find_word(const char *text, size_t size, size_t offset)
{
    Cursor cursor = {.start = offset, .end = offset};
    while (cursor.start && is_identifier_part(text[cursor.start - 1]))
        cursor.start--;
    while (cursor.end < size && is_identifier_part(text[cursor.end]))
        cursor.end++;
    Reader reader;
    read_up_to(&reader, text, cursor.start);
    bool is_number = cursor.start < cursor.end && is_digit(text[cursor.start]);
    cursor.context = is_number ? CURSOR_IN_PROSE : context_of(&reader);
    cursor.follows_dot = reader.last == '.';
    return cursor;
}

Cursor query_find_call(const char *text, size_t size, size_t offset)
{
    Reader reader;
    read_up_to(&reader, text, offset);
    for (; innermost(&reader) && innermost(&reader)->opener != '{'; reader.depth--) {
        const Bracket *bracket = innermost(&reader);
        if (bracket->opener == '(' && bracket->word_start < bracket->word_end) {
            Cursor cursor = query_find_word(text, size, bracket->word_start);
            cursor.argument = bracket->commas;
            return cursor;
        }
    }
    return (Cursor){.context = CURSOR_IN_PROSE, .start = offset, .end = offset};
}

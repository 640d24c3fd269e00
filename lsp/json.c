#include "json.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JSMN_STATIC
#define JSMN_STRICT
#define JSMN_PARENT_LINKS
#include <jsmn.h>

enum {
    ESCAPE_LENGTH = sizeof "\\u0000" - 1,
    HIGH_SURROGATES = 0xD800,
    LOW_SURROGATES = 0xDC00,
    SURROGATE_BITS = 10,
    FIRST_ASTRAL = 0x10000,
    LAST_CHARACTER = 0x10FFFF,
    REPLACEMENT_CHARACTER = 0xFFFD,
    NUMBER_SIZE = 24,
};

// jsmn has checked the digits.
static uint32_t escaped_unit(const char *escape)
{
    char digits[] = {escape[2], escape[3], escape[4], escape[5], '\0'};
    return (uint32_t)strtoul(digits, NULL, 16);
}

static bool is_surrogate(uint32_t unit, uint32_t first)
{
    return unit >> SURROGATE_BITS == first >> SURROGATE_BITS;
}

static char *put_character(char *out, uint32_t code)
{
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    uint32_t trailing = (code >= 0x80) + (code >= 0x800) + (code >= FIRST_ASTRAL);
    *out++ = (char)(leads[trailing] | code >> 6 * trailing);
    while (trailing--)
        *out++ = (char)(0x80 | (code >> 6 * trailing & 0x3F));
    return out;
}

static void unescape(Region *region, Json *json, const char *at, const char *end)
{
    static const char letters[] = "bfnrt";
    char *out = lsp_allocate(region, (size_t)(end - at) + 1);
    json->text = out;
    while (at < end) {
        if (*at != '\\') {
            *out++ = *at++;
        } else if (at[1] != 'u') {
            const char *letter = strchr(letters, at[1]);
            *out++ = letter ? "\b\f\n\r\t"[letter - letters] : at[1];
            at += 2;
        } else {
            uint32_t code = escaped_unit(at);
            at += ESCAPE_LENGTH;
            uint32_t low = at < end && at[0] == '\\' && at[1] == 'u' ? escaped_unit(at) : 0;
            if (is_surrogate(code, HIGH_SURROGATES) && is_surrogate(low, LOW_SURROGATES)) {
                code = FIRST_ASTRAL + ((code - HIGH_SURROGATES) << SURROGATE_BITS) +
                       (low - LOW_SURROGATES);
                at += ESCAPE_LENGTH;
            } else if (is_surrogate(code, HIGH_SURROGATES) || is_surrogate(code, LOW_SURROGATES)) {
                code = REPLACEMENT_CHARACTER;
            }
            out = put_character(out, code);
        }
    }
    json->size = (size_t)(out - json->text);
}

const Json *lsp_parse_json(Region *region, const char *text, size_t size)
{
    jsmn_parser parser;
    jsmn_init(&parser);
    int count = jsmn_parse(&parser, text, size, NULL, 0);
    if (count <= 0)
        return NULL;
    jsmntok_t *tokens = lsp_allocate(region, (size_t)count * sizeof *tokens);
    jsmn_init(&parser);
    if (jsmn_parse(&parser, text, size, tokens, (unsigned)count) != count)
        return NULL;

    Json *nodes = lsp_allocate(region, (size_t)count * sizeof *nodes);
    for (int i = 0; i < count; i++) {
        jsmntype_t type = tokens[i].type;
        nodes[i] = (Json){type == JSMN_OBJECT   ? JSON_OBJECT
                          : type == JSMN_ARRAY  ? JSON_ARRAY
                          : type == JSMN_STRING ? JSON_STRING
                                                : JSON_OTHER,
                          "", .text = ""};
        if (type == JSMN_STRING)
            unescape(region, &nodes[i], text + tokens[i].start, text + tokens[i].end);
        else if (type == JSMN_PRIMITIVE)
            nodes[i].text =
                lsp_copy(region, text + tokens[i].start, (size_t)(tokens[i].end - tokens[i].start));
    }
    // To jsmn a value is the child of its key. Going backwards leaves each list in order.
    for (int i = count - 1; i > 0; i--) {
        int parent = tokens[i].parent;
        if (parent < 0 || nodes[parent].kind == JSON_OBJECT)
            continue;
        if (nodes[parent].kind == JSON_STRING) {
            nodes[i].key = nodes[parent].text;
            parent = tokens[parent].parent;
        }
        if (parent < 0)
            return NULL;
        nodes[i].next = nodes[parent].first;
        nodes[parent].first = &nodes[i];
    }
    return nodes;
}

const Json *lsp_json_at(const Json *json, const char *path)
{
    while (json && *path) {
        size_t length = strcspn(path, "/");
        json = json->kind == JSON_OBJECT ? json->first : NULL;
        while (json && (strncmp(json->key, path, length) != 0 || json->key[length]))
            json = json->next;
        path += length + (path[length] == '/');
    }
    return json;
}

const Json *lsp_json_items(const Json *json, const char *path)
{
    json = lsp_json_at(json, path);
    return json ? json->first : NULL;
}

const char *lsp_json_text(const Json *json, const char *path)
{
    json = lsp_json_at(json, path);
    return json && json->kind == JSON_STRING ? json->text : NULL;
}

size_t lsp_json_number(const Json *json, const char *path)
{
    json = lsp_json_at(json, path);
    return json && json->kind == JSON_OTHER && json->text[0] != '-' ? strtoul(json->text, NULL, 10)
                                                                    : 0;
}

bool lsp_json_is_true(const Json *json, const char *path)
{
    json = lsp_json_at(json, path);
    return json && json->kind == JSON_OTHER && strcmp(json->text, "true") == 0;
}

// Zero if no well-formed character of several bytes starts here.
static size_t character_length(const uint8_t *at)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, FIRST_ASTRAL};
    size_t length = *at >= 0xF8 ? 0 : *at >= 0xF0 ? 4 : *at >= 0xE0 ? 3 : *at >= 0xC0 ? 2 : 0;
    uint32_t code = *at & 0x7Fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3F);
    }
    bool is_valid = code >= least[length] && code <= LAST_CHARACTER &&
                    !is_surrogate(code, HIGH_SURROGATES) && !is_surrogate(code, LOW_SURROGATES);
    return is_valid ? length : 0;
}

// A message may quote a single byte of a character, which no client would take.
static void write_string(Text *out, const char *text)
{
    char *to = lsp_reserve(out, ESCAPE_LENGTH * strlen(text) + 2);
    *to++ = '"';
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        size_t length = *at < 0x80 ? 1 : character_length(at);
        if (*at == '"' || *at == '\\')
            *to++ = '\\';
        if (*at < ' ' || !length) {
            to += snprintf(to, ESCAPE_LENGTH + 1, "\\u%04x", length ? *at : REPLACEMENT_CHARACTER);
            at++;
            continue;
        }
        while (length--)
            *to++ = (char)*at++;
    }
    *to++ = '"';
    *to = '\0';
    out->size = (size_t)(to - out->data);
}

static void write_number(Text *out, size_t number)
{
    char digits[NUMBER_SIZE];
    char *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    lsp_append(out, first, (size_t)(digits + sizeof digits - first));
}

void lsp_write(Text *out, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    if (*pattern == ',' && out->size && strchr("[{", out->data[out->size - 1]))
        pattern++;
    while (*pattern) {
        size_t length = strcspn(pattern, "%");
        char *to = lsp_reserve(out, length);
        for (size_t i = 0; i < length; i++)
            to[i] = pattern[i] == '\'' ? '"' : pattern[i];
        to[length] = '\0';
        out->size += length;
        pattern += length;
        if (!*pattern)
            break;
        if (pattern[1] == 's') {
            write_string(out, va_arg(arguments, const char *));
        } else if (pattern[1] == 'z') {
            write_number(out, va_arg(arguments, size_t));
        } else if (pattern[1] == 'b') {
            lsp_append_text(out, va_arg(arguments, int) ? "true" : "false");
        } else {
            int number = va_arg(arguments, int);
            lsp_append_text(out, number < 0 ? "-" : "");
            write_number(out, (size_t)llabs(number));
        }
        pattern += 2;
    }
    va_end(arguments);
}

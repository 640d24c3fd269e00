// Reads JSON into a tree, with jsmn, and writes it from patterns.
#ifndef REFRACT_LSP_JSON_H
#define REFRACT_LSP_JSON_H

#include "storage.h"

typedef enum JsonKind {
    JSON_OTHER, // A number, true, false or null.
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
} JsonKind;

typedef struct Json {
    JsonKind kind;
    const char *key;  // In an object. Otherwise empty.
    const char *text; // A string without its escapes, or a number or word as it was written.
    size_t size;
    const struct Json *first; // Of an array or an object.
    const struct Json *next;
} Json;

// NULL if it is no JSON.
const Json *lsp_parse_json(Region *region, const char *text, size_t size);

// These take NULL, and follow a path of keys that slashes divide. They give NULL, or zero, if it
// leads to nothing of their kind.
const Json *lsp_json_at(const Json *json, const char *path);
const Json *lsp_json_items(const Json *json, const char *path); // The first.
const char *lsp_json_text(const Json *json, const char *path);
size_t lsp_json_number(const Json *json, const char *path);
bool lsp_json_is_true(const Json *json, const char *path);

// Appends the pattern with `"` for each `'`. It takes a string for %s, a size_t for %z, an int for
// %d, and a bool for %b. A comma at its start is left out after an opening bracket.
void lsp_write(Text *out, const char *pattern, ...);

#endif

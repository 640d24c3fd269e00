// Memory and text for the server. Running out of memory ends the process, with a message.
#ifndef REFRACT_LSP_STORAGE_H
#define REFRACT_LSP_STORAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void *lsp_reallocate(void *memory, size_t size);

// Memory that is freed all at once. A zeroed region is empty.
typedef struct Region {
    struct Block *blocks;
    size_t used; // Of the first block.
} Region;

// Zeroed.
void *lsp_allocate(Region *region, size_t size);
char *lsp_copy(Region *region, const char *text, size_t length);
char *lsp_join(Region *region, const char *first, const char *second, const char *third);
void lsp_free_region(Region *region);

// A growing array in a region. A zeroed list is empty.
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

void *lsp_grow(Region *region, void *items, size_t *capacity, size_t item_size);

#define LIST_ADD(region, list, ...)                                                                \
    ((list)->count == (list)->capacity                                                             \
         ? (void)((list)->items =                                                                  \
                      lsp_grow(region, (list)->items, &(list)->capacity, sizeof *(list)->items))   \
         : (void)0,                                                                                \
     (list)->items[(list)->count] = (__VA_ARGS__), (void)(list)->count++)

typedef LIST(const char *) Words;

// Bytes on the heap, with a zero after them once anything was put there. A zeroed text is empty.
typedef struct Text {
    char *data;
    size_t size;
    size_t capacity;
} Text;

// Returns room for `extra` more bytes. The caller adds to `size`.
char *lsp_reserve(Text *text, size_t extra);
void lsp_replace(Text *text, size_t start, size_t end, const char *data, size_t size);
void lsp_append(Text *text, const char *data, size_t size);
void lsp_append_text(Text *text, const char *more);
void lsp_free_text(Text *text);

// Both ignore the case of letters.
bool lsp_ends_with(const char *text, const char *ending);
bool lsp_contains(const char *text, const char *part);

#endif

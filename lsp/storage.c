#include "storage.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    BLOCK_SIZE = 1 << 14,
    FIRST_CAPACITY = 8,
};

typedef struct Block {
    struct Block *next;
    size_t size;
    max_align_t data[];
} Block;

void *lsp_reallocate(void *memory, size_t size)
{
    memory = realloc(memory, size ? size : 1);
    if (!memory) {
        fputs("refract lsp: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *lsp_allocate(Region *region, size_t size)
{
    size = (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    if (!region->blocks || size > region->blocks->size - region->used) {
        size_t room = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        Block *block = lsp_reallocate(NULL, sizeof *block + room);
        block->next = region->blocks;
        block->size = room;
        *region = (Region){block, 0};
    }
    void *memory = (char *)region->blocks->data + region->used;
    region->used += size;
    return memset(memory, 0, size);
}

char *lsp_copy(Region *region, const char *text, size_t length)
{
    return memcpy(lsp_allocate(region, length + 1), text, length);
}

char *lsp_join(Region *region, const char *first, const char *second, const char *third)
{
    size_t size = strlen(first) + strlen(second) + strlen(third) + 1;
    char *joined = lsp_allocate(region, size);
    snprintf(joined, size, "%s%s%s", first, second, third);
    return joined;
}

void lsp_free_region(Region *region)
{
    while (region->blocks) {
        Block *next = region->blocks->next;
        free(region->blocks);
        region->blocks = next;
    }
}

void *lsp_grow(Region *region, void *items, size_t *capacity, size_t item_size)
{
    size_t old_size = *capacity * item_size;
    *capacity = *capacity ? 2 * *capacity : FIRST_CAPACITY;
    void *grown = lsp_allocate(region, *capacity * item_size);
    return old_size ? memcpy(grown, items, old_size) : grown;
}

char *lsp_reserve(Text *text, size_t extra)
{
    if (text->size + extra >= text->capacity) {
        text->capacity = text->size + text->size / 2 + extra + 1;
        text->data = lsp_reallocate(text->data, text->capacity);
    }
    return text->data + text->size;
}

void lsp_replace(Text *text, size_t start, size_t end, const char *data, size_t size)
{
    lsp_reserve(text, size);
    memmove(text->data + start + size, text->data + end, text->size - end);
    memcpy(text->data + start, data, size);
    text->size = text->size - (end - start) + size;
    text->data[text->size] = '\0';
}

void lsp_append(Text *text, const char *data, size_t size)
{
    char *end = memcpy(lsp_reserve(text, size), data, size);
    end[size] = '\0';
    text->size += size;
}

void lsp_append_text(Text *text, const char *more)
{
    lsp_append(text, more, strlen(more));
}

void lsp_free_text(Text *text)
{
    free(text->data);
    *text = (Text){0};
}

bool lsp_ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text);
    return length >= strlen(ending) && strcasecmp(text + length - strlen(ending), ending) == 0;
}

bool lsp_contains(const char *text, const char *part)
{
    enum {
        CASE_BIT = 'a' - 'A'
    };
    size_t length = strlen(part);
    for (; length && *text; text++) {
        if ((*text | CASE_BIT) == (*part | CASE_BIT) && strncasecmp(text, part, length) == 0)
            return true;
    }
    return !length;
}

// Copies the pages of an arena aside and back.
#include "base/arena_image.h"

#include <string.h>

#include "base/pool.h"
#include "base/vec.h"

enum {
    // Larger pieces would each get a page of their own in the storage, which is twice their size.
    PIECE_SIZE = 4096 - SANITIZER_GAP,
};

typedef struct Piece {
    char *address;
    const char *copy;
    size_t size;
} Piece;

struct ArenaImage {
    ArenaMark mark;
    VEC(ArenaPage *) pages;
    VEC(Piece) pieces;
};

static size_t used_size(const Arena *arena, const ArenaPage *page)
{
    bool is_open = arena->end == (const char *)page + page->size;
    return is_open ? (size_t)(arena->next - (const char *)page) : page->size;
}

const ArenaImage *arena_image_take(Arena *storage, const Arena *arena)
{
    ArenaImage *image = ARENA_NEW(storage, ArenaImage);
    image->mark = arena_mark(arena);
    for (ArenaPage *page = arena->pages; page; page = page->next) {
        VEC_PUSH(storage, &image->pages, page);
        size_t used = used_size(arena, page);
        SANITIZER_OPEN(page, used);
        for (size_t at = 0; at < used; at += PIECE_SIZE) {
            Piece piece = {(char *)page + at, NULL,
                           used - at < PIECE_SIZE ? used - at : PIECE_SIZE};
            piece.copy = arena_copy(storage, piece.address, piece.size);
            VEC_PUSH(storage, &image->pieces, piece);
        }
    }
    return image;
}

void arena_image_restore(const ArenaImage *image, Arena *arena)
{
    pool_take_pages(arena->pool, image->pages.items, image->pages.count);
    for (uint32_t i = 0; i < image->pieces.count; i++) {
        const Piece *piece = &image->pieces.items[i];
        SANITIZER_OPEN(piece->address, piece->size);
        memcpy(piece->address, piece->copy, piece->size);
    }
    arena->pages = image->mark.page;
    arena->next = image->mark.next;
    arena->end = image->mark.end;
}

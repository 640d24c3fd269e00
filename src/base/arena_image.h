// A copy of all that an arena holds, which can be put back at the same addresses. So pointers in
// it stay right, and whatever was built there need not know that it is copied.
//
// The arena needs a pool of its own with `keeps_all_pages`, which must outlive the image.
#ifndef REFRACT_BASE_ARENA_IMAGE_H
#define REFRACT_BASE_ARENA_IMAGE_H

#include "base/arena.h"

typedef struct ArenaImage ArenaImage;

const ArenaImage *arena_image_take(Arena *storage, const Arena *arena);

// The arena must be empty.
void arena_image_restore(const ArenaImage *image, Arena *arena);

#endif
